"""Targets that lie beyond the known range: how much less sure their estimates are, and whether there is an answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from likewise.kb.table import Floats, Mask, Table
from likewise.reasoner.curves.bases import REACH
from likewise.reasoner.curves.laws import Law
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.likeness import Likeness
from likewise.reasoner.similarity.levels import Levels

# A value counts as at most this many known ranges beyond the known one, and each adds this many sds of its effect.
_FURTHEST_BEYOND, _SDS_A_RANGE = 3, 3
# A target is far if it lies this many ranges beyond the known one, or its lying beyond adds this share of the usual
# error.
_FAR_RANGES, _FAR_BEYOND = 0.5, 0.5
# Law or no law, cases out there are of another sort: one range beyond adds so many usual errors, and less its root.
_USUAL_ERRORS_A_RANGE = 2.5
# A law is worth a warning where it adds this share of the usual error.
_NOTABLE = 0.25


class Extremes(NamedTuple):
    """For each target: whether any value that matters is beyond the known range, and what follows from that."""

    beyond: Mask
    variance: Floats
    far: Mask
    cautions: list[tuple[Term, ...]]


def extremes(
    targets: Table, known: KnownCases, likeness: Likeness, laws: Sequence[Law], spreads: Floats, usual: float
) -> Extremes:
    """`spreads` are the standard deviations of the attributes' effects, and `usual` is the usual error."""
    beyond, sure = _ranges_beyond(targets, known, likeness), np.array(list(map(bool, likeness.directions)), bool)
    lawless, variance = beyond.copy(), np.zeros(targets.size)
    cautions: list[tuple[Term, ...]] = [()] * targets.size
    for law in laws:
        column = targets.columns[law.attribute]
        covered = law.covers(column.values)
        lawless[covered, law.attribute] = 0
        variance += law.variances(column.values)
        caution = Term("law_goes_on", known.quantity, column.attribute, law.form.power, law.slope, known.scale.log)
        for row in np.flatnonzero(covered & (np.abs(law.effects(column.values)) > _NOTABLE * usual)).tolist():
            cautions[row] += (caution,)
    doubts = (_SDS_A_RANGE * lawless * spreads) ** 2
    # Among few cases, the next one often lies well beyond them all.
    unanswerable = (lawless > max(REACH, 2 / len(known.rows))) & sure & (doubts > (_FAR_BEYOND * usual) ** 2)
    for row, at in np.argwhere(unanswerable).tolist():
        cautions[row] += (Term("cannot_answer", known.quantity, targets.columns[at].attribute),)
    variance += doubts.sum(axis=1)
    strangeness = (_USUAL_ERRORS_A_RANGE * usual) ** 2 * (beyond * sure).max(axis=1, initial=0)
    far = (beyond * sure > _FAR_RANGES).any(axis=1) | (variance > (_FAR_BEYOND * usual) ** 2)
    return Extremes(np.asarray((beyond * sure > 0).any(axis=1)), variance + strangeness, far, cautions)


def _ranges_beyond(targets: Table, known: KnownCases, likeness: Likeness) -> Floats:
    """Return target by attribute: by how many known ranges a value lies outside the known one."""
    beyond = np.zeros((targets.size, len(targets.columns)))
    for at, (symbols, column) in enumerate(zip(likeness.symbols, targets, strict=True)):
        if isinstance(symbols, Levels):
            (low, high), values = symbols.warp(known.ranges[at]), symbols.warp(column.values)
            beyond[:, at] = np.nan_to_num(np.maximum(low - values, values - high) / (high - low))
    return beyond.clip(0, _FURTHEST_BEYOND)
