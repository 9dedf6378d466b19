"""Finding the block of records among the rows of a file as saved.

Records share a shape. The header is what has names where they have numbers, and all else is left out and reported.
"""

from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from likewise.kb.cautions import IF_A_HEADER
from likewise.kb.display import counted, in_a_list
from likewise.kb.errors import LikewiseError, LocatedError
from likewise.kb.read.body import Body, Outside
from likewise.kb.read.header import Header, HeaderSearch
from likewise.kb.read.rows import Rows
from likewise.kb.read.shapes import Shape, is_figure
from likewise.kb.read.sheets import Sheet, distinct_names
from likewise.kb.table import Ints

_RUNS_NAMED = 5
_GAPS_SEARCHED = 500


class Block(NamedTuple):
    """The records of a file: as a sheet, and where its rows and its named columns lie among the file's."""

    sheet: Sheet
    records: Ints
    positions: dict[str, int]


def block_of(rows: Rows, chosen: range | None, decimal: str | None = "point") -> Block:
    """Find the records, unless the user has `chosen` their lines, and the header that names their columns."""
    if not len(rows):
        raise LikewiseError("It is empty. It needs a row for each case.")
    header, outside = _layout(rows, decimal) if chosen is None else _chosen_layout(rows, chosen)
    is_record = np.ones(len(rows), bool)
    is_record[[*header.rows, *outside]] = False
    if not len(records := np.flatnonzero(is_record)):
        raise LikewiseError("It has a header but no cases. Add a row for each case.")
    titles = header.names or [f"column {at + 1}" for at in range(np.bincount(rows.widths[records]).argmax())]
    _require_no_further_cells(rows, records, len(titles), "the header has" if header.names else "most have")
    positions = {
        name: at
        for at, name in enumerate(distinct_names(titles))
        if (header.names and titles[at]) or rows.filled(at, records).any()
    }
    frame = pd.DataFrame({name: rows.column(at, records) for name, at in positions.items()}, copy=False)
    units = {name: header.units[at] for name, at in positions.items() if at in header.units}
    notes = list(_notes(rows, outside))
    if not header.names and chosen is None:
        line = rows.lines[records[0]]
        notes.append(
            f"Row {line} is like the other rows, so it is a case, and the columns are numbered."
            + IF_A_HEADER.format(line + 1)
        )
    sheet = Sheet(frame, rows.lines[records].tolist(), decimal, tuple(notes), units, has_row_of_units=bool(units))
    return Block(sheet, records, positions)


def _layout(rows: Rows, decimal: str | None) -> tuple[Header, dict[int, Outside]]:
    table = _largest(rows, _tables(rows))
    shape = Shape(rows, np.arange(table.start, table.stop))
    header = (search := HeaderSearch(rows, shape, table)).header()
    further = dict(search.further(header, table.stop))
    _require_one_header(rows, range(header.end, table.stop), [at for at, same in further.items() if not same])
    return header, {
        **dict.fromkeys((*range(table.start), *range(table.stop, len(rows))), Outside.OTHER_TABLE),
        **dict.fromkeys(range(table.start * (table.start > 20), header.rows.start), Outside.ABOVE),
        **dict.fromkeys(range(header.rows.stop, header.end), Outside.SECOND_HEADER),
        **Body(rows, shape, header, table, decimal).outside(),
        **dict.fromkeys(further, Outside.REPEATED),
    }


def _require_one_header(rows: Rows, body: range, others: list[int]) -> None:
    if others:
        at, stop, lines = others[0], [*others, body.stop][1], rows.lines
        above, below = f"{lines[body.start]}-{lines[at - 1]}", f"{lines[at] + 1}-{lines[stop - 1]}"
        raise LocatedError(
            f"row {lines[at]} is another header, with other names or in another order. Give all rows the same columns, "
            f"or choose one part with --rows {above} or --rows {below}."
        )


def _chosen_layout(rows: Rows, lines: range) -> tuple[Header, dict[int, Outside]]:
    start, stop = np.searchsorted(rows.lines, [lines.start, lines.stop]).tolist()
    if start == stop:
        raise LikewiseError(f"The --rows are empty. Its last row is {rows.lines[-1]}.")
    table = next(each for each in _tables(rows) if start in each)
    shape = Shape(rows, np.arange(start, stop))
    header = (search := HeaderSearch(rows, shape, range(table.start, start))).header(stated=True)
    if not all((further := dict(search.further(header, start))).values()):
        header = HeaderSearch(rows, shape, range(max(further), start)).header(stated=True)
    others = (at for at in (*range(start), *range(stop, len(rows))) if at not in header.rows)
    return header, dict.fromkeys(others, Outside.NOT_CHOSEN)


def _tables(rows: Rows) -> list[range]:
    """Split the rows at each gap under which other names stand over figures."""
    starts, headers = [0], set[tuple[str, ...]]()
    gaps = (np.flatnonzero(np.diff(rows.paragraphs)) + 1).tolist()
    figures_above = False
    for start, stop in pairwise([0, *gaps[:_GAPS_SEARCHED], len(rows)] if gaps else ()):
        opening = [rows[at] for at in range(start, min(stop, start + 6))]
        names = next((tuple(upper) for upper, lower in pairwise(opening) if _stands_over(upper, lower)), None)
        if names and names not in headers and figures_above and not _shares_a_word(names, rows, start - 1):
            starts.append(start)
        headers.update([names] if names else (tuple(cells) for cells in opening[-2:]))
        figures_above |= any(map(is_figure, rows[stop - 1]))
    return [range(start, stop) for start, stop in pairwise([*starts, len(rows)])]


def _stands_over(upper: list[str], lower: list[str]) -> bool:
    figures = [at for at, text in enumerate(lower) if is_figure(text)]
    names = {upper[at] for at in figures if at < len(upper) and upper[at]}
    worded = sum(map(bool, upper)) > 1 and not any(map(is_figure, upper))
    return worded and bool(figures) and len(names) >= max(1, len(figures) - 1)


def _shares_a_word(names: tuple[str, ...], rows: Rows, last: int) -> bool:
    """Whether some names may rather be a record like those up to the `last`."""
    above = (rows[at] for at in range(max(0, last - 20), last + 1))
    records = (cells for cells in above if any(map(is_figure, cells)))
    return any(name and name == text for cells in records for name, text in zip(names, cells, strict=False))


def _largest(rows: Rows, tables: list[range]) -> range:
    def size(table: range) -> int:
        sizes = rows.sizes[table.start : table.stop]
        return int(sizes[2 * sizes > sizes.max()].sum())

    largest, *others = sorted(tables, key=size, reverse=True)
    if others and 2 * size(others[0]) > size(largest) and len(others[0]) > 4:
        spans = []
        for table in sorted([largest, others[0]], key=lambda each: each.start):
            first = HeaderSearch(rows, Shape(rows, np.arange(table.start, table.stop)), table).header().end
            spans.append(f"{rows.lines[min(first, table[-1])]}-{rows.lines[table[-1]]}")
        raise LikewiseError(f"It holds several tables. Choose one with --rows {spans[0]} or --rows {spans[1]}.")
    return largest


def _require_no_further_cells(rows: Rows, records: Ints, width: int, others_have: str) -> None:
    for at in records[rows.widths[records] > width].tolist():
        if any(rows[at][width:]):
            every_row = bool(rows.widths[records].min() > width)
            unnamed = " If a column has no name, as with R's row names, add one." * every_row
            raise LocatedError(
                f"row {rows.lines[at]} has {counted(rows.widths[at], 'cell')}, but {others_have} {width}. "
                f"Put quotes around values that contain the separator.{unnamed}"
            )


def _notes(rows: Rows, outside: Mapping[int, Outside]) -> Iterator[str]:
    """Yield a note for each reason why rows were left out, with the first words of those rows."""
    for reason in Outside:
        if not (found := sorted(at for at, its in outside.items() if its is reason)):
            continue
        runs = [[at for _, at in run] for _, run in groupby(enumerate(found), lambda pair: pair[1] - pair[0])]
        spans = [" to ".join(dict.fromkeys(str(rows.lines[at]) for at in (run[0], run[-1]))) for run in runs]
        if more := sum(map(len, runs[_RUNS_NAMED:])):
            spans[_RUNS_NAMED:] = [f"{more:,} more"]
        lines = in_a_list(spans)
        text = next(filter(None, rows[found[0]]))
        quoted = f' ("{text[:40]}{"…" * (len(text) > 40)}")' * (reason in (Outside.ABOVE, Outside.REMARK))
        one, several = reason.value
        yield (
            f"Rows {lines}{quoted} {several}, and were left out."
            if found[1:]
            else (f"Row {lines}{quoted} {one}, and was left out.")
        )
