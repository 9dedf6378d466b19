"""A server and a client on two hosts: network namespaces of the test's own, joined by a cable and to nothing else."""

import contextlib
import json
import shutil
import subprocess
import sys
from typing import NamedTuple

import pytest

from likewise import KnowledgeBase

pytestmark = pytest.mark.integration

# Reserved for documentation, by RFC 5737.
SERVER, CLIENT = "192.0.2.1", "192.0.2.2"
TOKEN = "q83vEjRWeJq83vEj+Ra/eA=="
BEARER = {"Authorization": f"Bearer {TOKEN}"}
QUESTION = {"quantity": "life_expectancy", "given": {"gdp_per_capita": 5000, "continent": "Asia"}}
SESSION = """
import json, sys, httpx
with httpx.Client(base_url=sys.argv[1], follow_redirects=True, trust_env=False, timeout=120) as client:
    for method, address, options in json.load(sys.stdin):
        try:
            reply = client.request(method, address, **options)
            print(json.dumps([reply.status_code, reply.text]))
        except httpx.ConnectError as error:
            print(json.dumps([None, str(error)]))
"""


class Host(NamedTuple):
    """A network namespace, by the process that keeps it."""

    pid: int

    @property
    def enter(self):
        return ["nsenter", "--target", str(self.pid), "--user", "--net", "--preserve-credentials"]

    def ip(self, command):
        if (ran := subprocess.run([*self.enter, "ip", *command.split()], capture_output=True, text=True)).returncode:
            pytest.skip(f"Network namespaces cannot be joined here: {ran.stderr.strip()}")

    def ask(self, site, *requests):
        """The status and text of each reply, to one client that keeps its cookies."""
        command = [*self.enter, sys.executable, "-c", SESSION, site]
        replies = subprocess.check_output(command, input=json.dumps(requests), text=True)
        return [json.loads(line) for line in replies.splitlines()]

    @contextlib.contextmanager
    def serving(self, *arguments):
        serve = [sys.executable, "-m", "likewise", "serve", "example:countries", "--port", "8000", *arguments]
        with subprocess.Popen(
            [*self.enter, "setpriv", "--pdeathsig", "TERM", *serve], stdout=subprocess.PIPE
        ) as process:
            try:
                assert b"Likewise is at" in process.stdout.readline()
                yield
            finally:
                process.terminate()


@contextlib.contextmanager
def namespace(*unshare):
    """It has no name and ends with the pipe to its keeper, so nothing is left even if the tests are killed."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*unshare, "sh", "-c", "echo made; exec cat"], text=True, **pipes) as keeper:
        if not keeper.stdout.readline():
            pytest.skip(f"Network namespaces cannot be made here: {keeper.stderr.read().strip()}")
        yield Host(keeper.pid)


@pytest.fixture(scope="module")
def hosts():
    if missing := [name for name in ("unshare", "nsenter", "setpriv", "ip") if not shutil.which(name)]:
        pytest.skip(f"Network namespaces need Linux with {', '.join(missing)}.")
    with (
        namespace("unshare", "--user", "--map-root-user", "--net") as server,
        namespace(*server.enter, "unshare", "--net") as client,
    ):
        server.ip(f"link add cable type veth peer name cable netns {client.pid}")
        for host, address in ((server, SERVER), (client, CLIENT)):
            host.ip(f"address add {address}/24 dev cable")
            host.ip("link set cable up")
            host.ip("link set lo up")
        yield server, client


def test_by_default_another_host_cannot_connect(hosts):
    server, client = hosts
    with server.serving():
        assert server.ask("http://127.0.0.1:8000", ("GET", "/api/describe", {}))[0][0] == 200
        ((status, reason),) = client.ask(f"http://{SERVER}:8000", ("GET", "/api/describe", {}))
        assert (status, "refused" in reason) == (None, True)


@pytest.mark.parametrize("bound", [SERVER, "0.0.0.0"])
def test_another_host_needs_the_token(hosts, bound):
    (server, client), site = hosts, f"http://{SERVER}:8000"
    long_query = {"query": "SELECT (COUNT(*) AS ?n) { ?c a lw:Case } #" + "x" * 60_000}
    with server.serving("--host", bound, "--token", TOKEN):
        refused = client.ask(
            site,
            *[
                ("GET", path, {})
                for path in ("/", "/estimate", "/api/describe", "/sparql?query=ASK{}", "/openapi.json")
            ],
            ("PUT", "/api/source?name=a.csv", {"content": "x\n1\n"}),
            ("GET", "/api/describe", {"headers": {"Authorization": f"Bearer {TOKEN[:-1]}"}}),
            ("GET", "/api/describe", {"headers": {"Host": "localhost:8000", "X-Forwarded-For": "127.0.0.1"}}),
        )
        assert [status for status, _ in refused] == [401] * 8

        (_, estimate), (_, counted) = client.ask(
            site,
            ("POST", "/api/estimate", {"headers": BEARER, "json": QUESTION}),
            ("GET", "/sparql", {"headers": BEARER | {"Accept": "text/csv"}, "params": long_query}),
        )
        assert json.loads(estimate)["value"] == KnowledgeBase().load("example:countries").estimate(**QUESTION).value
        assert counted.split() == ["n", "142"]

        by_cookie = client.ask(
            site,
            ("GET", "/estimate", {"headers": {"Accept": "text/html"}}),
            ("POST", "/sign-in", {"headers": {"Origin": site}, "data": {"token": TOKEN, "next": "/estimate"}}),
            ("POST", "/api/estimate", {"headers": {"Origin": site}, "json": QUESTION}),
            ("POST", "/api/estimate", {"headers": {"Origin": f"http://{CLIENT}:8000"}, "json": QUESTION}),
        )
        assert [status for status, _ in by_cookie] == [401, 200, 200, 403]
        assert ["<title>Sign in" in page for _, page in by_cookie[:2]] == [True, False]
        by_link = client.ask(site, ("GET", f"/?token={TOKEN}", {}), ("GET", "/api/describe", {}))
        assert [status for status, _ in by_link] == [200, 200]
