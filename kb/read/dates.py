"""Dates in their usual spellings, as decimal years."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from dateutil import parser

from likewise.kb.table import Floats
from likewise.kb.terms import decimal_year

_CLOCK = r"(?:[T ,]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)? ?(?:Z|UTC|GMT|[-+]\d\d:?\d\d)?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR_FIRST = re.compile(rf"([12]\d{{3}})(?:([-/.])(\d\d?)\2(\d\d?){_CLOCK}|[-/](0[1-9]|1[0-2]))", re.I)
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_CLOCK}", re.I)
_MONTH_AND_YEAR = re.compile(r"(0?[1-9]|1[0-2])/[12]\d{3}")
_IN_WORDS = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:{_DAY}[-/ ]?{_MONTH}[-/, ]*\d\d(?:\d\d)?|{_MONTH}[-/ ]{_DAY}[-/, ]+\d\d(?:\d\d)?"
    rf"|{_MONTH}[-/, ]+\d{{4}}|\d{{4}}[-/ ]{_MONTH}[-/ ]\d\d?){_CLOCK}",
    re.I,
)
_QUARTER = re.compile(r"(?P<year>\d{4})[- ]?Q(?P<quarter>[1-4])|Q(?P<late_quarter>[1-4])[- ](?P<late_year>\d{4})")
ISO_DATE = re.compile(r"[12]\d{3}-\d\d-\d\d([T ]([01]\d|2[0-3]):\d\d(:\d\d)?)?", re.ASCII)
_SHAPES = (_YEAR_FIRST, _YEAR_LAST, _MONTH_AND_YEAR, _IN_WORDS, _QUARTER)


def looks_like_date(text: str) -> bool:
    return len(text) < 60 and any(shape.fullmatch(text) for shape in _SHAPES)


def orders_shown(texts: Iterable[str]) -> dict[str, str]:
    """Map `day-first`, `month-first` and `either` each to one date that reads that way only."""
    shown: dict[str, str] = {}
    for text in texts:
        if found := _YEAR_LAST.fullmatch(text):
            first, second = int(found[1]), int(found[3])
            if first != second and min(first, second) <= 12:
                # Nobody writes the month first with full stops.
                day_first = first > 12 or (found[2] == "." and second <= 12)
                shown.setdefault("day-first" if day_first else "month-first" if second > 12 else "either", text)
    return shown


def years_in(text: str, order: str | None) -> float | None:
    """Return a date as a decimal year, or None if it is not one. Without an `order`, it is read in its own.

    >>> years_in("2 July 2024", None), years_in("02/07/2024", "day-first")
    (2024.5, 2024.5)
    """
    if ISO_DATE.fullmatch(text):
        with suppress(ValueError):  # The general parser takes ten times as long.
            return decimal_year(*datetime.fromisoformat(text).timetuple()[:6])
    if not looks_like_date(text):
        return None
    if quarter := _QUARTER.fullmatch(text):
        year, number = (int(quarter[name] or quarter[f"late_{name}"]) for name in ("year", "quarter"))
        return decimal_year(year, 3 * number - 2)
    day_first = bool(_YEAR_LAST.fullmatch(text)) and "day-first" in ([order] if order else orders_shown([text]))
    try:
        moment = parser.parse(text, default=datetime(2000, 1, 1), dayfirst=day_first, ignoretz=True)
    except (ValueError, OverflowError):
        return None
    # A year in two digits is taken as past unless it is close, whatever day it is read on.
    century = 100 if not re.search(r"\d{4}", text) and moment.year > 2040 else 0
    return decimal_year(moment.year - century, *moment.timetuple()[1:6])


def numbers_are_dates(name: str, numbers: Floats) -> bool:
    """Whether a column named as a date holds 20241231 or a spreadsheet's day numbers."""
    named = re.search(r"(?<![a-z])date|Date|DATE", name)
    return bool(named) and all(number > 10_000 and years_in_number(number) for number in numbers[:1000].tolist())


def years_in_number(number: float) -> float | None:
    """Read a year, a spreadsheet's day number or a date such as 20241231.

    >>> years_in_number(45475), years_in_number(20240702)
    (2024.5, 2024.5)
    """
    if abs(number) < 10_000:
        return number
    if 0 < number < 80_000:
        return decimal_year(*(datetime(1899, 12, 30) + timedelta(days=number)).timetuple()[:6])
    digits = f"{number:.0f}"
    return years_in(f"{digits[:4]}-{digits[4:6]}-{digits[6:]}", None) if len(digits) == 8 else None
