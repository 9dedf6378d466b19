"""What a library's axioms entail of new cases, which are asked about and never stored."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from likewise.kb.classes import flag_of
from likewise.kb.entailment.closure import Closure
from likewise.kb.entailment.facts import term_of, triples
from likewise.kb.errors import LikewiseError
from likewise.kb.graph import BACKWARD, CHAINED, ends_of
from likewise.kb.library import Library
from likewise.kb.names import with_suffix
from likewise.kb.read.tables import literal_of
from likewise.kb.read.units import converted
from likewise.kb.table import Column, Table
from likewise.kb.terms import Literal, NamedNode, Quad, link, node, number_in
from likewise.ontologies.vocabulary import TYPE

_NEW = "urn:likewise:new:"


class NewCase(NamedTuple):
    """One row of values, and the IRIs of each relation that it names and of the thing at its end.

    `classes` are those that it names. `grounds` pairs the IRI of each entailed column or relation with that of each
    given one that it rests on.
    """

    values: Table
    links: tuple[tuple[str, str], ...]
    classes: tuple[str, ...] = ()
    entailed_classes: tuple[str, ...] = ()
    grounds: frozenset[tuple[str, str]] = frozenset()


def with_entailed(library: Library, cases: Sequence[NewCase]) -> list[NewCase]:
    """Give each case the values, classes and links that follow from its own. What it was given stays as it is."""
    if not library.schema:
        return list(cases)
    reader, found = _Reader(library), defaultdict(list)
    stated = (quad for at, case in enumerate(cases) for quad in reader.stated(f"{_NEW}{at}", case))
    closure, aliases = Closure.of([*library.schema, *stated]), library.synonyms.aliases
    for subject, predicate, value in sorted(triples(closure.entailed), key=str):
        is_incoming = type(value) is str and value.startswith(_NEW) and not subject.startswith(_NEW)
        new, other = (value, subject) if is_incoming else (subject, value)
        if new.startswith(_NEW) and (why := closure.why(NamedNode(subject), node(predicate), term_of(value))):
            given = {each.predicate.value for each in why.stated if each.subject == NamedNode(new)}
            given |= {BACKWARD + each.predicate.value for each in why.stated if each.object == NamedNode(new)}
            relation = BACKWARD * is_incoming + aliases.get(predicate, predicate)
            found[new].append((relation, aliases.get(other, other), given))
    return [reader.completed(case, found[f"{_NEW}{at}"]) for at, case in enumerate(cases)]


class _Reader:
    """Turns a new case into statements, and statements back into the library's columns and links."""

    def __init__(self, library: Library) -> None:
        self.library, self.columns = library, {column.attribute.iri: column for column in library.table}

    @cached_property
    def _nodes(self) -> dict[str, int]:
        return {iri: at for at, iri in enumerate(self.library.graph.nodes)}

    def stated(self, iri: str, case: NewCase) -> Iterator[Quad]:
        yield from (link(*ends_of(iri, relation, end)) for relation, end in case.links)
        yield from (Quad(NamedNode(iri), *pair) for pair in self._values(case))

    def _values(self, case: NewCase) -> Iterator[tuple[NamedNode, Any]]:
        yield from ((node(TYPE), node(kind)) for kind in case.classes)
        for column in case.values:
            attribute, cell = column.attribute, column.cell(0)
            if words := column.in_words(0):
                yield node(attribute.iri), Literal(words)
            if cell is None or attribute.flag:
                continue
            if attribute.kind != "link":
                yield node(attribute.iri), literal_of(column, float(column.values[0]))
            elif attribute.iri not in dict(case.links):
                with suppress(LikewiseError):  # A name that nothing has entails nothing.
                    yield node(attribute.iri), node(self._thing(attribute.iri, str(cell)))

    def _thing(self, predicate: str, name: str) -> str:
        """An axiom may name a class or a thing that no known case has."""
        mentioned = (term for quad in self.library.schema for term in (quad.subject, quad.object))
        iris = sorted({*self.columns[predicate].iris, *(term.value for term in mentioned if type(term) is NamedNode)})
        return iris[self.library.find("thing", name, iris)]

    def completed(self, case: NewCase, entailed: Sequence[tuple[str, Any, set[str]]]) -> NewCase:
        columns, links = {column.attribute.iri: column for column in case.values}, list(case.links)
        grounds = set[tuple[str, str]]()
        for predicate, value, given in (*((TYPE, kind, set[str]()) for kind in case.classes), *entailed):
            for column in self._columns_for(predicate, value, case.values):
                if (own := columns.get(column.attribute.iri)) is None or not own.stated.any():
                    columns[column.attribute.iri] = column
                    grounds.update((column.attribute.iri, each) for each in given)
            if predicate != TYPE and self.library.graph.has(predicate) and value in self._nodes:
                links.append((predicate, value))
                grounds.update((predicate, each) for each in given)
        links += [link for relation, end in links for link in self._chains(relation + CHAINED, end)]
        kinds = tuple(dict.fromkeys(value for predicate, value, _ in entailed if predicate == TYPE))
        values = Table(1, tuple(columns.values()))
        return NewCase(values, tuple(dict.fromkeys(links)), case.classes, kinds, frozenset(grounds))

    def _chains(self, relation: str, end: str) -> list[tuple[str, str]]:
        graph = self.library.graph
        if not graph.has(relation):
            return []
        onward = graph.ends[(graph.starts == self._nodes[end]) & (graph.steps == graph.step(relation))]
        return [(relation, each) for each in (end, *(graph.nodes[at] for at in onward))]

    def _columns_for(self, predicate: str, value: Any, given: Table) -> Iterator[Column]:
        name = self.library.label(value) if type(value) is str else value.value
        flag = flag_of(value, self.library.labels) if predicate == TYPE else with_suffix(predicate, name)
        if flag in self.columns:
            yield Column.of_names(self.columns[flag].attribute, ["yes"])
        if predicate == TYPE or (known := self.columns.get(predicate)) is None:
            return
        if not known.attribute.numeric:
            yield Column.of_names(known.attribute, [dict(zip(known.iris, known.labels, strict=False)).get(value, name)])
        elif isinstance(value, Literal) and (number := number_in(value)) is not None:
            unit, repeats = known.attribute.unit, self.library.repeats.get(predicate, ())
            sources = (c.attribute.unit for c in given if c.attribute.iri in repeats and c.cell(0) == number)
            with suppress(LikewiseError):  # The library's own values in that unit are unknown too, with a note.
                own = next(sources, None)
                yield Column(known.attribute, np.array([converted(number, own, unit) if own and unit else number]))
        else:
            # A level or a bound is carried over as it is.
            alike = (c for c in given if c.in_words(0) == name and c.attribute.unit == known.attribute.unit)
            yield from (
                replace(column, attribute=known.attribute)
                for column in alike
                if column.attribute.iri in self.library.repeats.get(predicate, ())
            )
