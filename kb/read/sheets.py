"""From the rows of a file as saved to a header and its cases."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from math import inf, isclose
from typing import Any, Self

import numpy as np
import pandas as pd

from likewise.kb import limits
from likewise.kb.errors import LikewiseError, LocatedError
from likewise.kb.names import folded
from likewise.kb.read.cells import is_unknown, spelt
from likewise.kb.read.numbers import amount
from likewise.kb.read.numerals import Numerals
from likewise.kb.read.rows import TEXT, Rows
from likewise.kb.read.units import currency, is_unit
from likewise.kb.table import Ints

_MARKS = ("point", "comma")
# How many rows may hold titles and the header, and how many cells the word that heads a total.
_HEADER_WITHIN, _SUMMARY_WITHIN = 60, 3
_SUMMARY = re.compile(
    r"((grand|sub) ?-?)?(totals?|totale|totaal|sum|summe|gesamt|average|avg|mean|median|count|итого|合計|合计)"
    r"( ?\(.*\)| general| geral| rows| of .*)?:?",
    re.I,
)


@dataclass(frozen=True, slots=True, eq=False)
class Sheet:
    """Named columns of cells, with the line of each row.

    `decimal` is the mark to assume where no cell shows it; None if either is likely.
    """

    frame: pd.DataFrame
    lines: Sequence[int]
    decimal: str | None = "point"
    notes: tuple[str, ...] = ()
    units: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> Self:
        limits.require_within(frame.shape[1], limits.COLUMNS, "columns")
        if any(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index()
        return cls(frame.set_axis(_distinct_names(frame.columns), axis=1), range(2, len(frame) + 2))

    def of_objects(self) -> Self:
        """Return it with a text file's cells as Python's own strings, and None where a row was too short."""
        if not all(dtype == TEXT for dtype in self.frame.dtypes):
            return self
        cells = self.frame.to_numpy(object, na_value=None)  # type: ignore[arg-type]
        return replace(self, frame=pd.DataFrame(cells, self.frame.index, self.frame.columns, object))


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return " ".join(cell.split())
    return "" if cell is None else spelt(cell) if isinstance(cell, float) else str(cell)


def _distinct_names(header: Iterable[object]) -> list[str]:
    names, seen = [], Counter[str]()
    for position, cell in enumerate(header, 1):
        name = _text(cell) or f"unnamed {position}"
        while seen[folded(name)]:
            seen[folded(name)] += 1
            name = f"{name} {seen[folded(name)]}"
        seen[folded(name)] += 1
        names.append(name)
    return names


def _filled(row: Sequence[object]) -> list[str]:
    return [text for text in map(_text, row) if text]


def _is_empty(row: Sequence[object]) -> bool:
    return not any(map(_text, row))


def _worded(row: Sequence[object]) -> bool:
    return not any(re.fullmatch(r"[-+$€£(.]*\d[\d.,:/ -]*[%)]?", text) for text in _filled(row))


def _header_position(rows: Sequence[Sequence[object]]) -> int:
    """Skip titles: rows that are much narrower than the table, or than the row of words after them."""
    widths = [len(_filled(row)) for row in rows]
    for at, width in enumerate(widths):
        comment = _filled(rows[at])[0].startswith("# ")
        wider_next = at + 1 < len(widths) and widths[at + 1] > width and _worded(rows[at + 1])
        if width > max(widths) / 2 and not wider_next and not comment:
            return at
    return 0


def _is_remark(row: Sequence[object], width: int, set_apart: bool) -> bool:
    texts = _filled(row)
    if width == 1 or len(texts) > 1 or amount(texts[0]):
        return False
    return set_apart or len(row) == 1 or bool(re.match(r"[#*]|.*: |(\S+ ){3}", texts[0]))


def _number(cell: object, decimal: str) -> float | None:
    found = amount(_text(cell))
    ends = found and found.ends(decimal)
    return ends[0] if ends else None


class _Body:
    """The rows under a header, of which some are left out as they are gone through in order."""

    def __init__(self, rows: Rows, start: int, end: int, width: int) -> None:
        self.rows, self.start, self.width = rows, start, width
        self._kept, self._left_out = np.ones(end - start, bool), 0
        self._texts = cache(lambda at: _filled(rows[at]))

    def leave_out(self, at: int) -> None:
        self._kept[at - self.start], self._left_out = False, self._left_out + 1

    def before(self, at: int) -> Ints:
        return np.flatnonzero(self._kept[: at - self.start]) + self.start

    def sums_up(self, at: int, last: bool) -> bool:
        """Whether a row sums others up. A case that is only called Total is as full as the rest, and no sum."""
        row, count = self.rows[at], at - self.start - self._left_out
        if count < 2 or not (last or any(map(_may_head_summary, row[:_SUMMARY_WITHIN]))):
            return False
        first = [self._texts(each) for each in self.before(min(at, self.start + self._left_out + 50))[:50].tolist()]
        words, sparse = [text for text in _filled(row) if not amount(text)], len(_filled(row)) < len(first[0])
        if not words:
            return sparse and count > 3 and any(self._is_all_sums(at, decimal) for decimal in _MARKS)
        if len(words) > 1 or not _SUMMARY.fullmatch(words[0]):
            return False
        # Average may be a grade, which other rows then have too.
        if any(_SUMMARY.fullmatch(text) for earlier in first for text in earlier):
            return False
        shares = (share for decimal in _MARKS for share in self._shares_of_sums(at, decimal))
        sums_or_means = (isclose(each, 1, rel_tol=0.01) or isclose(each, 1 / count, rel_tol=1e-4) for each in shares)
        return sparse or (last and any(sums_or_means))

    def _is_all_sums(self, at: int, decimal: str) -> bool:
        sums = (isclose(share, 1, rel_tol=1e-4) for share in self._shares_of_sums(at, decimal))
        return next(sums, False) and all(sums)

    def _shares_of_sums(self, at: int, decimal: str) -> Iterator[float]:
        """Yield a row's numbers as shares of the sums of their columns above it."""
        for position, cell in enumerate(self.rows[at][: self.width]):
            if total := _number(cell, decimal):
                yield total / (_sum(self.rows.column(position, self.before(at)), decimal) or inf)


def _may_head_summary(cell: object) -> bool:
    return isinstance(cell, str) and bool(_SUMMARY.match(cell.strip()))


def _sum(cells: "pd.Series[Any]", decimal: str) -> float:
    codes, distinct = pd.factorize(cells.dropna())
    numerals = Numerals.among(distinct)
    numbers = numerals.read(decimal)
    numbers[~numerals.found] = [_number(each, decimal) or 0 for each in distinct[~numerals.found].tolist()]
    with np.errstate(all="ignore"):
        return float(np.nansum(numbers[codes]))


def _units_in(row: Sequence[object], below: Sequence[object], names: Sequence[str]) -> dict[str, str]:
    """Return the units by column, if `row` is a row of units under the header."""
    over_numbers = {
        name: _text(cell).strip("()[]")
        for name, cell, under in zip(names, row, below, strict=False)
        if amount(_text(under))
    }
    if not _worded(row) or any(amount(text) for text in over_numbers.values()):
        return {}
    return {
        name: currency(text) or text
        for name, text in over_numbers.items()
        if text and not is_unknown(text) and is_unit(text)
    }


def sheet_of_rows(saved: Iterable[Sequence[object]], decimal: str | None = "point", all_text: bool = False) -> Sheet:
    """Find the table among rows as saved, leaving out titles, repeated headers, totals and remarks."""
    rows = Rows((each for each in enumerate(saved, 1) if not _is_empty(each[1])), all_text)
    if not (end := len(rows)):
        raise LikewiseError("It is empty. It needs a header row, and a row for each case.")
    start, lines = _header_position([rows[at] for at in range(min(end, _HEADER_WITHIN))]), rows.lines
    header, width = rows[start], len(rows[start])
    if all(amount(text) for text in _filled(header)):
        raise LocatedError(f"row {lines[start]} holds numbers, not names. Add a header row that names the columns.")
    while end > start + 1 and _is_remark(rows[end - 1], width, bool(lines[end - 1] > lines[end - 2] + 1)):
        end -= 1
    names = _distinct_names(header)
    units = _units_in(rows[start + 1], rows[start + 2], names) if end > start + 2 else {}
    cases, notes = _cases(rows, header, start + 1 + bool(units), end)
    if not len(cases):
        raise LikewiseError("It has a header but no cases. Add a row for each case.")
    used = (at for at, cell in enumerate(header) if _text(cell) or rows.where(at, cases, _text).any())
    frame = pd.DataFrame({names[at]: rows.column(at, cases) for at in used}, copy=False)
    return Sheet(frame, lines[cases].tolist(), decimal, tuple(notes[:3]), units)


def _cases(rows: Rows, header: Sequence[object], start: int, end: int) -> tuple[Ints, list[str]]:
    """Return the rows of a table's body that are cases, and a note on each total among the others."""
    width, corner, heading = len(header), _text(header[0]).casefold(), list(map(folded, _filled(header)))
    body, every, notes = _Body(rows, start, end, width), np.arange(start, end), []
    like_header = rows.where(0, every, lambda cell: _text(cell).casefold() == corner)
    doubtful = like_header | (every >= end - 3)
    for position in range(_SUMMARY_WITHIN):
        doubtful |= rows.where(position, every, _may_head_summary)
    for at in every[doubtful | (rows.widths[every] > width)].tolist():
        row = rows[at]
        if like_header[at - start] and list(map(folded, _filled(row))) == heading:
            body.leave_out(at)
        elif not _is_empty(row[width:]):
            raise LocatedError(
                f"row {rows.lines[at]} has {len(row)} cells, but the header has {width}. "
                "Put quotes around values that contain the separator."
            )
        elif doubtful[at - start] and body.sums_up(at, last=at >= end - 3):
            notes.append(f"Row {rows.lines[at]} sums up other rows, and was left out.")
            body.leave_out(at)
    return body.before(end), notes
