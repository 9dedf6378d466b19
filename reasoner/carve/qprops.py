"""Qualitative proportionalities: with what a quantity rises or falls, and how strongly."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from likewise.kb.table import Attribute, Column, Floats, Table
from likewise.reasoner.curves.fitting import Design
from likewise.reasoner.similarity.levels import Levels
from likewise.reasoner.similarity.names import Names
from likewise.reasoner.similarity.partition import Partition
from likewise.reasoner.similarity.selection import content_order, informative, rank_correlation, strongest
from likewise.reasoner.similarity.warp import Warp

Direction: TypeAlias = Literal["rises", "falls", "varies"]

# A qprop is not asserted if its curve spreads less than this share of the quantity's own spread.
_WEAKEST = 0.05


class Qprop(NamedTuple):
    """A qualitative proportionality: a quantity rises, or falls, with an influence."""

    quantity: Attribute
    influence: Attribute
    rises: bool
    strength: float


def direction(influence: Column, effects: Floats, values: Floats) -> Direction:
    """Claim a direction only if the curve mostly runs one way, and the raw values run that way too."""
    if not influence.attribute.numeric:
        return "varies"
    along_curve = rank_correlation(influence.values, effects)
    if abs(along_curve) < 0.7 or along_curve * rank_correlation(influence.values, values) <= 0:
        return "varies"
    return "rises" if along_curve > 0 else "falls"


def learn_qprops(table: Table) -> Iterator[Qprop]:
    """Fit each quantity's curves. The spread of a curve is the strength of its qprop."""
    for quantity in table:
        if not quantity.attribute.numeric or quantity.known.sum() < 5:
            continue
        others = Table(table.size, tuple(column for column in table if column is not quantity))
        rows = content_order(others, quantity.values, np.flatnonzero(quantity.known))[:1500]
        values = Warp.of(quantity.values[rows])(quantity.values[rows])
        cases = strongest(informative(others.take(rows)), values, 12)
        if not cases.columns or not np.ptp(values):
            continue
        symbols = [Levels.of(c, Partition(())) if c.attribute.numeric else Names.of(c) for c in cases]
        design = Design.of(cases, symbols, np.ones(len(symbols)))
        effects = design.effects(design.fit_alone((values - values.mean()) / values.std()).coefficients)
        for influence, effect in zip(cases, effects.T, strict=True):
            way = direction(influence, effect, values)
            beyond_chance = abs(rank_correlation(influence.values, values)) > 2 / np.sqrt(influence.known.sum())
            if way != "varies" and effect.std() >= _WEAKEST and beyond_chance:
                strength = round(min(1.0, float(effect.std())), 3)
                yield Qprop(quantity.attribute, influence.attribute, way == "rises", strength)
