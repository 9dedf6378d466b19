"""The strategy that chooses a strategy for each question, by what it saw of each on known cases."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from likewise.kb.table import Floats, Ints, Table
from likewise.reasoner.estimate.batch import Batch, Predictions
from likewise.reasoner.estimate.inquiry import Inquiry
from likewise.reasoner.estimate.result import Estimate, Finding
from likewise.reasoner.learn.cases import informative
from likewise.reasoner.learn.learning import MOST_ATTRIBUTES
from likewise.reasoner.learn.lenders import Lenders
from likewise.reasoner.strategies import strategy_class
from likewise.reasoner.strategies.auto.metareasoning import Metareasoner, Prospect
from likewise.reasoner.strategies.auto.work import Work, work_of
from likewise.reasoner.strategies.offers import PlacedLenders
from likewise.reasoner.strategies.settings import setting
from likewise.reasoner.strategies.space import least
from likewise.reasoner.strategy import Estimator, Strategy, Study

_NEIGHBOURS = 5
# A lead of this many standard errors is not luck, if there are enough cases to measure one.
_CLEAR, _FEWEST_TO_JUDGE = 2, 30
# One run's error is mostly noise, so features must earn their weight. The constant is too large to be shrunk.
_RIDGE, _CONSTANT = 100.0, 1000.0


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


def _features(lenders: PlacedLenders, point: Floats, others: Ints) -> list[float]:
    """The distance to the nearest case, the spread of the neighbours' values, and whether it is out of range."""
    distances = lenders.space.distances(point)[others]
    nearest = least(distances, _NEIGHBOURS)
    if not len(nearest):
        return [0.0, 0.0, 0.0]
    values, points = lenders.values[others[nearest]], lenders.space.points[:, others]
    outside = (point < np.fmin.reduce(points, axis=1)) | (point > np.fmax.reduce(points, axis=1))
    spread = (np.log(values) if _by_ratio(lenders) else values).std()
    return [distances[nearest[0]], spread, float((outside & ~lenders.space.nominal).any())]


def _held_out(lenders: Lenders) -> dict[int, float]:
    estimates = lenders.scale.back(lenders.held_out.value)
    return dict(zip(lenders.rows[-len(estimates) :].tolist(), estimates.tolist(), strict=True))


def _by_ratio(lenders: Lenders) -> bool:
    return bool(lenders.values.min() > 0)


@dataclass(frozen=True, eq=False)
class Practice:
    """What was learned from every strategy's held-out estimates of the same known cases, whose features are `seen`.

    A reward is minus the error, as a ratio where all values are positive, over that of guessing the median.
    To displace the first strategy, another must lead it by more than luck would: by its entry in `margins`.
    """

    lenders: PlacedLenders
    seen: Floats
    chooser: Metareasoner
    margins: Floats

    @classmethod
    def of(cls, lenders: PlacedLenders, estimators: dict[str, Estimator], work: dict[str, Work], price: float) -> Self:
        held_out = [_held_out(each.lenders) for each in estimators.values()]
        tried = [at for at in lenders.trials.tolist() if all(lenders.rows[at] in each for each in held_out)]
        seen: Floats = np.array([_features(lenders, lenders.space.points[:, at], lenders.others(at)) for at in tried])
        estimates = np.array([[each[row] for row in lenders.rows[tried].tolist()] for each in held_out])
        estimates, truths = (
            np.log(each) if _by_ratio(lenders) else each for each in (estimates, lenders.values[tried])
        )
        errors = np.abs(estimates - truths) / (np.abs(truths - np.median(truths)).mean() or 1)
        margins = _CLEAR * (errors - errors[0]).std(axis=1) / len(tried) ** 0.5
        margins[1:] += np.inf if len(tried) < _FEWEST_TO_JUDGE else 0
        practice = cls(lenders, seen, Metareasoner(list(estimators), price, _RIDGE), margins)
        for name, own in zip(estimators, errors, strict=True):
            for features, error in zip(practice._standardised(seen), own, strict=True):
                practice.chooser.record(name, features, -error, work[name].answering)
        return practice

    def _standardised(self, features: Floats) -> Floats:
        """Nothing is known of questions more extreme than those of the practice."""
        seen = self.seen
        scaled = (features.clip(*np.quantile(seen, [0.02, 0.98], axis=0)) - seen.mean(axis=0)) / (
            seen.std(axis=0) + 1e-12
        )
        return np.column_stack([np.full(len(features), _CONSTANT), scaled])

    def prospects(self, targets: Table) -> dict[str, Prospect]:
        everyone = np.arange(self.lenders.cases.size)
        features = [_features(self.lenders, point, everyone) for point in self.lenders.space.placed(targets)]
        return self.chooser.prospects(self._standardised(np.array(features, float).reshape(-1, self.seen.shape[1])))

    def best(self, prospects: dict[str, Prospect]) -> Ints:
        values = np.array([each.value for each in prospects.values()])
        best: Ints = (values - self.margins[:, None]).round(9).argmax(axis=0)
        return best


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
            text += f" The budget of {budget:g} s left no time to learn {', '.join(untried)}."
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
