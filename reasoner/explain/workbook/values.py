"""Values as a workbook's cells: numbers as numbers, and dates as dates."""

from dataclasses import dataclass
from functools import cached_property
from math import floor, log

from likewise.kb.display import fixed, is_money, shown, with_cents
from likewise.kb.table import Attribute, Cell
from likewise.reasoner.explain.grid import Grid, rounded
from likewise.reasoner.explain.workbook.sheets import DATE, Entry, Live, number_format, serial, signed

_MOST_PLACES = 6


def entry_of(attribute: Attribute, cell: Cell) -> Entry:
    """Return an attribute's value. A date that a spreadsheet cannot hold is spelt."""
    if cell is None or isinstance(cell, str):
        return Entry("unknown" if cell is None else cell)
    if attribute.kind == "date":
        text = shown(attribute, cell)
        return Entry(text) if (day := serial(cell)) is None else Entry(day, DATE[: len(text)])
    if cell and not 1e-4 <= abs(cell) < 1e15:
        return Entry(cell, "General")
    places = next(
        (each for each in range(_MOST_PLACES) if rounded(cell, each) == cell), _MOST_PLACES - 4 * (cell > 999)
    )
    return Entry(cell, number_format(attribute, with_cents(attribute, places), "," in fixed(attribute, cell, 0)))


@dataclass(frozen=True)
class Values:
    """How the estimated quantity stands in cells. A date is a count of days, or a decimal year if one is too early."""

    grid: Grid

    @cached_property
    def in_days(self) -> bool:
        estimate = self.grid.figures.estimate
        running = (step.after for analog in estimate.analogs for step in self.grid.steps(analog))
        values = estimate.low, estimate.high, *running, *(each.value for each in estimate.analogs)
        return estimate.attribute.kind == "date" and estimate.scale != "log" and all(map(serial, values))

    @property
    def unit(self) -> str | None:
        quantity = self.grid.figures.estimate.attribute
        if quantity.kind == "date":
            return None if self.in_days else "decimal years"
        return None if is_money(quantity) else quantity.unit

    @property
    def digits(self) -> int:
        """The length of its longest figure, with a sign."""
        estimate = self.grid.figures.estimate
        spelt = (text(analog) for analog in estimate.analogs for text in (self.grid.known, self.grid.adjusted))
        return 1 + max(len(self.grid.value(estimate.high)), *map(len, spelt))

    def of(self, value: float) -> float:
        return serial(value) or value if self.in_days else value

    def style(self, places: int | None = None) -> str:
        estimate = self.grid.figures.estimate
        grouped = estimate.attribute.kind != "date" and (
            "," in self.grid.value(estimate.value) or estimate.value < 1000
        )
        return (
            DATE
            if self.in_days
            else number_format(estimate.attribute, self.places if places is None else places, grouped)
        )

    @property
    def change_style(self) -> str:
        return signed(
            '#,##0" days"' if self.in_days else number_format(self.grid.figures.estimate.attribute, self.places)
        )

    @property
    def places(self) -> int:
        return self.grid.places

    def rounded(self, cell: Live, places: int | None = None) -> Live:
        if self.in_days:
            return Live(f"INT({cell.formula})", floor(cell.value))
        places = self.places if places is None else places
        return Live(f"ROUND({cell.formula},{places})", rounded(cell.value, places))

    def working(self, cell: str, value: float) -> Live:
        """Return a cell's value on the scale where the mean is taken."""
        if self.in_days:
            return Live(f"YEAR({cell})+({cell}-DATE(YEAR({cell}),1,1))/{_length(f'YEAR({cell})')}", value)
        return Live(f"LN({cell})", log(value)) if self.grid.figures.multiplies else Live(cell, value)

    def back(self, cell: str, value: float) -> Live:
        """Undo `working`."""
        if self.in_days:
            return Live(f"DATE(INT({cell}),1,1)+({cell}-INT({cell}))*{_length(f'INT({cell})')}", self.of(value))
        return Live(f"EXP({cell})" if self.grid.figures.multiplies else cell, value)


def _length(year: str) -> str:
    return f"(DATE({year}+1,1,1)-DATE({year},1,1))"
