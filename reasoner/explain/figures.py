"""An estimate's figures as a person reads them, with the checks that go with an adjustment grid."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import exp, fsum, log, prod
from typing import NamedTuple

from likewise.kb.display import decimals_for, number, shown
from likewise.kb.table import Attribute, Cell
from likewise.reasoner.proof.analogs import Adjustment, Analog
from likewise.reasoner.proof.tree import Conclusion

# The customary limits in residential appraisal, beyond which an adjustment needs a comment.
LARGE_LINE, LARGE_NET, LARGE_GROSS = 0.10, 0.15, 0.25


class Bracket(NamedTuple):
    """Whether some analogs lie at or below the target, and some at or above it."""

    name: str
    target: str
    least: str
    most: str
    holds: bool


@dataclass(frozen=True)
class Figures:
    """Words and figures for one estimate, rounded to suit its range."""

    estimate: Conclusion

    @property
    def multiplies(self) -> bool:
        return self.estimate.scale == "log"

    @property
    def decimals(self) -> int:
        size = abs(self.estimate.value)
        return decimals_for(min(max(self.estimate.high - self.estimate.low, size / 1000), 10 * size or 1))

    @property
    def named(self) -> list[Analog]:
        return [analog for analog in self.estimate.analogs if analog.case is not None]

    @property
    def typical(self) -> list[Analog]:
        return [analog for analog in self.estimate.analogs if analog.case is None]

    @property
    def mean(self) -> str:
        return f"weighted {'geometric ' * self.multiplies}mean"

    def amount(self, value: float, unit: bool = False) -> str:
        return shown(self.estimate.attribute, value, self.decimals, unit)

    def known(self, analog: Analog) -> str:
        return shown(
            analog.quantity or self.estimate.attribute, analog.value, None if analog.case else self.decimals, unit=False
        )

    def adjusted(self, analog: Analog) -> str:
        return self.amount(analog.adjusted) if analog.adjustments or analog.quantity else self.known(analog)

    def effect(self, adjustments: Sequence[Adjustment]) -> str:
        """Spell what some adjustments do together."""
        effects = [each.effect for each in adjustments]
        if len(adjustments) == 1 and adjustments[0].amount:
            return f"{adjustments[0].amount:+,.6g}"
        if self.multiplies:
            return f"{100 * (prod(effects) - 1):+.1f}%"
        years = " y" if self.estimate.attribute.kind == "date" else ""
        return f"{'-' if fsum(effects) < 0 else '+'}{number(abs(fsum(effects)), self.decimals)}{years}"

    def blended(self, analogs: Sequence[Analog]) -> tuple[float, str]:
        """Return the weight of some analogs, and their blend."""
        weight = fsum(analog.weight for analog in analogs)
        forward, back = (log, exp) if self.multiplies else (float, float)
        shares = [analog.weight / weight if weight else 1 / len(analogs) for analog in analogs]
        return weight, self.amount(
            back(fsum(share * forward(analog.adjusted) for share, analog in zip(shares, analogs, strict=True)))
        )

    def share(self, analog: Analog, adjustment: Adjustment) -> float:
        """Return an adjustment as a share of the analog's value."""
        return adjustment.effect - 1 if self.multiplies else adjustment.effect / abs(analog.value)

    def net_and_gross(self, analog: Analog) -> tuple[float, float] | None:
        """Shares mean nothing for a date, a zero, or a value of another quantity."""
        own = self.estimate.attribute
        if own.kind == "date" or not analog.value or (analog.quantity or own).iri != own.iri:
            return None
        return (analog.adjusted - analog.value) / abs(analog.value), fsum(
            abs(self.share(analog, each)) for each in analog.adjustments
        )

    def differences(self, analogs: Sequence[Analog]) -> list[tuple[Attribute, ...]]:
        """Return what these analogs are adjusted for, the largest in all first."""
        sizes: dict[tuple[Attribute, ...], float] = {}
        for each in (adjustment for analog in analogs for adjustment in analog.adjustments):
            sizes[each.attributes] = sizes.get(each.attributes, 0) + abs(
                log(each.effect) if self.multiplies else each.effect
            )
        return sorted(sizes, key=sizes.__getitem__, reverse=True)

    def target_of(self, attributes: tuple[Attribute, ...]) -> tuple[Cell, ...]:
        return next(
            each.target
            for analog in self.estimate.analogs
            for each in analog.adjustments
            if each.attributes == attributes
        )

    def is_felt(self, adjustment: Adjustment) -> bool:
        """What rounds to nothing is not worth a line of its own."""
        return bool(adjustment.rule or re.search("[1-9]", self.effect([adjustment])))

    def brackets(self, analogs: Sequence[Analog]) -> Iterator[Bracket]:
        estimate = self.estimate

        def bracket(
            attribute: Attribute, name: str, target: float, values: list[float], decimals: int | None
        ) -> Bracket:
            spelt = (shown(attribute, each, decimals, unit=False) for each in (target, min(values), max(values)))
            return Bracket(name, next(spelt), next(spelt), next(spelt), min(values) <= target <= max(values))

        if own := [
            analog.value for analog in analogs if (analog.quantity or estimate.attribute).iri == estimate.attribute.iri
        ]:
            yield bracket(estimate.attribute, f"known {estimate.attribute.label}", estimate.value, own, self.decimals)
        flat = [analog for analog in analogs if analog.path is None]
        for attribute, *paired in self.differences(flat):
            if not paired and isinstance(target := (*self.target_of((attribute,)), None)[0], float):
                cells = (
                    next((each.analog[0] for each in analog.adjustments if each.attributes == (attribute,)), target)
                    for analog in flat
                )
                if values := [cell for cell in cells if isinstance(cell, float)]:
                    yield bracket(attribute, attribute.label, target, values, None)


def name_of(label: str) -> str:
    return f"case {label}" if label.isdecimal() else label


def cell_text(attribute: Attribute, cell: float | str | None) -> str:
    """Spell an attribute's value to about four digits."""
    decimals = max(0, decimals_for(abs(cell)) + 1) if isinstance(cell, float) and cell else None
    return shown(attribute, cell, decimals, unit=False)


def difference(adjustment: Adjustment, analog: Analog) -> str:
    if len(adjustment.target) != 1:
        return " × ".join(attribute.label for attribute in adjustment.attributes)
    (attribute,) = adjustment.attributes
    if adjustment.analog == adjustment.target:
        return f"{attribute.label}, as inferred"
    start = cell_text(attribute, adjustment.analog[0]) if analog.case else "typical"
    return f"{attribute.label} {start} → {cell_text(attribute, adjustment.target[0])}"


def reasons(analogs: Sequence[Analog]) -> dict[str, list[str]]:
    """Return each reason, with the analogs of which it holds."""
    holders: dict[str, list[str]] = {}
    for analog in analogs:
        for reason in analog.reasons:
            holders.setdefault(reason, []).append(analog.label)
    return holders
