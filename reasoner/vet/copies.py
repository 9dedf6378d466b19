"""Finding rows that record one case more than once, by record linkage.

Two rows that agree in a value give evidence of being one case: the surprise of that agreement, which is greater the
rarer the value (Fellegi and Sunter, 1969). Only rows that sorting brings near each other are compared.
"""

from dataclasses import dataclass
from math import inf, log
from typing import Self

import numpy as np
import pandas as pd
import scipy
from scipy.sparse import coo_array

from likewise.kb.table import Floats, Ints, Mask, Table

# Agreement singles out a case if its surprise passes the logarithm of the number of cases by this much: for rows
# that are alike in everything, and for rows whose values of the quantity only lie near each other.
_REPEAT_MARGIN, _RELISTING_MARGIN = 2.0, 1.0
# More rows than this that are alike in everything are many cases of one kind.
_MOST_REPEATS = 12
# Each row is compared with so many that follow it.
_WINDOW = 6
# Chance is measured on at most so many pairs, and its tail is fitted to the highest so many.
_CHANCE_PAIRS, _TAIL_PAIRS = 100_000, 20
# The share of the pairs taken for copies that may agree by chance.
_FALSE_DISCOVERIES = 0.05
# So many sure pairs show what a key is: the attributes in which this share of them agree.
_PAIRS_FOR_A_KEY, _NEARLY_ALL = 5, 0.95
# A relisting differs in one attribute; in two if there are so many; and in one more for each so many.
_WIDE, _ATTRIBUTES_A_DIFFERENCE = 4, 15
# Its value is within this ratio of the other's, in logarithms, and within this share of the interquartile range.
_NEAR_RATIO, _NEAR_SPREAD = 0.07, 0.2
# Unless twins with near values are this many times those up to three times as far apart, they are variants of one
# thing, such as a mix that was tested at two ages.
_PILED_UP = 2.0
# A case is listed at most so many times. Values that this share of the cases lie as near to are no sign of one case.
_LONGEST_CHAIN, _COMMON = 6, 0.25
# At most this share of the twins with near values may be the work of chance.
_LUCKY_TWINS = 0.25
# What links more than this share of the cases is a family of them, and no one case.
_GREATEST_SHARE = 0.34


@dataclass(frozen=True, eq=False)
class Records:
    """Rows as record linkage sees them.

    Parameters
    ----------
    codes : list of arrays
        For each attribute, the most distinctive first, a number that is equal where the values are.
    surprises : list of arrays
        For each attribute, the surprise of sharing each code.
    """

    codes: list[Ints]
    surprises: list[Floats]
    values: Floats

    @classmethod
    def of(cls, table: Table, values: Floats) -> Self:
        # Attributes in which no two rows agree are many in a large table of measurements, and all get one coding.
        lone = np.arange(table.size), np.zeros(table.size)
        coded = [_coded(c.values) if (~(np.diff(np.sort(c.values)) > 0)).any() else lone for c in table]
        coded.sort(key=lambda pair: -len(pair[1]))
        return cls([codes for codes, _ in coded], [surprises for _, surprises in coded], values)

    def agreement(self, one: Ints, other: Ints) -> tuple[Floats, Ints]:
        """Return the surprise of what pairs of rows agree in, and in how many attributes they differ."""
        surprise, differing = np.zeros(len(one)), np.zeros(len(one), np.intp)
        for codes, surprises in zip(self.codes, self.surprises, strict=True):
            same = (own := codes[one]) == codes[other]
            surprise += same * surprises[own]
            differing += ~same
        return surprise, differing

    def keys(self, attributes: slice) -> Ints:
        """Return a number that is equal for rows that agree in these attributes."""
        keys = np.zeros(len(self.values), np.intp)
        for codes in self.codes[attributes]:
            keys = (keys ^ (keys >> 29)) * 0x5851F42D4C957F2D + codes
        return keys


def _coded(values: Floats) -> tuple[Ints, Floats]:
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    return codes, np.log(len(values) / np.maximum(1, np.bincount(codes) - 1))


def originals(records: Records) -> Ints:
    """Return for each row the first that it repeats exactly, unless chance explains that; or else itself."""
    everyone, (value_codes, value_surprises) = np.arange(len(records.values)), _coded(records.values)
    twins, ranks = pd.factorize(records.keys(slice(None)))[0], np.unique(records.values, return_inverse=True)[1]
    places, firsts, kinds, sizes = np.unique(
        twins * (len(ranks) + 1) + ranks, return_index=True, return_inverse=True, return_counts=True
    )
    # By chance, twins have neighbouring values about twice as often as they have the same one.
    if (sizes * (sizes - 1)).sum() / 2 < _PILED_UP * (sizes[:-1] * sizes[1:])[np.diff(places) == 1].sum():
        return everyone
    rows = np.flatnonzero((firsts[kinds] != everyone) & (sizes[kinds] <= _MOST_REPEATS))
    surprise, differing = records.agreement(rows, firsts[kinds[rows]])
    sure = rows[(surprise + value_surprises[value_codes[rows]] > log(len(kinds)) + _REPEAT_MARGIN) & (differing == 0)]
    everyone[sure] = firsts[kinds[sure]]
    return everyone


def near_copies(records: Records) -> Ints:
    """Return for each row the first of the rows that record the same case."""
    count = len(records.values)
    pairs = np.hstack([_sharing_a_value(records), _relisted(records)])
    groups = _linked(pairs, count)
    sizes = np.bincount(groups)[groups]
    return np.where(sizes > _GREATEST_SHARE * count, np.arange(count), groups)


def _linked(pairs: Ints, count: int) -> Ints:
    """Return for each of so many rows the first that a chain of `pairs` links it to."""
    if not pairs.size:
        return np.arange(count)
    links = coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), shape=(count, count))
    labels = scipy.sparse.csgraph.connected_components(links)[1]
    return np.unique(labels, return_index=True)[1][labels]


def sharing_any(*groupings: Ints | Floats) -> Ints:
    """Return for each row the first that it is joined to, by way of sharing a value in any of the `groupings`."""
    everyone, pairs = np.arange(len(groupings[0])), []
    for keys in groupings:
        _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
        pairs.append([everyone, firsts[inverse]])
    return _linked(np.hstack(pairs), len(everyone))


def _neighbours(order: Ints, keys: Ints | Floats, same: bool) -> Ints:
    """Pair each row of `order` with those of the next few whose keys are the same, or with those whose keys differ."""
    ordered = keys[order]
    found = ((step, np.flatnonzero((ordered[:-step] == ordered[step:]) == same)) for step in range(1, _WINDOW + 1))
    return np.hstack([[order[at], order[at + step]] for step, at in found])


def _distinct(pairs: Ints, count: int) -> Ints:
    """Return where each pair of so many rows first stands, in the order of their rows."""
    return np.unique(pairs[0] * count + pairs[1], return_index=True)[1]


def _sharing_a_value(records: Records) -> Ints:
    """Find pairs with one value that agree in more than pairs with neighbouring values do, as the rows of a sale do."""
    _, blocks, sizes = np.unique(records.values, return_inverse=True, return_counts=True)
    if len(sizes) in (1, len(blocks)):
        return np.zeros((2, 0), np.intp)
    # Two orders, lest the one attribute in which a copy differs be the one that would have brought it near.
    orders = [np.lexsort((records.keys(part), blocks)) for part in (slice(0, 1), slice(1, 3))]
    pairs = np.sort(np.hstack([_neighbours(order, blocks, True) for order in orders]), axis=0)
    pairs = pairs[:, _distinct(pairs, len(blocks))]
    unrelated = _neighbours(np.argsort(blocks, kind="stable"), blocks, False)
    by_chance = np.sort(records.agreement(*unrelated[:, :: 1 + unrelated.shape[1] // _CHANCE_PAIRS])[0])
    # How many of a row's fellows in value would agree as well by chance.
    expected = _tail(by_chance, records.agreement(*pairs)[0]) * (sizes[blocks[pairs[0]]] - 1)
    ordered, tried = np.sort(expected), sizes[sizes > 1].sum() / 2
    found = np.minimum(tried, np.arange(1, len(ordered) + 1))
    sure = expected <= ordered[ordered * tried <= _FALSE_DISCOVERIES * found].max(initial=-1)
    return pairs[:, sure | _sharing_the_key(records, pairs, sure, sizes[blocks[pairs[0]]])]


def _sharing_the_key(records: Records, pairs: Ints, sure: Mask, fellows: Ints) -> Mask:
    """What nearly all `sure` pairs agree in, such as a day and a town, is the key of a case. Mark those with one key.

    `fellows` says how many rows have each pair's value.
    """
    if sure.sum() < _PAIRS_FOR_A_KEY:
        return sure
    key = [at for at, codes in enumerate(records.codes) if np.equal(*codes[pairs[:, sure]]).mean() >= _NEARLY_ALL]
    keyed = Records([records.codes[at] for at in key], [records.surprises[at] for at in key], records.values)
    surprise, differing = keyed.agreement(*pairs)
    sharing: Mask = (differing == 0) & (surprise > np.log(fellows) + _REPEAT_MARGIN)
    return sharing


def _tail(ordered: Floats, scores: Floats) -> Floats:
    """Return the share of an ordered sample that reaches each score. Past its end the share falls exponentially."""
    reaching = len(ordered) - np.searchsorted(ordered, scores - 1e-9)
    top = ordered[-_TAIL_PAIRS:]
    shares: Floats = (reaching + np.exp(-np.maximum(0, scores - top[-1]) / max(1, top.mean() - top[0]))) / len(ordered)
    return shares


def _twins(records: Records) -> tuple[Ints, Floats, Ints]:
    """Find pairs that agree in enough to single out a case, the most surprising first, each with its differences."""
    # Rows that differ in two attributes or fewer agree in all of one of three parts.
    parts = [records.keys(slice(start, None, 3)) for start in range(min(3, len(records.codes)))]
    recurring = (keys for keys in parts if not pd.Index(keys).is_unique)
    found = [_neighbours(np.lexsort((records.values, keys)), keys, True) for keys in recurring]
    pairs = np.hstack([np.zeros((2, 0), np.intp), *found])
    surprise, differing = records.agreement(*pairs)
    singling = surprise > log(len(records.values)) + _RELISTING_MARGIN
    kept = np.flatnonzero(singling)[_distinct(pairs[:, singling], len(records.values))]
    kept = kept[np.argsort(-surprise[kept], kind="stable")]
    return pairs[:, kept], surprise[kept], differing[kept]


def _relisted(records: Records) -> Ints:
    """Find relistings. Those with the fewest differences are judged by themselves too, lest variants drown them."""
    (pairs, surprise, differing), width = _twins(records), len(records.codes)
    fewest = 1 + width // _ATTRIBUTES_A_DIFFERENCE
    alike = (differing <= most for most in {fewest, fewest + (width >= _WIDE)})
    return np.hstack([_with_near_values(pairs[:, each], surprise[each], records.values) for each in alike])


def _with_near_values(pairs: Ints, surprise: Floats, values: Floats) -> Ints:
    """Keep the twins whose values are near each other, if there are more of them than chance would make."""
    count = len(values)
    sizes, most = (np.log(values), _NEAR_RATIO) if values.min() > 0 else (values, inf)
    tolerance = min(most, _NEAR_SPREAD * np.subtract(*np.quantile(sizes, [0.75, 0.25])))
    ordered, own, apart = np.sort(sizes), sizes[pairs[0]], np.abs(sizes[pairs[0]] - sizes[pairs[1]])
    as_near = np.searchsorted(ordered, own + tolerance, side="right") - np.searchsorted(ordered, own - tolerance)
    near = (apart <= tolerance) & (as_near <= _LONGEST_CHAIN + _COMMON * count)
    if near.sum() < _PILED_UP * ((tolerance < apart) & (apart <= 3 * tolerance)).sum():
        return pairs[:, :0]
    # Of the twins that chance makes, those that are not seen to have distant values must be among the near ones.
    by_chance = count**2 * np.exp(-surprise)
    luck = by_chance + 2 * np.sqrt(by_chance) - np.cumsum(~near)
    sure = surprise >= surprise[luck <= _LUCKY_TWINS * np.cumsum(near)].min(initial=inf)
    return _unchained(pairs[:, near & sure], count)


def _unchained(pairs: Ints, count: int) -> Ints:
    """Where twins mostly chain on to further twins, as the models of a price list do, they are variants."""
    groups = _linked(pairs, count)
    short: Mask = np.bincount(groups)[groups] <= _LONGEST_CHAIN
    return pairs[:, short[pairs[0]] & (2 * short[np.unique(pairs)].sum() > len(np.unique(pairs)))]
