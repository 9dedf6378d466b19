"""The triple store: quads in memory or in a folder, and the transactions that change them."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from likewise.kb.deferred import TableInGraph, deferring, ready_for, settled
from likewise.kb.errors import LikewiseError
from likewise.kb.folder.layout import is_writable
from likewise.kb.folder.working_copy import WorkingCopy
from likewise.kb.terms import Quad

# From this many statements on, writing files is quicker than logging each.
_BULK = 20_000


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
    """Quads in memory, or in a folder. Every write is whole or not at all.

    A write of `inferred` statements, which can be made again, also works where the folder cannot take it.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.folder, self.cache = folder, folder and folder.absolute() / "cache"
        self._open: ox.Store | None = ox.Store() if folder is None else None
        self._copy = None if folder is None else WorkingCopy(folder)

    @property
    def quads(self) -> ox.Store:
        """The statements, for reading now. Those of a folder are replaced from time to time."""
        if self._copy:
            return self._copy.quads
        if self._open is None:
            raise LikewiseError("This knowledge base is closed. Open it again to use it.")
        return self._open

    @property
    def is_writable(self) -> bool:
        return self.folder is None or is_writable(self.folder)

    @property
    def edition(self) -> int | None:
        """A number that differs once a folder's statements were changed by another process, or a change was undone."""
        return self._copy.edition if self._copy else None

    def close(self) -> None:
        if self._copy:
            self._copy.drop()
        self._open = self._copy = None

    def catch_up(self) -> None:
        """Take in what other processes have changed."""
        if self._copy:
            self._copy.catch_up()

    def transaction(self, may_catch_up: bool = False) -> AbstractContextManager[None]:
        """Keep other processes from changing a folder, and let it have all the changes made meanwhile, or none.

        If another has changed it since it was read, this catches up or refuses.
        """
        return self._copy.transaction(may_catch_up) if self._copy else nullcontext()

    def record_file(self, name: str) -> None:
        """Record how a file of the folder now is, or that it is gone, so that a later difference counts as damage."""
        if self._copy:
            self._copy.record_file(name)

    def altered_files(self) -> dict[str, str]:
        """Return each recorded file that is no longer as it was, with what is wrong."""
        return self._copy.altered_files() if self._copy else {}

    def _writing(self, inferred: bool = False) -> AbstractContextManager[ox.Store]:
        if self._copy is None:
            return nullcontext(self.quads)
        return self._copy.inferring() if inferred else self._copy.changing()

    def add(self, quads: Iterable[Quad], inferred: bool = False) -> None:
        """Add all the statements, or none. They are taken one by one."""
        rest = iter(quads)
        first = list(islice(rest, _BULK))
        with self._writing(inferred) as store:
            (store.extend if self.folder is None or len(first) < _BULK else store.bulk_extend)(chain(first, rest))

    def add_table(self, table: TableInGraph) -> None:
        """Add a table's columns, all or none, to a graph that lacks them. In memory they wait until needed."""
        with self._writing() as store:
            if self.folder is None:
                self._open = deferring(store, table)
            elif len(table.table) < _BULK:
                table.load_into(store)
            else:
                table.bulk_load_into(store)

    def change(self, removed: Iterable[Quad], added: Iterable[Quad], inferred: bool = False) -> None:
        """Remove and add statements together."""
        old, new = list(removed), list(added)
        with self._writing(inferred) as store:
            ready_for(store, old + new).update(f"DELETE DATA {{ {_spelt(old)} }}; INSERT DATA {{ {_spelt(new)} }}")

    def replace_graph(self, name: Any, statements: Iterable[Quad]) -> None:
        """Replace a graph of inferred statements. A write that is cut short never leaves part of it."""
        quads = list(in_graph(statements, name))
        with self._writing(inferred=True) as store:
            store.remove_graph(name)
            store.extend(quads)

    def graph(self, name: Any) -> Iterator[Quad]:
        return self.quads.quads_for_pattern(None, None, None, name)

    def settle(self) -> None:
        """Make the statements of any table that is still held as columns, as a query would."""
        settled(self.quads)


def _spelt(quads: Iterable[Quad]) -> str:
    return "\n".join(
        f"{quad.triple} ."
        if isinstance(quad.graph_name, ox.DefaultGraph)
        else f"GRAPH {quad.graph_name} {{ {quad.triple} }}"
        for quad in quads
    )
