"""Evening out a skewed quantity, so that its differences can be compared."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from likewise.kb.table import Floats

# Above this skewness a quantity has a long tail.
SKEWED = 0.7


def skewness(values: Floats) -> float:
    if not np.ptp(values):
        return 0.0
    deviations = values - values.mean()
    deviations /= np.abs(deviations).max()
    return float((deviations * deviations * deviations).mean() / deviations.std() ** 3)


@dataclass(frozen=True, slots=True)
class Warp:
    """Evens out a quantity: a shifted logarithm for a long right tail, and bounds for wild values.

    Without the bounds, one year typed as 150000 would squeeze all real years into one level.
    """

    shift: float | None = None
    least: float = -np.inf
    most: float = np.inf

    @classmethod
    def of(cls, values: Floats) -> Self:
        values = np.sort(values)
        spare = 0 if len(values) < 20 else 1 + len(values) // 100
        usual = values[spare : len(values) - spare]
        if len(np.unique(usual)) < 3:
            usual = values
        low, high = float(usual[0]), float(usual[-1])
        plain = cls(None, 2 * low - high, 2 * high - low) if low < high else cls()
        skew = skewness(plain(values))
        if skew <= SKEWED or len(np.unique(values)) < 3:
            return plain
        shift = 0.0 if low > 0 else float(np.quantile(usual[usual > low] - low, 0.25)) - low
        if low + shift <= 0:
            return plain
        ratio = (high + shift) / (low + shift)
        warp = cls(shift, (low + shift) / min(ratio, 8) - shift, (high + shift) * ratio - shift)
        return warp if abs(skewness(warp(values))) < skew else plain

    def __call__(self, values: Floats) -> Floats:
        bounded = values.clip(self.least, self.most)
        return bounded if self.shift is None else np.log(bounded + self.shift)

    def back(self, warped: Floats) -> Floats:
        return warped if self.shift is None else np.exp(warped) - self.shift
