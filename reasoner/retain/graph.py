"""Keeping all that is learned from a library in its learned graph, and reading it from there."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from threading import RLock
from typing import Any

from likewise.kb.errors import LikewiseError
from likewise.kb.learned import LearnedGraph
from likewise.kb.library import Library
from likewise.kb.names import digest
from likewise.kb.store import in_bulk
from likewise.kb.terms import Literal, Quad, link, node
from likewise.ontologies.vocabulary import GENERATED_AT, GENERATED_BY, LW, TYPE, XSD
from likewise.reasoner.carve.assertions import assertions, level_terms
from likewise.reasoner.carve.carver import Asserted, Carver
from likewise.reasoner.carve.carving import Carving, carve
from likewise.reasoner.carve.partitions import k_means
from likewise.reasoner.learn.retention import DefaultModel, Occasion, Retention
from likewise.reasoner.learn.training import TrainingSet
from likewise.reasoner.retain.reading import read_model
from likewise.reasoner.retain.workings import read_json, state_json
from likewise.reasoner.retain.writing import model_statements
from likewise.reasoner.similarity.partition import Partitioner

# Models for particular questions are kept until so many later ones are. One process adds no more than that, since a
# query that hides each case in turn would otherwise write a model for every one.
MOST_PARTICULAR = 32


class GraphRetention(Retention):
    """The learned graph of one state of a library, as the place where partitions, qprops and models are looked up."""

    def __init__(self, graph: LearnedGraph, library: Library, partitioner: Partitioner) -> None:
        self.graph, self.library, self.partitioner = graph, library, partitioner
        self._namespace, self._lock = graph.dataset.learned_namespace, RLock()
        self._added: dict[str, int] = defaultdict(int)
        self._cuts_in_graph: set[tuple[str, str]] = set()

    @property
    def is_carved(self) -> bool:
        return LW.size in self.graph.about(self.graph.run)

    @property
    def _method(self) -> str:
        recorded = self.graph.about(self.graph.run)[LW.method]
        return str(recorded[0].value) if recorded else getattr(self.partitioner, "__name__", "custom")

    @cached_property
    def carver(self) -> Carver:
        cuts: dict[tuple[str, str], tuple[float, ...]] = defaultdict(tuple)
        for said in map(self.graph.about, self.graph.instances(LW.ContextualizedValueTerm)):
            place = said[LW.quantity][0].value, said[LW.context][0].value
            cuts[place] = tuple(sorted([*cuts[place], *(float(cut.value) for cut in said[LW.lowerBound])]))
        self._cuts_in_graph = set(cuts)
        custom = self.partitioner is k_means and self._method != k_means.__name__
        asserted = Asserted(dict(cuts), custom)
        return Carver(self.library, self.partitioner, self._namespace, asserted)

    @cached_property
    @in_bulk()
    def carving(self) -> Carving:
        """All that CARVE learns, which is also written into the graph."""
        carving = carve(self.carver, self._method)
        with self._lock:
            if not self.is_carved and not self.graph.dataset.is_empty:
                self.graph.add(assertions(carving, self.library, self.graph.run, self._namespace), self._method)
                self._cuts_in_graph |= {(each.quantity.iri, each.context.iri) for each in carving.partitions}
        return carving

    def model(
        self, training: TrainingSet, analogs: int | None, occasion: Occasion, learn: Callable[[], DefaultModel]
    ) -> DefaultModel:
        """Read a model from the graph. One that is not there is first learned and written."""
        iri = f"{self._namespace}model-{digest(self.graph.run, training.digest, analogs, occasion.general)}"
        if not self._holds(iri):
            model = learn()

            def statements() -> Iterator[Quad]:
                yield from model_statements(iri, model, training.background)
                yield from (link(iri, LW.hides, self.library.iris[row]) for row in occasion.hidden)
                yield from [link(iri, TYPE, LW.GeneralModel)] * occasion.general

            if not self._keep(iri, LW.GeneralModel if occasion.general else LW.Model, statements()):
                return model
        with self._lock:
            return read_model(iri, self.graph.about, training)

    def workings(self, topic: tuple[object, ...], work_out: Callable[[], list[Any]]) -> list[Any]:
        iri = f"{self._namespace}workings-{digest(self.graph.run, topic)}"
        with self._lock:
            if self._holds(iri):
                return list(read_json(self.graph.about(iri)[LW.workings][0]))
        found = work_out()
        self._keep(iri, LW.Workings, [link(iri, TYPE, LW.Workings), state_json(iri, LW.workings, found)])
        return found

    def keep_cuts(self) -> None:
        if self.carver.cuts.keys() - self._cuts_in_graph:
            with suppress(LikewiseError):
                self._write(())

    def _holds(self, iri: str) -> bool:
        return LW.workings in self.graph.about(iri)

    def _keep(self, iri: str, kind: str, statements: Iterable[Quad]) -> bool:
        """Write a model or workings, if there is room. A full disk must not stop an estimate."""
        if kind != LW.GeneralModel and self._added[kind] >= MOST_PARTICULAR:
            return False
        now = Literal(datetime.now(UTC).isoformat(), datatype=node(XSD + "dateTime"))
        with self._lock, suppress(LikewiseError):
            if not self._holds(iri):
                self._added[kind] += 1
                self._write(
                    [*statements, link(iri, GENERATED_BY, self.graph.run), Quad(node(iri), node(GENERATED_AT), now)]
                )
            for old in self._oldest_first(kind)[:-MOST_PARTICULAR]:
                self.graph.discard(old)
        return self._holds(iri)

    def _oldest_first(self, kind: str) -> list[str]:
        particular = set(self.graph.instances(kind)) - set(self.graph.instances(LW.GeneralModel))
        if len(particular) <= MOST_PARTICULAR:
            return []
        return sorted(particular, key=lambda iri: self.graph.about(iri)[GENERATED_AT][0].value)

    def _write(self, statements: Iterable[Quad]) -> None:
        if self.partitioner is not k_means:  # The next process will lack it, so all that it gives must be there.
            self.carving  # noqa: B018
        with self._lock:
            cuts = {place: own for place, own in dict(self.carver.cuts).items() if place not in self._cuts_in_graph}
            terms = (level_terms(*place, own, self.graph.run, self._namespace) for place, own in cuts.items())
            self.graph.add(
                [*statements, *(quad for levels in terms for _, own in levels for quad in own)], self._method
            )
            self._cuts_in_graph |= cuts.keys()
