"""Adjusting analogs and blending them with Boltzmann weights, as ACT-R blends memories."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from likewise.kb.table import Floats


@dataclass(frozen=True, slots=True)
class Blending:
    """The typical case's activation, and the share of each adjustment that is applied."""

    typical: float = 0.0
    strength: float = 1.0


class Blend(NamedTuple):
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


def blend(blending: Blending, floor: float, values: Floats, gaps: Floats, typical: Floats, mismatch: Floats) -> Blend:
    """Blend analogs whose known `values` the curves would move by `gaps`.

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
    return Blend(weights, adjusted, value, disagreement, usual_mismatch)


def trusting_agreement(blending: Blending, blended: Blend, usual_error: float) -> Blending:
    """Lower the typical case's weight for one target whose analogs agree unusually well.

    Its weight was learned without the mapping. What mapped analogs share beyond the usual error
    comes of structure that the curves cannot see, and should not be averaged away.
    """
    named, typical = blended.weights[0, :-1], blended.weights[0, -1]
    if len(named) < 3 or not 0 < typical < 1 or not named.sum():
        return blending
    offers = blended.adjusted[0, :-1]
    scatter = float(np.abs(offers - np.median(offers)).mean() * len(offers) / (len(offers) - 1)) ** 2
    noise = scatter * float(((named / named.sum()) ** 2).sum())
    share = max(1e-6, noise / (noise + max(usual_error**2 - scatter, 1e-300)))
    if share >= typical:
        return blending
    return replace(blending, typical=blending.typical + float(np.log(share / (1 - share) * named.sum() / typical)))
