"""The cases that a model draws its analogs from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from likewise.kb.names import folded
from likewise.kb.table import Attribute, Floats, Ints, Table
from likewise.reasoner.curves.scale import Scale
from likewise.reasoner.similarity.dates import Facet, with_facets


@dataclass(frozen=True, eq=False, kw_only=True)
class KnownCases:
    """The cases whose value of one quantity is known.

    Parameters
    ----------
    rows : array
        Each case's row in the library. `cases` and `values` are in this order, which also breaks ties.
    facets : tuple of Facet
        The recurring parts of dates, such as a weekday, that are among the columns.
    set_aside : int
        How many known values the scale cannot hold.
    """

    quantity: Attribute
    scale: Scale
    rows: Ints
    cases: Table
    values: Floats
    facets: tuple[Facet, ...] = ()
    set_aside: int = 0

    def described(self, targets: Table) -> Table:
        """Return `targets` with the columns of `cases`."""
        return with_facets(targets, self.facets).like(self.cases)

    @cached_property
    def working(self) -> Floats:
        """The values on the working scale."""
        return self.scale.forward(self.values)

    @cached_property
    def ranges(self) -> Floats:
        """The least and greatest known value of each attribute."""
        return np.array([(np.nanmin(c.values), np.nanmax(c.values)) for c in self.cases]).reshape(-1, 2)

    @cached_property
    def categories(self) -> dict[str, list[str]]:
        """The folded values of each attribute whose values recur."""
        used = {c: np.unique(c.values[c.known]) for c in self.cases if c.attribute.kind in ("category", "link")}
        return {
            column.attribute.iri: [folded(column.labels[int(at)]) for at in codes]
            for column, codes in used.items()
            if 2 * len(codes) <= max(20, self.cases.size)
        }
