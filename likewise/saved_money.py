"""Comparing an estimate in a base year's money with its outcome, which is in the money of its case's own date."""

import json
from collections.abc import Iterator, Mapping, Sequence
from math import isfinite
from typing import Any

from likewise.kb.dataset import ESTIMATES_GRAPH, Dataset
from likewise.kb.names import public_name
from likewise.kb.store import in_graph
from likewise.kb.terms import Literal, Quad, number_in, state
from likewise.ontologies.vocabulary import LW
from likewise.reasoner.proof.price_index import PriceIndex


def money_statements(iri: str, base_year: int, factor: float) -> Iterator[Quad]:
    yield from (state(iri, LW.baseYear, base_year), state(iri, LW.moneyFactor, factor))


def factor_in(said: Mapping[str, str]) -> float:
    """Return what takes a saved estimate's figures to the money of its outcome."""
    return float(said.get(LW.moneyFactor, 1))


def restated(dataset: Dataset, iri: str, change: tuple[list[Quad], list[Quad]]) -> tuple[list[Quad], list[Quad]]:
    """Extend the change that records an outcome, so that its estimate's factor is that for the date of its case."""
    removed, added = change
    said = {each.predicate.value: each.object.value for each in (*dataset.matching(iri), *_about(iri, added))}
    proof = json.loads(said.get(LW.proof, "{}"))
    if not proof.keys() >= {"base_year", "index", "time"}:
        return change
    if (date := _date_of(dataset, said[LW.case], proof["time"], added)) is None:
        return change
    index, old = _index_in(proof), [*dataset.matching(iri, LW.baseYear), *dataset.matching(iri, LW.moneyFactor)]
    own = money_statements(iri, proof["base_year"], index.level(date) / index.of_year(proof["base_year"]))
    new = list(in_graph(own, ESTIMATES_GRAPH))
    return [*removed, *(each for each in old if each not in new)], [*added, *(each for each in new if each not in old)]


def _about(subject: str, statements: Sequence[Quad]) -> Iterator[Any]:
    return (each for each in statements if each.subject.value == subject)  # type: ignore[union-attr]


def _date_of(dataset: Dataset, case: str, time: str, added: Sequence[Quad]) -> float | None:
    """Return the date of a known case, or of one that is being added."""
    library = dataset.library
    for column in library.columns_named(time)[:1]:
        if (row := library.rows.get(public_name(case))) is not None:
            return date if isfinite(date := float(column.values[row])) else None
        for each in _about(case, added):
            if each.predicate.value == column.attribute.iri and isinstance(each.object, Literal):
                return number_in(each.object)
    return None


def _index_in(proof: Mapping[str, Any]) -> PriceIndex:
    said = proof["index"]
    dates, levels = zip(*((each["time"], each["level"]) for each in said["levels"]), strict=True)
    return PriceIndex(dates, levels, said["source"], said["yearly"], until=None if said["source"] else dates[-1])
