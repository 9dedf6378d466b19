"""The model of cases that are compared by their attributes, and by their structure where they have any."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from likewise.kb.table import Floats, Table
from likewise.reasoner.batch.batch import Batch, Predictions, Weighed
from likewise.reasoner.curves.curves import Curves
from likewise.reasoner.parallel.workers import one_blas_thread
from likewise.reasoner.retrieve.candidates import Licensed, Search
from likewise.reasoner.retrieve.index import Ranking, survivors_for
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.likeness import Likeness
from likewise.reasoner.retrieve.probe import Probe
from likewise.reasoner.reuse.adjustment import Itemiser
from likewise.reasoner.reuse.blending import Blended, Blending, blend, trusting_agreement
from likewise.reasoner.reuse.solution import Adaptation
from likewise.reasoner.reuse.track_record import TrackRecord
from likewise.reasoner.similarity.codes import UNKNOWN, Codes
from likewise.reasoner.similarity.levels import Levels

_CHUNK_CELLS = 3_200_000


@dataclass(frozen=True, eq=False, kw_only=True)
class AttributeModel:
    """How to choose analogs by likeness, and adjust them along curves.

    Parameters
    ----------
    fitted : array
        What the curves give for each known case, on the working scale.
    covariance : array
        Of the attributes' effects: what is lost when they are unknown.
    analogs : int
        How many are used.
    """

    record: TrackRecord
    likeness: Likeness
    curves: Curves
    fitted: Floats
    covariance: Floats
    blending: Blending
    analogs: int

    @property
    def known(self) -> KnownCases:
        return self.record.known

    def retrieve(self, probe: Probe) -> list[Search]:
        retriever = self.likeness.by_structure if probe.is_structured else self.likeness.by_attributes
        return [retriever(self.known, probe, self.analogs)]

    def adapt(self, probe: Probe, analogs: Sequence[Licensed]) -> Adaptation:
        known, target = self.known, probe.attributes.like(self.known.cases)
        rows = np.array([each.candidate.position for each in analogs], np.intp)
        best = max((each.similarity or 0 for each in analogs), default=1)
        mismatch = np.array([each.cost for each in analogs], float) - 8.0 * probe.is_structured * (1 - best)
        ranking, own = Ranking(rows[None], np.maximum(mismatch, 0)[None]), self.curves.effects(target)[0]
        fitted = np.array([self.curves.typical + own.sum()])
        blended = self._blend(fitted, ranking)
        if probe.is_structured:
            trusting = trusting_agreement(self.blending, blended, self.record.calibration.usual)
            blended = replace(self, blending=trusting)._blend(fitted, ranking)
        variances = self.variances(target, self.likeness.codes(target))
        itemiser, cases = Itemiser(known, self.curves, target), known.cases.take(rows)
        weights, adjusted, effects = blended.weights[0].tolist(), blended.adjusted[0], self.curves.effects(cases)
        found = [
            replace(
                itemiser.analog(
                    each.candidate.value, [c.cell(at) for c in cases], own - effects[at], adjusted[at], weights[at]
                ),
                **probe.name_of(each.candidate.row)._asdict(),
                grounds=each.grounds,
                support=each.support,
                similarity=each.similarity if probe.is_structured else None,
                mapping=each.mapping,
                relations=each.relations,
            )
            for at, each in enumerate(analogs)
        ]
        if weights[-1] > 0:
            typical = float(known.scale.back(np.array(self.curves.typical)))
            found.append(itemiser.analog(typical, [None] * len(target.columns), own, adjusted[-1], weights[-1]))
        return Adaptation(self.record, found, float(self.record.calibration.expected_errors(blended, variances)[0]))

    def predict(self, batch: Batch) -> Predictions:
        step = max(100, _CHUNK_CELLS // (self.analogs * max(20, len(self.likeness.symbols))))
        return batch.in_chunks(_predict, self, step)

    def mismatches(self, target: Table, at: int) -> Floats:
        index = self.likeness.index
        costs: Floats = index.differences(self.likeness.codes(target), np.array([[at]]))[0, 0] * index.relevance
        return costs

    def weigh(self, targets: Table) -> Weighed:
        """Choose, adjust and blend each target's analogs."""
        codes = self.likeness.codes(targets)
        ranking = self.likeness.index.ranking(codes, survivors_for(self.analogs), self.analogs)
        blended = self._blend(self.curves.fitted(targets), ranking)
        return Weighed(
            ranking, blended, self.record.calibration.expected_errors(blended, self.variances(targets, codes))
        )

    def _blend(self, fitted: Floats, ranking: Ranking) -> Blended:
        values, gaps = self.known.working[ranking.rows], fitted[:, None] - self.fitted[ranking.rows]
        return blend(self.blending, self.known.scale.floor, values, gaps, fitted, ranking.mismatch)

    def variances(self, targets: Table, codes: Codes) -> Floats:
        """Return the variance that comes of attributes that are unknown, or beyond the known range."""
        unknown = (codes == UNKNOWN).astype(float)
        variance: Floats = np.maximum(0, np.einsum("na,na->n", unknown @ self.covariance, unknown))
        for at, (symbols, column) in enumerate(zip(self.likeness.symbols, targets, strict=True)):
            if isinstance(symbols, Levels):
                (low, high), values = symbols.warp(self.known.ranges[at]), symbols.warp(column.values)
                beyond = np.nan_to_num(np.maximum(low - values, values - high) / (high - low)).clip(0, 3)
                variance += self.covariance[at, at] * (3 * beyond) ** 2
        return variance


@one_blas_thread()
def _predict(model: AttributeModel, batch: Batch) -> Predictions:
    return Predictions.of(model.record, model.weigh(batch.targets.like(model.known.cases)), batch.level)
