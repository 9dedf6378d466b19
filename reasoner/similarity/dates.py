"""Facets of a date that recur: its weekday, hour, season and holiday."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from likewise.kb.names import with_suffix
from likewise.kb.periods import period_of
from likewise.kb.table import Attribute, Cell, Column, Floats, Ints, Mask, Table
from likewise.reasoner.similarity.codes import UNKNOWN, Codes
from likewise.reasoner.similarity.levels import Levels

Part = Literal["weekday", "hour", "season", "holiday"]

ORDINARY_DAY = "ordinary day"
# Spelt here, since the standard library's names follow the locale.
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_DAYS_BEFORE = np.cumsum([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30])
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
# A holiday must stand out by this many standard errors, since some 900 days are tried,
_HOLIDAY_ERRORS = 4.5
# and over this many years, or it is one event.
_HOLIDAY_YEARS = 3
# More than any country has, with their eves.
_MOST_HOLIDAYS = 40
# A facet must lower the held-out error by this share, and by this many standard errors.
_LEAST_GAIN, _GAIN_ERRORS = 0.003, 2.0
# A season shows only where dates span this many years. A date's own curve then bends at most so often in each year
# after the first, which is too seldom to follow the seasons itself.
_SEASON_YEARS, _BENDS_A_YEAR = 1.5, 0.7
# A seasonal date that is this many years from any known one has no neighbours in time.
_LAPSE = 1 / 12


class _Days(NamedTuple):
    """Dates taken apart. All count from 0, and weeks start on Monday."""

    year: Ints
    month: Ints
    day: Ints
    days_left: Ints
    weekday: Ints
    hour: Floats

    @classmethod
    def of(cls, years: Floats) -> Self:
        years = np.nan_to_num(years, nan=2000.0)
        whole = np.floor(years + 1e-9)
        # The calendar repeats every 400 years, weekdays included.
        year = (30 + whole % 400).astype(np.int64).astype("datetime64[Y]")
        start, end = year.astype("datetime64[s]"), (year + 1).astype("datetime64[s]")
        moment = start + np.rint((years - whole) * (end - start).astype(float)).astype("timedelta64[s]")
        day, month = moment.astype("datetime64[D]"), moment.astype("datetime64[M]")
        return cls(
            year=whole.astype(np.intp),
            month=month.astype(np.intp) % 12,
            day=(day - month).astype(np.intp),
            days_left=(month + 1 - day).astype(np.intp) - 1,
            weekday=(day.astype(np.intp) + 3) % 7,
            hour=(moment - day).astype(float) / 3600,
        )

    @property
    def day_of_year(self) -> Ints:
        """From 1, and counted as in a common year, so that a day keeps its number."""
        days: Ints = _DAYS_BEFORE[self.month] + self.day + 1
        return days

    def names(self) -> pd.DataFrame:
        """Return each date's names, such as "25 May", "fourth Monday of May" and "last Monday of May"."""
        month, weekday = np.array(_MONTHS, object)[self.month], np.array(_WEEKDAYS, object)[self.weekday]
        fixed = np.array([f"{day} " for day in range(1, 32)], object)[self.day] + month
        moving = " " + weekday + " of " + month
        nth = np.array(_ORDINALS, object)[self.day // 7] + moving
        return pd.DataFrame({"fixed": fixed, "nth": nth, "last": np.where(self.days_left < 7, "last" + moving, nth)})


@dataclass(frozen=True, slots=True)
class Facet:
    """One recurring part of a date, as an attribute of its own.

    Parameters
    ----------
    holidays : tuple of str
        For the part "holiday", the days that stand out in the library. The first that fits a date names it.

    Examples
    --------
    >>> sold = Column(Attribute("sold", "date", "urn:sold"), np.array([2024.5]))
    >>> Facet(sold.attribute, "weekday").column(sold).cell(0)
    'Tuesday'
    """

    date: Attribute
    part: Part
    holidays: tuple[str, ...] = ()

    @property
    def attribute(self) -> Attribute:
        name, iri = f"{self.part} of {self.date.name}", with_suffix(self.date.iri, self.part)
        return Attribute(
            name, "category" if self.part in ("weekday", "holiday") else "quantity", iri, within=self.date.iri
        )

    def column(self, dates: Column) -> Column:
        days, labels = _Days.of(dates.values), tuple[str, ...]()
        values: Floats | Ints
        match self.part:
            case "weekday":
                values, labels = days.weekday, _WEEKDAYS
            case "hour":
                values = days.hour
            case "season":
                values = days.day_of_year
            case "holiday":
                labels = (*self.holidays, ORDINARY_DAY)
                found = np.array([pd.Index(labels).get_indexer(pd.Index(names)) for _, names in days.names().items()])
                values = (found % len(labels)).min(axis=0)
        return Column(self.attribute, np.where(dates.known, values, np.nan), labels)


@dataclass(frozen=True, slots=True, eq=False)
class SeasonalDates(Levels):
    """The similarity of dates whose season matters more than their trend.

    Far from any known date, the nearest in time are of the wrong season, so the date itself is not matched.
    """

    known: Floats

    @classmethod
    def like(cls, levels: Levels, dates: Column) -> Self:
        return cls(
            **{each.name: getattr(levels, each.name) for each in fields(Levels)},
            known=np.unique(dates.values[dates.known]),
        )

    def lapsed(self, column: Column) -> Mask:
        """Mark the dates that are far from any known one, for a library with dates as dense as this one's."""
        after = np.searchsorted(self.known, column.values).clip(1, len(self.known) - 1)
        gaps = np.minimum(np.abs(column.values - self.known[after - 1]), np.abs(column.values - self.known[after]))
        lapsed: Mask = gaps > max(_LAPSE, 2 * float(np.median(np.diff(self.known))))
        return lapsed

    def codes(self, column: Column) -> Codes:
        return np.where(self.lapsed(column), UNKNOWN, self.levels(column.values)).astype(np.int16)


def slow_bends(dates: Column) -> int | None:
    """Return how many bends leave the seasons to a curve of their own, if the dates span enough years to have any."""
    span = float(np.nanmax(dates.values) - np.nanmin(dates.values))
    has_seasons = dates.attribute.kind == "date" and span >= _SEASON_YEARS and period_of(dates) != "year"
    return int(_BENDS_A_YEAR * (span - 1)) if has_seasons else None


def is_seasonal(dates: Column, residuals: Floats) -> bool:
    """Whether a month's residual is foretold by the same month of other years.

    Cases held out at random cannot show this, since their neighbours in time foretell them as well.
    """
    days = _Days.of(dates.values[dates.known])
    months = pd.Series(residuals[dates.known]).groupby([days.month, days.year]).mean()
    # Over few years a season tilts the trend, which leaves whole years too high or too low.
    months -= (months - months.groupby(level=0).transform("mean")).groupby(level=1).transform("mean")
    months -= months.mean()
    by_month = months.groupby(level=0)
    years, totals = by_month.transform("size"), by_month.transform("sum")
    gains = (months.abs() - (months - (totals - months) / (years - 1)).abs())[years > 1].to_numpy(float)
    return len(gains) > 1 and bool(gains.mean() * np.sqrt(len(gains)) > _GAIN_ERRORS * gains.std() > 0)


def without_facets(table: Table) -> Table:
    dates = {column.attribute.iri for column in table if column.attribute.kind == "date"}
    return Table(table.size, tuple(column for column in table if column.attribute.within not in dates))


def with_facets(table: Table, facets: Sequence[Facet]) -> Table:
    """Add a column for each facet whose date the table has."""
    columns = {column.attribute.iri: column for column in table}
    added = (facet.column(columns[facet.date.iri]) for facet in facets if facet.date.iri in columns)
    return Table(table.size, (*table, *added))


def telling_facets(table: Table, residuals: Floats, refit: Callable[[Column, Floats], Floats]) -> Iterator[Facet]:
    """Yield the facets other than seasons that lower the held-out error, each judged on what the earlier ones leave.

    `refit(column, residuals)` returns the held-out residuals that are left by a curve for that column.
    """
    parts: tuple[Part, ...] = ("weekday", "hour", "holiday")
    for dates in (column for column in table if column.attribute.kind == "date" and not period_of(column)):
        for part in parts:
            facet = Facet(dates.attribute, part, _holidays(dates, residuals) if part == "holiday" else ())
            column = facet.column(dates)
            if not np.ptp(column.values[column.known]):
                continue
            left = refit(column, residuals)
            before = np.abs(residuals - np.median(residuals))
            gains = before - np.abs(left)
            if gains.mean() > max(_LEAST_GAIN * before.mean(), _GAIN_ERRORS * gains.std() / np.sqrt(len(gains))):
                residuals = left
                yield facet


def _holidays(dates: Column, residuals: Floats) -> tuple[str, ...]:
    """Find the days of the calendar that stand out year after year, in whatever country."""
    moments, of_case = np.unique(dates.values[dates.known], return_inverse=True)
    days = _Days.of(moments)
    # The cases of one day share its accidents, so each day is one observation.
    by_case = days.names().assign(year=days.year).iloc[of_case].assign(residual=residuals[dates.known])
    daily = by_case.groupby(["year", "fixed", "nth", "last"])["residual"].mean().reset_index()
    daily["residual"] -= daily["residual"].median()
    # The standard error of a median of n normal values is 1.86 median absolute deviations over the root of n.
    error = 1.86 * daily["residual"].abs().median()
    named = daily.reset_index().melt(["index", "residual"], ["fixed", "nth", "last"], value_name="name")
    named = named.drop_duplicates(["index", "name"])
    found: list[str] = []
    while len(found) < _MOST_HOLIDAYS:
        by_name = named.groupby("name")["residual"]
        sizes = by_name.size()
        scores = (by_name.median().abs() * np.sqrt(sizes))[sizes >= _HOLIDAY_YEARS]
        if not scores.max() > _HOLIDAY_ERRORS * error:
            break
        found.append(str(scores.idxmax()))
        named = named[~named["index"].isin(named["index"][named["name"] == found[-1]])]
    return tuple(found)


def day_named(cells: Mapping[Attribute, Cell], date: Attribute) -> str:
    """Return the holiday or else the weekday of a case's date, where those are among its `cells`."""
    own = {attribute.iri: cell for attribute, cell in cells.items() if isinstance(cell, str) and cell != ORDINARY_DAY}
    return own.get(Facet(date, "holiday").attribute.iri) or own.get(Facet(date, "weekday").attribute.iri, "")
