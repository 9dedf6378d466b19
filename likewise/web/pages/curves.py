"""The geometry of a model's adjustment curves, as the Learned page draws them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from likewise.kb.table import Attribute, Cell, Column, Floats, Table
from likewise.reasoner.explain.plots import Axis
from likewise.reasoner.model.attributes import AttributeModel

_POINTS, _MOST_BARS = 60, 8


@dataclass(frozen=True)
class Curve:
    """What one attribute does by itself. All of a model's curves have one scale, from 0 at the top to 100.

    Parameters
    ----------
    least, most : float
        The ends of its effect: shares where effects multiply, and otherwise amounts.
    line, ticks
        For a number, the points of its curve and the marks along its axis.
    bars
        For a category, its commonest values, each with its share of the scale and its effect.
    values : sequence of str
        The values at which a point can be set, where they are names.
    """

    attribute: Attribute
    least: float
    most: float
    line: Sequence[tuple[float, float]] = ()
    ticks: Sequence[tuple[float, str]] = ()
    bars: Sequence[tuple[Cell, float, float]] = ()
    values: Sequence[str] = ()


def curves_of(model: AttributeModel) -> Iterator[Curve]:
    """Yield each attribute's curve as it is applied, the most relevant first."""
    cases, found = model.known.cases, list[tuple[Column, Column, Floats]]()
    for at in np.argsort(-np.diag(model.covariance), kind="stable").tolist():
        if (column := cases.columns[at]).known.any():
            varied = Column(column.attribute, _points(column), column.labels)
            effects = model.adjuster.curves.effects(Table(len(varied.values), (varied,)).like(cases))[:, at]
            found.append((column, varied, effects * model.adjuster.strength[model.adjuster.line_of[at]]))
    reach = max((float(np.abs(effects).max()) for _, _, effects in found), default=1) or 1
    for column, varied, effects in found:
        attribute, sizes = column.attribute, np.expm1(effects) if model.known.scale.log else effects
        ends = float(sizes.min()), float(sizes.max())
        if attribute.numeric:
            axis = Axis.over(column.values[column.known])
            line = zip(axis(varied.values).tolist(), (50 - 48 * effects / reach).round(2).tolist(), strict=True)
            yield Curve(attribute, *ends, list(line), axis.ticks(attribute, 4), values=attribute.order)
        else:
            order = np.argsort(-effects).tolist()
            bars = [(varied.cell(at), float(effects[at] / reach), float(sizes[at])) for at in order]
            yield Curve(attribute, *ends, bars=bars, values=column.labels)


def _points(column: Column) -> Floats:
    known = column.values[column.known]
    if column.attribute.numeric:
        return np.unique(np.quantile(known, np.linspace(0.005, 0.995, _POINTS), method="nearest"))
    counts = np.bincount(known.astype(int))
    return np.argsort(-counts, kind="stable")[: min(_MOST_BARS, np.count_nonzero(counts))].astype(float)
