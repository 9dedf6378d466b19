"""SPARQL updates, as the statements that they would remove and add."""

import pyoxigraph as ox

from likewise.kb.dataset import DEFAULT_GRAPH, ESTIMATES_GRAPH, GRAPHS, Dataset, renamed
from likewise.kb.errors import LikewiseError
from likewise.kb.extent import Extent
from likewise.kb.names import digest
from likewise.kb.read.rdf import named_blanks
from likewise.kb.sparql import Functions, calling
from likewise.kb.store import in_graph
from likewise.kb.terms import Quad


def changes(extent: Extent, sparql: str, functions: Functions) -> dict[Dataset, tuple[set[Quad], set[Quad]]]:
    """Return what a checked update would remove from one library and add to it, and what from the shared statements.

    It runs on a copy whose default graph is what a query sees. Learned assertions follow the
    cases, so deleting one does nothing.
    """
    (dataset,), shared = extent.datasets, extent.catalogue.shared
    own, inherited = set(dataset.contents()), set(shared.cases())
    learned = {quad for graph in dataset.inferred_graphs for quad in dataset.graph(graph)}
    seen = own | inherited | learned
    before = {*seen, *in_graph(seen, DEFAULT_GRAPH)}
    copy = ox.Store()
    copy.extend(before)
    with calling(functions) as custom:
        copy.update(sparql, prefixes=extent.prefixes, custom_functions=custom)
    after = set(copy)
    gone = before - after

    def removed(quads: set[Quad]) -> set[Quad]:
        return {quad for quad in quads if quad in gone or renamed(quad, DEFAULT_GRAPH) in gone}

    added = set(named_blanks(sorted(after - before, key=str), digest(dataset.state, sparql)))
    if any(str(quad.graph_name).startswith(f"<{GRAPHS}") and quad.graph_name != ESTIMATES_GRAPH for quad in added):
        raise LikewiseError("Only CARVE writes to the learned graph. Insert into the default graph instead.")
    return {dataset: (removed(own), added), shared: (set() if extent.confined else removed(inherited), set())}
