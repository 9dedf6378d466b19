"""Saved estimates, as they are read back from the graph."""

import json
from collections.abc import Container, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from likewise.kb.case_ids import FORMER
from likewise.kb.dataset import Dataset
from likewise.kb.errors import LikewiseError
from likewise.kb.given import Given
from likewise.kb.library import Library
from likewise.kb.names import data_iri, local_name, public_name
from likewise.kb.terms import Quad
from likewise.ontologies.vocabulary import LABEL, LW, PREFIXES, TYPE
from likewise.open_library import OpenLibrary
from likewise.saved_money import factor_in
from likewise.saving import iri_of
from likewise.typing_in import Typist

_SAVED_AT, _DERIVATION = (PREFIXES["prov"] + name for name in ("generatedAtTime", "qualifiedDerivation"))


@dataclass(frozen=True)
class SavedEstimate:
    """An estimate as it was saved, and how it turned out.

    Parameters
    ----------
    name, title : str
        What commands call it, and what you called it; `title` is None if you gave none.
    library, quantity : str
        What it was asked of, as `KnowledgeBase.estimate` takes them.
    saved : datetime
        When it was saved, in UTC.
    case : str or None
        The loaded case that it is about. None for a new case, even after its outcome has made it a known one.
    given : mapping
        What you said of a new case, as text that `KnowledgeBase.estimate` takes. Just this becomes facts when an
        outcome is recorded. Empty for a loaded case.
    value, low, high, level : float
        The estimate, and its range.
    outcome, outcome_case
        The true value, and the case that has it; None until it is recorded.
    reproducible : bool
        Whether the log has its question, so that `KnowledgeBase.reproduce` can make its report again.
    base_year : int or None
        The year in whose money the estimate is. The outcome is always in the money of its case's own date.
    money_factor : float
        What takes the estimate to the outcome's money, by the index that it was made with.
    """

    name: str
    title: str | None
    library: str
    quantity: str
    saved: datetime
    case: str | None
    given: Mapping[str, str]
    value: float
    low: float
    high: float
    level: float
    outcome: float | None
    outcome_case: str | None
    reproducible: bool
    base_year: int | None = None
    money_factor: float = 1.0

    @property
    def comparable(self) -> float:
        """Its value in the money of its outcome."""
        return self.value * self.money_factor

    @property
    def error(self) -> float | None:
        """How far it was above the outcome, as a share of that. None without an outcome, or with one of zero."""
        return (self.comparable - self.outcome) / abs(self.outcome) if self.outcome else None

    @property
    def held(self) -> bool | None:
        """Whether its range held the outcome."""
        factor = self.money_factor
        return None if self.outcome is None else self.low * factor <= self.outcome <= self.high * factor


def said_of(dataset: Dataset, iri: str) -> dict[str, str]:
    return {quad.predicate.value: quad.object.value for quad in dataset.matching(iri)}


def is_of_a_new_case(said: Mapping[str, str]) -> bool:
    if LW.given in said or LW.case not in said:
        return True
    # An earlier release kept only the proof, which names a loaded case.
    case = public_name(said[LW.case])
    return LW.proof in said and json.loads(said[LW.proof]).get("case") not in (case, case.replace(FORMER, ""))


def given_in(said: Mapping[str, str], library: Library) -> Given:
    """Return what was said of a new case. Of one that an earlier release saved, the proof has the values."""
    if LW.given in said:
        return Given.from_json(said[LW.given])
    iris = {column.attribute.name: column.attribute.iri for column in library.table}
    target = json.loads(said.get(LW.proof, "{}")).get("target", {})
    return Given(tuple((iris.get(name, data_iri(name)), cell) for name, cell in target.items()))


def read_saved(opened: OpenLibrary, logged: Container[str], name: str | None = None) -> list[SavedEstimate]:
    """Return a library's saved estimates, or the one that is named. The log has the questions of those `logged`."""
    dataset = opened.dataset
    iris = [iri_of(name)] if name else [quad.subject.value for quad in dataset.matching(None, TYPE, LW.Estimate)]
    if not iris:
        return []
    typist = Typist(dataset.library, opened.read_options)

    def saved(iri: str, said: Mapping[str, Any]) -> SavedEstimate:
        is_new, case = is_of_a_new_case(said), public_name(said[LW.case]) if LW.case in said else None
        return SavedEstimate(
            name=local_name(iri),
            title=said.get(LABEL),
            library=opened.name,
            quantity=typist.attribute(said[LW.quantity]).name,
            saved=datetime.fromisoformat(said[_SAVED_AT]),
            case=None if is_new else case,
            given=typist(given_in(said, dataset.library)) if is_new else {},
            value=float(said[LW.value]),
            low=float(said[LW.lowerBound]),
            high=float(said[LW.upperBound]),
            level=float(said[LW.level]),
            outcome=float(said[LW.outcome]) if LW.outcome in said else None,
            outcome_case=case if LW.outcome in said else None,
            reproducible=local_name(iri) in logged,
            base_year=int(float(said[LW.baseYear])) if LW.baseYear in said else None,
            money_factor=factor_in(said),
        )

    needed = {LW.quantity, LW.value, LW.lowerBound, LW.upperBound, LW.level, _SAVED_AT}
    # An update may have left only a part of one.
    return [saved(iri, said) for iri in iris if (said := said_of(dataset, iri)).keys() >= needed]


def deletion(dataset: Dataset, estimate: str) -> list[Quad]:
    """Return all the statements of a saved estimate, with those of its analogs' weights."""
    own = dataset.matching(iri := iri_of(estimate))
    if dataset.matching(iri, LW.outcome):
        raise LikewiseError(
            f"{estimate} has an outcome, which counts in the track record. To delete it, withdraw the outcome first."
        )
    derivations = (quad.object.value for quad in own if quad.predicate.value == _DERIVATION)
    return [*own, *(quad for each in derivations for quad in dataset.matching(each))]
