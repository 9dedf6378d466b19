"""The shapes that one attribute's adjustment curve may take.

Every attribute puts a case into a few weighted slots: the two knots around a number, the
slot of a category, or one slot for each word. A curve is a table with one effect a slot.
"""

import re
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
import scipy

from likewise.kb.names import folded
from likewise.kb.table import Column, Floats, Ints
from likewise.reasoner.similarity.levels import Levels
from likewise.reasoner.similarity.names import per_label

# A trend goes on for this share of the known range beyond either end, and then stays level.
REACH = 0.25
# Bends are alike over about this share of the range (a Matérn kernel's length).
_BEND_LENGTH = 0.3
# How many features an attribute brings to a pair.
_PAIR_RANK = 4
# Rarer categories and words than these get no effect of their own.
_MOST_CATEGORIES = 200
_FEW_NAMES = 30
_MOST_WORDS = 150
_WORDS_A_CASE = 16
# Every model of a library reads the same labels again.
_LABELS_KEPT = 20_000


class Shape(IntEnum):
    """The kind of a term. Terms of one shape share a prior, so that weak ones learn from the others."""

    TREND = 0
    BEND = 1
    OFFSET = 2
    PAIR = 3


class Slots(NamedTuple):
    """The slots that cases fill, and how fully; both are case by slot."""

    indices: Ints
    weights: Floats

    def read(self, table: Floats) -> Floats:
        """Return each case's weighted sum of the rows of `table`."""
        total: Floats = np.einsum("nk,nk...->n...", self.weights, table.take(self.indices, axis=0))
        return total

    def matrix(self, size: int) -> Any:
        """Return the weights as a sparse case-by-slot matrix, which reads wide tables for many cases faster."""
        cases, width = self.indices.shape
        starts = width * np.arange(cases + 1)
        return scipy.sparse.csr_array((self.weights.ravel(), self.indices.ravel(), starts), (cases, size))

    def occupancy(self, size: int) -> Floats:
        return np.bincount(self.indices.ravel(), self.weights.ravel(), size) / len(self.indices)


class Shapes(NamedTuple):
    """Slot-by-feature matrices: for the attribute's own curve, and for its part in a pair."""

    own: list[tuple[Shape, Floats]]
    paired: Floats


@dataclass(frozen=True, slots=True, eq=False)
class Knots:
    """A quantity's slots: its knots, one more beyond each end, and one for unknown."""

    levels: Levels

    @property
    def points(self) -> Floats:
        knots = self.levels.knots
        reach = REACH * (knots[-1] - knots[0])
        return np.concatenate([[knots[0] - reach], knots, [knots[-1] + reach]])

    def slots(self, column: Column, expected: Floats) -> Slots:
        """Where the value is unknown, it takes the `expected` position."""
        points = self.points
        along = np.interp(self.levels.warp(column.values), points, np.arange(len(points)))
        unknown = ~column.known
        along[unknown] = 1 + np.interp(expected[unknown], self.levels.heights, np.arange(len(points) - 2))
        left = np.minimum(along.astype(np.intp), len(points) - 2)
        indices = np.stack([left, left + 1, np.full_like(left, len(points))], axis=1)
        return Slots(indices, np.stack([left + 1 - along, along - left, unknown], axis=1))

    def shapes(self, slots: Slots, detail: int, pair_rank: int = _PAIR_RANK) -> Shapes:
        points = self.points
        *shares, unknown = slots.occupancy(len(points) + 1)
        share, heights = np.array(shares), np.concatenate([[0], self.levels.heights, [1]])
        lines = [points, heights]
        if self.levels.warp.shift is not None:
            lines.append(np.exp(points.clip(points[1], points[-2]) - points[-2]))
        centred = np.array(lines).T / np.ptp(lines, axis=1)
        centred -= share @ centred
        trends = centred / np.sqrt(np.maximum(share @ centred**2, 1e-12) * len(lines))
        apart = np.abs(heights[:, None] - heights) / _BEND_LENGTH
        centring = np.eye(len(points)) - share
        bends = _components(centring @ ((1 + apart) * np.exp(-apart)) @ centring.T, share, detail)
        paired = _components(bends @ bends.T + trends[:, :2] @ trends[:, :2].T / 2, share, pair_rank)
        own = [(Shape.TREND, trends), (Shape.BEND, bends)] if len(points) > 4 else [(Shape.TREND, trends)]
        own = [(shape, _with_unknown(matrix)) for shape, matrix in own]
        if unknown:
            own.append((Shape.OFFSET, np.eye(len(points) + 1)[:, -1:]))
        return Shapes(own, _with_unknown(paired))


def _with_unknown(matrix: Floats) -> Floats:
    """Add the slot for an unknown value, which has none of these features."""
    return np.vstack([matrix, np.zeros(matrix.shape[1])])


def _components(covariance: Floats, share: Floats, most: int) -> Floats:
    """Return the leading components of a covariance over knots, scaled to a total variance of 1."""
    root = np.sqrt(share)
    sizes, vectors = np.linalg.eigh(covariance * root * root[:, None])
    kept = np.flatnonzero(sizes > 1e-6 * sizes[-1])[::-1][:most]
    components: Floats = covariance @ (vectors[:, kept] * root[:, None]) / np.sqrt(sizes[kept] * sizes[kept].sum())
    return components


@dataclass(frozen=True, slots=True, eq=False)
class Words:
    """A category's slots, or those of the words in free text; the last is for unknown."""

    numbering: dict[str, int]
    split: bool
    has_rare: bool

    @classmethod
    def of(cls, column: Column) -> Self:
        split = column.attribute.kind == "text"
        uses = Counter[str]()
        counts = np.bincount(column.values[column.known].astype(int), minlength=len(column.labels))
        for at in np.flatnonzero(counts):
            uses.update(dict.fromkeys(_words(column.labels[at], split), int(counts[at])))
        # Among a few names, even one that only one case has says something of the next.
        fewest = 1 if not split and len(uses) <= _FEW_NAMES else 2
        common = sorted((word for word in uses if uses[word] >= fewest), key=lambda word: (-uses[word], word))
        return cls(
            {word: at for at, word in enumerate(common[: _MOST_WORDS if split else _MOST_CATEGORIES])},
            split,
            len(common) < len(uses),
        )

    def words_in(self, label: str) -> list[str]:
        """Return the words of a label that have an effect of their own."""
        return [word for word in _words(label, self.split) if word in self.numbering][:_WORDS_A_CASE]

    def slots(self, column: Column, expected: Floats) -> Slots:
        # A known case also fills the slot that centres the offsets; an unknown one is average.
        size, width = len(self.numbering), _WORDS_A_CASE if self.split else 1

        def filled(label: str) -> list[int]:
            found = [self.numbering[word] for word in self.words_in(label)]
            # A new name is like the rare ones, if there are any, and otherwise average.
            if not (found or self.has_rare):
                return [-1] * (width + 1)
            return [size, *found, *[-1] * width][: width + 1]

        indices = per_label(column, filled, [size + 1, *[-1] * width])
        return Slots(np.maximum(indices, 0), (indices >= 0).astype(float))

    def shapes(self, slots: Slots, detail: int, pair_rank: int = _PAIR_RANK) -> Shapes:
        size = len(self.numbering)
        share = slots.occupancy(size + 2)
        offsets = np.eye(size + 2)[:, [*range(size), *([size + 1] if share[-1] else [])]]
        offsets[size, :size] = -share[:size] / share[size]
        # Text fills many slots at once; together they may do no more than one category could.
        offsets /= np.sqrt(max(1, (share[:size] * (1 - share[:size])).sum()))
        return Shapes([(Shape.OFFSET, offsets)], offsets[:, : min(pair_rank + 2, max(1, size - 1))])


@lru_cache(_LABELS_KEPT)
def _words(label: str, split: bool) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"\w+(?:\.\d\w*)?", folded(label)))) if split else (folded(label),)
