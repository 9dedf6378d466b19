"""The strategy that chooses a strategy for each question, by what it saw of each on known cases."""

from dataclasses import dataclass

import numpy as np

from likewise.reasoner.estimate.batch import Batch, Predictions
from likewise.reasoner.estimate.inquiry import Inquiry
from likewise.reasoner.estimate.result import Estimate, Finding
from likewise.reasoner.learn.cases import informative
from likewise.reasoner.learn.learning import MOST_ATTRIBUTES
from likewise.reasoner.learn.lenders import Lenders
from likewise.reasoner.strategies import strategy_class
from likewise.reasoner.strategies.auto.metareasoning import Prospect
from likewise.reasoner.strategies.auto.practice import Practice
from likewise.reasoner.strategies.auto.work import Work, work_of
from likewise.reasoner.strategies.offers import PlacedLenders
from likewise.reasoner.strategies.settings import setting
from likewise.reasoner.strategy import Estimator, Strategy, Study


@dataclass(frozen=True)
class Auto(Strategy):
    """Learns the strategies that the budget allows, and answers with the one of greatest value of computation."""

    name = "auto"

    budget: float | None = setting(None, "seconds for learning and one answer")
    price: float = setting(0.01, "worth of a second, as a share of the error of guessing")

    def learn(self, study: Study) -> "Choosing":
        known = np.flatnonzero(study.problem.quantity.known)
        work = work_of(len(known), min(MOST_ATTRIBUTES, len(informative(study.problem.table.take(known)).columns)))
        left, affordable = np.inf if self.budget is None else self.budget, []
        for name, (learning, answering) in work.items():
            if learning + answering <= left:
                left -= learning
                affordable.append(name)
        names = affordable or [min(work, key=lambda name: sum(work[name]))]
        estimators = {name: study.learned(strategy_class(name)()) for name in names}
        practice = Practice.of(PlacedLenders.of(study), estimators, work, self.price) if len(names) > 1 else None
        return Choosing(self, estimators, work, practice)


@dataclass(frozen=True, eq=False)
class Choosing:
    """There is no `practice` where the budget leaves no choice."""

    settings: Auto
    estimators: dict[str, Estimator]
    work: dict[str, Work]
    practice: Practice | None

    @property
    def lenders(self) -> Lenders:
        return next(iter(self.estimators.values())).lenders

    def predict(self, batch: Batch) -> Predictions:
        estimators = list(self.estimators.values())
        if self.practice is None or not len(batch.rows):
            return estimators[0].predict(batch)
        best = self.practice.best(self.practice.prospects(batch.targets))
        found = Predictions.joined(
            [estimators[at].predict(batch.take(np.flatnonzero(best == at))) for at in np.unique(best)]
        )
        back = np.argsort(np.argsort(best, kind="stable"))
        return Predictions._make(each[back] for each in found)

    def explain(self, inquiry: Inquiry) -> Estimate:
        prospects = self.practice.prospects(inquiry.target) if self.practice else {}
        chosen = list(self.estimators)[self.practice.best(prospects)[0] if self.practice else 0]
        return self.estimators[chosen].explain(inquiry).noting(self._why(chosen, prospects))

    def _why(self, chosen: str, prospects: dict[str, Prospect]) -> Finding:
        errors = {name: max(0.0, -float(each.reward[0])) for name, each in prospects.items()}
        text, budget = f"The {chosen} strategy was chosen.", self.settings.budget
        if self.practice:
            ranked = sorted(prospects, key=lambda name: (name != chosen, -prospects[name].value[0]))
            record = ", ".join(
                f"{name} {errors[name]:.0%} in {1000 * self.work[name].answering:,.0f} ms" for name in ranked
            )
            text += (
                f" From {len(self.practice.seen):,} known cases, the error to expect of a question like this, as a "
                f"share of that of guessing, is: {record}."
            )
            if any(each.value[0] > prospects[chosen].value[0] for each in prospects.values()):
                text += " What lead another has over it may be luck."
        if untried := [
            f"{name} ({sum(each):.2g} s)" for name, each in self.work.items() if name not in self.estimators
        ]:
            text += f" Of the budget of {budget:g} s, too little was left to learn {', '.join(untried)}."
        if budget is not None and sum(self.work[chosen]) > budget:
            text += f" Even this, the quickest, needs about {sum(self.work[chosen]):.2g} s."
        strategies = {
            name: {
                **each._asdict(),
                "tried": name in self.estimators,
                "error": errors.get(name),
                "value": float(prospects[name].value[0]) if name in prospects else None,
            }
            for name, each in self.work.items()
        }
        return Finding("auto", text, {"chosen": chosen, "budget": budget, "strategies": strategies})
