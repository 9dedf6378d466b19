"""Reading a column's cells as numbers or dates."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from likewise.kb.errors import LikewiseError
from likewise.kb.read import dates, units
from likewise.kb.read.cells import Cells
from likewise.kb.read.numbers import decimal_votes
from likewise.kb.table import Floats, Mask

_INFINITY = re.compile(r"[-+]?(inf|infinity|∞)", re.I)
_NO_VALUE_CODES = (-999, -9999, -99999)


@dataclass(frozen=True, slots=True)
class Conventions:
    """How a file spells what one column alone may leave open; None where nothing shows."""

    decimal: str | None = "point"
    date_order: str | None = None
    stated: bool = False


@dataclass(slots=True)
class Reading:
    """The number that each distinct cell stands for, NaN where it stands for none."""

    values: Floats
    unit: str | None = None
    decimal_comma: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def read(self) -> Mask:
        return ~np.isnan(self.values)


def counted(cells: Cells, chosen: Mask, one: str, many: str) -> list[str]:
    """Say how many cells are among `chosen`, and where the first is."""
    count = int(cells.counts[chosen].sum())
    if not count:
        return []
    line, text = cells.first(chosen)
    what = f"1 value {one}" if count == 1 else f"{count:,} values {many}"
    return [f'{what} (first in row {line}: "{text}")' if line else f'"{text}" {one}']


def _infinite(cells: Cells) -> Mask:
    return cells.marks(at for at, text in cells.texts.items() if _INFINITY.fullmatch(text))


def numeric_share(cells: Cells) -> float:
    """Return the share of cells that are numbers, bare or in units that belong together."""
    unit = _usual_unit(cells)
    numeric = ~np.isnan(cells.numbers) | _infinite(cells)
    for at, found in cells.amounts.items():
        readable = found.ends("point") or found.ends("comma")
        numeric[at] = bool(readable) and _belongs(found.unit, unit) and (len(found.digits) == 1 or cells.has_ranges)
    return cells.share(numeric)


def _usual_unit(cells: Cells) -> str | None:
    """Return the commonest unit, unless it is a stray word among bare numbers."""
    uses = Counter[str]()
    for at, found in cells.amounts.items():
        if found.unit:
            uses[found.unit] += int(cells.counts[at])
    if not uses:
        return None
    unit = min(uses, key=lambda unit: (-uses[unit], unit))
    share = uses[unit] / cells.counts[cells.filled].sum()
    return unit if share > 0.5 or units.currency(unit) or (share > 0.3 and units.is_unit(unit)) else None


def _belongs(unit: str | None, main: str | None) -> bool:
    """Whether a cell's unit makes it a value of the column, though perhaps in a wrong currency or dimension."""
    if unit is None or main is None:
        return unit is None
    if units.same_unit(unit, main) or units.convertible(unit, main):
        return True
    # Nearly every single letter is some unit, so a stray one proves nothing.
    return all(units.currency(each) or (len(each) > 1 and units.is_unit(each)) for each in (unit, main))


def _decimal_mark(cells: Cells, conventions: Conventions) -> str:
    votes = decimal_votes(cells.amounts.values())
    if conventions.decimal and (conventions.stated or votes["point"] == votes["comma"]):
        return conventions.decimal
    if votes["point"] != votes["comma"]:
        return max(votes, key=votes.__getitem__)
    for at, found in cells.amounts.items():
        if found.ends("point") != found.ends("comma") and found.unit not in ("$", "£", "₹"):
            raise cells.error(at, "may have a decimal mark or a thousands mark. Give --decimal point or comma.")
    return "point"


def read_numbers(cells: Cells, conventions: Conventions, unit: str | None) -> Reading:
    """Read the cells as numbers in `unit`, or in the unit that most of them have."""
    values = cells.numbers.copy()
    unit = unit or _usual_unit(cells)
    decimal = _decimal_mark(cells, conventions)
    other = "comma" if decimal == "point" else "point"
    ranges, changed = cells.marks(), cells.marks()
    for at, found in cells.amounts.items():
        if not _belongs(found.unit, unit) or (len(found.digits) == 2 and not cells.has_ranges):
            continue
        # A number that can be read only with the other mark was typed by another hand.
        if ends := found.ends(decimal) or found.ends(other):
            values[at], ranges[at] = sum(ends) / len(ends), len(ends) == 2
            if found.unit and unit and found.unit != unit:
                try:
                    typed, values[at] = values[at], units.converted(values[at], found.unit, unit)
                except LikewiseError as error:
                    raise cells.error(at, f"is not in {unit}: {error}.") from None
                changed[at] = typed != values[at]
    values[_infinite(cells)] = np.inf
    if (endless := np.abs(values) > 1e100).any():
        raise cells.error(endless, "is infinite or too large. Write a finite number, or leave the cell empty.")
    # A lone "150k" among years is stray text, not a number.
    scaled = cells.marks(at for at, found in cells.amounts.items() if found.exponent)
    if 0 < cells.share(scaled) < 0.02:
        values[scaled & (np.abs(values) > 20 * np.nanmax(np.abs(values[~scaled]), initial=0))] = np.nan
    coded = np.isin(values, _NO_VALUE_CODES)
    coded &= len(np.unique(values[coded])) == 1 and not (values[~coded] < 0).any() and (values >= 0).sum() > 2
    values[coded] = np.nan
    reading = Reading(values, unit, decimal == "comma")
    reading.notes += counted(cells, ranges, "is a range, read as its midpoint", "are ranges, read as midpoints")
    reading.notes += counted(cells, changed, f"was converted to {unit}", f"were converted to {unit}")
    return reading


def date_share(cells: Cells) -> float:
    return cells.share(cells.marks(at for at, text in cells.texts.items() if dates.looks_like_date(text)))


def read_dates(cells: Cells, conventions: Conventions) -> Reading:
    """Read the cells as decimal years. A bare number is a year."""
    shown = dates.orders_shown(cells.texts.values())
    position = {text: at for at, text in cells.texts.items()}
    clear = [order for order in shown if order != "either"]
    order = clear[0] if len(clear) == 1 else conventions.date_order
    if "either" in shown and (order is None or len(clear) == 2):
        problem = "may have the day or the month first. Give --dates day-first or month-first, or write 2024-12-31."
        raise cells.error(position[shown["either"]], problem)
    values = np.full(len(cells.numbers), np.nan)
    for at in np.flatnonzero(cells.filled).tolist():
        text = cells.text(at) or ""
        bare = re.fullmatch(r"\d{4,8}(\.\d+)?", text)
        values[at] = (dates.years_in_number(float(text)) if bare else dates.years_in(text, order)) or np.nan
    return Reading(values)
