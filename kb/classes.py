"""The classes of a library's rows, stated and entailed, and the columns that stand for them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property

import numpy as np

from likewise.kb.blanks import is_blank
from likewise.kb.entailment.axioms import reached
from likewise.kb.entailment.consequences import Consequences
from likewise.kb.names import SCHEMA, local_name, with_suffix
from likewise.kb.properties import Columns
from likewise.kb.table import Attribute, Column
from likewise.kb.terms import NamedNode, Pairs, node
from likewise.ontologies.vocabulary import TYPE

_MOST_FLAGS = 60


class Classes:
    """Which of the `rows` belong to which class. The first `described` rows are cases or their parts.

    Attributes
    ----------
    members : dict
        For each named class, all its rows.
    """

    def __init__(self, types: Pairs, consequences: Consequences, rows: Mapping[str, int], described: int) -> None:
        self._consequences, self._rows, self._described = consequences, rows, described
        self._types = [(subject, kind) for subject, kind in types if subject in rows]
        entailed = {kind: self._rows_of(things) for kind, things in consequences.members.items()}
        self.members = _widened(self._grouped(self._types), consequences.wider, entailed)

    def _rows_of(self, things: set[str]) -> set[int]:
        return {self._rows[thing] for thing in things if thing in self._rows}

    def _grouped(self, types: Pairs) -> dict[str, set[int]]:
        found = defaultdict(set)
        for subject, kind in types:
            found[kind.value].add(self._rows[subject])
        return found

    @cached_property
    def direct(self) -> Pairs:
        """Each case's stated classes; or else the narrowest that it is entailed to have whatever its values are."""
        stated = [(subject, kind) for subject, kind in self._types if kind.value in self.members]
        consequences, typed, own = self._consequences, {subject for subject, _ in stated}, defaultdict(list)
        for kind in sorted(consequences.members.keys() & self.members.keys()):
            for thing in consequences.members[kind] - typed - consequences.members_by_value.get(kind, set()):
                if self._rows.get(thing, self._described) < self._described:
                    own[thing].append(kind)
        among = cache(lambda kinds: narrowest(kinds, consequences.wider))
        return [*stated, *((thing, node(kind)) for thing in sorted(own) for kind in among(tuple(own[thing])))]

    def sorts(self, subclasses: Pairs) -> dict[str, list[int]]:
        """Return the rows of each direct class, and of each that `subclasses` puts one of those within."""
        wider = defaultdict(list)
        for narrow, wide in subclasses:
            if isinstance(wide, NamedNode):
                wider[narrow].append(wide.value)
        return _widened(self._grouped(self.direct), wider, {})

    def columns(self, columns: Columns) -> list[Column]:
        """Return the columns of the direct classes, and a flag for each other class that tells cases apart."""
        found = (*columns.of_property(TYPE, self.direct), *self._flags(columns.labels))
        return list({column.attribute.iri: column for column in found}.values())

    def _flags(self, labels: Mapping[str, str]) -> Iterator[Column]:
        direct, by_value = self._grouped(self.direct), self._consequences.members_by_value
        typed = set[int]().union(*direct.values())
        seen = {frozenset(rows) for rows in direct.values()} | {frozenset(range(self._described))}
        limit = len(seen) + _MOST_FLAGS
        # Of two classes with the same members, one that owes nothing to a value can always be used.
        for kind in sorted(self.members, key=lambda kind: (kind in by_value, -len(self.members[kind]), kind)):
            rows = frozenset(row for row in self.members[kind] if row < self._described)
            if len(rows) > 1 and rows not in seen and len(seen) < limit and (kind in by_value or rows != typed):
                seen.add(rows)
                values = np.full(len(self._rows), np.nan)
                values[range(self._described) if kind in by_value else list(typed)] = 0
                values[list(rows)] = 1
                name = labels.get(kind) or local_name(kind)
                yield Column(
                    Attribute(f"type {name}", "category", flag_of(kind, labels), flag=True), values, ("no", "yes")
                )


def flag_of(kind: str, labels: Mapping[str, str]) -> str:
    """Return the IRI of the column that marks a class's members."""
    return with_suffix(TYPE, labels.get(kind) or local_name(kind))


def narrowest(kinds: Iterable[str], wider: Mapping[str, Iterable[str]]) -> list[str]:
    """Return the classes that no other of them lies strictly within."""
    above = {kind: reached(kind, wider) for kind in kinds}
    return [kind for kind in above if not any(kind in above[other] and other not in above[kind] for other in above)]


def _widened(
    stated: Mapping[str, set[int]], wider: Mapping[str, Iterable[str]], entailed: Mapping[str, set[int]]
) -> dict[str, list[int]]:
    """A closure does not see `(liquid water)`, which is stored as an expression, so stated classes are widened here."""
    members = defaultdict(set, entailed)
    for kind, rows in stated.items():
        for each in reached(kind, wider):
            members[each] |= rows
    named = (kind for kind in sorted(members) if not kind.startswith(SCHEMA) and not is_blank(kind))
    return {kind: sorted(members[kind]) for kind in named if members[kind]}
