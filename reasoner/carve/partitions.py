"""CARVE's dimensional partitions (Paritosh, "Symbolizing Quantity", 2004)."""

import numpy as np

from likewise.kb.table import Floats, Ints
from likewise.reasoner.similarity.warp import Warp

# Every pair of cuts is tried, so beyond this many a coarse grid comes first.
_MOST_CANDIDATE_CUTS = 400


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
