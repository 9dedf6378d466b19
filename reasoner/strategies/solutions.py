"""Blending the solutions that cases in a Space give, and calibrating that on known cases."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.table import Floats, Ints, Table
from likewise.reasoner.batch.batch import Weighed
from likewise.reasoner.curves.scale import Scale
from likewise.reasoner.learn.strategy import Learner
from likewise.reasoner.learn.training import MOST_ATTRIBUTES, known_rows
from likewise.reasoner.model.extremes import Bearing, extremes
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import Analog
from likewise.reasoner.retrieve.index import Ranking
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.reuse.blending import Blended, blend
from likewise.reasoner.reuse.track_record import TrackRecord
from likewise.reasoner.similarity.selection import informative, strongest
from likewise.reasoner.strategies.space import Space

Choice = TypeVar("Choice")

# Each trial scans all cases, so a large library gets fewer.
_MOST_TRIALS, _FEWEST_TRIALS, _TRIAL_CELLS = 400, 100, 200_000_000


class Solutions(NamedTuple):
    """What analogs propose, target by analog.

    An analog's value, plus that of `plus`, less that of `minus`, has the weight exp(−cost).

    `distance` says for each target how far it is from an exact match.
    """

    rows: Ints
    plus: Ints
    minus: Ints
    costs: Floats
    distance: Floats

    @classmethod
    def of_one(cls, rows: Any, costs: Any, distance: float, plus: Any = None, minus: Any = None) -> "Solutions":
        own, *pair = (np.array([rows if each is None else each], np.intp) for each in (rows, plus, minus))
        return cls.stacked([cls(own, pair[0], pair[1], np.array([costs], float), np.array([distance]))])

    @classmethod
    def stacked(cls, parts: "list[Solutions]") -> "Solutions":
        """Put the solutions for single targets together, padded where there are fewer."""
        width = max([1, *(part.rows.shape[1] for part in parts)])
        rows, costs = np.zeros((3, len(parts), width), np.intp), np.full((len(parts), width), np.inf)
        for at, part in enumerate(parts):
            taken = part.rows.shape[1]
            rows[:, at, :taken], costs[at, :taken] = [each[0] for each in part[:3]], part.costs[0]
        return cls(rows[0], rows[1], rows[2], costs, np.array([part.distance[0] for part in parts], float))


@dataclass(frozen=True, eq=False, kw_only=True)
class PlacedCases(KnownCases):
    """Known cases in a Space."""

    space: Space

    @classmethod
    def of(cls, learner: Learner) -> Self:
        training = learner.training
        order = known_rows(training.table, training.quantity)
        values = training.quantity.values[order]
        cases = strongest(informative(training.table.take(order)), values, MOST_ATTRIBUTES)
        return training.known_cases(cls, order, cases, Scale.of(False, values, training.limits), space=Space.of(cases))

    def mismatches(self, target: Table, at: int) -> Floats:
        return self.space.differences(self.space.placed(target)[0], [at])[:, 0]

    @property
    def trials(self) -> Ints:
        """The last cases, which are tried as targets."""
        return np.arange(self.cases.size)[-trial_count(self.cases.size, len(self.cases.columns)) :]

    @cached_property
    def _median(self) -> float:
        return float(np.median(self.values))

    def others(self, at: int) -> Ints:
        return np.flatnonzero(self.groups != self.groups[at])

    def weighed(self, targets: Table, solutions: Solutions, record: TrackRecord) -> Weighed:
        blended, calibration = self._blend(solutions), record.calibration
        ranking = Ranking(solutions.rows, solutions.costs, solutions.costs)
        outside = extremes(self.described(targets), self, Bearing.without_curves(self), calibration.usual)
        none = (Term("no_analog", self.quantity),)
        cautions = [none if alone else each for alone, each in zip(ranking.alone, outside.cautions, strict=True)]
        variance = outside.variance + self.doubt(solutions.rows, blended.weights)
        far = (calibration.is_far(blended.mismatch) | outside.far) & ~ranking.alone
        return Weighed(
            ranking, blended, calibration.expected_errors(blended._replace(variance=variance)), far, cautions
        )

    def _blend(self, solutions: Solutions) -> Blended:
        own, plus, minus = (self.scale.forward(self.values[rows]) for rows in solutions[:3])
        typical = np.full(len(own), self.scale.forward(np.array(self._median)))
        blended = blend(self.scale.within(own + plus - minus), solutions.costs, solutions.costs, typical)
        return blended._replace(mismatch=solutions.distance)

    def typical(self, weighed: Weighed) -> list[Analog]:
        """Return the typical value, if it stands in for want of analogs."""
        value = float(self.scale.back(weighed.blended.value[0]))
        return [Analog.typical(value)] if weighed.ranking.alone[0] else []

    def fitted(
        self, scale: str | None, choices: Iterable[tuple[Choice, Solutions]]
    ) -> tuple[Self, TrackRecord, Choice]:
        """Take the choice, and the scale, that err least on the trials, and calibrate the range on those errors."""
        may_multiply = float(self.values.min()) > 0 and self.quantity.kind != "date"
        if scale not in (None, "linear", "log"):
            raise unknown_name("scale", scale, ("linear", "log"))
        if scale == "log" and not may_multiply:
            raise LikewiseError(f'The log scale needs positive amounts, unlike "{self.quantity.name}". Use linear.')
        scales = [self.scale] * (scale != "log") + [Scale.of(True, self.values, self.scale.limits)] * (
            may_multiply and scale != "linear"
        )
        truths = self.values[self.trials]

        def error(trial: tuple[Self, Choice, Solutions]) -> float:
            missed = trial[0].scale.back(trial[0]._blend(trial[2]).value) - truths
            return float(np.abs(missed / (np.abs(truths).max() or 1)).mean().round(12))

        scaled = [replace(self, scale=each) for each in scales]
        best, choice, solutions = min(((each, *choice) for choice in choices for each in scaled), key=error)
        return best, TrackRecord.of(best, best._blend(solutions)), choice


def trial_count(cases: int, attributes: int) -> int:
    return min(cases, max(_FEWEST_TRIALS, min(_MOST_TRIALS, _TRIAL_CELLS // (cases * max(1, attributes)))))
