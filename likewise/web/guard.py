"""Who may talk to the server, and how much they may send."""

import ipaddress
from dataclasses import dataclass
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

UPLOAD_BYTES = 50 * 2**20
REQUEST_BYTES = 2**20
_COOKIE = "likewise_token"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "frame-ancestors 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass
class Guard:
    """The middleware that admits requests.

    Without a token, only a loopback Host is served, so that a page elsewhere cannot rebind its name to us.
    """

    app: ASGIApp
    token: str | None

    def _refusal(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self.token and not is_loopback(
            host.rpartition(":")[0].strip("[]") if host[-1:].isdigit() and ":" in host else host.strip("[]")
        ):
            return PlainTextResponse("This server answers only to localhost.", 403)
        foreign = request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        following_a_link = request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
        if (origin is not None and origin.partition("://")[2] != host) or (foreign and not following_a_link):
            return PlainTextResponse("Requests from other sites are refused.", 403)
        if not self.token:
            return None
        if self._is_token(request.query_params.get("token")):
            # The token moves to a cookie, so that an estimate's address can be shared without it.
            rest = request.url.remove_query_params("token").query
            response = RedirectResponse("/" + request.url.path.lstrip("/\\") + "?" * bool(rest) + rest, 303)
            response.set_cookie(_COOKIE, self.token, httponly=True, samesite="lax")
            return response
        if self._is_token(request.headers.get("authorization", "").removeprefix("Bearer ")) or self._is_token(
            request.cookies.get(_COOKIE)
        ):
            return None
        return PlainTextResponse("A token is needed: add ?token=… to the address, or send it as a Bearer token.", 401)

    def _is_token(self, offered: str | None) -> bool:
        return compare_digest((offered or "").encode(), (self.token or "").encode())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, received = Request(scope), 0
        limit = UPLOAD_BYTES if scope["path"] == "/api/source" else REQUEST_BYTES
        stated = request.headers.get("content-length", "0")

        async def limited() -> Message:
            nonlocal received
            too_large = HTTPException(413, f"The request is larger than {limit // 2**20} MB, which is the limit.")
            if stated.isdecimal() and int(stated) > limit:
                raise too_large
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large
            return message

        async def secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        return await (self._refusal(request) or self.app)(scope, limited, secured)
