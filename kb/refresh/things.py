"""Statements by their subjects: values as they are compared, parts within their cases, and new names."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import pyoxigraph as ox

from likewise.kb.blanks import is_blank
from likewise.kb.names import folded
from likewise.kb.terms import INTEGER_TYPES, NUMBER_TYPES, Literal, NamedNode, Quad, number_in
from likewise.ontologies.vocabulary import LW, TYPE

# Gives the statements of the thing with an IRI.
Describe: TypeAlias = Callable[[str], Iterable[Any]]


def by_subject(quads: Iterable[Any]) -> dict[str, list[Any]]:
    found = defaultdict(list)
    for quad in quads:
        found[quad.subject.value].append(quad)
    return dict(found)


def as_stored(quads: Iterable[Quad]) -> list[Quad]:
    """Return statements as the store spells them, in their order."""
    trial = ox.Store()
    trial.extend(quads := list(quads))
    kept = set(trial)
    return [*(quad for quad in dict.fromkeys(quads) if quad in kept), *sorted(kept.difference(quads), key=str)]


def value_key(term: Any) -> Hashable:
    """Return a graph's value as it is compared: 5 and 5.0 are one number."""
    if type(term) is Literal and term.datatype.value in NUMBER_TYPES and (number := number_in(term)) is not None:
        return int(term.value) if term.datatype.value in INTEGER_TYPES and term.value.isdecimal() else number
    key: Hashable = term
    return key


def cell_key(term: Any) -> Hashable:
    """Return a table's value as it is compared: nor does letter case tell names apart."""
    return folded(key.value) if type(key := value_key(term)) is Literal else key


def is_case(quads: Iterable[Any]) -> bool:
    return any(quad.predicate.value == TYPE and quad.object.value == LW.Case for quad in quads)


def is_part(quad: Any) -> bool:
    """Whether a statement links a thing to a nested record or a blank node, which have no names of their own."""
    value = quad.object
    return type(value) is NamedNode and (is_blank(value.value) or value.value.startswith(f"{quad.subject.value}/"))


def with_parts(thing: str, describe: Describe) -> list[str]:
    """Return a thing, and then its parts and theirs."""
    found, seen = [thing], {thing}
    for each in found:
        parts = {quad.object.value for quad in describe(each) if is_part(quad)} - seen
        seen |= parts
        found += sorted(parts)
    return found


def part_names(names: Mapping[str, str], describe: Describe) -> Iterator[tuple[str, str]]:
    """Given cases' new IRIs, yield those and their nested records', each after the old one."""
    for old, new in names.items():
        yield from ((each, new + each.removeprefix(old)) for each in with_parts(old, describe) if each.startswith(old))


def under_names(names: Mapping[str, str]) -> Callable[[Any], Quad]:
    """Return a function that gives a statement's subject and object their new IRIs."""

    def named(term: Any) -> Any:
        return NamedNode(names[term.value]) if type(term) is NamedNode and term.value in names else term

    def restated(quad: Any) -> Quad:
        within = (quad.graph_name,) if type(quad.graph_name) is NamedNode else ()
        return Quad(named(quad.subject), quad.predicate, named(quad.object), *within)

    return restated
