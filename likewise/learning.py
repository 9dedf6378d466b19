"""What is learned from one state of one library, and kept in its learned graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from likewise.kb.dataset import LEARNED_GRAPH, Dataset
from likewise.kb.library import Library
from likewise.kb.store import in_bulk
from likewise.kb.terms import node
from likewise.ontologies.vocabulary import USED
from likewise.reasoner.carve.assertions import assertions, run_of
from likewise.reasoner.carve.carving import Carving, carve
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.similarity.partition import Partitioner


@dataclass(frozen=True, eq=False)
class Learning:
    """A library, with the graph that keeps what is learned from it.

    `state` is an IRI that changes whenever the library does.
    """

    dataset: Dataset
    library: Library
    state: str
    partitioner: Partitioner

    @in_bulk()
    def case_base(self, library: Library) -> CaseBase:
        """Make the library ready to be asked; or the library without what must be hidden for some quantity."""
        return CaseBase(library, self.partitioner)

    @cached_property
    @in_bulk()
    def carving(self) -> Carving:
        """What CARVE learns, which is also written into the graph."""
        dataset, namespace = self.dataset, self.dataset.learned_namespace
        carving = carve(self.library, self.partitioner, namespace)
        run = run_of(carving, self.state, namespace)
        if not dataset.is_empty and self._run() != run:
            statements = assertions(carving, self.library, run, self.state, namespace)
            dataset.store.replace_graph(dataset.stored_name(LEARNED_GRAPH), statements)
        return carving

    def _run(self) -> str | None:
        learned = self.dataset.stored_name(LEARNED_GRAPH)
        runs: Any = self.dataset.store.quads.quads_for_pattern(None, node(USED), node(self.state), learned)
        return next((quad.subject.value for quad in runs), None)

    def carve_if_stale(self) -> None:
        """Carve, unless the graph already holds what was learned from these cases."""
        if self._run() is None:
            self.carving  # noqa: B018
