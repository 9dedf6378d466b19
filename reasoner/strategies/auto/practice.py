"""Learning, from known cases, what error to expect of each strategy on a question."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from likewise.kb.table import Floats, Ints, Table
from likewise.reasoner.model.model import Model
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.screen import least
from likewise.reasoner.reuse.track_record import TrackRecord
from likewise.reasoner.strategies.auto.metareasoning import Metareasoner, Prospect
from likewise.reasoner.strategies.auto.work import Work
from likewise.reasoner.strategies.solutions import PlacedCases

# The spread of so many nearest values is a feature of a question.
_NEIGHBOURS = 5
# A lead of this many standard errors is not luck, if there are enough cases to measure one.
_CLEAR, _FEWEST_TO_JUDGE = 2, 30
# One run's error is mostly noise, so features must earn their weight. The constant is too large to be shrunk.
_RIDGE, _CONSTANT = 100.0, 1000.0


def _features(known: PlacedCases, point: Floats, others: Ints) -> list[float]:
    """The distance to the nearest case, the spread of the neighbours' values, and whether it is out of range."""
    distances = known.space.distances(point)[others]
    nearest = least(distances, _NEIGHBOURS)
    if not len(nearest):
        return [0.0, 0.0, 0.0]
    values, points = known.values[others[nearest]], known.space.points[:, others]
    outside = (point < np.fmin.reduce(points, axis=1)) | (point > np.fmax.reduce(points, axis=1))
    spread = (np.log(values) if _by_ratio(known) else values).std()
    return [distances[nearest[0]], spread, float((outside & ~known.space.nominal).any())]


def _held_out(record: TrackRecord) -> dict[int, float]:
    known = record.known
    estimates = known.scale.back(record.estimates)
    return dict(zip(known.rows[-len(estimates) :].tolist(), estimates.tolist(), strict=True))


def _by_ratio(known: KnownCases) -> bool:
    return bool(known.values.min() > 0)


@dataclass(frozen=True, eq=False)
class Practice:
    """What was learned from every strategy's held-out estimates of the same known cases, whose features are `seen`.

    A reward is minus the error, as a ratio where all values are positive, over that of guessing the median.
    To displace the first strategy, another must lead it by more than luck would: by its entry in `margins`.
    """

    known: PlacedCases
    seen: Floats
    chooser: Metareasoner
    margins: Floats

    @classmethod
    def of(cls, known: PlacedCases, models: dict[str, Model], work: dict[str, Work], price: float) -> Self:
        held_out = [_held_out(each.record) for each in models.values()]
        tried = [at for at in known.trials.tolist() if all(known.rows[at] in each for each in held_out)]
        seen: Floats = np.array([_features(known, known.space.points[:, at], known.others(at)) for at in tried])
        estimates = np.array([[each[row] for row in known.rows[tried].tolist()] for each in held_out])
        estimates, truths = (np.log(each) if _by_ratio(known) else each for each in (estimates, known.values[tried]))
        errors = np.abs(estimates - truths) / (np.abs(truths - np.median(truths)).mean() or 1)
        margins = _CLEAR * (errors - errors[0]).std(axis=1) / len(tried) ** 0.5
        margins[1:] += np.inf if len(tried) < _FEWEST_TO_JUDGE else 0
        practice = cls(known, seen, Metareasoner(list(models), price, _RIDGE), margins)
        for name, own in zip(models, errors, strict=True):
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
        everyone = np.arange(self.known.cases.size)
        features = [_features(self.known, point, everyone) for point in self.known.space.placed(targets)]
        return self.chooser.prospects(self._standardised(np.array(features, float).reshape(-1, self.seen.shape[1])))

    def best(self, prospects: dict[str, Prospect]) -> Ints:
        values = np.array([each.value for each in prospects.values()])
        best: Ints = (values - self.margins[:, None]).round(9).argmax(axis=0)
        return best
