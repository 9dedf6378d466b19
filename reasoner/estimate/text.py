"""An estimate as one screen of text."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from math import exp, fsum, log, prod
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size

from likewise.kb.display import decimals_for, number, printable, shown

if TYPE_CHECKING:
    from likewise.reasoner.estimate.result import Adjustment, Analog, Estimate

WIDTH = 80
_HEIGHT = 23
_LEADING = 3
_LEADING_IF_ALL_FIT = 5
_REASONS = 3


def explanation(estimate: "Estimate") -> str:
    grid = _Grid(estimate)
    warnings = ["", *(wrapped(f"Warning: {warning}") for warning in estimate.warnings)] if estimate.warnings else []
    top, reasons = [_headline(estimate, grid.amount), "", *grid.lines()], list(_reasons(grid.leading))
    top += _rulings(estimate)
    while len(reasons) > 2 and "\n".join([*top, *reasons, *warnings]).count("\n") >= _HEIGHT:
        reasons.pop()
    return "\n".join([*top, *reasons, *warnings])


def wrapped(text: str, indent: str = "  ") -> str:
    return textwrap.fill(printable(text), WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def _headline(estimate: "Estimate", amount: Callable[..., str]) -> str:
    subject = f" of {'case ' * estimate.label.isdecimal()}{estimate.label}" if estimate.label else ""
    lines = [
        wrapped(f"Estimated {estimate.attribute.label}{subject}: {amount(estimate.value, unit=True)}"),
        f"{100 * estimate.level:g}% range: {amount(estimate.low)} to {amount(estimate.high, unit=True)}",
    ]
    if estimate.known is not None:
        lines[1] += f"  (recorded, and not used: {shown(estimate.attribute, estimate.known, unit=False)})"
    return "\n".join(lines)


class _Grid:
    """The leading analogs with their main adjustments, and a line each for the rest and the result."""

    def __init__(self, estimate: "Estimate") -> None:
        self.estimate, self.log = estimate, estimate.scale == "log"
        self.decimals = decimals_for(min(estimate.high - estimate.low, 10 * abs(estimate.value) or 1))
        named = [analog for analog in estimate.analogs if analog.case is not None]
        count = len(named) if len(named) <= _LEADING_IF_ALL_FIT else _LEADING
        self.leading, self.rest = named[:count], named[count:]
        self.typical = [analog for analog in estimate.analogs if analog.case is None]

    def amount(self, value: float, unit: bool = False) -> str:
        return shown(self.estimate.attribute, value, self.decimals, unit)

    def effect(self, effects: Sequence[float]) -> str:
        if self.log:
            return f"{100 * (prod(effects) - 1):+.1f}%"
        total = fsum(effects)
        years = " y" if self.estimate.attribute.kind == "date" else ""
        return f"{'-' if total < 0 else '+'}{number(abs(total), self.decimals)}{years}"

    def adjustments(self, analog: "Analog", most: int) -> list[tuple[str, str]]:
        # What rounds to nothing is not worth a line.
        felt = [each for each in analog.adjustments if each.rule or re.search("[1-9]", self.effect([each.effect]))]
        main = felt[: most + (len(felt) == most + 1)]
        others = [each for each in analog.adjustments if each not in main] if len(felt) > len(main) else []
        lines = [
            (_difference(each, analog), f"{each.amount:+,.6g}" if each.amount else self.effect([each.effect]))
            for each in main
        ]
        if others:
            lines.append(
                (f"{len(others)} {'more' if main else 'adjustments'}", self.effect([each.effect for each in others]))
            )
        return lines or [("none", "")]

    def rows(self) -> Iterator[tuple[str, ...]]:
        yield "Analog", "Weight", "Known", "Main adjustments", "", "Adjusted"
        for analog in self.leading:
            yield from self.analog_rows(analog, 2 if len(self.leading) <= _LEADING else 1)
        if self.rest:
            weight = fsum(analog.weight for analog in self.rest)
            shares = [analog.weight / weight if weight else 1 / len(self.rest) for analog in self.rest]
            mean = fsum(
                s * (log(a.adjusted) if self.log else a.adjusted) for s, a in zip(shares, self.rest, strict=True)
            )
            yield f"{len(self.rest)} others", f"{weight:.1%}", "", "", "", self.amount(exp(mean) if self.log else mean)
        for analog in self.typical:
            yield from self.analog_rows(analog, 0)
        yield "Estimate", "100%", "", f"weighted {'geometric ' * self.log}mean", "", self.amount(self.estimate.value)

    def analog_rows(self, analog: "Analog", most: int) -> Iterator[tuple[str, ...]]:
        first, *more = self.adjustments(analog, most)
        known = shown(
            analog.lends or self.estimate.attribute, analog.value, None if analog.case else self.decimals, unit=False
        )
        yield (
            _name(analog),
            f"{analog.weight:.1%}",
            known,
            *first,
            self.amount(analog.adjusted) if analog.adjustments or analog.lends else known,
        )
        yield from (("", "", "", *line, "") for line in more)

    def lines(self) -> Iterator[str]:
        rows = list(self.rows())
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        widths[0] = min(widths[0], 22)
        widths[3] = max(12, min(widths[3], WIDTH - 9 - sum(widths) + widths[3]))
        for row in rows:
            name, weight, known, difference, effect, adjusted = row
            left = f"{_fitted(name, widths[0])}  {weight:>{widths[1]}}  {known:>{widths[2]}}"
            yield f"{left}  {_fitted(difference, widths[3])} {effect:>{widths[4]}}  {adjusted:>{widths[5]}}".rstrip()


def _name(analog: "Analog") -> str:
    return f"case {analog.label}" if analog.label.isdecimal() else printable(analog.label)


def _fitted(text: str, width: int) -> str:
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def _difference(adjustment: "Adjustment", analog: "Analog") -> str:
    if len(adjustment.target) != 1:
        return printable(" × ".join(attribute.label for attribute in adjustment.attributes))
    (attribute,) = adjustment.attributes
    if adjustment.analog == adjustment.target:
        return f"{printable(attribute.label)}, as inferred"
    start, end = (
        shown(attribute, cells[0], _decimals(cells[0]), unit=False) for cells in (adjustment.analog, adjustment.target)
    )
    return f"{printable(attribute.label)} {start if analog.case else 'typical'} → {end}"


def _decimals(value: float | str | None) -> int | None:
    return max(0, decimals_for(abs(value)) + 1) if isinstance(value, float) and value else None


def _rulings(estimate: "Estimate") -> Iterator[str]:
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


def _reasons(analogs: Sequence["Analog"]) -> Iterator[str]:
    holders: dict[str, list[str]] = {}
    for analog in analogs:
        for reason in analog.reasons:
            holders.setdefault(reason, []).append(analog.label)
    if holders:
        weight = fsum(analog.weight for analog in analogs) or 1
        support = fsum(analog.weight * (analog.support or 0) for analog in analogs) / weight
        yield f"\nWhy these analogs (structural support {support:.2f}):"
    for reason in list(holders)[:_REASONS]:
        yield wrapped(f"- {', '.join(holders[reason])}: {reason}.")
