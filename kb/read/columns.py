"""Reading a column as a new attribute, or as more of a known one."""

from dataclasses import replace
from typing import cast

import numpy as np

from likewise.kb.cautions import IF_DATES, IF_UNKNOWN
from likewise.kb.names import data_iri, local_name
from likewise.kb.read import units
from likewise.kb.read.cells import Cells, spelt
from likewise.kb.read.conventions import Conventions
from likewise.kb.read.kinds import inferred_kind, may_be_days
from likewise.kb.read.labels import senses
from likewise.kb.read.placeholders import USUAL, Placeholders, placeholders_among, placeholders_beside, placeholders_of
from likewise.kb.read.quantities import Reading, read_dates, read_numbers, unit_of, weighed
from likewise.kb.table import Attribute, Column, Kind, level_array
from likewise.ontologies.vocabulary import LEVELS

_YES_OR_NO = {"true": "yes", "yes": "yes", "y": "yes", "t": "yes", "false": "no", "no": "no", "n": "no", "f": "no"}


def read_column(cells: Cells, conventions: Conventions, kind: str | None, unit: str | None) -> Column:
    """Read cells as a new attribute, of the kind and unit given or else inferred."""
    own, measures = (cast(Kind, kind), []) if kind else inferred_kind(cells, unit or cells.header.unit)
    attribute = Attribute(cells.name, own, data_iri(cells.name))
    if own == "date":
        reading = read_dates(cells, conventions)
        return _numeric(cells, attribute, reading, placeholders_among(reading.values, cells.counts, cells.header, True))
    if own != "quantity":
        return Column.of_names(attribute, _names(cells), cells.rows)
    stated = unit or cells.header.unit
    shown = unit_of(cells, measures or weighed(cells, None)) if cells.amounts and not stated else None
    reading = read_numbers(cells, conventions, stated or shown)
    if shown and senses(shown)[0].is_word and not cells.header.mentions(shown):
        reading.notes.append(f'"{shown}" is no known unit, so the numbers are taken as they stand')
    if not (kind or reading.unit or cells.header.names_a_measure) and may_be_days(reading.values):
        remedy = IF_DATES.format(cells.name)
        reading.notes.append(f"its numbers are read as amounts, but may be a spreadsheet's dates{remedy}")
    found = placeholders_among(reading.values, cells.counts, cells.header)
    found = found.but_for(set(found.sure) - set(USUAL)) if kind else found
    return _numeric(cells, replace(attribute, level_names=cells.level_names), reading, found)


def read_like(cells: Cells, conventions: Conventions, known: Column) -> Column:
    """Read cells as a further column of a known attribute, in its unit and with its spellings."""
    if not known.attribute.numeric:
        return _named_like(cells, known)
    cells = replace(cells, level_names=cells.level_names or known.attribute.level_names)
    if known.attribute.kind == "date":
        reading = read_dates(cells, conventions)
    else:
        # Money may come to be named where it was not.
        found = weighed(cells, None)[0].unit if cells.amounts and not known.attribute.unit else None
        unit = known.attribute.unit or (None if units.meanings(found or "") else found)
        reading = read_numbers(cells, conventions, unit, known)
    placeholders = placeholders_beside(known, reading.values, cells.counts, cells.header)
    return _numeric(cells, known.attribute, reading, placeholders)


def read_apart(cells: Cells, conventions: Conventions, known: Column, strict: bool) -> Column:
    """Read cells as new cases' values of a known attribute, each without regard to the others.

    If `strict`, a value that cannot be read is an error and not an unknown.
    """
    if not known.attribute.numeric:
        return _named_like(cells, known)
    cells = replace(cells, level_names=cells.level_names or known.attribute.level_names)
    if dated := known.attribute.kind == "date":
        reading = read_dates(cells, conventions)
    else:
        reading = read_numbers(cells, conventions, known.attribute.unit, known)
    if strict and (unread := cells.filled & ~(reading.read | cells.marks(cells.levels))).any():
        levels = ", ".join(cells.level_names or LEVELS)
        raise cells.error(unread, f"is not a {'date' if dated else 'number'}, nor one of the levels {levels}.")
    column = _numeric(cells, known.attribute, reading, placeholders_of(known))
    return replace(column, attribute=replace(column.attribute, placeholders=known.attribute.placeholders))


def _numeric(cells: Cells, attribute: Attribute, reading: Reading, placeholders: Placeholders) -> Column:
    one, many = ("a date", "dates") if attribute.kind == "date" else ("a number", "numbers")
    unread = cells.filled & ~reading.read
    stated = cells.levels if unread.any() else {}
    unread &= ~cells.marks(stated)
    notes = cells.counted(unread, f"is not {one} and is taken as unknown", f"are not {many} and are taken as unknown")
    coded = np.isin(reading.values, placeholders.sure)
    notes += cells.counted(
        coded, "is a placeholder and is taken as unknown", "are placeholders and are taken as unknown"
    )
    for code in placeholders.doubtful:
        advice = f"may stand for unknown{IF_UNKNOWN.format(spelt(code))}"
        notes += cells.counted(reading.values == code, advice, advice) if attribute.kind == "quantity" else []
    attribute = replace(
        attribute,
        unit=reading.unit,
        decimal_comma=reading.decimal_comma,
        date_order=reading.date_order,
        placeholders=placeholders.sure,
        notes=(*notes, *reading.notes),
    )
    levels = level_array(len(reading.values), {at: (level,) for at, level in stated.items()})
    values = np.where(coded, np.nan, reading.values)
    return Column(attribute, values, bounds=reading.bounds, levels=levels).take(cells.rows)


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
