"""Learning a model of one quantity from the cases that have it."""

import numpy as np

from likewise.kb.table import Column, Ints, Table
from likewise.reasoner.carve.qprops import direction
from likewise.reasoner.curves.curves import Curves
from likewise.reasoner.curves.fitting import Design, Fitted, fit_curves
from likewise.reasoner.curves.scale import Scale, choose_scale
from likewise.reasoner.learn.held_out import TRIALS, HeldOut
from likewise.reasoner.learn.relevance import first_relevance
from likewise.reasoner.learn.training import Background, TrainingSet, known_rows
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.parallel.workers import one_blas_thread
from likewise.reasoner.prolog.constants import TRICKLE_DOWN
from likewise.reasoner.retrieve.index import Index
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.likeness import Likeness
from likewise.reasoner.reuse.blending import Blending
from likewise.reasoner.reuse.track_record import TrackRecord
from likewise.reasoner.similarity.levels import Levels
from likewise.reasoner.similarity.names import Names
from likewise.reasoner.similarity.selection import informative, strongest
from likewise.reasoner.similarity.symbols import Symbols, encoded

ANALOGS = 32
MOST_ATTRIBUTES = 100
# What SME's trickle-down gives a match that lies under a matching qprop.
STATED_EMPHASIS = 1.0 + TRICKLE_DOWN

_FOLDS = 5
_CURVE_CASES = 20_000
_SCALE_CASES = 4_000


@one_blas_thread()
def learn_attributes(training: TrainingSet, analogs: int) -> AttributeModel:
    """Learn to estimate a quantity from the attributes of a training set."""
    table, quantity, background = training.table, training.quantity, training.background
    everyone = known_rows(table, quantity)
    sample = everyone[:_SCALE_CASES]
    symbols, design = _design(table, quantity, sample, background)
    scale = choose_scale(quantity.values[sample], design, quantity.attribute.kind == "date")
    rows = everyone[scale.holds(quantity.values[everyone])]
    if not scale.log and np.isfinite(scale.floor):
        scale = Scale.linear(quantity.values[rows])
    working = scale.forward(quantity.values[rows])
    groups = np.arange(len(rows)) if background.groups is None else _renumbered(background.groups[rows])
    folds = groups % _FOLDS if groups.max() else np.arange(len(rows)) % _FOLDS

    if not np.array_equal(rows, sample):
        symbols, design = _design(table, quantity, rows[:_CURVE_CASES], background)
    if design is None:
        cases = Table(len(rows))
        by_fold = [Curves(float(np.median(working[folds != fold]))) for fold in range(folds.max() + 1)]
        fit = Fitted(Curves(float(np.median(working))), by_fold, np.zeros(0))
    else:
        cases = table.like(design.table).take(rows)
        fit = fit_curves(design, working[:_CURVE_CASES], folds[:_CURVE_CASES], background.signs(cases))

    head = cases.take(np.arange(min(len(rows), TRIALS)))
    effects = fit.curves.effects(head)[:, : len(symbols)]
    learned = [direction(column, effect, working[: head.size]) for column, effect in zip(head, effects.T, strict=True)]
    ordered, supported = np.array([isinstance(each, Levels) for each in symbols], bool), background.supported(cases)
    relevance = first_relevance(fit.spreads, len(rows), ordered, np.where(supported, STATED_EMPHASIS, 1))
    known = KnownCases(
        quantity=quantity.attribute,
        scale=scale,
        rows=training.rows[rows],
        cases=cases,
        values=quantity.values[rows],
        set_aside=len(everyone) - len(rows),
    )
    index = Index(encoded(symbols, cases), ordered, supported, relevance, groups)
    model = AttributeModel(
        record=TrackRecord(known),
        likeness=Likeness(symbols, index, background.directions(cases, learned)),
        curves=fit.curves,
        fitted=fit.curves.fitted(cases),
        covariance=effects.T @ effects / head.size,
        blending=Blending(),
        analogs=analogs,
    )
    held_out = HeldOut(model, fit.by_fold, folds)
    return held_out.calibrated(held_out.tuned() if symbols else model)


def _renumbered(groups: Ints) -> Ints:
    """Number groups in order of first appearance, which does not depend on their names."""
    _, firsts, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[inverse]


def _design(
    table: Table, quantity: Column, rows: Ints, background: Background
) -> tuple[tuple[Symbols, ...], Design | None]:
    cases = strongest(informative(table.take(rows)), quantity.values[rows], MOST_ATTRIBUTES)
    symbols: list[Symbols] = []
    for column in cases:
        # Low, Medium and High are those of the whole library, as the graph has them.
        whole = table[column.attribute.iri]
        if column.attribute.numeric:
            partition = background.partition(whole)
            symbols.append(Levels.of(column, partition, background.landmarks.get(column.attribute.iri, ())))
        else:
            symbols.append(Names.of(whole.without(~quantity.known)))
    emphasis = np.where(background.supported(cases), STATED_EMPHASIS, 1.0)
    return tuple(symbols), Design.of(cases, symbols, emphasis) if symbols else None
