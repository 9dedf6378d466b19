"""Choosing whether differences add or multiply."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from likewise.kb.table import Floats, Mask
from likewise.reasoner.curves.fitting import Design
from likewise.reasoner.similarity.warp import SKEWED, skewness

# A stray zero among positive values is no reason to give up the log scale.
_STRAY_SHARE = 0.02
# A range is narrow if its greatest value is less than this many times its least.
_NARROW = 1.25
# The log scale's error counts for this much: a little less, unless it means setting cases aside for no long tail.
_LOG_PREFERENCE, _LOG_HANDICAP = 0.95, 1.25


@dataclass(frozen=True, slots=True)
class Scale:
    """The working scale. `floor` keeps a quantity that is never negative from going so."""

    log: bool
    floor: float = -np.inf

    @classmethod
    def linear(cls, values: Floats) -> Self:
        return cls(False, float(values.min()) / 2 if values.min() >= 0 else -np.inf)

    @property
    def name(self) -> str:
        return "log" if self.log else "linear"

    @property
    def least(self) -> float:
        """The least value that the quantity can have."""
        return 0.0 if self.log or np.isfinite(self.floor) else -np.inf

    def holds(self, values: Floats) -> Mask:
        return values > 0 if self.log else np.ones(len(values), bool)

    def forward(self, values: Floats) -> Floats:
        return np.log(values) if self.log else values

    def back(self, values: Floats) -> Floats:
        return np.exp(np.minimum(values, 700)) if self.log else values


def choose_scale(values: Floats, design: Design | None, dated: bool) -> Scale:
    """Choose by the leave-one-out error of the curves, or by skew where there are none."""
    positive = np.flatnonzero(values > 0)
    strays = len(values) - len(positive)
    if dated or strays > max(len(values) >= 20, _STRAY_SHARE * len(values)) or not np.ptp(values[positive]):
        return Scale(False) if dated else Scale.linear(values)
    # Within a narrow range, such as of years, the scales fit alike and amounts are easier to read.
    if values.max() < _NARROW * values.min():
        return Scale.linear(values)
    if design is None:
        return Scale(True) if skewness(values) > SKEWED else Scale.linear(values)

    def error(scale: Scale) -> float:
        working = scale.forward(np.where(scale.holds(values), values, 1))
        size = working[positive].std()
        residuals = size * design.fit_alone(working / size, positive, held_out=True).residuals
        held_out = (working[positive] - residuals).clip(working[positive].min(), working[positive].max())
        return float(np.abs(scale.back(held_out) - values[positive]).mean())

    # Without a long tail, it takes a clear gain to justify setting cases aside.
    preference = _LOG_PREFERENCE if not strays or skewness(values) > SKEWED else _LOG_HANDICAP
    return Scale(True) if preference * error(Scale(True)) < error(Scale(False)) else Scale.linear(values)
