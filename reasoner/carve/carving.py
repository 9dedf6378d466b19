"""CARVE: all that is learned about a library as a whole."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from likewise.kb.authored import key
from likewise.kb.library import Library
from likewise.kb.names import digest, escaped, local_name
from likewise.kb.table import Attribute, Column, Ints, Table
from likewise.ontologies.vocabulary import LEARNED, LW, TYPE
from likewise.reasoner.carve.clusters import Cluster, find_clusters
from likewise.reasoner.carve.landmarks import find_landmarks, kinds_in
from likewise.reasoner.carve.qprops import Qprop, learn_qprops
from likewise.reasoner.parallel.workers import one_blas_thread
from likewise.reasoner.similarity.partition import Landmark, Partition, Partitioner
from likewise.reasoner.similarity.selection import association

FEWEST_IN_CONTEXT = 8
MOST_MEMBERSHIPS = 600_000


class Context(NamedTuple):
    """A collection of cases. If `learned`, the graph does not yet say who belongs to it."""

    iri: str
    label: str
    rows: Ints
    learned: bool = True


class Carved(NamedTuple):
    """One quantity cut within one context, with the rows of each level."""

    quantity: Attribute
    context: Context
    partition: Partition
    members: tuple[Ints, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Carving:
    """The result of one run of CARVE. `landmarks` are keyed by their attribute's IRI.

    Rows are those of the library that was carved.
    """

    method: str
    partitions: list[Carved]
    qprops: list[Qprop]
    clusters: list[Cluster]
    landmarks: dict[str, list[Landmark]]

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
        )


@one_blas_thread()
def carve(library: Library, partitioner: Partitioner, namespace: str = LEARNED) -> Carving:
    """Carve a library. The contexts that it finds are named in `namespace`."""
    unused = library.authored.unused.get(None, ())
    table = Table(library.table.size, tuple(c for c in library.table if key(c.attribute.iri) not in unused))
    library = replace(library, table=table)
    quantities = [column for column in table if column.attribute.numeric]
    everything = Context(LW.AllCases, library.noun, np.arange(table.size))
    partitions = [
        carved
        for column, contexts in _contexts_by_quantity(library, quantities, namespace)
        for context in (everything, *contexts)
        if (carved := _carved(column, context, partitioner, library.authored.levels.get(key(column.attribute.iri))))
    ]
    clusters = find_clusters(library, table, partitioner) if table.size else []
    landmarks = find_landmarks(quantities, kinds_in(library, table), lambda: clusters)
    return Carving(
        getattr(partitioner, "__name__", "custom"), partitions, list(learn_qprops(table)), clusters, landmarks
    )


def _carved(column: Column, context: Context, partitioner: Partitioner, stated: str | None) -> Carved | None:
    rows = context.rows[~np.isnan(column.values[context.rows])]
    if len(rows) < FEWEST_IN_CONTEXT and context.iri != LW.AllCases:
        return None
    partition = Partition.of(column.values[rows], partitioner, stated if context.iri == LW.AllCases else None)
    positions = partition.positions(column.values[rows])
    members = tuple(rows[positions == at] for at in range(len(partition.levels)))
    return Carved(column.attribute, context, partition, members) if members else None


def _category_contexts(column: Column, namespace: str) -> list[Context]:
    attribute, contexts = column.attribute, []
    counts = np.bincount(column.values[column.known].astype(int), minlength=len(column.labels))
    for code in np.flatnonzero(counts >= FEWEST_IN_CONTEXT):
        label = column.labels[code]
        if not (attribute.flag and label == "no"):
            iri = f"{namespace}{escaped(local_name(attribute.iri))}-{escaped(label)}-{digest(attribute.iri, label)[:6]}"
            contexts.append(
                Context(
                    iri,
                    attribute.label if attribute.flag else f"{attribute.label} {label}",
                    np.flatnonzero(column.values == code),
                )
            )
    return contexts


def _contexts_by_quantity(
    library: Library, quantities: list[Column], namespace: str
) -> Iterator[tuple[Column, list[Context]]]:
    """Pair each quantity with its contexts: in a large library, those of the categories that tell most of it."""
    classes = [Context(iri, library.label(iri), np.array(rows), learned=False) for iri, rows in library.classes.items()]
    categories = [
        (column, contexts)
        for column in library.table
        if column.attribute.kind in ("category", "link")
        and not column.attribute.iri.startswith(TYPE)
        and not column.attribute.about
        if (contexts := _category_contexts(column, namespace))
    ]
    room = max(1, MOST_MEMBERSHIPS // max(1, sum(int(column.known.sum()) for column in quantities)))
    for quantity in quantities:
        chosen = categories
        if len(categories) > room:
            rows = np.flatnonzero(quantity.known)
            stated = library.authored.influences.get(key(quantity.attribute.iri), {})
            telling = [
                (key(c.attribute.iri) in stated, round(association(c.take(rows), quantity.values[rows]), 9))
                for c, _ in categories
            ]
            chosen = [
                categories[at] for at in sorted(range(len(telling)), key=telling.__getitem__, reverse=True)[:room]
            ]
        yield quantity, [*classes, *(context for _, contexts in chosen for context in contexts)]
