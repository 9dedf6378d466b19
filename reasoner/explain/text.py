"""An estimate as one screen of text."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from math import fsum

from rich.cells import cell_len, set_cell_size

from likewise.kb.display import decimals_for, number, printable, shown
from likewise.reasoner.explain.figures import Figures, difference, name_of, reasons
from likewise.reasoner.proof.analogs import Analog
from likewise.reasoner.proof.tree import Conclusion

WIDTH = 80
_HEIGHT = 23
_LEADING = 3
_LEADING_IF_ALL_FIT = 5
_REASONS = 3


def explanation(estimate: Conclusion) -> str:
    grid = Figures(estimate)
    leading = grid.named if len(grid.named) <= _LEADING_IF_ALL_FIT else grid.named[:_LEADING]
    warnings = ["", *(wrapped(f"Warning: {warning}") for warning in estimate.warnings)] if estimate.warnings else []
    findings = ["\n" + wrapped(finding.text, indent="") for finding in estimate.findings]
    top, why = (
        [_headline(estimate, grid.amount), "", *_lines(grid, leading), *_rulings(estimate), *findings],
        list(_reasons(leading)),
    )
    while len(why) > 2 and "\n".join([*top, *why, *warnings]).count("\n") >= _HEIGHT:
        why.pop()
    return "\n".join([*top, *why, *warnings])


def wrapped(text: str, indent: str = "  ") -> str:
    return textwrap.fill(printable(text), WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def _headline(estimate: Conclusion, amount: Callable[..., str]) -> str:
    subject = f" of {name_of(estimate.label)}" if estimate.label else ""
    lines = [
        wrapped(f"Estimated {estimate.attribute.label}{subject}: {amount(estimate.value, unit=True)}"),
        f"{100 * estimate.level:g}% range: {amount(estimate.low)} to {amount(estimate.high, unit=True)}",
    ]
    if estimate.known is not None:
        lines[1] += f"  (recorded, and not used: {shown(estimate.attribute, estimate.known, unit=False)})"
    return "\n".join(lines)


def _analog_rows(grid: Figures, analog: Analog, most: int) -> Iterator[tuple[str, ...]]:
    felt = list(filter(grid.is_felt, analog.adjustments))
    main = felt[: most + (len(felt) == most + 1)]
    lines = [(printable(difference(each, analog)), grid.effect([each])) for each in main]
    if len(felt) > len(main):
        others = [each for each in analog.adjustments if each not in main]
        lines.append((f"{len(others)} {'more' if main else 'adjustments'}", grid.effect(others)))
    first, *more = lines or [("none", "")]
    yield printable(name_of(analog.label)), f"{analog.weight:.1%}", grid.known(analog), *first, grid.adjusted(analog)
    yield from (("", "", "", *line, "") for line in more)


def _rows(grid: Figures, leading: Sequence[Analog]) -> Iterator[tuple[str, ...]]:
    """The leading analogs with their main adjustments, and a line each for the rest and the result."""
    yield "Analog", "Weight", "Known", "Main adjustments", "", "Adjusted"
    for analog in leading:
        yield from _analog_rows(grid, analog, 2 if len(leading) <= _LEADING else 1)
    if rest := grid.named[len(leading) :]:
        weight, value = grid.blended(rest)
        yield f"{len(rest)} others", f"{weight:.1%}", "", "", "", value
    for analog in grid.typical:
        yield from _analog_rows(grid, analog, 0)
    yield "Estimate", "100%", "", grid.mean, "", grid.amount(grid.estimate.value)


def _lines(grid: Figures, leading: Sequence[Analog]) -> Iterator[str]:
    rows = list(_rows(grid, leading))
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    widths[0] = min(widths[0], 22)
    widths[3] = max(12, min(widths[3], WIDTH - 9 - sum(widths) + widths[3]))
    for name, weight, known, what, effect, adjusted in rows:
        left = f"{_fitted(name, widths[0])}  {weight:>{widths[1]}}  {known:>{widths[2]}}"
        yield f"{left}  {_fitted(what, widths[3])} {effect:>{widths[4]}}  {adjusted:>{widths[5]}}".rstrip()


def _fitted(text: str, width: int) -> str:
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def _rulings(estimate: Conclusion) -> Iterator[str]:
    if estimate.rules:
        yield "\n" + wrapped(f"Rules applied: {'; '.join(estimate.rules)}.")
    if estimate.formula:
        yield wrapped(f"{estimate.attribute.label} = {estimate.formula}, where:")
    for name, part in estimate.parts.items():
        if isinstance(part, float):
            yield wrapped(f"- {name} is known: {number(part)}")
        else:
            value, low, high = (
                shown(part.attribute, each, decimals_for(part.high - part.low))
                for each in (part.value, part.low, part.high)
            )
            yield wrapped(f"- {name} is estimated: {value} ({low} to {high})")


def _reasons(analogs: Sequence[Analog]) -> Iterator[str]:
    holders = reasons(analogs)
    if holders:
        weight = fsum(analog.weight for analog in analogs) or 1
        support = fsum(analog.weight * (analog.support or 0) for analog in analogs) / weight
        yield f"\nWhy these analogs (structural support {support:.2f}):"
    for reason in list(holders)[:_REASONS]:
        yield wrapped(f"- {', '.join(holders[reason])}: {reason}.")
