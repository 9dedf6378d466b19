"""What can be known of the soundness of a store of format 1, which has no checksums of its files.

RocksDB, on which Oxigraph stands, notices a lost table and a corrupt block. It takes a missing CURRENT for a new store,
and a shortened MANIFEST or a missing log for an earlier state.
"""

import fcntl
import re
import struct
from collections.abc import Iterator
from pathlib import Path

_OF_THE_STORE = re.compile(r"CURRENT|IDENTITY|(MANIFEST|OPTIONS)-\d+|\d+\.(sst|log)")
# A MANIFEST is blocks of records. Each record has a checksum, a length and a kind, and may go on in the next block.
_BLOCK, _HEADER = 2**15, struct.Struct("<IHB")
_WHOLE, _FIRST, _LAST = 1, 2, 4
_LOG_NUMBER = b"\x02"


def files_of(store: Path) -> list[Path]:
    return [path for path in store.iterdir() if _OF_THE_STORE.fullmatch(path.name)]


def is_open_elsewhere(store: Path) -> bool:
    """Whether an earlier release, which works on the store in place, has it open."""
    try:
        with (store / "LOCK").open("rb") as lock:
            fcntl.lockf(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def faults(store: Path) -> Iterator[str]:
    if not (store / "CURRENT").is_file():
        yield f"{store.name}/CURRENT is missing"
    elif not (named := re.fullmatch(rb"(MANIFEST-\d+)\n", (store / "CURRENT").read_bytes())):
        yield f"{store.name}/CURRENT is corrupt"
    elif not (manifest := store / named[1].decode()).is_file():
        yield f"{store.name}/{manifest.name} is missing"
    elif (number := _latest_log(manifest.read_bytes())) is None:
        yield f"{store.name}/{manifest.name} is cut short or corrupt"
    elif number and not (store / f"{number:06}.log").is_file():
        yield f"{store.name}/{number:06}.log is missing, or {manifest.name} is cut short"


def _latest_log(manifest: bytes) -> int | None:
    """Return the number of the latest log that a MANIFEST names, or None if it does not end with a whole record."""
    at, latest, kind = 0, 0, None
    while at + _HEADER.size <= len(manifest):
        _, length, kind = _HEADER.unpack_from(manifest, at)
        at += _HEADER.size
        if kind in (_WHOLE, _FIRST) and manifest.startswith(_LOG_NUMBER, at):
            latest = max(latest, _varint(manifest[at + 1 : at + length]))
        at += length
        if at < len(manifest) and (padding := -at % _BLOCK) < _HEADER.size:
            at += padding
    return latest if at == len(manifest) and kind in (_WHOLE, _LAST) else None


def _varint(content: bytes) -> int:
    """Read the number with which some bytes begin, seven bits to a byte, or 0 if they hold only part of it."""
    number = 0
    for place, byte in enumerate(content[:10]):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return number
    return 0
