"""A library, with the problems and models that questions about it need."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from likewise.kb.authored import key
from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.table import Attribute, Column, Ints, Mask, Table
from likewise.ontologies.vocabulary import TYPE
from likewise.reasoner.estimate.inquiry import Name
from likewise.reasoner.estimate.result import Scenery
from likewise.reasoner.estimate.structured import Descriptions
from likewise.reasoner.learn.generalise import Cluster, find_clusters
from likewise.reasoner.learn.landmarks import find_landmarks, kinds_in, stated_landmarks
from likewise.reasoner.learn.learning import Background
from likewise.reasoner.learn.partitions import Partitioner
from likewise.reasoner.learn.surroundings import role_columns, surroundings, telling_roles
from likewise.reasoner.learn.symbols import Landmark
from likewise.reasoner.problem import Problem
from likewise.reasoner.strategy import Study

_FEWEST_IN_CLASS = 15


class Setting(NamedTuple):
    """What to learn from: parts or whole cases, without one row's value, within a class, without some attributes."""

    parts: bool
    hidden: int | None = None
    sort: str | None = None
    unused: frozenset[str] = frozenset()


class Reasoner:
    """Learns each model when it is first needed, and keeps the latest few."""

    def __init__(self, library: Library, partitioner: Partitioner) -> None:
        self.library, self.partitioner = library, partitioner
        self.descriptions = Descriptions(library)
        self.problem = lru_cache(4)(self._problem)
        self.study = lru_cache(8)(Study)
        self._landmarks = cache(self._find_landmarks)
        self._linked, self._class_counts = cache(self._is_linked), cache(self._count_classes)
        self._copies = lru_cache(16)(self._find_copies)
        self._clusters, self.scenery = cache(self._find_clusters), lru_cache(4)(self._scenery)
        self._roles = role_columns(library)

    @cached_property
    def is_part(self) -> Mask:
        return np.isin(np.arange(self.library.table.size), list(self.library.structure.holders))

    def of_parts(self, quantity: Column) -> bool:
        """Whether only parts have this quantity."""
        return bool(quantity.known.any() and self.is_part[quantity.known].all())

    def evidence(self, table: Table, quantity: Attribute) -> Table:
        """Return what may be used of `table` to estimate a quantity, with what the ontology adds to it."""
        authored = self.library.authored

        def usable(cases: Table) -> Table:
            kept = (
                c
                for c in cases
                if quantity.iri not in (c.attribute.iri, c.attribute.about) and authored.may_use(c.attribute, quantity)
            )
            return Table(cases.size, tuple(kept))

        return authored.enriched(authored.determined(usable(table), usable(self.library.table)))

    def _find_clusters(self, quantity: Column) -> list[Cluster]:
        """Cluster without the quantity, so that landmarks owe nothing to a hidden value."""
        return find_clusters(self.library, self.evidence(self.library.table, quantity.attribute), self.partitioner)

    def _landmarks_of(self, columns: Table, quantity: Column) -> dict[str, list[Landmark]]:
        kinds = (
            []
            if self._linked(quantity)
            else kinds_in(self.library, self.evidence(self.library.table, quantity.attribute))
        )
        learned = find_landmarks(
            [c for c in columns if c.attribute.numeric and kinds], kinds, partial(self._clusters, quantity)
        )
        return learned | stated_landmarks(self.library)

    def _find_landmarks(self, quantity: Column) -> dict[str, list[Landmark]]:
        return self._landmarks_of(self.evidence(self.library.table, quantity.attribute), quantity)

    def _scenery(self, quantity: Column, problem: Problem) -> Scenery:
        shown = quantity.without(~np.isin(np.arange(len(quantity.values)), problem.rows[problem.quantity.known]))
        marks = self._landmarks_of(Table(len(shown.values), (shown,)), quantity).get(quantity.attribute.iri, ())
        return Scenery(shown.values[shown.known], problem.background.partition(shown), tuple(marks))

    def _is_linked(self, quantity: Column) -> bool:
        """Whether the cases with this quantity have links that no column of the table stands for."""
        library, graph = self.library, self.library.graph
        if library.structure.holders or not graph.relations:
            return False
        columns = {
            TYPE,
            *(
                column.attribute.iri.rpartition("/")[0] if column.attribute.flag else column.attribute.iri
                for column in library.table
            ),
        }
        tabled = np.repeat([relation in columns for relation in graph.relations], 2) & (
            np.arange(graph.step_count) % 2 == 0
        )
        own = np.isin(graph.starts, np.flatnonzero(quantity.known))
        return bool((~tabled[graph.steps[own]] | (graph.ends[own] < library.described)).any())

    def _find_copies(self, quantity: Column, hidden: int | None) -> list[Column]:
        """Return the columns of a graph that mostly repeat the quantity, as a latest census does a population."""
        known = (quantity if hidden is None else quantity.without(hidden)).known
        shared = ((c, known & c.known) for c in self.library.table if c.attribute.numeric and c is not quantity)
        return [c for c, both in shared if both.sum() >= 5 and (c.values == quantity.values)[both].mean() > 0.5]

    def setting(self, quantity: Column, row: int) -> Setting:
        """Return what to learn from, to estimate one row.

        In a graph, a case is compared with those of its own class if there are enough: a mountain
        with mountains. A copy of the quantity is used only if the case has it, and lacks the original.
        """
        hidden = None if quantity.cell(row) is None else row
        if not self._linked(quantity):
            return Setting(bool(self.is_part[row]), hidden)
        copies = (c.attribute.iri for c in self._copies(quantity, hidden) if hidden is not None or c.cell(row) is None)
        return Setting(False, hidden, self._sort(quantity, row), frozenset(copies))

    def _sort(self, quantity: Column, row: int) -> str | None:
        counts = self._class_counts(quantity) if self._linked(quantity) else {}
        count, sort = max(((counts.get(each, 0), each) for each in self._own_classes.get(row, ())), default=(0, ""))
        return sort if count - (quantity.cell(row) is not None) >= _FEWEST_IN_CLASS else None

    def _settings(self, quantity: Column) -> dict[Setting, list[int]]:
        """Group the rows that know a quantity by how they would be estimated, were no value of theirs hidden."""
        groups, parts = defaultdict(list), self.of_parts(quantity)
        copies = (
            frozenset(c.attribute.iri for c in self._copies(quantity, None)) if self._linked(quantity) else frozenset()
        )
        for row in np.flatnonzero(quantity.known & (self.is_part == parts)).tolist():
            groups[Setting(parts, None, self._sort(quantity, row), copies)].append(row)
        return dict(groups) or {Setting(parts): []}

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

    def _problem(self, quantity: Column, setting: Setting) -> Problem:
        parts, hidden, sort, unused = setting
        library, attribute = (
            self.library if hidden is None else self.library.hiding(quantity, hidden),
            quantity.attribute,
        )
        rows = np.flatnonzero(self.is_part == parts) if sort is None else np.array(library.classes[sort], np.intp)
        known, evidence = library.table[attribute.iri].take(rows), self.evidence(library.table, attribute)
        evidence = Table(evidence.size, tuple(c for c in evidence if c.attribute.iri not in unused))
        around = (c for c in surroundings(library, rows) if library.authored.may_use(c.attribute, attribute))
        table = Table(len(rows), (*evidence.take(rows), *around, *telling_roles(self._roles, rows, known.values)))
        background = Background(
            stated=library.authored.influences.get(key(attribute.iri), {}),
            landmarks=self._landmarks(quantity),
            groups=np.array([library.structure.whole(row) for row in rows.tolist()]) if parts else None,
            partitioner=self.partitioner,
            levels=library.authored.levels,
        )
        if not self._linked(quantity):
            return Problem(rows, table, known, background)
        graph = library.graph.without(
            lambda relation: not library.authored.may_use(Attribute("", "link", relation), attribute)
        )
        return Problem(
            rows,
            table,
            known,
            background,
            graph,
            (library.table[attribute.iri], *(c for c in evidence if c.attribute.numeric)),
        )

    def problems(self, quantity: Column) -> list[tuple[Problem, Ints]]:
        """Return each problem that a quantity's known values belong to, with their positions in it."""
        found = ((self.problem(quantity, setting), rows) for setting, rows in self._settings(quantity).items())
        return [(problem, problem.position(np.array(rows))) for problem, rows in found]

    def name(self, row: int) -> Name:
        library = self.library
        within = library.names[library.structure.whole(row)] if self.is_part[row] else None
        return Name(library.names[row], library.label(library.iris[row]), within)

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
        fitting, sorted_rows = np.zeros(library.table.size, bool), self.is_part.copy()
        roles = {
            role: [row for row, (_, own) in library.structure.holders.items() if own == role]
            for role in library.structure.roles
        }
        for members in (*roles.values(), *library.classes.values()):
            sorted_rows[members] = True
            for parts in (True, False):
                alike = np.array(members, np.intp)[self.is_part[members] == parts]
                fitting[alike] |= quantity.known[alike].any()
        unsorted = ~sorted_rows & (np.arange(library.table.size) < library.described)
        fitting |= unsorted & (quantity.known & ~self.is_part).any()
        # A thing that is only linked to is of the sort of those that are linked to in the same way.
        ways = graph.steps[np.isin(graph.starts, np.flatnonzero(quantity.known))]
        bare = graph.starts[
            np.isin(graph.steps, ways) & (graph.starts >= library.described) & (graph.starts < library.table.size)
        ]
        fitting[bare[~sorted_rows[bare]]] = True
        return np.flatnonzero(fitting & ~quantity.known)

    def notes(self, columns: Collection[Column]) -> list[str]:
        """Return what the user should know of how these columns were read."""
        notes = (f"{c.attribute.name}: {note}." for c in columns for note in c.attribute.notes)
        return list(dict.fromkeys([*self.library.notes, *notes]))
