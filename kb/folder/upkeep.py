"""Checking a folder and backing it up. Neither changes it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from likewise.kb.errors import LikewiseError
from likewise.kb.folder import engine, layout
from likewise.kb.folder.layout import DamagedError
from likewise.kb.folder.seal import SEAL, altered, held_sound
from likewise.kb.folder.workspace import Workspace

_CACHE = "cache"
_NOT_COPIED = (_CACHE, layout.STORE, layout.NEXT_STORE, layout.WRITE_LOCK, layout.DRAFT_MARKER)


def check(folder: str | os.PathLike[str]) -> list[str]:
    """Read every file and statement of a knowledge base, and return a list of what is damaged."""
    path = _knowledge_base(folder)
    try:
        with _failing_as(f"{path} cannot be checked"):
            workspace = Workspace(None)
            try:
                with held_sound(path) as seal:
                    copy = workspace.copy_of(layout.store_of(path), seal.files)
                    faults = list(altered(path, seal.beside).values())
                engine.read_through(engine.open_to_read(copy, path), path, every_index=not seal.has_checksums)
            finally:
                workspace.remove()
    except DamagedError as error:
        return error.faults
    return faults


def backup(folder: str | os.PathLike[str], destination: str | os.PathLike[str]) -> None:
    """Copy one whole state of a knowledge base to a new folder, even while others use it. Caches are left out.

    The copy is a knowledge base that shares no file with the first. To restore it, back it up to the old name.
    """
    path, target = _knowledge_base(folder), Path(destination).resolve()
    with _failing_as(f"{path} cannot be backed up to {destination}"):
        if target.is_relative_to(path.resolve()):
            raise LikewiseError(f"{destination} is within {path}. Name a folder elsewhere.")
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise LikewiseError(f"{destination} exists already, and a backup replaces nothing. Name a new folder.")
        with tempfile.TemporaryDirectory(prefix=f".{target.name[:40]}-", dir=target.parent) as beside:
            _copy(path, draft := Path(beside, "copy"))
            if faults := check(draft):
                raise DamagedError(path, faults)
            for each in (*draft.rglob("*"), draft):
                layout.sync(each)
            draft.rename(target)
        layout.sync(target.parent)


def _copy(folder: Path, copy: Path) -> None:
    """Copy a folder. It stays as private as it was, but is no longer read-only."""
    copy.mkdir(folder.stat().st_mode & 0o777 | 0o700)
    (copy / layout.STORE).mkdir()
    with held_sound(folder) as seal:
        store = layout.store_of(folder)
        workspace = Workspace(folder)
        held = workspace.copy_of(store, [*seal.files, *[SEAL] * seal.has_checksums])
        for path in folder.iterdir():
            if path.name not in _NOT_COPIED and not path.name.startswith(layout.WORKSPACE):
                _copy_tree(path, copy / path.name)
    # The large files are copied once writers are free again.
    try:
        _copy_tree(held, copy / layout.STORE)
    finally:
        workspace.remove()


def _copy_tree(source: Path, target: Path) -> None:
    if source.is_dir():
        target.mkdir(exist_ok=True)
        for each in source.iterdir():
            _copy_tree(each, target / each.name)
    else:
        shutil.copyfile(source, target)


def _knowledge_base(folder: str | os.PathLike[str]) -> Path:
    with _failing_as(f"{folder} cannot be read"):
        if not layout.is_knowledge_base(Path(folder)):
            raise LikewiseError(f"{folder} is not a knowledge base. Name a folder that `likewise import` has made.")
    return Path(folder)


@contextmanager
def _failing_as(failure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LikewiseError(f"{failure}: {error}") from None
