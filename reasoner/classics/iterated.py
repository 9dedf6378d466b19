"""Iterated learning (Griffiths and Kalish, "Language Evolution by Iterated Learning with Bayesian Agents", 2007).

Each generation sees data made by the last one's hypothesis, and adopts a hypothesis of its own. If
it samples from its posterior, the chain ends at the prior. If it takes the most probable, it need not.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components
from scipy.special import gammaln

from likewise.kb.errors import LikewiseError, checked, unknown_name
from likewise.kb.read.options import ReadOptions
from likewise.kb.table import Floats, Ints
from likewise.reasoner.classics.tables import TableSource, columns_of, position
from likewise.reasoner.reuse.blending import boltzmann

Learner = Literal["sampling", "most-probable"]
LEARNERS: tuple[Learner, ...] = ("sampling", "most-probable")

MOST_HYPOTHESES = 200
MOST_DATA = 1_000
MOST_GENERATIONS = 10_000
MOST_CHAINS = 100_000
MOST_TALLY_CELLS = 10_000_000
MOST_DRAWS = 200_000_000


class Generations(NamedTuple):
    """A row for each generation from 0, worked out and simulated, and the row that they tend to.

    A row holds the hypotheses' probabilities, or for a normal world the mean and the standard deviation.
    """

    exact: Floats
    simulated: Floats
    limit: Floats


def _samples(learner: str) -> bool:
    if learner not in LEARNERS:
        raise unknown_name("learner", learner, LEARNERS)
    return learner == "sampling"


def _generator(generations: int, chains: int, width: int, seed: int) -> np.random.Generator:
    checked("number of generations", generations, 1, MOST_GENERATIONS, whole=True)
    checked("number of chains", chains, 1, MOST_CHAINS, whole=True)
    checked("seed", seed, least=0, whole=True)
    if generations * chains * width > MOST_DRAWS:
        raise LikewiseError(f"That takes more than {MOST_DRAWS:,} draws, the limit. Use fewer chains or generations.")
    return np.random.default_rng(seed)


def _distributions(what: str, values: ArrayLike, dimensions: int) -> Floats:
    try:
        shares = np.asarray(values, float)
    except (TypeError, ValueError):
        shares = np.empty(0)
    if shares.ndim != dimensions or not shares.size or not ((shares >= 0) & (shares <= 1)).all():
        raise LikewiseError(f"The {what} must be a {'table' if dimensions > 1 else 'list'} of numbers from 0 to 1.")
    totals = shares.sum(axis=-1, keepdims=True)
    # Thirds written as 0.33 are near enough.
    if (wrong := totals[np.abs(totals - 1) > 0.02]).size:
        raise LikewiseError(f"The {what} has probabilities that sum to {wrong[0]:g}. Make them sum to 1.")
    normalised: Floats = shares / totals
    return normalised


class Discrete:
    """Hypotheses with a prior, each with a row of `likelihood`: its chance of making each kind of datum.

    A generation sees `data` independent data. Hypotheses without `names` are numbered from 1.

    >>> world = Discrete([0.7, 0.3], [[0.8, 0.2], [0.2, 0.8]])
    >>> world.transitions().round(6)[:, 0], world.run(start="2").limit.round(4)
    (array([0.796265, 0.475382]), array([0.7, 0.3]))
    """

    def __init__(self, prior: ArrayLike, likelihood: ArrayLike, data: int = 1, names: Sequence[str] = ()) -> None:
        self.prior, self.likelihood = _distributions("prior", prior, 1), _distributions("likelihood", likelihood, 2)
        self.data, self.names = data, tuple(names) or tuple(str(at + 1) for at in range(len(self.prior)))
        checked("number of hypotheses", len(self.prior), 2, MOST_HYPOTHESES, whole=True)
        checked("number of data", data, 1, MOST_DATA, whole=True)
        if not len(self.prior) == len(self.likelihood) == len(self.names) == len(set(self.names)):
            raise LikewiseError("The hypotheses do not line up. Give each a prior, a likelihood and a name of its own.")
        if not self.prior.all():
            raise LikewiseError("A hypothesis has a prior of 0, so nobody could learn it. Leave it out, or raise it.")
        kinds = self.likelihood.shape[1]
        if comb(data + kinds - 1, data) * (kinds + len(self.prior)) > MOST_TALLY_CELLS:
            raise LikewiseError(f"{data} data of {kinds} kinds can fall in too many ways to add up. Use fewer data.")

    @classmethod
    def noisy(cls, prior: Sequence[float], accuracy: float, data: int = 1) -> Self:
        """Each datum names the hypothesis that made it with chance `accuracy`, and otherwise any other."""
        checked("number of hypotheses", len(prior), 2, MOST_HYPOTHESES, whole=True)
        checked("accuracy", accuracy, 0, 1)
        return cls(prior, np.where(np.eye(len(prior)), accuracy, (1 - accuracy) / (len(prior) - 1)), data)

    def transitions(self, learner: Learner = "sampling") -> Floats:
        """Return T[i, j], the chance that the pupil of someone who holds hypothesis i adopts j."""
        kinds = self.likelihood.shape[1]
        # The order of the data tells nothing, so it is enough to list their tallies, as stars and bars.
        bars = np.array(list(combinations(range(self.data + kinds - 1), kinds - 1)), int)
        tallies = np.diff(bars, prepend=-1, append=self.data + kinds - 1) - 1
        evidence = self._log_likelihoods(tallies)
        possible = np.isfinite(evidence).any(axis=1)
        orders = gammaln(self.data + 1) - gammaln(tallies + 1).sum(axis=1, keepdims=True)
        matrix: Floats = np.exp(evidence + orders)[possible].T @ self._adoptions(evidence[possible], learner)
        return matrix

    def run(
        self, start: str, learner: Learner = "sampling", generations: int = 50, chains: int = 1000, seed: int = 0
    ) -> Generations:
        """Follow chains whose first teacher holds the hypothesis named `start`."""
        size, first = len(self.prior), position("hypothesis", start, self.names)
        generator = _generator(generations, chains, sum(self.likelihood.shape), seed)
        step, held = self.transitions(learner), np.full(chains, first)
        confusable = (self.likelihood > 0) @ (self.likelihood > 0).T
        if (
            _samples(learner)
            and connected_components(step > 0, connection="strong")[0] > connected_components(confusable)[0]
        ):
            raise LikewiseError(
                f"With {self.data} data, a change of hypothesis is too rare to compute. Use fewer data."
            )
        exact, simulated = [np.eye(size)[first]], [np.eye(size)[first]]
        for _ in range(generations):
            tallies = generator.multinomial(self.data, self.likelihood[held])
            held = generator.multinomial(1, self._adoptions(self._log_likelihoods(tallies), learner)).argmax(axis=1)
            exact.append(exact[-1] @ step)
            simulated.append(np.bincount(held, minlength=size) / chains)
        return Generations(np.array(exact), np.array(simulated), _long_run(step)[first])

    def _log_likelihoods(self, tallies: Ints) -> Floats:
        never = self.likelihood == 0
        return np.where((tallies > 0) @ never.T, -np.inf, tallies @ np.log(np.where(never, 1, self.likelihood)).T)

    def _adoptions(self, evidence: Floats, learner: Learner) -> Floats:
        posterior = boltzmann(evidence + np.log(self.prior))
        if _samples(learner):
            return posterior
        tied = np.isclose(posterior, posterior.max(axis=1, keepdims=True), rtol=1e-9, atol=0)
        shares: Floats = tied / tied.sum(axis=1, keepdims=True)
        return shares


def _long_run(step: Floats) -> Floats:
    """Square the matrix until even the least chance that a float can hold has had its effect."""
    for _ in range(-np.finfo(float).minexp):
        step = step @ step
        step /= step.sum(axis=1, keepdims=True)
    return step


@dataclass(frozen=True, slots=True)
class Normal:
    """A number with the prior N(`mean`, `sd`²), learned from `data` readings whose error has the deviation `noise`.

    >>> Normal(mean=0, sd=1, noise=1).run(start=8).exact[:4, 0]
    array([8., 4., 2., 1.])
    """

    mean: float
    sd: float
    noise: float
    data: int = 1

    def __post_init__(self) -> None:
        checked("number of data", self.data, 1, MOST_DATA, whole=True)
        if not (abs(self.mean) < 1e50 and all(1e-50 < spread < 1e50 for spread in (self.sd, self.noise))):
            raise LikewiseError(
                f"The mean is {self.mean:g}, the sd {self.sd:g} and the noise {self.noise:g}. "
                "Give finite numbers, the last two above 0."
            )

    def run(
        self, start: float, learner: Learner = "sampling", generations: int = 50, chains: int = 1000, seed: int = 0
    ) -> Generations:
        """Follow chains whose first teacher believes `start`."""
        if not abs(start) < 1e50:
            raise LikewiseError(f"The start is {start}. Give a finite number.")
        generator = _generator(generations, chains, 2, seed)
        error = self.noise**2 / self.data
        trust, pull = self.sd**2 / (self.sd**2 + error), error / (self.sd**2 + error)
        posterior_variance = trust * error if _samples(learner) else 0.0
        fresh = trust**2 * error + posterior_variance
        held = np.full(chains, float(start))
        mean, variance = float(start), 0.0
        exact, simulated = [(mean, 0.0)], [(mean, 0.0)]
        for _ in range(generations):
            seen = generator.normal(held, error**0.5)
            held = generator.normal(trust * seen + pull * self.mean, posterior_variance**0.5)
            mean, variance = trust * mean + pull * self.mean, trust**2 * variance + fresh
            exact.append((mean, variance**0.5))
            simulated.append((held.mean(), held.std()))
        return Generations(
            np.array(exact), np.array(simulated), np.array([self.mean, (fresh / pull / (1 + trust)) ** 0.5])
        )


def read_world(source: TableSource, data: int = 1, options: ReadOptions | None = None) -> Discrete:
    """Read a row for each hypothesis: its name, a column `prior`, and a column for each kind of datum."""
    with columns_of(source, options) as table:
        prior = table.header("prior")
        kinds = [header for header in table.headers if header not in (table.key, prior)]
        if not kinds or table.key == prior:
            raise LikewiseError("It lacks columns. Give the hypothesis, its prior, then its chance of each datum.")
        numbers = table.numbers([prior, *kinds])
        return Discrete(numbers[:, 0], numbers[:, 1:], data, table.names(table.key))
