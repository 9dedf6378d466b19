"""A file in a folder's cache, which may be lost or damaged at any time."""

import os
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import time
from typing import TypeVar
from uuid import uuid4

from likewise.kb.folder.layout import is_writable

Content = TypeVar("Content")
# A function that gives a part of a file, by its name.
Parts = Callable[[str], bytes]

# Raise this when a cached file's layout changes, or the same statements come to give other columns.
_EDITION = 9
_SECONDS_UNTIL_ABANDONED = 3600


@dataclass(frozen=True, slots=True)
class CacheFile:
    """Named parts in a zip archive, whose checksums show any damage. They are of use only in one `state`."""

    path: Path
    state: str

    @property
    def _key(self) -> bytes:
        return f"{_EDITION} {self.state}".encode()

    def read(self, content_of: Callable[[Parts], Content]) -> Content | None:
        """Return what the parts hold, or None if the file is missing, damaged or of another state."""
        try:
            with zipfile.ZipFile(self.path) as archive:
                is_plain = all(part.compress_type == zipfile.ZIP_STORED for part in archive.infolist())
                return content_of(archive.read) if is_plain and archive.read("key") == self._key else None
        except MemoryError:
            raise
        except Exception:  # A damaged archive can fail in a dozen ways, and the store has the truth.
            return None

    def write(self, parts: Iterable[tuple[str, bytes | str]]) -> None:
        """Replace the file whole. Where it cannot be written, the next reader only takes longer."""
        draft = self.path.with_name(f".{uuid4().hex}.draft")
        try:
            if not is_writable(self.path.parent.parent):
                return
            self.path.parent.mkdir(exist_ok=True)
            self._remove_abandoned_drafts()
            with zipfile.ZipFile(draft, "x") as archive:
                archive.writestr("key", self._key)
                for name, content in parts:
                    archive.writestr(name, content)
            os.replace(draft, self.path)
        except OSError:
            self.discard()
        finally:
            with suppress(OSError):
                draft.unlink()

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()

    def _remove_abandoned_drafts(self) -> None:
        for draft in self.path.parent.glob(".*.draft"):
            with suppress(OSError):
                if draft.stat().st_mtime < time() - _SECONDS_UNTIL_ABANDONED:
                    draft.unlink()
