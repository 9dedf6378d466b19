"""The distribution of an estimate, held as the values at evenly spaced shares."""

from dataclasses import dataclass
from math import inf
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import scipy

from likewise.kb.errors import checked
from likewise.kb.table import Floats, Ints


def even_shares(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count


PERCENTILES = (5, 10, 20, 50, 80, 90, 95)
# An odd number, so that the median is among them.
SHARES = even_shares(401)
# A typed range has exact tails, which take more to follow.
_FINE_SHARES = even_shares(20_001)
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True, eq=False)
class Spread:
    """Equally likely values, in order.

    >>> spread = Spread.through(10, 20, 40, level=0.9)
    >>> round(spread.at(0.95), 2), round(spread.mean, 1)
    (40.0, 21.9)
    """

    values: Floats

    @classmethod
    def through(
        cls, low: float, value: float, high: float, level: float, limits: tuple[float, float] = (-inf, inf)
    ) -> Self:
        """Return the one with this median and range: normal on each side, or log-normal if the range is positive."""
        if low == high:
            return cls(np.array([value], float))
        ends = np.array([low, value, high], float)
        least, middle, most = np.log(ends) if low > 0 else ends
        steps = scipy.special.ndtri(_FINE_SHARES) / NormalDist().inv_cdf(0.5 + level / 2)
        values = middle + steps * np.where(steps < 0, middle - least, most - middle)
        return cls((np.exp(values.clip(max=700)) if low > 0 else values).clip(*limits))

    @property
    def mean(self) -> float:
        return float(self.values.mean())

    def at(self, share: float) -> float:
        """Return the value that this share of the outcomes do not exceed."""
        return float(self.at_each(np.array(share)))

    def at_each(self, shares: Floats) -> Floats:
        found: Floats = np.interp(shares, even_shares(len(self.values)), self.values)
        return found

    def share_below(self, value: float) -> float:
        below, up_to = (np.searchsorted(self.values, value, side) for side in ("left", "right"))
        return float(below + up_to) / 2 / len(self.values)


class Distributed:
    """What is read off the `spread` of an answer."""

    if TYPE_CHECKING:  # One answer holds it, and another works it out.

        @property
        def spread(self) -> Spread: ...

    @property
    def mean(self) -> float:
        """The expected value. Add means, not values: a value is a median, and medians of skewed costs sum too low."""
        return self.spread.mean

    def percentile(self, percent: float) -> float:
        """Return the value that the truth stays under with a chance of `percent` in 100. P80 is `percentile(80)`."""
        return self.spread.at(checked("percentile", percent, 0, 100) / 100)

    @property
    def percentiles(self) -> dict[str, float]:
        """The usual percentiles, under keys such as "80"."""
        return {str(each): self.percentile(each) for each in PERCENTILES}


class Misses(NamedTuple):
    """How far a law misses the known cases when its terms are right: as factors, or else as amounts."""

    spread: Spread
    multiplying: bool

    @classmethod
    def of(cls, truths: Floats, results: Floats) -> "Misses":
        multiplying = bool(min(truths.min(), results.min()) > 0)
        misses = np.sort(truths / results if multiplying else truths - results)
        # So placed, a range holds one more such case with the chance asked for.
        return cls(Spread(np.interp(SHARES * (len(misses) + 1), np.arange(len(misses)) + 1, misses)), multiplying)

    def drawn(self, count: int) -> Floats:
        """Return so many, in steps that pair them evenly with any other draws."""
        return self.spread.at_each((np.arange(count) + 0.5) * _GOLDEN % 1)

    def applied(self, values: Floats, misses: Floats) -> Floats:
        return values * misses if self.multiplying else values + misses


class Residuals(NamedTuple):
    """How a model erred on known cases that were held out, by their `rows` among a library's `cases`."""

    cases: tuple[str, ...]
    rows: Ints
    scores: Floats


class Driver(NamedTuple):
    """What a formula comes to with one uncertain term at each end of its range, and all others at their values."""

    name: str
    at_low: float
    at_high: float

    @property
    def swing(self) -> float:
        return abs(self.at_high - self.at_low)


class Correlation(NamedTuple):
    """How far two terms err together: as `stated`, or else as they did on the known cases."""

    one: str
    other: str
    coefficient: float
    stated: bool
