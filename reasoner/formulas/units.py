"""Carrying units through a formula, which is spelt for Prolog with the factors that convert them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from likewise.kb.display import decimals_for, number
from likewise.kb.errors import LikewiseError
from likewise.kb.read.labels import SCALES, scale_of
from likewise.kb.read.units import converted, convertible, currency, meanings, same_unit
from likewise.reasoner.formulas.syntax import Name, Node, Number, Operation, Range
from likewise.reasoner.prolog.terms import encode

_PER = re.compile(r"\s*/\s*|(?:^|\s+)(?:per|an?)\s+")
_POWER = re.compile(r"(?:(sq|square|cu|cubic)\.? ?)?(\D+?)(?:\^?([23²³]))?", re.IGNORECASE)
_POWERS = {"sq": 2, "square": 2, "2": 2, "²": 2, "cu": 3, "cubic": 3, "3": 3, "³": 3}
# What is an area or a volume by its own name, as a power of the metre.
_OF_METRES = {"m2": 2, "m3": 3}
# A plain number up to this size may be a factor, to which a share can be added, as in 1 + 10%.
_LARGEST_FACTOR = 2
# A plain number is written in full if, taken in the millions of the other terms, it would be so many times as large.
_DWARFING = 1000


@dataclass(frozen=True)
class Unit:
    """A product of powers, times ten to an `exponent`, which is 6 for `$M`.

    A word that is no known unit, such as `pianos`, cancels only with itself.
    """

    powers: tuple[tuple[str, float], ...] = ()
    exponent: float = 0

    @classmethod
    def of(cls, text: str | None) -> tuple[Self, float]:
        """Read a unit such as `$/night`, with the factor that a value takes: 0.01 for a percentage."""
        unit, factor = cls(), 1.0
        for at, word in enumerate(_PER.split((text or "").strip())):
            if word == "%":
                factor *= 0.01
            elif word:
                exponent, rest, _ = scale_of(word)
                rest = rest if exponent else word
                unit, more = unit.times(cls((_powered(rest),) if rest else (), exponent).to_the(-1 if at else 1))
                factor *= more
        return unit, factor

    def to_the(self, power: float) -> Self:
        return type(self)(tuple((word, own * power) for word, own in self.powers if power), self.exponent * power)

    def times(self, other: "Unit") -> tuple[Self, float]:
        """Return the product, in this one's words where the other's convert to them, and the factor for that."""
        powers, factor = dict(self.powers), 1.0
        for word, power in other.powers:
            ours = (found for own in powers if (found := _in_terms_of(word, own)))
            word, size, times = next(ours, (word, 1.0, 1.0))
            powers[word], factor = powers.get(word, 0) + power * times, factor * size**power
        left = tuple((word, power) for word, power in powers.items() if abs(power) > 1e-9)
        return type(self)(left, self.exponent + other.exponent), factor

    def factor_to(self, other: "Unit") -> float | None:
        """Return what converts a value to another unit; None if nothing does.

        A bare multiplier, such as `million`, may be of any money or of anything that is counted.
        """
        left, factor = other.to_the(-1).times(self)
        is_open = any(each.exponent and not each.powers for each in (self, other))
        if left.powers and not (is_open and not any(meanings(word) for word, _ in left.powers)):
            return None
        return float(factor * 10.0**left.exponent)

    @property
    def is_money(self) -> bool:
        return any(currency(word) for word, _ in self.powers)

    def __str__(self) -> str:
        """
        >>> str(Unit.of("$ per sq ft")[0])
        '$/ft^2'
        >>> str(Unit.of("$M/km")[0])
        'million $/km'
        """
        spelt = [(word if abs(power) == 1 else f"{word}^{abs(power):g}", power > 0) for word, power in self.powers]
        above, below = ([word for word, up in spelt if up == side] for side in (True, False))
        above[:0] = [SCALES.get(round(self.exponent), f"10^{self.exponent:g}")] if self.exponent else []
        return "/".join([" ".join(above), *below]) if above or not below else "per " + "/".join(below)


def _powered(word: str) -> tuple[str, float]:
    found = _POWER.fullmatch(word)
    if found and (found[1] or found[3]) and convertible(found[2], "m"):
        return found[2], _POWERS[(found[1] or found[3]).lower()]
    return currency(word) or word, 1


def _in_terms_of(word: str, other: str) -> tuple[str, float, float] | None:
    """Return another word, with the size and the power of it that make one `word`; None if there are none."""
    if same_unit(word, other):
        return other, 1.0, 1.0
    (size, power), (other_size, other_power) = _in_metres(word), _in_metres(other)
    if power and other_power:
        return other, size / other_size ** (power / other_power), power / other_power
    # Degrees of temperature have different zeros, so no factor converts them.
    if convertible(word, other) and not converted(0.0, word, other):
        return other, converted(1.0, word, other), 1.0
    return None


def _in_metres(word: str) -> tuple[float, int]:
    found = (
        (converted(1.0, word, unit), power) for unit, power in {"m": 1, **_OF_METRES}.items() if convertible(word, unit)
    )
    return next(found, (1.0, 0))


class Spelt(NamedTuple):
    """A part of a formula as Prolog's arithmetic, and the unit of its value.

    Parameters
    ----------
    is_share : bool
        Whether it was written as a percentage.
    is_multiplied : bool
        Whether it was typed with a multiplier, so that its size is sure though it has no unit.
    """

    text: str
    unit: Unit
    is_share: bool = False
    is_multiplied: bool = False

    @classmethod
    def of_term(cls, text: str, unit: str | None, is_multiplied: bool = False) -> "Spelt":
        own, factor = Unit.of(unit)
        return cls(text, own, "%" in (unit or ""), is_multiplied).times(factor)

    @property
    def is_plain(self) -> bool:
        """Whether it is a number that says nothing of what it counts."""
        return self.unit == Unit() and not (self.is_share or self.is_multiplied)

    def times(self, factor: float) -> "Spelt":
        return self if factor == 1 else self._replace(text=f"({self.text} * {encode(factor)})")


def spelt(node: Node, terms: Mapping[Range | Name, Spelt], value_of: Callable[[str], float] | None = None) -> Spelt:
    """Spell a tree, given each of its terms. A plain number may be added to a term that has any unit.

    Given the likely `value_of` any arithmetic, it refuses a plain number whose size leaves its meaning in doubt.
    """
    if isinstance(node, Number):
        return Spelt(encode(node.value), Unit(), node.is_share)
    if not isinstance(node, Operation):
        return terms[node]._replace(is_share=True) if isinstance(node, Range) and node.is_share else terms[node]
    first, *others = operands = [spelt(each, terms, value_of) for each in node.operands]
    kind = all(each.is_share for each in operands), any(each.is_multiplied for each in operands)
    match node.operator:
        case "+" | "min" | "max":
            _require_no_share_of_an_amount(operands, value_of)
            powers = next((each.unit.powers for each in operands if each.unit.powers), ())
            unit = Unit(powers, next((each.unit.exponent for each in operands if each.unit != Unit()), 0))
            texts = [_in(_sized(each, operands, value_of), unit).text for each in operands]
            return Spelt(
                f"({' + '.join(texts)})" if node.operator == "+" else _nested(node.operator, texts), unit, *kind
            )
        case "*":
            unit, factor = first.unit, 1.0
            for each in others:
                unit, more = unit.times(each.unit)
                factor *= more
            return _with_a_named_scale(
                Spelt(f"({' * '.join(each.text for each in operands)})", unit, *kind).times(factor)
            )
        case "inverted":
            return first._replace(text=f"(1 / {first.text})", unit=first.unit.to_the(-1))
        case "negated":
            return first._replace(text=f"(0 - {first.text})")
        case "^":
            power = _constant(node.operands[1])
            # An empirical law, such as effort against size to the power 1.1, has no unit of its own.
            unit = first.unit.to_the(power) if power is not None and (2 * power).is_integer() else Unit()
            return _with_a_named_scale(Spelt(f"({first.text} ** {others[0].text})", unit))
    unit = first.unit.to_the({"abs": 1, "sqrt": 0.5}.get(node.operator, 0))
    return _with_a_named_scale(Spelt(f"{node.operator}({first.text})", unit))


def _with_a_named_scale(part: Spelt) -> Spelt:
    """Multiply out a power of ten for which there is no word, as in dollars over millions of people."""
    if not (exponent := part.unit.exponent) or exponent in SCALES:
        return part
    factor = 10.0 ** max(-300, min(exponent, 300))
    return part._replace(unit=replace(part.unit, exponent=0), is_multiplied=True).times(factor)


def _require_no_share_of_an_amount(operands: Sequence[Spelt], value_of: Callable[[str], float] | None) -> None:
    for other in (each for each in operands if not each.is_share and any(share.is_share for share in operands)):
        if not other.is_plain or (value_of and abs(value_of(other.text)) > _LARGEST_FACTOR):
            raise LikewiseError(
                f"A percentage cannot be added to an amount{f' in {other.unit}' * (other.unit != Unit())}, or compared "
                "with it. Multiply instead, with a formula such as works * (1 + contingency)."
            )


def _sized(part: Spelt, operands: Sequence[Spelt], value_of: Callable[[str], float] | None) -> Spelt:
    """Settle whether a plain number beside terms in millions, say, is in millions too."""
    unit = next((each.unit for each in operands if each.unit.exponent), Unit())
    if not (part.is_plain and unit.exponent and value_of and (size := abs(value_of(part.text)))):
        return part
    others = max(abs(value_of(each.text)) for each in operands if each.unit == unit)
    if size >= 10**unit.exponent and size > _DWARFING * others:
        return part._replace(is_multiplied=True)
    scale, figure = Unit(exponent=unit.exponent), number(size, decimals_for(size))
    raise LikewiseError(
        f"One term is in {unit}, and another of about {figure} has no unit, so it may mean {figure} {scale} or just "
        f'{figure}. Give that term its multiplier or currency, as in "{figure} {scale}", or give its column a unit.'
    )


def _constant(node: Node) -> float | None:
    if isinstance(node, Operation) and node.operator == "negated" and isinstance(node.operands[0], Number):
        return -node.operands[0].value
    return node.value if isinstance(node, Number) else None


def _nested(function: str, texts: list[str]) -> str:
    return f"{function}({texts[0]}, {_nested(function, texts[1:])})" if texts[1:] else texts[0]


def in_unit(part: Spelt, unit: Unit) -> Spelt | None:
    """Convert a part to a unit; None if it cannot be. A plain number stays as it is."""
    if part.unit == Unit():
        return part.times(10.0**-unit.exponent) if part.is_multiplied else part
    return None if (factor := part.unit.factor_to(unit)) is None else part.times(factor)


def _in(part: Spelt, unit: Unit) -> Spelt:
    if (converted_part := in_unit(part, unit)) is None:
        # A bare multiplier has lent its name to the sum's unit, so it is not said twice.
        other = unit if part.unit.powers else Unit(unit.powers)
        raise LikewiseError(
            f"The formula adds or compares {part.unit} and {other}, which do not convert. Check its terms."
        )
    return converted_part
