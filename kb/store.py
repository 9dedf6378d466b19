"""The triple store: cases, what was learned from them, saved estimates, and a record of changes."""

import gc
import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from likewise.kb.errors import LikewiseError
from likewise.kb.names import digest, public_name
from likewise.kb.terms import Quad, node
from likewise.ontologies.vocabulary import DATA, LW, PREFIXES, TYPE, USED

FORMAT = 1
GRAPHS = "https://w3id.org/likewise/graph/"
LEARNED_GRAPH, ESTIMATES_GRAPH = node(GRAPHS + "learned"), node(GRAPHS + "estimates")
_SOURCES_GRAPH = node(GRAPHS + "sources")
_SOURCES = "https://w3id.org/likewise/source/"
_MARKER = "likewise.json"
_PREFIX = node("http://www.w3.org/ns/shacl#prefix")


@contextmanager
def in_bulk() -> Iterator[None]:
    """Pause the cycle collector, which otherwise doubles the time to handle a million statements."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def in_graph(statements: Iterable[Quad], graph: Any) -> Iterator[Quad]:
    return (Quad(each.subject, each.predicate, each.object, graph) for each in statements)


class Store:
    """Quads in memory, or in a folder that one process owns. Every write is one transaction."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._open: ox.Store | None = ox.Store() if folder is None else _open_folder(folder)

    @property
    def quads(self) -> ox.Store:
        if self._open is None:
            raise LikewiseError("This knowledge base is closed. Open it again to use it.")
        return self._open

    def close(self) -> None:
        self._open = None

    @contextmanager
    def _writing(self) -> Iterator[ox.Store]:
        try:
            yield self.quads
        except OSError as error:
            raise LikewiseError(
                f"{self.folder} cannot be written ({error}). Nothing was changed. Is the disk full?"
            ) from None
        # The change is already safe in the log; flushing only makes the next opening quicker.
        with suppress(OSError):
            self.quads.flush()

    def _records(self, predicate: ox.NamedNode) -> list[Any]:
        return sorted(self.quads.quads_for_pattern(None, predicate, None, _SOURCES_GRAPH), key=str)

    @property
    def sources(self) -> list[str]:
        """The digests of all that was loaded, and of each change since."""
        return [quad.subject.value.removeprefix(_SOURCES) for quad in self._records(node(TYPE))]

    @property
    def state(self) -> str:
        """An IRI that changes whenever the cases do."""
        return _SOURCES + digest(self.sources)

    @property
    def prefixes(self) -> dict[str, str]:
        """The standard prefixes, and those that loaded files declared."""
        return {quad.object.value: quad.subject.value for quad in self._records(_PREFIX)} | PREFIXES

    def _source_record(self, source: str) -> list[Quad]:
        return [
            Quad(node(_SOURCES + each), node(TYPE), node(LW.Source), _SOURCES_GRAPH)
            for each in (source, digest(self.sources, source))
        ]

    def add(self, source: str, quads: Iterable[Quad], prefixes: Mapping[str, str]) -> None:
        """Add all of a source's statements, or none. `prefixes` is read after them."""
        record, taken = self._source_record(source), self.prefixes

        def declared() -> Iterator[Quad]:
            for prefix in prefixes.keys() - taken.keys():
                yield Quad(node(prefixes[prefix]), _PREFIX, ox.Literal(prefix), _SOURCES_GRAPH)

        with self._writing() as store:
            store.extend(chain(quads, record, declared()))

    def change(self, removed: Collection[Quad], added: Collection[Quad]) -> None:
        """Remove and add statements together."""
        if any(quad.graph_name != ESTIMATES_GRAPH for quad in (*removed, *added)):
            added = [*added, *self._source_record(digest(sorted(map(str, removed)), sorted(map(str, added))))]
        with self._writing() as store:
            store.update(f"DELETE DATA {{ {_spelt(removed)} }}; INSERT DATA {{ {_spelt(added)} }}")

    def matching(
        self, subject: str | None = None, predicate: str | None = None, target: str | None = None
    ) -> list[Any]:
        """Return the statements of cases and saved estimates that fit a pattern of IRIs."""
        pattern: list[Any] = [None if iri is None else ox.NamedNode(iri) for iri in (subject, predicate, target)]
        return [
            quad
            for quad in self.quads.quads_for_pattern(*pattern)
            if quad.graph_name not in (LEARNED_GRAPH, _SOURCES_GRAPH)
        ]

    def pairs(self, predicate: str) -> list[tuple[str, str]]:
        """Return the subject and value of every statement with a predicate, learned ones too."""
        found: Any = self.quads.quads_for_pattern(None, node(predicate), None)
        return [(quad.subject.value, quad.object.value) for quad in found]

    def require_agreement(self, quads: Iterable[Any]) -> None:
        """Refuse a table that gives a loaded case a second, different value."""
        for quad in quads:
            if quad.predicate.value.startswith(DATA):
                earlier: Any = next(
                    self.quads.quads_for_pattern(quad.subject, quad.predicate, None, ox.DefaultGraph()), None
                )
                if earlier and quad not in self.quads:
                    case, name = public_name(quad.subject.value), public_name(quad.predicate.value)
                    raise LikewiseError(
                        f'Case "{case}" already has {name} {earlier.object.value}, not {quad.object.value}. '
                        "Give new cases new ids, or change this one with `likewise correct`."
                    )

    def case_graphs(self) -> list[Any]:
        reserved = (LEARNED_GRAPH, ESTIMATES_GRAPH, _SOURCES_GRAPH)
        return [ox.DefaultGraph(), *(name for name in self.quads.named_graphs() if name not in reserved)]

    def graph(self, name: Any) -> Iterator[Quad]:
        return self.quads.quads_for_pattern(None, None, None, name)

    def cases(self) -> Iterator[Quad]:
        """Yield all that was loaded, and nothing that was learned or estimated."""
        return chain.from_iterable(map(self.graph, self.case_graphs()))

    def dump(self, path: Path) -> None:
        """Write every graph, for `restore` to make a copy from."""
        self.quads.dump(path, ox.RdfFormat.N_QUADS)

    def restore(self, path: Path) -> None:
        self.quads.load(path=path, format=ox.RdfFormat.N_QUADS)

    def current_run(self) -> str | None:
        """Return the run in the learned graph, if it was carved from the cases as they are now."""
        runs: Any = self.quads.quads_for_pattern(None, node(USED), node(self.state), LEARNED_GRAPH)
        return next((quad.subject.value for quad in runs), None)

    def replace_learned(self, statements: Iterable[Quad]) -> None:
        """A run that is cut short leaves no learned graph, never part of one; the next query carves again."""
        quads = list(in_graph(statements, LEARNED_GRAPH))
        with self._writing() as store:
            store.remove_graph(LEARNED_GRAPH)
            store.extend(quads)


def _spelt(quads: Iterable[Quad]) -> str:
    return "\n".join(
        f"{quad.triple} ."
        if isinstance(quad.graph_name, ox.DefaultGraph)
        else f"GRAPH {quad.graph_name} {{ {quad.triple} }}"
        for quad in quads
    )


def is_knowledge_base(folder: Path) -> bool:
    return (folder / _MARKER).is_file()


def _open_folder(folder: Path) -> ox.Store:
    try:
        if not is_knowledge_base(folder):
            draft = folder / f".{_MARKER}"
            if folder.exists() and set(folder.iterdir()) - {draft}:
                raise LikewiseError(f"{folder} is not a knowledge base, and is not empty. Name a new folder.")
            folder.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps({"format": FORMAT}) + "\n", encoding="utf-8")
            draft.replace(folder / _MARKER)
        version = json.loads((folder / _MARKER).read_bytes())["format"]
        if version != FORMAT:
            raise LikewiseError(f"{folder} has format {version}; this release reads {FORMAT}. Upgrade Likewise.")
        return ox.Store(str(folder / "store"))
    except (json.JSONDecodeError, KeyError, TypeError):
        raise LikewiseError(f"{folder / _MARKER} is damaged. Restore it from a backup.") from None
    except (OSError, RuntimeError) as error:
        if "lock" in str(error).lower():
            raise LikewiseError(f"{folder} is open in another program. Close it there first.") from None
        raise LikewiseError(f"{folder} cannot be opened as a knowledge base: {error}") from None
