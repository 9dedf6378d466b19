"""The cases that may lend their value, as every strategy holds them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from likewise.kb.names import folded
from likewise.kb.table import Attribute, Floats, Ints, Table
from likewise.reasoner.estimate.blend import Blend
from likewise.reasoner.estimate.interval import Accuracy, Calibration
from likewise.reasoner.learn.partitions import Partition, k_means
from likewise.reasoner.learn.scale import Scale


class Tried(NamedTuple):
    """The last lenders' held-out estimates on the working scale, and the errors expected of them."""

    value: Floats
    expected_errors: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Lenders(ABC):
    """Known cases, and how far estimates from them have erred.

    Parameters
    ----------
    rows : array
        Each lender's row in the library. `cases` and `values` are in this order, which also breaks ties.
    set_aside : int
        How many known values the scale cannot hold.
    """

    quantity: Attribute
    scale: Scale
    rows: Ints
    cases: Table
    values: Floats
    calibration: Calibration = field(default_factory=Calibration)
    held_out: Tried = field(default_factory=lambda: Tried(np.zeros(0), np.zeros(0)))
    set_aside: int = 0

    @abstractmethod
    def mismatches(self, target: Table, at: int) -> Floats:
        """Return what each attribute adds to one lender's mismatch with a target."""

    def calibrated(self, blended: Blend, doubts: Floats) -> Self:
        """Return these lenders with ranges set by `blended`, the held-out estimates of the last of them."""
        truths = self.scale.forward(self.values[-len(blended.value) :])
        calibration = Calibration.of(blended, doubts, np.abs(blended.value - truths))
        tried = Tried(blended.value, calibration.expected_errors(blended, doubts))
        return replace(self, calibration=calibration, held_out=tried)

    @cached_property
    def ranges(self) -> Floats:
        """The least and greatest known value of each attribute."""
        return np.array([(np.nanmin(c.values), np.nanmax(c.values)) for c in self.cases]).reshape(-1, 2)

    @cached_property
    def categories(self) -> dict[str, list[str]]:
        """The folded values of each attribute whose values recur."""
        used = {c: np.unique(c.values[c.known]) for c in self.cases if c.attribute.kind in ("category", "link")}
        return {
            column.attribute.iri: [folded(column.labels[int(at)]) for at in codes]
            for column, codes in used.items()
            if 2 * len(codes) <= max(20, self.cases.size)
        }

    @cached_property
    def accuracy(self) -> Accuracy:
        return Accuracy.of(self.scale.back(self.held_out.value), self.values[-len(self.held_out.value) :])

    @cached_property
    def partition(self) -> Partition:
        return Partition.of(self.values, k_means)
