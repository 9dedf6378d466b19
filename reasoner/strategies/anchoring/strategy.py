"""Anchoring as a strategy: where a person who believes the default estimate would stop, starting from an anchor."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from likewise.kb.display import shown
from likewise.kb.errors import LikewiseError
from likewise.kb.table import Floats
from likewise.reasoner.analogy import DEFAULT
from likewise.reasoner.estimate.batch import Batch, Predictions
from likewise.reasoner.estimate.inquiry import Inquiry
from likewise.reasoner.estimate.result import Estimate, Finding
from likewise.reasoner.learn.lenders import Lenders
from likewise.reasoner.report.grid import Grid, name_of
from likewise.reasoner.strategies.anchoring.belief import Belief
from likewise.reasoner.strategies.anchoring.chain import COST, MOST_STEPS, SPREAD, Chain, optimal_steps
from likewise.reasoner.strategies.settings import setting
from likewise.reasoner.strategy import Estimator, Strategy, Study

# A range narrower than this share of the value is knowledge, not doubt.
_CERTAIN = 1e-9


@dataclass(frozen=True)
class Anchoring(Strategy):
    """The mean answer of people who adjust from an anchor toward the default estimate, and stop when it pays to."""

    name = "anchoring"

    anchor: float | None = setting(None, "anchor; the best analog's value if not set", "amount")
    cost: float = setting(COST, "cost of a step, in sds of error")
    spread: float = setting(SPREAD, "how far off anchors tend to be, in sds", least=0.1, most=50)
    steps: int | None = setting(None, "steps; as many as pay if not set", "whole", most=MOST_STEPS)

    def learn(self, study: Study) -> "Anchored":
        return Anchored(self, study.learned(DEFAULT))

    @property
    def taken(self) -> int:
        return optimal_steps(self.cost, self.spread) if self.steps is None else self.steps

    def starts(self, belief: Belief, nearest: Floats) -> Floats:
        """Return each anchor in sds from the belief; 0 where there is no anchor, or no doubt."""
        if self.anchor is not None and belief.scale.log and self.anchor <= 0:
            raise LikewiseError(
                f"The anchor is {self.anchor:g}, but this quantity is always positive. Give one above 0."
            )
        anchors = nearest if self.anchor is None else np.full(len(nearest), self.anchor)
        doubtful = (belief.sd > _CERTAIN * np.abs(belief.centre)) & ~np.isnan(anchors)
        return np.where(doubtful, belief.scale.forward(anchors) - belief.centre, 0) / np.where(doubtful, belief.sd, 1)

    def answers(self, belief: Belief, starts: Floats) -> Floats:
        return belief.scale.back(belief.centre + belief.sd * Chain.lasting(self.taken).answers(starts, self.taken))

    def conclude(self, estimate: Estimate) -> Estimate:
        belief, amount, steps = Belief.of(estimate), Grid(estimate).amount, self.taken
        handy = next((each for each in estimate.analogs if each.case and not each.lends), None)
        anchor = handy.value if self.anchor is None and handy else self.anchor
        starts = self.starts(belief, np.array([handy.value if handy else np.nan]))
        value = estimate.value
        figures: dict[str, Any] = {"anchor": anchor, "unanchored": estimate.value, "steps": 0, "pull": 0.0}
        if anchor is None:
            text = "No analog offers an anchor, so nothing pulls this estimate. Give an anchor."
        elif not starts[0]:
            text = f"An anchor of {amount(anchor, True)} has no pull here: it is the answer, or the answer is known."
        else:
            chain, tail = Chain.lasting(steps), (1 - estimate.level) / 2
            value, pull = float(self.answers(belief, starts)[0]), float(chain.answers(starts, steps)[0] / starts[0])
            ends = belief.centre + belief.sd * chain.quantiles(starts[0], steps, np.array([tail, 1 - tail]))
            low, high = belief.scale.back(ends).tolist()
            figures |= {"steps": steps, "pull": pull, "answers": [low, high], "sd": float(belief.sd[0])}
            source = f", as for {name_of(handy.label)}," if self.anchor is None and handy else ""
            text = (
                f"This predicts a person's answer; the unanchored estimate is {amount(estimate.value, True)}. Starting "
                f"from {shown(estimate.attribute, anchor)}{source} and adjusting {steps} times, people stay "
                f"{pull:.0%} of the way toward the anchor, and {100 * estimate.level:g}% of them answer from "
                f"{amount(low)} to {amount(high, True)}."
            )
        pulled = estimate.moved_to(value, "pull of the anchor") if value != estimate.value else estimate
        pulled = replace(pulled, low=min(estimate.low, value), high=max(estimate.high, value), unbiased=estimate)
        # The record of the unanchored method says nothing of this one.
        return super().conclude(replace(pulled, accuracy=None).noting(Finding("anchoring", text, figures)))


@dataclass(frozen=True, eq=False)
class Anchored:
    settings: Anchoring
    unanchored: Estimator

    @property
    def lenders(self) -> Lenders:
        return self.unanchored.lenders

    def predict(self, batch: Batch) -> Predictions:
        found, lenders = self.unanchored.predict(batch), self.lenders
        belief = Belief.around(lenders.scale, found.value, found.low, found.high, batch.level, lenders.calibration)
        value = self.settings.answers(belief, self.settings.starts(belief, found.nearest))
        return found._replace(value=value, low=np.minimum(found.low, value), high=np.maximum(found.high, value))

    def explain(self, inquiry: Inquiry) -> Estimate:
        """The pull comes when the strategy concludes, so that it acts on what the user's rules made of this."""
        return self.unanchored.explain(inquiry)
