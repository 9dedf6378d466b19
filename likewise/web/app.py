"""The web application: its routes, its middleware, and how it words a refusal."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from likewise.kb.errors import LikewiseError
from likewise.web import api, pages, protocol, visitors
from likewise.web.bench import Bench
from likewise.web.guard import Guard
from likewise.web.pages.layout import error_page
from likewise.web.refusals import STATUSES, ClosedFileError, kind_of
from likewise.web.wording import without_flags

_NOWHERE = "There is no page at this address."
_FAULT = "That failed through a fault in Likewise, and not in what you asked. The server's log has the details."


def _status_and_cause(error: Exception) -> tuple[int, str]:
    if isinstance(error, LikewiseError):
        return STATUSES[kind_of(error)], str(error)
    if isinstance(error, RequestValidationError):
        places = ((".".join(map(str, each["loc"][1:])) or "The body", each["msg"]) for each in error.errors()[:5])
        return 422, " ".join(f"{place}: {message}." for place, message in places)
    if isinstance(error, HTTPException):
        return error.status_code, _NOWHERE if error.status_code == 404 else error.detail
    return 500, _FAULT


def _refused(request: Request, error: Exception) -> Response:
    """Answer a program with JSON, and a person with a page. A page's script gets JSON in a person's words."""
    status, cause = _status_and_cause(error)
    cause = cause.encode(errors="replace").decode()
    is_of_the_api, accept = request.url.path.startswith(("/api/", "/sparql")), request.headers.get("accept", "")
    if request.method == "GET" and ("text/html" in accept or not (is_of_the_api or "json" in accept)):
        visit = request.app.state.bench.outline(request)
        return error_page(visit, status, without_flags(cause), isinstance(error, ClosedFileError))
    return JSONResponse(
        {"detail": cause if is_of_the_api and "/uploads/" not in request.url.path else without_flags(cause)}, status
    )


def application(bench: Bench, token: str | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        bench.workers.replenish()
        yield
        bench.workers.close()

    # FastAPI's own documentation pages load their scripts from elsewhere.
    app = FastAPI(title="Likewise", version="1", docs_url=None, redoc_url=None, lifespan=lifespan)
    app.state.bench, app.state.has_token = bench, token is not None
    for router in (api.router, protocol.router, *pages.ROUTERS):
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (LikewiseError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _refused)
    app.add_middleware(visitors.Recognition)
    app.add_middleware(Guard, token=token)
    return app
