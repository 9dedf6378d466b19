"""What can be said of a new case on a graph, going by what is said of the known cases: its class and its links."""

from typing import NamedTuple

import numpy as np

from likewise.kb.blanks import is_blank
from likewise.kb.graph import BACKWARD, CHAINED
from likewise.kb.library import Library
from likewise.kb.names import folded
from likewise.named_classes import CLASS, classes_named
from likewise.named_links import name_of_relation
from likewise.ontologies.vocabulary import TYPE
from likewise.open_library import OpenLibrary
from likewise.typing_in import names_of_things


class ClassOffer(NamedTuple):
    """A class, by the `name` that `given` takes under `rdf:type`, with how many of its `cases` have the quantity."""

    name: str
    label: str
    cases: int


class LinkOffer(NamedTuple):
    """A relation, by its `name` in `given`, with how many known `cases` have it and the `things` at its other end."""

    name: str
    cases: int
    things: list[str]


def classes_for(opened: OpenLibrary, quantity: str) -> list[ClassOffer]:
    """Return the classes whose cases have a quantity, the largest first."""
    library = opened.library
    counts = opened.case_base.scopes.classes_with(library.quantity(quantity))
    names = names_of_things(CLASS, counts, library)
    return [ClassOffer(names[iri], library.label(iri), count) for iri, count in counts.items()]


def links_for(opened: OpenLibrary, quantity: str, of_class: str | None = None) -> list[LinkOffer]:
    """Return the links from and to the cases that have a quantity, the commonest first. Blank nodes are left out."""
    library, graph = opened.library, opened.library.graph
    rows = np.flatnonzero(library.quantity(quantity).known)
    for kind in classes_named(of_class, library) if of_class else ():
        rows = np.intersect1d(rows, library.classes.get(kind, ()))
    named = np.array([not is_blank(iri) for iri in graph.nodes], bool)
    own, offers = np.isin(graph.starts, rows) & named[graph.ends], []
    for step in np.unique(graph.steps[own]).tolist():
        if (relation := graph.relations[step // 2]) != TYPE and not relation.endswith(CHAINED):
            name, links = name_of_relation(BACKWARD * (step % 2) + relation, library), own & (graph.steps == step)
            things = names_of_things(name, (graph.nodes[at] for at in np.unique(graph.ends[links])), library)
            offers.append(LinkOffer(name, len(np.unique(graph.starts[links])), sorted(things.values(), key=folded)))
    return sorted(offers, key=lambda each: (-each.cases, each.name))


def links_of(library: Library, row: int) -> list[tuple[str, int]]:
    """Return a known case's links as a new one would state them: each relation, with the node at its other end."""
    graph = library.graph
    steps, ends = (each[graph.starts == row].tolist() for each in (graph.steps, graph.ends))
    found = ((graph.relations[step // 2], step % 2, end) for step, end in zip(steps, ends, strict=True))
    return [(BACKWARD * back + own, end) for own, back, end in found if own != TYPE and not own.endswith(CHAINED)]
