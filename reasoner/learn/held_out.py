"""Trying known cases as targets, with curves and costs that have not seen them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.curves.fitting import Design, fit_plain
from likewise.reasoner.learn.tuning import Trials, Tuning, atypicality, likeness_first, prior_for, tune
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.retrieve.index import Survivors
from likewise.reasoner.reuse.adjustment import main_lines
from likewise.reasoner.reuse.blending import Blended
from likewise.reasoner.reuse.track_record import TrackRecord

# How many cases are tried as targets, for tuning and again for calibration.
TRIALS = 2_000
# The first round of tuning only has to steer retrieval, and takes fewer.
_ROUGH_TRIALS = 600
# The error of fewer analogs than this is too ragged to tune by.
_FEWEST_TUNED = 6
# Where the same cases tune and calibrate, each of so many parts is estimated with costs tuned on the others.
_TUNING_FOLDS = 3
# Curves for the size of errors need this many cases, and may bend in this many ways. An error counts as at least
# this share of the usual one, so that a lucky hit does not steer them.
_FEWEST_FOR_SCATTER, _SCATTER_DETAIL, _LEAST_ERROR = 100, 4, 0.5


class Tuned(NamedTuple):
    """A tuned model.

    Parameters
    ----------
    out_of_line : float
        The factor of the cost of being out of line.
    loss_to_brevity : float
        The factor by which its held-out error rises because an estimate shows only some lines.
    """

    model: AttributeModel
    out_of_line: float = 0.0
    loss_to_brevity: float = 1.0

    def own_costs(self, rows: Ints | slice, fitted: Floats) -> Floats:
        """Return what some known cases cost, whatever the target: for their weight, and for lying off the curves."""
        known = self.model.known
        residuals = (known.working[rows] - fitted) / self.model.adjuster.usual_error
        costs: Floats = self.out_of_line * atypicality(residuals) + known.discounts[rows]
        return costs


class HeldOut:
    """A model with its held-out cases, by which it is tuned and calibrated. `shares` say how much each counts."""

    def __init__(self, model: AttributeModel, shares: Floats) -> None:
        self.model, self.known, self.shares = model, model.known, shares
        # The first cases tune and the last calibrate, so the two differ where there are enough.
        self.first, self.last = np.arange(len(shares))[:TRIALS], np.arange(len(shares))[-TRIALS:]

    def _folds(self, targets: Ints) -> Iterator[tuple[int, Mask]]:
        folds = self.model.folds[targets]
        return ((fold, folds == fold) for fold in np.unique(folds).tolist())

    def _trials(self, model: AttributeModel, targets: Ints) -> Trials:
        (rows, differences, licensed), cases, working = _survivors(model, targets), self.known.cases, self.known.working
        own, theirs = np.empty(len(targets)), np.empty(rows.shape)
        effects = np.empty((*rows.shape, len(model.adjuster.strength)), np.float32)
        for fold, tried in self._folds(targets):
            unseen = replace(model.adjuster, curves=model.by_fold[fold])
            ends = unseen.profile_of(cases, targets[tried, None]), unseen.profile_of(cases, rows[tried])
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

    def tuned(self) -> tuple[Tuned, list[Tuned]]:
        """Tune over the cases that retrieval passes on, and again over those that it passes on after that.

        Also returns, for each part of the cases that will calibrate, a model whose costs have not seen it.
        """
        model, analogs = self.model, max(self.model.analogs, _FEWEST_TUNED)
        if not model.likeness.symbols:
            return Tuned(model), [Tuned(model)]
        trials = self._trials(model, self.first[:_ROUGH_TRIALS])
        prior = prior_for(model.likeness.index.relevance, trials)
        rough = tune(trials, analogs, prior, prior)
        trials = self._trials(_with_relevance(model, rough.relevance), self.first)

        def tuned_on(some: Trials, start: Tuning) -> Tuned:
            tuning = likeness_first(some, analogs, tune(some, analogs, start, prior))
            adjuster = replace(model.adjuster, strength=tuning.strength, usual_error=trials.usual_error)
            retuned = replace(_with_relevance(model, tuning.relevance), adjuster=adjuster)
            return Tuned(retuned, tuning.out_of_line, _loss_to_brevity(some, tuning, analogs))

        tuned, parts = tuned_on(trials, rough), self.known.folds(_TUNING_FOLDS)[self.first]
        costs = tuned.own_costs(slice(None), model.adjuster.curves.fitted(self.known.cases))
        tuned = tuned._replace(model=replace(tuned.model, likeness=replace(tuned.model.likeness, out_of_line=costs)))
        if self.last[0] > self.first[-1]:
            return tuned, [tuned]
        return tuned, [tuned_on(trials.take(parts != part), prior) for part in range(parts.max() + 1)]

    def blended(self, unaware: Sequence[Tuned]) -> Blended:
        """Estimate the last cases as a batch would, but each with the curves and the costs that have not seen it."""
        cases, parts, blends, places = self.known.cases, self.known.folds(len(unaware))[self.last], [], []
        for part in np.unique(parts).tolist():
            tuned, place = unaware[part], np.flatnonzero(parts == part)
            model, targets, index = tuned.model, self.last[place], tuned.model.likeness.index
            survivors = _survivors(model, targets)
            for fold, tried in self._folds(targets):
                own, blind = survivors.take(tried), model.unaware_of(fold)
                needed, at = np.unique(own.rows, return_inverse=True)
                costs = tuned.own_costs(needed, model.by_fold[fold].fitted(cases.take(needed)))
                ranking = own.best(index.relevance, costs[at.reshape(own.rows.shape)], model.analogs)
                blends.append(blind.reused(cases.take(targets[tried]), index.codes[targets[tried]], ranking).blended)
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
            model = replace(model, scatter=curves)
        return replace(model, record=TrackRecord.of(model.known, blended))


def _survivors(model: AttributeModel, targets: Ints) -> Survivors:
    index = model.likeness.index
    return model.survivors(model.known.cases.take(targets), index.codes[targets], index.groups[targets])


def _with_relevance(model: AttributeModel, relevance: Floats) -> AttributeModel:
    return replace(model, likeness=replace(model.likeness, index=replace(model.likeness.index, relevance=relevance)))


def _loss_to_brevity(trials: Trials, tuning: Tuning, analogs: int) -> float:
    weights, effects = trials.weights(tuning, analogs), trials.effects * tuning.strength
    unadjusted, moves = (weights * trials.misses).sum(axis=1), np.einsum("ta,tal->tl", weights, effects)
    shown, whole = (
        np.abs(unadjusted + each.sum(axis=1)).mean() for each in (moves * main_lines(effects, weights), moves)
    )
    return float(shown / max(whole, 1e-12))
