"""Answering from a stated determination: cases that share a determinant share the value (Davies and Russell, 1987)."""

import numpy as np

from likewise.kb.authored import key
from likewise.kb.names import folded
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.learn.default import ANALOGS
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import Analog, weighted_mean
from likewise.reasoner.proof.tree import Determined
from likewise.reasoner.question import Question


def determine(cases: CaseBase, question: Question) -> Determined | None:
    """Return the value of the cases that share one of the target's determinants, if there are any."""
    library, quantity = cases.library, question.quantity
    determinants = library.authored.determinants.get(key(quantity.iri), ())
    for column in library.table:
        cell = question.target.cells.get(column.attribute.name)
        if cell is None or key(column.attribute.iri) not in determinants:
            continue
        values, screen, own = library.quantity(quantity.name), cases.screen(question), cases.row(question.target)
        codes = [at for at, label in enumerate(column.labels) if folded(label) == folded(str(cell))]
        same = np.isin(column.values, [cell] if column.attribute.numeric else codes) & values.known
        sharing = np.array([row for row in np.flatnonzero(same).tolist() if row != own], np.intp)
        if rows := sharing[screen.admitted(sharing, question.analogs or ANALOGS)].tolist():
            reason = Term("determines", column.attribute, cell, quantity)
            analogs = tuple(
                Analog(name.case, 1 / len(rows), value, value, (), name.label, (reason,), 1.0)
                for name, value in zip(map(cases.name, rows), values.values[rows].tolist(), strict=True)
            )
            low, high = (end(analog.value for analog in analogs) for end in (min, max))
            return Determined(
                value=weighted_mean(analogs, multiplying=False),
                low=low,
                high=high,
                analogs=analogs,
                rules=screen.fired,
                cautions=(Term("determinants_disagree", column.attribute, quantity),) if low < high else (),
            )
    return None
