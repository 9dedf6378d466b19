"""Trying known cases as targets, with curves that have not seen them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.curves.curves import Curves
from likewise.reasoner.curves.fitting import Design, fit_plain
from likewise.reasoner.learn.tuning import Trials, Tuning, atypicality, likeness_first, prior_for, tune
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.retrieve.index import Survivors, survivors_for
from likewise.reasoner.reuse.adjustment import main_lines
from likewise.reasoner.reuse.blending import Blended
from likewise.reasoner.reuse.track_record import TrackRecord

# How many cases are tried as targets, for tuning and again for calibration.
TRIALS = 2_000
# The first round of tuning only has to steer retrieval, and takes fewer.
_ROUGH_TRIALS = 600
# The error of fewer analogs than this is too ragged to tune by.
_FEWEST_TUNED = 6
# Screening and tuning flatter the errors of the cases that they saw, by about this many cases for each attribute.
_OPTIMISM = 0.5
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

    def out_of_line_costs(self, rows: Ints | slice, fitted: Floats) -> Floats:
        """Return what it costs that the values of some known cases lie away from what the curves give for them."""
        residuals = (self.model.known.working[rows] - fitted) / self.model.adjuster.usual_error
        return self.out_of_line * atypicality(residuals)


class HeldOut:
    """A model with its held-out cases.

    Tunes and calibrates a model. `by_fold[f]` are curves fitted without the cases of fold f.
    """

    def __init__(self, model: AttributeModel, by_fold: Sequence[Curves], folds: Ints) -> None:
        self.model, self.known, self.by_fold, self.folds = model, model.known, by_fold, folds
        # Among parts the mapping has the last word, so finer tuning would be wasted.
        most = TRIALS if len(np.unique(model.likeness.index.groups)) == len(folds) else TRIALS // 2
        # The first cases tune and the last calibrate, so the two differ where there are enough.
        self.first, self.last = np.arange(len(folds))[:most], np.arange(len(folds))[-most:]

    def _folds(self, targets: Ints) -> Iterator[tuple[Curves, Mask]]:
        return ((curves, own) for fold, curves in enumerate(self.by_fold) if (own := self.folds[targets] == fold).any())

    def _trials(self, model: AttributeModel, targets: Ints) -> Trials:
        (rows, differences, licensed), cases, working = _survivors(model, targets), self.known.cases, self.known.working
        own, theirs = np.empty(len(targets)), np.empty(rows.shape)
        effects = np.empty((*rows.shape, len(model.adjuster.strength)), np.float32)
        for curves, fold in self._folds(targets):
            unseen = replace(model.adjuster, curves=curves)
            ends = unseen.profiles(cases.take(targets[fold]), cases, rows[fold])
            own[fold], theirs[fold], effects[fold] = ends[0].fitted[:, 0], ends[1].fitted, unseen.steps(*ends)
        usual = float(np.abs(working[targets] - own).mean()) or 1.0
        # Errors are judged in the quantity's own unit, where those on large values count for more.
        importance = np.exp((own - own.max()) / 2) if self.known.scale.log else np.ones(len(targets))
        return Trials(
            usual_error=usual,
            differences=differences,
            licensed=licensed,
            atypical=atypicality((working[rows] - theirs) / usual),
            misses=(working[rows] - working[targets, None]) / usual,
            effects=effects / usual,
            importance=importance / importance.sum(),
        )

    def tuned(self) -> Tuned:
        """Tune over the cases that retrieval passes on, and again over those that it passes on after that."""
        model, analogs = self.model, max(self.model.analogs, _FEWEST_TUNED)
        if not model.likeness.symbols:
            return Tuned(model)
        trials = self._trials(model, self.first[:_ROUGH_TRIALS])
        prior = prior_for(model.likeness.index.relevance, trials)
        tuning = tune(trials, analogs, prior, prior)
        trials = self._trials(_with_relevance(model, tuning.relevance), self.first)
        tuning = likeness_first(trials, analogs, tune(trials, analogs, tuning, prior))
        adjuster = replace(model.adjuster, strength=tuning.strength, usual_error=trials.usual_error)
        model = replace(_with_relevance(model, tuning.relevance), adjuster=adjuster)
        tuned = Tuned(model, tuning.out_of_line, _loss_to_brevity(trials, tuning, analogs))
        costs = tuned.out_of_line_costs(slice(None), adjuster.curves.fitted(self.known.cases))
        return tuned._replace(model=replace(model, likeness=replace(model.likeness, out_of_line=costs)))

    def blended(self, tuned: Tuned) -> Blended:
        """Estimate the last cases as a batch would, but each with the curves that have not seen it."""
        model, cases = tuned.model, self.known.cases
        survivors, blends, places = _survivors(model, self.last), [], []
        for curves, fold in self._folds(self.last):
            own, unseen = survivors.take(fold), replace(curves, deviations=model.adjuster.curves.deviations)
            needed, at = np.unique(own.rows, return_inverse=True)
            costs = tuned.out_of_line_costs(needed, curves.fitted(cases.take(needed)))[at.reshape(own.rows.shape)]
            ranking = own.best(model.likeness.index.relevance, costs, model.analogs)
            blind = replace(model, adjuster=replace(model.adjuster, curves=unseen))
            blends.append(blind.reused(cases.take(self.last[fold]), ranking).blended)
            places.append(np.flatnonzero(fold))
        return Blended.joined(blends, places)

    def error(self, blended: Blended) -> float:
        """Return the mean absolute error, on the working scale, of what `blended` returned."""
        return float(np.abs(blended.value - self.known.working[self.last]).mean())

    def calibrated(self, model: AttributeModel, blended: Blended) -> AttributeModel:
        """Set the ranges by the errors of what `blended` returned."""
        cases, errors = model.known.cases.take(self.last), np.abs(blended.value - self.known.working[self.last])
        varied = [at for at, column in enumerate(cases) if len(np.unique(column.values[column.known])) > 1]
        if len(model.adjuster.line_of) == len(varied) > 0 and len(errors) >= _FEWEST_FOR_SCATTER:
            design = Design.of(
                cases, model.likeness.symbols, np.ones(len(varied)), {c.attribute.iri: _SCATTER_DETAIL for c in cases}
            )
            curves, unseen = fit_plain(design, np.log(errors / (errors.mean() or 1) + _LEAST_ERROR))
            model, blended = replace(model, scatter=curves), blended._replace(scatter=unseen)
        variances = model.variances(cases, model.likeness.index.codes[self.last])
        record = TrackRecord.of(model.known, blended, variances)
        stretch = 1 + _OPTIMISM * len(model.adjuster.line_of) / len(self.folds)
        calibration = replace(record.calibration, scores=stretch * record.calibration.scores)
        return replace(model, record=replace(record, calibration=calibration))


def _survivors(model: AttributeModel, targets: Ints) -> Survivors:
    index = model.likeness.index
    return index.compared(index.codes[targets], survivors_for(model.analogs), index.groups[targets])


def _with_relevance(model: AttributeModel, relevance: Floats) -> AttributeModel:
    return replace(model, likeness=replace(model.likeness, index=replace(model.likeness.index, relevance=relevance)))


def _loss_to_brevity(trials: Trials, tuning: Tuning, analogs: int) -> float:
    weights, effects = trials.weights(tuning, analogs), trials.effects * tuning.strength
    unadjusted, moves = (weights * trials.misses).sum(axis=1), np.einsum("ta,tal->tl", weights, effects)
    shown, whole = (
        np.abs(unadjusted + each.sum(axis=1)).mean() for each in (moves * main_lines(effects, weights), moves)
    )
    return float(shown / max(whole, 1e-12))
