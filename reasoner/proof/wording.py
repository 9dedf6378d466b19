"""The words for the terms in a proof: reasons, refusals and cautions.

Each function words the term of its own name, and takes that term's arguments.
"""

from collections.abc import Callable

from likewise.kb.display import number, shown
from likewise.kb.table import Attribute, Cell
from likewise.reasoner.prolog.terms import Term

_WORDINGS: dict[str, Callable[..., str]] = {}


def worded(term: Term) -> str:
    """Return a term in English.

    >>> worded(Term("alike", Term("value", "Ames"), "town", Term("learned", Term("varies")), "price"))
    'both have town Ames, and price depends on town'
    """
    return _WORDINGS[term.name](*term.arguments)


def _words(wording: Callable[..., str]) -> Callable[..., str]:
    _WORDINGS[wording.__name__.lstrip("_")] = wording
    return wording


# Reasons


@_words
def _alike(likeness: Term, label: str, tie: Term, quantity: str) -> str:
    how = {
        "band": "both are {1} in {0} among {2}",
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
def _determines(determinant: Attribute, value: Cell, quantity: Attribute) -> str:
    label = determinant.label
    return f"both have {label} {shown(determinant, value)}, and {label} determines {quantity.label} (stated)"


@_words
def _linked(path: list[Term], reached: int, uses: float, error: float, quantity: str) -> str:
    middle = f" (it is the middle one of {reached} such)" * (reached > 1)
    record = f"on {uses:.0f} known cases, this path erred in {quantity} {error:.0%} as much as guessing"
    return f"{_path(path)}{middle}; {record}"


def _path(path: list[Term]) -> str:
    match [(step.name, *step.arguments) for step in path]:
        case [("forward", relation)]:
            return f"it is the target's {relation}"
        case [("backward", relation)]:
            return f"the target is its {relation}"
        case [("forward", relation), (_, hub), ("backward", back)] if back == relation:
            return f"both have {relation} {hub}"
        case [("backward", relation), (_, hub), ("forward", back)] if back == relation:
            return f"both are {relation} of {hub}"
        case [_, (_, hub), _]:
            return f"{_link(path[0], 'the target', hub)}, and {_link(path[2], hub, 'this case')}"
    return "it is another quantity of the target itself"


def _link(step: Term, start: str, end: str) -> str:
    subject, value = (start, end) if step.name == "forward" else (end, start)
    return f"{subject} has {step.arguments[0]} {value}"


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
def _by_calendar(parts: list[str], day: str) -> str:
    listed = " and ".join([", ".join(parts[:-1]), parts[-1]] if parts[1:] else parts)
    return f"counting {listed}{f' (the target: {day})' if day else ''}"


# Refusals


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
def _not_positive() -> str:
    return "its value is not positive, unlike nearly all others"


# Cautions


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
    hint = f' Did you mean "{near}"?' if near else ""
    return f'No known case has {attribute.name} "{value}", so it counts as unknown.{hint}'


@_words
def _too_few_for_level(count: int, level: float, supported: float) -> str:
    most = number(100 * supported, 1 if count < 100 else 2)
    return f"{count} cases cannot support a {100 * level:g}% range; they support {most}% at most."


@_words
def _set_aside(quantity: Attribute, count: int) -> str:
    return f"{quantity.name} is positive but for {count} of the cases, which were not used as analogs."


@_words
def _uninformative(attribute: Attribute, quantity: Attribute) -> str:
    return f"{attribute.name} was not used: the known cases do not show that it bears on {quantity.name}."


@_words
def _forbidden(attribute: Attribute) -> str:
    return f"{attribute.name} was not used: the ontology forbids it."


@_words
def _determinants_disagree(determinant: Attribute, quantity: Attribute) -> str:
    return f"{determinant.label} is stated to determine {quantity.label}, but these cases disagree."


@_words
def _reading_note(text: str) -> str:
    return text
