"""Deciding what kind of attribute a column is, and reading it as that."""

import re
from dataclasses import replace
from typing import cast

import numpy as np

from likewise.kb.names import data_iri, local_name, words_in
from likewise.kb.read import dates, units
from likewise.kb.read.cells import Cells
from likewise.kb.read.conventions import Conventions
from likewise.kb.read.quantities import (
    Reading,
    counted,
    date_share,
    numeric_share,
    read_dates,
    read_numbers,
    read_numbers_apart,
)
from likewise.kb.table import Attribute, Column, Floats, Kind, level_array
from likewise.ontologies.vocabulary import LEVELS

# Above this share of numbers, the words in a column stand for unknown values.
_MOSTLY = 0.75
# With so many different numbers, which are enough to be cut into levels, Low and High stand for numbers too.
FEWEST_BESIDE_LEVELS = 3
_CODE_NAME = re.compile(
    r"(.* )?(id|uuid|zip|zipcode|postcode|postalcode|plz|cep|pincode|fips|sku|isbn)"
    r"|((.* )?(zip|post|postal|pin|area|country|state|county|region|product|item|type) )?code"
    r"|postal|phone( number)?|rownames|(row|record|serial|parcel|account) ?(number|no)|unnamed:? \d+"
)
_YES_OR_NO = {"true": "yes", "yes": "yes", "y": "yes", "t": "yes", "false": "no", "no": "no", "n": "no", "f": "no"}


def names_a_code(name: str) -> bool:
    """Whether a header such as `ZipCode` or `parcel_id` says that its digits are not an amount."""
    return bool(_CODE_NAME.fullmatch(words_in(name)))


def inferred_kind(cells: Cells) -> Kind:
    texts, numerals = cells.texts.values(), cells.numerals
    typed_or_whole = ~np.isnan(cells.numbers) & ~numerals.found | numerals.spelt_as(r"\d+")
    numbers = np.r_[cells.numbers[typed_or_whole], [float(text) for text in texts if text.isdecimal()]]
    if (names_a_code(cells.name) and not _has_fractions(cells, numbers)) or any(
        re.fullmatch(r"0\d{3,}|\d{5}-\d{3,4}", text) for text in texts
    ):
        return "category"
    if len(numbers) == cells.filled.sum() > 0 and dates.numbers_are_dates(cells.name, numbers):
        return "date"
    if not texts:
        return "quantity"
    if date_share(cells) >= _MOSTLY:
        return "date"
    share, distinct_numbers = numeric_share(cells), len(cells.amounts) + cells.filled.sum() - len(texts)
    if distinct_numbers >= FEWEST_BESIDE_LEVELS:
        share += cells.share(cells.marks(cells.levels))
    # One phrase, such as "Ask For Price", may fill half a column of varied numbers.
    if share >= _MOSTLY or (share >= 0.4 and distinct_numbers >= 3 * (cells.filled.sum() - distinct_numbers)):
        return "quantity"
    worded, count = sum(len(text.split()) > 1 for text in texts), len(texts) + len(numerals)
    return "text" if count > 30 and worded > count / 2 else "category"


def _has_fractions(cells: Cells, numbers: Floats) -> bool:
    spelling = r"\d+[.,]\d*[1-9]"
    in_text = any(re.fullmatch(spelling, text) for text in cells.texts.values())
    return bool(in_text or (numbers != np.floor(numbers)).any() or cells.numerals.spelt_as(spelling).any())


def read_column(cells: Cells, conventions: Conventions, kind: str | None, unit: str | None) -> Column:
    """Read cells as a new attribute, of the kind and unit given or else inferred."""
    if kind is None and cells.are_bands:
        cells = replace(cells, reads_bounds=False)
    attribute = Attribute(cells.name, cast(Kind, kind or inferred_kind(cells)), data_iri(cells.name))
    if attribute.kind == "quantity":
        attribute = replace(attribute, unit=unit or units.unit_in_header(cells.name), level_names=cells.level_names)
    if not attribute.numeric:
        return Column.of_names(attribute, _names(cells), cells.rows)
    return _numeric(cells, attribute, _reading(cells, conventions, attribute))


def read_like(cells: Cells, conventions: Conventions, known: Column) -> Column:
    """Read cells as a further column of a known attribute, in its unit and with its spellings."""
    if not known.attribute.numeric:
        return _named_like(cells, known)
    cells = replace(cells, level_names=cells.level_names or known.attribute.level_names)
    _require_no_new_unit(cells, known.attribute)
    return _numeric(cells, known.attribute, _reading(cells, conventions, known.attribute))


def read_apart(cells: Cells, conventions: Conventions, known: Column, strict: bool) -> Column:
    """Read cells as new cases' values of a known attribute, each without regard to the others.

    If `strict`, a value that cannot be read is an error and not an unknown.
    """
    if not known.attribute.numeric:
        return _named_like(cells, known)
    cells = replace(cells, level_names=cells.level_names or known.attribute.level_names)
    _require_no_new_unit(cells, known.attribute)
    dated = known.attribute.kind == "date"
    reading = read_dates(cells, conventions) if dated else read_numbers_apart(cells, conventions, known)
    if strict and (unread := cells.filled & ~(reading.read | reading.placeholders | cells.marks(cells.levels))).any():
        levels = ", ".join(cells.level_names or LEVELS)
        raise cells.error(unread, f"is not a {'date' if dated else 'number'}, nor one of the levels {levels}.")
    return _numeric(cells, known.attribute, reading)


def _require_no_new_unit(cells: Cells, known: Attribute) -> None:
    for at, found in cells.amounts.items() if known.kind == "quantity" and known.unit is None else ():
        if found.unit and not units.currency(found.unit) and units.is_unit(found.unit):
            problem = f'has a unit, but the known values have none. Drop it, or state --unit "{cells.name}=…".'
            raise cells.error(at, problem)


def _reading(cells: Cells, conventions: Conventions, attribute: Attribute) -> Reading:
    dated = attribute.kind == "date"
    return read_dates(cells, conventions) if dated else read_numbers(cells, conventions, attribute.unit)


def _numeric(cells: Cells, attribute: Attribute, reading: Reading) -> Column:
    one, many = ("a date", "dates") if attribute.kind == "date" else ("a number", "numbers")
    unread = cells.filled & ~reading.read & ~cells.marks(cells.levels)
    notes = counted(cells, unread, f"is not {one} and is taken as unknown", f"are not {many} and are taken as unknown")
    attribute = replace(
        attribute,
        unit=reading.unit,
        decimal_comma=reading.decimal_comma,
        date_order=reading.date_order,
        notes=(*notes, *reading.notes),
    )
    levels = level_array(len(reading.values), {at: (level,) for at, level in cells.levels.items()})
    return Column(attribute, reading.values, bounds=reading.bounds, levels=levels).take(cells.rows)


def _texts(cells: Cells) -> list[str | None]:
    return [cells.text(at) for at in range(len(cells.numbers))]


def _names(cells: Cells) -> list[str | None]:
    names = _texts(cells)
    if {_YES_OR_NO.get(name.casefold()) for name in names if name} == {"yes", "no"}:
        return [name and _YES_OR_NO[name.casefold()] for name in names]
    return names


def _named_like(cells: Cells, known: Column) -> Column:
    names = _texts(cells) if known.labels else _names(cells)
    if known.labels and {label.casefold() for label in known.labels} <= {"yes", "no"}:
        names = [name and _YES_OR_NO.get(name.casefold(), name) for name in names]
    aliases = {
        spelling: label
        for iri, label in zip(known.iris, known.labels, strict=False)
        for spelling in (iri, local_name(iri))
    }
    attribute = replace(known.attribute, notes=())
    return Column.of_names(attribute, [name and aliases.get(name, name) for name in names], cells.rows)
