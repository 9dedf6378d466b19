"""The rows of a file as saved, of any widths, held as one array of cells."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from likewise.kb import limits
from likewise.kb.table import Ints, Mask

TEXT = pd.ArrowDtype(pa.string())
_CELLS_AT_ONCE = 100_000


class Rows:
    """Some rows, each given with its line. If their cells are `all_text`, Arrow holds them, in far less memory."""

    def __init__(self, numbered: Iterable[tuple[int, Sequence[object]]], all_text: bool) -> None:
        lines, widths, cells, packed, count = array("q"), array("q"), list[object](), [], 0
        for line, row in numbered:
            count += (width := len(row))
            limits.require_within(width, limits.COLUMNS, "columns")
            limits.require_within(count, limits.CELLS, "cells")
            limits.require_within(len(lines), limits.ROWS, "rows")
            lines.append(line)
            widths.append(width)
            cells += row
            if all_text and len(cells) >= _CELLS_AT_ONCE:
                packed.append(pa.array(cells, pa.string()))
                cells = []
        self.lines, self.widths = np.array(lines, np.intp), np.array(widths, np.intp)
        self._starts = np.cumsum(self.widths) - self.widths
        self._cells: Any = (
            pa.concat_arrays([*packed, pa.array(cells, pa.string())])
            if all_text
            else np.fromiter([*cells, None], object)
        )

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, at: int) -> list[object]:
        return list(self._cells[self._starts[at] : self._starts[at] + self.widths[at]].tolist())

    def column(self, position: int, rows: Ints) -> "pd.Series[Any]":
        """Return one cell of each of some rows; an unknown where a row is too short."""
        cells, lacking = self._starts[rows] + position, self.widths[rows] <= position
        if isinstance(self._cells, np.ndarray):
            return pd.Series(self._cells[np.where(lacking, -1, cells)], dtype=object)
        return pd.Series(pd.arrays.ArrowExtensionArray(self._cells.take(pa.array(cells, mask=lacking))))

    def where(self, position: int, rows: Ints, holds: Callable[[object], object]) -> Mask:
        """Return which of some rows have a cell in a position, of which something holds."""
        codes, distinct = pd.factorize(self.column(position, rows))
        return np.array([*map(holds, distinct.to_numpy(object)), False], bool)[codes]
