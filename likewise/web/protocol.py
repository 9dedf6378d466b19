"""`/sparql`, by the SPARQL 1.1 Protocol."""

from urllib.parse import parse_qsl

from fastapi import APIRouter, HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams

from likewise.kb.errors import LikewiseError
from likewise.kb.sparql import over_graphs
from likewise.web import queries
from likewise.web.api import Served

router = APIRouter()

_FORM, _QUERY, _UPDATE = "application/x-www-form-urlencoded", "application/sparql-query", "application/sparql-update"


def _accepted(header: str) -> list[str]:
    """Return the media types of an Accept header, best first."""

    def quality(entry: str) -> float:
        try:
            return float(entry.partition("q=")[2] or 1)
        except ValueError:
            return 1

    entries = sorted((entry for entry in header.split(",") if quality(entry) > 0), key=quality, reverse=True)
    return [entry.partition(";")[0].strip() or "*/*" for entry in entries] or ["*/*"]


@router.get("/sparql")
@router.post("/sparql")
async def sparql(bench: Served, request: Request) -> Response:
    """A `query`, as a parameter, a form field or the body; or by POST an `update`, which needs --write.

    A `library` parameter confines either to one library. The Protocol's own parameters choose the graphs.
    """
    fields = request.query_params.multi_items()
    if request.method == "POST":
        body, kind = (
            (await request.body()).decode(errors="replace"),
            request.headers.get("content-type", "").partition(";")[0].strip(),
        )
        if kind not in (_FORM, _QUERY, _UPDATE):
            raise HTTPException(415, f"Send {_QUERY}, {_UPDATE} or {_FORM}.")
        fields += parse_qsl(body) if kind == _FORM else [("query" if kind == _QUERY else "update", body)]
    given = QueryParams(fields)
    if len(given.getlist("query") + given.getlist("update")) != 1 or ("update" in given and request.method != "POST"):
        raise LikewiseError("Send one query, or POST one update.")
    if "update" in given:
        default, named = given.getlist("using-graph-uri"), given.getlist("using-named-graph-uri")
        text = await run_in_threadpool(over_graphs, given["update"], default, named, update=True)
        await run_in_threadpool(bench.update, text, given.get("library"))
        return Response(status_code=204)
    # A form sends a field that was left empty too.
    default, named = (list(filter(None, given.getlist(name))) for name in ("default-graph-uri", "named-graph-uri"))
    text = await run_in_threadpool(over_graphs, given["query"], default, named)
    asked = queries.Request(text, _accepted(request.headers.get("accept", "")), library=given.get("library"))
    content, media_type = await run_in_threadpool(bench.query, asked)
    return Response(content, media_type=media_type, headers={"Vary": "Accept"})
