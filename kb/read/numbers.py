"""Numbers as people type them: `$10,300`, `4,25,000`, `(1,200)`, `51,000 mi.`, `100-120`, `>150`."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from likewise.kb.read.units import currency

_DIGITS = r"(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d{1,4})?"
_MONEY = r"[A-Za-z]{0,3}[$€£¥₹₩₽₪₺]|[A-Za-z]{2,3}\.?"
_AMOUNT = re.compile(
    rf"(?:[~≈]|approx\.?|about|ca?\.)? ?(?P<sign>[-+])? ?(?P<money>{_MONEY})? ?(?P<late_sign>[-+])?"
    rf"(?P<digits>{_DIGITS})(?P<trailing_sign>-$)? ?(?P<suffix>(?:[^\W\d]|[%°$€£¥₹₩₽₪₺/])[^\d(),]{{0,20}}[23]?)?"
)
_SPELLINGS = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?([eE].*)?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?([eE].*)?"),
}
_MULTIPLIERS = {"k": 3, "thousand": 3, "lakh": 5, "lakhs": 5, "million": 6, "mn": 6, "crore": 7, "cr": 7}
_MULTIPLIERS |= {"bn": 9, "billion": 9}
_MONEY_MULTIPLIERS = {"m": 6, "mm": 6, "b": 9}
_LONGEST = 400
_RANGE = re.compile(r"(.*\d\D{0,8}?) ?(?:-| to ) ?(\D{0,4}\d.*)")
_BOUNDS = {
    ">": re.compile(
        r"(?:>=?|=>|[≥≧⩾]|over|above|(?:more|greater) than|at least|not? (?:less|fewer) than) ?(.+)"
        r"|(.*\d\D*?) ?\+(\D*[23]?)(?<![+ ][23])|(.+) (?:or|and|&) (?:more|over|above|up|greater|higher|older)",
        re.I,
    ),
    "<": re.compile(
        r"(?:<=?|=<|[≤≦⩽]|under|below|(?:less|fewer) than|at most|up to|not? more than) ?(.+)"
        r"|(.+) (?:or|and|&) (?:less|fewer|under|below|lower|younger)",
        re.I,
    ),
}


class Amount(NamedTuple):
    """A number whose decimal mark is not yet known. A range has two `digits`, and a bound a `side`, `>` or `<`."""

    digits: tuple[str, ...]
    negative: bool
    exponent: int
    unit: str | None
    side: str | None = None

    def ends(self, decimal: str) -> list[float] | None:
        """Read the digits with the mark `point` or `comma`; None if they are not spelt that way."""
        if not all(_SPELLINGS[decimal].fullmatch(digits) for digits in self.digits):
            return None
        grouping = "," if decimal == "point" else "."
        plain = (digits.replace(grouping, "").replace(",", ".") for digits in self.digits)
        sign = -1 if self.negative else 1
        return [sign * float(Decimal(text).scaleb(self.exponent) if self.exponent else text) for text in plain]

    @property
    def is_falling_pair(self) -> bool:
        """Whether it is two numbers that make no range, as a score or feet and inches may be."""
        ends = len(self.digits) == 2 and (self.ends("point") or self.ends("comma"))
        return ends[0] >= ends[1] if ends else False


def amount(text: str) -> Amount | None:
    """Split typed text into digits and unit; None if it is not a number.

    >>> amount("R$1,000").unit, amount("R$1,000").ends("point")
    ('R$', [1000.0])
    """
    if len(text) > _LONGEST:
        return None
    text = _normalised(text)
    if single := _single(text):
        return single
    ends = _RANGE.fullmatch(text)
    low, high = (_single(ends[1].strip()), _single(ends[2])) if ends else (None, None)
    if not low or not high or low.negative or high.negative:
        return None
    if low.exponent not in (0, high.exponent) or (low.unit and high.unit and low.unit != high.unit):
        return None
    return Amount(low.digits + high.digits, False, high.exponent, high.unit or low.unit)


def bound(text: str) -> Amount | None:
    """Split text such as `>150`, `under $5` or `10+ years` into digits, unit and side; None if it is no bound.

    >>> bound("10+ years")
    Amount(digits=('10',), negative=False, exponent=0, unit='years', side='>')
    """
    if len(text) > _LONGEST:
        return None
    text = _normalised(text)
    for side, spelling in _BOUNDS.items():
        if (found := spelling.fullmatch(text)) and (end := _single("".join(found.groups("")))):
            return end._replace(side=side)
    return None


def _normalised(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-").split())


def _single(text: str) -> Amount | None:
    bracketed = re.fullmatch(r"(\D{0,4})\((.*)\)(\D{0,4})", text)
    found = _AMOUNT.fullmatch("".join(bracketed.groups()).strip() if bracketed else text)
    if not found or (found["money"] and not currency(found["money"])):
        return None
    money, suffix, exponent = currency(found["money"]), (found["suffix"] or "").strip(" ."), 0
    word, _, rest = suffix.partition(" ")
    multipliers = _MULTIPLIERS | _MONEY_MULTIPLIERS if money or currency(rest) else _MULTIPLIERS
    kelvin = suffix == "K" and text.endswith(" K") and not money
    if word.casefold() in multipliers and not kelvin:
        exponent, suffix = multipliers[word.casefold()], rest
    if money and suffix:
        suffix = currency(suffix) or f"{money}{suffix if suffix[0] == '/' else ' ' + suffix}"
    negative = bool(bracketed) or "-" in (found["sign"], found["late_sign"], found["trailing_sign"])
    digits = re.sub("[ '’]", "", found["digits"])
    return Amount((digits,), negative, exponent, currency(suffix) or suffix or money)


def decimal_votes(amounts: Iterable[Amount]) -> dict[str, int]:
    """Count the amounts that can be read with one decimal mark only."""
    votes = {"point": 0, "comma": 0}
    for each in amounts:
        if not all(digits.isdigit() for digits in each.digits):
            readable = [mark for mark in votes if each.ends(mark)]
            if len(readable) == 1:
                votes[readable[0]] += 1
    return votes
