"""Whether a case that a user described is a case that a source recorded. A description is seldom exact."""

import numpy as np

from likewise.kb.table import Column

# A described number may be off by this share of the range of its column's middle half, and a date by so many years.
_SHARE_OF_SPREAD, _YEARS = 0.25, 45 / 365


def leeway(column: Column) -> float:
    """Return how far a described number or date may be from the recorded one, and still be about right."""
    if column.attribute.kind == "date":
        return _YEARS
    if not column.attribute.numeric or column.attribute.order or not column.known.any():
        return 0.0
    low, high = np.percentile(values := column.values[column.known], [25, 75])
    return _SHARE_OF_SPREAD * float(high - low or values.std())


def is_plainly_another(differing: int, compared: int) -> bool:
    """Whether two cases are two, given how many of the values that both have are not even about the same."""
    return differing >= 2 and 2 * differing > compared
