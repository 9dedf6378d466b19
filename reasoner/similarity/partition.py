"""The cuts that CARVE makes in a quantity: Low, Medium and High, and landmarks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from likewise.kb.errors import LikewiseError
from likewise.kb.table import Floats, Ints
from likewise.ontologies.vocabulary import LEVELS

Partitioner: TypeAlias = Callable[[Floats], Sequence[float]]


@dataclass(frozen=True, slots=True)
class Partition:
    """One quantity's range, cut into Low, Medium and High; with one cut there is no Medium.

    A cut belongs to the level above it. Those that an expert set are also `overruled`.

    >>> heights = Partition((1.95, 2.08))
    >>> [heights.levels[at] for at in heights.positions(np.array([1.8, 1.95, 2.08]))]
    ['Low', 'Medium', 'High']
    """

    cuts: tuple[float, ...]
    stated_names: tuple[str, ...] = ()
    overruled: tuple[float, ...] = ()

    @classmethod
    def of(cls, values: Floats, partitioner: Partitioner) -> Self:
        """Cut the known `values`. A cut that would leave a level empty is dropped."""
        known = np.sort(values[~np.isnan(values)])
        if not len(known) or known[0] == known[-1]:
            return cls(())
        cuts = sorted(map(float, partitioner(known)))
        if len(cuts) > 2:
            raise LikewiseError(f"The partitioner gave {len(cuts)} cuts. Low, Medium and High need two.")
        useful = {int(np.searchsorted(known, cut)): cut for cut in cuts}
        return cls(tuple(cut for below, cut in useful.items() if 0 < below < len(known)))

    @property
    def levels(self) -> tuple[str, ...]:
        return ((), LEVELS[::2], LEVELS)[len(self.cuts)]

    @property
    def names(self) -> tuple[str, ...]:
        """What the levels are called."""
        return self.stated_names[: len(self.levels)] or self.levels

    def positions(self, values: Floats) -> Ints:
        return np.searchsorted(self.cuts, values, side="right")


@dataclass(frozen=True, slots=True)
class Landmark:
    """A gap in a quantity's values where cases change in kind, from `below` to `above`."""

    low: float
    high: float
    below: str
    above: str
    stated: bool = False

    @property
    def value(self) -> float:
        return self.high if self.stated else (self.low + self.high) / 2
