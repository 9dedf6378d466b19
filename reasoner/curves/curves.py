"""Adjustment curves: what each attribute, and each pair that interacts, adds to a quantity."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from likewise.kb.table import Floats, Mask, Table
from likewise.reasoner.curves.bases import Knots, Slots, Words
from likewise.reasoner.similarity.levels import Levels
from likewise.reasoner.similarity.symbols import Symbols

_CHUNK = 20_000


@dataclass(frozen=True, slots=True, eq=False)
class Layout:
    """How cases are put into slots. An unknown quantity goes where the known ones suggest."""

    bases: tuple[Knots | Words, ...]
    means: Floats
    precision: Floats

    @classmethod
    def of(cls, table: Table, symbols: Sequence[Symbols]) -> Self:
        bases = tuple(
            Knots(each) if isinstance(each, Levels) else Words.of(column)
            for each, column in zip(symbols, table, strict=True)
        )
        positions = _positions(bases, table)
        known = ~np.isnan(positions)
        means = np.nansum(positions, axis=0) / np.maximum(1, known.sum(axis=0))
        centred = np.nan_to_num(positions - means)
        covariance = centred.T @ centred / max(1, table.size)
        shrunk = covariance + np.diag(np.diag(covariance) * (0.05 + len(bases) / max(1, table.size)) + 1e-9)
        return cls(bases, means, np.linalg.inv(shrunk))

    def slots(self, table: Table) -> list[Slots]:
        expected = self._expected(_positions(self.bases, table))
        return [
            basis.slots(column, expected[:, at])
            for at, (basis, column) in enumerate(zip(self.bases, table, strict=True))
        ]

    def _expected(self, positions: Floats) -> Floats:
        """Fill gaps with their Gaussian conditional means, by Gauss-Seidel sweeps."""
        unknown = np.isnan(positions) & np.array([isinstance(basis, Knots) for basis in self.bases], bool)
        centred = np.nan_to_num(positions - self.means)
        gaps = [(at, np.flatnonzero(unknown[:, at])) for at in np.flatnonzero(unknown.any(axis=0))]
        for _ in range(6):
            for at, rows in gaps:
                centred[rows, at] -= centred[rows] @ self.precision[at] / self.precision[at, at]
        filled: Floats = centred + self.means
        return filled


def _positions(bases: Sequence[Knots | Words], table: Table) -> Floats:
    positions = np.full((table.size, len(bases)), np.nan)
    for at, (basis, column) in enumerate(zip(bases, table, strict=True)):
        if isinstance(basis, Knots):
            positions[:, at] = basis.levels.positions(column.values)
    return positions


@dataclass(frozen=True, slots=True, eq=False)
class Curves:
    """The quantity, on its working scale, as `typical` plus one effect for each term.

    The terms are the attributes in order, and then `pairs`. Each effect averages zero over
    the known cases, so the typical case has none.

    Parameters
    ----------
    tables : tuple of arrays
        For each attribute, the effect of each slot.
    pairs : dict
        For two attributes, the matrix that joins their `paired` features.
    """

    typical: float
    layout: Layout | None = None
    tables: tuple[Floats, ...] = ()
    paired: tuple[Floats, ...] = ()
    pairs: dict[tuple[int, int], Floats] = field(default_factory=dict)
    centres: Floats = field(default_factory=lambda: np.zeros(0))

    @property
    def terms(self) -> list[tuple[int, ...]]:
        return [*((at,) for at in range(len(self.tables))), *self.pairs]

    def effects(self, table: Table) -> Floats:
        """Return a case-by-term matrix. A case of which nothing is known is the typical case."""
        if self.layout is None:
            return np.zeros((table.size, 0))
        slots = self.layout.slots(table)
        effects = [each.read(values) for each, values in zip(slots, self.tables, strict=True)]
        features = {at: slots[at].read(self.paired[at]) for at in set().union(*self.pairs)}
        effects += (np.einsum("ni,ni->n", features[a] @ joint, features[b]) for (a, b), joint in self.pairs.items())
        anything: Mask = np.any([column.known for column in table], axis=0)
        centred: Floats = (np.array(effects).T - self.centres) * anything[:, None]
        return centred

    def fitted(self, table: Table) -> Floats:
        starts = range(0, max(1, table.size), _CHUNK)
        chunks = (table.take(np.arange(start, min(start + _CHUNK, table.size))) for start in starts)
        return np.concatenate([self.typical + self.effects(chunk).sum(axis=1) for chunk in chunks], dtype=float)
