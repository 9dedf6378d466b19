"""Utility-weighted sampling: judging a gamble from a few imagined outcomes (Lieder, Griffiths and Hsu, 2018)."""

from typing import Any

import numpy as np

from likewise.kb.errors import LikewiseError, checked
from likewise.kb.table import Floats, Ints

SAMPLES = 5
MOST_DRAWS = 20_000_000


class Gamble:
    """Outcomes with their utilities and chances; equally likely if no chances are given.

    An outcome comes to mind in proportion to its chance times the distance of its utility from `reference`.
    That distance is at least `floor` times its mean, so that every outcome can be drawn.

    >>> roulette = Gamble([-1000, 1], [1 / 6, 5 / 6], floor=0)
    >>> round(roulette.expected, 2), roulette.imagined.round(6).tolist()
    (-165.83, [0.995025, 0.004975])
    """

    def __init__(self, utilities: Any, chances: Any = None, reference: float = 0, floor: float = 0.01) -> None:
        try:
            self.utilities = np.array(utilities, float).ravel()
            odds = np.ones(len(self.utilities)) if chances is None else np.array(chances, float).ravel()
            proper = odds.shape == self.utilities.shape and odds.min() >= 0 < odds.sum() < np.inf
        except (TypeError, ValueError):
            proper = False
        if not proper or not np.isfinite(self.utilities).all():
            raise LikewiseError("A gamble needs a finite utility for each outcome, and as many chances, none negative.")
        self.chances: Floats = odds / odds.sum()
        self.reference = checked("reference", reference)
        distances = np.abs(self.utilities - self.reference)
        mean = float(self.chances @ distances)
        self._vividness = np.maximum(distances, checked("floor", floor, least=0) * mean) if mean else np.ones(len(odds))

    @property
    def expected(self) -> float:
        """The expected utility."""
        return float(self.chances @ self.utilities)

    @property
    def imagined(self) -> Floats:
        """The chance that each outcome comes to mind."""
        odds: Floats = self.chances * self._vividness
        return odds / float(odds.sum())

    def draws(
        self, samples: int = SAMPLES, weighted: bool = True, people: int = 10_000, seed: int = 0
    ) -> tuple[Ints, Floats]:
        """Return the outcomes that each person imagines, and the weights that correct for how they were drawn."""
        samples = checked("number of samples", samples, 1, MOST_DRAWS, whole=True)
        shape = checked("number of people", people, 1, MOST_DRAWS // samples, whole=True), samples
        generator = np.random.default_rng(checked("seed", seed, least=0, whole=True))
        drawn = generator.choice(len(self.chances), shape, p=self.imagined if weighted else self.chances)
        weights = 1 / self._vividness[drawn] if weighted else np.ones(shape)
        return drawn, weights / weights.sum(axis=1, keepdims=True)

    def estimates(self, samples: int = SAMPLES, weighted: bool = True, people: int = 10_000, seed: int = 0) -> Floats:
        """Return each person's estimate of the expected utility."""
        drawn, weights = self.draws(samples, weighted, people, seed)
        estimates: Floats = (weights * self.utilities[drawn]).sum(axis=1)
        return estimates

    def taken(self, samples: int = SAMPLES, weighted: bool = True, people: int = 10_000, seed: int = 0) -> float:
        """Return the share of people who prefer the gamble to the reference. A tie goes by a coin."""
        gains = self.estimates(samples, weighted, people, seed) - self.reference
        tied = np.abs(gains) <= 1e-12 * np.abs(self.utilities - self.reference).max()
        return float(np.where(tied, 0.5, gains > 0).mean())
