"""The symbols on which cases are matched: nested levels of quantities, and names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from likewise.kb.names import folded
from likewise.kb.table import Attribute, Column, Floats
from likewise.reasoner.learn.partitions import Partition, Warp

Codes: TypeAlias = NDArray[np.int16]

UNKNOWN = -1
TOP_LEVEL = 3000
# Below 1, so that an exact match counts for much more than a near one.
DEGREE = 0.6

_KNOTS = 24
_LANDMARK_STEP = 0.25
_MOST_NAMES = 30_000


@dataclass(frozen=True, slots=True)
class Landmark:
    """A gap in a quantity's values where cases change in kind, from `below` to `above`."""

    low: float
    high: float
    below: str
    above: str
    stated: bool = False

    @property
    def value(self) -> float:
        return self.high if self.stated else (self.low + self.high) / 2


@dataclass(frozen=True, slots=True, eq=False)
class Levels:
    """A quantity's fine levels, which nest under Low, Medium and High.

    A value's position, from 0 to 1, is half its rank and half its size, with a step at each
    landmark. It is interpolated between `knots`, which are on the warped scale.
    """

    attribute: Attribute
    partition: Partition
    landmarks: tuple[Landmark, ...]
    warp: Warp
    knots: Floats
    heights: Floats

    @classmethod
    def of(cls, column: Column, partition: Partition, landmarks: Sequence[Landmark] = ()) -> Self:
        known = column.values[column.known]
        warp = Warp.of(known)
        values = np.sort(warp(known))
        knots = np.unique(values)
        if len(knots) > _KNOTS:
            by_rank = np.quantile(values, np.linspace(0, 1, _KNOTS), method="nearest")
            knots = np.union1d(by_rank, np.quantile(knots, np.linspace(0, 1, 5), method="nearest"))
        gaps = warp(np.array([(mark.low, mark.high) for mark in landmarks]).reshape(-1, 2))
        knots = np.union1d(knots, gaps.clip(knots[0], knots[-1]))
        ranks = np.searchsorted(values, knots) + np.searchsorted(values, knots, side="right")
        steps = _LANDMARK_STEP * np.searchsorted(gaps[:, 1], knots, side="right")
        heights = _unit((_unit(ranks.astype(float)) + _unit(knots)) / 2 + steps)
        return cls(column.attribute, partition, tuple(landmarks), warp, knots, heights)

    def positions(self, values: Floats) -> Floats:
        positions: Floats = np.interp(self.warp(values), self.knots, self.heights)
        return positions

    def levels(self, values: Floats) -> Codes:
        # Adding the coarse level keeps any fine level from straddling a cut.
        fine = np.rint(self.positions(values) * (TOP_LEVEL - 2)) + self.partition.positions(values)
        return np.where(np.isnan(values), UNKNOWN, fine).astype(np.int16)

    def codes(self, column: Column) -> Codes:
        return self.levels(column.values)


def _unit(values: Floats) -> Floats:
    scaled: Floats = (values - values[0]) / (values[-1] - values[0] or 1)
    return scaled


@dataclass(frozen=True, slots=True, eq=False)
class CoarseLevels:
    """Low, Medium and High alone, matched all or nothing."""

    attribute: Attribute
    partition: Partition

    def codes(self, column: Column) -> Codes:
        return np.where(column.known, self.partition.positions(column.values), UNKNOWN).astype(np.int16)


@dataclass(frozen=True, slots=True, eq=False)
class Names:
    """A category's values. Free text is matched on its first two words."""

    attribute: Attribute
    numbering: dict[str, int]

    @classmethod
    def of(cls, column: Column) -> Self:
        counts = np.bincount(column.values[column.known].astype(int), minlength=len(column.labels))
        commonest = np.argsort(-counts, kind="stable")[: min(_MOST_NAMES, np.count_nonzero(counts))]
        keys = dict.fromkeys(matched_part(column.attribute, column.labels[at]) for at in commonest)
        return cls(column.attribute, {key: code for code, key in enumerate(keys)})

    def codes(self, column: Column) -> Codes:
        """A name that no known case has is as good as unknown."""
        return per_label(
            column, lambda label: self.numbering.get(matched_part(self.attribute, label), UNKNOWN), UNKNOWN
        ).astype(np.int16)


def matched_part(attribute: Attribute, label: str) -> str:
    return " ".join(folded(label).split()[:2]) if attribute.kind == "text" else folded(label)


def per_label(column: Column, meaning: Callable[[str], Any], unknown: Any) -> NDArray[Any]:
    """Apply `meaning` once to each label that the column uses, and spread the results over its rows."""
    used, rows = np.unique(np.nan_to_num(column.values, nan=-1).astype(int), return_inverse=True)
    return np.array([unknown if at < 0 else meaning(column.labels[at]) for at in used.tolist()] or [unknown])[rows]


Symbols: TypeAlias = Levels | CoarseLevels | Names


def credit(targets: Codes, analogs: Codes, ordered: NDArray[np.bool_]) -> Floats:
    """Return how well symbols match, from 0 to 1, along a last axis of attributes.

    This is `credit/3` of local_scores.pl, for many cases at once.
    """
    steps = np.abs(targets - analogs)
    by_degree = _CREDITS[np.where(ordered, np.minimum(steps, TOP_LEVEL), np.where(steps == 0, 0, TOP_LEVEL))]
    return np.where((targets == UNKNOWN) | (analogs == UNKNOWN), 0.0, by_degree)


_CREDITS: Floats = 1 - (np.arange(TOP_LEVEL + 1) / TOP_LEVEL) ** DEGREE
