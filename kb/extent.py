"""The libraries that a query or an update runs over, and how its own terms choose them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import pyoxigraph as ox

from likewise.kb.catalogue import Catalogue
from likewise.kb.dataset import (
    DEFAULT_GRAPH,
    ESTIMATES_GRAPH,
    LIBRARIES,
    RECORD_GRAPH,
    Dataset,
    library_iri,
    library_of,
    renamed,
)
from likewise.kb.errors import LikewiseError, listed, which_library
from likewise.kb.names import SCHEMA, public_name
from likewise.kb.sparql_text.tokens import Text
from likewise.kb.terms import NamedNode, node
from likewise.ontologies.vocabulary import DATA


@dataclass(frozen=True, slots=True)
class Extent:
    """Some libraries of a store, with the statements that all share.

    If `confined`, a user named one library of several, and an update must change no other's shared statements.
    """

    catalogue: Catalogue
    datasets: tuple[Dataset, ...]
    confined: bool = False

    @classmethod
    def of_library(cls, catalogue: Catalogue, dataset: Dataset) -> Self:
        return cls(catalogue, (dataset,), confined=len(catalogue.datasets) > 1)

    @classmethod
    def of_query(cls, catalogue: Catalogue, sparql: str, candidates: Sequence[Dataset]) -> Self:
        """Return the one library that has all of a query's terms; or several, if that mixes up none of their cases."""
        if len(candidates) == 1 or _names_libraries(sparql, known_prefixes(catalogue)):
            return cls(catalogue, tuple(candidates))
        datasets, terms = _holders(catalogue, sparql, candidates)
        if len(datasets) > 1:
            cases = (each.library.iris[: each.library.described] for each in datasets)
            uses = Counter(iri for each in (*(terms[dataset] for dataset in datasets), *cases) for iri in set(each))
            if clashes := [iri for iri, count in uses.items() if count > 1 and iri.startswith(DATA)]:
                raise LikewiseError(
                    f"The query would mix the libraries {listed(each.name for each in datasets)}, which use "
                    f"data:{public_name(min(clashes))} for different things. "
                    "Say which with library= or --library, or name each with GRAPH library:NAME."
                )
        return cls(catalogue, tuple(datasets))

    @classmethod
    def of_update(cls, catalogue: Catalogue, sparql: str) -> Self:
        """Return the one library that has all of an update's terms."""
        datasets = _holders(catalogue, sparql, catalogue.choices)[0] if catalogue.choices[1:] else catalogue.choices
        if len(datasets) > 1:
            raise which_library(
                "An update changes one library, and there are several", (each.name for each in datasets)
            )
        return cls(catalogue, tuple(datasets))

    @property
    def prefixes(self) -> dict[str, str]:
        return known_prefixes(self.catalogue) | (self.datasets[0].prefixes if len(self.datasets) == 1 else {})

    def _graphs(self) -> Iterator[tuple[Dataset, Any]]:
        yield from ((self.catalogue.shared, graph) for graph in self.catalogue.shared.case_graphs)
        for dataset in self.datasets:
            yield from ((dataset, graph) for graph in (*dataset.case_graphs, *dataset.inferred_graphs, ESTIMATES_GRAPH))

    def in_place(self) -> tuple[ox.Store, list[Any]]:
        """Return the store, and the graphs in it that a query sees together."""
        return self.catalogue.store.quads, [dataset.stored_name(graph) for dataset, graph in self._graphs()]

    def under_own_names(self, sparql: str) -> tuple[ox.Store, list[Any]]:
        """Return the same for a query that names graphs: a copy, unless the store has just these under those names.

        Where it has several libraries or names one, the default graph of each takes the library's name.
        """
        several = len(self.datasets) > 1 or any(map(library_of, _terms(sparql, self.prefixes)))
        alone = len(self.catalogue.choices) == 1 and self.catalogue.shared.is_empty
        if alone and not several and self.datasets[0].base is None:
            return self.in_place()
        copy, names = ox.Store(), {}
        for dataset, graph in self._graphs():
            named = several and graph == DEFAULT_GRAPH and dataset is not self.catalogue.shared
            names[name := node(library_iri(dataset.name)) if named else graph] = True
            copy.extend(renamed(quad, name) for quad in dataset.store.graph(dataset.stored_name(graph)))
        for dataset in (self.catalogue.shared, *self.datasets):
            copy.extend(dataset.graph(RECORD_GRAPH))
        return copy, list(names)


def known_prefixes(catalogue: Catalogue) -> dict[str, str]:
    """Return the prefixes that a query may use without declaring them."""
    return ({"library": LIBRARIES} if catalogue.datasets[1:] else {}) | catalogue.prefixes


def _terms(sparql: str, prefixes: Mapping[str, str]) -> list[NamedNode]:
    """Return the IRIs that a query spells, other than those of the vocabularies that every library uses."""
    text = Text(sparql, prefixes)
    return [term for name in text.names if (term := text.node(name.text)) and not term.value.startswith(SCHEMA)]


def _names_libraries(sparql: str, prefixes: Mapping[str, str]) -> bool:
    """Whether a query tells libraries apart itself, by their graphs."""
    any_graph = any(one.key == "GRAPH" and other.kind == "variable" for one, other in pairwise(Text(sparql, {}).tokens))
    return any_graph or any(map(library_of, _terms(sparql, prefixes)))


def _holders(
    catalogue: Catalogue, sparql: str, candidates: Sequence[Dataset]
) -> tuple[list[Dataset], dict[Dataset, set[str]]]:
    """Return the libraries that have all the terms that any has, or else those that have some; and each one's terms."""
    spelt = {dataset: _terms(sparql, catalogue.prefixes | dataset.prefixes) for dataset in candidates}
    # Two files may give one prefix different meanings, so terms are compared by their places in the query.
    places = {
        dataset: {at for at, term in enumerate(terms) if _mentions(dataset, term)} for dataset, terms in spelt.items()
    }
    everywhere = set[int]().union(*places.values())
    complete = [dataset for dataset, found in places.items() if found == everywhere]
    terms = {dataset: {spelt[dataset][at].value for at in found} for dataset, found in places.items()}
    return complete or [dataset for dataset, found in places.items() if found], terms


def _mentions(dataset: Dataset, term: NamedNode) -> bool:
    return any(dataset.has(*pattern) for pattern in ((term, None, None), (None, term, None), (None, None, term)))
