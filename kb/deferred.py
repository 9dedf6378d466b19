"""How a table in columns becomes triples: in bulk on disk, and in memory only when something needs them."""

import io
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import ceil
from threading import RLock
from typing import Any, cast

import numpy as np
import pyoxigraph as ox

from likewise.kb.columnar import Columnar
from likewise.kb.terms import Literal, Quad, node
from likewise.ontologies.vocabulary import LW, TYPE

# The bulk loader holds about 800 bytes for each statement of a batch, and works on one thread.
_BATCH, _MOST_THREADS = 300_000, 4


@dataclass(frozen=True, eq=False)
class TableInGraph:
    """The columns of a table, and the stored graph that they belong in."""

    table: Columnar
    graph: Any

    @cached_property
    def _subjects(self) -> frozenset[str]:
        return frozenset(self.table.subjects)

    def predicates_fitting(self, subject: Any, predicate: Any, value: Any, graph: Any) -> list[str]:
        """Return the predicates of which it may have statements that fit a pattern."""
        if graph is not None and graph != self.graph:
            return []
        valued = self.table.columns if value is None or type(value) is Literal else ()
        typed = [TYPE] if value is None or value == node(LW.Case) else []
        found = [each for each in (*typed, *valued) if predicate is None or predicate.value == each]
        return found if found and (subject is None or subject.value in self._subjects) else []

    def load_into(self, store: ox.Store) -> None:
        store.load(io.BufferedReader(_Pieces(self.table.n_quads(self.graph))), ox.RdfFormat.N_QUADS, lenient=True)

    def bulk_load_into(self, store: ox.Store) -> None:
        """Write the statements as whole files, a batch of rows at a time. The caller undoes a load that fails."""
        size = len(self.table.subjects)
        batches = np.arange(size) * ceil(len(self.table) / _BATCH) // size

        def load(batch: int) -> None:
            text = io.BufferedReader(_Pieces(self.table.take(batches == batch).n_quads(self.graph)))
            store.bulk_load(text, ox.RdfFormat.N_QUADS, lenient=True)

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
            list(threads.map(load, np.unique(batches)))


class _Pieces(io.RawIOBase):
    """A file that is written as it is read."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces, self._piece = filter(None, pieces), io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._piece.readinto(buffer):
            return size
        self._piece = io.BytesIO(next(self._pieces, b""))
        return self._piece.readinto(buffer)


def deferring(store: Any, table: TableInGraph) -> ox.Store:
    """Return a store in memory with a further table, which is stored when it is needed."""
    wrapped = store if isinstance(store, _DeferringStore) else _DeferringStore(store)
    wrapped.defer(table)
    return cast(ox.Store, wrapped)


def ready_for(store: Any, quads: list[Quad]) -> ox.Store:
    """Return the store to write some statements to. Tables that they do not concern go on waiting."""
    return store.ready_for(quads) if isinstance(store, _DeferringStore) else store


def settled(store: Any) -> ox.Store:
    """Return the store with no table left waiting."""
    return store._whole() if isinstance(store, _DeferringStore) else cast(ox.Store, store)


class _DeferringStore:
    """A pyoxigraph store with some tables that are yet to be stored. It answers as if they were.

    Whatever cannot concern them, or takes whole columns, leaves them as they are. Anything else stores them first.
    """

    def __init__(self, store: ox.Store) -> None:
        self._store, self._waiting, self._lock = store, list[TableInGraph](), RLock()

    def defer(self, table: TableInGraph) -> None:
        with self._lock:
            self._waiting = [*self._waiting, table]

    def _whole(self, needed: Iterable[TableInGraph] | None = None) -> ox.Store:
        """Store the tables that are needed, or else all."""
        with self._lock:
            for each in list(self._waiting if needed is None else needed):
                each.load_into(self._store)
                self._waiting = [other for other in self._waiting if other is not each]
        return self._store

    def __getattr__(self, name: str) -> Any:
        return getattr(
            self._store if name in ("named_graphs", "contains_named_graph", "flush") else self._whole(), name
        )

    def __iter__(self) -> Iterator[Quad]:
        return self.quads_for_pattern(None, None, None)

    def __len__(self) -> int:
        return len(self._whole())

    def __contains__(self, quad: Quad) -> bool:
        return quad in self.ready_for([quad])

    def ready_for(self, quads: list[Quad]) -> ox.Store:
        with self._lock:
            return self._whole(each for each in self._waiting if any(each.predicates_fitting(*q) for q in quads))

    def quads_for_pattern(self, subject: Any, predicate: Any, value: Any, graph: Any = None) -> Iterator[Quad]:
        pattern = subject, predicate, value, graph
        with self._lock:
            fitting = {each: found for each in self._waiting if (found := each.predicates_fitting(*pattern))}
            if not fitting or subject is not None or type(value) is Literal:
                return self._whole(fitting).quads_for_pattern(*pattern)
            unstored = (each.table.statements(predicates, each.graph) for each, predicates in fitting.items())
            return chain(self._store.quads_for_pattern(*pattern), *unstored)

    def extend(self, quads: Iterable[Quad]) -> None:
        if self._waiting:
            self.ready_for(quads := list(quads))
        self._store.extend(quads)

    def remove_graph(self, graph: Any) -> None:
        with self._lock:
            self._whole(each for each in self._waiting if each.graph == graph).remove_graph(graph)
