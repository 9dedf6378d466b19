"""The links that new cases name, such as a film's director."""

import re
from collections import Counter
from collections.abc import Set
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from likewise.kb.blanks import is_blank
from likewise.kb.entailment.axioms import INVERSE_OF
from likewise.kb.errors import AmbiguousNameError, LikewiseError, unknown_name
from likewise.kb.graph import BACKWARD
from likewise.kb.library import Library
from likewise.kb.names import folded, meanings, public_name, with_suffix
from likewise.named_classes import names_type
from likewise.ontologies.vocabulary import TYPE


def property_named(name: str, library: Library) -> str:
    """Return the IRI of the attribute that a user names, or of a relation that no column stands for.

    A link that leads to the case is named by a stated inverse, or as `^name`. Its IRI is marked as `BACKWARD`.
    """
    if names_type(name, library):
        return TYPE
    relations, inverses = library.graph.relations, _inverses(library)
    try:
        return library.column(name).attribute.iri
    except AmbiguousNameError:
        raise
    except LikewiseError:
        if not relations:
            raise
    if name.startswith(BACKWARD):
        return BACKWARD + relations[library.find("relation", name[1:], relations)]
    known = [*relations, *inverses]
    if not meanings(name, known, library.labels, library.prefixes, library.synonyms):
        columns = (column.attribute.name for column in library.table if not column.attribute.flag)
        raise unknown_name("attribute", name, (*columns, *map(library.label, known)))
    iri = known[library.find("relation", name, known)]
    return inverses.get(iri, iri)


def _inverses(library: Library) -> dict[str, str]:
    """Return, for each property that only names a relation from its other end, that relation marked as backward."""
    axioms: Any = (quad for quad in library.schema if quad.predicate.value == INVERSE_OF)
    stated = [(quad.subject.value, quad.object.value) for quad in axioms]
    relations = library.graph.relations
    return {
        other: BACKWARD + relation
        for pair in sorted(stated)
        for relation, other in (pair, pair[::-1])
        if relation in relations and other not in relations and not is_blank(other)
    }


def name_of_relation(iri: str, library: Library) -> str:
    """Undo `property_named`, with the plainest name that means no other."""
    mark, forward = BACKWARD * iri.startswith(BACKWARD), iri.removeprefix(BACKWARD)
    inverses = (library.label(other) for other, own in _inverses(library).items() if own == iri)
    columns = (column.attribute.name for column in library.table if column.attribute.iri == iri)
    for name in (*columns, *inverses, mark + library.label(forward)):
        with suppress(LikewiseError):
            if property_named(name, library) == iri:
                return name
    return mark + public_name(forward)


def usual_ends(relation: str, library: Library) -> Set[str]:
    """Return the things, or the classes, among which a name at the end of a relation is first looked for."""
    try:
        iri, graph = property_named(relation, library), library.graph
    except LikewiseError:  # A saved estimate may name a relation that the library has since lost.
        return set()
    if iri == TYPE:
        return library.all_classes
    return {graph.nodes[at] for at in graph.ends[graph.steps == graph.step(iri)].tolist()} if graph.has(iri) else set()


def with_links(frame: pd.DataFrame, library: Library) -> tuple[pd.DataFrame, list[list[tuple[str, str]]]]:
    """Return each row's links, as pairs of IRIs; and the frame with those links as the library's columns have them."""
    links = [list[tuple[str, str]]() for _ in range(len(frame))]
    for name in frame.columns if library.graph.relations else ():
        if library.graph.has(iri := property_named(name, library)):
            relation = _Relation(iri, library)
            ends = [relation.ends(value) for value in frame[name]]
            for own, found in zip(links, ends, strict=True):
                own += ((iri, end) for end in found)
            values, frame = frame[name].tolist(), frame.drop(columns=name)
            for column, cells in relation.cells(name, values, ends).items():
                frame[column] = pd.Series(cells, index=frame.index, dtype=object)
    return frame, links


class _Relation:
    """One relation of a library. It has a column if no case has it twice, and otherwise perhaps a flag for each end."""

    def __init__(self, iri: str, library: Library) -> None:
        self.iri, self.library, graph = iri, library, library.graph
        self.column = next((column for column in library.table if column.attribute.iri == iri), None)
        self.labels = dict(zip(self.column.iris, self.column.labels, strict=False)) if self.column else {}
        self.usual = graph.ends[graph.steps == graph.step(iri)]
        ends = [graph.nodes[at] for at in np.unique(self.usual).tolist()]
        uses = Counter(folded(library.label(end)) for end in ends)
        self.by_label: dict[str, str] = {label: end for end in ends if uses[label := folded(library.label(end))] == 1}
        self.by_label |= {folded(label): end for end, label in self.labels.items() if uses[folded(label)] < 2}
        self.thing = cache(self._thing)

    def _thing(self, name: str) -> str:
        library, nodes = self.library, self.library.graph.nodes
        if folded(name) in self.by_label:
            return self.by_label[folded(name)]
        return nodes[library.find(library.label(self.iri.removeprefix(BACKWARD)), name, nodes, self.usual.tolist)]

    def ends(self, value: Any) -> list[str]:
        """Return the things that a value names: one, a list, or several with commas or semicolons between them."""
        if isinstance(value, list | tuple | set):
            return sorted(self.thing(str(each)) for each in value)
        if pd.isna(value) or not str(value).strip():
            return []
        for names in ([str(value)], str(value).split(";"), re.split("[;,]", str(value))):
            try:
                return [self.thing(name) for name in names if name.strip()]
            except AmbiguousNameError:
                raise
            except LikewiseError as error:
                unknown = error
        if self.column is None:
            raise unknown
        return []  # It stays in the column, as a name that no known case has.

    def cells(self, name: str, values: list[Any], ends: list[list[str]]) -> dict[str, list[Any]]:
        """Return the columns that stand for some cases' `ends`, which they gave as `values` under `name`."""
        if self.column:
            # A column holds one end; of several, the links alone count.
            own = (self.labels.get(found[0]) if len(found) == 1 else None for found in ends)
            return {name: [label if found else value for label, found, value in zip(own, ends, values, strict=True)]}
        flags = {column.attribute.iri: column.attribute.name for column in self.library.table if column.attribute.flag}
        named = {end: flags.get(with_suffix(self.iri, self.library.label(end))) for found in ends for end in found}
        return {flag: ["yes" if end in found else None for found in ends] for end, flag in named.items() if flag}
