"""The cases that a model draws its analogs from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from likewise.kb.names import folded
from likewise.kb.overrides import Override
from likewise.kb.table import Attribute, Column, Floats, Ints, Mask, Table
from likewise.reasoner.curves.scale import Scale
from likewise.reasoner.proof.price_index import PriceIndex
from likewise.reasoner.similarity.dates import Facet, with_facets
from likewise.reasoner.similarity.selection import Keys, dealt, rank_correlation
from likewise.reasoner.similarity.warp import Warp

# So many cases, which are in no order, show how an attribute is spread.
_SAMPLE = 20_000
# What is expected of a censored value beyond its bound is unsure by this share.
_CENSORED_DOUBT = 0.4


@dataclass(frozen=True, eq=False, kw_only=True)
class KnownCases:
    """The cases whose value of one quantity is known.

    Parameters
    ----------
    column : Column
        Their values. A censored one has its bound, and the value that is expected of it.
    rows : array
        Each case's row in the library. All arrays are in this order, which also breaks ties.
    groups : array
        Copies share a number, as do the parts of one case. They are held out together.
    is_copy : array
        Whether another row stands for the same case.
    discounts : array
        What it costs each case that it was given less weight than the heaviest.
    lots : array
        What each case drew, by which it is dealt into folds.
    facets : tuple of Facet
        The recurring parts of dates, such as a weekday, that are among the columns.
    strays : tuple of int
        The rows of the known values that the scale cannot hold.
    overrides : tuple of Override
        The points of curves and the relevances that an expert has set for these attributes.
    time, index : optional
        Where the values are all in the money of one date, what dates the cases and what restated them.
    """

    column: Column
    scale: Scale
    rows: Ints
    cases: Table
    groups: Ints
    is_copy: Mask
    discounts: Floats
    lots: Keys
    facets: tuple[Facet, ...] = ()
    strays: tuple[int, ...] = ()
    overrides: tuple[Override, ...] = ()
    time: Attribute | None = None
    index: PriceIndex | None = None

    @property
    def quantity(self) -> Attribute:
        return self.column.attribute

    @property
    def values(self) -> Floats:
        return self.column.values

    def described(self, targets: Table) -> Table:
        """Return `targets` with the columns of `cases`."""
        return with_facets(targets, self.facets).like(self.cases)

    @cached_property
    def working(self) -> Floats:
        """The values on the working scale."""
        return self.scale.forward(self.values)

    @cached_property
    def recorded(self) -> Floats:
        """The values, with its bound for each that is censored."""
        return self.column.at_bounds.values

    def folds(self, count: int) -> Ints:
        """Deal the groups into so many folds; or the cases, if all are of one group."""
        if not self.groups.max():
            return dealt(self.lots, count)
        _, firsts, group = np.unique(self.groups, return_index=True, return_inverse=True)
        return dealt(self.lots[firsts], count)[group]

    @cached_property
    def rarities(self) -> tuple[Floats, Floats]:
        """For each attribute, the share of the cases that lack it, and the share with a name that no other has."""

        def lone(column: Column) -> int:
            names = column.values[column.known & ~self.is_copy]
            return 0 if column.attribute.numeric else int((np.unique(names, return_counts=True)[1] == 1).sum())

        counts = np.array([((~column.known).sum(), lone(column)) for column in self.cases]).reshape(-1, 2)
        return counts[:, 0] / self.cases.size, counts[:, 1] / self.cases.size

    @cached_property
    def positions(self) -> dict[int, int]:
        return {row: at for at, row in enumerate(self.rows.tolist())}

    @cached_property
    def ranges(self) -> Floats:
        """The least and greatest known value of each attribute. An index answers for any time."""
        ends = [(np.nanmin(c.values), np.nanmax(c.values)) for c in self.cases]
        indexed = np.array([column.attribute == self.time for column in self.cases], bool)
        return np.where(indexed[:, None], (-np.inf, np.inf), np.array(ends).reshape(-1, 2))

    @cached_property
    def warps(self) -> dict[int, Warp]:
        """How each quantity among the attributes is evened out, by its position."""
        return {at: Warp.of(c.values[c.known][:_SAMPLE]) for at, c in enumerate(self.cases) if c.attribute.numeric}

    @cached_property
    def correlations(self) -> Floats:
        """The strength of each attribute's rank correlation with the quantity; 0 for names."""
        values = self.values[:_SAMPLE]
        return np.array([abs(rank_correlation(c.values[:_SAMPLE], values)) * c.attribute.numeric for c in self.cases])

    @cached_property
    def supposed(self) -> Floats:
        """How far each value is taken to lie beyond its bound, on the working scale; 0 unless it is censored."""
        supposed: Floats = np.abs(self.working - self.scale.forward(self.recorded))
        return supposed

    def doubt(self, rows: Ints, weights: Floats) -> Floats:
        """Return the variance that each target's blend has from censored analogs."""
        variance: Floats = (_CENSORED_DOUBT * (weights * self.supposed[rows]).sum(axis=1)) ** 2
        return variance

    @cached_property
    def categories(self) -> dict[str, list[str]]:
        """The folded values of each attribute whose values recur."""
        used = {c: np.unique(c.values[c.known]) for c in self.cases if c.attribute.kind in ("category", "link")}
        return {
            column.attribute.iri: [folded(column.labels[int(at)]) for at in codes]
            for column, codes in used.items()
            if 2 * len(codes) <= max(20, self.cases.size)
        }
