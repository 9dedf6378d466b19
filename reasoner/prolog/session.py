"""Sessions with a Prolog process that asks Python for each fact, and so holds no copy of the store.

A session has a process to itself. So whatever answers its questions may use the ordinary worker, or open another.
"""

import atexit
import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Any

from likewise.kb.errors import LikewiseError
from likewise.processes import Child
from likewise.reasoner.prolog.bridge import MEMORY, OverdueError, not_installed, require_memory_sufficed
from likewise.reasoner.prolog.terms import Term, encode

Oracle = Callable[..., Any]

_PROGRAM = Path(__file__).with_name("knowledge") / "session.pl"
_KEPT_IDLE = 2
# Python's work, such as learning a model, is finite. Only this much of each reply counts towards a deadline.
_MOST_CHARGED = 0.001


class _Process:
    """A swipl process, with the pipes to it. A `toplevel` also has this program's input and output."""

    def __init__(self, toplevel: bool = False) -> None:
        if (swipl := shutil.which("swipl")) is None:
            raise not_installed()
        (theirs_in, ours_out), (ours_in, theirs_out) = os.pipe(), os.pipe()
        options = [] if toplevel else ["-f", "none", "--no-packs", "-t", "halt"]
        streams = None if toplevel else subprocess.DEVNULL
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = Child(
            [swipl, "-q", *options, "-g", "session:serve", _PROGRAM, "--", str(theirs_in), str(theirs_out)],
            memory=None if toplevel else MEMORY,
            stdin=streams,
            stdout=streams,
            stderr=None if toplevel else self.log,
            pass_fds=(theirs_in, theirs_out),
        )
        os.close(theirs_in)
        os.close(theirs_out)
        self._out, self._in = os.fdopen(ours_out, "wb"), os.fdopen(ours_in, "rb")

    def send(self, term: Term) -> None:
        with suppress(BrokenPipeError):  # Reading is what finds that it has ended.
            self._out.write(encode(term).encode("ascii") + b".\n")
            self._out.flush()

    def outcome(self, oracle: Oracle, seconds: float | None) -> dict[str, Any] | None:
        """Answer its questions until it gives a result, or ends."""
        while True:
            started, waiting = monotonic(), select.poll()
            waiting.register(self._in)
            if seconds is not None and (seconds <= 0 or not waiting.poll(1000 * seconds)):
                raise OverdueError
            if not (line := self._in.readline()).endswith(b"\n"):
                return None
            message: dict[str, Any] = json.loads(line)
            if "ask" not in message:
                return message
            asked, question = monotonic(), message["ask"]
            try:
                self.send(Term("reply", oracle(*[question] if isinstance(question, str) else question)))
            except LikewiseError as error:
                self.send(Term("refused", str(error)))
            if seconds is not None:
                seconds -= asked - started + min(_MOST_CHARGED, monotonic() - asked)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        with suppress(BrokenPipeError):
            self._out.close()
        self._in.close()
        self.log.close()


class Session:
    """One process, and the `oracle` that answers its questions: it is called with a question's name and arguments."""

    def __init__(self, process: _Process, oracle: Oracle) -> None:
        self._process, self._oracle = process, oracle

    def ask(self, request: Term, seconds: float | None = None) -> dict[str, Any]:
        """Return the reply, which has a `result` unless the user's rules or goal went wrong."""
        self._process.send(request)
        if (reply := self._process.outcome(self._oracle, seconds)) is None:
            require_memory_sufficed(self._process.log)
            raise LikewiseError("Prolog stopped before it could answer. Try again; it will be restarted.")
        if "refused" in reply:
            raise LikewiseError(reply["refused"])
        if "fault" in reply:
            raise RuntimeError(f"Prolog raised {reply['fault']}")
        return reply

    def converse(self) -> int:
        """Hand a toplevel's process to the user, and return its exit status."""
        self._process.send(Term("toplevel"))
        # Ctrl-C is meant for the toplevel.
        earlier = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            self._process.outcome(self._oracle, None)
            return self._process.process.wait()
        finally:
            signal.signal(signal.SIGINT, earlier)


class _Pool:
    """The processes that are between sessions."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """A forked child must not share its parent's."""
        self._idle, self._lock = list[_Process](), threading.Lock()

    def take(self) -> _Process:
        with self._lock:
            while self._idle:
                if (each := self._idle.pop()).process.poll() is None:
                    return each
                each.stop()
        return _Process()

    def keep(self, process: _Process) -> None:
        with self._lock:
            if len(self._idle) < _KEPT_IDLE:
                return self._idle.append(process)
        return process.stop()

    def stop(self) -> None:
        while self._idle:
            self._idle.pop().stop()


_POOL = _Pool()
atexit.register(_POOL.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_POOL.forget)


@contextmanager
def session(oracle: Oracle, toplevel: bool = False) -> Iterator[Session]:
    """Open a session. One that ends in an error takes its process along, whatever state that is in."""
    process, reusable = _Process(toplevel=True) if toplevel else _POOL.take(), False
    try:
        yield (opened := Session(process, oracle))
        reusable = not toplevel and "result" in opened.ask(Term("forget"))
    finally:
        _POOL.keep(process) if reusable else process.stop()
