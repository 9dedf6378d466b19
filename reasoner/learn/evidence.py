"""What may be used to estimate a quantity: a library's columns, with what the ontology and CARVE add to them."""

from functools import cache, partial

import numpy as np

from likewise.kb.authored import key
from likewise.kb.table import Attribute, Column, Table
from likewise.reasoner.carve.clusters import Cluster, find_clusters
from likewise.reasoner.carve.landmarks import find_landmarks, kinds_in, stated_landmarks
from likewise.reasoner.learn.scopes import Scope, Scopes
from likewise.reasoner.learn.training import Background, TrainingSet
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
        authored = self.library.authored

        def allowed(cases: Table) -> Table:
            others = (c for c in cases if quantity.iri not in (c.attribute.iri, c.attribute.about))
            return Table(cases.size, tuple(c for c in others if authored.may_use(c.attribute, quantity)))

        return authored.enriched(authored.determined(allowed(table), allowed(self.library.table)))

    def training_set(self, quantity: Column, scope: Scope) -> TrainingSet:
        library = self.library if scope.hidden is None else self.library.hiding(quantity, scope.hidden)
        attribute, authored, rows = quantity.attribute, library.authored, self.scopes.rows(scope)
        known = library.table[attribute.iri].take(rows)
        columns = tuple(c for c in self.usable(library.table, attribute) if c.attribute.iri not in scope.unused)
        around = surroundings(library, rows, attribute, columns)
        table = Table(len(rows), (*(column.take(rows) for column in columns), *around))
        background = Background(
            stated=authored.influences.get(key(attribute.iri), {}),
            landmarks=self._landmarks(quantity),
            groups=np.array([library.structure.whole(row) for row in rows.tolist()]) if scope.parts else None,
            partitioner=self.partitioner,
            levels=authored.levels,
        )
        if not self.scopes.is_linked(quantity):
            return TrainingSet(rows, table, known, background)
        graph = library.graph.without(lambda relation: not authored.may_use(Attribute("", "link", relation), attribute))
        sources = library.table[attribute.iri], *(column for column in columns if column.attribute.numeric)
        return TrainingSet(rows, table, known, background, graph, sources)

    def distribution(self, quantity: Column, training: TrainingSet) -> Distribution:
        """Return the values that a training set knows, with their levels and landmarks."""
        known = quantity.without(~np.isin(np.arange(len(quantity.values)), training.rows[training.quantity.known]))
        marks = self._landmarks_in(Table(len(known.values), (known,)), quantity).get(quantity.attribute.iri, ())
        return Distribution(known.values[known.known], training.background.partition(known), tuple(marks))

    def _find_clusters(self, quantity: Column) -> list[Cluster]:
        """Cluster without the quantity, so that landmarks owe nothing to a hidden value."""
        return find_clusters(self.library, self.usable(self.library.table, quantity.attribute), self.partitioner)

    def _find_landmarks(self, quantity: Column) -> dict[str, list[Landmark]]:
        return self._landmarks_in(self.usable(self.library.table, quantity.attribute), quantity)

    def _landmarks_in(self, columns: Table, quantity: Column) -> dict[str, list[Landmark]]:
        library = self.library
        linked = self.scopes.is_linked(quantity)
        kinds = [] if linked else kinds_in(library, self.usable(library.table, quantity.attribute))
        quantities = [column for column in columns if column.attribute.numeric and kinds]
        return find_landmarks(quantities, kinds, partial(self._clusters, quantity)) | stated_landmarks(library)
