"""Learning the adjustment curves.

They are fitted once for each fold, without that fold, and averaged. The average is steadier
than one fit, and each fold's own curves give errors that their fit has not seen. The more cases there are, the less
one fold could sway what is chosen before a fit, and the more of that the fits share.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Self

import numpy as np
import scipy

from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.curves.bases import Shape
from likewise.reasoner.curves.curves import Curves
from likewise.reasoner.curves.design import ENOUGH_CASES, Design
from likewise.reasoner.curves.ridge import Equations, Ridge, Terms, fit_ridge, gram_of
from likewise.reasoner.parallel.workers import in_threads

# Each fit takes the best so many pairs.
_PAIRS = 20
# The prior variance with which a pair is tried, in units of the residuals' own.
_PAIR_PRIOR = 0.1
# How many cases are enough to rank the pairs.
_EVIDENCE_CASES = 5_000
# The first prior variance of the consensus, in units of the noise: wide, since it is one feature for all.
_CONSENSUS_VARIANCE = 5.0
# A feature that the data determines less than this is not worth carrying into the larger fit.
_WORTH_KEEPING = 0.02
# With fewer cases than this, no fit can spare any, and the curves are those of one fit to them all.
_FEWEST_AVERAGED = 12
# With this many cases, the fits share the priors that all the cases show.
_SHARING_PRIORS = 1_500
# Their errors on their folds are then too small, by about this much of the degrees of freedom that there are to a case.
_OPTIMISM = 0.25
# Below this many cells, threads cost more than they save.
_WORTH_THREADS = 100_000


@dataclass(frozen=True, slots=True, eq=False)
class _Coefficients:
    """The coefficients of one fit, on the standardised quantity."""

    intercept: float
    own: Floats
    pairs: dict[tuple[int, int], Floats]
    spreads: Floats
    optimism: float = 1.0


@dataclass(frozen=True, slots=True, eq=False)
class Fitted:
    """The averaged curves, each fold's curves, and the spread of each attribute's own curve.

    `optimism` is the factor by which errors on new cases exceed those of each fold's curves on that fold.
    """

    curves: Curves
    by_fold: list[Curves]
    spreads: Floats
    optimism: float = 1.0


def fit_curves(design: Design, values: Floats, folds: Ints, signs: Ints) -> Fitted:
    """`signs` makes an attribute's curve only rise (1) or only fall (-1)."""
    centre, size = float(values.mean()), float(values.std()) or 1.0
    standard = (values - centre) / size
    fit_fold = partial(_fit_fold, design, standard, signs)
    if (count := round(design.shares.sum())) >= ENOUGH_CASES:  # The copies of a case count for one.
        fit_all = _fit_with_shared_priors if count >= _SHARING_PRIORS else _fit_with_shared_pairs
        fits = list(fit_all(design, standard, signs, folds))
    else:
        others = [np.flatnonzero(folds != fold) for fold in range(folds.max() + 1)]
        fits = in_threads(fit_fold, others) if design.own.size > _WORTH_THREADS else list(map(fit_fold, others))
    spreads = size * np.mean([fit.spreads for fit in fits], axis=0)
    average = _curves(
        design, fits if len(values) >= _FEWEST_AVERAGED else [fit_fold(np.arange(len(values)))], centre, size, signs
    )
    centres = average.effects(design.table).mean(axis=0)
    by_fold = [_curves(design, [fit], centre, size, signs) for fit in fits]
    deviations = tuple(
        np.sqrt(1 - 1 / len(fits)) * np.column_stack([curves.tables[at] - table for curves in by_fold])
        for at, table in enumerate(average.tables)
    )
    typical = average.typical + float(centres.sum())
    average = replace(average, typical=typical, centres=centres, deviations=deviations)
    return Fitted(average, by_fold, spreads, fits[0].optimism)


def fit_plain(design: Design, values: Floats, robust: bool = True) -> tuple[Curves, Floats]:
    """Fit one curve for each attribute, once. Also returns what the curves would give for each case without it."""
    centre, size = float(values.mean()), float(values.std()) or 1.0
    standard = (values - centre) / size
    # Outliers are weighed down only from a second round on.
    rounds = (2, 2) if robust else (4,)
    ridge = fit_ridge(design.own, standard, design.terms, design.shares, rounds, held_out=True, gram=design.gram)
    fit, unsigned = (
        _Coefficients(ridge.intercept, ridge.coefficients, {}, np.zeros(0)),
        np.zeros(len(design.shapes), np.intp),
    )
    return _curves(design, [fit], centre, size, unsigned), values - size * ridge.residuals


@dataclass(frozen=True, slots=True, eq=False)
class _Joint:
    """Some cases as the features of a fit with pairs: the `kept` ones of `own`, each pair's, and last the consensus.

    `alone` is the fit without pairs, and `spreads` are those of its curves.
    """

    design: Design
    alone: Ridge
    spreads: Floats
    kept: Ints
    pairs: list[tuple[int, int]]
    features: Floats
    ends: Ints
    terms: Terms

    @classmethod
    def of(cls, design: Design, values: Floats, signs: Ints, rows: Ints) -> Self:
        """The consensus is left for `agree` to fill in."""
        alone = design.fit_alone(values, rows)
        spreads = design.effects(alone.coefficients).std(axis=0)
        # A pair could undo a stated direction, so such attributes join none.
        pairs = _promising_pairs(design, rows, alone.residuals * alone.weights, spreads * (signs == 0))
        kept = np.flatnonzero(alone.determined >= min(_WORTH_KEEPING, alone.determined.max()))
        widths = [design.paired[first].shape[1] * design.paired[second].shape[1] for first, second in pairs]
        terms = replace(alone.terms, of_feature=alone.terms.of_feature[kept])
        terms += Terms.of(widths, [Shape.PAIR] * len(pairs))
        terms += Terms(np.zeros(1, np.intp), np.array([Shape.TREND]), np.array([_CONSENSUS_VARIANCE]))
        # Filled in place, since this is the largest array that learning makes.
        ends = np.cumsum([len(kept), *widths])
        features = np.zeros((len(rows), ends[-1] + 1))
        singles, *products, _ = np.split(features, ends, axis=1)
        for block in np.array_split(np.arange(len(rows)), 1 + len(rows) // _EVIDENCE_CASES):
            singles[block] = design.own.take(rows[block], axis=0).take(kept, axis=1)
        for pair, product in zip(pairs, products, strict=True):
            product[:] = design.products(pair, rows)
        return cls(design, alone, spreads, kept, pairs, features, ends, terms)

    def agree(self, values: Floats, seen: Mask) -> Floats:
        """Make the last feature the consensus of the `seen` cases, and return the weights of the others in it.

        It is the first component of partial least squares: each feature but the bends is weighed as it goes with
        `values` alone. So attributes that go together are shrunk toward a shared effect, not toward none.
        """
        singles, shapes = self.features[:, : len(self.kept)], self.terms.shapes[self.terms.of_feature[: len(self.kept)]]
        weights: Floats = ((values - values[seen].mean()) * seen) @ singles * (shapes != Shape.BEND)
        agreed = singles @ weights
        size = float(agreed[seen].std()) or 1.0
        self.features[:, -1] = agreed / size
        return weights / size

    def without_each(self, folds: Ints, values: Floats, weights: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Leave out each fold in turn, and yield the weights of the cases, their Gram matrix and their consensus."""
        grams = in_threads(lambda fold: gram_of(self.features, weights * (folds == fold)), range(folds.max() + 1))
        total = sum(grams, np.zeros(()))
        for fold, own in enumerate(grams):
            gram, seen = np.subtract(total, own, out=own), folds != fold
            # The consensus is made of the values, so it must not have seen the fold's.
            consensus = self.agree(values, seen)
            gram[-1] = gram[:, -1] = (weights * seen * self.features[:, -1]) @ self.features
            yield weights * seen, gram, consensus

    def divided(self, intercept: float, coefficients: Floats, consensus: Floats) -> _Coefficients:
        """Divide a fit's coefficients among the attributes and the pairs."""
        own, paired = np.zeros(self.design.own.shape[1]), self.design.paired
        own[self.kept], *joins, shared = np.split(coefficients, self.ends)
        own[self.kept] += shared * consensus
        pairs = {pair: join.reshape(paired[pair[0]].shape[1], -1) for pair, join in zip(self.pairs, joins, strict=True)}
        return _Coefficients(intercept, own, pairs, self.spreads)


def _fit_fold(design: Design, values: Floats, signs: Ints, rows: Ints) -> _Coefficients:
    """Fit the curves to some rows, with pairs and priors of their own."""
    joint = _Joint.of(design, values, signs, rows)
    consensus = joint.agree(values[rows], np.ones(len(rows), bool))
    fit = fit_ridge(joint.features, values[rows], joint.terms, design.shares[rows], (3, 2), robust=joint.alone.weights)
    return joint.divided(fit.intercept, fit.coefficients, consensus)


def _fit_with_shared_pairs(design: Design, values: Floats, signs: Ints, folds: Ints) -> Iterator[_Coefficients]:
    """Fit the curves without each fold in turn, with the pairs that all the cases show, but priors of its own."""
    joint = _Joint.of(design, values, signs, np.arange(len(values)))
    for shares, gram, consensus in joint.without_each(folds, values, design.shares):
        fit = fit_ridge(joint.features, values, joint.terms, shares, (2, 1), robust=joint.alone.weights, gram=gram)
        yield joint.divided(fit.intercept, fit.coefficients, consensus)


def _fit_with_shared_priors(design: Design, values: Floats, signs: Ints, folds: Ints) -> Iterator[_Coefficients]:
    """Fit the curves without each fold in turn, with the pairs, priors and outliers that all the cases show."""
    joint = _Joint.of(design, values, signs, np.arange(len(values)))
    joint.agree(values, np.ones(len(values), bool))
    whole = fit_ridge(joint.features, values, joint.terms, design.shares, (3,), robust=joint.alone.weights)
    variances = whole.terms.variances[whole.terms.of_feature]
    optimism = 1 + _OPTIMISM * float(whole.determined.sum() / design.shares.sum())
    for weights, gram, consensus in joint.without_each(folds, values, design.shares * whole.weights):
        fit = joint.divided(*Equations.of(joint.features, values, weights, gram).solved(variances), consensus)
        yield replace(fit, optimism=optimism)


def _promising_pairs(design: Design, rows: Ints, residuals: Floats, spreads: Floats) -> list[tuple[int, int]]:
    """Rank pairs of the strongest attributes by the evidence that they explain the residuals."""
    evidence = pair_evidence(design, list(combinations(design.pairable(spreads), 2)), rows, residuals)
    best = sorted(evidence, key=evidence.__getitem__, reverse=True)[: min(_PAIRS, len(rows) // 4)]
    return sorted({*best, *([design.place] if design.place else [])})


def pair_evidence(
    design: Design, pairs: Sequence[tuple[int, int]], rows: Ints, residuals: Floats
) -> dict[tuple[int, int], float]:
    """Score each pair by how well it explains the `residuals` of `rows`, less a charge for its freedom."""
    rows, residuals = rows[:_EVIDENCE_CASES], residuals[:_EVIDENCE_CASES] / (residuals.std() or 1)
    residuals, ones = residuals - residuals.mean(), np.ones(len(rows))

    def evidence(pair: tuple[int, int]) -> float:
        products = design.products(pair, rows)
        sums = ones @ products
        precision = _PAIR_PRIOR * (products.T @ products - np.outer(sums, sums) / len(rows)) + np.eye(len(sums))
        moment = products.T @ residuals
        return float(_PAIR_PRIOR * moment @ np.linalg.solve(precision, moment) - np.linalg.slogdet(precision)[1] / 2)

    return {pair: evidence(pair) for pair in pairs}


def _curves(design: Design, fits: Sequence[_Coefficients], centre: float, size: float, signs: Ints) -> Curves:
    """Average fits, and put them back on the quantity's own scale."""
    own = size * np.mean([fit.own for fit in fits], axis=0)
    tables = tuple(
        np.hstack([matrix for _, matrix in shapes.own]) @ own[design.attribute_of_feature == at]
        for at, shapes in enumerate(design.shapes)
    )
    for at in np.flatnonzero(signs):
        knots = tables[at][:-1]
        knots[:] = scipy.optimize.isotonic_regression(
            knots, weights=design.occupancy[at][:-1] + 1e-9, increasing=bool(signs[at] > 0)
        ).x
    joins = defaultdict(list)
    for fit in fits:
        for pair, matrix in fit.pairs.items():
            joins[pair].append(matrix)
    pairs = {pair: size * np.sum(joins[pair], axis=0) / len(fits) for pair in sorted(joins)}
    typical = centre + size * float(np.mean([fit.intercept for fit in fits]))
    paired = tuple(shapes.paired for shapes in design.shapes)
    return Curves(typical, design.layout, tables, paired, pairs, np.zeros(len(tables) + len(pairs)))
