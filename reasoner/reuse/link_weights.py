"""The weight that each analog along a link deserves beside the others, and beside the estimate by attributes."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy

from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.curves.scale import Scale
from likewise.reasoner.retrieve.links import PRIOR_SLOPES, Scored
from likewise.reasoner.retrieve.neighbourhoods import NONE
from likewise.reasoner.reuse.blending import Blended, boltzmann

# Before any is learned, dissent from the other analogs counts against one, in proportion to the usual dissent.
_PRIOR_DISSENT = np.array([-0.5, 0.0, 0.0])
_PRIOR_OFFSET_SHARE = 0.3
# How many cases it takes to move a slope, and a path's own bias, from its prior.
_PULL = 1.5
_PATH_PULL = 0.3


class Rivals(NamedTuple):
    """What competes for weight, target by rival, in units of the error of guessing.

    The last rival is the estimate by attributes. `paths` numbers each other one's path, and `by_offset`
    is what its value would gain if the path's offset adjusted it, and not its line.
    """

    present: Mask
    values: Floats
    by_offset: Floats
    features: Floats
    paths: Ints

    @classmethod
    def of(
        cls, scored: Scored, chosen: Ints, own: Floats, own_errors: Floats, alone: Mask | bool, guessing: float
    ) -> Self:
        """Lay out the `chosen` ends of paths beside `own`, the estimates by attributes.

        One of those that is `alone`, with no analog behind it, counts only where no path leads anywhere.
        """
        carried, chosen = scored.carried, np.column_stack([chosen, np.full(len(own), NONE)])
        values, by_offset = (
            np.r_[each, 0][chosen] / guessing for each in (carried.by_line, carried.by_offset - carried.by_line)
        )
        present, features = chosen != NONE, np.vstack([scored.features, np.zeros(len(PRIOR_SLOPES))])[chosen]
        present[:, -1], values[:, -1] = ~(alone & present.any(axis=1)), own / guessing
        features[:, -1, -2:] = np.column_stack([np.ones(len(own)), np.log(own_errors / guessing + 0.01)])
        return cls(present, values, by_offset, features, np.r_[carried.position, -1][chosen])

    def take(self, rows: Ints | Mask) -> "Rivals":
        return Rivals._make(each[rows] for each in self)


def weighted_median(values: Floats, weights: Floats) -> Floats:
    order = np.argsort(values, axis=1, kind="stable")
    middle = (np.take_along_axis(weights, order, 1).cumsum(axis=1) < 0.5).sum(axis=1, keepdims=True)
    return np.take_along_axis(values, np.take_along_axis(order, middle.clip(max=order.shape[1] - 1), 1), 1)[:, 0]


@dataclass(frozen=True, slots=True, eq=False)
class LinkWeights:
    """The learned weights of rivals.

    An activation is linear in a rival's features, its path and, after an `earlier` round, its dissent.
    """

    slopes: Floats
    biases: Floats
    offset_share: float
    earlier: "LinkWeights | None" = None

    def _features(self, rivals: Rivals) -> Floats:
        if self.earlier is None:
            return rivals.features
        weights, values = boltzmann(self.earlier.activations(rivals)), self.earlier.values(rivals)
        dissent = np.abs(values - weighted_median(values, weights)[:, None])
        relative = np.log1p(dissent / (weighted_median(dissent, weights)[:, None] + 0.02))
        return np.dstack([rivals.features, relative, np.log1p(dissent), relative * (rivals.paths < 0)])

    def values(self, rivals: Rivals) -> Floats:
        return rivals.values + self.offset_share * rivals.by_offset

    def activations(self, rivals: Rivals) -> Floats:
        return np.where(rivals.present, self._features(rivals) @ self.slopes + self.biases[rivals.paths], -np.inf)

    def blend(self, rivals: Rivals, guessing: float, scale: Scale) -> Blended:
        activations = self.activations(rivals)
        weights, values = boltzmann(activations), scale.within(self.values(rivals) * guessing)
        value = (weights * values).sum(axis=1)
        errors = np.exp(np.where(rivals.paths < 0, rivals.features[:, :, -1], rivals.features[:, :, 0]))
        # Flatter weights here: one trusted path does not show that the others agree.
        disagreement = (boltzmann(activations / 2) * np.abs(values - value[:, None])).sum(axis=1)
        # The paths' errors take the place of a mismatch, scaled to its usual size.
        return Blended(
            weights, values, value, disagreement, 3 * (weights * errors).sum(axis=1), *np.zeros((3, len(value)))
        )

    @classmethod
    def prior(cls, paths: int) -> Self:
        return cls(PRIOR_SLOPES, np.zeros(paths + 1), _PRIOR_OFFSET_SHARE)

    def with_dissent(self) -> "LinkWeights":
        """Return the weights of a second round, in which dissent from this one's median counts."""
        return LinkWeights(np.r_[self.slopes, _PRIOR_DISSENT], self.biases, self.offset_share, self)

    def dissent(self, rivals: Rivals) -> Floats:
        """Return what dissent takes from each rival's activation."""
        plain = len(PRIOR_SLOPES)
        costs: Floats = 0.0 - self._features(rivals)[:, :, plain:] @ self.slopes[plain:]
        return costs

    def tuned(self, rivals: Rivals, truths: Floats, importance: Floats) -> Self:
        """Return the weights that lower the error on these targets, staying near the prior unless they insist."""
        features, width, count = self._features(rivals), len(self.slopes), len(truths)
        anchor = np.r_[np.r_[PRIOR_SLOPES, _PRIOR_DISSENT][:width], np.zeros(len(self.biases)), _PRIOR_OFFSET_SHARE]
        pull = np.r_[np.full(width, _PULL), np.full(len(self.biases), _PATH_PULL), 3 * _PULL] / count
        usual = np.abs((boltzmann(self.activations(rivals)) * self.values(rivals)).sum(axis=1) - truths).mean() or 1

        def loss(parameters: Floats) -> tuple[float, Floats]:
            slopes, biases, offset_share = parameters[:width], parameters[width:-1], parameters[-1]
            weights = boltzmann(np.where(rivals.present, features @ slopes + biases[rivals.paths], -np.inf))
            values = (rivals.values + offset_share * rivals.by_offset) / usual
            blended = (weights * values).sum(axis=1)
            misses = blended - truths / usual
            errors = np.sqrt(misses**2 + 0.01)
            pulls = (importance * misses / errors)[:, None] * weights
            by_activation = pulls * (values - blended[:, None])
            gradient = np.r_[
                by_activation.ravel() @ features.reshape(-1, width),
                np.bincount(rivals.paths.ravel() % len(biases), by_activation.ravel(), len(biases)),
                (pulls * rivals.by_offset).sum() / usual,
            ]
            moved = parameters - anchor
            return float(importance @ errors + pull @ moved**2), gradient + 2 * pull * moved

        bounds = [(-20.0, 20.0)] * (len(anchor) - 1) + [(0.0, 1.0)]
        # Dissent may count against a rival, but never for it.
        bounds[len(PRIOR_SLOPES) : width] = [(-20.0, 0.0)] * (width - len(PRIOR_SLOPES))
        start = np.r_[self.slopes, self.biases, self.offset_share]
        best = scipy.optimize.minimize(
            loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 40}
        ).x
        return type(self)(best[:width], best[width:-1], float(best[-1]), self.earlier)
