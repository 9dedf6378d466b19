"""The best bid, where guessing too high and guessing too low do not cost the same."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from likewise.kb.display import counted, decimals_for, number
from likewise.kb.errors import checked
from likewise.kb.read.typed import typed_number
from likewise.kb.table import Floats
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.explain.figures import Figures
from likewise.reasoner.proof.findings import Finding
from likewise.reasoner.strategies.anchoring.belief import Belief
from likewise.reasoner.strategies.anchoring.sampling import SAMPLES, Gamble

_OUTCOMES = 1_000
_PEOPLE = 4_000
_MOST_SAMPLES = 1_000


@dataclass(frozen=True, slots=True)
class FewSamples:
    """People who imagine only a few outcomes: their mean bid, its mean cost, and what they expect the best to cost."""

    bid: float
    cost: float
    imagined_cost: float


@dataclass(frozen=True, slots=True)
class Bid:
    """The number to give when erring high and erring low do not cost the same. `best_bid` returns one.

    Attributes
    ----------
    value, share : float
        The bid, and the chance that the truth lies below it.
    cost, cost_of_estimate : float
        The expected cost of bidding `value`, and of bidding the estimate itself.
    plain, weighted : FewSamples
        People who imagine `samples` outcomes, drawn by their chance, or by their chance times their cost. Each has
        their mean `bid`, its mean `cost`, and the `imagined_cost` that they expect of the best bid.
    """

    value: float
    too_high: float
    too_low: float
    share: float
    cost: float
    cost_of_estimate: float
    samples: int
    plain: FewSamples
    weighted: FewSamples
    estimate: Estimate = field(repr=False, compare=False)

    def explain(self) -> str:
        """Return the bid and its costs in words."""
        amount = Figures(self.estimate).amount

        def cost(size: float) -> str:
            return number(size, decimals_for(self.cost))

        return (
            f"Best bid: {amount(self.value, True)}, "
            f"if each unit too high costs {number(self.too_high)} and each unit too "
            f"low {number(self.too_low)}. The truth is below it with a chance of {100 * self.share:.4g}%. "
            "Its expected cost "
            f"is {cost(self.cost)}, against {cost(self.cost_of_estimate)} for the estimate. With "
            f"{counted(self.samples, 'imagined outcome')}, weighted by their cost, people would put that cost at "
            f"{cost(self.weighted.imagined_cost)}, bid {amount(self.weighted.bid, True)} on average, and pay "
            f"{cost(self.weighted.cost)}; with plain samples they would bid {amount(self.plain.bid, True)}, and pay "
            f"{cost(self.plain.cost)}."
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the bid, as JSON would hold it."""
        names = "value", "too_high", "too_low", "share", "cost", "cost_of_estimate", "samples"
        return {name: getattr(self, name) for name in names} | {
            "plain": asdict(self.plain),
            "weighted": asdict(self.weighted),
        }

    @property
    def finding(self) -> Finding:
        return Finding("bid", self.explain(), self.to_dict())


def best_bid(estimate: Estimate, too_high: float | str = 1, too_low: float | str = 1, samples: int = SAMPLES) -> Bid:
    """Return the bid with the least expected cost, when erring high and erring low do not cost the same.

    Parameters
    ----------
    estimate : Estimate
        The estimate of the true value.
    too_high, too_low : float or str
        The cost of each unit by which the bid is above the true value, and below it. It may be typed, as in `$1,000`.
    samples : int
        How many outcomes the simulated people imagine; see docs/strategies.md.
    """
    too_high, too_low = _cost("high", too_high, estimate), _cost("low", too_low, estimate)
    samples, estimate = (
        checked("number of samples", samples, 1, _MOST_SAMPLES, whole=True),
        estimate.unbiased or estimate,
    )
    belief, share = Belief.of(estimate), too_low / (too_low + too_high)
    shares = np.r_[share, (np.arange(_OUTCOMES) + 0.5) / _OUTCOMES]
    best, outcomes = np.split(belief.quantiles(shares).clip(*estimate.proof.limits), [1])

    def costs(bids: Floats) -> Floats:
        excess = bids[:, None] - outcomes
        found: Floats = np.where(excess > 0, too_high * excess, -too_low * excess)
        return found

    gamble = Gamble(-costs(best)[0])

    def few(weighted: bool) -> FewSamples:
        drawn, weights = gamble.draws(samples, weighted, _PEOPLE)
        # The outcomes are in order, and a person's best bid is the same quantile of those that they imagined.
        order = drawn.argsort(axis=1)
        below = np.take_along_axis(weights, order, 1).cumsum(axis=1) < share - 1e-12
        bids = outcomes[np.sort(drawn)[np.arange(_PEOPLE), below.sum(axis=1).clip(max=samples - 1)]]
        imagined = -(weights * gamble.utilities[drawn]).sum(axis=1).mean()
        return FewSamples(float(bids.mean()), float(costs(bids).mean()), float(imagined) + 0.0)

    own = float(costs(np.array([estimate.value])).mean())
    cost = 0.0 - gamble.expected
    return Bid(float(best[0]), too_high, too_low, share, cost, own, samples, few(False), few(True), estimate)


def _cost(way: str, said: float | str, estimate: Estimate) -> float:
    name = f"cost of guessing too {way}"
    return float(checked(name, typed_number(name, said, estimate.attribute), 1e-6, 1e9))


def with_bid(
    estimate: Estimate, too_high: float | str | None, too_low: float | str | None, samples: int = SAMPLES
) -> Estimate:
    """Add the best bid to an estimate's findings, if either cost is given. The other is then 1."""
    if too_high is None and too_low is None:
        return estimate
    high, low = (1 if cost is None else cost for cost in (too_high, too_low))
    return replace(estimate, remarks=(best_bid(estimate, high, low, samples).finding,))
