"""Learning the adjustment curves.

They are fitted once for each fold, without that fold, and averaged. The average is steadier
than one fit, and each fold's own curves give errors that their fit has not seen.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, compress
from typing import Self

import numpy as np
import scipy

from likewise.kb.table import Floats, Ints, Mask, Table
from likewise.reasoner.curves.bases import Shape, Shapes
from likewise.reasoner.curves.curves import Curves, Layout
from likewise.reasoner.curves.ridge import Ridge, Terms, fit_ridge
from likewise.reasoner.parallel.workers import in_threads
from likewise.reasoner.similarity.place import place_in
from likewise.reasoner.similarity.symbols import Symbols

# Each fit takes the best so many pairs among so many of the strongest attributes.
_PAIRS, _PAIRED_ATTRIBUTES = 20, 10
# The prior variance with which a pair is tried, in units of the residuals' own.
_PAIR_PRIOR = 0.1
# How many cases are enough to rank the pairs.
_EVIDENCE_CASES = 5_000
# The first prior variance of the consensus, in units of the noise: wide, since it is one feature for all.
_CONSENSUS_VARIANCE = 5.0
# With this many cases, a first fit need not be repeated with its outliers weighed down.
_MANY_CASES = 2_000
# The bends of all curves share this many features, which keeps a wide table quick.
_BEND_FEATURES = 300
# A feature that the data determines less than this is not worth carrying into the larger fit.
_WORTH_KEEPING = 0.02
# A map needs more detail than other pairs do.
_PLACE_RANK = 8
# With fewer cases than this, no fit can spare any, and the curves are those of one fit to them all.
_FEWEST_AVERAGED = 12
# Below this many cells, threads cost more than they save.
_WORTH_THREADS = 100_000
# Each fit may take 100 MB. Three at a time do five in two rounds.
_FITS_AT_ONCE = 3


@dataclass(frozen=True, slots=True, eq=False)
class Design:
    """The known cases as features: `own` for all attributes side by side, and `paired` for each.

    `shares` say how much each case counts.
    """

    table: Table
    layout: Layout
    shapes: list[Shapes]
    own: Floats
    terms: Terms
    attribute_of_feature: Ints
    paired: list[Floats]
    place: tuple[int, int] | None
    occupancy: list[Floats]
    shares: Floats

    @classmethod
    def of(
        cls,
        table: Table,
        symbols: Sequence[Symbols],
        emphasis: Floats,
        bends: Mapping[str, int] | None = None,
        shares: Floats | None = None,
    ) -> Self:
        """`emphasis` widens each attribute's prior, and `bends` limits how many bends some curves have, by IRI."""
        layout = Layout.of(table, symbols)
        slots, place = layout.slots(table), place_in(table)
        detail = max(6, _BEND_FEATURES // max(1, sum(column.attribute.numeric for column in table)))
        details = [min(detail, (bends or {}).get(column.attribute.iri, detail)) for column in table]
        shapes = [
            basis.shapes(slots[at], details[at], _PLACE_RANK)
            if at in (place or ())
            else basis.shapes(slots[at], details[at])
            for at, basis in enumerate(layout.bases)
        ]
        shapes = [
            Shapes([(shape, matrix * np.sqrt(weight)) for shape, matrix in each.own], each.paired)
            for each, weight in zip(shapes, emphasis, strict=True)
        ]
        blocks = [(at, shape, matrix) for at, each in enumerate(shapes) for shape, matrix in each.own]
        terms = Terms.of([matrix.shape[1] for _, _, matrix in blocks], [shape for _, shape, _ in blocks])
        filled = [each.matrix(len(shape.paired)) for each, shape in zip(slots, shapes, strict=True)]
        own = np.hstack([filled[at] @ matrix for at, _, matrix in blocks])
        owners = np.array([at for at, _, _ in blocks])[terms.of_feature]
        paired = [each @ shape.paired for each, shape in zip(filled, shapes, strict=True)]
        occupancy = [each.occupancy(len(shape.paired)) for each, shape in zip(slots, shapes, strict=True)]
        shares = np.ones(table.size) if shares is None else shares
        return cls(table, layout, shapes, own, terms, owners, paired, place, occupancy, shares)

    def keeping(self, kept: Mask) -> "Design":
        """Return the design of the `kept` attributes alone."""
        table = Table(self.table.size, tuple(compress(self.table, kept)))
        features = kept[self.attribute_of_feature]
        terms, of_feature = np.unique(self.terms.of_feature[features], return_inverse=True)
        return Design(
            table,
            Layout.over(tuple(compress(self.layout.bases, kept)), table),
            list(compress(self.shapes, kept)),
            self.own[:, features],
            Terms(of_feature, self.terms.shapes[terms], self.terms.variances[terms]),
            (np.cumsum(kept) - 1)[self.attribute_of_feature[features]],
            list(compress(self.paired, kept)),
            place_in(table),
            list(compress(self.occupancy, kept)),
            self.shares,
        )

    def fit_alone(self, values: Floats, rows: Ints | slice = slice(None), held_out: bool = False) -> Ridge:
        """Fit one curve for each attribute, and no pairs."""
        count = len(values[rows])
        rounds = (2, 2) if held_out or count < _MANY_CASES else (3,)
        return fit_ridge(self.own[rows], values[rows], self.terms, self.shares[rows], rounds, held_out)

    def effects(self, coefficients: Floats) -> Floats:
        """Return the case-by-attribute effects of the attributes' own curves."""
        by_attribute = np.zeros((len(coefficients), len(self.shapes)))
        by_attribute[np.arange(len(coefficients)), self.attribute_of_feature] = coefficients
        return self.own @ by_attribute

    def pairable(self, spreads: Floats) -> list[int]:
        """Return the attributes that may join pairs: those whose own curves have the greatest `spreads`."""
        return sorted(int(at) for at in np.argsort(-spreads, kind="stable")[:_PAIRED_ATTRIBUTES] if spreads[at] > 0)

    def products(self, pair: tuple[int, int], rows: Ints) -> Floats:
        first, second = (self.paired[at][rows] for at in pair)
        return (first[:, :, None] * second[:, None, :]).reshape(len(rows), -1)


@dataclass(frozen=True, slots=True, eq=False)
class _Coefficients:
    """The coefficients of one fit, on the standardised quantity."""

    intercept: float
    own: Floats
    pairs: dict[tuple[int, int], Floats]
    spreads: Floats


@dataclass(frozen=True, slots=True, eq=False)
class Fitted:
    """The averaged curves, each fold's curves, and the spread of each attribute's own curve."""

    curves: Curves
    by_fold: list[Curves]
    spreads: Floats


def fit_curves(design: Design, values: Floats, folds: Ints, signs: Ints) -> Fitted:
    """`signs` makes an attribute's curve only rise (1) or only fall (-1)."""
    centre, size = float(values.mean()), float(values.std()) or 1.0
    standard = (values - centre) / size
    others = [np.flatnonzero(folds != fold) for fold in range(folds.max() + 1)]
    fit_fold = partial(_fit_fold, design, standard, signs)
    fits = (
        in_threads(fit_fold, others, _FITS_AT_ONCE) if design.own.size > _WORTH_THREADS else list(map(fit_fold, others))
    )
    spreads = size * np.mean([fit.spreads for fit in fits], axis=0)
    average = _curves(
        design, fits if len(values) >= _FEWEST_AVERAGED else [fit_fold(np.arange(len(values)))], centre, size, signs
    )
    centres = average.effects(design.table).mean(axis=0)
    by_fold = [_curves(design, [fit], centre, size, signs) for fit in fits]
    deviations = tuple(
        np.sqrt(1 - 1 / len(fits)) * np.column_stack([curves.tables[at] - table for curves in by_fold])
        for at, table in enumerate(average.tables)
    )
    typical = average.typical + float(centres.sum())
    return Fitted(replace(average, typical=typical, centres=centres, deviations=deviations), by_fold, spreads)


def fit_plain(design: Design, values: Floats, robust: bool = True) -> tuple[Curves, Floats]:
    """Fit one curve for each attribute, once. Also returns what the curves would give for each case without it."""
    centre, size = float(values.mean()), float(values.std()) or 1.0
    standard = (values - centre) / size
    # Outliers are weighed down only from a second round on.
    ridge = fit_ridge(design.own, standard, design.terms, design.shares, (2, 2) if robust else (4,), held_out=True)
    fit, unsigned = (
        _Coefficients(ridge.intercept, ridge.coefficients, {}, np.zeros(0)),
        np.zeros(len(design.shapes), np.intp),
    )
    return _curves(design, [fit], centre, size, unsigned), values - size * ridge.residuals


def _fit_fold(design: Design, values: Floats, signs: Ints, rows: Ints) -> _Coefficients:
    alone = design.fit_alone(values, rows)
    spreads = design.effects(alone.coefficients).std(axis=0)
    # A pair could undo a stated direction, so such attributes join none.
    pairs = _promising_pairs(design, rows, alone.residuals * alone.weights, spreads * (signs == 0))
    kept = np.flatnonzero(alone.determined >= min(_WORTH_KEEPING, alone.determined.max()))
    widths = [design.paired[first].shape[1] * design.paired[second].shape[1] for first, second in pairs]
    terms = replace(alone.terms, of_feature=alone.terms.of_feature[kept])
    terms += Terms.of(widths, [Shape.PAIR] * len(pairs))
    terms += Terms(np.zeros(1, np.intp), np.array([Shape.TREND]), np.array([_CONSENSUS_VARIANCE]))
    # Filled in place, since this is the largest array that learning makes.
    ends = np.cumsum([len(kept), *widths])
    features = np.empty((len(rows), ends[-1] + 1))
    singles, *products, agreed = np.split(features, ends, axis=1)
    for block in np.array_split(np.arange(len(rows)), 1 + len(rows) // _EVIDENCE_CASES):
        singles[block] = design.own[np.ix_(rows[block], kept)]
    for pair, product in zip(pairs, products, strict=True):
        product[:] = design.products(pair, rows)
    consensus = _consensus(singles, values[rows], alone.terms.shapes[alone.terms.of_feature[kept]] != Shape.BEND)
    agreed[:, 0] = singles @ consensus
    joint = fit_ridge(features, values[rows], terms, design.shares[rows], (3, 2), robust=alone.weights)
    own = np.zeros(design.own.shape[1])
    own[kept], *joins, shared = np.split(joint.coefficients, ends)
    own[kept] += shared * consensus
    matrices = {
        pair: join.reshape(design.paired[pair[0]].shape[1], -1) for pair, join in zip(pairs, joins, strict=True)
    }
    return _Coefficients(joint.intercept, own, matrices, spreads)


def _consensus(features: Floats, values: Floats, included: Mask) -> Floats:
    """Weigh the `included` features as each goes with `values` alone: the first component of partial least squares.

    With that sum as one more feature, attributes that go together are shrunk toward a shared effect, not toward none.
    """
    weights: Floats = (values - values.mean()) @ features * included
    return weights / (float((features @ weights).std()) or 1.0)


def _promising_pairs(design: Design, rows: Ints, residuals: Floats, spreads: Floats) -> list[tuple[int, int]]:
    """Rank pairs of the strongest attributes by the evidence that they explain the residuals."""
    evidence = pair_evidence(design, list(combinations(design.pairable(spreads), 2)), rows, residuals)
    best = sorted(evidence, key=evidence.__getitem__, reverse=True)[: min(_PAIRS, len(rows) // 4)]
    return sorted({*best, *([design.place] if design.place else [])})


def pair_evidence(
    design: Design, pairs: Sequence[tuple[int, int]], rows: Ints, residuals: Floats
) -> dict[tuple[int, int], float]:
    """Score each pair by how well it explains the `residuals` of `rows`, less a charge for its freedom."""
    rows, residuals = rows[:_EVIDENCE_CASES], residuals[:_EVIDENCE_CASES] / (residuals.std() or 1)

    def evidence(pair: tuple[int, int]) -> float:
        products = design.products(pair, rows)
        products -= products.mean(axis=0)
        precision = _PAIR_PRIOR * products.T @ products + np.eye(products.shape[1])
        moment = products.T @ residuals
        return float(_PAIR_PRIOR * moment @ np.linalg.solve(precision, moment) - np.linalg.slogdet(precision)[1] / 2)

    return {pair: evidence(pair) for pair in pairs}


def _curves(design: Design, fits: Sequence[_Coefficients], centre: float, size: float, signs: Ints) -> Curves:
    """Average fits, and put them back on the quantity's own scale."""
    own = size * np.mean([fit.own for fit in fits], axis=0)
    tables = tuple(
        np.hstack([matrix for _, matrix in shapes.own]) @ own[design.attribute_of_feature == at]
        for at, shapes in enumerate(design.shapes)
    )
    for at in np.flatnonzero(signs):
        knots = tables[at][:-1]
        knots[:] = scipy.optimize.isotonic_regression(
            knots, weights=design.occupancy[at][:-1] + 1e-9, increasing=bool(signs[at] > 0)
        ).x
    joins = defaultdict(list)
    for fit in fits:
        for pair, matrix in fit.pairs.items():
            joins[pair].append(matrix)
    pairs = {pair: size * np.sum(joins[pair], axis=0) / len(fits) for pair in sorted(joins)}
    typical = centre + size * float(np.mean([fit.intercept for fit in fits]))
    paired = tuple(shapes.paired for shapes in design.shapes)
    return Curves(typical, design.layout, tables, paired, pairs, np.zeros(len(tables) + len(pairs)))
