"""The statements that entailment starts from, looked up so that those which no axiom touches are never read."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import pyoxigraph as ox

from likewise.kb.store import Store
from likewise.kb.terms import NamedNode, Quad


class Stated:
    """Some graphs of a store as one, perhaps as they would be with statements `added` or `removed`.

    Graphs, and those of removed statements, are named as the store names them.
    """

    def __init__(
        self, store: Store, graphs: Sequence[Any], added: Iterable[Quad] = (), removed: Collection[Quad] = ()
    ) -> None:
        self._store, self._graphs, self._removed = store, dict.fromkeys(graphs), frozenset(removed)
        # A store of their own indexes them, and spells their numbers as the other does.
        self._added = ox.Store()
        self._added.extend(added)

    def matching(self, subject: Any = None, predicate: Any = None, value: Any = None) -> Iterator[Any]:
        find = self._store.quads.quads_for_pattern
        found: Iterable[Quad]
        if predicate is None or subject is not None:
            found = (quad for quad in find(subject, predicate, value) if quad.graph_name in self._graphs)
        else:
            # Asking graph by graph never walks through another library's statements.
            found = (quad for graph in self._graphs for quad in find(subject, predicate, value, graph))
        yield from (quad for quad in found if quad not in self._removed) if self._removed else found
        yield from self._added.quads_for_pattern(subject, predicate, value)

    def mentioning(self, iri: str) -> Iterator[Any]:
        yield from self.matching(subject=NamedNode(iri))
        yield from self.matching(value=NamedNode(iri))
