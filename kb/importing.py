"""Importing a source: choosing its library, and adding its statements in one transaction."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from likewise.kb.authored import key
from likewise.kb.belonging import Belonging, has_only_namesakes
from likewise.kb.catalogue import Catalogue, checked_name, tidied
from likewise.kb.columnar import Columnar, joined
from likewise.kb.dataset import (
    CHOSEN_NAME,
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
from likewise.kb.names import folded
from likewise.kb.read.profiles import SourceProfile
from likewise.kb.read.sources import Loaded
from likewise.kb.refresh.planning import FirstImport, Refresh, refresh
from likewise.kb.refresh.report import Imported
from likewise.kb.refresh.series import Series, is_of_cases
from likewise.kb.terms import Quad, node
from likewise.ontologies.vocabulary import DATA

# To count a library's cases under a new ontology is to gather it again, which a preview does only up to this size.
_MOST_RECOUNTED = 50_000


class Importer:
    """One import. `ontologies` go with the source to its library, and govern how it is read.

    With `update`, the source's values take the place of the library's. With `replace`, what it lacks is removed too.
    """

    def __init__(self, catalogue: Catalogue, ontologies: Sequence[Loaded], replace: bool, update: bool) -> None:
        self.catalogue, self._replacing, self._updating = catalogue, replace, update
        self._ontologies = [(each, list(each.statements(Library))) for each in ontologies]
        self._additions: dict[Dataset, list[Iterable[Quad]]] = defaultdict(list)
        self._firsts: list[FirstImport] = []
        self._refreshes: list[tuple[Dataset, Refresh]] = []
        self._homes: list[Dataset] = []
        self._started: list[Dataset] = []
        self._absorbed: list[Dataset] = []
        # What a source without cases removes from each dataset, and adds.
        self._statements: dict[Dataset, tuple[list[Quad], list[Quad]]] = {}

    def plan(self, source: Loaded, library: str | None) -> None:
        """Work out how a source joins the `library` that is named, or else the one that it belongs to."""
        name = None if library is None else checked_name(library)
        if source.libraries:
            self._restore(source, name)
        elif name is None:
            self._place(source)
        else:
            self._add(source, self.catalogue.get(name) or self._start(source, name), chosen=True)

    @property
    def is_refused(self) -> bool:
        """Whether it would overwrite values without being told to."""
        return any(each.is_refused for _, each in self._refreshes)

    def preview(self) -> Imported:
        """Return what `apply` would do. The source is read to its end, since it may still turn out bad."""
        for parts in self._additions.values():
            deque(chain.from_iterable(part for part in parts if not isinstance(part, Columnar)), maxlen=0)
        return replace(self._report(), resized=tuple(self._resized()), applied=False)

    def _resized(self) -> Iterator[tuple[str, int, int]]:
        """Yield each library in which an ontology's new statements make cases of other things, or the reverse."""
        for dataset in self.catalogue.datasets:
            changes = [self._statements.get(each, ([], [])) for each in (dataset, self.catalogue.shared)]
            removed, added = ([*chain(*side)] for side in zip(*changes, strict=True))
            if added and not removed and dataset.library.described <= _MOST_RECOUNTED:
                libraries = dataset.library, dataset.library_with(added)
                before, after = (each.described - len(each.structure.holders) for each in libraries)
                if before != after:
                    yield dataset.name, before, after

    def apply(self, source: str) -> tuple[Catalogue, Imported]:
        """Make the change, and log it under the name of its `source`."""
        first = {dataset: joined(parts) for dataset, parts in self._additions.items() if dataset.is_empty}
        changes = {
            dataset: (
                [quad for home, each in self._refreshes if home is dataset for quad in each.removed],
                [*chain(*parts)],
            )
            for dataset, parts in self._additions.items()
            if dataset not in first
        }
        changes = {dataset: change for dataset, change in changes.items() if any(change)}
        report = self._report()
        statements = report.statement_counts and f"statements: {report.statement_counts}"
        cause = Cause("import", source, report.counts or statements)
        after = self.catalogue.add(first, changes, self._absorbed, cause) if first or changes else self.catalogue
        return after, self._report()

    def _report(self) -> Imported:
        libraries, absorbed = (
            [each for each in found if each.base != SHARED] for found in (self._homes, self._absorbed)
        )
        homes, started, linked = (
            tuple(each.name for each in datasets) for datasets in (libraries, self._started, absorbed)
        )
        reports = (*(each.report() for each in self._firsts), *(each.report for _, each in self._refreshes))
        removed, added = (len({quad for each in self._statements.values() for quad in each[side]}) for side in (0, 1))
        return sum(reports, Imported(homes, started, linked, statements_added=added, statements_removed=removed))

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
        """Return the datasets that have taken this very content, or else those that had it read otherwise."""
        datasets = (*self.catalogue.datasets, self.catalogue.shared)
        found = [each for each in datasets if source.digest in each.sources]
        return found or [each for each in datasets if any(s.ends_with(source) for s in Series.all_in(each))]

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
        if best != _Fit(ids=True):
            return self._add(source, home)
        source = _repeatable(source)
        with suppress(LikewiseError):
            trial = refresh(source, home, self._reading(home), replacing=False, updating=False)
            if trial.is_continued or not trial.is_refused:
                return self._add(source, home)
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
        datasets = (*self.catalogue.datasets, self.catalogue.shared)
        earlier = [each for each in datasets if any(s.is_from(source) for s in Series.all_in(each))]
        self._add_to_each(source, (self._replacing and earlier) or homes or [self.catalogue.shared])

    def _add_to_each(self, source: Loaded, datasets: Sequence[Dataset]) -> None:
        source = _repeatable(source) if datasets[1:] else source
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

    def _further_ontologies(self, dataset: Dataset) -> list[tuple[Loaded, list[Quad]]]:
        loaded = dataset.sources
        return [(each, quads) for each, quads in self._ontologies if each.digest not in loaded]

    def _reading(self, dataset: Dataset) -> Callable[[], Library]:
        """Return a function that gives the library by which a table is read."""
        stated = [quad for _, quads in self._further_ontologies(dataset) for quad in quads]
        return lambda: dataset.library_with(stated) if stated else dataset.library

    def _add(self, source: Loaded, dataset: Dataset, chosen: bool = False) -> None:
        """Note what a source changes in a dataset. If the source cannot be read, nothing is noted."""
        ontologies = (FirstImport(each, dataset, Library) for each, _ in self._further_ontologies(dataset))
        parts = [part for each in ontologies for part in each.parts]
        if dataset.is_empty:
            if source.profile.is_ontology:
                source = _repeatable(source)
                self._statements[dataset] = [], list(filter(is_of_cases, source.statements(Library)))
            self._firsts.append(first := FirstImport(source, dataset, self._reading(dataset)))
            parts += first.parts
        else:
            planned = refresh(source, dataset, self._reading(dataset), self._replacing, self._updating)
            self._refreshes.append((dataset, planned))
            parts.append(planned.added)
            if not planned.report.counts and not source.profile.tabular:
                removed, added = (list(filter(is_of_cases, side)) for side in (planned.removed, planned.added))
                self._statements[dataset] = removed, added
        if (column := source.profile.id_column) and folded(column) not in dataset.recorded(ID_COLUMN):
            parts.append([library_record(ID_COLUMN, folded(column))])
        if chosen and not dataset.recorded(CHOSEN_NAME):
            parts.append([library_record(CHOSEN_NAME, dataset.name)])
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


def _repeatable(source: Loaded) -> Loaded:
    """Return a source whose statements can be taken more than once, as a table's can anyway."""
    if source.rows:
        return source
    quads = list(source.statements(Library))
    return replace(source, statements=lambda _: quads)
