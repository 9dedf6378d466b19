"""Calling Prolog. It runs in one worker process, so a crash or runaway goal cannot take Python along."""

import atexit
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, Any, cast

from likewise.kb.errors import LikewiseError
from likewise.processes import Child
from likewise.reasoner.prolog.terms import Term, encode

DEADLINE = 60.0
MEMORY = 2 * 2**30
_INSTALL = "brew install swi-prolog" if sys.platform == "darwin" else "sudo apt-get install swi-prolog-nox"


class OverdueError(LikewiseError):
    """Prolog was stopped at its deadline."""


class ExhaustedError(LikewiseError):
    """Prolog ended at its limit on memory. `deed` completes a sentence about what it was running."""

    deed = f"needed more than {MEMORY >> 30} GB of memory, which is the limit"


def require_memory_sufficed(log: IO[bytes]) -> None:
    """Raise if the log of a Prolog process that has ended says that it ran out of memory."""
    log.seek(0)
    if re.search(rb"allocate memory|allocation failed|MemoryError|[Oo]ut of memory", log.read(2**20)):
        raise ExhaustedError(f"Prolog {ExhaustedError.deed}. Ask for less.")


def not_installed() -> LikewiseError:
    return LikewiseError(f"SWI-Prolog is not installed, or swipl is not on the PATH. Run: {_INSTALL}")


class _Engine:
    """The worker process, with the pipes to it."""

    def __init__(self) -> None:
        if not (shutil.which("swipl") or os.environ.get("LIBSWIPL_PATH")):
            raise not_installed()
        self.owner, self.ready, self.overdue = os.getpid(), False, False
        self.log: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))]
        self.process = Child(command, MEMORY, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log)
        self.requests, self.replies = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)

    def exchange(self, request: str, seconds: float) -> bytes:
        """Return the reply, or nothing if the worker died or was stopped."""
        if not self.ready and not self.replies.readline():
            self.log.seek(0)
            cause = (self.log.read().decode(errors="replace").strip().splitlines() or ["It gave no reason."])[-1]
            raise LikewiseError(f"SWI-Prolog did not start ({cause}). Version 9 or later is needed. Run: {_INSTALL}")
        self.ready = True
        timer = threading.Timer(seconds, self._interrupt)
        timer.start()
        try:
            self.requests.write(request.encode("ascii") + b"\n")
            self.requests.flush()
            reply: bytes = self.replies.readline()
        except BrokenPipeError:
            return b""
        finally:
            timer.cancel()
        if reply.endswith(b"\n"):
            return reply
        require_memory_sufficed(self.log)
        return b""

    def _interrupt(self) -> None:
        self.overdue = True
        self.process.kill()

    def stop(self) -> None:
        if self.owner == os.getpid():
            self.process.kill()
            self.process.communicate()
            self.log.close()


class Prolog:
    """The way to SWI-Prolog. Requests carry their facts and assert nothing, so knowledge bases can share it."""

    def __init__(self) -> None:
        self._worker: _Engine | None = None
        self._lock = threading.RLock()

    def start(self) -> _Engine:
        """Launch the worker if need be, without waiting for it, so that it loads while Python works."""
        with self._lock:
            if self._worker and self._worker.process.poll() is not None and self._worker.ready:
                self.stop()
            self._worker = self._worker or _Engine()
            return self._worker

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None

    def forget(self) -> None:
        """A forked child must not share its parent's worker."""
        self._worker, self._lock = None, threading.RLock()

    def ask(self, request: Term, seconds: float = DEADLINE) -> Any:
        with self._lock:
            # A request changes nothing, so one that a dying worker took with it can be sent again.
            for _ in range(2):
                worker, reply = self.start(), b""
                try:
                    reply = worker.exchange(encode(request), seconds)
                finally:
                    if not reply or worker.overdue:
                        self.stop()
                if reply or worker.overdue:
                    break
        if not reply and worker.overdue:
            raise OverdueError(f"Matching took more than {seconds:g} s, which is the limit. Use smaller cases.")
        if not reply:
            raise LikewiseError("Prolog stopped before it could answer. Try again; it will be restarted.")
        answer = json.loads(reply, object_hook=_decoded)
        if "refused" in answer:
            raise LikewiseError(answer["refused"])
        if "fault" in answer:
            raise RuntimeError(f"Prolog raised {answer['fault']}")
        return answer["result"]


def _decoded(fields: dict[str, Any]) -> Any:
    return Term(fields["functor"], *fields["arguments"]) if "functor" in fields else fields


PROLOG = Prolog()
atexit.register(PROLOG.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=PROLOG.forget)
