"""Putting the weights, lines and rates that a user set in place of the learned ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import expm1, fsum, isclose, log

import numpy as np

from likewise.kb.display import decimals_for, number
from likewise.kb.errors import LikewiseError
from likewise.kb.names import folded, public_name
from likewise.kb.table import Attribute, Column, Table
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.decisions import SetLine, SetRate, Size
from likewise.reasoner.proof.analogs import Adjustment, Analog, line_name, weighted_mean
from likewise.reasoner.proof.circumstances import Decision
from likewise.reasoner.proof.tree import Decided, Proof
from likewise.reasoner.proof.wording import name_of
from likewise.reasoner.question import Question
from likewise.reasoner.reuse.costs import SET_WEIGHT
from likewise.reasoner.reuse.stated import with_amount
from likewise.reasoner.timing import is_yearly

# The cost of a weight of zero: more than any weight that prints.
_WEIGHTLESS = 40.0
# Weights that people round, such as three of 33%, may miss the whole by this much.
_ROUNDING = 0.011
# A rate that multiplies an analog by more than this is a slip.
_ABSURD = 100


def decided(cases: CaseBase, question: Question, proof: Proof) -> Proof:
    """Add the step in which the user's figures replace the learned ones, if they set any.

    The range then holds both the learned one and the same around the new value, since no held-out case can say
    which is the better.
    """
    proof = replace(proof, decisions=tuple(_choices(cases, question)))
    if not question.decisions.sets_figures:
        return proof
    scale, analogs = proof.grid()
    grid = _Grid(cases, question, list(analogs), scale == "log", proof.circumstances.time)
    made = (*grid.set_rates(), *map(grid.set_line, question.decisions.lines), *grid.set_weights())
    value = weighted_mean(grid.analogs, grid.multiplying)
    if not proof.limits[0] <= value <= proof.limits[1]:
        raise LikewiseError(f"The overrides make {question.quantity.name} {number(value)}, which it cannot be.")
    low, high = (
        end * value / proof.value if grid.multiplying else end + value - proof.value for end in (proof.low, proof.high)
    )
    return Decided(
        premise=proof,
        value=value,
        low=max(min(low, proof.low), proof.limits[0]),
        high=min(max(high, proof.high), proof.limits[1]),
        limits=proof.limits,
        scale=scale,
        analogs=tuple(grid.analogs),
        decisions=made,
    )


def _choices(cases: CaseBase, question: Question) -> Iterator[Decision]:
    """Yield the cases that the user chose, pinned or dropped."""
    only, remarks = question.decisions.only_pinned, question.decisions.remarks
    for iri in (*question.pin, *question.drop):
        label, case = name_of(cases.library.label(iri)), public_name(iri)
        if iri in question.drop:
            yield Decision("drop", f"{label} was dropped", remarks.get(iri), case)
        elif only:
            yield Decision("use", f"{label} was chosen as an analog", remarks.get(iri), case)
        else:
            yield Decision("pin", f"{label} was pinned", remarks.get(iri), case)


class _Grid:
    """One estimate's analogs, as they are changed by each decision in turn."""

    def __init__(
        self, cases: CaseBase, question: Question, analogs: list[Analog], multiplying: bool, time: Attribute | None
    ) -> None:
        self.library, self.question, self.analogs = cases.library, question, analogs
        self.multiplying, self.time = multiplying, time

    def _position(self, iri: str) -> int:
        names = [analog.case for analog in self.analogs]
        if public_name(iri) not in names:
            raise LikewiseError(
                f'"{self.library.label(iri)}" is not among the analogs, which are '
                f"{', '.join(each.label for each in self.analogs)}. To make it one, give --pin or --use."
            )
        return names.index(public_name(iri))

    def _sides(self, attribute: Attribute, analog: Analog) -> tuple[Column, Column]:
        """Return one row each of the analog's and the target's values. Grades stand as their ranks."""
        own = Table(1, (self.library.table[attribute.iri].take(np.array([self.library.rows[analog.case or ""]])),))
        if attribute == self.time and (year := self.question.base_year):
            middle = 0.0 if is_yearly(self.library.table[attribute.iri]) else 0.5
            return own.columns[0], Column(attribute, np.array([year + middle]))
        theirs, ours = (self.library.authored.enriched(each) for each in (own, self.question.target.values.like(own)))
        return theirs[attribute.iri], ours[attribute.iri]

    def _learned(self, analog: Analog, attributes: Sequence[Attribute]) -> Adjustment | None:
        return next((each for each in analog.adjustments if each.attribute == line_name(attributes)), None)

    def _blank(self, analog: Analog, attributes: tuple[Attribute, ...]) -> Adjustment:
        """Return a line that does nothing yet. One that the user has named themselves has no values."""
        if not self.library.columns_named(attributes[0].name):
            return Adjustment(attributes, (), (), float(self.multiplying))
        theirs, ours = zip(*(self._sides(each, analog) for each in attributes), strict=True)
        cells = (tuple(each.cell(0) for each in side) for side in (theirs, ours))
        return Adjustment(tuple(each.attribute for each in theirs), next(cells), next(cells), float(self.multiplying))

    def _put(self, at: int, attributes: tuple[Attribute, ...], size: Size, decision: Decision) -> None:
        """Replace one line. Time stays first, and amounts come after all factors."""
        analog, multiplying = self.analogs[at], self.multiplying
        old = self._learned(analog, attributes)
        line = old or self._blank(analog, attributes)
        learned = line.effect if line.decision is None else line.learned
        line = replace(line, rule=None, amount=None, setting=None, decision=decision, learned=learned)
        others = [each for each in analog.adjustments if each is not old]
        dated = [each for each in others if each.attributes == (self.time,)]
        if multiplying and size.share:
            line = replace(line, effect=1 + size.number)
        elif size.share:
            line = replace(line, effect=size.number * (analog.value + fsum(each.effect for each in dated)))
        elif multiplying and attributes == (self.time,):
            line = replace(line, effect=1 + size.number / analog.value)
        else:
            line = replace(line, effect=size.number, amount=size.number)
        if multiplying and line.amount is None and line.effect <= 0:
            raise LikewiseError(f"The override of {line.label} takes {name_of(analog.label)} to zero or below.")
        lines = sorted([*others, line], key=lambda each: each.attributes != (self.time,))
        analog = analog.adjusted_by((each for each in lines if each.amount is None), multiplying)
        for each in (each for each in lines if each.amount is not None):
            analog = with_amount(analog, each, multiplying)
        self.analogs[at] = analog

    def set_line(self, line: SetLine) -> Decision:
        analog, name = self.analogs[at := self._position(line.case)], line_name(line.attributes)
        old = self._learned(analog, line.attributes)
        before = Size(0.0, line.size.share) if old is None else self._size_of(old)
        whose = f"the {name.replace('_', ' ')} line of {name_of(analog.label)}"
        size, former = (each.in_words(self.question.quantity) for each in (line.size, before))
        states = f"{whose} is {size}, in place of {former}"
        decision = Decision("line", states, line.remark, analog.case, name)
        self._put(at, line.attributes, line.size, decision)
        return decision

    def _size_of(self, line: Adjustment) -> Size:
        if self.multiplying and line.amount is None:
            return Size(round(line.effect - 1, 3), share=True)
        amount = line.effect if line.amount is None else line.amount
        return Size(round(amount, decimals_for(abs(amount))))

    def set_rates(self) -> Iterator[Decision]:
        by_attribute = defaultdict(list)
        for rate in self.question.decisions.rates:
            by_attribute[rate.attribute].append(rate)
        for attribute, rates in by_attribute.items():
            itemised = [at for at, each in enumerate(self.analogs) if each.case and each.path is None and not each.pair]
            sides = {at: self._sides(attribute, self.analogs[at]) for at in itemised}
            if not sides or not next(iter(sides.values()))[1].known[0]:
                lack = f"the target's {attribute.name}, which is unknown" if sides else "analogs with a line for it"
                raise LikewiseError(f"A rate for {attribute.name} needs {lack}.")
            steps = {at: [_steps(rate, *own) for rate in rates] for at, own in sides.items() if own[0].known[0]}
            remarks = "; ".join(dict.fromkeys(filter(None, (rate.remark for rate in rates)))) or None
            states = ", and ".join(rate.in_words(self.question.quantity) for rate in rates)
            decision = Decision("rate", states, remarks, attribute=attribute.name)
            for at, own in steps.items():
                self._put(at, (attribute,), _worth(rates, own), decision)
            yield decision

    def set_weights(self) -> Iterator[Decision]:
        """The other analogs share what is left, in their learned proportions."""
        if not (stated := {self._position(each.case): each for each in self.question.decisions.weights}):
            return
        total = fsum(each.weight for each in stated.values())
        rest = fsum(each.weight for at, each in enumerate(self.analogs) if at not in stated)
        if total > 1 + _ROUNDING or (not rest and total < 1 - _ROUNDING):
            raise LikewiseError(f"The weights come to {total:.1%}. Make them come to 100%{' or less' * bool(rest)}.")
        whole = total if not rest or total > 1 else 1.0
        for at, analog in enumerate(self.analogs):
            weight = stated[at].weight / whole if at in stated else analog.weight * (1 - total / whole) / rest
            self.analogs[at] = _with_weight(analog, weight)
            if at in stated:
                states = f"{name_of(analog.label)} has a weight of {weight:.1%}, in place of {analog.weight:.1%}"
                yield Decision("weight", states, stated[at].remark, analog.case)


def _steps(rate: SetRate, theirs: Column, ours: Column) -> float:
    """Return how many times over a rate applies, on the way from an analog to the target."""
    if rate.value is None:
        return float(ours.values[0] - theirs.values[0]) / rate.per
    has, had = (folded(str(each.cell(0))) == folded(rate.value) for each in (ours, theirs))
    return float(has) - float(had)


def _worth(rates: Sequence[SetRate], steps: Sequence[float]) -> Size:
    """Shares compound, and amounts add."""
    sizes = np.array([rate.size.number for rate in rates])
    if rates[0].size.share:
        if abs(logarithm := float(np.log1p(sizes) @ steps)) > log(_ABSURD):
            raise LikewiseError(
                f"The rate for {rates[0].attribute.name} would change an analog over {_ABSURD}-fold. A percentage "
                "is for each unit of difference, and compounds."
            )
        return Size(expm1(logarithm), share=True)
    return Size(float(sizes @ steps) + 0.0)


def _with_weight(analog: Analog, weight: float) -> Analog:
    """A further cost keeps each weight in proportion to exp(-cost)."""
    costs = analog.costs
    if costs and not isclose(weight, analog.weight):
        costs = {**costs, SET_WEIGHT: log(max(analog.weight, 1e-300) / weight) if weight > 0 else _WEIGHTLESS}
    return replace(analog, weight=weight, learned_weight=analog.weight, costs=costs)
