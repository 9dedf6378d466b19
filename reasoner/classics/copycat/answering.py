"""Applying the translated rule to the target."""

from likewise.reasoner.classics.copycat import concepts
from likewise.reasoner.classics.copycat.concepts import Concept
from likewise.reasoner.classics.copycat.structures import Change, Group, Object
from likewise.reasoner.classics.copycat.workspace import Workspace


class Snag(Exception):
    """The rule asks the impossible of an object, such as the successor of z."""

    def __init__(self, culprit: Object) -> None:
        self.culprit = culprit


def apply(change: Change | None, workspace: Workspace) -> str:
    """Return the target as changed. It stays as it is if nothing in it fits the rule."""
    pieces = list(workspace.target.text)
    if change:
        for thing in _subjects(change, workspace):
            rewritten = _resized(thing, change) if change.facet == concepts.LENGTH else _relettered(thing, change)
            pieces[thing.start : thing.end + 1] = [rewritten, *[""] * (thing.width - 1)]
    return "".join(pieces)


def _subjects(change: Change, workspace: Workspace) -> list[Object]:
    candidates = [
        each for each in workspace.target.objects if each.descriptors[concepts.OBJECT_CATEGORY] == change.object_type
    ]
    subjects = [each for each in candidates if change.descriptor in each.descriptors.values()] or [
        each for each in candidates if _fits_unnoticed(each, change.descriptor)
    ]
    # Nested groups can share a descriptor. The one meant is the changed letter's partner, or else the outermost.
    bridge = workspace.changed.bridge if workspace.changed else None
    if bridge and bridge.target in subjects and concepts.CATEGORY[change.descriptor] == concepts.STRING_POSITION:
        return [bridge.target]
    return [each for each in subjects if not any(other is not each and other.covers(each) for other in subjects)]


def _fits_unnoticed(thing: Object, descriptor: Concept) -> bool:
    """Tell whether a descriptor is true of an object that no codelet has described so."""
    at_both_ends = thing.spans and descriptor in (concepts.LEFTMOST, concepts.RIGHTMOST)
    return at_both_ends or thing.discover(concepts.CATEGORY[descriptor]) == descriptor


def _step(thing: Object, start: Concept | None, relation: Concept) -> Concept:
    end = concepts.related(start, relation) if start else None
    if end is None:
        raise Snag(thing)
    return end


def _relettered(thing: Object, change: Change) -> str:
    if change.result in concepts.ALPHABET:
        return change.result * thing.width
    letters = thing.string.letters[thing.start : thing.end + 1]
    return "".join(_step(each, each.descriptors[concepts.LETTER_CATEGORY], change.result) for each in letters)


def _resized(thing: Object, change: Change) -> str:
    """Lengthen or shorten a group of letters, at the end that it reads towards."""
    if not isinstance(thing, Group) or any(isinstance(member, Group) for member in thing.members):
        raise Snag(thing)
    length = concepts.NUMBERS.index(_step(thing, concepts.number(thing.width), change.result)) + 1
    backwards = thing.pattern.direction == concepts.LEFT
    letters = [thing.string.text[thing.end if backwards else thing.start]]
    while len(letters) < length:
        letters.append(_step(thing, letters[-1], thing.pattern.type))
    return "".join(reversed(letters) if backwards else letters)
