"""One process's own copy of a folder's store, and how that takes the store's place.

Oxigraph never opens a folder's own files, since it would repair or replace what it found. So the folder always holds
one whole, sealed state, whatever becomes of a process, and any number of processes can read it.
"""

import ctypes
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import ClassVar
from weakref import WeakSet

import pyoxigraph as ox

from likewise.kb.errors import LikewiseError
from likewise.kb.folder import engine, layout
from likewise.kb.folder.layout import DamagedError
from likewise.kb.folder.locks import locked
from likewise.kb.folder.publishing import create_if_new, new_revision, replace_store
from likewise.kb.folder.seal import Fingerprint, Seal, altered, held_sound
from likewise.kb.folder.workspace import Workspace, remove_abandoned

# RocksDB merges its files in the background, but a short command ends before a large merge does. So they are merged
# outright whenever there are this many more small ones than after the last time. That is about twelve for each of its
# indexes; at twenty it would slow down every write.
_MOST_FURTHER_FILES = 120


class WorkingCopy:
    """A folder's statements as they were when it was last looked at, with what this process has written since.

    Attributes
    ----------
    edition : int
        It rises whenever the copy is given up for a new one, so that what was read from it may no longer hold.
    """

    _all: ClassVar[WeakSet["WorkingCopy"]] = WeakSet()

    def __init__(self, folder: Path) -> None:
        self.folder, self.edition, self._path = folder, 0, folder.absolute()
        self._quads: ox.Store | None = None
        self._mutex, self._in_transaction, self._is_changed = threading.RLock(), False, False
        with self._opening():
            create_if_new(folder)
        self._take()
        self._all.add(self)

    @property
    def quads(self) -> ox.Store:
        if (quads := self._quads) is not None:
            return quads
        with self._mutex:
            return self._take() if self._quads is None else self._quads

    @contextmanager
    def _opening(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise LikewiseError(f"{self.folder} cannot be opened as a knowledge base: {error}") from None

    def _take(self) -> ox.Store:
        """Copy the folder's present state, once all its files are seen to be sound."""
        with self._opening(), held_sound(self._path) as seal:
            self._seal, store = seal, layout.store_of(self._path)
            self._workspace = Workspace(self._path)
            self._files = self._workspace.copy_of(store, self._seal.files)
        try:
            self._quads, self._takes_writes = engine.open_to_read(self._files, self.folder), False
        except DamagedError:
            self._workspace.remove()
            raise
        return self._quads

    def drop(self) -> None:
        """Give up the copy, with all that is not yet in the folder."""
        with self._mutex:
            self._quads, self._is_changed = None, False
            self._workspace.remove()
            self.edition += 1

    def catch_up(self) -> None:
        """Give up the copy if another process has changed the folder's cases."""
        with self._mutex:
            if self._quads is not None and self._is_behind():
                self.drop()

    def _is_behind(self) -> bool:
        with self._opening(), locked(self._path, shared=True):
            return Seal.of_folder(self._path).revision != self._seal.revision

    @contextmanager
    def transaction(self, may_catch_up: bool) -> Iterator[None]:
        """Keep other writers out, and put all the changes that are made meanwhile into the folder, or none."""
        if self._in_transaction:
            yield
            return
        self._require_writable()
        with self._write_lock():
            self.quads  # noqa: B018
            if self._is_behind():
                if not may_catch_up:
                    raise self._overtaken()
                self.drop()
            self._in_transaction = True
            try:
                yield
                with self._mutex:
                    if self._is_changed:
                        self._publish(new_revision())
            finally:
                self._in_transaction = False
                if self._is_changed:
                    self.drop()

    @contextmanager
    def _write_lock(self, wait: bool = True) -> Iterator[None]:
        with ExitStack() as held:
            with self._writing():
                held.enter_context(locked(self._path / layout.WRITE_LOCK, wait=wait))
            yield

    def _require_writable(self) -> None:
        engine.require_threads(self.folder)
        with self._writing():
            if not layout.is_writable(self._path):
                raise LikewiseError(f"{self.folder} is read-only. Nothing was changed.")

    def _overtaken(self) -> LikewiseError:
        return LikewiseError(f"Another program changed {self.folder} meanwhile. Nothing was changed here. Try again.")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with engine.naming_damage(self.folder):
                yield
        except OSError as error:
            remedy = "" if isinstance(error, PermissionError) else " Is the disk full?"
            raise LikewiseError(f"{self.folder} cannot be written ({error}). Nothing was changed.{remedy}") from None

    def _writable_quads(self) -> ox.Store:
        quads = self.quads
        if self._takes_writes:
            return quads
        if not engine.has_threads():
            writable = ox.Store()
            writable.extend(quads)
        else:  # A query that is under way still reads the first copy, so that stays as it is.
            writable = engine.open_to_write(self._workspace.copy_of(self._files, os.listdir(self._files)))
        self._quads, self._takes_writes = writable, True
        return writable

    @contextmanager
    def changing(self) -> Iterator[ox.Store]:
        """Give the copy for a change that must reach the folder, or else fail."""
        with self.transaction(may_catch_up=False), self._mutex, self._writing():
            if not self._seal.has_checksums and not self._is_changed:  # Its first seal must vouch for no damage.
                engine.read_through(self.quads, self.folder, every_index=True)
            quads, self._is_changed = self._writable_quads(), True
            yield quads

    def record_file(self, name: str) -> None:
        with self.changing():
            beside = {other: each for other, each in self._seal.beside.items() if other != name}
            if (path := self._path / name).exists():
                beside[name] = Fingerprint.of(path)
            self._seal = replace(self._seal, beside=beside)

    def altered_files(self) -> dict[str, str]:
        with self._opening():
            faults = altered(self._path, self._seal.beside)
            if faults and not self._in_transaction and layout.is_writable(self._path):
                with self._write_lock():  # Another process may just be changing them.
                    return altered(self._path, Seal.of_folder(self._path).beside)
            return faults

    @contextmanager
    def inferring(self) -> Iterator[ox.Store]:
        """Give the copy for statements that can be made again. They reach the folder if nothing is in the way."""
        with self._mutex:
            with self._writing():
                yield self._writable_quads()
            # Merely to read a folder of format 1 leaves it fit for the release that wrote it.
            if self._seal.has_checksums and not self._is_changed:
                with suppress(LikewiseError):
                    self._require_writable()
                    with nullcontext() if self._in_transaction else self._write_lock(wait=False):
                        self._publish(self._seal.revision)

    def _publish(self, revision: str) -> None:
        """Put the copy in the place of the folder's store."""
        with self._writing():
            self._require_latest()
            if merges := self._is_changed and self._seal.small_files > self._seal.fewest_files + _MOST_FURTHER_FILES:
                self._writable_quads().optimize()
            self._writable_quads().backup(staged := self._workspace.new_path())
            try:
                seal = replace(self._seal, revision=revision).put_on(staged, is_merged=merges)
                with locked(self._path):
                    self._require_latest()
                    replace_store(self._path, staged)
                    self._seal, self._is_changed = seal, False
                    remove_abandoned(self._path)
            finally:
                shutil.rmtree(staged, ignore_errors=True)

    def _require_latest(self) -> None:
        """A change may push aside what another process has inferred, but mere inferences may not."""
        present = Seal.of_folder(self._path)
        if present.revision != self._seal.revision or (present != self._seal and not self._is_changed):
            raise self._overtaken()

    @classmethod
    def _after_fork(cls) -> None:
        """Leave the parent's copies alone. Each is taken anew when it is next used."""
        for copy in cls._all:
            # Even to close a store would write to the parent's files, so it is never freed.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(copy._quads))
            copy._quads, copy._mutex, copy._in_transaction, copy._is_changed = None, threading.RLock(), False, False
            copy.edition += 1


os.register_at_fork(after_in_child=WorkingCopy._after_fork)
