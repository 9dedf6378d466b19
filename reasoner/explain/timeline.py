"""How values were carried through time: the index or the curve, in words and as a plot."""

from dataclasses import dataclass, replace
from pathlib import PurePath
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from likewise.kb.display import counted, decimals_for, number, percentage
from likewise.kb.table import Floats
from likewise.reasoner.explain.charts import Chart, Frame
from likewise.reasoner.explain.figures import adjustment_for
from likewise.reasoner.explain.grid import Grid
from likewise.reasoner.explain.plots import Axis
from likewise.reasoner.explain.rates import Rate, index_level, rate_of
from likewise.reasoner.proof.analogs import Adjustment, Analog
from likewise.reasoner.proof.price_index import PriceIndex

_POINTS = 240


class Carried(NamedTuple):
    """An analog's date, the index then, and the factor that takes it to the target's level."""

    analog: Analog
    date: str
    level: float
    factor: float


@dataclass(frozen=True)
class Timeline:
    """The evidence for the time line. Under an index, `level` is the one that all values are carried to."""

    rate: Rate
    carried: tuple[Carried, ...] = ()
    level: float = 1.0

    @property
    def places(self) -> int:
        """The decimals that give a level five digits."""
        return max(1, decimals_for(self.level) + 2)


def timeline_of(grid: Grid) -> Timeline | None:
    figures, setting = grid.figures, grid.figures.estimate.circumstances
    if setting.time is None:
        return None
    line = next(filter(figures.is_time, grid.lines), Adjustment((setting.time,), (), (setting.date,), 1.0))
    if setting.index is None:
        rate = rate_of(grid, line)
        return Timeline(rate) if rate.chart or rate.notes else None
    index, dated = setting.index, [each for each in figures.listed if each.date is not None]
    level, date = index_level(setting, index), index.dates[-1] if setting.date is None else setting.date
    if setting.base_year is not None:
        date = setting.base_year + 0.5 * (not index.yearly)
    dates = np.array([each.date for each in dated], float)
    carried = tuple(
        Carried(each, figures.when(each.date), own, level / own)
        for each, own in zip(dated, index.at(dates).tolist(), strict=True)
    )
    start, notes = float(dates.min(initial=date)), list(_notes(grid, index, date))
    if any((own := adjustment_for(each, line)) and (own.decision or own.rule) for each in dated):
        notes.append("The grid marks where another figure was set.")
    words = "No analog is earlier than the target"
    if start < date:
        change = level / index.level(start)
        yearly = f", or {percentage(change ** (1 / (date - start)) - 1, signed=True)} a year" * (date - start > 1)
        words = f"{percentage(change - 1, signed=True)} since {figures.when(start)}{yearly}"
    count = sum(cases for _, _, cases in index.periods)
    cases = f"{counted(count, 'case')} in {counted(len(index.periods), 'period')}" if count else ""
    chart = _chart(grid, index, dated, date, level)
    return Timeline(Rate(line, words, tuple(notes), cases, chart), carried, level)


def index_name(index: PriceIndex) -> str:
    return f"the index in {PurePath(index.source).name}" if index.source else "an index learned from the known cases"


def _notes(grid: Grid, index: PriceIndex, date: float) -> list[str]:
    when = grid.figures.when
    if index.until is not None and date > index.until:
        return [f"The last case is of {when(index.until)}. The dashed part after that is a forecast."]
    if index.until is None and date > _last_stated(index):
        return [f"The index ends at {when(index.dates[-1])}. Its last level is held from there, as dashed."]
    return []


def _last_stated(index: PriceIndex) -> float:
    return index.until if index.until is not None else index.end if index.yearly else index.dates[-1]


def _window(index: PriceIndex, marked: Floats) -> tuple[float, float]:
    """Return the dates to plot: all of a learned index, and of a user's long one those around the analogs."""
    first, last = float(marked.min()), float(marked.max())
    around = np.inf if index.source is None else max(2.0, (last - first) / 2, 3 * index.step)
    return min(first, max(index.dates[0], first - around)), max(last, min(_last_stated(index), last + around))


def _chart(grid: Grid, index: PriceIndex, dated: list[Analog], date: float, level: float) -> Chart:
    estimate = grid.figures.estimate
    marked = np.array([*(each.date for each in dated), date], float)
    (start, end), last = _window(index, marked), _last_stated(index)
    dates = np.union1d(np.linspace(start, end, _POINTS), np.clip([*marked, last], start, end))
    levels = index.at(dates)
    spread = np.exp(NormalDist().inv_cdf((1 + estimate.level) / 2) * index.error_at(dates))
    periods = [period for period in index.periods if start <= period[0] <= end]
    heights = [*levels / spread, *levels * spread, level, *(own for _, own, _ in periods)]
    frame, most = Frame(Axis.holding([start, end]), Axis.holding(heights)), max((n for *_, n in periods), default=1)
    time = estimate.circumstances.time
    assert time is not None
    return Chart(
        x_ticks=frame.across.ticks(replace(time, kind="date") if start > 1000 and end < 2200 else time, 6),
        y_ticks=frame.y_ticks(number),
        line=frame.points(dates[dates <= last], levels[dates <= last]),
        beyond=frame.points(dates[dates >= last], levels[dates >= last]) if end > last else "",
        band=frame.band(dates, levels / spread, levels * spread),
        analogs=[
            frame.mark(when, index.level(when), str(grid.figures.number(each)))
            for each, when in zip(dated, marked.tolist(), strict=False)
        ],
        target=frame.mark(date, level),
        wide=True,
        dots=[frame.mark(when, own, radius=round(1 + 2 * (count / most) ** 0.5, 1)) for when, own, count in periods],
    )
