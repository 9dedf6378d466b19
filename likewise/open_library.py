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
from likewise.kb.store import in_bulk
from likewise.kb.table import Cell, Table
from likewise.reasoner.carve.assertions import assertions, run_of
from likewise.reasoner.carve.carving import Carving, carve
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
    @in_bulk()
    def case_base(self) -> CaseBase:
        return CaseBase(self.library, self.partitioner)

    @cached_property
    @in_bulk()
    def carving(self) -> Carving:
        """What CARVE learns, which is also written into the graph."""
        dataset, namespace = self.dataset, self.dataset.learned_namespace
        carving = carve(self.library, self.partitioner, namespace)
        run = run_of(carving, dataset.state, namespace)
        if not dataset.is_empty and dataset.current_run() != run:
            dataset.replace_learned(assertions(carving, self.library, run, dataset.state, namespace))
        return carving

    def carve_if_stale(self) -> None:
        """Carve, unless the graph already holds what was learned from these cases."""
        if self.dataset.current_run() is None:
            self.carving  # noqa: B018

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
