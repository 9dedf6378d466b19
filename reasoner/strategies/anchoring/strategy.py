"""Anchoring as a strategy: where a person who believes the default estimate would stop, starting from an anchor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from likewise.kb.cautions import advising
from likewise.kb.display import counted, shown
from likewise.kb.errors import LikewiseError
from likewise.kb.table import Floats, Table
from likewise.reasoner.batch.batch import Batch, Predictions
from likewise.reasoner.explain.figures import Figures
from likewise.reasoner.learn.default import DEFAULT
from likewise.reasoner.learn.strategy import Learner, Strategy
from likewise.reasoner.model.model import Model
from likewise.reasoner.proof.findings import Finding
from likewise.reasoner.proof.tree import Anchored, Conclusion
from likewise.reasoner.proof.wording import name_of
from likewise.reasoner.retrieve.candidates import Licensed, Search
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.probe import Probe
from likewise.reasoner.reuse.solution import Adaptation
from likewise.reasoner.reuse.track_record import TrackRecord
from likewise.reasoner.strategies.anchoring.belief import Belief
from likewise.reasoner.strategies.anchoring.chain import COST, MOST_STEPS, SPREAD, Chain, optimal_steps
from likewise.reasoner.strategies.settings import setting

# A range narrower than this share of the value is knowledge, not uncertainty.
_CERTAIN = 1e-9


@dataclass(frozen=True)
class Anchoring(Strategy):
    """The mean answer of people who adjust from an anchor toward the default estimate, and stop when it pays to."""

    name = "anchoring"

    anchor: float | None = setting(None, "anchor; the best analog's value if not set", "amount")
    cost: float = setting(COST, "cost of a step, in sds of error")
    spread: float = setting(SPREAD, "how far off anchors tend to be, in sds", least=0.1, most=50)
    steps: int | None = setting(None, "steps; as many as pay if not set", "whole", most=MOST_STEPS)

    def learn(self, learner: Learner) -> "AnchoringModel":
        return self.around(learner.model(DEFAULT))

    def around(self, default: Model) -> "AnchoringModel":
        return AnchoringModel(self, default)

    @property
    def taken(self) -> int:
        return optimal_steps(self.cost, self.spread) if self.steps is None else self.steps

    def starts(self, belief: Belief, nearest: Floats) -> Floats:
        """Return each anchor in sds from the belief; 0 where there is no anchor, or no uncertainty."""
        if self.anchor is not None and belief.scale.log and self.anchor <= 0:
            raise LikewiseError(
                f"The anchor is {self.anchor:g}, but this quantity is always positive. Give one above 0."
            )
        anchors = nearest if self.anchor is None else np.full(len(nearest), self.anchor)
        uncertain = (belief.sd > _CERTAIN * np.abs(belief.centre)) & ~np.isnan(anchors)
        return np.where(uncertain, belief.scale.forward(anchors) - belief.centre, 0) / np.where(uncertain, belief.sd, 1)

    def answers(self, belief: Belief, starts: Floats) -> Floats:
        return belief.scale.back(belief.centre + belief.sd * Chain.lasting(self.taken).answers(starts, self.taken))

    def revise(self, conclusion: Conclusion) -> Anchored:
        belief, amount, steps = Belief.of(conclusion), Figures(conclusion).amount, self.taken
        handy = next((each for each in conclusion.analogs if each.case and not each.quantity), None)
        anchor = handy.value if self.anchor is None and handy else self.anchor
        starts = self.starts(belief, np.array([handy.value if handy else np.nan]))
        value = conclusion.value
        figures: dict[str, Any] = {"anchor": anchor, "unanchored": conclusion.value, "steps": 0, "pull": 0.0}
        if anchor is None:
            text: str = advising("No analog gives an anchor, so nothing pulls this estimate.", "Give an anchor.")
        elif not starts[0]:
            text = f"An anchor of {amount(anchor, True)} has no pull here: it is the answer, or the answer is known."
        else:
            chain, tail = Chain.lasting(steps), (1 - conclusion.level) / 2
            value, pull = float(self.answers(belief, starts)[0]), float(chain.answers(starts, steps)[0] / starts[0])
            value = float(np.clip(value, *conclusion.proof.limits))
            ends = belief.centre + belief.sd * chain.quantiles(starts[0], steps, np.array([tail, 1 - tail]))
            low, high = belief.scale.back(ends).clip(*conclusion.proof.limits).tolist()
            figures |= {"steps": steps, "pull": pull, "answers": [low, high], "sd": float(belief.sd[0])}
            source = f", as for {name_of(handy.label)}," if self.anchor is None and handy else ""
            text = (
                f"This predicts a person's answer; the unanchored estimate is {amount(conclusion.value, True)}. "
                f"Starting from {shown(conclusion.attribute, anchor)}{source} and adjusting {counted(steps, 'time')}, "
                f"people stay {pull:.0%} of the way toward the anchor, and {100 * conclusion.level:g}% of them answer "
                f"from {amount(low)} to {amount(high, True)}."
            )
        return Anchored(
            premise=conclusion.proof,
            value=value,
            low=min(conclusion.low, value),
            high=max(conclusion.high, value),
            limits=conclusion.proof.limits,
            findings=(Finding("anchoring", text, figures),),
        )


@dataclass(frozen=True, eq=False)
class AnchoringModel:
    """The default model. The pull is a revision, so that it acts on what the user's rules made of its estimate."""

    settings: Anchoring
    unanchored: Model

    @property
    def known(self) -> KnownCases:
        return self.record.known

    @property
    def record(self) -> TrackRecord:
        return self.unanchored.record

    def mismatches(self, target: Table, at: int) -> Floats:
        return self.unanchored.mismatches(target, at)

    def retrieve(self, probe: Probe) -> list[Search]:
        return self.unanchored.retrieve(probe)

    def adapt(self, probe: Probe, analogs: Sequence[Licensed]) -> Adaptation:
        return self.unanchored.adapt(probe, analogs)

    def predict(self, batch: Batch) -> Predictions:
        found, errors = self.unanchored.predict(batch), self.record.calibration
        belief = Belief.around(self.known.scale, found.value, found.low, found.high, batch.level, errors)
        value = self.settings.answers(belief, self.settings.starts(belief, found.nearest)).clip(
            *self.known.scale.limits
        )
        return found._replace(value=value, low=np.minimum(found.low, value), high=np.maximum(found.high, value))
