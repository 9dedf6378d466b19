"""An update that puts a case in a learned level states that level, and one that takes it out takes that back."""

from collections.abc import Collection, Iterator
from typing import Any

from likewise.kb.edits import values_in
from likewise.kb.read.numbers import bound
from likewise.kb.terms import Literal, NamedNode, Quad, level_term, link, node, number_in
from likewise.kb.updating.pending import Pending
from likewise.ontologies.vocabulary import DATA, LW, TYPE


def _memberships(statements: Collection[Any], pending: Pending) -> Iterator[tuple[Any, dict[str, str]]]:
    """Yield each case that is put in a level or taken out, with what is said of the level's term."""
    terms: dict[Any, dict[str, str]] = {}
    for quad in statements:
        if quad.predicate == node(TYPE) and isinstance(quad.object, NamedNode):
            if quad.object not in terms:
                said = values_in(pending.matching((node(f"{quad.object.value}-term"), None, None)))
                terms[quad.object] = {predicate: str(min(values)) for (_, predicate), values in said.items()}
            if {LW.function, LW.quantity, LW.context} <= terms[quad.object].keys():
                yield quad.subject, terms[quad.object]


def stated_levels(inserted: Collection[Any], pending: Pending) -> Iterator[Quad]:
    """Yield the statements of the levels that cases without the number were put in."""
    # A case that is also put among all cases is only getting a copy of all that is said of another.
    copies = {quad.subject for quad in inserted if quad.object == node(LW.AllCases)}
    for case, term in _memberships(inserted, pending):
        if case not in copies and not any(pending.matching((case, node(term[LW.quantity]), None))):
            collection, spelt = level_term(term[LW.function], term[LW.quantity], term[LW.context], DATA + "collection/")
            yield from (each for each in (link(case.value, TYPE, collection), *spelt) if each not in pending.dataset)


def withdrawn_levels(lost: Collection[Any], pending: Pending) -> Iterator[Quad]:
    """Yield the statements by which cases were in the learned levels that they were taken out of."""
    for case, term in _memberships(lost, pending):
        values = pending.dataset.matching(case.value, term[LW.quantity])
        words = (quad for quad in values if isinstance(quad.object, Literal) and number_in(quad.object) is None)
        yield from (quad for quad in words if quad.object.value[:1].isalpha() and not bound(quad.object.value))
        for membership in pending.dataset.matching(case.value, TYPE):
            for _, stated in _memberships([membership], pending):
                yield from [membership] * all(stated[part] == term[part] for part in (LW.function, LW.quantity))
