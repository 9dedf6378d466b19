"""The part of a knowledge base that keeps libraries of cases: loading, revising and exporting them."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from likewise.choosing import choose
from likewise.describing import description, joint_description
from likewise.general_models import learn_models
from likewise.kb import revision
from likewise.kb.answers import as_rdflib
from likewise.kb.case_ids import new_id
from likewise.kb.catalogue import Catalogue, Changes, bundled, checked_name
from likewise.kb.dataset import Dataset
from likewise.kb.display import printable
from likewise.kb.errors import LikewiseError, ReadWarning, unknown_name
from likewise.kb.extent import known_prefixes
from likewise.kb.history import Cause, History
from likewise.kb.importing import Importer
from likewise.kb.library import Library
from likewise.kb.names import public_name
from likewise.kb.outputs import Inputs
from likewise.kb.overruling import overruling
from likewise.kb.read.endpoint import with_query
from likewise.kb.read.learned import with_manifest
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.rdf import FORMATS
from likewise.kb.read.sources import Loaded, naming, read_ontology
from likewise.kb.refresh.remembered import read_as_before
from likewise.kb.refresh.report import ConflictError, Imported
from likewise.kb.store import Store, in_bulk
from likewise.kb.terms import node
from likewise.kb.write import as_written, loses_libraries, write_graph
from likewise.ontologies import ontology_named
from likewise.ontologies.vocabulary import LW, TYPE
from likewise.open_library import OpenLibrary
from likewise.outcomes import with_outcomes
from likewise.reasoner.carve.carving import Carving
from likewise.reasoner.carve.overruled import worded_override
from likewise.reasoner.carve.partitions import k_means
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.parallel.workers import Progress, unreported
from likewise.reasoner.similarity.partition import Partitioner
from likewise.table_export import export_table
from likewise.turns import SharedStore, changing, reading

if TYPE_CHECKING:
    import rdflib

Names = str | Iterable[Any]


def several(names: Names | None) -> tuple[str, ...]:
    return () if names is None else tuple(map(str, [names] if isinstance(names, str | int) else names))


def names_in(values: object) -> list[object]:
    """Return the attributes that a case's values name. Reading them is what refuses values of the wrong type."""
    return list(values.keys()) if isinstance(values, Mapping | pd.Series) else []


class CaseStore(SharedStore):
    """Named libraries of cases. A change to one drops what was derived from it, and leaves the others alone.

    Attributes
    ----------
    imported : Imported
        The libraries that the latest source went to, and what it changed there.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        super().__init__(Store(None if folder is None else Path(folder)))
        self.imported = Imported()
        self._partitioner: Partitioner = k_means
        self._open: dict[str, OpenLibrary] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the knowledge base. The end of a `with` block does this for you."""
        super().close()
        self._open = {}
        vars(self).pop("catalogue", None)

    @reading
    def copy(self) -> Self:
        """Return a copy in memory."""
        other = type(self)()
        other.store.add(self.store.quads)
        other.inputs = deepcopy(self.inputs)
        return other

    @cached_property
    def inputs(self) -> Inputs:
        """The files that it has read, or that were imported into its folder. Nothing that it writes may replace one."""
        inputs = Inputs()
        if self.store.folder is not None:
            inputs.add_source(self.store.folder)
            with self.turn():
                inputs.add_imported(History(self.store).imported())
        return inputs

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.store)

    def _read_again(self) -> None:
        self._move_to(Catalogue(self.store))

    def _move_to(self, catalogue: Catalogue) -> None:
        """Take the state after a write. A library that changed keeps only its settings."""
        self.catalogue, datasets = catalogue, {dataset.name: dataset for dataset in catalogue.choices}
        self._open = {
            name: each if each.dataset is datasets[name] else replace(each, dataset=datasets[name])
            for name, each in self._open.items()
            if name in datasets
        }

    @property
    @reading
    def libraries(self) -> list[str]:
        """The names of the libraries, in alphabetical order."""
        return self.catalogue.names

    def opened(self, dataset: Dataset) -> OpenLibrary:
        if dataset.name not in self._open:
            self._open[dataset.name] = OpenLibrary(dataset, self._partitioner)
        return self._open[dataset.name]

    @reading
    def open_library(
        self,
        library: str | None = None,
        quantity: str | None = None,
        cases: Iterable[object] = (),
        attributes: Iterable[object] = (),
    ) -> OpenLibrary:
        """Return the library that is named, or else the one that a quantity, then cases, then attributes settle."""
        return self.opened(choose(self._datasets(library), quantity, cases, attributes))

    @reading
    def open_libraries(self, library: str | None = None) -> list[OpenLibrary]:
        """Return the library that is named, or else all."""
        return list(map(self.opened, self._datasets(library)))

    def _datasets(self, library: str | None) -> list[Dataset]:
        return self.catalogue.choices if library is None else [self.catalogue[library]]

    def _use_partitioner(self, partitioner: Partitioner, library: str | None) -> None:
        """Put a partitioner in force for one library, or else for all, later ones too."""
        for opened in self.open_libraries(library):
            opened.learning.retention.graph.clear()
            self._open[opened.name] = replace(opened, partitioner=partitioner)
        if library is None:
            self._partitioner = partitioner

    @property
    @reading
    def library(self) -> Library:
        """The cases of the only library, as columns, structure and links."""
        return self.open_library().library

    @property
    @reading
    def case_base(self) -> CaseBase:
        """The only library, with its models."""
        return self.open_library().case_base

    @in_bulk()
    def load(
        self,
        source: Any,
        id: str | None = None,
        ignore: Names | None = None,
        *,
        library: str | None = None,
        ontology: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None = None,
        kinds: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
        unknown: Names | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        rows: str | None = None,
        construct: str | os.PathLike[str] | None = None,
        replace: bool = False,
        update: bool = False,
        dry_run: bool = False,
        forget_options: bool = False,
    ) -> Self:
        """Add the cases or the ontology in a source, and return the knowledge base.

        Cases that are already there are recognised, and `imported` then tells what changed. A `ReadWarning` tells what
        was left out or made unknown. A source that fails changes nothing.

        Parameters
        ----------
        source
            A path, `example:NAME`, the address of a SPARQL endpoint, a DataFrame, an rdflib Graph or an owlready2
            ontology.
        id : str, optional
            The column that names the cases.
        ignore : str or list, optional
            Columns to leave out.
        library : str, optional
            The library to add it to. By default it joins the library that it fits, or else starts a new one.
        ontology : path or list, optional
            Ontology files that apply to that library alone.
        kinds, units : mapping, optional
            How to read some columns, such as `kinds={"zone": "category"}` and `units={"area": "m2"}`.
        unknown, sheet, encoding, decimal, dates, rows
            Further corrections to how a file is read; see docs/files.md.
        construct : str or path, optional
            A CONSTRUCT query, or a `.rq` file of one, which takes just a part of an endpoint.
        update : bool
            Take the source's values where the library has others. Without this or `replace`, such a source is refused
            with a `ConflictError`.
        replace : bool
            As `update`, and also remove what earlier exports of the source had and this one lacks. Your own changes
            stay.
        dry_run : bool
            Change nothing, and only work out `imported`.
        forget_options : bool
            Read it with just these options, and not also with those of its earlier exports.
        """
        corrections = dict(kinds or {}), dict(units or {}), several(unknown), sheet, encoding, decimal, dates
        options = ReadOptions(None if id is None else str(id), several(ignore), *corrections, rows=rows and str(rows))
        files = several(os.fspath(ontology) if isinstance(ontology, os.PathLike) else ontology)
        self.inputs.add_source(source, map(ontology_named, files))
        with self.turn(to_change=not dry_run):
            ontologies = [read_ontology(ontology_named(file)) for file in files]
            importer = Importer(self.catalogue, ontologies, replace, update)
            with naming(source):
                remembering = () if forget_options else self._remembering(library)
                loaded, flags = read_as_before(with_query(source, construct), options, remembering)
                if not (replace or update or ontologies) and self._take_edits(loaded, library, dry_run):
                    return self
                importer.plan(loaded, library)
                if dry_run or importer.is_refused:
                    imported = importer.preview()
                else:
                    catalogue, imported = importer.apply(loaded.place or type(source).__name__)
                    self._move_to(catalogue)
            as_before = (f"Read as before, with {' '.join(flags)}.",) * bool(flags)
            self.imported = Imported(notes=as_before, reading=tuple(loaded.notes), applied=imported.applied) + imported
            if importer.is_refused and not dry_run:
                raise ConflictError(os.fspath(source) if loaded.place else "The source", self.imported)
            for name in imported.libraries if imported.applied and self.store.folder is None else ():
                # Cases in memory are there to be asked about, so the first question need not wait for the index.
                self.open_library(name).case_base  # noqa: B018
        if loaded.notes:
            warnings.warn("\n".join(map(printable, loaded.notes)), ReadWarning, stacklevel=3)
        return self

    def _take_edits(self, source: Loaded, library: str | None, dry_run: bool) -> bool:
        """An export of what was learned brings only its edits home, since its cases may be out of date by then."""
        edited = source.edited
        homes = [each for each in self._remembering(library) if edited and edited.origin.intersection(each.sources)]
        if edited is None or len(homes) != 1:
            return False
        (home,), note = homes, "Only its edits of what was learned are taken. For its cases too, give --update."
        made = [each for each in edited.overrides if each not in home.library.authored.overrides]
        qprops = [quad for quad in edited.qprops if quad not in home]
        if (made or qprops) and not dry_run:
            removed, added = overruling(home, made, qprops)
            self.change({home: (removed, [*added, *qprops])}, Cause("import", source.place or "a graph"))
        self.imported = Imported((home.name,), notes=(note,), applied=not dry_run)
        return True

    def _remembering(self, library: str | None) -> list[Dataset]:
        """Return the libraries that a source may go to, and whose ways of reading may so apply to it."""
        found = self.catalogue.datasets if library is None else [self.catalogue.get(checked_name(library))]
        return list(filter(None, found))

    @reading
    def carve(
        self, partitioner: Partitioner | None = None, *, library: str | None = None, quantity: Names | None = None
    ) -> Carving:
        """Learn partitions, qprops, clusters and landmarks, and the model of any `quantity`; all go into the graph.

        Each library is carved by itself, and all are unless one is named. A `partitioner` takes a quantity's sorted
        values and returns up to two cut points. It stays in force for later estimates. The default is k-means.
        """
        if partitioner is not None:
            self._use_partitioner(partitioner, library)
        carving = Carving.joined([opened.carving for opened in self.open_libraries(library)])
        for name in several(quantity):
            learn_models(self.open_library(library, name), [name])
        return carving

    @reading
    def overrides(self, library: str | None = None) -> pd.DataFrame:
        """Return the name of each override that is in force, what it states, when it was made, and its library."""
        rows = [
            (each.name, worded_override(each, opened.case_base.carver.contexts), each.time or None, opened.name)
            for opened in self.open_libraries(library)
            if any(each.has(None, node(TYPE), node(LW.Override)) for each in (opened.dataset, self.catalogue.shared))
            for each in opened.library.authored.overrides
        ]
        return pd.DataFrame(rows, columns=["name", "states", "made", "library"])

    @changing
    def withdraw(self, names: Names, *, library: str | None = None) -> None:
        """Withdraw overrides by their names, or every one with "all". What was learned then holds again."""
        wanted, removed = set(several(names)), defaultdict[Dataset, list[Any]](list)
        stated = {dataset: dataset.library.authored.all_overrides for dataset in self._datasets(library)}
        known = [each.name for overrides in stated.values() for each in overrides]
        if unknown := sorted(wanted - {*known, "all"}):
            raise unknown_name("override", unknown[0], known)
        for dataset, overrides in stated.items():
            # One that it superseded must not come back in its place.
            topics = {each.topic for each in overrides if wanted & {each.name, "all"}}
            for holder in (dataset, self.catalogue.shared):
                removed[holder] += (
                    quad for each in overrides if each.topic in topics for quad in holder.matching(each.iri)
                )
        self.change(
            {dataset: (quads, ()) for dataset, quads in removed.items() if quads},
            Cause("withdraw", ", ".join(sorted(wanted))),
        )

    @reading
    def carve_if_stale(self) -> None:
        """Carve each library, unless the graph already holds what was learned from its cases."""
        for opened in self.open_libraries():
            opened.bring_up_to_date()

    @changing
    def change(self, changes: Changes, cause: Cause) -> None:
        """Remove and add statements in one transaction, and log why."""
        self._move_to(self.catalogue.change(changes, cause))

    @changing
    def add(self, values: Mapping[str, Any], id: object = None, *, library: str | None = None) -> str:
        """Add one case, and return its id. `values` maps attributes that the library already has to their values."""
        opened = self.open_library(library, attributes=names_in(values))
        case = new_id(opened.dataset, id)
        added = revision.addition(opened.dataset, case, opened.read_case(values), chosen=id is not None)
        self.change({opened.dataset: ((), added)}, Cause("add", case, revision.in_words((), added)))
        return case

    @changing
    def correct(self, case: object, values: Mapping[str, Any], *, library: str | None = None) -> None:
        """Replace some of a case's values. None makes a value unknown.

        If a value was recorded as the outcome of a saved estimate, that outcome is corrected too.
        """
        opened = self.open_library(library, cases=[case], attributes=names_in(values))
        stated = opened.dataset.library  # A case on which a rule goes wrong must still be open to correction.
        read, iri = opened.read(values), stated.iris[stated.row(case)]
        change = revision.corrections(opened.dataset, iri, read)
        cause = Cause("correct", public_name(iri), revision.in_words(*change))
        self.change({opened.dataset: with_outcomes(opened.dataset, change)}, cause)

    @changing
    def remove(self, case: object, *, library: str | None = None) -> None:
        """Remove a case, with its parts and the links to it."""
        dataset = self.open_library(library, cases=[case]).dataset
        row = dataset.library.row(case)
        things = [dataset.library.iris[each] for each in (row, *dataset.library.structure.parts.get(row, ()))]
        self.change({dataset: (revision.removal(dataset, things), ())}, Cause("remove", dataset.library.names[row]))

    @reading
    def export(
        self,
        path: str | os.PathLike[str],
        *,
        library: str | None = None,
        learned: bool = False,
        quantity: Names | None = None,
        progress: Progress = unreported,
    ) -> None:
        """Write the cases as RDF or CycL text, with saved estimates, or as a table; the suffix chooses.

        Several libraries need a format with named graphs. With `learned`, the RDF of one library also holds what CARVE
        learned, and the model of each `quantity` or else of all. Edits to those become overrides when it is loaded.
        """
        datasets, file, inferred = self._datasets(library), Path(path), list[Any]()
        self.inputs.require_outputs(file)
        if learned:
            opened = self.open_library(library, next(iter(several(quantity)), None))
            datasets, inferred = [opened.dataset], self._learned(opened, file, several(quantity), progress)
        elif quantity:
            raise LikewiseError("A quantity says whose model to export, so it goes with --learned.")
        if file.suffix.lower() in (".csv", ".xlsx"):
            if datasets[1:]:
                raise loses_libraries(file, self.libraries)
            return export_table(datasets[0], file)
        shared = self.catalogue.shared.cases() if datasets[1:] else datasets[0].inherited()
        quads = chain(bundled({dataset: dataset.contents() for dataset in datasets}), shared, inferred)
        return write_graph(as_written(quads, datasets), self.prefixes if datasets[1:] else datasets[0].prefixes, file)

    def _learned(self, opened: OpenLibrary, file: Path, quantities: Iterable[str], progress: Progress) -> list[Any]:
        if file.suffix.lower() not in FORMATS:
            raise LikewiseError(f"{file}: what was learned is exported as RDF. Use {', '.join(FORMATS)}.")
        opened.bring_up_to_date()
        learn_models(opened, quantities, progress)
        return list(with_manifest(opened.dataset, opened.learning.retention.graph.run))

    @property
    @reading
    def prefixes(self) -> dict[str, str]:
        """The prefixes that queries may use without declaring them."""
        return known_prefixes(self.catalogue)

    @reading
    def as_graph(self, library: str | None = None) -> "rdflib.Graph":
        """Return all that was loaded into a library, and nothing that was learned."""
        dataset = self.open_library(library).dataset
        return as_rdflib(quad.triple for quad in as_written(chain(dataset.cases(), dataset.inherited()), [dataset]))

    @reading
    def describe(self, library: str | None = None) -> dict[str, Any]:
        """Return the number of cases, and how each attribute was read.

        Where there are several libraries and none is named, `libraries` also holds the same for each.
        """
        datasets = self._datasets(library)
        if len(datasets) == 1:
            return description(datasets[0].library)
        return joint_description({dataset.name: dataset.library for dataset in datasets})
