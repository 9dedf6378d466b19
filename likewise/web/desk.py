"""A request as a worker sees it: what it is about, and the knowledge bases that it may open."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

from starlette.datastructures import QueryParams

from likewise.kb.errors import LikewiseError
from likewise.knowledge_base import KnowledgeBase
from likewise.warming import warm_up
from likewise.web.refusals import ForbiddenError, kind_of
from likewise.web.sources import Folder, Reading, Source
from likewise.web.workers import Line

_SOURCES_KEPT = 4
# The knowledge bases that this worker has open, the latest last.
_opened: list[tuple[Source, KnowledgeBase]] = []


@dataclass(frozen=True)
class Visit:
    """One request, with what its visitor may see.

    Parameters
    ----------
    source : Source, optional
        What it is about: one of the `uploads`, or else the `home`.
    home : Source, optional
        What the server was started with, or else the visitor's own folder, which may be yet to be made.
    library : str, optional
        The library of the source that the request or the server names.
    key : str, optional
        The visitor's key, if the home is their own.
    """

    method: str = "GET"
    path: str = "/"
    query: str = ""
    source: Source | None = None
    home: Source | None = None
    uploads: tuple[Reading, ...] = ()
    library: str | None = None
    key: str | None = field(default=None, repr=False)
    query_seconds: float = 0.0

    def about(self, source: Source | None, library: str | None = None) -> "Visit":
        return replace(self, source=source, library=library)

    @property
    def may_keep(self) -> bool:
        """Whether files may be opened, and kept in the home."""
        return isinstance(self.home, Folder) and self.home.writable

    @property
    def may_change(self) -> bool:
        return self.may_keep and self.source == self.home

    @property
    def upload(self) -> Reading | None:
        return self.source if isinstance(self.source, Reading) and self.source.key else None

    @property
    def why_unchangeable(self) -> str:
        if self.may_keep:
            return "This file is only open. Keep it as a library to save estimates or change it."
        return "This server only reads. To keep changes, start it on a folder: likewise serve FOLDER --write"

    def without_paths(self, text: str) -> str:
        """Take the server's own folders out of a message."""
        for source in (each for each in (self.source, self.home) if each and Path(each.path).is_absolute()):
            text = text.replace(f"{Path(source.path).parent}/", "")
        return text


def knowledge_base(source: Source) -> KnowledgeBase:
    """Return a source as this worker has it open, with the models that it has learned."""
    found = next((pair for pair in _opened if pair[0] == source), None) or (source, source.open())
    _opened[:] = [*(pair for pair in _opened if pair is not found), found]
    while len(_opened) > _SOURCES_KEPT:
        _opened.pop(0)[1].close()
    return found[1]


def _close_all() -> None:
    while _opened:
        _opened.pop()[1].close()


def prepare(source: Source | None, _: Line) -> None:
    """Open the server's source in a new worker, and load all that a first estimate would have to wait for."""
    Finalize(None, _close_all, exitpriority=0)  # A worker ends without running what `atexit` has.
    if source:
        knowledge_base(source).open_libraries()[0].library  # noqa: B018
    warm_up()


class Desk:
    """What a route's function has to work with."""

    def __init__(self, visit: Visit, line: Line, turns: ExitStack) -> None:
        self.visit, self.line, self.asked, self._turns = visit, line, QueryParams(visit.query), turns

    @cached_property
    def kb(self) -> KnowledgeBase:
        """The knowledge base that the request is about. A page sees it in one state throughout."""
        if self.visit.source is None:
            raise LikewiseError("No cases are open yet. Open a file or an example, and send back the cookie it gives.")
        kb = knowledge_base(self.visit.source)
        if self.visit.method == "GET":
            self._turns.enter_context(kb.turn())
        return kb

    @cached_property
    def home(self) -> KnowledgeBase | None:
        """The libraries that the visitor has beside their uploads, if any."""
        home = self.visit.home
        return None if home is None or (isinstance(home, Folder) and not home.exists) else knowledge_base(home)

    def require_changeable(self) -> None:
        if not self.visit.may_change:
            raise ForbiddenError(self.visit.why_unchangeable)

    def changing(self) -> AbstractContextManager[None]:
        """Make all the changes of a block one transaction."""
        self.require_changeable()
        return self.kb.turn(to_change=True)


@dataclass(frozen=True)
class Errand:
    """A job that calls a function with a `Desk`. The function is named, since its route has taken its place."""

    function: str
    visit: Visit
    arguments: Mapping[str, Any]

    @classmethod
    def of(cls, function: Callable[..., Any], visit: Visit, **arguments: Any) -> "Errand":
        return cls(f"{function.__module__}:{function.__qualname__}", visit, arguments)

    def __call__(self, line: Line) -> Any:
        try:
            with ExitStack() as turns:
                function = inspect.unwrap(pkgutil.resolve_name(self.function))
                return function(Desk(self.visit, line, turns), **self.arguments)
        except LikewiseError as error:
            raise kind_of(error)(self.visit.without_paths(str(error))) from None
