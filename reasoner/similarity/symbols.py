"""The symbols of a case: one code for each attribute, by the similarity of its kind."""

from typing import TypeAlias

import numpy as np

from likewise.kb.table import Table
from likewise.reasoner.similarity.codes import Codes
from likewise.reasoner.similarity.levels import CoarseLevels, Levels
from likewise.reasoner.similarity.names import Names

Symbols: TypeAlias = Levels | CoarseLevels | Names


def encoded(symbols: tuple[Symbols, ...], table: Table) -> Codes:
    """Return a case-by-attribute matrix of symbols."""
    codes = np.empty((table.size, len(symbols)), np.int16)
    for at, (each, column) in enumerate(zip(symbols, table, strict=True)):
        codes[:, at] = each.codes(column)
    return codes
