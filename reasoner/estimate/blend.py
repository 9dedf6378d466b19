"""Adjusting analogs and blending them with Boltzmann weights, as ACT-R blends memories."""

from dataclasses import dataclass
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
