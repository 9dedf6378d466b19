"""Trying each way on the known cases, with what the target lacks estimated for them too, and ranking the ways."""

from dataclasses import dataclass
from functools import cache, reduce
from math import inf
from typing import NamedTuple, cast

import numpy as np
import pandas as pd
import scipy

from likewise.kb.table import Floats, Mask
from likewise.reasoner.carve.equations import HOLDS, Evidence
from likewise.reasoner.carve.rollups import Rollup
from likewise.reasoner.decompose.grounding import Grounding
from likewise.reasoner.decompose.search import ANALOGY, KNOWN, Goal, Search, Way
from likewise.reasoner.prolog.ruling import arithmetic_values
from likewise.reasoner.proof.spread import Misses

FEWEST_TRIALS, _MOST_TRIALS = 5, 400
# Wholes are few, so each is tried with so many choices of the parts that lack a value.
_CHOICES = 48
# Where a law holds, a miss by this share is a slip in the records, if no more than the next share of cases are.
_GROSS, _RARE = 0.25, 0.04
# A learned law must err less than analogy by this factor where it only does what analogy does, at greater length: where
# it multiplies by an estimate, or adds nothing but estimates.
_CLEARLY_LESS = 0.95


class Tried(NamedTuple):
    """A way, with its mean error over the mean value on so many known cases; None if there were too few."""

    way: Way
    error: float | None = None
    cases: int = 0


def is_a_sum(way: Way) -> bool:
    return isinstance(way.law, Rollup) or not set("*/") & set(way.arithmetic)


@dataclass(eq=False)
class Trials:
    """The record of the ways under one goal."""

    search: Search
    grounding: Grounding

    def __post_init__(self) -> None:
        self.ranked, self._results = cache(self._ranked), cache(self._work_out)
        self.slips, self._with_true_terms = cache(self._find_slips), cache(self._apply_to_true_terms)

    def _ranked(self, goal: Goal, adding: bool = False) -> list[Tried]:
        """Return the ways that may be used, the best first. Where they can be, all are judged on the same cases."""
        if len(goal.ways) == 1 and goal.ways[0].kind not in ("typical", "scaled"):
            return [Tried(goal.ways[0])]
        truths = self.search.values(goal.quantity)
        testable = goal.ways if np.isfinite(truths).sum() >= FEWEST_TRIALS else ()
        errors = {way: self._errors(goal, way, adding) for way in testable if way.law}
        if any(np.isfinite(own).sum() >= FEWEST_TRIALS for own in errors.values()):
            errors |= {way: self._errors(goal, way, adding) for way in goal.ways if not way.law}
        tested = {way: np.isfinite(own) for way, own in errors.items() if np.isfinite(own).sum() >= FEWEST_TRIALS}
        shared = reduce(np.logical_and, tested.values(), np.isfinite(truths))

        def tried(way: Way) -> Tried:
            if way not in tested:
                return Tried(way)
            rows = shared if shared.sum() >= FEWEST_TRIALS else tested[way]
            return Tried(way, float(errors[way][rows].sum() / (np.abs(truths[rows]).sum() or 1)), int(rows.sum()))

        # Nothing but a record says how far these two err.
        usable = (each for each in map(tried, goal.ways) if each.cases or each.way.kind not in ("typical", "scaled"))
        return sorted(usable, key=self._rank)

    def _errors(self, goal: Goal, way: Way, adding: bool) -> Floats:
        is_rolled_up = isinstance(way.law, Rollup)
        results = self._rolled_up(goal, way, True) if is_rolled_up else self._results(goal, way, adding)[None]
        errors = np.abs(results - self.search.values(goal.quantity)).mean(axis=0)
        return np.where(self.slips(goal), np.nan, errors)

    def _find_slips(self, goal: Goal) -> Mask:
        """Mark the few known cases that grossly break a law which nearly all the others bear out."""
        truths = self.search.values(goal.quantity)
        slips = np.zeros(len(truths), bool)
        for way in (each for each in goal.ways if each.kind in ("law", "rearranged", "sum")):
            results = self._with_true_terms(goal, way)[0]
            evidence, gross = Evidence.of(truths, results), np.abs(results - truths) > _GROSS * np.abs(truths) + 1e-9
            if evidence.reaches(HOLDS, FEWEST_TRIALS) and gross.sum() <= max(1, _RARE * evidence.cases):
                slips |= gross
        return slips

    def _rank(self, tried: Tried) -> tuple[float, int]:
        """A stated law that no case can test is taken at its word, unless it is rearranged to need more estimates."""
        way, estimates = tried.way, self.estimates_in(tried.way)
        if tried.error is not None:
            is_roundabout = way.law and not way.law.stated and estimates >= (len(way.goals) if is_a_sum(way) else 1)
            return round(tried.error / (_CLEARLY_LESS if is_roundabout else 1), 9), estimates
        if way.law is None:
            return 1e300, 0
        trusted = (way.law.stated and way.kind != "rearranged") or not estimates
        return -1 if trusted else inf, estimates

    def best(self, goal: Goal, within: Way) -> Way | None:
        return next((each.way for each in self.ranked(goal, is_a_sum(within))), None)

    def estimates_in(self, way: Way) -> int:
        """Count the uncertain terms at the ends of a way."""
        best = ((goal, self.best(goal, way)) for goal in way.goals if not goal.is_known)
        return sum(self.estimates_in(own) if own else 1 for _, own in best) if way.goals else 1

    def _work_out(self, goal: Goal, way: Way, adding: bool) -> Floats:
        """Return what a way gives for each row, were as little known of that as of the goal's case."""
        if way.kind == KNOWN:
            return self.search.values(goal.quantity)
        if way.kind == ANALOGY:
            return self.grounding.held_out(goal, adding)
        if isinstance(way.law, Rollup):
            first: Floats = self._rolled_up(goal, way, True)[0]
            return first
        untried = np.full(self.search.cases.library.table.size, np.nan)
        best = [(each, self.best(each, way)) for each in way.goals]
        if not best or any(own is None or each.quantity.lender for each, own in best):
            return untried
        terms = [self._results(each, own, is_a_sum(way)) for each, own in best if own]
        return self._applied(way, terms, self.search.values(goal.quantity))

    def _applied(self, way: Way, terms: list[Floats], truths: Floats) -> Floats:
        table, results = np.column_stack(terms), np.full(len(terms[0]), np.nan)
        shuffled = self.search.cases.shuffled
        rows = shuffled[np.isfinite(np.c_[table, truths][shuffled]).all(axis=1)][:_MOST_TRIALS]
        results[rows] = arithmetic_values(way.arithmetic, table[rows])
        return results

    def _apply_to_true_terms(self, goal: Goal, way: Way) -> Floats:
        if isinstance(way.law, Rollup):
            return self._rolled_up(goal, way, estimating=False)
        truths = self.search.values(goal.quantity)
        terms = [self.search.values(each.quantity) for each in way.goals] or [np.nan * truths]
        return self._applied(way, terms, truths)[None]

    def among_parts(self, goal: Goal, way: Way) -> float:
        """Return how far the estimates of one whole's parts erred together on the known cases, as a correlation."""
        part = next((each for each in way.goals if (own := self.best(each, way)) and own.kind == ANALOGY), None)
        if way.kind != "sum" or part is None or not isinstance(rollup := way.law, Rollup):
            return 0.0
        truths, guesses = self.search.values(goal.quantity), self._results(part, self.best(part, way), True)
        errors = (truths - guesses) / (np.abs(truths) + np.abs(guesses)).clip(1e-300)
        tried = rollup.among(errors)
        counts = np.bincount(tried.wholes)
        if (several := counts > 1).sum() < FEWEST_TRIALS:
            return 0.0
        scores = scipy.special.ndtri(scipy.stats.rankdata(errors[tried.parts]) / (len(tried.parts) + 1))
        sums, squares = np.bincount(tried.wholes, scores), np.bincount(tried.wholes, scores**2)
        # Each part counts once, by its mean product with its fellows.
        products = ((sums**2 - squares)[several] / (counts[several] - 1)).sum()
        return float(np.clip(products / (squares[several].sum() or 1), 0, 1))

    def of_the_law(self, goal: Goal, way: Way) -> tuple[bool, Misses | None]:
        """Return whether the known cases can test a step, and how it misses them when its terms are right."""
        truths = np.where(self.slips(goal), np.nan, self.search.values(goal.quantity))
        results = self._with_true_terms(goal, way)
        truths = np.broadcast_to(truths, results.shape)
        both = np.isfinite(truths) & np.isfinite(results)
        if both[0].sum() < FEWEST_TRIALS:
            return False, None
        is_exact = np.allclose(truths[both], results[both], rtol=1e-9, atol=0)
        return True, None if is_exact else Misses.of(truths[both], results[both])

    def _rolled_up(self, goal: Goal, way: Way, estimating: bool) -> Floats:
        """Return what a way over parts gives for each row: once, or for each choice of the parts that lack a value."""
        values, rollup = self.search.values(goal.quantity), cast(Rollup, way.law)
        sums = rollup.sums(values[rollup.parts])
        if way.kind == "remainder":
            results = np.full((1, len(values)), np.nan)
            short = (values - sums)[rollup.wholes]
            results[0, rollup.parts] = values[rollup.parts] + short / np.where(rollup.counts, rollup.counts, np.nan)
            return results
        count, known = len(rollup.below[goal.case]), rollup.among(values)
        parts = values[known.parts]
        # Where some parts lack a value, the known ones stand for a smaller whole, whose result is scaled up.
        smaller = np.where(np.bincount(known.wholes, minlength=len(values)) > 1, known.sums(parts), np.nan)
        factors = np.where(np.isnan(sums), values / np.where(smaller, smaller, np.nan), 1)
        if way.kind == "sum":
            unsure = [each for each in way.goals if estimating and not each.is_known and self._is_unsure(each, way)]
            if not unsure or np.isfinite(factors * values * smaller).sum() < FEWEST_TRIALS:
                return sums[None]
            first = self.best(unsure[0], way)
            guesses = self._results(unsure[0], first, True)[known.parts] if first else np.nan * parts
            choices = self._lacking(known, len(unsure) / count, np.isnan(guesses))
            return np.array([factors * known.sums(np.where(lacking, guesses, parts)) for lacking in choices])
        share = 1 - sum(each.quantity is goal.quantity for each in way.goals) / count
        extents = self.search.values(way.extent) if way.extent else np.ones(len(values))
        whole = known.sums(extents[known.parts])
        whole = np.where(np.isnan(sums), whole, extents) if way.extent else whole
        choices = self._lacking(known, share, np.zeros(len(parts), bool))
        seen, covered = np.array(
            [[known.sums(~each * own) for each in choices] for own in (parts, extents[known.parts])]
        )
        scaled: Floats = factors * seen * whole / np.where(covered > 0, covered, np.nan)
        return scaled

    def _is_unsure(self, goal: Goal, within: Way) -> bool:
        return (way := self.best(goal, within)) is None or self.estimates_in(way) > 0

    def _lacking(self, rollup: Rollup, share: float, last: Mask) -> list[Mask]:
        """Return choices of a share of each whole's links, and at least one. The `last` are taken only if need be."""
        wholes = np.sort(rollup.wholes)
        starts, stops = (np.searchsorted(wholes, wholes, side) for side in ("left", "right"))
        taken = np.arange(len(wholes)) - starts < np.round(share * (stops - starts)).clip(1)
        # Each part draws from its own name, so that no other case, such as a blank node, can change the choices.
        lots = self.search.cases.lots[rollup.parts]
        draws = (pd.util.hash_array(lots + np.uint64(choice)) for choice in range(_CHOICES))
        return [taken[np.argsort(np.lexsort((each, last, rollup.wholes)))] for each in draws]
