"""The time that each strategy takes, counted in operations so that a choice repeats on any machine."""

from typing import NamedTuple

from likewise.reasoner.learn.strategy import MOST_ANALOGS
from likewise.reasoner.strategies.solutions import trial_count

OPERATIONS_A_SECOND = 5e8


class Work(NamedTuple):
    """The time that a strategy takes to learn, and to answer. In nominal seconds."""

    learning: float
    answering: float


def work_of(cases: int, attributes: int) -> dict[str, Work]:
    """Return the work of each strategy that can be chosen, in the order in which they are tried."""
    cells, trials = cases * attributes, trial_count(cases, attributes)
    scanning, matching = 5 * cells, 4e6 + 3e5 * attributes
    searching = scanning + 1e6 + (cases**3 / 2 if cases <= 200 else 8e5) * attributes / 8
    counts = {
        "default": (1e8 + 1e4 * min(cases, 20_000) * attributes + 100 * cells, cells + matching),
        "blending": (2e7 + trials * (scanning + 5e5), scanning + 4e6 + 3e4 * min(cases, MOST_ANALOGS)),
        "proportions": (2e7 + trials * searching, searching + 4e6),
        "paper": (2e7 + 500 * cells, cells + matching),
    }
    return {name: Work(*(each / OPERATIONS_A_SECOND for each in pair)) for name, pair in counts.items()}
