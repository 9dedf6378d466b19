"""Learning, from known cases, what error to expect of each strategy on a question."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from likewise.kb.table import Floats, Ints, Table
from likewise.reasoner.learn.lenders import Lenders
from likewise.reasoner.strategies.auto.metareasoning import Metareasoner, Prospect
from likewise.reasoner.strategies.auto.work import Work
from likewise.reasoner.strategies.offers import PlacedLenders
from likewise.reasoner.strategies.space import least
from likewise.reasoner.strategy import Estimator

_NEIGHBOURS = 5
# A lead of this many standard errors is not luck, if there are enough cases to measure one.
_CLEAR, _FEWEST_TO_JUDGE = 2, 30
# One run's error is mostly noise, so features must earn their weight. The constant is too large to be shrunk.
_RIDGE, _CONSTANT = 100.0, 1000.0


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
