"""Trying known cases as targets, with curves that have not seen them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from likewise.kb.table import Floats, Ints
from likewise.reasoner.curves.curves import Curves
from likewise.reasoner.learn.relevance import Trials, prior_for, tune
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.retrieve.index import Ranking, survivors_for
from likewise.reasoner.reuse.blending import blend
from likewise.reasoner.reuse.track_record import TrackRecord

TRIALS = 2_000


class HeldOut:
    """Tunes and calibrates a model. `by_fold[f]` are curves fitted without the cases of fold f."""

    def __init__(self, model: AttributeModel, by_fold: Sequence[Curves], folds: Ints) -> None:
        self.model, self.by_fold, self.folds = model, by_fold, folds
        self.working = model.known.working
        # Among parts the mapping has the last word, so finer tuning would be wasted.
        self.most = TRIALS if len(np.unique(model.likeness.index.groups)) == len(folds) else TRIALS // 2
        self._fitted = np.full((len(by_fold), len(folds)), np.nan)

    def fitted(self, targets: Ints, rows: Ints) -> Floats:
        """Return what each target's held-out curves give for its `rows`."""
        folds = self.folds[targets]
        for fold, curves in enumerate(self.by_fold):
            needed = np.unique(rows[folds == fold])
            needed = needed[np.isnan(self._fitted[fold, needed])]
            self._fitted[fold, needed] = curves.fitted(self.model.known.cases.take(needed))
        return self._fitted[folds[:, None], rows]

    def ranking(self, model: AttributeModel, targets: Ints, wanted: int) -> Ranking:
        index = model.likeness.index
        return index.ranking(index.codes[targets], survivors_for(model.analogs), wanted, index.groups[targets])

    def trials(self, model: AttributeModel, targets: Ints, wanted: int) -> Trials:
        rows, mismatch = self.ranking(model, targets, wanted)
        own, theirs = self.fitted(targets, targets[:, None]), self.fitted(targets, rows)
        truths = self.working[targets] - own[:, 0]
        usual = np.abs(truths).mean() or 1
        # Errors are judged in the quantity's own unit, where those on large values count for more.
        importance = np.exp((own[:, 0] - own.max()) / 2) if model.known.scale.log else np.ones(len(targets))
        return Trials(
            differences=model.likeness.index.differences(model.likeness.index.codes[targets], rows),
            licensed=np.isfinite(mismatch),
            residuals=(self.working[rows] - theirs) / usual,
            gaps=(own - theirs) / usual,
            truths=truths / usual,
            importance=importance / importance.sum(),
        )

    def tuned(self) -> AttributeModel:
        """Tune over all that retrieval passes on, and then over the analogs that the result would choose."""
        model, targets = self.model, np.arange(min(len(self.folds), self.most))
        trials = self.trials(model, targets, survivors_for(model.analogs))
        nearest = replace(trials, differences=trials.differences[:, : model.analogs])
        prior = prior_for(model.likeness.index.relevance, nearest)
        relevance, blending = tune(trials, prior, prior)
        model = _with_relevance(model, relevance)
        relevance, blending = tune(self.trials(model, targets, model.analogs), (relevance, blending), prior)
        return replace(_with_relevance(model, relevance), blending=blending)

    def calibrated(self, model: AttributeModel) -> AttributeModel:
        """Measure errors for the intervals, on cases not used for tuning where there are enough."""
        targets = np.arange(len(self.folds))[-self.most :]
        rows, mismatch = self.ranking(model, targets, model.analogs)
        own, theirs = self.fitted(targets, targets[:, None])[:, 0], self.fitted(targets, rows)
        blended = blend(
            model.blending, model.known.scale.floor, self.working[rows], own[:, None] - theirs, own, mismatch
        )
        variances = model.variances(model.known.cases.take(targets), model.likeness.index.codes[targets])
        return replace(model, record=TrackRecord.of(model.known, blended, variances))


def _with_relevance(model: AttributeModel, relevance: Floats) -> AttributeModel:
    return replace(model, likeness=replace(model.likeness, index=replace(model.likeness.index, relevance=relevance)))
