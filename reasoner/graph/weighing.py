"""Learning how much weight each offer deserves beside the others, and beside the table's estimate."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize

from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.estimate.blend import boltzmann

# The order of the signs in a Slate, with the weight that each has before any is learned.
SIGNS = {
    "path error": -2.0,
    "cases reached": 0.2,
    "their spread": -0.5,
    "only one reached": -0.5,
    "repeats of the path": -0.6,
    "two steps": -0.3,
    "another quantity": 0.0,
    "uses of the path": 0.1,
    "spread of many": -0.2,
    "is the table": 1.0,
    "the table's error": -2.0,
}
FIRST = np.array(list(SIGNS.values()))
_DISSENT = np.array([-0.5, 0.0, 0.0])
_PULL = 1.5
_PATH_PULL = 0.3


class Slate(NamedTuple):
    """Target-by-offer arrays, in units of the error of guessing. The last offer is the table's.

    `paths` numbers each offer's path, or is -1. `bolder` is what an offset would add to `values`.
    """

    present: Mask
    values: Floats
    bolder: Floats
    signs: Floats
    paths: Ints

    def take(self, rows: Ints | Mask) -> "Slate":
        return Slate(*(each[rows] for each in self))  # type: ignore[arg-type]


def weighted_median(values: Floats, weights: Floats) -> Floats:
    order = np.argsort(values, axis=1, kind="stable")
    middle = (np.take_along_axis(weights, order, 1).cumsum(axis=1) < 0.5).sum(axis=1, keepdims=True)
    return np.take_along_axis(values, np.take_along_axis(order, middle.clip(max=order.shape[1] - 1), 1), 1)[:, 0]


@dataclass(frozen=True, slots=True, eq=False)
class Weighing:
    """Activations are linear in an offer's signs, its path and, after a first round, its dissent."""

    slopes: Floats
    biases: Floats
    boldness: float
    earlier: "Weighing | None" = None

    def _signs(self, slate: Slate) -> Floats:
        if self.earlier is None:
            return slate.signs
        weights, values = boltzmann(self.earlier.activations(slate)), self.earlier.values(slate)
        dissent = np.abs(values - weighted_median(values, weights)[:, None])
        relative = np.log1p(dissent / (weighted_median(dissent, weights)[:, None] + 0.02))
        return np.dstack([slate.signs, relative, np.log1p(dissent), relative * (slate.paths < 0)])

    def values(self, slate: Slate) -> Floats:
        return slate.values + self.boldness * slate.bolder

    def activations(self, slate: Slate) -> Floats:
        return np.where(slate.present, self._signs(slate) @ self.slopes + self.biases[slate.paths], -np.inf)

    @classmethod
    def of(cls, slate: Slate, truths: Floats, importance: Floats, paths: int) -> "Weighing":
        first = cls(FIRST, np.zeros(paths + 1), 0.3)._tuned(slate, truths, importance)
        return cls(np.r_[first.slopes, _DISSENT], first.biases, first.boldness, first)._tuned(slate, truths, importance)

    def _tuned(self, slate: Slate, truths: Floats, importance: Floats) -> Self:
        signs, width, count = self._signs(slate), len(self.slopes), len(truths)
        anchor = np.r_[np.r_[FIRST, _DISSENT][:width], np.zeros(len(self.biases)), 0.3]
        pull = np.r_[np.full(width, _PULL), np.full(len(self.biases), _PATH_PULL), 3 * _PULL] / count
        usual = np.abs((boltzmann(self.activations(slate)) * self.values(slate)).sum(axis=1) - truths).mean() or 1

        def loss(parameters: Floats) -> tuple[float, Floats]:
            slopes, biases, boldness = parameters[:width], parameters[width:-1], parameters[-1]
            weights = boltzmann(np.where(slate.present, signs @ slopes + biases[slate.paths], -np.inf))
            values = (slate.values + boldness * slate.bolder) / usual
            blended = (weights * values).sum(axis=1)
            misses = blended - truths / usual
            errors = np.sqrt(misses**2 + 0.01)
            pulls = (importance * misses / errors)[:, None] * weights
            by_activation = pulls * (values - blended[:, None])
            gradient = np.r_[
                by_activation.ravel() @ signs.reshape(-1, width),
                np.bincount(slate.paths.ravel() % len(biases), by_activation.ravel(), len(biases)),
                (pulls * slate.bolder).sum() / usual,
            ]
            moved = parameters - anchor
            return float(importance @ errors + pull @ moved**2), gradient + 2 * pull * moved

        bounds = [(-20.0, 20.0)] * (len(anchor) - 1) + [(0.0, 1.0)]
        # Dissent may count against an offer, but never for it.
        bounds[len(FIRST) : width] = [(-20.0, 0.0)] * (width - len(FIRST))
        start = np.r_[self.slopes, self.biases, self.boldness]
        best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 40}).x
        return type(self)(best[:width], best[width:-1], float(best[-1]), self.earlier)
