"""Codelets that relate neighbours by sameness, successor or predecessor."""

from statistics import fmean

from likewise.reasoner.classics.copycat import concepts
from likewise.reasoner.classics.copycat.concepts import LEFT, RIGHT, Concept
from likewise.reasoner.classics.copycat.mappings import Mapping, any_clash
from likewise.reasoner.classics.copycat.mind import Mind
from likewise.reasoner.classics.copycat.strength import beats, survives_test
from likewise.reasoner.classics.copycat.structures import Bond, Bridge, Object, Pattern, String


def scout(mind: Mind) -> None:
    start = mind.pick_within(mind.workspace.objects())
    if bond := _bond_from(mind, start, start.neighbours(LEFT) + start.neighbours(RIGHT)):
        _propose(mind, bond)


def scout_for_type(mind: Mind, bond_type: Concept) -> None:
    start = pick_where_wanted(mind, bond_type)
    if bond := _bond_from(mind, start, start.neighbours(LEFT) + start.neighbours(RIGHT)):
        if bond.pattern.type != bond_type:
            bond.pattern = bond.pattern.flipped()
        if bond.pattern.type == bond_type:
            _propose(mind, bond)


def scout_for_direction(mind: Mind, direction: Concept) -> None:
    start = pick_where_wanted(mind, direction)
    if (bond := _bond_from(mind, start, start.neighbours(direction))) and bond.pattern.direction:
        _propose(mind, bond)


def pick_where_wanted(mind: Mind, concept: Concept) -> Object:
    """Pick an object, favouring the string that is unhappy or already has bonds of this type or direction."""
    strings = mind.workspace.strings
    return mind.pick_within(mind.temperature.draw(strings, [_want(each, concept) for each in strings]).objects)


def _want(string: String, concept: Concept) -> float:
    gaps = sum(not each.spans for each in string.objects) - 1
    relevance = 100 * sum(concept in bond.pattern for bond in string.bonds) / gaps if gaps > 0 else 0
    return relevance + fmean([each.inner_unhappiness for each in string.objects])


def _bond_from(mind: Mind, start: Object, neighbours: list[Object]) -> Bond | None:
    end = mind.neighbour(neighbours)
    if end is None:
        return None
    facets = [
        facet
        for facet in concepts.MEMBERS[concepts.BOND_FACET]
        if facet in start.descriptors and facet in end.descriptors
    ]
    if not facets:
        return None
    facet = facets[0]
    if len(facets) > 1:
        facet = mind.temperature.draw(facets, [_facet_support(mind, start.string, each) for each in facets])
    bond_type = concepts.relation(start.descriptors[facet], end.descriptors[facet])
    if bond_type is None:
        return None
    left, right, direction = (start, end, RIGHT) if start.start < end.start else (end, start, LEFT)
    return Bond(left, right, Pattern(bond_type, None if bond_type == concepts.SAMENESS else direction, facet))


def _facet_support(mind: Mind, string: String, facet: Concept) -> float:
    return mind.slipnet.activation[facet] + 100 * fmean([facet in each.descriptors for each in string.objects])


def _use_descriptors(mind: Mind, bond: Bond) -> None:
    facet = bond.pattern.facet
    mind.slipnet.use(facet, bond.left.descriptors[facet], bond.right.descriptors[facet])


def _propose(mind: Mind, bond: Bond) -> None:
    _use_descriptors(mind, bond)
    mind.post(mind.slipnet.bond_association(bond.pattern.type), _test, bond)


def _test(mind: Mind, bond: Bond) -> None:
    if survives_test(mind, bond):
        _use_descriptors(mind, bond)
        mind.post(bond.strength, _build, bond)


def _build(mind: Mind, bond: Bond) -> None:
    left, right = bond.left, bond.right
    if not (left.exists and right.exists):
        return
    rivals = list(dict.fromkeys(filter(None, (left.bonds.get(RIGHT), right.bonds.get(LEFT)))))
    if not any((rival.left, rival.right, rival.pattern) == (left, right, bond.pattern) for rival in rivals):
        groups = [rival.group for rival in rivals if rival.group]
        bridges = bridges_against(bond.pattern.direction, left, right)
        if not (
            all(beats(mind, bond, rival) for rival in rivals)
            and all(beats(mind, bond, group, (1, group.width)) for group in groups)
            and all(beats(mind, bond, bridge, (2, 3)) for bridge in bridges)
        ):
            return
        mind.workspace.demolish(*groups, *rivals, *bridges)
        mind.workspace.build_bond(bond)
    mind.slipnet.use(bond.pattern.type, bond.pattern.direction)


def bridges_against(direction: Concept | None, *objects: Object) -> list[Bridge]:
    """Return the bridges from end objects that rule out reading them in this direction.

    Leftmost may go to leftmost only if both strings read the same way, and to rightmost only if they do not.
    """
    found = []
    for thing in objects:
        if direction and (bridge := thing.bridge) and (thing.leftmost or thing.rightmost):
            facing = (bridge.target if bridge.source is thing else bridge.source).inward_bond()
            if facing and facing.pattern.direction:
                positions = [mapping for mapping in bridge.mappings if mapping.type == concepts.STRING_POSITION]
                if any_clash([Mapping(concepts.DIRECTION, direction, facing.pattern.direction)], positions):
                    found.append(bridge)
    return found
