"""Adjusting analogs and blending them with Boltzmann weights, as ACT-R blends memories."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from likewise.kb.table import Floats

# Named cases must carry most of the weight, or the estimate is not an analogy.
TYPICAL_SHARE = 0.42


@dataclass(frozen=True, slots=True)
class Blending:
    """The typical case's activation, and the share of each adjustment that is applied."""

    typical: float = 0.0
    strength: float = 1.0


class Blended(NamedTuple):
    """One row for each target, on the working scale. The last analog is the typical case."""

    weights: Floats
    adjusted: Floats
    value: Floats
    disagreement: Floats
    mismatch: Floats


def boltzmann(activations: Floats) -> Floats:
    """Turn each row of activations into weights that sum to 1.

    >>> boltzmann(np.log([[1.0, 3.0]]))
    array([[0.25, 0.75]])
    """
    odds = np.exp(activations - activations.max(axis=1, keepdims=True))
    weights: Floats = odds / odds.sum(axis=1, keepdims=True)
    return weights


def blend(blending: Blending, floor: float, values: Floats, gaps: Floats, typical: Floats, mismatch: Floats) -> Blended:
    """Blended analogs whose known `values` the curves would move by `gaps`.

    `typical` is the typical case, already adjusted. It takes all the weight if no analog may lend.
    """
    lending = np.isfinite(mismatch)
    activation = np.where(lending.any(axis=1), blending.typical, 0)
    weights = boltzmann(np.column_stack([-mismatch, activation]))
    adjusted = np.maximum(np.column_stack([values + blending.strength * gaps, typical]), floor)
    value = (weights * adjusted).sum(axis=1)
    # Flatter weights here: one very close analog does not show that the others agree.
    hearing = boltzmann(np.column_stack([-mismatch / 3, np.where(lending.any(axis=1), -np.inf, 0)]))
    disagreement = (hearing * np.abs(adjusted - value[:, None])).sum(axis=1)
    usual_mismatch = (weights[:, :-1] * np.where(lending, mismatch, 0)).sum(axis=1) / np.maximum(
        weights[:, :-1].sum(axis=1), 1e-300
    )
    return Blended(weights, adjusted, value, disagreement, usual_mismatch)


def trusting_agreement(blending: Blending, blended: Blended, usual_error: float) -> Blending:
    """Limit the typical case's weight for one structured target, the more so if its analogs agree.

    That weight was learned without the mapping. What mapped analogs share beyond the usual error
    comes of structure that the curves cannot see, and should not be averaged away.
    """
    named, typical = blended.weights[0, :-1], blended.weights[0, -1]
    if not (typical > 0 and named.sum() > 0):
        return blending
    shares, offers = named / named.sum(), blended.adjusted[0, :-1]
    lumpiness, share = float(shares @ shares), TYPICAL_SHARE
    if lumpiness < 0.6:
        scatter = float(shares @ np.abs(offers - shares @ offers) / (1 - lumpiness)) ** 2
        share = min(
            share, max(1e-6, scatter * lumpiness / (scatter * lumpiness + max(usual_error**2 - scatter, 1e-300)))
        )
    if share >= typical:
        return blending
    return replace(blending, typical=blending.typical + float(np.log(share / (1 - share) * named.sum() / typical)))
