"""The grid and the list of analogs on a workbook's first sheet. A figure that is typed over reaches the estimate."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from likewise.kb.display import percentage
from likewise.reasoner.explain.figures import cells_of
from likewise.reasoner.explain.grid import Step, evenly
from likewise.reasoner.explain.workbook.sheets import HEAD, PERCENT, SET, SOFT, TOTAL, Entry, Live, Sheet, signed
from likewise.reasoner.explain.workbook.values import entry_of
from likewise.reasoner.explain.workbook.workings import Result, Workings
from likewise.reasoner.proof.analogs import Adjustment, Analog

_FIRST = 2
_RULED = {"bottom": 4, "bottom_color": "#9AA6B6"}


@dataclass
class _Column:
    """One analog's column so far, as formulas.

    Parameters
    ----------
    known, timed : str
        Its known value, and that with any adjustment for time.
    base, fixed
        What a percentage applies to, and the cells of the amounts that are added to that.
    amounts : list of str
        What each line adds.
    """

    analog: Analog
    known: str
    timed: str
    running: list[Live]
    base: str
    fixed: list[str] = field(default_factory=list)
    amounts: list[str] = field(default_factory=list)

    @property
    def total(self) -> str:
        return "+".join([self.base, *self.fixed])


class Calculation:
    """Writes the analogs, and joins them to their workings."""

    def __init__(self, sheet: Sheet, workings: Workings) -> None:
        self.sheet, self.workings, self.work, self.values = sheet, workings, workings.work, workings.values
        self.grid, self.figures = self.work.grid, self.work.figures
        self._results: list[Result] = []
        self._weight_cells: list[tuple[int, int]] = []

    def write(self) -> Live:
        """Return the estimate, before any rounding."""
        leading = self.figures.in_list if self.figures.list_leads else []
        if leading:
            self.sheet.heading("Analogs along links")
            self._write_list(leading)
        for at, band in enumerate(self.grid.bands):
            self.sheet.heading("Adjustment grid" + ", continued" * bool(at))
            self._write_band(band)
        if self.grid.bands:
            self.sheet.words(self.work.captions.grid, **SOFT)
        if others := self.work.analogs[len(leading) + len(self.figures.in_grid) :]:
            self.sheet.heading("Further analogs" if self.grid.bands else "Analogs")
            self._write_list(others)
        self._write_unadjusted()
        self._write_weights()
        return self.workings.mean(self._results)

    def _date(self, date: float | None) -> Entry:
        time = self.work.estimate.circumstances.time
        if time is None or date is None:
            return Entry(None)
        return entry_of(time, date) if time.kind == "date" else Entry(date, "General")

    def _sides(self, line: Adjustment, analogs: Sequence[Analog]) -> list[Entry]:
        """Return the target's side of a line, and then each analog's."""
        setting = self.work.estimate.circumstances
        if self.figures.is_time(line) and self.work.labels.has_dates:
            own = self._date(setting.date) if setting.base_year is None else Entry(self.work.labels.target_date)
            return [own, *(self._date(each.date) for each in analogs)]
        if len(line.target) != 1:
            return [
                Entry(self.work.labels.target_side(line)),
                *(Entry(self.work.labels.side(each, line)) for each in analogs),
            ]
        sides = line.target, *(cells_of(each, line) for each in analogs)
        return [entry_of(line.attributes[0], *cells) if cells else Entry(None) for cells in sides]

    def _known(self, analog: Analog) -> Entry:
        if not self.grid.is_own(analog) and not self.values.in_days:
            return Entry(analog.value, "General")
        return Entry(self.values.of(analog.value), f'"{analog.censored}"' * bool(analog.censored) + self.values.style())

    def _write_band(self, analogs: Sequence[Analog]) -> None:
        sheet, work, lines = self.sheet, self.work, self.grid.lines_of(analogs)
        sheet.line(["", "Target", *map(work.labels.called, analogs)], **HEAD)
        if named_by := work.estimate.circumstances.named_by:
            sheet.line([named_by.label, None, *(analog.identity for analog in analogs)])
        if work.labels.has_distances:
            sheet.line(["Distance", None, *map(self.figures.whereabouts, analogs)])
        if (time := work.estimate.circumstances.time) and work.labels.has_dates and not work.labels.has_time(lines):
            sheet.line([time.label, *self._sides(Adjustment((time,), (), (), 0.0), analogs)])
        row = sheet.line([work.labels.known_title, None, *map(self._known, analogs)], **TOTAL)
        columns = []
        for at, analog in enumerate(analogs, _FIRST):
            known = Live(sheet.at(at, row, whole=True), self.values.of(analog.value))
            running = [] if self._in_percent(analog) else self.workings.running(analog, known)
            cell = sheet.at(at, row)
            columns.append(_Column(analog, cell, cell, running, cell))
        for line in lines:
            self._write_line(line, columns)
        self._write_totals(columns)

    def _in_percent(self, analog: Analog) -> bool:
        return self.grid.percent and self.grid.has_shares(analog)

    def _write_line(self, line: Adjustment, columns: Sequence[_Column]) -> None:
        sheet, work, analogs = self.sheet, self.work, [each.analog for each in columns]
        sheet.line([work.labels.cause(line), *self._sides(line, analogs)])
        steps = [self.grid.step(analog, line) for analog in analogs]
        effects = [
            self._effect(each, line, step, sheet.at(at))
            for at, (each, step) in enumerate(zip(columns, steps, strict=True), _FIRST)
        ]
        sheet.line(
            [Entry("; ".join(work.labels.notes_on(line)) or "adjustment", style={**SOFT, "indent": 1}), None, *effects],
            **_RULED,
        )
        learned = [
            self.grid.learned(a, s) if s and s.adjustment.decision else None
            for a, s in zip(analogs, steps, strict=True)
        ]
        if any(learned):
            cells = (each and Entry(f"learned {each}", style=SET) for each in learned)
            sheet.line([Entry("override", style={**SOFT, "indent": 1}), None, *cells], **_RULED)
        if self.figures.is_time(line) and line is not self.grid.lines_of(analogs)[-1]:
            timed = (self._value(each, self.grid.timed(each.analog)) for each in columns)
            row = sheet.line(["Adjusted for time", None, *timed], bold=True, **_RULED)
            for at, column in enumerate(columns, _FIRST):
                column.timed = sheet.at(at, row)

    def _effect(self, column: _Column, line: Adjustment, step: Step | None, cell: str) -> Entry:
        """Return one adjustment, and take it into its column's formulas."""
        analog, values, style = column.analog, self.values, SET if step and step.adjustment.decision else {}
        if self._in_percent(analog) and (step is None or step.adjustment.amount is None):
            if not self.figures.multiplies:
                column.amounts.append(f"ABS({column.timed})*{cell}")
                column.fixed.append(column.amounts[-1])
            else:
                if self.figures.acts_on_the_whole(line) and column.fixed:
                    column.base, column.fixed = f"({column.total})", []
                column.amounts.append(f"{column.base}*{cell}")
                column.base += f"*(1+{cell})"
            return Entry((step and self.grid.share(analog, step)) or 0, signed("0.00%"), style)
        column.amounts.append(cell)
        column.fixed.append(cell)
        if step is None or not column.running:
            return Entry(step.adjustment.amount if step else 0, values.change_style, style)
        at = self.grid.steps(analog).index(step)
        before, after = map(values.rounded, column.running[at : at + 2])
        return Entry(Live(f"{after.formula}-{before.formula}", after.value - before.value), values.change_style, style)

    def _value(self, column: _Column, value: float) -> Entry:
        """Return a column's total so far, which is about `value`."""
        value = self.values.of(value)
        if column.running:
            known = column.running[0]
            value = known.value + self.values.rounded(Live("", value)).value - self.values.rounded(known).value
        return Entry(Live(column.total, value), self.values.style())

    def _write_totals(self, columns: Sequence[_Column]) -> None:
        sheet, values = self.sheet, self.values
        row = sheet.line(
            [self.work.labels.adjusted_title, None, *(self._value(c, c.analog.adjusted) for c in columns)], **TOTAL
        )
        if self.grid.any_shares([each.analog for each in columns]):
            nets, grosses = zip(
                *(self._shares(each, sheet.at(at, row)) for at, each in enumerate(columns, _FIRST)), strict=True
            )
            sheet.line(["Net adjustment", None, *nets])
            sheet.line(["Gross adjustment", None, *grosses])
        for at, column in enumerate(columns, _FIRST):
            adjusted = sheet.at(at, row, whole=True)
            if column.running[1:]:
                # The mean takes back what the grid's rounding left out, so that it is the page's to the last digit.
                first, last = (
                    f"({each.formula}-{values.rounded(each).formula})"
                    for each in (column.running[0], column.running[-1])
                )
                adjusted += f"+{last}-{first}"
            self._note_result(column.analog, adjusted, at)
        sheet.line(["Weight", None], **TOTAL)
        if columns[0].analog.learned_weight is not None:
            sheet.line(
                ["Learned weight", None, *(Entry(each.analog.learned_weight, PERCENT) for each in columns)], **SOFT
            )

    def _shares(self, column: _Column, adjusted: str) -> tuple[Entry | None, Entry | None]:
        if (shares := self.grid.net_and_gross(column.analog)) is None:
            return None, None
        sizes = "+".join(f"ABS({each})" for each in column.amounts) or "0"
        net = Live(f"({adjusted}-{column.known})/ABS({column.known})", shares[0])
        gross = Live(f"({sizes})/ABS({column.known})", shares[1])
        return Entry(net, f"+{PERCENT};-{PERCENT};{PERCENT}"), Entry(gross, PERCENT)

    def _note_result(self, analog: Analog, adjusted: str, weight_column: int) -> None:
        """Keep a cell of the next row for an analog's weight, which is written once its costs are."""
        self._results.append(Result(analog, adjusted, self.sheet.at(weight_column, whole=True)))
        self._weight_cells.append((self.sheet.row, weight_column))

    def _write_list(self, analogs: Sequence[Analog]) -> None:
        sheet, work, time = self.sheet, self.work, self.work.estimate.circumstances.time
        about = [time.label] * work.labels.has_dates if time else []
        about += ["Distance"] * work.labels.has_distances
        if any(each.adjustments or each.learned_weight is not None for each in analogs):
            sheet.put(sheet.row, len(about) + 4, Entry("Adjusted for"), 4 - len(about), indent=1, **HEAD)
        sheet.line(["Analog", *about, "Known", "Adjusted", "Weight"], **HEAD)
        for analog in analogs:
            known, at = self._known(analog), len(about) + 1
            last = self.workings.running(analog, Live(sheet.at(at, whole=True), self.values.of(analog.value)))[-1]
            causes = [
                f"{work.labels.cause(s.adjustment, analog)}: {self.grid.effect(analog, s)}"
                for s in self.grid.steps(analog)
            ]
            causes += (
                [f"learned weight {percentage(analog.learned_weight)}"] if analog.learned_weight is not None else []
            )
            if causes:
                sheet.put(sheet.row, at + 3, Entry("; ".join(causes)), 4 - len(about), indent=1)
            self._note_result(analog, sheet.at(at + 1, whole=True), at + 2)
            own = [self._date(analog.date)] * work.labels.has_dates + [
                Entry(self.figures.whereabouts(analog))
            ] * work.labels.has_distances
            sheet.line([work.labels.called(analog), *own, known, Entry(last, self.values.style())])

    def _write_unadjusted(self) -> None:
        described = [each for each in self.figures.listed if each.cells]
        for band in (self.grid.bands or evenly(described)) if self.work.unadjusted else ():
            self.sheet.heading("Compared, with no adjustment")
            self.sheet.line(["", "Target", *map(self.work.labels.called, band)], **HEAD)
            for line in self.work.unadjusted:
                self.sheet.line([self.work.labels.cause(line), *self._sides(line, band)])

    def _write_weights(self) -> None:
        by_cost, in_grid = self.workings.learned_weights(), set(map(id, self.figures.in_grid))
        for at, ((analog, *_), (row, column)) in enumerate(zip(self._results, self._weight_cells, strict=True)):
            by_hand = self.figures.is_weighed_by_hand(analog)
            weight = by_cost[at] if by_cost and not by_hand else analog.weight
            style = SET if by_hand else TOTAL if id(analog) in in_grid else {}
            self.sheet.put(row, column, Entry(weight, PERCENT if analog.weight >= 5e-4 else "0.000%", style))
