"""Codelets that see a run of like bonds as one object."""

from likewise.reasoner.classics.copycat import concepts
from likewise.reasoner.classics.copycat.codelets.bonds import bridges_against, pick_where_wanted
from likewise.reasoner.classics.copycat.concepts import LEFT, LENGTH, RIGHT, Concept
from likewise.reasoner.classics.copycat.mind import Mind
from likewise.reasoner.classics.copycat.strength import assess, beats, group_support, like_groups, survives_test
from likewise.reasoner.classics.copycat.structures import Bond, Group, Object, Pattern

SIDES = LEFT, RIGHT


def scout_for_type(mind: Mind, bond_type: Concept) -> None:
    start = pick_where_wanted(mind, bond_type)
    if start.spans:
        return
    side = _side_to_scan(mind, start)
    bond = start.bonds.get(side)
    if bond and bond.pattern.type == bond_type:
        _propose(mind, _scan(start, side, bond.pattern, _reach(mind, start)), bond.pattern)
    elif not isinstance(start, Group):
        _consider_lone_letter(mind, start, bond_type)


def scout_for_direction(mind: Mind, direction: Concept) -> None:
    start = pick_where_wanted(mind, direction)
    side = _side_to_scan(mind, start)
    if (bond := start.bonds.get(side)) and bond.pattern.direction == direction:
        _propose(mind, _scan(start, side, bond.pattern, _reach(mind, start)), bond.pattern)


def scout_whole_string(mind: Mind) -> None:
    string = mind.temperature.any_of(mind.workspace.strings)
    starts = [each for each in string.objects if each.descriptors.get(concepts.STRING_POSITION) == concepts.LEFTMOST]
    if not starts:
        return
    start = mind.temperature.pick(starts, [each.importance for each in starts])
    if first := start.bonds.get(RIGHT):
        members = _scan(start, RIGHT, first.pattern, len(string.text))
        if members[-1].rightmost:
            _propose(mind, members, mind.temperature.any_of(members[:-1]).bonds[RIGHT].pattern)


def _side_to_scan(mind: Mind, start: Object) -> Concept:
    if start.leftmost or start.rightmost:
        return RIGHT if start.leftmost else LEFT
    return mind.temperature.draw(SIDES, [mind.slipnet.activation[side] for side in SIDES])


def _reach(mind: Mind, start: Object) -> int:
    """Choose how many bonds to follow at most, favouring many."""
    counts = range(1, len(start.string.text))
    return mind.temperature.draw(counts, [count**2 for count in counts])


def _scan(start: Object, side: Concept, pattern: Pattern, reach: int) -> list[Object]:
    """Follow bonds that fit a pattern, as they stand or read backwards. Return the objects from left to right."""
    members, fitting = [start], (pattern, pattern.flipped())
    while len(members) <= reach and (bond := members[-1].bonds.get(side)) and bond.pattern in fitting:
        members.append(bond.right if side == RIGHT else bond.left)
    return members if side == RIGHT else members[::-1]


def _consider_lone_letter(mind: Mind, letter: Object, bond_type: Concept) -> None:
    """A group of one makes sense only among like groups, and while lengths are in mind."""
    direction = None
    if bond_type != concepts.SAMENESS:
        groups = letter.string.groups
        direction = mind.temperature.draw(SIDES, [sum(side in each.pattern for each in groups) for side in SIDES])
    group = Group([letter], Pattern(bond_type, direction, concepts.LETTER_CATEGORY))
    if count := len(like_groups(group)):
        pressure = group_support(mind, group) / 100 * mind.slipnet.activation[LENGTH] / 100
        if mind.temperature.chance(pressure ** (4, 2, 1)[min(count, 3) - 1]):
            _propose(mind, group.members, group.pattern)


def _propose(mind: Mind, members: list[Object], pattern: Pattern) -> None:
    group = Group(members, pattern)
    length = concepts.number(len(members))
    if length and mind.temperature.chance(0.5 ** (len(members) ** 3 * (1 - mind.slipnet.activation[LENGTH] / 100))):
        group.descriptors[LENGTH] = length
    mind.slipnet.use(pattern.type, pattern.direction)
    mind.post(mind.slipnet.bond_association(pattern.type), _test, group)


def _test(mind: Mind, group: Group) -> None:
    if survives_test(mind, group):
        mind.slipnet.use(group.pattern.type, group.pattern.direction)
        mind.post(group.strength, _build, group)


def _build(mind: Mind, group: Group) -> None:
    standing = group.members[0].group
    if standing and (standing.members, standing.pattern) == (group.members, group.pattern):
        # Seeing a group again may describe it further, which brings the new type of description to mind.
        mind.slipnet.use(*(kind for kind in group.descriptors if kind not in standing.descriptors))
        standing.descriptors |= group.descriptors
        mind.slipnet.use(*standing.descriptors.values())
        return
    bonds, fitting = group.inner_bonds(), (group.pattern, group.pattern.flipped())
    if len(bonds) < len(group.members) - 1 or any(bond.pattern not in fitting for bond in bonds):
        return
    rivals = list(dict.fromkeys(member.group for member in group.members if member.group))
    bridges = bridges_against(group.pattern.direction, *group.members)
    if (
        all(beats(mind, group, bond, (group.width, 1)) for bond in bonds if bond.pattern != group.pattern)
        and all(beats(mind, group, rival, _odds(group, rival)) for rival in rivals)
        and all(beats(mind, group, bridge) for bridge in bridges)
    ):
        mind.workspace.demolish(*rivals, *bridges)
        erect(mind, group)


def _odds(group: Group, rival: Group) -> tuple[int, int]:
    return (len(group.members), len(rival.members)) if group.pattern.like(rival.pattern) else (1, 1)


def erect(mind: Mind, group: Group) -> None:
    """Build a group whose rivals are gone, turning round any of its bonds that read the other way."""
    for bond in group.inner_bonds():
        if bond.pattern != group.pattern:
            turned = Bond(bond.left, bond.right, group.pattern)
            mind.workspace.demolish(bond)
            mind.workspace.build_bond(turned)
            mind.slipnet.use(group.pattern.type, group.pattern.direction)
            assess(mind, turned)
    mind.workspace.build_group(group)
    mind.slipnet.use(*group.descriptors.values())
