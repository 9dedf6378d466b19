"""Estimating one quantity for many cases of a library. Evaluations and audits are made of this too."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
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
# So many rows take a batch about as long as one takes the pipeline with a new model.
_COMPANIONS = 1_000


def needs_prolog(cases: CaseBase, question: Question) -> bool:
    """Whether estimates take a mapping or rules, so that each must go through the pipeline by itself."""
    structure = cases.library.structure
    return _is_ruled(cases, question) or bool(structure.facts or structure.holders)


def _is_ruled(cases: CaseBase, question: Question) -> bool:
    """What rules delete is gone from the model, so a batch need not ask them."""
    ruling = cases.ruling(question)
    return ruling is not None and ruling.has("exclude", "adjust", "at_least", "at_most", "derive")


def _batches(cases: CaseBase, question: Question, rows: Iterable[int]) -> tuple[dict[Scope, list[int]], list[int]]:
    """Divide rows into those that share a model, by its scope, and those that must go through the pipeline.

    The latter need a mapping, rules, a determination, a stated level or a model of their own.
    """
    library, quantity = cases.library, cases.library.quantity(question.quantity.name)
    recorded = quantity.at_bounds.without(np.fromiter(question.held_out, np.intp)).known
    single = quantity.levelled | _is_ruled(cases, question)
    for column in determinants(cases, question.quantity):
        single |= np.isin(column.values, column.values[quantity.known])
    batches, singles, ruled = defaultdict(list), [], cache(partial(cases.ruled, question))
    by_folds = cache(partial(cases.uses_fold_models, question, quantity))
    for row in rows:
        scope = cases.scopes.of(quantity, row, question.held_out)
        scope = ruled(scope.unhidden if recorded[row] else scope)
        if single[row] or library.structure.is_structured(row) or (recorded[row] and not by_folds(scope)):
            singles.append(row)
        else:
            batches[scope._replace(fold=cases.fold_of(quantity, scope, row)) if recorded[row] else scope].append(row)
    return batches, singles


def companions(cases: CaseBase, question: Question, row: int) -> Ints:
    """Return the rows that one batch would estimate along with a row, at little further cost; or that row alone."""
    quantity = cases.library.quantity(question.quantity.name)
    for scope in _batches(cases, question, [row])[0]:
        others = cases.scopes.lacking(quantity) if scope.fold is None else cases.rows_of_fold(quantity, scope)
        others = others[np.arange(len(others)) // _COMPANIONS == np.searchsorted(others, row) // _COMPANIONS]
        return np.union1d(_batches(cases, question, others.tolist())[0].get(scope, []), [row]).astype(np.intp)
    return np.array([row], np.intp)


def fill(
    cases: CaseBase, question: Question, rows: Ints, scheduler: str | None = None, progress: Progress = unreported
) -> list[Filled]:
    """Ask `question` of each row, in place of its own target. Most go in a few batches."""
    library, quantity = cases.library, cases.library.quantity(question.quantity.name)
    subjects = [cases.scopes.subject(quantity, row) for row in rows.tolist()]
    (batches, singles), words = _batches(cases, question, subjects), cache(worded)

    def in_batch(scope: Scope, batch: list[int]) -> Iterator[Filled]:
        training = cases.training_set(quantity, scope._replace(fold=None))
        model = cases.model_of(question, quantity, scope)
        asked = cases.batch(quantity, scope, np.array(batch), question.level)
        found = model.predict(replace(asked, scheduler=scheduler, progress=progress))
        shared = *model.record.calibration.cautions(question.level), *cases.cautions(training, model)
        general = tuple(map(worded, (*shared, *question.cautions)))
        columns = (each.tolist() for each in (found.value, found.low, found.high, found.leading, found.far))
        own = (
            cautions_on(asked.targets, model.record.known),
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
