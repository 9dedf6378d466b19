"""Screening attributes: leaving out those that cannot be told from noise, or all but a few."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from likewise.kb.table import Column, Floats, Ints, Mask, Table
from likewise.reasoner.curves.design import Design
from likewise.reasoner.curves.fitting import pair_evidence
from likewise.reasoner.curves.ridge import Ridge, fit_ridge
from likewise.reasoner.similarity.codes import credit
from likewise.reasoner.similarity.levels import Levels
from likewise.reasoner.similarity.symbols import Symbols, encoded

# Real effects would fail the tests too with fewer cases than this for each attribute, held within these bounds.
_CASES_AN_ATTRIBUTE = 3
_CASES_NEEDED = (30, 100)
# The share of the attributes kept that may be noise (Benjamini and Hochberg's false discovery rate).
_FALSE_DISCOVERIES = 0.1
# The p-value at which an attribute may be a reason, and that at which it is kept only for how values scatter with it.
_SURE, _SCATTERS = 0.005, 0.001
# An attribute that adds nothing to the others must be this many times surer on its own.
_ALONE_HANDICAP = 2.0
# Residual variance below this share of the whole is that of rounding and shrinking: the fit is exact.
_EXACT = 1e-6
# Those that fail are left out only if, all together, they have a p-value above this.
_CHANCE_TOGETHER = 0.05
# Among so few attributes every one gets a line, so noise that slips through is seen.
_NARROW = 12
# The evidence for a pair that keeps both its attributes, though neither has an effect alone.
_PAIR_EVIDENCE = 20.0
# The share of the attributes that backward elimination keeps before it learns their priors again.
_KEPT_A_ROUND = 0.7
# Among near copies the priors settle slowly, and until they do the wrong attributes look dispensable.
_SETTLING_ROUNDS = (5, 5)
# The test among neighbours takes so many cases, so many neighbours of each, and a loss of so many standard errors.
_NEIGHBOUR_CASES, _NEIGHBOURS, _NEIGHBOUR_ERRORS = 500, 4, 3.0


class Screened(NamedTuple):
    """Which attributes are kept, and which of those bear on the quantity surely enough to be given as reasons."""

    kept: Mask
    sure: Mask


def screened(design: Design, values: Floats, fit: Ridge) -> Screened:
    """Find the attributes that go with `values` beyond chance: beside the others, alone, in a pair, or in its scatter.

    `fit` is that of the attributes' own curves. Near copies add nothing to each other, and pass by the test alone.
    """
    count, ranks = len(design.shapes), _ranks(values)
    beside = [_chance_beside(fit, np.flatnonzero(design.attribute_of_feature == at)) for at in range(count)]
    chances = np.minimum(beside, [_ALONE_HANDICAP * _chance_alone(column, ranks) for column in design.table])
    sure = chances <= _SURE
    if len(values) < np.clip(_CASES_AN_ATTRIBUTE * count, *_CASES_NEEDED):
        return Screened(np.ones(count, bool), sure | (chances == chances.min()))
    ordered = np.sort(chances)
    kept: Mask = chances <= ordered[ordered <= _FALSE_DISCOVERIES * np.arange(1, count + 1) / count].max(initial=0)
    spreads = design.effects(fit.coefficients).std(axis=0)
    doubtful = [pair for pair in combinations(design.pairable(spreads), 2) if not kept[list(pair)].all()]
    evidence = pair_evidence(design, doubtful, np.arange(len(values)), fit.residuals * fit.weights)
    sure[[at for pair in doubtful if evidence[pair] > _PAIR_EVIDENCE for at in pair]] = True
    kept |= sure
    # Many weak attributes, or near copies whose differences matter, may tell together though none does alone.
    while len(rest := np.flatnonzero(~kept)) > 1:
        if _chance_of(design, fit, ~kept) > _CHANCE_TOGETHER:
            break
        kept[rest[np.argsort(chances[rest], kind="stable")[: max(1, len(rest) // 3)]]] = True
    # One that passes without being sure, and without company, is as likely as not to be lucky noise.
    if count <= _NARROW and (kept & ~sure).sum() == 1:
        # Unless a near copy, which is now left out, was hiding its effect.
        narrow = design.keeping(kept)
        sure |= kept & (_chance_of(narrow, narrow.fit_alone(values), ~sure[kept]) <= _SURE)
        kept = sure.copy()
    sizes = _ranks(np.abs(fit.residuals))
    for at in np.flatnonzero(~kept):
        kept[at] = _chance_alone(design.table.columns[at], sizes) <= _SCATTERS
    return Screened(kept, sure)


def telling_among_neighbours(symbols: Sequence[Symbols], cases: Table, residuals: Floats, asked: Mask) -> Mask:
    """Mark the `asked` attributes without which a case's nearest neighbours foretell its residual clearly worse.

    These matter in ways that no curve or pair shows, and that only analogs can carry.
    """
    telling, count = np.zeros(len(asked), bool), min(cases.size, _NEIGHBOUR_CASES)
    if not asked.any():
        return telling
    codes, residuals = encoded(tuple(symbols), cases.take(np.arange(count))), residuals[:count]

    def distances(at: int) -> Floats:
        distinct, of_case = np.unique(codes[:, at], return_inverse=True)
        apart = 1 - credit(distinct[:, None], distinct, np.array([isinstance(symbols[at], Levels)]))
        between: Floats = apart.take(of_case, axis=1).take(of_case, axis=0)
        return between

    def errors(apart: Floats) -> Floats:
        nearest = np.argpartition(apart, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
        misses: Floats = np.abs(residuals[nearest].mean(axis=1) - residuals)
        return misses

    total = np.diag(np.full(count, np.inf))
    for at in range(len(symbols)):
        total += distances(at)
    with_all = errors(total)
    for at in np.flatnonzero(asked).tolist():
        losses = errors(total - distances(at)) - with_all
        telling[at] = losses.mean() * np.sqrt(count) > _NEIGHBOUR_ERRORS * losses.std() > 0
    return telling


def _ranks(values: Floats) -> Floats:
    return np.asarray(pd.Series(values).rank(), float)


def _chance_of(design: Design, fit: Ridge, attributes: Mask) -> float:
    return _chance_beside(fit, np.flatnonzero(attributes[design.attribute_of_feature]))


def _chance_beside(fit: Ridge, features: Ints) -> float:
    """Return the p-value of some features beside the others, by Satterthwaite's approximation to a Wald test."""
    coefficients, covariance = fit.coefficients[features], fit.root[:, features].T @ fit.root[:, features]
    prior = np.sqrt(fit.priors[features])
    determined = (1 - np.linalg.eigvalsh(covariance / prior / prior[:, None])).clip(1e-9, 1)
    wald = coefficients @ np.linalg.solve(covariance, coefficients) / max(fit.noise, _EXACT)
    scale = determined @ determined / determined.sum()
    return float(scipy.special.chdtrc(determined.sum() / scale, wald / scale))


def _chance_alone(column: Column, ranks: Floats) -> float:
    """Return the p-value of Spearman's test for a quantity, or of Kruskal and Wallis's for names."""
    values, ranks = column.values[column.known], ranks[column.known]
    if not np.ptp(values) or not np.ptp(ranks):
        return 1.0
    if column.attribute.numeric:
        return float(scipy.special.chdtrc(1, (len(ranks) - 1) * np.corrcoef(_ranks(values), ranks)[0, 1] ** 2))
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    between = (np.bincount(groups, ranks - ranks.mean()) ** 2 / sizes).sum()
    return float(scipy.special.chdtrc(len(sizes) - 1, between / ranks.var(ddof=1)))


def fewer(design: Design, values: Floats, line_of: Ints, needed: Mask, most: int) -> Mask:
    """Mark the attributes that survive one round of backward elimination toward `most` lines.

    The line that the others can best stand in for goes first. Those of `needed` attributes go last.
    """
    fit = fit_ridge(design.own, values, design.terms, design.shares, _SETTLING_ROUNDS, gram=design.gram)
    coefficients, covariance = fit.coefficients.copy(), fit.root.T @ fit.root
    lines = {int(line): np.flatnonzero(line_of[design.attribute_of_feature] == line) for line in np.unique(line_of)}
    last = set(line_of[needed].tolist())

    def loss(line: int) -> tuple[bool, float]:
        own = lines[line]
        return line in last, float(coefficients[own] @ np.linalg.solve(covariance[np.ix_(own, own)], coefficients[own]))

    for _ in range(len(lines) - max(most, int(_KEPT_A_ROUND * len(lines)))):
        gone = lines.pop(min(lines, key=loss))
        gain = np.linalg.solve(covariance[np.ix_(gone, gone)], covariance[gone]).T
        coefficients -= gain @ coefficients[gone]
        covariance -= gain @ covariance[gone]
    return np.isin(line_of, list(lines))
