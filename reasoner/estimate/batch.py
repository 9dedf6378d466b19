"""Estimating many flat cases at once, without Prolog. The result is what Prolog's ranking gives."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeVar

import numpy as np

from likewise.kb.table import Floats, Ints, Mask, Table
from likewise.reasoner.estimate.blend import Blend, blend
from likewise.reasoner.estimate.interval import require_level
from likewise.reasoner.estimate.retrieve import Ranking, survivors_for
from likewise.reasoner.learn.lenders import Lenders
from likewise.reasoner.learn.model import Model
from likewise.reasoner.learn.symbols import UNKNOWN, Codes, Levels
from likewise.reasoner.workers import Progress, one_blas_thread, run, unreported

Shared = TypeVar("Shared")

_CHUNK_CELLS = 3_200_000
LEADING = 3


class Predictions(NamedTuple):
    """One row for each target.

    `leading` holds the rows of its best analogs, or -1; `nearest`, the known value of the best by attributes, or NaN.
    """

    value: Floats
    low: Floats
    high: Floats
    named_weight: Floats
    leading: Ints
    nearest: Floats

    @classmethod
    def joined(cls, parts: "list[Predictions]") -> "Predictions":
        return cls(*(np.concatenate(each) for each in zip(*parts, strict=True)))

    @classmethod
    def of(cls, lenders: Lenders, weighed: "Weighed", level: float) -> "Predictions":
        ranking, blended, expected_errors = weighed
        low, high = range_around(lenders, blended.value, expected_errors, ranking.alone, level)
        leading = np.full((len(low), LEADING), -1)
        best = np.where(np.isfinite(ranking.mismatch), lenders.rows[ranking.rows], -1)[:, :LEADING]
        leading[:, : best.shape[1]] = best
        nearest = ranking.nearest(lenders.values)
        return cls(lenders.scale.back(blended.value), low, high, 1 - blended.weights[:, -1], leading, nearest)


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


def predict(model: Model, batch: Batch) -> Predictions:
    return batch.in_chunks(_predict, model, max(100, _CHUNK_CELLS // (model.analogs * max(20, len(model.symbols)))))


class Weighed(NamedTuple):
    ranking: Ranking
    blended: Blend
    expected_errors: Floats


def weigh(model: Model, targets: Table) -> Weighed:
    """Choose, adjust and blend each target's analogs."""
    codes = model.codes(targets)
    ranking = model.index.ranking(codes, survivors_for(model.analogs), model.analogs)
    blended = blend_ranking(model, model.curves.fitted(targets), ranking)
    return Weighed(ranking, blended, model.calibration.expected_errors(blended, doubt(model, targets, codes)))


@one_blas_thread()
def _predict(model: Model, batch: Batch) -> Predictions:
    return Predictions.of(model, weigh(model, batch.targets.like(model.cases)), batch.level)


def blend_ranking(model: Model, fitted: Floats, ranking: Ranking) -> Blend:
    """Blend the ranked lenders for targets whose curves give `fitted`."""
    values, gaps = model.scale.forward(model.values[ranking.rows]), fitted[:, None] - model.fitted[ranking.rows]
    return blend(model.blending, model.scale.floor, values, gaps, fitted, ranking.mismatch)


def doubt(model: Model, targets: Table, codes: Codes) -> Floats:
    """Return the variance that comes of attributes that are unknown, or beyond the known range."""
    unknown = (codes == UNKNOWN).astype(float)
    variance: Floats = np.maximum(0, np.einsum("na,na->n", unknown @ model.doubts, unknown))
    for at, (symbols, column) in enumerate(zip(model.symbols, targets, strict=True)):
        if isinstance(symbols, Levels):
            (low, high), values = symbols.warp(model.ranges[at]), symbols.warp(column.values)
            beyond = np.nan_to_num(np.maximum(low - values, values - high) / (high - low)).clip(0, 3)
            variance += model.doubts[at, at] * (3 * beyond) ** 2
    return variance


def range_around(
    model: Lenders, centre: Floats, expected_errors: Floats, alone: Mask, level: float
) -> tuple[Floats, Floats]:
    """Turn expected errors on the working scale into bounds. `alone` marks targets that have no analog."""
    reach = model.calibration.multiple(level) * expected_errors
    value, least = model.scale.back(centre), 0 if np.isfinite(model.scale.floor) else -np.inf
    low, high = np.maximum(model.scale.back(centre - reach), least), model.scale.back(centre + reach)
    # With no analog, the known values themselves are the only honest range.
    if alone.any():
        lowest = np.quantile(model.values, (1 - level) / 2, method="lower")
        highest = np.quantile(model.values, (1 + level) / 2, method="higher")
        low, high = np.where(alone, np.minimum(lowest, value), low), np.where(alone, np.maximum(highest, value), high)
    return low, high
