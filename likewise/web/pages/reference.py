"""The API page, made from the routes' own descriptions."""

import json
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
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


@dataclass(frozen=True)
class _Examples:
    """How to call this server with curl: its address, the options that it needs, and a question `about` its cases."""

    origin: str
    options: tuple[str, ...]
    about: Mapping[str, Any] = field(default_factory=dict)

    def command(self, method: str, path: str, takes_a_library: bool, body: dict[str, Any] | None) -> str:
        title = f"{method} {path}"
        for pattern, example in _IN_THE_PATH.items():
            path = path.replace(pattern, example)
        parameters = _PARAMETERS.get(title, {}) | {"library": self.about.get("library") if takes_a_library else None}
        address = shlex.quote(self.origin + Address(parameters.items()).at(path))
        sending = self._json(body) if body else _SENDING.get(title, "")
        words = "curl", *self.options, f"-X {method}" * (method in ("PUT", "DELETE")), address, sending
        return " ".join(filter(None, words))

    def _json(self, body: dict[str, Any]) -> str:
        # What is given to a formula is its terms, and no case.
        fitting = set() if "formula" in body["properties"] else self.about.keys() & body["properties"].keys()
        example = body["examples"][0] | {name: self.about[name] for name in sorted(fitting)}
        return f"--json {shlex.quote(json.dumps(example, ensure_ascii=False))}"


def _routes(schema: dict[str, Any], examples: _Examples) -> Iterator[Route]:
    """Yield the routes of an OpenAPI description."""
    for path, method, route in ((p, m.upper(), each) for p, own in schema["paths"].items() for m, each in own.items()):
        parameters, body = route.get("parameters", ()), _body_of(route, schema)
        fields = [(e["name"], _kind(e["schema"], e["required"]), e.get("description", "")) for e in parameters]
        takes_a_library = path == "/sparql" or any(each["name"] == "library" for each in parameters)
        if body:
            own = body["properties"].items()
            fields += ((name, _kind(each, name in body["required"]), each.get("description", "")) for name, each in own)
        yield Route(
            f"{method} {path}", route["description"], fields, examples.command(method, path, takes_a_library, body)
        )


def _body_of(route: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any] | None:
    if "requestBody" not in route:
        return None
    name = route["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
    return dict(schema["components"]["schemas"][name])


@router.get("/docs")
async def reference(bench: Served, request: Request) -> Response:
    visit, has_token = bench.visit(request), request.app.state.has_token
    options = ['-H "Authorization: Bearer $LIKEWISE_TOKEN"'] * has_token + ["-b cookies -c cookies"] * visit.may_keep
    examples, schema = _Examples(str(request.base_url).rstrip("/"), tuple(options)), request.app.openapi()
    return await bench.run(request, _reference_page, visit, schema=schema, examples=examples, has_token=has_token)


def _about_the_served_cases(desk: Desk) -> dict[str, Any]:
    """Return a question that the server can answer for any program. A visitor's own cases are hidden from those."""
    if desk.visit.key or desk.visit.upload:
        return {}
    quantity = quantity_of((opened := library_of(desk)).library, "")
    given = {each.name: each.hint for each in fields_for(opened, quantity, "")[:2]}
    named = {"library": opened.name} if desk.kb.libraries[1:] else {}
    return {"quantity": quantity.attribute.name, "given": given, **named}


def _reference_page(desk: Desk, schema: dict[str, Any], examples: _Examples, has_token: bool) -> Response:
    about = attempted(lambda: _about_the_served_cases(desk))[0] or {}
    routes = list(_routes(schema, replace(examples, about=about)))
    frame = frame_of(desk, attempted(lambda: library_of(desk))[0])
    return page("reference", frame, routes=routes, has_token=has_token, is_own=bool(about))
