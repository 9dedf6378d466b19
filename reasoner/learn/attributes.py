"""Learning a model of one quantity from the cases that have it."""

from collections.abc import Collection
from dataclasses import fields, replace

import numpy as np

from likewise.kb.names import folded
from likewise.kb.table import Attribute, Column, Floats, Mask
from likewise.reasoner.carve.carver import Carver
from likewise.reasoner.carve.qprops import direction
from likewise.reasoner.curves.curves import Curves
from likewise.reasoner.curves.fitting import Fitted, fit_curves, fit_plain
from likewise.reasoner.curves.laws import Law, find_laws
from likewise.reasoner.learn.held_out import TRIALS, HeldOut
from likewise.reasoner.learn.sample import CURVE_CASES, Sample
from likewise.reasoner.learn.training import STATED_EMPHASIS, TrainingSet
from likewise.reasoner.learn.tuning import first_relevance
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.parallel.workers import one_blas_thread
from likewise.reasoner.retrieve.index import Index, loading_the_scan
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.likeness import Likeness
from likewise.reasoner.reuse.adjustment import MOST_LINES, Adjuster, lines_of
from likewise.reasoner.reuse.track_record import TrackRecord
from likewise.reasoner.similarity.dates import SeasonalDates
from likewise.reasoner.similarity.levels import ContextualLevels, Levels
from likewise.reasoner.similarity.place import place_in
from likewise.reasoner.similarity.symbols import Symbols, encoded

# Each fit of the curves leaves out one of so many folds.
_FOLDS = 5
# If leaving lines out raises the held-out error by this factor, a model with fewer attributes is tried.
_RUINOUS = 1.1
# The most lines that a model keeps. Effects spread over more are lost when an estimate shows only some.
_WIDEST = 5 * MOST_LINES
# With this share of zeros, whether a value is zero is a question of its own.
_MANY_ZEROS = 0.35
# A law needs so many cases for each other attribute, of which no more than so many count.
_CASES_A_RIVAL, _MOST_RIVALS = 8, 6
# Under an index, time starts out as relevant as a curve with this share of the spread of all.
_RECENCY = 0.05


@one_blas_thread()
def learn_attributes(training: TrainingSet, analogs: int) -> AttributeModel:
    """Learn to estimate a quantity from the attributes of a training set."""
    with loading_the_scan(TRIALS * len(training.known_values) * len(training.table.columns)):
        sample = Sample.of(training).with_telling_facets().without_noise().narrowed(_WIDEST)
        held_out = _fitted(sample, analogs)
    model, loss_to_brevity = held_out.tuned()
    blended = held_out.blended(model)
    if loss_to_brevity > _RUINOUS:
        its_held_out = _fitted(sample.narrowed(MOST_LINES), analogs)
        narrow = its_held_out.tuned()[0]
        if held_out.error(its_blend := its_held_out.blended(narrow)) < held_out.error(blended):
            model, blended = narrow, its_blend
    return held_out.calibrated(model, blended)


def _fitted(sample: Sample, analogs: int) -> HeldOut:
    """Fit the curves, and return a model that is ready to be tuned."""
    known, symbols, background = sample.known_cases(), sample.symbols, sample.training.background
    cases, working, count, folds = known.cases, known.working, len(known.rows), known.folds(_FOLDS)
    if sample.design is None:
        by_fold = [Curves(float(np.median(working[folds != fold]))) for fold in range(folds.max() + 1)]
        fit = Fitted(Curves(float(np.median(working))), by_fold, np.zeros(0))
    else:
        fit = fit_curves(sample.design, working[:CURVE_CASES], folds[:CURVE_CASES], sample.signs())

    head = cases.take(np.arange(min(count, TRIALS)))
    effects = fit.curves.effects(head)[:, : len(symbols)]
    learned = [direction(column, effect, working[: head.size]) for column, effect in zip(head, effects.T, strict=True)]
    learned = background.borne_out(known.quantity, cases, learned)
    ordered, supported = np.array([isinstance(each, Levels) for each in symbols], bool), background.supported(cases)
    # An index leaves time no curve, but the nearer case is still the safer one.
    spreads = np.where(sample.training.is_indexed(cases), _RECENCY * fit.spreads.sum(), fit.spreads)
    relevance = first_relevance(spreads, count, ordered, np.where(supported, STATED_EMPHASIS, 1))
    sure = np.array([column.attribute.iri in sample.sure for column in cases], bool)
    directions = tuple(way if sure[at] else None for at, way in enumerate(background.directions(cases, learned)))
    seasonal = _seasonal_dates(known, effects.var(axis=0))
    model = AttributeModel(
        record=TrackRecord(known),
        likeness=likeness_of(sample, known, seasonal, relevance, directions, _hurdle(sample, known)),
        adjuster=Adjuster.of(replace(fit.curves, laws=_laws(known, fit.curves, sure)), lines_of(cases, known.facets)),
        covariance=effects.T @ effects / head.size,
        analogs=analogs,
        by_fold=tuple(fit.by_fold),
    )
    return HeldOut(model, sample.training.shares(sample.rows), fit.optimism)


def likeness_of(
    sample: Sample,
    known: KnownCases,
    seasonal: Collection[str],
    relevance: Floats,
    directions: tuple[str | None, ...],
    hurdle: Curves | None,
) -> Likeness:
    """Index the known cases. Some dates are matched as `seasonal`, and some quantities within their contexts."""
    background = sample.training.background

    def matched(symbols: Symbols, column: Column) -> Symbols:
        if not isinstance(symbols, Levels):
            return symbols
        if column.contexts:
            return _within_contexts(symbols, column.contexts.attribute, background.carver)
        return SeasonalDates.like(symbols, column) if symbols.attribute.iri in seasonal else symbols

    symbols = tuple(map(matched, sample.symbols, known.cases))
    ordered = np.array([isinstance(each, Levels) for each in symbols], bool)
    index = Index(encoded(symbols, known.cases), ordered, background.supported(known.cases), relevance, known.groups)
    return Likeness(symbols, index, directions, known.discounts, hurdle)


def _within_contexts(levels: Levels, category: Attribute, carver: Carver) -> Levels:
    if (column := carver.quantities.get(levels.attribute.iri)) is None:
        return levels
    by_context = {
        folded(value): Levels.of(column.take(context.rows), partition)
        for value, context in carver.contexts.by_value(category).items()
        if (partition := carver.partition(levels.attribute, context)) and partition.cuts
    }
    return ContextualLevels(
        **{each.name: getattr(levels, each.name) for each in fields(Levels)}, category=category, by_context=by_context
    )


def _hurdle(sample: Sample, known: KnownCases) -> Curves | None:
    """Where many values are zero, learn the chance that one is not. For a flag, that chance is the estimate itself."""
    some = (known.values[:CURVE_CASES] != 0).astype(float)
    if (
        sample.design is None
        or some.mean() > 1 - _MANY_ZEROS
        or known.values.min() < 0
        or np.isin(known.values, (0, 1)).all()
    ):
        return None
    return fit_plain(sample.design, some, robust=False)[0]


def _laws(known: KnownCases, curves: Curves, sure: Mask) -> tuple[Law, ...]:
    """Find the laws of the quantities and dates that surely matter. Places, seasons and grades have none."""
    rows = np.flatnonzero(~known.is_copy)[:CURVE_CASES]
    # Among few cases, a regular curve may only be standing in for the other attributes.
    if len(rows) < _CASES_A_RIVAL * min(len(sure) - 1, _MOST_RIVALS):
        return ()
    cases, facets = known.cases.take(rows), {facet.attribute.iri for facet in known.facets}
    profile, place = curves.plain.profile(cases), place_in(cases) or ()
    residuals = known.working[rows] - profile.fitted
    return tuple(
        law
        for at, column in enumerate(cases)
        if sure[at] and column.attribute.numeric and not column.attribute.order
        if at not in place and column.attribute.iri not in facets and column.attribute != known.time
        for law in find_laws(at, column, profile.own[:, at], residuals, known.scale.log)
    )


def _seasonal_dates(known: KnownCases, variances: Floats) -> set[str]:
    """Return the IRIs of the dates whose season has a greater effect than their trend."""
    of = {each.attribute.iri: variance for each, variance in zip(known.cases, variances.tolist(), strict=True)}
    seasons = (facet for facet in known.facets if facet.part == "season")
    return {facet.date.iri for facet in seasons if of[facet.attribute.iri] > of[facet.date.iri]}
