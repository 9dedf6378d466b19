"""The links that new cases name, such as a film's director."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

import pandas as pd

from likewise.kb.errors import AmbiguousNameError, LikewiseError
from likewise.kb.library import Library
from likewise.kb.names import folded, with_suffix
from likewise.named_classes import names_type
from likewise.ontologies.vocabulary import TYPE


def property_named(name: str, library: Library) -> str:
    """Return the IRI of the attribute that a user names, or of a relation that no column stands for."""
    if names_type(name, library):
        return TYPE
    relations = library.graph.relations
    try:
        return library.column(name).attribute.iri
    except LikewiseError:
        with suppress(LikewiseError):
            return relations[library.find("relation", name, relations)]
        raise


def with_links(frame: pd.DataFrame, library: Library) -> tuple[pd.DataFrame, list[list[tuple[str, str]]]]:
    """Return each row's links, as pairs of IRIs; and the frame with those links as the library's columns have them."""
    links = [list[tuple[str, str]]() for _ in range(len(frame))]
    for name in frame.columns if library.graph.relations else ():
        if (iri := property_named(name, library)) in library.graph.relations:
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
        self.by_label = {folded(label): end for end, label in self.labels.items()}
        self.usual = graph.ends[graph.steps == 2 * graph.relations.index(iri)]
        self.thing = cache(self._thing)

    def _thing(self, name: str) -> str:
        library, nodes = self.library, self.library.graph.nodes
        if folded(name) in self.by_label:
            return self.by_label[folded(name)]
        return nodes[library.find(library.label(self.iri), name, nodes, self.usual.tolist)]

    def ends(self, value: Any) -> list[str]:
        """Return the things that a value names: one, a list, or several with commas or semicolons between them."""
        if isinstance(value, list | tuple | set):
            return sorted(self.thing(str(each)) for each in value)
        if pd.isna(value) or not str(value).strip():
            return []
        for names in ([str(value)], re.split("[;,]", str(value))):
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
