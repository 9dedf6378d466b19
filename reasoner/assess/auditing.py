"""Finding known values that their analogs contradict."""

from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from likewise.kb.errors import LikewiseError
from likewise.kb.table import Floats, Ints
from likewise.reasoner.assess.filling import fill, needs_prolog
from likewise.reasoner.assess.folds import at_random
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.learn.training import FEWEST_CASES, TrainingSet
from likewise.reasoner.parallel.workers import Progress
from likewise.reasoner.proof.findings import Filled
from likewise.reasoner.proof.wording import worded
from likewise.reasoner.question import Question

LEVEL = 0.9
# A value this many half-ranges from its estimate is suspect.
SUSPECT = 5.0
_FOLDS = 5
# More nominal values than this are a custom and no slips. They are only counted, lest they crowd out the rest.
_MOST_NOMINAL = 5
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


def audit(cases: CaseBase, question: Question, progress: Progress) -> tuple[Audit, list[str]]:
    """Estimate each known value without it. Also returns the warnings that all those estimates came with."""
    quantity = cases.library.quantity(question.quantity.name)
    trainings = cases.training_sets(question)
    found = [each for pair in trainings for each in _audit(cases, question, *pair, progress)]
    rows, value, low, high = map(np.array, zip(*(each[:4] for each in found), strict=True))
    shared = [each for each in found[0].warnings if all(each in other.warnings for other in found)]
    aside = {row: kind for training, _ in trainings for row, kind in training.set_aside.items()}
    warnings = [*map(worded, cases.set_aside_cautions(quantity, aside)), *shared]
    return Audit(rows, quantity.values[rows], value, low, high), list(dict.fromkeys(warnings))


def _audit(cases: CaseBase, question: Question, training: TrainingSet, rows: Ints, progress: Progress) -> list[Filled]:
    """Go through the folds twice, so that the first round's suspects mislead no others."""
    if (known := training.quantity.known.sum()) <= FEWEST_CASES:
        raise LikewiseError(f"Too few cases to audit: each value needs {FEWEST_CASES} others to be judged by.")
    count = known if known <= _ONE_AT_A_TIME and not needs_prolog(cases, question) else _FOLDS
    hidden = [fold.hidden(training) for fold in at_random(training, count) if len(fold.test)]
    values, asked = cases.library.quantity(question.quantity.name).values, frozenset(rows.tolist())
    # What was set aside is judged too, along with any one fold.
    hidden[0] |= training.set_aside.keys() - frozenset[int]().union(*hidden)
    if len(nominal := {row for row, kind in training.set_aside.items() if kind == "nominal"}) > _MOST_NOMINAL:
        asked -= nominal
    found: dict[int, Filled] = {}
    suspects = frozenset[int]()
    for step, fold in enumerate(progress(2 * hidden, 2 * len(hidden))):
        if step == len(hidden):
            ranges = np.array([(values[each.row], *each[1:4]) for each in found.values()])
            suspects = frozenset(compress(found, surprise(*ranges.T) >= SUSPECT))
            if suspects <= training.set_aside.keys() or known - len(suspects) <= 2 * FEWEST_CASES:
                break
        tested = np.array(sorted(fold & asked), np.intp)
        found |= {each.row: each for each in fill(cases, replace(question, held_out=fold | suspects), tested)}
    return list(found.values())
