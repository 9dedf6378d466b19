"""Saved estimates and their outcomes. Each library keeps its own."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import pandas as pd

from likewise.kb import revision
from likewise.kb.dataset import ESTIMATES_GRAPH, Dataset
from likewise.kb.errors import LikewiseError, unknown_name, which_library
from likewise.kb.names import escaped, local_name
from likewise.kb.store import in_graph
from likewise.kb.terms import Quad, link, state
from likewise.ontologies.vocabulary import ESTIMATES, LW, TYPE
from likewise.open_library import OpenLibrary
from likewise.reasoner.explain import rdf
from likewise.reasoner.proof.findings import Filled

# A saved estimate's name and statements.
Record = tuple[str, list[Quad]]


def filled_records(opened: OpenLibrary, filled: Mapping[str, pd.DataFrame], level: float) -> Iterator[Record]:
    """Yield a record for each row of what `fill(leading=True)` gave for each quantity."""
    dataset, library = opened.dataset, opened.library
    for quantity, frame in filled.items():
        attribute = library.quantity(quantity).attribute
        for case, *rest in frame[["case", "value", "low", "high", "analogs"]].itertuples(index=False):
            yield rdf.filled_record(Filled(library.rows[case], *rest), attribute, level, library, dataset.state)


def statements(records: Iterable[Record]) -> list[Quad]:
    return list(in_graph((quad for _, quads in records for quad in quads), ESTIMATES_GRAPH))


def unsaved(dataset: Dataset, records: Iterable[Record]) -> list[Quad]:
    """Return the statements of the records that a library does not hold yet."""
    return statements(record for record in records if not dataset.matching(ESTIMATES + record[0]))


def holder(datasets: Sequence[Dataset], estimate: str) -> Dataset:
    """Return the library in which an estimate was saved."""
    found = [dataset for dataset in datasets if dataset.matching(_iri(estimate), LW.quantity)]
    if not found:
        saved = (quad for dataset in datasets for quad in dataset.matching(None, TYPE, LW.Estimate))
        raise unknown_name("saved estimate", estimate, (local_name(quad.subject.value) for quad in saved))
    if found[1:]:
        raise which_library(f"{estimate} was saved in several libraries", (each.name for each in found))
    return found[0]


def _iri(estimate: str) -> str:
    return ESTIMATES + escaped(local_name(estimate))


def outcome(
    opened: OpenLibrary, estimate: str, value: object, id: object
) -> tuple[str, tuple[Collection[Quad], Collection[Quad]]]:
    """Return the case that an outcome belongs to, and the statements to remove and add."""
    dataset, library, iri = opened.dataset, opened.library, _iri(estimate)
    said = {quad.predicate.value: quad.object.value for quad in dataset.matching(iri)}
    if LW.outcome in said:
        raise LikewiseError(f"{estimate} already has the outcome {said[LW.outcome]}.")
    column = library.quantity(said[LW.quantity])
    name = column.attribute.name
    if (true := opened.cell(name, value)) is None:
        raise LikewiseError("The outcome is empty. Give the value that turned out to be true.")
    removed: list[Quad] = []
    if LW.case in said:
        row = library.row(said[LW.case])
        case = library.names[row]
        removed, added = revision.corrections(dataset, library.iris[row], opened.read({name: true}))
        if column.cell(row) not in (None, true):
            raise LikewiseError(
                f'Case "{case}" already has {name} {column.cell(row):g}. Correct that first, if it is wrong.'
            )
    else:
        case = revision.new_id(library, id)
        proof = json.loads(said[LW.proof])
        derived = proof.get("derived", {}).get("target", ())
        given = {attribute: cell for attribute, cell in proof["target"].items() if attribute not in derived}
        added = revision.addition(dataset, case, opened.read(given | {name: true}))
        added += in_graph([link(iri, LW.case, added[0].subject.value)], ESTIMATES_GRAPH)  # type: ignore[union-attr]
    return case, (set(removed) - set(added), [*added, *in_graph([state(iri, LW.outcome, true)], ESTIMATES_GRAPH)])
