"""Estimating one quantity for many cases of a library."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from likewise.kb.authored import key
from likewise.kb.table import Ints
from likewise.reasoner.asking import Asking, Question
from likewise.reasoner.estimate.batch import LEADING
from likewise.reasoner.questions import Reasoner, Setting
from likewise.reasoner.workers import Progress


class Filled(NamedTuple):
    row: int
    value: float
    low: float
    high: float
    leading: list[str]


def fill(reasoner: Reasoner, question: Question, rows: Ints, scheduler: str | None, progress: Progress) -> list[Filled]:
    """Ask `question` of each row.

    Most go in one batch; the rest need a mapping, rules, or a model that has not seen them.
    """
    library, quantity = reasoner.library, reasoner.library.quantity(question.quantity)
    rows = np.array([reasoner.subject(quantity, row) for row in rows.tolist()], np.intp)
    plain = question.rules is None and key(quantity.attribute.iri) not in library.authored.determinants
    together = ~quantity.known[rows] & np.array(
        [plain and not library.structure.is_structured(row) for row in rows.tolist()], bool
    )

    batches = defaultdict(list)
    for row in rows[together].tolist():
        batches[reasoner.setting(quantity, row)].append(row)

    def in_batch(setting: Setting, batch: list[int]) -> Iterator[Filled]:
        problem = reasoner.problem(quantity, setting)
        estimator = reasoner.study(problem, question.analogs, None).learned(question.strategy)
        targets = problem.batch(problem.position(np.array(batch)), question.level)
        found = estimator.predict(replace(targets, scheduler=scheduler, progress=progress))
        for row, value, low, high, _, leading, _ in zip(batch, *(each.tolist() for each in found), strict=True):
            yield Filled(row, value, low, high, [library.names[at] for at in leading if at >= 0])

    def alone(row: int) -> Filled:
        estimate = Asking(reasoner, replace(question, subject=row)).estimate
        return Filled(
            row,
            estimate.value,
            estimate.low,
            estimate.high,
            [each.case for each in estimate.analogs if each.case][:LEADING],
        )

    singles = rows[~together].tolist()
    results = [
        *(filled for batch in batches.items() for filled in in_batch(*batch)),
        *progress(map(alone, singles), len(singles)),
    ]
    by_row = {filled.row: filled for filled in results}
    return [by_row[row] for row in rows.tolist()]
