"""Terms that a user types: a number, a range such as `15 to 25 km`, or a low, a likely and a high value."""

from math import isfinite, sqrt

from likewise.kb.display import number
from likewise.kb.errors import LikewiseError
from likewise.kb.names import data_iri
from likewise.kb.read.numbers import scaled
from likewise.kb.read.typed_terms import Amounts
from likewise.kb.table import Attribute
from likewise.reasoner.formulas.units import Unit
from likewise.reasoner.proof.spread import Spread
from likewise.reasoner.proof.tree import Conclusion, Typed

# A typed range holds this share of the outcomes, whatever level the answer is asked at.
LEVEL = 0.9


def in_unit_of(name: str, stated: Amounts, attribute: Attribute) -> Amounts:
    """Return amounts in an attribute's unit. Those without a unit or a multiplier are taken to be in it."""
    (ours, our_size), (theirs, their_size) = Unit.of(attribute.unit), Unit.of(stated.unit)
    if stated.unit is None:
        return Amounts(tuple(scaled(each, -round(ours.exponent) * stated.multiplied) for each in stated.values))
    if (factor := theirs.factor_to(ours)) is None:
        own = f"is in {attribute.unit}" if attribute.unit else "has no unit"
        raise LikewiseError(f"{name} {own}, so it cannot be set in {stated.unit}. Give the number in its own terms.")
    return Amounts(tuple(each * factor * their_size / our_size for each in stated.values))


def typed_term(name: str, stated: Amounts, level: float) -> Conclusion:
    """Return a typed term as a conclusion with its range at `level`."""
    values = stated.values
    if len(values) not in (1, 2, 3) or list(values) != sorted(values) or not all(map(isfinite, values)):
        raise LikewiseError(
            f"{name} needs one number, or its low and high, or its low, likely and high, in rising order."
        )
    low, high = values[0], values[-1]
    likely = values[1] if len(values) == 3 else sqrt(low) * sqrt(high) if 0 < low < high else (low + high) / 2
    # What is typed as starting at zero does not go below it.
    spread = Spread.through(low, likely, high, LEVEL, (0.0 if low >= 0 else -float("inf"), float("inf")))
    ends = (low, high) if level == LEVEL else (spread.at((1 - level) / 2), spread.at((1 + level) / 2))
    proof = Typed(value=likely, low=ends[0], high=ends[1], typed=values, likely=spread)
    return Conclusion(Attribute(name, "quantity", data_iri(name), stated.unit), level, proof)


def typed_range(values: tuple[float, ...], level: float) -> Conclusion:
    """Return a range that stands in a formula, and is called as it is spelt."""
    return typed_term(" to ".join(map(number, values)), Amounts(values), level)
