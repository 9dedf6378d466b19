"""The geometry of the report's pictures, which templates draw as SVG."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from likewise.kb.display import decimals_for, shown
from likewise.kb.table import Attribute, Floats
from likewise.reasoner.proof.findings import Distribution
from likewise.reasoner.similarity.warp import skewness

_BINS = 48


@dataclass(frozen=True, slots=True)
class Axis:
    """A plot's axis. Places values from 0 to 100, by ratio where they have a long tail."""

    low: float
    high: float
    log: bool

    @classmethod
    def over(cls, values: Floats, *also: float) -> Self:
        ends = [*np.quantile(values, [0.002, 0.998]).tolist(), *also]
        log = min(ends) > 0 and skewness(values) > 1
        low, high = np.log([min(ends), max(ends)]) if log else (min(ends), max(ends))
        margin = (high - low) / 40 or abs(high) / 10 or 1
        return cls(float(low - margin), float(high + margin), log)

    def __call__(self, values: Any) -> Any:
        warped = np.log(np.maximum(values, 1e-300)) if self.log else np.asarray(values)
        return np.round(100 * (warped - self.low) / (self.high - self.low), 2).clip(0, 100)

    def ticks(self, attribute: Attribute, most: int = 6) -> list[tuple[float, str]]:
        low, high = np.exp([self.low, self.high]) if self.log else (self.low, self.high)
        if attribute.order:
            marks = np.arange(len(attribute.order))[:: 1 + len(attribute.order) // most].astype(float)
        elif self.log and high > 8 * low:
            marks = np.outer(
                10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high)), [1, 2, 5] if high < 300 * low else [1]
            ).ravel()
        else:
            power = 10 ** np.floor(np.log10((high - low) / most))
            step = next(each * power for each in (1, 2, 5, 10) if (high - low) / (each * power) <= most)
            marks = np.arange(np.ceil(low / step), high / step) * step
        marks = marks[np.abs(self(marks) - 50) < np.where(np.abs(marks) < 100, 49, 46)]
        return [
            (
                float(self(mark)),
                attribute.order[int(mark)]
                if attribute.order
                else shown(attribute, mark, decimals_for(min(high - low, abs(mark) or 1)), unit=False),
            )
            for mark in marks[:: 1 + len(marks) // (most + 1)].tolist()
        ]


def distribution(attribute: Attribute, known: Distribution, *also: float) -> dict[str, Any]:
    """Lay out the known values with their levels and landmarks, on an axis that also holds some others."""
    axis = Axis.over(known.values, *also)
    bins = min(_BINS, max(8, int(2 * np.sqrt(len(known.values)))))
    places = axis(known.values)
    counts = np.histogram(places[(places > 0) & (places < 100)], bins, (0, 100))[0]
    edges = [0.0, *axis(np.array(known.partition.cuts)).tolist(), 100.0]
    return {
        "axis": axis,
        "bars": [
            (100 * at / bins, 100 / bins, count / max(1, counts.max()))
            for at, count in enumerate(counts.tolist())
            if count
        ],
        "levels": [
            (start, end - start, name)
            for start, end, name in zip(edges, edges[1:], known.partition.names, strict=False)
        ],
        "landmarks": [(float(axis(mark.value)), mark.above) for mark in known.landmarks],
        "ticks": axis.ticks(attribute),
    }
