"""NamedColumns of names and of numbers from a user's table, with nothing missing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from likewise.kb.errors import LikewiseError
from likewise.kb.names import data_iri, resolve
from likewise.kb.read.cells import spelt
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.sheets import Sheet
from likewise.kb.read.sources import naming, read_sheet
from likewise.kb.read.tables import header_named, read_table
from likewise.kb.table import Floats, Table

TableSource = str | Path | pd.DataFrame


@dataclass(frozen=True, slots=True)
class NamedColumns:
    sheet: Sheet
    options: ReadOptions

    @property
    def headers(self) -> list[str]:
        ignored = {self.header(name) for name in self.options.ignore}
        return [name for name in self.sheet.frame.columns if name not in ignored]

    @property
    def key(self) -> str:
        """The column that names the rows: the one stated as the id, or else the first."""
        return self.header(self.options.id or next(iter(self.headers), ""))

    def header(self, name: str) -> str:
        return header_named(name, self.sheet)

    def texts(self, header: str) -> list[str]:
        """Return cells as written, since Unknown may be a film and NA a user."""
        cells = self.sheet.frame[header]
        return [
            "" if missing else " ".join(spelt(cell if isinstance(cell, float) else str(cell)).split())
            for cell, missing in zip(cells.tolist(), cells.isna().tolist(), strict=True)
        ]

    def names(self, header: str) -> list[str]:
        names = self.texts(header)
        if "" in names:
            raise self._error(names.index(""), header, "the cell is empty. Fill it in, or remove the row.")
        return names

    def numbers(self, headers: Sequence[str], remedy: str = "Correct it, or remove the row.") -> Floats:
        """Return one row of numbers for each row of the table."""
        sheet = replace(self.sheet, frame=self.sheet.frame[list(headers)])
        options = replace(self.options, id=None, ignore=(), kinds=dict.fromkeys(headers, "quantity"))
        numbers = np.column_stack([column.values for column in read_table(sheet, options, Table(0))])
        if np.isnan(numbers).any():
            row, at = np.argwhere(np.isnan(numbers))[0]
            text = self.texts(headers[at])[row]
            problem = f'"{text:.60}" is not a number.' if text else "the cell is empty."
            raise self._error(row, headers[at], f"{problem} {remedy}")
        return numbers

    def _error(self, row: int, header: str, problem: str) -> LikewiseError:
        return LikewiseError(f'row {self.sheet.lines[row]}, column "{header}": {problem}')


@contextmanager
def columns_of(source: TableSource, options: ReadOptions | None) -> Iterator[NamedColumns]:
    """Open a table. Any error within the block begins with the file's name."""
    options = options or ReadOptions()
    with naming(source):
        sheet = read_sheet(source, options)
        if sheet is None or sheet.frame.empty:
            raise LikewiseError("It holds no table. Give a file such as a CSV or a workbook, with a header and rows.")
        yield NamedColumns(sheet, options)


def position(what: str, name: object, names: Sequence[str]) -> int:
    """Find a name as written, or else as loosely as the name of a case."""
    return names.index(name) if name in names else resolve(what, name, [data_iri(each) for each in names], {}, {})
