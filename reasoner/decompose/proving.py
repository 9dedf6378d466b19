"""Turning a way into a proof: a formula over its goals, each known, estimated or a formula itself."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations
from math import inf

import numpy as np

from likewise.kb.authored import key
from likewise.kb.errors import LikewiseError
from likewise.reasoner.carve.rollups import Rollup
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.decompose.grounding import Grounding
from likewise.reasoner.decompose.search import ANALOGY, KNOWN, Goal, Search, Way
from likewise.reasoner.decompose.simulation import simulated
from likewise.reasoner.decompose.terms import Quantity
from likewise.reasoner.decompose.trials import FEWEST_TRIALS, Trials, is_a_sum
from likewise.reasoner.formulas.syntax import quoted
from likewise.reasoner.prolog.ruling import arithmetic_values
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.spread import Spread
from likewise.reasoner.proof.tree import Conclusion, Formula
from likewise.reasoner.proof.wording import name_of
from likewise.reasoner.question import Question

_TOKEN = re.compile(r"t(\d+)|(\d+\.?\d*(?:e[-+]?\d+)?)|\s*(\*\*|[-+*/])\s*")

Estimating = Callable[[CaseBase, Question], Conclusion]


class Prover:
    """Turns ways into proofs. A goal that stands in several places is estimated once."""

    def __init__(self, search: Search, grounding: Grounding, trials: Trials, estimate: Estimating) -> None:
        self._search, self._grounding, self._trials, self._estimate = search, grounding, trials, estimate
        self._estimated: dict[tuple[Quantity, int], Conclusion] = {}
        self._fellows: dict[frozenset[str], float] = {}

    def formula(self, goal: Goal, way: Way) -> Formula:
        search, names = self._search, [self._name(each) for each in way.goals]
        parts = {name: self._part(each, way) for (name, _), each in zip(names, way.goals, strict=True)}
        evaluate, text = partial(arithmetic_values, way.arithmetic), _in_words(way.arithmetic, [s for _, s in names])
        (value,) = evaluate(np.array([[getattr(part, "value", part) for part in parts.values()]], float)).tolist()
        if not np.isfinite(value):
            raise LikewiseError(f"{text} has no value, as when one divides by zero.")
        is_tested, misses = self._trials.of_the_law(goal, way)
        is_sure = not any(isinstance(part, Conclusion) for part in parts.values())
        untested = is_sure and not is_tested and goal.case == search.case and goal.quantity is search.asked
        exact = Formula(
            value=value,
            low=value,
            high=value,
            limits=(0.0 if value >= 0 else -inf, inf),
            cautions=(*[Term("law_taken_as_exact")] * untested, *self._uncounted(goal, way)),
            rule=_described(way),
            text=text,
            parts=parts,
            attributes={name: each.quantity.attribute for (name, _), each in zip(names, way.goals, strict=True)},
            evaluate=evaluate,
            arithmetic=way.arithmetic,
            misses=misses,
        )
        estimated = [name for name, part in parts.items() if isinstance(part, Conclusion) and part.blend]
        if len(estimated) > 1 and (together := self._trials.among_parts(goal, way)):
            self._fellows |= dict.fromkeys(map(frozenset, combinations(estimated, 2)), together)
        drawn = simulated(exact, search.question.level, search.cases.library.authored.correlations, self._fellows)
        least, most = bounds_of(search, goal.quantity)
        return replace(
            drawn,
            low=min(value, max(least, drawn.low)),
            high=max(value, min(most, drawn.high)),
            limits=(max(least, drawn.limits[0]), most) if least <= value <= most else drawn.limits,
            draws=drawn.draws and Spread(drawn.draws.values.clip(least, most)),
        )

    def _part(self, goal: Goal, within: Way) -> float | Conclusion:
        search, quantity = self._search, goal.quantity
        if quantity.lender:
            cells = search.question.target.cells if goal.case == search.case else search.cases.library.cells(goal.case)
            own = {name: cell for name, cell in cells.items() if cell is not None}
            return quantity.lender.conclusion(own, search.question.level)
        for tried in self._trials.ranked(goal, is_a_sum(within)):
            if tried.way.kind == KNOWN:
                return search.value(quantity, goal.case)
            if tried.way.kind == ANALOGY:
                if (quantity, goal.case) not in self._estimated:
                    asked = self._grounding.question(goal, is_a_sum(within))
                    self._estimated[quantity, goal.case] = self._estimate(*asked)
                return self._estimated[quantity, goal.case]
            if self.is_possible(goal, (proof := self.formula(goal, tried.way)).value):
                name = search.cases.name(goal.case) if goal.case != search.case else None
                level = search.question.level
                return Conclusion(quantity.attribute, level, proof, case=name and name.case, label=name and name.label)
        raise LikewiseError(
            f"No way gives a possible value of {self._name(goal)[0]}. It or one of its parts lacks a value, and too "
            "few cases have one to estimate it from."
        )

    def is_possible(self, goal: Goal, value: float) -> bool:
        least, most = bounds_of(self._search, goal.quantity)
        return least <= value <= most

    def _uncounted(self, goal: Goal, way: Way) -> Iterator[Term]:
        """Yield a caution if some of a whole's parts have a count, and others lack one."""
        if isinstance(rollup := way.law, Rollup) and rollup.count and way.kind == "sum":
            parts = rollup.parts[rollup.below[goal.case]]
            if 0 < len(lacking := parts[~rollup.count.known[parts]].tolist()) < len(parts):
                yield Term(
                    "counted_once",
                    sorted(self._search.cases.name(row).label for row in lacking),
                    rollup.count.attribute,
                )

    def _name(self, goal: Goal) -> tuple[str, str]:
        """Return what a term is called, and how it is written in a formula."""
        name = goal.quantity.attribute.name
        if goal.case == self._search.case:
            is_typed = goal.quantity.lender and name[:1] in "-.0123456789"
            return name, f"({name})" if is_typed else quoted(name)
        case = self._search.cases.name(goal.case)
        label = case.label if self._labels[case.label] == 1 else case.case
        # A part's share of the quantity in question goes by the part's name alone, unless an attribute has that.
        if goal.quantity is self._search.asked and not self._search.cases.library.columns_named(label):
            return name_of(label), quoted(name_of(label))
        return f"{name}({label})", f"{quoted(name)}({quoted(label)})"

    @cached_property
    def _labels(self) -> Counter[str]:
        return Counter(self._search.cases.name(row).label for row in self._search.reached if row >= 0)


def bounds_of(search: Search, quantity: Quantity) -> tuple[float, float]:
    """Return its stated limits. What is never negative in the known cases is not made so by a subtraction."""
    least, most = search.cases.library.authored.limits.get(key(quantity.attribute.iri), (-inf, inf))
    known = (values := search.values(quantity))[np.isfinite(values)]
    return max(least, 0.0 if len(known) >= FEWEST_TRIALS and known.min() >= 0 else -inf), most


def _in_words(arithmetic: str, names: list[str]) -> str:
    def spelt(token: re.Match[str]) -> str:
        if token[1]:
            return names[int(token[1])]
        return f"{float(token[2]):.12g}" if token[2] else f" {token[3].replace('**', '^')} "

    return _TOKEN.sub(spelt, arithmetic).strip()


def _described(way: Way) -> str:
    source = "stated" if way.law and way.law.stated else "learned"
    over = way.law.over if isinstance(way.law, Rollup) else ""
    if way.kind == "law" and any(each.quantity.ratio for each in way.goals):
        return f"a rate times {way.goals[1].quantity.attribute.name}"
    return {
        "law": f"a {source} law",
        "rearranged": f"a {source} law, rearranged",
        "sum": f"the {source} sum over {over}",
        "remainder": f"what is left of the {source} sum over {over}",
        "typical": "a typical part times their count",
        "scaled": f"the known parts scaled up by {way.extent.attribute.name if way.extent else ''}",
    }[way.kind]
