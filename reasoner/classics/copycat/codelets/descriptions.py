"""Codelets that notice more about one object: its place in the alphabet, where it stands, or how long it is."""

from likewise.reasoner.classics.copycat.concepts import CATEGORY, LINKS, PROPERTY, Concept
from likewise.reasoner.classics.copycat.mind import Mind
from likewise.reasoner.classics.copycat.strength import description_strength
from likewise.reasoner.classics.copycat.structures import Object


def scout(mind: Mind) -> None:
    """Look for a property of a descriptor that an object already has."""
    thing = _pick(mind)
    descriptors = list(mind.relevant(thing).values())
    if not descriptors:
        return
    descriptor = mind.temperature.draw(descriptors, [mind.slipnet.activation[each] for each in descriptors])
    if (found := PROPERTY.get(descriptor)) and mind.temperature.chance(1 - LINKS[descriptor, found].length / 100):
        _propose(mind, thing, found)


def scout_for(mind: Mind, kind: Concept) -> None:
    thing = _pick(mind)
    if descriptor := thing.discover(kind):
        _propose(mind, thing, descriptor)


def _pick(mind: Mind) -> Object:
    objects = mind.workspace.objects()
    return mind.temperature.pick(objects, [(each.inner_salience + each.outer_salience) / 2 for each in objects])


def _propose(mind: Mind, thing: Object, descriptor: Concept) -> None:
    mind.slipnet.use(descriptor)
    mind.post(mind.slipnet.activation[CATEGORY[descriptor]], _test, thing, descriptor)


def _test(mind: Mind, thing: Object, descriptor: Concept) -> None:
    mind.slipnet.use(descriptor)
    strength = description_strength(mind, thing, CATEGORY[descriptor], descriptor)
    if mind.temperature.chance(strength / 100):
        mind.post(strength, _build, thing, descriptor)


def _build(mind: Mind, thing: Object, descriptor: Concept) -> None:
    if thing.exists:
        thing.descriptors[CATEGORY[descriptor]] = descriptor
        mind.slipnet.use(CATEGORY[descriptor], descriptor)
