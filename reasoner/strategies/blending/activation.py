"""ACT-R's equations: activation is base level, plus spreading, less mismatch, plus noise."""

from collections.abc import Sequence
from math import sqrt
from typing import Literal

import numpy as np

from likewise.kb.errors import checked
from likewise.kb.table import Floats, Ints, Mask

Formula = Literal["M0", "M1", "M2", "M3"]

COLDEST = 0.01


def base_levels(owners: Ints, ages: Floats, credits: Floats, decay: float, optimized: bool = False) -> Floats:
    """Return each chunk's base level, from the age and credit of every meeting with it.

    >>> base_levels(np.array([0, 0]), np.array([4.0, 1.0]), np.ones(2), 0.5).round(6)
    array([0.405465])
    """
    if not optimized:
        return np.log(np.bincount(owners, credits * ages**-decay))
    meetings = np.bincount(owners, credits)
    lives = np.zeros(len(meetings))
    np.maximum.at(lives, owners, ages)
    levels: Floats = np.log(meetings / (1 - decay)) - decay * np.log(lives)
    return levels


def spreading(holders: Sequence[Mask], source: float, association: float) -> Floats | float:
    """Share `source` among the goal's values; `holders` marks, for each, the chunks that hold it."""
    return sum((source / len(holders) * (association - np.log(1 + held.sum())) * held for held in holders), 0.0)


def temperature_for(noise: float, temperature: float | None) -> float:
    found = (sqrt(2) * noise or 1.0) if temperature is None else temperature
    return float(checked("temperature", found, least=COLDEST))


def blend_activation(formula: Formula, activations: Floats, weights: Floats, agreement: Floats | float = 1) -> Floats:
    """Return the confidence in each row's blend. `agreement` is each chunk's similarity to the blended value."""
    with np.errstate(divide="ignore"):
        if formula == "M3":
            share = np.minimum((weights * agreement).sum(axis=1), 1 - 1e-12)
            odds: Floats = np.log(share / (1 - share))
            return odds
        terms = activations + {"M0": 0, "M1": agreement - 1, "M2": np.log(agreement)}[formula]
        top = np.nan_to_num(terms.max(axis=1), neginf=0)
        total: Floats = top + np.log(np.exp(terms - top[:, None]).sum(axis=1))
        return total
