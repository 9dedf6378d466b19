"""Text that is a bare number, such as `-12.5`, read a column at a time and just as `amount` would read each."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from likewise.kb.table import Floats, Mask

_BARE = r"-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,25})?([eE][-+]?[0-9]{1,2})?"
_POINTED = r".*\..*"
# With a decimal comma, its point would mark the thousands.
_GROUPED = r"-?[1-9][0-9]{0,2}\.[0-9]{3}([eE].*)?"


@dataclass(frozen=True, eq=False)
class Numerals:
    """The bare numbers among some cells.

    Parameters
    ----------
    found : array
        Which cells they are.
    spellings : pyarrow array
        The text of each of those.
    """

    found: Mask
    spellings: Any = None

    @classmethod
    def among(cls, cells: "pd.Index[Any]", unknown: Collection[str] = ()) -> Self:
        """Find them, if the cells are text that Arrow holds. The folded spellings of `unknown` are none."""
        if not (isinstance(cells.array, pd.arrays.ArrowExtensionArray) and pd.api.types.is_string_dtype(cells.dtype)):
            return cls(np.zeros(len(cells), bool))
        texts = pa.array(cells.array)
        found = _fitting(texts, _BARE)
        if unknown:
            found &= ~np.asarray(pc.is_in(pc.ascii_lower(texts), pa.array(list(unknown), texts.type)))
        return cls(found, texts.filter(found))

    def __len__(self) -> int:
        return 0 if self.spellings is None else len(self.spellings)

    def spelt_as(self, pattern: str) -> Mask:
        """Return the cells that are bare numbers, and fit a regular expression."""
        fitting = self.found.copy()
        if len(self):
            fitting[self.found] = _fitting(self.spellings, pattern)
        return fitting

    @cached_property
    def pointed(self) -> Mask:
        return self.spelt_as(_POINTED)

    @cached_property
    def only_with_point(self) -> Mask:
        """The cells that cannot be read with a decimal comma."""
        return self.pointed & ~self.spelt_as(_GROUPED) if self.pointed.any() else self.pointed

    @cached_property
    def texts(self) -> dict[int, str]:
        """Each one's text, by its cell."""
        return dict(zip(np.flatnonzero(self.found).tolist(), self.first(len(self)), strict=True))

    def first(self, count: int) -> list[str]:
        return list(self.spellings[:count].to_pylist()) if len(self) else []

    def read(self, decimal: str) -> Floats:
        """Return each cell's number under a decimal mark; NaN where it has none."""
        numbers = np.full(len(self.found), np.nan)
        if len(self):
            digits = self.spellings if decimal == "point" else pc.replace_substring(self.spellings, ".", "")
            numbers[self.found] = np.asarray(digits.cast(pa.float64())) + 0.0
        return numbers if decimal == "point" else np.where(self.only_with_point, np.nan, numbers)


def _fitting(texts: Any, pattern: str) -> Mask:
    return np.array(pc.match_substring_regex(texts, rf"\A(?:{pattern})\z").fill_null(False), bool)
