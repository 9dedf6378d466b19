"""Which objects matter, which are poorly accounted for, and the temperature that follows."""

from typing import NamedTuple

from likewise.reasoner.classics.copycat.mind import Mind
from likewise.reasoner.classics.copycat.structures import Object
from likewise.reasoner.classics.copycat.workspace import Workspace


class Unhappiness(NamedTuple):
    """How much of the workspace lacks structure: within strings, between them, and on the whole."""

    inner: float
    outer: float
    total: float


def weigh_objects(mind: Mind) -> None:
    """Bring every object's importance, unhappiness and salience up to date."""
    for string in mind.workspace.strings:
        importances = [_raw_importance(mind, each) for each in string.objects]
        total = sum(importances)
        for each, importance in zip(string.objects, importances, strict=True):
            each.importance = 100 * importance / total if total else 0
            each.inner_unhappiness = 100 - _inner_happiness(each)
            each.outer_unhappiness = 100 - (each.bridge.strength if each.bridge else 0)
            each.inner_salience = 0.2 * each.importance + 0.8 * each.inner_unhappiness
            each.outer_salience = 0.8 * each.importance + 0.2 * each.outer_unhappiness


def unhappiness_of(workspace: Workspace) -> Unhappiness:
    objects = workspace.objects()
    inner = sum(each.importance * each.inner_unhappiness for each in objects) / 200
    outer = sum(each.importance * each.outer_unhappiness for each in objects) / 200
    return Unhappiness(min(100, inner), min(100, outer), min(100, (inner + outer) / 2))


def temperature_of(workspace: Workspace) -> float:
    rule_strength = workspace.rule.strength if workspace.rule else 0
    return 0.8 * unhappiness_of(workspace).total + 0.2 * (100 - rule_strength)


def _raw_importance(mind: Mind, thing: Object) -> float:
    activation = mind.slipnet.activation
    importance = min(300, sum([activation[descriptor] for descriptor in mind.relevant(thing).values()]))
    return importance * (2 if thing is mind.workspace.changed else 1) * (2 / 3 if thing.group else 1)


def _inner_happiness(thing: Object) -> float:
    if thing.spans:
        return 100
    if thing.group:
        return thing.group.strength
    return sum(bond.strength for bond in thing.bonds.values()) / (3 if thing.leftmost or thing.rightmost else 6)
