"""Putting goals to a library: one at a time under the rules' limits, or at a toplevel."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from likewise.kb.display import printable
from likewise.kb.errors import LikewiseError, which_library
from likewise.logic import proofs
from likewise.logic.assertions import QPROPS, Assertions
from likewise.logic.facts import Relation, is_named
from likewise.open_library import OpenLibrary
from likewise.reasoner.prolog import rules
from likewise.reasoner.prolog.bridge import OverdueError
from likewise.reasoner.prolog.session import session
from likewise.reasoner.prolog.terms import Term
from likewise.warning import issue, summarised

if TYPE_CHECKING:
    from likewise.knowledge_base import KnowledgeBase


class Knowledge:
    """The answers to goals.pl's questions about one library: its facts, what was learned from it, and estimates.

    Attributes
    ----------
    warnings : list
        The name and the warnings of each case that was estimated.
    """

    def __init__(self, kb: "KnowledgeBase", opened: OpenLibrary) -> None:
        self._kb, self._opened, self._facts = kb, opened, opened.derivation.facts
        self.warnings: list[tuple[str, tuple[str, ...]]] = []
        own = self.cases, self.estimate, self.grounds, self.meanings, self.pairs, self.partitions, self.qprops
        self._questions: dict[str, Callable[..., Any]] = {
            each.__name__: each
            for each in (*own, self.has_consequences, self.properties, self.require_attribute, self.require_quantity)
        }

    def __call__(self, question: str, *arguments: Any) -> Any:
        return (self._questions.get(question) or self._facts.questions[question])(*arguments)

    @cached_property
    def _assertions(self) -> Assertions:
        self._opened.bring_up_to_date()
        return Assertions(self._opened.dataset, self._opened.case_base.carver.contexts, self._facts)

    def require_attribute(self, written: str) -> bool:
        self._facts.require_attribute(written)
        return True

    def require_quantity(self, written: str) -> bool:
        """A stated level or qprop may be of a quantity that no case has."""
        assertions = self._assertions
        named = {name for own in assertions.qprops.values() for each in own for name in each[:2]}
        named.update(quantity for quantity, _ in assertions.partitions)
        return self._facts.attribute(written) in named or self.require_attribute(written)

    def has_consequences(self) -> bool:
        return bool(self._opened.derivation.consequences)

    def properties(self, subject: str | None) -> list[str]:
        further = map(self._facts.names.of, self._opened.derivation.consequences)
        return list(dict.fromkeys([*self._facts.properties(subject), *further]))

    def meanings(self, role: str | Sequence[str], written: str) -> list[str]:
        match role:
            case "context":
                return self._assertions.contexts_named(written)
            case "level":
                return [Assertions.level_named(written)]
            case "quantity":
                return [self._facts.attribute(written)]
            case ["case", quantity]:
                named = self._facts.meanings("thing", written)
                iri = self._facts.names.iri(named[0]) if len(named) == 1 else None
                row = self._opened.row(iri or written, self._quantity(quantity))
                return [self._facts.names.of(self._opened.library.iris[row])]
        return self._facts.meanings(str(role), written)

    def pairs(self, relation: Relation, subject: str | None, target: Any) -> Any:
        if relation[0] == "level":
            return self._assertions.levels(relation[1], relation[2], subject, target)
        if relation[0] == "consequences":
            pairs = self._opened.derivation.consequences.get(self._facts.predicate_of(relation[1]) or "", {})
            fitting = (each for each in pairs if subject in (None, each[0]) and target in (None, each[1]))
            return [each for each in fitting if relation[1] != "isa" or is_named(pairs[each].object.value)]
        return self._facts.pairs(relation, subject, target)

    def partitions(self) -> list[tuple[str, str]]:
        return list(self._assertions.partitions)

    def qprops(self, predicate: str) -> list[tuple[str, ...]]:
        return list(self._assertions.qprops[predicate])

    def grounds(self, fact: Sequence[Any]) -> Term:
        predicate, *arguments = fact
        if predicate == "level":
            return proofs.level_grounds(self._assertions, *arguments)
        if predicate in QPROPS:
            return proofs.qprop_grounds(self._assertions, predicate, arguments)
        return proofs.grounds(self._opened.derivation, predicate, arguments)

    def _quantity(self, name: str) -> str:
        column = self._facts.columns.get(name)
        return column.attribute.name if column else name

    def cases(self, quantity: str) -> list[str]:
        """Return the cases that have a quantity, or are of a sort that has it."""
        library = self._opened.library
        column = library.quantity(self._quantity(quantity))
        rows = np.union1d(np.flatnonzero(column.stated), self._opened.case_base.scopes.lacking(column))
        return [self._facts.names.of(library.iris[row]) for row in rows]

    def estimate(self, case: str, quantity: str) -> tuple[float, Term]:
        found = self._kb.estimate(self._quantity(quantity), case=self._facts.names.iri(case), library=self._opened.name)
        self.warnings.append((found.label or case, found.reservations))
        return found.value, proofs.estimate_proof(found, self._facts)


def answers(kb: "KnowledgeBase", goal: str, library: str | None) -> pd.DataFrame:
    """Return a row for each answer to a goal. What why/1 says is printed."""
    if not isinstance(goal, str) or not goal.strip():
        raise LikewiseError('Give a goal as text, such as "value(Case, Attribute, Value)".')
    opened = _library_for(kb, goal, library)
    kb.check_rules(opened)
    knowledge = Knowledge(kb, opened)
    try:
        with opened.derivation.session(knowledge) as prolog:
            reply = prolog.ask(Term("goal", goal), rules.DEADLINE)
    except OverdueError:
        raise LikewiseError(f"The goal ran for more than {rules.DEADLINE:g} s, and was stopped.") from None
    found = opened.derivation.result(reply, "The goal")
    for line in found["printed"].splitlines():
        print(printable(line))
    issue(summarised(knowledge.warnings))
    return pd.DataFrame(found["rows"], columns=found["variables"], index=pd.RangeIndex(len(found["rows"])))


def toplevel(kb: "KnowledgeBase", library: str | None) -> int:
    """Open SWI-Prolog's toplevel on a library, and return its exit status."""
    opened = kb.open_library(library)
    kb.check_rules(opened)
    with opened.derivation.session(Knowledge(kb, opened), toplevel=True) as prolog:
        return prolog.converse()


def _library_for(kb: "KnowledgeBase", goal: str, library: str | None) -> OpenLibrary:
    """Return the library that is named, or else the one that knows the most of a goal's names."""
    choices = kb.open_libraries(library)
    if choices[1:]:
        with session(choices[0].derivation.facts) as prolog:
            atoms = prolog.ask(Term("atoms", goal))["result"]
        counts = [sum(map(each.derivation.knows, atoms)) for each in choices]
        choices = [each for each, count in zip(choices, counts, strict=True) if count == max(counts)]
    if choices[1:]:
        raise which_library("The goal may be about several libraries", (each.name for each in choices))
    return choices[0]
