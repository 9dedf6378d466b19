import shutil

import numpy as np
import owlready2
import pandas as pd
import pytest
import rdflib

from likewise import KnowledgeBase
from likewise.ontologies import DOMAINS
from likewise.ontologies.checking import as_owlready2
from likewise.ontologies.vocabulary import PREFIXES

HEAD = (
    "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in PREFIXES.items())
    + "@prefix : <http://example.org/mine#> .\n"
)
ORDER = ':grade lw:order "poor < fair < good < fine < best" .'


@pytest.fixture
def knowing(saved):
    return lambda turtle, frame, **options: (
        KnowledgeBase().load(saved(HEAD + turtle, "ontology.ttl")).load(frame, **options)
    )


@pytest.fixture
def graded():
    grades = ["poor", "fair", "fine", "best"] * 6
    return pd.DataFrame({"Grade": grades, "price": np.tile([10, 20, 40, 50], 6) + np.sin(np.arange(24))})


def test_an_order_places_a_value_that_no_case_has(knowing, graded):
    result = knowing(ORDER, graded).estimate("price", {"grade": "Good"})
    assert result.value == pytest.approx(30, rel=0.1)
    assert result.to_dict()["analogs"][0]["adjustments"][0]["to"] == "good"
    assert not result.warnings


def test_an_ontology_may_be_rdf_xml_or_python_classes_and_come_last(saved, graded, knowing):
    expected = knowing(ORDER, graded).estimate("price", {"grade": "good"}).value
    lw = as_owlready2()
    mine = lw.world.get_ontology("http://example.org/mine#")
    with mine:

        class grade(owlready2.DataProperty):
            order = "poor < fair < good < fine < best"

    for source in (mine, saved(rdflib.Graph().parse(data=HEAD + ORDER).serialize(format="xml"), "mine.owl")):
        assert KnowledgeBase().load(graded).load(source).estimate("price", {"grade": "good"}).value == expected


def test_siblings_match_better_than_strangers(knowing):
    cars = pd.DataFrame(
        {
            "body": ["sedan", "coupe", "lorry", "tanker"] * 5,
            "price": np.tile([20, 22, 80, 90], 5) + np.sin(np.arange(20)),
        }
    )
    taxonomy = ":Sedan skos:broader :Car . :Coupe rdfs:subClassOf :Car . "
    taxonomy += ":Lorry skos:broader :Truck . :Tanker skos:broader :Truck . :Tipper skos:broader :Truck ."
    result = knowing(taxonomy, cars).estimate("price", {"body": "tipper"})
    assert result.value == pytest.approx(85, rel=0.1)
    assert "body group Truck" in result.analogs[0].reasons[0]


def test_a_stated_direction_constrains_the_curve(knowing, sales):
    def age_effects(kb):
        analogs = kb.estimate("price", {"area": 150, "age": 40, "town": "Ames"}).analogs[:-1]
        return [
            (each.target[0] - each.analog[0]) * np.log(each.effect)
            for analog in analogs
            for each in analog.adjustments
            if each.attribute == "age"
        ]

    assert min(age_effects(KnowledgeBase().load(sales))) < -0.5
    assert min(age_effects(knowing(":price lw:qprop :age .", sales)), default=0) > -1e-9


def test_a_context_draws_analogs_from_itself(knowing, sales):
    def share_from_ames(kb):
        analogs = kb.estimate("price", {"area": 150, "age": 40, "town": "Ames"}, analogs=20).analogs
        return np.mean([sales.town[int(analog.case) - 1] == "Ames" for analog in analogs])

    assert (
        share_from_ames(knowing(":price lw:comparedWithin :town .", sales))
        == 1
        > share_from_ames(KnowledgeBase().load(sales))
    )


def test_stated_levels_and_landmarks_reach_the_graph_and_the_reasons(knowing, sales):
    stated = ':area lw:levels "cosy < 90 < family < 200 < grand" . '
    stated += '[] a lw:Landmark ; lw:quantity :age ; lw:value 50 ; rdfs:label "listing" .'
    kb = knowing(stated, sales)
    reasons = " ".join(kb.estimate("price", {"area": 250, "age": 60}).analogs[0].reasons)
    assert "both are grand in area" in reasons
    assert "above the landmark 50 (from listing on)" in reasons
    assert len(kb.query("members", collection="cosy area among all cases")) == (sales.area < 90).sum()


def test_a_determination_lends_exactly_and_fills_gaps(knowing):
    models = np.arange(30) % 10
    cars = pd.DataFrame(
        {
            "model": [f"m{each}" for each in models],
            "power": 60.0 + (models * 37) % 100,
            "price": 100.0 * ((models * 37) % 100) + 9000,
        }
    )
    cars.loc[3, "power"] = 500
    kb = knowing(":model lw:determines :power .", cars)
    exact = kb.estimate("power", case=4)
    assert (exact.low, exact.value, exact.high, [analog.case for analog in exact.analogs]) == (71, 71, 71, ["14", "24"])
    assert "model determines power" in exact.explain()
    assert "disagree" in kb.estimate("power", {"model": "m3"}).warnings[0]
    assert any(
        each.attribute == "power" and each.target == (97,)
        for analog in kb.estimate("price", {"model": "m1"}).analogs
        for each in analog.adjustments
    )


@pytest.mark.parametrize("statement", [":town a lw:NeverUsed .", ":price lw:neverUses :town ."])
def test_an_attribute_can_be_forbidden(knowing, sales, statement):
    result = knowing(statement, sales, id="sale").estimate("price", {"area": 150, "town": "Boone"})
    assert result.value == KnowledgeBase().load(sales, id="sale").estimate("price", {"area": 150}).value
    assert result.warnings == ("town was not used: the ontology forbids it.",)


def test_a_stated_unit_converts_given_values(knowing, sales):
    kb = knowing(":area <http://qudt.org/schema/qudt/hasUnit> <http://qudt.org/vocab/unit/M2> .", sales)
    assert kb.estimate("price", {"area": "0.015 ha"}).value == kb.estimate("price", {"area": 150}).value


def test_a_draft_is_valid_with_all_its_suggestions_taken(likewise, saved, sales):
    file = saved(sales.rename(columns={"area": "floor area (m2)"}))
    draft = likewise("ontology", "init", file, "--id", "sale").out
    assert "# data:price lw:qprop data:floor_area_%28m2%29 ." in draft
    taken = saved(draft.replace("\n# data:", "\ndata:"), "taken.ttl")
    assert likewise("ontology", "check", taken, "--against", file).status == 0
    assert "(stated)" in likewise("estimate", file, "--ontology", taken, "--quantity", "price", "--case", "1").out


@pytest.mark.parametrize("name", DOMAINS)
def test_the_shipped_ontologies_are_sound(likewise, name):
    against = ("--against", f"example:{name}") if name in ("houses", "countries") else ()
    assert likewise("ontology", "check", name, *against).status == 0


def test_check_reports_mistakes_in_plain_words(likewise, saved, sales):
    mistakes = """:price lw:qprop :area, :aera ; lw:qprop- :area ; lw:determins :age .
        :town lw:order "Ames < Boone" .
        :age lw:levels "old < 9 < new < 2 < odd" . :A skos:broader :B . :B skos:broader :A .
        [] a lw:Landmark ; lw:quantity :age ."""
    status, out, _ = likewise("ontology", "check", saved(HEAD + mistakes, "bad.ttl"), "--against", saved(sales))
    assert status == 1
    for words in (
        "Did you mean lw:determines?",
        "both to rise and to fall",
        "its own ancestor",
        "needs one number",
        "rising cut points",
        'Did you mean "area"?',
        '"São Paulo" is not in its stated order',
    ):
        assert words in " ".join(out.split())


@pytest.mark.skipif(not shutil.which("java"), reason="HermiT needs Java.")
@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (":rex a :Cat, :Dog .", "rex is both a Cat and a Dog"),
        (":Cog a owl:Class ; rdfs:subClassOf :Cat, :Dog .", "Nothing can be a Cog"),
    ],
)
def test_check_finds_inconsistency_and_fetches_no_import(likewise, saved, mistake, words):
    schema = "<http://example.org/mine> a owl:Ontology ; owl:imports <http://127.0.0.1:1/more> . "
    schema += ":Dog a owl:Class . :Cat a owl:Class ; owl:disjointWith :Dog ."
    assert words in likewise("ontology", "check", saved(HEAD + schema + mistake, "bad.ttl")).out


def test_a_determination_takes_pins_and_ignores_the_order_of_rows(knowing):
    cars = pd.DataFrame({"model": ["a"] * 14 + ["b"] * 4, "power": [*np.arange(100, 240, 10), 50, 50, 50, 50]})
    forward, backward = (knowing(":model lw:determines :power .", each) for each in (cars, cars[::-1]))
    one, other = (kb.estimate("power", {"model": "a"}) for kb in (forward, backward))
    assert (
        (one.low, one.value, one.high) == (other.low, other.value, other.high) == (100, pytest.approx(165, abs=5), 230)
    )
    for pin in ("14", "15"):
        first, *others = forward.estimate("power", {"model": "a"}, pin=pin).analogs
        assert (first.case, first.weight, len(others)) == (pin, others[0].weight, 5)
    assert forward.evaluate("power", folds=18).mae > 20
