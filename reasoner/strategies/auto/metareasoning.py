"""Choosing a strategy by its value of computation: expected reward, less the worth of the expected time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from likewise.kb.errors import LikewiseError, checked, unknown_name
from likewise.kb.table import Floats


class Prospect(NamedTuple):
    """The `reward`, `time` and `value` expected of one strategy, for one problem or for each of several."""

    reward: Any
    time: Any
    value: Any


class _Regression(NamedTuple):
    """A normal posterior over weights."""

    mean: Floats
    covariance: Floats

    @classmethod
    def linear(cls, features: Floats, outcomes: Floats, ridge: float) -> "_Regression":
        spread = np.linalg.pinv(features.T @ features + ridge * np.eye(features.shape[1]), hermitian=True)
        mean = spread @ (features.T @ outcomes)
        spare = len(outcomes) - features.shape[1]
        # Until there are runs to spare, the residuals say nothing, and the outcomes' own size stands in.
        noise = ((outcomes - features @ mean) ** 2).sum() / spare if spare > 0 else (outcomes**2).sum()
        return cls(mean, noise * spread)

    @classmethod
    def logistic(cls, features: Floats, outcomes: Floats, ridge: float) -> "_Regression":
        """Laplace's approximation."""
        from scipy.optimize import minimize

        def surprise(weights: Floats) -> tuple[float, Floats]:
            odds = features @ weights
            loss = (np.logaddexp(0, odds) - outcomes * odds).sum() + ridge * weights @ weights / 2
            return float(loss), features.T @ (expit(odds) - outcomes) + ridge * weights

        mean = minimize(surprise, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
        chances = expit(features @ mean)
        curvature = (features.T * chances * (1 - chances)) @ features + ridge * np.eye(len(mean))
        return cls(mean, np.asarray(np.linalg.pinv(curvature, hermitian=True), float))


class Metareasoner:
    """Learns each strategy's reward and time from the features of problems, by Bayesian regression.

    Parameters
    ----------
    price : float
        The reward that one unit of time is worth.
    binary : bool
        Whether a reward is only right (1) or wrong (0).

    Examples
    --------
    >>> chooser = Metareasoner(["count", "guess"], price=0.01)
    >>> for size in (5, 50, 200):
    ...     chooser.record("count", [1, size], reward=1, time=size)
    ...     chooser.record("guess", [1, size], reward=0.5, time=1)
    >>> chooser.choose([1, 10]), chooser.choose([1, 100])
    ('count', 'guess')
    """

    def __init__(
        self, strategies: Sequence[str], price: float = 1, ridge: float = 0.001, binary: bool = False, seed: int = 0
    ) -> None:
        if not strategies:
            raise LikewiseError("There are no strategies to choose from. Name at least one.")
        self.price, self.ridge = checked("price", price, least=0), checked("ridge", ridge, least=1e-12)
        self.binary, self._generator = binary, np.random.default_rng(checked("seed", seed, least=0, whole=True))
        self._runs: dict[str, list[Floats]] = {name: [] for name in strategies}
        self._models: dict[str, tuple[_Regression, _Regression]] = {}
        self._width: int | None = None

    def _features(self, features: Any) -> Floats:
        try:
            found = np.array(features, float, ndmin=1)
        except (TypeError, ValueError):
            found = np.array([np.nan])
        if not np.isfinite(found).all() or found.shape[-1] != (self._width or found.shape[-1] or None):
            raise LikewiseError("A problem's features must be finite numbers, and as many for every problem.")
        self._width = found.shape[-1]
        return found

    def record(self, strategy: str, features: Any, reward: float, time: float) -> None:
        """Learn from one run of a strategy on a problem that has these features."""
        if strategy not in self._runs:
            raise unknown_name("strategy", strategy, self._runs)
        reward = checked("reward", reward, 0, 1) if self.binary else checked("reward", reward)
        self._runs[strategy].append(np.r_[self._features(features), reward, checked("time", time, least=0)])
        self._models.pop(strategy, None)

    def prospects(self, features: Any, explore: bool = False) -> dict[str, Prospect]:
        """Return what is expected of each strategy. To `explore`, weights are drawn from their posterior."""
        features, found = self._features(features), {}
        for name, runs in self._runs.items():
            if name not in self._models:
                seen = np.array(runs).reshape(-1, features.shape[-1] + 2)
                rewards = _Regression.logistic if self.binary else _Regression.linear
                self._models[name] = (
                    rewards(seen[:, :-2], seen[:, -2], self.ridge),
                    _Regression.linear(seen[:, :-2], seen[:, -1], self.ridge),
                )
            reward, time = (
                features @ (self._generator.multivariate_normal(*each, check_valid="ignore") if explore else each.mean)
                for each in self._models[name]
            )
            reward = expit(reward) if self.binary else reward
            found[name] = Prospect(reward, time, reward - self.price * time)
        return found

    def choose(self, features: Any, explore: bool = False) -> str:
        """Return the strategy of greatest value. To `explore`, each is first run once for every feature."""
        width, rarest = self._features(features).shape[-1], min(self._runs, key=lambda name: len(self._runs[name]))
        if explore and len(self._runs[rarest]) < width:
            return rarest
        prospects = self.prospects(features, explore)
        return max(prospects, key=lambda name: prospects[name].value)
