"""What SPARQL and `why` see of an ontology's consequences. tests/reasoner/test_entailed.py has what estimates see."""

import json
import random
import shutil
from pathlib import Path

import owlrl
import pytest
import rdflib
from pyoxigraph import NamedNode, Quad
from rdflib import OWL, RDF, RDFS

from likewise import KnowledgeBase, LikewiseError
from likewise.kb.dataset import ENTAILED_GRAPH

EX = "http://example.org/"
MONDIAL = "http://www.semwebtech.org/mondial/10/meta#"
HEAD = f"@prefix : <{EX}> . @prefix owl: <{OWL}> . @prefix rdfs: <{RDFS}> . @prefix rdf: <{RDF}> .\n"
TYPE = NamedNode(str(RDF.type))
SCHEMA = """
:Water owl:disjointUnionOf (:Lake :Sea) . :Water rdfs:subClassOf :Feature .
:flowsInto a owl:TransitiveProperty ; owl:inverseOf :fedBy ; rdfs:range :Water .
"""
WATERS = """
:Garda a :Lake ; :depth 346 ; :flowsInto :Po . :Po :depth 8 ; :flowsInto :Adriatic .
:Adriatic a :Sea ; :depth 1233 . :Como a :Lake ; :depth 425 .
"""


def ex(name):
    return NamedNode(EX + name)


def things(kb, pattern, **options):
    return sorted(each.removeprefix(EX) for each in kb.query(f"SELECT ?x {{ {pattern} }}", **options).x)


@pytest.fixture
def load(saved):
    def loading(*texts, folder=None):
        kb = KnowledgeBase(folder)
        for at, text in enumerate(texts):
            kb.load(saved(HEAD + text, f"source{at}.ttl"))
        return kb

    return loading


def generated(seed):
    """Return statements of Turtle, with every kind of axiom among a few classes, properties and things."""
    draw = random.Random(seed)
    c, p, x, d = (
        lambda letter=letter, count=count: f":{letter}{draw.randrange(count)}"
        for letter, count in (("C", 9), ("p", 6), ("x", 9), ("d", 3))
    )

    def restriction():
        on, value = draw.choice([(p(), x()), (d(), draw.randrange(3))])
        return f"[ a owl:Restriction ; owl:onProperty {on} ; owl:hasValue {value} ]"

    axioms = [
        lambda: f"{c()} rdfs:subClassOf {c()}",
        lambda: f"{c()} owl:equivalentClass {c()}",
        lambda: f"{p()} rdfs:subPropertyOf {p()}",
        lambda: f"{d()} rdfs:subPropertyOf {d()}",
        lambda: f"{p()} owl:equivalentProperty {p()}",
        lambda: f"{draw.choice([p, d])()} rdfs:domain {c()}",
        lambda: f"{p()} rdfs:range {c()}",
        lambda: f"{p()} owl:inverseOf {p()}",
        lambda: f"{p()} a owl:SymmetricProperty",
        lambda: f"{p()} a owl:TransitiveProperty",
        lambda: f"{x()} owl:sameAs {x()}",
        lambda: f"{c()} rdfs:subClassOf {restriction()}",
        lambda: f"{c()} owl:equivalentClass {restriction()}",
        lambda: f"{c()} owl:unionOf ({c()} {c()})",
        lambda: f"{c()} owl:disjointUnionOf ({c()} {c()})",
        lambda: f"{c()} owl:equivalentClass [ owl:intersectionOf ({c()} {restriction()}) ]",
        lambda: f"{c()} owl:oneOf ({x()} {x()})",
        lambda: f"{p()} rdfs:subPropertyOf owl:sameAs",
        lambda: ":kind rdfs:subPropertyOf rdf:type",
        lambda: ":within rdfs:subPropertyOf rdfs:subClassOf",
        lambda: f"{p()} owl:sameAs {p()}",
    ]
    facts = [lambda: f"{x()} a {c()}", lambda: f"{x()} {p()} {x()}", lambda: f"{x()} {d()} {draw.randrange(3)}"]
    about_classes = [f"{x()} :kind {c()}", f"{c()} :within {c()}"]
    return [each() for each in draw.sample(axioms, 9)], [draw.choice(facts)() for _ in range(14)] + about_classes


def comparable(graph):
    """Return the statements among the generated names, without those that say that a thing is itself."""
    hierarchy = (RDFS.subClassOf, RDFS.subPropertyOf, OWL.equivalentClass, OWL.equivalentProperty, OWL.sameAs)
    return {
        (s, p, o)
        for s, p, o in graph
        if s.startswith(EX)
        and (o.startswith(EX) or isinstance(o, rdflib.Literal))
        and (p.startswith(EX) or p == RDF.type or (p in hierarchy and s != o))
    }


def by_owlrl(statements):
    # OWL 2 RL has no rule for a disjoint union, which is a union too.
    text = HEAD + " .\n".join(statements).replace("disjointUnionOf", "unionOf") + " ."
    graph = rdflib.Graph().parse(data=text, format="turtle")
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    return comparable(graph)


def by_likewise(kb):
    dataset = kb.open_library().dataset
    stated, entailed = (
        {quad.triple for quad in quads}
        for quads in ([*dataset.cases(), *dataset.inherited()], dataset.graph(ENTAILED_GRAPH))
    )
    assert not stated & entailed
    for triple in entailed:
        derivation = dataset.why(*triple)
        assert derivation.statement == triple
        assert derivation.rule
        assert set() < set(derivation.stated) <= stated
    return comparable(rdflib.Graph().parse(data="".join(f"{each} .\n" for each in stated | entailed), format="nt"))


@pytest.mark.parametrize("seed", range(12))
def test_it_entails_what_owlrl_does_before_and_after_premises_go(load, seed):
    axioms, facts = generated(seed)
    kb = load(" .\n".join(facts) + " .", " .\n".join(axioms) + " .")
    gone = {*facts[:4], *[each for each in axioms if not {"[", "("} & set(each)][:2]}
    for statements in ([*axioms, *facts], [each for each in (*axioms, *facts) if each not in gone]):
        ours, theirs = by_likewise(kb), by_owlrl(statements)
        assert ours == theirs
        kb.update(f"PREFIX : <{EX}> DELETE DATA {{ {' . '.join(gone)} }}")


def test_sparql_sees_a_shared_ontologys_consequences(load):
    kb = load(SCHEMA, WATERS)
    assert things(kb, "?x a :Feature") == ["Adriatic", "Como", "Garda", "Po"]
    assert things(kb, ":Adriatic :fedBy ?x") == ["Garda", "Po"]
    assert things(kb, "?x rdfs:subClassOf :Feature ; rdfs:subClassOf :Water") == ["Lake", "Sea"]
    assert things(kb, f"GRAPH {ENTAILED_GRAPH} {{ ?x :flowsInto :Adriatic }}") == ["Garda"]


def test_a_derivation_names_its_rules_down_to_what_was_stated(load):
    dataset = load(SCHEMA, WATERS).open_library().dataset
    fed = dataset.why(ex("Adriatic"), ex("fedBy"), ex("Garda"))
    chain, axiom = fed.premises
    assert (fed.rule, chain.rule, axiom.rule) == ("inverse property", "transitive property", None)
    assert [each.statement.subject for each in chain.premises] == [ex("Garda"), ex("Po"), ex("flowsInto")]
    assert dataset.why(ex("Como"), TYPE, ex("Lake")).premises == ()
    assert dataset.why(ex("Como"), TYPE, ex("Sea")) is None


def test_further_statements_have_consequences_that_are_not_stored(load):
    kb = load(SCHEMA, WATERS)
    dataset, further = kb.open_library().dataset, [Quad(ex("Como"), ex("flowsInto"), ex("Po"))]
    assert {(quad.subject, quad.object) for quad in dataset.entailed_by(further)} == {
        (ex("Como"), ex("Adriatic")),
        (ex("Adriatic"), ex("Como")),
        (ex("Po"), ex("Como")),
    }
    library = dataset.library_with([Quad(ex("Iseo"), TYPE, ex("Lake"))])
    assert library.row("Iseo") in library.classes[EX + "Feature"]
    assert things(kb, ":Po :fedBy ?x") == ["Garda"]


def test_consequences_follow_every_kind_of_change_across_reopenings(load, saved, tmp_path):
    def fed(change=lambda kb: None):
        with KnowledgeBase(tmp_path / "kb") as kb:
            things(kb, "?x a :Water")
            change(kb)
        with KnowledgeBase(tmp_path / "kb") as kb:
            return things(kb, ":Adriatic :fedBy ?x")

    load(WATERS, folder=tmp_path / "kb").close()
    assert fed(lambda kb: kb.load(saved(HEAD + SCHEMA, "schema.ttl"))) == ["Garda", "Po"]
    assert fed(lambda kb: kb.correct("Como", {"flowsInto": "Po"})) == ["Como", "Garda", "Po"]
    assert fed(lambda kb: kb.remove("Garda")) == ["Como", "Po"]
    assert fed(lambda kb: kb.update("DELETE DATA { :flowsInto a owl:TransitiveProperty }")) == ["Po"]
    assert fed(lambda kb: kb.update("DELETE DATA { :flowsInto owl:inverseOf :fedBy }")) == []


def test_each_library_has_its_own_consequences(load, saved):
    kb = load(SCHEMA).load(saved(HEAD + WATERS, "a.ttl"), library="italy")
    kb.load(saved(HEAD + ":Po :flowsInto :Baltic . :Baltic :depth 459 .", "b.ttl"), library="north")
    assert things(kb, ":Garda :flowsInto ?x", library="italy") == ["Adriatic", "Po"]
    assert things(kb, "?x a :Water", library="north") == ["Baltic"]


def test_an_export_holds_only_what_was_stated(load, tmp_path):
    kb = load(SCHEMA, WATERS)
    assert things(kb, "?x a :Water")
    kb.export(tmp_path / "out.nq")
    assert len((tmp_path / "out.nq").read_text().splitlines()) == len(rdflib.Graph().parse(data=HEAD + SCHEMA + WATERS))


def test_an_entailed_link_is_corrected_by_its_premise(load):
    kb = load(":twin a owl:SymmetricProperty . :a :twin :b ; :size 1 . :b :size 2 . :c :size 3 ; :twin :d .")
    with pytest.raises(LikewiseError, match="entailed by: a twin b; twin type SymmetricProperty"):
        kb.correct("b", {"twin": "c"})
    with pytest.raises(LikewiseError, match="entailed by: a twin b; twin type SymmetricProperty"):
        kb.update("DELETE DATA { :b :twin :a }")
    kb.update("INSERT DATA { :b :twin :a }")
    assert kb.open_library().dataset.why(ex("b"), ex("twin"), ex("a")).rule is None


def test_a_tables_number_is_the_ontologys(sales, saved):
    axiom = """:New owl:equivalentClass [ owl:onProperty <https://w3id.org/likewise/data#age> ; owl:hasValue 3 ] ."""
    kb = KnowledgeBase().load(sales, id="sale", ontology=saved(HEAD + axiom, "new.ttl"))
    found = kb.query("SELECT ?age { ?x a :New ; data:age ?age }")
    assert list(found.age) == [3] * (sales.age == 3).sum() != []


def test_a_folder_of_format_1_is_marked_once_it_holds_entailed_statements(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "old")
    with KnowledgeBase(folder) as kb:
        cases = kb.describe()["cases"]
        kb.update(f"INSERT DATA {{ lw:Case rdfs:subClassOf <{EX}Thing> }}")
        assert len(things(kb, f"?x a <{EX}Thing>")) == cases
    assert json.loads((folder / "likewise.json").read_text()) == {"format": 2}


@pytest.fixture
def low_limit(monkeypatch):
    monkeypatch.setattr("likewise.kb.entailment.closure.MOST_ENTAILED", 1000)


def succession(predicate):
    return "".join(f":n{at} {predicate} :n{at + 1} ; :size {at} .\n" for at in range(300))


@pytest.mark.parametrize("text", [succession(":next") + ":next a owl:TransitiveProperty .", succession("owl:sameAs")])
def test_a_runaway_source_is_refused_whole(load, saved, low_limit, text):
    kb = load(SCHEMA, WATERS)
    with pytest.raises(LikewiseError, match=r"which is the limit.*Nothing was changed"):
        kb.load(saved(HEAD + text, "runaway.ttl"), library="source1")
    assert kb.describe()["cases"] == 4


def test_a_runaway_axiom_is_refused_as_an_update_or_a_shared_ontology(load, saved, low_limit):
    kb = load(succession(":next"))
    with pytest.raises(LikewiseError, match='"transitive property", in concluding next'):
        kb.update("INSERT DATA { :next a owl:TransitiveProperty }")
    with pytest.raises(LikewiseError, match="limit"):
        kb.load(saved(HEAD + ":next a owl:TransitiveProperty .", "axiom.ttl"))
    assert things(kb, ":n0 :next ?x") == ["n1"]


def test_a_folder_that_is_past_the_limit_opens_and_can_be_mended(load, tmp_path, request):
    load(succession(":next") + ":next a owl:TransitiveProperty .", folder=tmp_path / "kb").close()
    request.getfixturevalue("low_limit")
    with KnowledgeBase(tmp_path / "kb") as kb:
        assert "Nothing is entailed" in kb.describe()["notes"][0]
        with pytest.raises(LikewiseError, match="limit"):
            kb.open_library().dataset.require_entailment()
        kb.update("DELETE DATA { :next a owl:TransitiveProperty }")
        assert things(kb, ":n0 :next ?x") == ["n1"]


def test_broken_and_deep_schemas_do_no_harm(load):
    deep = "".join(f":C{at} rdfs:subClassOf :C{at + 1} .\n" for at in range(150))
    broken = """:A owl:unionOf :loop . :loop rdf:first :C0 ; rdf:rest :loop . :B owl:unionOf 3 ; rdfs:subClassOf "x" .
    :size rdfs:range :Big ; owl:inverseOf :of . :R owl:hasValue 1 . :x owl:sameAs :x, "x" ; a :R, 4 ."""
    dataset = load(deep + broken + ":x a :C0, :B ; :size 1 .").open_library().dataset
    assert len(dataset.why(ex("x"), TYPE, ex("C150")).stated) == 151
    assert dataset.why(ex("x"), TYPE, ex("A")) is None
    assert dataset.library.described == 1


def test_mondial_by_its_schema(shared, tmp_path):
    def count(pattern):
        return int(
            dataset.values(f"PREFIX : <{MONDIAL}> SELECT (COUNT(*) AS ?n) {{ SELECT DISTINCT * {{ {pattern} }} }}")[0]
        )

    def entailed(predicate, value=None):
        found = kb.store.quads.quads_for_pattern(None, predicate, value, dataset.stored_name(ENTAILED_GRAPH))
        return sum(1 for _ in found)

    with KnowledgeBase(tmp_path / "kb") as kb:
        for part in ("meta", "europe"):
            kb.load(shared / f"data/kg/mondial/mondial-{part}.n3")
        dataset = kb.open_library().dataset
        dataset.require_entailment()
        water, area, borders, capital = (
            NamedNode(MONDIAL + n) for n in ("Water", "LargeArea", "borders", "isCapitalOf")
        )
        assert entailed(TYPE, water) >= count("{ ?x a :River } UNION { ?x a :Lake } UNION { ?x a :Sea }") > 100
        assert entailed(TYPE, area) >= count("{ ?x a :Country } UNION { ?x a :Province }") > 100
        assert entailed(borders) == count("?x :neighbor|^:neighbor|:mergesWith|^:mergesWith ?y") > 100
        assert entailed(capital) == count("?x :capital ?y") > 100


def test_a_source_joins_the_library_that_its_twins_or_equivalent_properties_are_in(load):
    same = ":Como owl:sameAs :Lario . :tiefe owl:equivalentProperty :depth ."
    stating_it = ":Benaco owl:sameAs :Garda ; :fish 25 .", ":fondo rdfs:subPropertyOf :depth . :Iseo :fondo 251 ."
    kb = load(WATERS + same, ":Lario :shore 160 .", ":Chiemsee :tiefe 73 .", *stating_it)
    assert kb.describe()["cases"] == 6
    assert kb.libraries == ["source0"]
