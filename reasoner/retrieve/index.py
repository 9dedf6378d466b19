"""Finding analogs among flat cases: a cheap scan (MAC), and then exact mismatches."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.parallel.workers import in_threads
from likewise.reasoner.prolog.constants import RANK_DECIMALS, TOP_LEVEL
from likewise.reasoner.retrieve.sieve import Sieve
from likewise.reasoner.similarity.codes import UNKNOWN, Codes, credit

# The scan adds 16-bit integers: the greatest mismatch is _TOTAL, and _FAR is unlike any level.
_TOTAL = 8_000
_FAR = -16_500
# The scan is linear, and takes levels half the range apart as wholly unlike.
_SLOPE = 2
# How many comparisons each thread makes at a time.
_BLOCK = 400_000
# So many differences are worked out at a time, which keeps them in the processor's cache.
_CACHED_CELLS = 50_000
# The fewest cases that MAC passes on for FAC to match in full.
SURVIVORS = 32
# Below this many comparisons, loading the compiled scan costs more than it saves.
_WORTH_COMPILING = 6e8
# Once it is loaded, this share of them is enough.
_ONCE_LOADED = 1e-4


def survivors_for(analogs: int) -> int:
    """How many cases the scan passes on."""
    return max(analogs + analogs // 2, SURVIVORS)


@cache
def load_the_scan() -> None:
    """Load the compiled scan, which from then on also serves smaller batches."""
    from likewise.reasoner.retrieve.compiled_scan import scan

    codes = np.zeros((2, 2), np.int16)
    scan(codes, codes, codes[0], np.ones(2, bool), _FAR, Sieve.open(2, 2), 1)


def _worth_compiling(comparisons: int) -> bool:
    return comparisons > _WORTH_COMPILING * (_ONCE_LOADED if load_the_scan.cache_info().currsize else 1)


@contextmanager
def loading_the_scan(comparisons: int) -> Iterator[None]:
    """Load the compiled scan in the background, if so many comparisons will need it."""
    with ThreadPoolExecutor(1) as pool:
        if _worth_compiling(comparisons):
            pool.submit(load_the_scan)
        yield


class Ranking(NamedTuple):
    """For each target, its analogs from best to worst. A cost is infinite where there is no licensed case."""

    rows: Ints
    mismatch: Floats
    costs: Floats

    def take(self, targets: Ints) -> "Ranking":
        return Ranking(self.rows[targets], self.mismatch[targets], self.costs[targets])

    @property
    def alone(self) -> Mask:
        """Which targets have no analog."""
        return np.asarray(np.isinf(self.costs).all(axis=1))

    def nearest(self, values: Floats) -> Floats:
        """Return the value of each target's best case, or NaN."""
        return np.where(self.alone, np.nan, values[self.rows[:, 0]])


class Survivors(NamedTuple):
    """For each target, the cases that survive the scan, how each attribute differs, and whether they are licensed."""

    rows: Ints
    differences: Floats
    licensed: Mask

    def take(self, targets: Mask) -> "Survivors":
        return Survivors(self.rows[targets], self.differences[targets], self.licensed[targets])

    def best(self, relevance: Floats, out_of_line: Floats | float, wanted: int) -> Ranking:
        """Keep those whose costs sum to least, as licence.pl does."""
        mismatch = np.where(self.licensed, self.differences @ relevance, np.inf)
        costs = mismatch + out_of_line
        best = np.argsort(costs.round(RANK_DECIMALS), axis=1, kind="stable")[:, :wanted]
        at = np.arange(len(best))[:, None], best
        return Ranking(self.rows[at], mismatch[at], costs[at])


@dataclass(frozen=True, eq=False)
class Index:
    """The known cases' symbols, with what matching needs to know of each attribute.

    Parameters
    ----------
    ordered : array
        Whether an attribute's symbols are levels that match by degree.
    supported : array
        Whether a stated qprop ties an attribute to the quantity.
    groups : array
        Copies share a number, as do the parts of one case. Only the nearest of a group may be an analog.
    """

    codes: Codes
    ordered: Mask
    supported: Mask
    relevance: Floats
    groups: Ints

    @cached_property
    def _caps(self) -> Codes:
        return np.maximum(2, _TOTAL * self.relevance / (self.relevance.sum() or 1)).astype(np.int16)

    def _scaled(self, codes: Codes) -> Codes:
        scaled = np.empty(codes.shape[::-1], np.int16)
        for at, column in enumerate(codes.T):
            factor = _SLOPE * float(self._caps[at]) / TOP_LEVEL if self.ordered[at] else 1
            scaled[at] = np.where(column == UNKNOWN, _FAR, np.rint(column * factor))
        return scaled

    @cached_property
    def _columns(self) -> Codes:
        return self._scaled(self.codes)

    def rough_mismatch(self, target: Codes) -> Floats:
        """Return the scan's measure of one target's mismatch with every case."""
        rough: Floats = self._distances(self._scaled(target[None]))[0] * float(self.relevance.sum() / _TOTAL)
        return rough

    def _distances(self, probes: Codes) -> Codes:
        total = np.zeros((probes.shape[1], len(self.codes)), np.int16)
        steps = np.empty_like(total)
        for probe, column, cap, ordered in zip(probes, self._columns, self._caps, self.ordered, strict=True):
            if ordered:
                np.abs(np.subtract(probe[:, None], column, out=steps), out=steps)
                # NumPy is many times faster with a whole row of caps than with one number.
                np.minimum(steps, np.full_like(column, cap), out=steps)
            else:
                np.multiply(probe[:, None] != column, cap, out=steps)
            steps[probe == _FAR] = 0
            total += steps
        return total

    def apart_from(self, groups: Ints) -> Sieve:
        """Return the sieve that keeps each target from the cases of its own group."""
        return Sieve.apart(self.groups, groups)

    def survivors(self, targets: Codes, count: int, sieve: Sieve) -> Ints:
        """Return, in order of row, the cases nearest each target. Those that fail the `sieve` come last."""
        size, probes = len(self.codes), self._scaled(targets)
        count = min(count, size)
        if _worth_compiling(probes.size * size):
            from likewise.reasoner.retrieve.compiled_scan import scan

            return np.sort(scan(probes, self._columns, self._caps, self.ordered, _FAR, sieve, count))
        step = max(1, _BLOCK // size)

        def nearest(start: int) -> Ints:
            distances = self._distances(probes[:, start : start + step])
            passing = sieve.of_targets(slice(start, start + step)).passes(np.arange(size)[None])
            distances[~passing] = np.iinfo(np.int16).max - 1
            keys = distances.astype(np.int64) * size + np.arange(size)
            return np.sort(np.partition(keys, count - 1, axis=1)[:, :count] % size)

        return np.concatenate(in_threads(nearest, range(0, max(1, len(targets)), step)))

    def differences(self, targets: Codes, rows: Ints) -> Floats:
        """Return target by case by attribute. What a target lacks is no difference."""
        differences = np.empty((*rows.shape, targets.shape[1]))
        step = max(1, _CACHED_CELLS // max(1, differences[:1].size))
        for block in (slice(start, start + step) for start in range(0, len(rows), step)):
            own = targets[block, None]
            credits = credit(own, self.codes.take(rows[block], axis=0), self.ordered)
            np.subtract((own != UNKNOWN).astype(float), credits, out=differences[block])
        return differences

    def compared(self, targets: Codes, count: int, sieve: Sieve | None = None) -> Survivors:
        """Retrieve and license as likeness.pl does, which for flat cases needs no search."""
        sieve = sieve or Sieve.open(len(self.codes), len(targets))
        rows = self.survivors(targets, count, sieve)
        differences, known = self.differences(targets, rows), targets != UNKNOWN
        stated = known & self.supported
        supporting = np.where(stated.any(axis=1, keepdims=True), stated, known)
        licensed = ((differences < 1) & supporting[:, None]).any(axis=2)
        passing = sieve.passes(rows)
        # A case that fails must not take the place of another of its group.
        nearest = self.nearest_of_their_groups(
            rows, differences if passing.all() else differences + ~passing[..., None]
        )
        return Survivors(rows, differences, licensed & passing & nearest)

    @cached_property
    def _grouped(self) -> bool:
        return bool(np.bincount(self.groups).max() > 1)

    def nearest_of_their_groups(self, rows: Ints, differences: Floats) -> Mask:
        """Mark, target by case, those that no other of the same group comes before."""
        nearest = np.ones(rows.shape, bool)
        if self._grouped:
            order = np.lexsort(((differences @ self.relevance).round(RANK_DECIMALS), self.groups[rows]))
            firsts = np.diff(np.take_along_axis(self.groups[rows], order, 1), prepend=-1) != 0
            np.put_along_axis(nearest, order, firsts, 1)
        return nearest
