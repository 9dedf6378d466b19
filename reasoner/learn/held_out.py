"""Trying known cases as targets, with curves and costs that have not seen them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.curves.design import ENOUGH_CASES, Design
from likewise.reasoner.curves.fitting import fit_plain
from likewise.reasoner.learn.overruling import overruled
from likewise.reasoner.learn.tuning import Trials, Tuning, likeness_first, prior_for, tune
from likewise.reasoner.learn.unseen import FoldProfiles
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.parallel.workers import in_threads
from likewise.reasoner.retrieve.index import Survivors
from likewise.reasoner.reuse.adjustment import MOST_LINES, main_lines
from likewise.reasoner.reuse.blending import Blended
from likewise.reasoner.reuse.costs import atypicality
from likewise.reasoner.reuse.track_record import TrackRecord

# How many cases are tried as targets, for tuning and again for calibration.
TRIALS = 2_000
# The first round of tuning only has to steer retrieval, and takes fewer.
_ROUGH_TRIALS = 600
# The error of fewer analogs than this is too ragged to tune by.
_FEWEST_TUNED = 6
# Where the same cases tune and calibrate, each of so many parts is estimated with costs tuned on the others. With
# enough cases, halves do as well.
_TUNING_FOLDS = 3
# Curves for the size of errors need this many cases, and may bend in this many ways. An error counts as at least
# this share of the usual one, so that a lucky hit does not steer them.
_FEWEST_FOR_SCATTER, _SCATTER_DETAIL, _LEAST_ERROR = 100, 4, 0.5


class HeldOut:
    """A model with its held-out cases, by which it is tuned and calibrated.

    `shares` say how much each counts, and `optimism` by what factor their errors fall short of those of new cases.
    """

    def __init__(self, model: AttributeModel, shares: Floats, optimism: float = 1.0) -> None:
        self.model, self.known, self.shares = model, model.known, shares
        # The first cases tune and the last calibrate, so the two differ where there are enough.
        self.first, self.last = np.arange(len(shares))[:TRIALS], np.arange(len(shares))[-TRIALS:]
        self.optimism, self._unseen = optimism, FoldProfiles(model)

    def _folds(self, targets: Ints) -> Iterator[tuple[int, Mask]]:
        folds = self.model.folds[targets]
        return ((fold, folds == fold) for fold in np.unique(folds).tolist())

    def _trials(self, model: AttributeModel, targets: Ints) -> Trials:
        (rows, differences, licensed), working = _survivors(model, targets), self.known.working
        own, theirs = np.empty(len(targets)), np.empty(rows.shape)
        effects = np.empty((*rows.shape, len(model.adjuster.strength)))
        for fold, tried in self._folds(targets):
            unseen = replace(model.adjuster, curves=model.by_fold[fold])
            ends = self._unseen.rough(fold, targets[tried, None]), self._unseen.rough(fold, rows[tried])
            own[tried], theirs[tried], effects[tried] = ends[0].fitted[:, 0], ends[1].fitted, unseen.steps(*ends)
        usual = float(np.average(np.abs(working[targets] - own), weights=self.shares[targets])) or 1.0
        # Errors are judged in the quantity's own unit, where those on large values count for more.
        importance = np.exp((own - own.max()) / 2) if self.known.scale.log else np.ones(len(targets))
        return Trials(
            usual_error=usual,
            differences=differences,
            discounts=np.where(licensed, self.known.discounts[rows], np.inf),
            atypical=atypicality((working[rows] - theirs) / usual),
            misses=(working[rows] - working[targets, None]) / usual,
            effects=effects / usual,
            importance=importance * self.shares[targets],
        )

    def tuned(self) -> tuple[AttributeModel, float]:
        """Tune over the cases that retrieval passes on, and again over those that it passes on after that.

        Also returns the factor by which the held-out error rises because an estimate shows only some lines.
        """
        model, analogs = self.model, max(self.model.analogs, _FEWEST_TUNED)
        if not model.likeness.symbols:
            return model, 1.0
        trials = self._trials(model, self.first[:_ROUGH_TRIALS])
        prior = prior_for(model.likeness.index.relevance, trials)
        rough = tune(trials, analogs, prior, prior)
        trials = self._trials(_with_relevance(model, rough.relevance), self.first)

        parts = self.known.folds(2 if len(self.shares) >= ENOUGH_CASES else _TUNING_FOLDS)[self.first]

        def tuned_without(part: int | None) -> Tuning:
            some, start = (trials, rough) if part is None else (trials.take(parts != part), prior)
            return likeness_first(some, analogs, tune(some, analogs, start, prior))

        def applied(tuning: Tuning) -> AttributeModel:
            return with_tuning(replace(model, adjuster=replace(model.adjuster, usual_error=trials.usual_error)), tuning)

        shared = range(parts.max() + 1) if self.last[0] <= self.first[-1] else ()
        tuning, *others = in_threads(tuned_without, [None, *shared])
        tuned = replace(applied(tuning).costed(), understudies=tuple(map(applied, others)))
        return overruled(tuned), _loss_to_brevity(trials, tuning, analogs)

    def blended(self, model: AttributeModel) -> Blended:
        """Estimate the last cases as a batch would, but each with the curves and the costs that have not seen it."""
        cases, codes, parts = self.known.cases, model.likeness.index.codes, model.parts[self.last]
        blends, places = [], []
        # An expert's overrides may have moved the curves since they were tuned.
        unseen = self._unseen if model.by_fold is self.model.by_fold else FoldProfiles(model)
        for part in np.unique(parts).tolist():
            targets = self.last[place := np.flatnonzero(parts == part)]
            survivors = _survivors(model.unaware_of(part, 0), targets)
            for fold, tried in self._folds(targets):
                own, blind = survivors.take(tried), model.unaware_of(part, fold)
                costs = blind.own_costs(own.rows, unseen.fitted(fold, own.rows))
                ranking, rows = own.best(blind.likeness.index.relevance, costs, model.analogs), targets[tried]
                ours, theirs = (unseen.of(fold, each) for each in (rows, ranking.rows))
                reused = blind.reused_with(
                    ours, theirs, cases.take(rows), codes[rows], ranking, np.zeros(len(rows), bool)
                )
                blends.append(reused.blended)
                places.append(place[tried])
        return Blended.joined(blends, places)

    def error(self, blended: Blended) -> float:
        """Return the mean absolute error, on the working scale, of what `blended` returned."""
        return float(np.abs(blended.value - self.known.working[self.last]).mean())

    def calibrated(self, model: AttributeModel, blended: Blended) -> AttributeModel:
        """Set the ranges by the errors of what `blended` returned."""
        counted = TrackRecord(model.known, estimates=blended.value).counted
        cases = model.known.cases.take(self.last[counted])
        errors = np.abs(blended.value - self.known.working[self.last])[counted]
        varied = [at for at, column in enumerate(cases) if len(np.unique(column.values[column.known])) > 1]
        if len(model.adjuster.line_of) == len(varied) > 0 and len(errors) >= _FEWEST_FOR_SCATTER:
            design = Design.of(
                cases, model.likeness.symbols, np.ones(len(varied)), {c.attribute.iri: _SCATTER_DETAIL for c in cases}
            )
            curves, blended.scatter[counted] = fit_plain(design, np.log(errors / (errors.mean() or 1) + _LEAST_ERROR))
            unseen = np.zeros(len(self.shares))
            unseen[self.last] = blended.scatter
            model = replace(model, scatter=curves, unseen_scatter=unseen)
        record = TrackRecord.of(model.known, blended)
        return replace(model, record=record.with_scores(self.optimism * record.calibration.scores))


def with_tuning(model: AttributeModel, tuning: Tuning) -> AttributeModel:
    adjuster = replace(model.adjuster, strength=tuning.strength)
    return replace(_with_relevance(model, tuning.relevance), adjuster=adjuster, out_of_line=tuning.out_of_line)


def _survivors(model: AttributeModel, targets: Ints) -> Survivors:
    index = model.likeness.index
    return model.survivors(
        model.known.cases.take(targets), index.codes[targets], index.apart_from(index.groups[targets])
    )


def _with_relevance(model: AttributeModel, relevance: Floats) -> AttributeModel:
    return replace(model, likeness=replace(model.likeness, index=replace(model.likeness.index, relevance=relevance)))


def _loss_to_brevity(trials: Trials, tuning: Tuning, analogs: int) -> float:
    if trials.effects.shape[2] <= MOST_LINES:
        return 1.0
    weights = trials.weights(tuning, analogs)
    lending = np.arange(len(weights))[:, None], np.argsort(-weights, axis=1)[:, :analogs]
    weights, misses, effects = weights[lending], trials.misses[lending], trials.effects[lending] * tuning.strength
    unadjusted, moves = (weights * misses).sum(axis=1), np.einsum("ta,tal->tl", weights, effects)
    shown, whole = (
        np.abs(unadjusted + each.sum(axis=1)).mean() for each in (moves * main_lines(effects, weights), moves)
    )
    return float(shown / max(whole, 1e-12))
