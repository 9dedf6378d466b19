"""Codelets that find the change, word it as a rule, and translate the rule for the target."""

from math import sqrt

from likewise.reasoner.classics.copycat import concepts
from likewise.reasoner.classics.copycat.concepts import DEPTH, Concept
from likewise.reasoner.classics.copycat.mappings import Mapping, slipped
from likewise.reasoner.classics.copycat.mind import Mind
from likewise.reasoner.classics.copycat.strength import beats, survives_test
from likewise.reasoner.classics.copycat.structures import Change, Rule
from likewise.reasoner.classics.copycat.workspace import Workspace, slippages_of

CUTOFFS = range(10, 101, 10)


def find_replacement(mind: Mind) -> None:
    workspace = mind.workspace
    letter = mind.temperature.any_of(workspace.initial.letters)
    if letter in workspace.unreplaced:
        workspace.unreplaced.remove(letter)
        if workspace.initial.text[letter.start] != workspace.modified[letter.start]:
            workspace.changed = letter


def scout(mind: Mind) -> None:
    workspace, changed = mind.workspace, mind.workspace.changed
    if workspace.unreplaced:
        return
    if changed is None:
        mind.post(100, _test, Rule(None))
        return
    descriptors = mind.distinguishing(changed)
    if changed.bridge:
        slippages, shared = slippages_of(changed.bridge), mind.relevant(changed.bridge.target).values()
        descriptors = [each for each in descriptors if slipped(each, slippages) in shared]
    if not descriptors:
        return
    descriptor = _pick_by_depth(mind, descriptors)
    old, new = workspace.initial.text[changed.start], workspace.modified[changed.start]
    relation = concepts.relation(old, new)
    # "Replace c by its successor" is only a long way to say "replace c by d".
    result = _pick_by_depth(mind, [relation, new]) if relation and descriptor != old else new
    rule = Rule(Change(concepts.LETTER_CATEGORY, descriptor, concepts.LETTER, result))
    mind.post(100 * sqrt((DEPTH[descriptor] + DEPTH[result]) / 200), _test, rule)


def _pick_by_depth(mind: Mind, options: list[Concept]) -> Concept:
    return mind.temperature.pick(options, [DEPTH[each] for each in options])


def _test(mind: Mind, rule: Rule) -> None:
    if survives_test(mind, rule):
        mind.post(rule.strength, _build, rule)


def _build(mind: Mind, rule: Rule) -> None:
    standing = mind.workspace.rule
    if standing != rule:
        if standing and not beats(mind, rule, standing):
            return
        mind.workspace.rule = rule
    if rule.change:
        mind.slipnet.use(rule.change.descriptor, rule.change.result)


def translate(mind: Mind) -> None:
    """Carry the rule over to the target, if it is cool enough to stop looking."""
    rule = mind.workspace.rule
    if rule is None:
        return
    if rule.change is None:
        mind.translated = rule
    elif mind.temperature.value <= _cutoff(mind):
        slippages = slippages_for_rule(mind.workspace)
        mind.translated = Rule(Change(*(slipped(term, slippages) for term in rule.change.terms)))


def slippages_for_rule(workspace: Workspace) -> list[Mapping]:
    """Return the bridges' slippages, but for those that the changed letter's own bridge contradicts."""
    bridge = workspace.changed.bridge if workspace.changed else None
    own = {mapping.source: mapping.target for mapping in bridge.mappings} if bridge else {}
    return [each for each in workspace.slippages() if own.get(each.source, each.target) == each.target]


def _cutoff(mind: Mind) -> int:
    """The more bonds there are, the more order there is to find, and the cooler an answer must be."""
    gaps = sum(len(string.text) - 1 for string in mind.workspace.strings)
    fifths_bonded = min(4, 5 * len(mind.workspace.bonds()) // gaps) if gaps else 4
    peak = 60 - 10 * fifths_bonded
    return mind.temperature.draw(CUTOFFS, [{0: 150, 10: 5, 20: 2}.get(abs(each - peak), 1) for each in CUTOFFS])
