"""All that is needed to estimate one quantity: frozen, picklable and free of the store."""

from dataclasses import dataclass

import numpy as np

from likewise.kb.table import Floats, Table
from likewise.reasoner.estimate.blend import Blending
from likewise.reasoner.estimate.retrieve import Index
from likewise.reasoner.learn.curves import Curves
from likewise.reasoner.learn.lenders import Lenders
from likewise.reasoner.learn.qprops import Direction
from likewise.reasoner.learn.symbols import Codes, Symbols


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(Lenders):
    """Lenders, with what was learned of how to choose and adjust them.

    Parameters
    ----------
    fitted : array
        What the curves give for each lender, on the working scale.
    doubts : array
        The covariance of the attributes' effects: what is lost when they are unknown.
    """

    symbols: tuple[Symbols, ...]
    index: Index
    curves: Curves
    fitted: Floats
    directions: tuple[Direction, ...]
    doubts: Floats
    blending: Blending
    analogs: int

    def mismatches(self, target: Table, at: int) -> Floats:
        costs: Floats = self.index.differences(self.codes(target), np.array([[at]]))[0, 0] * self.index.relevance
        return costs

    def codes(self, targets: Table) -> Codes:
        return encoded(self.symbols, targets)


def encoded(symbols: tuple[Symbols, ...], table: Table) -> Codes:
    """Return a case-by-attribute matrix of symbols."""
    codes = np.empty((table.size, len(symbols)), np.int16)
    for at, (each, column) in enumerate(zip(symbols, table, strict=True)):
        codes[:, at] = each.codes(column)
    return codes
