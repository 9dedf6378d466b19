"""The words for the terms in a proof: reasons, refusals and cautions.

Each function words the term of its own name, and takes that term's arguments.
"""

import re
from collections.abc import Callable
from math import expm1

from likewise.kb.cautions import advising
from likewise.kb.display import counted, decimals_for, first_of, in_a_list, number, percentage, shown
from likewise.kb.table import Attribute, Cell
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.similarity.place import whereabouts

FAR = "even the best analogs are far"
KEEP = "give --keep ID or --keep all"
# What is said of one value that is set aside, and of several.
_SET_ASIDE = {
    "nominal": ("looks nominal", "look nominal"),
    "placeholder": ("looks like a placeholder", "look like placeholders"),
    "absurd": ("is absurdly far from all others", "are absurdly far from all others"),
    "impossible": ("lies outside its stated limits", "lie outside its stated limits"),
    "stray": ("is not positive, unlike nearly all others", "are not positive, unlike nearly all others"),
}
_IF_DISTINCT = "If they are distinct, give --keep copies."
_IF_UNKNOWN = "If that would not be known in advance, leave it out with --ignore."

AS_THE_TARGET = "like the target, "
_OF_EACH = {"are": "is", "have": "has", "lie": "lies", "fall": "falls", "share": "has"}
_BOTH = re.compile(rf"^(in .+? )?both ({'|'.join(_OF_EACH)})\b")

_WORDINGS: dict[str, Callable[..., str]] = {}


def worded(term: Term) -> str:
    """Return a term in English.

    >>> worded(Term("alike", Term("value", "Ames"), "town", Term("learned", Term("varies")), "price"))
    'both have town Ames, and price depends on town'
    """
    return _WORDINGS[term.name](*term.arguments)


def of_each(reason: str, count: int) -> str:
    """Word a reason, which speaks of the target and one analog, for so many analogs.

    >>> of_each("both are High in area", 5)
    'like the target, each is High in area'
    """
    each = "each" if count > 1 else "it"
    text = _BOTH.sub(lambda found: f"{AS_THE_TARGET}{found[1] or ''}{each} {_OF_EACH[found[2]]}", reason)
    return re.sub(r"^it\b", each, text)


def name_of(label: str) -> str:
    return f"case {label}" if label.isdecimal() else label


def _words(wording: Callable[..., str]) -> Callable[..., str]:
    _WORDINGS[wording.__name__.lstrip("_")] = wording
    return wording


# Reasons


@_words
def _alike(likeness: Term, label: str, tie: Term, quantity: str) -> str:
    how = {
        "band": "both are {1} in {0} among {2}",
        "placed": "the target is {1} in {0} among {2}, as the analog is {3}",
        "stretch": "in {0} both lie {1}",
        "value": "both have {0} {1}",
        "close": "both are close in {0}",
        "weekday": "both fall on a {1}",
        "holiday": "both fall on the {1}",
        "season": "both fall at the same time of year",
        "hour": "both fall at the same time of day",
    }[likeness.name].format(label, *likeness.arguments)
    way = {"rises": "rises with", "falls": "falls with", "varies": "depends on"}[tie.arguments[0].name]
    return f"{how}, and {quantity} {way} {label}{' (stated)' * (tie.name == 'stated')}"


@_words
def _shared(fact: Term) -> str:
    return f"both share the structure {_cycl(fact)}"


@_words
def _shared_shape(shape: str) -> str:
    return f"both have facts like {shape}"


def _cycl(expression: Term | str) -> str:
    if not isinstance(expression, Term):
        return expression
    predicate, arguments, _ = expression.arguments
    return f"({' '.join([predicate, *map(_cycl, arguments)])})"


@_words
def _pinned() -> str:
    return "it was pinned"


@_words
def _chosen() -> str:
    return "it was chosen"


@_words
def _near(kilometres: float, bearing: float, in_miles: bool, quantity: Attribute) -> str:
    return (
        f"it lies {whereabouts(kilometres, bearing, in_miles)} from the target, and {quantity.label} depends on place"
    )


@_words
def _determines(determinant: Attribute, value: Cell, quantity: Attribute) -> str:
    label = determinant.label
    return f"both have {label} {shown(determinant, value)}, and {label} determines {quantity.label} (stated)"


@_words
def _always_zero(attribute: Attribute, value: Cell, quantity: Attribute, count: int) -> str:
    such = "the one such case has" if count == 1 else f"all {count:,} such cases have"
    return f"both have {attribute.label} {shown(attribute, value)}, and {such} {quantity.label} 0"


@_words
def _linked(path: list[Term], reached: int, uses: float, error: float, quantity: str) -> str:
    middle = f" (it is the middle one of {reached} such)" * (reached > 1)
    record = f"on {counted(round(uses), 'known case')}, this path erred in {quantity} {error:.0%} as much as guessing"
    return f"{_path(path)}{middle}; {record}"


@_words
def _path(path: list[Term]) -> str:
    """Arrows point from subject to value, so a property reads as well whether it is named by a noun or a verb."""
    if not path:
        return "it is another quantity of the target itself"
    arrows = {"forward": "→ {} →", "backward": "← {} ←"}
    return " ".join(["target", *(arrows.get(step.name, "{}").format(*step.arguments) for step in path), "this case"])


@_words
def _active(activation: float, base: float, spreading: float, mismatch: float, noise: float) -> str:
    others = (("base level", base), ("spreading", spreading), ("noise", noise))
    listed = "".join(f", {name} {size:.3f}" for name, size in others if size)
    return f"its activation is {activation:.3f}, from a mismatch of {mismatch:.3f}{listed}"


@_words
def _proportion(pair: Term, dissimilarity: float) -> str:
    stands = (
        "it is to the target as {} ({}) is to {} ({})" if pair.arguments else "it is close to the target as it stands"
    )
    return f"{stands.format(*pair.arguments)}, with dissimilarity {dissimilarity:.3f}"


# Contexts of adjustments


@_words
def _among_level(attribute: Attribute, level: str) -> str:
    return f"among cases {level} in {attribute.label}"


@_words
def _among_value(attribute: Attribute, value: Cell) -> str:
    return f"among cases with {attribute.label} {shown(attribute, value)}"


@_words
def _by_words(words: list[tuple[str, float]], multiplying: bool) -> str:
    def worth(effect: float) -> str:
        return (
            percentage(expm1(effect), signed=True)
            if multiplying
            else f"{'+' * (effect > 0)}{number(effect, decimals_for(abs(effect)))}"
        )

    return "counting the words " + ", ".join(f'"{word}" ({worth(effect)})' for word, effect in words)


@_words
def _by_calendar(parts: list[str], day: str) -> str:
    return f"counting {in_a_list(parts)}{f' (the target: {day})' if day else ''}"


@_words
def _by_index(source: str | None, level: float, base_year: int | None) -> str:
    when = f"in {base_year}" if base_year else "at the target's date"
    return f"by the index {f'in {source}' if source else 'that the cases yield'}, {level:,.1f} {when}"


# Refusals


@_words
def _later(time: Attribute, as_of: float) -> str:
    return f"its {time.label} is later than {shown(time, as_of)}"


@_words
def _undated(time: Attribute) -> str:
    return f"its {time.label} is unknown"


@_words
def _not_indexed(time: Attribute) -> str:
    return f"the index does not cover its {time.label}"


@_words
def _own_record() -> str:
    return "it records the target itself"


@_words
def _not_chosen() -> str:
    return "it is not among the analogs that were chosen"


@_words
def _nothing_in_common() -> str:
    return "it is like the target in nothing that is known of both"


@_words
def _unsupported(quantity: str) -> str:
    return f"it is like the target in nothing that {quantity} is stated to depend on"


@_words
def _counterpart_lacks_value(entity: str, quantity: str) -> str:
    return f"the target maps to {entity}, whose {quantity} is unknown"


@_words
def _untried(path: list[Term]) -> str:
    return f"{_path(path)}, but too few known cases have such a link to learn from"


@_words
def _misleading(path: list[Term]) -> str:
    return f"{_path(path)}, but on the known cases that path did little or no better than guessing"


@_words
def _dropped() -> str:
    return "it was dropped"


@_words
def _excluded(rule: str) -> str:
    return f'the rule "{rule}" excludes it'


@_words
def _is_target() -> str:
    return "it is the target itself"


@_words
def _lacks_value(quantity: Attribute) -> str:
    return f"its {quantity.label} is unknown"


@_words
def _other_sort() -> str:
    return "it is of another sort than the target, and not linked to it"


@_words
def _is_a_copy() -> str:
    return "it records the same case as the target"


@_words
def _of_a_zero_class(quantity: Attribute) -> str:
    return f"it is of a kind whose {quantity.label} is always 0, unlike the target"


@_words
def _was_set_aside(kind: str) -> str:
    return "it repeats another row" if kind == "repeat" else f"its value {_SET_ASIDE[kind][0]}"


# Cautions. One that says what to do keeps that apart, by `advising`.


def _did_you_mean(near: str | None) -> str:
    return f'Did you mean "{near}"?' if near else ""


@_words
def _no_analog(quantity: Attribute) -> str:
    return (
        f"No case that may be used is like the target in any known attribute. This is only the typical {quantity.name}."
    )


@_words
def _no_bearing(quantity: Attribute) -> str:
    name = quantity.name
    return f"Nothing that is known of the target is shown to bear on {name}. This is only the typical {name}."


@_words
def _nothing_recalled(limit: str, quantity: Attribute) -> str:
    return f"Nothing is recalled: activation is below the {limit}. This is only the typical {quantity.name}."


@_words
def _outside_range(attribute: Attribute, value: float, low: float, high: float) -> str:
    known = f"{shown(attribute, low, unit=False)} to {shown(attribute, high)}"
    return f"{attribute.name} is {shown(attribute, value)}, outside the range of the known cases ({known})."


@_words
def _unseen_name(attribute: Attribute, value: str, near: str | None) -> str:
    hint = _did_you_mean(near)
    return advising(f'No known case has {attribute.name} "{value}", so it counts as unknown.', hint)


@_words
def _too_few_for_level(count: int, level: float, supported: float) -> str:
    they = "it supports" if count == 1 else "they support"
    most = number(100 * supported, 1 if count < 100 else 2)
    return f"{counted(count, 'case')} cannot support a {100 * level:g}% range; {they} {most}% at most."


@_words
def _set_aside(quantity: Attribute, kind: str, count: int, first: list[tuple[str, float]]) -> str:
    one, many = _SET_ASIDE[kind]
    what = (
        f"1 value of {quantity.name} {one}, and was"
        if count == 1
        else f"{count:,} values of {quantity.name} {many}, and were"
    )
    listed = ", ".join(f"{name_of(label)} ({shown(quantity, value)})" for label, value in first)
    remedy = "" if kind == "impossible" else f"If real, {KEEP}."
    return advising(f"{what} set aside: {listed}{', …' if count > len(first) else '.'}", remedy)


@_words
def _copies_hidden(labels: list[str]) -> str:
    listed = some_of(labels, 5)
    found = f"The same case seems to be recorded again, as {listed}. That was hidden too."
    return advising(found, _IF_DISTINCT)


@_words
def _copies_together(rows: int, cases: int, first: list[str]) -> str:
    found = f"{rows:,} rows seem to be copies or close variants of only {counted(cases, 'case')}"
    done = "The rows of each were kept in one fold, and count once."
    return advising(f"{found}, such as {' and '.join(map(name_of, first))}. {done}", _IF_DISTINCT)


@_words
def _one_error(label: str, share: float, quantity: Attribute, known: float, estimated: float) -> str:
    figures = f"recorded as {shown(quantity, known)} and estimated as {shown(quantity, estimated)}"
    return f"{share:.0%} of all the error is that on {name_of(label)}, which is {figures}."


@_words
def _law_goes_on(quantity: Attribute, attribute: Attribute, power: float, slope: float, in_logarithms: bool) -> str:
    if not in_logarithms:
        through = "the logarithm of " if power == 0 else ""
        law = f"a straight line in {through}{attribute.name}{f' to the power {power:g}' * (power not in (0, 1))}"
    elif power:
        unit = "a year" if attribute.kind == "date" else f"for each 1 of {attribute.name}"
        law = f"{100 * expm1(min(slope, 700)):+.3g}% {unit}"
    else:
        law = f"{attribute.name} to the power {slope:.2f}"
    return f"{quantity.name} follows a law across the known cases ({law}). It is taken to go on, with a wider range."


@_words
def _cannot_answer(quantity: Attribute, attribute: Attribute) -> str:
    return (
        f"The library cannot answer: no law carries {quantity.name} to such a value of {attribute.name}. "
        "The figure is only that of the edge of the known cases."
    )


@_words
def _left_out_in_time(count: int, by_the_index: bool) -> str:
    cause = "the index has no level for" if by_the_index else "nothing gives"
    cases, dates = ("1 case was", "its date") if count == 1 else (f"{count:,} cases were", "their dates")
    return f"{cases} left out, since {cause} {dates}."


@_words
def _held_for_some(time: Attribute, last: float, count: int) -> str:
    return (
        f"The index ends at {shown(time, last)}. Its last level stands in for the later cases, which number {count:,}."
    )


@_words
def _index_held(time: Attribute, last: float) -> str:
    return f"The index ends at {shown(time, last)}. Its last level is taken to hold since."


@_words
def _index_beyond(time: Attribute, date: float, first: float, last: float) -> str:
    done = "The index is a forecast there, with a wider range" if date > last else "The index's first level is used"
    return (
        f"The cases run from {shown(time, first)} to {shown(time, last)}, and {shown(time, date)} is not near. {done}."
    )


@_words
def _few_pass(count: int) -> str:
    return f"{('No case passes', 'Only 1 case passes', f'Only {count} cases pass')[min(count, 2)]} the filters."


@_words
def _far() -> str:
    return f"{FAR.capitalize()}."


@_words
def _only_an_id(attributes: tuple[Attribute]) -> str:
    return advising(f'"{attributes[0].name}" is only an id: it names each case.', "Give it as --id, or --ignore it.")


@_words
def _gives_away(attributes: tuple[Attribute], quantity: Attribute) -> str:
    return advising(
        f'"{attributes[0].name}" may give the answer away: alone it all but fixes {quantity.name}.', _IF_UNKNOWN
    )


@_words
def _give_away_together(attributes: tuple[Attribute, ...], quantity: Attribute) -> str:
    listed = ", ".join(f'"{each.name}"' for each in attributes)
    return advising(
        f"{listed} may give the answer away: {quantity.name} is almost exactly a sum or product of them.", _IF_UNKNOWN
    )


@_words
def _pin_overrides(label: str, rule: str) -> str:
    return f'The pin of {name_of(label)} overrode the rule "{rule}", which excludes it.'


@_words
def _rule_contradicted(rule: str) -> str:
    return f'The known cases contradict the rule "{rule}": all the range that they give lies beyond it.'


@_words
def _formula_taken_as_exact(rule: str) -> str:
    return advising(
        f'The range has no width because the rule "{rule}" is taken as exact.', "Evaluate it on the known cases."
    )


@_words
def _law_taken_as_exact() -> str:
    return "The range has no width because too few known cases can test the law, and it is taken as exact."


def some_of(cases: list[str], most: int = 3) -> str:
    return first_of(list(map(name_of, cases[:most])), most, len(cases))


@_words
def _counted_once(parts: list[str], count: Attribute) -> str:
    return f"No {count.name} is given for {some_of(parts)}, so it is taken as 1."


@_words
def _in_no_whole(parts: list[str]) -> str:
    return advising(f"No sum has {some_of(parts)}, whose whole is no other case.", "Check the spelling.")


@_words
def _part_of_itself(parts: list[str]) -> str:
    return f"The parts form a circle through {some_of(parts)}. It was cut, so the sum cannot be trusted."


@_words
def _often_undefined(share: float) -> str:
    return f"The formula has no value for {share:.0%} of the draws of its terms. The range is that of the others."


@_words
def _rule_needs(rule: str, attribute: Attribute) -> str:
    return f'The rule "{rule}" needs the target\'s {attribute.name}, which is unknown, so it cannot do what it says.'


@_words
def _rule_names_no_value(line: int, attribute: Attribute, value: str) -> str:
    return f'No case has {attribute.name} "{value}", which line {line} of the rules names.'


@_words
def _rule_names_no_case(line: int, name: str) -> str:
    return f'There is no case "{name}", which line {line} of the rules names.'


@_words
def _rules_left_out(file: str, lacking: str) -> str:
    return f"The rules in {file} were not applied, since this library has no {lacking}."


@_words
def _rule_derives_other(name: str, quantity: Attribute) -> str:
    return f'The rules derive "{name}", and not {quantity.name}, so that formula was not used.'


@_words
def _uninformative(attribute: Attribute, quantity: Attribute) -> str:
    return f"{attribute.name} was not used: the known cases do not show that it bears on {quantity.name}."


@_words
def _forbidden(attribute: Attribute) -> str:
    return f"{attribute.name} was not used: the ontology forbids it."


@_words
def _overruled(attribute: Attribute, quantity: Attribute) -> str:
    return f"{attribute.name} was not used: an override denies that {quantity.name} depends on it."


@_words
def _unknown_context(quantity: Attribute, level: str, context: str, near: str | None) -> str:
    hint = _did_you_mean(near)
    return advising(
        f'{quantity.name} "{level}" was not used: no class or category of the cases is called "{context}".', hint
    )


@_words
def _misspelt_context(quantity: Attribute, context: str, near: str) -> str:
    return advising(
        f'What is stated of {quantity.name} among "{context}" was not used: no case is one.', _did_you_mean(near)
    )


@_words
def _context_taken_for_all(quantity: Attribute, context: str) -> str:
    return (
        f'No case is said to be among "{context}", so what is stated of {quantity.name} there is taken to hold of all.'
    )


@_words
def _qprop_contradicted(quantity: Attribute, influence: Attribute) -> str:
    return f"The cases go against the direction stated for {quantity.name} and {influence.name}, so that curve is flat."


@_words
def _rule_displaces(rule: str, override: str) -> str:
    return advising(
        f'The rule "{rule}" takes the place of the curve that the override {override} changes. '
        "That now only sways the choice of analogs and the range.",
        "Withdraw it.",
    )


@_words
def _no_such_level(quantity: Attribute, level: str, noun: str) -> str:
    return f'{quantity.name} "{level}" was not used: {noun} have too few different values of it to have that level.'


@_words
def _levels_conflict(quantity: Attribute, levels: str) -> str:
    return f"The levels of {quantity.name} were not used: no value is both {levels}."


@_words
def _level_contradicted(quantity: Attribute, levels: str) -> str:
    return f"The analogs contradict that {quantity.name} is {levels}: all the range that they give lies outside it."


@_words
def _determinants_disagree(determinant: Attribute, quantity: Attribute) -> str:
    return f"{determinant.label} is stated to determine {quantity.label}, but these cases disagree."


@_words
def _reading_note(text: str) -> str:
    return text
