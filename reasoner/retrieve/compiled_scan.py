"""The scan of index.py, compiled for large batches. It finds the same cases."""

from typing import Any

import numba
import numpy as np

from likewise.kb.table import Ints, Mask
from likewise.reasoner.parallel.compiling import compiled
from likewise.reasoner.parallel.workers import in_threads
from likewise.reasoner.similarity.codes import Codes

# A tile of cases stays in the processor's cache while many targets pass over it.
_TILE = 1024
_STRIP = 64
_TARGETS = 128


def scan(
    probes: Codes, columns: Codes, caps: Codes, ordered: Mask, far: int, own: Ints, groups: Ints, count: int
) -> Ints:
    def block(start: int) -> Any:
        chosen = slice(start, start + _TARGETS)
        return _scan(probes[:, chosen].T.copy(), columns, caps, ordered, far, own[chosen].copy(), groups, count)

    # Threads of our own, since Numba's are not safe to fork or to enter twice.
    return np.concatenate(in_threads(block, range(0, len(own), _TARGETS)))


@compiled
def _scan(probes: Any, columns: Any, caps: Any, ordered: Any, far: int, own: Any, groups: Any, count: int) -> Any:
    rows = np.zeros((len(probes), count), np.intp)
    kept = np.full((len(probes), count), 32767, np.int16)
    buffer = np.empty(_TILE, np.int16)
    for start in range(0, columns.shape[1], _TILE):
        total = buffer[: min(_TILE, columns.shape[1] - start)]
        for target in range(len(probes)):
            total[:] = 0
            for at in range(len(columns)):
                if probes[target, at] != far:
                    _add(total, columns[at, start : start + len(total)], probes[target, at], caps[at], ordered[at])
            for strip in range(0, len(total), _STRIP):
                part = total[strip : strip + _STRIP]
                if _least(part) < kept[target, -1]:
                    _keep(part, start + strip, groups, own[target], kept[target], rows[target])
    return rows


@numba.njit(inline="always")
def _add(total: Any, column: Any, probe: Any, cap: Any, ordered: bool) -> None:
    if ordered:
        for at in range(len(total)):
            step = np.int16(column[at] - probe)
            total[at] += min(max(step, np.int16(-step)), cap)
    else:
        for at in range(len(total)):
            total[at] += cap if column[at] != probe else np.int16(0)


@numba.njit(inline="always")
def _least(values: Any) -> Any:
    least = np.int16(32767)
    for at in range(len(values)):
        least = min(least, values[at])
    return least


@numba.njit(inline="always")
def _keep(distances: Any, first: int, groups: Any, own: int, kept: Any, rows: Any) -> None:
    for at in range(len(distances)):
        if distances[at] < kept[-1]:
            distance = np.int16(32766) if groups[first + at] == own else distances[at]
            place = len(kept)
            while place > 0 and kept[place - 1] > distance:
                if place < len(kept):
                    kept[place], rows[place] = kept[place - 1], rows[place - 1]
                place -= 1
            if place < len(kept):
                kept[place], rows[place] = distance, first + at
