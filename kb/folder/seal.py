"""The list of a store's files with their checksums, without which Oxigraph would pass over a lost or shortened one."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import NamedTuple, Self

from likewise.kb.display import counted
from likewise.kb.errors import LikewiseError
from likewise.kb.folder import format_1
from likewise.kb.folder.layout import DamagedError, format_of, store_of, sync, write_durably
from likewise.kb.folder.locks import locked
from likewise.kb.names import digest

SEAL = "checksums.json"
_CHUNK = 2**20
_SMALL = 2**18


class Fingerprint(NamedTuple):
    """A file's size, and its CRC-32 if that is known."""

    size: int
    checksum: int | None

    @classmethod
    def of(cls, path: Path) -> Self:
        checksum = 0
        with path.open("rb", buffering=0) as file:
            while chunk := file.read(_CHUNK):
                checksum = zlib.crc32(chunk, checksum)
            return cls(file.tell(), checksum)


def is_immutable(name: str) -> bool:
    """Whether a store's file is never written again, so that copies of the store can share it."""
    return name.endswith(".sst")


@dataclass(frozen=True, slots=True)
class Seal:
    """The files of one state of a store.

    `revision` is new after each change that a user makes, and stays when only inferred statements are written.
    `beside` are the files that the folder keeps outside the store, which are those of rules.
    `fewest_files` is how many small ones the store had when they were last merged.
    """

    revision: str
    files: Mapping[str, Fingerprint]
    beside: Mapping[str, Fingerprint] = field(default_factory=dict)
    fewest_files: int = 0

    @property
    def small_files(self) -> int:
        """How many are of the size that a small change adds. An import's own files are not worth merging."""
        return sum(each.size < _SMALL for each in self.files.values())

    @property
    def has_checksums(self) -> bool:
        return bool(self.files) and all(each.checksum is not None for each in self.files.values())

    @classmethod
    def of_folder(cls, folder: Path) -> Self:
        """Read a folder's seal. One of format 1 has none, so its files are listed as they are."""
        version, store = format_of(folder), store_of(folder)
        if not store.is_dir():
            raise DamagedError(folder, [f"{store.name}/ is missing"])
        if version == 1 and not (store / SEAL).exists():
            files = {path.name: Fingerprint(path.stat().st_size, None) for path in format_1.files_of(store)}
            return cls(digest(sorted(files.items())), files)
        try:
            said = json.loads((store / SEAL).read_bytes())
            files, beside = ({name: Fingerprint(*of) for name, of in said[key].items()} for key in ("files", "beside"))
            seal = cls(said["revision"], files, beside, int(said.get("fewest_files", 0)))
            if said["checksum"] == seal._checksum and seal._stays_within:
                return seal
        except FileNotFoundError:
            raise DamagedError(folder, [f"{store.name}/{SEAL} is missing"]) from None
        except (ValueError, KeyError, TypeError, AttributeError):
            pass
        raise DamagedError(folder, [f"{store.name}/{SEAL} is corrupt"])

    def put_on(self, store: Path, is_merged: bool = False) -> Self:
        """Seal a later state of the store. A file that both share keeps its checksum, so no damage is sealed in."""
        kept = {name: each for name, each in self.files.items() if is_immutable(name) and each.checksum is not None}
        paths = sorted(store.iterdir())
        files = {path.name: kept.get(path.name) or Fingerprint.of(path) for path in paths}
        seal = replace(self, files=files)
        seal = replace(seal, fewest_files=seal.small_files) if is_merged else seal
        said = {each.name: getattr(seal, each.name) for each in fields(seal)} | {"checksum": seal._checksum}
        write_durably(store / SEAL, json.dumps(said).encode() + b"\n")
        sync(store)
        return seal

    @property
    def _checksum(self) -> int:
        return zlib.crc32(json.dumps([self.revision, self.files, self.beside]).encode())

    @property
    def _stays_within(self) -> bool:
        return all("/" not in name for name in self.files) and all(
            not name.startswith("/") and ".." not in Path(name).parts for name in self.beside
        )


def altered(folder: Path, files: Mapping[str, Fingerprint]) -> dict[str, str]:
    """Return those of a folder's files that differ from their fingerprints, each with what is wrong."""
    faults = {}
    for name, written in files.items():
        if not (folder / name).is_file():
            faults[name] = f"{name} is missing"
        elif (found := Fingerprint.of(folder / name)).size != written.size:
            faults[name] = f"{name} has {counted(found.size, 'byte')}, and should have {written.size:,}"
        elif found != written:
            faults[name] = f"{name} is corrupt"
    return faults


@contextmanager
def held_sound(folder: Path) -> Iterator[Seal]:
    """Keep writers from replacing a folder's store, and give its seal; or refuse it if a file differs from that."""
    # The large files are read before the lock is taken, or else a stream of readers would keep a writer waiting.
    sound: dict[str, Fingerprint] = {}
    with suppress(LikewiseError, OSError):
        if (seal := Seal.of_folder(folder)).has_checksums:
            large = {name: each for name, each in seal.files.items() if is_immutable(name)}
            sound = {name: each for name, each in large.items() if Fingerprint.of(store_of(folder) / name) == each}
    with locked(folder, shared=True):
        seal, store = Seal.of_folder(folder), store_of(folder)
        if seal.has_checksums:
            rest = {f"{store.name}/{name}": each for name, each in seal.files.items() if sound.get(name) != each}
            faults = list(altered(folder, rest).values())
        elif format_1.is_open_elsewhere(store):
            raise LikewiseError(f"{folder} is open in another program. Close it there first.")
        else:
            faults = list(format_1.faults(store))
        if faults:
            raise DamagedError(folder, faults)
        yield seal
