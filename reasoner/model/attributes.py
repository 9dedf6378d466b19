"""The model of cases that are compared by their attributes, and by their structure where they have any."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from math import fsum
from typing import NamedTuple

import numpy as np

from likewise.kb.table import Floats, Table
from likewise.reasoner.batch.batch import Batch, Predictions, Weighed
from likewise.reasoner.curves.curves import Curves, Profile
from likewise.reasoner.parallel.workers import one_blas_thread
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import Analog
from likewise.reasoner.retrieve.candidates import Licensed, Search
from likewise.reasoner.retrieve.index import Ranking, survivors_for
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.likeness import Likeness
from likewise.reasoner.retrieve.probe import Probe
from likewise.reasoner.reuse.adjustment import Adjuster
from likewise.reasoner.reuse.blending import Blended, blend, boltzmann
from likewise.reasoner.reuse.costs import OUT_OF_LINE, PINNED, STRUCTURE, summed, weighed_by_cost
from likewise.reasoner.reuse.itemising import Itemiser
from likewise.reasoner.reuse.solution import Adaptation
from likewise.reasoner.reuse.track_record import TrackRecord
from likewise.reasoner.similarity.codes import UNKNOWN, Codes
from likewise.reasoner.similarity.dates import SeasonalDates
from likewise.reasoner.similarity.levels import Levels

# A batch is estimated in chunks of about this many comparisons, to bound its memory.
_CHUNK_CELLS = 3_200_000
# Targets are adjusted this many at a time, so that their arrays stay in the processor's cache.
_ADJUSTED_AT_ONCE = 1_000
# A value counts as at most this many known ranges beyond the known one, and each adds this many sds of its effect.
_FURTHEST_BEYOND, _SDS_A_RANGE = 3, 3
# A target is far if it lies this many ranges beyond the known one, or its lying beyond adds this share of the usual
# error,
_FAR_RANGES, _FAR_BEYOND = 0.5, 0.5
# or if its case shares less than this much of its structure with any analog's.
_FAR_SIMILARITY = 0.5


class Reused(NamedTuple):
    """The profiles of targets and of their analogs, the adjustments (target by analog by line), and the blend."""

    targets: Profile
    analogs: Profile
    effects: Floats
    blended: Blended


@dataclass(frozen=True, eq=False, kw_only=True)
class AttributeModel:
    """How to choose analogs by likeness, and adjust them along curves.

    Parameters
    ----------
    covariance : array
        Of the attributes' effects: what is lost when they are unknown.
    analogs : int
        How many are used.
    scatter : Curves
        The logarithm of the error that a target's own attributes lead one to expect.
    """

    record: TrackRecord
    likeness: Likeness
    adjuster: Adjuster
    covariance: Floats
    analogs: int
    scatter: Curves = field(default_factory=lambda: Curves(0.0))

    @property
    def known(self) -> KnownCases:
        return self.record.known

    def retrieve(self, probe: Probe) -> list[Search]:
        retriever = self.likeness.by_structure if probe.is_structured else self.likeness.by_attributes
        return [retriever(self.known, probe, self.analogs)]

    def adapt(self, probe: Probe, analogs: Sequence[Licensed]) -> Adaptation:
        known, calibration, target = self.known, self.record.calibration, self.known.described(probe.attributes)
        rows, codes = np.array([each.candidate.position for each in analogs], np.intp), self.likeness.codes(target)
        # The range was calibrated on attributes alone, so only what structure an analog lacks beside the best counts.
        shared = min((each.structure for each in analogs), default=0)
        mismatch = np.array([[fsum(each.mismatches) + each.structure - shared for each in analogs]])
        own, theirs, effects, blended = self.reused(
            target, Ranking(rows[None], mismatch, np.array([[each.cost for each in analogs]]))
        )
        error = float(calibration.expected_errors(blended, self.variances(target, codes))[0])
        if not analogs:
            typical = Analog.typical(float(known.scale.back(blended.value)[0]))
            idle = not known.cases.columns and any(column.known[0] for column in probe.attributes)
            return Adaptation(
                self.record, [typical], error, why_alone=Term("no_bearing", known.quantity) if idle else None
            )
        itemiser = Itemiser(known, self.likeness.symbols, self.adjuster, target)
        compared = list(compress(itemiser.cost_names(), codes[0] != UNKNOWN))
        found = [
            _analog(probe, known, each, compared).adjusted_by(lines, known.scale.log)
            for each, lines in zip(analogs, itemiser.adjustments(rows, own, theirs, effects[0]), strict=True)
        ]
        found = weighed_by_cost(found)
        return Adaptation(self.record, found, error, self._is_far(probe, target, found))

    def _is_far(self, probe: Probe, target: Table, analogs: Sequence[Analog]) -> bool:
        calibration, sure = self.record.calibration, np.array([bool(each) for each in self.likeness.directions], bool)
        if (self._ranges_beyond(target)[0] * sure > _FAR_RANGES).any():
            return True
        if self._variances_beyond(target)[0] > (_FAR_BEYOND * calibration.usual) ** 2:
            return True
        if probe.is_structured:
            return max(each.similarity or 0 for each in analogs) < _FAR_SIMILARITY
        # A pin takes weight from nearer cases, but does not make them any further.
        own = [each for each in analogs if not each.is_pinned] or analogs
        mismatches = [each.cost - each.costs[OUT_OF_LINE] - each.costs.get(PINNED, 0) for each in own]
        return calibration.is_far(float(np.average(mismatches, weights=[each.weight + 1e-300 for each in own])))

    def predict(self, batch: Batch) -> Predictions:
        cells = survivors_for(self.analogs) * max(20, len(self.likeness.symbols))
        return batch.in_chunks(_predict, self, max(100, _CHUNK_CELLS // cells))

    def mismatches(self, target: Table, at: int) -> Floats:
        index = self.likeness.index
        costs: Floats = index.differences(self.likeness.codes(target), np.array([[at]]))[0, 0] * index.relevance
        return costs

    def weigh(self, targets: Table) -> Weighed:
        """Choose, adjust and blend each target's analogs."""
        codes, index = self.likeness.codes(targets), self.likeness.index
        survivors = index.compared(codes, survivors_for(self.analogs))
        ranking = survivors.best(index.relevance, self.likeness.out_of_line[survivors.rows], self.analogs)
        blocks = np.array_split(np.arange(targets.size), 1 + targets.size // _ADJUSTED_AT_ONCE)
        blended = Blended.joined([self.reused(targets.take(block), ranking.take(block)).blended for block in blocks])
        return Weighed(
            ranking, blended, self.record.calibration.expected_errors(blended, self.variances(targets, codes))
        )

    def reused(self, targets: Table, ranking: Ranking) -> Reused:
        """Adjust and blend each target's analogs. With none, a target gets the curves' value."""
        known, floor = self.known, self.known.scale.floor
        own, theirs = self.adjuster.profiles(targets, known.cases, ranking.rows)
        values = known.working[ranking.rows]
        effects = self.adjuster.applied(own, theirs, values - floor, boltzmann(-ranking.costs))
        typical = np.maximum(own.fitted[:, 0], floor)
        blended = blend(values + effects.sum(axis=2), ranking.costs, ranking.mismatch, typical)
        return Reused(own, theirs, effects, blended._replace(scatter=self.scatter.fitted(targets)))

    def variances(self, targets: Table, codes: Codes) -> Floats:
        """Return the variance that comes of attributes that are unknown, or beyond the known range."""
        unknown = (codes == UNKNOWN).astype(float)
        variances: Floats = np.maximum(0, np.einsum("na,na->n", unknown @ self.covariance, unknown))
        return variances + self._variances_beyond(targets)

    def _variances_beyond(self, targets: Table) -> Floats:
        beyond = self._ranges_beyond(targets)
        variances: Floats = (_SDS_A_RANGE * beyond) ** 2 @ np.diag(self.covariance)
        # With no neighbour in time, an estimate errs as the curves alone do, which may be far more than analogs did.
        unforeseen = max(0.0, self.adjuster.usual_error**2 - self.record.calibration.usual**2) * np.pi / 2
        for symbols, column in zip(self.likeness.symbols, targets, strict=True):
            if isinstance(symbols, SeasonalDates):
                variances += unforeseen * symbols.lapsed(column)
        return variances

    def _ranges_beyond(self, targets: Table) -> Floats:
        """Return target by attribute: by how many known ranges a value lies outside the known one."""
        beyond = np.zeros((targets.size, len(targets.columns)))
        for at, (symbols, column) in enumerate(zip(self.likeness.symbols, targets, strict=True)):
            if isinstance(symbols, Levels):
                (low, high), values = symbols.warp(self.known.ranges[at]), symbols.warp(column.values)
                beyond[:, at] = np.nan_to_num(np.maximum(low - values, values - high) / (high - low))
        return beyond.clip(0, _FURTHEST_BEYOND)


def _analog(probe: Probe, known: KnownCases, licensed: Licensed, compared: Sequence[str]) -> Analog:
    """Return an analog with its costs, before it is adjusted and weighed. `compared` names its mismatches."""
    candidate, structured = licensed.candidate, probe.is_structured
    last = (STRUCTURE, licensed.structure) if structured else (OUT_OF_LINE, licensed.out_of_line)
    return Analog(
        **probe.name_of(candidate.row)._asdict(),
        weight=0.0,
        value=candidate.value,
        adjusted=candidate.value,
        adjustments=(),
        grounds=licensed.grounds,
        support=licensed.support,
        similarity=licensed.similarity if structured else None,
        mapping=licensed.mapping,
        relations=licensed.relations,
        costs=summed([*zip(compared, licensed.mismatches, strict=True), last]),
        cells={column.attribute: column.cell(candidate.position) for column in known.cases},
    )


@one_blas_thread()
def _predict(model: AttributeModel, batch: Batch) -> Predictions:
    return Predictions.of(model.record, model.weigh(model.known.described(batch.targets)), batch.level)
