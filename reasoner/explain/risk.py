"""What a cost estimator hands in with a formula: its percentiles, what drives its range, and any what-if."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.kb.display import counted, first_of, in_a_list, shown, visible
from likewise.reasoner.explain.figures import Figures
from likewise.reasoner.explain.plots import Axis
from likewise.reasoner.explain.s_curve import Place, SCurve, s_curve
from likewise.reasoner.proof.scenario import Change, Scenario
from likewise.reasoner.proof.spread import Correlation, Driver
from likewise.reasoner.proof.tree import Formula

MOST_DRIVERS, _MOST_PAIRS, _MOST_MOVED = 12, 12, 5
# A correlation that was learned is worth a word from this size on.
_NOTABLE = 0.2


class Bar(NamedTuple):
    """A driver in the tornado: where the answer is placed, from 0 to 100, with the term at its low and its high end."""

    driver: Driver
    at_low: float
    at_high: float


class Comparison(NamedTuple):
    """One figure, as estimated and under a what-if."""

    label: str
    before: float
    after: float


@dataclass(frozen=True)
class Risk:
    """The risk in one formula's estimate."""

    figures: Figures
    formula: Formula
    scenario: Scenario | None = None

    @property
    def is_uncertain(self) -> bool:
        return self.figures.estimate.low < self.figures.estimate.high

    @property
    def point(self) -> float:
        """The point estimate: the formula at its terms' likely values."""
        likely = self.formula.at_likely_values
        return self.figures.estimate.value if likely is None else likely

    @property
    def point_share(self) -> float:
        return self.figures.estimate.spread.share_below(self.point)

    @property
    def contingency(self) -> float:
        return self.figures.estimate.percentile(80) - self.figures.estimate.percentile(50)

    @cached_property
    def compared(self) -> Figures:
        """The figures for a what-if's table. An exact estimate is rounded there to suit the what-if's range."""
        if self.is_uncertain or (new := self.scenario) is None:
            return self.figures
        proof = replace(self.formula, value=new.value, low=new.low, high=new.high)
        return Figures(replace(self.figures.estimate, proof=proof))

    def change(self, start: float, end: float, signed: bool = True) -> str:
        """Spell the distance between two values as they are printed. For dates it is in years."""
        is_date = self.figures.estimate.attribute.kind == "date"
        start, end = (round(each, 2 if is_date else visible(each, self.compared.decimals)) for each in (start, end))
        if signed and start == end:
            return "–"
        text = (
            f"{abs(end - start):.2f} years"
            if is_date
            else shown(self.figures.estimate.attribute, abs(end - start), unit=False)
        )
        return ("-" if end < start else "+" * signed) + text

    @property
    def budget(self) -> str:
        estimate, amount = self.figures.estimate, self.figures.amount
        median, safe = estimate.percentile(50), estimate.percentile(80)
        return (
            f"P50 is {amount(median)} and P80 is {amount(safe)}, with a contingency of "
            f"{self.change(median, safe, signed=False)} between them. The mean is {amount(estimate.mean)}."
        )

    @property
    def point_in_words(self) -> str:
        return (
            f"The point estimate, with every term at its likely value, is {self.figures.amount(self.point, True)}. "
            f"The outcome exceeds it with a chance of {1 - self.point_share:.0%}."
        )

    @cached_property
    def curve(self) -> SCurve:
        estimate = self.figures.estimate
        marks = [Place(estimate.percentile(each), each / 100, f"P{each}") for each in (50, 80)]
        point = Place(self.point, self.point_share, f"Point estimate, P{100 * self.point_share:.0f}")
        return s_curve(
            estimate.attribute, estimate.spread, marks, point, self.scenario.spread if self.scenario else None
        )

    @property
    def drivers(self) -> tuple[Driver, ...]:
        """The terms that move the answer, within any bound on that, the greatest first."""
        proof, drivers = self.figures.estimate.proof, self.formula.drivers
        if proof is not self.formula:
            drivers = tuple(Driver(name, *np.clip(ends, *proof.limits).tolist()) for name, *ends in drivers)
        return tuple(sorted((each for each in drivers if each.swing), key=lambda each: -each.swing))

    @cached_property
    def tornado(self) -> tuple[float, list[Bar]]:
        """Where the point estimate is placed, and a bar for each of the leading drivers."""
        leading = self.drivers[:MOST_DRIVERS]
        axis = Axis.holding([self.point, *(end for each in leading for end in each[1:])])
        return float(axis(self.point)), [Bar(each, *axis(np.array(each[1:])).tolist()) for each in leading]

    @cached_property
    def correlations(self) -> list[Correlation]:
        """Those that were stated, and then the notable ones that were learned, the strongest first."""
        notable = (each for each in self.formula.correlations if each.stated or abs(each.coefficient) >= _NOTABLE)
        return sorted(notable, key=lambda each: (not each.stated, -abs(each.coefficient)))

    @property
    def leading_correlations(self) -> list[Correlation]:
        return self.correlations[:_MOST_PAIRS]

    @staticmethod
    def basis(correlation: Correlation) -> str:
        return "stated" if correlation.stated else "their errors on the known cases"

    @property
    def independence(self) -> str:
        """What is to be said of the pairs of terms that are not among the leading correlations."""
        if not self.formula.correlations:
            return (
                "The terms are drawn independently, since no correlation was stated or could be learned. "
                "If they do err together, the range of a sum or a product is wider than this."
            )
        others = len(self.formula.correlations) - len(self.leading_correlations)
        weaker = f"Weaker correlations were used for {counted(others, 'further pair')}. " * bool(others)
        return f"{weaker}Any other terms are drawn independently."

    @property
    def comparisons(self) -> list[Comparison]:
        if (new := self.scenario) is None:
            return []
        old, level = self.figures.estimate, f"{100 * self.figures.estimate.level:g}% range"
        return [
            Comparison("Value", old.value, new.value),
            Comparison(f"{level}, low", old.low, new.low),
            Comparison(f"{level}, high", old.high, new.high),
            *(Comparison(f"P{each}", old.percentile(each), new.percentile(each)) for each in (50, 80)),
            Comparison("Mean", old.mean, new.mean),
        ]

    @property
    def supposition(self) -> str:
        if (new := self.scenario) is None:
            return ""
        said = [
            f"{each.name} is {_typed(each)} in place of {_as_in_the_tree(each, each.before)}" for each in new.supposed
        ]
        moved = [
            f"{each.name} from {_as_in_the_tree(each, each.before, False)} to {_as_in_the_tree(each, each.after)}"
            for each in new.moved[:_MOST_MOVED]
        ]
        following = (
            f" Terms that err with that move too: {first_of(moved, _MOST_MOVED, len(new.moved))}." if moved else ""
        )
        return f"Suppose that {in_a_list(said)}.{following}"


def _typed(change: Change) -> str:
    *first, last = change.typed
    attribute = change.term.attribute
    return " to ".join([*(shown(attribute, each, unit=False) for each in first), shown(attribute, last)])


def _as_in_the_tree(change: Change, value: float, unit: bool = True) -> str:
    term = change.term
    return Figures(term).amount(value, unit) if term.low < term.high else shown(term.attribute, value, unit=unit)
