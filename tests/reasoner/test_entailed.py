"""What estimates make of an ontology's consequences, and that no hidden value leaks through them."""

import numpy as np
import pytest

from likewise import KnowledgeBase

HEAD = """@prefix : <http://example.org/> . @prefix lw: <https://w3id.org/likewise#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
NOISE = np.random.default_rng(0).integers(-200, 200, 60).tolist()
CARS = "".join(
    f":c{at} a :Car ; :power {50 + 5 * at} ; :price {10_000 + 1000 * at + NOISE[at]} .\n" for at in range(30)
)
GT = ":GT rdfs:subClassOf :Car, [ a owl:Restriction ; owl:onProperty :power ; owl:hasValue 180 ] ."
RATED = ":ratedPower rdfs:subPropertyOf :power . :c3 :ratedPower 65 . :c4 :ratedPower 70 ."
HORSES = ':power lw:unit "kW" . :horses lw:unit "hp" ; owl:equivalentProperty :power . :c0 :horses 67.05 .'


@pytest.fixture
def load(saved):
    return lambda text: KnowledgeBase().load(saved(HEAD + text, "cars.ttl"))


@pytest.mark.parametrize(
    "text",
    [
        RATED + ":t a :Car ; :ratedPower 180 .",
        RATED + ":t a :Car ; :ratedPower 60 ; :power 180 .",
        ":leistung owl:equivalentProperty :power . :t a :Car ; :leistung 180 .",
        ":t a :Car ; owl:sameAs :t2 . :t2 :power 180 .",
        GT + ":t a :GT .",
        HORSES + ":t a :Car ; :horses 241.4 .",
    ],
)
def test_an_entailed_value_is_evidence(load, text):
    kb = load(CARS + text)
    assert kb.describe()["cases"] == 31
    found = kb.estimate("price", case="t").value
    assert found == pytest.approx(36_000, rel=0.02)
    assert kb.fill("price").value.tolist() == pytest.approx([found])


def test_a_superclass_is_evidence_for_the_only_case_of_its_class(load):
    kinds = {"Coupe": "Sports", "Roadster": "Sports", "Van": "Work", "Pickup": "Work"}
    cars = "".join(
        f":c{at} a :{kind} ; :price {(60_000 if wide == 'Sports' else 20_000) + NOISE[at]} .\n"
        for at, (kind, wide) in enumerate([*kinds.items()] * 8)
    )
    kb = load(
        cars + ":Sports owl:unionOf (:Coupe :Roadster :Spider) . :Work owl:unionOf (:Van :Pickup) . :t a :Spider ."
    )
    assert kb.estimate("price", case="t").value == pytest.approx(60_000, rel=0.05)


def test_labels_in_any_language_name_a_thing(load):
    kb = load(CARS + ':price rdfs:label "Preis"@de, "cost"@en . :t :power 180 ; rdfs:label "Wagen"@de, "Car T"@en .')
    values = {kb.estimate(*names).value for names in (("Preis", None, "wagen"), ("cost", None, "Car T"))}
    assert values == {kb.estimate("price", case="t").value}


def test_twins_are_one_case_by_either_name(load):
    kb = load(CARS + ":t a :Car ; :power 180 ; :price 99000 ; owl:sameAs :t2 . :t2 :price 99000 ; :power 180 .")
    one, other = (kb.estimate("price", case=name) for name in ("t", "http://example.org/t2"))
    assert one.value == other.value == pytest.approx(36_000, rel=0.02)
    kb.correct("t2", {"price": 35_000})
    assert kb.query("SELECT DISTINCT ?price { :t2 :price ?price }").price.tolist() == [35_000]
    kb.remove("t2")
    assert kb.describe()["cases"] == 30


def test_equivalent_properties_are_one_attribute_by_either_name(load):
    kb = load(CARS + ":preis owl:equivalentProperty :price . :t a :Car ; :power 180 ; :preis 99000 .")
    assert set(kb.describe()["attributes"]) == {"power", "price", "type"}
    assert kb.estimate("preis", case="t").value == kb.estimate("price", case="t").value < 40_000
    kb.correct("t", {"price": None})
    assert kb.fill("preis").case.tolist() == ["http://example.org/t"]


CHEAP = ":Cheap owl:equivalentClass [ owl:onProperty :price ; owl:hasValue 5000 ]"


@pytest.mark.parametrize(
    ("axioms", "stated", "asked"),
    [
        (":listPrice rdfs:subPropertyOf :price .", "listPrice", "price"),
        (":listPrice rdfs:subPropertyOf :price .", "listPrice", "listPrice"),
        (":listPrice rdfs:subPropertyOf :price, :amount .", "listPrice", "price"),
        (':price lw:unit "m" . :other lw:unit "ft" ; owl:equivalentProperty :price .', "price", "price"),
        (CHEAP + " .", "price", "price"),
        (
            CHEAP + '; rdfs:subClassOf [ owl:onProperty :band ; owl:hasValue "A" ] . :power lw:comparedWithin :band .',
            "price",
            "price",
        ),
        (CHEAP + "; rdfs:subClassOf :Bargain, [ owl:onProperty :grade ; owl:hasValue 1 ] .", "price", "price"),
        (CHEAP + "; rdfs:subClassOf [ owl:onProperty :soldBy ; owl:hasValue :c0 ] .", "price", "price"),
    ],
)
def test_nothing_that_follows_from_a_hidden_value_gives_it_away(load, axioms, stated, asked):
    """Prices are one of two at random, so an estimate that tells which has seen the answer."""
    prices = [5000 if each < 0 else 9000 for each in NOISE[:40]]
    cars = "".join(f":c{at} a :Car ; :power {at} ; :{stated} {price} .\n" for at, price in enumerate(prices))
    kb, plain = load(cars + axioms), load(cars)
    assert kb.estimate(asked, case="c7").value == pytest.approx(plain.estimate(stated, case="c7").value)
    assert kb.evaluate(asked, folds=2).mae == pytest.approx(plain.evaluate(stated, folds=2).mae)


def test_schema_nodes_are_no_cases(load):
    schema = """:Fast owl:equivalentClass [ owl:intersectionOf (:Car [ owl:onProperty :power ; owl:someValuesFrom
    [ owl:onDatatype xsd:integer ; owl:withRestrictions ([ xsd:minInclusive 150 ]) ] ]) ] .
    :ratedPower rdfs:subPropertyOf :power ; :definedIn "ISO 1585" ."""
    described = load(CARS + GT + schema).describe()
    assert (described["cases"], set(described["attributes"])) == (30, {"power", "price", "type"})


def test_a_link_counts_whichever_way_it_was_stated(load):
    cars = "".join(f":c{at} :madeBy :m{at % 4} ; :price {10_000 * (1 + at % 4) + NOISE[at]} .\n" for at in range(40))
    kb = load(cars + ":madeBy owl:inverseOf :makes . :t a :Car . :m3 :makes :t .")
    assert kb.estimate("price", case="t").value == pytest.approx(40_000, rel=0.05)


def test_only_relations_that_open_a_new_path_are_followed(load):
    axioms = """:rival a owl:SymmetricProperty ; rdfs:subPropertyOf :relatedTo . :builtBy owl:inverseOf :builds .
    :builtBy rdfs:subPropertyOf :from . :soldBy rdfs:subPropertyOf :from ."""
    links = ":c1 :rival :c2, :c3 ; :builtBy :m . :c2 :builtBy :m ; :rival :c3 . :c3 :soldBy :m ."
    graph = load(CARS + axioms + links).library.graph
    steps = {
        iri.rpartition("/")[2]: [int((graph.steps == 2 * at + back).sum()) for back in (0, 1)]
        for at, iri in enumerate(graph.relations)
        if "example" in iri
    }
    assert steps == {"builtBy": [2, 2], "soldBy": [1, 1], "from": [3, 3], "rival": [6, 0]}


def test_a_hierarchy_is_followed_over_chains_and_a_long_succession_is_not(load):
    houses = "".join(
        f":h{at} a :House ; :within :v{at} ; :next :h{at + 1} ; :price {10_000 * (1 + at % 4) + NOISE[at]} ."
        f":v{at} :within :d{at} . :d{at} :within :region{at % 4} .\n"
        for at in range(60)
    )
    kb = load(houses + ":within a owl:TransitiveProperty . :next a owl:TransitiveProperty . :t :within :region3 .")
    assert kb.estimate("price", case="t").value == pytest.approx(40_000, rel=0.05)
    assert "http://example.org/next+" not in kb.library.graph.relations


@pytest.mark.parametrize(
    ("text", "given"), [(RATED, {"ratedPower": 180}), (GT, {"type": "GT"}), (HORSES, {"horses": 241.4})]
)
def test_a_new_case_has_what_its_values_entail(load, text, given):
    found = load(CARS + text).estimate("price", given)
    assert found.value == pytest.approx(36_000, rel=0.02)
    assert not any("was not used" in warning for warning in found.warnings)


def test_a_new_cases_level_counts_for_the_wider_property(load):
    kb = load(CARS + RATED)
    assert kb.estimate("price", {"ratedPower": "High"}).value > 30_000


def test_a_wide_class_gives_no_thing_a_quantity_of_another_sort(load):
    kb = load(CARS + ":Thing owl:unionOf (:Car :Road) . :t a :Car ; :power 180 . :m1 a :Road ; :lanes 4 .")
    assert kb.fill("price").case.tolist() == ["http://example.org/t"]


def test_a_table_is_exported_without_what_is_entailed(load, tmp_path):
    load(CARS + RATED + ":t a :Car ; :ratedPower 181 .").export(tmp_path / "cars.csv")
    assert (tmp_path / "cars.csv").read_text().count(",181") == 1
