"""How strong a structure is, from 0 to 100: in itself, and by the support of its surroundings."""

from collections.abc import Iterator
from itertools import combinations
from math import sqrt

from likewise.reasoner.classics.copycat.concepts import DEPTH, LEFT, LENGTH, OPPOSITE_OF, RIGHT, Concept
from likewise.reasoner.classics.copycat.mappings import any_support, slipped, support
from likewise.reasoner.classics.copycat.mind import Mind
from likewise.reasoner.classics.copycat.structures import Bond, Bridge, Change, Group, Object, Rule, Structure
from likewise.reasoner.classics.copycat.workspace import bridges_clash


def assess(mind: Mind, structure: Structure) -> float:
    """Bring a structure's strength up to date, and return it."""
    match structure:
        case Bond():
            structure.strength = _blend(_bond_in_itself(mind, structure), _bond_support(mind, structure))
        case Group():
            structure.strength = _blend(_group_in_itself(mind, structure), group_support(mind, structure))
        case Bridge():
            structure.strength = _bridge_strength(mind, structure)
        case Rule(change):
            structure.strength = _change_strength(mind, change) if change else 100
    return structure.strength


def survives_test(mind: Mind, structure: Structure) -> bool:
    return mind.temperature.chance(assess(mind, structure) / 100)


def beats(mind: Mind, challenger: Structure, rival: Structure, odds: tuple[int, int] = (1, 1)) -> bool:
    return mind.temperature.pick((True, False), (assess(mind, challenger) * odds[0], assess(mind, rival) * odds[1]))


def weakness(structure: Structure) -> float:
    """Even the strongest structure keeps some, so that nothing is beyond question."""
    return float(100 - structure.strength**0.95)


def description_strength(mind: Mind, thing: Object, kind: Concept, descriptor: Concept) -> float:
    others = sum(
        kind in other.descriptors for other in thing.string.objects if not (thing.covers(other) or other.covers(thing))
    )
    return _blend(DEPTH[descriptor], ((0, 20, 60, 90, 100)[min(others, 4)] + mind.slipnet.activation[kind]) / 2)


def _blend(internal: float, external: float) -> float:
    """The stronger a structure is in itself, the less its surroundings matter."""
    return (internal**2 + external * (100 - internal)) / 100


def _local_support(count: int, slots: list[bool]) -> float:
    density = sum(slots) / len(slots) if slots else 1
    return float(100 * sqrt(density) * 0.6 ** (1 / count**3))


def _outwards(mind: Mind, thing: Object, side: Concept) -> Iterator[Object]:
    """Walk to the end of the string, through letters or groups as salience leads."""
    while neighbour := mind.neighbour(thing.neighbours(side)):
        yield neighbour
        thing = neighbour


def _bond_in_itself(mind: Mind, bond: Bond) -> float:
    mixed = isinstance(bond.left, Group) != isinstance(bond.right, Group)
    discount = (0.7 if mixed else 1) * (0.7 if bond.pattern.facet == LENGTH else 1)
    return discount * mind.slipnet.bond_association(bond.pattern.type)


def _bond_support(mind: Mind, bond: Bond) -> float:
    alike = [
        other
        for other in bond.left.string.bonds
        if other.pattern.like(bond.pattern) and other.left.end != bond.left.end
    ]
    if not alike:
        return 0
    slots = []
    for side, inner in ((LEFT, bond.left), (RIGHT, bond.right)):
        for outer in _outwards(mind, inner, side):
            between = inner.bonds.get(side)
            slots.append(between in alike and between is outer.bonds.get(OPPOSITE_OF[side]))
            inner = outer
    return _local_support(len(alike), slots)


def _group_in_itself(mind: Mind, group: Group) -> float:
    bonding = mind.slipnet.association(group.pattern.type) * (0.5 if group.pattern.facet == LENGTH else 1)
    size = (5, 20, 60, 90)[min(len(group.members), 4) - 1]
    weight = float(bonding**0.98)
    return (bonding * weight + size * (100 - weight)) / 100


def like_groups(group: Group) -> list[Group]:
    return [other for other in group.string.groups if other.pattern.like(group.pattern) and not other.overlaps(group)]


def group_support(mind: Mind, group: Group) -> float:
    if group.spans:
        return 100
    alike = like_groups(group)
    if not alike:
        return 0
    slots = []
    for side in (LEFT, RIGHT):
        if nearest := mind.neighbour(group.neighbours(side)):
            if nearest.group and not isinstance(nearest, Group):
                nearest = nearest.group
            slots += [each in alike for each in (nearest, *_outwards(mind, nearest, side))]
    return _local_support(len(alike), slots)


def _bridge_strength(mind: Mind, bridge: Bridge) -> float:
    distinguishing = bridge.distinguishing()
    telling = [mapping for mapping in distinguishing if mapping.type in mind.slipnet.active]
    internal = 0.0
    if telling:
        mean = sum(mapping.strength(mind.slipnet) for mapping in telling) / len(telling)
        coherence = 2.5 if any(support(*pair) for pair in combinations(telling, 2)) else 1
        internal = mean * (0.8, 1.2, 1.6)[min(len(telling), 3) - 1] * coherence
    if internal >= 100 or any(each.spans and not isinstance(each, Group) for each in (bridge.source, bridge.target)):
        # A one-letter string leaves room for no other bridge, so none can be asked for.
        return _blend(min(100, internal), 100)
    external = sum(
        other.strength
        for other in mind.workspace.bridges
        if not bridges_clash(bridge, other) and any_support(distinguishing, other.distinguishing())
    )
    return _blend(internal, min(100, external))


def carries_over(mind: Mind, descriptor: Concept, partner: Object) -> bool:
    """Tell whether an object of the target has a descriptor, once that has slipped."""
    return slipped(descriptor, mind.workspace.slippages()) in mind.relevant(partner).values()


def _change_strength(mind: Mind, change: Change) -> float:
    changed = mind.workspace.changed
    bridge = changed.bridge if changed else None
    if bridge and not carries_over(mind, change.descriptor, bridge.target):
        return 0
    first, second = DEPTH[change.descriptor], DEPTH[change.result]
    sharing_weight = ((100 - first) / 10) ** 1.4
    total = 18 * ((first + second) / 2) ** 1.1 + 12 * (100 - abs(first - second))
    return float(min(100, (total + sharing_weight * (100 if bridge else 0)) / (18 + 12 + sharing_weight)))
