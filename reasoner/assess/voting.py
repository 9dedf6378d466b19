"""Filling a category by the votes of the nearest cases."""

import numpy as np

from likewise.kb.table import Column, Ints, Table
from likewise.reasoner.retrieve.index import Index, survivors_for
from likewise.reasoner.reuse.blending import boltzmann
from likewise.reasoner.similarity.levels import Levels
from likewise.reasoner.similarity.names import Names
from likewise.reasoner.similarity.partition import Partition
from likewise.reasoner.similarity.selection import association, content_order, informative
from likewise.reasoner.similarity.symbols import encoded

# So many cases vote, and one that is unlike the target in everything has the mismatch that follows.
_VOTERS = 15
_GREATEST_MISMATCH = 12.0


def vote(table: Table, category: Column, targets: Table) -> Ints:
    """Return, for each target, a row of `table` that has the winning value."""
    rows = content_order(table, category.values, np.flatnonzero(category.known))
    cases, category = informative(table.take(rows)), category.take(rows)
    symbols = tuple(
        Levels.of(column, Partition(())) if column.attribute.numeric else Names.of(column) for column in cases
    )
    telling = np.array([max(0.0, association(category, np.nan_to_num(column.values))) + 0.01 for column in cases])
    ordered = np.array([column.attribute.numeric for column in cases], bool)
    relevance = _GREATEST_MISMATCH * telling / (telling.sum() or 1)
    index = Index(encoded(symbols, cases), ordered, np.zeros_like(ordered), relevance, np.arange(len(rows)))
    survivors = index.compared(encoded(symbols, targets.like(cases)), survivors_for(_VOTERS))
    nearest, mismatch, _ = survivors.best(relevance, 0.0, _VOTERS)
    weights, choices = boltzmann(-np.minimum(mismatch, 2 * _GREATEST_MISMATCH)), category.values[nearest]
    tallies = ((choices[:, :, None] == choices[:, None, :]) * weights[:, None, :]).sum(axis=2)
    winners: Ints = rows[nearest[np.arange(targets.size), tallies.argmax(axis=1)]]
    return winners
