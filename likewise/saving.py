"""Saved estimates. Each library keeps its own."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from likewise.kb.dataset import ESTIMATES_GRAPH, Dataset
from likewise.kb.errors import unknown_name, which_library
from likewise.kb.history import Cause
from likewise.kb.names import escaped, local_name
from likewise.kb.read.typed import typed_share
from likewise.kb.store import in_graph
from likewise.kb.terms import Quad
from likewise.ontologies.vocabulary import ESTIMATES, LW, TYPE
from likewise.open_library import OpenLibrary
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.explain import rdf
from likewise.reasoner.proof.findings import Filled
from likewise.reproducing import release, settings_in, target_as_kept
from likewise.saved_money import money_statements

# The keys under which a frame of filled values remembers what was asked, and its base year with each case's factor.
ASKED, MONEY = "likewise.asked", "likewise.money"
_MOST_NAMED = 3


class Record(NamedTuple):
    """A saved estimate's name and statements, and what was asked. Without a `target`, it was filled in for its case."""

    name: str
    statements: list[Quad]
    settings: Mapping[str, Any] | None
    target: Mapping[str, Any] | None = None


def estimate_record(opened: OpenLibrary, estimate: Estimate) -> Record:
    question = estimate.question
    name, said = rdf.estimate_record(estimate, opened.library, question.state or opened.dataset.state)
    setting = estimate.circumstances
    date = setting.date if setting.recorded_at is None else setting.recorded_at
    if setting.base_year and (index := setting.index) and date is not None:
        said += money_statements(iri_of(name), setting.base_year, index.level(date) / index.of_year(setting.base_year))
    return Record(name, said, settings_in(question) | {"library": opened.name}, target_as_kept(question.target))


def filled_records(opened: OpenLibrary, filled: Mapping[str, pd.DataFrame], level: float | str) -> Iterator[Record]:
    """Yield a record for each row of what `fill(leading=True)` gave for each quantity."""
    dataset, library, level = opened.dataset, opened.library, typed_share("level", level)
    for quantity, frame in filled.items():
        attribute, asked = library.quantity(quantity).attribute, frame.attrs.get(ASKED)
        base_year, factors = frame.attrs.get(MONEY, (None, {}))
        for case, *rest in frame[["case", "value", "low", "high", "analogs"]].itertuples(index=False):
            name, said = rdf.filled_record(Filled(library.rows[case], *rest), attribute, level, library, dataset.state)
            said += money_statements(iri_of(name), base_year, factors[case]) if base_year else ()
            yield Record(name, said, asked)


def statements(records: Iterable[Record]) -> list[Quad]:
    return list(in_graph((quad for each in records for quad in each.statements), ESTIMATES_GRAPH))


def unsaved(dataset: Dataset, records: Iterable[Record]) -> list[Record]:
    """Return the records that a library does not hold yet."""
    return [record for record in records if not dataset.matching(ESTIMATES + record.name)]


def holders(datasets: Sequence[Dataset], estimate: str) -> list[Dataset]:
    """Return the libraries in which an estimate is saved. There must be one."""
    found = [dataset for dataset in datasets if dataset.matching(iri_of(estimate), LW.quantity)]
    if not found:
        saved = (quad for dataset in datasets for quad in dataset.matching(None, TYPE, LW.Estimate))
        raise unknown_name("saved estimate", estimate, (local_name(quad.subject.value) for quad in saved))
    return found


def holder(datasets: Sequence[Dataset], estimate: str) -> Dataset:
    if (found := holders(datasets, estimate))[1:]:
        raise which_library(f"{estimate} was saved in several libraries", (each.name for each in found))
    return found[0]


def iri_of(estimate: str) -> str:
    return ESTIMATES + escaped(local_name(estimate))


def cause(records: Sequence[Record]) -> Cause:
    """Return what the log says of saving some estimates. It keeps each different question once, beside the targets."""
    asked = [each for each in records if each.settings]
    settings = {json.dumps(each.settings): each.settings for each in asked}
    positions = {text: at for at, text in enumerate(settings)}
    targets = {each.name: (positions[json.dumps(each.settings)], each.target) for each in asked}
    question = {"release": release(), "settings": list(settings.values()), "targets": targets}
    names = ", ".join(each.name for each in records) if len(records) <= _MOST_NAMED else f"{len(records):,} estimates"
    quantities = ", ".join(dict.fromkeys(each["quantity"] for each in settings.values() if each))
    return Cause("save", names, quantities, saved=tuple(targets), question=question)
