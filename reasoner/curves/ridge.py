"""Robust ridge regression that learns how much to shrink each term (MacKay's evidence framework)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from likewise.kb.table import Floats, Ints
from likewise.reasoner.curves.bases import Shape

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


def fit_ridge(
    features: Floats,
    values: Floats,
    terms: Terms,
    shares: Floats,
    rounds: tuple[int, ...],
    held_out: bool = False,
    robust: Floats | None = None,
) -> Ridge:
    """Fit once for each of `rounds`, with that many updates of the priors, reweighting outliers after each.

    `shares` say how much each case counts, and `robust` how far each is weighed down at first. If `held_out`, the
    residuals are those of leaving each case out.
    """
    count, robust = float(shares.sum()), np.ones(len(values)) if robust is None else robust
    for updates in rounds:
        weights = shares * robust
        root, centre, mean = np.sqrt(weights), weights @ features / weights.sum(), weights @ values / weights.sum()
        target, gram, moment = (values - mean) * root, np.zeros((len(centre), len(centre))), np.zeros(len(centre))
        for rows, design in _blocks(features, centre, root):
            gram += design.T @ design
            moment += design.T @ target[rows]
        for _ in range(updates):
            variances = terms.variances[terms.of_feature]
            factor = scipy.linalg.cholesky(
                gram + np.diag(1 / variances), lower=True, check_finite=False, overwrite_a=True
            )
            inverse = scipy.linalg.lapack.dtrtri(factor, lower=1, overwrite_c=1)[0]
            coefficients = inverse.T @ (inverse @ moment)
            determined = np.maximum(0, 1 - np.einsum("ij,ij->j", inverse, inverse) / variances)
            noise = max(target @ target - moment @ coefficients, 1e-9 * count) / max(1, count - 1)
            terms = _updated(terms, coefficients**2 / noise, determined)
        intercept = float(mean - centre @ coefficients)
        residuals = values - intercept - features @ coefficients
        if held_out:
            own = [((design @ inverse.T) ** 2).sum(axis=1) for _, design in _blocks(features, centre, root)]
            leverage = np.concatenate(own) + weights / weights.sum()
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


def _blocks(features: Floats, centre: Floats, root: Floats) -> Iterator[tuple[slice, Floats]]:
    """Yield the centred and weighted features a few rows at a time, so that they are never copied whole."""
    for start in range(0, len(features), _BLOCK):
        rows = slice(start, start + _BLOCK)
        design = features[rows] - centre
        design *= root[rows, None]
        yield rows, design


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
