"""A worksheet that is filled from the top down, and is set up to print one page wide."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise
from textwrap import wrap
from typing import Any, NamedTuple

from xlsxwriter.utility import quote_sheetname, xl_rowcol_to_cell

from likewise.kb.cautions import for_a_client, on_layout
from likewise.kb.display import around_money
from likewise.kb.table import Attribute
from likewise.kb.terms import iso_date

COLUMNS = 8
DATE, PERCENT = "yyyy-mm-dd", "0.0%"
TOTAL = {"bold": True, "bg_color": "#F4F6F9"}
HEAD = {"bold": True, "bottom": 2, "valign": "bottom"}
SOFT = {"font_color": "#5B6675"}
SET = {"font_color": "#8A4A00", "bg_color": "#FDF0DC"}
# In characters.
_LABEL_WIDTH, _LEAST_WIDTH = 24, 12
_PIXELS = 7  # To a character.
# In points.
_CHARACTER, _ROW, _LINE, _TALLEST = 5.5, 15, 13.5, 409
# The printed part of a page is at least this much taller than it is wide, on A4 and on Letter.
_PAGE_SHAPE = 1.25
_DAY_ZERO = datetime(1899, 12, 30)


class Live(NamedTuple):
    """A formula, with the value that a program shows until it recomputes."""

    formula: str
    value: float


class Entry(NamedTuple):
    """What a cell holds, with its number format and any further style."""

    content: str | float | date | Live | None
    number_format: str | None = None
    style: Mapping[str, Any] = {}


def serial(years: float) -> float | None:
    """Return a date as a spreadsheet counts it, if it can.

    >>> serial(2024.5), serial(1850.0)
    (45475.0, None)
    """
    if not 1901 <= years < 9999:
        return None
    return (datetime.fromisoformat(iso_date(years, clock=True)) - _DAY_ZERO) / timedelta(days=1)


def number_format(attribute: Attribute, places: int, grouped: bool = True) -> str:
    symbol, multiple = (each and f'"{each}"' for each in around_money(attribute.unit))
    digits = "0.00000E+00" if places > 9 else ("#,##0" if grouped else "0") + ("." + "0" * places) * (places > 0)
    return symbol + digits + multiple


def signed(style: str) -> str:
    return f'+{style};-{style};"–"'


class Sheet:
    """One worksheet. `row` is the next to be written, and `digits` the length of its longest figure."""

    def __init__(self, book: Any, name: str, digits: int) -> None:
        self._book, self._sheet, self.name, self.row = book, book.add_worksheet(name), name, 0
        self._formats: dict[tuple[Any, ...], Any] = {}
        self._heights: dict[int, float] = {}
        self._width, self._sections = max(_LEAST_WIDTH, digits + 2), list[int]()
        self._sheet.set_column(0, 0, _LABEL_WIDTH)
        self._sheet.set_column(1, COLUMNS - 1, self._width)
        self._sheet.fit_to_pages(1, 0)
        self._sheet.set_margins(0.5, 0.5, 0.6, 0.7)
        self._sheet.set_footer("&L&A&RPage &P of &N")
        self._sheet.hide_gridlines(2)

    def _format(self, **style: Any) -> Any:
        if (key := tuple(sorted(style.items()))) not in self._formats:
            self._formats[key] = self._book.add_format({"font_size": 10, "valign": "top"} | style)
        return self._formats[key]

    def _make_room(self, row: int, text: str, width: int) -> None:
        """Make a row as tall as its text needs, which no program does for merged cells."""
        lines = sum(max(1, len(wrap(line, width))) for line in text.split("\n"))
        self._at_least(row, min(_TALLEST, lines * _LINE + 1.5))

    def _at_least(self, row: int, height: float) -> None:
        if height > self._heights.get(row, _ROW):
            self._heights[row] = height
            self._sheet.set_row(row, height)

    def at(self, column: int, row: int | None = None, whole: bool = False) -> str:
        """Return a cell's address; with `whole`, as another sheet must give it."""
        cell = str(xl_rowcol_to_cell(self.row if row is None else row, column))
        return f"{quote_sheetname(self.name)}!{cell}" if whole else cell

    def put(self, row: int, column: int, entry: Entry, span: int = 1, **style: Any) -> None:
        content, words = entry.content, column == 0 or span > 1
        style = {"align": "left" if words else "right", "text_wrap": isinstance(content, str), **style, **entry.style}
        form = self._format(**style, **{"num_format": entry.number_format} if entry.number_format else {})
        if span > 1:
            self._sheet.merge_range(row, column, row, column + span - 1, "", form)
        if isinstance(content, Live):
            self._sheet.write_formula(row, column, f"={content.formula}", form, content.value)
        else:
            self._sheet.write(row, column, None if content == "" else content, form)
        if isinstance(content, str):
            self._make_room(row, content, self._width * span + (_LABEL_WIDTH - self._width) * (column == 0))

    def line(self, cells: Sequence[Entry | str | float | Live | None], **style: Any) -> int:
        """Write the next row, and return its number."""
        for column, cell in enumerate(cells):
            self.put(self.row, column, cell if isinstance(cell, Entry) else Entry(cell), **style)
        self.row += 1
        return self.row - 1

    def heading(self, text: str) -> None:
        self.row += bool(self.row)
        self._sections.append(self.row)
        self._at_least(self.row, 1.2 * _ROW)
        self.words(text, bold=True, font_size=12, bottom=1)

    def words(self, text: str, **style: Any) -> None:
        self.put(self.row, 0, Entry(text), COLUMNS, **style)
        self.row += 1

    def notes_on_the_data(self, warnings: Sequence[str]) -> None:
        """Write those of some warnings that only say how a file was laid out."""
        if notes := on_layout(warnings):
            self.heading("Notes on the data")
        for note in notes:
            self.words(for_a_client(note))

    def labelled(self, label: str, content: Entry | str) -> None:
        self.put(self.row, 1, content if isinstance(content, Entry) else Entry(content), COLUMNS - 1)
        self.line([label], **SOFT)

    def to_sign(self, label: str) -> None:
        self._at_least(self.row, 2 * _ROW)
        self.put(self.row, 1, Entry(None), 4, bottom=1)
        self.line([label], valign="bottom")

    def span(self, column: int, rows: range) -> list[str | int]:
        """Return some cells of a column, as a chart refers to them."""
        return [self.name, rows[0], column, rows[-1], column]

    def chart(self, **kind: str) -> Any:
        return self._book.add_chart(kind)

    def place(self, chart: Any, rows: int, title: str) -> None:
        """Put a chart over the next rows, across the page."""
        width = _PIXELS * (_LABEL_WIDTH + (COLUMNS - 1) * self._width)
        chart.set_title({"name": title, "name_font": {"size": 11}})
        chart.set_legend({"position": "bottom"})
        chart.set_size({"width": width, "height": rows * _ROW * 4 // 3})
        self._sheet.insert_chart(self.row + 1, 0, chart, {"description": title})
        self.row += rows + 1

    def finish(self) -> None:
        """Set what is printed. A section that would be split starts a new page."""
        page, used, breaks = _PAGE_SHAPE * _CHARACTER * (_LABEL_WIDTH + (COLUMNS - 1) * self._width), 0.0, []
        for start, end in pairwise([0, *self._sections, self.row]):
            height = sum(self._heights.get(row, _ROW) for row in range(start, end))
            if used and used + height > page:
                breaks.append(start)
                used = 0.0
            used += height
        self._sheet.set_h_pagebreaks(breaks)
        self._sheet.print_area(0, 0, max(0, self.row - 1), COLUMNS - 1)
