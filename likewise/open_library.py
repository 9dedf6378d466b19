"""One library of a knowledge base, with what this process has learned from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from likewise import targets
from likewise.kb.dataset import Dataset
from likewise.kb.entailment.new_cases import NewCase
from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.origin import Origin
from likewise.kb.read.options import ReadOptions
from likewise.kb.refresh.series import options_for_values
from likewise.kb.table import Cell, Table
from likewise.learning import Learning
from likewise.logic.columns import derived_library
from likewise.logic.dependence import Topic
from likewise.logic.derivation import Derivation
from likewise.reasoner.carve.carving import Carving
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.learn.strategy import Strategy
from likewise.reasoner.prolog.rules import Rules
from likewise.reasoner.similarity.partition import Partitioner
from likewise.reasoner.strategies import strategy_named
from likewise.reasoner.timing import Timing

# Each holds a library and its models.
_VIEWS_KEPT = 4


@dataclass(frozen=True, eq=False)
class OpenLibrary:
    """One state of one library, ready to be asked. A change makes another, so nothing learned is ever stale.

    Its cases have what the `rules` derive, but for the `hidden` topics. With a `timing`, it is as it was known at
    that date.
    """

    dataset: Dataset
    partitioner: Partitioner
    rules: Rules | None = None
    hidden: frozenset[Topic] = frozenset()
    timing: Timing | None = None

    @property
    def name(self) -> str:
        return self.dataset.name

    @cached_property
    def read_options(self) -> ReadOptions:
        """How its tables were read. Values that are given later are read in the same way."""
        return options_for_values(self.dataset)

    @cached_property
    def origin(self) -> Origin:
        return Origin.of(self.dataset.store, self.name)

    @cached_property
    def derivation(self) -> Derivation:
        return Derivation(self.dataset, self.rules)

    @cached_property
    def library(self) -> Library:
        return derived_library(self.derivation, self.hidden)

    def under(self, rules: Rules | None) -> Self:
        """Return it under other rules. What was learned stays, unless the facts that they derive may differ."""
        other = replace(self, rules=rules)
        if not any(each and each.derivers for each in (self.rules, rules)):
            vars(other).update({name: vars(self)[name] for name in vars(self).keys() & {"learning", "case_base"}})
        return other

    def hiding(self, topics: frozenset[Topic]) -> "OpenLibrary":
        """Return it without the facts of some derived attributes and classes."""
        return self._hiding(topics) if topics else self

    @cached_property
    def _hiding(self) -> Callable[[frozenset[Topic]], "OpenLibrary"]:
        @lru_cache(_VIEWS_KEPT)
        def view(topics: frozenset[Topic]) -> OpenLibrary:
            other = replace(self, hidden=topics)
            vars(other).update(derivation=self.derivation, learning=self.learning)
            return other

        return view

    def known_by(self, timing: Timing | None) -> "OpenLibrary":
        """Return it with no measurement later than a date, and with levels that owe nothing to later cases."""
        return self if timing is None or timing.as_of is None else self._known_by(Timing(timing.time, timing.as_of))

    @cached_property
    def _known_by(self) -> Callable[[Timing], "OpenLibrary"]:
        @lru_cache(_VIEWS_KEPT)
        def view(timing: Timing) -> OpenLibrary:
            other, library, last = replace(self, timing=timing), self.library, self.library.measured_until
            remeasured, clauses = last is not None and last > timing.last_moment, self.derivation.dependence.clauses
            of_others = any(not premise.own for own in clauses.values() for each in own for premise in each.premises)
            if (clauses and remeasured) or (of_others and timing.untimely(library).any()):
                raise LikewiseError(
                    "A rule derives facts from other cases or from measurements, of which some are later than --as-of. "
                    "Leave out the date, or that rule for value/3 or isa/2."
                )
            if remeasured:
                library = self.dataset.library_with((), timing.last_moment)
            case_base = self.learning.case_base_before(library, timing.untimely(library), library is self.library)
            vars(other).update(derivation=self.derivation, learning=self.learning, library=library, case_base=case_base)
            return other

        return view

    @cached_property
    def learning(self) -> Learning:
        return Learning(self.dataset, self.library, self.derivation.state, self.partitioner)

    @cached_property
    def case_base(self) -> CaseBase:
        return self.learning.case_base(self.library)

    @property
    def carving(self) -> Carving:
        return self.learning.carving

    def bring_up_to_date(self) -> None:
        """Put into the graph all that a query should find there."""
        self.derivation.write_if_stale()
        self.learning.carve_if_stale()

    def read(self, values: Mapping[str, Any]) -> Table:
        """Read one case's values of attributes that cases state."""
        return targets.read_given(values, self.dataset.library, self.read_options)

    def read_case(self, values: Mapping[str, Any]) -> NewCase:
        """Read a new case that is to be stored, with its classes and links."""
        return targets.stated_case(values, self.dataset.library, self.read_options)

    def cell(self, attribute: str, value: object) -> Cell:
        return targets.read_given({attribute: value}, self.library, self.read_options).columns[0].cell(0)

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
