"""Blending what cases in a Space offer, and calibrating that on known cases."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.table import Floats, Ints, Table
from likewise.reasoner.estimate.batch import Weighed
from likewise.reasoner.estimate.blend import Blend, Blending, blend
from likewise.reasoner.estimate.inquiry import Selection
from likewise.reasoner.estimate.result import Analog
from likewise.reasoner.estimate.retrieve import Ranking
from likewise.reasoner.learn.cases import informative, strongest
from likewise.reasoner.learn.learning import MOST_ATTRIBUTES, lenders
from likewise.reasoner.learn.lenders import Lenders
from likewise.reasoner.learn.scale import Scale
from likewise.reasoner.strategies.space import Space, least
from likewise.reasoner.strategy import Study

Choice = TypeVar("Choice")

_MOST_TRIALS, _FEWEST_TRIALS, _TRIAL_CELLS = 400, 100, 200_000_000
_AS_THEY_ARE = Blending(typical=-np.inf)


class Offers(NamedTuple):
    """Target by seat. A lender's value, plus that of `plus`, less that of `minus`, has the weight exp(−cost).

    `distance` says for each target how far it is from an exact match.
    """

    rows: Ints
    plus: Ints
    minus: Ints
    costs: Floats
    distance: Floats

    @classmethod
    def of_one(cls, rows: Any, costs: Any, distance: float, plus: Any = None, minus: Any = None) -> "Offers":
        own, *pair = (np.array([rows if each is None else each], np.intp) for each in (rows, plus, minus))
        return cls.stacked([cls(own, pair[0], pair[1], np.array([costs], float), np.array([distance]))])

    @classmethod
    def stacked(cls, parts: "list[Offers]") -> "Offers":
        """Put the offers to single targets together, with empty seats where there are fewer."""
        seats = max([1, *(part.rows.shape[1] for part in parts)])
        rows, costs = np.zeros((3, len(parts), seats), np.intp), np.full((len(parts), seats), np.inf)
        for at, part in enumerate(parts):
            taken = part.rows.shape[1]
            rows[:, at, :taken], costs[at, :taken] = [each[0] for each in part[:3]], part.costs[0]
        return cls(rows[0], rows[1], rows[2], costs, np.array([part.distance[0] for part in parts], float))


@dataclass(frozen=True, eq=False, kw_only=True)
class PlacedLenders(Lenders):
    """Lenders in a Space. Those of one of the `groups` never lend to each other."""

    space: Space
    groups: Ints

    @classmethod
    def of(cls, study: Study) -> Self:
        problem, groups = study.problem, study.problem.background.groups
        order = lenders(problem.table, problem.quantity)
        values = problem.quantity.values[order]
        cases = strongest(informative(problem.table.take(order)), values, MOST_ATTRIBUTES)
        return cls(
            quantity=problem.quantity.attribute,
            scale=Scale(False) if problem.quantity.attribute.kind == "date" else Scale.linear(values),
            rows=problem.rows[order],
            cases=cases,
            values=values,
            space=Space.of(cases),
            groups=np.arange(len(order)) if groups is None else groups[order],
        )

    def mismatches(self, target: Table, at: int) -> Floats:
        return self.space.differences(self.space.placed(target)[0], [at])[:, 0]

    @property
    def trials(self) -> Ints:
        """The last lenders, which are tried as targets."""
        return np.arange(self.cases.size)[-trial_count(self.cases.size, len(self.cases.columns)) :]

    @cached_property
    def _median(self) -> float:
        return float(np.median(self.values))

    def others(self, at: int) -> Ints:
        return np.flatnonzero(self.groups != self.groups[at])

    def weighed(self, offers: Offers) -> Weighed:
        blended = self._blend(offers)
        expected_errors = self.calibration.expected_errors(blended, np.zeros(len(blended.value)))
        return Weighed(Ranking(offers.rows, offers.costs), blended, expected_errors)

    def _blend(self, offers: Offers) -> Blend:
        own, plus, minus = (self.scale.forward(self.values[rows]) for rows in offers[:3])
        typical = np.full(len(own), self.scale.forward(np.array(self._median)))
        blended = blend(_AS_THEY_ARE, self.scale.floor, own, plus - minus, typical, offers.costs)
        return blended._replace(mismatch=offers.distance)

    def typical(self, weighed: Weighed) -> list[Analog]:
        """Return the typical case, if it stands in for want of analogs."""
        value = float(self.scale.back(weighed.blended.adjusted[0, -1]))
        return [Analog(None, 1.0, value, value, ())] if weighed.ranking.alone[0] else []

    def fitted(self, scale: str | None, choices: Iterable[tuple[Choice, Offers]]) -> tuple[Self, Choice]:
        """Take the choice, and the scale, that err least on the trials, and calibrate the range on those errors."""
        may_multiply = float(self.values.min()) > 0 and self.quantity.kind != "date"
        if scale not in (None, "linear", "log"):
            raise unknown_name("scale", scale, ("linear", "log"))
        if scale == "log" and not may_multiply:
            raise LikewiseError(f'The log scale needs positive amounts, unlike "{self.quantity.name}". Use linear.')
        scales = [self.scale] * (scale != "log") + [Scale(True)] * (may_multiply and scale != "linear")
        truths = self.values[self.trials]

        def error(trial: tuple[Self, Choice, Offers]) -> float:
            missed = trial[0].scale.back(trial[0]._blend(trial[2]).value) - truths
            return float(np.abs(missed / (np.abs(truths).max() or 1)).mean().round(12))

        scaled = [replace(self, scale=each) for each in scales]
        best, choice, offers = min(((each, *choice) for choice in choices for each in scaled), key=error)
        return best.calibrated(best._blend(offers), np.zeros(len(truths))), choice


def trial_count(cases: int, attributes: int) -> int:
    return min(cases, max(_FEWEST_TRIALS, min(_MOST_TRIALS, _TRIAL_CELLS // (cases * max(1, attributes)))))


def least_admitted(costs: Floats, count: int, selection: Selection | None) -> Ints:
    """Return, in order, the lenders of least cost among those that the user allows."""
    if selection is None:
        return least(costs, count)
    return np.array(selection.admit(np.argsort(costs, kind="stable").tolist(), count), np.intp)
