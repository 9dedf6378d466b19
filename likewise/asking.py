"""A library as it is asked for one quantity: without what the rules derive from that, and as of a date."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from statistics import median
from typing import Any

import numpy as np

from likewise.brief.brief import Brief
from likewise.brief.dating import require_covered, timing_of
from likewise.brief.deciding import decisions_of
from likewise.brief.filtering import filters_of, require_enough
from likewise.brief.identity import identifying, own_rows
from likewise.kb.cautions import advising
from likewise.kb.errors import LikewiseError
from likewise.kb.table import Attribute, Ints, Table
from likewise.logic.derivation import Derived
from likewise.logic.new_cases import NewCase
from likewise.open_library import OpenLibrary
from likewise.reasoner.prolog.rule_names import check_names
from likewise.reasoner.prolog.rules import Rules, with_filters
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.question import ALL, COPIES, Citation, DerivedFacts, Question, Target
from likewise.reasoner.retrieve.filters import as_rules
from likewise.targets import Listed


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

    @property
    def derives(self) -> bool:
        return bool(self._derivation.dependence.clauses)

    def question(self, quantity: str, rules: Rules | None, brief: Brief, keep: Iterable[str], **asked: Any) -> Question:
        """Return a question about a target of which nothing is known yet. From now on, `opened` is as of its date."""
        attribute = self.opened.case_base.quantity(quantity, rules)
        cautions = check_names(rules, self.whole.library, attribute) if rules else []
        timing, filters = timing_of(brief, self.opened, attribute), filters_of(brief, self.opened, attribute)
        self.opened = opened = self.opened.known_by(timing)

        group = None if brief.group is None else opened.library.column(brief.group).attribute
        group = group or (identifying(opened.library) if timing or filters else None)

        def iris(cases: Iterable[str]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(opened.library.iris[opened.row(case, quantity)] for case in cases))

        question = Question(
            attribute,
            Target(Table(1)),
            rules=with_filters(rules, as_rules(filters)) if filters else rules,
            pin=iris(each.name for each in (*brief.use, *brief.pin)),
            drop=iris(each.name for each in brief.drop),
            keep=tuple(each if each in (ALL, COPIES) else iris([each])[0] for each in keep),
            library=opened.name,
            state=opened.dataset.state,
            origin=self.whole.origin,
            cautions=(*cautions, *opened.derivation.outcome.cautions),
            derived=self.derived,
            timing=timing,
            filters=filters,
            group=group,
            decisions=decisions_of(brief, opened, attribute),
            brief=brief.as_kept(),
            **asked,
        )
        require_enough(opened.case_base, question)
        return question

    def about_row(self, question: Question, row: int) -> Question:
        return self.about(question, self.opened.case_base.target(row, question.quantity, question.timing))

    def about_given(self, question: Question, target: Target) -> Question:
        """Return a question about one new case. A date that the user typed stands, even beside --as-of."""
        library, timing = self.opened.library, question.timing
        if timing and timing.time:
            date = timing.latest if timing.date is None else timing.date
            timing = replace(timing, date=None if timing.time.name in target.cells else date)
            target = replace(target, values=timing.dated(target.values))
            require_covered(timing, target.values[timing.time.iri].values.tolist() if timing.time else [])
        if question.group and "group" in question.brief and question.group.name not in target.cells:
            raise LikewiseError(f"--group needs the target's {question.group.name}. Give it.")
        group = question.group or identifying(library, target.values)
        (own,) = own_rows(library, target.values, group)
        target = replace(target, own=library.iris[own] if own >= 0 else None)
        return self.about(replace(question, timing=timing, group=group), target)

    def about_listed(self, question: Question, queries: Any) -> tuple[Question, Listed]:
        """Read a table of new cases, and return the question that is put to each."""
        library = self.whole.library if self.derives else self.opened.library
        listed = Listed.of(
            queries,
            library,
            question.quantity,
            self.whole.read_options,
            question.group if "group" in question.brief else None,
        )
        question = replace(question, group=question.group or identifying(library, listed.stated))
        timing = question.timing
        if (
            timing
            and timing.time
            and timing.date is None
            and timing.time.iri not in (c.attribute.iri for c in listed.stated)
        ):
            question = replace(question, timing=(timing := replace(timing, date=timing.latest)))
        listed = listed.under(timing, question.group)
        if question.group and "group" in question.brief and len(listed.own) > 1 and not (listed.own >= 0).any():
            note = advising(
                f"No new case has the {question.group.name} of a known one.", "So --group kept nothing out."
            )
            question = replace(question, cautions=(*question.cautions, Term("reading_note", note)))
        if timing and timing.time:
            require_covered(timing, np.unique(listed.table[timing.time.iri].values).tolist())
        return question, listed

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
