"""Reading a column's cells as numbers or dates."""

import re
from dataclasses import dataclass, field

import numpy as np

from likewise.kb.read import dates, units
from likewise.kb.read.cells import Cells
from likewise.kb.read.conventions import Conventions
from likewise.kb.read.labels import is_a_slip, senses
from likewise.kb.read.measures import (
    Group,
    Measure,
    Way,
    groups_of,
    likeliest,
    may_be_fractions,
    measured,
    positions_of,
)
from likewise.kb.table import Column, Floats, Mask

# A column with more labels than this is weighed by the commonest.
_MOST_LABELS = 50


@dataclass(slots=True)
class Reading:
    """The number that each distinct cell stands for, NaN where it stands for none.

    Parameters
    ----------
    bounds : array, optional
        As a column's, for each distinct cell.
    """

    values: Floats
    unit: str | None = None
    decimal_comma: bool = False
    date_order: str | None = None
    bounds: Floats | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def read(self) -> Mask:
        """The cells that were understood, if only as a bound."""
        understood = ~np.isnan(self.values)
        return understood if self.bounds is None else understood | ~np.isnan(self.bounds[:, 0])

    def set_bounds_apart(self, cells: Cells) -> None:
        """Move the numbers of cells such as `>150` from the values to the bounds."""
        for at, found in cells.amounts.items():
            if found.side and not np.isnan(end := self.values[at]):
                if self.bounds is None:
                    self.bounds = np.full((len(self.values), 2), np.nan)
                self.bounds[at], self.values[at] = (end, np.inf) if found.side == ">" else (-np.inf, end), np.nan


def _numbers(cells: Cells, decimal: str) -> Floats:
    """Return the number that each distinct cell's digits spell, or the middle of its range."""
    numbers, other = cells.numbers.copy(), "comma" if decimal == "point" else "point"
    if decimal == "comma":
        numbers = np.where(np.isnan(grouped := cells.numerals.read(decimal)), numbers, grouped)
    pairs = {at: found.is_no_range for at, found in cells.amounts.items() if len(found.digits) == 2}
    # Where many pairs are scores or codes, the others rise only by chance.
    has_ranges = cells.apart or sum(pairs.values()) <= len(pairs) / 10
    for at, found in cells.amounts.items():
        # A number that can be read only with the other mark was typed by another hand.
        if (at not in pairs or (has_ranges and not pairs[at])) and (
            ends := found.numbers(decimal) or found.numbers(other)
        ):
            numbers[at] = sum(ends) / len(ends)
    numbers[cells.infinite] = np.inf
    return numbers


def weighed(cells: Cells, unit: str | None) -> list[Measure]:
    """Return the best measures of the cells, in `unit` or else in any, before their decimal mark is sure."""
    numbers = _numbers(cells, "comma" if cells.shows_decimal_comma else "point")
    groups = groups_of(cells, numbers)[:_MOST_LABELS]
    return [measured(cells, groups, numbers, unit)] if unit else likeliest(cells, groups, numbers)


def unit_of(cells: Cells, measures: list[Measure]) -> str | None:
    """Return the unit of a new column, given the best `measures`."""
    unit, rivals = measures[0].unit, [each.unit for each in measures[1:]]
    unspaced = [group for group in measures[0].groups if group.label == "m" and not group.spaced]
    if unit == "m" and None in rivals and len(cells.header.likely(senses("m"))) > 1 and unspaced:
        remedy = f'Give --unit "{cells.name}=m" or --unit "{cells.name}=million".'
        raise cells.error(positions_of(unspaced, cells), f"may be in metres or in millions. {remedy}")
    return unit


def read_numbers(cells: Cells, conventions: Conventions, unit: str | None, known: Column | None = None) -> Reading:
    """Read the cells as numbers in `unit`, and as more of the `known` ones, if any."""
    decimal = conventions.decimal_mark(cells, unit)
    numbers = _numbers(cells, decimal)
    reading = Reading(numbers, unit, decimal == "comma")
    if any(found.money or found.suffix for found in cells.amounts.values()):
        groups = groups_of(cells, numbers)
        measure = measured(cells, groups, numbers, unit, known.values if known else None)
        if cells.apart:  # A small l that touches the digits is more often a mistyped 1 than a lakh.
            measure.ways = [(g, way) for g, way in measure.ways if g.spaced or g.label != "l" or not way.sense.exponent]
        if known and unit is None:
            _admit_labels(cells, groups, measure)
        _apply(measure, cells, reading)
    if (endless := np.abs(reading.values) > 1e100).any():
        flag = f"--unknown {cells.first(endless)[1]}".replace(" -", "=-")
        raise cells.error(endless, f"is infinite or too large. Write a finite number, or give {flag}.")
    if unit == "%" and not cells.apart:
        signed = cells.marks(at for at, found in cells.amounts.items() if found.suffix)
        bare = ~signed & (np.abs(reading.values) > 0)
        if may_be_fractions(reading.values[bare], np.r_[reading.values[signed], known.values if known else []]):
            raise cells.error(bare, "may be a fraction or a percentage. Write it as the others are, with a % sign.")
    ranges = cells.marks(at for at, found in cells.amounts.items() if len(found.digits) == 2) & reading.read
    reading.notes[:0] = cells.counted(ranges, "is a range, read as its midpoint", "are ranges, read as midpoints")
    reading.set_bounds_apart(cells)
    return reading


def _admit_labels(cells: Cells, groups: list[Group], measure: Measure) -> None:
    """Against known values without a unit, refuse one that the header lacks. A new case may have money or a word."""
    explained = {id(group) for group in measure.groups}
    for group in (each for each in groups if id(each) not in explained):
        sense = group.senses[0]
        own = sense.unit if sense.unit and units.meanings(sense.unit) else None
        if own and (named := cells.header.unit_like(own)):
            pair = None if units.same_unit(own, named) else units.conversions(own, named)[0]
            measure.ways.append((group, Way(sense, sense.exponent, pair)))
            measure.unit = named
        elif own and (cells.apart or group.cells > 0.3 * len(cells.rows)):
            remedy = f'Write the number alone, or give --unit "{cells.name}={own}" if they are in that.'
            raise cells.error(positions_of([group], cells), f"has a unit, but the known values have none. {remedy}")
        elif cells.apart and not (
            sense.is_word and is_a_slip(group.label, group.spaced) and not cells.header.mentions(group.label)
        ):
            measure.ways.append((group, Way(sense, sense.exponent)))


def _apply(measure: Measure, cells: Cells, reading: Reading) -> None:
    """Bring a reading's numbers into a measure's unit. Those that it does not explain become unknown."""
    unit = measure.unit
    for group, own in measure.clashes:
        raise cells.error(positions_of([group], cells), f"is not in {unit}: {units.mismatch(own, str(unit))}.")
    for group in measure.doubts:
        problem = f'may be read in two ways, since "{group.label}" has several meanings. Write it in {unit or "full"}.'
        raise cells.error(positions_of([group], cells), problem)
    numbers, reading.values = reading.values, np.full(len(reading.values), np.nan)
    for group, way in measure.ways:
        own_numbers = numbers[group.positions]
        is_as_typed = not (way.shift or way.conversion)
        reading.values[group.positions] = own_numbers if is_as_typed else list(map(way.of, own_numbers.tolist()))
    changed = positions_of([group for group, way in measure.ways if way.conversion], cells) & (
        numbers != reading.values
    )
    flagged = positions_of([group for group, way in measure.ways if way.sense.is_flag], cells)
    reading.notes += cells.counted(changed, f"was converted to {unit}", f"were converted to {unit}")
    reading.notes += cells.counted(flagged, "is read without its status flag", "are read without their status flags")


def read_dates(cells: Cells, conventions: Conventions) -> Reading:
    """Read the cells as decimal years. A bare number is a year."""
    order = conventions.order_of_dates(cells)
    values = np.full(len(cells.numbers), np.nan)
    for at in np.flatnonzero(cells.filled).tolist():
        text = cells.text(at) or ""
        if at in cells.dates and len(text) > 9 and text[:4].isdecimal():
            values[at] = cells.dates[at]  # The year comes first, so no order bears on it.
        elif re.fullmatch(r"\d{4,8}(\.\d+)?", text):
            values[at] = dates.years_in_number(float(text)) or np.nan
        else:
            values[at] = dates.years_in(text, order) or np.nan
    return Reading(values, date_order=order)
