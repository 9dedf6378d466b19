import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore, SPARQLUpdateStore
from SPARQLWrapper import JSON, POST, SPARQLWrapper

from likewise import KnowledgeBase
from likewise.kb.dataset import LEARNED_GRAPH

DATA = rdflib.Namespace("https://w3id.org/likewise/data#")
QUESTION = {"quantity": "life_expectancy", "given": {"gdp_per_capita": 5000, "continent": "Asia"}}


@pytest.fixture(scope="module")
def countries(serve):
    with httpx.Client(base_url=serve("example:countries", "--query-seconds", "3"), timeout=60) as client:
        yield client


def test_the_api_gives_what_python_gives(countries):
    kb = KnowledgeBase().load("example:countries")
    assert countries.post("/api/estimate", json=QUESTION).json() == kb.estimate(**QUESTION).to_dict()
    assert countries.get("/api/describe").json() == kb.describe()
    assert countries.get("/api/cases?search=oceania&sort=-area").json()["cases"][0]["case"] == "Australia"
    job = countries.post("/api/evaluations", json={"quantity": "area"}).json()
    while "result" not in job:
        job = countries.get(f"/api/evaluations/{job['id']}").json()
    assert (job["done"], job["result"]) == (5, kb.evaluate("area").to_dict())
    assert "POST /api/estimate" in countries.get("/docs").text
    assert "/sparql" in countries.get("/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"quantity": "lifespan"}, 400, "no quantity"),
        ({"level": "high"}, 422, "level"),
        ({"rules": "/etc/rules.pl"}, 422, "rules"),
        ({"strategy": "blending", "settings": {"level": 0.5}}, 400, 'no setting "level"'),
    ],
)
def test_a_bad_request_names_its_cause(countries, change, status, words):
    reply = countries.post("/api/estimate", json=QUESTION | change)
    assert (reply.status_code, words in reply.json()["detail"]) == (status, True)


def test_real_sparql_clients(countries):
    address = f"{countries.base_url}/sparql"
    assert float(rdflib.Graph(SPARQLStore(address, context_aware=False)).value(DATA.Algeria, DATA.area)) == 2381741
    client = SPARQLWrapper(address, returnFormat=JSON)
    client.setMethod(POST)
    client.setQuery("SELECT (lw:estimate(data:Peru, data:life_expectancy) AS ?years) {}")
    assert 60 < float(client.queryAndConvert()["results"]["bindings"][0]["years"]["value"]) < 80
    client = SPARQLWrapper(address)
    client.setQuery("CONSTRUCT WHERE { data:Peru data:continent ?where }")
    assert [str(each) for each in client.queryAndConvert().objects()] == ["Americas"]
    client.setQuery("CONSTRUCT { data:Peru a data:1st ; data:2020 ?where } { data:Peru data:continent ?where }")
    assert rdflib.Literal("Americas") in client.queryAndConvert().objects()
    headers = {"Content-Type": "application/sparql-query", "Accept": "text/html, text/csv;q=0.5"}
    assert countries.post(
        "/sparql", content="SELECT (COUNT(*) AS ?n) { ?c a lw:Case }", headers=headers
    ).text.split() == ["n", "142"]
    assert countries.get("/sparql", params={"query": "SELEC"}).status_code == 400


def test_a_mistake_in_a_function_is_named(countries):
    reply = countries.get("/sparql", params={"query": 'ASK { FILTER lw:estimateLow(data:Peru, data:area, "high") }'})
    assert (reply.status_code, 'The level is "high"' in reply.json()["detail"]) == (400, True)


def test_a_request_chooses_the_graphs(serve, saved):
    graphs = "<a:a> <a:n> 0 . <a:g> { <a:a> <a:n> 1, 2 } <a:h> { <a:a> <a:n> 2, 3 }"
    with httpx.Client(base_url=serve(saved(graphs, "graphs.trig")), timeout=60) as client:

        def seen(default=(), named=(), clauses=""):
            query = f"SELECT ?g ?n {clauses} {{ {{ ?s <a:n> ?n }} UNION {{ GRAPH ?g {{ ?s <a:n> ?n }} }} }}"
            fields = {"query": query, "default-graph-uri": default, "named-graph-uri": named}
            return sorted(client.post("/sparql", data=fields, headers={"Accept": "text/csv"}).text.split()[1:])

        assert seen() == [",0", ",1", ",2", ",3", "a:g,1", "a:g,2", "a:h,2", "a:h,3"]
        assert seen(default=["a:g", "a:h"]) == [",1", ",2", ",3"]
        assert seen(named=["a:h"]) == seen(clauses="FROM NAMED <a:h>") == ["a:h,2", "a:h,3"]
        assert seen(["a:h"], ["a:g"], "FROM <a:g> FROM NAMED <a:h>") == [",2", ",3", "a:g,1", "a:g,2"]
        assert seen(default=["a:none"]) == []
        bad = client.get("/sparql", params={"query": "ASK {}", "named-graph-uri": "a:g> {"})
        assert (bad.status_code, "cannot name a graph" in bad.text) == (400, True)


def test_a_runaway_query_is_stopped_and_blocks_nobody(countries):
    endless = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
    with ThreadPoolExecutor() as pool:
        runaway = pool.submit(countries.get, "/sparql", params={"query": endless})
        time.sleep(0.2)
        assert countries.post("/api/estimate", json=QUESTION).status_code == 200
        assert not runaway.done()
        assert countries.get("/sparql", params={"query": "ASK {}"}).json()["boolean"]
    assert (runaway.result().status_code, "was stopped" in runaway.result().text) == (503, True)


def test_a_served_source_cannot_be_changed_or_swapped(countries):
    assert countries.post("/sparql", data={"update": "CLEAR ALL"}).status_code == 403
    assert countries.post("/api/estimates", json=QUESTION).status_code == 403
    assert countries.put("/api/source?name=a.csv", content="x\n1").status_code == 403
    assert (
        countries.post(
            "/api/estimate", content=iter([b" " * 2**19] * 3), headers={"Content-Type": "application/json"}
        ).status_code
        == 413
    )
    assert (
        "SERVICE is refused"
        in countries.get("/sparql", params={"query": "ASK { SERVICE <http://127.0.0.1:1/> {} }"}).text
    )


def test_requests_cannot_name_server_files(workbench, saved):
    with httpx.Client(base_url=workbench, timeout=60) as client:
        reply = client.put("/api/source", params={"name": str(saved("x\n1\n"))}, content="")
        assert (reply.status_code, "is empty" in reply.text) == (400, True)
        assert client.put("/api/example/..%2Fexamples%2Fwater.csv").status_code in (400, 404)
        assert "No cases are open" in client.get("/api/describe").text


def test_a_folder_changes_only_with_write(serve, sales, tmp_path):
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(sales, id="sale")
    assert httpx.get(
        serve(tmp_path / "kb") + "/sparql", params={"query": "ASK { ?run a lw:Carving }"}, timeout=60
    ).json()["boolean"]
    with KnowledgeBase(tmp_path / "kb") as kb:
        assert not any(quad.graph_name == LEARNED_GRAPH for quad in kb.store.quads)
    address = serve(tmp_path / "kb", "--write") + "/sparql"
    graph = rdflib.Graph(SPARQLUpdateStore(address, address, context_aware=False))
    graph.add((DATA.new, DATA.area, rdflib.Literal(77.5)))
    assert float(graph.value(DATA.new, DATA.area)) == 77.5
    assert httpx.get(address.replace("sparql", "api/describe"), timeout=60).json()["cases"] == 121


def test_the_api_and_the_endpoint_take_a_library(serve, sales, tmp_path):
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(sales, id="sale", library="dear").load(sales.assign(price=sales.price / 10), id="sale", library="a&b")
        expected = kb.estimate("price", case="S1", library="a&b").to_dict()
    question, where = {"quantity": "price", "case": "S1"}, {"library": "a&b"}
    with httpx.Client(base_url=serve(tmp_path / "kb", "--write"), timeout=60) as client:
        assert '"a&b" and "dear"' in client.post("/api/estimate", json=question).json()["detail"]
        assert client.post("/api/estimate", json=question | where).json() == expected
        assert client.get("/api/cases", params=where).json()["cases"][0]["values"]["price"] == sales.price[0] / 10
        select = {"query": "SELECT ?price { data:S0 data:price ?price }"}
        assert client.get("/sparql", params=select).status_code == 400
        assert client.post("/sparql", data={"update": "DELETE WHERE { data:S0 ?p ?o }"} | where).status_code == 204
        assert client.get("/sparql", params=select | where).json()["results"]["bindings"] == []
        described = client.get("/api/describe").json()["libraries"]
        assert {name: each["cases"] for name, each in described.items()} == {"a&b": 119, "dear": 120}
