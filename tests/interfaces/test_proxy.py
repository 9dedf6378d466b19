"""The server behind nginx with TLS, set up as docs/serving.md says."""

import base64
import contextlib
import hashlib
import json
import re
import shutil
import socket
import ssl
import subprocess
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import httpx
import pytest
from playwright.sync_api import sync_playwright

from likewise import KnowledgeBase

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
pytestmark = [
    pytest.mark.integration,
    pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="nginx or OpenSSL is not installed."),
]

MANUAL = Path(__file__).parents[2] / "docs/serving.md"
NAME = "likewise.example.org"
TOKEN = "q83vEjRWeJq83vEj+Ra/eA=="
QUESTION = {"quantity": "life_expectancy", "given": {"gdp_per_capita": 5000, "continent": "Asia"}}
COUNT = "SELECT (COUNT(*) AS ?n) { ?c a lw:Case }"
LONG_QUERY = urlencode({"query": f"{COUNT} #{'x' * 60_000}"})
FETCH = """async ([address, options]) => {
    const reply = await fetch(address, options);
    return [reply.status, await reply.json()];
}"""


class Proxy(NamedTuple):
    port: int
    log: Path


def openssl(*arguments):
    return subprocess.run(["openssl", *arguments], capture_output=True, check=True).stdout


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    request = (
        f"req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN={NAME} -addext subjectAltName=DNS:{NAME},IP:127.0.0.1"
    )
    openssl(*request.split(), "-keyout", folder / "key.pem", "-out", folder / "certificate.pem")
    return folder


@contextlib.contextmanager
def nginx(upstream, keys, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (site,) = re.findall(r"(?ms)^```nginx\n(.*?)^```", MANUAL.read_text())
    ours = {"listen 443": f"listen 127.0.0.1:{port}", "/etc/ssl/likewise": keys, "http://127.0.0.1:8000": upstream}
    for shown, used in ours.items():
        assert shown in site
        site = site.replace(shown, str(used))
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    # One process, which keeps our rights to the folder.
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; error_log stderr; events {}"
        f"http {{ access_log log; {spools} {site} }}"
    )
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf"]) as process:
        try:
            # It writes this file once it listens.
            while not (folder / "pid").exists():
                assert process.poll() is None, "nginx did not start."
                time.sleep(0.05)
            yield Proxy(port, folder / "log")
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def countries(serve, keys, tmp_path_factory):
    with nginx(serve("example:countries", "--token", TOKEN), keys, tmp_path_factory.mktemp("nginx")) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def sourceless(serve, keys, tmp_path_factory):
    with nginx(serve("--token", TOKEN), keys, tmp_path_factory.mktemp("nginx")) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def expected():
    return KnowledgeBase().load("example:countries").estimate(**QUESTION).value


@pytest.fixture
def large_file(sales):
    """Larger than both nginx and the server allow for an ordinary request."""
    return sales.assign(notes="x" * 20_000).to_csv(index=False)


def program(proxy, keys):
    trust = ssl.create_default_context(cafile=keys / "certificate.pem")
    return httpx.Client(base_url=f"https://127.0.0.1:{proxy.port}", verify=trust, trust_env=False, timeout=120)


@pytest.fixture
def page(keys):
    """Chromium, which finds the manual's host name on loopback, finds no other, and trusts our key."""
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed.")
    digest = hashlib.sha256(openssl("pkey", "-in", keys / "key.pem", "-pubout", "-outform", "der")).digest()
    flags = [
        f"--ignore-certificate-errors-spki-list={base64.b64encode(digest).decode()}",
        f"--host-resolver-rules=MAP {NAME} 127.0.0.1, MAP * ~NOTFOUND",
        "--no-proxy-server",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()


def sign_in(page, address):
    assert (page.goto(address).status, page.title()) == (401, "Sign in · Likewise")
    page.get_by_label("Token").fill(TOKEN)
    with page.expect_navigation() as arrival:
        page.get_by_role("button", name="Sign in").click()
    assert (arrival.value.status, "Sign in" in page.title()) == (200, False)


def test_a_program_works_through_the_proxy(countries, keys, expected):
    with pytest.raises(httpx.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
        httpx.get(f"https://127.0.0.1:{countries.port}/", trust_env=False)
    with program(countries, keys) as client:
        refused = client.get("/api/describe")
        assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, 'Bearer realm="Likewise"')
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        assert client.post("/api/estimate", json=QUESTION).json()["value"] == expected
        assert client.get(f"/sparql?{LONG_QUERY}", headers={"Accept": "text/csv"}).text.split() == ["n", "142"]
        for origin in ("https://elsewhere.example", f"http://127.0.0.1:{countries.port}"):
            assert client.post("/api/estimate", json=QUESTION, headers={"Origin": origin}).status_code == 403


def test_redirects_stay_on_https(countries, keys):
    with program(countries, keys) as client:
        # One redirect takes the token out of the address, and another the slash.
        reply = client.get(
            f"/sparql/?token={TOKEN}&{LONG_QUERY}", headers={"Accept": "text/html, */*"}, follow_redirects=True
        )
        assert [each.status_code for each in (*reply.history, reply)] == [303, 307, 200]
        assert reply.url == f"https://127.0.0.1:{countries.port}/sparql?{LONG_QUERY}"
        assert {each.secure for each in client.cookies.jar} == {True}


def test_a_program_uploads_through_the_proxy(sourceless, keys, large_file):
    with program(sourceless, keys) as client:
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        assert client.put("/api/source?name=sales.csv&ignore=notes", content=large_file).status_code == 200
        assert client.get("/api/describe").json()["cases"] == 120


def test_a_refusal_gets_through_while_a_body_is_still_being_sent(sourceless, keys):
    body, bearer = bytes(20 * 2**20), {"Authorization": f"Bearer {TOKEN}"}
    with program(sourceless, keys) as client:
        for _ in range(10):
            assert client.put("/api/source?name=a.csv", content=body).status_code == 401
            assert client.post("/api/estimate", content=body, headers=bearer).status_code == 413


def test_a_browser_works_through_the_proxy(page, countries, expected):
    site, logged = f"https://{NAME}:{countries.port}", len(countries.log.read_text())
    sign_in(page, f"{site}/estimate?quantity=life_expectancy")
    assert (page.url.startswith(f"{site}/estimate?quantity=life_expectancy"), "Likewise" in page.title()) == (
        True,
        True,
    )
    cookies = page.context.cookies()
    assert {(each["secure"], each["httpOnly"], TOKEN in each["value"]) for each in cookies} == {(True, True, False)}

    posted = {"method": "POST", "headers": {"Content-Type": "application/json"}, "body": json.dumps(QUESTION)}
    status, estimate = page.evaluate(FETCH, ["/api/estimate", posted])
    assert (status, estimate["value"]) == (200, expected)
    posted = {"method": "POST", "headers": {"Content-Type": "application/sparql-query"}, "body": COUNT}
    status, counted = page.evaluate(FETCH, ["/sparql", posted])
    assert (status, counted["results"]["bindings"][0]["n"]["value"]) == (200, "142")
    assert (page.goto(f"{site}/estimate/").status, page.url.startswith(f"{site}/estimate")) == (200, True)

    log = countries.log.read_text()[logged:]
    assert ("POST /sign-in" in log, TOKEN[:16] in log) == (True, False)


def test_a_browser_comes_back_to_a_long_address(page, countries):
    address = f"https://{NAME}:{countries.port}/api/describe?" + urlencode(
        {f"r{n}": "São Paulo, " * 10 for n in range(100)}
    )
    assert len(address) > 16 * 1024
    sign_in(page, address)
    assert page.url == address


def test_a_browser_uploads_through_the_proxy(page, sourceless, large_file):
    sign_in(page, f"https://{NAME}:{sourceless.port}/")
    assert (
        page.evaluate(FETCH, ["/api/source?name=sales.csv&ignore=notes", {"method": "PUT", "body": large_file}])[0]
        == 200
    )
    assert page.evaluate(FETCH, ["/api/describe", {}])[1]["cases"] == 120
