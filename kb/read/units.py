"""Units and currencies as people spell them."""

import re
from functools import cache
from typing import Any

from likewise.kb.errors import LikewiseError
from likewise.kb.names import local_name

_CURRENCY_CODES = "AUD BRL CAD CHF CNY CZK DKK HKD HUF IDR ILS KRW MXN NOK NZD PLN RUB SEK SGD THB TRY ZAR"
_CURRENCIES = {
    **{code.casefold(): code for code in _CURRENCY_CODES.split()},
    **dict.fromkeys(("$", "us$", "usd", "dollars"), "$"),
    **dict.fromkeys(("€", "eur", "euro", "euros"), "€"),
    **dict.fromkeys(("£", "gbp"), "£"),
    **dict.fromkeys(("¥", "jpy", "円"), "¥"),
    **dict.fromkeys(("₹", "inr", "rs"), "₹"),
    **dict.fromkeys(("r$", "brl"), "R$"),
    **{"a$": "AUD", "c$": "CAD", "ca$": "CAD", "hk$": "HKD", "nz$": "NZD", "s$": "SGD", "mx$": "MXN"},
    **{"₩": "KRW", "₽": "RUB", "₪": "ILS", "₺": "TRY", "zł": "PLN", "kč": "CZK", "kr": "kr", "元": "CNY"},
}
_SPELLINGS = {
    **dict.fromkeys(("sqft", "sq ft", "sf", "ft2", "square feet"), "ft**2"),
    **dict.fromkeys(("sqm", "sq m", "m2"), "m**2"),
    **{"kms": "km", "yrs": "year", "hrs": "hour", "bhp": "hp", "mpg": "mile/gallon", "kmpl": "km/liter"},
}
# QUDT's names and UN/CEFACT's codes.
_CODES = {
    **{"M": "m", "KiloM": "km", "CentiM": "cm", "MilliM": "mm", "FT": "ft", "IN": "in", "MI": "mi", "HA": "ha"},
    **{"M2": "m2", "KiloM2": "km2", "FT2": "ft2", "MI2": "mi2", "M3": "m3", "GM": "g", "KiloGM": "kg", "LB": "lb"},
    **{"TONNE": "tonne", "SEC": "s", "MIN": "min", "HR": "hour", "DAY": "day", "YR": "year", "PERCENT": "%"},
    **{"DEG_C": "°C", "DEG_F": "°F", "KiloW": "kW", "MTR": "m", "KMT": "km", "CMT": "cm", "FOT": "ft"},
    **{"MTK": "m2", "KMK": "km2", "FTK": "ft2", "KGM": "kg", "GRM": "g", "LBR": "lb"},
}
_SUFFIX_IN_HEADER = re.compile(
    r"[(\[]\s*([^()\[\]]+?)\s*[)\]]$|[_ ](sqft|sqm|m2|km2|km|cm|mm|kg|lbs?|ft|usd|eur)$", re.I
)


def currency(text: str | None) -> str | None:
    """Return the one spelling of a currency, or None if `text` is not a currency."""
    return _CURRENCIES.get((text or "").casefold().rstrip("."))


@cache
def _registry() -> Any:
    import pint  # Slow to load, and most tables never need it.

    return pint.UnitRegistry()


@cache
def _physical(text: str) -> Any:
    plain = " ".join(text.replace(".", " ").split())
    # Pint evaluates arithmetic, so only the shape of a unit is passed on.
    if not re.fullmatch(r"[^\W\d]{1,20}(\^?\d)?([ /][^\W\d]{1,20}(\^?\d)?){0,2}|%|°[CF]", plain):
        return None
    registry = _registry()  # A Pint that does not load must not pass for an unknown unit.
    for spelling in (_SPELLINGS.get(plain.casefold()), plain, plain.casefold()):
        if spelling:
            try:
                return registry.parse_units(re.sub(r"(?<=[a-z])([23])\b", r"**\1", spelling))
            except Exception:  # Pint raises errors of many unrelated types.
                continue
    return None


def unit_named(text: str) -> str:
    """Return the unit that a literal or an IRI, such as QUDT's, names."""
    name = local_name(text) if "://" in text else text
    return currency(name) or _CODES.get(name, name)


def is_unit(text: str) -> bool:
    return currency(text) is not None or _physical(text) is not None


def same_unit(one: str, other: str) -> bool:
    """Whether two spellings differ only in letter case, full stops or a plural."""
    keys = {currency(text) or re.sub(r"(?<=\w\w)s$", "", text.casefold().replace(".", "")) for text in (one, other)}
    return len(keys) == 1


def convertible(unit: str, to: str) -> bool:
    source, target = _physical(unit), _physical(to)
    return source is not None and target is not None and bool(source.dimensionality == target.dimensionality)


def converted(value: float, unit: str, to: str) -> float:
    """Express `value` in another unit.

    >>> round(converted(120, "m2", "sq ft"), 1)
    1291.7
    """
    if same_unit(unit, to):
        return value
    if currency(unit) and currency(to):
        raise LikewiseError(f"{unit} and {to} are different currencies. Convert the amounts to one")
    if not convertible(unit, to):
        raise LikewiseError(f"{unit} cannot be converted to {to}. Give the value in {to}")
    return float(f"{_registry().Quantity(value, _physical(unit)).to(_physical(to)).magnitude:.14g}")


def unit_in_header(name: str) -> str | None:
    """Return the unit that a header such as `area (m2)` or `area_sqft` states."""
    found = _SUFFIX_IN_HEADER.search(name)
    unit = found and (found[1] or found[2])
    return currency(unit) or unit if unit and is_unit(unit) else None
