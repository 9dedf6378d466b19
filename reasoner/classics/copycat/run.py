"""One run, from the first codelet to an answer."""

from collections.abc import Hashable
from dataclasses import dataclass

from likewise.reasoner.classics.copycat.answering import Snag, apply
from likewise.reasoner.classics.copycat.attention import temperature_of, weigh_objects
from likewise.reasoner.classics.copycat.codelets.posting import post_opening, post_scouts
from likewise.reasoner.classics.copycat.codelets.rules import slippages_for_rule
from likewise.reasoner.classics.copycat.concepts import LETTER_CATEGORY, OBJECT_CATEGORY, STRING_POSITION
from likewise.reasoner.classics.copycat.mind import Mind
from likewise.reasoner.classics.copycat.strength import assess
from likewise.reasoner.classics.copycat.structures import Bridge, Group, Object, Rule
from likewise.reasoner.classics.copycat.temperature import HOTTEST
from likewise.reasoner.classics.copycat.workspace import Workspace, forward_slippages

CODELETS_PER_UPDATE = 15
OPENING_CONCEPTS = LETTER_CATEGORY, STRING_POSITION
OPENING_CODELETS = 750
MOST_CODELETS = 20_000


@dataclass(frozen=True, slots=True)
class Run:
    """How one run ended.

    Parameters
    ----------
    answer : str or None
        None if the run gave up.
    temperature : float
        The final temperature, from 0 to 100. The lower, the more coherent the reading behind the answer.
    codelets : int
        How many codelets ran.
    rule, translated_rule : str
        The change in English, as seen in the initial string and as applied to the target. A run that gave up has an
        empty `translated_rule`, and an empty `rule` too if it held none.
    slippages : tuple of str
        The concepts that became others on the way to the target, such as "rightmost -> leftmost".
    """

    answer: str | None
    temperature: float
    codelets: int
    rule: str
    translated_rule: str
    slippages: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Impasse:
    """A snag not yet got past: the object at fault, and the structures that led to it."""

    culprit: Object
    known: frozenset[Hashable]


def run(initial: str, modified: str, target: str, seed: int) -> Run:
    mind = Mind(Workspace(initial, modified, target), seed)
    coderack, impasse = mind.coderack, None
    _wake(mind)
    while coderack.time < MOST_CODELETS:
        if not coderack:
            post_opening(mind)
        coderack.take()()
        if mind.translated:
            try:
                return _ending(mind, apply(mind.translated.change, mind.workspace))
            except Snag as snag:
                impasse = _update(mind, _hit_snag(mind, snag.culprit, impasse))
        if coderack.time == OPENING_CODELETS:
            mind.slipnet.release(OPENING_CONCEPTS)
        if coderack.time % CODELETS_PER_UPDATE == 0:
            impasse = _update(mind, impasse)
    return _ending(mind, None)


def _wake(mind: Mind) -> None:
    mind.slipnet.hold(OPENING_CONCEPTS)
    for letter in mind.workspace.objects():
        mind.slipnet.use(*letter.descriptors.values())
        if letter.spans:  # A lone letter can only be matched by asking what kind of object it is.
            mind.slipnet.use(OBJECT_CATEGORY)
    mind.slipnet.update()
    weigh_objects(mind)


def _reassess(mind: Mind) -> None:
    for structure in mind.workspace.structures():
        assess(mind, structure)
    weigh_objects(mind)


def _update(mind: Mind, impasse: _Impasse | None) -> _Impasse | None:
    """Take stock, post scouts and spread activation. Return the impasse if it still holds."""
    _reassess(mind)
    if impasse:
        fresh = [strength for key, strength in _readings(mind.workspace).items() if key not in impasse.known]
        if mind.temperature.flip(max(fresh, default=0) / 100):
            mind.slipnet.release(impasse.culprit.descriptors.values())
            impasse = None
    if impasse:
        impasse.culprit.inner_salience = impasse.culprit.outer_salience = 100
    else:
        mind.temperature.value = temperature_of(mind.workspace)
    post_scouts(mind)
    mind.slipnet.update()
    return impasse


def _hit_snag(mind: Mind, culprit: Object, earlier: _Impasse | None) -> _Impasse:
    if earlier:
        mind.slipnet.release(earlier.culprit.descriptors.values())
    mind.slipnet.hold(culprit.descriptors.values())
    mind.translated = None
    mind.temperature.value = HOTTEST
    mind.coderack.clear()
    post_opening(mind)
    return _Impasse(culprit, frozenset(_readings(mind.workspace)))


def _readings(workspace: Workspace) -> dict[Hashable, float]:
    """Key the strengths of groups, bridges and the rule by what they say, so that a rebuilt one is nothing new."""
    readings: dict[Hashable, float] = {}
    for structure in workspace.structures():
        match structure:
            case Group():
                readings[structure.string, structure.start, structure.end, structure.pattern] = structure.strength
            case Bridge(source, target):
                readings[source.start, source.end, target.start, target.end] = structure.strength
            case Rule(change):
                readings[change] = structure.strength
    return readings


def _ending(mind: Mind, answer: str | None) -> Run:
    _reassess(mind)
    workspace = mind.workspace
    return Run(
        answer,
        temperature_of(workspace),
        mind.coderack.time,
        str(workspace.rule or ""),
        str(mind.translated or ""),
        _slippages_in_words(workspace),
    )


def _slippages_in_words(workspace: Workspace) -> tuple[str, ...]:
    """A slippage that is only another's reverse is left out, unless the rule depends on it."""
    forward = [each for bridge in workspace.bridges for each in forward_slippages(bridge)]
    terms = workspace.rule.change.terms if workspace.rule and workspace.rule.change else ()
    return tuple(str(each) for each in slippages_for_rule(workspace) if each in forward or each.source in terms)
