"""Adjustment curves: what each attribute, and each pair that interacts, adds to a quantity."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self, cast

import numpy as np

from likewise.kb.table import Floats, Ints, Mask, Table
from likewise.reasoner.curves.bases import Knots, Slots, Words
from likewise.reasoner.curves.laws import Law
from likewise.reasoner.parallel.workers import in_threads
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
        return cls.over(bases, table)

    @classmethod
    def over(cls, bases: tuple[Knots | Words, ...], table: Table) -> Self:
        positions = _positions(bases, table)
        known = ~np.isnan(positions)
        means = np.nansum(positions, axis=0) / np.maximum(1, known.sum(axis=0))
        centred = np.nan_to_num(positions - means)
        covariance = centred.T @ centred / max(1, table.size)
        shrunk = covariance + np.diag(np.diag(covariance) * (0.05 + len(bases) / max(1, table.size)) + 1e-9)
        return cls(bases, means, np.linalg.inv(shrunk))

    def slots(self, table: Table, only: Sequence[int] | None = None) -> dict[int, Slots]:
        """Return the slots of each attribute, or `only` of some, by its position."""
        columns = {at: table.columns[at] for at in (range(len(self.bases)) if only is None else only)}
        gaps = np.flatnonzero(np.any([~c.known for c in columns.values() if c.attribute.numeric], axis=0))
        expected = np.zeros((len(self.bases), table.size))
        if len(gaps):
            expected[:, gaps] = self._expected(_positions(self.bases, table.take(gaps))).T
        return {at: self.bases[at].slots(column, expected[at]) for at, column in columns.items()}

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


class Profile(NamedTuple):
    """Cases as the curves see them. The leading axes are those of the cases.

    Parameters
    ----------
    fitted : array
        What the curves give for each case.
    own : array, by attribute
        The effect of each attribute's own curve.
    by_law : array, by law
        What each law would give for the case's value, or NaN if that is unknown.
    reliance : array, by law
        How far the case lies beyond the known range, from 0 to 1 where the law has taken over.
    deviations : array, by attribute and fold
        How the effect varies between folds; the squares sum to its variance.
    features, slopes : arrays, by feature
        The features of the attributes that are in pairs, and what the pairs add for one unit of each.
    """

    fitted: Floats
    own: Floats
    by_law: Floats
    reliance: Floats
    deviations: Floats
    features: Floats
    slopes: Floats

    def take(self, rows: Ints) -> "Profile":
        return Profile(*(each.take(rows, axis=0) for each in self))


@dataclass(frozen=True, eq=False)
class Curves:
    """The quantity, on its working scale, as `typical` plus one effect for each term.

    The terms are the attributes in order, and then `pairs`. Each effect averages zero over
    the known cases, so `typical` is their mean.

    Parameters
    ----------
    tables : tuple of arrays
        For each attribute, the effect of each slot.
    pairs : dict
        For two attributes, the matrix that joins their `paired` features.
    deviations : tuple of arrays, optional
        For each attribute, slot by fold: the jackknife's deviations from `tables`.
    laws : tuple of Law
        How curves go on beyond the known range, where they do.
    """

    typical: float
    layout: Layout | None = None
    tables: tuple[Floats, ...] = ()
    paired: tuple[Floats, ...] = ()
    pairs: dict[tuple[int, int], Floats] = field(default_factory=dict)
    centres: Floats = field(default_factory=lambda: np.zeros(0))
    deviations: tuple[Floats, ...] = ()
    laws: tuple[Law, ...] = ()

    @cached_property
    def plain(self) -> "Curves":
        """The curves without their deviations, which take time to read."""
        return replace(self, deviations=())

    def basis(self, at: int) -> Knots | Words:
        return cast(Layout, self.layout).bases[at]

    def baseline(self, at: int) -> float:
        """Return what to add to a slot of an attribute's table, to have its value's effect beside an average case."""
        basis, centre = self.basis(at), float(self.centres[at])
        if isinstance(basis, Knots):
            return -centre
        # A word of a text is worth only what it adds to the others.
        return 0.0 if basis.split else float(self.tables[at][len(basis.numbering)]) - centre

    def effects(self, table: Table) -> Floats:
        """Return a case-by-term matrix. A case of which nothing is known has no effects."""
        if self.layout is None:
            return np.zeros((table.size, 0))
        slots = self.layout.slots(table)
        effects = [slots[at].read(values) for at, values in enumerate(self.tables)]
        features = {at: slots[at].read(self.paired[at]) for at in set().union(*self.pairs)}
        effects += (np.einsum("ni,ni->n", features[a] @ joint, features[b]) for (a, b), joint in self.pairs.items())
        anything: Mask = np.any([column.known for column in table], axis=0)
        centred: Floats = (np.array(effects).T - self.centres) * anything[:, None]
        return centred

    @cached_property
    def attribute_of_feature(self) -> Ints:
        """The attribute of each of a profile's features."""
        paired = sorted(set[int]().union(*self.pairs))
        return np.repeat(np.array(paired, np.intp), [self.paired[at].shape[1] for at in paired])

    @cached_property
    def joints(self) -> Floats:
        """All the pairs as one symmetric matrix over a profile's features."""
        owners = self.attribute_of_feature
        joints = np.zeros((len(owners), len(owners)))
        for (first, second), joint in self.pairs.items():
            joints[np.ix_(owners == first, owners == second)] = joint
        return joints + joints.T

    def slots(self, table: Table, only: Sequence[int] | None = None) -> dict[int, Slots]:
        """Return where cases stand on the curves of all attributes, or `only` of some."""
        return self.layout.slots(self._up_to_edges(table), only) if self.layout else {}

    def profile(self, table: Table, slots: Mapping[int, Slots] | None = None) -> Profile:
        """Return the cases' profiles. If their `slots` are given, only the attributes among those are read."""
        folds = self.deviations[0].shape[1] if self.deviations else 0
        own, deviations = np.zeros((table.size, len(self.tables))), np.zeros((table.size, len(self.tables), folds))
        features = np.zeros((table.size, len(self.joints)))
        starts = np.searchsorted(self.attribute_of_feature, np.arange(len(self.tables) + 1)).tolist()
        slots = self.slots(table) if slots is None else slots
        for at, filled in slots.items():
            own[:, at] = filled.read(self.tables[at])
            if folds:
                deviations[:, at] = filled.read(self.deviations[at])
            if starts[at] < starts[at + 1]:
                features[:, starts[at] : starts[at + 1]] = filled.read(self.paired[at])
        by_law, reliance = np.zeros((2, table.size, len(self.laws)))
        for at, law in enumerate(self.laws):
            if law.attribute in slots:
                by_law[:, at] = law.along(values := table.columns[law.attribute].values)
                if law.is_beyond(values).any():
                    own[:, law.attribute] += law.effects(values)
                    reliance[:, at] = law.reliance(values)
        return self.completed(Profile(np.zeros(0), own, by_law, reliance, deviations, features, features), table)

    def profile_of(self, cases: Table, rows: Ints) -> Profile:
        """Return the profiles of each target's `rows` of `cases`."""
        used, at = np.unique(rows, return_inverse=True)
        return self.profile(cases.take(used)).take(at.reshape(rows.shape))

    def _up_to_edges(self, table: Table) -> Table:
        """Return the cases with each value that a law takes over moved back to the edge of the known range."""
        columns = list(table)
        for law in self.laws:
            values = columns[law.attribute].values
            if (beyond := law.is_beyond(values)).any():
                columns[law.attribute] = replace(columns[law.attribute], values=np.where(beyond, law.edge, values))
        return Table(table.size, tuple(columns))

    def completed(self, profile: Profile, table: Table) -> Profile:
        """Return the profile of some cases, with the slopes and fitted values that follow from its other parts."""
        slopes = profile.features @ self.joints
        effects = profile.own.sum(axis=1) + np.einsum("nf,nf->n", profile.features, slopes) / 2 - self.centres.sum()
        anything = np.any([column.known for column in table], axis=0)
        return profile._replace(fitted=self.typical + effects * anything, slopes=slopes)

    def fitted(self, table: Table) -> Floats:
        def of_chunk(start: int) -> Floats:
            return self.plain.profile(table.take(np.arange(start, min(start + _CHUNK, table.size)))).fitted

        return np.concatenate(in_threads(of_chunk, range(0, max(1, table.size), _CHUNK), 4), dtype=float)
