"""Mining a library for the four cases that best form a proportion."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from likewise.kb.errors import LikewiseError, checked
from likewise.kb.table import Ints, Table
from likewise.reasoner.parallel.workers import Progress
from likewise.reasoner.similarity.selection import content_order, informative
from likewise.reasoner.strategies.proportions.triples import pool_for, search
from likewise.reasoner.strategies.space import Space

MOST_TARGETS = 1_000


class Quadruple(NamedTuple):
    """Rows in proportion. `side` is the lesser of the distances from a to b and from a to c."""

    a: int
    b: int
    c: int
    d: int
    dissimilarity: float
    side: float


def mine_cases(table: Table, rows: Ints, case: int | None, top: int, progress: Progress) -> list[Quadruple]:
    """Return the least dissimilar quadruples among `rows`; with a `case`, those that end in it.

    Any four neighbours are nearly in proportion, and say nothing. So b and c must each lie further from a than
    a quarter of the cases near d lie from each other.
    """
    top, cases = checked("number of proportions", top, 1, MOST_TARGETS, whole=True), informative(table.take(rows))
    if len(rows) < 4 or not cases.columns:
        raise LikewiseError("A proportion needs four cases, and an attribute in which they differ.")
    order = content_order(cases, np.zeros(len(rows)), np.arange(len(rows)))
    space, rows = Space.of(cases.take(order)), rows[order]
    fourths = np.arange(min(len(rows), MOST_TARGETS)) if case is None else np.flatnonzero(rows == case)
    found: dict[frozenset[int], Quadruple] = {}
    for d in progress(fourths.tolist(), len(fourths)):
        point = space.points[:, d]
        pool, near = pool_for(space, point, np.delete(np.arange(len(rows)), d))
        local = replace(space, points=space.points[:, pool])
        sides = np.array([local.distances(each) for each in local.points.T])
        apart = sides >= np.quantile(sides[~np.eye(len(pool), dtype=bool)], 0.25, method="lower")
        usable = partial(_apart, apart & (sides > 0))
        for a, b, c, off in zip(*search(local, point, np.arange(len(pool)), near, top, top, usable), strict=True):
            # A value that d lacks and another has must not make a proportion look exact.
            lacking = (np.isnan(point) & ~np.isnan(local.points[:, [a, b, c]]).all(axis=1)).sum()
            first, second, third = rows[pool[[a, b, c]]].tolist()
            side = float(sides[a, [b, c]].min())
            quadruple = Quadruple(first, second, third, int(rows[d]), float(off + lacking), side)
            key = frozenset(quadruple[:4])
            found[key] = min(found.get(key, quadruple), quadruple, key=lambda each: each.dissimilarity)
    return sorted(found.values(), key=lambda each: (each.dissimilarity, -each.side))[:top]


def _apart(apart: Any, a: Ints, b: Ints, c: Ints) -> Any:
    return apart[a, b] & apart[a, c] & (b != c)
