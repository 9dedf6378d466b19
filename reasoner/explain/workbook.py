"""The adjustment grid as a workbook, with live formulas."""

from collections.abc import Sequence
from math import log, prod
from pathlib import Path
from typing import Any

from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from likewise.kb.write import workbook
from likewise.reasoner.explain.figures import Figures, name_of
from likewise.reasoner.proof.tree import Conclusion

_HEADER = 6


def write_grids(estimates: Sequence[Conclusion], path: Path) -> None:
    with workbook(path) as book:
        for at, estimate in enumerate(estimates, 1):
            _write_grid(book, book.add_worksheet("Estimate" if len(estimates) == 1 else f"Estimate {at}"), estimate)


def _write_grid(book: Any, sheet: Any, estimate: Conclusion) -> None:
    """Analogs go side by side, each with two columns: its value of an attribute, and the adjustment for it."""
    grid, analogs = Figures(estimate), estimate.analogs
    places = "#,##0" + ("." + "0" * min(grid.decimals, 9) if grid.decimals > 0 else "")
    bold, amount, percent = (
        book.add_format(style) for style in ({"bold": True}, {"num_format": places}, {"num_format": "0.0%"})
    )
    effect = book.add_format({"num_format": '"× "0.0000' if grid.multiplies else f"+{places};-{places};0"})
    differences = grid.differences(analogs)
    known, first = _HEADER + 1, _HEADER + 2
    adjusted, net, weight, share = range(first + max(1, len(differences)), first + max(1, len(differences)) + 4)
    names = ["Known value", *(" × ".join(each.name for each in attributes) for attributes in differences)]
    sheet.write_column(known, 0, names)
    sheet.write_column(
        adjusted,
        0,
        ["Adjusted value", "Net adjustment", "Weight", f"Weight × {'log of ' * grid.multiplies}adjusted value"],
        bold,
    )
    sheet.write(_HEADER, 1, "Target", bold)
    for row, attributes in enumerate(differences, first):
        sheet.write(row, 1, ours[0] if len(ours := grid.target_of(attributes)) == 1 else None)
    for at, analog in enumerate(analogs):
        column = 3 + 2 * at
        own, result, its_weight = (xl_rowcol_to_cell(row, column) for row in (known, adjusted, weight))
        sheet.write(_HEADER, column, name_of(analog.label), bold)
        sheet.write(known, column, analog.value, amount)
        for row, attributes in enumerate(differences, first):
            found = [each for each in analog.adjustments if each.attributes == attributes]
            sheet.write(row, column - 1, found[0].analog[0] if found and len(found[0].analog) == 1 else None)
            effects = [each.effect for each in found]
            sheet.write(row, column, prod(effects) if grid.multiplies else sum(effects), effect)
        effects_range = xl_range(first, column, adjusted - 1, column)
        if not differences:
            sheet.write(first, column, int(grid.multiplies), effect)
        sheet.write_formula(
            adjusted,
            column,
            f"={own}*PRODUCT({effects_range})" if grid.multiplies else f"={own}+SUM({effects_range})",
            amount,
            analog.adjusted,
        )
        if shares := grid.net_and_gross(analog):
            sheet.write_formula(net, column, f"=({result}-{own})/ABS({own})", percent, shares[0])
        sheet.write(weight, column, analog.weight, percent)
        working = log(analog.adjusted) if grid.multiplies else analog.adjusted
        sheet.write_formula(
            share,
            column,
            f"={its_weight}*{f'LN({result})' if grid.multiplies else result}",
            None,
            analog.weight * working,
        )
    mean = "SUM({})/SUM({})".format(*(xl_range(row, 3, row, 1 + 2 * len(analogs)) for row in (share, weight)))
    sheet.write_column(
        0, 0, [f"Estimated {estimate.attribute.label}", f"{100 * estimate.level:g}% range from", "to"], bold
    )
    sheet.write_formula(0, 1, f"=EXP({mean})" if grid.multiplies else f"={mean}", amount, estimate.value)
    for row, end in enumerate((estimate.low, estimate.high), 1):
        sheet.write_formula(
            row,
            1,
            f"=B1*{end / estimate.value!r}" if grid.multiplies else f"=B1+({end - estimate.value!r})",
            amount,
            end,
        )
    sheet.write(0, 2, "decimal years" if estimate.attribute.kind == "date" else estimate.attribute.unit)
    sheet.write(
        3,
        0,
        f"The estimate is the {grid.mean} of the adjusted values. Change a weight or an adjustment, and it follows.",
    )
    sheet.write(4, 0, " ".join([*estimate.warnings, *(finding.text for finding in estimate.findings)]))
    sheet.set_column(0, 0, 32)
    sheet.set_column(1, 1 + 2 * len(analogs), 13)
    sheet.freeze_panes(_HEADER + 1, 2)
