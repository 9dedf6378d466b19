"""Learning the costs by which analogs are chosen and weighed, and how fully they are adjusted."""

from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
import scipy

from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.reuse.blending import boltzmann

# Where tuning starts, and what it is pulled toward: a usual analog's mismatch, the cost of being one
# usual error out of line, and the share of each adjustment that is applied.
_USUAL_MISMATCH = 1.6
_FIRST_OUT_OF_LINE = 0.8
_FIRST_STRENGTH = 1.0
# An attribute's first relevance is its share of the curves' spread, as if this many more cases had shown equal shares,
_EQUAL_CASES = 8
# raised to this power. A name's is smaller, since names differ wholly or not at all.
_FLATTENING, _NAME_SHARE = 0.7, 0.66
# How many usual errors it costs to stray from there by one unit, squared: the logarithm of one attribute's relevance,
# of all relevances together, and of the out-of-line factor; all lines' strengths together, and one line's.
_PULL_RELEVANCE = 2.0
_PULL_TEMPERATURE = 1.5
_PULL_OUT_OF_LINE = 3.0
_PULL_STRENGTH = 30.0
_PULL_LINE = 40.0
# A line is never damped below this share of the curves' step.
_LEAST_STRENGTH = 0.3
# The cut after the last analog is blurred, so that it has a gradient, by this share of the costs' spread. With
# less blur, smoothing or pull, the error has many near-equal minima, and a slight edit to one case leads to another.
_BLUR = 0.3
# Errors below this share of the usual one count by their square.
_SMOOTH = 0.5
# Steps of the optimiser in each round; more gain nothing.
_STEPS = 25
# Stands in for the infinite cost of a case that is not licensed.
_BARRED = 1e4
# The logarithm of the least odds that are told apart. Far smaller numbers would slow the processor.
_FAINTEST = -40.0
# Likeness stays the main cost: the median analog is within this many times `analogs` of the nearest cases.
_FURTHEST = 2.0
# An out-of-line factor below this is taken as none.
_NEGLIGIBLE = 0.05
# One that must be lowered is found to within this share. Coarser steps would make estimates jump.
_FINEST = 0.03
# About how sharply the error bends with the logarithms of all the relevances together.
_CURVATURE = 0.05


class Tuning(NamedTuple):
    """What is tuned: each attribute's relevance, the factor of the out-of-line cost, and each line's strength."""

    relevance: Floats
    out_of_line: float
    strength: Floats


@dataclass(frozen=True, slots=True)
class Trials:
    """Known cases tried as targets, each with its candidates, in units of `usual_error`.

    Parameters
    ----------
    usual_error : float
        The curves' mean absolute error on these targets, on the working scale.
    differences : array, target by candidate by attribute
    discounts : array, target by candidate
        What each candidate costs for its weight; infinite where it is not licensed.
    atypical : array, target by candidate
        How far out of line each candidate is.
    misses : array, target by candidate
        How far each candidate's value lies above the target's, before any adjustment.
    effects : array, target by candidate by line
        The full adjustments from candidate to target.
    """

    usual_error: float
    differences: Floats
    discounts: Floats
    atypical: Floats
    misses: Floats
    effects: Floats
    importance: Floats

    def take(self, targets: Mask) -> "Trials":
        return Trials(self.usual_error, *(getattr(self, each.name)[targets] for each in fields(self)[1:]))

    def mismatch(self, tuning: Tuning) -> Floats:
        mismatch: Floats = self.differences @ tuning.relevance + self.discounts
        return mismatch

    def weights(self, tuning: Tuning, analogs: int) -> Floats:
        """Return each candidate's weight, which is zero for all but the best `analogs`."""
        costs = self.mismatch(tuning) + tuning.out_of_line * self.atypical
        return boltzmann(np.where(_ranks(costs) < analogs, -costs, -np.inf))


def _ranks(costs: Floats) -> Ints:
    order = np.argsort(costs, axis=1, kind="stable")
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, np.arange(order.shape[1]), axis=1)
    return ranks


def first_relevance(spreads: Floats, cases: int, ordered: Mask, emphasis: Floats) -> Floats:
    """Start from the spread of each attribute's curve; with few cases, from more nearly equal shares."""
    learned = spreads / (spreads.sum() or 1)
    shares = (cases * learned + _EQUAL_CASES / max(1, len(spreads))) / (cases + _EQUAL_CASES)
    relevance: Floats = shares**_FLATTENING * np.where(ordered, 1, _NAME_SHARE) * emphasis
    return relevance


def prior_for(relevance: Floats, trials: Trials) -> Tuning:
    """Set the temperature so that a usual candidate has a usual mismatch."""
    shares = relevance / relevance.sum()
    usual = float(np.median(trials.differences @ shares))
    strength = np.full(trials.effects.shape[2], _FIRST_STRENGTH)
    return Tuning(shares * _USUAL_MISMATCH / (usual + 0.01), _FIRST_OUT_OF_LINE, strength)


def tune(trials: Trials, analogs: int, start: Tuning, prior: Tuning) -> Tuning:
    """Lower the held-out error of the best `analogs` candidates, staying near `prior` unless the cases insist."""
    count, pool, width = trials.differences.shape
    differences, effects = (each.reshape(count * pool, -1) for each in (trials.differences, trials.effects))
    barred, atypical, unadjusted = np.minimum(trials.discounts, _BARRED), trials.atypical, trials.misses
    anchor = _packed(prior)
    pulls, importance = _pulls(width, effects.shape[1]) / count, trials.importance / trials.importance.sum()

    # In units in which the loss bends about equally every way, few steps reach its minimum.
    bends = np.r_[np.full(width + 1, _CURVATURE / width), importance @ trials.effects.mean(axis=1) ** 2]
    units = 1 / np.sqrt(bends + 2 * np.diag(pulls))

    def loss(point: Floats) -> tuple[float, Floats]:
        parameters = point * units
        factors, strength = np.exp(parameters[: width + 1]), parameters[width + 1 :]
        cut = _SoftCut(barred + (differences @ factors[:-1]).reshape(count, pool) + factors[-1] * atypical, analogs)
        proposals = unadjusted + (effects @ strength).reshape(count, pool)
        misses = np.einsum("tc,tc->t", cut.weights, proposals)
        errors = np.hypot(misses, _SMOOTH)
        by_proposal = (importance * misses / errors)[:, None] * cut.weights
        by_costs = cut.gradient(by_proposal * (proposals - misses[:, None])).ravel()
        by_factors = np.append(by_costs @ differences, by_costs @ atypical.ravel())
        gradient = np.concatenate([by_factors * factors, by_proposal.ravel() @ effects])
        pulled = pulls @ (parameters - anchor)
        return float(importance @ errors + pulled @ (parameters - anchor)), (gradient + 2 * pulled) * units

    bounds = np.array([(-10.0, 8.0)] * (width + 1) + [(_LEAST_STRENGTH, 1.0)] * effects.shape[1])
    point = scipy.optimize.minimize(
        loss,
        _packed(start) / units,
        jac=True,
        method="L-BFGS-B",
        bounds=bounds / units[:, None],
        options={"maxiter": _STEPS},
    ).x
    found = (point * units).clip(*bounds.T)
    return Tuning(np.exp(found[:width]), float(np.exp(found[width])), found[width + 1 :])


def _packed(tuning: Tuning) -> Floats:
    return np.concatenate([np.log(tuning.relevance), [np.log(tuning.out_of_line)], tuning.strength])


def _pulls(width: int, lines: int) -> Floats:
    """Return the quadratic form that charges for leaving the prior. What all of a kind do together is charged once."""

    def block(size: int, apart: float, together: float) -> Floats:
        return apart * (np.eye(size) - 1 / size) + together / size**2

    pulls: Floats = scipy.linalg.block_diag(
        block(width, _PULL_RELEVANCE, _PULL_TEMPERATURE), [_PULL_OUT_OF_LINE], block(lines, _PULL_LINE, _PULL_STRENGTH)
    )
    return pulls


class _SoftCut:
    """Boltzmann weights that fade out after the best `analogs` of each row, where the real ones stop dead."""

    def __init__(self, costs: Floats, analogs: int) -> None:
        pool = costs.shape[1]
        # The best candidate, the two on either side of the cut, and one as far beyond it, by their flat positions.
        ranks = np.minimum([0, analogs - 1, analogs, 2 * analogs], pool - 1)
        self.marks = np.argsort(costs, axis=1).T[ranks] + pool * np.arange(len(costs))
        best, last, following, beyond = costs.take(self.marks)[:, :, None]
        self.blur = _BLUR * (beyond - best) + 1e-2
        self.inside = ((last + following) / 2 - costs) / self.blur
        self.kept = (1 + np.tanh(self.inside / 2)) / 2 if pool > analogs else np.ones_like(costs)
        odds = np.exp(np.maximum(best - costs, _FAINTEST)) * self.kept
        self.weights = odds / np.einsum("tc->t", odds)[:, None]

    def gradient(self, by_log_weight: Floats) -> Floats:
        """Turn a gradient by the logarithms of the unnormalised weights into one by the costs."""
        by_cut = by_log_weight * (1 - self.kept) / self.blur
        shift, widen = np.einsum("tc->t", by_cut) / 2, -_BLUR * np.einsum("tc,tc->t", by_cut, self.inside)
        by_costs: Floats = -by_log_weight - by_cut
        np.add.at(by_costs.reshape(-1), self.marks.ravel(), np.concatenate([-widen, shift, shift, widen]))
        return by_costs


def likeness_first(trials: Trials, analogs: int, tuning: Tuning) -> Tuning:
    """Lower the out-of-line factor until the analogs that it chooses are still among the nearest cases."""
    mismatch = trials.mismatch(tuning)
    nearer = _ranks(mismatch)

    def is_near(factor: float) -> bool:
        costs = mismatch + factor * trials.atypical
        ranks = nearer[(_ranks(costs) < analogs) & np.isfinite(costs)]
        return not len(ranks) or bool(np.median(ranks) < _FURTHEST * analogs)

    low, high = 0.0, tuning.out_of_line
    if is_near(high):
        low = high
    while high - low > _FINEST * max(high, _NEGLIGIBLE):
        middle = (low + high) / 2
        low, high = (middle, high) if is_near(middle) else (low, middle)
    return tuning._replace(out_of_line=low if low > _NEGLIGIBLE else 0.0)
