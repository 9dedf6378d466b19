"""Telling one visitor from another, by a secret key that each browser keeps in a cookie."""

import re
import secrets
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from likewise.kb.errors import LikewiseError

# Unlike a token's cookie it has one name on every port, so that kept libraries are found wherever the server starts.
_COOKIE = "likewise_visitor"
_KEY = re.compile(r"[0-9a-f]{32}")
# The longest that browsers keep a cookie, in seconds.
_LIFETIME = 400 * 24 * 3600


@dataclass
class Recognition:
    """The middleware that tells who asks, and keeps the answer out of caches.

    A request's `state.visitor` is its key. Its `state.party` is whose share of the workers it takes: programs that
    keep no cookie would each time be someone new, so they share one.
    """

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].startswith("/static/"):
            return await self.app(scope, receive, send)
        held = (request := Request(scope)).cookies.get(_COOKIE, "")
        is_known, wants_a_page = bool(_KEY.fullmatch(held)), "text/html" in request.headers.get("accept", "")
        request.state.visitor = held if is_known else secrets.token_hex(16)
        request.state.party = request.state.visitor if is_known or wants_a_page else "programs"

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Cache-Control"] = "no-store"
                # Only a new page renews it. A request that was under way while the browser took another key must not.
                if request.state.visitor != held or request.headers.get("sec-fetch-dest", "document") == "document":
                    flags = f"Max-Age={_LIFETIME}; Path=/; HttpOnly; SameSite=lax{'; Secure' * request.url.is_secure}"
                    headers.append("Set-Cookie", f"{_COOKIE}={request.state.visitor}; {flags}")
            await send(message)

        return await self.app(scope, receive, marked)


def checked_key(text: str) -> str:
    if not _KEY.fullmatch(key := text.strip().lower()):
        raise LikewiseError("A key has 32 letters and digits. Copy it from the Library page of the other browser.")
    return key
