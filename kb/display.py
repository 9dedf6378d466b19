"""Values as a person reads them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import ceil, floor, log10
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from likewise.kb.table import Attribute

# These drive a terminal, turn the direction of its text, or cannot be encoded.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SYMBOLS_BEFORE = ("$", "€", "£", "¥", "₹", "R$")
_MAY_BE_MONEY = re.compile("[$€£¥₹]|usd|eur|gbp|jpy|inr|brl|dollar", re.IGNORECASE)
_MULTIPLES_AFTER = {3: "k", 6: "M", 9: "bn"}
DAYS_A_YEAR = 365.25


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot drive the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def decimals_for(spread: float) -> int:
    """Return the decimal place at which to round a value that is uncertain by `spread`."""
    return 2 - floor(log10(spread)) if spread > 0 else 6


def visible(value: float, decimals: int) -> int:
    """Return the decimal place at which to round a value so that at least two of its digits show.

    >>> number(263.4, visible(263.4, -3))
    '260'
    """
    return max(decimals, decimals_for(abs(value)) - 1) if value else decimals


def number(value: float, decimals: int | None = None, grouped: bool = True) -> str:
    """Spell a number, rounded at `decimals` or else to about six digits.

    >>> number(201537.2, -2), number(0.123456789), number(1960.0, grouped=False)
    ('201,500', '0.123457', '1960')
    """
    size = floor(log10(abs(value))) if value else 0
    if not -6 < size < 15:
        return f"{value:.4g}"
    places = min(max(0, 5 - size) if decimals is None else decimals, max(0, 8 - size))
    text = f"{round(value, places) + 0.0:{',' if grouped else ''}.{max(0, places)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def shown(attribute: "Attribute", value: float | str | None, decimals: int | None = None, unit: bool = True) -> str:
    """Spell a value of an attribute, with its unit."""
    if value is None or isinstance(value, str):
        return "unknown" if value is None else printable(value)
    if attribute.kind == "date":
        from likewise.kb.periods import date_text  # Here, so that the list of commands need not load the store.

        return date_text(attribute, value)
    text = number(value, decimals, grouped=not is_like_a_year(attribute, value))
    text += "0" * (has_cents(attribute) and text[-2:-1] == ".")
    if is_money(attribute):
        return _with_symbol(attribute, text)
    if not unit or not attribute.unit:
        return text
    return f"{text}{'' if attribute.unit == '%' else ' '}{printable(attribute.unit)}"


def fixed(attribute: "Attribute", value: float, places: int, signed: bool = False) -> str:
    """Spell a value to so many decimals, zeros too, for a column of figures. Only a currency's symbol goes with it."""
    text = f"{value:{'+' * (signed and value > 0)}z{',' * (signed or not is_like_a_year(attribute, value))}.{places}f}"
    return _with_symbol(attribute, text) if is_money(attribute) else text


def is_money(attribute: "Attribute") -> bool:
    """Whether its unit is a currency's symbol, which stands before the figure, or a multiple of that."""
    return any(around_money(attribute.unit))


@lru_cache(maxsize=256)
def around_money(unit: str | None) -> tuple[str, str]:
    """Return what stands before and after a sum of money in a unit; nothing for any other unit.

    >>> around_money("million $"), around_money("k€"), around_money("$/km")
    (('$', 'M'), ('€', 'k'), ('', ''))
    """
    # Only what may be money is looked into, since the tables of multipliers are slow to load.
    if unit is None or unit in _SYMBOLS_BEFORE or "/" in unit or not _MAY_BE_MONEY.search(unit):
        return unit if unit in _SYMBOLS_BEFORE else "", ""
    from likewise.kb.read.labels import scale_of

    exponent, symbol, _ = scale_of(unit)
    return (
        (symbol, _MULTIPLES_AFTER[exponent]) if symbol in _SYMBOLS_BEFORE and exponent in _MULTIPLES_AFTER else ("", "")
    )


def has_cents(attribute: "Attribute") -> bool:
    """Whether its unit is a currency, by its symbol or by a code such as CHF."""
    if not re.fullmatch("[A-Z]{3}", attribute.unit or ""):
        return attribute.unit in _SYMBOLS_BEFORE
    from likewise.kb.read.units import currency

    return currency(attribute.unit) is not None


def with_cents(attribute: "Attribute", places: int) -> int:
    """Return how many decimals to show, since money is never written with one."""
    return 2 if places == 1 and has_cents(attribute) else places


def _with_symbol(attribute: "Attribute", text: str) -> str:
    digits, (symbol, multiple) = text.lstrip("+-"), around_money(attribute.unit)
    return f"{text.removesuffix(digits)}{symbol}{digits}{multiple}"


def is_like_a_year(attribute: "Attribute", value: float) -> bool:
    return 1000 <= value < 2200 and any(word in attribute.name.lower() for word in ("year", "yr", "built"))


def counted(count: int, noun: str) -> str:
    """Spell a number of things.

    >>> counted(1, "case"), counted(1200, "case")
    ('1 case', '1,200 cases')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percentage(share: float, decimals: int = 1, signed: bool = False) -> str:
    """Spell a share. One that would show as zero gets up to two more decimals, and zero has no sign.

    >>> percentage(0.312), percentage(-0.0003, signed=True), percentage(-1e-9, signed=True)
    ('31.2%', '-0.03%', '0.0%')
    """
    places = next((each for each in range(decimals, decimals + 3) if round(100 * share, each)), None)
    return f"{0:.{decimals}%}" if places is None else f"{share:{'+' * signed},.{places}%}"


def in_a_list(names: Sequence[str]) -> str:
    """Join names as a sentence does.

    >>> in_a_list(["a", "b", "c"])
    'a, b and c'
    """
    return " and ".join([", ".join(names[:-1]), names[-1]] if names[1:] else names)


def first_of(names: Sequence[str], most: int, count: int | None = None) -> str:
    """List the first few names, and say how many more there are: of these, or of a `count` that they stand for.

    >>> first_of(["a", "b", "c", "d"], 2), first_of(["a", "b"], 2)
    ('a, b and 2 more', 'a and b')
    """
    more = (len(names) if count is None else count) - len(names[:most])
    return in_a_list([*names[:most], *[f"{more:,} more"] * (more > 0)])


def with_unit(attribute: "Attribute", unit: str | None) -> str:
    """Return an attribute's name with a unit, unless the name already has one."""
    from likewise.kb.names import words_in  # Here, so that the list of commands need not load the vocabulary.

    label = attribute.label
    is_said = not unit or label.endswith((")", "]")) or f" {words_in(unit)} " in f" {words_in(label)} "
    return label if is_said else f"{label} ({unit})"


def shown_cut(attribute: "Attribute", cut: float, unit: bool = True) -> str:
    """Spell where a level or a stretch begins. Between two years, that is the later one."""
    return shown(
        attribute, ceil(cut) if attribute.kind != "date" and is_like_a_year(attribute, cut) else cut, unit=unit
    )


def shown_error(attribute: "Attribute", size: float, decimals: int) -> str:
    """Spell the size of an error, which for a date is a length of time."""
    if attribute.kind != "date":
        return shown(attribute, size, min(decimals, 2) if has_cents(attribute) and abs(size) >= 1 else decimals)
    days = size * DAYS_A_YEAR
    text, span = (
        (number(size, decimals), "year") if abs(size) >= 1 else (number(days, 0 if abs(days) >= 10 else 1), "day")
    )
    return f"{text} {span}{'s' * (text != '1')}"
