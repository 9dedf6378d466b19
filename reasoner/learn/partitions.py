"""CARVE's dimensional partitions (Paritosh, "Symbolizing Quantity", 2004)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from likewise.kb.authored import parse_levels
from likewise.kb.errors import LikewiseError
from likewise.kb.table import Floats, Ints
from likewise.ontologies.vocabulary import LEVELS

Partitioner: TypeAlias = Callable[[Floats], Sequence[float]]

_SKEWED = 0.7
_MOST_CANDIDATE_CUTS = 400


@dataclass(frozen=True, slots=True)
class Partition:
    """One quantity's range, cut into Low, Medium and High; with one cut there is no Medium.

    A cut belongs to the level above it.

    >>> heights = Partition((1.95, 2.08))
    >>> [heights.levels[at] for at in heights.positions(np.array([1.8, 1.95, 2.08]))]
    ['Low', 'Medium', 'High']
    """

    cuts: tuple[float, ...]
    stated_names: tuple[str, ...] = ()

    @classmethod
    def of(cls, values: Floats, partitioner: Partitioner, stated: str | None = None) -> Self:
        """Cut the known `values`. A cut that would leave a level empty is dropped.

        `stated` gives an author's names for the levels, and perhaps the cuts.
        """
        if stated:
            names, own_cuts = parse_levels(stated)
            learned = own_cuts or cls.of(values, partitioner).cuts
            return cls(learned[: len(names) - 1], names if len(learned) >= len(names) - 1 else names[::2])
        known = np.sort(values[~np.isnan(values)])
        if not len(known) or known[0] == known[-1]:
            return cls(())
        cuts = sorted(map(float, partitioner(known)))
        if len(cuts) > 2:
            raise LikewiseError(f"The partitioner gave {len(cuts)} cuts. Low, Medium and High need two.")
        useful = {int(np.searchsorted(known, cut)): cut for cut in cuts}
        return cls(tuple(cut for below, cut in useful.items() if 0 < below < len(known)))

    @property
    def levels(self) -> tuple[str, ...]:
        return ((), LEVELS[::2], LEVELS)[len(self.cuts)]

    @property
    def names(self) -> tuple[str, ...]:
        """What the levels are called."""
        return self.stated_names[: len(self.levels)] or self.levels

    def positions(self, values: Floats) -> Ints:
        return np.searchsorted(self.cuts, values, side="right")


def skewness(values: Floats) -> float:
    deviations = values - values.mean()
    size = np.abs(deviations).max()
    return float(((deviations / size) ** 3).mean() / (deviations / size).std() ** 3) if np.ptp(values) else 0.0


@dataclass(frozen=True, slots=True)
class Warp:
    """Evens out a quantity: a shifted logarithm for a long right tail, and bounds for wild values.

    Without the bounds, one year typed as 150000 would squeeze all real years into one level.
    """

    shift: float | None = None
    least: float = -np.inf
    most: float = np.inf

    @classmethod
    def of(cls, values: Floats) -> Self:
        values = np.sort(values)
        spare = 0 if len(values) < 20 else 1 + len(values) // 100
        usual = values[spare : len(values) - spare]
        if len(np.unique(usual)) < 3:
            usual = values
        low, high = float(usual[0]), float(usual[-1])
        plain = cls(None, 2 * low - high, 2 * high - low) if low < high else cls()
        skew = skewness(plain(values))
        if skew <= _SKEWED or len(np.unique(values)) < 3:
            return plain
        shift = 0.0 if low > 0 else float(np.quantile(usual[usual > low] - low, 0.25)) - low
        if low + shift <= 0:
            return plain
        ratio = (high + shift) / (low + shift)
        warp = cls(shift, (low + shift) / min(ratio, 8) - shift, (high + shift) * ratio - shift)
        return warp if abs(skewness(warp(values))) < skew else plain

    def __call__(self, values: Floats) -> Floats:
        bounded = values.clip(self.least, self.most)
        return bounded if self.shift is None else np.log(bounded + self.shift)


def k_means(values: Floats) -> list[float]:
    """Cut sorted values by one-dimensional k-means, on a log scale if they are skewed.

    A value that most cases share, such as no pool, has a level to itself.

    >>> k_means(np.array([1.0, 2, 3, 11, 12, 13, 21, 22, 23]))
    [7.0, 17.0]
    """
    distinct, counts = np.unique(values, return_counts=True)
    points, mode = Warp.of(values)(distinct), int(counts.argmax())
    if len(distinct) <= 3:
        starts = list(range(1, len(distinct)))
    elif 2 * counts[mode] <= len(values):
        starts = _best_starts(points, counts, 3)
    elif mode == 0:
        starts = [1, 1 + _best_starts(points[1:], counts[1:], 2)[0]]
    elif mode == len(distinct) - 1:
        starts = [*_best_starts(points[:-1], counts[:-1], 2), mode]
    else:
        starts = [mode, mode + 1]
    return [_round_between(float(distinct[at - 1]), float(distinct[at])) for at in starts]


def _best_starts(points: Floats, counts: Ints, clusters: int) -> list[int]:
    """Return where each cluster after the first begins.

    Clusters on a line are intervals, so the best are found by trying all. Where there are
    too many, a coarse grid is tried first, and then every start near the best of those.
    """
    centred = (points - points.mean()) / (np.ptp(points) or 1)
    mass, moment = np.r_[0, counts.cumsum()], np.r_[0, (counts * centred).cumsum()]

    def between(start: Ints | int, end: Ints | int) -> Floats:
        size = mass[end] - mass[start]
        return np.where(size > 0, (moment[end] - moment[start]) ** 2 / np.maximum(size, 1), -np.inf)

    end = len(points)
    first = second = np.arange(1, end)
    if clusters == 2:
        return [int(first[(between(0, first) + between(first, end)).argmax()])]
    while True:
        step = 1 + max(len(first), len(second)) // _MOST_CANDIDATE_CUTS
        wide_gaps = 1 + np.argsort(-np.diff(points))[:50] if step > 1 else first[:0]
        rows, columns = np.union1d(first[::step], wide_gaps)[:, None], np.union1d(second[::step], wide_gaps)
        explained = between(0, rows) + between(rows, columns) + between(columns, end)
        row, column = np.unravel_index(explained.argmax(), explained.shape)
        best = [int(rows[row, 0]), int(columns[column])]
        if step == 1:
            return best
        first, second = (np.arange(max(1, at - 4 * step), min(end, at + 4 * step)) for at in best)


def _round_between(low: float, high: float) -> float:
    """Return the midpoint, rounded as far as it can be while staying near the middle."""
    middle = (low + high) / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(2, 18))
    return next((cut for cut in rounded if low < cut <= high and abs(cut - middle) <= (high - low) / 4), high)
