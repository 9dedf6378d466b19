"""Robust ridge regression that learns how much to shrink each term (MacKay's evidence framework)."""

from dataclasses import dataclass
from functools import reduce
from operator import iadd
from typing import NamedTuple

import numpy as np
import scipy

from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.curves.bases import Shape
from likewise.reasoner.parallel.workers import in_threads

# How many observations' worth each term's variance is pulled toward that of its shape.
_POOLING = np.array([1.0, 3.0, 1.0, 1.5])
# Each shape's prior variance before any case is seen, in units of the noise.
_FIRST_VARIANCE = np.array([2.7, 0.8, 1.3, 0.06])
# A residual beyond this many median residuals, which is one sd of normal errors, is weighed down.
_HUBER = 1.48
# How many observations' worth holds back each move of a shape's usual variance.
_DAMP = 3.0
# So many rows of features are held twice at a time.
_BLOCK = 2_048
# With fewer products to sum, a second thread costs more than it saves.
_WORTH_THREADS = 3e8


@dataclass(frozen=True, slots=True)
class Terms:
    """Which term each feature belongs to, and each term's shape and prior variance."""

    of_feature: Ints
    shapes: Ints
    variances: Floats

    @classmethod
    def of(cls, widths: list[int], shapes: list[Shape]) -> "Terms":
        kinds = np.array(shapes, np.intp)
        variances = _FIRST_VARIANCE[kinds] / np.where(kinds == Shape.PAIR, 1, np.sqrt(max(1, len(kinds))))
        return cls(np.repeat(np.arange(len(widths)), widths), kinds, variances)

    def keeping(self, features: Mask) -> "Terms":
        terms, of_feature = np.unique(self.of_feature[features], return_inverse=True)
        return Terms(of_feature, self.shapes[terms], self.variances[terms])

    def __add__(self, other: "Terms") -> "Terms":
        of_feature = np.r_[self.of_feature, other.of_feature + len(self.shapes)]
        return Terms(of_feature, np.r_[self.shapes, other.shapes], np.r_[self.variances, other.variances])


@dataclass(frozen=True, slots=True)
class Ridge:
    """A fit. `determined` is how far the data, not the prior, set each coefficient, from 0 to 1.

    In units of `noise`, `priors` are the coefficients' variances before the fit, and `root.T @ root` their
    covariance after it.
    """

    coefficients: Floats
    intercept: float
    terms: Terms
    determined: Floats
    residuals: Floats
    weights: Floats
    priors: Floats
    root: Floats
    noise: float


def gram_of(features: Floats, weights: Floats) -> Floats:
    """Return the weighted sums of the products of features. Cases of no weight take no time."""
    counted, width = np.flatnonzero(weights), features.shape[1]

    def of_some(some: Ints) -> Floats:
        def of_block(rows: Ints) -> Floats:
            block = features.take(rows, axis=0)
            block *= np.sqrt(weights[rows, None])
            return block.T @ block

        return reduce(iadd, map(of_block, np.array_split(some, 1 + len(some) // _BLOCK)))

    # The halves are the same however many cores there are, and so are the last digits.
    halves = np.array_split(counted, 2 if len(counted) * width**2 > _WORTH_THREADS else 1)
    return reduce(iadd, in_threads(of_some, halves))


class Equations(NamedTuple):
    """The normal equations of weighted cases, about their mean features (`centre`) and their `mean` value."""

    centre: Floats
    mean: float
    gram: Floats
    moment: Floats
    squares: float

    @classmethod
    def of(cls, features: Floats, values: Floats, weights: Floats, gram: Floats) -> "Equations":
        """`gram` is that of the features with these weights, and is used up."""
        total = weights.sum()
        centre, mean = weights @ features / total, float(weights @ values / total)
        apart = values - mean
        centred = scipy.linalg.blas.dger(-total, centre, centre, a=gram.T, overwrite_a=True)
        return cls(centre, mean, centred, (weights * apart) @ features, float(weights @ apart**2))

    def factor(self, variances: Floats) -> Floats:
        """Return the lower Cholesky factor of the coefficients' precision, under these prior variances."""
        precision = self.gram.copy("F")
        precision[np.diag_indices_from(precision)] += 1 / variances
        factor: Floats = scipy.linalg.cholesky(precision, lower=True, check_finite=False, overwrite_a=True)
        return factor

    def solved(self, variances: Floats) -> tuple[float, Floats]:
        """Return the intercept and the coefficients."""
        coefficients = scipy.linalg.cho_solve((self.factor(variances), True), self.moment, check_finite=False)
        return float(self.mean - self.centre @ coefficients), coefficients


def fit_ridge(
    features: Floats,
    values: Floats,
    terms: Terms,
    shares: Floats,
    rounds: tuple[int, ...],
    held_out: bool = False,
    robust: Floats | None = None,
    gram: Floats | None = None,
) -> Ridge:
    """Fit once for each of `rounds`, with that many updates of the priors, reweighting outliers after each.

    `shares` say how much each case counts, and `robust` how far each is weighed down at first. If `held_out`, the
    residuals are those of leaving each case out. `gram` is that of the features with their shares, if it is at hand.
    """
    count, robust = float(shares.sum()), np.ones(len(values)) if robust is None else robust
    for updates in rounds:
        weights = shares * robust
        # Most cases keep their whole weight, so it is quicker to take away what the others lose.
        own_gram = gram_of(features, weights) if gram is None else gram - gram_of(features, shares - weights)
        equations = Equations.of(features, values, weights, own_gram)
        for _ in range(updates):
            variances = terms.variances[terms.of_feature]
            inverse = scipy.linalg.lapack.dtrtri(equations.factor(variances), lower=1, overwrite_c=1)[0]
            coefficients = inverse.T @ (inverse @ equations.moment)
            determined = np.maximum(0, 1 - np.einsum("ij,ij->j", inverse, inverse) / variances)
            noise = max(equations.squares - equations.moment @ coefficients, 1e-9 * count) / max(1, count - 1)
            terms = _updated(terms, coefficients**2 / noise, determined)
        intercept = float(equations.mean - equations.centre @ coefficients)
        residuals = values - intercept - features @ coefficients
        if held_out:
            leverage = weights * (_distances(features, equations.centre, inverse) + 1 / weights.sum())
            residuals /= np.maximum(1 - leverage, 0.05)
        # Huber's sandwich: cases that were weighed down still add to the uncertainty.
        scatter = shares @ (robust * residuals) ** 2 * robust.mean() / max(np.mean(robust == 1), 0.5) ** 2
        sizes = np.abs(residuals)
        usual = (
            np.median(sizes)
            if shares.min() == shares.max()
            else np.quantile(sizes, 0.5, weights=shares, method="inverted_cdf")
        )
        robust = np.minimum(1, max(_HUBER * usual, shares @ sizes / count / 2, 1e-9) / np.maximum(sizes, 1e-12))
    noise = float(scatter / max(1, count - 1 - determined.sum()))
    return Ridge(coefficients, intercept, terms, determined, residuals, robust, variances, inverse, noise)


def _distances(features: Floats, centre: Floats, inverse: Floats) -> Floats:
    """Return each case's squared Mahalanobis distance from the centre, given the inverse of a Cholesky factor."""
    blocks = (features[start : start + _BLOCK] - centre for start in range(0, len(features), _BLOCK))
    whitened = (scipy.linalg.blas.dtrmm(1.0, inverse, each.T, lower=True, overwrite_b=True) for each in blocks)
    return np.concatenate([np.einsum("fn,fn->n", each, each) for each in whitened])


def _updated(terms: Terms, energy: Floats, determined: Floats) -> Terms:
    count, pooling = len(terms.shapes), _POOLING[terms.shapes]
    per_shape = np.maximum(1, np.bincount(terms.shapes, minlength=len(Shape)))
    usual = np.exp(np.bincount(terms.shapes, np.log(terms.variances), len(Shape)) / per_shape)[terms.shapes]
    energies, freedom = (np.bincount(terms.of_feature, each, count) for each in (energy, determined))
    # The usual variance of a shape moves too, by what all its terms say together.
    found, expected = (np.bincount(terms.shapes, each, len(Shape)) for each in (energies / terms.variances, freedom))
    usual *= ((found + _DAMP) / (expected + _DAMP))[terms.shapes]
    variances = ((energies + pooling * usual) / (freedom + pooling)).clip(1e-6, 1e5)
    return Terms(terms.of_feature, terms.shapes, variances)
