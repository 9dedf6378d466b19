"""A training set: one quantity, and all that there is to learn it from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from math import inf
from typing import Any, Self, TypeVar

import numpy as np

from likewise.kb.authored import key
from likewise.kb.errors import LikewiseError
from likewise.kb.graph import Graph
from likewise.kb.library import Library
from likewise.kb.names import digest
from likewise.kb.overrides import Override
from likewise.kb.table import Attribute, Column, Floats, Ints, Mask, Table
from likewise.reasoner.carve.carver import Carver
from likewise.reasoner.carve.contexts import Context
from likewise.reasoner.carve.qprops import Direction
from likewise.reasoner.curves.scale import Scale
from likewise.reasoner.parallel.workers import one_blas_thread
from likewise.reasoner.prolog.constants import TRICKLE_DOWN
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.price_index import PriceIndex
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.similarity.dates import without_facets
from likewise.reasoner.similarity.partition import Landmark, Partition
from likewise.reasoner.similarity.selection import Keys, drawn_lots, informative
from likewise.reasoner.vet.copies import sharing_any
from likewise.reasoner.vet.giveaways import giveaways
from likewise.reasoner.vet.limits import natural_limits

Known = TypeVar("Known", bound=KnownCases)

FEWEST_CASES = 3
MOST_ATTRIBUTES = 100
# What SME's trickle-down gives a match that lies under a matching qprop.
STATED_EMPHASIS = 1.0 + TRICKLE_DOWN


@dataclass(frozen=True, slots=True, eq=False)
class Background:
    """What is known beyond the table.

    Parameters
    ----------
    stated : mapping
        For the folded name of each influence that an author stated, whether it raises the quantity;
        None for a context.
    landmarks : mapping
        Landmarks by the IRI of their attribute.
    carver : Carver
        Gives partitions and qprops, as the graph has them.
    within : Context, optional
        The context that the cases were taken from, if not all.
    thinned : bool
        Whether rules have deleted some of them.
    hidden : frozenset of int, optional
        The rows whose values must not decide the wording of a reason. None where reasons need not agree with a graph.
    barred : frozenset of str
        The folded names of the attributes that a person has ruled out.
    overrides : tuple of Override
        The points of curves, and the relevances, that an expert has set.
    limits : tuple of float
        The least and greatest value that an author allows the quantity.
    structured : bool
        Whether cases have parts or relations.
    """

    stated: Mapping[str, bool | None] = field(default_factory=dict)
    landmarks: Mapping[str, Sequence[Landmark]] = field(default_factory=dict)
    carver: Carver = field(default_factory=lambda: Carver(Library()))
    within: Context | None = None
    thinned: bool = False
    hidden: frozenset[int] | None = None
    barred: frozenset[str] = frozenset()
    overrides: tuple[Override, ...] = ()
    limits: tuple[float, float] = (-inf, inf)
    structured: bool = False

    @property
    def context(self) -> Context:
        return self.within or self.carver.contexts.everything

    def partition(self, column: Column) -> Partition:
        return self.carver.partition_of(column, self.context, self.thinned)

    def needed(self, table: Table) -> Mask:
        """Mark the attributes that a person has said something of, which no screening may drop."""
        overruled = {key(each.influence or "") for each in self.overrides}
        needed: Mask = self.supported(table) | np.array([key(c.attribute.iri) in overruled for c in table], bool)
        return needed

    def supported(self, table: Table) -> Mask:
        return np.array([key(c.attribute.within or c.attribute.iri) in self.stated for c in table], bool)

    def signs(self, table: Table) -> Ints:
        """Return 1 for each attribute stated to raise the quantity, -1 for one stated to lower it, and otherwise 0."""
        stated = (self.stated.get(key(c.attribute.iri)) if c.attribute.numeric else None for c in table)
        return np.array([0 if raises is None else 1 if raises else -1 for raises in stated], np.intp)

    def directions(self, table: Table, learned: Sequence[Direction]) -> tuple[Direction, ...]:
        return tuple(
            (way, "rises", "falls")[sign] for way, sign in zip(learned, self.signs(table).tolist(), strict=True)
        )

    def borne_out(self, quantity: Attribute, table: Table, ways: Sequence[Direction]) -> list[Direction]:
        """Keep a direction only where the graph's qprops have it too, so that no reason says what they do not."""
        if self.hidden is None:
            return list(ways)
        carved = {column.attribute.iri for column in self.carver.table}
        asked = [way != "varies" and column.attribute.iri in carved for column, way in zip(table, ways, strict=True)]
        rises = self.carver.rises_with(quantity, self.context, self.hidden) if any(asked) else {}
        return [
            "varies" if checked and rises.get(column.attribute.iri) != (way == "rises") else way
            for column, way, checked in zip(table, ways, asked, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The cases to learn a quantity from.

    Parameters
    ----------
    rows : array
        The library's row for each of the table's.
    graph : Graph, optional
        The library's links, where they say more than the table does.
    sources : tuple of Column
        With a graph, the quantities that may come along a link, for all the library's rows. The estimated one is first.
    first_steps : tuple of int, optional
        The steps of the graph with which a path may begin, if not all.
    wholes : array, optional
        A number that the parts of one case share, or else the cases that record one thing.
    copies : array, optional
        Where some rows record one case, the row that stands for each.
    weights : array, optional
        How much each row counts, if not all alike.
    set_aside : mapping
        The rows whose values were made unknown, each with the kind of value that it had.
    keeps_zeros : bool
        Whether stray zeros must be learned from, though that rules out the log scale.
    dates : Column, optional
        For all the library's rows, the dates by which values are to be restated.
    index : PriceIndex, optional
        What restates them. Time then has no curve of its own.
    """

    rows: Ints
    table: Table
    quantity: Column
    background: Background = field(default_factory=Background)
    graph: Graph | None = None
    sources: tuple[Column, ...] = ()
    first_steps: tuple[int, ...] | None = None
    wholes: Ints | None = None
    copies: Ints | None = None
    weights: Floats | None = None
    set_aside: Mapping[int, str] = field(default_factory=dict)
    keeps_zeros: bool = False
    dates: Column | None = None
    index: PriceIndex | None = None

    @classmethod
    def of(cls, table: Table, quantity: Column, weights: Floats | None = None) -> Self:
        return cls(np.arange(table.size), table, quantity, weights=weights)

    def position(self, rows: Ints | int) -> Ints:
        return np.searchsorted(self.rows, np.atleast_1d(rows))

    def take(self, positions: Ints) -> Self:
        """Return the set without its other rows."""
        arrays = {name: getattr(self, name) for name in ("rows", "wholes", "copies", "weights")}
        taken: dict[str, Any] = {name: each[positions] for name, each in arrays.items() if each is not None}
        return replace(self, table=self.table.take(positions), quantity=self.quantity.take(positions), **taken)

    def using(self, iris: frozenset[str]) -> Self:
        """Return the set as it bears on a new case, of which only these attributes and relations are known."""
        given = (column for column in self.table if column.attribute.iri in iris)
        columns = tuple(
            replace(c, contexts=None) if c.contexts and c.contexts.attribute.iri not in iris else c for c in given
        )
        steps = tuple(sorted(self.graph.step(iri) for iri in iris if self.graph.has(iri))) if self.graph else ()
        if self.graph is None and len(columns) == len(self.table.columns):
            return self
        return replace(
            self, table=Table(self.table.size, columns), graph=self.graph if steps else None, first_steps=steps
        )

    @cached_property
    def digest(self) -> str:
        """A name for all that a model is learned from, given the library that it came from."""
        columns, background, content = (self.quantity, *self.table, *self.sources), self.background, sha256()
        for array in (self.rows, self.copies, self.weights, *(column.values for column in columns)):
            content.update(b"|" if array is None else np.ascontiguousarray(array).data)
        names = [(column.attribute.iri, column.labels, bool(column.contexts)) for column in columns]
        stated = (
            sorted(background.stated.items()),
            sorted(background.barred),
            background.context.iri,
            background.thinned,
            *filter(None, [self.indexed_by]),
        )
        return digest(content.hexdigest(), names, stated, self.graph is None, self.first_steps, self.keeps_zeros)

    @property
    def indexed_by(self) -> Attribute | None:
        """The time that an index accounts for."""
        return self.dates.attribute if self.dates and self.index else None

    def is_indexed(self, table: Table) -> Mask:
        """Mark that attribute among a table's."""
        return np.array([column.attribute == self.indexed_by for column in table], bool)

    def needed(self, table: Table) -> Mask:
        """Mark the attributes that no screening may drop."""
        return self.background.needed(table) | self.is_indexed(table)

    @property
    def case_of(self) -> Ints:
        """For each row, the one that stands for its case: itself, unless it is a copy."""
        return self.rows if self.copies is None else self.copies

    @cached_property
    def groups(self) -> Ints:
        """A number for each row. Copies share one, as do the parts of a case, and are never analogs of each other."""
        return self.case_of if self.wholes is None else sharing_any(self.wholes, self.case_of)

    def kin(self, size: int, keys: Floats | None) -> Ints:
        """Number all the rows of a library. Those that record one thing share a number: by their groups, or a key."""
        kin = np.arange(size)
        _, firsts, inverse = np.unique(self.groups, return_index=True, return_inverse=True)
        kin[self.rows] = self.rows[firsts[inverse]]
        return kin if keys is None else sharing_any(kin, np.unique(keys, return_inverse=True, equal_nan=False)[1])

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The least and greatest possible value: as an author states, or else as the values show."""
        stated, natural = self.background.limits, natural_limits(self.quantity.attribute, self.known_values)
        return natural[0] if stated[0] == -inf else stated[0], natural[1] if stated[1] == inf else stated[1]

    @property
    def known_values(self) -> Floats:
        return self.quantity.values[self.quantity.known]

    @cached_property
    @one_blas_thread()
    def giveaways(self) -> list[Term]:
        """A caution for each column that is only an id, and for those that may give the quantity away."""
        return list(giveaways(self.table, self.quantity, known_rows(self.table, self.quantity)))

    def shares(self, positions: Ints) -> Floats:
        """Return how much each of some rows counts in learning. The copies of a case count for one together."""
        _, case, copies = np.unique(self.case_of[positions], return_inverse=True, return_counts=True)
        weights = np.ones(len(positions)) if self.weights is None else self.weights[positions]
        shares: Floats = weights / weights.mean() / copies[case]
        return shares

    def known_cases(self, kind: type[Known], positions: Ints, cases: Table, scale: Scale, **more: Any) -> Known:
        """Return some rows as the cases that a model draws on."""
        # Numbered in order of first appearance, which does not depend on the order of rows.
        _, firsts, inverse = np.unique(self.groups[positions], return_index=True, return_inverse=True)
        weights = np.ones(len(positions)) if self.weights is None else self.weights[positions]
        return kind(
            column=self.quantity.take(positions),
            scale=scale,
            rows=self.rows[positions],
            cases=cases,
            groups=np.argsort(np.argsort(firsts))[inverse],
            is_copy=self.case_of[positions] != self.rows[positions],
            discounts=np.log(weights.max() / weights),
            lots=_lots_of_known(self.table, self.quantity)[positions],
            time=self.indexed_by,
            index=self.index,
            **more,
        )


def known_rows(table: Table, quantity: Column) -> Ints:
    """Return the rows that know the quantity, in an order set by their content."""
    known = np.flatnonzero(quantity.known)
    if len(known) < FEWEST_CASES:
        raise LikewiseError(
            f'Too few cases: "{quantity.attribute.name}" is known for {len(known)}, '
            f"and an estimate needs at least {FEWEST_CASES} to draw on. Add more cases."
        )
    return known[np.argsort(_lots_of_known(table, quantity)[known])]


def _lots_of_known(table: Table, quantity: Column) -> Keys:
    """Return each row's lot. Rows that lack the quantity draw none, and have no say in those of the others."""
    known, lots = np.flatnonzero(quantity.known), np.zeros(table.size, np.uint64)
    lots[known] = drawn_lots(informative(without_facets(table).take(known)), quantity.values[known])
    return lots
