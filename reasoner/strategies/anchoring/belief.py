"""An estimate as a distribution of what the truth may be."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Self

import numpy as np

from likewise.kb.table import Floats
from likewise.reasoner.curves.scale import Scale
from likewise.reasoner.proof.findings import ErrorShape
from likewise.reasoner.proof.tree import Conclusion

# The normal distribution that stands for a belief has the same range at this level.
_MATCHED_LEVEL = 0.9


@dataclass(frozen=True, eq=False)
class Belief:
    """One or many estimates, on the working scale. `reach` is half the range at `level`.

    Errors are spread as the held-out ones of the `calibration` were, or else normally.
    """

    scale: Scale
    centre: Floats
    reach: Floats
    level: float
    calibration: ErrorShape | None

    @classmethod
    def around(
        cls, scale: Scale, value: Any, low: Any, high: Any, level: float, calibration: ErrorShape | None
    ) -> Self:
        """One end of a range may be cut short by a limit, so the longer side counts."""
        centre, above = scale.forward(value), scale.forward(high)
        below = scale.forward(np.where(scale.holds(low), low, value))
        return cls(scale, centre, np.maximum(above - centre, centre - below), level, calibration)

    @classmethod
    def of(cls, estimate: Conclusion) -> Self:
        value, low, high = np.array([[estimate.value], [estimate.low], [estimate.high]])
        errors = estimate.blend.errors if estimate.blend else None
        return cls.around(Scale(estimate.scale == "log"), value, low, high, estimate.level, errors)

    def _multiple(self, level: float) -> float:
        calibrated = self.calibration and self.calibration.multiple(self.level)
        return self.calibration.multiple(level) if self.calibration and calibrated else _normal_multiple(level)

    @property
    def sd(self) -> Floats:
        return (
            self.reach * self._multiple(_MATCHED_LEVEL) / self._multiple(self.level) / _normal_multiple(_MATCHED_LEVEL)
        )

    def quantiles(self, shares: Floats) -> Floats:
        """Return the values below which the truth of the first estimate lies with these chances."""
        sides = np.array([np.sign(each) * self._multiple(abs(each)) for each in (2 * shares - 1).tolist()])
        return self.scale.back(self.centre[0] + self.reach[0] * sides / self._multiple(self.level))


def _normal_multiple(level: float) -> float:
    return NormalDist().inv_cdf(0.5 + level / 2)
