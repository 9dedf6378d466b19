"""A file's bytes and text."""

import gzip
import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from likewise.kb import limits, rdfxml
from likewise.kb.cautions import IF_GARBLED
from likewise.kb.errors import LikewiseError, suggestion

_BYTES_JUDGED, _ASCII = 2**16, bytes(range(128))
_UNREMARKABLE = ("utf-8", "utf-16le", "utf-16be", "windows-1252")


@dataclass(frozen=True)
class File:
    """The content of a file, unpacked, and the suffix that tells its format."""

    data: bytes
    suffix: str

    @classmethod
    def at(cls, path: Path) -> Self:
        packed = path.suffix.lower() == ".gz"
        try:
            if packed:
                with gzip.open(path) as stream:  # Measure it first, holding none of it.
                    while stream.read(2**20):
                        limits.require_within(stream.tell(), limits.BYTES, "bytes when unpacked")
            limits.require_within(path.stat().st_size, limits.BYTES, "bytes")
            data = gzip.decompress(path.read_bytes()) if packed else path.read_bytes()
        except FileNotFoundError:
            beside = [file.name for file in path.parent.glob("*.*")]
            raise LikewiseError(f"There is no such file.{suggestion(path.name, beside)}") from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise LikewiseError("It is not a whole gzip file. Pack or download it again.") from None
        except IsADirectoryError:
            raise LikewiseError(
                "It is a folder. Name a file; to load a knowledge base's cases, export them first."
            ) from None
        except OSError as error:
            raise LikewiseError(f"It cannot be read: {error.strerror}.") from None
        if not data.strip():
            raise LikewiseError("It is empty. Name a file that holds cases.")
        return cls(data, (path.with_suffix("") if packed else path).suffix.lower())

    def text(self, encoding: str | None) -> str:
        """Return it as text, in the `encoding` that a user states, or else in its own."""
        if self.suffix in rdfxml.SUFFIXES:
            return rdfxml.text_of(self.data, encoding)
        try:
            text = self.data.decode(encoding).removeprefix("\ufeff") if encoding else self._decoded[0]
        except (LookupError, UnicodeError) as error:
            if encoding:
                raise LikewiseError(f"It cannot be read as {encoding} ({error}). Give another --encoding.") from None
            raise _not_text() from None
        # Fixed-width exports pad text with NULs; only other files have these control characters too.
        if "\0" in text and re.search(r"[\x01-\x08\x0e-\x19]|(\0[^\0]){8}|\A\0*\Z", text[:100_000]):
            raise _not_text()
        return text.replace("\0", "")

    def notes(self, encoding: str | None) -> list[str]:
        """Return a note if its encoding is one that a few letters may have suggested by chance."""
        if encoding or (found := self._decoded[1]) in _UNREMARKABLE:
            return []
        return [f"It was read as {found} text.{IF_GARBLED}"]

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        """Its text and the name of its encoding, as a browser would find them."""
        import webencodings
        from chardetng_py import EncodingDetector

        (detector := EncodingDetector()).feed(_sample(self.data), last=False)
        # A table has few letters to judge by. Unless it is told to expect Western text, it takes £ for a Polish letter.
        label = detector.guess(tld=b"uk", allow_utf8=True).replace("cp874", "windows-874")
        text, encoding = webencodings.decode(self.data, label, errors="strict")
        return text, encoding.name


def _sample(data: bytes) -> bytes:
    """Return some cells that are not ASCII, each sort once: a £ in every row would add up to evidence of Japanese."""
    start = max(0, int(np.argmax(np.frombuffer(data or b" ", np.uint8) > 127)) - 100)
    cells = re.split(rb"[,;\t\r\n]", data[start : start + _BYTES_JUDGED])
    # The last may be cut short.
    sorts = {cell.translate(None, _ASCII): cell for cell in cells[:-1] if not cell.isascii()}
    return b"\n".join([*sorts.values(), cells[-1]])


def _not_text() -> LikewiseError:
    return LikewiseError(
        "It is binary, or text in an encoding that cannot be told. Export it as CSV, or give --encoding."
    )
