"""What a run perceives: strings of letters, and the bonds, groups, bridges and rule built on them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from likewise.reasoner.classics.copycat import concepts
from likewise.reasoner.classics.copycat.concepts import LEFT, RIGHT, Concept
from likewise.reasoner.classics.copycat.mappings import Mapping

_NEVER_DISTINGUISHING = frozenset((concepts.LETTER, concepts.GROUP, *concepts.NUMBERS))


class String:
    """The initial or the target string, with what has been built inside it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.letters = [Object(self, place, place) for place in range(len(text))]
        self.groups: list[Group] = []
        self.objects = list(self.letters)
        self.bonds: list[Bond] = []
        self.starting_at = [[letter] for letter in self.letters]
        self.ending_at = [[letter] for letter in self.letters]
        for letter, character in zip(self.letters, text, strict=True):
            letter.descriptors = {concepts.OBJECT_CATEGORY: concepts.LETTER, concepts.LETTER_CATEGORY: character}
            if position := letter.position():
                letter.descriptors[concepts.STRING_POSITION] = position

    def add(self, group: Group) -> None:
        self.groups.append(group)
        for listing in self._listings(group):
            listing.append(group)

    def remove(self, group: Group) -> None:
        self.groups.remove(group)
        for listing in self._listings(group):
            listing.remove(group)

    def _listings(self, group: Group) -> tuple[list[Object], ...]:
        return self.objects, self.starting_at[group.start], self.ending_at[group.end]


class Object:
    """A letter or a group, covering the places from `start` to `end` inclusive.

    `descriptors` holds its descriptions by type, `bonds` its bonds by the side they are on, and `group` the group
    that it is a member of. The remaining numbers are as of the last update.
    """

    def __init__(self, string: String, start: int, end: int) -> None:
        self.string, self.start, self.end = string, start, end
        self.width = end - start + 1
        self.leftmost, self.rightmost = start == 0, end == len(string.text) - 1
        self.spans = self.leftmost and self.rightmost
        self.descriptors: dict[Concept, Concept] = {}
        self.bonds: dict[Concept, Bond] = {}
        self.group: Group | None = None
        self.bridge: Bridge | None = None
        self.importance = self.inner_unhappiness = self.outer_unhappiness = 0.0
        self.inner_salience = self.outer_salience = 0.0

    @property
    def exists(self) -> bool:
        return self in self.string.starting_at[self.start]

    def neighbours(self, side: Concept) -> list[Object]:
        if side == LEFT:
            return [] if self.leftmost else self.string.ending_at[self.start - 1]
        return [] if self.rightmost else self.string.starting_at[self.end + 1]

    def overlaps(self, other: Object) -> bool:
        return self.start <= other.end and other.start <= self.end

    def covers(self, other: Object) -> bool:
        return self.start <= other.start and other.end <= self.end

    def position(self) -> Concept | None:
        if self.spans:
            return concepts.WHOLE if isinstance(self, Group) else concepts.SINGLE
        if self.leftmost or self.rightmost:
            return concepts.LEFTMOST if self.leftmost else concepts.RIGHTMOST
        flanked = all(
            any(
                (each.leftmost or each.rightmost) and (each.group is None or each.group.covers(self))
                for each in self.neighbours(side)
            )
            for side in (LEFT, RIGHT)
        )
        return concepts.MIDDLE if flanked else None

    def discover(self, kind: Concept) -> Concept | None:
        """Return the descriptor of this type that a closer look would add, if any."""
        if kind == concepts.ALPHABET_POSITION:
            return concepts.PROPERTY.get(self.descriptors.get(concepts.LETTER_CATEGORY, ""))
        if kind == concepts.LENGTH and isinstance(self, Group):
            return concepts.number(len(self.members))
        return self.position() if kind == concepts.STRING_POSITION else None

    def inward_bond(self) -> Bond | None:
        """Return the bond that ties an object at one end of its string to the rest."""
        if self.leftmost:
            return self.bonds.get(RIGHT)
        return self.bonds.get(LEFT) if self.rightmost else None

    def distinguished_by(self, descriptor: Concept) -> bool:
        if descriptor in _NEVER_DISTINGUISHING:
            return False
        kind = concepts.CATEGORY[descriptor]
        return descriptor not in [peer.descriptors.get(kind) for peer in self._peers()]

    def _peers(self) -> list[Object]:
        return [letter for letter in self.string.letters if letter is not self]


class Pattern(NamedTuple):
    """How neighbours relate: such as by successor, reading to the right, in letter-category."""

    type: Concept
    direction: Concept | None
    facet: Concept

    def flipped(self) -> Pattern:
        """Return the same relation as read from the other side."""
        if self.direction is None:
            return self
        return Pattern(concepts.OPPOSITE_OF[self.type], concepts.OPPOSITE_OF[self.direction], self.facet)

    def like(self, other: Pattern) -> bool:
        return self.type == other.type and self.direction == other.direction


@dataclass(eq=False, slots=True)
class Bond:
    left: Object
    right: Object
    pattern: Pattern
    strength: float = 0.0

    @property
    def group(self) -> Group | None:
        """The group that this bond holds together."""
        return self.left.group if self.left.group is self.right.group else None


class Group(Object):
    """A run of objects joined by like bonds, or a lone letter seen as such a run."""

    def __init__(self, members: list[Object], pattern: Pattern) -> None:
        super().__init__(members[0].string, members[0].start, members[-1].end)
        self.members, self.pattern = members, pattern
        self.strength = 0.0
        alike = pattern.type == concepts.SAMENESS and pattern.facet == concepts.LETTER_CATEGORY
        known = {
            concepts.OBJECT_CATEGORY: concepts.GROUP,
            concepts.GROUP_CATEGORY: concepts.GROUP_TYPE[pattern.type],
            concepts.DIRECTION: pattern.direction,
            concepts.STRING_POSITION: self.position(),
            concepts.LETTER_CATEGORY: self.string.text[self.start] if alike else None,
        }
        self.descriptors = {kind: descriptor for kind, descriptor in known.items() if descriptor}

    def bond_descriptors(self) -> dict[Concept, Concept]:
        facet = {concepts.BOND_FACET: self.pattern.facet} if len(self.members) > 1 else {}
        return {concepts.BOND_CATEGORY: self.pattern.type} | facet

    def inner_bonds(self) -> list[Bond]:
        """Return the bonds now joining the members, whichever way they read."""
        return [
            bond
            for member, following in zip(self.members, self.members[1:], strict=False)
            if (bond := member.bonds.get(RIGHT)) and bond.right is following
        ]

    def flipped(self) -> Group:
        flipped = Group(self.members, self.pattern.flipped())
        if concepts.LENGTH in self.descriptors:
            flipped.descriptors[concepts.LENGTH] = self.descriptors[concepts.LENGTH]
        return flipped

    def _peers(self) -> list[Object]:
        return [each for each in self.string.groups if not (each is self or each is self.group or each.group is self)]


@dataclass(eq=False, slots=True)
class Bridge:
    """A correspondence from an object of the initial string to one of the target."""

    source: Object
    target: Object
    mappings: list[Mapping]
    strength: float = 0.0

    @property
    def width(self) -> int:
        return self.source.width + self.target.width

    def distinguishing(self) -> list[Mapping]:
        # Any two spanning groups are both whole, so that says nothing about these two.
        return [
            mapping
            for mapping in self.mappings
            if not mapping.source == mapping.target == concepts.WHOLE
            and self.source.distinguished_by(mapping.source)
            and self.target.distinguished_by(mapping.target)
        ]


@dataclass(frozen=True, slots=True)
class Change:
    """Replace `facet` of the `descriptor` `object_type` by `result`, which is a relation or a letter."""

    facet: Concept
    descriptor: Concept
    object_type: Concept
    result: Concept

    @property
    def terms(self) -> tuple[Concept, ...]:
        return self.facet, self.descriptor, self.object_type, self.result

    def __str__(self) -> str:
        if self.descriptor in concepts.ALPHABET:
            subject = f'{self.object_type} "{self.descriptor}"'
        elif self.descriptor in concepts.MEMBERS[concepts.ALPHABET_POSITION]:
            subject = f"alphabetically {self.descriptor} {self.object_type}"
        else:
            subject = f"{self.descriptor} {self.object_type}"
        result = f'"{self.result}"' if self.result in concepts.ALPHABET else f"its {self.result}"
        return f"Replace {'the length of ' if self.facet == concepts.LENGTH else ''}the {subject} by {result}"


@dataclass(slots=True)
class Rule:
    """An account of how the initial string became the modified one."""

    change: Change | None
    strength: float = field(default=0.0, compare=False)

    def __str__(self) -> str:
        return str(self.change) if self.change else "Change nothing"


Structure = Bond | Group | Bridge | Rule
