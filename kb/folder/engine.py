"""Opening Oxigraph on a copy of a store, and understanding what it says of damage."""

import ctypes
import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from likewise.kb.errors import LikewiseError
from likewise.kb.folder.layout import STORE, DamagedError

# The process in which RocksDB started its background threads. A fork has none, so its writes would wait for ever.
_started_in: list[int] = []


def has_threads() -> bool:
    """Whether this process can write to a store on disk."""
    return _started_in in ([], [os.getpid()])


def require_threads(folder: Path) -> None:
    if not has_threads():
        raise LikewiseError(
            f"{folder} cannot be written by a process that was forked after a folder had been opened. "
            'Write to it in the parent, or start processes with multiprocessing\'s "spawn" method.'
        )


def _end_without_joining() -> None:
    """Let a forked child exit before RocksDB's destructor, which would crash on joining threads that are not there."""
    if not has_threads() and hasattr(libc := ctypes.CDLL(None), "on_exit"):
        libc.on_exit(libc._exit, None)


os.register_at_fork(after_in_child=_end_without_joining)


def open_to_write(copy: Path) -> ox.Store:
    _started_in[:] = _started_in or [os.getpid()]
    return ox.Store(str(copy))


def open_to_read(copy: Path, folder: Path) -> ox.Store:
    _started_in[:] = _started_in or [os.getpid()]
    try:
        return ox.Store.read_only(str(copy))
    except (OSError, RuntimeError) as error:
        if "Too many open files" in str(error):
            raise LikewiseError(f"{folder} cannot be opened: {error}") from None
        raise DamagedError(folder, [_fault(error)]) from None


@contextmanager
def naming_damage(folder: Path | None) -> Iterator[None]:
    """Turn Oxigraph's report of a corrupt block, which it finds only on reading that, into a refusal."""
    try:
        yield
    except (OSError, RuntimeError) as error:
        if folder is None or "Corruption: " not in str(error):
            raise
        raise DamagedError(folder, [_fault(error)]) from None


def read_through(quads: ox.Store, folder: Path, every_index: bool) -> None:
    """Read every statement, and refuse a store that cannot give one. Each index has its own copy of them all."""
    with naming_damage(folder):
        patterns = set[tuple[Any, Any, Any]]()
        for quad in quads:
            if every_index:
                predicate, value, graph = quad.predicate, quad.object, quad.graph_name
                patterns.update(
                    [(predicate, None, None), (None, value, None), (None, None, graph)],
                    [(predicate, None, graph), (None, value, graph)],
                )
        for found in chain([quads.named_graphs()], (quads.quads_for_pattern(None, *each) for each in patterns)):
            deque(found, maxlen=0)


def _fault(error: Exception) -> str:
    """Word Oxigraph's report without the place of the copy in which it met the damage."""
    names = (word.rpartition("/")[2].rstrip(":.,") for word in str(error).split() if "/" in word)
    if (name := next(names, None)) is None:
        return f"{STORE}/ is corrupt ({error})"
    return f"{STORE}/{name} is {'missing' if 'No such file' in str(error) else 'corrupt'}"
