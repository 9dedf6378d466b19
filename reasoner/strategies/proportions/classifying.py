"""Voting on a label, on the bet that cases in proportion have labels in proportion."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from likewise.kb.errors import LikewiseError
from likewise.kb.table import Column, Floats, Ints, Table
from likewise.reasoner.retrieve.screen import least
from likewise.reasoner.similarity.selection import content_order
from likewise.reasoner.strategies.proportions.triples import POOL, near_among, search
from likewise.reasoner.strategies.space import Space

MOST_PAIRS = 30_000_000
# The extended classifier can search instead, so it builds no index that would take seconds.
_QUICK_PAIRS = 3_000_000
_DIGITS = 9
_UNSEEN = -1


@dataclass(frozen=True, eq=False)
class Signatures:
    """A linear hash of cases into 64 bits, so that a − b = c − d can be looked up.

    A quantity counts in units of about a billionth of its range, so decimals add exactly.
    """

    space: Space
    units: Floats
    factors: list[Any]

    @classmethod
    def of(cls, space: Space) -> Self:
        generator = np.random.default_rng(0)
        sizes = np.where(space.nominal, np.nanmax(space.points, axis=1, initial=0) + 1, 1).astype(int)
        factors = [generator.integers(0, 2**64, size, np.uint64) | np.uint64(1) for size in sizes]
        return cls(space, 10 ** (np.ceil(np.log10(space.ranges)) - _DIGITS), factors)

    def __call__(self, points: Floats) -> tuple[Any, Any]:
        """Return each case's signature, and whether all its values are known ones; no other is in a proportion."""
        total, filled = np.zeros(len(points), np.uint64), np.nan_to_num(points)
        for at, (nominal, factors) in enumerate(zip(self.space.nominal, self.factors, strict=True)):
            if nominal:
                total += factors[filled[:, at].astype(int)]
            else:
                steps = np.rint(filled[:, at] * self.space.ranges[at] / self.units[at])
                total += steps.astype(np.int64).view(np.uint64) * factors
        return total, ~(np.isnan(points) | (self.space.nominal & (points == _UNSEEN))).any(axis=1)


@dataclass(frozen=True, eq=False)
class _Counts:
    """A count for each of some sorted keys; any other key counts 0."""

    keys: Any
    counts: Ints

    def __getitem__(self, keys: Any) -> Any:
        at = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[at] == keys, self.counts[at], 0)


@dataclass(frozen=True, eq=False)
class PairIndex:
    """The differences a − b between cases of one label, for each label.

    The label equation needs a's label to be b's or c's. The second is the first with b and c exchanged, so
    each such pair gives c's label two votes, or one if c has the pair's own label.
    """

    signatures: Signatures
    members: list[Any]
    within: list[_Counts]
    anywhere: _Counts

    @classmethod
    def of(cls, space: Space, labels: Ints, most: int) -> Self | None:
        """Return None past `most` pairs."""
        signatures = Signatures.of(space)
        keys, whole = signatures(space.points.T)
        members = [np.unique(keys[whole & (labels == label)], return_counts=True) for label in range(labels.max() + 1)]
        if sum(len(own) ** 2 for own, _ in members) > most:
            return None
        within = [_tallied(np.subtract.outer(own, own), np.outer(counts, counts)) for own, counts in members]
        anywhere = _tallied(*(np.concatenate(each) for each in zip(*((w.keys, w.counts) for w in within), strict=True)))
        return cls(signatures, members, within, anywhere)

    def votes(self, point: Floats) -> Ints:
        """Return how many exact triples vote for each label."""
        (key,), (whole,) = self.signatures(point[None])
        return np.array(
            [
                counts @ (2 * self.anywhere[own - key] - within[own - key]) if whole and len(own) else 0
                for (own, counts), within in zip(self.members, self.within, strict=True)
            ]
        )


def _is_code(column: Column, most: int) -> bool:
    distinct = np.unique(column.values[column.known])
    return len(distinct) <= most and bool((distinct == distinct.round()).all())


def _tallied(keys: Any, counts: Any) -> _Counts:
    distinct, inverse = np.unique(keys, return_inverse=True)
    return _Counts(distinct, np.bincount(inverse.ravel(), counts.ravel()).astype(np.intp))


@dataclass(frozen=True, eq=False)
class Voters:
    """The known cases whose triples vote for a label.

    `wanted` is the number of triples that vote; None for the conservative classifier.
    """

    space: Space
    labels: Ints
    index: PairIndex | None
    wanted: int | None

    @classmethod
    def of(cls, table: Table, labels: Ints, wanted: int | None, nominal: int) -> Self:
        """Columns of at most `nominal` distinct whole numbers are categories."""
        order = content_order(table, labels.astype(float), np.arange(table.size))
        cases = Table(table.size, tuple(column.take(order) for column in table if column.known.any()))
        space = Space.of(cases, [_is_code(column, nominal) for column in cases])
        index = PairIndex.of(space, labels[order], MOST_PAIRS if wanted is None else _QUICK_PAIRS)
        if index is None and wanted is None:
            raise LikewiseError(
                f"The conservative classifier would index more than {MOST_PAIRS:,} pairs of cases, which is the limit. "
                "Use the extended one, or fewer cases."
            )
        return cls(space, labels[order], index, wanted)

    def votes(self, targets: Table) -> Ints:
        """Return target by label."""
        found = [self._votes(point) for point in self.space.placed(targets, _UNSEEN)]
        return np.array(found, np.intp).reshape(targets.size, self.labels.max() + 1)

    def _votes(self, point: Floats) -> Ints:
        labels, distances = self.labels, self.space.distances(point)
        # A known case keeps its own label.
        if (distances == 0).any():
            return np.bincount(labels[distances == 0], minlength=labels.max() + 1)
        exact = self.index.votes(point) if self.index else np.zeros(labels.max() + 1, np.intp)
        if self.wanted is None or exact.sum() >= self.wanted:
            return exact

        def usable(a: Ints, b: Ints, c: Ints) -> Any:
            return (labels[a] == labels[b]) | (labels[a] == labels[c])

        found = search(self.space, point, least(distances, POOL), near_among(len(labels)), self.wanted, POOL**3, usable)
        a, b, c, _ = found.best(self.wanted, 1 + (found.b != found.c))
        solutions = np.where(labels[a] == labels[b], labels[c], labels[b])
        return np.bincount(solutions, 1 + (b != c), labels.max() + 1).astype(np.intp)
