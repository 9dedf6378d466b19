"""The API page, made from the routes' own descriptions."""

import json
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from fastapi import Request, Response

from likewise.web.bench import Served
from likewise.web.desk import Desk
from likewise.web.pages.address import Address
from likewise.web.pages.fields import fields_for
from likewise.web.pages.layout import attempted, frame_of, library_of, new_router, page, quantity_of

router = new_router()

# The parameters in the example of a route.
_PARAMETERS: dict[str, dict[str, Any]] = {
    "GET /api/cases": {"page": 2},
    "PUT /api/source": {"name": "sales.csv"},
    "GET /sparql": {"query": "ASK {}"},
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


def routes_in(schema: dict[str, Any], origin: str, options: str, about: dict[str, Any]) -> Iterator[Route]:
    """Yield the routes of an OpenAPI description.

    Each example is a call of curl with some further `options`. It takes from `about` the fields that it has.
    """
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
            own = {
                key: each
                for key, each in about.items()
                if key in body["properties"] and "formula" not in body["required"]
            }
            sending = f"--json {shlex.quote(json.dumps(body['examples'][0] | own, ensure_ascii=False))}"
        for pattern, example in _IN_THE_PATH.items():
            address = address.replace(pattern, example)
        names_a_library = "requestBody" not in route and (
            path == "/sparql" or any(each[0] == "library" for each in fields)
        )
        parameters = _PARAMETERS.get(title, {}) | {"library": about.get("library") if names_a_library else None}
        address = shlex.quote(origin + Address(parameters.items()).at(address))
        words = "curl", options, f"-X {method}" * (method in ("PUT", "DELETE")), address, _SENDING.get(title, sending)
        yield Route(title, route["description"], fields, " ".join(filter(None, words)))


@router.get("/docs")
async def reference(bench: Served, request: Request) -> Response:
    visit, has_token = bench.visit(request), request.app.state.has_token
    options = ['-H "Authorization: Bearer $LIKEWISE_TOKEN"'] * has_token + ["-b cookies -c cookies"] * visit.may_keep
    server = {
        "schema": request.app.openapi(),
        "origin": str(request.base_url).rstrip("/"),
        "options": " ".join(options),
    }
    return await bench.run(request, _reference_page, visit, server=server, has_token=has_token)


def _about_the_served_cases(desk: Desk) -> dict[str, Any]:
    """Return a question that the server can answer for any program. A visitor's own cases are hidden from those."""
    if desk.visit.key or desk.visit.upload:
        return {}
    quantity = quantity_of((opened := library_of(desk)).library, "")
    given = {each.name: each.hint for each in fields_for(opened, quantity, "")[:2]}
    return {"quantity": quantity.attribute.name, "given": given} | (
        {"library": opened.name} if desk.kb.libraries[1:] else {}
    )


def _reference_page(desk: Desk, server: dict[str, Any], has_token: bool) -> Response:
    about = attempted(lambda: _about_the_served_cases(desk))[0] or {}
    frame = frame_of(desk, attempted(lambda: library_of(desk))[0])
    return page(
        "reference", frame, routes=list(routes_in(**server, about=about)), has_token=has_token, is_own=bool(about)
    )
