"""A training set: one quantity, and all that there is to learn it from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from likewise.kb.authored import key
from likewise.kb.errors import LikewiseError
from likewise.kb.graph import Graph
from likewise.kb.table import Column, Ints, Mask, Table
from likewise.reasoner.batch.batch import Batch
from likewise.reasoner.carve.partitions import k_means
from likewise.reasoner.carve.qprops import Direction
from likewise.reasoner.prolog.constants import TRICKLE_DOWN
from likewise.reasoner.similarity.partition import Landmark, Partition, Partitioner
from likewise.reasoner.similarity.selection import content_order, informative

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
    levels : mapping
        Stated names and cuts, by the folded name of their attribute.
    groups : array, optional
        For each row, the case that it is part of. Parts of one case are never analogs of each other.
    """

    stated: Mapping[str, bool | None] = field(default_factory=dict)
    landmarks: Mapping[str, Sequence[Landmark]] = field(default_factory=dict)
    groups: Ints | None = None
    partitioner: Partitioner = k_means
    levels: Mapping[str, str] = field(default_factory=dict)

    def partition(self, column: Column) -> Partition:
        return Partition.of(column.values, self.partitioner, self.levels.get(key(column.attribute.iri)))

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


@dataclass(frozen=True, slots=True, eq=False)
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
    """

    rows: Ints
    table: Table
    quantity: Column
    background: Background = field(default_factory=Background)
    graph: Graph | None = None
    sources: tuple[Column, ...] = ()
    first_steps: tuple[int, ...] | None = None

    @classmethod
    def of(cls, table: Table, quantity: Column) -> Self:
        return cls(np.arange(table.size), table, quantity)

    def position(self, rows: Ints | int) -> Ints:
        return np.searchsorted(self.rows, np.atleast_1d(rows))

    def batch(self, positions: Ints, level: float) -> Batch:
        return Batch(self.table.take(positions), self.rows[positions], level)

    def knowing_only(self, positions: Ints) -> Self:
        return replace(self, quantity=self.quantity.without(~np.isin(np.arange(self.table.size), positions)))

    def using(self, iris: frozenset[str]) -> Self:
        """Return the set as it bears on a new case, of which only these attributes and relations are known."""
        columns = tuple(column for column in self.table if column.attribute.iri in iris)
        steps = tuple(2 * at for at, iri in enumerate(self.graph.relations if self.graph else ()) if iri in iris)
        return replace(
            self, table=Table(self.table.size, columns), graph=self.graph if steps else None, first_steps=steps
        )


def known_rows(table: Table, quantity: Column) -> Ints:
    """Return the rows that know the quantity, in an order set by their content."""
    known = np.flatnonzero(quantity.known)
    if len(known) < FEWEST_CASES:
        raise LikewiseError(
            f'Too few cases: "{quantity.attribute.name}" is known for {len(known)}, '
            f"and an estimate needs at least {FEWEST_CASES} to draw on. Add more cases."
        )
    return known[content_order(informative(table.take(known)), quantity.values[known], np.arange(len(known)))]
