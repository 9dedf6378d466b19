"""The API page, made from the routes' own descriptions."""

import json
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from fastapi import Request, Response

from likewise.web.bench import Served
from likewise.web.desk import Desk
from likewise.web.pages.layout import frame_of, new_router, page

router = new_router()

# What follows the address in the example of a route that has no JSON body.
_EXAMPLES = {
    "GET /api/cases": "?search=Gilbert&sort=-price",
    "PUT /api/source": "?name=sales.csv",
    "GET /sparql": "?query=ASK%7B%7D",
}
_SENDING = {
    "PUT /api/source": "--data-binary @sales.csv",
    "POST /sparql": "--data-urlencode 'query=SELECT * { ?case a lw:Case } LIMIT 3' -H 'Accept: text/csv'",
}
_IN_THE_PATH = {"/example/{name}": "/example/houses", "{name}": "NAME", "{id}": "ID"}


class Route(NamedTuple):
    """One route: its fields, each with its type and meaning, and a command that calls it."""

    title: str
    description: str
    fields: list[tuple[str, str, str]]
    example: str


def _kind(schema: dict[str, Any], is_required: bool) -> str:
    kinds = (each.get("type") for each in schema.get("anyOf", [schema]))
    return " or ".join(kind for kind in kinds if kind and kind != "null") + ", required" * is_required


def routes_in(schema: dict[str, Any], origin: str, options: str) -> Iterator[Route]:
    """Yield the routes of an OpenAPI description. Each example is a call of curl with some further `options`."""
    for path, method, route in ((p, m.upper(), each) for p, own in schema["paths"].items() for m, each in own.items()):
        title, sending, address = f"{method} {path}", "", path
        fields = [
            (each["name"], _kind(each["schema"], each["required"]), each.get("description", ""))
            for each in route.get("parameters", ())
        ]
        if "requestBody" in route:
            name = route["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
            body = schema["components"]["schemas"][name]
            for key, each in body["properties"].items():
                fields.append((key, _kind(each, key in body["required"]), each.get("description", "")))
            sending = f"--json {shlex.quote(json.dumps(body['examples'][0]))}"
        for pattern, example in _IN_THE_PATH.items():
            address = address.replace(pattern, example)
        address = shlex.quote(origin + address + _EXAMPLES.get(title, ""))
        words = "curl", options, f"-X {method}" * (method in ("PUT", "DELETE")), address, _SENDING.get(title, sending)
        yield Route(title, route["description"], fields, " ".join(filter(None, words)))


@router.get("/docs")
async def reference(bench: Served, request: Request) -> Response:
    visit, has_token = bench.visit(request), request.app.state.has_token
    options = ['-H "Authorization: Bearer $LIKEWISE_TOKEN"'] * has_token + ["-b cookies -c cookies"] * visit.may_keep
    routes = list(routes_in(request.app.openapi(), str(request.base_url).rstrip("/"), " ".join(options)))
    return await bench.run(request, _reference_page, visit, routes=routes, has_token=has_token)


def _reference_page(desk: Desk, routes: list[Route], has_token: bool) -> Response:
    return page("reference", frame_of(desk), routes=routes, has_token=has_token)
