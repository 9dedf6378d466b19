"""The slipnet's 59 concepts and the links between them, which no run changes. A concept is its English name."""

from collections.abc import Iterator
from itertools import pairwise, product
from string import ascii_lowercase
from typing import NamedTuple

Concept = str

ALPHABET = tuple(ascii_lowercase)
NUMBERS = ("one", "two", "three", "four", "five")
LETTER, GROUP = "letter", "group"
LEFTMOST, RIGHTMOST, MIDDLE, SINGLE, WHOLE = "leftmost", "rightmost", "middle", "single", "whole"
LEFT, RIGHT = "left", "right"
FIRST, LAST = "first", "last"
SUCCESSOR, PREDECESSOR, SAMENESS = "successor", "predecessor", "sameness"
SUCCESSOR_GROUP, PREDECESSOR_GROUP, SAMENESS_GROUP = "successor-group", "predecessor-group", "sameness-group"
IDENTITY, OPPOSITE = "identity", "opposite"
LETTER_CATEGORY, LENGTH = "letter-category", "length"
STRING_POSITION, ALPHABET_POSITION, DIRECTION = "string-position", "alphabet-position", "direction"
OBJECT_CATEGORY, BOND_CATEGORY, GROUP_CATEGORY = "object-category", "bond-category", "group-category"
BOND_FACET = "bond-facet"

_BY_DEPTH: dict[int, tuple[Concept, ...]] = {
    10: ALPHABET,
    20: (LETTER,),
    30: (*NUMBERS, LETTER_CATEGORY),
    40: (LEFTMOST, RIGHTMOST, MIDDLE, SINGLE, WHOLE, LEFT, RIGHT),
    50: (SUCCESSOR, PREDECESSOR, SUCCESSOR_GROUP, PREDECESSOR_GROUP),
    60: (FIRST, LAST, LENGTH),
    70: (STRING_POSITION, DIRECTION),
    80: (SAMENESS, SAMENESS_GROUP, GROUP, ALPHABET_POSITION, BOND_CATEGORY, GROUP_CATEGORY),
    90: (IDENTITY, OPPOSITE, OBJECT_CATEGORY, BOND_FACET),
}
DEPTH = {concept: depth for depth, concepts in _BY_DEPTH.items() for concept in concepts}

MEMBERS: dict[Concept, tuple[Concept, ...]] = {
    LETTER_CATEGORY: ALPHABET,
    LENGTH: NUMBERS,
    STRING_POSITION: (LEFTMOST, RIGHTMOST, MIDDLE, SINGLE, WHOLE),
    ALPHABET_POSITION: (FIRST, LAST),
    DIRECTION: (LEFT, RIGHT),
    OBJECT_CATEGORY: (LETTER, GROUP),
    BOND_CATEGORY: (SUCCESSOR, PREDECESSOR, SAMENESS),
    GROUP_CATEGORY: (SUCCESSOR_GROUP, PREDECESSOR_GROUP, SAMENESS_GROUP),
    BOND_FACET: (LETTER_CATEGORY, LENGTH),
}
CATEGORY = {member: category for category, members in MEMBERS.items() for member in members}
GROUP_TYPE = dict(zip(MEMBERS[BOND_CATEGORY], MEMBERS[GROUP_CATEGORY], strict=True))
PROPERTY = {"a": FIRST, "z": LAST}
LABEL_LENGTH = {SUCCESSOR: 60, PREDECESSOR: 60, OPPOSITE: 80, SAMENESS: 0, IDENTITY: 0}

_OPPOSED = (
    (FIRST, LAST),
    (LEFTMOST, RIGHTMOST),
    (LEFT, RIGHT),
    (SUCCESSOR, PREDECESSOR),
    (SUCCESSOR_GROUP, PREDECESSOR_GROUP),
)
OPPOSITE_OF = dict(_OPPOSED) | {second: first for first, second in _OPPOSED}


class Link(NamedTuple):
    """A one-way link. Its length is the one it has while its label, if any, is not active."""

    length: int
    label: Concept | None = None
    slips: bool = False


def _links() -> Iterator[tuple[Concept, Concept, Link]]:
    for member, category in CATEGORY.items():
        yield member, category, Link(DEPTH[category] - DEPTH[member])
        yield category, member, Link(97 if category == LETTER_CATEGORY else 100)
    for letter, position in PROPERTY.items():
        yield letter, position, Link(75)
    for bond_type, group_type in GROUP_TYPE.items():
        yield bond_type, group_type, Link(30 if bond_type == SAMENESS else 60)
        yield group_type, bond_type, Link(90)
        yield group_type, LENGTH, Link(95)
    yield SAMENESS_GROUP, LETTER_CATEGORY, Link(50)
    for earlier, later in (*pairwise(ALPHABET), *pairwise(NUMBERS)):
        yield earlier, later, Link(LABEL_LENGTH[SUCCESSOR], SUCCESSOR)
        yield later, earlier, Link(LABEL_LENGTH[PREDECESSOR], PREDECESSOR)
    for one, other, link in _two_way_links():
        yield one, other, link
        yield other, one, link


def _two_way_links() -> Iterator[tuple[Concept, Concept, Link]]:
    # A link of length 100 spreads nothing, but lets mappings of its two ends support or clash with each other.
    for concept, end in product((LEFT, RIGHT, FIRST, LAST), (LEFTMOST, RIGHTMOST)):
        yield concept, end, Link(90 if (concept, end) in ((LEFT, LEFTMOST), (RIGHT, RIGHTMOST)) else 100)
    for one, other in _OPPOSED:
        yield one, other, Link(LABEL_LENGTH[OPPOSITE], OPPOSITE, slips=True)
    yield LETTER, GROUP, Link(90, slips=True)
    yield SINGLE, WHOLE, Link(90, slips=True)
    yield LETTER_CATEGORY, LENGTH, Link(95, slips=True)


LINKS = {(start, end): link for start, end, link in _links()}
_NEXT = {(start, link.label): end for (start, end), link in LINKS.items() if link.label}


def relation(start: Concept, end: Concept) -> Concept | None:
    """Return sameness, or the label of the link between two concepts, if there is one."""
    if start == end:
        return SAMENESS
    link = LINKS.get((start, end))
    return link.label if link else None


def related(start: Concept, label: Concept) -> Concept | None:
    """Follow a relation from a concept. Nothing succeeds z or five, and nothing precedes a or one."""
    return start if label == SAMENESS else _NEXT.get((start, label))


def number(count: int) -> Concept | None:
    return NUMBERS[count - 1] if count <= len(NUMBERS) else None
