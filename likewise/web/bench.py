"""What one server holds, and how a request gets from it to a worker."""

import asyncio
import inspect
import pickle
from collections.abc import Awaitable, Callable
from copy import deepcopy
from functools import partial, wraps
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast

from fastapi import Depends, Request

from likewise.web.desk import Errand, Visit, prepare
from likewise.web.evaluations import Evaluations, Trial, evaluated, subject_of
from likewise.web.refusals import ForbiddenError
from likewise.web.sources import Folder, Source
from likewise.web.uploads import Uploads
from likewise.web.workers import Workers

Result = TypeVar("Result")


class Bench:
    """One server's state. It opens no cases itself: its workers do.

    Parameters
    ----------
    served : Source, optional
        What every visitor sees. Without it, each visitor has a folder of their own under `homes`.
    scratch : Path
        A private folder for uploads.
    library : str, optional
        The served library for requests that name none.
    """

    def __init__(
        self, served: Source | None, homes: Path, scratch: Path, library: str | None, workers: int, query_seconds: float
    ) -> None:
        self._served, self._homes, self._library, self._query_seconds = served, homes, library, query_seconds
        self.uploads, self.workers = Uploads(scratch), Workers(workers, partial(prepare, served))
        self.evaluations = Evaluations(self.workers)
        self._under_way: dict[bytes, asyncio.Future[Any]] = {}

    def home_of(self, visitor: str) -> Source:
        # The folder's name must not give away the key that opens it.
        own = self._homes / sha256(visitor.encode()).hexdigest()[:24] / "workbench"
        return self._served or Folder(str(own), writable=True)

    def outline(self, request: Request) -> Visit:
        """Return what a visitor may see. Where the server has no source, that is by default their latest upload."""
        visitor = getattr(request.state, "visitor", "")
        home, uploads = self.home_of(visitor), self.uploads.listed(visitor)
        at_hand = home if self._served or Path(home.path).is_dir() else None
        source = uploads[-1] if uploads and not self._served else at_hand
        address, key = (request.url.path, request.url.query), None if self._served else visitor
        return Visit(request.method, *address, source, home, uploads, None, key, self._query_seconds)

    def visit(self, request: Request, library: str | None = None) -> Visit:
        """Return what a request is about: the upload or library that it names, or else the default."""
        visit, asked = self.outline(request), request.query_params
        library, home = library or asked.get("library") or None, self.home_of(request.state.visitor)
        if asked.get("upload"):
            return visit.about(self.uploads.reading(request.state.visitor, asked["upload"]), library)
        if self._served or (library and Path(home.path).is_dir()):
            return visit.about(home, library or self._library)
        return visit.about(visit.source, library)

    def require_open_to_files(self) -> None:
        if self._served and not (isinstance(self._served, Folder) and self._served.writable):
            raise ForbiddenError("This server has its own source. Start one without a source to open other files.")

    async def evaluate(self, request: Request, visit: Visit, keywords: dict[str, Any]) -> Trial:
        """Return a cross-validation, which is started unless it has been for the cases as they now stand."""
        library, state = await self.run(request, subject_of, visit, keywords=keywords)
        errand = Errand.of(evaluated, visit.about(visit.source, library), keywords=keywords)
        return self.evaluations.start((visit.source, library, state, keywords), errand, request.state.visitor)

    async def run(self, request: Request, function: Callable[..., Result], visit: Visit, **arguments: Any) -> Result:
        """Call a function in a worker, with a `Desk` as its first argument.

        A page that is asked for again while it is being made, as by a reload, is made once.
        """
        errand, party = Errand.of(function, visit, **arguments), request.state.party
        if request.method != "GET":
            try:
                return cast(Result, await self.workers.run(errand, party))
            finally:
                self._under_way.clear()  # They may show what has just changed.
        if (key := pickle.dumps(errand)) not in self._under_way:
            self._under_way[key] = asyncio.ensure_future(self.workers.run(errand, party))
            self._under_way[key].add_done_callback(lambda _: self._under_way.pop(key, None))
        # Each answer gets headers of its own, with its own cookie.
        return cast(Result, deepcopy(await self._under_way[key]))


def _bench(request: Request) -> Bench:
    bench: Bench = request.app.state.bench
    return bench


Served = Annotated[Bench, Depends(_bench)]


def delegated(function: Callable[..., Result]) -> Callable[..., Awaitable[Result]]:
    """Make a route of a function that runs in a worker. Its first parameter is a `Desk`, and FastAPI fills the rest."""

    @wraps(function)
    async def route(request: Request, **arguments: Any) -> Result:
        bench, bodies = _bench(request), (getattr(each, "library", None) for each in arguments.values())
        return await bench.run(request, function, bench.visit(request, next(filter(None, bodies), None)), **arguments)

    signature = inspect.signature(function)
    desk, *others = signature.parameters.values()
    parameters = [desk.replace(name="request", annotation=Request), *others]
    route.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return route
