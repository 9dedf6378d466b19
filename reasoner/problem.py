"""One quantity, and all that there is to learn it from."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from likewise.kb.graph import Graph
from likewise.kb.table import Column, Ints, Table
from likewise.reasoner.estimate.batch import Batch
from likewise.reasoner.learn.learning import Background


@dataclass(frozen=True, slots=True, eq=False)
class Problem:
    """`rows` gives the library's row for each of the table's.

    Where links say more than the table does, `graph` holds them, and `sources` the
    quantities that linked cases may lend, for all the library's rows; the estimated one is first.
    """

    rows: Ints
    table: Table
    quantity: Column
    background: Background = field(default_factory=Background)
    graph: Graph | None = None
    sources: tuple[Column, ...] = ()

    @classmethod
    def of(cls, table: Table, quantity: Column) -> Self:
        return cls(np.arange(table.size), table, quantity)

    def position(self, rows: Ints | int) -> Ints:
        return np.searchsorted(self.rows, np.atleast_1d(rows))

    def batch(self, positions: Ints, level: float) -> Batch:
        return Batch(self.table.take(positions), self.rows[positions], level)

    def knowing_only(self, positions: Ints) -> Self:
        return replace(self, quantity=self.quantity.without(~np.isin(np.arange(self.table.size), positions)))
