"""The adjustment grid as a workbook, with live formulas."""

from collections.abc import Sequence
from math import exp, log
from pathlib import Path
from typing import Any

from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from likewise.kb.table import Cell
from likewise.kb.write import workbook
from likewise.reasoner.explain.figures import Figures, adjustment_for, cells_of, cells_text, cost_names
from likewise.reasoner.proof.analogs import Adjustment, Analog
from likewise.reasoner.proof.tree import Conclusion
from likewise.reasoner.proof.wording import name_of

_HEADER = 6


def write_grids(estimates: Sequence[Conclusion], path: Path) -> None:
    with workbook(path) as book:
        for at, estimate in enumerate(estimates, 1):
            sheet = book.add_worksheet("Estimate" if len(estimates) == 1 else f"Estimate {at}")
            _GridSheet(book, sheet, estimate).write()


class _GridSheet:
    """One estimate's sheet. Analogs go side by side, each with two columns: its values, and the adjustments."""

    def __init__(self, book: Any, sheet: Any, estimate: Conclusion) -> None:
        self.sheet, self.estimate, self.figures = sheet, estimate, Figures(estimate)
        self.lines, self.costs = self.figures.lines(estimate.analogs), cost_names(estimate.analogs)
        decimals = self.figures.decimals
        places = "#,##0" + ("." + "0" * min(decimals, 9) if decimals > 0 else "")
        effects = '"× "0.0000' if self.figures.multiplies else f"+{places};-{places};0"
        self.bold = book.add_format({"bold": True})
        self.amount, self.effect, self.percent, self.cost = (
            book.add_format({"num_format": each}) for each in (places, effects, "0.0%", "0.000")
        )
        self.known, self.first = _HEADER + 1, _HEADER + 2
        self.adjusted = self.first + max(1, len(self.lines))
        self.net, self.weight, self.share = range(self.adjusted + 1, self.adjusted + 4)
        self.total_cost, self.odds, self.first_cost = range(self.share + 2, self.share + 5)

    def _across(self, row: int) -> str:
        return str(xl_range(row, 3, row, 1 + 2 * len(self.estimate.analogs)))

    def write(self) -> None:
        self._write_result()
        self._write_labels()
        for at, analog in enumerate(self.estimate.analogs):
            self._write_adjustments(analog, 3 + 2 * at)
            self._write_weight(analog, 3 + 2 * at)
        self.sheet.set_column(0, 0, 32)
        self.sheet.set_column(1, 1 + 2 * len(self.estimate.analogs), 13)
        self.sheet.freeze_panes(_HEADER + 1, 2)

    def _write_result(self) -> None:
        sheet, estimate, multiplies = self.sheet, self.estimate, self.figures.multiplies
        titles = [f"Estimated {estimate.attribute.label}", f"{100 * estimate.level:g}% range from", "to"]
        sheet.write_column(0, 0, titles, self.bold)
        mean = f"SUM({self._across(self.share)})/SUM({self._across(self.weight)})"
        sheet.write_formula(0, 1, f"=EXP({mean})" if multiplies else f"={mean}", self.amount, estimate.value)
        for row, end in enumerate((estimate.low, estimate.high), 1):
            formula = f"=B1*{end / estimate.value!r}" if multiplies else f"=B1+({end - estimate.value!r})"
            sheet.write_formula(row, 1, formula, self.amount, end)
        sheet.write(0, 2, "decimal years" if estimate.attribute.kind == "date" else estimate.attribute.unit)
        how = f"The estimate is the {self.figures.mean} of the adjusted values."
        sheet.write(3, 0, f"{how} Change a weight{', a cost' * bool(self.costs)} or an adjustment, and it follows.")
        overrides = (f"The override {each.name} was applied: {each.text}." for each in estimate.overrides)
        sheet.write(4, 0, " ".join([*estimate.warnings, *(finding.text for finding in estimate.findings), *overrides]))

    def _write_labels(self) -> None:
        sheet = self.sheet
        sheet.write(_HEADER, 1, "Target", self.bold)
        sheet.write(self.known, 0, "Known value")
        for row, line in enumerate(self.lines, self.first):
            rule = f"by the rule “{line.rule}”" if line.amount else None
            sheet.write(row, 0, ", ".join(filter(None, (line.attribute, line.context, rule))))
            sheet.write(row, 1, _cell(line, line.target))
        share = f"Weight × {'log of ' * self.figures.multiplies}adjusted value"
        sheet.write_column(self.adjusted, 0, ["Adjusted value", "Net adjustment", "Weight", share], self.bold)
        if self.costs:
            sheet.write_column(self.total_cost, 0, ["Cost", "exp(-cost), over the best's"], self.bold)
            sheet.write_column(self.first_cost, 0, [f"cost of {name}" for name in self.costs])

    def _write_adjustments(self, analog: Analog, column: int) -> None:
        sheet, multiplies = self.sheet, self.figures.multiplies
        own, result = (xl_rowcol_to_cell(row, column) for row in (self.known, self.adjusted))
        sheet.write(_HEADER, column, name_of(analog.label), self.bold)
        sheet.write(self.known, column, analog.value, self.amount)
        sheet.write_column(self.first, column, [int(multiplies)] * (self.adjusted - self.first), self.effect)
        for row, line in enumerate(self.lines, self.first):
            sheet.write(row, column - 1, _cell(line, cells_of(analog, line)))
            if found := adjustment_for(analog, line):
                sheet.write(row, column, found.effect, self.effect)
        effects = xl_range(self.first, column, self.adjusted - 1, column)
        formula = f"={own}*PRODUCT({effects})" if multiplies else f"={own}+SUM({effects})"
        sheet.write_formula(self.adjusted, column, formula, self.amount, analog.adjusted)
        if shares := self.figures.net_and_gross(analog):
            sheet.write_formula(self.net, column, f"=({result}-{own})/ABS({own})", self.percent, shares[0])

    def _write_weight(self, analog: Analog, column: int) -> None:
        sheet, multiplies = self.sheet, self.figures.multiplies
        rows = self.adjusted, self.weight, self.total_cost, self.odds
        result, weight, cost, odds = (xl_rowcol_to_cell(row, column) for row in rows)
        if self.costs:
            sheet.write_column(self.first_cost, column, [analog.costs.get(name, 0) for name in self.costs], self.cost)
            costs = xl_range(self.first_cost, column, self.first_cost + len(self.costs) - 1, column)
            relative = exp(min(each.cost for each in self.estimate.analogs) - analog.cost)
            sheet.write_formula(self.total_cost, column, f"=SUM({costs})", self.cost, analog.cost)
            formula = f"=EXP(MIN({self._across(self.total_cost)})-{cost})"
            sheet.write_formula(self.odds, column, formula, self.cost, relative)
            formula = f"={odds}/SUM({self._across(self.odds)})"
            sheet.write_formula(self.weight, column, formula, self.percent, analog.weight)
        else:
            sheet.write(self.weight, column, analog.weight, self.percent)
        formula, working = (f"LN({result})", log(analog.adjusted)) if multiplies else (result, analog.adjusted)
        sheet.write_formula(self.share, column, f"={weight}*{formula}", None, analog.weight * working)


def _cell(line: Adjustment, cells: tuple[Cell, ...]) -> Cell:
    """A plain number stays one; a date or a place is spelt."""
    return cells[0] if len(cells) == 1 and line.attributes[0].kind != "date" else cells_text(line, cells) or None
