from collections import Counter

import pandas as pd
import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from likewise import KnowledgeBase, LikewiseError
from likewise.kb.dataset import HISTORY_GRAPH, RECORD_GRAPH
from likewise.kb.sparql import over_graphs
from likewise.ontologies.vocabulary import LW, PREFIXES

NAMES = PREFIXES | {"": "http://e.org/"}
HEAD = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in NAMES.items())
OVERLAPPING = """
    :a :p :b ; :n 1 . :g { :a :p :b, :c ; :q :b ; :n 1, 2 . :b :p :c ; :q :c ; :n 2 . :c :name "c"@en }
    :h { :a :p :b, :c . :b :p :c ; :n 2 . :c :p :a ; :name "c"@en ; :list :l . :l rdf:first 1 ; rdf:rest () }
    :i { :l rdf:first 1 . :r rdf:reifies <<( :a :p :b )>> ; :by :c } :j { :r :by :c }"""


@pytest.fixture(scope="module")
def overlapping(tmp_path_factory):
    """A knowledge base whose graphs repeat each other, and a store with the union of all that a query sees there."""
    (file := tmp_path_factory.mktemp("graphs") / "in.trig").write_text(HEAD + OVERLAPPING)
    kb, union = KnowledgeBase().load(file), ox.Store()
    kb.query("ASK { ?s ?p ?o }")
    seen = [quad for quad in kb.store.quads if quad.graph_name not in (RECORD_GRAPH, HISTORY_GRAPH)]
    union.extend([*seen, *(ox.Quad(*quad.triple) for quad in seen)])
    return kb, union


def same_answers(overlapping, query):
    kb, union = overlapping
    expected, found = union.query(query, prefixes=NAMES), kb.query(query)
    assert list(found.columns) == [variable.value for variable in expected.variables]
    rows = (tuple(term and getattr(term, "value", str(term)) for term in row) for row in expected)
    cells = found.astype(object).where(found.notna(), None).to_numpy().tolist()
    spelt = (tuple(None if c is None else f"{c:g}" if isinstance(c, float) else str(c) for c in row) for row in cells)
    assert Counter(spelt) == Counter(rows)


ENDS = st.sampled_from(["?x", "?y", "$z", "?x", "?y", ":a", ":c", "[]", "[ :n ?n ]"])
VERBS = st.sampled_from([":p", ":q", ":n", ":p/:p", "^:p", "(:p/^:q)", ":p|:q", ":p+", ":p/:q?", "^(:p/:q)"])
TRIPLES = st.builds("{} {} {} .".format, ENDS, VERBS, ENDS) | st.builds(":a ?v {} ; :p :b, ?y .".format, ENDS)
GROUPS = st.recursive(
    TRIPLES,
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *("{} {}", "{} OPTIONAL {{ {} }}", "{{ {} }} UNION {{ {} }}", "{} MINUS {{ {} }}", "{} {{ {} }}"),
                *("{} FILTER NOT EXISTS {{ {} }}", "{} FILTER(?x!=:b) {}", "{} VALUES ?y {{ :b :b :c }} {}"),
                *("{} OPTIONAL {{ {} FILTER(?y != :c) }}", "{} {{ SELECT ?x {{ {} }} }}", "{} GRAPH :h {{ {} }}"),
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=4,
)


@given(group=GROUPS)
def test_a_query_sees_the_union_of_the_graphs(overlapping, group):
    same_answers(overlapping, f"SELECT ?x ?y ?z ?n ?v {{ {group} }}")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }",
        "SELECT (COUNT(*) AS ?n) { [] :p [] }",
        "SELECT (COUNT(*) AS ?n) { :a :p :b }",
        "SELECT (COUNT(*) AS ?n) { :a !:n ?o }",
        "SELECT DISTINCT ?s (SUM(?n) AS ?sum) { ?s :n ?n } GROUP BY ?s",
        "select*{?s :p[:n 2];:n 1.}",
        'SELECT * { ?s :name "c"@en ; :list ( ?first ) # ?s :p ?o }\n }',
        "SELECT * { _:b :p ?o FILTER((?o<:z)||?o>:a||true) _:b :n ?n FILTER((?n<3)&&?n>0) }",
        "SELECT * { ?s :p ?o {| :by ?who |} }",
        "SELECT * { << ?s :p ?o ~ ?r >> :by ?who . ?r rdf:reifies <<( ?s ?p [] )>> }",
        "SELECT ?s { ?s :n 1 FILTER EXISTS { SELECT (COUNT(*) AS ?k) { :b :p ?o } HAVING (COUNT(*) = 1) } }",
        "BASE <http://e.org/> PREFIX e: <> SELECT * { <a> e:p ?o } VALUES ?o { :b }",
    ],
)
def test_each_form_of_pattern_counts_a_triple_once(overlapping, query):
    same_answers(overlapping, query)


def test_from_makes_a_union_too(overlapping):
    assert overlapping[0].query("SELECT (COUNT(*) AS ?n) FROM :g FROM :h FROM :g { ?s :p ?o }").n[0] == 4


def test_what_is_stated_shared_and_learned_counts_once(saved, sales):
    qprop = HEAD + "data:price lw:qprop data:area ."
    kb = KnowledgeBase().load(saved(qprop, "shared.ttl")).load(sales, ontology=saved(qprop + " ", "own.ttl"))
    assert len(kb.query("SELECT * { data:price lw:qprop ?q FILTER (?q = data:area) }")) == 1
    assert len(kb.query("SELECT * { data:price ?p data:area }")) == 1


def test_isa_and_genls_match_wherever_a_predicate_stands(saved):
    text = ":tom a :Cat ; :n 1 . :rex lw:isa :Dog ; :n 2 . :Cat rdfs:subClassOf :Pet . lw:isa rdfs:label 'is a' ."
    kb = KnowledgeBase().load(saved(HEAD + text, "in.ttl"))
    for pattern in (
        ":tom lw:isa :Cat . :rex a :Dog ; lw:isa :Dog",
        f":Cat <{LW.genls}> :Pet",
        ":tom lw:isa/lw:genls+ :Pet",
        ":Cat ^(lw:isa|:n) :tom",
        "VALUES ?p { lw:isa } :tom ?p :Cat",
        "lw:isa rdfs:label 'is a' FILTER (STRLEN('lw:isa') = 6)",
    ):
        assert kb.query(f"ASK {{ {pattern} }}"), pattern
    assert set(kb.query("CONSTRUCT WHERE { ?x lw:isa :Dog }").predicates()) == {rdflib.URIRef(LW.isa)}
    assert kb.update("DELETE { ?x lw:isa :Dog } INSERT { ?x lw:isa :Cat } WHERE { ?x lw:isa :Dog }") == (1, 1)
    assert kb.update("DELETE DATA { :Cat lw:genls :Pet }") == (1, 0)
    assert kb.query("ASK { :rex a :Cat }")


def test_an_update_matches_in_the_graphs_that_a_request_names(saved):
    kb = KnowledgeBase().load(saved(HEAD + ":g { :a :n 1 } :h { :b :n 2 }", "in.trig"))
    update = "INSERT { ?s :m ?n } WHERE { ?s :n ?n } ; DELETE WHERE { GRAPH ?g { ?s :n ?n } }"
    assert kb.update(over_graphs(update, ["http://e.org/g"], ["http://e.org/h"], update=True)) == (1, 1)
    assert kb.query("ASK { :a :n 1 ; :m 1 FILTER NOT EXISTS { :b :n|:m [] } }")
    with pytest.raises(LikewiseError, match="USING or WITH"):
        over_graphs("WITH :g DELETE { ?s ?p ?o } WHERE { ?s ?p ?o }", ["http://e.org/g"], [], update=True)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("SELECT * { ?c dta:area ?a }", 'line 1, column 15: the prefix "dta:" is unknown. Did you mean "data"?'),
        ("SELECT * { ?c foaf:name ?a }", "Declare it with PREFIX foaf:"),
        (
            "SELECT * {\n ?c data:area ?a\n ?c data:age ?b }",
            'line 3, column 2: "?c" stands where there should be a dot',
        ),
        ("SELECT * { ?c data:area }", "should be an object"),
        ("SELECT * { ?c data:area ?a ", 'column 10: this "{" is never closed'),
        ("SELECT * { ?c data:area ?a FILTER(?a > 1 }", 'this "(" is never closed'),
        ("SELECT * { ?c data:town 'Ames }", "this string never ends"),
        ("SELEC * {}", 'Did you mean "SELECT"?'),
        ("SELECT * { ?c area ?a }", "A name has a prefix"),
        ("SELECT * { ?c <area> ?a }", "<area> is not a whole IRI"),
        ("SELECT ?c COUNT(?a) { ?c ?p ?a }", "(COUNT(?x) AS ?result)"),
        ("SELECT ?c (COUNT(?a) AS ?n) { ?c ?p ?a }", "Add it to GROUP BY"),
        ("SELECT * { ?c ?p ?a } GROUP BY ?c", "Name the variables"),
        ("SELECT (1 AS ?a) { ?c ?p ?a }", "already has one"),
        ("SELECT ?a ?a { ?c ?p ?a }", "one variable twice"),
        ("SELECT * { ?c ?p ?a } LIMIT 1 ORDER BY ?a", "near the end of"),
        ("CLEAR ALL", "This is an update"),
        ('SELECT (lw:estimateLow(data:1, data:price, "high") AS ?v) {}', 'The level is "high"'),
        ("SELECT (lw:estimateLow(data:1, data:price, 90) AS ?v) {}", "level"),
        (
            "SELECT (lw:estimate(data:1) AS ?v) {}",
            "lw:estimate was given 1 argument. It takes (case, quantity, level).",
        ),
        ("SELECT (lw:estimat(data:1, data:price) AS ?v) {}", 'Did you mean "lw:estimate"?'),
    ],
)
def test_a_mistake_is_named(priced, query, words):
    with pytest.raises(LikewiseError) as raised:
        priced.query(query)
    assert words in str(raised.value)
    assert "expected" not in str(raised.value)


@pytest.fixture(scope="module")
def priced():
    return KnowledgeBase().load(pd.DataFrame({"area": [1, 2, 3], "price": [2, 4, 6]}))
