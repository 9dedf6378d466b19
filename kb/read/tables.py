"""From a sheet to typed columns, and from those to RDF."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal as OneOf
from typing import TypeAlias

import numpy as np
import pandas as pd

from likewise.kb.columnar import DATE, DATE_TIME, DOUBLE, STRING, Columnar, Literals
from likewise.kb.errors import LikewiseError, LocatedError
from likewise.kb.levels import names_in_levels
from likewise.kb.names import data_iri, folded, in_natural_order, public_name, resolve
from likewise.kb.read.cells import Cells, spelt
from likewise.kb.read.columns import read_apart, read_column, read_like
from likewise.kb.read.conventions import Conventions, is_as_printed
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.sheets import Sheet
from likewise.kb.table import Column, Ints, Table
from likewise.kb.terms import Literal, Node, Quad, date_literal, iso_date, link, state
from likewise.ontologies.vocabulary import LABEL, LW, TYPE

Origin: TypeAlias = OneOf["frame", "file", "typed"]

KIND_CLASSES = {"quantity": LW.Quantity, "date": LW.Date, "category": LW.Category, "text": LW.Text}


def header_named(name: object, sheet: Sheet) -> str:
    names = list(sheet.frame.columns)
    return str(names[resolve("column", name, [data_iri(each) for each in names], {}, {})])


def read_table(sheet: Sheet, options: ReadOptions, known: Table, levels: Mapping[str, str] | None = None) -> Table:
    """Type the columns of a sheet. One that is already `known` is read as more of the same.

    `levels` holds an author's `lw:levels`, by the folded name of their column.
    """
    id_name = header_named(options.id, sheet) if options.id else None
    ignored = {header_named(name, sheet) for name in options.ignore}
    kinds = {header_named(name, sheet): kind for name, kind in options.kinds.items()}
    units = dict(sheet.units) | {header_named(name, sheet): unit for name, unit in options.units.items()}
    by_name = {folded(column.attribute.name): column for column in known}
    earlier = {name: by_name.get(folded(name)) for name in sheet.frame.columns if name not in {*ignored, id_name}}
    cells = {
        name: Cells.of(name, sheet.frame[name], sheet.lines, options.unknown, column.labels if column else ())
        for name, column in earlier.items()
    }
    shown = Conventions.of_file(cells.values(), options)

    def read(each: Cells, column: Column | None) -> Column:
        conventions = shown.completed(each, sheet.decimal, column)
        if stated := (levels or {}).get(folded(each.name)):
            each = replace(each, level_names=names_in_levels(stated))
        if column:
            return read_like(each, conventions, column)
        return read_column(each, conventions, kinds.get(each.name), units.get(each.name))

    return Table(len(sheet.frame), tuple(read(each, earlier[name]) for name, each in cells.items()))


def read_ids(sheet: Sheet, name: str) -> list[str]:
    cells = sheet.frame[name].tolist()
    ids = [
        "" if pd.isna(cell) else " ".join(spelt(cell if isinstance(cell, float) else str(cell)).split())
        for cell in cells
    ]
    first: dict[str, int] = {}
    for case, line in zip(ids, sheet.lines, strict=True):
        where = f'row {line}, column "{name}"'
        if not case:
            raise LocatedError(f"{where}: the id is empty. Give every case an id, or leave out --id.")
        if first.setdefault(case, line) != line:
            raise LocatedError(
                f'{where}: "{case}" is also the id of row {first[case]}. Make ids unique, or leave out --id.'
            )
    return ids


def read_targets(sheet: Sheet, known: Mapping[str, Column], options: ReadOptions, origin: Origin = "frame") -> Table:
    """Read the columns that `known` names as new cases' values of those attributes.

    The known values say how a cell is read, and the rows beside it do not. Only a `file` may show a decimal mark
    or date order of its own. A value that was `typed` and cannot be read is an error, and not an unknown.
    """
    cells = {
        name: Cells.of(name, sheet.frame[name], sheet.lines, options.unknown, column.labels, apart=True)
        for name, column in known.items()
    }
    shown = Conventions() if origin == "frame" else Conventions.of_file(cells.values(), options)

    def conventions(each: Cells, column: Column) -> Conventions:
        if origin == "frame":
            return Conventions.of_known(column.attribute, options)
        if origin == "file":
            return shown.completed(each, sheet.decimal, column)
        order = options.dates or column.attribute.date_order or shown.date_order
        if is_as_printed(each, column):
            return Conventions("point", decimal_fixed=True)
        typed = replace(shown, decimal=options.decimal, date_order=order, order_fixed=True)
        return typed.completed(each, sheet.decimal, column)

    columns = [
        read_apart(each, conventions(each, known[name]), known[name], strict=origin == "typed")
        for name, each in cells.items()
    ]
    if repeated := [name for name, count in Counter(c.attribute.name for c in columns).items() if count > 1]:
        raise LikewiseError(f'"{repeated[0]}" is given twice. Give it once.')
    return Table(len(sheet.frame), tuple(columns))


def literal_of(column: Column, value: float) -> Node:
    if column.attribute.numeric:
        return date_literal(value) if column.attribute.kind == "date" else Literal(value)
    return Literal(column.labels[int(value)])


def statements(table: Table, subjects: Sequence[str]) -> Columnar:
    """State a table's attributes, and its rows as cases with those values."""
    ordered = in_natural_order(subjects)
    rows = np.arange(table.size) if ordered == subjects else _positions(ordered, subjects)
    columns = {column.attribute.iri: _literals(column).take(rows) for column in table if column.stated.any()}
    return Columnar(ordered, columns, list(_attribute_statements(table)))


def _positions(ordered: Sequence[str], subjects: Sequence[str]) -> Ints:
    rows = {iri: row for row, iri in enumerate(subjects)}
    if len(rows) < len(subjects):
        name = public_name(next(iri for row, iri in enumerate(subjects) if rows[iri] != row))
        raise LikewiseError(f'Two cases or parts would both be called "{name}". Give one of them another id.')
    return np.array([rows[iri] for iri in ordered], np.intp)


def _literals(column: Column) -> Literals:
    known, texts = column.known, list(column.labels)
    # Adding zero makes the same number of 0 and -0.
    values, datatypes = column.values + 0.0, np.full(len(known), DOUBLE, np.int8)
    if column.attribute.kind == "date":
        distinct, values[known] = np.unique(values[known], return_inverse=True)
        texts = [iso_date(value, clock=True) for value in distinct.tolist()]
        codes = np.array([DATE_TIME if "T" in text else DATE for text in texts], np.int8)
        datatypes[known] = codes[values[known].astype(np.intp)]
    elif not column.attribute.numeric:
        datatypes[known] = STRING
    words: dict[str, int] = {}
    for row in np.flatnonzero(column.stated & ~known).tolist():
        values[row], datatypes[row] = words.setdefault(str(column.in_words(row)), len(texts) + len(words)), STRING
    return Literals(values, datatypes, [*texts, *words])


def _attribute_statements(table: Table) -> Iterator[Quad]:
    for column in table:
        attribute = column.attribute
        yield link(attribute.iri, TYPE, KIND_CLASSES.get(attribute.kind, LW.Attribute))
        if not column.stated.any():
            yield link(attribute.iri, TYPE, LW.Attribute)
        yield state(attribute.iri, LABEL, attribute.name)
        yield from (state(attribute.iri, LW.note, note) for note in attribute.notes)
        if attribute.unit:
            yield state(attribute.iri, LW.unit, attribute.unit)
        if attribute.decimal_comma:
            yield state(attribute.iri, LW.decimalMark, ",")
        yield from (state(attribute.iri, LW.placeholder, number) for number in attribute.placeholders)
        if attribute.date_order:
            yield state(attribute.iri, LW.dateOrder, attribute.date_order)
