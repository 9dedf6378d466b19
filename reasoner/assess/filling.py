"""Estimating one quantity for many cases of a library. Evaluations and audits are made of this too."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np

from likewise.kb.table import Ints
from likewise.reasoner.batch.batch import LEADING
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.decompose.determinations import determinants
from likewise.reasoner.learn.scopes import Scope
from likewise.reasoner.parallel.workers import Progress, unreported
from likewise.reasoner.pipeline import estimate
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.findings import Filled
from likewise.reasoner.proof.wording import worded
from likewise.reasoner.question import Question
from likewise.reasoner.reuse.cautions import cautions_on, given_away

_FAR = Term("far")


def needs_prolog(cases: CaseBase, question: Question) -> bool:
    """Whether estimates take a mapping or rules, so that each must go through the pipeline by itself."""
    structure = cases.library.structure
    return _is_ruled(cases, question) or bool(structure.facts or structure.holders)


def _is_ruled(cases: CaseBase, question: Question) -> bool:
    """What rules delete is gone from the model, so a batch need not ask them."""
    ruling = cases.ruling(question)
    return ruling is not None and ruling.has("exclude", "adjust", "at_least", "at_most", "derive")


def fill(
    cases: CaseBase, question: Question, rows: Ints, scheduler: str | None = None, progress: Progress = unreported
) -> list[Filled]:
    """Ask `question` of each row, in place of its own target.

    Most go in one batch; the rest need a mapping, rules, a determination, a stated level or a model of their own.
    """
    library, quantity = cases.library, cases.library.quantity(question.quantity.name)
    subjects = [cases.scopes.subject(quantity, row) for row in rows.tolist()]
    recorded = quantity.at_bounds.without(np.fromiter(question.held_out, np.intp)).known
    single = recorded | quantity.levelled | _is_ruled(cases, question)
    for column in determinants(cases, question.quantity):
        single |= np.isin(column.values, column.values[quantity.known])
    batches, singles, words = defaultdict(list), [], cache(worded)
    for row in subjects:
        if single[row] or library.structure.is_structured(row):
            singles.append(row)
        else:
            batches[cases.scopes.of(quantity, row, question.held_out)].append(row)

    def in_batch(scope: Scope, batch: list[int]) -> Iterator[Filled]:
        training = cases.training_set(quantity, scope := cases.ruled(question, scope))
        model = cases.learner(quantity, scope, question.analogs, None).model(question.strategy)
        asked = cases.batch(quantity, scope, np.array(batch), question.level)
        found = model.predict(replace(asked, scheduler=scheduler, progress=progress))
        shared = *model.record.calibration.cautions(question.level), *cases.cautions(training, model)
        general = tuple(map(worded, (*shared, *question.cautions)))
        columns = (each.tolist() for each in (found.value, found.low, found.high, found.leading, found.far))
        own = (
            cautions_on(asked.targets, model.known),
            found.cautions,
            given_away(asked.targets, model.known, training.giveaways),
        )
        for row, value, low, high, leading, far, *cautions in zip(batch, *columns, *own, strict=True):
            warnings = (*map(words, chain([_FAR] * far, *cautions)), *general)
            yield Filled(row, value, low, high, [library.names[at] for at in leading if at >= 0], warnings)

    def alone(row: int) -> Filled:
        found = estimate(cases, replace(question, target=cases.target(row, question.quantity)))
        leading = [each.case for each in found.analogs if each.case][:LEADING]
        return Filled(row, found.value, found.low, found.high, leading, found.reservations)

    results = [
        *(filled for batch in batches.items() for filled in in_batch(*batch)),
        *progress(map(alone, singles), len(singles)),
    ]
    by_row = {filled.row: filled for filled in results}
    return [by_row[row] for row in subjects]
