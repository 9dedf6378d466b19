"""Kinds of case whose value is always zero, such as gifts among sales."""

from typing import NamedTuple

import numpy as np

from likewise.kb.names import folded
from likewise.kb.table import Attribute, Column, Floats, Ints, Mask, Table

_FEWEST = 3
# How often chance may make such a kind, among all those of a table.
_CHANCE = 0.01


class ZeroClass(NamedTuple):
    """The `rows` that have one value of an attribute: a name, or none of some quantity."""

    attribute: Attribute
    cell: str | float
    rows: Ints

    def column_in(self, targets: Table) -> Column:
        return targets.like(Table(0, (Column(self.attribute, np.zeros(0)),))).columns[0]

    def holds(self, targets: Table) -> Mask:
        """Mark the targets that are of this kind."""
        column = self.column_in(targets)
        names = column.attribute.order or column.labels
        codes = [at for at, name in enumerate(names) if folded(name) == folded(str(self.cell))]
        return np.isin(column.values, codes if isinstance(self.cell, str) else self.cell)


def zero_classes(table: Table, values: Floats) -> list[ZeroClass]:
    """Find the kinds of case that have only zeros, the largest first. Each has rows that no earlier one has."""
    zero, found = values == 0, []
    for column in table if _FEWEST <= zero.sum() <= len(values) - _FEWEST else ():
        kinds = column.values == 0 if column.attribute.numeric else np.nan_to_num(column.values + 1)
        codes = kinds.astype(np.intp)
        members, zeros = np.bincount(codes), np.bincount(codes, zero)
        chance = zero.mean() ** members * len(table.columns) * np.count_nonzero(members >= _FEWEST)
        for code in np.flatnonzero((members == zeros) & (members >= _FEWEST) & (chance <= _CHANCE)).tolist():
            rows = np.flatnonzero(codes == code)
            if code and (cell := column.cell(int(rows[0]))) is not None:
                found.append(ZeroClass(column.attribute, cell, rows))
    classes, covered = [], np.zeros(len(values), bool)
    for each in sorted(found, key=lambda each: -len(each.rows)):
        if not covered[each.rows].all():
            classes.append(each)
            covered[each.rows] = True
    return classes
