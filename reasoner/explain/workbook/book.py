"""A workbook's sheets: for each estimate its work file, and the workings behind that."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from likewise.kb.cautions import for_a_client, on_values
from likewise.kb.display import visible, with_cents
from likewise.kb.terms import iso_date
from likewise.kb.write import workbook
from likewise.reasoner.explain.answer import Answer
from likewise.reasoner.explain.breakdown import term_in_words
from likewise.reasoner.explain.figures import sentence
from likewise.reasoner.explain.rates import Rate
from likewise.reasoner.explain.work_file import WorkFile
from likewise.reasoner.explain.workbook.calculation import Calculation
from likewise.reasoner.explain.workbook.formulas import live_formula
from likewise.reasoner.explain.workbook.risk import RiskSheet
from likewise.reasoner.explain.workbook.sheets import DATE, HEAD, SET, SOFT, Entry, Live, Sheet, serial
from likewise.reasoner.explain.workbook.values import Values, entry_of
from likewise.reasoner.explain.workbook.workings import Workings
from likewise.reasoner.proof.tree import Conclusion, Formula

_LIVE = (
    "Type over a known value, an adjustment or a weight, or change a factor or a cost in the workings, and the "
    "estimate follows. The range keeps its width, and the words stay as they were made."
)
_LIVE_TERMS = "Type over a term, and the estimate follows. The range keeps its width, and the words stay as they are."


def write_workbook(estimates: Sequence[Answer], path: Path, percent: bool = False) -> None:
    with workbook(path) as book:
        for at, estimate in enumerate(estimates, 1):
            mark = f" {at}" if estimates[1:] else ""
            _FileSheet(book, WorkFile(estimate, percent), f"Estimate{mark}", mark).write(whole=True)


class _FileSheet:
    """One estimate's first sheet. `mark` tells its other sheets from those of other estimates."""

    def __init__(self, book: Any, work: WorkFile, name: str, mark: str) -> None:
        self.book, self.work, self.mark, self.estimate, self.values = book, work, mark, work.estimate, Values(work.grid)
        self.sheet = Sheet(book, name, self.values.digits + 2 * bool(work.parts))

    def write(self, whole: bool) -> Live:
        """Write it, and return the estimate before any rounding. One that is not `whole` is a formula's part."""
        sheet, work = self.sheet, self.work
        sheet.row = 3
        if whole:
            self._write_preface()
        elif not work.risk and work.particulars.target:
            self._write_target()
        self._write_choices()
        if risk := work.risk:
            if whole and (risk.is_uncertain or risk.scenario):
                RiskSheet(Sheet(self.book, f"Risk{self.mark}", self.values.digits), risk, self.values).write()
            value = self._write_formula(risk.formula)
        else:
            workings = Workings(Sheet(self.book, f"Workings{self.mark}", self.values.digits + 3), work, self.values)
            value = Calculation(sheet, workings).write()
            workings.sheet.finish()
            self._write_evidence()
            reconciled = [text for name, text in work.reconciliation.items() if name != "working"]
            self._write_section("Reconciliation", [*reconciled, *filter(None, [work.distribution])])
        self._write_headline(value)
        if whole:
            self._write_section("Method", [" ".join(work.method), *work.theory])
            sheet.notes_on_the_data(self.estimate.warnings)
            self._write_section("Signature", [work.particulars.conclusion])
            for label in work.particulars.signing:
                sheet.to_sign(label)
        sheet.finish()
        return value

    def _write_headline(self, value: Live) -> None:
        sheet, estimate, values, figures = self.sheet, self.estimate, self.values, self.work.figures
        ends = {
            self.work.particulars.title: estimate.value,
            f"{100 * estimate.level:g}% range from": estimate.low,
            "to": estimate.high,
        }
        for row, (label, end) in enumerate(ends.items()):
            own = values.of(end)
            moved = f"*{own / value.value!r}" if figures.multiplies else f"+({own - value.value!r})"
            places = visible(end, figures.decimals)
            shown = values.rounded(Live(value.formula + moved * bool(row), own), places)
            sheet.put(row, 0, Entry(label), bold=not row)
            sheet.put(
                row,
                1,
                Entry(shown, values.style(with_cents(estimate.attribute, places))),
                bold=not row,
                font_size=10 + 2 * (not row),
            )
        sheet.put(0, 2, Entry(", ".join(filter(None, (values.unit, figures.reservation)))), 6)

    def _write_preface(self) -> None:
        sheet, work = self.sheet, self.work
        for warning in map(for_a_client, on_values(self.estimate.warnings)):
            sheet.words(warning, **SET)
        for text in (*work.findings, *filter(None, [work.particulars.recorded])):
            sheet.words(text)
        sheet.words(_LIVE if work.leaves or not work.risk else _LIVE_TERMS, **SOFT)
        sheet.row += 1
        for label, text in work.particulars.summary.items():
            day = serial(date) if (date := work.particulars.dates.get(label)) and text == iso_date(date) else None
            sheet.labelled(label, Entry(day, DATE) if day else text)
        sheet.labelled("Made", Entry(work.particulars.made, DATE))
        sheet.labelled("Release", work.particulars.release)
        if work.particulars.has_a_target:
            self._write_target()

    def _write_target(self) -> None:
        sheet, work = self.sheet, self.work
        sheet.heading("The target")
        for attribute, cell, text in work.particulars.target:
            if isinstance(cell, float):
                sheet.labelled(work.labels.named(attribute), entry_of(attribute, cell))
            else:
                sheet.labelled(attribute.label, text)
        if not work.particulars.target:
            sheet.words("No attribute of it is known.")

    def _write_section(self, heading: str, paragraphs: Sequence[str]) -> None:
        if paragraphs:
            self.sheet.heading(heading)
        for text in paragraphs:
            self.sheet.words(text)

    def _write_choices(self) -> None:
        sheet, estimate = self.sheet, self.estimate
        if tallies := estimate.circumstances.tallies:
            sheet.heading("Which cases were admitted")
            for column, title in enumerate(("Condition", None, None, None, "Removed", "Left")):
                sheet.put(sheet.row, column, Entry(title, style=HEAD))
            sheet.row += 1
            sheet.line(
                ["all known cases", None, None, None, None, Entry(self.work.particulars.before_filters, "#,##0")]
            )
        for tally in tallies:
            sheet.put(sheet.row, 0, Entry(tally.condition), 4)
            for column, number in enumerate((tally.removed, tally.left), 4):
                sheet.put(sheet.row, column, Entry(number, "#,##0"))
            sheet.row += 1
        remarked = [
            f"{sentence(each.states)}{f' Remark: {each.remark}' * bool(each.remark)}" for each in self.work.decisions
        ]
        self._write_section("Decisions and overrides", remarked)
        self._write_section("Rules", self.work.particulars.rulings)

    def _write_formula(self, formula: Formula) -> Live:
        sheet, estimate, numbers, cells = self.sheet, self.estimate, count(1), {}
        self._write_section("Formula", [f"{estimate.attribute.label} = {formula.text}"])
        for name, part in estimate.parts.items():
            cells[name] = sheet.at(1)
            if not isinstance(part, Conclusion):
                entry, source = Entry(part, "General"), "known"
            elif name not in self.work.parts:
                # A date is a decimal year here.
                entry, source = entry_of(replace(part.attribute, kind="quantity"), part.value), term_in_words(part)
            else:
                mark = f"{self.mark}{'.' if self.mark else ' '}{next(numbers)}"
                own = _FileSheet(self.book, self.work.parts[name], f"Part{mark}", mark)
                value, source = own.write(whole=False), f"{term_in_words(part)}; see the sheet {own.sheet.name}"
                # A rule takes a date as a decimal year.
                value = own.values.working(value.formula, part.value) if own.values.in_days else value
                entry = Entry(value, "General" if own.values.in_days else own.values.style())
            sheet.put(sheet.row, 2, Entry(source), 6, indent=1, **SOFT)
            sheet.line([name, entry])
        # A bound or an anchor is no part of the formula, and nor is the turning of a decimal year into a date.
        is_plain = formula.value == estimate.value and not self.values.in_days
        live, result = live_formula(formula, cells) if is_plain else None, self.values.of(estimate.value)
        style = self.values.style()
        if live and (likely := formula.at_likely_values) is not None:
            row = sheet.line(["At these values", Entry(Live(live, likely), style)])
            sheet.put(
                sheet.row, 2, Entry("the median of the draws, which keeps its distance from that"), 6, indent=1, **SOFT
            )
            live = f"{sheet.at(1, row)}+({result - likely!r})"
        row = sheet.line(["Result", Entry(Live(live, result) if live else result, style)], bold=True)
        if not live:
            sheet.words(
                f"{self.work.figures.unbounded or ''} This result does not follow a change to the parts.".strip()
            )
        return Live(sheet.at(1, row, whole=True), result)

    def _write_evidence(self) -> None:
        sheet, work = self.sheet, self.work
        if work.reasons:
            sheet.heading("Why these analogs")
        for numbers, reason in work.reasons:
            sheet.labelled(numbers, reason)
        if rates := [*([work.timeline.rate] if work.timeline else []), *work.rates]:
            sheet.heading("Rates and their evidence")
        for rate in rates:
            sheet.labelled(work.labels.cause(rate.line), _in_words(rate))
        if work.timeline and work.timeline.carried:
            sheet.line(["Index", "Level", "Factor"], **HEAD)
            style = f"0.{'0' * work.timeline.places}"
            sheet.line([f"Target, {work.labels.target_date or 'latest'}", Entry(work.timeline.level, style)])
            for analog, date, level, factor in work.timeline.carried:
                sheet.line([f"{work.labels.called(analog)}, {date}", Entry(level, style), Entry(factor, "0.00000")])
        if work.brackets:
            self._write_section("Do the analogs bracket the target?", [work.bracketing])
            sheet.line(["", "Target", "Least", "Greatest", "Within"], **HEAD)
        for bracket in work.brackets:
            figures = (entry_of(bracket.attribute, each) for each in bracket.figures)
            sheet.line([bracket.name, *figures, "yes" if bracket.holds else Entry("no", style=SET)])


def _in_words(rate: Rate) -> str:
    cases = [f"Learned from {rate.cases}."] * bool(rate.cases)
    return " ".join([*[f"{rate.words}."] * bool(rate.words), *rate.notes, *cases])
