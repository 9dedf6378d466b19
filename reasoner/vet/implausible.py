"""Values that are not what they seem: nominal prices, placeholders, absurd outliers and impossible values."""

import re
from collections.abc import Iterator

import numpy as np

from likewise.kb.names import words_in
from likewise.kb.table import Column, Floats, Mask, Table
from likewise.reasoner.similarity.selection import rank_correlation
from likewise.reasoner.vet.zeros import zero_classes

# With fewer values there is no telling what is usual.
_FEWEST = 5
# Values stand apart beyond a gap of this factor, and of this many standard deviations of the logarithms.
_GAP, _GAP_SDS = 30.0, 4.0
# More than this share of different values that stand apart are a population of their own.
_FEW = 0.05
# An attribute explains a value if it goes with the quantity this well, and stands apart by this share of its gap.
_CORRELATED, _SHARE_OF_GAP = 0.5, 0.25
# A placeholder such as 999 is at least this many times any real value.
_NINES_GAP = 3.0
# Things that usually cost this much change hands for nominal sums, which are under this share of the usual one.
_DEAR, _NOMINAL_SHARE = 1_000.0, 0.01
_PRICE = re.compile(
    r"\b(\w*(price|preis|prijs)|prix|precio|preço|prezzo|valeur fonci[eè]re"
    r"|consideration|rent|sale (amount|amt|value))\b"
)
# Zeros are true ones, even of a price, if the cases' kinds account for this share of them.
_ACCOUNTED_FOR = 0.9


def implausible(table: Table, quantity: Column, limits: tuple[float, float]) -> Iterator[tuple[str, Mask]]:
    """Yield each kind of value that should not be learned from, with the cases that have one. All have the quantity."""
    values = quantity.values
    left = (limits[0] <= values) & (values <= limits[1])
    yield "impossible", ~left
    if quantity.attribute.kind == "date":
        return
    for kind, find in (("placeholder", _placeholders), ("nominal", _nominal), ("absurd", _absurd)):
        if len(rows := np.flatnonzero(left)) >= _FEWEST:
            found = np.zeros(len(values), bool)
            found[rows] = find(table if left.all() else table.take(rows), quantity.take(rows))
            left = left & ~found
            yield kind, found


def _placeholders(table: Table, quantity: Column) -> Mask:
    """Find a row of nines far above all real values, or -1 or such a row far below them."""
    values, found = quantity.values, np.zeros(len(quantity.values), bool)
    for end in (values.max(), values.min()):
        rest = values[values != end]
        if not re.fullmatch(r"-1|-9|-?99+(\.9+)?", f"{end:.15g}") or len(np.unique(rest)) < _FEWEST - 1:
            continue
        least, low = rest.min(), np.quantile(rest, 0.1)
        apart = least > -(_NINES_GAP**2) * end or least - end > max(2, _NINES_GAP * (low - least), rest.std() / 2)
        if (end < 0 <= least and apart) or abs(end) > _NINES_GAP * np.abs(rest).max():
            found |= values == end
    return found & ~_explained_by_size(table, values, found)


def _nominal(table: Table, quantity: Column) -> Mask:
    """Find zeros and token sums, such as 1 or 10, among dear things."""
    values = quantity.values
    if values.min() < 0 or len(positive := values[values > 0]) < _FEWEST:
        return np.zeros(len(values), bool)
    tokens = (values > 0) & _is_round(values)
    real = positive[~_is_round(positive) | (positive >= _DEAR)]
    if not len(real) or (usual := float(np.median(real))) < _DEAR:
        return np.zeros(len(values), bool)
    if priced := bool(_PRICE.search(words_in(quantity.attribute.name))):
        tokens &= values < usual * min(_NOMINAL_SHARE, np.exp(-_GAP_SDS * _spread(np.log(real))))
    else:
        tokens &= np.isin(values, (1, 10, 100))
        tokens &= values < real.min() / max(_GAP, np.exp(_GAP_SDS * _spread(np.log(real))))
    # A round sum among odd ones as small is a price like them.
    for token in np.unique(values[tokens]).tolist():
        tokens &= (values != token) | ((real <= _NINES_GAP * token).sum() <= (values == token).sum())
    tokens &= ~_explained(table, values, tokens)
    zeros = (values == 0) & (priced or tokens.sum() > 2)
    if zeros.any() and len({row for each in zero_classes(table, values) for row in each.rows.tolist()}) >= (
        _ACCOUNTED_FOR * zeros.sum()
    ):
        return tokens
    nominal: Mask = tokens | zeros
    return nominal


def _is_round(values: Floats) -> Mask:
    """Mark the values that have one significant digit."""
    leading = values / 10 ** np.floor(np.log10(np.where(values > 0, values, 1)))
    is_round: Mask = np.isclose(leading, leading.round())
    return is_round


def _spread(logs: Floats) -> float:
    """Return a standard deviation that outliers do not move."""
    return float(1.48 * np.median(np.abs(logs - np.median(logs))))


def _absurd(table: Table, quantity: Column) -> Mask:
    """Find the few values that lie orders of magnitude from all others, with nothing about their cases to say why."""
    values, sizes = quantity.values, np.abs(quantity.values)
    found = np.zeros(len(values), bool)
    if len(logs := np.sort(np.log(sizes[sizes > 0]))) < _FEWEST:
        return found
    gaps = np.flatnonzero(np.diff(logs) > max(np.log(_GAP), _GAP_SDS * _spread(logs)))
    edges = np.exp((logs[gaps] + logs[gaps + 1]) / 2)
    above = [sizes > edge for edge in edges[gaps >= len(logs) // 2]]
    # Where a quantity may be zero or less, a small value is no surprise.
    below = [sizes < edge for edge in edges[gaps < len(logs) // 2] if values.min() > 0]
    for apart in (*above, *below):
        distinct = len(np.unique(values[apart]))
        found |= apart & (apart.sum() <= max(1, _FEW * len(values)) or (distinct == 1 and apart.mean() < 0.5))
    return found & ~_explained(table, values, found)


def _explained(table: Table, values: Floats, apart: Mask) -> Mask:
    """Mark the cases that stand `apart` together with all others of their kind, or in an attribute too."""
    explained = _explained_by_size(table, values, apart)
    for column in table if apart.sum() > 1 else ():
        if not column.attribute.numeric:
            codes = np.nan_to_num(column.values + 1).astype(np.intp)
            members, strays = np.bincount(codes), np.bincount(codes, apart)
            # Kinds with many members in all would have two such by chance.
            telling = (members == strays) & (members > 1) & (apart.mean() ** members * len(members) < _FEW)
            explained |= telling[codes] & column.known
    return explained


def _explained_by_size(table: Table, values: Floats, apart: Mask) -> Mask:
    explained, rest = np.zeros(len(values), bool), np.abs(values[~apart & (values != 0)])
    if not apart.any() or not len(rest):
        return explained
    gaps = _beyond(np.abs(values[apart]), rest)
    for column in table:
        others = column.values[~apart & (column.values > 0)]
        if column.attribute.kind == "quantity" and len(others):
            extreme = (gaps > 0) & (_beyond(column.values[apart], others) >= _SHARE_OF_GAP * gaps)
            if extreme.any() and abs(rank_correlation(column.values[~apart], values[~apart])) >= _CORRELATED:
                explained[apart] |= extreme
    return explained


def _beyond(values: Floats, others: Floats) -> Floats:
    """Return the logarithm of the factor by which positive values lie outside the range of others."""
    logs = np.log(np.where(values > 0, values, np.nan))
    beyond: Floats = np.nan_to_num(np.maximum(logs - np.log(others.max()), np.log(others.min()) - logs))
    return beyond
