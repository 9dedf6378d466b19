"""Estimating many flat cases at once, without Prolog. The result is what Prolog's ranking gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from likewise.kb.table import Floats, Ints, Mask, Table
from likewise.reasoner.parallel.workers import Progress, run, unreported
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.retrieve.index import Ranking
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.reuse.blending import Blended
from likewise.reasoner.reuse.calibration import require_level
from likewise.reasoner.reuse.track_record import TrackRecord

Shared = TypeVar("Shared")

# How many of its analogs a batch names for each target.
LEADING = 3


class Weighed(NamedTuple):
    """Each target's analogs, their blend, the error to expect of it, whether they are far, and what to beware of."""

    ranking: Ranking
    blended: Blended
    expected_errors: Floats
    far: Mask
    cautions: Sequence[tuple[Term, ...]]


def as_array(cautions: Sequence[tuple[Term, ...]]) -> NDArray[np.object_]:
    return np.fromiter(cautions, object, len(cautions))


class Predictions(NamedTuple):
    """The estimates of a batch, one row for each target.

    `leading` holds the rows of its best analogs, or -1; `nearest`, the known value of the best by attributes, or NaN.
    """

    value: Floats
    low: Floats
    high: Floats
    named_weight: Floats
    leading: Ints
    nearest: Floats
    far: Mask
    cautions: NDArray[np.object_]

    @classmethod
    def joined(cls, parts: "list[Predictions]") -> "Predictions":
        return cls(*(np.concatenate(each) for each in zip(*parts, strict=True)))

    @classmethod
    def of(
        cls, record: TrackRecord, weighed: Weighed, level: float, lenders: KnownCases | None = None
    ) -> "Predictions":
        """The analogs are among the `lenders`, or else among the record's own cases."""
        (ranking, blended, expected_errors, far, cautions), known = weighed, lenders or record.known
        low, high = record.ranges(blended.value, expected_errors, ranking.alone, level)
        leading = np.full((len(low), LEADING), -1)
        best = np.where(np.isfinite(ranking.costs), known.rows[ranking.rows], -1)[:, :LEADING]
        leading[:, : best.shape[1]] = best
        value, named = known.scale.back(blended.value), blended.weights.sum(axis=1)
        return cls(value, low, high, named, leading, ranking.nearest(known.values), far, as_array(cautions))


@dataclass(frozen=True, slots=True, eq=False)
class Batch:
    """Cases to estimate. `rows` gives their rows in the library, or -1 for a new case."""

    targets: Table
    rows: Ints
    level: float = 0.9
    scheduler: str | None = None
    progress: Progress = unreported

    def __post_init__(self) -> None:
        require_level(self.level)

    @classmethod
    def of_new(cls, targets: Table, level: float = 0.9, scheduler: str | None = None) -> Self:
        return cls(targets, np.full(targets.size, -1), level, scheduler)

    def take(self, positions: Ints) -> Self:
        return replace(self, targets=self.targets.take(positions), rows=self.rows[positions])

    def in_chunks(self, work: "Callable[[Shared, Batch], Predictions]", shared: Shared, step: int) -> Predictions:
        """Call `work` on `step` cases at a time, here or on the scheduler."""
        plain, positions = Batch(self.targets, self.rows, self.level), np.arange(len(self.rows))
        chunks = [plain.take(positions[at : at + step]) for at in range(0, max(1, len(positions)), step)]
        return Predictions.joined(list(self.progress(run(work, shared, chunks, self.scheduler), len(chunks))))
