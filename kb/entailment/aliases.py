"""One name for each thing, property and class that has several, so that a library has it once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from likewise.kb.entailment.axioms import EQUIVALENT_CLASS, EQUIVALENT_PROPERTY, groups
from likewise.kb.entailment.closure import Closure
from likewise.kb.entailment.facts import is_anonymous, triples
from likewise.kb.entailment.rules import SAME_AS
from likewise.kb.names import SCHEMA
from likewise.kb.read.units import same_unit
from likewise.kb.terms import NamedNode, Pairs
from likewise.ontologies.vocabulary import DATA, TYPE


def aliases_in(closure: Closure, said: Mapping[str, Pairs], unit_of: Callable[[str], str | None]) -> dict[str, str]:
    """Map each other name to the one that a library uses. Properties in different units stay apart."""
    equivalences = (EQUIVALENT_CLASS, EQUIVALENT_PROPERTY)
    entailed = triples({each: closure.entailed.get(each, {}) for each in equivalences})
    pairs = [*closure.axioms.pairs(*equivalences), *((one, other) for one, _, other in entailed)]
    pairs = [pair for pair in pairs if not any(map(is_anonymous, pair))] + closure.axioms.pairs(SAME_AS)
    found = set(groups(pair for pair in pairs if not any(iri.startswith(SCHEMA) for iri in pair)).values())
    if not found:
        return {}
    described = {s for p, pairs in said.items() if p == TYPE or not p.startswith(SCHEMA) for s, _ in pairs}
    uses = Counter({predicate: len(pairs) for predicate, pairs in said.items()})
    uses.update(kind.value for _, kind in said.get(TYPE, ()) if isinstance(kind, NamedNode))

    def preference(iri: str) -> tuple[Any, ...]:
        return is_anonymous(iri), -uses[iri], iri not in described, not iri.startswith(DATA), len(iri), iri

    named = (sorted(group, key=preference) for group in found if _agree(map(unit_of, group)))
    return {other: first for first, *others in named for other in others}


def _agree(units: Iterable[str | None]) -> bool:
    stated = list(filter(None, units))
    return all(same_unit(unit, stated[0]) for unit in stated)


def merged(said: Mapping[str, Pairs], aliases: Mapping[str, str]) -> dict[str, Pairs]:
    """Return statements without aliases, each once."""
    found: dict[str, dict[tuple[str, Any], None]] = defaultdict(dict)
    for predicate, pairs in said.items():
        renamed = ((aliases.get(subject, subject), merged_term(value, aliases)) for subject, value in pairs)
        found[aliases.get(predicate, predicate)].update(dict.fromkeys(renamed))
    return {predicate: list(pairs) for predicate, pairs in found.items()}


def merged_term(term: Any, aliases: Mapping[str, str]) -> Any:
    if isinstance(term, tuple):
        return tuple(merged_term(part, aliases) for part in term)
    return NamedNode(aliases[term.value]) if type(term) is NamedNode and term.value in aliases else term
