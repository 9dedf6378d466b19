import json
import re
import shutil
import socket
import tempfile
from pathlib import Path

import owlready2
import pandas as pd
import pyoxigraph as ox
import pyshacl
import pytest
import rdflib
from hypothesis import example, given
from hypothesis import strategies as st
from rdflib.compare import isomorphic

from likewise import KnowledgeBase, LikewiseError
from likewise.kb.dataset import HISTORY_GRAPH
from likewise.ontologies import checking
from likewise.ontologies.vocabulary import DATA, LW, PREFIXES, RDF, TYPE, XSD

HEAD = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in PREFIXES.items()) + "@prefix : <http://e.org/> .\n"
ONTOLOGY = """<http://e.org/> a owl:Ontology .
    :House a owl:Class ; rdfs:label "house"@en-GB ; lw:genls :Building ; rdfs:subClassOf
        [ a owl:Restriction ; owl:onProperty :owner ; owl:maxCardinality "1"^^xsd:nonNegativeInteger ] .
    :Home a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:unionOf ( :House :Flat ) ] .
    :Flat a owl:Class ; rdfs:comment "no xsd:string"^^xsd:string, "plain", "both", "both"^^xsd:string .
    :owner a owl:ObjectProperty ."""
CASES = ':h lw:isa :House ; a :House ; :rooms "03"^^xsd:int, 3 ; :area 1.50 ; :lot [ :area 1.0E3 ] .'


def canonical(path):
    """Return a file's dataset with every literal as it is written, and blank nodes named by their surroundings."""
    dataset = ox.Dataset(ox.parse(path=path, format=ox.RdfFormat.from_extension(path.suffix[1:])))
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return sorted(map(str, dataset))


def exported(kb, path, **options):
    kb.export(path, **options)
    return path


def typed(*forms):
    return [
        ox.Literal(text, datatype=ox.NamedNode(XSD + kind)) for kind, *texts in map(str.split, forms) for text in texts
    ]


BLANKS = st.sampled_from([ox.BlankNode(name) for name in "abcd"])
IRIS = st.sampled_from(["http://e.org/a", "urn:x:1", DATA + "Acme_Inc.", DATA + "2020", DATA + "ሰ", LW.isa]).map(
    ox.NamedNode
)
PREDICATES = st.sampled_from(
    [TYPE, LW.isa, LW.genls, RDF + "first", RDF + "li", "http://e.org/p", DATA + "area%20%28m2%29", DATA + "2020"]
).map(ox.NamedNode)
LITERALS = st.one_of(
    st.sampled_from(
        typed(
            *("int 5 05", "integer 5 +5 -0 five", "nonNegativeInteger 5", "decimal 5 5.0 5.50 .5", "boolean 1 true"),
            *("double 5 5e0 0.1 0.10 -0 1E400 NaN", "float 0.1234567891", "date 2020-01-01 2020-01-01+00:00"),
            *("dateTime 2020-01-01T24:00:00.0Z", "dateTimeStamp 2020-01-01T10:00:00Z", "duration PT60S", "token a"),
        )
    ),
    st.floats(allow_nan=False).map(lambda number: ox.Literal(repr(number), datatype=ox.NamedNode(XSD + "double"))),
    st.builds(ox.Literal, st.text(' \t\r\n"\\<&é5', max_size=4), language=st.sampled_from([None, "de", "en-gb"])),
    st.builds(ox.Literal, st.just("5"), datatype=st.just(ox.NamedNode(DATA + "Kilometer"))),
    st.builds(ox.Literal, st.just('{"b": [1.0], "a": "\\""}'), datatype=st.just(ox.NamedNode(RDF + "JSON"))),
)
GRAPHS = st.sampled_from([ox.DefaultGraph(), ox.DefaultGraph(), ox.NamedNode("http://e.org/g"), ox.BlankNode("a")])
QUADS = st.lists(
    st.builds(ox.Quad, IRIS | BLANKS, PREDICATES, IRIS | BLANKS | LITERALS, GRAPHS), min_size=1, max_size=25
)


@pytest.mark.parametrize("suffix", ["ttl", "rdf", "trig", "jsonld", "cycl"])
@given(quads=QUADS)
@example(quads=list(ox.parse(HEAD + ONTOLOGY + CASES, ox.RdfFormat.TURTLE)))
def test_any_graph_comes_back_as_it_was_written(suffix, quads):
    with tempfile.TemporaryDirectory() as name:
        source, between, last = (Path(name, each) for each in ("in.nq", f"between.{suffix}", "out.nq"))
        ox.serialize([quad.triple for quad in quads] if suffix in ("ttl", "rdf") else quads, source)
        KnowledgeBase().load(source).export(between)
        if suffix in ("ttl", "rdf", "trig"):
            (read := rdflib.Dataset()).parse(between)
            assert list(read.quads())
        assert canonical(exported(KnowledgeBase().load(between), last)) == canonical(source)


@pytest.mark.parametrize("suffix", ["ttl", "nt", "rdf", "jsonld"])
def test_a_folder_gives_back_its_source_and_ontology(saved, tmp_path, suffix):
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(saved(HEAD + CASES, "cases.ttl"), ontology=saved(HEAD + ONTOLOGY, "o.ttl")).query("ASK { ?s ?p ?o }")
    whole = saved(HEAD + ONTOLOGY + CASES, "whole.ttl")
    with KnowledgeBase(tmp_path / "kb") as kb:
        file = exported(kb, tmp_path / f"out.{suffix}")
        assert canonical(file) == canonical(whole)
        assert isomorphic(rdflib.Graph().parse(file), rdflib.Graph().parse(whole))
        assert isomorphic(kb.as_graph(), rdflib.Graph().parse(whole))
        assert canonical(exported(kb.load(file), tmp_path / "again.nt")) == canonical(whole)


@pytest.mark.parametrize("suffix", ["trig", "cycl"])
def test_each_library_keeps_its_own_spellings(saved, tmp_path, suffix):
    kb, shared = KnowledgeBase().load(saved(HEAD + ONTOLOGY, "o.ttl")), HEAD + ONTOLOGY
    texts = {"one": ':h :rooms "3"^^xsd:int ; :lot [ :area 5 ] .', "two": ":h :rooms 3 . :g { :h :area 1.50 }"}
    for name, text in texts.items():
        kb.load(saved(HEAD + text, f"{name}.trig"), library=name)
    again = KnowledgeBase().load(exported(kb, tmp_path / f"all.{suffix}"))
    for name, text in texts.items():
        file = exported(again, tmp_path / "out.nq", library=name)
        assert canonical(file) == canonical(saved(shared + text, "expected.trig"))
        assert "@en-GB" in file.read_text()


def test_what_is_changed_or_removed_does_not_come_back(saved, tmp_path):
    kb = KnowledgeBase().load(saved(HEAD + ':a :n "1"^^xsd:int ; :m 1.50 . :secret :n "2"^^xsd:int .', "in.ttl"))
    kb.remove("secret")
    kb.update("DELETE DATA { :a :n 1 } ; INSERT DATA { :a :n 2 ; :lot [ :m 3 ] }")
    expected = saved(HEAD + ":a :n 2 ; :m 1.50 ; :lot [ :m 3 ] .", "expected.ttl")
    assert canonical(exported(kb, tmp_path / "out.ttl")) == canonical(expected)
    assert not any("secret" in str(quad) for quad in kb.store.quads if quad.graph_name != HISTORY_GRAPH)


def test_statements_about_statements_keep_their_blank_nodes(saved, tmp_path):
    source = saved(HEAD + '_:h :rooms "3"^^xsd:int {| :by _:x |} . _:x :name "س"@ar--rtl .', "in.ttl")
    kb = KnowledgeBase().load(source)
    assert canonical(exported(kb, tmp_path / "out.ttl")) == canonical(source)
    for suffix in ("jsonld", "cycl"):
        with pytest.raises(LikewiseError, match="no form for RDF's triple terms"):
            kb.export(tmp_path / f"out.{suffix}")


def test_xml_is_read_as_other_parsers_read_it(saved, tmp_path):
    text = f"""<rdf:RDF xmlns:rdf="{RDF}" xmlns:e="http://e.org/"><rdf:Description rdf:about="http://e.org/a">
        <e:note xml:lang="pt-BR">two\r\nlines</e:note><e:text rdf:parseType="Literal"><b>bold</b> move</e:text>
        </rdf:Description></rdf:RDF>"""
    source = saved(text, "in.rdf")
    file = exported(KnowledgeBase().load(source), tmp_path / "out.ttl")
    assert isomorphic(rdflib.Graph().parse(file), rdflib.Graph().parse(source))


def test_pizza_is_the_same_ontology_in_owlready2(shared, tmp_path):
    source = shared / "data/published/pizza.owl"
    file = exported(KnowledgeBase().load(source), tmp_path / "out.owl")

    def classes(path):
        ontology = owlready2.World().get_ontology(path.resolve().as_uri()).load(only_local=True)
        return {each.iri: len(each.is_a) + len(each.equivalent_to) for each in ontology.classes()}

    assert len(classes(file)) == 99
    assert classes(file) == classes(source)
    ours, theirs = (
        {t for t in rdflib.Graph().parse(each) if rdflib.BNode not in map(type, t)} for each in (file, source)
    )
    assert ours == theirs


def test_any_column_can_be_exported_as_xml(tmp_path):
    frame = pd.DataFrame({"id": ["a", "b c", "D.C."], "area (m2)": [1.5, 2, 3], "2020": [4, 5, 6], "%": list("xyx")})
    kb = KnowledgeBase().load(frame, id="id")
    graph = rdflib.Graph().parse(file := exported(kb, tmp_path / "out.rdf"))
    stand_in = graph.value(predicate=rdflib.OWL.equivalentProperty, object=rdflib.URIRef(DATA + "2020"))
    assert sorted(map(float, graph.objects(None, stand_in))) == [4, 5, 6]
    assert KnowledgeBase().load(file).describe() == kb.describe()


def test_text_that_xml_cannot_hold_is_refused(saved, tmp_path):
    with pytest.raises(LikewiseError, match=r'U\+0007 in the "note" of "a"'):
        KnowledgeBase().load(saved(HEAD + 'data:a data:note "\\u0007" .', "in.ttl")).export(tmp_path / "out.rdf")
    assert not (tmp_path / "out.rdf").exists()


@pytest.mark.parametrize("suffix", ["ttl", "trig", "rdf"])
def test_terms_of_json_ld_are_not_all_prefixes(saved, tmp_path, suffix):
    context = {"my ns": "http://e.org/", "1st": "http://f.org/", "xmlish": "http://g.org/"}
    document = {"@context": context, "@id": "http://e.org/a", "http://f.org/n": 1, "http://g.org/m": 2}
    kb = KnowledgeBase().load(saved(json.dumps(document), "in.jsonld"))
    assert len(rdflib.Dataset().parse(exported(kb, tmp_path / f"out.{suffix}"))) == 2
    assert kb.query("ASK { ?a xmlish:m 2 }")


def test_a_named_graph_is_no_microtheory_in_cycl(saved, tmp_path):
    kb = KnowledgeBase().load(saved(HEAD + ":g { :a :n 1 . :b :n 2 . :c :n 3 }", "in.trig"))
    assert KnowledgeBase().load(exported(kb, tmp_path / "out.cycl")).describe() == kb.describe()


def test_cycl_keeps_what_else_is_said_of_a_term(saved, tmp_path):
    text = """:t a lw:ContextualizedValueTerm ; lw:function lw:HighValueContextualizedFn ; lw:quantity :height ;
        lw:context :Player ; lw:denotes :Tall ; lw:lowerBound 2.0 . :ada a :Tall ; :height 2.1 ."""
    cycl = exported(KnowledgeBase().load(source := saved(HEAD + text, "in.ttl")), tmp_path / "out.cycl")
    assert canonical(exported(KnowledgeBase().load(cycl), tmp_path / "out.nt")) == canonical(source)


def rivers(*lengths):
    return "".join(f"(flow R{at} {10 + at})\n(length R{at} {length})\n" for at, length in enumerate(lengths))


def test_a_number_with_a_unit_is_a_quantity_in_cycl(saved, tmp_path):
    text = rivers(*(f"(Kilometer {100 + 10 * at})" for at in range(12))) + "(length T (Meter 205000.0))\n"
    kb = KnowledgeBase().load(saved(text, "in.cycl"))
    assert kb.describe()["attributes"]["length"]["unit"] == "kilometer"
    assert kb.estimate("flow", case="T").value == pytest.approx(20.5, abs=0.1)
    assert kb.estimate("flow", {"length": "100 miles"}).value == pytest.approx(16.1, abs=0.1)
    assert sorted(exported(kb, tmp_path / "out.cycl").read_text().splitlines()) == sorted(text.splitlines())
    kb.correct("T", {"length": 155})
    assert kb.estimate("flow", case="T").value == pytest.approx(15.5, abs=0.1)


@pytest.mark.parametrize(
    ("usual", "other", "expected"),
    [
        ("(Foot-UnitOfMeasure 1)", "(Inch 24)", 2),
        ("(SquareKilometer 1)", "(Hectare 300)", 3),
        ("((Kilo Meter) 1)", "(Meter 500)", 0.5),
        ("(MetersPerSecond 1)", "((PerFn (Kilo Meter) Hour) 36)", 10),
        ("(YearsDuration 1)", "(MonthsDuration 6)", 0.5),
        ("(DegreeCelsius 1)", "(DegreeFahrenheit 212)", 100),
        ("(Widgets 1)", "(Widgets 7)", 7),
        ("(Dollar-UnitedStates 1)", "(Euro 7)", None),
        ("(Kilometer 1)", "(RoomFn 7)", None),
    ],
)
def test_cyc_units_convert_where_they_can(saved, usual, other, expected):
    column = KnowledgeBase().load(saved(rivers(usual, usual, other), "in.cycl")).library.quantity("length")
    assert column.cell(2) == (expected and pytest.approx(expected))


@pytest.fixture
def checked(likewise, saved):
    def check(text):
        ran = likewise("ontology", "check", saved(f"{HEAD}@prefix sh: <{rdflib.SH}> . {text}", "checked.ttl"))
        return ran.status, " ".join(ran.out.split())

    return check


needs_java = pytest.mark.skipif(not shutil.which("java"), reason="HermiT needs Java.")
OWNED = """:owner a owl:ObjectProperty . :House a owl:Class ; rdfs:subClassOf
    [ a owl:Restriction ; owl:onProperty :owner ; owl:maxCardinality "1"^^xsd:nonNegativeInteger ] ."""
AGED = """:age a owl:DatatypeProperty ; rdfs:range
    [ a rdfs:Datatype ; owl:onDatatype xsd:integer ; owl:withRestrictions ( [ xsd:minInclusive 0 ] ) ] ."""
CROWD = "".join(f":p{number} a :Person ; :age {number} .\n" for number in range(400))


@needs_java
@pytest.mark.parametrize(
    ("text", "words"),
    [
        (OWNED + ":h a :House ; :owner :a, :b . :a owl:differentFrom :b .", "contradicts itself"),
        (AGED + CROWD + ":zoe a :Person ; :age -5 .", "contradicts itself"),
        (OWNED + AGED + ':h a :House ; :owner :a, :b ; rdfs:label "東\\n"@ja . :a :age 5 .', "No problem found."),
        (
            OWNED + ":Café a owl:Class ; lw:genls :House, [ a owl:Restriction ; owl:onProperty :owner ; "
            "owl:minCardinality 2 ] .",
            "- Nothing can be a Café: what is stated of that class contradicts itself. 1 problem",
        ),
    ],
    ids=["cardinality", "facet", "sound", "unsatisfiable"],
)
def test_check_gives_the_verdict_of_hermit(checked, text, words):
    status, out = checked(text)
    assert (status, words in out) == (words != "No problem found.", True)


@needs_java
def test_check_finds_the_empty_classes_of_pizza(likewise, shared):
    out = likewise("ontology", "check", shared / "data/published/pizza.owl").out
    assert re.findall(r"Nothing can be a (\w+)", out) == ["CheeseyVegetableTopping", "IceCream"]


@needs_java
def test_check_says_when_hermit_runs_out_of_time(checked, monkeypatch):
    monkeypatch.setattr(checking, "HERMIT_SECONDS", 0.01)
    assert "so OWL consistency was not checked" in checked(AGED + CROWD)[1]


@pytest.mark.parametrize(
    "constraint",
    [
        "sh:path :rooms ; sh:datatype xsd:int",
        "sh:path :lot ; sh:nodeKind sh:BlankNode",
        "sh:path [ sh:inversePath :owns ] ; sh:minCount 1",
        "sh:path ( :lot :area ) ; sh:minCount 1",
        "sh:path :rooms ; sh:in ( '3'^^xsd:int )",
        "sh:path :rooms ; sh:sparql [ sh:select 'SELECT $this { $this $PATH 4 }' ]",
    ],
)
@pytest.mark.parametrize("house", [":rooms '3'^^xsd:int ; :lot [ :area 5 ] . :p :owns :h", ":rooms 4 ; :lot :l"])
def test_check_gives_the_verdict_of_pyshacl(checked, monkeypatch, tmp_path, constraint, house):
    monkeypatch.setenv("PATH", "")
    status, out = checked(f":h a :House ; {house} . [] sh:targetClass :House ; sh:property [ {constraint} ] .")
    conforms = pyshacl.validate(rdflib.Graph().parse(tmp_path / "checked.ttl"))[0]
    assert conforms == (status == 0) == ("- h" not in out) == (":owns" in house)
    assert "HermiT needs Java" in out


@pytest.mark.parametrize("pattern", ["SERVICE <{}> {{ $this ?p ?o }}", r"SERV\\u0049CE <{}> {{ $this ?p ?o }}"])
def test_a_shape_fetches_nothing(checked, monkeypatch, pattern):
    monkeypatch.setenv("PATH", "")
    with socket.create_server(("127.0.0.1", 0)) as server:
        select = f"SELECT $this {{ {pattern.format(f'http://127.0.0.1:{server.getsockname()[1]}/')} }}"
        status, out = checked(f"[] sh:targetNode :h ; sh:sparql [ sh:select '{select}' ] .")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert (status, "shapes cannot be applied" in out, "SERVICE" in out) == (1, True, True)
