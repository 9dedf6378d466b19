"""A library as it is asked for one quantity: without what the rules derive from that."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from statistics import median
from typing import Any

import numpy as np

from likewise.kb.errors import LikewiseError
from likewise.kb.table import Attribute, Ints
from likewise.logic.derivation import Derived
from likewise.logic.new_cases import NewCase
from likewise.open_library import OpenLibrary
from likewise.reasoner.question import Citation, DerivedFacts, Question, Target


class Asking:
    """One quantity of one library. Where no rule derives facts, this changes nothing.

    Parameters
    ----------
    given : iterable of str
        The attributes that a new case comes with. What a user gives is not derived, so it need not be hidden.

    Attributes
    ----------
    opened : OpenLibrary
        The library without the derived facts that may rest on the quantity.
    """

    def __init__(self, whole: OpenLibrary, quantity: str, given: Iterable[object] = ()) -> None:
        self._derivation = derivation = whole.derivation
        self.whole, self.opened, self._feeds_itself = whole, whole, False
        if derivation.dependence.clauses and len(columns := whole.library.columns_named(quantity)) == 1:
            hidden = derivation.hidden_with(attribute := columns[0].attribute)
            named = (column.attribute for name in given for column in whole.library.columns_named(name))
            shown = {topic for each in named for topic in derivation.topics_of(each)}
            if not self.is_stated(attribute):
                self._feeds_itself = bool(hidden & derivation.topics_of(attribute))
                shown |= derivation.topics_of(attribute)
            self.opened = whole.hiding(hidden - shown)

    def is_stated(self, quantity: Attribute) -> bool:
        """Whether the cases have the quantity as an attribute of their own, and not only by the rules."""
        return any(column.attribute.iri == quantity.iri for column in self.whole.dataset.library.table)

    def require_testable(self, quantity: Attribute) -> None:
        if self._feeds_itself:
            raise LikewiseError(
                f"The rules derive {quantity.name} from its own values, so none can be hidden to test an estimate."
            )

    @cached_property
    def derived(self) -> DerivedFacts:
        return self._derivation.shown(self.opened.hidden)

    def derived_rows(self, quantity: Attribute, rows: Ints) -> list[int]:
        """Return those of some rows whose values the rules give."""
        iris = self.opened.library.iris
        return [row for row in rows.tolist() if self._derivation.of_case(iris[row], quantity)]

    def derived_gaps(self, quantity: Attribute) -> Ints:
        """Return the rows whose values the rules give, where other cases state theirs."""
        rows = np.arange(self.opened.library.table.size * self.is_stated(quantity) * bool(self._derivation.derived))
        return np.array(self.derived_rows(quantity, rows), np.intp)

    def about(self, question: Question, target: Target) -> Question:
        """Return a question about a target. A new one gains what the rules derive from its values."""
        derivation, quantity = self._derivation, question.quantity
        if not derivation.dependence.clauses:
            return replace(question, target=target)
        if target.iri is None:
            new = NewCase(derivation, target)
            found, target = new.derived(quantity), new.completed(self.opened.library, quantity, self.opened.hidden)
            question = replace(question, cautions=(*question.cautions, *new.outcome.cautions))
        elif found := derivation.of_case(target.iri, quantity):
            target = replace(target, recorded=None)
        return replace(question, target=target, derived=replace(question.derived, answer=self._answer(found)))

    def _answer(self, found: list[Derived]) -> tuple[float, Citation] | None:
        """Of several values the median counts, as it does where they are stated."""
        numbers: list[Any] = [each for each in found if isinstance(each.value, float)]
        if not numbers:
            return None
        clause = numbers[0].clause
        return median(each.value for each in numbers), Citation(self._derivation.rule_name(clause), clause.text)
