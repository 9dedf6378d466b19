"""The libraries that a store holds, by name, and the transactions that change them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, count, islice
from typing import Self

from likewise.kb.dataset import (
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
    renamed,
)
from likewise.kb.entailment.closure import may_run_away
from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.names import digest, folded
from likewise.kb.store import Store
from likewise.kb.terms import Quad

UNNAMED = "cases"
_LONGEST_NAME = 100
# A larger source goes to the store as it is parsed, so what it entails is known only afterwards.
_MOST_FORESEEN = 100_000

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
        # A library that was emptied leaves its record, which is not the new one's.
        if leftover := list(dataset.stored(dataset.graph(RECORD_GRAPH))):
            self.store.change(leftover, ())
        return dataset

    def add(self, additions: Mapping[Dataset, Iterable[Quad]], absorbed: Sequence[Dataset] = ()) -> Self:
        """Add statements to datasets, and drop the `absorbed` ones, in one transaction."""
        rests = {dataset: iter(each) for dataset, each in additions.items()}
        firsts = {dataset: list(islice(rest, _MOST_FORESEEN)) for dataset, rest in rests.items()}
        if all(len(each) < _MOST_FORESEEN for each in firsts.values()):
            self._require_bounded({dataset: ((), each) for dataset, each in firsts.items()})
        quads = chain.from_iterable(each.stored(chain(firsts.pop(each), rest)) for each, rest in rests.items())
        # Only the first library's name is not in those of its graphs. One of format 1 gains it here.
        names = [
            quad
            for dataset in (*additions, *self.datasets)
            if dataset.base is None
            for quad in dataset.stored([library_record(NAME, dataset.name)])
        ]
        bases = {dataset.base for dataset in absorbed}
        with self.store.transaction():
            if bases:
                graphs = [graph for graph in self.store.quads.named_graphs() if base_of(graph) in bases]
                self.store.change(chain.from_iterable(map(self.store.graph, graphs)), chain(quads, names))
            else:
                self.store.add(chain(quads, names))
        return self._after([*additions, *absorbed])

    def change(self, changes: Changes) -> Self:
        """Remove and add statements in one transaction. Saving an estimate is no change to the cases."""
        self._require_bounded(changes)
        removed, added, changed = list[Quad](), list[Quad](), []
        for dataset, (old, new) in changes.items():
            removed += dataset.stored(old)
            added += dataset.stored(new)
            if any(quad.graph_name != ESTIMATES_GRAPH for quad in (*old, *new)):
                change = digest(sorted(map(str, old)), sorted(map(str, new)))
                added += dataset.stored(dataset.source_record(change, {}))
                changed.append(dataset)
        self.store.change(removed, added)
        return self._after(changed)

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

    def _after(self, changed: Iterable[Dataset]) -> Self:
        bases = {dataset.base for dataset in changed}
        kept = [] if SHARED in bases else [each for each in (self.shared, *self.datasets) if each.base not in bases]
        return type(self)(self.store, kept)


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
