"""Which cases a target is compared with: those of its own sort."""

from collections import defaultdict
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.table import Column, Ints
from likewise.ontologies.vocabulary import TYPE

# With fewer known cases in its own class, a target is compared with those of all classes.
_FEWEST_IN_CLASS = 15


class Scope(NamedTuple):
    """What to learn from.

    Parameters
    ----------
    parts : bool
        Whether from parts, or from whole cases.
    hidden : frozenset of int
        The rows whose values are unknown to it.
    sort : str, optional
        The class that it keeps to.
    unused : frozenset of str
        The IRIs of the attributes that it leaves out.
    deleted : frozenset of int
        The rows that rules keep out of it.
    kept : frozenset of int
        The rows whose values may not be set aside; or all, if the quantity is `trusted`.
    distinct : bool
        Whether each row is a case of its own, however like another.
    """

    parts: bool
    hidden: frozenset[int] = frozenset()
    sort: str | None = None
    unused: frozenset[str] = frozenset()
    deleted: frozenset[int] = frozenset()
    kept: frozenset[int] = frozenset()
    trusted: bool = False
    distinct: bool = False


class Scopes:
    """The sorts of case in a library, which decide what a target is compared with."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.is_linked, self._class_counts = cache(self._is_linked), cache(self._count_classes)
        self._echoes = lru_cache(16)(self._find_echoes)

    def of_parts(self, quantity: Column) -> bool:
        """Whether only parts have this quantity."""
        return bool(quantity.known.any() and self.library.is_part[quantity.known].all())

    def rows(self, scope: Scope) -> Ints:
        if scope.sort is None:
            return np.flatnonzero(self.library.is_part == scope.parts)
        return np.array(self.library.classes[scope.sort], np.intp)

    def _is_linked(self, quantity: Column) -> bool:
        """Whether the cases with this quantity have links that no column of the table stands for."""
        library, graph = self.library, self.library.graph
        if library.structure.holders or not graph.relations:
            return False
        columns = {TYPE, *(column.attribute.predicate for column in library.table)}
        tabled = np.repeat([relation in columns for relation in graph.relations], 2) & (
            np.arange(graph.step_count) % 2 == 0
        )
        own = np.isin(graph.starts, np.flatnonzero(quantity.known))
        return bool((~tabled[graph.steps[own]] | (graph.ends[own] < library.described)).any())

    def _find_echoes(self, quantity: Column, hidden: frozenset[int]) -> list[Column]:
        """Return the columns of a graph that mostly repeat the quantity, as a latest census does a population."""
        known = quantity.without(np.fromiter(hidden, np.intp)).known
        shared = ((c, known & c.known) for c in self.library.table if c.attribute.numeric and c is not quantity)
        return [c for c, both in shared if both.sum() >= 5 and (c.values == quantity.values)[both].mean() > 0.5]

    def of(self, quantity: Column, row: int, held_out: frozenset[int] = frozenset()) -> Scope:
        """Return what to learn from, to estimate one row; its own value is hidden, or all that are `held_out`.

        In a graph, a case is compared with those of its own class if there are enough: a mountain
        with mountains. A column that repeats the quantity is used only if the case has it, and lacks the original.
        """
        hidden = held_out or frozenset([row] * (quantity.cell(row) is not None or quantity.bound(row) is not None))
        if not self.is_linked(quantity):
            return Scope(bool(self.library.is_part[row]), hidden)
        echoes = (c.attribute.iri for c in self._echoes(quantity, hidden) if hidden or c.cell(row) is None)
        return Scope(False, hidden, self._sort(quantity, row), frozenset(echoes))

    def _sort(self, quantity: Column, row: int) -> str | None:
        counts = self._class_counts(quantity) if self.is_linked(quantity) else {}
        count, sort = max(((counts.get(each, 0), each) for each in self._own_classes.get(row, ())), default=(0, ""))
        return sort if count - (quantity.cell(row) is not None) >= _FEWEST_IN_CLASS else None

    def of_known(self, quantity: Column) -> dict[Scope, list[int]]:
        """Group the rows that know a quantity by how they would be estimated, were no value of theirs hidden."""
        groups, parts = defaultdict(list), self.of_parts(quantity)
        echoes = self._echoes(quantity, frozenset()) if self.is_linked(quantity) else ()
        unused = frozenset(column.attribute.iri for column in echoes)
        for row in np.flatnonzero(quantity.known & (self.library.is_part == parts)).tolist():
            groups[Scope(parts, frozenset(), self._sort(quantity, row), unused)].append(row)
        return dict(groups) or {Scope(parts): []}

    @cached_property
    def _own_classes(self) -> dict[int, list[str]]:
        graph, classes = self.library.graph, defaultdict(list)
        typing = graph.steps == (2 * graph.relations.index(TYPE) if TYPE in graph.relations else -1)
        for row, kind in zip(graph.starts[typing].tolist(), graph.ends[typing].tolist(), strict=True):
            classes[row].append(graph.nodes[kind])
        return classes

    def _count_classes(self, quantity: Column) -> dict[str, int]:
        known = quantity.known
        return {iri: int(known[members].sum()) for iri, members in self.library.classes.items()}

    def subject(self, quantity: Column, row: int) -> int:
        """Return the row whose quantity is meant: a case's one part that lacks it, if only parts have it."""
        parts = self.library.structure.parts.get(row)
        if not parts or not self.of_parts(quantity):
            return row
        lacking = np.intersect1d(parts, self.lacking(quantity)).tolist() or parts
        if len(lacking) > 1:
            choices = ", ".join(self.library.names[part] for part in lacking[:6])
            raise LikewiseError(
                f'"{quantity.attribute.name}" is a quantity of parts. Name one of these as the case: {choices}.'
            )
        return int(lacking[0])

    def lacking(self, quantity: Column) -> Ints:
        """Return the rows that lack the quantity, among those of a sort that has it."""
        library, graph = self.library, self.library.graph
        fitting, sorted_rows = np.zeros(library.table.size, bool), self.library.is_part.copy()
        roles = {
            role: [row for row, (_, own) in library.structure.holders.items() if own == role]
            for role in library.structure.roles
        }
        for members in (*roles.values(), *library.classes.values()):
            sorted_rows[members] = True
            for parts in (True, False):
                alike = np.array(members, np.intp)[self.library.is_part[members] == parts]
                fitting[alike] |= quantity.known[alike].any()
        unsorted = ~sorted_rows & (np.arange(library.table.size) < library.described)
        fitting |= unsorted & (quantity.known & ~self.library.is_part).any()
        # A thing that is only linked to is of the sort of those that are linked to in the same way.
        ways = graph.steps[np.isin(graph.starts, np.flatnonzero(quantity.known))]
        bare = graph.starts[
            np.isin(graph.steps, ways) & (graph.starts >= library.described) & (graph.starts < library.table.size)
        ]
        fitting[bare[~sorted_rows[bare]]] = True
        return np.flatnonzero(fitting & ~quantity.known & ~quantity.censored)
