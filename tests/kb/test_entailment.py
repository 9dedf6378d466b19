"""What SPARQL and `why` see of an ontology's consequences. tests/reasoner/test_graphs.py has what estimates see."""

import random

import owlrl
import pytest
import rdflib
from pyoxigraph import NamedNode
from rdflib import OWL, RDF, RDFS

from likewise import KnowledgeBase
from likewise.kb.dataset import ENTAILED_GRAPH

EX = "http://example.org/"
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
