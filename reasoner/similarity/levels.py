"""The similarity of quantities: levels that nest under Low, Medium and High."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self, cast

import numpy as np

from likewise.kb.names import folded
from likewise.kb.table import Attribute, Column, Floats, Mask
from likewise.ontologies.vocabulary import LEVELS
from likewise.reasoner.prolog.constants import TOP_LEVEL
from likewise.reasoner.similarity.codes import UNKNOWN, Codes
from likewise.reasoner.similarity.partition import Landmark, Partition
from likewise.reasoner.similarity.warp import Warp

# Enough knots to follow the ranks of any distribution closely.
_KNOTS = 24
# A quantity that this many cases have gets twice the knots.
_MANY_CASES = 5_000
# Crossing a landmark is as great a difference as this share of the whole range.
_LANDMARK_STEP = 0.25
_THIRD = TOP_LEVEL // 3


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
        most = _KNOTS if len(values) < _MANY_CASES else 2 * _KNOTS
        if len(knots) > most:
            by_rank = np.quantile(values, np.linspace(0, 1, most), method="nearest")
            knots = np.union1d(by_rank, np.quantile(knots, np.linspace(0, 1, 5), method="nearest"))
        # A cut that an expert has set is taken to be as real a boundary as a landmark.
        cuts = ((cut - 1e-9 * (abs(cut) or 1), cut) for cut in partition.overruled)
        gaps = warp(np.array(sorted([*((mark.low, mark.high) for mark in landmarks), *cuts])).reshape(-1, 2))
        knots = np.union1d(knots, gaps.clip(knots[0], knots[-1]))
        ranks = np.searchsorted(values, knots) + np.searchsorted(values, knots, side="right")
        steps = _LANDMARK_STEP * np.searchsorted(gaps[:, 1], knots, side="right")
        heights = _unit((_unit(ranks.astype(float)) + _unit(knots)) / 2 + steps)
        return cls(column.attribute, partition, tuple(landmarks), warp, knots, heights)

    def positions(self, values: Floats) -> Floats:
        positions: Floats = np.interp(self.warp(values), self.knots, self.heights)
        return positions

    def spans(self, values: Floats) -> Mask:
        """Mark the values that lie within the known range."""
        within: Mask = (self.knots[0] <= self.warp(values)) & (self.warp(values) <= self.knots[-1])
        return within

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
class ContextualLevels(Levels):
    """A quantity's fine levels within each case's own context, so that High in one matches High in another.

    Low, Medium and High each take a third of the codes. A case whose context has no levels is placed among all cases.
    `by_context` is keyed by the folded value of the `category`.
    """

    category: Attribute
    by_context: Mapping[str, Levels]

    def codes(self, column: Column) -> Codes:
        codes = _in_thirds(self, column.values)
        for code in np.unique(column.contexts.values[column.contexts.known]) if column.contexts else ():
            contexts = cast(Column, column.contexts)
            if levels := self.by_context.get(folded(contexts.labels[int(code)])):
                codes[contexts.values == code] = _in_thirds(levels, column.values[contexts.values == code])
        return codes

    @staticmethod
    def third_of(code: int) -> tuple[str, int, int]:
        """Return the level of a code, with its first and last code."""
        at = code // _THIRD
        return LEVELS[at], at * _THIRD, (at + 1) * _THIRD - 1


def _in_thirds(levels: Levels, values: Floats) -> Codes:
    partition = levels.partition
    at, edges = partition.positions(values), np.r_[0, levels.positions(np.array(partition.cuts)), 1]
    along = (levels.positions(values) - edges[at]) / np.maximum(np.diff(edges)[at], 1e-12)
    thirds = np.array([LEVELS.index(level) for level in partition.levels] or [1])[at]
    return np.where(np.isnan(values), UNKNOWN, _THIRD * thirds + np.rint(along.clip(0, 1) * (_THIRD - 1))).astype(
        np.int16
    )


@dataclass(frozen=True, slots=True, eq=False)
class CoarseLevels:
    """Low, Medium and High alone, matched all or nothing."""

    attribute: Attribute
    partition: Partition

    def codes(self, column: Column) -> Codes:
        return np.where(column.known, self.partition.positions(column.values), UNKNOWN).astype(np.int16)
