"""All that is needed to estimate one quantity: frozen, picklable and free of the store."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.kb.table import Attribute, Floats, Ints, Table
from likewise.reasoner.estimate.blend import Blending
from likewise.reasoner.estimate.interval import Accuracy, Calibration
from likewise.reasoner.estimate.retrieve import Index
from likewise.reasoner.learn.curves import Curves
from likewise.reasoner.learn.partitions import Partition, k_means
from likewise.reasoner.learn.qprops import Direction
from likewise.reasoner.learn.scale import Scale
from likewise.reasoner.learn.symbols import Codes, Symbols


class Tried(NamedTuple):
    """The last lenders' held-out estimates on the working scale, and the errors expected of them."""

    value: Floats
    expected_errors: Floats


@dataclass(frozen=True, eq=False)
class Model:
    """The cases that may lend their value, and what was learned from them.

    Parameters
    ----------
    rows : array
        Each lender's row in the table that was learned from. `cases`, `values` and
        `fitted` are in this order, which also breaks ties.
    fitted : array
        What the curves give for each lender, on the working scale.
    doubts : array
        The covariance of the attributes' effects: what is lost when they are unknown.
    set_aside : int
        How many known values the scale cannot hold.
    """

    quantity: Attribute
    scale: Scale
    rows: Ints
    cases: Table
    values: Floats
    symbols: tuple[Symbols, ...]
    index: Index
    curves: Curves
    fitted: Floats
    directions: tuple[Direction, ...]
    doubts: Floats
    blending: Blending
    calibration: Calibration
    analogs: int
    set_aside: int = 0
    held_out: Tried = field(default_factory=lambda: Tried(np.zeros(0), np.zeros(0)))

    @cached_property
    def ranges(self) -> Floats:
        """The least and greatest known value of each attribute."""
        return np.array([(np.nanmin(c.values), np.nanmax(c.values)) for c in self.cases]).reshape(-1, 2)

    @cached_property
    def accuracy(self) -> Accuracy:
        return Accuracy.of(self.scale.back(self.held_out.value), self.values[-len(self.held_out.value) :])

    @cached_property
    def partition(self) -> Partition:
        return Partition.of(self.values, k_means)

    def codes(self, targets: Table) -> Codes:
        return encoded(self.symbols, targets)


def encoded(symbols: tuple[Symbols, ...], table: Table) -> Codes:
    """Return a case-by-attribute matrix of symbols."""
    codes = np.empty((table.size, len(symbols)), np.int16)
    for at, (each, column) in enumerate(zip(symbols, table, strict=True)):
        codes[:, at] = each.codes(column)
    return codes
