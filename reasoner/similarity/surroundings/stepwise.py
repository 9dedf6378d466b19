"""Stepwise regression: the few of many candidate columns that together best explain a quantity."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, hstack

from likewise.kb.table import Floats, Ints

# More would not fit among the lines of an estimate.
_MOST_CHOSEN = 10
_MOST_STEPS = 40
# How often a sum of effects, and the factors that multiply it, are chosen in turn.
_FACTOR_ROUNDS = 3
# A value is wild if it errs this many times as much as the median one, and is among this share that err most.
_WILD, _WILD_SHARE = 7.0, 0.05
# What a column must gain in deviance, beyond what the best of as many noise columns would.
_MARGIN = 7.0
# Among so few cases even a true effect gains little, and is given the benefit of the doubt.
_FEW_CASES, _LENIENT_MARGIN = 12, 2.0
# What it costs to use a column that the model has anyway, and to take a column's logarithm.
_GIVEN_PRICE, _LOG_PRICE = 4.0, 1.0
# A column that is zero in all but fewer cases than this only picks out their noise.
_FEWEST_USES = 3
# A logarithm is all but a line unless the greatest value is more than this many times the least.
_LOGGED_SPAN = 2
# Residual variance below this share of the whole is that of rounding: the fit is exact.
_EXACT = 1e-6


class Chosen(NamedTuple):
    """Positions among the given columns and among the candidates."""

    given: list[int]
    candidates: list[int]


class _Law(NamedTuple):
    """Some features and the errors that they leave. The lower the criterion, the likelier the law."""

    criterion: float
    chosen: list[int]
    errors: Floats


def best_few(given: csc_array, candidates: csc_array, sizes: Ints, values: Floats) -> Chosen:
    """Choose columns by an information criterion. Of two that explain as much, the one of lesser size is taken.

    Effects may add or multiply, and errors may be absolute or relative: each law is tried, and the likeliest kept.

    >>> x = np.random.default_rng(0).uniform(1, 9, (40, 30))
    >>> best_few(csc_array((40, 0)), csc_array(x), np.ones(30, int), 5 * x[:, 3] + x[:, 17]).candidates
    [3, 17]
    """
    if not np.ptp(values) or not candidates.shape[1]:
        return Chosen([], [])
    few, offset = len(values) < _FEW_CASES, given.shape[1]
    columns = _scaled(hstack([given, candidates], format="csc"))
    sizes = np.r_[np.full(offset, -1), sizes]
    sources = _distinct(columns, sizes, _FEWEST_USES - few)
    derived = sizes[sources[sources >= offset]]
    # The best of m noise columns gains about 2 ln m. A column competes with those that are no larger.
    rivals = np.searchsorted(derived, sizes[sources], side="right").clip(1)
    prices = np.where(sources < offset, _GIVEN_PRICE, 2 * np.log(rivals) + (_LENIENT_MARGIN if few else _MARGIN))
    logged, logarithms = _logarithms(columns[:, sources])
    features = hstack([columns[:, sources], logarithms], format="csc")
    sources, prices = np.r_[sources, sources[logged]], np.r_[prices, prices[logged] + _LOG_PRICE]
    chosen = sorted(set(sources[_without_wild_values(features, prices, values)].tolist())) if len(sources) else []
    return Chosen([at for at in chosen if at < offset], [at - offset for at in chosen if at >= offset])


def _scaled(columns: csc_array) -> csc_array:
    columns.eliminate_zeros()
    largest = abs(columns).max(axis=0).toarray().ravel()
    columns.data = columns.data / np.repeat(largest, np.diff(columns.indptr))
    return columns


def _distinct(columns: csc_array, sizes: Ints, fewest_uses: int) -> Ints:
    """Return the positions of the columns in use, by size, without those that repeat an earlier one."""
    order = np.argsort(sizes, kind="stable")
    order = order[np.diff(columns.indptr)[order] >= fewest_uses]
    fingerprints = (columns.T @ np.random.default_rng(0).random(columns.shape[0])).round(9)
    return order[np.sort(np.unique(fingerprints[order], return_index=True)[1])]


def _logarithms(columns: csc_array) -> tuple[Ints, csc_array]:
    """Return the columns that have a logarithm worth trying, and those logarithms. Zeros stay zero."""
    starts, uses = columns.indptr[:-1], np.diff(columns.indptr)
    least = np.minimum.reduceat(columns.data, starts) if len(starts) else np.zeros(0)
    logged = np.flatnonzero((least > np.finfo(float).eps) & (least < 1 / _LOGGED_SPAN))
    found = columns[:, logged]
    shifts = np.repeat(uses[logged] < columns.shape[0], uses[logged])
    found.data = np.log(found.data / np.repeat(least[logged], uses[logged]) + shifts)
    return logged, found


def _without_wild_values(features: csc_array, prices: Floats, values: Floats) -> list[int]:
    """Choose again without the few values that lie far from the law: one mistyped value would hide weaker effects."""
    law = _likeliest_law(features, prices, values)
    misses = np.abs(law.errors - np.median(law.errors))
    tame = misses <= max(_WILD * np.median(misses), np.quantile(misses, 1 - _WILD_SHARE, method="higher"))
    if tame.all() or not np.ptp(values[tame]):
        return law.chosen
    return _likeliest_law(features[np.flatnonzero(tame)], prices, values[tame]).chosen


def _likeliest_law(features: csc_array, prices: Floats, values: Floats) -> _Law:
    count, values = len(values), values / np.abs(values).max()
    even = np.ones(count)

    def law(chosen: list[int], errors: Floats, working: Floats) -> _Law:
        deviance = count * np.log(np.mean(errors**2) + _EXACT * working.var())
        # The Jacobian makes errors in logarithms comparable with errors in amounts.
        jacobian = 0 if working is values else 2 * working.sum()
        return _Law(float(deviance + jacobian + prices[chosen].sum()), chosen, errors)

    chosen, fitted = _stepwise(features, prices, values, even)
    laws = [law(chosen, values - fitted, values)]
    if values.min() > np.finfo(float).eps:
        logs = np.log(values)
        chosen, fitted = _stepwise(features, prices, logs, even)
        laws.append(law(chosen, logs - fitted, logs))
        # A sum of effects with relative errors, and then the same under factors, such as a plant's surcharge.
        factors, log_factor = list[int](), np.zeros(count)
        for _ in range(_FACTOR_ROUNDS):
            plain = values / np.exp(log_factor)
            chosen, fitted = _stepwise(features, prices, plain, 1 / plain)
            left = logs - np.log(fitted.clip(plain.min() / 2))
            laws.append(law(chosen + factors, left - log_factor, logs))
            if len(chosen + factors) >= _MOST_CHOSEN:
                break
            factors, log_factor = _stepwise(features, prices, left, even)
            if not factors:
                break
    return min(laws, key=lambda each: each.criterion)


def _stepwise(features: csc_array, prices: Floats, values: Floats, weights: Floats) -> tuple[list[int], Floats]:
    """Add the feature that gains most over its price, and drop any that no longer earns its own."""
    weighted = csc_array(features.multiply(weights[:, None]))
    squares, target = weighted.power(2).sum(axis=0), values * weights
    chosen: list[int] = []

    def fit(used: list[int]) -> tuple[Floats, Floats]:
        basis = np.linalg.qr(np.c_[weights, weighted[:, used].toarray()])[0]
        return basis, target - basis @ (basis.T @ target)

    floor = _EXACT * float((fit([])[1] ** 2).sum()) + np.finfo(float).eps

    def profits(used: list[int]) -> Floats:
        basis, residuals = fit(used)
        new = squares - ((weighted.T @ basis) ** 2).sum(axis=1)
        explained = (weighted.T @ residuals) ** 2 / np.where(new > _EXACT * squares, new, np.inf)
        left = residuals @ residuals
        gains = (len(values) - len(used) - 2) * np.log((left + floor) / ((left - explained).clip(0) + floor))
        found: Floats = (gains - prices).round(6)
        return found

    def revised(used: list[int]) -> list[int]:
        """An early choice may only have stood in for later ones, so each is made again beside the others."""
        for at in list(used):
            others = [each for each in used if each != at]
            again = profits(others)
            used = [*others, int(again.argmax())] if again.max() > 0 else others
        return used

    for _ in range(_MOST_STEPS):
        offered = profits(chosen) if len(chosen) < _MOST_CHOSEN else np.zeros(1)
        following = [*chosen, int(offered.argmax())] if offered.max() > 0 else revised(chosen)
        if set(following) == set(chosen):
            break
        chosen = following
    return chosen, values - fit(chosen)[1] / weights
