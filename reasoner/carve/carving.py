"""CARVE: all that is learned about a library as a whole."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from likewise.kb.authored import key
from likewise.kb.table import Attribute, Column, Ints
from likewise.reasoner.carve.carver import Carver
from likewise.reasoner.carve.clusters import Cluster, find_clusters
from likewise.reasoner.carve.contexts import Context
from likewise.reasoner.carve.landmarks import certain_predicates, find_landmarks, kinds_in
from likewise.reasoner.carve.lawbook import Learned
from likewise.reasoner.carve.qprops import Qprop
from likewise.reasoner.carve.stretches import Place, place_of
from likewise.reasoner.parallel.workers import one_blas_thread
from likewise.reasoner.similarity.partition import Landmark, Partition
from likewise.reasoner.similarity.selection import association

MOST_MEMBERSHIPS = 600_000


class Carved(NamedTuple):
    """One quantity cut within one context, with the rows of each level."""

    quantity: Attribute
    context: Context
    partition: Partition
    members: tuple[Ints, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Carving:
    """What one run of CARVE learned. `KnowledgeBase.carve` returns one.

    Rows are those of the library that was carved. docs/learned.md shows how to query the same in the graph.

    Attributes
    ----------
    method : str
        How the cuts were found.
    partitions : list
        The cuts between the levels of each quantity in each context.
    qprops, clusters, laws : list
        Which quantities rise or fall with which, the groups of similar cases, and the formulas that hold of the cases.
    landmarks : dict
        The landmarks of each attribute, by its IRI.
    """

    method: str
    partitions: list[Carved]
    qprops: list[Qprop]
    clusters: list[Cluster]
    landmarks: dict[str, list[Landmark]]
    laws: list[Learned]

    def qprops_of(self, quantity: Attribute) -> list[Qprop]:
        """Return a quantity's qprops, the strongest first, without those of a class that only repeat the whole's."""
        own = [each for each in self.qprops if each.quantity == quantity]
        general = {(each.influence, each.rises) for each in own if not each.qualifier}
        telling = (e for e in own if not e.qualifier or e.stated or (e.influence, e.rises) not in general)
        return sorted(telling, key=lambda each: (bool(each.qualifier), -(each.strength or 0)))

    @classmethod
    def joined(cls, carvings: Sequence["Carving"]) -> "Carving":
        """Return the carvings of several libraries, one after the other."""
        if len(carvings) == 1:
            return carvings[0]
        landmarks: dict[str, list[Landmark]] = defaultdict(list)
        for quantity, marks in (item for each in carvings for item in each.landmarks.items()):
            landmarks[quantity] += marks
        return cls(
            ", ".join(dict.fromkeys(each.method for each in carvings)),
            [carved for each in carvings for carved in each.partitions],
            [qprop for each in carvings for qprop in each.qprops],
            [cluster for each in carvings for cluster in each.clusters],
            dict(landmarks),
            [law for each in carvings for law in each.laws],
        )


@one_blas_thread()
def carve(carver: Carver, method: str) -> Carving:
    """Carve a library whole."""
    table, contexts = carver.table, carver.contexts
    library, quantities = replace(carver.library, table=table), list(carver.quantities.values())
    partitions = [
        carved
        for column, narrower in _contexts_by_quantity(carver)
        for carved in _carved(carver, column, [contexts.everything, *narrower])
    ]
    clusters = find_clusters(library, table, carver.partition_of) if table.size else []
    landmarks = find_landmarks(quantities, kinds_in(library, table), cache(partial(certain_predicates, clusters)))
    qprops = [qprop for column in quantities for qprop in carver.qprops(column)]
    return Carving(method, partitions, qprops, clusters, landmarks, carver.lawbook.learned())


def _carved(carver: Carver, column: Column, contexts: list[Context]) -> Iterator[Carved]:
    """Cut a quantity in these contexts, and in any that a case's stated level names. That case joins the level."""
    levelled = np.flatnonzero(column.levelled).tolist()
    found = ((row, place_of(carver, column, row, level)) for row in levelled for level in column.levels_of(row))
    stated, wanted = defaultdict(list), {context.iri: context for context in contexts}
    for row, place in found:
        if isinstance(place, Place):
            stated[place.context.iri, place.position].append(row)
            wanted.setdefault(place.context.iri, place.context)
    for context in wanted.values():
        if (partition := carver.partition(column.attribute, context)) and partition.cuts:
            rows = context.rows[~np.isnan(column.values[context.rows])]
            positions = partition.positions(column.values[rows])
            members = (
                np.r_[rows[positions == at], stated[context.iri, at]].astype(np.intp)
                for at in range(len(partition.levels))
            )
            yield Carved(column.attribute, context, partition, tuple(members))


def _contexts_by_quantity(carver: Carver) -> Iterator[tuple[Column, list[Context]]]:
    """Pair each quantity with its contexts: in a large library, those of the categories that tell most of it."""
    authored, contexts = carver.library.authored, carver.contexts
    usable = {column.attribute.iri for column in carver.table}
    categories = [
        (column, found)
        for column in contexts.categories
        if column.attribute.iri in usable and (found := contexts.of_category(column))
    ]
    quantities = [column for column in carver.compared(carver.table) if column.attribute.numeric]
    room = max(1, MOST_MEMBERSHIPS // max(1, sum(int(column.known.sum()) for column in quantities)))
    for quantity in quantities:
        chosen = categories
        if len(categories) > room:
            rows = np.flatnonzero(quantity.known)
            stated = authored.influences.get(key(quantity.attribute.iri), {})
            telling = [
                (key(c.attribute.iri) in stated, round(association(c.take(rows), quantity.values[rows]), 9))
                for c, _ in categories
            ]
            chosen = [
                categories[at] for at in sorted(range(len(telling)), key=telling.__getitem__, reverse=True)[:room]
            ]
        overruled = (contexts.named(each.context) for each in authored.overrides_of(quantity.attribute, "cut"))
        of_categories = (context for _, found in chosen for context in found)
        yield quantity, [*contexts.classes.values(), *of_categories, *filter(None, overruled)]
