"""Codelets that say which object of the target plays the part of which object of the initial string."""

from statistics import fmean

from likewise.reasoner.classics.copycat import concepts
from likewise.reasoner.classics.copycat.codelets.groups import erect
from likewise.reasoner.classics.copycat.mappings import Mapping, any_clash, mappings_between, slipped
from likewise.reasoner.classics.copycat.mind import Mind
from likewise.reasoner.classics.copycat.strength import beats, carries_over, survives_test
from likewise.reasoner.classics.copycat.structures import Bridge, Group, Object, Structure
from likewise.reasoner.classics.copycat.workspace import bridges_clash


def scout(mind: Mind) -> None:
    _consider(mind, mind.pick_across(mind.workspace.initial.objects), mind.pick_across(mind.workspace.target.objects))


def scout_important(mind: Mind) -> None:
    """Look for the counterpart of an important object, going by the slippages made so far."""
    sources = mind.workspace.initial.objects
    source = mind.temperature.pick(sources, [each.importance for each in sources])
    descriptors = mind.distinguishing(source)
    if not descriptors:
        return
    descriptor = mind.temperature.draw(descriptors, [concepts.DEPTH[each] for each in descriptors])
    wanted = slipped(descriptor, mind.workspace.slippages())
    if targets := [each for each in mind.workspace.target.objects if wanted in mind.relevant(each).values()]:
        _consider(mind, source, mind.pick_across(targets))


def _bridge(mind: Mind, source: Object, target: Object) -> Bridge:
    return Bridge(source, target, mappings_between(mind.relevant(source), target.descriptors))


def _consider(mind: Mind, source: Object, target: Object) -> None:
    if source.spans != target.spans:
        return
    bridge = _bridge(mind, source, target)
    if not any(mind.temperature.chance(mapping.slippability(mind.slipnet) / 100) for mapping in bridge.mappings):
        return
    distinguishing, reread = bridge.distinguishing(), None
    if isinstance(target, Group) and target.spans and _better_backwards(mind, distinguishing):
        bridge, reread = _bridge(mind, source, target.flipped()), target
        distinguishing = bridge.distinguishing()
    if distinguishing:
        _use_descriptors(mind, bridge)
        mind.post(fmean([mapping.strength(mind.slipnet) for mapping in distinguishing]), _test, bridge, reread)


def _better_backwards(mind: Mind, mappings: list[Mapping]) -> bool:
    return (
        concepts.OPPOSITE not in mind.slipnet.active
        and any(mapping.type == concepts.DIRECTION for mapping in mappings)
        and all(mapping.label == concepts.OPPOSITE for mapping in mappings)
    )


def _use_descriptors(mind: Mind, bridge: Bridge) -> None:
    for mapping in bridge.mappings:
        mind.slipnet.use(*mapping)


def _test(mind: Mind, bridge: Bridge, reread: Group | None) -> None:
    """`reread` is the standing group of which the bridge's target is the backward reading, if it is one."""
    if bridge.source.exists and (reread or bridge.target).exists and survives_test(mind, bridge):
        _use_descriptors(mind, bridge)
        mind.post(bridge.strength, _build, bridge, reread)


def _build(mind: Mind, bridge: Bridge, reread: Group | None) -> None:
    if not (bridge.source.exists and (reread or bridge.target).exists):
        return
    standing = bridge.source.bridge
    if standing and standing.target is bridge.target:
        standing.mappings += [mapping for mapping in bridge.mappings if mapping not in standing.mappings]
    else:
        if any(mapping.type not in mind.slipnet.active for mapping in bridge.mappings):
            return
        rivals = _rivals(mind, bridge) + ([(reread, (1, 1))] if reread else [])
        if not all(beats(mind, bridge, rival, odds) for rival, odds in rivals):
            return
        mind.workspace.demolish(*(rival for rival, _ in rivals))
        if reread and isinstance(bridge.target, Group):
            erect(mind, bridge.target)
        mind.workspace.build_bridge(bridge)
    mind.slipnet.use(*(mapping.label for mapping in bridge.mappings))


def _rivals(mind: Mind, bridge: Bridge) -> list[tuple[Structure, tuple[int, int]]]:
    """Return what cannot stand beside a bridge, each with the odds of the fight."""
    workspace = mind.workspace
    rivals: list[tuple[Structure, tuple[int, int]]] = [
        (other, (bridge.width, other.width))
        for other in workspace.bridges
        if bridges_clash(bridge, other)
        or _strays(other, bridge)
        or _strays(bridge, other)
        or _misses_end(other, bridge)
    ]
    ours, theirs = bridge.source.inward_bond(), bridge.target.inward_bond()
    if ours and theirs and ours.pattern.direction and theirs.pattern.direction:
        reading = Mapping(concepts.DIRECTION, ours.pattern.direction, theirs.pattern.direction)
        if any_clash([reading], bridge.mappings):
            rivals.append((theirs, (3, 2)))
            if group := theirs.group:
                rivals.append((group, (1, 1)))
    if bridge.source is workspace.changed and (rule := workspace.rule) and rule.change:
        descriptor = rule.change.descriptor
        mapped = any(mapping.source == descriptor for mapping in bridge.mappings)
        if not (mapped or carries_over(mind, descriptor, bridge.target)):
            rivals.append((rule, (1, 1)))
    return rivals


def _members(thing: Object) -> list[Object]:
    return thing.members if isinstance(thing, Group) else []


def _strays(part: Bridge, whole: Bridge) -> bool:
    """The members of a bridged group may be bridged only to the members of its partner."""
    return (part.source in _members(whole.source)) != (part.target in _members(whole.target))


def _misses_end(part: Bridge, whole: Bridge) -> bool:
    """Where whole strings are matched by direction, each end must go to the end that the direction implies."""
    direction = next((mapping for mapping in whole.mappings if mapping.type == concepts.DIRECTION), None)
    if not (direction and whole.source.spans):
        return False
    sources, targets = _members(whole.source), _members(whole.target)[:: -1 if direction.slips else 1]
    return any(part.source is sources[end] and part.target is not targets[end] for end in (0, -1))
