"""The triple store: quads in memory or in a folder, and the transactions that change them."""

import gc
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from likewise.kb.errors import LikewiseError
from likewise.kb.terms import Quad

# Format 1 is format 2 with one library and no shared graph.
FORMAT = 2
# From this many statements on, writing files is quicker than logging each.
_BULK = 20_000
_MARKER = "likewise.json"
_DRAFT = f".{_MARKER}"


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
            raise self._unwritable(error) from None
        # The change is already safe in the log; flushing only makes the next opening quicker.
        with suppress(OSError):
            self.quads.flush()

    def _unwritable(self, error: OSError) -> LikewiseError:
        return LikewiseError(f"{self.folder} cannot be written ({error}). Nothing was changed. Is the disk full?")

    @contextmanager
    def upgrading(self) -> Iterator[None]:
        """Mark the folder with today's format, for a write that an earlier release would misread."""
        if self.folder is None or (earlier := _format_of(self.folder)) == FORMAT:
            yield
            return
        try:
            _mark(self.folder, FORMAT)
        except OSError as error:
            raise self._unwritable(error) from None
        try:
            yield
        except LikewiseError:
            with suppress(OSError):
                _mark(self.folder, earlier)
            raise

    def add(self, quads: Iterable[Quad]) -> None:
        """Add all the statements, or none. They are taken one by one."""
        rest = iter(quads)
        first = list(islice(rest, _BULK))
        with self._writing() as store:
            if self.folder is None or len(first) < _BULK:
                return store.extend(chain(first, rest))
            # The bulk loader writes whole files, and takes them into the store together at the end. Any that are
            # still called bulk-* were left by an import that was killed.
            for leftover in (self.folder / "store").glob("bulk-*.sst"):
                leftover.unlink()
            return store.bulk_extend(chain(first, rest))

    def change(self, removed: Iterable[Quad], added: Iterable[Quad]) -> None:
        """Remove and add statements together."""
        with self._writing() as store:
            store.update(f"DELETE DATA {{ {_spelt(removed)} }}; INSERT DATA {{ {_spelt(added)} }}")

    def replace_graph(self, name: Any, statements: Iterable[Quad]) -> None:
        """Replace a graph. A write that is cut short leaves it empty, and never part of it."""
        quads = list(in_graph(statements, name))
        with self._writing() as store:
            store.remove_graph(name)
            store.extend(quads)

    def graph(self, name: Any) -> Iterator[Quad]:
        return self.quads.quads_for_pattern(None, None, None, name)

    def dump(self, path: Path) -> None:
        """Write every graph, for `restore` to make a copy from."""
        self.quads.dump(path, ox.RdfFormat.N_QUADS)

    def restore(self, path: Path) -> None:
        self.quads.load(path=path, format=ox.RdfFormat.N_QUADS)


def _spelt(quads: Iterable[Quad]) -> str:
    return "\n".join(
        f"{quad.triple} ."
        if isinstance(quad.graph_name, ox.DefaultGraph)
        else f"GRAPH {quad.graph_name} {{ {quad.triple} }}"
        for quad in quads
    )


def is_knowledge_base(folder: Path) -> bool:
    return (folder / _MARKER).is_file()


def _format_of(folder: Path) -> Any:
    return json.loads((folder / _MARKER).read_bytes())["format"]


def _mark(folder: Path, version: int) -> None:
    (folder / _DRAFT).write_text(json.dumps({"format": version}) + "\n", encoding="utf-8")
    (folder / _DRAFT).replace(folder / _MARKER)


def _open_folder(folder: Path) -> ox.Store:
    try:
        if not is_knowledge_base(folder):
            if folder.exists() and set(folder.iterdir()) - {folder / _DRAFT}:
                raise LikewiseError(f"{folder} is not a knowledge base, and is not empty. Name a new folder.")
            folder.mkdir(parents=True, exist_ok=True)
            _mark(folder, FORMAT)
        if (version := _format_of(folder)) not in range(1, FORMAT + 1):
            raise LikewiseError(f"{folder} has format {version}; this release reads up to {FORMAT}. Upgrade Likewise.")
        return ox.Store(str(folder / "store"))
    except (json.JSONDecodeError, KeyError, TypeError):
        raise LikewiseError(f"{folder / _MARKER} is damaged. Restore it from a backup.") from None
    except (OSError, RuntimeError) as error:
        if "lock" in str(error).lower():
            raise LikewiseError(f"{folder} is open in another program. Close it there first.") from None
        raise LikewiseError(f"{folder} cannot be opened as a knowledge base: {error}") from None
