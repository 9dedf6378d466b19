"""One library of a knowledge base, with what this process has learned from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from likewise import targets
from likewise.kb.dataset import Dataset
from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.read.options import ReadOptions
from likewise.kb.table import Cell, Table
from likewise.learning import Learning
from likewise.reasoner.carve.carving import Carving
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.learn.strategy import Strategy
from likewise.reasoner.similarity.partition import Partitioner
from likewise.reasoner.strategies import strategy_named


@dataclass(frozen=True, eq=False)
class OpenLibrary:
    """One state of one library, ready to be asked. A change makes another, so nothing learned is ever stale.

    `read_options` are those of its latest table. Values that are given later are read in the same way.
    """

    dataset: Dataset
    partitioner: Partitioner
    read_options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def name(self) -> str:
        return self.dataset.name

    @property
    def library(self) -> Library:
        return self.dataset.library

    @cached_property
    def learning(self) -> Learning:
        return Learning(self.dataset, self.library, self.dataset.state, self.partitioner)

    @cached_property
    def case_base(self) -> CaseBase:
        return self.learning.case_base(self.library)

    @property
    def carving(self) -> Carving:
        return self.learning.carving

    def bring_up_to_date(self) -> None:
        """Put into the graph all that a query should find there."""
        self.learning.carve_if_stale()

    def read(self, values: Mapping[str, Any]) -> Table:
        """Read one case's values of known attributes."""
        return targets.read_given(values, self.library, self.read_options)

    def cell(self, attribute: str, value: object) -> Cell:
        return self.read({attribute: value}).columns[0].cell(0)

    def row(self, case: object, quantity: str) -> int:
        """Return a case's row. Of several things with one name, the one that has or lacks the quantity is meant."""

        def likely() -> Any:
            column = self.library.quantity(quantity)
            return np.r_[np.flatnonzero(column.known), self.case_base.scopes.lacking(column)]

        return self.library.row(case, likely)

    def strategy(self, quantity: str, name: str, settings: Mapping[str, Any]) -> Strategy:
        def read_amount(value: Any) -> Any:
            try:
                self.library.quantity(quantity)
            except LikewiseError:  # A quantity that only a rule derives has no unit to read it by.
                return value
            return self.cell(quantity, value)

        return strategy_named(name, settings, read_amount)
