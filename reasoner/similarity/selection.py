"""Choosing and ordering the cases and attributes to learn from."""

import numpy as np
import pandas as pd

from likewise.kb.table import Column, Floats, Ints, Table


def content_order(table: Table, values: Floats, rows: Ints) -> Ints:
    """Shuffle `rows` in a way that depends on their content alone.

    Folds, samples and ties all follow this order, so the order of a file's rows changes nothing.
    """
    ordered, ties, unsettled = rows.copy(), np.zeros(len(rows), np.intp), np.arange(len(rows))
    # Each attribute sorts only the rows that those before it left tied, which soon are none.
    for key in (*(column.values for column in table), values):
        own = key[ordered[unsettled]]
        order = np.lexsort((own, ties))
        ordered[unsettled], own = ordered[unsettled[order]], own[order]
        same = (ties[1:] == ties[:-1]) & ((own[1:] == own[:-1]) | (np.isnan(own[1:]) & np.isnan(own[:-1])))
        if not same.any():
            break
        tied = np.r_[same, False] | np.r_[False, same]
        ties, unsettled = np.r_[0, np.cumsum(~same)][tied], unsettled[tied]
    return ordered[np.random.default_rng(0).permutation(len(rows))]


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
