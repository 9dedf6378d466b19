"""Qualitative proportionalities: with what a quantity rises or falls, and how strongly."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from likewise.kb.table import Attribute, Column, Floats, Table
from likewise.ontologies.vocabulary import LW
from likewise.reasoner.carve.contexts import Context
from likewise.reasoner.curves.design import Design
from likewise.reasoner.similarity.levels import Levels
from likewise.reasoner.similarity.names import Names
from likewise.reasoner.similarity.partition import Partition
from likewise.reasoner.similarity.selection import content_order, informative, rank_correlation, strongest
from likewise.reasoner.similarity.warp import Warp

Direction: TypeAlias = Literal["rises", "falls", "varies"]

# A qprop is not asserted if its curve spreads less than this share of the quantity's own spread.
_WEAKEST = 0.05
# Nor is it unless the cases follow it by so many standard errors.
_SURE = 2.0
_FEWEST_CASES, _MOST_CASES, _MOST_INFLUENCES = 5, 1_500, 20


class Qprop(NamedTuple):
    """A qualitative proportionality: within a context, a quantity rises, or falls, with an influence.

    One that is `stated` has a strength only if the cases show it too.
    """

    quantity: Attribute
    influence: Attribute
    rises: bool
    strength: float | None
    context: Context
    stated: bool = False

    @property
    def qualifier(self) -> str:
        return "" if self.context.iri == LW.AllCases else f" among {self.context.noun}"

    @property
    def basis(self) -> str:
        """Its strength, and whether it was stated."""
        return "stated" if self.strength is None else f"{self.strength:.2f}{', stated' * self.stated}"


def direction(influence: Column, effects: Floats, values: Floats, margin: float = 1.0) -> Direction:
    """Claim a direction only if the curve mostly runs one way, and the raw values run that way too."""
    if not influence.attribute.numeric:
        return "varies"
    along_curve = rank_correlation(influence.values, effects)
    if abs(along_curve) < 1 - 0.3 / margin or along_curve * rank_correlation(influence.values, values) <= 0:
        return "varies"
    return "rises" if along_curve > 0 else "falls"


def learn_qprops(quantity: Column, others: Table, context: Context, margin: float = 1.0) -> Iterator[Qprop]:
    """Fit a quantity's curves within a context. The spread of a curve is the strength of its qprop.

    A `margin` above 1 asks that much more of each test.
    """
    rows = context.rows[quantity.known[context.rows]]
    if len(rows) < _FEWEST_CASES:
        return
    rows = content_order(others, quantity.values, rows)[:_MOST_CASES]
    values = Warp.of(quantity.values[rows])(quantity.values[rows])
    cases = strongest(informative(others.take(rows)), values, _MOST_INFLUENCES)
    if not cases.columns or not np.ptp(values):
        return
    symbols = [Levels.of(c, Partition(())) if c.attribute.numeric else Names.of(c) for c in cases]
    design = Design.of(cases, symbols, np.ones(len(symbols)))
    fit = design.fit_alone((values - values.mean()) / values.std())
    for influence, effect in zip(cases, design.effects(fit.coefficients).T, strict=True):
        way = direction(influence, effect, values, margin)
        # Other things being equal: the other curves' effects are taken out first.
        correlation = rank_correlation(influence.values, effect + fit.residuals)
        beyond_chance = abs(correlation) * np.sqrt(influence.known.sum()) > _SURE * margin
        if way != "varies" and effect.std() >= _WEAKEST * margin and beyond_chance:
            strength = round(min(1.0, float(effect.std())), 3)
            yield Qprop(quantity.attribute, influence.attribute, way == "rises", strength, context)
