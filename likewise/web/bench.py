"""What one server holds: a knowledge base, its query workers and its evaluations."""

import secrets
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from likewise.kb import sparql
from likewise.kb.errors import LikewiseError
from likewise.kb.history import Cause
from likewise.knowledge_base import KnowledgeBase
from likewise.web.queries import SECONDS, OverloadedError, QueryPool, Request

_MOST_EVALUATING = 2
_EVALUATIONS_KEPT = 20


class ForbiddenError(LikewiseError):
    """The server was not started in a way that allows this."""


class Bench:
    """The state of one workbench.

    If it starts without cases, users may open their own. Only a `writable` one keeps changes.

    `library` is the one for requests that name none.
    """

    def __init__(
        self,
        kb: KnowledgeBase | None,
        title: str = "",
        writable: bool = False,
        seconds: float = SECONDS,
        library: str | None = None,
    ) -> None:
        self.accepts_sources, self.writable, self.title = kb is None, writable, title
        self.evaluations: dict[str, dict[str, Any]] = {}
        self._kb, self._seconds, self._lock = kb, seconds, threading.RLock()
        self._pool: QueryPool | None = None
        self._library = library
        self._edition: int | None = None

    @property
    def is_empty(self) -> bool:
        return self._kb is None

    @property
    def libraries(self) -> list[str]:
        return [] if self._kb is None else self._kb.libraries

    def library(self, name: str | None) -> str | None:
        """Return the library that a request names, or else the server's own, if it has one."""
        return name or self._library

    def reading(self) -> AbstractContextManager[KnowledgeBase]:
        return self._turn(to_change=False)

    @contextmanager
    def _turn(self, to_change: bool) -> Iterator[KnowledgeBase]:
        with self._lock:
            if self._kb is None:
                raise LikewiseError("No cases are open yet. Choose a file or an example first.")
            with self._kb.turn(to_change):
                if self._edition != self._kb.store.edition:
                    self._edition = self._kb.store.edition
                    self.close()
                yield self._kb

    def require_writable(self) -> None:
        if not self.writable:
            raise ForbiddenError("Nothing can be kept here. Serve a knowledge-base folder with --write.")

    @contextmanager
    def writing(self) -> Iterator[KnowledgeBase]:
        self.require_writable()
        with self._turn(to_change=True) as kb:
            yield kb
            self.close()

    def require_accepting(self) -> None:
        if not self.accepts_sources:
            raise ForbiddenError("This server has its own source. Start one without a source to open other files.")

    def open(self, kb: KnowledgeBase, title: str) -> None:
        with self._lock:
            self._kb, self.title = kb, title
            self.close()

    def close(self) -> None:
        """Stop the query workers, whose copy of the cases may be out of date."""
        if self._pool:
            self._pool.close()
        self._pool = None

    def query(self, request: Request) -> Any:
        with self.reading() as kb:
            pool = self._pool = self._pool or QueryPool(kb, self._seconds)
        return pool.run(request._replace(library=self.library(request.library)))

    def update(self, text: str, library: str | None) -> None:
        self.require_writable()
        with self.reading() as kb:
            state = kb.catalogue.state
        changes = self.query(Request(text, library=library))
        with self.writing() as kb:
            if kb.catalogue.state != state:
                raise OverloadedError("The cases changed while the update ran. Send it again.")
            kb.change(
                {
                    kb.catalogue.at(base): (sparql.from_text(removed), sparql.from_text(added))
                    for base, (removed, added) in changes.items()
                },
                Cause("update", text),
            )

    def start_evaluation(self, library: str | None = None, **options: Any) -> str:
        with self.reading() as kb:
            if sum("result" not in job and "error" not in job for job in self.evaluations.values()) >= _MOST_EVALUATING:
                raise OverloadedError("Other evaluations are still running. Try again when they are done.")
            named = filter(None, (options.get("group"), options.get("time")))
            opened = kb.open_library(self.library(library), options["quantity"], attributes=named)
            opened.case_base.library.quantity(options["quantity"])
            frozen, name = kb.as_it_stands(), secrets.token_hex(6)
            job: dict[str, Any] = {"id": name, "done": 0, "total": 1}
            self.evaluations = dict([*self.evaluations.items()][-_EVALUATIONS_KEPT:]) | {name: job}

        def progress(steps: Iterable[Any], total: int) -> Iterator[Any]:
            job["total"] = total
            for job["done"], step in enumerate(steps, 1):
                yield step

        def evaluate() -> None:
            try:
                job["result"] = frozen.evaluate(**options, library=opened.name, progress=progress)
            except Exception as error:  # Nobody is there to catch it, and the job must end.
                job["error"] = str(error)

        threading.Thread(target=evaluate, daemon=True).start()
        return name
