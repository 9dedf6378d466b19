"""The codes that stand for values when cases are matched, and how well two of them match."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from likewise.kb.table import Floats
from likewise.reasoner.prolog.constants import DEGREE, TOP_LEVEL

Codes: TypeAlias = NDArray[np.int16]

UNKNOWN = -1


def credit(targets: Codes, analogs: Codes, ordered: NDArray[np.bool_]) -> Floats:
    """Return how well symbols match, from 0 to 1, along a last axis of attributes.

    This is `credit/3` of local_scores.pl, for many cases at once.
    """
    steps = np.abs(targets - analogs)
    by_degree = _CREDITS[np.where(ordered, np.minimum(steps, TOP_LEVEL), np.where(steps == 0, 0, TOP_LEVEL))]
    return np.where((targets == UNKNOWN) | (analogs == UNKNOWN), 0.0, by_degree)


_CREDITS: Floats = 1 - (np.arange(TOP_LEVEL + 1) / TOP_LEVEL) ** DEGREE
