"""The shape of a model's errors, with their signs, from which each estimate gets its distribution."""

import numpy as np
import scipy

from likewise.kb.table import Floats
from likewise.reasoner.proof.spread import SHARES
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.reuse.calibration import Calibration

# It takes so many cases for their own lopsidedness to count as much as the range's even shape.
_EVEN_CASES = 40
# The upper tail begins at this share, and may be stretched by a factor within these bounds.
_TAIL, _STRETCHES = 0.95, (0.1, 8.0)
_WELL_BEYOND = 1.25


def error_shape(
    calibration: Calibration, known: KnownCases, estimates: Floats, expected: Floats, truths: Floats
) -> Floats:
    """Return the error at each of `SHARES`, in multiples of the one to expect. All are on the working scale.

    Half lie on each side of the estimate. The upper tail is stretched or drawn in until the means of the held-out
    cases add up to their true total, since a sum depends on a tail that a few hundred cases show only roughly.
    """
    outward = np.abs(2 * SHARES - 1)
    even: Floats = np.sign(SHARES - 0.5) * np.array([calibration.multiple(share) for share in outward.tolist()])
    scores = (truths - estimates)[expected > 0] / expected[expected > 0]
    if not (scores < 0).any() or not (scores > 0).any():
        return even
    below, above = (np.quantile(np.r_[0, side], outward) for side in (-scores[scores < 0], scores[scores > 0]))
    trust = len(scores) / (len(scores) + _EVEN_CASES)
    shape = trust * np.where(SHARES < 0.5, -below, above) + (1 - trust) * even
    tail, total = np.maximum(0, shape - np.interp(_TAIL, SHARES, shape)), known.scale.back(truths).sum()

    def total_of(errors: Floats) -> float:
        return float(outcomes(errors, known, estimates, expected).sum()) / len(SHARES)

    moving = tail > 0
    unmoved = total_of(shape[~moving])

    def excess(stretch: float) -> float:
        return float(unmoved + total_of((shape + (stretch - 1) * tail)[moving]) - total)

    least, most = _STRETCHES
    stretch = (
        least
        if excess(least) >= 0
        else most
        if excess(most) <= 0
        else scipy.optimize.brentq(excess, least, most, xtol=0.01)
    )
    stretched: Floats = shape + trust * (stretch - 1) * tail
    return stretched


def outcomes(shape: Floats, known: KnownCases, centres: Floats, expected: Floats) -> Floats:
    """Return target by share: the values that each estimate makes likely, in the quantity's own unit.

    Factors compound without limit, so well beyond both the estimate and all known values they count only by their
    logarithm. Otherwise the tail of one unsure target would outweigh a whole portfolio.
    """
    scale, working = known.scale, centres[:, None] + expected[:, None] * shape
    if scale.log:
        ceiling = np.maximum(centres, known.working.max())[:, None] + np.log(_WELL_BEYOND)
        working = np.minimum(working, ceiling) + np.log1p(np.maximum(0, working - ceiling))
    return scale.back(working).clip(*scale.limits)
