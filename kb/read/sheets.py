"""From the rows of a file as saved to a header and its cases."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf, isclose
from typing import Any, Self

import pandas as pd

from likewise.kb import limits
from likewise.kb.errors import LikewiseError, LocatedError
from likewise.kb.names import folded
from likewise.kb.read.cells import is_unknown, spelt
from likewise.kb.read.numbers import amount
from likewise.kb.read.units import currency, is_unit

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
    widths = [len(_filled(row)) for row in rows[:60]]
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


def _shares_of_sums(row: Sequence[object], above: Sequence[Sequence[object]]) -> Iterator[list[float]]:
    """Yield, for each decimal mark, the row's numbers as shares of their columns' sums."""
    for decimal in ("point", "comma"):
        totals = {at: total for at, cell in enumerate(row) if (total := _number(cell, decimal))}
        yield [
            total / (sum(_number(each[at], decimal) or 0 for each in above) or inf)
            for at, total in totals.items()
            if at < len(above[0])
        ]


def _is_summary(row: Sequence[object], above: Sequence[Sequence[object]], last: bool) -> bool:
    """Whether a row sums others up. A case that is only called Total is as full as the rest, and no sum."""
    if len(above) < 2 or not (last or any(isinstance(cell, str) and _SUMMARY.match(cell.strip()) for cell in row[:3])):
        return False
    words, sparse = [text for text in _filled(row) if not amount(text)], len(_filled(row)) < len(_filled(above[0]))
    if not words:
        sums = (
            shares and all(isclose(share, 1, rel_tol=1e-4) for share in shares)
            for shares in _shares_of_sums(row, above)
        )
        return sparse and len(above) > 3 and any(sums)
    if len(words) > 1 or not _SUMMARY.fullmatch(words[0]):
        return False
    # Average may be a grade, which other rows then have too.
    if any(_SUMMARY.fullmatch(text) for earlier in above[:50] for text in _filled(earlier)):
        return False
    means = (1 / len(above), 1)
    return sparse or (
        last
        and any(
            isclose(share, each, rel_tol=0.01 if each == 1 else 1e-4)
            for shares in _shares_of_sums(row, above)
            for share in shares
            for each in means
        )
    )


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


def sheet_of_rows(rows: Iterable[Sequence[object]], decimal: str | None = "point") -> Sheet:
    """Find the table among rows as saved, leaving out titles, repeated headers, totals and remarks."""
    lines, kept, cells = [], [], 0
    for line, row in enumerate(rows, 1):
        if not _is_empty(row):
            cells += len(row)
            limits.require_within(len(row), limits.COLUMNS, "columns")
            limits.require_within(cells, limits.CELLS, "cells")
            lines.append(line)
            kept.append(row)
    if not kept:
        raise LikewiseError("It is empty. It needs a header row, and a row for each case.")
    start = _header_position(kept)
    header, width = kept[start], len(kept[start])
    if all(amount(text) for text in _filled(header)):
        raise LocatedError(f"row {lines[start]} holds numbers, not names. Add a header row that names the columns.")
    end = len(kept)
    while end > start + 1 and _is_remark(kept[end - 1], width, lines[end - 1] > lines[end - 2] + 1):
        end -= 1
    names = _distinct_names(header)
    units = _units_in(kept[start + 1], kept[start + 2], names) if end > start + 2 else {}
    heading = [folded(text) for text in _filled(header)]
    body: list[Sequence[Any]] = []
    body_lines, notes = [], []
    for at in range(start + 1 + bool(units), end):
        row = kept[at]
        if _text(row[0]).casefold() == _text(header[0]).casefold() and list(map(folded, _filled(row))) == heading:
            continue
        if not _is_empty(row[width:]):
            raise LocatedError(
                f"row {lines[at]} has {len(row)} cells, but the header has {width}. "
                "Put quotes around values that contain the separator."
            )
        if _is_summary(row, body, last=at >= end - 3):
            notes.append(f"Row {lines[at]} sums up other rows, and was left out.")
            continue
        body.append(row if len(row) == width else [*row[:width], *[None] * (width - len(row))])
        body_lines.append(lines[at])
    if not body:
        raise LikewiseError("It has a header but no cases. Add a row for each case.")
    frame = pd.DataFrame(body, columns=names, dtype=object)
    unused = [
        name for name, cell in zip(frame, header, strict=True) if not _text(cell) and _is_empty(frame[name].tolist())
    ]
    return Sheet(frame.drop(columns=unused), body_lines, decimal, tuple(notes[:3]), units)
