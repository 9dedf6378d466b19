"""The part of a knowledge base that keeps cases: loading, revising and exporting them."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from likewise import targets
from likewise.completion import as_frame
from likewise.kb import revision
from likewise.kb.answers import as_rdflib
from likewise.kb.errors import LikewiseError
from likewise.kb.gather import gather
from likewise.kb.library import Library
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.sources import naming, read_source
from likewise.kb.store import ESTIMATES_GRAPH, Store, in_bulk
from likewise.kb.table import Column
from likewise.kb.terms import Quad
from likewise.kb.write import write_graph, write_table
from likewise.reasoner.carve.carving import Carving
from likewise.reasoner.carve.partitions import k_means
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.similarity.partition import Partitioner

if TYPE_CHECKING:
    import rdflib

Names = str | Iterable[Any]


def several(names: Names | None) -> tuple[str, ...]:
    return () if names is None else tuple(map(str, [names] if isinstance(names, str | int) else names))


class CaseStore:
    """Whatever changes the cases drops all that was derived from them, so nothing learned is ever stale."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.store = Store(None if folder is None else Path(folder))
        self._partitioner: Partitioner = k_means
        self._carving: Carving | None = None
        self.read_options = ReadOptions()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()
        self._forget()

    def copy(self) -> Self:
        """Return a copy in memory."""
        other = type(self)()
        other.store.quads.extend(self.store.quads)
        return other

    def _forget(self) -> None:
        self._carving = None
        for name in ("library", "case_base"):
            vars(self).pop(name, None)

    @cached_property
    @in_bulk()
    def library(self) -> Library:
        """The cases, as columns, structure and links."""
        return gather(self.store.cases(), self.store.prefixes)

    @cached_property
    @in_bulk()
    def case_base(self) -> CaseBase:
        return CaseBase(self.library, self._partitioner)

    @in_bulk()
    def load(
        self,
        source: Any,
        id: str | None = None,
        ignore: Names | None = None,
        *,
        kinds: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
        unknown: Names | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        decimal: str | None = None,
        dates: str | None = None,
    ) -> Self:
        """Add a file, `example:NAME`, SPARQL endpoint, DataFrame, rdflib Graph or owlready2 ontology.

        Loading the same content again adds nothing, and a source that fails adds nothing.
        docs/files.md describes the options.
        """
        corrections = dict(kinds or {}), dict(units or {}), several(unknown), sheet, encoding, decimal, dates
        options = ReadOptions(id, several(ignore), *corrections)
        with naming(source):
            loaded, sources = read_source(source, options, lambda: self.library), self.store.sources
            if loaded.digest not in sources:
                if loaded.tabular and sources:
                    self.store.require_agreement(loaded.quads)
                self.store.add(loaded.digest, loaded.quads, loaded.prefixes)
                self._forget()
        self.read_options = options if loaded.tabular else self.read_options
        if self.store.folder is None:
            # Cases in memory are there to be asked about, so the first question need not wait for the index.
            self.case_base  # noqa: B018
        return self

    def change(self, removed: Iterable[Quad], added: Iterable[Quad]) -> None:
        """Remove and add statements in one transaction."""
        self.store.change(list(removed), list(added))
        self._forget()

    def _new_case(self, values: Mapping[str, Any], name: object) -> tuple[str, list[Quad]]:
        library = self.library
        case = str(library.next_number if name is None else name).strip()
        if not case or case in library.rows:
            raise LikewiseError(f'There is already a case "{case}". Choose another id, or correct that case.')
        return case, revision.addition(
            self.store, library, case, targets.read_given(values, library, self.read_options)
        )

    def add(self, values: Mapping[str, Any], id: object = None) -> str:
        """Add one case with values of known attributes, and return its id."""
        case, quads = self._new_case(values, id)
        self.change((), quads)
        return case

    def _corrections(self, case: object, values: Mapping[str, Any]) -> tuple[list[Quad], list[Quad]]:
        library = self.library
        read = targets.read_given(values, library, self.read_options)
        return revision.corrections(self.store, library, library.iris[library.row(case)], read)

    def correct(self, case: object, values: Mapping[str, Any]) -> None:
        """Replace some of a case's values. None makes a value unknown."""
        self.change(*self._corrections(case, values))

    def remove(self, case: object) -> None:
        """Remove a case, with its parts and the links to it."""
        library = self.library
        row = library.row(case)
        self.change(
            revision.removal(self.store, [library.iris[each] for each in (row, *library.structure.parts.get(row, ()))]),
            (),
        )

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the cases as RDF or CycL text, with saved estimates, or as a table; the suffix chooses."""
        if Path(path).suffix.lower() in (".csv", ".xlsx"):
            write_table(as_frame(self.library), Path(path))
        else:
            write_graph([*self.store.cases(), *self.store.graph(ESTIMATES_GRAPH)], self.store.prefixes, Path(path))

    @property
    def prefixes(self) -> dict[str, str]:
        """The prefixes that queries may use without declaring them."""
        return self.store.prefixes

    def as_graph(self) -> "rdflib.Graph":
        """Return all that was loaded, and nothing that was learned."""
        return as_rdflib(quad.triple for quad in self.store.cases())

    def describe(self) -> dict[str, Any]:
        """Return the number of cases, and how each attribute was read."""
        library, parts = self.library, len(self.library.structure.holders)
        attributes = {column.attribute.name: _described(column) for column in library.table}
        return {
            "cases": library.described - parts,
            "parts": parts,
            "attributes": attributes,
            "notes": list(library.notes),
        }


def _described(column: Column) -> dict[str, Any]:
    attribute, known = column.attribute, column.values[column.known]
    summary: dict[str, Any] = {"kind": attribute.kind, "known": len(known), "unit": attribute.unit}
    if not attribute.numeric:
        counts = np.bincount(known.astype(int))
        commonest = [column.labels[at] for at in np.argsort(-counts, kind="stable")[:5]]
        summary |= {"distinct": len(column.labels), "commonest": commonest}
    elif len(known):
        summary |= {"min": float(known.min()), "median": float(np.median(known)), "max": float(known.max())}
    return summary | {"notes": list(attribute.notes)}
