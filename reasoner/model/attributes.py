"""The model of cases that are compared by their attributes, and by their structure where they have any."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from math import fsum
from typing import NamedTuple

import numpy as np

from likewise.kb.table import Floats, Ints, Mask, Table
from likewise.reasoner.batch.batch import Batch, Predictions, Weighed
from likewise.reasoner.curves.curves import Curves, Profile
from likewise.reasoner.model.extremes import Bearing, Extremes, extremes
from likewise.reasoner.model.gaps import hidden_by, left_open_by_levels
from likewise.reasoner.parallel.workers import one_blas_thread
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import Analog
from likewise.reasoner.proof.findings import Finding
from likewise.reasoner.proof.wording import name_of
from likewise.reasoner.retrieve.candidates import Licensed, Search
from likewise.reasoner.retrieve.index import Ranking, Survivors, survivors_for
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.likeness import Likeness
from likewise.reasoner.retrieve.probe import Probe
from likewise.reasoner.retrieve.sieve import Sieve
from likewise.reasoner.reuse.adjustment import MOST_LINES, Adjuster
from likewise.reasoner.reuse.applied_curves import AppliedCurves
from likewise.reasoner.reuse.blending import Blended, blend, boltzmann
from likewise.reasoner.reuse.costs import OUT_OF_LINE, SAMPLE_WEIGHT, STRUCTURE, atypicality, summed, weighed_by_cost
from likewise.reasoner.reuse.itemising import Itemiser
from likewise.reasoner.reuse.solution import Adaptation
from likewise.reasoner.reuse.track_record import TrackRecord
from likewise.reasoner.similarity.codes import UNKNOWN, Codes
from likewise.reasoner.similarity.dates import SeasonalDates

# A batch is estimated in chunks of about this many comparisons, to bound its memory.
_CHUNK_CELLS = 3_200_000
# Targets are adjusted this many at a time, so that their arrays stay in the processor's cache.
_ADJUSTED_AT_ONCE = 1_000
# A structured target is far if its case shares less than this much of its structure with any analog's.
_FAR_SIMILARITY = 0.5
# A gap or a new name that this share of the known cases would have too is one that the range was calibrated on.
_USUAL_GAPS, _USUAL_NEW_NAMES = 0.1, 0.01


class Reused(NamedTuple):
    """The profiles of targets and of their analogs, the adjustments (target by analog by line), and the blend."""

    targets: Profile
    analogs: Profile
    effects: Floats
    blended: Blended


class Lenders(NamedTuple):
    """The cases that a fold model was learned from, and then those of its fold; and the group of each row of that."""

    known: KnownCases
    group_of: Mapping[int, int]


@dataclass(frozen=True, eq=False, kw_only=True)
class AttributeModel:
    """How to choose analogs by likeness, and adjust them along curves.

    Parameters
    ----------
    covariance : array
        Of the attributes' effects: what is lost when they are unknown.
    analogs : int
        How many are used.
    by_fold : tuple of Curves
        For each fold of the known cases, the curves that were fitted without it.
    out_of_line : float
        The factor of the cost of being out of line.
    understudies : tuple of AttributeModel
        For each part of the known cases, the model with costs that were tuned without it.
    scatter, unseen_scatter : Curves, array
        The logarithm of the error that a target's own attributes lead one to expect; and that of each known case, as if
        its own error were unknown.
    lenders : Lenders, optional
        For a fold model, all the cases that may be analogs. Only those of its `record` say what is usual or extreme,
        since the others include the target.
    """

    record: TrackRecord
    likeness: Likeness
    adjuster: Adjuster
    covariance: Floats
    analogs: int
    by_fold: tuple[Curves, ...]
    out_of_line: float = 0.0
    understudies: tuple["AttributeModel", ...] = ()
    scatter: Curves = field(default_factory=lambda: Curves(0.0))
    unseen_scatter: Floats | None = None
    lenders: Lenders | None = None

    @property
    def known(self) -> KnownCases:
        return self.lenders.known if self.lenders else self.record.known

    def _groups_of(self, rows: Sequence[int]) -> Ints | None:
        """Return the group whose cases may not lend to each of some rows, since they record that very case."""
        lenders = self.lenders
        return None if lenders is None else np.array([lenders.group_of.get(row, -1) for row in rows], np.intp)

    @cached_property
    def folds(self) -> Ints:
        return self.known.folds(len(self.by_fold))

    def own_costs(self, rows: Ints, fitted: Floats | None = None) -> Floats:
        """Return what some known cases cost, whatever the target: for their weight, and for lying off the curves.

        `fitted` is what the curves give for them, if that is at hand.
        """
        known, adjuster = self.known, self.adjuster
        residuals = known.working[rows] - (adjuster.curves.fitted(known.cases.take(rows)) if fitted is None else fitted)
        costs: Floats = self.out_of_line * atypicality(residuals / adjuster.usual_error) + known.discounts[rows]
        return costs

    def costed(self) -> "AttributeModel":
        """Return the model with every known case's own cost worked out."""
        return replace(
            self, likeness=replace(self.likeness, out_of_line=self.own_costs(np.arange(len(self.known.rows))))
        )

    @cached_property
    def parts(self) -> Ints:
        """For each known case, the understudy that has not seen it."""
        return self.known.folds(max(1, len(self.understudies)))

    def unaware_of(self, part: int, fold: int) -> "AttributeModel":
        """Return the model with costs that have not seen one part, and curves that have not seen one fold."""
        model = self.understudies[part] if self.understudies else self
        curves = replace(self.by_fold[fold], deviations=self.adjuster.curves.deviations)
        return replace(model, adjuster=replace(model.adjuster, curves=curves), record=self.record)

    @cached_property
    def _unaware(self) -> dict[tuple[int, int], "AttributeModel"]:
        return {}

    def _blind_to(self, at: int) -> "AttributeModel":
        """Return the model with curves and costs that were learned without one known case."""
        if (key := (int(self.parts[at]), int(self.folds[at]))) not in self._unaware:
            self._unaware[key] = replace(self.unaware_of(*key).costed(), scatter=self.scatter)
        return self._unaware[key]

    def _for(self, probe: Probe) -> "AttributeModel":
        """Return the model as it would be if it had never seen the case that plays the target, or that records it."""
        if probe.rehearsed is not None:
            at = self.known.positions[probe.rehearsed]
            scatter = 0.0 if self.unseen_scatter is None else float(self.unseen_scatter[at])
            return replace(self._blind_to(at), scatter=Curves(scatter))
        own = [self.known.positions[row] for row in probe.screen.own if row in self.known.positions]
        return self._blind_to(min(own)) if own else self

    def retrieve(self, probe: Probe) -> list[Search]:
        likeness = self._for(probe).likeness
        if probe.is_structured:
            return [likeness.by_structure(self.known, probe, self.analogs)]
        own = None if probe.row is None else self._groups_of([probe.row])
        return [likeness.by_attributes(self.known, probe, self.analogs, own)]

    def adapt(self, probe: Probe, analogs: Sequence[Licensed]) -> Adaptation:
        return self._for(probe)._adapt(probe, analogs)

    def _adapt(self, probe: Probe, analogs: Sequence[Licensed]) -> Adaptation:
        known, target = self.known, self.known.described(probe.attributes)
        rows, codes = np.array([each.candidate.position for each in analogs], np.intp), self.likeness.codes(target)
        # Only what structure an analog lacks beside the best counts, since known cases were tried without any.
        shared = min((each.structure for each in analogs), default=0)
        mismatch = np.array([[fsum(each.mismatches) + each.structure - shared for each in analogs]])
        ranking = Ranking(rows[None], mismatch, np.array([[each.cost for each in analogs]]))
        outside = self._outside(target)
        own, theirs, effects, blended = self.reused(target, codes, ranking, outside.unanswerable)
        _, _, (error,), (far,), (cautions,) = self._judged(target, _without_pins(ranking, analogs), blended, outside)
        if not analogs:
            if not known.cases.columns and any(column.known[0] for column in probe.attributes):
                cautions = (Term("no_bearing", known.quantity),)
            typical = Analog.typical(float(known.scale.back(blended.value)[0]))
            return Adaptation(self.record, [typical], float(error), cautions=cautions)
        itemiser = Itemiser(known, self.likeness.symbols, self.adjuster, target)
        compared = list(compress(itemiser.cost_names(), codes[0] != UNKNOWN))
        found = [
            self._placed(_analog(probe, known, each, compared), each, target, probe.noun).adjusted_by(
                lines, known.scale.log
            )
            for each, lines in zip(analogs, itemiser.adjustments(rows, own, theirs, effects[0]), strict=True)
        ]
        far |= probe.is_structured and max(each.similarity or 0 for each in analogs) < _FAR_SIMILARITY
        return Adaptation(
            self.record,
            weighed_by_cost(found),
            float(error),
            bool(far),
            _levels_of(found, known.cases.take(rows)),
            cautions,
            curves=AppliedCurves(self.adjuster, self.record.known, target, own),
        )

    def _placed(self, analog: Analog, licensed: Licensed, target: Table, noun: str) -> Analog:
        case = self.known.cases.take(np.array([licensed.candidate.position]))
        return replace(
            analog, grounds=tuple(self.likeness.in_contexts(each, target, case, noun) for each in analog.grounds)
        )

    def predict(self, batch: Batch) -> Predictions:
        cells = survivors_for(self.analogs) * max(20, len(self.likeness.symbols))
        step = max(100, _CHUNK_CELLS // cells)
        if batch.sieve is None or not len(batch.rows):
            return batch.in_chunks(_predict, self, step)
        # A target that a known case records goes to the curves and costs that were learned without that case.
        sieve = batch.sieve.of_cases(self.known.rows)
        own, batch = sieve.first_of_own_kin(), replace(batch, sieve=sieve)
        blinds = np.where(own < 0, -1, self.parts[own] * len(self.by_fold) + self.folds[own])
        groups = [np.flatnonzero(blinds == each) for each in np.unique(blinds)]
        models = (self if own[at[0]] < 0 else self._blind_to(own[at[0]]) for at in groups)
        found = [batch.take(at).in_chunks(_predict, model, step) for at, model in zip(groups, models, strict=True)]
        return Predictions.joined(found, groups)

    def mismatches(self, target: Table, at: int) -> Floats:
        index = self.likeness.index
        costs: Floats = index.differences(self.likeness.codes(target), np.array([[at]]))[0, 0] * index.relevance
        return costs

    def survivors(self, targets: Table, codes: Codes, sieve: Sieve | None = None) -> Survivors:
        """Retrieve and license, for each target, cases that pass the `sieve`."""
        found = self.likeness.index.compared(codes, survivors_for(self.analogs), sieve)
        return found._replace(licensed=found.licensed & self.likeness.over_the_hurdle(self.known, targets, found.rows))

    def weigh(self, targets: Table, sieve: Sieve | None = None) -> Weighed:
        """Choose, adjust and blend each target's analogs."""
        codes, index = self.likeness.codes(targets), self.likeness.index
        survivors = self.survivors(targets, codes, sieve)
        ranking = survivors.best(index.relevance, self.likeness.out_of_line[survivors.rows], self.analogs)
        blocks = np.array_split(np.arange(targets.size), 1 + targets.size // _ADJUSTED_AT_ONCE)
        outside = self._outside(targets)
        reused = (self.reused(targets.take(at), codes[at], ranking.take(at), outside.unanswerable[at]) for at in blocks)
        return self._judged(targets, ranking, Blended.joined([each.blended for each in reused]), outside)

    def reused(self, targets: Table, codes: Codes, ranking: Ranking, unanswerable: Mask) -> Reused:
        """Adjust and blend each target's analogs. With none, a target gets the curves' value."""
        curves = self.adjuster.curves
        own, theirs = curves.profile(targets), curves.profile_of(self.known.cases, ranking.rows)
        return self.reused_with(own, theirs, targets, codes, ranking, unanswerable)

    def reused_with(
        self, own: Profile, theirs: Profile, targets: Table, codes: Codes, ranking: Ranking, unanswerable: Mask
    ) -> Reused:
        """Do as `reused` does, given the profiles of the targets and of their analogs."""
        known, scale, relevance = self.known, self.known.scale, self.likeness.index.relevance
        gaps, unheard, unknown = self._unknowns(targets, codes)
        (own, variance), values = self._with_gaps_filled(own, targets, codes, gaps), known.working[ranking.rows]
        room = self._room(targets, own, values, unanswerable)
        effects = self.adjuster.applied(own, theirs, room, boltzmann(-ranking.costs), MOST_LINES - bool(known.index))
        blended = blend(values + effects.sum(axis=2), ranking.costs, ranking.mismatch, scale.within(own.fitted[:, 0]))

        variance += np.maximum(0, np.einsum("na,na->n", unknown @ self.covariance, unknown))
        variance += known.doubt(ranking.rows, blended.weights) + left_open_by_levels(targets, self.adjuster.curves)
        # What a target lacks costs no analog anything, but they are no closer for that.
        shares = relevance / (relevance.sum() or 1)
        mismatch = blended.mismatch / np.maximum(1 - gaps @ shares, 0.1) + unheard @ relevance
        shared = (self.likeness.index.codes[ranking.rows] == codes[:, None]) & np.isfinite(ranking.costs)[:, :, None]
        novelty = (self._often_new & ~gaps & ~shared.any(axis=1)) @ shares
        scatter = self.scatter.fitted(targets)
        blended = blended._replace(mismatch=mismatch, scatter=scatter, novelty=novelty, variance=variance)
        return Reused(own, theirs, effects, blended)

    def _room(self, targets: Table, own: Profile, values: Floats, unanswerable: Mask) -> tuple[Floats, Floats]:
        """Return how far each analog's value may fall and rise."""
        scale, working = self.known.scale, self.record.known.working
        floor, ceiling = (np.full(own.fitted.shape, end) for end in (scale.floor, scale.ceiling))
        if not scale.log:  # A law may lead far below all known values.
            floor = np.where(own.reliance.any(axis=2), (own.fitted / 2).clip(scale.limits[0], floor), floor)
        if unanswerable.any():
            floor[unanswerable], ceiling[unanswerable] = working.min(), working.max()
        zeros = self.likeness.likely_zero(targets)[:, None] & (values == 0)
        return floor - values, np.where(zeros, 0, ceiling - values)

    @property
    def _often_new(self) -> Mask:
        """Which attributes often have a name that no other case has."""
        return self.record.known.rarities[1] >= _USUAL_NEW_NAMES

    def _unknowns(self, targets: Table, codes: Codes) -> tuple[Mask, Mask, Mask]:
        """Divide what cannot be matched: gaps that few known cases have, new names where those are usual, the rest."""
        unknown, stated = codes == UNKNOWN, np.array([c.known for c in targets], bool).T.reshape(codes.shape)
        rarely_lacking = (self.record.known.rarities[0] < _USUAL_GAPS) & (self.adjuster.curves.layout is not None)
        gaps = ~stated & rarely_lacking & ~unknown.all(axis=1, keepdims=True)
        unheard = unknown & stated & self._often_new
        return gaps, unheard, unknown & ~gaps & ~unheard

    def _with_gaps_filled(self, profile: Profile, targets: Table, codes: Codes, gaps: Mask) -> tuple[Profile, Floats]:
        """Return the targets' profiles, target by 1, with what their `gaps` are likely to hide; and its variance."""
        curves, variance = self.adjuster.curves, np.zeros(targets.size)
        if len(rows := np.flatnonzero(gaps.any(axis=1))):
            hidden = hidden_by(gaps[rows], codes[rows], self.known.cases, self.likeness.index, curves)
            profile.own[rows] += hidden.own
            profile.features[rows] += hidden.features
            variance[rows], profile = hidden.variances, curves.completed(profile, targets)
        return profile.take(np.arange(targets.size)[:, None]), variance

    @cached_property
    def _bearing(self) -> Bearing:
        if self.adjuster.curves.layout is None:
            return Bearing.without_curves(self.record.known)
        sure = np.array(list(map(bool, self.likeness.directions)), bool)
        return Bearing(sure, np.sqrt(np.diag(self.covariance)), self.adjuster.curves.laws)

    def _outside(self, targets: Table) -> Extremes:
        return extremes(targets, self.record.known, self._bearing, self.record.calibration.usual)

    def _judged(self, targets: Table, ranking: Ranking, blended: Blended, outside: Extremes) -> Weighed:
        """Add the error to expect of each blend, and what to beware of."""
        calibration = self.record.calibration
        distant = calibration.is_far(
            (boltzmann(-ranking.costs) * np.nan_to_num(ranking.mismatch, posinf=0)).sum(axis=1)
        )
        strange = (distant & ~outside.far) | outside.lawless
        for symbols, column in zip(self.likeness.symbols, targets, strict=True):
            if isinstance(symbols, SeasonalDates):
                strange |= symbols.lapsed(column)
        # With no near neighbour, an estimate errs as the curves alone do, which may be far more than analogs did.
        unforeseen = max(0.0, self.adjuster.usual_error**2 - calibration.usual**2) * np.pi / 2
        variance = blended.variance + outside.variance + unforeseen * strange * bool(self.adjuster.curves.layout)
        none = (Term("no_analog", self.known.quantity),)
        cautions = [none if alone else each for alone, each in zip(ranking.alone, outside.cautions, strict=True)]
        expected_errors = calibration.expected_errors(blended._replace(variance=variance))
        return Weighed(ranking, blended, expected_errors, (distant | outside.far) & ~ranking.alone, cautions)


def _levels_of(analogs: Sequence[Analog], cases: Table) -> tuple[Finding, ...]:
    """Say which of the analogs' numbers only stand for levels."""
    stated = [
        (analog.label, column.attribute.label, column.levels_of(at)[0].name)
        for at, analog in enumerate(analogs)
        for column in cases
        if column.levels_of(at) and column.known[at]
    ]
    listed = "; ".join(f"the {attribute} of {name_of(label)} ({level})" for label, attribute, level in stated)
    text = f"Known only as a level, and taken as its median: {listed}."
    return (Finding("levels of analogs", text, {"stated": stated}),) if stated else ()


def _without_pins(ranking: Ranking, analogs: Sequence[Licensed]) -> Ranking:
    """A pin takes weight from nearer cases, but does not make them any further."""
    own = [at for at, each in enumerate(analogs) if not each.candidate.pinned]
    return Ranking._make(each[:, own] for each in ranking) if own else ranking


def _analog(probe: Probe, known: KnownCases, licensed: Licensed, compared: Sequence[str]) -> Analog:
    """Return an analog with its costs, before it is adjusted and weighed. `compared` names its mismatches."""
    candidate, structured = licensed.candidate, probe.is_structured
    discount = float(known.discounts[candidate.position])
    own = [(STRUCTURE, licensed.structure) if structured else (OUT_OF_LINE, licensed.out_of_line - discount)]
    own += [(SAMPLE_WEIGHT, discount)] if discount else []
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
        costs=summed([*zip(compared, licensed.mismatches, strict=True), *own]),
        cells={column.attribute: column.cell(candidate.position) for column in known.cases},
    )


@one_blas_thread()
def _predict(model: AttributeModel, batch: Batch) -> Predictions:
    own = model._groups_of(batch.rows.tolist())
    sieve = batch.sieve if own is None else model.likeness.index.apart_from(own)
    return Predictions.of(model.record, model.weigh(model.known.described(batch.targets), sieve), batch, model.known)
