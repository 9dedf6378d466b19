"""Recognising a graph's blank nodes, which get new IRIs each time that a source is read."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from likewise.kb.blanks import is_blank
from likewise.kb.refresh.things import value_key
from likewise.kb.terms import NamedNode

Described = Mapping[str, Sequence[Any]]


def recognised_blanks(export: Described, held: Described) -> dict[str, str]:
    """Return, for each blank node of an export that a library has too, its IRI there.

    They are the same if they hang from the same thing by the same property and have the same content; or, failing
    that, if each is the only one left in that place.
    """
    theirs, ours = _Blanks(export), _Blanks(held)
    found = {iri: iri for iri in theirs.contents.keys() & ours.contents.keys() if theirs.is_like(iri, ours)}
    taken = set(found)
    places: list[tuple[Any, ...]] = [place for place in theirs.within if not is_blank(place[0]) or place[0] in found]
    for holder, predicate in places:
        own = [iri for iri in theirs.within[holder, predicate] if iri not in found]
        free = defaultdict(list)
        for iri in ours.within.get((found.get(holder, holder), predicate), ())[::-1]:
            if iri not in taken:
                free[ours.contents[iri]].append(iri)
        pairs = {iri: free[content].pop() for iri in own if free[content := theirs.contents[iri]]}
        left = [iri for iri in own if iri not in pairs], [iri for each in free.values() for iri in each]
        if holder and len(left[0]) == len(left[1]) == 1:
            pairs[left[0][0]] = left[1][0]
        found |= pairs
        taken.update(pairs.values())
        places += ((iri, each) for iri in pairs for each in theirs.links.get(iri, ()))
    return found


class _Blanks:
    """The blank nodes of some statements, with the content and the places of each. One in no place has the place ""."""

    def __init__(self, described: Described) -> None:
        self.within: dict[tuple[str, Hashable], list[str]] = defaultdict(list)
        self.links: dict[str, set[Hashable]] = defaultdict(set)
        for subject, quads in described.items():
            for quad in (each for each in quads if _is_blank(each.object)):
                self.within[subject, quad.predicate].append(quad.object.value)
                self.links[subject].add(quad.predicate)
        placed = {iri for each in self.within.values() for iri in each}
        self.within["", None] = [iri for iri in described if is_blank(iri) and iri not in placed]
        self.contents = _contents([*filter(is_blank, described), *placed], described)

    def is_like(self, iri: str, others: "_Blanks") -> bool:
        return self.contents[iri] == others.contents[iri]


def _is_blank(term: Any) -> bool:
    return type(term) is NamedNode and is_blank(term.value)


def _contents(blanks: Iterable[str], described: Described) -> dict[str, int]:
    """Return a hash of all that is said of each blank node, and of those within it. A list may nest them deeply."""
    contents, entered = dict[str, int](), set[str]()

    def key(term: Any) -> Hashable:
        # A number is spelt, since Python gives -1 and -2 one hash.
        value = contents.get(term.value) if _is_blank(term) else value_key(term)
        return repr(float(value)) if isinstance(value, float | int) and not _is_blank(term) else value

    stack = list(blanks)
    while stack:
        quads = described.get(iri := stack[-1], ())
        if iri not in entered:
            entered.add(iri)
            stack += (
                quad.object.value for quad in quads if _is_blank(quad.object) and quad.object.value not in entered
            )
        elif stack.pop() not in contents:
            contents[iri] = hash(frozenset((quad.predicate, key(quad.object)) for quad in quads))
    return contents
