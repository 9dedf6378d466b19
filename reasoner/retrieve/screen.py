"""The user's say in which cases may be analogs: pins, drops and rules that exclude."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.prolog.terms import Term

# The most cases that go to the rules in one request.
_GREATEST_BATCH = 2_000


@dataclass(eq=False)
class Screen:
    """The user's pins, drops and exclusions.

    Decides, case by case, which rows of a library retrieval may pass on. `barred` gathers the refusals.

    Parameters
    ----------
    exclusions : callable, optional
        Gives, for each of some rows, the name of the first rule that excludes it.
    """

    pinned: tuple[int, ...] = ()
    dropped: tuple[int, ...] = ()
    exclusions: Callable[[Sequence[int]], list[str | None]] | None = None
    barred: dict[int, Term] = field(default_factory=dict)

    @property
    def admits_all(self) -> bool:
        return not (self.dropped or self.exclusions)

    @property
    def fired(self) -> tuple[str, ...]:
        """The names of the rules that have excluded a case."""
        return tuple(dict.fromkeys(why.arguments[0] for why in self.barred.values() if why.name == "excluded"))

    def allows(self, rows: Ints) -> Mask:
        """Return which rows are neither dropped nor excluded. No rule excludes a pinned case."""
        distinct = list(dict.fromkeys(rows.tolist()))
        self.barred |= {row: Term("dropped") for row in distinct if row in self.dropped}
        judged = [row for row in distinct if row not in self.barred and row not in self.pinned]
        if self.exclusions and judged:
            rules = zip(judged, self.exclusions(judged), strict=True)
            self.barred |= {row: Term("excluded", rule) for row, rule in rules if rule}
        return ~np.isin(rows, list(self.barred))

    def admitted(self, rows: Ints, wanted: int) -> Ints:
        """Return the positions of the first so many `rows` that are allowed. It looks no further than it must."""
        found, start, batch = np.zeros(0, np.intp), 0, wanted
        while len(found) < wanted and start < len(rows):
            found = np.r_[found, start + np.flatnonzero(self.allows(rows[start : start + batch]))]
            start, batch = start + batch, min(4 * batch, _GREATEST_BATCH)
        return found[:wanted]

    def nearest(self, rows: Ints, distances: Floats, wanted: int) -> Ints:
        """Return the positions of the allowed rows of least distance, in order; ties go to the first."""
        if self.admits_all:
            return least(distances, wanted)
        order = np.argsort(distances, kind="stable")
        return order[self.admitted(rows[order], wanted)]

    def pinned_among(self, rows: Ints) -> Ints:
        """Return the positions of the pinned rows."""
        return np.flatnonzero(np.isin(rows, self.pinned))


def least(values: Floats, count: int) -> Ints:
    """Return the positions of the least values, in order; ties go to the first."""
    within = (
        np.flatnonzero(values <= np.partition(values, count)[count]) if count < len(values) else np.arange(len(values))
    )
    return within[np.argsort(values[within], kind="stable")[:count]]
