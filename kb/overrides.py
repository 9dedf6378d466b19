"""Overrides: what an expert has stated in place of something that was learned."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from likewise.kb.names import digest, folded, local_name
from likewise.kb.terms import Literal, NamedNode, Pairs, Quad, link, node, number_in, state
from likewise.ontologies.vocabulary import GENERATED_AT, LEVEL_FUNCTIONS, LW, OVERRIDES, TYPE, XSD

# For each property by which an override sets something: what that is, and the property that it needs beside it.
_SETTINGS = {
    LW.denies: ("dependence", LW.influence),
    LW.predicate: ("dependence", LW.influence),
    LW.lowerBound: ("cut", LW.function),
    LW.factor: ("point", LW.at),
    LW.amount: ("point", LW.at),
    LW.relevance: ("relevance", LW.influence),
}
_DETAILS = (LW.quantity, LW.influence, LW.context, LW.function, LW.at, LW.learnedValue, GENERATED_AT, *_SETTINGS)


@dataclass(frozen=True)
class Override:
    """One learned assertion, overruled. Quantities, contexts and functions are IRIs.

    Parameters
    ----------
    sets : str
        The property that it sets: `lw:denies`, the `lw:predicate` of a qprop, a level's `lw:lowerBound`, the
        `lw:factor` or `lw:amount` of a point of a curve, or an attribute's `lw:relevance`.
    value : float or str
        The number that it sets, or the IRI of what it denies or asserts.
    function : str, optional
        For a cut, the function of the level that begins there.
    at : float or str, optional
        For a point, the influence's value.
    learned : float, optional
        The number that it replaced.
    """

    quantity: str
    sets: str
    value: float | str
    influence: str | None = None
    context: str = LW.AllCases
    function: str | None = None
    at: float | str | None = None
    learned: float | None = field(default=None, compare=False)
    time: str = field(default="", compare=False)
    iri: str = field(default="", compare=False)

    @property
    def name(self) -> str:
        return local_name(self.iri)

    @property
    def kind(self) -> str:
        return _SETTINGS[self.sets][0]

    @property
    def topic(self) -> tuple[object, ...]:
        """What it is about. Of several with one topic, the latest holds."""
        names = (folded(local_name(iri or "")) for iri in (self.quantity, self.influence, self.context))
        return self.kind, *names, self.function, folded(self.at) if isinstance(self.at, str) else self.at

    def statements(self) -> Iterator[Quad]:
        """State it as made now."""
        iri = f"{OVERRIDES}o{digest(self.topic, self.sets, self.value)[:8]}"
        links = {TYPE: LW.Override, LW.quantity: self.quantity, LW.context: self.context}
        links |= {LW.influence: self.influence or "", LW.function: self.function or ""}
        yield from (link(iri, predicate, target) for predicate, target in links.items() if target)
        yield link(iri, self.sets, self.value) if isinstance(self.value, str) else state(iri, self.sets, self.value)
        figures = ((LW.at, self.at), (LW.learnedValue, self.learned))
        yield from (state(iri, predicate, figure) for predicate, figure in figures if figure is not None)
        now = Literal(datetime.now(UTC).isoformat(), datatype=node(XSD + "dateTime"))
        yield Quad(node(iri), node(GENERATED_AT), now)


def plain_value(term: Any) -> float | str:
    """Return the number that a term holds, or else its text or IRI."""
    number = number_in(term) if isinstance(term, Literal) else None
    return str(term.value) if number is None else number


def overrides_in(said: Mapping[str, Pairs]) -> tuple[Override, ...]:
    """Return every override that is stated in full, the oldest first."""
    details: dict[str, dict[str, Any]] = defaultdict(dict)
    subjects = {subject for subject, kind in said.get(TYPE, ()) if kind == node(LW.Override)}
    for predicate in _DETAILS if subjects else ():
        own = (pair for pair in said.get(predicate, ()) if pair[0] in subjects)
        for subject, term in sorted(own, key=str):
            if isinstance(term, NamedNode | Literal):
                details[subject][predicate] = term.value if predicate == GENERATED_AT else plain_value(term)
    found = (_override(iri, own) for iri, own in details.items())
    return tuple(sorted(filter(None, found), key=lambda each: (each.time, each.iri)))


def _override(iri: str, said: Mapping[str, Any]) -> Override | None:
    sets = next((each for each, (_, needed) in _SETTINGS.items() if each in said and needed in said), None)
    names = [said.get(each, "") for each in (LW.quantity, LW.influence, LW.context, LW.function)]
    if sets is None or not all(isinstance(each, str) for each in names) or not names[0]:
        return None
    learned = said.get(LW.learnedValue)
    override = Override(
        quantity=names[0],
        sets=sets,
        value=said[sets],
        influence=names[1] or None,
        context=names[2] or LW.AllCases,
        function=names[3] or None,
        at=said.get(LW.at),
        learned=learned if isinstance(learned, float) else None,
        time=said.get(GENERATED_AT, ""),
        iri=iri,
    )
    return None if flaw_in(override) else override


def flaw_in(override: Override) -> str | None:
    """Return what is wrong with an override's value, if anything is."""
    value, term = override.value, f"lw:{local_name(override.sets)}"
    if override.kind == "dependence":
        possible = (LW.qprop, LW.qprop_minus, *[LW.Dependence] * (override.sets == LW.denies))
        return None if value in possible else f"{term} takes lw:qprop or lw:qprop-"
    if not isinstance(value, float):
        return f'{term} takes a number, and "{value[:40]}" is none'
    if override.sets in (LW.factor, LW.relevance) and value <= 0:
        return f"{term} must be above 0, and {value:g} is not"
    if override.kind == "cut":
        return None if override.function in LEVEL_FUNCTIONS[1:] else "only Medium and High begin at a cut"
    return None if override.influence else f"{term} needs an lw:influence"


def in_force(overrides: tuple[Override, ...]) -> tuple[Override, ...]:
    """Return the latest override of each topic."""
    return tuple({each.topic: each for each in overrides}.values())
