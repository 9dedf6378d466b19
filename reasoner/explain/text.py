"""An estimate as one screen of text."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, zip_longest
from string import ascii_uppercase
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from likewise.kb.display import counted, in_a_list, printable, shown
from likewise.kb.terms import iso_date
from likewise.reasoner.explain import breakdown
from likewise.reasoner.explain.figures import SIDE_BY_SIDE, Figures, adjustment_for, cells_of, cells_text
from likewise.reasoner.explain.grid import Grid
from likewise.reasoner.explain.rates import decisions_of
from likewise.reasoner.explain.risk import Risk
from likewise.reasoner.proof.analogs import Adjustment
from likewise.reasoner.proof.circumstances import LATER, Circumstances
from likewise.reasoner.proof.scenario import Scenario
from likewise.reasoner.proof.tree import Conclusion, Formula
from likewise.reasoner.proof.wording import AS_THE_TARGET, name_of
from likewise.reasoner.similarity.dates import day_named
from likewise.reasoner.similarity.place import whereabouts

WIDTH = 80
# A terminal's 24 rows, less one for the prompt or the data's credit.
_HEIGHT = 23
_MOST_REASONS, _MOST_OVERRIDES = 3, 6
_OVERRIDDEN, _LATER = "†", ">"
_LEAST_LABEL, _GREATEST_CELL, _DATE = 20, 14, len("2024-06-30")

Rows = list[tuple[str, ...]]


class _Layout(NamedTuple):
    """One way to fill the screen. A `tight` one marks later analogs in the grid, and runs its sentences together."""

    with_values: bool
    gap: str
    reasons: int
    tight: bool = False
    with_costs: bool = True


_ROOMY = _Layout(False, "\n\n", _MOST_REASONS)
_LAYOUTS = (
    *(_Layout(with_values, "\n\n", reasons) for with_values in (True, False) for reasons in (_MOST_REASONS, 2)),
    *(_Layout(False, "\n", reasons, tight) for reasons in (2, 1) for tight in (False, True)),
    *(_Layout(False, "\n", reasons, True, with_costs=False) for reasons in (1, 0)),
)


def explanation(estimate: Conclusion, scenario: Scenario | None = None) -> str:
    """Return the whole calculation. The analogs' own values, spacing and further reasons take what room is left."""
    figures = Figures(estimate)
    if isinstance(formula := estimate.proof.steps[0], Formula):
        return _of_a_formula(Risk(figures, formula, scenario))
    names = _names(figures)
    reasons = [f"{holders}: {reason}." for reason, holders in figures.reasons(names).items()]
    headline, rulings, listed = _headline(figures), list(_rulings(estimate)), list(_list(figures))
    warnings = [wrapped(f"Warning: {warning}") for warning in estimate.warnings]
    support = f" (structural support {estimate.support:.2f})" if estimate.support else ""
    grids = cache(lambda layout: list(_grids(figures, names, layout)))

    def by_weight(grid: list[str]) -> list[str]:
        first, second = (listed, grid) if figures.list_leads else (grid, listed)
        return [*first, *[""] * bool(first and second), *second]

    def screen(layout: _Layout) -> str:
        footnotes, result = list(_footnotes(figures, names)), list(_result(figures, layout))
        grid, why = grids(layout._replace(gap="", reasons=0)), reasons[: layout.reasons]
        findings = (each for each in estimate.findings if not (layout.tight and grid and each.topic == LATER))
        notes = [*rulings, *(wrapped(finding.text, indent="") for finding in findings)]
        if layout.tight:
            # In running text, the first reason has said with what they are compared.
            further = (each.replace(AS_THE_TARGET, "") if AS_THE_TARGET in why[0] else each for each in why[1:])
            sentences = [wrapped(" ".join([*footnotes, *result, *why[:1], *further]), "")]
            sections = [headline, by_weight(grid), sentences, notes, warnings]
        else:
            table = [*by_weight([*grid, *(wrapped(each, "  " * each.startswith("*")) for each in footnotes)]), *result]
            heading = [f"Why these analogs{support}:"] if layout.gap == "\n\n" and why else []
            sections = [headline, table, notes, [*heading, *(wrapped(f"- {each}") for each in why)], warnings]
        return layout.gap.join("\n".join(section) for section in sections if any(section))

    fitting = (text for layout in _LAYOUTS if (text := screen(layout)).count("\n") < _HEIGHT)
    # What cannot fit one screen may as well have room.
    return next(fitting, None) or screen(_ROOMY)


def _of_a_formula(risk: Risk) -> str:
    """A formula has no grid of its own: each estimated term names its analogs."""
    figures, formula, estimate, scenario = risk.figures, risk.formula, risk.figures.estimate, risk.scenario
    tree = [wrapped(f"{estimate.attribute.label} = {formula.text}{', where:' if formula.parts else '.'}")]
    tree += (wrapped(f"{'  ' * depth}- {text}", "  " * (depth + 1)) for depth, text in breakdown.terms(estimate))
    notes = [*breakdown.remarks(risk), *(finding.text for finding in estimate.findings)]
    sections = (
        _headline(figures),
        tree,
        [*(wrapped(each, "") for each in notes), *_rulings(estimate)],
        breakdown.percentiles(risk, WIDTH) if formula.drivers else [],
        list(breakdown.tornado(risk, WIDTH)),
        [wrapped(risk.supposition, ""), *breakdown.comparison(risk)] if scenario else [],
        [wrapped(f"Warning: {each}") for each in (*estimate.warnings, *(scenario.warnings if scenario else ()))],
    )
    return "\n\n".join("\n".join(section) for section in sections if section)


def wrapped(text: str, indent: str = "  ") -> str:
    return textwrap.fill(printable(text), WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def aligned(rows: Sequence[Sequence[str]], right: Iterable[int] = ()) -> Iterator[str]:
    """Yield the lines of a table. The columns in `right` align to the right."""
    cells, right = [[printable(cell) for cell in row] for row in rows], set(right)
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        yield "  ".join(gaps[at] + cell if at in right else cell + gaps[at] for at, cell in enumerate(row)).rstrip()


def _headline(figures: Figures) -> list[str]:
    estimate, amount = figures.estimate, figures.amount
    subject = (f" of {name_of(estimate.label)}" if estimate.label else "") + _when(estimate.circumstances)
    reservation = f" ({figures.reservation})" if figures.reservation else ""
    span = f"{100 * estimate.level:g}% range: {amount(estimate.low)} to {amount(estimate.high, unit=True)}"
    if estimate.known is not None:
        ours = estimate.circumstances
        when = f" at {shown(ours.time, ours.recorded_at)}" if ours.time and ours.recorded_at is not None else ""
        span += f"  (recorded{when}, and not used: {shown(estimate.attribute, estimate.known, unit=False)})"
    return [
        wrapped(f"Estimated {estimate.attribute.label}{subject}: {amount(estimate.value, unit=True)}{reservation}"),
        wrapped(span),
    ]


def _when(ours: Circumstances) -> str:
    def spelt(date: float) -> str:
        return shown(ours.time, date) if ours.time else iso_date(date)

    money = f" in {ours.base_year} money" if ours.base_year else ""
    at = (
        f" at {spelt(ours.date)}"
        if ours.index and ours.date is not None and ours.date != ours.as_of and not money
        else ""
    )
    return money + at + ("," * bool(money or at) + f" as of {spelt(ours.as_of)}" if ours.as_of is not None else "")


def _names(figures: Figures) -> list[str]:
    """Return what to call each listed analog. Where a name would not fit over its column, all columns get letters."""
    labels = [printable(analog.label) for analog in (*figures.in_grid, *figures.in_list)]
    room = (WIDTH - _LEAST_LABEL) // max(1, min(SIDE_BY_SIDE, len(figures.in_grid))) - 1
    if all(cell_len(label) <= room for label in labels[: len(figures.in_grid)]):
        return labels
    letters = (f"{ascii_uppercase[at % 26]}{at // 26 or ''}" for at in range(len(figures.in_grid)))
    return [*letters, *labels[len(figures.in_grid) :]]


def _grids(figures: Figures, names: Sequence[str], layout: _Layout) -> Iterator[str]:
    """Lay analogs side by side, with a line for each attribute; six to a grid, or as many as there is room for."""
    if not (analogs := figures.in_grid):
        return
    numbers = [text for analog in analogs for text in (figures.known(analog), figures.adjusted(analog))]
    effects = [_marked(figures.effect(each), each.decision) for analog in analogs for each in analog.adjustments]
    needed = max(map(cell_len, [*names[: len(analogs)], *numbers, *effects, "100.0%"]))
    abreast = max(1, min(SIDE_BY_SIDE, len(analogs), (WIDTH - _LEAST_LABEL) // (needed + 1)))
    # A date that is cut short says nothing, so the labels make room for it.
    if layout.with_values and any(
        line.attributes[0].kind == "date" and _shows_values(figures, line) for line in figures.grid_lines
    ):
        needed = max(needed, _DATE)
    header, *rows = _grid_rows(figures, names, layout, WIDTH - abreast * (needed + 1))
    room = (WIDTH - max(cell_len(row[0]) for row in rows)) // abreast - 1
    placing = list(_whereabouts(figures, room, layout.tight))
    needed = max([needed, *(cell_len(cell) for row in placing for cell in row[1:])])
    labels, *columns = zip(header, *placing, *rows, strict=True)
    left = max(map(cell_len, labels))
    width = max(needed, min(_GREATEST_CELL, (WIDTH - left) // abreast - 1, 1 + max(map(cell_len, chain(*columns)))))
    for start in range(0, len(columns), abreast):
        yield from [""] * bool(start)
        for label, *cells in zip(labels, *columns[start : start + abreast], strict=True):
            yield (_fitted(label, left) + "".join(" " + _right(cell, width) for cell in cells)).rstrip()


def _footnotes(figures: Figures, names: Sequence[str]) -> Iterator[str]:
    named = zip(names, figures.in_grid, strict=False)
    if lettered := [f"{name} is {analog.label}" for name, analog in named if name != printable(analog.label)]:
        yield f"{'; '.join(lettered)}."
    lines = defaultdict[str, list[str]](list)
    for line in figures.grid_lines:
        if line.context:
            lines[line.context].append(line.label)
    if lines:
        yield f"* {'; '.join(f'{in_a_list(labels)} {context}' for context, labels in lines.items())}."


def _grid_rows(figures: Figures, names: Sequence[str], layout: _Layout, room: int) -> Iterator[tuple[str, ...]]:
    """Yield each row's label, which fits in `room`, and its cells. The target's value stands in the label."""
    analogs = figures.in_grid
    known = printable(f"Known {(analogs[0].quantity or figures.estimate.attribute).label}")
    yield "Analog", *names[: len(analogs)]
    yield known if cell_len(known) <= room else "Known value", *map(figures.known, analogs)
    for line in figures.grid_lines:
        own, ours = [adjustment_for(analog, line) for analog in analogs], cells_text(line, line.target)
        label = printable(f"{'*' if line.context else ' '} {line.label}")
        if layout.with_values and _shows_values(figures, line):
            yield _fitted(label, room).rstrip(), *(cells_text(line, cells_of(analog, line)) for analog in analogs)
            if line.setting and any(days := [day_named(analog.cells, line.attributes[0]) for analog in analogs]):
                yield "", *days
            label = f"  → {ours}"
        elif ours and cell_len(f"{label}: {ours}") <= room:
            label += f": {ours}"
        yield (
            _fitted(label, room).rstrip(),
            *(_marked(figures.effect(each), each.decision) if each else "–" for each in own),
        )
    yield "Adjusted", *map(figures.adjusted, analogs)
    if analogs[0].costs and layout.with_costs:
        yield "Cost", *(f"{analog.cost:.2f}" for analog in analogs)
    weighed = {each.case for each in figures.estimate.decisions if each.kind == "weight"}
    yield "Weight", *(_marked(f"{analog.weight:.1%}", analog.case in weighed) for analog in analogs)


def _marked(text: str, overridden: object) -> str:
    return _OVERRIDDEN + text if overridden else text


def _shows_values(figures: Figures, line: Adjustment) -> bool:
    """The analogs' dates have a row already, unless their weekdays count too."""
    return len(line.target) == 1 and not (figures.is_time(line) and (line.is_by_index or not line.setting))


def _whereabouts(figures: Figures, room: int, marking_later: bool) -> Iterator[tuple[str, ...]]:
    """Yield a row of the analogs' dates, and one of their distances. Where a cell lacks `room`, a date is its month."""
    analogs, ours = figures.in_grid, figures.estimate.circumstances
    if (time := ours.time) and any(analog.date is not None for analog in analogs):
        later = figures.estimate.figures.get(LATER, {}).get("cases", ()) if marking_later else ()
        dates = [_LATER * (analog.case in later) + shown(time, analog.date) for analog in analogs]
        whole = max(map(len, dates)) <= room or time.kind != "date"
        yield (
            f"Date ({_LATER} is later)" if later else "Date",
            *(re.sub(r"-\d\d$", "", d) if not whole else d for d in dates),
        )
    if any(analog.distance is not None for analog in analogs):
        unit = "mi" if ours.in_miles else "km"
        cells = (
            "unknown" if a.distance is None else whereabouts(a.distance, a.bearing, ours.in_miles) for a in analogs
        )
        yield f"Distance, {unit}", *(each.replace(f" {unit}", "") for each in cells)


def _list(figures: Figures) -> Iterator[str]:
    """Give a row to each analog that has no lines for attributes."""
    if not figures.in_list:
        return
    costed = bool(figures.in_list[0].costs)
    rows: Rows = [("Analog", "Known", "Adjusted for", "", "Adjusted", "Cost" * costed, "Weight")]
    for analog in figures.in_list:
        first, *more = [(printable(each.label), figures.effect(each)) for each in analog.adjustments] or [("–", "")]
        result = figures.adjusted(analog), f"{analog.cost:.2f}" * costed, f"{analog.weight:.1%}"
        rows.append((printable(name_of(analog.label)), figures.known(analog), *first, *result))
        rows += (("", "", *line, "", "", "") for line in more)
    if figures.unlisted:
        weight, value = figures.blended(figures.unlisted)
        rows.append((f"{counted(len(figures.unlisted), 'other')}", "", "", "", value, "", f"{weight:.1%}"))
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    # Names and paths share what the figures leave, and go on in further rows where that is too little.
    room = WIDTH - sum(width + 1 for width in widths if width) + widths[0] + widths[2] - 1
    widths[0] = max(len("Analog"), min(widths[0], max(room - widths[2], room // 2)))
    widths[2] = max(len("Adjusted for"), min(widths[2], room - widths[0]))
    for name, known, cause, *rest in rows:
        numbers = [_right(cell, width) for cell, width in zip((known, *rest), (widths[1], *widths[3:]), strict=True)]
        for left, middle in zip_longest(_broken(name, widths[0]), _broken(cause, widths[2]), fillvalue=""):
            cells = _fitted(left, widths[0]), numbers[0], f" {_fitted(middle, widths[2])}", *numbers[1:]
            yield " ".join(filter(None, cells)).rstrip()
            numbers = [" " * len(each) for each in numbers]


def _broken(text: str, width: int) -> list[str]:
    """Break a name between its words, or a path after one of its steps."""
    if len(text) <= width:
        return [text]
    return [line.replace("/ ", "/") for line in textwrap.wrap(text.replace("/", "/ "), width)]


def _result(figures: Figures, layout: _Layout) -> Iterator[str]:
    analogs = figures.estimate.analogs
    if len(analogs) > 1:
        how = "weighted by" if layout.tight else "with weights in proportion to"
        weights = f", {how} exp(-cost)" if analogs[0].costs and layout.with_costs else ""
        yield f"The estimate is their {figures.mean.removeprefix('weighted ' * bool(weights))}{weights}."


def _fitted(text: str, width: int) -> str:
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def _right(text: str, width: int) -> str:
    return " " * (width - cell_len(text)) + text if cell_len(text) <= width else _fitted(text, width)


def _rulings(estimate: Conclusion) -> Iterator[str]:
    removed = {each.condition: each.removed for each in estimate.circumstances.tallies if each.rule}
    if rules := [f"{rule} (removed {removed[rule]:,})" if rule in removed else rule for rule in estimate.rules]:
        yield wrapped(f"Rules applied: {'; '.join(rules)}.")
    for each in decisions_of(Grid(Figures(estimate))):
        if each.remark or each.kind in ("weight", "line", "rate"):
            mark = f"{_OVERRIDDEN} " if each.kind in ("weight", "line", "rate") else ""
            yield wrapped(
                f"{mark}{each.states[0].upper()}{each.states[1:]}{f': {each.remark}' if each.remark else '.'}"
            )
    if learned := estimate.undecided:
        value, low, high = map(Figures(learned).amount, (learned.value, learned.low, learned.high))
        yield wrapped(f"Without these overrides the analogs come to {value} ({low} to {high}).")
    if estimate.overrides:
        named = [f"{each.text} ({each.name})" for each in estimate.overrides]
        more = [f"and {len(named) - _MOST_OVERRIDES} more, which `likewise overrides` lists"] * (
            len(named) > _MOST_OVERRIDES
        )
        yield wrapped(f"Overrides applied: {'; '.join([*named[:_MOST_OVERRIDES], *more])}.")
    if (before := Figures(estimate).unbounded) is not None:
        yield wrapped(before)
