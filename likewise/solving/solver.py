"""Solving one formula: each term is typed, looked up or estimated, and all are then drawn together."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from likewise.kb.authored import key
from likewise.kb.errors import LikewiseError, checked, unknown_name
from likewise.kb.names import data_iri, folded
from likewise.kb.origin import Origin
from likewise.kb.outputs import Inputs
from likewise.kb.read.labels import scale_of
from likewise.kb.read.typed_terms import amounts
from likewise.kb.table import Attribute, Table
from likewise.open_library import OpenLibrary
from likewise.reasoner.decompose.simulation import drawn_apart, simulated
from likewise.reasoner.decompose.typed import typed_range, typed_term
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.formulas.syntax import Name, Range, parsed, terms_in
from likewise.reasoner.formulas.units import Spelt, spelt
from likewise.reasoner.prolog.ruling import arithmetic_values
from likewise.reasoner.proof.spread import Spread
from likewise.reasoner.proof.tree import Conclusion, Formula, Typed
from likewise.reasoner.question import Question, Target
from likewise.reasoner.reuse.calibration import require_level

MOST_TERMS = 200
_RULE = "the formula"


class Source(Protocol):
    """What solving needs of a knowledge base."""

    @property
    def inputs(self) -> Inputs: ...

    @property
    def libraries(self) -> Sequence[str]: ...

    def open_library(self, library: str | None, quantity: str, cases: Any, attributes: Any) -> OpenLibrary: ...

    def estimate(self, quantity: str, given: Any, case: Any, level: float, *, library: str) -> Estimate: ...


def solve(
    source: Source, formula: str, given: Mapping[str, Any], correlation: Mapping[Any, Any], level: float
) -> Estimate:
    require_level(level)
    name, tree = parsed(formula)
    if len(terms := list(dict.fromkeys(terms_in(tree)))) > MOST_TERMS:
        raise LikewiseError(f"The formula has over {MOST_TERMS} terms. Solve it in parts.")
    finder = _Terms(source, given, level)
    found = {term: finder.found(term) for term in terms}
    finder.require_all_used()
    parts: dict[str, float | Conclusion] = {}
    for term, part in found.items():
        label = part.attribute.name if isinstance(term, Range) else str(term)
        parts[
            next(each for each in (label, *(f"{label} ({n})" for n in range(2, MOST_TERMS + 2))) if each not in parts)
        ] = part
    _require_one_money(parts)
    likely = np.array([[part.value for part in found.values()]], float)

    def value_of(arithmetic: str) -> float:
        used = [int(at) for at in dict.fromkeys(re.findall(r"\bt(\d+)", arithmetic))]
        return float(arithmetic_values(arithmetic, likely[:, used])[0])

    spellings = {
        term: Spelt.of_term(f"t{at}", part.attribute.unit, term in finder.multiplied)
        for at, (term, part) in enumerate(found.items())
    }
    whole = spelt(tree, spellings, value_of)
    evaluate, value = partial(arithmetic_values, whole.text), value_of(whole.text)
    text = (formula.partition("=")[2] if name else formula).strip()
    if not np.isfinite(value):
        raise LikewiseError(f"{text} has no value at its terms' likely values, as when one divides by zero.")
    stated = finder.stated_correlations() | _correlations(correlation, parts)
    proof = Formula(
        value=value,
        low=value,
        high=value,
        rule=_RULE,
        text=text,
        parts=parts,
        evaluate=evaluate,
        arithmetic=whole.text,
        is_typed=True,
    )
    quantity = Attribute(name or "answer", "quantity", data_iri(name or "answer"), str(whole.unit) or None)
    question = Question(quantity, Target(Table(1)), level, inputs=source.inputs, origin=finder.origin())
    return Estimate.of(question, _at_its_median(simulated(proof, level, stated), level))


def _base_years(parts: Mapping[str, float | Conclusion]) -> Iterator[tuple[int, str]]:
    for name, part in parts.items():
        if isinstance(part, Conclusion):
            yield from [(year, name)] if (year := part.circumstances.base_year) else _base_years(part.parts)


def _require_one_money(parts: Mapping[str, float | Conclusion]) -> None:
    if len(years := dict(_base_years(parts))) > 1:
        (year, name), (other_year, other), *_ = years.items()
        raise LikewiseError(
            f"{name} is in the money of {year}, and {other} in that of {other_year}. Estimate both with the same "
            "year for --base-year."
        )


def _at_its_median(formula: Formula, level: float) -> Formula:
    """The likely values of skewed terms add up to less than their sum is likely to be, so the median is the answer."""
    spread = formula.spread(level)
    if not drawn_apart(spread, formula.value, formula.high - formula.low):
        return formula
    low, high = spread.at((1 - level) / 2), spread.at((1 + level) / 2)
    return replace(formula, value=spread.at(0.5), low=low, high=high, at_likely_values=formula.value)


def _correlations(stated: Mapping[Any, Any], parts: Mapping[str, object]) -> dict[frozenset[str], float]:
    found = {}
    for pair, coefficient in stated.items():
        names = [each.strip() for each in (pair.split(",") if isinstance(pair, str) else pair)]
        if len(set(map(key, names))) != 2:
            raise LikewiseError(f'A correlation is between two terms, as in "a,b=0.6", and not "{",".join(names)}".')
        if unknown := [each for each in names if key(each) not in map(key, parts)]:
            raise unknown_name("term", unknown[0], parts)
        size = amounts("The correlation", coefficient).values[0]
        found[frozenset(map(key, names))] = checked("correlation", size, -1, 1)
    return found


class _Terms:
    """Finds each term of a formula. What is given and is no term describes the case whose quantities are estimated."""

    def __init__(self, source: Source, given: Mapping[str, Any], level: float) -> None:
        self.source, self.level = source, level
        self.given, self.used = {folded(str(name)): (str(name), value) for name, value in given.items()}, set[str]()
        self.asked: list[OpenLibrary] = []
        self.given_origins: list[Origin] = []
        self.multiplied: set[Name] = set()

    def found(self, term: Range | Name) -> Conclusion:
        if isinstance(term, Range):
            return typed_range(term.values, self.level)
        if not (term.case or term.values) and (said := self.given.get(folded(term.name))):
            self.used.add(folded(term.name))
            if isinstance(said[1], Estimate):
                return self._given_estimate(*said)
            if (stated := amounts(*said)).multiplied:
                self.multiplied.add(term)
            return typed_term(term.name, stated, self.level)
        if not self.source.libraries:
            remedy = f'Give it, as in --given "{term.name}=15 to 25", or name a --source that has it.'
            raise LikewiseError(f"Nothing says what {term.name} is. {remedy}")
        opened = self.source.open_library(None, term.name, [term.case] if term.case else [], dict(term.values))
        self.asked.append(opened)
        if term.case:
            return self._of_a_case(opened, term.name, term.case)
        return self.source.estimate(term.name, self._described(opened, term), None, self.level, library=opened.name)

    def _given_estimate(self, name: str, estimate: Estimate) -> Conclusion:
        if estimate.level != self.level:
            raise LikewiseError(
                f"{name} was estimated with a {100 * estimate.level:g}% range, and the formula is asked for "
                f"{100 * self.level:g}%. Give both the same level."
            )
        self.given_origins.append(estimate.question.origin)
        return estimate

    def _of_a_case(self, opened: OpenLibrary, quantity: str, case: str) -> Conclusion:
        column, row = opened.library.quantity(quantity), opened.row(case, quantity)
        if not column.known[row]:
            return self.source.estimate(quantity, None, case, self.level, library=opened.name)
        value = float(column.values[row])
        proof = Typed(value=value, low=value, high=value, likely=Spread(np.array([value])), recorded_in=opened.name)
        return Conclusion(column.attribute, self.level, proof, case=opened.library.names[row])

    def _described(self, opened: OpenLibrary, term: Name) -> dict[str, Any]:
        """Return what is known of the case. Of a range, an estimate by analogy can use only the likely value."""
        library, described = opened.library, {}
        own = {each.attribute.iri for name in (term.name, *dict(term.values)) for each in library.columns_named(name)}
        for name, value in self.given.values():
            if (columns := library.columns_named(name)) and columns[0].attribute.iri not in own:
                self.used.add(folded(name))
                value = value.value if isinstance(value, Estimate) else value
                attribute = columns[0].attribute
                described[name] = _likely(attribute, value) if attribute.kind == "quantity" else value
        return described | dict(term.values)

    def require_all_used(self) -> None:
        if unused := [name for spelling, (name, _) in self.given.items() if spelling not in self.used]:
            raise LikewiseError(
                f"{unused[0]} is given, but is neither in the formula nor an attribute of a source it uses."
            )

    def origin(self) -> Origin:
        origins = [*(each.origin for each in self.asked), *self.given_origins]
        sources = dict.fromkeys(source for each in origins for source in each.sources)
        return Origin(tuple(sources))

    def stated_correlations(self) -> dict[frozenset[str], float]:
        return {pair: size for each in self.asked for pair, size in each.library.authored.correlations.items()}


def _likely(attribute: Attribute, value: Any) -> Any:
    name = attribute.name
    try:
        stated = amounts(name, value)
    except LikewiseError:  # It may be a level, such as High.
        return value
    if not stated.values[1:]:
        return value[0] if isinstance(value, list | tuple) else value
    likely = typed_term(name, stated, 0.9).value
    # It keeps a multiplier, or else a column in millions would take it for so many of those.
    size = f"{likely / 1000!r} thousand" if stated.multiplied and scale_of(attribute.unit).exponent else repr(likely)
    return f"{size} {stated.unit or ''}".strip()
