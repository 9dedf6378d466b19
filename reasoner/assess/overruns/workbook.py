"""A reference-class forecast as a workbook: its uplifts on one sheet, and its cases on another."""

from pathlib import Path

from likewise.kb.cautions import for_a_client, on_values
from likewise.kb.write import workbook
from likewise.reasoner.assess.overruns import wording
from likewise.reasoner.assess.overruns.reference_class import ReferenceClass
from likewise.reasoner.assess.overruns.uplifts import cases_needed, uplift
from likewise.reasoner.explain.particulars import source_in_words
from likewise.reasoner.explain.workbook.risk import draw_s_curve
from likewise.reasoner.explain.workbook.sheets import HEAD, PERCENT, SET, SOFT, TOTAL, Entry, Live, Sheet, signed
from likewise.reasoner.explain.workbook.values import entry_of

_SHARE, _DIGITS = signed(PERCENT), 14
_LIVE = "Type over a risk, a case or the new estimate, and the uplifts follow. The intervals and the words do not."
_CURVE = range(5, 100, 5)


def write_workbook(found: ReferenceClass, path: Path) -> None:
    with workbook(path) as book:
        sheet, cases = Sheet(book, "Uplift", _DIGITS), Sheet(book, "Cases", _DIGITS)
        overruns = _write_cases(cases, found)
        sheet.heading(f"{wording.title(found)}: {wording.signed(found.uplift.value)}")
        for warning in on_values(found.warnings):
            sheet.words(for_a_client(warning), **SET)
        sheet.words(f"{wording.membership(found)} {wording.record(found)}")
        if source := source_in_words(found.origin):
            sheet.labelled("Source", source)
        _write_uplifts(sheet, found, overruns)
        _write_curve(sheet, found, overruns)
        sheet.heading("Method")
        sheet.words(wording.METHOD)
        sheet.notes_on_the_data(found.warnings)
        sheet.finish()


def _write_cases(sheet: Sheet, found: ReferenceClass) -> str:
    """Write them, and return the range of their overruns."""
    sheet.line(["Case", "Estimated", "Actual", "Overrun"], **HEAD)
    for each in found.cases[::-1]:
        overrun = Entry(Live(f"{sheet.at(2)}/{sheet.at(1)}-1", each.overrun), _SHARE)
        sheet.line(
            [each.case, entry_of(found.quantity, each.estimated), entry_of(found.quantity, each.actual), overrun]
        )
    sheet.finish()
    return f"{sheet.at(3, 1, whole=True)}:{sheet.at(3, sheet.row - 1)}"


def _percentile(overruns: str, share: str, value: float) -> Entry:
    """The exclusive percentile is at Weibull's position."""
    return Entry(Live(f"_xlfn.PERCENTILE.EXC({overruns},{share})", value), _SHARE)


def _write_uplifts(sheet: Sheet, found: ReferenceClass, overruns: str) -> None:
    sheet.heading("The uplift for each risk")
    sheet.words(_LIVE, **SOFT)
    new, entry = sheet.at(1), entry_of(found.quantity, found.estimate)
    if found.estimate is not None:
        sheet.line(["New estimate", entry])
    head = ["Risk of overrun", "Uplift", f"{wording.confidence(found)} from", "to"]
    sheet.line(head + ["Budget"] * (found.estimate is not None), **HEAD)
    for risk, value, *ends in found.uplifts:
        cells = [Entry(risk, PERCENT), _percentile(overruns, f"1-{sheet.at(0)}", value)]
        cells += (Entry("unknown" if end is None else end, _SHARE) for end in ends)
        if (budget := found.uplifted(value)) is not None:
            cells.append(Entry(Live(f"{new}*(1+{sheet.at(1)})", budget), entry.number_format))
        sheet.line(cells, **TOTAL if risk == found.risk else {})


def _write_curve(sheet: Sheet, found: ReferenceClass, overruns: str) -> None:
    sheet.heading("The distribution of overruns")
    first = sheet.line(["Percentile", "Chance", "Overrun"], **HEAD) + 1
    for share in (each / 100 for each in _CURVE if cases_needed(each / 100) <= len(found.cases)):
        value = uplift(found.overruns, 1 - share, found.confidence).value
        sheet.line([f"P{100 * share:.0f}", Entry(share, "0%"), _percentile(overruns, sheet.at(1), value)])
    chosen = _percentile(overruns, sheet.at(1), found.uplift.value)
    point = sheet.line(["Uplift", Entry(1 - found.risk, "0%"), chosen], **TOTAL)
    draw_s_curve(sheet, {"Overrun": (2, 1)}, range(first, point), point, "0%")
