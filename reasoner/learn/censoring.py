"""Censored values, such as >150: how far beyond its bound each is likely to lie."""

from dataclasses import replace
from typing import cast

import numpy as np
import scipy

from likewise.kb.table import Column, Floats, Table
from likewise.reasoner.curves.scale import Scale
from likewise.reasoner.learn.retention import Retention
from likewise.reasoner.learn.sample import Sample
from likewise.reasoner.learn.training import FEWEST_CASES, TrainingSet
from likewise.reasoner.parallel.workers import one_blas_thread
from likewise.reasoner.similarity.selection import informative
from likewise.reasoner.similarity.warp import Warp

# The most rounds of expectation and maximisation, and the share of the errors' sd under which a move counts as none.
_ROUNDS, _SETTLED = 500, 0.001
# The ridge on each standardised feature, in cases.
_RIDGE = 0.1
_MOST_NAMES = 30


def beyond_their_bounds(training: TrainingSet, retention: Retention) -> TrainingSet:
    """Move each censored value from its bound to what is expected of it, given its attributes and that bound."""
    quantity = training.quantity
    if quantity.bounds is None:
        return training
    values, moved = quantity.values.copy(), quantity.censored & quantity.known
    values[moved] = retention.workings(("censored", training.digest), lambda: _expected(training)[moved].tolist())
    return replace(training, quantity=replace(quantity, values=values))


@one_blas_thread()
def _expected(training: TrainingSet) -> Floats:
    """This is the Tobit model. It has lines and no curves, since a curve could bend at will where all are censored."""
    quantity = training.quantity
    plain = quantity.without(quantity.censored)
    log = plain.known.sum() > FEWEST_CASES and Sample.of(replace(training, quantity=plain)).scale.log
    scale = Scale.of(bool(log), training.known_values, training.limits)
    rows = np.flatnonzero(quantity.known & scale.holds(quantity.values))
    censored, outward = quantity.censored[rows], np.where(np.isinf(cast(Floats, quantity.bounds)[rows, 0]), -1, 1)
    features = _features(_telling(training).take(rows), scale.log)
    solver = np.linalg.solve(features.T @ features + _RIDGE * np.eye(features.shape[1]), features.T)
    bounds = working = scale.forward(quantity.values[rows])
    doubts = np.zeros(len(rows))
    for _ in range(_ROUNDS):
        fitted = working.mean() + features @ (solver @ working)
        sd = float(np.sqrt(np.mean((working - fitted) ** 2 + doubts))) or 1e-9
        # The mean and variance of a normal law beyond a cut that lies so many sds out.
        cut = outward * (bounds - fitted) / sd
        hazard = np.sqrt(2 / np.pi) / scipy.special.erfcx(cut / np.sqrt(2))
        doubts = censored * sd**2 * np.maximum(0, 1 + cut * hazard - hazard**2)
        before, working = working, np.where(censored, fitted + outward * sd * hazard, bounds)
        if np.abs(working - before).max() < _SETTLED * sd:
            break
    values = quantity.values.copy()
    values[rows[censored]] = scale.back(working[censored]).clip(*scale.limits)
    return values


def _telling(training: TrainingSet) -> Table:
    design = Sample.of(training).without_noise().design
    return training.table.like(design.table if design else Table(0))


def _features(cases: Table, multiplying: bool) -> Floats:
    """Return standardised features. Where effects multiply, amounts act through their logarithms."""

    def of(column: Column) -> list[Floats]:
        known = column.values[column.known]
        if not column.attribute.numeric:
            codes, counts = np.unique(known, return_counts=True)
            return [1.0 * (column.values == code) for code in codes[np.argsort(-counts, kind="stable")[:_MOST_NAMES]]]
        tamed = replace(Warp.of(known), shift=None)(column.values)
        return [np.log(tamed) if multiplying and column.attribute.kind == "quantity" and known.min() > 0 else tamed]

    raw = np.array([each for column in informative(cases) for each in of(column)]).reshape(-1, cases.size).T
    centred = np.nan_to_num(raw - np.nanmean(raw, axis=0))
    standard: Floats = centred / np.where(centred.any(axis=0), centred.std(axis=0), 1)
    return standard
