"""Statements as the rules handle them: grouped, so that one set operation draws thousands of conclusions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from likewise.kb.blanks import is_blank
from likewise.kb.terms import NamedNode

# An IRI as a plain string, which is far quicker to hash; or any other term as the store gives it.
Value: TypeAlias = Any
Triple: TypeAlias = tuple[str, str, Value]
# A predicate with one value, or with None for any.
Pattern: TypeAlias = tuple[str, Value]
# For each predicate and value, the subjects.
Grouped: TypeAlias = Mapping[str, Mapping[Value, Collection[str]]]

STATED = 0


def value_of(term: Any) -> Value:
    return term.value if type(term) is NamedNode else term


def term_of(value: Value) -> Any:
    return NamedNode(value) if type(value) is str else value


def is_anonymous(value: Value) -> bool:
    return type(value) is str and is_blank(value)


def triples(grouped: Grouped) -> Iterator[Triple]:
    return ((s, p, o) for p, values in grouped.items() for o, subjects in values.items() for s in subjects)


class Facts:
    """The statements known so far, each with the round in which it was first concluded."""

    def __init__(self) -> None:
        self.rounds: dict[str, dict[Value, dict[str, int]]] = defaultdict(dict)

    def subjects(self, predicate: str, value: Value) -> Mapping[str, int]:
        return self.rounds.get(predicate, {}).get(value, {})

    def links(self, predicate: str) -> Mapping[Value, Mapping[str, int]]:
        return self.rounds.get(predicate, {})

    def round_of(self, triple: Triple) -> int | None:
        subject, predicate, value = triple
        return self.subjects(predicate, value).get(subject)

    def add(self, predicate: str, value: Value, subjects: Iterable[str], round: int) -> None:
        self.rounds[predicate].setdefault(value, {}).update(dict.fromkeys(subjects, round))
