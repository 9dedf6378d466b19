"""Locks between processes. The system lets go of one when its process ends, however that happens."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from likewise.kb.errors import LikewiseError

PATIENCE_SECONDS = 60.0
_PAUSE_SECONDS = 0.005


class BusyError(LikewiseError):
    """Another process holds a lock, and has not let go of it in time."""


@contextmanager
def locked(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[None]:
    """Hold a lock on a directory, or on a file that is made if need be."""
    is_directory, process = path.is_dir(), os.getpid()
    descriptor = os.open(path, os.O_RDONLY if is_directory else os.O_RDWR | os.O_CREAT, 0o666)
    deadline = time.monotonic() + PATIENCE_SECONDS * wait
    try:
        while not _taken(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX):
            if time.monotonic() >= deadline:
                raise BusyError(
                    f"{path if is_directory else path.parent} is being changed by another program, which has not "
                    f"finished in {PATIENCE_SECONDS:g} s. Nothing was changed. Try again when it has."
                )
            time.sleep(_PAUSE_SECONDS)
        yield
    finally:
        # A forked child shares the lock, so closing would not free it; and the child must not free it for its parent.
        if os.getpid() == process:
            fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


def _taken(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
