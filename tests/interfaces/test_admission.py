import asyncio
import socket
import string
import time
from urllib.parse import quote, quote_plus, urlencode

import httpx
import pytest
from bs4 import BeautifulSoup
from hypothesis import example, given
from hypothesis import strategies as st
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from likewise.web.guard import Guard

TOKEN = "a+token/with&odd=signs; %41 100%"
OTHER_TOKEN = "the-token-of-another-server"
BROWSER = {"Accept": "text/html,*/*;q=0.8"}
QUESTION = {"quantity": "life_expectancy", "given": {"gdp_per_capita": 5000}}


@pytest.fixture(scope="module")
def address(serve):
    return serve("example:countries", "--token", TOKEN)


@pytest.fixture
def client(address):
    with httpx.Client(base_url=address, timeout=60) as client:
        yield client


def guarded(token=None, address="http://localhost:8000"):
    """A client of the guard alone, in front of a route that tells what reached it."""

    async def echo(request: Request):
        return JSONResponse({"query": request.url.query, "bytes": len(await request.body())})

    routes = [Route("/{path:path}", echo, methods=["GET", "POST", "PUT"])]
    app = Starlette(routes=routes, middleware=[Middleware(Guard, token=token)])

    async def answer(request):
        reply = await httpx.ASGITransport(app).handle_async_request(request)
        return httpx.Response(reply.status_code, headers=reply.headers, content=await reply.aread())

    return httpx.Client(base_url=address, transport=httpx.MockTransport(lambda request: asyncio.run(answer(request))))


def submit(client, page, token):
    form = BeautifulSoup(page.text, "html.parser").form
    fields = {each["name"]: token if each["type"] == "password" else each["value"] for each in form("input")}
    return client.post(form["action"], data=fields, headers=BROWSER)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://localhost:8001"},
        {"Origin": "http://localhost:8000", "X-Forwarded-Proto": "https"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(headers):
    assert guarded().get("/api/describe", headers={"Origin": "http://localhost:8000"}).status_code == 200
    assert guarded().get("/api/describe", headers=headers).status_code == 403


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("--host", "0.0.0.0"), "needs a --token"),
        (("--token", "short"), "16 characters"),
        (("--token", ""), "16 characters"),
        (("--token", "long-enough-but#cut-off"), '"#"'),
        (("--token", "long-enough-but-naïve"), "ASCII"),
        (("--token", "long-enough-with-a\ttab"), "printable"),
        (("--token", "long-enough-with-a-space "), "ends with a space"),
    ],
)
def test_a_token_that_cannot_serve_is_refused_at_the_start(likewise, arguments, reason):
    ran = likewise("serve", "example:countries", *arguments)
    assert (ran.status != 0, reason in ran.err) == (True, True)


SIGNS = [*string.punctuation.replace("#", ""), " ", "a", "0", "%41", "%20", "%26", "%ff", "&token="]


@given(
    st.lists(st.sampled_from(SIGNS), min_size=16, max_size=30).map("".join).filter(lambda text: text == text.strip())
)
@example("q83vEjRWeJq83vEj+Ra/eA==")
@example("".join(SIGNS))
def test_any_other_token_works_however_it_is_sent(token):
    client = guarded(token)
    as_a_browser_sends_it = quote(token, safe=string.punctuation.translate(str.maketrans("", "", "\"'<>")))
    for spelling in (as_a_browser_sends_it, quote(token, safe=""), quote_plus(token)):
        assert client.get(f"/api/any?a=1+2&token={spelling}&b=%26").json()["query"] == "a=1+2&b=%26"
        assert client.get(f"/api/any?token={spelling}x").status_code == 401
    assert client.get("/", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    assert submit(client, client.get("/", headers=BROWSER), token).status_code == 303


def test_a_program_is_told_how_to_present_the_token(client):
    missing, wrong = client.get("/api/describe"), client.get("/sparql", headers={"Authorization": "Bearer wrong"})
    assert (missing.status_code, missing.headers["WWW-Authenticate"]) == (401, 'Bearer realm="Likewise"')
    assert "Bearer token" in missing.json()["detail"]
    assert (wrong.status_code, "invalid_token" in wrong.headers["WWW-Authenticate"]) == (401, True)
    assert client.get("/api/describe", headers={"Authorization": f"bearer {TOKEN}"}).json()["cases"] == 142
    assert 60 < client.post("/api/estimate", params={"token": TOKEN}, json=QUESTION).json()["value"] < 80


def test_a_browser_signs_in_and_comes_back_to_its_address(client):
    wanted = "/cases/a%3Fb%20c?search=%22%3E%3Cb%3E&note=S%C3%A3o+Paulo&empty="
    page = client.get(wanted + "&token=mistaken", headers=BROWSER)
    assert (page.status_code, "mistaken" in page.text, "not this server" in page.text) == (401, False, True)
    again = submit(client, page, "wrong")
    assert (again.status_code, "not this server" in again.text, dict(client.cookies)) == (401, True, {})
    assert submit(client, again, TOKEN).headers["Location"] == wanted
    assert client.get("/api/describe").status_code == 200


@pytest.mark.parametrize(
    "wanted", ["//elsewhere.example", "/\\elsewhere.example", "/\t/elsewhere.example", "http://a.example"]
)
def test_signing_in_leads_to_no_other_host(wanted):
    location = guarded(TOKEN).post("/sign-in", data={"token": TOKEN, "next": wanted}).headers["Location"]
    assert (location[0], location[1] in "/\\\t") == ("/", False)


def test_an_address_to_come_back_to_stays_text():
    page = guarded(TOKEN).post("/sign-in", data={"next": '"><h2>'}, headers=BROWSER)
    assert BeautifulSoup(page.text, "html.parser").find(attrs={"name": "next"})["value"] == '"><h2>'


def test_the_cookie_is_not_the_token():
    client = guarded(OTHER_TOKEN)
    reply = client.get(f"/cases?token={OTHER_TOKEN}&page=2")
    assert (reply.headers["Location"], OTHER_TOKEN in reply.headers["Set-Cookie"]) == ("/cases?page=2", False)
    ((name, value),) = client.cookies.items()
    assert guarded(OTHER_TOKEN).get("/", headers={"Cookie": f"{name}={value}"}).status_code == 200
    assert guarded(TOKEN).get("/", headers={"Cookie": f"{name}={value}"}).status_code == 401
    assert guarded(OTHER_TOKEN).get("/", headers={"Cookie": f"{name}={OTHER_TOKEN}"}).status_code == 401
    assert guarded(OTHER_TOKEN).get("/", headers={"Authorization": f"Bearer {value}"}).status_code == 401


@pytest.mark.parametrize(
    ("headers", "secure"),
    [({}, False), ({"X-Forwarded-Proto": "https"}, True), ({"Origin": "https://localhost:8000"}, True)],
)
def test_a_cookie_is_secure_behind_tls(headers, secure):
    flags = guarded(TOKEN).post("/sign-in", data={"token": TOKEN}, headers=headers).headers["Set-Cookie"].split("; ")
    assert set(flags[1:]) == {"HttpOnly", "Path=/", "SameSite=lax", *["Secure"] * secure}


def test_two_servers_on_one_host_keep_their_own_cookies():
    first, second = guarded(TOKEN, "http://localhost:8001"), guarded(OTHER_TOKEN, "http://localhost:8002")
    second.cookies = first.cookies.jar
    first.get("/", params={"token": TOKEN}, follow_redirects=True)
    assert second.get("/").status_code == 401
    second.get("/", params={"token": OTHER_TOKEN}, follow_redirects=True)
    assert len(first.cookies) == 2
    assert [each.get("/").status_code for each in (first, second)] == [200, 200]


@pytest.mark.parametrize(
    ("path", "megabytes"),
    [
        ("/api/source", 50),
        ("/api/uploads", 50),
        ("/api/uploads/7/refresh", 50),
        ("/api/uploadsome", 1),
        ("/api/estimate", 1),
    ],
)
def test_only_uploads_may_be_large(path, megabytes):
    client, limit = guarded(), megabytes * 2**20
    assert client.put(path, content=bytes(limit)).json()["bytes"] == limit
    assert client.put(path, content=iter([bytes(limit + 1)])).status_code == 413


def test_a_stranger_cannot_send_much():
    assert guarded(TOKEN).post("/sign-in", content=bytes(2**20 + 1)).status_code == 413


def test_a_long_address_may_arrive_in_pieces(client):
    query = urlencode({"query": "ASK {} #" + "x" * 60_000})
    head = f"GET /sparql?{query} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n\r\n".encode()
    with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
        # Over a network it does, and the server's limit bears only on a head that is not yet whole.
        connection.sendall(head[:-100])
        time.sleep(0.3)
        connection.sendall(head[-100:])
        assert connection.makefile("rb").readline().split()[1] == b"200"
