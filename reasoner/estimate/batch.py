"""Estimating many flat cases at once, without Prolog. The result is what Prolog's ranking gives."""

from typing import NamedTuple

import numpy as np

from likewise.kb.table import Floats, Ints, Mask, Table
from likewise.reasoner.estimate.blend import Blend, blend
from likewise.reasoner.estimate.interval import require_level
from likewise.reasoner.estimate.retrieve import Ranking, survivors_for
from likewise.reasoner.learn.model import Model
from likewise.reasoner.learn.symbols import UNKNOWN, Codes, Levels
from likewise.reasoner.workers import Progress, one_blas_thread, run, unreported

_CHUNK_CELLS = 3_200_000
LEADING = 3


class Predictions(NamedTuple):
    """One row for each target. `leading` holds the rows of its best analogs, or -1."""

    value: Floats
    low: Floats
    high: Floats
    named_weight: Floats
    leading: Ints

    @classmethod
    def joined(cls, parts: "list[Predictions]") -> "Predictions":
        return cls(*(np.concatenate(each) for each in zip(*parts, strict=True)))


def predict(
    model: Model, targets: Table, level: float = 0.9, scheduler: str | None = None, progress: Progress = unreported
) -> Predictions:
    require_level(level)
    targets, step = targets.like(model.cases), max(100, _CHUNK_CELLS // (model.analogs * max(20, len(model.symbols))))
    chunks = [targets.take(np.arange(at, min(at + step, targets.size))) for at in range(0, max(1, targets.size), step)]
    return Predictions.joined(list(progress(run(_predict, (model, level), chunks, scheduler), len(chunks))))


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
def _predict(shared: tuple[Model, float], targets: Table) -> Predictions:
    model, level = shared
    ranking, blended, expected_errors = weigh(model, targets)
    low, high = range_around(
        model, blended.value, model.calibration.multiple(level) * expected_errors, ranking.alone, level
    )
    leading = np.where(np.isfinite(ranking.mismatch), model.rows[ranking.rows], -1)[:, :LEADING]
    return Predictions(model.scale.back(blended.value), low, high, 1 - blended.weights[:, -1], leading)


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


def range_around(model: Model, centre: Floats, reach: Floats, alone: Mask, level: float) -> tuple[Floats, Floats]:
    """Turn a reach on the working scale into bounds. `alone` marks targets that have no analog."""
    value, least = model.scale.back(centre), 0 if np.isfinite(model.scale.floor) else -np.inf
    low, high = np.maximum(model.scale.back(centre - reach), least), model.scale.back(centre + reach)
    # With no analog, the known values themselves are the only honest range.
    if alone.any():
        lowest = np.quantile(model.values, (1 - level) / 2, method="lower")
        highest = np.quantile(model.values, (1 + level) / 2, method="higher")
        low, high = np.where(alone, np.minimum(lowest, value), low), np.where(alone, np.maximum(highest, value), high)
    return low, high
