"""How saved estimates turned out. An outcome is in the track record, and is a known value of its case."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from likewise.kb import revision
from likewise.kb.case_ids import new_id
from likewise.kb.dataset import ESTIMATES_GRAPH, Dataset
from likewise.kb.display import shown
from likewise.kb.entailment.new_cases import NewCase
from likewise.kb.errors import LikewiseError
from likewise.kb.names import public_name
from likewise.kb.refresh.holdings import is_beside_own_value
from likewise.kb.refresh.own_changes import OwnChanges
from likewise.kb.refresh.series import Series
from likewise.kb.store import in_graph
from likewise.kb.table import Cell, Column, Table
from likewise.kb.terms import Literal, NamedNode, Quad, link, number_in, state
from likewise.ontologies.vocabulary import LW
from likewise.open_library import OpenLibrary
from likewise.outcome_cases import Description, called, is_same
from likewise.reasoner.timing import time_of
from likewise.saved import given_in, is_of_a_new_case, said_of
from likewise.saved_money import factor_in
from likewise.saving import iri_of
from likewise.typing_in import Typist

# An outcome that misses a range by so many times its width is more likely a slip than a surprise.
_WIDTHS = 3

Change = tuple[list[Quad], list[Quad]]


class Report(NamedTuple):
    """An outcome as a user reports it. The fields are those of `KnowledgeBase.record_outcome`."""

    estimate: str
    value: object
    id: object
    date: object
    correcting: bool


class Recording(NamedTuple):
    """What recording an outcome comes to. It should not be made until the user has answered any `questions`."""

    case: str
    true: float | str
    change: Change
    questions: Sequence[str] = ()
    summary: str = ""


def recording(opened: OpenLibrary, report: Report) -> Recording:
    """Return the case that an outcome belongs to, and the statements to remove and add."""
    dataset, iri = opened.dataset, iri_of(report.estimate)
    said = said_of(dataset, iri)
    column = opened.library.quantity(said[LW.quantity])
    if LW.outcome in said and not report.correcting:
        known = shown(column.attribute, float(said[LW.outcome]))
        raise LikewiseError(
            f"{report.estimate} already has the outcome {known}. If that is wrong, give --correct or --withdraw."
        )
    true = opened.cell(column.attribute.name, report.value)
    is_open = LW.outcome not in said and is_of_a_new_case(said)
    if report.date is not None and not is_open:
        raise LikewiseError("Only a case that an outcome adds takes a date. To date another, correct that case.")
    removed = dataset.matching(iri, LW.outcome)
    if is_open and report.id is None and LW.foundValue in said:  # Its value was made unknown, and the link stayed.
        report = report._replace(id=public_name(said[LW.case]))
    if LW.case not in said or (is_open and report.id is not None):
        found, own = _placed(opened, report, said, column, true)
        removed += _link_to_case(dataset, iri)
    else:
        found, own = _at_its_case(opened, report.estimate, said, column, true), []
    own = [*in_graph([*own, state(iri, LW.outcome, found.true)], ESTIMATES_GRAPH)]
    change = [*removed, *found.change[0]], [*found.change[1], *own]
    return found._replace(change=change, summary=f"{shown(column.attribute, found.true)} for case {found.case}")


def _link_to_case(dataset: Dataset, estimate: str) -> list[Quad]:
    return [*dataset.matching(estimate, LW.case), *dataset.matching(estimate, LW.foundValue)]


def _required(true: Cell) -> float | str:
    if true is None:
        raise LikewiseError("The outcome is empty. Give the value that turned out to be true.")
    return true


def _placed(
    opened: OpenLibrary, report: Report, said: Mapping[str, str], column: Column, true: Cell
) -> tuple[Recording, list[Quad]]:
    """Give a new case's outcome to the known case that is named, or else add one. Also say which, of the estimate."""
    dataset, library, iri, name = opened.dataset, opened.dataset.library, iri_of(report.estimate), column.attribute.name
    given: dict[str, object] = dict(Typist(library, opened.read_options)(given_in(said, library)))
    if report.date is not None:
        if (time := time_of(library, column.attribute, None)) is None:
            raise LikewiseError("No one column dates the library's cases, so leave out the outcome's date.")
        given[time.attribute.name] = report.date
    given.pop(name, None)
    description = Description(library, opened.read_case(given) if given else NewCase(Table(1), ()))
    if report.id is None or (row := description.row_named(str(report.id).strip())) is None:
        case, true = new_id(dataset, report.id), _required(true)
        added = revision.addition(dataset, case, opened.read_case(given | {name: true}), chosen=report.id is not None)
        doubles = description.doubles(library.quantity(name), true)
        return Recording(case, true, ([], added), doubles), [link(iri, LW.case, added[0].subject.value)]  # type: ignore[union-attr]
    known, questions = library.quantity(name).cell(row), description.objections(row)
    true = _required(known if true is None else true)
    change: Change = [], []
    if known is None:
        change = revision.corrections(dataset, library.iris[row], opened.read({name: true}))
    elif not is_same(known, true):
        questions.append(
            f"The known case {called(library, row)} has {name} {shown(column.attribute, known)}, not "
            f"{shown(column.attribute, true)}, and will keep that. To take its value as the outcome, give none."
        )
    found = Quad(NamedNode(iri), NamedNode(LW.foundValue), Literal(known is not None))
    return Recording(library.names[row], true, change, questions), [link(iri, LW.case, library.iris[row]), found]


def _at_its_case(opened: OpenLibrary, estimate: str, said: Mapping[str, str], column: Column, true: Cell) -> Recording:
    """Give an outcome to the case that its estimate is already about."""
    dataset, library, name, case = opened.dataset, opened.library, column.attribute.name, public_name(said[LW.case])
    if LW.outcome in said and (case not in library.rows or is_beside_own_value(said)):
        return Recording(case, _required(true), ([], []))
    if case not in library.rows and not any(dataset.matching(each) for each in library.spellings(said[LW.case])):
        raise LikewiseError(
            f'{estimate} is about the case "{case}", which has been removed, so it can have no outcome. Undo the '
            "removal, or estimate the case again from its values."
        )
    row = library.row(said[LW.case])
    case, known = library.names[row], None if LW.outcome in said else column.cell(row)
    true = _required(known if true is None else true)
    if known not in (None, true):
        raise LikewiseError(
            f'Case "{case}" already has {name} {shown(column.attribute, known)}. Correct that first, if it is wrong.'
        )
    correction = revision.corrections(dataset, library.iris[row], opened.read({name: true}))
    return Recording(case, true, with_outcomes(dataset, correction))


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


def withdrawal(dataset: Dataset, estimate: str) -> Change:
    """Remove an outcome, with the value or the case that only it brought. An export's own value returns."""
    said = said_of(dataset, iri := iri_of(estimate))
    if LW.outcome not in said:
        raise LikewiseError(f"{estimate} has no outcome to withdraw.")
    case, quantity, removed = said[LW.case], said[LW.quantity], dataset.matching(iri, LW.outcome)
    series, proof = Series.all_in(dataset), json.loads(said.get(LW.proof, "{}"))

    def are_others(outcomes: Iterable[Quad]) -> bool:
        return any(each not in removed for each in outcomes)

    if LW.foundValue in said:
        removed += _link_to_case(dataset, iri)
    elif (
        is_of_a_new_case(said)
        and not any(case in each.things for each in series)
        and not are_others(_outcomes_of(dataset, case))
    ):
        return [*removed, *_link_to_case(dataset, iri), *revision.removal(dataset, [case])], []
    values, changes = dataset.matching(case, quantity), OwnChanges.of(dataset)
    own = changes.added.get(case, set()) - changes.shared
    was_known = is_beside_own_value(said) or proof.get("recorded") is not None
    if was_known or are_others(_outcomes_of(dataset, case, quantity)):
        return removed, []
    if (displaced := changes.displaced.get((case, quantity))) and displaced != set(values):
        return [*removed, *values], sorted(displaced, key=str)
    imported = any(each.claims(case, quantity) for each in series)
    return [*removed, *(quad for quad in values if quad in own or not imported)], []


def doubts(opened: OpenLibrary, estimate: str, value: object) -> list[str]:
    """Return a warning if a value looks like a slip for the outcome of an estimate."""
    said = said_of(opened.dataset, iri_of(estimate))
    column = opened.library.quantity(said[LW.quantity])
    true = opened.cell(column.attribute.name, value)
    low, high = (float(said[end]) * factor_in(said) for end in (LW.lowerBound, LW.upperBound))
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
