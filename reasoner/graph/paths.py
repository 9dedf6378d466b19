"""What each path is worth: how to adjust a value that comes along it, and how far to trust it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.graph.offers import Offers

_PRIOR_USES = 2.0


class Adjusted(NamedTuple):
    """For each offer: the value by its path's fitted line, by its offset alone, and the path's record."""

    by_line: Floats
    by_offset: Floats
    error: Floats
    uses: Floats
    position: Ints

    @property
    def licensed(self) -> Mask:
        """The rule of links.pl: a path must have been tried, and not have done much worse than guessing."""
        return (self.uses >= 3) & (self.error < 1.25)


def repeats(offers: Offers) -> Floats:
    """Return, for each offer, how many its target gets along the same path."""
    paths = np.unique(offers.path, return_inverse=True)[1]
    _, inverse, counts = np.unique(
        paths * (offers.target.max(initial=0) + 1) + offers.target, return_inverse=True, return_counts=True
    )
    return counts[inverse].astype(float)


@dataclass(frozen=True, slots=True, eq=False)
class Paths:
    """A robust line for each path. `errors` are shares of the error of guessing the median."""

    keys: Ints
    centres: Floats
    levels: Floats
    slopes: Floats
    offsets: Floats
    errors: Floats
    uses: Floats

    @classmethod
    def of(cls, offers: Offers, shares: Floats, truths: Floats, alike: Mask, guessing: float) -> Self:
        """Fit the lines. `shares` make each case count once; `alike` marks sources on the quantity's own scale."""
        keys, first, path = np.unique(offers.path, return_index=True, return_inverse=True)
        x, y, prior = offers.value, truths[offers.target], alike[offers.source[first]].astype(float)

        def mean(values: Floats, weights: Floats) -> Floats:
            return np.bincount(path, weights * values, len(keys)) / np.bincount(path, weights, len(keys))

        uses, weights, offset_weights = np.bincount(path, shares, len(keys)), shares, shares
        for _ in range(6):
            centres, levels = mean(x, weights), mean(y, weights)
            dx, dy = x - centres[path], y - levels[path]
            variance = mean(dx * dx, weights)
            fitted = np.where(
                variance > 1e-12 * (1 + centres**2), mean(dx * dy, weights) / np.maximum(variance, 1e-300), prior
            )
            slopes = (uses * fitted + _PRIOR_USES * prior * (fitted < 1.5)) / (uses + _PRIOR_USES)
            # A group's middle moves away from a case that is left out of it; a falling line would read that.
            slopes = np.where(offers.source[first] == 0, slopes.clip(0, 1.5), slopes)
            misses = np.abs(dy - slopes[path] * dx)
            weights = shares / np.maximum(misses, 0.05 * guessing)
            offsets = mean(y - x, offset_weights)
            offset_weights = shares / np.maximum(np.abs(y - x - offsets[path]), 0.02 * guessing)
        errors = (np.bincount(path, shares * misses, len(keys)) / guessing + _PRIOR_USES) / np.maximum(uses, 1)
        return cls(
            keys, centres, levels, slopes, np.where(prior == 1, offsets, np.nan), errors, uses.astype(float).round(6)
        )

    def adjusted(self, offers: Offers, bounds: tuple[float, float]) -> Adjusted:
        """A path that no known case has taken has no uses."""
        if not len(self.keys):
            nothing = np.zeros(len(offers.value))
            return Adjusted(nothing, nothing, nothing + 1, nothing, nothing.astype(np.intp))
        at = np.searchsorted(self.keys, offers.path).clip(max=len(self.keys) - 1)
        by_line = self.levels[at] + self.slopes[at] * (offers.value - self.centres[at])
        by_offset = np.where(np.isnan(self.offsets[at]), by_line, offers.value + self.offsets[at])
        uses = np.where(self.keys[at] == offers.path, self.uses[at], 0)
        return Adjusted(by_line.clip(*bounds), by_offset.clip(*bounds), self.errors[at], uses, at)
