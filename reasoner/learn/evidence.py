"""What may be used to estimate a quantity: a library's columns, with what the ontology and CARVE add to them."""

from functools import cache, partial
from math import inf

import numpy as np

from likewise.kb.authored import key
from likewise.kb.table import Attribute, Column, Table
from likewise.reasoner.carve.clusters import Cluster, find_clusters
from likewise.reasoner.carve.landmarks import find_landmarks, kinds_in, stated_landmarks
from likewise.reasoner.learn.scopes import Scope, Scopes
from likewise.reasoner.learn.training import Background, TrainingSet
from likewise.reasoner.learn.vetting import vetted
from likewise.reasoner.proof.findings import Distribution
from likewise.reasoner.similarity.partition import Landmark, Partitioner
from likewise.reasoner.similarity.surroundings import surroundings


class Evidence:
    """The source of one library's training sets."""

    def __init__(self, scopes: Scopes, partitioner: Partitioner) -> None:
        self.scopes, self.library, self.partitioner = scopes, scopes.library, partitioner
        self._landmarks, self._clusters = cache(self._find_landmarks), cache(self._find_clusters)

    def usable(self, table: Table, quantity: Attribute) -> Table:
        """Return what may be used of `table` to estimate a quantity, with what the ontology adds to it."""
        authored, hidden = self.library.authored, {quantity.iri, *self.library.repeats.get(quantity.iri, ())}

        def allowed(cases: Table) -> Table:
            others = (c for c in cases if not hidden & {c.attribute.iri, c.attribute.about})
            return Table(cases.size, tuple(c.at_bounds for c in others if authored.may_use(c.attribute, quantity)))

        return authored.enriched(authored.determined(allowed(table), allowed(self.library.table)))

    def described(self, quantity: Column, scope: Scope) -> TrainingSet:
        """Return all the cases of a scope, before they are vetted. Those that it deletes only lack the quantity."""
        unknown, deleted = (np.fromiter(each, np.intp) for each in (scope.hidden | scope.deleted, scope.deleted))
        library = self.library.hiding(quantity, unknown) if len(unknown) else self.library
        attribute, authored, rows = quantity.attribute, library.authored, self.scopes.rows(scope)
        known = library.table[attribute.iri].take(rows)
        columns = tuple(c for c in self.usable(library.table, attribute) if c.attribute.iri not in scope.unused)
        around = surroundings(library, rows, attribute, columns)
        table = Table(len(rows), (*(column.take(rows) for column in columns), *around))
        background = Background(
            stated=authored.influences.get(key(attribute.iri), {}),
            landmarks=self._landmarks(quantity, scope.deleted),
            partitioner=self.partitioner,
            levels=authored.levels,
            limits=authored.limits.get(key(attribute.iri), (-inf, inf)),
            structured=bool(library.structure.holders or library.structure.facts),
        )
        if not self.scopes.is_linked(quantity):
            wholes = np.array([library.structure.whole(row) for row in rows.tolist()]) if scope.parts else None
            return TrainingSet(rows, table, known, background, wholes=wholes)
        graph = library.graph.without(lambda relation: not authored.may_use(Attribute("", "link", relation), attribute))
        others = (column.without(deleted) for column in columns if column.attribute.numeric)
        return TrainingSet(rows, table, known, background, graph, (library.table[attribute.iri], *others))

    def training_set(self, described: TrainingSet, scope: Scope) -> TrainingSet:
        """Return the cases that are learned from, given those that were `described` for the same scope."""
        if scope.deleted:
            described = described.take(np.flatnonzero(~np.isin(described.rows, list(scope.deleted))))
        stated = key(described.quantity.attribute.iri) in self.library.authored.trusted
        return vetted(described, scope.kept, scope.trusted or stated, scope.distinct)

    def distribution(self, quantity: Column, training: TrainingSet, deleted: frozenset[int]) -> Distribution:
        """Return the values that a training set knows, with their levels and landmarks."""
        known = quantity.without(~np.isin(np.arange(len(quantity.values)), training.rows[training.quantity.known]))
        known = known.at_bounds
        found = self._landmarks_in(Table(len(known.values), (known,)), quantity, deleted)
        marks = tuple(found.get(quantity.attribute.iri, ()))
        return Distribution(known.values[known.known], training.background.partition(known), marks)

    def _remaining(self, quantity: Column, deleted: frozenset[int]) -> Table:
        """Return the usable columns, with nothing known of the deleted rows."""
        table, rows = self.usable(self.library.table, quantity.attribute), np.fromiter(deleted, np.intp)
        return Table(table.size, tuple(column.without(rows) for column in table)) if deleted else table

    def _find_clusters(self, quantity: Column, deleted: frozenset[int]) -> list[Cluster]:
        """Cluster without the quantity, so that landmarks owe nothing to a hidden value."""
        return find_clusters(self.library, self._remaining(quantity, deleted), self.partitioner, deleted)

    def _find_landmarks(self, quantity: Column, deleted: frozenset[int]) -> dict[str, list[Landmark]]:
        return self._landmarks_in(self._remaining(quantity, deleted), quantity, deleted)

    def _landmarks_in(self, columns: Table, quantity: Column, deleted: frozenset[int]) -> dict[str, list[Landmark]]:
        library = self.library
        kinds = [] if self.scopes.is_linked(quantity) else kinds_in(library, self._remaining(quantity, deleted))
        quantities = [column for column in columns if column.attribute.numeric and kinds]
        return find_landmarks(quantities, kinds, partial(self._clusters, quantity, deleted)) | stated_landmarks(library)
