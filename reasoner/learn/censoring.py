"""Censored values, such as >150: how far beyond its bound each is likely to lie."""

from dataclasses import replace

import numpy as np
from scipy.special import erfcx

from likewise.kb.table import Column, Table
from likewise.reasoner.curves.curves import Curves
from likewise.reasoner.curves.fitting import fit_plain
from likewise.reasoner.learn.sample import CURVE_CASES, Sample
from likewise.reasoner.learn.training import FEWEST_CASES, TrainingSet
from likewise.reasoner.parallel.workers import one_blas_thread

# The most rounds of expectation and maximisation, and the share of the errors' sd under which a move counts as none.
_ROUNDS, _SETTLED = 40, 0.01


@one_blas_thread()
def beyond_their_bounds(training: TrainingSet) -> TrainingSet:
    """Move each censored value from its bound to what is expected of it, given its attributes and that bound.

    This is the Tobit model, fitted by expectation and maximisation, with curves in place of a line.
    """
    quantity = training.quantity
    if quantity.bounds is None or not quantity.censored.any():
        return training
    plain = quantity.without(quantity.censored)
    sample = Sample.of(
        training, Sample.of(replace(training, quantity=plain)).scale.log if plain.known.sum() > FEWEST_CASES else None
    )
    if sample.scale.log:
        # Where all values are censored a curve keeps to its trend, and on this scale that should be a power law.
        logs = tuple(replace(c, values=np.log(c.values)) if _is_an_amount(c) else c for c in training.table)
        sample = sample.of_table(Table(training.table.size, logs))
    sample = sample.without_noise()
    rows, scale, table = sample.rows, sample.scale, sample.training.table
    censored, outward = quantity.censored[rows], np.where(np.isinf(quantity.bounds[rows, 0]), -1, 1)
    bounds = working = scale.forward(quantity.values[rows])
    cases = table.like(sample.design.table if sample.design else Table(0)).take(rows)
    doubts = np.zeros(len(rows))
    # The first curves are those of the plain values, since curves that bend to the bounds would never straighten.
    design = sample.design and replace(
        sample.design, shares=np.where(censored[:CURVE_CASES], 1e-6, sample.design.shares)
    )
    for _ in range(_ROUNDS):
        curves = fit_plain(design, working[:CURVE_CASES], robust=False)[0] if design else Curves(float(working.mean()))
        design = sample.design
        fitted = curves.fitted(cases)
        sd = float(np.sqrt(np.mean((working - fitted) ** 2 + doubts))) or 1e-9
        # The mean and variance of a normal law beyond a cut that lies so many sds out.
        cut = outward * (bounds - fitted) / sd
        hazard = np.sqrt(2 / np.pi) / erfcx(cut / np.sqrt(2))
        doubts = censored * sd**2 * np.maximum(0, 1 + cut * hazard - hazard**2)
        before, working = working, np.where(censored, fitted + outward * sd * hazard, bounds)
        if np.abs(working - before).max() < _SETTLED * sd:
            break
    values = quantity.values.copy()
    values[rows[censored]] = scale.back(working[censored]).clip(*scale.limits)
    return replace(training, quantity=replace(quantity, values=values))


def _is_an_amount(column: Column) -> bool:
    return column.attribute.kind == "quantity" and not (column.values <= 0).any()
