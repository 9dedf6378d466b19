"""A term that a user types for a formula: a number, a range such as `15 to 25 km`, or a low, a likely and a high."""

import re
from collections.abc import Sequence
from math import isfinite
from numbers import Real
from typing import Any, NamedTuple

from likewise.kb.errors import LikewiseError
from likewise.kb.read import locales, units
from likewise.kb.read.conventions import THOUSANDS_OR_THOUSANDTHS, unmistakably
from likewise.kb.read.labels import Sense, is_a_slip, senses
from likewise.kb.read.numbers import Amount, amount, decimal_votes, scaled

_BETWEEN = re.compile(r"\s+to\s+|\s*;\s*|,\s+|(?<=\d)\s*(?:\.\.|–)\s*", re.IGNORECASE)
_TRIPLE = re.compile(r"[^,]*\d,(?!\d{3}\b)[^,]+,[^,]+|[^,]*\d,[^,]+,(?!\d{3}\b)[^,]+")
_PER = re.compile(r"\s*(?:/|\s(?:per|an?)\s)\s*(?=[^\W\d])")
# A number that leaves out its multiplier is understood only if it lies within this factor of one that has it.
_NEAR = 100


class Amounts(NamedTuple):
    """One, two or three numbers in one unit. If they were `multiplied`, as `5 million` is, their size is sure."""

    values: tuple[float, ...]
    unit: str | None = None
    multiplied: bool = False


class _Figure(NamedTuple):
    """One number of a term, with what it is `per`."""

    amount: Amount
    sense: Sense
    per: str


def amounts(name: str, given: Any) -> Amounts:
    """Read a given term: a text, a number, or a sequence of which each is one number. A unit holds for all.

    >>> amounts("rate", "$2 to 3.5 million per km")
    Amounts(values=(2000000.0, 3500000.0), unit='$/km', multiplied=True)
    >>> amounts("steel", ("1,5", "2,5 t")).values
    (1.5, 2.5)
    """
    is_listed = isinstance(given, Sequence) and not isinstance(given, str)
    listed = given if is_listed else [given]
    if all(isinstance(each, Real) and isfinite(each) for each in listed):
        return Amounts(tuple(map(float, listed)))
    texts = list(map(str, listed)) if is_listed else _apart(str(given))
    said = f'{name} is "{" to ".join(map(str, listed))}".'
    figures = [_figure(said, text.strip(), is_listed) for text in texts]
    unit = _unit(said, figures)
    exponents = [each.sense.exponent for each in figures]
    return Amounts(_multiplied(said, _numbers(said, figures, unit), exponents), unit, any(exponents))


def _apart(text: str) -> list[str]:
    """Commas without spaces part the numbers only where nothing else does, since they may be decimal marks."""
    parts = _BETWEEN.split(text)
    return text.split(",") if len(parts) == 1 and _TRIPLE.fullmatch(text) else parts


def _figure(said: str, text: str, is_alone: bool) -> _Figure:
    head, *per = _PER.split(text)
    found = amount(head)
    is_a_range = found and (found.digits[1:] or found.suffix.partition(" ")[0] == "to")
    if found is None or is_a_range or not (found.numbers("point") or found.numbers("comma")):
        if is_alone:
            raise LikewiseError(f'{said} "{text}" is not one number. Give the low, likely and high values one each.')
        raise LikewiseError(
            f'{said} Write a number, a range with "to" as in "15 to 25", or "low, likely, high", with any unit last.'
        )
    possible = [each for each in senses(found.label, found.spaced) if not each.is_flag] or [Sense(0, found.label)]
    sense = possible[-1] if found.label == "B" else possible[0]
    if sense.is_word and not sense.exponent and any(each.exponent for each in possible):
        raise LikewiseError(f'{said} "{found.label}" has several meanings. Write it in full, such as million.')
    if is_a_slip(found.label, found.spaced) and sense.is_word:
        raise LikewiseError(f'{said} "{text}" is not a number. Correct it, or put a space before its unit.')
    return _Figure(found, sense, "/".join(per))


def _unit(said: str, figures: Sequence[_Figure]) -> str | None:
    above, below = [each.sense.unit for each in figures if each.sense.unit], [each.per for each in figures if each.per]
    if not all(units.same_unit(each, side[-1]) for side in (above, below) for each in side):
        raise LikewiseError(f"{said} Write all its numbers in one unit.")
    return "/".join([above[-1] if above else "", *below[-1:]]) or None


def _numbers(said: str, figures: Sequence[_Figure], unit: str | None) -> list[float]:
    """Read all with one decimal mark. Where none shows which, it is the point that Likewise itself prints."""
    marks = [mark for mark, votes in decimal_votes(each.amount for each in figures).items() if votes]
    if marks[1:]:
        raise LikewiseError(f"{said} It has both a decimal point and a decimal comma. Write all its numbers alike.")
    if not marks and (language := units.language_of(unit)) and locales.decimal_mark(language) == "comma":
        for digits in (each.amount.digits[0] for each in figures):
            if "." in digits and THOUSANDS_OR_THOUSANDTHS.fullmatch(digits):
                raise LikewiseError(
                    f'{said} "{digits}" may have a decimal mark or a thousands mark. Write {unmistakably(digits)}.'
                )
    return [number for each in figures for number in each.amount.numbers(marks[0] if marks else "point") or ()]


def _multiplied(said: str, numbers: Sequence[float], exponents: Sequence[int]) -> tuple[float, ...]:
    """Multiply the numbers. A bare one takes its neighbour's multiplier in `2 to 3M`, and none in `600 to 1.4k`."""
    pairs = list(zip(numbers, exponents, strict=True))
    sure = [abs(scaled(number, exponent)) for number, exponent in pairs if exponent and number]
    bare = [number for number, exponent in pairs if number and not exponent]

    def values(understood: int) -> tuple[float, ...]:
        return tuple(scaled(number, exponent or understood) for number, exponent in pairs)

    def fits(understood: int) -> bool:
        found, sizes = values(understood), (abs(scaled(number, understood)) for number in bare)
        is_near = all(any(1 / _NEAR <= size / other <= _NEAR for other in sure) for size in sizes)
        return is_near and list(found) == sorted(found) and found[0] < found[-1]

    if not (sure and bare):
        return values(0)
    if len(fitting := list(filter(fits, {0, *exponents}))) != 1:
        raise LikewiseError(
            f"{said} Only some of its numbers have a multiplier, which leaves the size of {bare[0]:,.12g} unclear. "
            'Give each its own, as in "500k to 1.2M", or write them all in full.'
        )
    return values(fitting[0])
