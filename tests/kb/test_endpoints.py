import contextlib
import http.server
import json
import re
import shutil
import socket
import subprocess
import sys
import threading
from email.utils import formatdate
from pathlib import Path
from urllib.parse import parse_qs

import pyoxigraph as ox
import pytest

from likewise import KnowledgeBase, LikewiseError
from likewise.kb.read import endpoint, protocol

HEAD = "PREFIX : <http://e.org/> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n"
NAMELESS = "".join(f"[] a :Car ; :power {50 + n} ; :price {9000 + 7 * n} .\n" for n in range(40))


def houses(count):
    return "".join(f":h{n} a :House ; :price {1000 + n}.5 ; :lot [ :area {n} ] .\n" for n in range(count))


def canonical(quads):
    """Return statements as a store spells them, with each blank node named by its values."""
    (store := ox.Store()).extend(quads)
    values = {q.subject: [] for q in store if type(q.subject) is ox.BlankNode}
    for quad in (quad for quad in store if quad.subject in values):
        values[quad.subject].append(f"{quad.predicate} {quad.object}")
    return sorted([str(sorted(values[term]) if term in values else term) for term in quad.triple] for quad in store)


def holds(kb, text):
    exported = ox.parse(kb.as_graph().serialize(format="nt"), ox.RdfFormat.N_TRIPLES)
    return canonical(exported) == canonical(ox.parse(HEAD + text, ox.RdfFormat.TURTLE))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def served(monkeypatch):
    """Serve Turtle with some of the habits of real servers. Returns the address, and the headers of each request."""
    monkeypatch.setattr(endpoint, "PAGE", 25)

    def serve(text, cap=10**6, label=None, first=(), ordered=True):
        (store := ox.Store()).load(HEAD + text, ox.RdfFormat.TURTLE, to_graph=ox.NamedNode("http://e.org/g"))
        requests, replies = [], list(first)

        def answer(query):
            if not ordered:
                query = re.sub(r"OFFSET (\d+)", lambda found: f"OFFSET {int(found[1]) * 4 // 5}", query)
            found = store.query(query, prefixes={"own": "http://e.org/"}, use_default_graph_as_union=True)
            if isinstance(found, ox.QueryTriples):
                return ox.serialize(list(found)[:cap], format=ox.RdfFormat.TURTLE)
            document, labels = json.loads(found.serialize(format=ox.QueryResultsFormat.JSON)), {}
            del document["results"]["bindings"][cap:]
            for term in (term for row in document["results"]["bindings"] for term in row.values()):
                if label and term["type"] == "bnode":
                    number = labels.setdefault(term["value"], len(labels))
                    term["value"] = label.format(own=term["value"], number=number)
            return json.dumps(document).encode()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                (query,) = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["query"]
                requests.append(self.headers)
                status, headers, body = replies.pop(0) if replies else (200, {}, answer(query))
                self.send_response_only(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        server = stack.enter_context(http.server.HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        stack.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}/sparql", requests

    with contextlib.ExitStack() as stack:
        yield serve


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr(protocol, "sleep", (taken := []).append)
    return taken


@pytest.mark.parametrize(
    ("text", "habits"),
    [
        (houses(40), {"label": "nodeID://{own}", "cap": 20}),
        (houses(40), {"label": "b{number}"}),
        (NAMELESS, {"label": "b{number}"}),
        (NAMELESS, {"label": "b{number}", "cap": 20}),
        (NAMELESS, {"label": "b{number}", "cap": 2}),
        (houses(40), {"first": [(500, {}, b"Virtuoso 22023 Error SR353: Sorted TOP clause")]}),
    ],
    ids=["kept", "renamed parts", "renamed cases", "renamed and capped", "longer than a page", "sort cap"],
)
def test_blank_nodes_are_neither_merged_nor_split_by_pages(served, text, habits):
    assert holds(KnowledgeBase().load(served(text, **habits)[0]), text)


@pytest.mark.parametrize(
    ("habits", "message"),
    [
        ({"label": "b{number}", "cap": 20}, "links to them would be lost"),
        ({"ordered": False}, "pages overlap"),
        ({"first": [(200, {"X-SQL-State": "S1TAT"}, b"{}")]}, "only a part"),
        ({"first": [(200, {"Content-Length": "99"}, b"{}")]}, "only a part"),
        ({"first": [(200, {}, b"<html>")]}, "not a SPARQL result"),
        ({"first": [(200, {}, b'{"results": {"bindings": [{}]}}')] * 2}, "same page"),
        ({"first": [(302, {"Location": "/elsewhere"}, b"")]}, "redirects"),
        ({"first": [(500, {}, b"Out of memory.\nat line 3")]}, r"500.*\(Out of memory\).*--construct"),
        ({"first": [(429, {"Retry-After": "3600"}, b"")]}, "pause of 3,600 s.*at most 120 s"),
        ({"first": [(503, {}, b"")] * 5}, "still busy after 5 tries"),
    ],
)
def test_an_endpoint_that_cannot_be_read_whole_is_refused(served, pauses, habits, message):
    with pytest.raises(LikewiseError, match=message):
        KnowledgeBase().load(served(houses(40), **habits)[0])
    assert sum(pauses) <= 120


def test_a_silent_endpoint_is_given_up(monkeypatch):
    monkeypatch.setattr(endpoint, "SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.raises(LikewiseError, match="timed out"):
        KnowledgeBase().load(f"http://127.0.0.1:{server.getsockname()[1]}/")


def test_a_busy_endpoint_is_asked_again_when_it_says(served, pauses):
    dated = {"Date": formatdate(1e9, usegmt=True), "Retry-After": formatdate(1e9 + 40, usegmt=True)}
    address, _ = served(NAMELESS, first=[(429, {"Retry-After": "7"}, b""), (503, dated, b""), (429, {}, b"")])
    assert holds(KnowledgeBase().load(address), NAMELESS)
    assert pauses == [7, 40, 4]


def test_requests_name_the_program_and_a_contact(served, monkeypatch):
    monkeypatch.setenv("LIKEWISE_CONTACT", "me@example.org")
    address, requests = served(houses(2))
    KnowledgeBase().load(address)
    (agent,) = {headers["User-Agent"] for headers in requests}
    assert re.fullmatch(r"Likewise/\d[\w.]+ \(me@example.org\)", agent)


CHEAP = "CONSTRUCT { ?h own:cost [ own:value ?p ] ; own:no ?no } WHERE { ?h own:price ?p } ORDER BY ?p LIMIT 70 # end"


@pytest.mark.parametrize("cap", [100, 10**6])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (CHEAP, "".join(f":h{n} :cost [ :value {1000 + n}.5 ] ." for n in range(70))),
        (
            HEAD + "construct where { $h :lot ?lot . ?lot :area ?area }",
            "".join(f":h{n} :lot [ :area {n} ] ." for n in range(80)),
        ),
    ],
    ids=["template", "short form"],
)
def test_a_query_takes_a_part_even_past_a_silent_cap(served, cap, query, expected):
    assert holds(KnowledgeBase().load(served(houses(80), cap=cap)[0], construct=query), expected)


def test_a_part_is_imported_and_refreshed_with_one_request_each(served, likewise, saved, tmp_path):
    address, requests = served(houses(30))
    file = saved(HEAD + "CONSTRUCT WHERE { ?house a :House ; :price ?price }", "part.rq")
    command = ("import", address, "--construct", file, "--into", tmp_path / "kb", "--json")
    assert likewise(*command, "--unit", ":price=EUR").json()["added"] == 30
    assert likewise(*command, "--replace").json()["unchanged"] == 30
    assert len(requests) == 2


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * { ?s ?p ?o }", "one query of the form CONSTRUCT"),
        ("DELETE WHERE { ?s ?p ?o } ; CONSTRUCT WHERE { ?s ?p ?o }", "one query of the form CONSTRUCT"),
        ("CONSTRUCT WHERE { ?s own:none ?o }", "matches nothing"),
        ("absent.rq", "absent.rq: There is no such file"),
    ],
)
def test_a_bad_query_is_refused(served, query, message):
    with pytest.raises(LikewiseError, match=message):
        KnowledgeBase().load(served(houses(2))[0], construct=query)


def test_a_file_takes_no_query(saved):
    with pytest.raises(LikewiseError, match="this source is none"):
        KnowledgeBase().load(saved(HEAD + houses(2), "h.ttl"), construct="CONSTRUCT WHERE { ?s ?p ?o }")


def test_oxigraph_is_read_in_pages(saved, tmp_path, monkeypatch):
    program, port, store = Path(sys.executable).with_name("oxigraph"), free_port(), ("--location", tmp_path / "db")
    subprocess.run(
        [program, "load", *store, "--file", saved(HEAD + houses(90), "h.ttl")], check=True, capture_output=True
    )
    monkeypatch.setattr(endpoint, "PAGE", 100)
    command = [program, "serve-read-only", *store, "--bind", f"127.0.0.1:{port}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            assert b"Listening" in process.stderr.readline()
            address = f"http://127.0.0.1:{port}/query"
            assert holds(KnowledgeBase().load(address), houses(90))
            part = KnowledgeBase().load(address, construct=HEAD + "CONSTRUCT WHERE { :h7 :price ?price }")
            assert holds(part, ":h7 :price 1007.5 .")
            with pytest.raises(LikewiseError, match="did not answer"):
                KnowledgeBase().load(f"http://127.0.0.1:{port}/nothing")
        finally:
            process.kill()


# The caps are those that Debian's package sets.
VIRTUOSO_INI = """[Database]
DatabaseFile = virtuoso.db
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
DirsAllowed = .
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 4
[SPARQL]
ResultSetMaxRows = 10000
MaxQueryExecutionTime = 60
"""
ODDITIES = """:x :double 1.234567890123e5 ; :flag true ; :founded "-0044-03-15"^^xsd:date ; :name "é東😀"@ja ;
    :took "P1DT2.5S"^^xsd:duration ; :term "P1Y2M"^^xsd:duration ; :power "5"^^<http://dbpedia.org/datatype/watt> ."""


@pytest.fixture(scope="module")
def virtuoso(tmp_path_factory):
    if not shutil.which("virtuoso-t"):
        pytest.skip("Virtuoso is not installed. `make integration` installs it.")
    folder, sql, http = tmp_path_factory.mktemp("virtuoso"), free_port(), free_port()
    (folder / "virtuoso.ini").write_text(VIRTUOSO_INI.format(sql=sql, http=http))
    graphs = {"houses": houses(6000), "some": houses(3).replace("; :lot [", ". #"), "odd": ODDITIES}
    with subprocess.Popen(["virtuoso-t", "+foreground"], cwd=folder, stderr=subprocess.PIPE) as process:
        try:
            assert any(b"Server online" in line for line in process.stderr)
            for name, text in graphs.items():
                turtle = ox.serialize(ox.parse(HEAD + text, ox.RdfFormat.TURTLE), format=ox.RdfFormat.N_TRIPLES)
                (folder / f"{name}.nt").write_bytes(turtle)
                load = f"exec=DB.DBA.TTLP(file_to_string_output('{name}.nt'), '', 'http://e.org/{name}');"
                client = shutil.which("isql-vt") or "isql"
                subprocess.run([client, f"127.0.0.1:{sql}", "dba", "dba", load], check=True, capture_output=True)
            yield f"http://127.0.0.1:{http}/sparql"
        finally:
            process.kill()


@pytest.mark.integration
def test_virtuoso_gives_all_its_data_and_nothing_of_itself(virtuoso):
    assert holds(KnowledgeBase().load(virtuoso), houses(6000) + ODDITIES)


@pytest.mark.integration
def test_virtuoso_gives_one_graph(virtuoso):
    assert holds(KnowledgeBase().load(f"{virtuoso}?default-graph-uri=http://e.org/odd"), ODDITIES)


@pytest.mark.integration
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("CONSTRUCT { ?s ?p ?o } FROM :houses WHERE { ?s ?p ?o }", houses(6000)),
        ("CONSTRUCT WHERE { :x ?p ?o }", ODDITIES),
        (
            "CONSTRUCT { ?h foaf:cost [ :of ?p ] ; :no ?no } { ?h :price ?p OPTIONAL { ?h :no ?no } FILTER(?p<1002) }",
            "".join(f":h{n} <http://xmlns.com/foaf/0.1/cost> [ :of 100{n}.5 ] ." for n in range(2)),
        ),
    ],
    ids=["past its cap", "every digit", "its own prefixes"],
)
def test_virtuoso_gives_a_part(virtuoso, query, expected):
    assert holds(KnowledgeBase().load(virtuoso, construct=HEAD + query), expected)


@pytest.mark.integration
def test_virtuoso_says_what_is_wrong_with_a_query(virtuoso):
    with pytest.raises(LikewiseError, match="Undefined namespace prefix"):
        KnowledgeBase().load(virtuoso, construct="CONSTRUCT WHERE { ?s unknown:p ?o }")
