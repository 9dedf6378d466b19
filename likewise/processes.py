"""Child processes that end with this one, however it ends.

A process that is killed cannot clean up, and a child that is busy does not notice. So one small warden process is told
of each child through a pipe, and ends them all when the pipe closes. Linux's own signal for a parent's death would not
do: it also comes when the thread that started the child ends.

The warden is this file, run as a script, so it imports nothing of Likewise.
"""

import atexit
import locale
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

# How long a child has to end by itself, as a toplevel must to restore the terminal.
_GRACE = 0.5


class _Warden:
    """The way to the warden process, which starts with the first child."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._children: set[int] = set()
        self._lock = threading.RLock()

    def watch(self, child: int) -> None:
        with self._lock:
            self._children.add(child)
            if self._process is None or self._process.poll() is not None:
                self.dismiss()
                # In a session of its own, so that what a terminal sends to the whole group passes it by.
                self._process = subprocess.Popen(
                    [sys.executable, "-I", "-S", __file__],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
            self._tell()

    def release(self, child: int) -> None:
        with self._lock:
            self._children.discard(child)
            self._tell()

    def _tell(self) -> None:
        if self._process and self._process.stdin:
            with suppress(BrokenPipeError):
                self._process.stdin.write(" ".join(map(str, self._children)).encode() + b"\n")

    def dismiss(self) -> None:
        with self._lock:
            if self._process and self._process.stdin:
                self._process.stdin.close()
                self._process.wait()
            self._process = None

    def forget(self) -> None:
        """A forked child must not hold the pipe open, nor answer for its parent's children."""
        if self._process and self._process.stdin:
            self._process.stdin.close()
            self._process.poll()
        self._process, self._children, self._lock = None, set(), threading.RLock()


_WARDEN = _Warden()
atexit.register(_WARDEN.dismiss)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_WARDEN.forget)

watch, release = _WARDEN.watch, _WARDEN.release


class Child(subprocess.Popen[bytes]):
    """A program that ends with this process, and can open files of any name. Linux holds it to `memory` bytes."""

    def __init__(self, command: Sequence[Any], memory: int | None = None, **streams: Any) -> None:
        super().__init__(command, env=_environment(), **streams)
        watch(self.pid)
        if memory and sys.platform == "linux":
            _limit_memory(self.pid, memory)

    def poll(self) -> int | None:
        if (status := super().poll()) is not None:
            release(self.pid)  # Its id may now go to another process.
        return status

    def wait(self, timeout: float | None = None) -> int:
        status = super().wait(timeout)
        release(self.pid)
        return status


def _environment() -> dict[str, str] | None:
    """In the C locale Python takes file names for UTF-8, but Prolog and Java take them for ASCII."""
    if locale.getencoding().upper() not in ("ANSI_X3.4-1968", "US-ASCII", "ASCII"):
        return None
    return os.environ | {"LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"}


def _limit_memory(child: int, size: int) -> None:
    import resource

    with suppress(ProcessLookupError):
        # A program that aborts at the limit must not leave all its memory on the disk.
        for kind, most in ((resource.RLIMIT_DATA, size), (resource.RLIMIT_CORE, 0)):
            present, ceiling = resource.getrlimit(kind)
            if present == resource.RLIM_INFINITY or present > most:
                resource.prlimit(child, kind, (most, ceiling))


def _signalled(children: list[int], number: int) -> list[int]:
    """Send a signal, and return the children that were still there."""
    reached = []
    for child in children:
        with suppress(OSError):
            os.kill(child, number)
            reached.append(child)
    return reached


def _keep_watch() -> None:
    """Read lines that each list all the children, and end those of the last."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    children: list[int] = []
    for line in sys.stdin.buffer:
        children = list(map(int, line.split())) if line.endswith(b"\n") else children
    children, deadline = _signalled(children, signal.SIGTERM), time.monotonic() + _GRACE
    while (children := _signalled(children, 0)) and time.monotonic() < deadline:
        time.sleep(0.01)
    _signalled(children, signal.SIGKILL)


if __name__ == "__main__":
    _keep_watch()
