"""Putting a store into a folder, in steps after any of which a kill leaves the folder whole."""

import secrets
import shutil
from pathlib import Path

from likewise.kb.errors import LikewiseError
from likewise.kb.folder import engine, layout
from likewise.kb.folder.layout import DRAFT_MARKER, MARKER, NEXT_STORE, STORE, WORKSPACE, WRITE_LOCK
from likewise.kb.folder.locks import locked
from likewise.kb.folder.seal import Seal
from likewise.kb.folder.workspace import Workspace


def new_revision() -> str:
    return secrets.token_hex(8)


def replace_store(folder: Path, sealed: Path) -> None:
    """Put a sealed store in the place of the folder's own, which is left as an abandoned workspace."""
    store, following = folder / STORE, folder / NEXT_STORE
    layout.store_of(folder).rename(store)
    shutil.rmtree(following, ignore_errors=True)
    shutil.copymode(store, sealed)
    marker = layout.format_of(folder) != layout.FORMAT and layout.draft_marker(folder)
    sealed.rename(following)
    store.rename(folder / f"{WORKSPACE}{secrets.token_hex(8)}")
    following.rename(store)
    if marker:
        marker.replace(folder / MARKER)
    layout.sync(folder)


def create_if_new(folder: Path) -> None:
    """Make an empty knowledge base where there is nothing, or finish one that was only begun."""
    if (folder / MARKER).is_file():
        return
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        names = {path.name for path in folder.iterdir()}
        is_begun = DRAFT_MARKER in names and all(
            name in (DRAFT_MARKER, WRITE_LOCK, STORE) or name.startswith(WORKSPACE) for name in names
        )
        if is_begun or not names:
            _create(folder)
        elif not layout.is_knowledge_base(folder):
            raise LikewiseError(f"{folder} is not a knowledge base, and is not empty. Name a new folder.")


def _create(folder: Path) -> None:
    engine.require_threads(folder)
    marker = layout.draft_marker(folder)
    (folder / WRITE_LOCK).touch()
    if not (folder / STORE).exists():
        workspace = Workspace(folder)
        engine.open_to_write(workspace.new_path()).backup(empty := workspace.new_path())
        Seal(new_revision(), {}).put_on(empty)
        empty.rename(folder / STORE)
        workspace.remove()
    marker.replace(folder / MARKER)
    layout.sync(folder)
