"""The files that visitors have opened. Each is its owner's alone, and lasts no longer than the server."""

import secrets
import shutil
import tempfile
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.read.examples import EXAMPLES
from likewise.kb.read.options import ReadOptions
from likewise.web.refusals import ClosedFileError, OverloadedError
from likewise.web.sources import Reading

FILES_EACH, BYTES_IN_ALL, HOURS_UNUSED = 5, 2 * 2**30, 24
_READINGS_EACH, _LONGEST_NAME = 100, 200


@dataclass
class _Upload:
    """One file, with each way in which its owner has had it read, the latest last."""

    readings: list[Reading]
    folder: Path | None = None
    size: int = 0
    is_listed: bool = True
    used: float = field(default_factory=time.monotonic)


class Uploads:
    """Every visitor's open files, whose copies lie in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._of = folder, dict[str, list[_Upload]]()

    def listed(self, visitor: str) -> tuple[Reading, ...]:
        """Return the latest reading of each file, the latest file last."""
        return tuple(each.readings[-1] for each in self._of.get(visitor, ()) if each.is_listed)

    def reading(self, visitor: str, key: str) -> Reading:
        for upload in self._of.get(visitor, ()):
            for reading in (each for each in upload.readings if each.key == key):
                upload.used = time.monotonic()
                return reading
        raise ClosedFileError(
            "This address is about a file that is not open in this browser. A file is private to the browser that "
            f"opened it, and is closed after {HOURS_UNUSED} hours without use or when the server stops. Open it again."
        )

    def add_file(self, visitor: str, name: str, content: bytes, options: ReadOptions) -> Reading:
        """Keep a copy under the last part of its name, which tells its format and names its library."""
        self._close_unused()
        if len(content) + sum(each.size for own in self._of.values() for each in own) > BYTES_IN_ALL:
            raise OverloadedError("The server holds as many open files as it has room for. Close one, or try later.")
        name = file_name(name)
        (file := Path(tempfile.mkdtemp(dir=self._folder), name)).write_bytes(content)
        return self._add(visitor, _Upload([_keyed(Reading(str(file), options))], file.parent, len(content)))

    def add_example(self, visitor: str, name: str) -> Reading:
        if name not in EXAMPLES:
            raise unknown_name("example", name, EXAMPLES)
        self._close_unused()
        return self.reread(visitor, Reading(f"example:{name}"), ReadOptions())

    def reread(self, visitor: str, reading: Reading, options: ReadOptions) -> Reading:
        """Return a file as read with other options. Its earlier readings stay, so that Back leads to them."""
        other = _keyed(replace(reading, options=options))
        if (upload := self._holding(visitor, reading)) is None:
            return self._add(visitor, _Upload([other]))
        self._of[visitor].remove(upload)
        return self._add(visitor, replace(upload, readings=[*upload.readings[-_READINGS_EACH:], other], is_listed=True))

    def unlist(self, visitor: str, reading: Reading) -> None:
        """Stop offering a file that is now in a library. Its addresses still work."""
        if upload := self._holding(visitor, reading):
            upload.is_listed = False

    def close(self, visitor: str, reading: Reading) -> None:
        if upload := self._holding(visitor, reading):
            self._close(visitor, upload)

    def _holding(self, visitor: str, reading: Reading) -> _Upload | None:
        return next((each for each in self._of.get(visitor, ()) if each.readings[0].path == reading.path), None)

    def _add(self, visitor: str, upload: _Upload) -> Reading:
        (own := self._of.setdefault(visitor, [])).append(upload)
        if len(own) > FILES_EACH:
            self._close(visitor, min(own[:-1], key=lambda each: (each.is_listed, each.used)))
        return upload.readings[-1]

    def _close_unused(self) -> None:
        limit = time.monotonic() - 3600 * HOURS_UNUSED
        for visitor, upload in [(visitor, each) for visitor, own in self._of.items() for each in own]:
            if upload.used < limit:
                self._close(visitor, upload)

    def _close(self, visitor: str, upload: _Upload) -> None:
        self._of[visitor].remove(upload)
        if not self._of[visitor]:
            del self._of[visitor]
        if upload.folder:
            shutil.rmtree(upload.folder)


def _keyed(reading: Reading) -> Reading:
    return replace(reading, key=secrets.token_hex(4))


def file_name(name: str) -> str:
    """Return the last part of what a client calls a file, as a name that cannot lead out of a folder."""
    name = "".join(filter(str.isprintable, name.replace("\\", "/").rpartition("/")[2])).strip().lstrip(".")
    if not 0 < len(name.encode()) <= _LONGEST_NAME:
        raise LikewiseError(f"Give the file a name, such as sales.csv, of at most {_LONGEST_NAME} letters.")
    return name
