"""What a proof holds beside the calculation: its setting, its track record, and what a theory adds."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from likewise.kb.table import Floats
from likewise.reasoner.similarity.partition import Landmark, Partition


class Distribution(NamedTuple):
    """The known values among which an estimate lies, with their levels and landmarks."""

    values: Floats
    partition: Partition
    landmarks: tuple[Landmark, ...] = ()


class Accuracy(NamedTuple):
    """Mean absolute errors on known cases that were held out: the method's, and that of guessing the median."""

    cases: int
    error: float
    median_error: float

    @classmethod
    def of(cls, estimates: Floats, truths: Floats) -> "Accuracy":
        return cls(len(truths), *(float(np.abs(each - truths).mean()) for each in (estimates, np.median(truths))))

    def times(self, factor: float) -> "Accuracy":
        return Accuracy(self.cases, factor * self.error, factor * self.median_error)


class ErrorShape(Protocol):
    """How held-out errors were spread."""

    def multiple(self, level: float) -> float:
        """Return how many expected errors cover a share `level` of the cases."""


class Finding(NamedTuple):
    """What a theory adds to an estimate: a few sentences, and the figures in them."""

    topic: str
    text: str
    figures: Mapping[str, Any]


class NamedOverride(NamedTuple):
    """An expert's override that bears on an estimate: the name by which it is withdrawn, and what it states.

    If it sets a point of a curve, `curve` is the key of that curve's attribute.
    """

    name: str
    iri: str
    text: str
    curve: str | None = None


class Filled(NamedTuple):
    """One estimate of a batch, which has no proof: only its row, range, leading analogs and warnings."""

    row: int
    value: float
    low: float
    high: float
    leading: list[str]
    warnings: tuple[str, ...] = ()
