"""What a folder holds, and the marker that says which format it has."""

import json
import os
from pathlib import Path

from likewise.kb.errors import LikewiseError

# Format 1 is format 2 with one library, no shared graph and no checksums.
FORMAT = 2
MARKER, DRAFT_MARKER = "likewise.json", ".likewise.json"
STORE, NEXT_STORE = "store", "store.next"
WRITE_LOCK = "lock"
WORKSPACE = ".work-"


class DamagedError(LikewiseError):
    """A folder whose files are not as they were written. `faults` has a phrase for each thing that is wrong."""

    def __init__(self, folder: Path, faults: list[str]) -> None:
        super().__init__(folder, faults)
        self.folder, self.faults = folder, faults

    def __str__(self) -> str:
        more = f", and `likewise check` lists {len(self.faults) - 1} more" if self.faults[1:] else ""
        return f"{self.folder} is damaged: {self.faults[0]}{more}. Nothing in it was changed. Restore it from a backup."


def is_knowledge_base(folder: Path) -> bool:
    """Whether a folder is one, or is what remains of one."""
    return (folder / MARKER).is_file() or (folder / STORE / "CURRENT").is_file()


def is_writable(folder: Path) -> bool:
    """Whether a folder may be changed. One that is marked read-only may not, even by root."""
    return os.access(folder, os.W_OK) and bool(folder.stat().st_mode & 0o222)


def store_of(folder: Path) -> Path:
    """Return the directory with the folder's statements. A writer that was killed may not have given it its name."""
    return folder / (NEXT_STORE if (folder / NEXT_STORE).is_dir() and not (folder / STORE).exists() else STORE)


def format_of(folder: Path) -> int:
    try:
        version = json.loads((folder / MARKER).read_bytes())["format"]
        is_newer = version > FORMAT
    except FileNotFoundError:
        raise DamagedError(folder, [f"{MARKER} is missing"]) from None
    except (ValueError, KeyError, TypeError):
        raise DamagedError(folder, [f"{MARKER} cannot be understood"]) from None
    if is_newer:
        raise LikewiseError(f"{folder} has format {version}; this release reads up to {FORMAT}. Upgrade Likewise.")
    return int(version)


def draft_marker(folder: Path) -> Path:
    """Write today's marker under another name, and return that."""
    write_durably(folder / DRAFT_MARKER, json.dumps({"format": FORMAT}).encode() + b"\n")
    return folder / DRAFT_MARKER


def write_durably(path: Path, content: bytes) -> None:
    path.write_bytes(content)
    sync(path)


def sync(path: Path) -> None:
    """Wait until a file, or a directory's list of files, would survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
