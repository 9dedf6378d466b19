"""Reading what a brief says of time."""

import re
from calendar import monthrange
from math import floor

import numpy as np

from likewise import targets
from likewise.brief.brief import Brief
from likewise.kb.display import shown
from likewise.kb.errors import CellError, LikewiseError, checked, listed
from likewise.kb.library import Library
from likewise.kb.names import data_iri
from likewise.kb.table import Attribute, Column, Table
from likewise.kb.terms import decimal_year
from likewise.open_library import OpenLibrary
from likewise.reasoner.proof.price_index import PriceIndex
from likewise.reasoner.timing import DAY, Timing, is_yearly, times_in

_PERIOD = re.compile(r"(\d{4})(?:-(0[1-9]|1[0-2]))?")
# A margin for rounding, in years.
_INSTANT = 1e-8


def time_column(library: Library, quantity: Attribute, name: str | None, wanted_by: str) -> Column:
    """Return what dates the cases: the column that is named, or else the only one that may."""
    if name is not None:
        if not (column := library.column(name)).attribute.numeric or column.attribute.iri == quantity.iri:
            cause = "is what is estimated" if column.attribute.numeric else "is not a date or a number"
            raise LikewiseError(f'"{column.attribute.name}" {cause}, so it gives no time order.')
        return column
    found = times_in(library, quantity, years=True)
    if len(found) != 1:
        cause = (
            f"it could be {listed(each.attribute.name for each in found)}" if found else "no column plainly holds it"
        )
        raise LikewiseError(f"{wanted_by} needs each case's date, and {cause}. Name the column with --time.")
    return found[0]


def timing_of(brief: Brief, opened: OpenLibrary, quantity: Attribute) -> Timing | None:
    if not brief.is_timed:
        return None
    library = opened.library
    by_measurements = library.measured_until is not None and not (brief.time or brief.index or brief.base_year)
    if by_measurements and not times_in(library, quantity):
        return Timing(None, _date(brief.as_of or "", None, opened))
    flag = "--as-of" if brief.as_of else "--index" if brief.index else "--base-year"
    column = time_column(library, quantity, brief.time, flag)
    time, index, yearly = column.attribute, brief.index, is_yearly(column)
    if time.kind != "date" and not yearly and (index or brief.base_year):
        raise LikewiseError(f'"{time.name}" holds neither dates nor years, so {flag} cannot be applied to it.')
    as_of = None if brief.as_of is None else _date(brief.as_of, column, opened)
    date = float(floor(as_of)) if yearly and as_of is not None else as_of
    base_year = (
        None if brief.base_year is None else checked("base year", _whole(brief.base_year), 1000, 3000, whole=True)
    )
    index = index.by_year() if index and yearly else index
    valued = library.columns_named(quantity.name)
    dates = column.values[column.known & (valued[0].at_bounds.known if valued else True)]
    latest = index.dates[-1] if index else float(dates.max()) if len(dates) else 0.0
    timing = Timing(time, as_of if time.kind == "date" else date, date, latest, index, base_year)
    require_covered(timing, [] if date is None or base_year else [date])
    return timing


def _whole(value: object) -> object:
    return int(value) if isinstance(value, str) and value.isdecimal() else value


def _date(text: str, time: Column | None, opened: OpenLibrary) -> float:
    """Read the date of a valuation. A year or a month stands for its last day."""
    if time is not None and time.attribute.kind != "date" and not is_yearly(time):
        return _value_of(text, time, opened, "--as-of")
    return _days(text, time, opened, "--as-of")[1]


def period_of(text: str, time: Column, opened: OpenLibrary, flag: str) -> tuple[float, float]:
    """Return when a day, month or year starts, and when the next does."""
    first, last = _days(text, time, opened, flag)
    return round(first - _INSTANT, 9), round(last + DAY, 9)


def _days(text: str, time: Column | None, opened: OpenLibrary, flag: str) -> tuple[float, float]:
    """Return the first and last day of a year or month, or a date twice. That may be spelt as the cases' are."""
    if period := _PERIOD.fullmatch(text.strip()):
        year, month = int(period[1]), int(period[2] or 12)
        return decimal_year(year, int(period[2] or 1)), decimal_year(year, month, monthrange(year, month)[1])
    if time is None or time.attribute.kind != "date":
        time = Column(Attribute("date", "date", data_iri("date")), np.array([2000.5]))
    return (_value_of(text, time, opened, flag),) * 2


def _value_of(text: str, time: Column, opened: OpenLibrary, flag: str) -> float:
    alone = Library(iris=("",) * len(time.values), table=Table(len(time.values), (time,)))
    try:
        value = targets.read_given({time.attribute.name: text}, alone, opened.read_options).columns[0].cell(0)
    except CellError as error:
        if error.is_ambiguous:
            raise LikewiseError(f"{flag} {error.problem}") from None
        value = None
    if not isinstance(value, float):
        wanted = (
            "a date. Write it as 2024-06-30" if time.attribute.kind == "date" else f"a value of {time.attribute.name}"
        )
        raise LikewiseError(f'{flag} "{text}" cannot be read as {wanted}.')
    return value


def require_covered(timing: Timing, dates: list[float]) -> None:
    """Refuse a date or a base year for which the user's index has no level."""
    if (index := timing.index) is None or (time := timing.time) is None:
        return
    asked = np.array([timing.base_year + 0.5] if timing.base_year else dates)
    if len(outside := asked[~index.covers(asked, 0.5 if timing.base_year else PriceIndex.LAG)]):
        first, last = (
            f"{each:.0f}" if index.yearly else shown(time, each) for each in (index.dates[0], index.dates[-1])
        )
        wanted = timing.base_year or shown(time, float(outside[0]))
        raise LikewiseError(f"The index runs from {first} to {last}, so it has no level for {wanted}. Extend it.")
