"""The known cases as features for the curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from likewise.kb.table import Floats, Ints, Mask, Table
from likewise.reasoner.curves.bases import Shapes
from likewise.reasoner.curves.curves import Layout
from likewise.reasoner.curves.ridge import Ridge, Terms, fit_ridge, gram_of
from likewise.reasoner.similarity.place import place_in
from likewise.reasoner.similarity.symbols import Symbols

# With this many cases, no one of them has much say in a fit, and short cuts cost no accuracy.
ENOUGH_CASES = 1_000
# With this many, a first fit need not be repeated with its outliers weighed down.
_MANY_CASES = 2_000
# Pairs are sought among so many of the strongest attributes.
_PAIRED_ATTRIBUTES = 10
# The bends of all curves share this many features, which keeps a wide table quick.
_BEND_FEATURES = 300
# A map needs more detail than other pairs do.
_PLACE_RANK = 8


@dataclass(frozen=True, slots=True, eq=False)
class Design:
    """The known cases as features: `own` for all attributes side by side, and `paired` for each.

    `shares` say how much each case counts, and `gram` is that of `own` with those weights.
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
    gram: Floats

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
        slots, place = list(layout.slots(table).values()), place_in(table)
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
        return cls(table, layout, shapes, own, terms, owners, paired, place, occupancy, shares, gram_of(own, shares))

    def keeping(self, kept: Mask) -> "Design":
        """Return the design of the `kept` attributes alone."""
        table = Table(self.table.size, tuple(compress(self.table, kept)))
        features = kept[self.attribute_of_feature]
        return Design(
            table,
            Layout.over(tuple(compress(self.layout.bases, kept)), table),
            list(compress(self.shapes, kept)),
            self.own.compress(features, axis=1),
            self.terms.keeping(features),
            (np.cumsum(kept) - 1)[self.attribute_of_feature[features]],
            list(compress(self.paired, kept)),
            place_in(table),
            list(compress(self.occupancy, kept)),
            self.shares,
            self.gram[np.ix_(features, features)],
        )

    def fit_alone(self, values: Floats, rows: Ints | slice = slice(None), held_out: bool = False) -> Ridge:
        """Fit one curve for each attribute, and no pairs."""
        count = len(values[rows])
        rounds = (2, 2) if held_out or count < _MANY_CASES else (3,)
        return self._fit(values, rows, rounds, held_out)

    def _fit(self, values: Floats, rows: Ints | slice, rounds: tuple[int, ...], held_out: bool) -> Ridge:
        others = self.shares.copy()
        others[rows] = 0
        gram = self.gram - gram_of(self.own, others)
        return fit_ridge(self.own[rows], values[rows], self.terms, self.shares[rows], rounds, held_out, gram=gram)

    def unseen_errors(self, values: Floats, rows: Ints) -> Floats:
        """Return the errors that the attributes' own curves would make on each of some rows, if fitted without it.

        Among many cases, each is taken to have the average leverage: generalised cross-validation.
        """
        if len(rows) < ENOUGH_CASES:
            return self.fit_alone(values, rows, held_out=True).residuals
        fit = self._fit(values, rows, (2, 1), False)
        return fit.residuals / max(1 - (float(fit.determined.sum()) + 1) / len(rows), 0.05)

    def effects(self, coefficients: Floats) -> Floats:
        """Return the case-by-attribute effects of the attributes' own curves."""
        by_attribute = np.zeros((len(coefficients), len(self.shapes)))
        by_attribute[np.arange(len(coefficients)), self.attribute_of_feature] = coefficients
        return self.own @ by_attribute

    def pairable(self, spreads: Floats) -> list[int]:
        """Return the attributes that may join pairs: those whose own curves have the greatest `spreads`."""
        return sorted(int(at) for at in np.argsort(-spreads, kind="stable")[:_PAIRED_ATTRIBUTES] if spreads[at] > 0)

    def products(self, pair: tuple[int, int], rows: Ints) -> Floats:
        first, second = (self.paired[at].take(rows, axis=0) for at in pair)
        products: Floats = np.einsum("ni,nj->nij", first, second).reshape(len(rows), -1)
        return products
