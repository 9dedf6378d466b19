"""Conformal intervals, narrower where the analogs are close and agree."""

from dataclasses import dataclass, field
from math import ceil
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize

from likewise.kb.display import number
from likewise.kb.errors import LikewiseError
from likewise.kb.table import Floats
from likewise.reasoner.estimate.blend import Blend

_FIRST_SLOPES = np.array([0.0, 0.3, 0.1, 0.0])
_PRIOR_CASES = 10.0


class Accuracy(NamedTuple):
    """Mean absolute errors on known cases that were held out: the method's, and that of guessing the median."""

    cases: int
    error: float
    median_error: float

    @classmethod
    def of(cls, estimates: Floats, truths: Floats) -> "Accuracy":
        return cls(len(truths), *(float(np.abs(each - truths).mean()) for each in (estimates, np.median(truths))))


def require_level(level: float) -> None:
    if not isinstance(level, int | float) or not 0 < level < 1:
        raise LikewiseError(f"The level is {level}. Give a share between 0 and 1, such as 0.9 for 90%.")


@dataclass(frozen=True, slots=True, eq=False)
class Calibration:
    """A model of how large an error to expect, and held-out errors as multiples of that.

    The expected error is log-linear in the analogs' disagreement, their mismatch, and the value.
    """

    usual: float = 1.0
    bounds: Floats = field(default_factory=lambda: np.zeros((2, 3)))
    centres: Floats = field(default_factory=lambda: np.zeros(3))
    slopes: Floats = field(default_factory=lambda: np.zeros(4))
    scores: Floats = field(default_factory=lambda: np.zeros(1))

    @classmethod
    def of(cls, blended: Blend, doubts: Floats, errors: Floats) -> Self:
        usual = float(errors.mean()) or 1e-12
        signs = _signs(blended, usual)
        bounds, centres = np.quantile(signs, [0.01, 0.99], axis=0), signs.mean(axis=0)
        sizes = np.array([1, 1, 1, signs[:, 2].std() or 1])
        features = np.column_stack([np.ones(len(errors)), signs.clip(*bounds) - centres]) / sizes
        pull = _PRIOR_CASES * np.array([0.0, 1.0, 1.0, 4.0])

        def surprise(slopes: Floats) -> tuple[float, Floats]:
            logs, moved = features @ slopes, slopes - _FIRST_SLOPES
            ratios = (errors / usual + 0.01) * np.exp(-logs.clip(-30, 30))
            return float((logs + ratios).sum() + pull @ moved**2), features.T @ (1 - ratios) + 2 * pull * moved

        limits = [(-5.0, 5.0), (0.0, 2.0), (0.0, 2.0), (-2.0, 2.0)]
        slopes = minimize(surprise, _FIRST_SLOPES, jac=True, method="L-BFGS-B", bounds=limits).x / sizes
        expected = cls(usual, bounds, centres, slopes).expected_errors(blended, doubts)
        return cls(usual, bounds, centres, slopes, np.sort(errors / expected))

    def expected_errors(self, blended: Blend, doubts: Floats) -> Floats:
        """`doubts` is the variance that unknown or extreme attributes add."""
        signs = _signs(blended, self.usual).clip(*self.bounds) - self.centres
        expected: Floats = np.hypot(
            self.usual * np.exp(self.slopes[0] + signs @ self.slopes[1:]), np.sqrt(doubts * 2 / np.pi)
        )
        return expected

    @property
    def supported_level(self) -> float:
        return len(self.scores) / (len(self.scores) + 1)

    def caution(self, level: float) -> str | None:
        """Say so if there are too few cases for `level`."""
        count = len(self.scores)
        if level <= self.supported_level + 1e-9:
            return None
        supported = number(100 * self.supported_level, 1 if count < 100 else 2)
        return f"{count} cases cannot support a {100 * level:g}% range; they support {supported}% at most."

    def multiple(self, level: float) -> float:
        """How many expected errors cover a share `level` of the cases.

        Past the supported level there is no guarantee; the worst score is stretched as normal errors would be.
        """
        rank = ceil((len(self.scores) + 1) * level - 1e-9)
        if rank <= len(self.scores):
            return float(self.scores[max(rank, 1) - 1])
        quantile = NormalDist().inv_cdf
        return float(self.scores[-1]) * quantile(0.5 + level / 2) / quantile(0.5 + self.supported_level / 2)


def _signs(blended: Blend, usual: float) -> Floats:
    return np.column_stack([np.log(blended.disagreement / usual + 0.1), np.log1p(blended.mismatch), blended.value])
