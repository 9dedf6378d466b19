"""Estimating one quantity for many cases of a library."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from likewise.kb.authored import key
from likewise.kb.table import Ints
from likewise.reasoner.batch.batch import LEADING
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.learn.scopes import Scope
from likewise.reasoner.parallel.workers import Progress
from likewise.reasoner.pipeline import estimate
from likewise.reasoner.proof.findings import Filled
from likewise.reasoner.question import Question


def fill(cases: CaseBase, question: Question, rows: Ints, scheduler: str | None, progress: Progress) -> list[Filled]:
    """Ask `question` of each row, in place of its own target.

    Most go in one batch; the rest need a mapping, rules, or a model that has not seen them.
    """
    library, quantity = cases.library, cases.library.quantity(question.quantity.name)
    subjects = [cases.scopes.subject(quantity, row) for row in rows.tolist()]
    plain = question.rules is None and key(quantity.attribute.iri) not in library.authored.determinants
    batches, singles = defaultdict(list), []
    for row in subjects:
        if plain and not quantity.known[row] and not library.structure.is_structured(row):
            batches[cases.scopes.of(quantity, row)].append(row)
        else:
            singles.append(row)

    def in_batch(scope: Scope, batch: list[int]) -> Iterator[Filled]:
        training = cases.training_set(quantity, scope)
        model = cases.learner(training, question.analogs, None).model(question.strategy)
        targets = training.batch(training.position(np.array(batch)), question.level)
        found = model.predict(replace(targets, scheduler=scheduler, progress=progress))
        columns = (each.tolist() for each in (found.value, found.low, found.high, found.leading))
        for row, value, low, high, leading in zip(batch, *columns, strict=True):
            yield Filled(row, value, low, high, [library.names[at] for at in leading if at >= 0])

    def alone(row: int) -> Filled:
        found = estimate(cases, replace(question, target=cases.target(row, question.quantity)))
        leading = [each.case for each in found.analogs if each.case][:LEADING]
        return Filled(row, found.value, found.low, found.high, leading)

    results = [
        *(filled for batch in batches.items() for filled in in_batch(*batch)),
        *progress(map(alone, singles), len(singles)),
    ]
    by_row = {filled.row: filled for filled in results}
    return [by_row[row] for row in subjects]
