"""The adjustment grid in money: each analog's column, which adds up as it is printed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import copysign, floor, fsum, isclose
from typing import NamedTuple

import numpy as np

from likewise.kb.display import DAYS_A_YEAR, decimals_for, fixed, percentage, shown, with_cents
from likewise.kb.table import Attribute
from likewise.kb.terms import iso_date
from likewise.reasoner.explain.figures import SIDE_BY_SIDE, Figures, adjustment_for
from likewise.reasoner.proof.analogs import Adjustment, Analog

# So many characters of figures fit across a printed page, beside the labels and the target.
_ACROSS = 72
# Small adjustments are given this many more decimals than the estimate, at most.
_FINER = 2
_MOST_PLACES, _GREATEST = 9, 1e15
# Dates that move by fewer years than this are adjusted in days.
_DAYS_UP_TO = 5


class Step(NamedTuple):
    """One adjustment, as it takes an analog's running value from `before` to `after`.

    Parameters
    ----------
    factor : float, optional
        What it multiplies by, unless it adds an amount.
    spared : tuple of int
        The positions of the earlier steps that added a fixed amount, to which the factor does not apply.
    learned : float, optional
        Where the user overrode it, the amount that the learned figure would have added here.
    """

    adjustment: Adjustment
    before: float
    after: float
    factor: float | None = None
    spared: tuple[int, ...] = ()
    learned: float | None = None


def rounded(value: float, places: int) -> float:
    """Round as a spreadsheet does, with halves away from zero.

    >>> rounded(2.5, 0), rounded(-0.125, 2)
    (3.0, -0.13)
    """
    return copysign(floor(abs(value) * 10.0**places + 0.5), value) / 10.0**places + 0.0


@dataclass(frozen=True)
class Grid:
    """The figures of all the analogs' columns. With `percent`, adjustments are given as percentages."""

    figures: Figures
    percent: bool = False

    @property
    def _quantity(self) -> Attribute:
        return self.figures.estimate.attribute

    @cached_property
    def lines(self) -> list[Adjustment]:
        return self.figures.lines(self.figures.estimate.analogs)

    def lines_of(self, analogs: Sequence[Analog]) -> list[Adjustment]:
        used = {each.attributes for analog in analogs for each in analog.adjustments}
        return [line for line in self.lines if line.attributes in used]

    @cached_property
    def _steps(self) -> dict[int, list[Step]]:
        ranks = {line.attributes: rank for rank, line in enumerate(self.lines)}
        return {
            id(analog): list(self._walk(analog.value, sorted(analog.adjustments, key=lambda a: ranks[a.attributes])))
            for analog in self.figures.estimate.analogs
        }

    def _walk(self, running: float, adjustments: Sequence[Adjustment]) -> Iterator[Step]:
        multiplies, amounts = self.figures.multiplies, dict[int, float]()
        for at, each in enumerate(adjustments):
            if self.figures.acts_on_the_whole(each):
                amounts = {}
            base, learned = running - fsum(amounts.values()), each.learned
            learned = base * (learned - 1) if multiplies and learned is not None else learned
            if multiplies and each.amount is None:
                step = Step(each, running, running + base * (each.effect - 1), each.effect, tuple(amounts), learned)
            else:
                amounts[at] = each.amount if multiplies and each.amount is not None else each.effect
                step = Step(each, running, running + amounts[at], learned=learned)
            running = step.after
            yield step

    def steps(self, analog: Analog) -> list[Step]:
        return self._steps[id(analog)]

    def step(self, analog: Analog, line: Adjustment) -> Step | None:
        own = adjustment_for(analog, line)
        return next((step for step in self.steps(analog) if step.adjustment is own), None)

    @cached_property
    def places(self) -> int:
        """The fewest decimals that show the known values and fixed amounts in full, and no adjustment as zero."""
        estimate = self.figures.estimate
        analogs, least = estimate.analogs, self.figures.decimals if estimate.low or estimate.high else 0
        steps = [step for analog in analogs for step in self.steps(analog)]
        stated = [*(analog.value for analog in analogs), *(step.adjustment.amount or 0 for step in steps)]
        moves = [abs(step.after - step.before) for step in steps if step.after != step.before]
        smallest = min((abs(each.adjusted) for each in analogs if each.adjusted), default=100)
        most = max(0, least + _FINER, decimals_for(smallest) - 1)

        def suffices(places: int) -> bool:
            exact = all(isclose(rounded(each, places), each) for each in stated)
            return exact and min(moves, default=1) >= 10.0**-places

        return with_cents(self._quantity, next(filter(suffices, range(max(0, least), most)), most))

    def is_own(self, analog: Analog) -> bool:
        """Whether its known value is of the estimated quantity, so that amounts can be added to it."""
        return (analog.quantity or self._quantity).iri == self._quantity.iri

    def has_shares(self, analog: Analog) -> bool:
        """Shares mean nothing for a date, a zero, or a value of another quantity."""
        return self._quantity.kind != "date" and bool(analog.value) and self.is_own(analog)

    def any_shares(self, analogs: Sequence[Analog]) -> bool:
        return any(map(self.has_shares, analogs))

    def value(self, value: float, signed: bool = False) -> str:
        if self._quantity.kind == "date":
            return self._period(value) if signed else shown(self._quantity, value)
        if self.places > _MOST_PLACES or abs(value) >= _GREATEST:
            return f"{value:{'+' * signed}.6g}"
        return fixed(self._quantity, rounded(value, self.places), self.places, signed)

    @cached_property
    def in_days(self) -> bool:
        """Whether it is of dates that are adjusted by so little that days read better than years."""
        steps = (step for own in self._steps.values() for step in own)
        return self._quantity.kind == "date" and all(abs(step.after - step.before) < _DAYS_UP_TO for step in steps)

    def _period(self, years: float) -> str:
        return f"{round(years * DAYS_A_YEAR):+,} d" if self.in_days else f"{years:+z,.2f} y"

    def known(self, analog: Analog) -> str:
        return (analog.censored or "") + self.value(analog.value) if self.is_own(analog) else self.figures.known(analog)

    def adjusted(self, analog: Analog) -> str:
        return self.value(self.steps(analog)[-1].after if analog.adjustments else analog.adjusted)

    @cached_property
    def _through_time(self) -> list[Adjustment]:
        """The line for time, and any before it."""
        return self.lines[: next((at for at, line in enumerate(self.lines, 1) if self.figures.is_time(line)), 0)]

    def timed(self, analog: Analog) -> float:
        """Return its value once it is adjusted for time."""
        steps = (self.step(analog, line) for line in reversed(self._through_time))
        return next((step.after for step in steps if step), analog.value)

    def amount(self, step: Step) -> float:
        """Return what a step adds. It is the difference of the rounded running values, so that no rounding is lost."""
        if self.in_days:
            before, after = (np.datetime64(iso_date(each)) for each in (step.before, step.after))
            return int((after - before).astype(int)) / DAYS_A_YEAR
        if self._quantity.kind == "date":
            return step.after - step.before
        return rounded(step.after, self.places) - rounded(step.before, self.places)

    def share_base(self, analog: Analog, line: Adjustment) -> float:
        """Return what a line is a share of where lines add: the value once adjusted for time, or else the known one."""
        is_early = any(each.attributes == line.attributes for each in self._through_time)
        return abs(analog.value if is_early else self.timed(analog) or analog.value)

    def share(self, analog: Analog, step: Step) -> float | None:
        """Return a step as a share, where it is to be shown as one."""
        if not self.percent or step.adjustment.amount is not None or not self.has_shares(analog):
            return None
        if step.factor is not None:
            return step.factor - 1
        return (step.after - step.before) / self.share_base(analog, step.adjustment)

    def effect(self, analog: Analog, step: Step) -> str:
        if not self.is_own(analog):
            return self.figures.effect(step.adjustment)
        share = self.share(analog, step)
        return self.value(self.amount(step), signed=True) if share is None else percentage(share, 2, signed=True)

    def learned(self, analog: Analog, step: Step) -> str:
        """Spell the figure that an override replaced."""
        effect = step.adjustment.learned
        if effect is None or not step.learned:
            return "none"
        if self.percent and self.has_shares(analog):
            share = effect - 1 if self.figures.multiplies else effect / self.share_base(analog, step.adjustment)
            return percentage(share, 2, signed=True)
        return self.value(step.learned, signed=True)

    def net_and_gross(self, analog: Analog) -> tuple[float, float] | None:
        """Return the sum of its amounts, with and without their signs, as shares of its known value."""
        if not self.has_shares(analog):
            return None
        amounts = [step.after - step.before if self.percent else self.amount(step) for step in self.steps(analog)]
        return fsum(amounts) / abs(analog.value), fsum(map(abs, amounts)) / abs(analog.value)

    @cached_property
    def bands(self) -> list[list[Analog]]:
        """The analogs that stand side by side, in even groups that each fit across a page."""
        analogs = self.figures.in_grid
        widest = max((len(spelt(each)) for each in analogs for spelt in (self.known, self.adjusted)), default=0)
        return evenly(analogs, max(2, min(SIDE_BY_SIDE, _ACROSS // (widest + 1))))


def evenly(analogs: Sequence[Analog], most: int = SIDE_BY_SIDE) -> list[list[Analog]]:
    """Divide analogs into the fewest groups of at most so many, so that the last does not stand alone."""
    size = -(-len(analogs) // -(-len(analogs) // most)) if analogs else 1
    return [list(analogs[start : start + size]) for start in range(0, len(analogs), size)]
