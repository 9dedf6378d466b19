"""Tables to hand back: a user's own with its gaps filled, a list of estimates, or a library's cases."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from likewise.kb.display import decimals_for, visible
from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.names import folded
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.sources import read_sheet
from likewise.kb.read.tables import header_named, read_ids
from likewise.kb.read.units import unit_in_header
from likewise.kb.table import Column
from likewise.kb.terms import iso_date
from likewise.reasoner.vet.limits import is_whole

Filled = Mapping[str, pd.DataFrame]


def completed(library: Library, source: str, options: ReadOptions, filled: Filled, typed: bool) -> pd.DataFrame:
    """Put estimates into the gaps of a flat table, with columns of bounds, leading analogs and any warnings.

    For any other source, list the estimates. If `typed`, quantities that were read without a
    unit become numbers, for a workbook.
    """
    sheet = None if library.structure.holders else read_sheet(source, options)
    names = (
        []
        if sheet is None
        else read_ids(sheet, header_named(options.id, sheet))
        if options.id
        else [str(row + 1) for row in range(len(sheet.frame))]
    )
    if sheet is None or not all(name in library.rows for name in names):
        listed = [
            _cells(library.quantity(name), found).assign(quantity=name).reset_index() for name, found in filled.items()
        ]
        columns = ["case", "quantity", "value", "low", "high", "analogs"]
        columns += ["warnings"] * any("warnings" in each for each in listed)
        return pd.concat([pd.DataFrame(columns=columns, dtype=object), *listed], ignore_index=True)[columns]
    frame, rows = (
        sheet.frame.reset_index(drop=True).astype(object),
        np.array([library.rows[name] for name in names], np.intp),
    )
    headers = {folded(name): name for name in frame.columns}
    for name in (name for name in filled if folded(name) not in headers):  # Only rules give it.
        column = library.quantity(name)
        headers[folded(name)], frame[name] = name, [column.cell(row) for row in rows.tolist()]
    for column in library.table:
        header = headers.get(folded(column.attribute.name))
        if typed and header and column.attribute.kind == "quantity" and not column.attribute.unit:
            frame[header] = frame[header].where(~column.known[rows], column.values[rows])
    for name, found in filled.items():
        header, cells = headers[folded(name)], _cells(library.quantity(name), found).reindex(names)
        cells = cells.reset_index(drop=True)
        frame[header] = cells.pop("value").where(cells.low.notna(), frame[header])
        for suffix, extra in cells.items():
            added = f"{header}_{suffix}"
            while added in frame:
                added += "_estimated"
            frame[added] = extra.where(extra.notna(), None)
    return frame


def _cells(quantity: Column, found: pd.DataFrame) -> pd.DataFrame:
    """Return estimates as they are written, by case. A warning that all of them share is left to the command."""
    whole, dated = is_whole(quantity), quantity.attribute.kind == "date"

    def cell(value: float, spread: float) -> str | float:
        decimals = 0 if whole else visible(value, decimals_for(spread) + 2)
        return iso_date(value) if dated else round(value, decimals) if decimals > 0 else round(value)

    spreads = (found.high - found.low).tolist()
    cells: dict[str, Any] = {part: list(map(cell, found[part], spreads)) for part in ("value", "low", "high")}
    cells["analogs"] = [", ".join(each) for each in found.analogs]
    if len(found):
        shared = set.intersection(*map(set, found.warnings))
        if any(own := [" ".join(each for each in its if each not in shared) for its in found.warnings]):
            cells["warnings"] = own
    return pd.DataFrame(cells, index=pd.Index(found.case, name="case"), dtype=object)


def as_frame(library: Library) -> pd.DataFrame:
    """Return flat cases as a table that reads back the same. Each value carries its unit."""
    several = any(column.attribute.flag for column in library.table)
    if (
        library.structure.facts
        or several
        or len(set(library.graph.relations) - {c.attribute.iri for c in library.table})
    ):
        raise LikewiseError("A table would lose these cases' parts, relations or lists. Export them as .ttl or .cycl.")
    columns = {column.attribute.name: _plain(column, library.described) for column in library.table}
    key = "case" if "case" not in map(folded, columns) else "case_name"
    return pd.DataFrame({key: library.names[: library.described], **columns}, dtype=object)


def _plain(column: Column, count: int) -> list[Any]:
    attribute, cells = column.attribute, (column.in_words(row) or column.cell(row) for row in range(count))
    if attribute.kind == "date":
        return [cell and iso_date(float(cell), clock=True) for cell in cells]
    if attribute.unit and unit_in_header(attribute.name) != attribute.unit:
        return [None if cell is None else f"{cell} {attribute.unit}" for cell in cells]
    return list(cells)
