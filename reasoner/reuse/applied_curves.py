"""The curves as they were applied to one target, which a report reads for the rate of each line."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from likewise.kb.table import Attribute, Cell, Column, Table
from likewise.reasoner.curves.curves import Profile
from likewise.reasoner.proof.line_curves import Worths
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.reuse.adjustment import Adjuster
from likewise.reasoner.reuse.restating import calendar_of


@dataclass(frozen=True, eq=False)
class AppliedCurves:
    """What one target's adjustments were read from.

    Parameters
    ----------
    learned_from : KnownCases
        The cases that the curves were fitted to.
    target : Table
        With their columns.
    profile : Profile
        The target's, 1 by 1, with what its gaps are likely to hide.
    """

    adjuster: Adjuster
    learned_from: KnownCases
    target: Table
    profile: Profile

    def _is_calendar(self, line: Sequence[Attribute]) -> bool:
        """Whether it is the line for what an index leaves of a date: its season, weekday or holiday."""
        return (time := self.learned_from.time) is not None and line[0] == calendar_of(time)

    def _positions(self, iris: Iterable[str]) -> list[int]:
        positions = {column.attribute.iri: at for at, column in enumerate(self.target)}
        return [positions[iri] for iri in iris if iri in positions]

    def _members(self, line: Sequence[Attribute]) -> list[int]:
        time = self.learned_from.time
        return self._positions([time.iri] if time and self._is_calendar(line) else (each.iri for each in line))

    def cases(self, line: Sequence[Attribute]) -> Table | None:
        cases = self.learned_from.cases
        if self.adjuster.curves.layout is None or len(members := self._members(line)) < len(line):
            return None
        return Table(cases.size, tuple(cases.columns[at] for at in members))

    def worths(self, line: Sequence[Attribute], values: Sequence[Sequence[Cell]]) -> Worths:
        """Adjust copies of the target that differ from it in this line alone, just as analogs are adjusted."""
        changed = {
            at: _column(self.target.columns[at].attribute, cells)
            for at, cells in zip(self._members(line), zip(*values, strict=True), strict=True)
        }
        if self._is_calendar(line):
            (dates,) = changed.values()
            facets = (each for each in self.learned_from.facets if each.date.iri == dates.attribute.iri)
            changed |= {at: each.column(dates) for each in facets for at in self._positions([each.attribute.iri])}
        positions = list(changed)
        copies, at = self._copies(changed, len(values)), self.adjuster.line_of[positions[0]]
        # Without a usual error, no step is too slight or unsure to be taken.
        adjuster, endless = replace(self.adjuster, usual_error=0.0), np.full((1, len(values)), np.inf)
        effects = adjuster.applied(self.profile, copies, (-endless, endless), np.ones(endless.shape))[0, :, at]
        apart = (copies.deviations - self.profile.deviations)[0][:, positions].sum(axis=1)
        return Worths(0.0 - effects, apart * adjuster.strength[at])

    def _copies(self, changed: Mapping[int, Column], count: int) -> Profile:
        """Return the profiles, 1 by `count`, of the target with some columns changed."""
        curves, same, positions = self.adjuster.curves, np.zeros(count, np.intp), list(changed)
        table = Table(count, tuple(changed.get(at, column) for at, column in enumerate(self.target.take(same))))
        # What the target's gaps are taken to hide must not move with the line, so only the line's own parts change.
        moved = curves.profile(table, curves.slots(table, positions))
        held = Profile(*(each[0] for each in self.profile)).take(same)
        features = np.isin(curves.attribute_of_feature, positions)
        held.own[:, positions], held.deviations[:, positions] = moved.own[:, positions], moved.deviations[:, positions]
        held.features[:, features] = moved.features[:, features]
        laws = [law.attribute in changed for law in curves.laws]
        held.by_law[:, laws] = moved.by_law[:, laws]
        return curves.completed(held, table).take(np.arange(count)[None])


def _column(attribute: Attribute, cells: Sequence[Cell]) -> Column:
    if not attribute.numeric:
        return Column.of_names(attribute, [None if cell is None else str(cell) for cell in cells])
    numbers = [attribute.order.index(cell) if isinstance(cell, str) else cell for cell in cells]
    return Column(attribute, np.array(numbers, float))
