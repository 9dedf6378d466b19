"""Estimating one quantity for many cases of a library."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from likewise.kb.table import Column, Ints
from likewise.reasoner.estimate.batch import LEADING, predict
from likewise.reasoner.questions import Reasoner
from likewise.reasoner.workers import Progress


class Filled(NamedTuple):
    row: int
    value: float
    low: float
    high: float
    leading: list[str]


def fill(
    reasoner: Reasoner,
    quantity: Column,
    rows: Ints,
    level: float,
    analogs: int | None,
    strategy: str,
    scheduler: str | None,
    progress: Progress,
) -> list[Filled]:
    """Flat cases that lack the value go in one batch. The rest need a mapping, or a model that has not seen them."""
    library = reasoner.library
    rows = np.array([reasoner.subject(quantity, row) for row in rows.tolist()], np.intp)
    together = ~quantity.known[rows] & ~np.array([library.structure.is_structured(row) for row in rows.tolist()], bool)

    def in_batch() -> Iterator[Filled]:
        problem = reasoner.problem(quantity, False, None)
        model = reasoner.model(problem, analogs, strategy)
        found = predict(model, problem.table.take(problem.position(rows[together])), level, scheduler, progress)
        for row, value, low, high, leading in zip(
            rows[together].tolist(), found.value, found.low, found.high, found.leading, strict=True
        ):
            yield Filled(row, value, low, high, [library.names[problem.rows[at]] for at in leading if at >= 0])

    def alone(row: int) -> Filled:
        estimate = reasoner.estimate_case(quantity, row, level, analogs, strategy)
        leading = [analog.case for analog in estimate.analogs if analog.case][:LEADING]
        return Filled(row, estimate.value, estimate.low, estimate.high, leading)

    singles = rows[~together].tolist()
    results = [
        *(in_batch() if together.any() else ()),
        *(progress(map(alone, singles), len(singles)) if singles else ()),
    ]
    by_row = {filled.row: filled for filled in results}
    return [by_row[row] for row in rows.tolist()]
