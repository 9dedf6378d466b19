"""Copycat's answers to abc -> abd beside those that Hofstadter and Mitchell published."""

from time import perf_counter

from benchmarks.common import header, row
from likewise.reasoner.classics.copycat import tally

RUNS = 1000
# Each answer's count in 1,000 runs and its mean final temperature, where known. The counts for xyz are second-hand.
PUBLISHED: dict[str, dict[str | None, tuple[int, int | None]]] = {
    "ijk": {"ijl": (980, 17), "ijd": (19, None), "ijj": (1, None)},
    "kji": {
        "kjh": (547, 14),
        "kjj": (232, 44),
        "lji": (204, 18),
        "kjd": (15, None),
        "dji": (1, None),
        "kji": (1, None),
    },
    "mrrjjj": {
        "mrrkkk": (705, 43),
        "mrrjjk": (203, None),
        "mrrjkk": (45, None),
        "mrrjjjj": (39, 20),
        "mrrddd": (6, None),
        "mrrjjd": (2, None),
    },
    "xyz": {"xyd": (771, None), "wyz": (137, None)},
}


def against_published() -> None:
    header(
        f"Copycat, abc -> abd, {RUNS:,} runs of each target",
        *("target", "answer", "count", "published count", "temperature", "published temperature"),
    )
    start = perf_counter()
    for target, published in PUBLISHED.items():
        ours = {each.answer: (each.count, f"{each.temperature:.0f}") for each in tally("abc", "abd", target, RUNS)}
        for answer in ours | published:
            count, temperature = ours.get(answer, (0, "–"))
            their_count, their_temperature = published.get(answer, (None, None))
            row(target, answer or "gave up", count, their_count or "–", temperature, their_temperature or "–")
    print(f"\n{len(PUBLISHED) * RUNS:,} runs took {perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    against_published()
