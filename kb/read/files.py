"""A file's bytes and text."""

import gzip
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from likewise.kb import limits
from likewise.kb.errors import LikewiseError, suggestion


@dataclass(frozen=True, slots=True)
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
        try:
            text = self.data.decode(encoding).removeprefix("\ufeff") if encoding else self._guessed_text()
        except (LookupError, UnicodeError) as error:
            raise LikewiseError(f"It cannot be read as {encoding} ({error}). Give another --encoding.") from None
        # Fixed-width exports pad text with NULs; only other files have these control characters too.
        if "\0" in text and re.search(r"[\x01-\x08\x0e-\x19]|(\0[^\0]){8}|\A\0*\Z", text[:100_000]):
            raise LikewiseError("It is binary, not text. Export it as CSV, or name its encoding with --encoding.")
        return text.replace("\0", "")

    def _guessed_text(self) -> str:
        with suppress(UnicodeError):
            return self.data.decode("utf-8-sig")
        from bs4.dammit import UnicodeDammit

        return UnicodeDammit(self.data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
