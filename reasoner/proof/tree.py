"""The steps of a proof, and the conclusion that can be read off them.

A proof ends in a `Blend`, a `Determined`, a `Formula` or a `Typed` term.
`Decided`, `Bounded` and `Anchored` each revise a premise.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from likewise.kb.table import Attribute, Cell, Floats
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import Adjustment, Analog, weighted_mean
from likewise.reasoner.proof.circumstances import Circumstances, Decision
from likewise.reasoner.proof.findings import Accuracy, Distribution, ErrorShape, Finding, NamedOverride
from likewise.reasoner.proof.line_curves import LineCurves
from likewise.reasoner.proof.spread import Correlation, Distributed, Driver, Misses, Residuals, Spread
from likewise.reasoner.proof.wording import worded


class Grid(NamedTuple):
    """A proof laid flat: analogs whose adjusted values blend to its value."""

    scale: str
    analogs: tuple[Analog, ...]

    def moved(self, start: float, end: float, cause: str, rule: str | None = None) -> "Grid":
        """Give every analog one more adjustment, so that the blend goes from `start` to `end`."""
        if self.scale == "log" and end <= 0:
            linear = self._as_amounts()
            return linear.moved(weighted_mean(linear.analogs, False), end, cause, rule)
        multiplying = self.scale == "log"
        step = Adjustment.named(cause, end / start if multiplying else end - start, rule)
        return Grid(
            self.scale, tuple(each.adjusted_by((*each.adjustments, step), multiplying) for each in self.analogs)
        )

    def _as_amounts(self) -> "Grid":
        """Restate factors as the amounts that they add in turn, since no factor reaches zero."""
        analogs = []
        for analog in self.analogs:
            running, amounts = analog.value, []
            for each in analog.adjustments:
                amounts.append(replace(each, effect=running * (each.effect - 1)))
                running *= each.effect
            analogs.append(replace(analog, adjustments=tuple(amounts)))
        return Grid("linear", tuple(analogs))


@dataclass(frozen=True, kw_only=True)
class Proof(ABC):
    """One step of a calculation, with the value and range that it comes to.

    Parameters
    ----------
    limits : tuple of float
        The least and greatest value that is possible.
    rules : tuple of str
        The names of the user's rules that fired in this step.
    overrides : tuple of NamedOverride
        What an expert has set in place of what was learned for it.
    cautions : tuple of Term
        What the user should know of it.
    circumstances : Circumstances
        In a first step, the target's date and place, and what kept cases out.
    decisions : tuple of Decision
        What the user decided in this step.
    """

    value: float
    low: float
    high: float
    limits: tuple[float, float] = (-inf, inf)
    rules: tuple[str, ...] = ()
    overrides: tuple[NamedOverride, ...] = ()
    cautions: tuple[Term, ...] = ()
    findings: tuple[Finding, ...] = field(default=(), compare=False)
    circumstances: Circumstances = field(default_factory=Circumstances)
    decisions: tuple[Decision, ...] = ()

    @property
    def steps(self) -> tuple["Proof", ...]:
        """The steps that lead to this one, and then itself."""
        return (self,)

    @abstractmethod
    def grid(self) -> Grid: ...

    def spread(self, level: float) -> Spread:
        """Return the distribution of the value, whose range was set at `level`."""
        return Spread.through(self.low, self.value, self.high, level, self.limits)


@dataclass(frozen=True, kw_only=True)
class Blend(Proof):
    """The weighted mean of adjusted analogs.

    Parameters
    ----------
    refusals : mapping
        For each case that was retrieved but may not be an analog, why not.
    labels : mapping
        What those cases, and the things in the analogs' mappings, are called.
    far : bool
        Whether even the best analogs are further from the target than those of nearly any known case.
    outcomes, residuals : optional
        Give its distribution, and its model's errors on the known cases.
    curves, places : optional
        For a report: what the adjustments were read from, and what gives the known cases' latitudes and longitudes.
    """

    scale: str
    analogs: tuple[Analog, ...]
    refusals: Mapping[str, Term]
    far: bool
    accuracy: Accuracy
    errors: ErrorShape = field(compare=False)
    distribution: Distribution = field(compare=False)
    labels: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    curves: LineCurves | None = field(default=None, compare=False, repr=False)
    places: Callable[[], Floats | None] | None = field(default=None, compare=False, repr=False)
    outcomes: Callable[[], Floats] | None = field(default=None, compare=False, repr=False)
    residuals: Callable[[], Residuals] | None = field(default=None, compare=False, repr=False)

    def grid(self) -> Grid:
        return Grid(self.scale, self.analogs)

    def spread(self, level: float) -> Spread:
        return Spread(self.outcomes()) if self.outcomes else super().spread(level)


@dataclass(frozen=True, kw_only=True)
class Determined(Proof):
    """The value of the cases that share a stated determinant with the target."""

    analogs: tuple[Analog, ...]

    def grid(self) -> Grid:
        return Grid("linear", self.analogs)


@dataclass(frozen=True, kw_only=True)
class Typed(Proof):
    """A term of a formula that needs no estimate: a number or a range that was `typed`, or a value on record."""

    likely: Spread = field(compare=False, repr=False)
    typed: tuple[float, ...] = ()
    recorded_in: str | None = None

    def grid(self) -> Grid:
        return Grid(
            "linear", (Analog(None, 1.0, self.value, self.value, (), "known" if self.recorded_in else "given"),)
        )

    def spread(self, level: float) -> Spread:
        return self.likely


@dataclass(frozen=True, kw_only=True)
class Formula(Proof):
    """A formula, applied to parts that are known, typed or estimated.

    Parameters
    ----------
    evaluate : callable
        Gives its value for each row of values of its parts, or NaN.
    draws, drivers, correlations
        Where any part is uncertain, what it came to over draws of them all, and what that rests on.
    at_likely_values : float, optional
        What it comes to at its parts' values, where its own value is the median of the draws.
    arithmetic : str, optional
        Unless a rule gave it, what is worked out: its parts are t0, t1…, with the factors that convert their units.
    misses : Misses, optional
        Where it is a law that the known cases do not bear out exactly, by how much.
    attributes : mapping
        What each part is a value of, where a law says so.
    """

    rule: str
    text: str
    parts: Mapping[str, "float | Conclusion"]
    evaluate: Callable[[Floats], Floats] = field(default=np.asarray, compare=False, repr=False)
    draws: Spread | None = field(default=None, compare=False, repr=False)
    drivers: tuple[Driver, ...] = ()
    correlations: tuple[Correlation, ...] = ()
    at_likely_values: float | None = None
    arithmetic: str | None = None
    is_typed: bool = False
    attributes: Mapping[str, Attribute] = field(default_factory=dict, compare=False, repr=False)
    misses: Misses | None = field(default=None, compare=False, repr=False)

    def spread(self, level: float) -> Spread:
        return self.draws or super().spread(level)

    def grid(self) -> Grid:
        """The analogs of the first estimated part stand for the whole, and the formula adjusts them."""
        estimated = (each for each in self.parts.values() if isinstance(each, Conclusion))
        if (first := next((each for each in estimated if not isinstance(each.proof, Typed)), None)) is None:
            return Grid("linear", (Analog(None, 1.0, self.value, self.value, (), "known parts"),))
        analogs = tuple(replace(each, quantity=each.quantity or first.attribute) for each in first.analogs)
        return Grid(first.scale, analogs).moved(first.value, self.value, self.rule, self.rule)


@dataclass(frozen=True, kw_only=True)
class Revision(Proof):
    """A step that may move the value of its `premise`."""

    premise: Proof

    @property
    def steps(self) -> tuple[Proof, ...]:
        return *self.premise.steps, self

    def _moved(self, cause: str, rule: str | None = None) -> Grid:
        before = self.premise.grid()
        return before if self.value == self.premise.value else before.moved(self.premise.value, self.value, cause, rule)


@dataclass(frozen=True, kw_only=True)
class Decided(Revision):
    """The analogs of a premise, with the weights, lines and rates that the user set in place of the learned ones."""

    scale: str
    analogs: tuple[Analog, ...]

    def grid(self) -> Grid:
        return Grid(self.scale, self.analogs)


@dataclass(frozen=True, kw_only=True)
class Bounded(Revision):
    """A premise kept within bounds that rules or a stated level set. `rule` names the bound nearer the value."""

    rule: str

    def grid(self) -> Grid:
        return self._moved(self.rule, self.rule)

    def spread(self, level: float) -> Spread:
        """A bound cuts the tails off. A stated level has reshaped the whole range."""
        before = np.clip([self.premise.low, self.premise.value, self.premise.high], *self.limits)
        if before.tolist() != [self.low, self.value, self.high]:
            return super().spread(level)
        return Spread(self.premise.spread(level).values.clip(*self.limits))


@dataclass(frozen=True, kw_only=True)
class Anchored(Revision):
    """Where people would stop, adjusting from an anchor toward the premise."""

    def grid(self) -> Grid:
        return self._moved("pull of the anchor")

    def spread(self, level: float) -> Spread:
        """An anchor moves people's answers, and not the truth."""
        return self.premise.spread(level)


@dataclass(frozen=True)
class Conclusion(Distributed):
    """A proof about one quantity of one target, with all that can be read off it.

    Parameters
    ----------
    target : mapping
        What was known of the target.
    known : float, optional
        The case's own value, which was hidden while it was estimated.
    remarks : tuple of Finding
        What was worked out from the finished proof, such as the best bid.
    """

    attribute: Attribute
    level: float
    proof: Proof
    strategy: str = "default"
    target: Mapping[str, Cell] = field(default_factory=dict)
    case: str | None = None
    label: str | None = None
    known: float | None = None
    remarks: tuple[Finding, ...] = field(default=(), compare=False)

    combine: ClassVar[str] = "mean"

    @property
    def quantity(self) -> str:
        """The name of the quantity that was estimated."""
        return self.attribute.name

    @property
    def value(self) -> float:
        """The estimated value. A date is a decimal year."""
        return self.proof.value

    @property
    def low(self) -> float:
        """The lower end of the range."""
        return self.proof.low

    @property
    def high(self) -> float:
        """The upper end of the range."""
        return self.proof.high

    @cached_property
    def spread(self) -> Spread:
        return self.proof.spread(self.level)

    @cached_property
    def _grid(self) -> Grid:
        return self.proof.grid()

    @property
    def scale(self) -> str:
        """How adjustments act: they multiply on the "log" scale, and add on the "linear" one."""
        return self._grid.scale

    @property
    def analogs(self) -> tuple[Analog, ...]:
        """Each `Analog`. The value is the weighted mean of their adjusted values; geometric, on the log scale."""
        return self._grid.analogs

    @property
    def support(self) -> float:
        """How far the analogs agree with the target on what the quantity depends on, from 0 to 1."""
        named = [(analog.weight, analog.support) for analog in self.analogs if analog.support is not None]
        return sum(weight * support for weight, support in named) / (sum(weight for weight, _ in named) or 1)

    @property
    def blend(self) -> Blend | None:
        """The blend that the proof rests on, if it rests on one."""
        first = self.proof.steps[0]
        return first if isinstance(first, Blend) else None

    @property
    def formula(self) -> str | None:
        """The text of the formula that gave the value, or None."""
        first = self.proof.steps[0]
        return first.text if isinstance(first, Formula) else None

    @property
    def parts(self) -> Mapping[str, "float | Conclusion"]:
        """If a formula gave the value, its terms by name. Each is a known number, or an estimate of its own."""
        first = self.proof.steps[0]
        return first.parts if isinstance(first, Formula) else {}

    def _all_steps(self) -> Iterator[Proof]:
        """Yield the first step, then those of its parts, and then the revisions."""
        first, *revisions = self.proof.steps
        yield first
        for part in self.parts.values():
            yield from part._all_steps() if isinstance(part, Conclusion) else ()
        yield from revisions

    @property
    def rules(self) -> tuple[str, ...]:
        """The names of the user's rules that fired."""
        return tuple(dict.fromkeys(rule for step in self._all_steps() for rule in step.rules))

    @property
    def overrides(self) -> tuple[NamedOverride, ...]:
        """The overrides of what was learned that affect it. Each has a `name`, and a `text` of what it states."""
        return tuple(dict.fromkeys(each for step in self._all_steps() for each in step.overrides))

    @property
    def circumstances(self) -> Circumstances:
        return self.proof.steps[0].circumstances

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return tuple(each for step in self.proof.steps for each in step.decisions)

    @property
    def undecided(self) -> Self | None:
        """If you set weights, adjustments or rates, the estimate as it would be without them; otherwise None."""
        decided = next((step for step in self.proof.steps if isinstance(step, Decided)), None)
        return None if decided is None else replace(self, proof=decided.premise, remarks=())

    @property
    def far(self) -> bool:
        """Whether the value rests on analogs of which even the best are far from the target."""
        return any(step.far for step in self._all_steps() if isinstance(step, Blend))

    @property
    def cautions(self) -> tuple[Term, ...]:
        return tuple(caution for step in self._all_steps() for caution in step.cautions)

    @property
    def answerable(self) -> bool:
        """False if the target lies well beyond the known cases in something that matters, and no law leads there."""
        return all(caution.name != "cannot_answer" for caution in self.cautions)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What to know before relying on the value, as sentences."""
        return tuple(dict.fromkeys(map(worded, self.cautions)))

    @property
    def reservations(self) -> tuple[str, ...]:
        """The warnings, after what the headline would have said, for a result that has no headline."""
        return *[worded(Term("far"))] * self.far, *self.warnings

    @property
    def refused(self) -> dict[str, str]:
        """The cases that were considered but not allowed to be analogs, each with the reason."""
        blend = next((step for step in self._all_steps() if isinstance(step, Blend)), None)
        return {case: worded(why) for case, why in blend.refusals.items()} if blend else {}

    @property
    def findings(self) -> tuple[Finding, ...]:
        return *(finding for step in self.proof.steps for finding in step.findings), *self.remarks

    @property
    def figures(self) -> dict[str, Mapping[str, Any]]:
        """What a strategy or a best bid worked out beside the value, such as `figures["anchoring"]`."""
        return {finding.topic: finding.figures for finding in self.findings}

    @property
    def unbiased(self) -> Self | None:
        """Under the anchoring strategy, the estimate without the anchor's pull; otherwise None."""
        return replace(self, proof=self.proof.premise, remarks=()) if isinstance(self.proof, Anchored) else None

    @property
    def accuracy(self) -> Accuracy | None:
        """The method's record on known cases. That of the unanchored method says nothing of an anchored one."""
        return self.blend.accuracy if self.blend and not self.unbiased else None
