"""`/sparql`, by the SPARQL 1.1 Protocol."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, HTTPException, Request, Response
from starlette.datastructures import QueryParams

from likewise import querying
from likewise.kb.answers import serialised
from likewise.kb.errors import LikewiseError
from likewise.kb.history import Cause
from likewise.kb.sparql import check, over_graphs
from likewise.web.bench import Served
from likewise.web.desk import Desk
from likewise.web.refusals import OverloadedError

# The graphs that are to be the default one, and those that are to be named.
Graphs = Sequence[Sequence[str]]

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
        body = (await request.body()).decode(errors="replace")
        kind = request.headers.get("content-type", "").partition(";")[0].strip()
        if kind not in (_FORM, _QUERY, _UPDATE):
            raise HTTPException(415, f"Send {_QUERY}, {_UPDATE} or {_FORM}.")
        fields += parse_qsl(body) if kind == _FORM else [("query" if kind == _QUERY else "update", body)]
    given = QueryParams(fields)
    if len(given.getlist("query") + given.getlist("update")) != 1 or ("update" in given and request.method != "POST"):
        raise LikewiseError("Send one query, or POST one update.")
    visit = bench.visit(request, given.get("library"))
    if "update" in given:
        graphs = given.getlist("using-graph-uri"), given.getlist("using-named-graph-uri")
        await bench.run(request, _update, visit, text=given["update"], graphs=graphs)
        return Response(status_code=204)
    # A form sends a field that was left empty too.
    chosen = [list(filter(None, given.getlist(name))) for name in ("default-graph-uri", "named-graph-uri")]
    accept = _accepted(request.headers.get("accept", ""))
    consume = partial(serialised, accepted=accept)
    content, media_type = await bench.run(request, answer, visit, text=given["query"], consume=consume, graphs=chosen)
    return Response(content, media_type=media_type, headers={"Vary": "Accept"})


def answer(
    desk: Desk, text: str, consume: Callable[[Any], Any], graphs: Graphs = ((), ()), bindings: Mapping[str, str] = {}
) -> Any:
    """Run a query within the time limit, and return what `consume` makes of its results."""
    with desk.kb.turn():
        text = _made_ready(desk, text, graphs, has_bindings=bool(bindings))
        with desk.line.limited(desk.visit.query_seconds):
            return querying.query(desk.kb, text, bindings, desk.visit.library, consume)


def _update(desk: Desk, text: str, graphs: Graphs) -> None:
    """An update is worked out before other writers are made to wait, and is past its time limit when it is written."""
    desk.require_changeable()
    with (kb := desk.kb).turn():
        text, state = _made_ready(desk, text, graphs, update=True), kb.catalogue.state
        with desk.line.limited(desk.visit.query_seconds):
            changes = {dataset.base: each for dataset, each in querying.changes(kb, text, desk.visit.library).items()}
    with desk.changing():
        if kb.catalogue.state != state:
            raise OverloadedError("The cases changed while the update ran. Send it again.")
        kb.change({kb.catalogue.at(base): each for base, each in changes.items()}, Cause("update", text))


def _made_ready(desk: Desk, text: str, graphs: Graphs, update: bool = False, has_bindings: bool = False) -> str:
    """Return a text with its graphs named, once all that it may read is in the store.

    That is done once for many queries, so its time counts against none of them.
    """
    with desk.line.limited(desk.visit.query_seconds):
        check(text := over_graphs(text, graphs[0], graphs[1], update), desk.kb.prefixes, update)
        needs_carving = has_bindings or querying.may_read_learned(text, desk.kb.prefixes)
    desk.kb.store.settle()
    for opened in desk.kb.open_libraries(desk.visit.library) if needs_carving else ():
        opened.bring_up_to_date()
    return text
