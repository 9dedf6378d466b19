"""Adjustment from an anchor as Metropolis–Hastings, and when to stop (Lieder, Griffiths and Goodman, 2012)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from statistics import NormalDist
from typing import Any

import numpy as np
import scipy
from scipy.sparse import diags_array

from likewise.kb.errors import ABOVE_ZERO, checked
from likewise.kb.table import Floats

MOST_STEPS = 200
COST = 0.1
# With this spread three steps pay, and three give the mean anchoring index that Jacowitz and Kahneman measured.
SPREAD = 2.3

_POINTS_A_STRIDE = 20
_LONGEST_STRIDE = 6


def adjust(
    log_belief: Callable[[Floats], Floats], anchor: float, steps: int, stride: float, chains: int = 1000, seed: int = 0
) -> Floats:
    """Simulate people who hold any belief, and return each one's last state. `stride` is the sd of a proposal."""
    generator, stride = np.random.default_rng(checked("seed", seed, least=0, whole=True)), checked("stride", stride, 0)
    states = np.full(checked("number of chains", chains, 1, 1e7, whole=True), checked("anchor", anchor))
    for _ in range(checked("number of steps", steps, 0, 1e6, whole=True)):
        proposed = states + generator.normal(0, stride, len(states))
        accepted = log_belief(proposed) + generator.exponential(size=len(states)) > log_belief(states)
        states = np.where(accepted, proposed, states)
    return states


@dataclass(frozen=True, eq=False)
class Chain:
    """The same process, exactly, on a grid, for a normal belief. Positions count its sds from its mean."""

    grid: Floats
    transitions: Any

    @staticmethod
    @lru_cache(8)
    def within(reach: float, stride: float = 1) -> "Chain":
        spacing = min(stride, 1) / _POINTS_A_STRIDE
        grid = spacing * np.arange(-np.ceil(reach / spacing), np.ceil(reach / spacing) + 1)
        longest = min(len(grid) - 1, round(_LONGEST_STRIDE * stride / spacing))
        jumps = [jump for jump in range(-longest, longest + 1) if jump]

        def chances(jump: int) -> Floats:
            start, end = (grid[:-jump], grid[jump:]) if jump > 0 else (grid[-jump:], grid[:jump])
            accepted: Floats = np.exp(np.minimum(0, (start**2 - end**2) / 2))
            return accepted * spacing * NormalDist(0, stride).pdf(jump * spacing)

        diagonals: Any = [chances(jump) for jump in jumps]
        moves = diags_array(diagonals, offsets=jumps, format="csr")
        return Chain(grid, moves + diags_array(1 - moves.sum(axis=1)))

    @staticmethod
    def lasting(steps: int, stride: float = 1) -> "Chain":
        """So wide that from beyond it, a chain only drifts inward at a steady rate."""
        return Chain.within(20 + steps * stride, stride)

    def expected(self, values: Floats) -> Iterator[Floats]:
        """Yield, for 0, 1, 2… steps and each starting point, the mean of `values` where the chain is then."""
        while True:
            yield values
            values = self.transitions @ values

    @property
    def errors(self) -> Floats:
        """The mean distance from each point to the truth."""
        balance = scipy.special.erf(self.grid / 2**0.5)
        errors: Floats = self.grid * balance + (2 / np.pi) ** 0.5 * np.exp(-(self.grid**2) / 2)
        return errors

    def answers(self, anchors: Any, steps: int) -> Floats:
        """Return the mean answer from each anchor."""
        moved = next(islice(self.expected(self.grid), steps, None)) - self.grid
        answers: Floats = anchors + np.interp(anchors, self.grid, moved)
        return answers

    def quantiles(self, anchor: float, steps: int, shares: Floats) -> Floats:
        start = int(np.abs(self.grid - np.clip(anchor, self.grid[0], self.grid[-1])).argmin())
        chances = (np.arange(len(self.grid)) == start).astype(float)
        for _ in range(steps):
            chances = chances @ self.transitions
        found = np.searchsorted(np.cumsum(chances), shares).clip(max=len(self.grid) - 1)
        quantiles: Floats = self.grid[found] - self.grid[start] + anchor
        return quantiles


@dataclass(frozen=True, eq=False)
class Course:
    """The `bias` and the mean absolute `error` after 0, 1, 2… steps, as arrays. `course` returns one."""

    bias: Floats
    error: Floats

    def best(self, cost: float) -> int:
        """Return the steps worth taking, if one costs as much as an error of `cost`."""
        return int((self.error + checked("cost", cost, least=0) * np.arange(len(self.error))).argmin())


def course(anchor: float, mean: float = 0, sd: float = 1, stride: float | None = None) -> Course:
    """Follow the adjustment from an anchor toward a normal belief. A proposal's sd is `stride`, or the belief's.

    >>> found = course(anchor=3)
    >>> found.bias[[0, 5, 10]].round(2), found.best(cost=0.1)
    (array([3.  , 1.36, 0.5 ]), 7)
    """
    sd = checked("sd", sd, least=ABOVE_ZERO)
    start = checked(
        "distance of the anchor, in sds,", (checked("anchor", anchor) - checked("mean", mean)) / sd, -200, 200
    )
    stride = checked("stride, in sds,", 1 if stride is None else checked("stride", stride) / sd, 0.1, 10)
    chain = Chain.within(abs(start) + 8, stride)
    bias, error = (
        sd * np.array([np.interp(start, chain.grid, each) for each in islice(chain.expected(values), MOST_STEPS + 1)])
        for values in (chain.grid, chain.errors)
    )
    return Course(bias, error)


@lru_cache(16)
def optimal_steps(cost: float = COST, spread: float = SPREAD) -> int:
    """Return the steps worth taking for one who cannot tell how far off an anchor is.

    Anchors are expected to lie `spread` sds from the belief's mean, normally. `cost` is in sds a step.
    """
    spread = checked("spread of anchors", spread, 0.1, 50)
    chain = Chain.within(8 + 4 * spread)
    chances = np.exp(-((chain.grid / spread) ** 2) / 2)
    errors = [np.average(each, weights=chances) for each in islice(chain.expected(chain.errors), MOST_STEPS + 1)]
    return Course(np.zeros(len(errors)), np.array(errors)).best(cost)


def anchoring_index(low: float, high: float, median: float, steps: int) -> float:
    """Predict Jacowitz and Kahneman's index: the gap between the median answers, over that between the anchors.

    As in their learner, the anchors are the 15th and 85th percentiles of answers whose `median` is given.
    """
    low, steps = checked("low anchor", low), checked("number of steps", steps, 0, MOST_STEPS, whole=True)
    gap = checked("gap from the low anchor to the high one", checked("high anchor", high) - low, least=ABOVE_ZERO)
    sd = gap / (2 * NormalDist().inv_cdf(0.85))
    below, above = (
        Chain.lasting(steps).quantiles((anchor - checked("median", median)) / sd, steps, np.array([0.5]))[0]
        for anchor in (low, high)
    )
    return float((above - below) * sd / gap)
