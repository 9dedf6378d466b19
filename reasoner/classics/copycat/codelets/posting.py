"""Which scouts join the coderack: from below as the workspace needs them, and from above for active concepts."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from likewise.reasoner.classics.copycat import concepts
from likewise.reasoner.classics.copycat.attention import unhappiness_of
from likewise.reasoner.classics.copycat.codelets import bonds, breaker, bridges, descriptions, groups, rules
from likewise.reasoner.classics.copycat.mind import Mind
from likewise.reasoner.classics.copycat.slipnet import HALF_ACTIVE
from likewise.reasoner.classics.copycat.strength import weakness

# Urgencies that fall in bins 1, 2, 3 and 5.
IDLE, OPENING, ROUTINE, PRESSING = 0, 15, 30, 60


class _Demand(NamedTuple):
    """How likely a family's scouts are to be posted, and how many at a time."""

    probability: float
    how_many: Callable[[], int]


def post_opening(mind: Mind) -> None:
    for _ in range(2 * len(mind.workspace.objects())):
        for scout in (bonds.scout, rules.find_replacement, bridges.scout):
            mind.post(OPENING, scout)


def post_scouts(mind: Mind) -> None:
    workspace, temperature = mind.workspace, mind.temperature

    def one_to_three(in_need: int) -> int:
        return 1 if in_need < temperature.roughly(2) else 2 if in_need < temperature.roughly(4) else 3

    def post(demand: _Demand, urgency: float, *scouts: Callable[..., None], about: tuple[str, ...] = ()) -> None:
        if temperature.flip(demand.probability):
            for scout in scouts * demand.how_many():
                mind.post(urgency, scout, *about)

    unhappiness, objects = unhappiness_of(workspace), workspace.objects()
    ungrouped = [each for each in objects if not (each.spans or each.group)]
    unbonded = sum(len(each.bonds) < (1 if each.leftmost or each.rightmost else 2) for each in ungrouped)
    unbridged = sum(each.bridge is None for each in objects)
    describing = _Demand((temperature.value / 100) ** 2, lambda: 1)
    bonding = _Demand(unhappiness.inner / 100, partial(one_to_three, unbonded))
    grouping = _Demand(unhappiness.inner / 100 if workspace.bonds() else 0, partial(one_to_three, len(ungrouped)))
    bridging = _Demand(unhappiness.outer / 100, partial(one_to_three, unbridged))
    replacing = _Demand(bool(workspace.unreplaced), partial(one_to_three, len(workspace.unreplaced)))
    ruling = _Demand(weakness(workspace.rule) / 100 if workspace.rule else 1, lambda: 2)

    post(describing, ROUTINE, descriptions.scout)
    post(bonding, ROUTINE, bonds.scout)
    post(grouping, ROUTINE, groups.scout_whole_string)
    post(replacing, ROUTINE, rules.find_replacement)
    post(bridging, ROUTINE, bridges.scout, bridges.scout_important)
    post(ruling, ROUTINE, rules.scout)
    if workspace.rule:
        mind.post(ROUTINE if temperature.value > 25 else PRESSING, rules.translate)
    mind.post(IDLE, breaker.break_something)

    def post_for(concept: str, demand: _Demand, scout: Callable[[Mind, str], None], sought: str) -> None:
        if (activation := mind.slipnet.activation[concept]) >= HALF_ACTIVE:
            post(demand, activation * concepts.DEPTH[concept] / 100, scout, about=(sought,))

    for direction in concepts.MEMBERS[concepts.DIRECTION]:
        post_for(direction, bonding, bonds.scout_for_direction, direction)
        post_for(direction, grouping, groups.scout_for_direction, direction)
    for bond_type, group_type in concepts.GROUP_TYPE.items():
        post_for(bond_type, bonding, bonds.scout_for_type, bond_type)
        post_for(group_type, grouping, groups.scout_for_type, bond_type)
    for kind in (concepts.STRING_POSITION, concepts.ALPHABET_POSITION, concepts.LENGTH):
        post_for(kind, describing, descriptions.scout_for, kind)
