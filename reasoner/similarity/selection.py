"""Choosing and ordering the cases and attributes to learn from."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from likewise.kb.table import Column, Floats, Ints, Table

Keys: TypeAlias = NDArray[np.uint64]

# A name that fewer rows have may come or go with one edit, and would then shift the places of all the others.
_FEWEST_WITH_A_NAME = 4


def content_keys(table: Table) -> Keys:
    """Return a number for each row that stands for its cells. Names count only where another row has its numbers."""
    keys = _mixed(np.zeros(table.size, np.uint64), (_of_numbers(c) for c in table if c.attribute.numeric))
    if len(alike := np.flatnonzero(pd.Index(keys).duplicated(keep=False))):
        keys[alike] = _mixed(keys[alike], (_of_names(c)[alike] for c in table if not c.attribute.numeric))
    return keys


def _mixed(keys: Keys, columns: Iterable[Keys]) -> Keys:
    for cells in columns:
        keys = pd.util.hash_array(keys + cells)
    return keys


def _of_numbers(column: Column) -> Keys:
    """Return a number for each cell, which neither a unit nor a rounded last digit changes; 0 if it is unknown."""
    known, keys = column.values[column.known], np.zeros(len(column.values), np.uint64)
    # Of all measures of a column, its least size is changed by the fewest edits. A date has no unit.
    unit = np.abs(known[known != 0]).min() if known.any() and column.attribute.kind != "date" else 1
    sizes = (known / unit).clip(-1e38, 1e38).astype(np.float32) + np.float32(0)
    # One is added since the hash of zero is zero.
    keys[column.known] = pd.util.hash_array(sizes) + np.uint64(1)
    return keys


def _of_names(column: Column) -> Keys:
    """Return each cell's place among the common names, which stays when `7` is written `zone 7`; 0 for the rest."""
    codes, keys = column.values[column.known].astype(np.intp), np.zeros(len(column.values), np.uint64)
    is_common = np.bincount(codes) >= _FEWEST_WITH_A_NAME
    keys[column.known] = (is_common.cumsum() * is_common)[codes]
    return keys


def drawn_lots(table: Table, values: Floats) -> Keys:
    """Return a number for each row that is as if drawn at random, but stays when other rows change.

    `values` only tell apart the rows that agree in all else, and by their rank, since an index may restate them all.
    """
    keys = content_keys(table)
    alike = np.flatnonzero(pd.Index(keys).duplicated(keep=False))
    alike = alike[np.lexsort((values[alike], *(column.values[alike] for column in table), keys[alike]))]
    keys[alike] += (np.arange(len(alike)) - np.searchsorted(keys[alike], keys[alike])).astype(np.uint64)
    lots: Keys = pd.util.hash_array(keys)
    return lots


def content_order(table: Table, values: Floats, rows: Ints) -> Ints:
    """Shuffle `rows` by their lots.

    Samples and ties follow this order, so the order of a file's rows changes nothing, and an edit moves only its row.
    """
    return rows[np.argsort(drawn_lots(table.take(rows), values[rows]))]


def dealt(lots: Keys, count: int) -> Ints:
    """Deal lots into so many folds of equal size. One lot more or fewer moves at most one other from each fold."""
    # Drawn afresh for each count, so that folds go neither with the order of the lots nor with folds of another size.
    places = np.argsort(np.argsort(pd.util.hash_array(lots + np.uint64(count))))
    return places * min(count, len(lots)) // len(lots)


def informative(table: Table) -> Table:
    """Leave out attributes that are the same for every case, and names that never recur."""

    def tells(column: Column) -> bool:
        known = column.values[column.known]
        if len(known) < 2 or (known.min() == known.max() and (column.attribute.numeric or len(known) == table.size)):
            return False
        if column.attribute.kind == "text":
            return bool(np.ptp(known))
        return column.attribute.numeric or np.bincount(known.astype(int)).max() > 1

    return Table(table.size, tuple(filter(tells, table)))


def rank_correlation(one: Floats, other: Floats) -> float:
    known = ~np.isnan(one) & ~np.isnan(other)
    if known.sum() < 3 or not np.ptp(one[known]) or not np.ptp(other[known]):
        return 0.0
    return float(np.corrcoef(pd.Series(one[known]).rank(), pd.Series(other[known]).rank())[0, 1])


def association(column: Column, values: Floats) -> float:
    """Return the share of the variance in the ranks of `values` that `column` explains, beyond chance."""
    ranks = pd.Series(values).rank().to_numpy()
    bins = column.values
    if column.attribute.numeric:
        bins = np.ceil(pd.Series(bins).rank(pct=True).to_numpy() * min(8, max(2, len(values) // 10)))
    groups = np.unique(np.nan_to_num(bins, nan=-1), return_inverse=True)[1]
    sizes = np.bincount(groups)
    if not ranks.var() or len(sizes) == len(ranks):
        return 0.0
    within = ranks - (np.bincount(groups, ranks) / sizes)[groups]
    return float(1 - within.var() / ranks.var() * (len(ranks) - 1) / (len(ranks) - len(sizes)))


def strongest(table: Table, values: Floats, most: int) -> Table:
    """Keep the attributes most associated with `values`, in their own order."""
    if len(table.columns) <= most:
        return table
    ranked = np.argsort([-association(column, values) for column in table], kind="stable")
    return Table(table.size, tuple(table.columns[at] for at in sorted(ranked[:most])))
