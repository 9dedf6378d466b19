"""Who may talk to the server, and how much they may send."""

import ipaddress
from hashlib import sha256
from secrets import compare_digest
from urllib.parse import parse_qsl, quote

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from likewise.web.signing_in import SIGN_IN_PATH, Token, sign_in_page

UPLOAD_BYTES = 50 * 2**20
REQUEST_BYTES = 2**20
# An address and its headers. An estimate's address holds its whole form.
HEAD_BYTES = 2**17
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


def _cookie_name(request: Request) -> str:
    # A browser has one set of cookies for all the ports of a host, so the name must tell the servers apart.
    return f"likewise_admission_{sha256(_host(request).encode()).hexdigest()[:8]}"


def _host(request: Request) -> str:
    """The name and port at which the client sees the server."""
    return request.headers.get("host", "")


def _host_name(request: Request) -> str:
    host = _host(request)
    return (host.rpartition(":")[0] if host[-1:].isdigit() and ":" in host else host).strip("[]")


def _is_behind_tls(headers: Headers) -> bool:
    # Anyone may say so: it only makes their own cookies and redirects stricter.
    return headers.get("x-forwarded-proto", "").startswith("https") or headers.get("origin", "").startswith("https:")


def _is_from_another_site(request: Request) -> bool:
    own_origin = f"{request.scope['scheme']}://{_host(request)}"
    foreign = request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    following_a_link = request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
    return request.headers.get("origin", own_origin) != own_origin or (foreign and not following_a_link)


def _wants_a_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def _address(request: Request, query: bytes) -> str:
    return quote(request.scope["path"]) + "?" * bool(query) + query.decode("latin-1")


def _refusal(request: Request, status: int, reason: str) -> Response:
    return PlainTextResponse(reason, status) if _wants_a_page(request) else JSONResponse({"detail": reason}, status)


def _challenge(request: Request, wanted: str, mistaken: bool) -> Response:
    """Ask for the token: a browser with a page, and a program with a header."""
    if _wants_a_page(request):
        response: Response = sign_in_page(wanted, mistaken)
    elif mistaken:
        response = _refusal(request, 401, "That is not this server's token.")
    else:
        response = _refusal(request, 401, "A token is needed. Reload the page to sign in, or send a Bearer token.")
    response.headers["WWW-Authenticate"] = 'Bearer realm="Likewise"' + ', error="invalid_token"' * mistaken
    response.headers["Cache-Control"] = "no-store"
    return response


def _signed_in(request: Request, token: Token, wanted: str) -> Response:
    # With just one slash in front, the address cannot name another host.
    response = RedirectResponse("/" + wanted.lstrip("/\\"), 303)
    voucher, is_secure = token.voucher(_host(request)), request.scope["scheme"] == "https"
    response.set_cookie(_cookie_name(request), voucher, httponly=True, samesite="lax", secure=is_secure)
    return response


async def _sign_in(request: Request, token: Token) -> Response:
    """Answer the sign-in page's form."""
    try:
        form = dict(parse_qsl((await request.body()).decode("latin-1")))
    except HTTPException as too_large:
        return _refusal(request, too_large.status_code, too_large.detail)
    except ClientDisconnect:
        return Response(status_code=400)
    wanted = form.get("next", "/")
    if token.matches(form.get("token", "")):
        return _signed_in(request, token, wanted)
    return _challenge(request, wanted, mistaken="token" in form)


async def _token_check(request: Request, token: Token) -> Response | None:
    """The answer to a request that signs in or has yet to, and None for one that may go on."""
    path, query = request.scope["path"], request.scope["query_string"]
    if path == SIGN_IN_PATH:
        return await _sign_in(request, token)
    if (rest := token.taken_from(query)) is not None:
        if request.method == "GET" and (_wants_a_page(request) or not path.startswith(("/api/", "/sparql"))):
            # The token leaves the address, so that an estimate can be shared without it.
            return _signed_in(request, token, _address(request, rest))
        # A program may keep no cookies, and a redirect would lose what it sent.
        request.scope["query_string"] = rest
        return None
    kind, _, credentials = request.headers.get("authorization", "").partition(" ")
    is_bearer = kind.lower() == "bearer"
    if is_bearer and token.matches(credentials):
        return None
    if compare_digest(request.cookies.get(_cookie_name(request), "").encode(), token.voucher(_host(request)).encode()):
        return None
    rest = b"&".join(each for each in query.split(b"&") if not each.startswith(b"token="))
    return _challenge(request, _address(request, rest), mistaken=is_bearer or rest != query)


def _limited(scope: Scope, receive: Receive) -> Receive:
    """`receive`, but refusing a body that is too large for its path."""
    is_upload = scope["path"] == "/api/source" or f"{scope['path']}/".startswith("/api/uploads/")
    limit = UPLOAD_BYTES if is_upload else REQUEST_BYTES
    stated, received = Headers(scope=scope).get("content-length", "0"), 0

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

    return limited


class Guard:
    """The middleware that admits requests.

    Without a token, only a loopback Host is served, so that a page elsewhere cannot rebind its name to us.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app = app
        self.token = None if token is None else Token(token)

    async def _own_answer(self, request: Request) -> Response | None:
        if not self.token and not is_loopback(_host_name(request)):
            return _refusal(request, 403, "Without a token, this server answers only to localhost.")
        if _is_from_another_site(request):
            reason = "Requests from other sites are refused. A proxy must pass on the Host header, with its port."
            return _refusal(request, 403, reason)
        return await _token_check(request, self.token) if self.token else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        if _is_behind_tls(Headers(scope=scope)):
            scope["scheme"] = "https"
        receive = _limited(scope, receive)

        async def secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        return await (await self._own_answer(Request(scope, receive)) or self.app)(scope, receive, secured)
