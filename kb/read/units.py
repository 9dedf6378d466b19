"""Units and currencies as people spell them. Pint converts between them, but has no say in what a symbol means."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import product
from typing import Any

import numpy as np

from likewise.kb.errors import LikewiseError
from likewise.kb.names import local_name
from likewise.kb.read import locales

# The currencies that are shown by their sign. Any other is shown by its ISO code.
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "BRL": "R$"}
_CURRENCY_NAMES = {
    name: code
    for code, names in {
        **{"USD": "$ us$ usd dollar dollars", "EUR": "€ eur euro euros", "GBP": "£ gbp", "JPY": "¥ jpy 円 yen"},
        **{"INR": "₹ inr rs rupees", "BRL": "r$ brl reais", "CAD": "c$ cad", "AUD": "au$ aud", "SGD": "s$ sgd"},
        **{"CHF": "chf sfr", "CNY": "元 cny rmb yuan", "KRW": "원 krw", "RUB": "₽ руб rub", "TRY": "₺ tl"},
        **{"PLN": "zł pln", "CZK": "kč czk", "UAH": "₴ грн", "THB": "฿ บาท", "VND": "đ", "NGN": "₦", "IDR": "rp"},
        **{"MYR": "rm", "RON": "lei", "SEK": "sek", "NOK": "nok", "DKK": "dkk", "kr": "kr"},
    }.items()
    for name in names.split()
}
# Each of Pint's units that people mean, with its spellings. One that stands twice has its standard meaning first.
_UNITS = {
    "nanometer": "nm",
    "micrometer": "μm, um",
    "millimeter": "mm, мм",
    "centimeter": "cm, см",
    "meter": "m, M, м, mtr, metre, metres, meter, meters, 米",
    "kilometer": "km, kms, км, 公里",
    "inch": "in, ins, inch, inches",
    "foot": "ft, foot, feet",
    "yard": "yd, yds, yard, yards",
    "mile": "mi, mile, miles",
    "nautical_mile": "nmi, nm, NM",
    "foot**2": "sqft, sf, sft",
    "meter**2": "sqm, qm, mq, кв м, 平米, 平方米",
    "kilometer**2": "sqkm, qkm",
    "yard**2": "sqyd, sy",
    "international_acre": "ac, acre, acres",
    "hectare": "ha, га, hectare, hectares",
    "milliliter": "ml, mL",
    "megaliter": "ML",
    "centiliter": "cl",
    "deciliter": "dl",
    "liter": "l, L, ltr, litre, litres, liter, liters",
    "hectoliter": "hl",
    "centimeter**3": "cc, ccm",
    "meter**3": "cbm",
    "yard**3": "cy",
    "gallon": "gal, gallon, gallons",
    "quart": "qt",
    "oil_barrel": "bbl",
    "microgram": "μg, ug, mcg",
    "milligram": "mg",
    "gram": "g, gm, gms",
    "kilogram": "kg, kgs, кг",
    "short_ton": "ton, tons",
    "metric_ton": "t, tonne, tonnes, ton, tons",
    "ounce": "oz",
    "fluid_ounce": "fl oz, oz",
    "pound": "lb, lbs",
    "stone": "st",
    "carat": "ct",
    "nanosecond": "ns",
    "microsecond": "μs",
    "millisecond": "ms",
    "second": "s, sec, secs, second, seconds",
    "minute": "min, mins, minute, minutes, m",
    "hour": "h, hr, hrs, hour, hours",
    "day": "d, day, days",
    "week": "wk, wks, week, weeks",
    "month": "mo, mos, mth, mths, month, months, m",
    "year": "y, yr, yrs, year, years",
    "degC": "°C, ° C, C, degC, deg C, celsius",
    "degF": "°F, ° F, F, degF, deg F, fahrenheit",
    "kelvin": "K",
    "degree": "°, deg",
    "radian": "rad",
    "percent": "%, pct",
    "permille": "‰",
    "basis_point": "bp, bps",
    "ppm": "ppm",
    "mile/hour": "mph",
    "kilometer/hour": "kph, kmh, kmph",
    "knot": "kn, kt, kts",
    "mile/gallon": "mpg",
    "kilometer/liter": "kmpl",
    "rpm": "rpm",
    "horsepower": "hp, bhp",
    "metric_horsepower": "PS, CV",
    "newton": "N",
    "kilonewton": "kN",
    "newton*meter": "Nm",
    "mole": "mol",
    "millimole": "mmol",
    "calorie": "cal",
    "kilocalorie": "kcal",
    "Btu": "Btu",
    "bar": "bar",
    "psi": "psi",
    "atmosphere": "atm",
    "mmHg": "mmHg",
    "decibel": "dB",
    **{
        f"{prefix}{name}": f"{letter}{symbol}"
        for name, symbol, letters in (
            *(("watt", "W", "mkMG"), ("watt_hour", "Wh", "kMGT"), ("joule", "J", "kMG"), ("hertz", "Hz", "kMG")),
            *(("volt", "V", "mk"), ("ampere", "A", "m"), ("ampere_hour", "Ah", "m"), ("pascal", "Pa", "hkMG")),
        )
        for letter, prefix in zip(("", *"mhkMGT"), ("", "milli", "hecto", "kilo", "mega", "giga", "tera"), strict=True)
        if letter in letters
    },
    **{"kilobit": "Kb, kbit", "megabit": "Mb, Mbit", "gigabit": "Gb, Gbit"},
    **{"kilobyte": "kB, KB, kb, Kb", "megabyte": "MB, mb, Mb", "gigabyte": "GB, gb, Gb", "terabyte": "TB"},
    **{"kibibyte": "KiB", "mebibyte": "MiB", "gibibyte": "GiB", "tebibyte": "TiB"},
    **{"bit/second": "bps", "kilobit/second": "kbps", "megabit/second": "Mbps", "gigabit/second": "Gbps"},
    "millibar": "mbar, mb",
}
_MEANINGS: dict[str, list[str]] = {}
_IN_ANY_CASE: dict[str, list[str]] = {}
for _unit, _spellings in _UNITS.items():
    for _spelling in _spellings.split(", "):
        _MEANINGS.setdefault(_spelling, []).append(_unit)
        # In the other case, a single letter is as likely a code or a flag.
        if len(_spelling) > 1:
            _IN_ANY_CASE.setdefault(_spelling.casefold(), []).append(_unit)
_MEANINGS["ML"].append("milliliter")
# Nobody is paid for all the hours of a day, or all the days of a year. So money per time converts only within a span.
_SPANS = {"second": 1, "minute": 1, "hour": 1, "day": 2, "week": 3, "month": 3, "year": 3}
_POWER = re.compile(r"(?:(?P<square>square|sq) ?|(?P<cubic>cubic|cu) )?(?P<name>\D+?)(?:(?:\^|\*\*)?(?P<power>[23]))?")
# QUDT's names and UN/CEFACT's codes.
_CODES = {
    **{"M": "m", "KiloM": "km", "CentiM": "cm", "MilliM": "mm", "FT": "ft", "IN": "in", "MI": "mi", "HA": "ha"},
    **{"M2": "m2", "KiloM2": "km2", "FT2": "ft2", "MI2": "mi2", "M3": "m3", "GM": "g", "KiloGM": "kg", "LB": "lb"},
    **{"TONNE": "tonne", "SEC": "s", "MIN": "min", "HR": "hour", "DAY": "day", "YR": "year", "PERCENT": "%"},
    **{"DEG_C": "°C", "DEG_F": "°F", "KiloW": "kW", "MTR": "m", "KMT": "km", "CMT": "cm", "FOT": "ft"},
    **{"MTK": "m2", "KMK": "km2", "FTK": "ft2", "KGM": "kg", "GRM": "g", "LBR": "lb"},
}


@lru_cache(maxsize=4096)
def currency(text: str | None) -> str | None:
    """Return the one spelling of a currency, or None if `text` is not a currency.

    >>> currency("EUR"), currency("HK$"), currency("KES"), currency("all")
    ('€', 'HKD', 'KES', None)
    """
    text = (text or "").rstrip(".")
    if not (code := _CURRENCY_NAMES.get(text.casefold())):
        if re.fullmatch("[A-Z]{3}[$£¥]?", text):
            code = text[:3] if locales.language_of(text[:3]) else None
        elif re.fullmatch(r"[A-Za-z]{0,3}[^\w\s]", text):
            code = locales.currency_signs().get(text.casefold())
    return code and _SIGNS.get(code, code)


_MULTIPLES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}


def language_of(unit: str | None) -> str | None:
    """Return the language of the country whose money a unit such as `€` or `€/m2` counts; None if it is no money."""
    sign = currency((unit or "").partition("/")[0])
    return sign and (locales.language_of(_CURRENCY_NAMES.get(sign.casefold(), sign)) or "sv")


@cache
def _registry() -> Any:
    import pint  # Slow to load, and most tables never need it.

    registry: Any = pint.UnitRegistry()
    registry.define("international_acre = 43560 * foot ** 2")  # Pint's own is in the retired survey feet.
    registry.define("basis_point = 1e-4")
    return registry


def listed(text: str) -> list[str]:
    """Return the units of the short list that a spelling may mean."""
    return _MEANINGS.get(text) or _IN_ANY_CASE.get(text.casefold(), [])


def _written_out(word: str) -> list[str]:
    """Return the unit that a whole word such as `furlongs` or `kilometre` names. Symbols are only those listed."""
    *first, last = word.casefold().split() or [""]
    # Two words are a unit only as a kind of another, as in "metric ton". Most are an address, and not worth a look.
    word = "_".join([*first, last]) if not first or (len(last) > 2 and listed(last)) else ""
    readings = _registry().parse_unit_name(word) if re.fullmatch("[a-z_]{4,30}", word) else ()
    return [
        prefix + name
        for prefix, name, _ in readings
        if word.startswith(prefix) and len(word.removeprefix(prefix).removesuffix("s")) > 2
    ][:1]


def _raised(term: str) -> list[str]:
    if (found := listed(term)) or not (parts := _POWER.fullmatch(term)):
        return found
    power = parts["power"] or (parts["square"] and "2") or (parts["cubic"] and "3")
    names = listed(parts["name"]) or _written_out(parts["name"])
    return [f"({name})**{power}" for name in names[:1]] if power else names


@lru_cache(maxsize=4096)
def meanings(text: str) -> tuple[str, ...]:
    """Return the units that a spelling may mean, as Pint names them, with the standard one first.

    >>> meanings("sq. ft."), meanings("nm"), meanings("BHK")
    (('(foot)**2',), ('nanometer', 'nautical_mile'), ())
    """
    plain = " ".join(unicodedata.normalize("NFKC", text).replace(".", " ").split())
    plain = re.sub(r"(?i)^(square|sq|cubic|cu)", lambda found: found[0].lower(), plain)
    terms = [_raised(term) for term in re.split(r" ?/ ?|(?:^| )per ", plain, maxsplit=3)]
    terms[0] = ["1"] if plain.startswith("per ") else terms[0]
    if len(terms) == 1:
        return tuple(dict.fromkeys(terms[0]))
    return ("/".join(f"({term[0]})" for term in terms),) if all(terms) else ()


def unit_named(text: str) -> str:
    """Return the unit that a literal or an IRI, such as QUDT's, names."""
    name = local_name(text) if "://" in text else text
    return _CODES.get(name) or currency(name) or name


def is_unit(text: str) -> bool:
    return language_of(text) is not None or bool(meanings(text))


def is_physical(text: str | None) -> bool:
    """Whether it is a known unit that counts no money.

    >>> is_physical("km²"), is_physical("hours"), is_physical("$/sqft"), is_physical("million"), is_physical(None)
    (True, True, False, False, False)
    """
    return bool(text and language_of(text) is None and meanings(text))


def same_unit(one: str, other: str) -> bool:
    """Whether two spellings are of one unit. Words that are no known unit may differ in case, stops and plural."""
    if one == other:
        return True
    if meanings(one) and meanings(other):
        return meanings(one)[0] == meanings(other)[0]
    keys = {currency(text) or re.sub(r"(?<=\w\w)s$", "", text.casefold().replace(".", "")) for text in (one, other)}
    return len(keys) == 1


@lru_cache(maxsize=1024)
def conversions(unit: str, to: str) -> tuple[tuple[str, str], ...]:
    """Return the pairs of meanings under which one unit converts to another, with the standard pair first.

    Rates in one currency, such as `$/m2` and `$/sqft`, convert as their denominators do.
    """
    (money, _, per), (other_money, _, other_per) = unit.partition("/"), to.partition("/")
    if currency(money) and currency(money) == currency(other_money):
        return tuple((b, a) for a, b in conversions(per, other_per) if _SPANS.get(a) == _SPANS.get(b))
    targets = (each for each in meanings(to) if (to, each) != ("m", "month"))  # It is months only beside another unit.
    return tuple(pair for pair in product(meanings(unit), targets) if _are_linear_kin(*pair))


def _are_linear_kin(source: str, target: str) -> bool:
    """Whether two units are of one dimension, and neither is a logarithm, as a decibel is."""
    from pint import PintError

    try:
        with np.errstate(all="ignore"):
            steps = np.diff(_registry().Quantity(np.arange(3.0), source).to(target).magnitude)
    except (PintError, AssertionError):  # Pint asserts that no logarithm has a power.
        return False
    return bool(np.isfinite(steps).all() and np.isclose(steps[0], steps[1], atol=0))


@cache
def _factor(source: str, target: str) -> float | None:
    """Return the factor between two units; None if their zeros differ."""
    zero, one = (float(_registry().Quantity(each, source).to(target).magnitude) for each in (0.0, 1.0))
    return None if zero else one


def converted_by(value: float, pair: tuple[str, str]) -> float:
    """Convert a value by one of the pairs that `conversions` gives."""
    factor = _factor(*pair)
    exact = value * factor if factor else _registry().Quantity(value, pair[0]).to(pair[1]).magnitude
    return float(f"{exact:.14g}")


def _multiplier_between(unit: str, to: str) -> float | None:
    """Return the factor between two multiples of one unit, such as `million $` and `thousand $`."""
    sizes, bases = [], []
    for word, _, rest in (each.partition(" ") for each in (unit, to)):
        sizes.append(_MULTIPLES.get(word, 1.0) if rest else 1.0)
        bases.append(rest if sizes[-1] > 1 else f"{word} {rest}".strip())
    return sizes[0] / sizes[1] if sizes[0] != sizes[1] and same_unit(*bases) else None


def convertible(unit: str, to: str) -> bool:
    """Whether one unit converts to another, each in its standard meaning."""
    if _multiplier_between(unit, to):
        return True
    standard = (*meanings(unit)[:1], *meanings(to)[:1])
    return bool(pairs := conversions(unit, to)) and standard in ((), pairs[0])


def mismatch(unit: str, to: str) -> str:
    """Say why one unit does not convert to another."""
    if language_of(unit) and language_of(to) and unit.partition("/")[0] != to.partition("/")[0]:
        return f"{unit} and {to} are different currencies. Convert the amounts to one"
    return f"{unit} cannot be converted to {to}. Give the value in {to}"


def converted(value: float, unit: str, to: str) -> float:
    """Express `value` in another unit.

    >>> round(converted(120, "m2", "sq ft"), 1)
    1291.7
    """
    if same_unit(unit, to):
        return value
    if factor := _multiplier_between(unit, to):
        return value * factor
    if not convertible(unit, to):
        raise LikewiseError(mismatch(unit, to))
    return converted_by(value, conversions(unit, to)[0])
