"""What a stated level says of a number: the stretch of values that it stands for in its context."""

from dataclasses import replace
from math import inf, isfinite
from typing import NamedTuple

import numpy as np

from likewise.kb.authored import key
from likewise.kb.display import counted, shown, shown_cut
from likewise.kb.levels import StatedLevel, parse_levels
from likewise.kb.names import local_name
from likewise.kb.table import Attribute, Column, Floats, Table
from likewise.ontologies.vocabulary import LW
from likewise.reasoner.carve.carver import Carver
from likewise.reasoner.carve.contexts import Context
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.findings import Finding

# A stretch is represented by these quantiles of its known values. The middle one is their median.
_QUANTILES = (np.arange(21) + 0.5) / 21


class Place(NamedTuple):
    """One level in one context: from `lower`, and below `upper`. `position` counts the context's levels from 0."""

    level: StatedLevel
    context: Context
    position: int
    lower: float
    upper: float


class Stretch(NamedTuple):
    """The values that lie in all of a case's stated levels, with the quantiles and the number of the known ones."""

    places: tuple[Place, ...]
    lower: float
    upper: float
    quantiles: Floats
    size: int

    @property
    def median(self) -> float:
        return float(self.quantiles[len(self.quantiles) // 2])

    @property
    def contexts(self) -> list[Context]:
        return [place.context for place in self.places]

    @property
    def words(self) -> str:
        return " and ".join(f"{place.level.name} among {place.context.noun}" for place in self.places)

    def finding(self, quantity: Attribute, estimated: bool = False) -> Finding:
        """Say what it means for a quantity: for the one that is `estimated`, or else for one that is evidence."""
        lower, upper = (end if isfinite(end) else None for end in (self.lower, self.upper))
        ends = (("from", lower), ("below", upper))
        span = " and ".join(f"{word} {shown_cut(quantity, end)}" for word, end in ends if end is not None)
        text = f"{quantity.label} is stated to be {self.words}, which is {span}."
        figures = {"levels": self.words, "from": lower, "below": upper}
        if estimated:
            return Finding(f"level of {quantity.name}", text, figures)
        source = (
            f"the median of the {counted(self.size, 'known value')} there"
            if self.size
            else "as no known value lies there"
        )
        text += f" It is taken as {shown(quantity, self.median)}, {source}, and the range allows for the others."
        return Finding(f"level of {quantity.name}", text, figures | {"taken_as": self.median})


def place_of(carver: Carver, column: Column, row: int, level: StatedLevel) -> Place | Term:
    """Return where one of a row's levels lies, or a caution that says why it lies nowhere."""
    quantity, contexts = column.attribute, carver.contexts
    stated = carver.library.authored.levels.get(key(quantity.iri))
    name = parse_levels(stated).meaning(level.name) if stated else level.name
    context = contexts.everything
    if level.context:
        named = (contexts.meant_by if "://" in level.context else contexts.named)(level.context)
        if named is None:
            return Term(
                "unknown_context", quantity, level.name, local_name(level.context), contexts.nearest(level.context)
            )
        context = named
    elif column.contexts and name == level.name and (value := column.contexts.cell(row)) is not None:
        # An author's own names stand for the same values everywhere.
        own = contexts.with_value(column.contexts.attribute, str(value))
        context = own if own and carver.partition(quantity, own) else context
    partition = carver.partition(quantity, context)
    if partition is None and _holds_all_known(carver, quantity, context):
        partition = carver.partition(quantity, context := contexts.everything)
    if partition is None or name not in partition.levels:
        return Term("no_such_level", quantity, level.name, context.noun)
    at, ends = partition.levels.index(name), (-inf, *partition.cuts, inf)
    return Place(level, context, at, ends[at], ends[at + 1])


def _holds_all_known(carver: Carver, quantity: Attribute, context: Context) -> bool:
    column = carver.quantities.get(quantity.iri)
    return column is not None and context.iri != LW.AllCases and column.known[context.rows].sum() == column.known.sum()


def stretch_of(carver: Carver, column: Column, row: int) -> Stretch | Term:
    """Return what a row's levels stand for, or a caution that says why they stand for nothing."""
    found = [place_of(carver, column, row, level) for level in column.levels_of(row)]
    if not (places := tuple(each for each in found if isinstance(each, Place))):
        return next(each for each in found if not isinstance(each, Place))
    lower, upper = max(place.lower for place in places), min(place.upper for place in places)
    narrowest = min((place.context.rows for place in places), key=len)
    values = carver.quantities[column.attribute.iri].values[narrowest]
    stretch = Stretch(places, lower, upper, np.zeros(0), int(((lower <= values) & (values < upper)).sum()))
    if lower >= upper:
        return Term("levels_conflict", column.attribute, stretch.words)
    inside = values[(lower <= values) & (values < upper)]
    if not len(
        inside
    ):  # Cuts that a person set may leave a level empty. An open one is then as wide as most values lie.
        width = float(np.subtract(*np.nanquantile(values, [0.75, 0.25])))
        start = lower if isfinite(lower) else upper - width
        inside = np.array([start, np.nextafter(upper, -inf) if isfinite(upper) else lower + width])
    return stretch._replace(quantiles=np.quantile(inside, _QUANTILES))


def with_levels_as_numbers(carver: Carver, table: Table) -> Table:
    """Give each row that has only levels the median of the known values in them, and their spread."""

    def filled(column: Column) -> Column:
        if column.levels is None:
            return column
        values, spreads = column.values.copy(), np.full((table.size, len(_QUANTILES)), np.nan)
        found: dict[object, Stretch | Term] = {}
        for row in np.flatnonzero(column.levelled & ~column.known).tolist():
            said = column.levels_of(row), column.contexts and column.contexts.cell(row)
            if said not in found:
                found[said] = stretch_of(carver, column, row)
            if isinstance(stretch := found[said], Stretch):
                values[row], spreads[row] = stretch.median, stretch.quantiles
        return replace(column, values=values, spreads=spreads)

    return Table(table.size, tuple(map(filled, table)))
