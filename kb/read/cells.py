"""One column's cells, before it is known what kind of attribute they make."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from likewise.kb.errors import CellError
from likewise.kb.read.numbers import Amount, amount
from likewise.kb.table import Floats, Ints, Mask

_UNKNOWN = re.compile(
    r"|n/?a|n\.[ad]\.?|nan|nat|null|<na>|\(?(unknown|missing|blank|empty)\)?|unk|tb[acd]|n/d|no data"
    r"|not (available|known|applicable|specified|provided)|\\n|[-–—−_?.]+|#(n/a|div/0!|value!|ref!|num!|name\?|null!)",
    re.I,
)


@dataclass(frozen=True, eq=False)
class Cells:
    """A column as its distinct values, so that each is read once.

    Parameters
    ----------
    numbers : array
        For each distinct value, the number if it came typed as one, and otherwise NaN.
    texts : dict
        The distinct values that are text, trimmed, by their position. Unknowns are in neither.
    rows : array
        For each row, the position of its distinct value.
    lines : sequence
        For each row, the number that a spreadsheet would show beside it.
    """

    name: str
    numbers: Floats
    texts: dict[int, str]
    rows: Ints
    lines: Sequence[int]

    @classmethod
    def of(cls, name: str, series: "pd.Series[Any]", lines: Sequence[int], unknown: Sequence[str] = ()) -> Self:
        if pd.api.types.is_float_dtype(series) and not unknown:
            return cls(name, series.to_numpy(float, na_value=np.nan), {}, np.arange(len(series)), lines)
        try:
            rows, found = pd.factorize(series, use_na_sentinel=False)
        except TypeError:
            rows, found = pd.factorize(series.map(str, na_action="ignore"), use_na_sentinel=False)
        stated = {text.casefold() for text in unknown}
        values = [
            None if each is None or (stated and spelt(each).casefold() in stated) else each
            for each in map(_plain, found.tolist())
        ]
        texts = {at: value for at, value in enumerate(values) if isinstance(value, str)}
        # Among other two-letter codes, NA is North America or Namibia.
        codes = sum(bool(re.fullmatch("[A-Z]{2}", text)) for text in texts.values())
        kept = "NA" if codes > max(2, len(values) / 2) else None
        texts = {at: text for at, text in texts.items() if text == kept or not is_unknown(text)}
        numbers = np.array([value if isinstance(value, float) else np.nan for value in values], float)
        return cls(name, numbers, texts, rows, lines)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.rows, minlength=len(self.numbers))

    def marks(self, positions: Iterable[int] = ()) -> Mask:
        """Return a mask over the distinct values."""
        marks = np.zeros(len(self.numbers), bool)
        marks[list(positions)] = True
        return marks

    @cached_property
    def filled(self) -> Mask:
        return ~np.isnan(self.numbers) | self.marks(self.texts)

    def text(self, at: int) -> str | None:
        return self.texts.get(at) or (spelt(float(self.numbers[at])) if self.filled[at] else None)

    @cached_property
    def amounts(self) -> dict[int, Amount]:
        return {at: found for at, text in self.texts.items() if (found := amount(text))}

    @cached_property
    def has_ranges(self) -> bool:
        """Whether pairs such as 10-20 are ranges here, and not scores, seasons or feet and inches."""
        pairs = (found.ends("point") or found.ends("comma") for found in self.amounts.values())
        return all(ends[0] < ends[1] for ends in pairs if ends and len(ends) == 2)

    def share(self, chosen: Mask) -> float:
        """Return the share of the filled cells whose distinct value is among `chosen`."""
        return float(self.counts[chosen].sum() / max(1, self.counts[self.filled].sum()))

    def first(self, chosen: Mask | int) -> tuple[int, str]:
        """Return the line and text of the first cell whose distinct value is among `chosen`."""
        row = int(np.argmax(self.rows == chosen if isinstance(chosen, int) else chosen[self.rows]))
        return self.lines[row], (self.text(int(self.rows[row])) or "")[:60]

    def error(self, chosen: Mask | int, problem: str) -> CellError:
        line, text = self.first(chosen)
        where = f'row {line}, column "{self.name}"' if line else self.name
        return CellError(where, f'"{text}" {problem}')


def is_unknown(text: str) -> bool:
    return bool(_UNKNOWN.fullmatch(text))


def spelt(value: str | float) -> str:
    """Return a cell as text; a whole number has no fraction."""
    if isinstance(value, str):
        return value
    return str(int(value)) if value.is_integer() and abs(value) <= 2**53 else repr(value)


def _plain(value: object) -> str | float | None:
    if isinstance(value, str):
        return " ".join(value.encode(errors="replace").decode().replace("\u200b", "").replace("\0", "").split())
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if value is None or value is pd.NA or value is pd.NaT or value != value:
        return None
    if isinstance(value, timedelta):
        return f"{value / timedelta(days=1)} days"
    if isinstance(value, int):
        return float(value) if abs(value) <= 2**53 else f"{Decimal(value):f}"
    if isinstance(value, Real | Decimal):
        return float(value)
    return value.isoformat() if isinstance(value, date) else str(value)
