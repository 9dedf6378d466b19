"""A table with its gaps filled, laid out as the user had it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from likewise.kb.display import decimals_for
from likewise.kb.names import folded
from likewise.kb.read.sources import read_sheet
from likewise.kb.read.tables import header_named, read_ids
from likewise.kb.table import Attribute, Column
from likewise.kb.terms import iso_date

if TYPE_CHECKING:
    from likewise.knowledge_base import KnowledgeBase


def completed(kb: "KnowledgeBase", source: str, filled: Mapping[str, pd.DataFrame], typed: bool) -> pd.DataFrame:
    """Put estimates into the gaps, and add columns of bounds and leading analogs.

    If `typed`, quantities that were read without a unit become numbers, for a workbook.
    """
    library = kb.library
    frame, names = _as_saved(kb, source)
    headers = {folded(name): name for name in frame.columns}
    rows = np.array([library.rows[name] for name in names], np.intp)
    for column in library.table:
        header = headers.get(folded(column.attribute.name))
        if typed and header and column.attribute.kind == "quantity" and not column.attribute.unit:
            frame[header] = frame[header].where(~column.known[rows], column.values[rows])
    for name, found in filled.items():
        attribute, header = library.quantity(name).attribute, headers.get(folded(name), name)
        estimates = {row["case"]: _cells(attribute, row) for row in found.to_dict("records")}
        cells = [
            estimates.get(case, (known, None, None, None))
            for case, known in zip(names, frame.get(header, [None] * len(names)), strict=True)
        ]
        values, *extras = (pd.Series(each, dtype=object) for each in zip(*cells, strict=True))
        frame[header] = values
        for suffix, extra in zip(("low", "high", "analogs"), extras, strict=True):
            added = f"{header}_{suffix}"
            while added in frame:
                added += "_estimated"
            frame[added] = extra
    return frame


def _as_saved(kb: "KnowledgeBase", source: str) -> tuple[pd.DataFrame, list[str]]:
    """Return the source's own cells if it is a flat table, and otherwise the library's, with each row's case."""
    library, options = kb.library, kb.read_options
    sheet = None if library.structure.holders else read_sheet(source, options)
    if sheet is not None:
        numbered = [str(row + 1) for row in range(len(sheet.frame))]
        names = read_ids(sheet, header_named(options.id, sheet)) if options.id else numbered
        if all(name in library.rows for name in names):
            return sheet.frame.reset_index(drop=True).astype(object), names
    columns = {column.attribute.name: _plain(column) for column in library.table}
    key = "case" if "case" not in columns else "case_name"
    return pd.DataFrame({key: library.names, **columns}, dtype=object), list(library.names)


def _plain(column: Column) -> list[Any]:
    cells = (column.cell(row) for row in range(len(column.values)))
    return [iso_date(cell) if column.attribute.kind == "date" and isinstance(cell, float) else cell for cell in cells]


def _cells(attribute: Attribute, row: Mapping[Any, Any]) -> tuple[Any, ...]:
    decimals = decimals_for(row["high"] - row["low"]) + 2

    def cell(value: float) -> str | float:
        return iso_date(value) if attribute.kind == "date" else round(value, decimals) if decimals > 0 else round(value)

    return *(cell(row[part]) for part in ("value", "low", "high")), ", ".join(row["analogs"])
