"""Importing a source: choosing its library, and adding its statements in one transaction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from likewise.kb.authored import key
from likewise.kb.belonging import Belonging, has_only_namesakes
from likewise.kb.catalogue import Catalogue, checked_name, tidied
from likewise.kb.columnar import joined
from likewise.kb.dataset import (
    CHOSEN_NAME,
    DEFAULT_GRAPH,
    ID_COLUMN,
    NAME,
    RECORD_GRAPH,
    SHARED,
    Dataset,
    library_record,
)
from likewise.kb.errors import LikewiseError, unknown_name, which_library
from likewise.kb.history import Cause
from likewise.kb.library import Library
from likewise.kb.names import folded, public_name
from likewise.kb.read.profiles import SourceProfile
from likewise.kb.read.sources import Loaded
from likewise.kb.terms import Quad, node
from likewise.ontologies.vocabulary import DATA


class Imported(NamedTuple):
    """Where a source went.

    Parameters
    ----------
    libraries : tuple of str
        The libraries that hold it; none for an ontology that all libraries share.
    started : tuple of str
        Those of them that are new.
    absorbed : tuple of str
        The libraries that it linked to its own, and that are now part of that one.
    """

    libraries: tuple[str, ...] = ()
    started: tuple[str, ...] = ()
    absorbed: tuple[str, ...] = ()


class Importer:
    """One import. `ontologies` go with the source to its library, and govern how it is read."""

    def __init__(self, catalogue: Catalogue, ontologies: Sequence[Loaded] = ()) -> None:
        self.catalogue = catalogue
        self._ontologies = [(each, list(each.statements(Library))) for each in ontologies]
        self._additions: dict[Dataset, list[Iterable[Quad]]] = defaultdict(list)
        self._homes: list[Dataset] = []
        self._started: list[Dataset] = []
        self._absorbed: list[Dataset] = []

    def run(self, source: Loaded, library: str | None, cause: Cause) -> tuple[Catalogue, Imported]:
        """Add a source to the `library` that is named, or else to the one that it belongs to."""
        name = None if library is None else checked_name(library)
        if source.libraries:
            self._restore(source, name)
        elif name is None:
            self._place(source)
        else:
            self._add(source, self.catalogue.get(name) or self._start(source, name), chosen=True)
        additions = {dataset: joined(parts) for dataset, parts in self._additions.items()}
        first = {dataset: additions.pop(dataset) for dataset in list(additions) if dataset.is_empty}
        changes = {dataset: ((), list(quads)) for dataset, quads in additions.items()}
        libraries, absorbed = (
            [each for each in found if each.base != SHARED] for found in (self._homes, self._absorbed)
        )
        names = (tuple(each.name for each in datasets) for datasets in (libraries, self._started, absorbed))
        after = self.catalogue.add(first, changes, self._absorbed, cause) if first or changes else self.catalogue
        return after, Imported(*names)

    def _restore(self, source: Loaded, only: str | None) -> None:
        """Add the libraries of an export, or `only` one of them. Each joins a namesake only if it belongs there."""
        parts = [part for part in source.libraries if only is None or folded(part.title) == folded(only)]
        if not parts:
            raise unknown_name("library", only, (part.title for part in source.libraries))
        for part in parts:
            namesakes = [each for each in [self.catalogue.get(part.title)] if each and _Fit.of(part, each).any]
            found = self._holding(part) or namesakes
            self._add(part, found[0] if found else self._start(part, checked_name(part.title)), chosen=True)
        if not source.profile.is_ontology:
            self._place(source)
        elif source.statements(Library):
            self._add(source, self.catalogue.shared)

    def _holding(self, source: Loaded) -> list[Dataset]:
        return [each for each in (*self.catalogue.datasets, self.catalogue.shared) if source.digest in each.sources]

    def _place(self, source: Loaded) -> None:
        if holding := self._holding(source):
            return self._add_to_each(source, holding)
        if source.profile.is_ontology:
            return self._place_ontology(source)
        fits = {dataset: _Fit.of(source, dataset) for dataset in self.catalogue.datasets}
        best = max(fits.values(), default=_Fit())
        if not best.any:
            return self._add(source, self._start(source, tidied(source.title)))
        # Libraries that a graph links are one graph, unless a user set them apart.
        joined = [each for each, fit in fits.items() if fit == best or fit.iris]
        if len(joined) > 1 and any(fit.iris for fit in fits.values()) and self._may_merge(joined):
            return self._add(source, self._merged(joined))
        home = self._one_of([dataset for dataset, fit in fits.items() if fit == best], source)
        try:
            return self._add(source, home)
        except LikewiseError:
            if best != _Fit(ids=True):
                raise
        # Things that share only their ids, and disagree, are different things.
        return self._add(source, self._start(source, tidied(source.title)))

    def _one_of(self, tied: Sequence[Dataset], source: Loaded) -> Dataset:
        narrowed = [each for each in tied if len(tied) > 1 and Belonging(source.profile, each).shares_ids] or tied
        narrowed = [each for each in narrowed if folded(each.name) == folded(source.title)] or narrowed
        if len(narrowed) > 1:
            raise which_library("It fits several libraries equally well", (each.name for each in narrowed))
        return narrowed[0]

    def _place_ontology(self, source: Loaded) -> None:
        """An ontology is shared, unless it is about some libraries and would act on another's namesakes."""
        standings = [Belonging(source.profile, dataset) for dataset in self.catalogue.datasets]
        homes = [each.dataset for each in standings if each.speaks_of_its_cases]
        if (
            not homes
            and standings[1:]
            and any(has_only_namesakes(each.attributes, source.profile) for each in standings)
        ):
            homes = [each.dataset for each in standings if each.is_about_it]
        self._add_to_each(source, homes or [self.catalogue.shared])

    def _add_to_each(self, source: Loaded, datasets: Sequence[Dataset]) -> None:
        if any(source.digest not in dataset.sources for dataset in datasets):
            quads = list(source.statements(Library))
            source = replace(source, statements=lambda _: quads)
        for dataset in datasets:
            self._add(source, dataset)

    def _start(self, source: Loaded, name: str) -> Dataset:
        dataset = self.catalogue.new(name, self._started)
        if self._withdraw_shared(source):
            dataset = replace(dataset, shared=None)
        self._started.append(dataset)
        return dataset

    def _withdraw_shared(self, source: Loaded) -> bool:
        """Give the shared ontologies to the libraries so far, if they are about those and would act on namesakes."""
        shared, datasets = self.catalogue.shared, self.catalogue.datasets
        if shared in self._absorbed:
            return True
        if shared.is_empty or not datasets:
            return False
        stated = SourceProfile.of_graph(list(shared.cases()))
        if not has_only_namesakes({key(iri) for iri in source.profile.columns}, stated):
            return False
        # What speaks mostly of attributes that no library has yet is waiting for another source.
        found = set[str]().union(*(Belonging(stated, dataset).attributes for dataset in datasets))
        if 2 * len(found & stated.spoken_of) <= len(stated.spoken_of):
            return False
        for dataset in datasets:
            self._absorb(shared, dataset)
        self._absorbed.append(shared)
        return True

    def _absorb(self, dataset: Dataset, home: Dataset) -> None:
        record = (quad for quad in dataset.graph(RECORD_GRAPH) if quad.predicate != node(NAME))
        self._additions[home].append([*dataset.contents(), *record])

    @staticmethod
    def _may_merge(datasets: Sequence[Dataset]) -> bool:
        ids = [iri for dataset in datasets for iri in dataset.library.iris if iri.startswith(DATA)]
        return len(set(ids)) == len(ids) and not any(dataset.recorded(CHOSEN_NAME) for dataset in datasets)

    def _merged(self, datasets: Sequence[Dataset]) -> Dataset:
        home, *others = sorted(datasets, key=lambda dataset: dataset.base is not None)
        for dataset in others:
            self._absorb(dataset, home)
        self._absorbed += others
        return home

    def _add(self, source: Loaded, dataset: Dataset, chosen: bool = False) -> None:
        """Note what a source adds to a dataset. If the source is refused, nothing is noted."""
        loaded = dataset.sources
        ontologies = [(each, quads) for each, quads in self._ontologies if each.digest not in loaded]
        stated = [quad for _, quads in ontologies for quad in quads]
        parts: list[Iterable[Quad]] = [
            part for each, quads in ontologies for part in (quads, dataset.source_record(each.digest, each.prefixes))
        ]
        if source.digest not in loaded:
            quads = source.statements(lambda: dataset.library_with(stated) if stated else dataset.library)
            if source.profile.tabular and not dataset.is_empty:
                _require_agreement(dataset, quads)
            parts += (quads, dataset.source_record(source.digest, source.prefixes), _description(source))
        if chosen and not dataset.recorded(CHOSEN_NAME):
            parts.append([library_record(CHOSEN_NAME, dataset.name)])
        if parts:
            self._additions[dataset] += parts
        self._homes.append(dataset)


class _Fit(NamedTuple):
    """How well a source fits a library. Stronger evidence comes first, and so compares as greater."""

    columns: float = 0
    iris: bool = False
    microtheories: bool = False
    ids: bool = False

    @classmethod
    def of(cls, source: Loaded, dataset: Dataset) -> "_Fit":
        belonging = Belonging(source.profile, dataset)
        fit = cls(belonging.column_share, belonging.shares_iris, belonging.shares_microtheories)
        return fit if fit.any else cls(ids=belonging.shares_ids)

    @property
    def any(self) -> bool:
        return self != _Fit()


def _description(source: Loaded) -> Iterator[Quad]:
    if source.profile.id_column is not None:
        yield library_record(ID_COLUMN, folded(source.profile.id_column))


def _require_agreement(dataset: Dataset, quads: Iterable[Any]) -> None:
    """Refuse a table that gives a loaded case a second, different value."""
    store, graph = dataset.store.quads, dataset.stored_name(DEFAULT_GRAPH)
    for quad in quads:
        if quad.predicate.value.startswith(DATA):
            earlier: Any = next(store.quads_for_pattern(quad.subject, quad.predicate, None, graph), None)
            if earlier and quad not in dataset:
                case, name = public_name(quad.subject.value), public_name(quad.predicate.value)
                raise LikewiseError(
                    f'Case "{case}" already has {name} {earlier.object.value}, not {quad.object.value}. '
                    "Give new cases new ids, change this one with `likewise correct`, or name another --library."
                )
