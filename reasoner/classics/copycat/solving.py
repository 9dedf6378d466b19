"""Checking a problem, then running it once or many times."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from string import ascii_letters

from likewise.kb.errors import LikewiseError, checked
from likewise.reasoner.classics.copycat.run import Run, run
from likewise.reasoner.parallel.workers import Progress, unreported

MOST_LETTERS = 40
MOST_RUNS = 100_000


@dataclass(frozen=True, slots=True)
class Answer:
    """The runs that ended alike.

    Parameters
    ----------
    answer : str or None
        None stands for the runs that gave up.
    count : int
        How many runs gave it, which measures how obvious it is.
    temperature : float
        Their mean final temperature, which is lower the better the answer.
    coolest : Run
        The one of them that ended coolest.
    """

    answer: str | None
    count: int
    temperature: float
    coolest: Run


def solve(initial: str, modified: str, target: str, seed: int = 0) -> Run:
    """Answer "`initial` becomes `modified`, so what does `target` become?" by one run.

    >>> found = solve("abc", "abd", "ijk")
    >>> found.answer, found.rule
    ('ijl', 'Replace the rightmost letter by its successor')
    """
    return run(*_problem(initial, modified, target), seed)


def tally(
    initial: str, modified: str, target: str, runs: int = 100, seed: int = 0, progress: Progress = unreported
) -> list[Answer]:
    """Count the answers that `solve` gives from `seed`, `seed + 1` and so on: commonest first, then coolest."""
    problem = _problem(initial, modified, target)
    runs = checked("number of runs", runs, 1, MOST_RUNS, whole=True)
    by_answer: dict[str | None, list[Run]] = defaultdict(list)
    for each in progress((run(*problem, seed + offset) for offset in range(runs)), runs):
        by_answer[each.answer].append(each)
    answers = [
        Answer(answer, len(alike), fmean(map(_temperature, alike)), min(alike, key=_temperature))
        for answer, alike in by_answer.items()
    ]
    return sorted(answers, key=lambda each: (-each.count, each.temperature))


def _temperature(ended: Run) -> float:
    return ended.temperature


def _problem(initial: str, modified: str, target: str) -> tuple[str, str, str]:
    initial, modified, target = _letters(initial, "initial"), _letters(modified, "modified"), _letters(target, "target")
    remedy = "Copycat can follow only the replacement of one letter, as in abc and abd."
    if len(initial) != len(modified):
        raise LikewiseError(f'"{initial}" and "{modified}" differ in length. Make them equally long: {remedy}')
    if (changes := sum(old != new for old, new in zip(initial, modified, strict=True))) > 1:
        raise LikewiseError(f'"{initial}" and "{modified}" differ in {changes} letters. Change one at most: {remedy}')
    return initial, modified, target


def _letters(text: str, role: str) -> str:
    if not text:
        raise LikewiseError(f"The {role} string is empty. Give at least one letter, from a to z.")
    if len(text) > MOST_LETTERS:
        raise LikewiseError(f"The {role} string has {len(text):,} characters. Shorten it to {MOST_LETTERS} or fewer.")
    for character in text:
        if character not in ascii_letters:
            raise LikewiseError(f"The {role} string {text!r} holds {character!r}. Use only the letters a to z.")
    return text.lower()
