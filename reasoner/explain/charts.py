"""The geometry of a curve with its band, which a template draws as SVG. Both axes run from 0 to 100."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby
from statistics import fmean
from typing import NamedTuple

import numpy as np

from likewise.kb.display import number
from likewise.kb.table import Floats
from likewise.reasoner.explain.plots import Axis

# In hundredths of a small plot.
_LETTER_WIDTH, _LETTER_HEIGHT = 3.6, 16
_MOST_LABELLED = 12
_THOUSANDS = ("k", "M", "bn", "tn")
_GROUPED = re.compile(rf"(\d{{1,3}}(?:,\d{{3}})+)(?![.\d])({'|'.join(_THOUSANDS)})?")

Ticks = list[tuple[float, str]]


class Mark(NamedTuple):
    """A point, with its label or its radius."""

    x: float
    y: float
    text: str = ""
    radius: float = 3.0


@dataclass(frozen=True)
class Chart:
    """What is drawn of one curve.

    Parameters
    ----------
    line, beyond, band : str
        The points of the curve, of its part that no data support, and of its band's outline.
    dots : sequence of Mark
        What it was fitted to.
    bars : sequence of tuple
        The left edge, width and relative height of each bar of the known cases' histogram.
    """

    x_ticks: Ticks
    y_ticks: Ticks
    line: str
    band: str
    analogs: Sequence[Mark]
    target: Mark | None
    beyond: str = ""
    dots: Sequence[Mark] = ()
    bars: Sequence[tuple[float, float, float]] = ()
    wide: bool = False

    @property
    def labels(self) -> list[Mark]:
        """The analogs' numbers. Those that would overlap are listed together, over the highest of them."""
        groups = [[mark] for mark in self.analogs[:_MOST_LABELLED]]
        while pair := next(
            (pair for pair in combinations(groups, 2) if _overlap(_label(pair[0]), _label(pair[1]), self.wide)), None
        ):
            groups.remove(pair[1])
            pair[0].extend(pair[1])
        return list(map(_label, groups))


def _label(marks: Sequence[Mark]) -> Mark:
    """Return one label for some analogs, with runs of their numbers shortened, as in 1–3,5."""
    numbers = sorted(int(each.text) for each in marks)
    runs = [[each for _, each in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    text = ",".join(f"{run[0]}–{run[-1]}" if run[2:] else ",".join(map(str, run)) for run in runs)
    return Mark(round(fmean(each.x for each in marks), 2), min(each.y for each in marks), text)


def _overlap(one: Mark, other: Mark, wide: bool) -> bool:
    reach = _LETTER_WIDTH / (1 + wide) * (1 + (len(one.text) + len(other.text)) / 2)
    return abs(one.x - other.x) < reach and abs(one.y - other.y) < _LETTER_HEIGHT


class Frame(NamedTuple):
    """Two axes, which place values in a picture whose top is 0."""

    across: Axis
    up: Axis

    def mark(self, x: float, y: float, text: str = "", radius: float = 3.0) -> Mark:
        return Mark(float(self.across(x)), round(100 - float(self.up(y)), 2), text, radius)

    def points(self, xs: Iterable[float], ys: Iterable[float]) -> str:
        across, up = self.across(np.fromiter(xs, float)).tolist(), self.up(np.fromiter(ys, float)).tolist()
        return " ".join(f"{x:g},{round(100 - y, 2):g}" for x, y in zip(across, up, strict=True))

    def band(self, xs: Floats, lows: Floats, highs: Floats) -> str:
        return self.points(np.r_[xs, xs[::-1]], np.r_[lows, highs[::-1]]) if (highs > lows).any() else ""

    def y_ticks(self, spelt: Callable[[float], str], times: float = 1) -> Ticks:
        """Mark the values that are round when they are multiplied by `times`, as years are to give days."""
        marks = Axis(times * self.up.low, times * self.up.high, False).marks(5) / times
        return [(round(100 - float(self.up(mark)), 2), spelt(mark)) for mark in marks.tolist()]


def shortened(ticks: Ticks) -> Ticks:
    """Give long labels in thousands, millions or billions, so that they fit a small plot.

    >>> shortened([(0, "-$2,500,000"), (50, "0"), (90, "+$40,000")])
    [(0, '-$2.5M'), (50, '0'), (90, '+$40k')]
    >>> shortened([(0, "$900k"), (50, "$10,500k")])
    [(0, '$900k'), (50, '$10.5M')]
    """

    def short(found: re.Match[str]) -> str:
        digits, multiple = found.groups()
        before = _THOUSANDS.index(multiple) + 1 if multiple else 0
        groups = min(before + digits.count(","), len(_THOUSANDS))
        return number(int(digits.replace(",", "")) / 1000 ** (groups - before)) + _THOUSANDS[groups - 1]

    if not any(re.search(r"[\d,]{6}", text) for _, text in ticks):
        return ticks
    return [(at, _GROUPED.sub(short, text)) for at, text in ticks]
