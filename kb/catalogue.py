"""The libraries that a store holds, by name, and the transactions that change them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, count, islice
from types import MappingProxyType
from typing import Self

import pyoxigraph as ox

from likewise.kb.case_ids import retirement
from likewise.kb.columnar import Columnar
from likewise.kb.dataset import (
    DEFAULT_GRAPH,
    ESTIMATES_GRAPH,
    NAME,
    RECORD_GRAPH,
    SHARED,
    Dataset,
    base_of,
    library_iri,
    library_of,
    library_record,
    nested_name,
    own_name,
    renamed,
)
from likewise.kb.deferred import TableInGraph
from likewise.kb.entailment.closure import may_run_away
from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.handover import Handover
from likewise.kb.history import Cause, Entry, History, kept_statements
from likewise.kb.names import digest, folded
from likewise.kb.store import Store
from likewise.kb.terms import Quad
from likewise.ontologies.vocabulary import LW

UNNAMED = "cases"
_LONGEST_NAME = 100
# A larger source goes to the store as it is parsed, so what it entails is known only afterwards.
_MOST_FORESEEN = 100_000
# One update takes some 2 kB a statement, so a folder gets a larger change in steps, within its one transaction.
_MOST_AT_ONCE = 50_000

# For each dataset, the statements to remove and those to add.
Changes = Mapping[Dataset, tuple[Collection[Quad], Collection[Quad]]]


def checked_name(name: object) -> str:
    """Return a library's name as a user gave it, without padding."""
    if not isinstance(name, str) or not folded(name) or not name.isprintable() or len(name.strip()) > _LONGEST_NAME:
        raise LikewiseError(
            f"{name!r:.120} cannot name a library. Give one line of text, of up to {_LONGEST_NAME} characters."
        )
    return name.strip()


class Catalogue:
    """The libraries of a store in one state. A library exists for as long as it holds a statement.

    Each write returns the next catalogue, which keeps the datasets that the write left alone.
    """

    def __init__(self, store: Store, kept: Iterable[Dataset] = ()) -> None:
        known = {dataset.base: dataset for dataset in kept}
        self.store, self.shared = store, known.get(SHARED) or Dataset(store, "", SHARED)
        self._first = known.get(None) or self._first_library()
        names = {base_of(graph): name for graph in store.quads.named_graphs() if (name := library_of(graph))}
        others = (known.get(base) or Dataset(store, name, base, self.shared) for base, name in names.items())
        self.datasets = sorted(
            (dataset for dataset in (self._first, *others) if not dataset.is_empty), key=lambda each: folded(each.name)
        )

    def _first_library(self) -> Dataset:
        first = Dataset(self.store, UNNAMED, None, self.shared)
        # A folder of format 1 records no name, but may say what its cases are called.
        names = first.recorded(NAME) or first.values("SELECT ?name { lw:Case lw:plural ?name }")
        return replace(first, name=tidied(names[0])) if len(names) == 1 else first

    @property
    def names(self) -> list[str]:
        return [dataset.name for dataset in self.datasets]

    @property
    def choices(self) -> list[Dataset]:
        """The libraries that a request may be meant for. An empty store has one, with no cases."""
        return self.datasets or [self._first]

    def get(self, name: str) -> Dataset | None:
        return next((dataset for dataset in self.datasets if folded(dataset.name) == folded(name)), None)

    def __getitem__(self, name: str) -> Dataset:
        if (dataset := self.get(checked_name(name))) is None:
            raise unknown_name("library", name, self.names)
        return dataset

    def at(self, base: str | None) -> Dataset:
        """Return the dataset that is stored under a base."""
        return next(dataset for dataset in (*self.choices, self.shared) if dataset.base == base)

    @cached_property
    def state(self) -> str:
        """A digest that changes whenever any library's cases do."""
        return digest([dataset.state for dataset in self.choices])

    @cached_property
    def prefixes(self) -> dict[str, str]:
        """The prefixes of all libraries. Where they disagree, the first by name decides."""
        return {prefix: iri for dataset in reversed(self.choices) for prefix, iri in dataset.prefixes.items()}

    def new(self, name: str, beside: Sequence[Dataset] = ()) -> Dataset:
        """Return an empty library, with a number after its name if that is taken. `beside` are other new ones."""
        taken = [*self.datasets, *beside]
        spellings = chain([name], (f"{name[: _LONGEST_NAME - 10]}-{number}" for number in count(2)))
        free = next(each for each in spellings if all(folded(each) != folded(other.name) for other in taken))
        first = all(dataset.base is not None for dataset in taken)
        dataset = Dataset(self.store, free, None if first else library_iri(free), self.shared)
        # A library that an earlier release emptied has left its record, which is not the new one's.
        if leftover := list(dataset.stored(dataset.graph(RECORD_GRAPH))):
            self.store.change(leftover, ())
        return dataset

    @property
    def history(self) -> History:
        return History(self.store)

    def add(
        self, first: Mapping[Dataset, Iterable[Quad]], changes: Changes, absorbed: Sequence[Dataset], cause: Cause
    ) -> Self:
        """Import in one transaction: give empty datasets their `first` statements, change others, and drop some."""
        tables = {dataset: each for dataset, each in first.items() if isinstance(each, Columnar)}
        tables = {dataset: table for dataset, table in tables.items() if not may_run_away(self.store, table.rest)}
        rests = {dataset: iter(tables[dataset].rest if dataset in tables else each) for dataset, each in first.items()}
        heads = {dataset: list(islice(rest, _MOST_FORESEEN)) for dataset, rest in rests.items()}
        if all(len(each) < _MOST_FORESEEN for each in heads.values()):
            self._require_bounded({**changes, **{dataset: ((), each) for dataset, each in heads.items()}})
        bulk = chain.from_iterable(each.stored(chain(heads.pop(each), rest)) for each, rest in rests.items())
        removed, added = self._effect(changes)
        removed += kept_statements(self.store, (dataset.base for dataset in absorbed))
        # Only the first library's name is not in those of its graphs. One of format 1 gains it here.
        for dataset in dict.fromkeys((*first, *self.datasets)):
            if dataset.base is None and dataset not in absorbed and not dataset.recorded(NAME):
                added.append(library_record(NAME, dataset.name))
        return self._commit(cause, [*first, *changes], removed, added, [each.base for each in first], bulk, tables)

    def change(self, changes: Changes, cause: Cause) -> Self:
        """Make a user's own change in one transaction. Saving an estimate is no change to the cases."""
        self._require_bounded(changes)
        removed, added, changed = list[Quad](), list[Quad](), []
        for dataset, change in changes.items():
            old, new = self._effect({dataset: change})
            if _is_emptied(dataset, old, new):
                old = list(kept_statements(self.store, [dataset.base]))
            elif _bases_changed((*old, *new)):
                record = dataset.source_record(change_digest(old, new), {})
                edited = library_record(LW.editedIn, str(len(self.history) + 1))
                new += self._effect({dataset: ((), [*record, edited, *retirement(dataset, old)])})[1]
            removed += old
            added += new
            changed += [dataset] if old or new else []
        return self._commit(cause, changed, removed, added) if changed or cause.rules else self

    def reverse(self, entry: Entry, cause: Cause) -> Self:
        """Take back what an entry did, which no later entry that still stands may overlap."""
        return self._commit(cause, entry.libraries, *self.history.reversal(entry, self.store))

    def _effect(self, changes: Changes) -> tuple[list[Quad], list[Quad]]:
        """Return the stored statements that changes would really remove and add, which is what the log must hold."""
        quads, removed, added = self.store.quads, list[Quad](), list[Quad]()
        for dataset, change in changes.items():
            old, new = (dict.fromkeys(dataset.stored(side)) for side in change)
            gone = [quad for quad in old if quad not in new and quad in quads]
            # The store takes 5.0 and 5 for one statement, so one that it has may be among those that go.
            leaving = ox.Store()
            leaving.extend(gone if new else ())
            removed += gone
            added += (quad for quad in new if quad not in quads or quad in leaving)
        return removed, added

    def _commit(
        self,
        cause: Cause,
        libraries: Iterable[Dataset | str],
        removed: list[Quad],
        added: list[Quad],
        started: Sequence[str | None] = (),
        bulk: Iterable[Quad] = (),
        tables: Mapping[Dataset, Columnar] = MappingProxyType({}),
    ) -> Self:
        """Write a change with its entry in the log. The `started` bases get the `bulk` and the `tables`' columns."""
        names = filter(None, (each if isinstance(each, str) else each.name for each in libraries))
        unlogged = bool(self.datasets) or not self.shared.is_empty
        entry = self.history.next_entry(cause, dict.fromkeys(names), removed, added, started, unlogged)
        handover = Handover(self.datasets, chain(removed, added), tables, started)
        with self.store.transaction():
            if removed and (self.store.folder is None or len(removed) + len(added) <= _MOST_AT_ONCE):
                self.store.change(removed, chain(bulk, added, entry))
            else:
                for start in range(0, len(removed), _MOST_AT_ONCE):
                    self.store.change(removed[start : start + _MOST_AT_ONCE], ())
                self.store.add(chain(bulk, added, entry))
            for dataset, table in tables.items():
                self.store.add_table(TableInGraph(table, dataset.stored_name(DEFAULT_GRAPH)))
        after = self._after({*started, *_bases_changed((*removed, *added))})
        handover.to(after.datasets)
        return after

    def _require_bounded(self, changes: Changes) -> None:
        """Refuse a write by which sameness or a transitive property would entail more than the limit allows."""
        if not may_run_away(self.store, chain.from_iterable(new for _, new in changes.values())):
            return
        apart = (ESTIMATES_GRAPH, RECORD_GRAPH)
        added = {
            each: own for each, (_, new) in changes.items() if (own := [q for q in new if q.graph_name not in apart])
        }
        removed = [quad for dataset, (old, _) in changes.items() for quad in dataset.stored(old)]
        shared = added.pop(self.shared, [])
        for dataset in dict.fromkeys([*added, *(self.choices if shared else ())]):
            refusal = dataset.closure_with([*added.get(dataset, ()), *shared], removed).refusal
            # What is past the limit already can still be changed, and so mended.
            if refusal and not dataset.closure.refusal:
                raise LikewiseError(f"{refusal} Nothing was changed.")

    def _after(self, bases: Collection[str | None]) -> Self:
        kept = [] if SHARED in bases else [each for each in (self.shared, *self.datasets) if each.base not in bases]
        return type(self)(self.store, kept)


def change_digest(removed: Iterable[Quad], added: Iterable[Quad]) -> str:
    return digest(sorted(map(str, removed)), sorted(map(str, added)))


def _bases_changed(stored: Iterable[Quad]) -> set[str | None]:
    """Return the bases of the datasets whose cases or record some statements belong to."""
    return {base_of(graph) for graph in {quad.graph_name for quad in stored} if own_name(graph) != ESTIMATES_GRAPH}


def _is_emptied(dataset: Dataset, removed: Collection[Quad], added: Collection[Quad]) -> bool:
    """Whether a change leaves a library nothing. Its record then goes too."""
    gone = set(removed)
    return bool(gone) and not added and all(quad in gone for quad in dataset.stored(dataset.contents()))


def tidied(text: str) -> str:
    """Make a library's name of any text, such as a file's stem."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:_LONGEST_NAME].strip(" _") or UNNAMED


def bundled(statements: Mapping[Dataset, Iterable[Quad]]) -> Iterator[Quad]:
    """Yield statements for a file. Those of several libraries go to graphs that are named after them."""
    for dataset, quads in statements.items():
        base = library_iri(dataset.name)
        yield from (
            (renamed(quad, nested_name(quad.graph_name, base)) for quad in quads) if len(statements) > 1 else quads
        )
