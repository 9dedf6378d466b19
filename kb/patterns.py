"""Looking statements up by pattern, in some of a library's graphs."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

from likewise.kb.dataset import DERIVED_GRAPH, ENTAILED_GRAPH, LEARNED_GRAPH, Dataset
from likewise.kb.terms import NamedNode


class Statements:
    """Some graphs of a library, read in place. A term of a pattern is an IRI, or None for any."""

    def __init__(self, dataset: Dataset, graphs: Iterable[Any]) -> None:
        self._store, self._graphs = dataset.store, list(graphs)

    @classmethod
    def stated(cls, dataset: Dataset, *inferred: NamedNode) -> Self:
        """Return what was loaded into a library or holds in all, with some graphs of what was inferred."""
        owners = (dataset, dataset.shared) if dataset.shared else (dataset,)
        loaded = (owner.stored_name(graph) for owner in owners for graph in owner.case_graphs)
        return cls(dataset, (*loaded, *map(dataset.stored_name, inferred)))

    @classmethod
    def entailed(cls, dataset: Dataset) -> Self:
        """Return what is stated or entailed."""
        dataset.require_entailment()
        return cls.stated(dataset, ENTAILED_GRAPH)

    @classmethod
    def all(cls, dataset: Dataset) -> Self:
        return cls.stated(dataset, *dataset.inferred_graphs)

    @classmethod
    def learned(cls, dataset: Dataset) -> Self:
        return cls(dataset, [dataset.stored_name(LEARNED_GRAPH)])

    @classmethod
    def derived(cls, dataset: Dataset) -> Self:
        return cls(dataset, [dataset.stored_name(DERIVED_GRAPH)])

    def matching(self, subject: str | None, predicate: str | None, target: str | None = None) -> Iterator[Any]:
        """Yield the statements that fit; one that stands in several graphs comes once for each."""
        pattern = [None if iri is None else NamedNode(iri) for iri in (subject, predicate, target)]
        for graph in self._graphs:
            yield from self._store.quads.quads_for_pattern(pattern[0], pattern[1], pattern[2], graph)

    def has(self, subject: str | None, predicate: str | None, target: str | None = None) -> bool:
        return next(self.matching(subject, predicate, target), None) is not None

    def links(self, subject: str | None, predicate: str, target: str | None = None) -> set[tuple[str, str]]:
        """Return the ends of each statement that fits, and is between named things."""
        found = ((quad.subject, quad.object) for quad in self.matching(subject, predicate, target))
        return {(start.value, end.value) for start, end in found if type(start) is type(end) is NamedNode}

    def said_of(self, subject: str) -> dict[str, Any]:
        """Return one value of each of a thing's properties."""
        return {quad.predicate.value: quad.object for quad in self.matching(subject, None)}
