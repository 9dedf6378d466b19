"""Setting the points of curves, and the relevances, that an expert has overruled."""

from collections.abc import Sequence
from dataclasses import replace
from math import exp, log

import numpy as np

from likewise.kb.authored import key
from likewise.kb.names import folded
from likewise.kb.overrides import Override
from likewise.kb.table import Column, Floats
from likewise.ontologies.vocabulary import LW
from likewise.reasoner.curves.bases import Knots, Words
from likewise.reasoner.curves.curves import Curves
from likewise.reasoner.model.attributes import AttributeModel

# An amount that would take the typical case to zero or below becomes this factor.
_LEAST_FACTOR = 0.01
# Points that a curve can barely tell apart are met on average, since meeting each would take a spike.
_TOO_CLOSE = 0.1


def overruled(model: AttributeModel) -> AttributeModel:
    """Apply the overrides to a tuned model, and to all that stand in for it on held-out cases.

    So the range is calibrated on the curves that the expert left, and is wider where those are wrong.
    """
    overrides, curves = model.known.overrides, model.adjuster.curves
    if not overrides or curves.layout is None:
        return model
    own = [[each for each in overrides if key(each.influence or "") == key(c.attribute.iri)] for c in model.known.cases]
    shifts = [_shift(model, at, [each for each in found if each.kind == "point"]) for at, found in enumerate(own)]
    relevance = np.array([next((e.value for e in found if e.kind == "relevance"), np.nan) for found in own], float)

    def shifted(each: Curves) -> Curves:
        return replace(each, tables=tuple(table + shift for table, shift in zip(each.tables, shifts, strict=True)))

    def applied(each: AttributeModel) -> AttributeModel:
        index = each.likeness.index
        index = replace(index, relevance=np.where(np.isnan(relevance), index.relevance, relevance))
        return replace(
            each,
            likeness=replace(each.likeness, index=index),
            adjuster=replace(each.adjuster, curves=shifted(curves)),
            by_fold=tuple(map(shifted, model.by_fold)),
        )

    return replace(applied(model).costed(), understudies=tuple(map(applied, model.understudies)))


def _shift(model: AttributeModel, at: int, points: Sequence[Override]) -> Floats:
    """Return the least change to an attribute's table with which its curve passes through some points."""
    curves, column = model.adjuster.curves, model.known.cases.columns[at]
    table, strength = curves.tables[at], model.adjuster.strength[model.adjuster.line_of[at]]
    placed = [(weights, each) for each in points if (weights := _weights(curves.basis(at), column, each.at)).any()]
    if not placed:
        return np.zeros(len(table))
    weights = np.array([own for own, _ in placed])
    wanted = np.array([_effect(model, each) for _, each in placed]) / strength
    shift: Floats = np.linalg.pinv(weights, rcond=_TOO_CLOSE) @ (wanted - curves.baseline(at) - weights @ table)
    if isinstance(curves.basis(at), Knots):  # The trend beyond each end goes on from wherever the end is.
        shift[[0, -2]] += shift[[1, -3]]
    return shift


def _weights(basis: Knots | Words, column: Column, value: float | str | None) -> Floats:
    """Return how fully a value fills each slot of its curve; not at all if the curve has no place for it."""
    if isinstance(basis, Words):
        return np.asarray(np.arange(len(basis.numbering) + 2) == basis.numbering.get(folded(str(value))), float)
    ranks = {folded(name): float(rank) for rank, name in enumerate(column.attribute.order)}
    number, size = ranks.get(folded(value)) if isinstance(value, str) else value, len(basis.points) + 1
    if number is None:
        return np.zeros(size)
    knots = basis.levels.knots
    along = np.interp(basis.levels.warp(np.array(number)), knots, 1 + np.arange(len(knots))).round(6)
    weights: Floats = np.maximum(0, 1 - np.abs(np.arange(size) - along))
    return weights


def _effect(model: AttributeModel, point: Override) -> float:
    """Return a point's effect on the working scale. One set on the other scale is taken at the typical case."""
    value, typical = float(point.value), model.adjuster.curves.typical
    if not model.known.scale.log:
        return typical * (value - 1) if point.sets == LW.factor else value
    return log(value if point.sets == LW.factor else max(_LEAST_FACTOR, 1 + value / exp(typical)))
