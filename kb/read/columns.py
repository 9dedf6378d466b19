"""Deciding what kind of attribute a column is, and reading it as that."""

import re
from dataclasses import replace
from typing import cast

import numpy as np

from likewise.kb.names import data_iri, folded, local_name
from likewise.kb.read import dates, units
from likewise.kb.read.cells import Cells
from likewise.kb.read.quantities import (
    Conventions,
    counted,
    date_share,
    numeric_share,
    read_dates,
    read_numbers,
)
from likewise.kb.table import Attribute, Column, Kind, Mask

# Above this share of numbers, the words in a column stand for unknown values.
_MOSTLY = 0.75
_CODE_NAME = re.compile(
    r"(.* )?(id|uuid|zip|zipcode|postcode|postalcode|plz|cep|pincode|fips|sku|isbn)"
    r"|((.* )?(zip|post|postal|pin|area|country|state|county|region|product|item|type) )?code"
    r"|postal|phone( number)?|rownames|(row|record|serial|parcel|account) ?(number|no)|unnamed:? \d+"
)
_YES_OR_NO = {"true": "yes", "yes": "yes", "y": "yes", "t": "yes", "false": "no", "no": "no", "n": "no", "f": "no"}


def names_a_code(name: str) -> bool:
    """Whether a header such as `ZipCode` or `parcel_id` says that its digits are not an amount."""
    return bool(_CODE_NAME.fullmatch(folded(re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", " ", name))))


def inferred_kind(cells: Cells) -> Kind:
    texts = cells.texts.values()
    numbers = np.r_[cells.numbers[~np.isnan(cells.numbers)], [float(text) for text in texts if text.isdecimal()]]
    fractions = (numbers != np.floor(numbers)).any() or any(re.fullmatch(r"\d+[.,]\d*[1-9]", text) for text in texts)
    if (names_a_code(cells.name) and not fractions) or any(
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
    # One phrase, such as "Ask For Price", may fill half a column of varied numbers.
    if share >= _MOSTLY or (share >= 0.4 and distinct_numbers >= 3 * (cells.filled.sum() - distinct_numbers)):
        return "quantity"
    worded = sum(len(text.split()) > 1 for text in texts)
    return "text" if len(texts) > 30 and worded > len(texts) / 2 else "category"


def read_column(cells: Cells, conventions: Conventions, kind: str | None, unit: str | None) -> Column:
    """Read cells as a new attribute, of the kind and unit given or else inferred."""
    attribute = Attribute(cells.name, cast(Kind, kind or inferred_kind(cells)), data_iri(cells.name))
    if attribute.kind == "quantity":
        attribute = replace(attribute, unit=unit or units.unit_in_header(cells.name))
    return _read(cells, conventions, attribute)


def _read(cells: Cells, conventions: Conventions, attribute: Attribute) -> Column:
    if not attribute.numeric:
        return Column.of_names(attribute, _names(cells), cells.rows)
    dated = attribute.kind == "date"
    reading = read_dates(cells, conventions) if dated else read_numbers(cells, conventions, attribute.unit)
    one, many = ("a date", "dates") if dated else ("a number", "numbers")
    unread = cells.filled & ~reading.read
    notes = counted(cells, unread, f"is not {one} and is taken as unknown", f"are not {many} and are taken as unknown")
    attribute = replace(
        attribute, unit=reading.unit, decimal_comma=reading.decimal_comma, notes=(*notes, *reading.notes)
    )
    return Column(attribute, reading.values[cells.rows])


def _names(cells: Cells, answers: bool = False) -> list[str | None]:
    names = [cells.text(at) for at in range(len(cells.numbers))]
    keys = {name.casefold() for name in names if name}
    if keys <= _YES_OR_NO.keys() and (answers or len({_YES_OR_NO[key] for key in keys}) == 2):
        return [name and _YES_OR_NO[name.casefold()] for name in names]
    return names


def read_like(cells: Cells, conventions: Conventions, known: Column) -> Column:
    """Read cells as further values of a known attribute, in its unit and with its spellings."""
    attribute = replace(known.attribute, notes=())
    if attribute.kind == "quantity" and attribute.unit is None:
        for at, found in cells.amounts.items():
            if found.unit and not units.currency(found.unit) and units.is_unit(found.unit):
                problem = f'has a unit, but the known values have none. Drop it, or state --unit "{cells.name}=…".'
                raise cells.error(at, problem)
    if attribute.decimal_comma and not conventions.stated and conventions.decimal == "point":
        # The known values had decimal commas, so 1.500 could be meant either way.
        conventions = replace(conventions, decimal=None)
    if attribute.numeric:
        return _read(cells, conventions, attribute)
    aliases = {
        spelling: label
        for iri, label in zip(known.iris, known.labels, strict=False)
        for spelling in (iri, local_name(iri))
    }
    names = _names(cells, answers=set(known.labels) <= {"yes", "no"})
    return Column.of_names(attribute, [name and aliases.get(name, name) for name in names], cells.rows)


def unread_cells(cells: Cells, column: Column) -> Mask:
    """Mark the distinct cells that hold something, yet gave `column` no value."""
    return cells.marks(cells.rows[~column.known].tolist()) & cells.filled
