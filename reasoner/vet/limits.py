"""What values a quantity can take: the limits of shares and flags, and whether it is a count."""

import re
from math import inf

import numpy as np

from likewise.kb.names import words_in
from likewise.kb.table import Attribute, Column, Floats

_SHARE = re.compile(r"\b(share|proportion|fraction|probability|percent(age|ile)?|pct)\b|%")
_RATE = re.compile(r"\b(rate|accuracy|yield|efficiency|occupancy|coverage)\b")
_CHANGE = re.compile(r"\b(change|growth|increase|return|markup|per share|price)\b")
# So many cases at exactly 1 or 100, and none above, show a ceiling.
_AT_THE_CEILING = 3
# Above this, a whole number is an amount that happens to be rounded, and no count or year.
_GREATEST_COUNT = 10_000


def natural_limits(attribute: Attribute, values: Floats) -> tuple[float, float]:
    """Return the least and greatest value that a quantity with these known values can have."""
    if attribute.kind == "date" or not len(values) or values.min() < 0:
        return -inf, inf
    words, top = words_in(attribute.name), float(values.max())
    share = (attribute.unit == "%" or _SHARE.search(words)) and not _CHANGE.search(words)
    share = share or (_RATE.search(words) and 0.5 < top <= 1)
    for whole in (100.0,) if attribute.unit == "%" else (1.0, 100.0):
        reached = top == whole and ((values == whole).sum() >= _AT_THE_CEILING or np.isin(values, (0, 1)).all())
        if top <= whole and (share or reached):
            return 0.0, whole
    return 0.0, inf


def is_whole(quantity: Column) -> bool:
    """Whether all of a quantity's known values are whole numbers."""
    return quantity.attribute.kind == "quantity" and bool((quantity.values[quantity.known] % 1 == 0).all())


def is_count(quantity: Column) -> bool:
    """Whether a quantity goes in steps of one, as flags, counts and years do."""
    distinct = np.unique(quantity.values[quantity.known])
    small = np.abs(distinct).max(initial=0) < _GREATEST_COUNT
    return is_whole(quantity) and bool(small) and np.gcd.reduce(np.diff(distinct).astype(np.intp)) == 1
