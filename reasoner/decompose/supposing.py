"""A what-if: some terms of a formula are supposed, and the others are drawn again, given those.

The draws are the formula's own, so a difference is the supposition's and not chance. Each other term's normal score
moves by its regression on the supposed terms' scores, which gives the Gaussian copula's conditional distribution.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from likewise.kb.errors import LikewiseError, listed, unknown_name
from likewise.kb.names import data_iri, folded
from likewise.kb.read.typed_terms import Amounts, amounts
from likewise.kb.table import Attribute, Floats
from likewise.reasoner.decompose import simulation
from likewise.reasoner.decompose.simulation import DRAWS, evaluated, formula_of, leaves_of
from likewise.reasoner.decompose.typed import in_unit_of, typed_term
from likewise.reasoner.explain.answer import Answer
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.scenario import Change, Scenario
from likewise.reasoner.proof.spread import Spread, even_shares
from likewise.reasoner.proof.tree import Conclusion, Formula, Typed
from likewise.reasoner.proof.wording import worded

# The draws say nothing of how terms go together further out than this share of their outcomes.
_RAREST = 0.001
# A term is said to have moved if its normal score has, by this much.
_NOTICEABLE = 0.02


def supposing(answer: Answer, given: Mapping[str, Any]) -> Scenario:
    """Return what a formula comes to if some of its terms are as `given`: numbers or ranges."""
    if (formula := formula_of(answer)) is None:
        raise LikewiseError(
            f"A what-if sets a term of a formula, and {answer.quantity} was not worked out by one. "
            "To change an attribute of the case, estimate it again with --given."
        )
    if not given:
        raise LikewiseError('Say what to suppose, as in {"rate": 150}.')
    terms, new = dict(_terms(answer, answer)), dict[str, Conclusion]()
    for said, value in given.items():
        if (name := _named(str(said), terms)) in new:
            raise LikewiseError(f"The what-if names {name} twice. Give it once.")
        new[name] = typed_term(name, in_unit_of(name, amounts(name, value), terms[name].attribute), answer.level)
    if idle := sorted(new.keys() - dict(_terms(answer, answer, new)).keys()):
        raise LikewiseError(f"{idle[0]} is a part of another term that the what-if sets. Set only one of the two.")
    return _Supposition(answer, formula, terms, new).scenario()


def _terms(whole: Conclusion, answer: Answer, closed: Mapping[str, object] = {}) -> Iterator[tuple[str, Conclusion]]:
    """Yield every term of the tree, known ones too, but for the parts of those that are `closed`."""
    known = {folded(column.attribute.name): column.attribute for column in answer.question.target.values}
    for name, part in whole.parts.items():
        if isinstance(part, Conclusion):
            yield name, part
            yield from () if name in closed else _terms(part, answer, closed)
        else:
            attribute = known.get(folded(name)) or Attribute(name, "quantity", data_iri(name))
            yield name, replace(typed_term(name, Amounts((part,)), answer.level), attribute=attribute)


def _named(said: str, terms: Mapping[str, Conclusion]) -> str:
    """Return the term that a name means: by its whole name, or by its quantity if no other term has that."""
    if said in terms:
        return said
    found = [name for name in terms if folded(name) == folded(said)]
    found = found or [name for name, term in terms.items() if folded(term.quantity) == folded(said)]
    if found[1:]:
        raise LikewiseError(f'"{said}" may be any of {listed(found)}. Name one in full.')
    if not found:
        raise unknown_name("term", said, terms)
    return found[0]


def _scores_in(spread: Spread, values: Floats) -> Floats:
    """Return the normal score of each value's place in a distribution."""
    levels, starts, counts = np.unique(spread.values, return_index=True, return_counts=True)
    shares = np.interp(values, levels, (starts + counts / 2) / len(spread.values), left=0, right=1)
    scores: Floats = scipy.special.ndtri(shares.clip(_RAREST, 1 - _RAREST))
    return scores


@dataclass(frozen=True)
class _Supposition:
    """A formula with all its `terms`, of which some are `new`."""

    answer: Answer
    formula: Formula
    terms: Mapping[str, Conclusion]
    new: Mapping[str, Conclusion]

    @cached_property
    def leaves(self) -> dict[str, Conclusion]:
        return dict(leaves_of(self.formula))

    @cached_property
    def _doubted(self) -> list[str]:
        """The supposed terms that were uncertain, and so may tell of others."""
        return [name for name in self.new if self.terms[name].low < self.terms[name].high]

    @cached_property
    def _names(self) -> list[str]:
        """The terms that are drawn: the leaves, and then each supposed term that was certain."""
        return [*self.leaves, *(name for name in self.new if name not in self._doubted)]

    @cached_property
    def _draws(self) -> tuple[Floats, Floats]:
        """Their normal scores, and the correlations of those."""
        matrix, own = np.eye(len(self._names)), slice(len(self.leaves))
        scores = simulation.scores(matrix)
        if self.leaves:
            root = simulation.loadings(list(self.leaves), self.formula.correlations)
            scores[:, own], matrix[own, own] = simulation.scores(root), root @ root.T
        return scores, matrix

    def _weights(self, name: str) -> Floats:
        """Return a supposed term's score as a weighted sum of the drawn ones."""
        (scores, matrix), names = self._draws, self._names
        weights = np.zeros(len(names))
        if name in names or (inner := formula_of(self.terms[name])) is None:
            weights[names.index(name)] = 1
            return weights
        own = [names.index(each) for each in dict(leaves_of(inner))]
        values = evaluated(inner, DRAWS, self._drawn(scores).__getitem__)
        ranked = scipy.special.ndtri(even_shares(DRAWS))[values.argsort().argsort()]
        weights[own] = np.linalg.lstsq(scores[:, own], ranked, rcond=None)[0]
        return weights / float(np.sqrt(weights @ matrix @ weights) or 1)

    def _drawn(self, scores: Floats) -> dict[str, Floats]:
        shares = zip(self.leaves.items(), scipy.special.ndtr(scores).T, strict=False)
        return {name: leaf.spread.at_each(own) for (name, leaf), own in shares}

    def _worked_out(self, count: int, others: Mapping[str, Floats], fixed: Mapping[str, Floats]) -> Floats:
        values = evaluated(self.formula, count, others.__getitem__, fixed, missing=count == DRAWS)
        return values if self.answer.proof is self.formula else values.clip(*self.answer.proof.limits)

    def scenario(self) -> Scenario:
        (scores, matrix), weights = self._draws, {name: self._weights(name) for name in self.new}
        fixed = {n: self.new[n].spread.at_each(scipy.special.ndtr(scores @ own)) for n, own in weights.items()}
        shifts, beyond = np.zeros(len(matrix)), list[str]()
        if doubted := self._doubted:
            telling = np.array([weights[name] for name in doubted])
            slopes = np.linalg.pinv(telling @ matrix @ telling.T, 1e-6) @ telling @ matrix
            wanted = np.column_stack([_scores_in(self.terms[name].spread, fixed[name]) for name in doubted])
            likely = np.concatenate([_scores_in(self.terms[n].spread, np.array([self.new[n].value])) for n in doubted])
            scores, shifts = scores + (wanted - scores @ telling.T) @ slopes, likely @ slopes
            beyond = [
                n for n, score in zip(doubted, likely, strict=True) if scipy.special.ndtr(-abs(score)) < 2 * _RAREST
            ]
        moved = self._moved(shifts)
        values = self._worked_out(DRAWS, self._drawn(scores), fixed)
        found, value = np.sort(values[np.isfinite(values)]), self._at({each.name: each.after for each in moved})
        if not len(found) or not np.isfinite(value):
            raise LikewiseError(f"{self.formula.text} has no value under this what-if, as when one divides by zero.")
        spread, failed = Spread(found), 1 - len(found) / DRAWS
        low, high = self._range(spread, value)
        if self.formula.is_typed and simulation.drawn_apart(spread, value, high - low):
            value = spread.at(0.5)
        warnings = [worded(Term("often_undefined", failed))] * (failed > simulation.FEW_FAILURES)
        if beyond and moved:
            warnings.append(
                f"The what-if puts {listed(beyond)} far outside what was thought possible. The other terms follow "
                "only as far as they would for one outcome in a thousand."
            )
        return Scenario(value, min(low, value), max(high, value), spread, self._supposed(), moved, tuple(warnings))

    def _supposed(self) -> tuple[Change, ...]:
        return tuple(
            Change(name, self.terms[name], term.value, term.proof.typed)
            for name, term in self.new.items()
            if isinstance(term.proof, Typed)
        )

    def _moved(self, shifts: Floats) -> tuple[Change, ...]:
        free = dict(_terms(self.answer, self.answer, self.new)).keys() - self.new.keys()
        shifted = sorted(zip(self.leaves.items(), shifts.tolist(), strict=False), key=lambda each: -abs(each[1]))
        return tuple(
            Change(name, leaf, leaf.spread.at(scipy.special.ndtr(shift)))
            for (name, leaf), shift in shifted
            if name in free and abs(shift) >= _NOTICEABLE
        )

    def _at(self, values: Mapping[str, float]) -> float:
        """Return the formula's value with some leaves at these values, and all other terms at their likely ones."""
        others = {name: np.array([values.get(name, leaf.value)]) for name, leaf in self.leaves.items()}
        return float(self._worked_out(1, others, {name: np.array([e.value]) for name, e in self.new.items()})[0])

    def _range(self, spread: Spread, value: float) -> tuple[float, float]:
        """As in the formula itself, the calibrated range of its only uncertain term carries over."""
        is_sure = not simulation.may_miss(self.formula) and all(e.low == e.high for e in self.new.values())
        if len(self.leaves) == 1 and not self._doubted and is_sure:
            ((name, leaf),) = self.leaves.items()
            low, high = sorted(self._at({name: end}) for end in (leaf.low, leaf.high))
            if low < value < high:
                return low, high
        return spread.at((1 - self.answer.level) / 2), spread.at((1 + self.answer.level) / 2)
