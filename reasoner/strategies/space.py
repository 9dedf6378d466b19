"""Cases as points, for the theories that learn no curves: every attribute counts alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any, Self

import numpy as np

from likewise.kb.table import Floats, Mask, Table
from likewise.reasoner.similarity.codes import UNKNOWN
from likewise.reasoner.similarity.names import Names

# Further out than any use, and near enough that sums of such distances stay whole numbers of billionths.
_FURTHEST = 1e6


@dataclass(frozen=True, eq=False)
class Space:
    """A quantity runs from 0 to 1 over its known range, a category is a code, and NaN is unknown.

    `points` is attribute by case.
    """

    template: Table
    names: tuple[Names | Floats | None, ...]
    lows: Floats
    ranges: Floats
    points: Floats

    @classmethod
    def of(cls, cases: Table, coded: Sequence[bool] = ()) -> Self:
        """`coded` marks the columns whose numbers only name categories."""
        names = tuple(
            Names.of(column) if not column.attribute.numeric else np.unique(column.values) if code else None
            for column, code in zip_longest(cases, coded)
        )
        lows, highs = (np.array([end(column.values) for column in cases], float) for end in (np.nanmin, np.nanmax))
        empty = cls(cases.take(np.arange(0)), names, lows, np.where(highs > lows, highs - lows, 1), np.zeros(0))
        return replace(empty, points=np.ascontiguousarray(empty.placed(cases).T))

    @cached_property
    def nominal(self) -> Mask:
        return np.array([names is not None for names in self.names], bool)

    def placed(self, table: Table, unseen: float = np.nan) -> Floats:
        """Return case by attribute. A category that no known case has is `unseen`."""
        points = np.empty((table.size, len(self.names)))
        for at, (names, column) in enumerate(zip(self.names, table.like(self.template), strict=True)):
            if names is None:
                points[:, at] = ((column.values - self.lows[at]) / self.ranges[at]).clip(-_FURTHEST, _FURTHEST)
                continue
            if isinstance(names, Names):
                codes: Any = names.codes(column)
            else:
                codes = np.where(np.isin(column.values, names), np.searchsorted(names, column.values), UNKNOWN)
            points[:, at] = np.where(codes != UNKNOWN, codes, np.where(column.known, unseen, np.nan))
        return points

    def differences(self, point: Floats, cases: Any = slice(None), most: float = np.inf) -> Floats:
        """Return attribute by case. What the target lacks is no difference, and what a case lacks is a whole one."""
        gaps = np.abs(self.points[:, cases] - point[:, None])
        gaps[np.isnan(gaps)] = 1
        limits = np.where(np.isnan(point), 0, np.where(self.nominal, 1, most))
        limited: Floats = np.minimum(gaps, limits[:, None], out=gaps)
        return limited

    def distances(self, point: Floats, most: float = np.inf) -> Floats:
        # Rounded, so that ties follow the order of the cases and not the last digit.
        distances: Floats = self.differences(point, most=most).sum(axis=0).round(9)
        return distances
