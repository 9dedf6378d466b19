"""Dates that are only years, or only months. Each stands at its period's first moment, which is no day of its own."""

from dataclasses import replace

import numpy as np

from likewise.kb.table import Attribute, Column, Period
from likewise.kb.terms import iso_date

# What follows a period's own digits in the date of its first day.
_FIRST_DAY: dict[Period, str] = {"year": "-01-01", "month": "-01"}


def period_of(dates: Column) -> Period | None:
    """Return `year` or `month` if a column's dates say no more than that."""
    if dates.attribute.kind != "date" or not dates.known.any():
        return None
    moments = np.unique(dates.values[dates.known])
    for period, first_day in _FIRST_DAY.items():
        if all(iso_date(float(each), clock=True).endswith(first_day) for each in moments):
            return period
    return None


def with_period(column: Column) -> Column:
    period = period_of(column)
    return replace(column, attribute=replace(column.attribute, period=period)) if period else column


def date_text(attribute: Attribute, years: float, clock: bool = False) -> str:
    """Spell a date as fully as an attribute's are known. One that falls within a period is spelt in full.

    >>> built = Attribute("built", "date", "urn:built", period="year")
    >>> date_text(built, 2024.0), date_text(built, 2024.5)
    ('2024', '2024-07-02')
    """
    text = iso_date(years, clock)
    return text.removesuffix(_FIRST_DAY[attribute.period]) if attribute.period else text
