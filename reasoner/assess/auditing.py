"""Finding known values that their analogs contradict."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from likewise.kb.errors import LikewiseError
from likewise.kb.table import Floats, Ints
from likewise.reasoner.learn.default import DEFAULT
from likewise.reasoner.learn.strategy import Learner
from likewise.reasoner.learn.training import FEWEST_CASES, TrainingSet, known_rows
from likewise.reasoner.parallel.workers import Progress

LEVEL = 0.9
# A value this many half-ranges from its estimate is suspect.
SUSPECT = 5.0
_FOLDS = 5
_ONE_AT_A_TIME = 40


class Audit(NamedTuple):
    """Known values, each beside the estimate and range made without it."""

    rows: Ints
    known: Floats
    value: Floats
    low: Floats
    high: Floats


def surprise(known: Floats, value: Floats, low: Floats, high: Floats) -> Floats:
    """Return how far known values lie from their estimates; 1 is the end of the range.

    Ratios are compared where all is positive, since a slipped digit is a matter of ratio.
    """
    end = np.where(known < value, low, high)
    positive = (known > 0) & (low > 0)
    known, value, end = (np.where(positive, np.log(np.where(positive, each, 1)), each) for each in (known, value, end))
    scores: Floats = np.abs(known - value) / np.maximum(np.abs(end - value), 1e-9 * (1 + np.abs(value)))
    return scores


def audit(trainings: Sequence[tuple[TrainingSet, Ints]], progress: Progress) -> Audit:
    """Audit the given positions of each training."""
    parts = [_audit(training, positions, progress) for training, positions in trainings]
    return Audit(*(np.concatenate(each) for each in zip(*parts, strict=True)))


def _audit(training: TrainingSet, positions: Ints, progress: Progress) -> Audit:
    """Estimate each known value without it: twice, so that the first round's suspects mislead no others."""
    rows = known_rows(training.table, training.quantity)
    if len(rows) <= FEWEST_CASES:
        raise LikewiseError(f"Too few cases to audit: each value needs {FEWEST_CASES} others to be judged by.")
    known, count = training.quantity.values[rows], len(rows) if len(rows) <= _ONE_AT_A_TIME else _FOLDS
    folds, found, trusted = np.arange(len(rows)) % count, np.zeros((3, len(rows))), np.ones(len(rows), bool)
    for step in progress(range(2 * count), 2 * count):
        if step == count:
            trusted = surprise(known, *found) < SUSPECT
            if trusted.all() or trusted.sum() <= FEWEST_CASES:
                break
        tested = folds == step % count
        model = Learner(training.knowing_only(rows[trusted & ~tested])).model(DEFAULT)
        found[:, tested] = model.predict(training.batch(rows[tested], LEVEL))[:3]
    asked = np.isin(rows, positions)
    return Audit(training.rows[rows[asked]], known[asked], *found[:, asked])
