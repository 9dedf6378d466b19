"""How saved estimates turned out. An outcome is in the track record, and is a known value of its case."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from likewise.kb import revision
from likewise.kb.case_ids import new_id
from likewise.kb.dataset import ESTIMATES_GRAPH, Dataset
from likewise.kb.display import shown
from likewise.kb.errors import LikewiseError
from likewise.kb.names import public_name
from likewise.kb.refresh.own_changes import OwnChanges
from likewise.kb.refresh.series import Series
from likewise.kb.store import in_graph
from likewise.kb.terms import Literal, Quad, link, number_in, state
from likewise.ontologies.vocabulary import LW
from likewise.open_library import OpenLibrary
from likewise.saved import given_in, is_of_a_new_case, said_of
from likewise.saving import iri_of
from likewise.typing_in import Typist

# An outcome that misses a range by so many times its width is more likely a slip than a surprise.
_WIDTHS = 3

Change = tuple[list[Quad], list[Quad]]


def recorded(opened: OpenLibrary, estimate: str, value: object, id: object, correcting: bool) -> tuple[str, Change]:
    """Return the case that an outcome belongs to, and the statements to remove and add."""
    dataset, library, iri = opened.dataset, opened.library, iri_of(estimate)
    said = said_of(dataset, iri)
    column = library.quantity(said[LW.quantity])
    if LW.outcome in said and not correcting:
        known = shown(column.attribute, float(said[LW.outcome]))
        raise LikewiseError(
            f"{estimate} already has the outcome {known}. If that is wrong, give --correct or --withdraw."
        )
    name = column.attribute.name
    if (true := opened.cell(name, value)) is None:
        raise LikewiseError("The outcome is empty. Give the value that turned out to be true.")
    removed, own = dataset.matching(iri, LW.outcome), [state(iri, LW.outcome, true)]
    if LW.case not in said:
        case = new_id(dataset, id)
        typist = Typist(dataset.library, opened.read_options)
        given = typist(given_in(said, dataset.library))
        added = revision.addition(dataset, case, opened.read_case(given | {name: true}), chosen=id is not None)
        own.append(link(iri, LW.case, added[0].subject.value))  # type: ignore[union-attr]
    elif removed and public_name(said[LW.case]) not in library.rows:  # The case has been removed since.
        case, added = public_name(said[LW.case]), []
    elif not any(dataset.matching(each) for each in library.spellings(said[LW.case])) and (
        public_name(said[LW.case]) not in library.rows
    ):
        raise LikewiseError(
            f'{estimate} is about the case "{public_name(said[LW.case])}", which has been removed, so it can have no '
            "outcome. Undo the removal, or estimate the case again from its values."
        )
    else:
        row = library.row(said[LW.case])
        case = library.names[row]
        if column.cell(row) not in (None, true) and not removed:
            raise LikewiseError(
                f'Case "{case}" already has {name} {shown(column.attribute, column.cell(row))}. Correct that first, '
                "if it is wrong."
            )
        old, added = with_outcomes(dataset, revision.corrections(dataset, library.iris[row], opened.read({name: true})))
        removed += old
    return case, (removed, [*added, *in_graph(own, ESTIMATES_GRAPH)])


def with_outcomes(dataset: Dataset, correction: Change) -> Change:
    """Extend the correction of a case to the outcomes that its values are. One that becomes unknown is withdrawn."""
    removed, added = map(list[Any], correction)
    values = {(quad.subject.value, quad.predicate.value): quad.object for quad in added}
    for case, quantity in {(quad.subject.value, quad.predicate.value) for quad in removed}:
        value = values.get((case, quantity))
        true = number_in(value) if type(value) is Literal else None
        for outcome in _outcomes_of(dataset, case, quantity):
            removed.append(outcome)
            added += in_graph(
                [state(outcome.subject.value, LW.outcome, true)] if true is not None else (), ESTIMATES_GRAPH
            )
    return removed, added


def _outcomes_of(dataset: Dataset, case: str, quantity: str | None = None) -> Iterator[Any]:
    for estimate in (quad.subject.value for quad in dataset.matching(None, LW.case, case)):
        if dataset.matching(estimate, LW.quantity, quantity):
            yield from dataset.matching(estimate, LW.outcome)


def withdrawal(dataset: Dataset, estimate: str) -> list[Quad]:
    """Return the statements of an outcome, with the value or the case that only it brought."""
    said = said_of(dataset, iri := iri_of(estimate))
    if LW.outcome not in said:
        raise LikewiseError(f"{estimate} has no outcome to withdraw.")
    case, quantity, removed = said[LW.case], said[LW.quantity], dataset.matching(iri, LW.outcome)
    series, proof = Series.all_in(dataset), json.loads(said.get(LW.proof, "{}"))

    def are_others(outcomes: Iterable[Quad]) -> bool:
        return any(each not in removed for each in outcomes)

    was_new = is_of_a_new_case(said)
    if was_new and not any(case in each.things for each in series) and not are_others(_outcomes_of(dataset, case)):
        return [*removed, *dataset.matching(iri, LW.case), *revision.removal(dataset, [case])]
    values, changes = dataset.matching(case, quantity), OwnChanges.of(dataset)
    own = changes.added.get(case, set()) - changes.shared
    if are_others(_outcomes_of(dataset, case, quantity)) or proof.get("recorded") is not None:
        return removed
    imported = any(each.claims(case, quantity) for each in series)
    return [*removed, *(quad for quad in values if quad in own or not imported)]


def doubts(opened: OpenLibrary, estimate: str, value: object) -> list[str]:
    """Return a warning if a value looks like a slip for the outcome of an estimate."""
    said = said_of(opened.dataset, iri_of(estimate))
    column = opened.library.quantity(said[LW.quantity])
    true, low, high = opened.cell(column.attribute.name, value), float(said[LW.lowerBound]), float(said[LW.upperBound])
    if not isinstance(true, float):
        return []
    attribute = column.attribute
    signs = set(np.sign(column.values[column.known & (column.values != true)]).tolist()) - {0}
    if len(signs) == 1 and true * signs.pop() < 0:
        reason = f"is {'negative' if true < 0 else 'positive'}, unlike every known {column.attribute.label}"
    elif max(low - true, true - high) > _WIDTHS * (high - low) > 0 or 0 < _WIDTHS * true < low:
        reason = (
            f"lies far outside the estimate's range of {shown(attribute, low, unit=False)} to {shown(attribute, high)}"
        )
    else:
        return []
    return [f"The outcome {shown(attribute, true)} {reason}. If it is a mistake, correct or withdraw it."]
