"""Conformal intervals, narrower where the analogs are close and agree."""

from dataclasses import dataclass, field
from math import ceil
from statistics import NormalDist
from typing import Self

import numpy as np
import scipy

from likewise.kb.errors import LikewiseError
from likewise.kb.table import Floats, Mask
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.reuse.blending import Blended

ERROR_SIGNS = ("disagreement", "mismatch", "value", "scatter", "novelty")
# Before any case is seen: errors grow with disagreement, mismatch, scatter and novelty, and not with the value.
_FIRST_SLOPES = np.array([0.0, 0.3, 0.1, 0.0, 0.5, 0.5])
# How many cases it takes to outweigh that.
_PRIOR_CASES = 10.0
# A mismatch is far when it passes the known ones by a factor, and by an amount that counts where those are all zero.
_FAR_MARGIN, _LEAST_FAR = 1.1, 0.5


def require_level(level: float) -> None:
    if not isinstance(level, int | float) or not 0 < level < 1:
        raise LikewiseError(f"The level is {level}. Give a share between 0 and 1, such as 0.9 for 90%.")


@dataclass(frozen=True, slots=True, eq=False)
class Calibration:
    """A model of how large an error to expect, and held-out errors as multiples of that.

    The expected error is log-linear in the analogs' disagreement, their mismatch, the value, its scatter and novelty.
    """

    usual: float = 1.0
    bounds: Floats = field(default_factory=lambda: np.zeros((2, 5)))
    centres: Floats = field(default_factory=lambda: np.zeros(5))
    slopes: Floats = field(default_factory=lambda: np.zeros(6))
    scores: Floats = field(default_factory=lambda: np.zeros(1))

    @classmethod
    def of(cls, blended: Blended, errors: Floats) -> Self:
        usual = float(errors.mean()) or 1e-12
        raw = _features(blended, usual)
        bounds, centres = np.quantile(raw, [0.01, 0.99], axis=0), raw.mean(axis=0)
        sizes = np.array([1, 1, 1, raw[:, 2].std() or 1, 1, 1])
        features = np.column_stack([np.ones(len(errors)), raw.clip(*bounds) - centres]) / sizes
        pull = _PRIOR_CASES * np.array([0.0, 1.0, 1.0, 4.0, 1.0, 0.05])

        def surprise(slopes: Floats) -> tuple[float, Floats]:
            logs, moved = features @ slopes, slopes - _FIRST_SLOPES
            ratios = (errors / usual + 0.01) * np.exp(-logs.clip(-30, 30))
            return float((logs + ratios).sum() + pull @ moved**2), features.T @ (1 - ratios) + 2 * pull * moved

        limits = [(-5.0, 5.0), (0.0, 2.0), (0.0, 2.0), (-2.0, 2.0), (0.0, 2.0), (0.0, 10.0)]
        slopes = scipy.optimize.minimize(surprise, _FIRST_SLOPES, jac=True, method="L-BFGS-B", bounds=limits).x / sizes
        expected = cls(usual, bounds, centres, slopes).expected_errors(blended)
        return cls(usual, bounds, centres, slopes, np.sort(errors / expected))

    def expected_errors(self, blended: Blended) -> Floats:
        features = _features(blended, self.usual).clip(*self.bounds) - self.centres
        expected: Floats = np.hypot(
            self.usual * np.exp(self.slopes[0] + features @ self.slopes[1:]), np.sqrt(blended.variance * 2 / np.pi)
        )
        return expected

    def is_far(self, mismatch: Floats) -> Mask:
        """Mark the targets whose analogs are clearly further than those of 99% of the known cases were."""
        far: Mask = mismatch > _FAR_MARGIN * np.expm1(self.bounds[1, 1]) + _LEAST_FAR
        return far

    @property
    def supported_level(self) -> float:
        return len(self.scores) / (len(self.scores) + 1)

    def cautions(self, level: float) -> list[Term]:
        """Return a warning if there are too few cases for `level`."""
        too_few = level > self.supported_level + 1e-9
        return [Term("too_few_for_level", len(self.scores), level, self.supported_level)] * too_few

    def multiple(self, level: float) -> float:
        """How many expected errors cover a share `level` of the cases.

        Past the supported level there is no guarantee; the worst score is stretched as normal errors would be.
        """
        rank = ceil((len(self.scores) + 1) * level - 1e-9)
        if rank <= len(self.scores):
            return float(self.scores[max(rank, 1) - 1])
        quantile = NormalDist().inv_cdf
        return float(self.scores[-1]) * quantile(0.5 + level / 2) / quantile(0.5 + self.supported_level / 2)


def _features(blended: Blended, usual: float) -> Floats:
    disagreement = np.log(blended.disagreement / usual + 0.1)
    return np.column_stack([disagreement, np.log1p(blended.mismatch), blended.value, blended.scatter, blended.novelty])
