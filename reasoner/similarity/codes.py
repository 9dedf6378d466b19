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
    # Names that differ, and anything unknown, are as far apart as levels can be.
    unlike = (steps > 0) & ~ordered | (targets == UNKNOWN) | (analogs == UNKNOWN)
    np.maximum(steps, unlike * np.int16(TOP_LEVEL), out=steps)
    credits: Floats = _CREDITS.take(steps, mode="clip")
    return credits


_CREDITS: Floats = 1 - (np.arange(TOP_LEVEL + 1) / TOP_LEVEL) ** DEGREE
