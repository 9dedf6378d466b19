"""A library as an update has left it so far: the store, less some statements and with some more."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyoxigraph as ox

from likewise.kb.dataset import (
    DEFAULT_GRAPH,
    DERIVED_GRAPH,
    ENTAILED_GRAPH,
    ESTIMATES_GRAPH,
    LEARNED_GRAPH,
    Dataset,
    base_of,
    own_name,
    renamed,
)
from likewise.kb.extent import Extent
from likewise.kb.learned import is_learned_form
from likewise.kb.terms import Quad
from likewise.kb.updating.reach import Shape, may_be_learned

INFERRED = (ENTAILED_GRAPH, DERIVED_GRAPH, LEARNED_GRAPH)
ANYTHING: Shape = (None, None, None)


class Pending:
    """The changes that an update has come to. Its methods take and give graphs' own names.

    Inferred graphs cost time to bring up to date, so each is seen only once it has been asked for.

    Parameters
    ----------
    infer : callable
        Brings what rules derive up to date and, if it is given True, what is learned.
    """

    def __init__(self, extent: Extent, infer: Callable[[bool], None]) -> None:
        (self.dataset,), self.shared = extent.datasets, extent.catalogue.shared
        self._infer, self._store = infer, self.dataset.store
        self._may_unshare, self._is_alone = not extent.confined, len(extent.catalogue.datasets) <= 1
        # These are in the graphs where the store has them, or would have.
        self._removed, self._added = ox.Store(), ox.Store()
        self._own = {self.dataset.stored_name(graph): graph for graph in (*self.dataset.case_graphs, ESTIMATES_GRAPH)}
        self._inherited = {self.shared.stored_name(graph): graph for graph in self.shared.case_graphs}
        self._inferred: dict[Any, Any] = {}

    def see_inferred(self, learned: bool) -> None:
        wanted = INFERRED if learned else (ENTAILED_GRAPH, DERIVED_GRAPH)
        if len(wanted) > len(self._inferred):
            self.dataset.inferred_graphs  # noqa: B018
            self._infer(learned)
            self._inferred = {self.dataset.stored_name(graph): graph for graph in wanted}

    @property
    def graphs(self) -> dict[Any, Any]:
        """The own name of each graph that a pattern sees, by its name in the store."""
        return self._own | self._inherited | self._inferred

    def add_graph(self, graph: Any) -> None:
        if graph not in INFERRED:
            self._own[self.dataset.stored_name(graph)] = graph

    def touches(self, shapes: Iterable[Shape]) -> bool:
        """Whether any change so far has one of some shapes."""
        found = (store.quads_for_pattern(*shape) for shape in shapes for store in (self._removed, self._added))
        return any(next(quads, None) is not None for quads in found)

    def matching(self, shape: Shape, graphs: Iterable[Any] | None = None) -> Iterator[Quad]:
        """Yield the statements that now have a shape, in some graphs of the store or else in all that are seen."""
        names = self.graphs
        for graph in names if graphs is None else graphs:
            kept = (quad for quad in self._store.quads.quads_for_pattern(*shape, graph) if quad not in self._removed)
            yield from (renamed(quad, names[graph]) for quad in kept)
            yield from (renamed(quad, names[graph]) for quad in self._added.quads_for_pattern(*shape, graph))

    def _parts_of(self, graph: Any) -> list[Any]:
        """Return the store's graphs that make up a graph. In the only library, the shared statements are among them."""
        if graph in INFERRED:
            self.see_inferred(graph == LEARNED_GRAPH)
        seen = self.graphs if self._is_alone else self._own | self._inferred
        return [stored for stored, own in seen.items() if own == graph]

    def contents(self, graph: Any) -> Iterator[Quad]:
        return self.matching(ANYTHING, self._parts_of(graph))

    def clear(self, graph: Any) -> None:
        for stored in self._parts_of(graph):
            self._removed.extend(self._store.graph(stored))
            self._added.clear_graph(stored)

    def _holders(self, quad: Quad, store: ox.Store) -> list[Any]:
        """Return a statement as it stands in each graph of a store."""
        return list(store.quads_for_pattern(quad.subject, quad.predicate, quad.object))

    def _stated(self, quad: Quad) -> list[Any]:
        """Return a statement as it now stands in each graph of what is stated."""
        kept = (each for each in self._holders(quad, self._store.quads) if each not in self._removed)
        found = (*kept, *self._holders(quad, self._added))
        return [each for each in found if each.graph_name in self._own or each.graph_name in self._inherited]

    def is_stated(self, quad: Quad) -> bool:
        return bool(self._stated(quad))

    def delete(self, quad: Quad, from_union: bool) -> None:
        """Delete a statement from its graph. One of the default graph may be deleted from all graphs of the `union`."""
        graph, held = quad.graph_name, self._holders(quad, self._store.quads)
        is_default, names = graph == DEFAULT_GRAPH, self._own | self._inherited if self._may_unshare else self._own
        stated = [
            each
            for each in (*held, *self._holders(quad, self._added))
            if each.graph_name in names
            and (names[each.graph_name] == graph or (is_default and (from_union or each.graph_name in self._inherited)))
        ]
        if graph in INFERRED or (is_default and not stated):
            self.see_inferred(graph == LEARNED_GRAPH or may_be_learned(quad))
            held = self._holders(quad, self._store.quads) + self._holders(quad, self._added)
        inferred = (
            each for each in held if (own := self._inferred.get(each.graph_name)) and (is_default or own == graph)
        )
        for each in (*stated, *inferred):
            (self._added.remove if each in self._added else self._removed.add)(each)

    def insert(self, quad: Quad, is_copied: bool = False) -> None:
        """Insert a statement. One that is inferred does not become stated if it `is_copied` along with others."""
        if quad.graph_name == LEARNED_GRAPH or is_learned_form(quad):
            self.see_inferred(learned=True)
            is_copied = True
        if quad.graph_name != DEFAULT_GRAPH:
            self.add_graph(quad.graph_name)
        own = self.dataset.stored_name(quad.graph_name)
        there = [
            each
            for each in self._holders(quad, self._store.quads)
            if each.graph_name == own
            or self._inherited.get(each.graph_name) == quad.graph_name
            or (is_copied and quad.graph_name == DEFAULT_GRAPH and each.graph_name in self._inferred)
        ]
        for each in there:
            self._removed.remove(each)
        if not there:
            self._added.add(renamed(quad, own))

    def removed_from(self, dataset: Dataset) -> set[Quad]:
        """Return what is gone of the library's statements, inferred ones too, or of the shared ones."""
        return _under_own_names(quad for quad in self._removed if base_of(quad.graph_name) == dataset.base)

    @property
    def added(self) -> set[Quad]:
        return _under_own_names(self._added)


def _under_own_names(quads: Iterable[Quad]) -> set[Quad]:
    return {renamed(quad, own_name(quad.graph_name)) for quad in quads}
