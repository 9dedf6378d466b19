"""Which cases a target is compared with: those of its own sort."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple, cast

import numpy as np

from likewise.kb.authored import key
from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.table import Column, Ints, Table
from likewise.ontologies.vocabulary import LW, TYPE
from likewise.reasoner.carve.contexts import FEWEST_IN_CONTEXT, Context, Contexts
from likewise.reasoner.carve.rollups import stated_rollup
from likewise.reasoner.proof.price_index import PriceIndex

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
        The IRI of the context that it keeps to.
    unused : frozenset of str
        The IRIs of the attributes that it leaves out.
    deleted : frozenset of int
        The rows that rules keep out of it.
    kept : frozenset of int
        The rows whose values may not be set aside; or all, if the quantity is `trusted`.
    distinct : bool
        Whether each row is a case of its own, however like another.
    contexts : frozenset of str
        The IRIs of the target's contexts in which a qprop is stated or denied.
    is_a_trial : bool
        Whether the hidden rows are those that a cross-validation holds out.
    fold : int, optional
        Where a fold model serves for hiding them, which one.
    time, price_index : optional
        The IRI of the attribute by which values are restated, and the user's own index for that.
    group : str, optional
        The IRI of an attribute that only names things, and is left out.
    """

    parts: bool
    hidden: frozenset[int] = frozenset()
    sort: str | None = None
    unused: frozenset[str] = frozenset()
    deleted: frozenset[int] = frozenset()
    kept: frozenset[int] = frozenset()
    trusted: bool = False
    distinct: bool = False
    contexts: frozenset[str] = frozenset()
    is_a_trial: bool = False
    fold: int | None = None
    time: str | None = None
    price_index: PriceIndex | None = None
    group: str | None = None

    @property
    def unhidden(self) -> "Scope":
        return self._replace(hidden=frozenset(), fold=None)

    @property
    def is_general(self) -> bool:
        """Whether it holds all the cases of its sort as they are."""
        return not (
            self.hidden or self.deleted or self.kept or self.trusted or self.distinct or self.time or self.group
        )


class Scopes:
    """The sorts of case in a library, which decide what a target is compared with."""

    def __init__(self, library: Library, contexts: Contexts | None = None) -> None:
        self.library, self.contexts = library, contexts or Contexts(library)
        self.is_linked, self._class_counts = cache(self._is_linked), cache(self._count_classes)
        self._echoes, self.known_in = lru_cache(16)(self._find_echoes), cache(self._count_known)
        self._stated_rollup = cache(partial(stated_rollup, library))

    def of_parts(self, quantity: Column) -> bool:
        """Whether only parts have this quantity."""
        return bool(quantity.known.any() and self.library.is_part[quantity.known].all())

    def context(self, scope: Scope) -> Context:
        return self._context(scope.sort or LW.AllCases)

    def _context(self, iri: str) -> Context:
        return cast(Context, self.contexts.named(iri))

    def rows(self, scope: Scope) -> Ints:
        rows = self.context(scope).rows
        return np.compress(self.library.is_part[rows] == scope.parts, rows)

    def in_its_contexts(self, quantity: Column, scope: Scope, target: int | Table) -> Scope:
        """Add what is stated only of contexts that a row, or a new case with these values, is in.

        A qprop that is stated for a context must not bend the curves of other cases. So where there are enough cases in
        the context, the target is compared with those alone.
        """
        authored, contexts = self.library.authored, self.contexts
        stated = list(filter(None, map(contexts.meant_by, authored.in_context.get(key(quantity.attribute.iri), ()))))
        denials = authored.overrides_of(quantity.attribute, "dependence")
        denying = [contexts.named(each.context) for each in denials if each.context != LW.AllCases]
        if not stated and not denying:
            return scope
        visible = (each for each in (*stated, *denying) if each and self._is_visible(each, quantity))
        holding = {each.iri for each in visible if contexts.holds(each, target)}
        own = not isinstance(target, Table) and bool(quantity.known[target])
        widest = self.known_in(quantity, scope.sort or LW.AllCases)
        counts = ((self.known_in(quantity, each.iri), each.iri) for each in stated if each.iri in holding)
        narrower = [(count, iri) for count, iri in counts if FEWEST_IN_CONTEXT + own <= count < widest]
        return scope._replace(contexts=frozenset(holding), sort=min(narrower)[1] if narrower else scope.sort)

    def _is_visible(self, context: Context, quantity: Column) -> bool:
        """A context whose members were concluded from the quantity would give it away, and is hidden with it."""
        library, name = self.library, context.category or context.iri
        present = name == LW.AllCases or name in library.classes or any(c.attribute.iri == name for c in library.table)
        return present and name not in library.repeats.get(quantity.attribute.iri, ())

    def _count_known(self, quantity: Column, context: str) -> int:
        return int(quantity.known[self._context(context).rows].sum())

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
        scope = Scope(bool(self.library.is_part[row]), hidden, is_a_trial=bool(held_out))
        if self.is_linked(quantity):
            echoes = (c.attribute.iri for c in self._echoes(quantity, hidden) if hidden or c.cell(row) is None)
            scope = scope._replace(sort=self._sort(quantity, row), unused=frozenset(echoes))
        return self.in_its_contexts(quantity, scope, row)

    def of_new(self, quantity: Column, values: Table, classes: Iterable[str]) -> Scope:
        """Return what to learn from for a new case. Of its `classes`, those count that known cases name as theirs."""
        sort = self._widest(quantity, (each for each in classes if each in self._direct_classes))
        return self.in_its_contexts(quantity, Scope(self.of_parts(quantity), sort=sort), values)

    def _sort(self, quantity: Column, row: int) -> str | None:
        return self._widest(quantity, self._own_classes.get(row, ()), quantity.cell(row) is not None)

    def _widest(self, quantity: Column, classes: Iterable[str], is_counted: bool = False) -> str | None:
        """Return the class with the most known values, if it has enough besides a target that `is_counted` in it."""
        counts = self._class_counts(quantity) if self.is_linked(quantity) else {}
        count, sort = max(((counts.get(each, 0), each) for each in classes), default=(0, ""))
        return sort if count - is_counted >= _FEWEST_IN_CLASS else None

    def classes_with(self, quantity: Column) -> dict[str, int]:
        """Return the classes that cases with a quantity name as theirs, and how many values each has; most first."""
        counts = ((iri, count) for iri, count in self._class_counts(quantity).items() if iri in self._direct_classes)
        return {iri: count for iri, count in sorted(counts, key=lambda pair: (-pair[1], pair[0])) if count}

    @cached_property
    def _direct_classes(self) -> set[str]:
        return set().union(*self._own_classes.values())

    def of_known(self, quantity: Column) -> dict[Scope, list[int]]:
        """Group the rows that know a quantity by how they would be estimated, were no value of theirs hidden."""
        groups, parts = defaultdict(list), self.of_parts(quantity)
        echoes = self._echoes(quantity, frozenset()) if self.is_linked(quantity) else ()
        unused = frozenset(column.attribute.iri for column in echoes)
        for row in np.flatnonzero(quantity.known & (self.library.is_part == parts)).tolist():
            scope = Scope(parts, frozenset(), self._sort(quantity, row), unused)
            groups[self.in_its_contexts(quantity, scope, row)].append(row)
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
        if not parts or not self.of_parts(quantity) or self._stated_rollup(quantity):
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
        for members in (*roles.values(), *library.sorts.values()):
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
        if rollup := self._stated_rollup(quantity):
            fitting[rollup.wholes] = True
        if not quantity.known.any() and library.stated_of(quantity.attribute, library.authored.laws.formulas):
            fitting[: library.described] |= ~library.is_part[: library.described]
        return np.flatnonzero(fitting & ~quantity.known & ~quantity.censored)
