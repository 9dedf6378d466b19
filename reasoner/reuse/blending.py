"""Blending adjusted analogs with Boltzmann weights, as ACT-R blends memories."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from likewise.kb.table import Floats, Ints

# Disagreement is measured with flatter weights: one very close analog does not show that the others agree.
_DISAGREEMENT_TEMPERATURE = 3.0


class Blended(NamedTuple):
    """Blended analogs: one row for each target, on the working scale. Where it has none, its weights are zero.

    Its error is expected from four signs: `disagreement`; `mismatch`; `scatter`, the logarithm of how widely cases
    with its attributes scatter; and `novelty`, the relevance of its rare names that no analog shares. Attributes that
    are unknown or extreme add `variance` to that.
    """

    weights: Floats
    adjusted: Floats
    value: Floats
    disagreement: Floats
    mismatch: Floats
    scatter: Floats
    novelty: Floats
    variance: Floats

    def take(self, rows: Ints) -> "Blended":
        return Blended._make(each[rows] for each in self)

    @classmethod
    def joined(cls, parts: "Sequence[Blended]", positions: Sequence[Ints] | None = None) -> "Blended":
        """Put blends together: in turn, or each where its `positions` say."""
        order = slice(None) if positions is None else np.argsort(np.concatenate(positions))
        return cls._make(np.concatenate(each)[order] for each in zip(*parts, strict=True))


def boltzmann(activations: Floats) -> Floats:
    """Turn each row of activations into weights that sum to 1, or to 0 if all are minus infinity.

    >>> boltzmann(np.log([[1.0, 3.0]]))
    array([[0.25, 0.75]])
    """
    odds = np.exp(activations - activations.max(axis=1, keepdims=True, initial=-1e300))
    weights: Floats = odds / np.maximum(odds.sum(axis=1, keepdims=True), 1)
    return weights


def blend(adjusted: Floats, costs: Floats, mismatch: Floats, fallback: Floats) -> Blended:
    """Weigh `adjusted` values by their total `costs`. A target that has no analog takes its `fallback`."""
    weights, licensed = boltzmann(-costs), np.isfinite(costs)
    value = np.where(licensed.any(axis=1), (weights * adjusted).sum(axis=1), fallback)
    disagreement = (boltzmann(-costs / _DISAGREEMENT_TEMPERATURE) * np.abs(adjusted - value[:, None])).sum(axis=1)
    usual_mismatch = (weights * np.where(licensed, mismatch, 0)).sum(axis=1)
    return Blended(weights, adjusted, value, disagreement, usual_mismatch, *np.zeros((3, len(value))))
