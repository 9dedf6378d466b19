"""Choosing what a model learns from: the scale, the cases that it holds, and the attributes that tell."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import compress
from typing import cast

import numpy as np

from likewise.kb.authored import key
from likewise.kb.names import folded
from likewise.kb.overrides import Override
from likewise.kb.table import Column, Floats, Ints, Mask, Table
from likewise.reasoner.curves import screening
from likewise.reasoner.curves.design import Design
from likewise.reasoner.curves.scale import Scale, multiplies
from likewise.reasoner.learn.training import MOST_ATTRIBUTES, STATED_EMPHASIS, TrainingSet, known_rows
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.reuse.adjustment import lines_of
from likewise.reasoner.similarity.dates import Facet, is_seasonal, slow_bends, telling_facets, with_facets
from likewise.reasoner.similarity.levels import Levels
from likewise.reasoner.similarity.names import Names
from likewise.reasoner.similarity.partition import Partition
from likewise.reasoner.similarity.selection import informative, strongest
from likewise.reasoner.similarity.symbols import Symbols

# Curves, and the choice of scale, gain little from more cases than these.
CURVE_CASES, _SCALE_CASES = 20_000, 4_000
# With fewer cases than this, a dip in the curve of a grade is more likely chance than fact.
_SHOWING_A_SHAPE = 500


@dataclass(frozen=True, eq=False)
class Sample:
    """The cases and attributes that a model is fitted to.

    Parameters
    ----------
    rows : array
        The positions, in the training set, of the known cases that the scale can hold.
    partition : callable
        Gives a column's Low, Medium and High.
    symbols, design
        The attributes, as they are matched and as features for the curves. With none, there is no design.
    sure : frozenset of str
        The IRIs of those that surely bear on the quantity.
    """

    training: TrainingSet
    rows: Ints
    partition: Callable[[Column], Partition]
    scale: Scale = field(default_factory=lambda: Scale(False))
    facets: tuple[Facet, ...] = ()
    symbols: tuple[Symbols, ...] = ()
    design: Design | None = None
    sure: frozenset[str] = frozenset()

    @classmethod
    def of(cls, training: TrainingSet) -> "Sample":
        quantity, everyone = training.quantity, known_rows(training.table, training.quantity)
        first = cls(training, everyone[:_SCALE_CASES], cache(training.background.partition))._designed()
        dated = quantity.attribute.kind == "date"
        log = not dated and multiplies(quantity.values[first.rows], first.design, training.keeps_zeros)
        scale = Scale.of(log, training.known_values, training.limits)
        rows = everyone[scale.holds(quantity.values[everyone])]
        sample = replace(first, rows=rows, scale=scale)
        return sample if np.array_equal(rows, first.rows) else sample._designed()

    @classmethod
    def in_logarithms(cls, training: TrainingSet) -> "Sample":
        """Return the sample of a quantity whose known values are all positive, on the log scale."""
        rows = known_rows(training.table, training.quantity)
        return cls(training, rows, cache(training.background.partition), Scale(True))._designed()

    @classmethod
    def chosen(
        cls,
        training: TrainingSet,
        partition: Callable[[Column], Partition],
        log: bool,
        facets: tuple[Facet, ...],
        iris: Sequence[str],
    ) -> "Sample":
        """Return the sample of a model whose scale and attributes are known already. It needs no design."""
        everyone, scale = (
            known_rows(training.table, training.quantity),
            Scale.of(log, training.known_values, training.limits),
        )
        training = replace(training, table=with_facets(training.table, facets))
        sample = cls(training, everyone[scale.holds(training.quantity.values[everyone])], partition, scale, facets)
        cases = Table(training.table.size, tuple(training.table[iri] for iri in iris)).take(sample.rows[:CURVE_CASES])
        return replace(sample, symbols=sample._symbols(cases))

    @property
    def cases(self) -> Table:
        """The cases that the curves are fitted to."""
        return self._columns.take(self.rows[:CURVE_CASES])

    @property
    def _columns(self) -> Table:
        table = self.training.table
        return Table(table.size, tuple(table[each.attribute.iri] for each in self.symbols))

    def _symbols(self, cases: Table) -> tuple[Symbols, ...]:
        table, landmarks = self.training.table, self.training.background.landmarks

        def of(column: Column) -> Symbols:
            # Low, Medium and High are those of the whole library, as the graph has them.
            whole = table[column.attribute.iri]
            if column.attribute.numeric:
                return Levels.of(column, self.partition(whole), landmarks.get(column.attribute.iri, ()))
            return Names.of(whole.without(~self.training.quantity.known))

        return tuple(map(of, cases))

    def _designed(self, bends: Mapping[str, int] | None = None) -> "Sample":
        table, quantity, background = self.training.table, self.training.quantity, self.training.background
        rows = self.rows[:CURVE_CASES]
        cases = strongest(informative(table.take(rows)), quantity.values[rows], MOST_ATTRIBUTES)
        symbols, emphasis = self._symbols(cases), np.where(background.supported(cases), STATED_EMPHASIS, 1.0)
        emphasis[self.training.is_indexed(cases)] = 0
        design = Design.of(cases, symbols, emphasis, bends, self.training.shares(rows)) if symbols else None
        return replace(self, symbols=symbols, design=design)

    @property
    def _standard(self) -> Floats:
        """The values that the curves are fitted to, with a mean of 0 and a variance of 1."""
        values = self.scale.forward(self.training.quantity.values[self.rows[:CURVE_CASES]])
        standard: Floats = (values - values.mean()) / (values.std() or 1)
        return standard

    def _keeping(self, kept: Mask) -> "Sample":
        if kept.all():
            return self
        symbols = tuple(compress(self.symbols, kept))
        return replace(self, symbols=symbols, design=self.design.keeping(kept) if self.design and symbols else None)

    def with_telling_facets(self) -> "Sample":
        """Add the weekday, season and other facets of dates, where they lower the held-out error."""
        if (design := self.design) is None or not any(column.attribute.kind == "date" for column in design.table):
            return self
        slow = {c.attribute.iri: bends for c in design.table if (bends := slow_bends(c)) is not None}
        residuals = (
            cast(Design, self._designed(slow).design).fit_alone(self._standard).residuals if slow else np.zeros(0)
        )
        slow = {iri: bends for iri, bends in slow.items() if is_seasonal(design.table[iri], residuals)}
        seasons = tuple(Facet(design.table[iri].attribute, "season") for iri in slow)
        sample = self._with_facets(seasons, slow)
        design = cast(Design, sample.design)
        others = telling_facets(design.table, design.fit_alone(self._standard, held_out=True).residuals, _left_by)
        return sample._with_facets(tuple(others), slow)

    def _with_facets(self, facets: tuple[Facet, ...], bends: Mapping[str, int]) -> "Sample":
        facets = tuple(each for each in facets if key(each.attribute.iri) not in self.training.background.barred)
        if not facets:
            return self
        training = replace(self.training, table=with_facets(self.training.table, facets))
        return replace(self, training=training, facets=(*self.facets, *facets))._designed(bends)

    def without_noise(self) -> "Sample":
        """Keep the lines that have an attribute that tells, or that an author stated to matter."""
        if (design := self.design) is None:
            return self
        fit = design.fit_alone(self._standard)
        kept, sure = screening.screened(design, self._standard, fit)
        sure |= screening.telling_among_neighbours(self.symbols, design.table, fit.residuals, ~kept)
        line_of, stated = lines_of(design.table, self.facets), self.training.needed(design.table)
        sure = (sure | stated) & ~self.training.is_indexed(design.table)
        iris = frozenset(column.attribute.iri for column in compress(design.table, sure))
        return replace(self, sure=iris)._keeping(np.isin(line_of, line_of[kept | sure | stated]))

    def narrowed(self, most: int) -> "Sample":
        """Keep the attributes of the `most` lines that best stand in for the others."""
        sample = self
        while (design := sample.design) and (line_of := lines_of(design.table, self.facets)).max() >= most:
            stated = self.training.needed(design.table)
            sample = sample._keeping(screening.fewer(design, self._standard, line_of, stated, most))
        return sample

    def signs(self) -> Ints:
        """Return which way each curve must run: as an author states, or for a grade as the cases mostly show."""
        design = cast(Design, self.design)
        signs = self.training.background.signs(design.table)
        grades = [at for at, column in enumerate(design.table) if column.attribute.order and not signs[at]]
        if grades and len(self.rows) < _SHOWING_A_SHAPE:
            effects = design.effects(design.fit_alone(self._standard).coefficients)
            for at in grades:
                ranks = design.table.columns[at].values
                signs[at] = 1 if np.nansum((ranks - np.nanmean(ranks)) * effects[:, at]) >= 0 else -1
        return signs

    def known_cases(self) -> KnownCases:
        training, quantity = self.training, self.training.quantity
        cases = self._columns.take(self.rows)
        used = {column.attribute.iri for column in cases}
        facets = tuple(facet for facet in self.facets if facet.attribute.iri in used)
        strays = tuple(training.rows[quantity.known & ~self.scale.holds(quantity.values)].tolist())
        overrides = tuple(
            each
            for each in training.background.overrides
            if key(each.influence or "") in map(key, used) and _has_place(each, cases)
        )
        more = {"facets": facets, "strays": strays, "overrides": overrides}
        return training.known_cases(KnownCases, self.rows, cases, self.scale, **more)


def _left_by(column: Column, residuals: Floats) -> Floats:
    """Return the held-out residuals that a curve for one more column leaves."""
    symbols = Levels.of(column, Partition(())) if column.attribute.numeric else Names.of(column)
    alone = Design.of(Table(len(residuals), (column,)), [symbols], np.ones(1))
    return alone.fit_alone(residuals, held_out=True).residuals


def _has_place(override: Override, cases: Table) -> bool:
    """Whether the cases still have the name that an override sets a point for."""
    column = next(each for each in cases if key(each.attribute.iri) == key(override.influence or ""))
    if not isinstance(override.at, str) or column.attribute.kind == "text":
        return True
    return folded(override.at) in map(folded, column.attribute.order or column.labels)
