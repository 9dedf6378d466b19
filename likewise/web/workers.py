"""The processes that do the server's work, each one job at a time.

A thread cannot be stopped, and slows all the others while it computes. A process can be killed, and shares nothing. So
the server itself only routes requests, and always keeps a worker free for the next.
"""

import asyncio
import multiprocessing
import signal
import time
import traceback
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from likewise import processes
from likewise.kb.errors import LikewiseError
from likewise.web.refusals import OverloadedError, kind_of

Result = TypeVar("Result")
Job = Callable[["Line"], Result]
Listener = Callable[[int, int], None]

LONGEST_JOB = 3600.0
# So many workers are kept however little is asked. Others end when they have been idle for so many seconds.
_KEPT, _LONGEST_IDLE = 2, 300
_GRACE = 1.0
# The program imports these only when it needs them, and each worker would do so by itself.
_LOADED_LATE = ("numba", "pint", "scipy.linalg", "scipy.optimize", "scipy.special", "scipy.stats")

_CONTEXT = multiprocessing.get_context("forkserver")


def start_loading() -> None:
    """Start the process that workers are forked from. It imports the program once for all, beside the server."""
    _CONTEXT.set_forkserver_preload(["likewise.web.app", *_LOADED_LATE])
    forkserver.ensure_running()


@dataclass(frozen=True)
class Line:
    """A job's line to the server that waits for it."""

    _connection: Connection

    @contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        """Have the worker killed if the block takes longer than this."""
        self._connection.send(("limit", seconds))
        try:
            yield
        finally:
            self._connection.send(("limit", LONGEST_JOB))

    def progress(self, steps: Iterable[Any], total: int) -> Iterator[Any]:
        self._connection.send(("progress", (0, total)))
        for done, step in enumerate(steps, 1):
            self._connection.send(("progress", (done, total)))
            yield step


def _work(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and it is for the server to end them.
    with suppress(EOFError, ConnectionError):
        while True:
            job = connection.recv()
            try:
                connection.send(("result", job(Line(connection))))
            except LikewiseError as error:
                connection.send(("error", kind_of(error)(str(error))))
            except Exception:  # The worker is still sound, and the server's log should have the cause.
                connection.send(("error", RuntimeError(traceback.format_exc())))


class _Worker:
    """One process. Its methods block, so they run in threads."""

    def __init__(self) -> None:
        self._connection, theirs = _CONTEXT.Pipe()
        self._process = _CONTEXT.Process(target=_work, args=(theirs,), daemon=True)
        self._process.start()
        processes.watch(cast(int, self._process.pid))
        theirs.close()
        self.visitor, self.idle_since = "", time.monotonic()

    @property
    def is_alive(self) -> bool:
        """Of an idle worker: whether it still listens. It sends nothing unasked, so anything to read is its end."""
        return not self._connection.poll()

    def do(self, job: Job[Any], listener: Listener | None = None) -> tuple[str, Any]:
        """Return the kind and content of the job's last message. After an exception, the worker must be stopped."""
        seconds = LONGEST_JOB
        try:
            self._connection.send(job)
            while self._connection.poll(seconds):
                kind, content = self._connection.recv()
                if kind == "limit":
                    seconds = content
                elif kind != "progress":
                    return kind, content
                elif listener:
                    listener(*content)
        except (EOFError, OSError):
            raise OverloadedError("The process that was working on it ended before it answered. Try again.") from None
        raise OverloadedError(f"It ran for more than {seconds:g} s, and was stopped.")

    def kill(self) -> None:
        self._process.kill()
        processes.release(cast(int, self._process.pid))

    def dismiss(self) -> None:
        """Let an idle worker tidy up, and end it."""
        self._connection.close()
        self._process.join(_GRACE)
        self.kill()


class Workers:
    """At most so many workers, of which one visitor may keep no more than half busy. Each first does `preparation`."""

    def __init__(self, most: int, preparation: Job[None]) -> None:
        self._most, self._preparation = most, preparation
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._is_starting = self._is_closed = False
        self._freed, self._threads = asyncio.Condition(), ThreadPoolExecutor(2 * most + 1)
        self._shares = WeakValueDictionary[str, asyncio.Semaphore]()
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def half(self) -> int:
        return max(1, self._most // 2)

    async def run(self, job: Job[Result], visitor: str, listener: Listener | None = None) -> Result:
        """Do a job in a worker. To cancel this kills the worker."""
        async with self._shares.setdefault(visitor, asyncio.Semaphore(self.half)):
            worker = await self._take(visitor)
            try:
                kind, content = await self._in_thread(worker.do, job, listener)
            except BaseException:
                worker.kill()
                self._busy.discard(worker)
                self.replenish()
                raise
            await self._free(worker)
        if kind == "error":
            raise content
        return cast(Result, content)

    async def _take(self, visitor: str) -> _Worker:
        """Wait for an idle worker: if there is a choice, one that has the models of the visitor's last question."""
        async with self._freed:
            while True:
                for dead in [each for each in self._idle if not each.is_alive]:
                    self._idle.remove(dead)
                    dead.kill()
                if self._idle:
                    break
                self.replenish()
                await self._freed.wait()
        worker = max(self._idle, key=lambda each: (each.visitor == visitor, bool(each.visitor), each.idle_since))
        self._idle.remove(worker)
        self._busy.add(worker)
        worker.visitor = visitor
        self.replenish()
        return worker

    async def _free(self, worker: _Worker) -> None:
        self._busy.discard(worker)
        self._idle.append(worker)
        worker.idle_since = now = time.monotonic()
        for each in [each for each in self._idle[:-_KEPT] if now - each.idle_since > _LONGEST_IDLE]:
            self._idle.remove(each)
            self._threads.submit(each.dismiss)
        async with self._freed:
            self._freed.notify_all()

    def replenish(self) -> None:
        """Start a worker if none is free, or if there are too few."""
        count = len(self._idle) + len(self._busy)
        if not (self._is_starting or self._is_closed) and count < self._most and (not self._idle or count < _KEPT):
            self._is_starting = True
            self._in_background(self._start())

    async def _start(self) -> None:
        worker = None
        try:
            self._busy.add(worker := await self._in_thread(_Worker))
            await self._in_thread(worker.do, self._preparation)
            await self._free(worker)
        except (OSError, EOFError, OverloadedError):
            # Another is tried, since the machine may be short of memory only for now.
            traceback.print_exc()
            self._busy -= {worker}
            await asyncio.sleep(_GRACE)
        self._is_starting = False
        self.replenish()

    def _in_background(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))  # The loop holds a task only weakly.
        task.add_done_callback(self._tasks.discard)

    async def _in_thread(self, function: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._threads, function, *arguments)

    def close(self) -> None:
        self._is_closed = True
        for task in self._tasks:
            task.cancel()
        for worker in self._busy:
            worker.kill()
        for worker in self._idle:
            worker.dismiss()
