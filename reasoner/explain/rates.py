"""The rate behind each line of the grid, and the evidence for it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import floor, log10
from typing import NamedTuple

import numpy as np

from likewise.kb.display import DAYS_A_YEAR, counted, decimals_for, in_a_list, is_like_a_year, is_money, number, shown
from likewise.kb.names import folded
from likewise.kb.table import Attribute, Cell, Column, Floats, Table
from likewise.reasoner.explain.charts import Chart, Frame, shortened
from likewise.reasoner.explain.figures import adjustment_for, cell_text, cells_of
from likewise.reasoner.explain.grid import Grid
from likewise.reasoner.explain.plots import Axis
from likewise.reasoner.proof.analogs import Adjustment, Analog
from likewise.reasoner.proof.circumstances import Circumstances, Decision
from likewise.reasoner.proof.line_curves import LineCurves, Worths
from likewise.reasoner.proof.price_index import PriceIndex
from likewise.reasoner.similarity.place import distances, places_of

_POINTS, _BARS, _MOST_ROWS = 49, 24, 8
_NONE_DIFFERS = "No analog differs in it"


class Row(NamedTuple):
    """One value of a line that has no order, against the target's. Its marks are placed from 0 to 100."""

    name: str
    worth: str
    cases: int | None
    zero: float
    low: float
    at: float
    high: float


@dataclass(frozen=True)
class Rate:
    """What one line's differences are worth.

    Parameters
    ----------
    words : str
        The learned rate; empty if the line has no curve.
    notes : tuple of str
        How sure it is, what the grid made of it, and who set another.
    cases : str
        How many cases it was learned from.
    """

    line: Adjustment
    words: str = ""
    notes: tuple[str, ...] = ()
    cases: str = ""
    chart: Chart | None = None
    rows: Sequence[Row] = ()


def index_level(setting: Circumstances, index: PriceIndex) -> float:
    """Return the level to which an index carries all values."""
    if setting.base_year is not None:
        return index.of_year(setting.base_year)
    return index.reference if setting.date is None else index.level(setting.date)


def rate_of(grid: Grid, line: Adjustment) -> Rate:
    setters = dict.fromkeys(
        "Overridden where the grid marks it." if each.decision else f"Set by the rule “{each.rule}”."
        for analog in grid.figures.estimate.analogs
        if (each := adjustment_for(analog, line)) and (each.decision or each.rule)
    )
    if (rate := _learned_rate(grid, line)) is None:
        return Rate(line, notes=tuple(setters))
    if stated := grid.figures.overrides_of(line):
        notes = (*rate.notes, f"The curve was overruled, so that {in_a_list(stated)}.", *setters)
        return replace(rate, words=f"Overruled: {rate.words}", notes=notes, cases="")
    return replace(rate, words=f"Learned: {rate.words}", notes=(*rate.notes, *setters)) if setters else rate


def decisions_of(grid: Grid) -> list[Decision]:
    """Return the user's decisions. A rate is set beside the learned one, in the words that its evidence has."""

    def completed(decision: Decision) -> Decision:
        if decision.kind != "rate" or not (lines := [a for a in grid.lines if a.attribute == decision.attribute]):
            return decision
        if grid.figures.is_time(lines[0]) and grid.figures.estimate.circumstances.index:
            return decision._replace(states=f"{decision.states}, in place of the index")
        rate = _learned_rate(grid, lines[0])
        source = "overruled curve's" if grid.figures.overrides_of(lines[0]) else "learned"
        learned = f"; the {source} rate is {rate.words}" if rate and rate.words != _NONE_DIFFERS else ""
        return decision._replace(states=decision.states + learned)

    return list(map(completed, grid.figures.estimate.decisions))


def _learned_rate(grid: Grid, line: Adjustment) -> Rate | None:
    blend = grid.figures.estimate.blend
    if blend is None or blend.curves is None or (cases := blend.curves.cases(line.attributes)) is None:
        return None
    ordered = len(line.attributes) == 1 and line.attributes[0].numeric and not line.attributes[0].order
    # A calendar's line is read from dates, but has no slope in them.
    ordered = ordered and cases.columns[0].attribute.iri == line.attributes[0].iri
    return (_Slope if ordered else _Contrasts)(grid, line, blend.curves, cases, blend.value).rate()


@dataclass(frozen=True)
class _Reading:
    """One line's curve, read in money at the value that the learned figures give the target."""

    grid: Grid
    line: Adjustment
    curves: LineCurves
    cases: Table
    value: float

    @property
    def quantity(self) -> Attribute:
        return self.grid.figures.estimate.attribute

    @property
    def level(self) -> float:
        return self.grid.figures.estimate.level

    @property
    def in_percent(self) -> bool:
        return self.grid.percent and bool(self.value) and self.quantity.kind != "date"

    @cached_property
    def analogs(self) -> list[Analog]:
        """Those that have a value on this line."""
        sides = ((each, cells_of(each, self.line)) for each in self.grid.figures.estimate.analogs)
        return [analog for analog, cells in sides if cells and None not in cells]

    @cached_property
    def restated(self) -> float:
        """What takes an amount from the money in which the curves were learned to the target's."""
        setting = self.grid.figures.estimate.circumstances
        return index_level(setting, setting.index) / setting.index.reference if setting.index else 1.0

    def gains(self, effects: Floats) -> Floats:
        amounts = self.value * np.expm1(effects) if self.grid.figures.multiplies else self.restated * effects
        return amounts / abs(self.value) if self.in_percent else amounts

    def margins(self, worths: Worths) -> Floats:
        """The cases say nothing of how sure an expert's own curve is."""
        return worths.margins(self.level) * (not self.grid.figures.overrides_of(self.line))

    def with_band(self, worths: Worths) -> tuple[Floats, Floats, Floats]:
        effects, margins = worths.effects, self.margins(worths)
        return self.gains(effects - margins), self.gains(effects), self.gains(effects + margins)

    def spelt(self, gain: float) -> str:
        """Spell a gain to two digits, or three from 100 up."""
        gain *= DAYS_A_YEAR if self.grid.in_days else 1
        size = abs(gain) * (100 if self.in_percent else 1)
        if not size:
            return "0"
        decimals = decimals_for(size) - (size < 100)
        if self.in_percent:
            return f"{'+' * (gain > 0)}{number(100 * gain, decimals)}%"
        if self.quantity.kind == "date":
            return f"{'+' * (gain > 0)}{number(gain, decimals)} {'d' if self.grid.in_days else 'y'}"
        return "+" * (gain > 0) + shown(replace(self.quantity, name=""), gain, decimals, unit=False)

    def with_unit(self, gain: float) -> str:
        unit = None if self.in_percent or is_money(self.quantity) else self.quantity.unit
        return " ".join(filter(None, (self.spelt(gain), "points" if unit == "%" else unit)))


class _Slope(_Reading):
    """The curve of a quantity or a date."""

    @property
    def attribute(self) -> Attribute:
        return self.line.attributes[0]

    @cached_property
    def known(self) -> Floats:
        (column,) = self.cases
        return column.values[column.known]

    @property
    def target(self) -> float | None:
        return cell if isinstance(cell := self.line.target[0], float) else None

    @cached_property
    def theirs(self) -> Floats:
        return np.array([cells_of(analog, self.line)[0] for analog in self.analogs], float)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The stretch that the target and the analogs cover; if they all agree, that of the known cases."""
        marked = [*self.theirs.tolist(), *[self.target] * (self.target is not None)]
        ends = np.array(marked if len(set(marked)) > 1 else [*marked, *self.known], float)
        return float(ends.min()), float(ends.max())

    def _read(self, values: Sequence[float]) -> Worths:
        return self.curves.worths(self.line.attributes, [(each,) for each in values])

    def rate(self) -> Rate:
        (low, high), ends = self.span, self._read(self.span)
        slope = float(np.diff(self.gains(ends.effects))[0]) / (high - low or 1)
        step = self._step(slope)
        rise = Worths(np.diff(ends.effects), np.diff(ends.deviations, axis=0))
        to_money = float(self.gains(np.array(1e-6))) / 1e-6
        margin = to_money * float(self.margins(rise)[0]) / (high - low or 1)
        stretch = f"{cell_text(self.attribute, low)} to {cell_text(self.attribute, high)}"
        sure = f"{self.spelt(step * (slope - margin))} to {self.spelt(step * (slope + margin))}"
        notes = [f"On average from {stretch}{f'; {100 * self.level:g}% interval {sure}' if margin else ''}."]
        if applied := self._applied():
            spelt = dict.fromkeys(self.spelt(step * each) for each in (min(applied), max(applied)))
            notes.append(f"In the grid it comes to {' to '.join(spelt)}.")
        within = int(((low <= self.known) & (self.known <= high)).sum())
        cases = f"{counted(len(self.known), 'case')}, {within:,} in that stretch"
        return Rate(self.line, f"{self.with_unit(step * slope)} {self._per(step)}", tuple(notes), cases, self._chart())

    def _step(self, slope: float) -> float:
        """Return for how much of the attribute to state the rate: 1, unless that is too much or gives too little."""
        most = floor(log10(self.span[1] - self.span[0] or 1))
        slope *= DAYS_A_YEAR if self.grid.in_days else 1
        if self.attribute.kind == "date" or not slope:
            return 1.0
        legible = 1e-3 if self.in_percent else 10.0 ** min(-1, -self.grid.figures.decimals)
        return 10.0 ** min(most, max(0, -floor(log10(abs(slope) / legible))))

    def _per(self, step: float) -> str:
        attribute = self.attribute
        if attribute.kind == "date" or (step == 1 and is_like_a_year(attribute, self.span[1])):
            return "a year"
        if step == 1 and not is_money(attribute) and attribute.unit != "%":
            return f"per {attribute.unit}" if attribute.unit else "for each 1 more"
        return f"for each {shown(replace(attribute, name=''), step)} more"

    def _applied(self) -> list[float]:
        """Return the rate that each of the grid's adjustments amounts to, but for one that was set by itself."""
        # What a weekday or a season adds is no rate of the date.
        if self.target is None or (self.line.setting and self.attribute.kind == "date"):
            return []
        rates = []
        for analog, theirs in zip(self.analogs, self.theirs.tolist(), strict=True):
            step = self.grid.step(analog, self.line)
            if step is None or theirs == self.target or ((made := step.adjustment.decision) and made.kind == "line"):
                continue
            base = step.before if self.grid.figures.multiplies else self.grid.share_base(analog, self.line)
            if whole := base if self.in_percent else 1:
                rates.append((step.after - step.before) / whole / (self.target - theirs))
        return rates

    def _chart(self) -> Chart:
        (low, high), (first, third) = self.span, np.quantile(self.known, [0.1, 0.9]).tolist()
        start = min(low, max(self.known.min(), min(first, low - (high - low) / 4), low - 2 * (high - low)))
        end = max(high, min(self.known.max(), max(third, high + (high - low) / 4), high + 2 * (high - low)))
        if self.grid.figures.is_time(self.line):
            start, end = min(low, self.known.min()), max(high, self.known.max())
        across = Axis.holding([start, end], log=start > 0 and end > 50 * start)
        spaced = (np.geomspace if across.log else np.linspace)(start, end, _POINTS)
        values = np.union1d(spaced, [] if self.target is None else [self.target])
        lows, curve, highs = self.with_band(self._read(values.tolist()))
        made = self.gains(np.array([-self._learned(analog) for analog in self.analogs]))
        frame, numbers = Frame(across, Axis.holding([*lows, *highs, *made, 0], below=0.2)), self.grid.figures.number
        inside = across(self.known[(start <= self.known) & (self.known <= end)])
        counts = np.histogram(inside, _BARS, (0, 100))[0]
        ticks = across.ticks(self.attribute, 5, whole=bool((self.known % 1 == 0).all()))
        return Chart(
            x_ticks=shortened(ticks),
            y_ticks=shortened(frame.y_ticks(self.spelt, DAYS_A_YEAR if self.grid.in_days else 1)),
            line=frame.points(values, curve),
            band=frame.band(values, lows, highs),
            analogs=[
                frame.mark(x, y, str(numbers(a))) for a, x, y in zip(self.analogs, self.theirs, made, strict=True)
            ],
            wide=self.grid.figures.is_time(self.line),
            target=None if self.target is None else frame.mark(self.target, 0),
            bars=[(100 * at / _BARS, 100 / _BARS, n / counts.max()) for at, n in enumerate(counts.tolist()) if n],
        )

    def _learned(self, analog: Analog) -> float:
        """Return the adjustment that the curve gave an analog, on the working scale, before any rule or override."""
        estimate = self.grid.figures.estimate
        before = next((each for each in (estimate.undecided or estimate).analogs if each.case == analog.case), analog)
        if (own := adjustment_for(before, self.line)) is None:
            return 0.0
        return float(np.log(own.effect)) if self.grid.figures.multiplies else own.effect / self.restated


class _Contrasts(_Reading):
    """The worths of categories, texts or places, each against the target's."""

    def rate(self) -> Rate:
        holders = defaultdict[tuple[Cell, ...], list[Analog]](list)
        for analog in self.grid.figures.estimate.analogs:
            if (cells := cells_of(analog, self.line)) and cells != self.line.target:
                holders[cells].append(analog)
        if not (values := list(holders)):
            return Rate(self.line, _NONE_DIFFERS, cases=self._cases())
        named = len(self.line.attributes) == 1 and self.line.attributes[0].kind not in ("text", "date")
        lows, gains, highs = self.with_band(self.curves.worths(self.line.attributes, values))
        axis = Axis.holding([*lows[:_MOST_ROWS], *highs[:_MOST_ROWS], 0])
        names = [self._name(value, holders[value], named) for value in values]
        rows = [
            Row(name, self.spelt(gain), self._count(value) if named else None, *axis([0, low, gain, high]).tolist())
            for name, value, low, gain, high in zip(names, values, lows, gains.tolist(), highs, strict=True)
        ]
        own = self.line.target[0]
        if named and len(values) <= 3:
            worths = in_a_list(
                [
                    f"{self.with_unit(gain)} for {value[0] or 'unknown'}"
                    for value, gain in zip(values, gains.tolist(), strict=True)
                ]
            )
        else:
            worths = " to ".join(dict.fromkeys(map(self.with_unit, (float(gains.min()), float(gains.max())))))
        against = "what is likely of the target" if own is None else own if named else "the target's"
        mine = f", {self._count(self.line.target):,} of them {own}" if named and own is not None else ""
        return Rate(self.line, f"{worths}, against {against}", cases=self._cases() + mine, rows=rows[:_MOST_ROWS])

    def _name(self, value: tuple[Cell, ...], holders: Sequence[Analog], named: bool) -> str:
        figures = self.grid.figures
        numbers = in_a_list([str(figures.number(each)) for each in holders])
        if named:
            return f"{value[0] or 'unknown'} ({numbers})"
        where = (
            figures.whereabouts(holders[0])
            if len(value) > 1
            else figures.when(value[0])
            if isinstance(value[0], float)
            else ""
        )
        return f"{where} ({numbers})" if where else f"analog{'s' * (len(holders) > 1)} {numbers}"

    @cached_property
    def _counts(self) -> dict[str, int]:
        column: Column = self.cases.columns[0]
        names = column.attribute.order or column.labels
        counts = np.bincount(column.values[column.known].astype(np.intp), minlength=len(names))
        return dict(zip(names, counts.tolist(), strict=False))

    def _count(self, value: tuple[Cell, ...]) -> int:
        if value[0] is None:
            return self.cases.size - sum(self._counts.values())
        return sum(count for name, count in self._counts.items() if folded(name) == folded(str(value[0])))

    def _cases(self) -> str:
        cases = counted(int(np.all([column.known for column in self.cases], axis=0).sum()), "case")
        figures, centre = self.grid.figures, self.grid.figures.estimate.circumstances.place
        reach = max((analog.distance or 0 for analog in self.analogs), default=0)
        if centre is None or not reach or (places := places_of(self.cases)) is None:
            return cases
        near = int((distances(places, np.array(centre)) <= reach + 1e-9).sum())
        return f"{cases}, {near:,} within {figures.length(reach)}"
