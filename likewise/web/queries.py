"""Running users' SPARQL in worker processes, since a query cannot be interrupted in ours."""

import multiprocessing
import tempfile
import threading
from collections.abc import Mapping, Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple, cast

from likewise import processes, querying
from likewise.kb import sparql
from likewise.kb.answers import serialised
from likewise.kb.errors import LikewiseError
from likewise.knowledge_base import KnowledgeBase
from likewise.reasoner.prolog.rules import Rules

SECONDS = 10.0
_MOST_AT_ONCE = 6
_KEPT_IDLE = 2


class OverloadedError(LikewiseError):
    """A query ran out of time, or too many are running."""


class Request(NamedTuple):
    """A query or update for a worker. `accept` lists media types, best first. An update has none."""

    text: str
    accept: Sequence[str] = ()
    bindings: Mapping[str, str] = {}
    library: str | None = None


def _work(connection: Connection, snapshot: str, rules: Rules | None) -> None:
    kb = KnowledgeBase()
    kb.store.restore(Path(snapshot))
    kb.rules = rules
    connection.send(None)
    while True:
        try:
            request = connection.recv()
        except (EOFError, KeyboardInterrupt):
            return
        try:
            connection.send(_answer(kb, request))
        except LikewiseError as error:
            connection.send(error)
        except Exception as error:  # The worker is still sound, and whoever asked should learn the cause.
            connection.send(LikewiseError(f"The query failed: {type(error).__name__}: {error}"))


def _answer(kb: KnowledgeBase, request: Request) -> Any:
    if not request.accept:
        changes = querying.changes(kb, request.text, request.library)
        return {dataset.base: tuple(map(sparql.as_text, change)) for dataset, change in changes.items()}
    return querying.query(
        kb,
        request.text,
        request.bindings,
        request.library,
        lambda results: serialised(results, request.accept),
    )


class _Worker:
    """A process that answers queries on its own copy of the store."""

    def __init__(self, snapshot: Path, rules: Rules | None) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_work, args=(theirs, str(snapshot), rules), daemon=True)
        self.process.start()
        processes.watch(cast(int, self.process.pid))
        theirs.close()
        try:
            self.connection.recv()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        self.process.kill()
        processes.release(cast(int, self.process.pid))
        self.process.join()
        self.connection.close()


class QueryPool:
    """Workers that each hold a copy of one state of a knowledge base."""

    def __init__(self, kb: KnowledgeBase, seconds: float) -> None:
        kb.carve_if_stale()
        self._folder, self._rules, self._seconds = tempfile.TemporaryDirectory(), kb.rules, seconds
        self._snapshot = Path(self._folder.name, "snapshot.nq")
        kb.store.dump(self._snapshot)
        self._idle: list[_Worker] = []
        self._room, self._lock, self._closed = threading.Semaphore(_MOST_AT_ONCE), threading.Lock(), False

    def close(self) -> None:
        """Queries that are under way finish; the snapshot goes when the last has."""
        with self._lock:
            self._closed, idle, self._idle = True, self._idle, []
        for worker in idle:
            worker.stop()

    def run(self, request: Request) -> Any:
        if not self._room.acquire(timeout=self._seconds):
            raise OverloadedError("Too many queries are running. Try again in a moment.")
        with self._lock:
            worker, sound = self._idle.pop() if self._idle else None, False
        try:
            worker = worker or _Worker(self._snapshot, self._rules)
            worker.connection.send(request)
            if not worker.connection.poll(self._seconds):
                raise OverloadedError(f"The query ran for more than {self._seconds:g} s, and was stopped.")
            answer, sound = worker.connection.recv(), True
        except (EOFError, OSError):
            raise OverloadedError("The query's process ended before it answered. Ask for less.") from None
        finally:
            self._release(worker, sound)
        if isinstance(answer, LikewiseError):
            raise answer
        return answer

    def _release(self, worker: _Worker | None, sound: bool) -> None:
        with self._lock:
            if kept := worker is not None and sound and not self._closed and len(self._idle) < _KEPT_IDLE:
                self._idle += filter(None, [worker])
        if worker and not kept:
            worker.stop()
        self._room.release()
