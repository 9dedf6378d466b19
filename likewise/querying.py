"""What a query can call, and what its parameters name."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from likewise.kb.errors import LikewiseError
from likewise.kb.names import public_name, resolve
from likewise.kb.sparql import Functions
from likewise.ontologies.vocabulary import LABEL, LW, TYPE
from likewise.reasoner.estimate import Estimate

if TYPE_CHECKING:
    from likewise.knowledge_base import KnowledgeBase


def functions(kb: "KnowledgeBase") -> Functions:
    """Return the lw: functions for one query. What is not a case gives an unbound result."""

    @cache
    def case_named(name: str) -> str | None:
        try:
            return kb.library.names[kb.library.row(public_name(name))]
        except LikewiseError:
            return None

    @cache
    def estimate(case: str, quantity: str, level: float) -> Estimate:
        return kb.estimate(quantity, case=case, level=level)

    def part(name: str) -> Callable[..., float | None]:
        return lambda case, quantity, level=0.9: (
            getattr(estimate(found, quantity, float(level)), name) if (found := case_named(case)) else None
        )

    def similarity(one: str, other: str) -> float | None:
        base, target = case_named(one), case_named(other)
        return (
            kb.case_base.descriptions.similarity(kb.library.rows[base], kb.library.rows[target])
            if base and target
            else None
        )

    return {
        LW.estimate: part("value"),
        LW.estimateLow: part("low"),
        LW.estimateHigh: part("high"),
        LW.similarity: similarity,
    }


def iri_for(kb: "KnowledgeBase", variable: str, name: str) -> str:
    """Return the IRI that a user's name for a parameter means."""
    if variable in ("quantity", "attribute"):
        return kb.library.column(name, variable).attribute.iri
    if variable == "case":
        return kb.library.iris[kb.library.row(name)]
    labels = dict(kb.store.pairs(LABEL))
    typed = kb.store.pairs(TYPE)
    things = (
        {*labels, *(thing for pair in typed for thing in pair)}
        if variable not in ("collection", "context")
        else {kind for _, kind in typed} | {LW.AllCases}
    )
    known = sorted(things)
    return known[resolve(variable, name, known, labels, kb.prefixes)]
