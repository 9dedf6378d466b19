"""The web application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from likewise.kb.errors import LikewiseError
from likewise.web import api, pages, protocol
from likewise.web.bench import Bench, ForbiddenError
from likewise.web.guard import Guard
from likewise.web.queries import OverloadedError


def _refused(request: Request, error: Exception) -> Response:
    status = 403 if isinstance(error, ForbiddenError) else 503 if isinstance(error, OverloadedError) else 400
    message = str(error)
    if isinstance(error, RequestValidationError):
        status, message = (
            422,
            " ".join(
                f"{'.'.join(map(str, each['loc'][1:])) or 'The body'}: {each['msg']}." for each in error.errors()[:5]
            ),
        )
    message = message.encode(errors="replace").decode()
    if request.url.path.startswith(("/api/", "/sparql")):
        return JSONResponse({"detail": message}, status)
    return pages.rendered("error", request, status, error=message)


def application(bench: Bench, token: str | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        bench.close()

    # FastAPI's own documentation pages load their scripts from elsewhere.
    app = FastAPI(title="Likewise", version="1", docs_url=None, redoc_url=None, lifespan=lifespan)
    app.state.bench = bench
    for router in (api.router, protocol.router, pages.router):
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (LikewiseError, RequestValidationError):
        app.add_exception_handler(kind, _refused)
    app.add_middleware(Guard, token=token)
    return app
