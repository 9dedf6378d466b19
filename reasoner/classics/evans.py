"""Geometric analogies (Evans, "A Heuristic Program to Solve Geometric-Analogy Problems", 1964).

A rule says how one figure becomes another. The structure mapper pairs the objects of a rule from
A to B with those of a rule from C to a candidate, and the statements that it matches survive.
"""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, product

import numpy as np
from scipy.optimize import linear_sum_assignment

from likewise.kb.errors import LikewiseError
from likewise.reasoner.classics.figure_rules import FigureRule, rule_count, rules_between, true_of_both
from likewise.reasoner.classics.puzzles import Puzzle, read_puzzle
from likewise.reasoner.structure.matching import Match, match

__all__ = ["AnswerFigure", "Puzzle", "Solution", "read_puzzle", "solve"]

MOST_RULE_PAIRS = 100_000
MOST_STEPS = 20_000
_Fixed = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class AnswerFigure:
    """What is left of the rule from A to B, when it must also lead from C to this figure.

    Parameters
    ----------
    score : int or None
        A point for each surviving statement. None if it keeps, removes or adds other numbers of objects.
    rule, lost : tuple of str
        The statements that survive, after the objects' fates, and those that do not.
    objects : dict
        Each object of A and B, with the one that plays its part in C and the candidate.
    """

    name: str
    score: int | None
    rule: tuple[str, ...]
    lost: tuple[str, ...]
    objects: dict[str, str]


@dataclass(frozen=True, slots=True)
class Solution:
    """The candidates, strongest first, and the names of those that win: several in a tie, none if all are rejected."""

    winners: tuple[str, ...]
    candidates: tuple[AnswerFigure, ...]


class _Comparison:
    """Two rules, with as many objects of each fate, as cases for the mapper. `fixed` pairs objects by position."""

    def __init__(self, rule: FigureRule, other: FigureRule) -> None:
        self.rule, self.other = rule, other
        self.shared = {
            (name, partner): true_of_both(change, theirs)
            for (name, change), (partner, theirs) in product(rule.changes.items(), other.changes.items())
        }
        points = [
            len(self.shared.get((name, partner), ())) if fate == theirs else -np.inf
            for (name, fate), (partner, theirs) in product(rule.fates.items(), other.fates.items())
        ]
        self.points = np.reshape(points, (len(rule.fates), len(rule.fates)))

    def extensions(self, fixed: _Fixed) -> list[_Fixed]:
        """List the ways to give the next object a partner."""
        return [(*fixed, at) for at in range(len(self.points)) if at not in fixed and self.points[len(fixed), at] >= 0]

    def ceiling(self, fixed: _Fixed) -> int:
        """Return a score that no pairing which begins with `fixed` can pass (the Gilmore–Lawler bound)."""
        done, order = len(fixed), [*fixed, *(at for at in range(len(self.points)) if at not in fixed)]
        ours, theirs, points = self.rule.links, self.other.links[order][:, order], self.points[:, order]
        settled = points.diagonal()[:done].sum() + (ours[:done, :done] * theirs[:done, :done]).sum() / 2
        anchored = np.einsum("ifr,jfr->ij", ours[done:, :done], theirs[done:, :done])
        open_ends = np.minimum(ours[done:, None, done:].sum(axis=2), theirs[done:, done:].sum(axis=1)).sum(axis=2)
        gains = points[done:, done:] + anchored + open_ends / 2
        return int(settled + gains[linear_sum_assignment(gains, maximize=True)].sum())

    def mapped(self, fixed: _Fixed) -> Match:
        # Symmetry lets many descriptions fit one change, so the second rule is put in the first one's words.
        ours, theirs = (
            [(f"{component} of {pair[0]}", pair[side]) for pair, shared in self.shared.items() for component in shared]
            for side in (0, 1)
        )
        base, target = (
            [*((fate, name) for name, fate in rule.fates.items()), *rule.relations, *components]
            for rule, components in ((self.rule, ours), (self.other, theirs))
        )
        fates = product(self.rule.fates.items(), self.other.fates.items())
        unlike = [(name, partner) for (name, fate), (partner, other) in fates if fate != other]
        required = zip(self.rule.fates, (list(self.other.fates)[at] for at in fixed), strict=False)
        return match(base, target, required=required, excluded=unlike)

    def weakened(self, name: str, found: Match) -> AnswerFigure:
        matched = {tuple(ours) for ours, _ in found.expressions}
        survivors, lost = [], []
        for each, change in self.rule.changes.items():
            shared = self.shared[each, found.entities[each]]
            for component, wording in true_of_both(change, change).items():
                if (f"{component} of {each}", each) in matched:
                    survivors.append(f"{each} {shared[component]}")
                else:
                    lost.append(f"{each} {wording}")
        for fact in self.rule.relations:
            relation, when = fact[0].split()
            (survivors if fact in matched else lost).append(f"{fact[1]} is {relation} {fact[2]} {when}")
        fates = (f"{fate} {each}" for each, fate in self.rule.fates.items())
        return AnswerFigure(name, len(survivors), (*fates, *survivors), tuple(lost), found.entities)


def _strongest(
    name: str, rules: Sequence[FigureRule], others: Sequence[FigureRule], steps: Iterator[int]
) -> AnswerFigure:
    """Find the strongest surviving rule.

    The mapper merges greedily, whereas Evans tries every pairing. So pairs of rules are taken
    by their ceilings, and while a better score is possible, it is asked again with more objects required.
    """
    best = AnswerFigure(name, None, (), (), {})
    if Counter(rules[0].fates.values()) != Counter(others[0].fates.values()):
        return best
    order = count()
    queue: list[tuple[int, int, FigureRule, FigureRule, _Fixed]] = [
        (-_Comparison(*pair).ceiling(()), -next(order), *pair, ()) for pair in product(rules, others)
    ]
    heapq.heapify(queue)
    while queue and _strength(best) < -queue[0][0]:
        rank, _, rule, other, fixed = heapq.heappop(queue)
        comparison = _Comparison(rule, other)
        narrower = {more: comparison.ceiling(more) for more in comparison.extensions(fixed)}
        # If one more pair lowers every ceiling, no mapping from here could end the search.
        if max(narrower.values(), default=-rank) >= -rank:
            best = max(best, comparison.weakened(name, comparison.mapped(fixed)), key=_strength)
        for more, ceiling in narrower.items():
            heapq.heappush(queue, (max(rank, -ceiling), -next(order), rule, other, more))
        if next(steps) > MOST_STEPS:
            raise LikewiseError(f"The search takes more than {MOST_STEPS:,} steps, the limit. Use fewer objects.")
    return best


def _strength(candidate: AnswerFigure) -> int:
    return -1 if candidate.score is None else candidate.score


def solve(puzzle: Puzzle) -> Solution:
    """Score each candidate by the strongest rule that leads both from A to B and from C to it.

    >>> cross, circle = {"shape": "cross"}, {"shape": "circle", "size": 4}
    >>> square, triangle = {"shape": "square"}, {"shape": "triangle", "size": 4}
    >>> figures = {"A": [cross, circle], "B": [circle], "C": [square, triangle]}
    >>> solution = solve(Puzzle.of(figures | {"candidates": {"square": [square], "triangle": [triangle]}}))
    >>> solution.winners, solution.candidates[1].lost
    (('triangle',), ('cross is inside circle before',))
    """
    pairs = rule_count(puzzle.a, puzzle.b) * sum(rule_count(puzzle.c, each) for each in puzzle.candidates.values())
    if pairs > MOST_RULE_PAIRS:
        raise LikewiseError(
            f"The puzzle has {pairs:,} pairs of rules, and the limit is {MOST_RULE_PAIRS:,}. "
            "Use fewer objects of one shape."
        )
    rules, steps = list(rules_between(puzzle.a, puzzle.b)), count()
    scored = (
        _strongest(name, rules, list(rules_between(puzzle.c, each)), steps) for name, each in puzzle.candidates.items()
    )
    ranked = sorted(scored, key=_strength, reverse=True)
    winners = (each.name for each in ranked if each.score is not None and each.score == ranked[0].score)
    return Solution(tuple(winners), tuple(ranked))
