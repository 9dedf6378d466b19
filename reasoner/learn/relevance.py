"""Learning how much each attribute matters in choosing and weighting analogs."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from likewise.kb.table import Floats, Mask
from likewise.reasoner.reuse.blending import TYPICAL_SHARE, Blending, boltzmann

_PRIOR_CASES = 1.0
_USUAL_MISMATCH = 3.0
_FIRST = Blending(typical=1.0, strength=0.95)


@dataclass(frozen=True, slots=True)
class Trials:
    """Known cases tried as targets, each with its analogs, in units of the usual error.

    Parameters
    ----------
    differences : array, target by analog by attribute
    residuals : array, target by analog
        How far each analog lies from the curves.
    gaps : array, target by analog
        The sum of the full adjustments from analog to target.
    truths : array
        How far each target lies from the curves.
    """

    differences: Floats
    licensed: Mask
    residuals: Floats
    gaps: Floats
    truths: Floats
    importance: Floats


def first_relevance(spreads: Floats, cases: int, ordered: Mask, emphasis: Floats) -> Floats:
    """Start from the spread of each attribute's curve; with few cases, from more nearly equal shares."""
    learned = spreads / (spreads.sum() or 1)
    shares = ((cases * learned + 8 / max(1, len(spreads))) / (cases + 8)) ** 0.7
    relevance: Floats = shares * np.where(ordered, 1, 0.66) * emphasis
    return relevance


def prior_for(relevance: Floats, trials: Trials) -> tuple[Floats, Blending]:
    """Set the temperature so that a usual analog has a usual mismatch."""
    usual = np.median(trials.differences @ relevance) / relevance.sum()
    return relevance / relevance.sum() * _USUAL_MISMATCH / (usual + 0.01), _FIRST


def tune(trials: Trials, start: tuple[Floats, Blending], prior: tuple[Floats, Blending]) -> tuple[Floats, Blending]:
    """Lower the held-out error, staying near `prior` unless the cases insist."""
    count, _, width = trials.differences.shape
    flat = trials.differences.reshape(-1, width).astype(np.float32)
    anchor, pull = _packed(*prior), _PRIOR_CASES / count
    barred = np.where(trials.licensed, 0, np.inf)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        relevance, blending = _unpacked(parameters)
        mismatch = (flat @ relevance.astype(np.float32)).reshape(count, -1) + barred
        weights = boltzmann(np.column_stack([-mismatch, np.full(count, blending.typical)]))
        offers = np.column_stack([trials.residuals - (1 - blending.strength) * trials.gaps, np.zeros(count)])
        blended = (weights * offers).sum(axis=1)
        misses = blended - trials.truths
        smooth_errors = np.sqrt(misses**2 + 0.04)
        slopes = trials.importance * misses / smooth_errors
        by_activation = slopes[:, None] * weights * (offers - blended[:, None])
        excess = max(0.0, weights[:, -1].mean() - TYPICAL_SHARE)
        by_activation += 20 * excess / count * weights[:, -1:] * (np.eye(weights.shape[1])[-1] - weights)
        gradient = np.r_[
            -(by_activation[:, :-1].astype(np.float32).ravel() @ flat) * relevance,
            by_activation[:, -1].sum(),
            slopes @ (weights[:, :-1] * trials.gaps).sum(axis=1),
        ]
        # A change of temperature moves every relevance together, and is charged only once.
        moved = parameters - anchor
        together = moved[:width].mean()
        charged = np.r_[moved[:width] - together + together / width, 0.3 * moved[-2], 30 * moved[-1]]
        total = trials.importance @ smooth_errors + 10 * excess**2 + pull * charged @ moved
        return float(total), gradient + 2 * pull * charged

    bounds = [(-10.0, 8.0)] * width + [(-30.0, 10.0), (0.4, 1.0)]
    return _unpacked(
        minimize(loss, _packed(*start), jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 25}).x
    )


def _packed(relevance: Floats, blending: Blending) -> Floats:
    return np.concatenate([np.log(relevance), [blending.typical, blending.strength]])


def _unpacked(parameters: Floats) -> tuple[Floats, Blending]:
    return np.exp(parameters[:-2]), Blending(float(parameters[-2]), float(parameters[-1]))
