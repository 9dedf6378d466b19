"""The directory in which one process keeps its copies of a folder's store."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from likewise.kb.folder.layout import WORKSPACE, is_writable
from likewise.kb.folder.locks import BusyError, locked
from likewise.kb.folder.seal import is_immutable

_IN_USE = "in-use"


class Workspace:
    """A directory that lasts as long as this object. It is within the folder, if that can be written."""

    def __init__(self, folder: Path | None) -> None:
        try:
            within = folder if folder and is_writable(folder) else None
            self.path = Path(tempfile.mkdtemp(prefix=WORKSPACE if within else "likewise-", dir=within)).absolute()
        except OSError:  # A full disk must not keep anyone from reading.
            self.path = Path(tempfile.mkdtemp(prefix="likewise-"))
        held = ExitStack()
        held.enter_context(locked(self.path / _IN_USE))
        self._numbers = count()
        self.remove = weakref.finalize(self, _remove, self.path, held, os.getpid())

    def new_path(self) -> Path:
        return self.path / str(next(self._numbers))

    def copy_of(self, store: Path, names: Iterable[str]) -> Path:
        """Copy some files of a store. Where the file system allows it, the large ones are only linked."""
        (copy := self.new_path()).mkdir()
        for name in names:
            with suppress(OSError):
                if is_immutable(name):
                    os.link(store / name, copy / name)
                    continue
            shutil.copyfile(store / name, copy / name)
        return copy


def _remove(path: Path, held: ExitStack, owner: int) -> None:
    held.close()
    if os.getpid() == owner:
        # A store that some traceback keeps alive may still be merging files. Under another name it can add none.
        with suppress(OSError):
            path = path.rename(path.with_name(f"{path.name}-done"))
        shutil.rmtree(path, ignore_errors=True)


def remove_abandoned(folder: Path) -> None:
    """Remove the workspaces of processes that were killed. No other process may be making one meanwhile."""
    for path in folder.glob(f"{WORKSPACE}*"):
        with suppress(OSError, BusyError), locked(path / _IN_USE, wait=False):
            shutil.rmtree(path, ignore_errors=True)
