"""Reading a column's cells as numbers or dates."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from likewise.kb.errors import LikewiseError
from likewise.kb.read import dates, units
from likewise.kb.read.cells import Cells
from likewise.kb.read.conventions import Conventions
from likewise.kb.read.numbers import Amount
from likewise.kb.table import Column, Floats, Mask

_INFINITY = re.compile(r"[-+]?(inf|infinity|∞)", re.I)
_NO_VALUE_CODES = (-999, -9999, -99999)


@dataclass(slots=True)
class Reading:
    """The number that each distinct cell stands for, NaN where it stands for none.

    Parameters
    ----------
    bounds : array, optional
        As a column's, for each distinct cell.
    placeholders : array or False
        The cells that hold a code for no value, such as -999.
    """

    values: Floats
    unit: str | None = None
    decimal_comma: bool = False
    date_order: str | None = None
    bounds: Floats | None = None
    placeholders: Mask | bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def read(self) -> Mask:
        valued = ~np.isnan(self.values)
        return valued if self.bounds is None else valued | ~np.isnan(self.bounds[:, 0])

    def set_bounds_apart(self, cells: Cells) -> None:
        """Move the numbers of cells such as `>150` from the values to the bounds."""
        for at, found in cells.amounts.items():
            if found.side and not np.isnan(end := self.values[at]):
                if self.bounds is None:
                    self.bounds = np.full((len(self.values), 2), np.nan)
                self.bounds[at], self.values[at] = (end, np.inf) if found.side == ">" else (-np.inf, end), np.nan

    def drop_placeholders(self, others: Floats) -> None:
        """Take -999 and its kin as unknown, if the `others` of their column are never negative."""
        if not (others < 0).any() and (others >= 0).sum() > 2:
            self.placeholders = np.isin(self.values, _NO_VALUE_CODES)
            self.values[self.placeholders] = np.nan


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


def read_numbers(cells: Cells, conventions: Conventions, unit: str | None) -> Reading:
    """Read the cells as one column of numbers in `unit`, or in the unit that most of them have."""
    unit = unit or _usual_unit(cells)
    amounts = {
        at: found
        for at, found in cells.amounts.items()
        if _belongs(found.unit, unit) and (len(found.digits) == 1 or cells.has_ranges)
    }
    reading = _read_amounts(cells, amounts, conventions, unit)
    values = reading.values
    # A lone "150k" among years is stray text, not a number.
    scaled = cells.marks(at for at, found in cells.amounts.items() if found.exponent)
    if 0 < cells.share(scaled) < 0.02:
        values[scaled & (np.abs(values) > 20 * np.nanmax(np.abs(values[~scaled]), initial=0))] = np.nan
    reading.set_bounds_apart(cells)
    coded = np.isin(values, _NO_VALUE_CODES)
    if len(np.unique(values[coded])) == 1:
        reading.drop_placeholders(values[~coded])
    return reading


def read_numbers_apart(cells: Cells, conventions: Conventions, known: Column) -> Reading:
    """Read each cell by itself, as one more of the `known` numbers."""
    unit = known.attribute.unit
    amounts = {
        at: found
        for at, found in cells.amounts.items()
        if (unit is None or _belongs(found.unit, unit)) and not found.is_falling_pair
    }
    reading = _read_amounts(cells, amounts, conventions, unit)
    reading.set_bounds_apart(cells)
    reading.drop_placeholders(known.values)
    return reading


def _read_amounts(cells: Cells, amounts: Mapping[int, Amount], conventions: Conventions, unit: str | None) -> Reading:
    """Read the cells that came as numbers, and those `amounts`, in `unit`."""
    values, decimal = cells.numbers.copy(), conventions.decimal_mark(cells)
    other = "comma" if decimal == "point" else "point"
    if decimal == "comma":
        values = np.where(np.isnan(grouped := cells.numerals.read(decimal)), values, grouped)
    ranges, changed = cells.marks(), cells.marks()
    for at, found in amounts.items():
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
    reading = Reading(values, unit, decimal == "comma")
    reading.notes += counted(cells, ranges, "is a range, read as its midpoint", "are ranges, read as midpoints")
    reading.notes += counted(cells, changed, f"was converted to {unit}", f"were converted to {unit}")
    return reading


def date_share(cells: Cells) -> float:
    return cells.share(cells.marks(at for at, text in cells.texts.items() if dates.looks_like_date(text)))


def read_dates(cells: Cells, conventions: Conventions) -> Reading:
    """Read the cells as decimal years. A bare number is a year."""
    order = conventions.order_of_dates(cells)
    values = np.full(len(cells.numbers), np.nan)
    for at in np.flatnonzero(cells.filled).tolist():
        text = cells.text(at) or ""
        bare = re.fullmatch(r"\d{4,8}(\.\d+)?", text)
        values[at] = (dates.years_in_number(float(text)) if bare else dates.years_in(text, order)) or np.nan
    return Reading(values, date_order=order)
