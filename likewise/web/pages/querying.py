"""The SPARQL page."""

from functools import partial
from math import inf
from typing import Any

import pandas as pd
from fastapi import Request, Response

from likewise.kb.answers import beginning_of
from likewise.kb.errors import LikewiseError
from likewise.kb.names import public_name
from likewise.kb.sparql import is_update
from likewise.queries import named_queries, question_of
from likewise.readable import readable_rows
from likewise.web import protocol
from likewise.web.bench import Served
from likewise.web.desk import Desk
from likewise.web.pages.address import Address
from likewise.web.pages.layout import frame_of, library_of, new_router, page

router = new_router()

_ROWS_SHOWN, _TEXT_SHOWN = 500, 200_000


@router.get("/query")
async def query(bench: Served, request: Request) -> Response:
    """The query and the page are made apart, since a query that runs too long takes its worker with it."""
    form, visit = Address(request.url.query), bench.visit(request)
    text = named_queries().get(form["name"]) or form["sparql"]
    shown: dict[str, Any] = {"table": None, "plain": None}
    try:
        if text:
            shown |= await bench.run(request, _answered, visit, text=text, bindings=form.under("bind"))
    except LikewiseError as error:
        shown["error"] = str(error)
    return await bench.run(request, _query_page, visit, text=text, shown=shown)


def _answered(desk: Desk, text: str, bindings: dict[str, str]) -> dict[str, Any]:
    if is_update(text):
        raise LikewiseError("This page only asks. Send an update to /sparql.")
    found, total = protocol.answer(desk, text, partial(beginning_of, rows=_ROWS_SHOWN), bindings=bindings)
    if not isinstance(found, pd.DataFrame):
        return {"plain": found[:_TEXT_SHOWN] if isinstance(found, str) else "Yes" if found else "No"}
    library = library_of(desk).library if desk.visit.library or not desk.kb.libraries[1:] else None

    def case_in(cell: Any) -> str | None:
        is_a_case = library and isinstance(cell, str) and library.rows.get(public_name(cell), inf) < library.described
        return public_name(cell) if is_a_case and ":" in cell else None

    words = readable_rows(desk.kb, found, desk.visit.library)
    rows = [
        list(zip(own, map(case_in, row), strict=True)) for own, row in zip(words, found.to_numpy(object), strict=True)
    ]
    return {"table": {"names": list(found.columns), "rows": rows, "total": total}}


def _query_page(desk: Desk, text: str, shown: dict[str, Any]) -> Response:
    named = {name: question_of(each)[0] for name, each in named_queries().items()}
    opened = library_of(desk) if desk.visit.library or not desk.kb.libraries[1:] else None
    return page("query", frame_of(desk, opened), named=named, text=text, parameters=question_of(text)[1], **shown)
