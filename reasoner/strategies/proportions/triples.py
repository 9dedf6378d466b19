"""Searching for the triples (a, b, c) that are most nearly in proportion with a target."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np

from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.parallel.compiling import compiled
from likewise.reasoner.retrieve.screen import least
from likewise.reasoner.strategies.space import Space

# Up to POOL cases, every triple is tried. Beyond, a and b are of the POOL nearest, and c of the NEAR nearest.
POOL = 200
NEAR = 20

Usable = Callable[[Ints, Ints, Ints], Mask]


class Triples(NamedTuple):
    """Positions of cases, the least dissimilar triple first. (a, b, c) stands for (a, c, b) too."""

    a: Ints
    b: Ints
    c: Ints
    dissimilarity: Floats

    def take(self, chosen: Any) -> "Triples":
        return Triples(self.a[chosen], self.b[chosen], self.c[chosen], self.dissimilarity[chosen])

    def best(self, wanted: int, counts: Ints) -> "Triples":
        """Keep the first `wanted`, each standing for `counts`, and all that tie with the last of those."""
        last = np.searchsorted(np.cumsum(counts), wanted)
        return self.take(self.dissimilarity <= self.dissimilarity[last]) if last < len(self.a) else self


def pool_for(space: Space, point: Floats, eligible: Ints) -> tuple[Ints, int]:
    """Return the cases to draw on, nearest first, and how many of them may be c."""
    return eligible[least(space.distances(point)[eligible], POOL)], near_among(len(eligible))


def near_among(cases: int) -> int:
    return cases if cases <= POOL else NEAR


def search(
    space: Space, point: Floats, pool: Ints, near: int, wanted: int, most: int, usable: Usable | None = None
) -> Triples:
    """Return the `wanted` best triples with their ties. Of more than `most`, an even sample of the ties is kept."""
    known = ~np.isnan(point)
    points, size = np.ascontiguousarray(space.points[:, pool][known]), len(pool)
    target, nominal = point[known], space.nominal[known]
    names, costs, out = np.zeros(0, np.int64), np.zeros(0), np.empty(size * size)
    places, bound, last_lot = np.empty(size * size, np.int64), np.inf, 2**32

    def cases(triples: Any) -> tuple[Ints, Ints, Ints]:
        return pool[triples // size**2], pool[triples // size % size], pool[triples % size]

    for c in range(near if known.any() else 0):
        found = _within(points, target, nominal, c, bound + 1e-9, places, out)
        if not found:
            continue
        new, theirs = places[:found] * size + c, out[:found].round(9)
        fitting = (theirs < bound) | ((theirs == bound) & (_lot(new) < last_lot))
        if usable:
            fitting &= usable(*cases(new))
        names, costs = np.r_[names, new[fitting]], np.r_[costs, theirs[fitting]]
        if len(costs) >= wanted:
            bound = float(np.partition(costs, wanted - 1)[wanted - 1])
            names, costs, last_lot = names[costs <= bound], costs[costs <= bound], 2**32
        if len(costs) > most:
            kept = np.lexsort((_lot(names), costs))[:most]
            names, costs = names[kept], costs[kept]
        if len(costs) == most:
            bound = float(costs.max())
            last_lot = int(_lot(names[costs == bound]).max())
    order = np.lexsort((names, costs))
    return Triples(*cases(names[order]), costs[order])


def _lot(names: Any) -> Any:
    """A fixed shuffle, so that a sample of ties favours no case."""
    mixed = (names * 0x9E3779B1) & 0xFFFFFFFF
    return ((mixed ^ (mixed >> 15)) * 0x2C1B3C6D) & 0xFFFFFFFF


@numba.njit(inline="always")
def _count_within(total: Any, bound: float) -> int:
    count = 0
    for b in range(len(total)):
        count += total[b] <= bound
    return count


@compiled
def _within(points: Any, target: Any, nominal: Any, c: int, bound: float, places: Any, out: Any) -> int:
    """List each (a, b) whose dissimilarity is within `bound`, for b from c on. A value that is unknown costs 1."""
    size, found = points.shape[1], 0
    total = np.empty(size - c)
    for a in range(size):
        # Where c's category is neither a's nor the target's, no b can mend it.
        hopeless = 0.0
        for at in range(len(points)):
            hopeless += 2.0 * (nominal[at] and points[at, c] != target[at] and points[at, c] != points[at, a])
        if hopeless > bound:
            continue
        for b in range(len(total)):
            total[b] = 0
        for at in range(len(points)):
            row, first, third, fourth = points[at, c:], points[at, a], points[at, c], target[at]
            if nominal[at]:
                across, down = 1.0 * (third == fourth), 1.0 * (first == third)
                for b in range(len(total)):
                    total[b] += 4 - 2 * max(across + (row[b] == first), down + (row[b] == fourth))
            else:
                ideal = fourth + first - third
                for b in range(len(total)):
                    gap = abs(row[b] - ideal)
                    total[b] += gap if gap == gap else 1.0
            if at % 4 == 3 and not _count_within(total, bound):
                break
        for b in range(len(total)):
            if total[b] <= bound:
                places[found], out[found] = a * size + c + b, total[b]
                found += 1
    return found
