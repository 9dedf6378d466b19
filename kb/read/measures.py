"""Weighing the units in which a column may be read: one must explain all its labels, without absurd jumps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import inf, log10
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from likewise.kb.read import units
from likewise.kb.read.cells import Cells
from likewise.kb.read.labels import Sense, is_ideograph, language_of, scale_of, senses
from likewise.kb.read.numbers import scaled
from likewise.kb.table import Floats, Ints, Mask

# How many powers of ten a value may lie beyond all the others: if its label is not read in its likeliest sense, if it
# has a multiplier where most have none, and if that or its flag is rare, such as a lone 150k among years.
_ABSURD, _ABSURD_IF_FEW, _ABSURD_IF_RARE = 3, 4.5, 1.3
_RARE = 0.02


class Way(NamedTuple):
    """One way to bring a number into a column's unit. One that `prevails` is taken where its rivals fit no better."""

    sense: Sense
    shift: int = 0
    conversion: tuple[str, str] | None = None
    prevails: bool = False

    def of(self, number: float) -> float:
        number = scaled(number, self.shift)
        return units.converted_by(number, self.conversion) if self.conversion else number


class Group(NamedTuple):
    """The distinct cells that have one label, with how many cells those are and the usual size of their numbers."""

    label: str
    spaced: bool
    positions: Ints
    cells: int
    size: float
    language: str | None = None

    @property
    def senses(self) -> tuple[Sense, ...]:
        return senses(self.label, self.spaced, self.language)

    @property
    def may_be_a_mark(self) -> bool:
        """Whether its label may be a status flag, as in `4.1 d`, or end a code, as in `2A`."""
        return any(each.is_flag for each in self.senses) if self.spaced else self.label in set(ascii_uppercase)


@dataclass(slots=True)
class Measure:
    """A column's groups of cells, as they would be read in one unit.

    Parameters
    ----------
    ways : list of tuple
        Each group that it explains, with the way.
    doubts : list of Group
        Those that have two ways left, which differ.
    clashes : list of tuple
        Those in another currency or dimension, with that unit.
    low, high : float
        The least and greatest usual size of the groups, as powers of ten.
    """

    unit: str | None
    ways: list[tuple[Group, Way]] = field(default_factory=list)
    doubts: list[Group] = field(default_factory=list)
    clashes: list[tuple[Group, str]] = field(default_factory=list)
    low: float = inf
    high: float = -inf

    def add(self, group: Group, way: Way) -> None:
        self.ways.append((group, way))
        if 0 < (size := abs(way.of(group.size))) < inf:
            self.low, self.high = min(self.low, log10(size)), max(self.high, log10(size))

    @property
    def groups(self) -> list[Group]:
        """The groups that are values of the column, even if reading would stop at them."""
        return [*(group for group, _ in (*self.ways, *self.clashes)), *self.doubts]

    @property
    def explained(self) -> int:
        return sum(group.cells for group in self.groups)

    @property
    def spread(self) -> float:
        return max(0, self.high - self.low)


def groups_of(cells: Cells, numbers: Floats) -> list[Group]:
    """Group the cells that have `numbers` by label, with the commonest first. Cells read apart stay alone."""
    labelled: dict[tuple[str, bool, int], list[int]] = defaultdict(list)
    bare = ~np.isnan(numbers)
    for at, found in cells.amounts.items():
        if bare[at] and (found.money or found.suffix):
            labelled[found.label, found.spaced, at * cells.apart].append(at)
            bare[at] = False

    def group(label: str, spaced: bool, positions: Ints) -> Group:
        sizes = np.sort(np.abs(numbers[positions]))
        sizes = sizes[(sizes > 0) & (sizes < inf)]
        size = float(sizes[len(sizes) // 2]) if len(sizes) else 0
        return Group(label, spaced, positions, int(cells.counts[positions].sum()), size)

    groups = [group(label, spaced, np.array(positions)) for (label, spaced, _), positions in labelled.items()]
    groups += [group("", False, np.flatnonzero(bare))] if bare.any() else []
    groups.sort(key=lambda each: (-each.cells, each.label, each.spaced))
    usual = (each for each in groups[:8] if each.cells >= _RARE * groups[0].cells)
    sizes = {} if cells.apart else {each.label: each.size for each in usual}
    language = language_of(sizes, cells.shows_decimal_comma)
    return [each._replace(language=language) for each in groups]


def likeliest(cells: Cells, groups: Sequence[Group], numbers: Floats) -> list[Measure]:
    """Return the measures that explain most cells and make no needless jump, with the likeliest first."""
    total = max(1, cells.counts[cells.filled].sum())
    named = (unit for group in groups[:4] for unit in _units_of(group, cells))
    measures = [measured(cells, groups, numbers, unit) for unit in dict.fromkeys((*named, None))]

    def is_borne_out(measure: Measure) -> bool:
        """Whether its unit is more than a stray word among bare numbers."""
        if measure.unit is None or units.currency(measure.unit.removesuffix(f"/{cells.header.per}")):
            return True
        # An amount of money does not show that it is a rate.
        unitless = sum(
            group.cells for group, way in measure.ways if not way.sense.unit or units.currency(way.sense.unit)
        )
        share = (measure.explained - unitless) / total
        if measure.unit != "M" and scale_of(measure.unit).exponent:
            return True
        if not units.meanings(measure.unit):
            return bool(share > 0.5)
        if not cells.header.names_a_measure and all(group.may_be_a_mark for group, _ in measure.ways if group.label):
            return bool(share > 2 / 3)
        return bool(share > 0.3 or (share >= 0.05 and len(measure.unit) > 1 and measure.spread < 0.3))

    measures = list(filter(is_borne_out, measures))
    measures = [each for each in measures if each.explained == max(other.explained for other in measures)]
    return [each for each in measures if each.spread < min(other.spread for other in measures) + 1]


def _senses(group: Group, cells: Cells) -> tuple[Sense, ...]:
    return cells.header.likely(group.senses)


def _units_of(group: Group, cells: Cells) -> Iterator[str | None]:
    for sense in _senses(group, cells) if group.label else ():
        # Prices in 万円 are thought of in that unit, and not as so many yen.
        is_unit = sense.exponent and is_ideograph(group.label.split()[-1][0])
        yield group.label if is_unit else cells.header.as_rate(sense.unit)


def _ways(group: Group, cells: Cells, unit: str | None) -> list[Way]:
    """Return the ways in which a group's numbers may be in a unit, with the likeliest first."""
    if not group.label or group.label == unit:
        return [Way(Sense(0, group.label or None))]
    (scale, base, _), in_unit, without = scale_of(unit), list[Way](), list[Way]()
    for sense in group.senses if unit else _senses(group, cells):
        shift = sense.exponent - scale
        if sense.is_flag:
            without.append(Way(sense, prevails=True))
        elif sense.unit is None:
            without += [Way(sense, shift)] if base is None or units.is_unit(base) or scale else []
        elif base and (units.meanings(sense.unit) == units.meanings(base) != () or base.startswith(f"{sense.unit}/")):
            in_unit.append(Way(sense, shift))
        elif base and (pairs := units.conversions(sense.unit, base)):
            in_unit += (Way(sense, shift, pair if pair[0] != pair[1] else None) for pair in pairs)
        elif base and units.same_unit(sense.unit, base):
            in_unit.append(Way(sense, shift))
    # Under the header "sales ($M)", $12 is twelve million.
    if scale and cells.header.unit == unit:
        in_unit = [*(way._replace(shift=0, prevails=True) for way in in_unit if not way.sense.exponent), *in_unit]
    return in_unit or without


def _clash(group: Group, unit: str | None) -> str | None:
    """Return a group's unit, if it is surely one. Nearly every letter is some unit, so a stray one proves nothing."""
    own, base = group.senses[0].unit, scale_of(unit).unit
    is_sure = (each and (units.currency(each) or (len(each) > 1 and units.meanings(each))) for each in (own, base))
    is_other_money = bool(units.language_of(own) and units.language_of(base)) and str(own)[0] != str(base)[0]
    return own if is_other_money or all(is_sure) else None


def _extremes(values: Floats) -> list[float]:
    """Return the least and greatest size of some values."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return [float(sizes.min()), float(sizes.max())] if len(sizes) else []


def measured(
    cells: Cells, groups: Sequence[Group], numbers: Floats, unit: str | None, known: Floats | None = None
) -> Measure:
    """Read groups in a unit. Where a label has several ways, the sizes of the plainer groups choose among them.

    So do the `known` values, and for new cases, which are read apart, those alone.
    """
    measure, seen = Measure(unit), [] if known is None else _extremes(known)
    is_plain = not cells.apart and not any(group.senses[0].exponent for group in groups[:1])
    rare = _RARE * sum(group.cells for group in groups) * is_plain
    limit = _ABSURD_IF_FEW if is_plain and not cells.header.names_an_amount else inf
    choices = [
        (each, _tolerances(each, cells, unit, _ABSURD_IF_RARE if each.cells < rare else limit)) for each in groups
    ]
    # The sure groups come first, and then k before M, so that each may bridge the jump to the next.
    choices.sort(key=lambda pair: (list(pair[1].values()) != [inf], pair[0].senses[0].exponent * is_plain))
    for group, tolerances in choices:
        jumps = {way: _jump(way.of(group.size), seen) for way in tolerances}
        ways = [way for way in tolerances if jumps[way] <= tolerances[way]]
        ways = [way for way in ways if jumps[way] <= min(map(jumps.__getitem__, ways)) + 1]
        if not ways:
            measure.clashes += [(group, own)] if not tolerances and (own := _clash(group, unit)) else []
        elif len({way.of(1) for way in ways}) > 1 and not ways[0].prevails:
            measure.doubts.append(group)
        else:
            measure.add(group, ways[0])
            if not cells.apart and len(groups) > 1:
                seen += _extremes(np.array([*map(ways[0].of, _extremes(numbers[group.positions]))]))
    return measure


def _tolerances(group: Group, cells: Cells, unit: str | None, limit: float) -> dict[Way, float]:
    """Return a group's ways, each with how far beyond the other values it may lead, in powers of ten."""
    likeliest = _senses(group, cells)[0]

    def tolerance(way: Way) -> float:
        if way.sense.unit or not group.label:
            return max(limit, _ABSURD_IF_FEW) if way.sense.exponent else inf
        return limit if way.sense == likeliest else min(limit, _ABSURD)

    return {way: tolerance(way) for way in _ways(group, cells, unit)}


def _jump(value: float, seen: Sequence[float]) -> float:
    """Return by how many powers of ten a value lies beyond the sizes `seen`."""
    return log10(max(1, min(seen) / abs(value), abs(value) / max(seen))) if seen and value else 0


def may_be_fractions(bare: Floats, percentages: Floats) -> bool:
    """Whether some numbers without a sign, such as 0.07, would fit some `percentages` better as fractions."""
    seen, own = _extremes(percentages), _extremes(bare)
    return bool(own) and own[1] <= 1 and _jump(own[1], seen) > max(0.5, _jump(100 * own[1], seen))


def positions_of(groups: Sequence[Group], cells: Cells) -> Mask:
    marks = cells.marks()
    for group in groups:
        marks[group.positions] = True
    return marks
