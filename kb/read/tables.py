"""From a sheet to typed columns, and from those to RDF."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from likewise.kb.errors import LikewiseError, LocatedError
from likewise.kb.names import data_iri, folded, resolve
from likewise.kb.read.cells import Cells, spelt
from likewise.kb.read.columns import read_column, read_like, unread_cells
from likewise.kb.read.dates import orders_shown
from likewise.kb.read.numbers import decimal_votes
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.quantities import Conventions
from likewise.kb.read.sheets import Sheet
from likewise.kb.table import Column, Table
from likewise.kb.terms import Literal, NamedNode, Node, Quad, date_literal, link, node, state
from likewise.ontologies.vocabulary import LABEL, LW, TYPE

KIND_CLASSES = {"quantity": LW.Quantity, "date": LW.Date, "category": LW.Category, "text": LW.Text}


def header_named(name: object, sheet: Sheet) -> str:
    names = list(sheet.frame.columns)
    return str(names[resolve("column", name, [data_iri(each) for each in names], {}, {})])


def _cells(sheet: Sheet, names: Sequence[str], options: ReadOptions) -> dict[str, Cells]:
    return {name: Cells.of(name, sheet.frame[name], sheet.lines, options.unknown) for name in names}


def _conventions(cells: Mapping[str, Cells], sheet: Sheet, options: ReadOptions) -> Conventions:
    votes = decimal_votes(found for each in cells.values() for found in each.amounts.values())
    # A few slips of the hand do not make a convention.
    shown = [mark for mark, count in votes.items() if count > 0.9 * sum(votes.values())]
    orders = orders_shown(text for each in cells.values() for text in each.texts.values()).keys() - {"either"}
    return Conventions(
        options.decimal or (shown[0] if shown else sheet.decimal),
        options.dates or (orders.pop() if len(orders) == 1 else None),
        stated=options.decimal is not None,
    )


def read_table(sheet: Sheet, options: ReadOptions, known: Table) -> Table:
    """Type the columns of a sheet. One that is already `known` is read as more of the same."""
    id_name = None if options.id is None else header_named(options.id, sheet)
    ignored = {header_named(name, sheet) for name in options.ignore}
    kinds = {header_named(name, sheet): kind for name, kind in options.kinds.items()}
    units = dict(sheet.units) | {header_named(name, sheet): unit for name, unit in options.units.items()}
    cells = _cells(sheet, [name for name in sheet.frame.columns if name not in {*ignored, id_name}], options)
    conventions = _conventions(cells, sheet, options)
    earlier = {folded(column.attribute.name): column for column in known}
    columns = [
        read_like(each, conventions, earlier[folded(name)])
        if folded(name) in earlier
        else read_column(each, conventions, kinds.get(name), units.get(name))
        for name, each in cells.items()
    ]
    return Table(len(sheet.frame), tuple(columns))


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


def read_targets(sheet: Sheet, known: Mapping[str, Column], options: ReadOptions, strict: bool = False) -> Table:
    """Read the columns that `known` names as values of those attributes.

    If `strict`, a value that cannot be read is an error and not an unknown.
    """
    cells = _cells(sheet, list(known), options)
    conventions = _conventions(cells, sheet, options)
    columns = [read_like(each, conventions, known[name]) for name, each in cells.items()]
    for each, column in zip(cells.values(), columns, strict=True):
        if strict and (unread := unread_cells(each, column)).any():
            raise each.error(unread, f"is not a {'date' if column.attribute.kind == 'date' else 'number'}.")
    if repeated := [name for name, count in Counter(c.attribute.name for c in columns).items() if count > 1]:
        raise LikewiseError(f'"{repeated[0]}" is given twice. Give it once.')
    return Table(len(sheet.frame), tuple(columns))


def literal_of(column: Column, value: float) -> Node:
    if column.attribute.numeric:
        return date_literal(value) if column.attribute.kind == "date" else Literal(value)
    return Literal(column.labels[int(value)])


def statements(table: Table, subjects: Sequence[NamedNode]) -> Iterator[Quad]:
    """State a table's attributes and values."""
    for column in table:
        attribute = column.attribute
        yield link(attribute.iri, TYPE, KIND_CLASSES.get(attribute.kind, LW.Attribute))
        if not column.known.any():
            yield link(attribute.iri, TYPE, LW.Attribute)
        yield state(attribute.iri, LABEL, attribute.name)
        yield from (state(attribute.iri, LW.note, note) for note in attribute.notes)
        if attribute.unit:
            yield state(attribute.iri, LW.unit, attribute.unit)
        if attribute.decimal_comma:
            yield state(attribute.iri, LW.decimalMark, ",")
        predicate, rows = node(attribute.iri), np.flatnonzero(column.known)
        distinct, positions = np.unique(column.values[rows], return_inverse=True)
        literals = [literal_of(column, value) for value in distinct.tolist()]
        for row, position in zip(rows.tolist(), positions.tolist(), strict=True):
            yield Quad(subjects[row], predicate, literals[position])
