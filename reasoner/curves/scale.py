"""Choosing whether differences add or multiply."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from likewise.kb.table import Floats, Mask
from likewise.reasoner.curves.design import Design
from likewise.reasoner.similarity.warp import SKEWED, skewness

# A stray zero among positive values is no reason to give up the log scale.
_STRAY_SHARE = 0.02
# A range is narrow if its greatest value is less than this many times its least.
_NARROW = 1.25
# The log scale's error counts for this much: a little less, unless it means setting cases aside for no long tail.
_LOG_PREFERENCE, _LOG_HANDICAP = 0.95, 1.25


@dataclass(frozen=True, slots=True)
class Scale:
    """The working scale of a quantity.

    Parameters
    ----------
    limits : tuple of float
        The least and greatest value that the quantity can have, in its own unit.
    floor : float
        How low an adjustment may take a value, on the working scale.
    """

    log: bool
    limits: tuple[float, float] = (-np.inf, np.inf)
    floor: float = -np.inf

    @classmethod
    def of(cls, log: bool, values: Floats, limits: tuple[float, float]) -> Self:
        least, most = limits
        if log:
            return cls(True, (max(0.0, least), most), float(np.log(least)) if least > 0 else -np.inf)
        return cls(False, limits, max(least, float(values.min()) / 2) if least >= 0 else least)

    @property
    def ceiling(self) -> float:
        return float(self.forward(np.array(self.limits[1])))

    def within(self, working: Floats) -> Floats:
        return working.clip(self.floor, self.ceiling)

    @property
    def name(self) -> str:
        return "log" if self.log else "linear"

    def holds(self, values: Floats) -> Mask:
        return values > 0 if self.log else np.ones(len(values), bool)

    def forward(self, values: Floats) -> Floats:
        return np.log(values) if self.log else values

    def back(self, values: Floats) -> Floats:
        return np.exp(np.minimum(values, 700)).clip(*self.limits) if self.log else values


def multiplies(values: Floats, design: Design | None, keeping_zeros: bool) -> bool:
    """Whether the log scale is better: by the curves' leave-one-out error, or by skew where there are none."""
    positive = np.flatnonzero(values > 0)
    strays = len(values) - len(positive)
    if strays > (not keeping_zeros) * max(len(values) >= 20, _STRAY_SHARE * len(values)) or not np.ptp(
        values[positive]
    ):
        return False
    # Within a narrow range, such as of years, the scales fit alike and amounts are easier to read.
    if values.max() < _NARROW * values.min():
        return False
    if design is None:
        return skewness(values) > SKEWED

    def error(scale: Scale) -> float:
        working = scale.forward(np.where(scale.holds(values), values, 1))
        size = working[positive].std()
        residuals = size * design.unseen_errors(working / size, positive)
        held_out = (working[positive] - residuals).clip(working[positive].min(), working[positive].max())
        return float(np.abs(scale.back(held_out) - values[positive]).mean())

    # Without a long tail, it takes a clear gain to justify setting cases aside.
    preference = _LOG_PREFERENCE if not strays or skewness(values) > SKEWED else _LOG_HANDICAP
    return preference * error(Scale(True)) < error(Scale(False))
