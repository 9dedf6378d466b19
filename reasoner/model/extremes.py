"""Targets that lie beyond the known range: how much less sure their estimates are, and whether there is an answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from likewise.kb.table import Floats, Mask, Table
from likewise.reasoner.curves.bases import REACH
from likewise.reasoner.curves.laws import Law
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.retrieve.known_cases import KnownCases

# A value counts as at most this many known ranges beyond the known one, and each adds this many sds of its effect.
_FURTHEST_BEYOND, _SDS_A_RANGE = 3, 3
# A target is far if it lies this many ranges beyond the known one, or its lying beyond adds this share of the usual
# error.
_FAR_RANGES, _FAR_BEYOND = 0.5, 0.5
# Law or no law, cases out there are of another sort: one range beyond adds so many usual errors, and less its root.
_USUAL_ERRORS_A_RANGE = 2.5
# A law is worth a warning where it adds this share of the usual error.
_NOTABLE = 0.25
# An attribute that may not matter leaves no answer only if its lying beyond adds so many usual errors.
_UNSURE = 2.0
# Nor is there one, law or no law, where that is unsure by this sd of the logarithm: about twelve times either way.
_HOPELESS = 1.5
# Where there are no curves, an attribute matters if its rank correlation with the quantity is this strong.
_CORRELATED = 0.3


class Bearing(NamedTuple):
    """Which attributes surely bear on the quantity, the standard deviations of their effects, and their laws."""

    sure: Mask
    spreads: Floats
    laws: Sequence[Law] = ()

    @classmethod
    def without_curves(cls, known: KnownCases) -> "Bearing":
        return cls(known.correlations >= _CORRELATED, known.correlations * known.working.std())


class Extremes(NamedTuple):
    """What lying beyond the known range does to each target. `lawless` marks those that no law takes there."""

    lawless: Mask
    unanswerable: Mask
    variance: Floats
    far: Mask
    cautions: list[tuple[Term, ...]]


def extremes(targets: Table, known: KnownCases, bearing: Bearing, usual: float) -> Extremes:
    """Judge targets that have the columns of the known cases. `usual` is the usual error."""
    beyond, (sure, spreads, laws) = _ranges_beyond(targets, known), bearing
    lawless, doubts, errors = beyond.copy(), np.zeros(beyond.shape), np.full(targets.size, usual)
    cautions: list[tuple[Term, ...]] = [()] * targets.size
    for law in laws:
        column = targets.columns[law.attribute]
        covered = law.covers(column.values)
        lawless[covered, law.attribute] = 0
        lawless[law.is_beyond(column.values) & ~covered & (beyond[:, law.attribute] > 0), law.attribute] += REACH
        # Out there the analogs are no nearer than any other cases, so an estimate errs as the law does.
        unforeseen = max(0.0, law.noise**2 - usual**2 * np.pi / 2)
        doubts[:, law.attribute] += law.variances(column.values) + covered * unforeseen
        errors[covered] = np.minimum(errors[covered], law.noise)
        logarithm = known.scale.log and law.form.line is None
        caution = Term("law_goes_on", known.quantity, column.attribute, law.form.power, law.slope, logarithm)
        for row in np.flatnonzero(covered & (np.abs(law.effects(column.values)) > _NOTABLE * usual)).tolist():
            cautions[row] += (caution,)
    unled = _SDS_A_RANGE * lawless * spreads
    doubts += unled**2
    # Among few cases, the next one often lies well beyond them all.
    unanswerable = (lawless > max(REACH, 2 / len(known.rows))) & (unled > np.where(sure, _FAR_BEYOND, _UNSURE) * usual)
    variance = doubts.sum(axis=1)
    if known.scale.log and (hopeless := variance > _HOPELESS**2).any():
        unanswerable[hopeless, doubts[hopeless].argmax(axis=1)] = True
    for row, at in np.argwhere(unanswerable).tolist():
        cautions[row] += (Term("cannot_answer", known.quantity, targets.columns[at].attribute),)
    furthest = (beyond * sure).max(axis=1, initial=0)
    far = (furthest > _FAR_RANGES) | (variance > (_FAR_BEYOND * usual) ** 2)
    variance += (_USUAL_ERRORS_A_RANGE * errors) ** 2 * furthest
    return Extremes(
        np.asarray((lawless * sure).any(axis=1)), np.asarray(unanswerable.any(axis=1)), variance, far, cautions
    )


def _ranges_beyond(targets: Table, known: KnownCases) -> Floats:
    """Return target by attribute: by how many known ranges a value lies outside the known one."""
    beyond = np.zeros((targets.size, len(targets.columns)))
    for at, (column, (least, most)) in enumerate(zip(targets, known.ranges, strict=True)):
        if column.attribute.numeric and ((column.values < least) | (column.values > most)).any():
            warp = known.warps[at]
            (low, high), values = warp(known.ranges[at]), warp(column.values)
            beyond[:, at] = np.nan_to_num(np.maximum(low - values, values - high) / (high - low or 1))
    return beyond.clip(0, _FURTHEST_BEYOND)
