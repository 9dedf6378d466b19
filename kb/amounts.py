"""Literals whose datatype is a unit, such as CycL's `(Kilometer 110)`, as plain numbers of a quantity in one unit."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from math import isfinite

from likewise.kb.authored import key
from likewise.kb.errors import LikewiseError
from likewise.kb.names import local_name
from likewise.kb.read.units import converted, currency, is_unit, unit_named
from likewise.kb.terms import Literal, Pairs
from likewise.ontologies.vocabulary import DATA, LW, RDF, XSD

_STANDARD = (XSD, RDF)
_SCALES = "kilo|centi|milli|micro|nano|deci|hecto|mega|giga"
# Cyc's names, in words, for which units are known under others.
_CYC_NAMES = {
    **{"dollar united states": "$", "pound great britain": "£", "yen japan": "¥", "rupee india": "₹"},
    **{"degree celsius": "°C", "degree fahrenheit": "°F", "degree kelvin": "kelvin", "percent": "%"},
    **{"metric ton": "tonne", "ton metric": "tonne"},
}


@lru_cache(maxsize=1024)
def unit_of(datatype: str) -> str | None:
    """Return the unit that a datatype names. Any constant of CycL names one, even if nothing converts to it.

    >>> [unit_of(DATA + name) for name in ("SquareKilometer", "Foot-UnitOfMeasure", "MilesPerHour", "Widgets")]
    ['kilometer^2', 'foot', 'miles/hour', 'Widgets']
    """
    name = unit_named(datatype)
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
    words = re.sub(r" (unit of \w+|duration)\b", "", re.sub(rf"\b({_SCALES}) ", r"\1", words))
    words = re.sub(r"^per fn (\w+) (\w+)$", r"\1 per \2", words)
    words = re.sub(r"\bcubic (\w+)", r"\1^3", re.sub(r"\bsquare (\w+)", r"\1^2", words)).replace(" per ", "/")
    # A symbol's capitals tell megawatts from milliwatts.
    for spelling in (_CYC_NAMES.get(words), name if len(name) <= 3 else None, words):
        if spelling and is_unit(spelling):
            return currency(spelling) or spelling
    return local_name(datatype) if datatype.startswith(DATA) else None


def with_units(said: Mapping[str, Pairs]) -> dict[str, Pairs]:
    """Give each property's amounts as numbers in its stated unit, or else in their commonest, which it then has."""
    plain = {**said, LW.unit: list(said.get(LW.unit, ())), LW.note: list(said.get(LW.note, ()))}
    stated = {key(iri): unit_named(unit.value) for iri, unit in sorted(plain[LW.unit], key=str)}
    stated |= {iri: unit_named(unit.value) for iri, unit in sorted(plain[LW.unit], key=str)}
    for predicate, pairs in said.items():
        datatypes = {value.datatype for _, value in pairs if type(value) is Literal}
        if all(datatype.value.startswith(_STANDARD) for datatype in datatypes):
            continue
        amounts = {value: amount for _, value in pairs if (amount := _amount(value))}
        uses = Counter(amounts[value][1] for _, value in pairs if value in amounts)
        if not uses:
            continue
        if not (unit := stated.get(predicate) or stated.get(key(predicate))):
            unit = min(uses, key=lambda each: (-uses[each], each))
            plain[LW.unit].append((predicate, Literal(unit)))
            if len(uses) > 1 and uses.total() < len(pairs):
                plain[LW.note].append((predicate, Literal(f"values without a unit are taken to be in {unit}")))
        numbers, unconverted = {}, set()
        for value, (number, own) in amounts.items():
            try:
                numbers[value] = Literal(converted(number, own, unit))
            except LikewiseError:
                unconverted.add(own)
        plain[predicate] = [
            (s, numbers.get(value, value)) for s, value in pairs if value in numbers or value not in amounts
        ]
        plain[LW.note] += (
            (predicate, Literal(f"values in {own} cannot be converted to {unit}, and are taken as unknown"))
            for own in sorted(unconverted)
        )
    return plain


def _amount(value: object) -> tuple[float, str] | None:
    if type(value) is not Literal or value.datatype.value.startswith(_STANDARD):
        return None
    try:
        number = float(value.value)
    except ValueError:
        return None
    return (number, unit) if isfinite(number) and (unit := unit_of(value.datatype.value)) else None
