"""Telling one visitor from another, by a secret key that each browser keeps in a cookie."""

import re
import secrets
from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import Response

from likewise.kb.errors import LikewiseError

# Unlike a token's cookie it has one name on every port, so that kept libraries are found wherever the server starts.
_COOKIE = "likewise_visitor"
_KEY = re.compile(r"[0-9a-f]{32}")
# The longest that browsers keep a cookie, in seconds. Every answer renews it.
_LIFETIME = 400 * 24 * 3600


async def recognise(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    """The middleware that gives each request its `state.visitor`, and keeps its answer out of caches."""
    if request.url.path.startswith("/static/"):
        return await answer(request)
    held = request.cookies.get(_COOKIE, "")
    request.state.visitor = held if _KEY.fullmatch(held) else secrets.token_hex(16)
    response = await answer(request)
    response.headers["Cache-Control"] = "no-store"
    # A request that was under way while the browser took another key must not give it back the old one.
    if request.state.visitor != held or request.headers.get("sec-fetch-dest", "document") == "document":
        is_secure = request.scope["scheme"] == "https"
        key = request.state.visitor
        response.set_cookie(_COOKIE, key, _LIFETIME, httponly=True, samesite="lax", secure=is_secure)
    return response


def checked_key(text: str) -> str:
    if not _KEY.fullmatch(key := text.strip().lower()):
        raise LikewiseError("A key has 32 letters and digits. Copy it from the Library page of the other browser.")
    return key
