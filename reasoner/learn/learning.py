"""Learning a model of one quantity from the cases that have it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from likewise.kb.authored import key
from likewise.kb.errors import LikewiseError
from likewise.kb.table import Column, Ints, Mask, Table
from likewise.reasoner.estimate.blend import Blending
from likewise.reasoner.estimate.retrieve import Index
from likewise.reasoner.learn import similarity
from likewise.reasoner.learn.cases import content_order, informative, strongest
from likewise.reasoner.learn.curves import Curves
from likewise.reasoner.learn.fitting import Design, Fitted, fit_curves
from likewise.reasoner.learn.held_out import TRIALS, HeldOut
from likewise.reasoner.learn.model import Model, encoded
from likewise.reasoner.learn.partitions import Partition, Partitioner, k_means
from likewise.reasoner.learn.qprops import Direction, direction
from likewise.reasoner.learn.scale import Scale, choose_scale
from likewise.reasoner.learn.symbols import Landmark, Levels, Names, Symbols
from likewise.reasoner.workers import one_blas_thread

ANALOGS = 32
FEWEST_CASES = 3
MOST_ANALOGS = 500
MOST_ATTRIBUTES = 100
# What SME's trickle-down gives a match that lies under a matching qprop.
STATED_EMPHASIS = 9.0

_FOLDS = 5
_CURVE_CASES = 20_000
_SCALE_CASES = 4_000


@dataclass(frozen=True, slots=True, eq=False)
class Background:
    """What is known beyond the table.

    Parameters
    ----------
    stated : mapping
        For the folded name of each influence that an author stated, whether it raises the quantity;
        None for a context.
    landmarks : mapping
        Landmarks by the IRI of their attribute.
    levels : mapping
        Stated names and cuts, by the folded name of their attribute.
    groups : array, optional
        For each row, the case that it is part of. Parts of one case never lend to each other.
    """

    stated: Mapping[str, bool | None] = field(default_factory=dict)
    landmarks: Mapping[str, Sequence[Landmark]] = field(default_factory=dict)
    groups: Ints | None = None
    partitioner: Partitioner = k_means
    levels: Mapping[str, str] = field(default_factory=dict)

    def partition(self, column: Column) -> Partition:
        return Partition.of(column.values, self.partitioner, self.levels.get(key(column.attribute.iri)))

    def supported(self, table: Table) -> Mask:
        return np.array([key(c.attribute.within or c.attribute.iri) in self.stated for c in table], bool)

    def signs(self, table: Table) -> Ints:
        """Return 1 for each attribute stated to raise the quantity, -1 for one stated to lower it, and otherwise 0."""
        stated = (self.stated.get(key(c.attribute.iri)) if c.attribute.numeric else None for c in table)
        return np.array([0 if raises is None else 1 if raises else -1 for raises in stated], np.intp)

    def directions(self, table: Table, learned: Sequence[Direction]) -> tuple[Direction, ...]:
        return tuple(
            (way, "rises", "falls")[sign] for way, sign in zip(learned, self.signs(table).tolist(), strict=True)
        )


def lenders(table: Table, quantity: Column) -> Ints:
    """Return the rows that know the quantity, in an order set by their content."""
    known = np.flatnonzero(quantity.known)
    if len(known) < FEWEST_CASES:
        raise LikewiseError(
            f'Too few cases: "{quantity.attribute.name}" is known for {len(known)}, '
            f"and an estimate needs at least {FEWEST_CASES} to draw on. Add more cases."
        )
    return known[content_order(informative(table.take(known)), quantity.values[known], np.arange(len(known)))]


@one_blas_thread()
def learn(table: Table, quantity: Column, analogs: int | None, background: Background) -> Model:
    """Learn to estimate `quantity` from the attributes in `table`."""
    everyone = lenders(table, quantity)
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
    relevance = similarity.first_relevance(fit.spreads, len(rows), ordered, np.where(supported, STATED_EMPHASIS, 1))
    model = Model(
        quantity=quantity.attribute,
        scale=scale,
        rows=rows,
        cases=cases,
        values=quantity.values[rows],
        symbols=symbols,
        index=Index(encoded(symbols, cases), ordered, supported, relevance, groups),
        curves=fit.curves,
        fitted=fit.curves.fitted(cases),
        directions=background.directions(cases, learned),
        doubts=effects.T @ effects / head.size,
        blending=Blending(),
        analogs=analogs or ANALOGS,
        set_aside=len(everyone) - len(rows),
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
