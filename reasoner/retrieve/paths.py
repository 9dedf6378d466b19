"""What each path is worth: how to adjust a value that comes along it, and how far to trust it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.retrieve.neighbourhoods import PathEnds

# Each path starts as if it had been tried this often, and had erred as much as guessing.
_PRIOR_USES = 2.0


class Carried(NamedTuple):
    """What paths carry: each end's value by its path's line and by its offset alone, with the path's record."""

    by_line: Floats
    by_offset: Floats
    error: Floats
    against_guessing: Floats
    uses: Floats
    position: Ints


def repeats(ends: PathEnds) -> Floats:
    """Return, for each end, how many its target has along the same path."""
    paths = np.unique(ends.path, return_inverse=True)[1]
    _, inverse, counts = np.unique(
        paths * (ends.target.max(initial=0) + 1) + ends.target, return_inverse=True, return_counts=True
    )
    return counts[inverse].astype(float)


@dataclass(frozen=True, slots=True, eq=False)
class Paths:
    """A robust line for each path.

    `errors` are shares of the usual error of guessing the median. `against_guessing` is less where a path is
    taken by cases that are harder to guess, as mountains are among all things with an elevation.
    """

    keys: Ints
    centres: Floats
    levels: Floats
    slopes: Floats
    offsets: Floats
    errors: Floats
    against_guessing: Floats
    uses: Floats

    @classmethod
    def of(cls, ends: PathEnds, shares: Floats, truths: Floats, alike: Mask, guessing: float) -> Self:
        """Fit the lines. `shares` make each case count once; `alike` marks sources on the quantity's own scale."""
        keys, first, path = np.unique(ends.path, return_index=True, return_inverse=True)
        x, y, prior = ends.value, truths[ends.target], alike[ends.source[first]].astype(float)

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
            slopes = np.where(ends.source[first] == 0, slopes.clip(0, 1.5), slopes)
            misses = np.abs(dy - slopes[path] * dx)
            weights = shares / np.maximum(misses, 0.05 * guessing)
            offsets = mean(y - x, offset_weights)
            offset_weights = shares / np.maximum(np.abs(y - x - offsets[path]), 0.02 * guessing)
        errors = (np.bincount(path, shares * misses, len(keys)) / guessing + _PRIOR_USES) / np.maximum(uses, 1)
        hardness = np.maximum(1, mean(np.abs(y - np.median(truths)), shares) / guessing)
        offsets = np.where(prior == 1, offsets, np.nan)
        return cls(keys, centres, levels, slopes, offsets, errors, errors / hardness, uses.astype(float).round(6))

    def carried(self, ends: PathEnds, bounds: tuple[float, float]) -> Carried:
        """A path that no known case has taken has no uses."""
        if not len(self.keys):
            nothing = np.zeros(len(ends.value))
            return Carried(nothing, nothing, nothing + 1, nothing + 1, nothing, nothing.astype(np.intp))
        at = np.searchsorted(self.keys, ends.path).clip(max=len(self.keys) - 1)
        by_line = self.levels[at] + self.slopes[at] * (ends.value - self.centres[at])
        by_offset = np.where(np.isnan(self.offsets[at]), by_line, ends.value + self.offsets[at])
        uses = np.where(self.keys[at] == ends.path, self.uses[at], 0)
        return Carried(
            by_line.clip(*bounds), by_offset.clip(*bounds), self.errors[at], self.against_guessing[at], uses, at
        )
