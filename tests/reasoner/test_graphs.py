import io
import random

import numpy as np
import pandas as pd
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from likewise import KnowledgeBase, LikewiseError

EX = "http://example.org/"
HEAD = f"@prefix : <{EX}> . @prefix xsd: <{rdflib.XSD}> . @prefix rdfs: <{rdflib.RDFS}> .\n"


def films(hidden=None):
    """Directors work from about 40 to 50 years of age. Film f0_0, and director d1's birth, are unknown."""
    generator, lines = random.Random(0), [HEAD]
    for director in range(40):
        born = 1900 if director < 2 else generator.randint(1880, 1975)
        lines.append(
            f':d{director} a :Person ; rdfs:label "Director {director}" ; :mentor :d{generator.randrange(40)} .'
        )
        if director != 1:
            lines.append(f':d{director} :born "{born}"^^xsd:gYear .')
        for film in range(5):
            year = born + 40 + generator.randint(0, 10)
            lines.append(f":f{director}_{film} a :Film ; :director :d{director} .")
            if (director, film) != (0, 0) or hidden:
                year = hidden if (director, film) == (0, 0) else year
                lines.append(f':f{director}_{film} :released "{year}-06-01"^^xsd:date .')
    return "\n".join(lines)


@pytest.fixture
def graph(saved):
    return lambda text: KnowledgeBase().load(saved(text, "graph.ttl"))


def test_a_film_is_dated_by_its_director_and_the_directors_other_films(graph, recomputes):
    result = graph(films()).estimate("released", case="f0_0")
    assert result.low < 1945 < result.high < result.low + 20
    paths = {analog.path: analog for analog in result.analogs if analog.path}
    assert paths["director", "^director"].reasons[0].startswith("target → director → Director 0 ← director ← this case")
    across = next(each for each in result.to_dict()["analogs"] if each.get("path") == ["director"])
    assert (across["case"], across["quantity"], across["value"]) == (EX + "d0", "born", 1900)
    assert across["adjustments"][0]["effect"] == pytest.approx(45, abs=2)
    assert "Estimated released of f0_0: 194" in result.explain()
    recomputes(result.to_dict())


def test_links_are_followed_backward_too(graph):
    result = graph(films()).estimate("born", case="Director 1")
    assert result.value == pytest.approx(1900, abs=4)
    assert result.analogs[0].reasons[0].startswith("target ← director ← this case")


def test_a_hidden_value_changes_nothing_in_a_graph(graph):
    results = [graph(films(hidden)).estimate("released", case="f0_0").to_dict() for hidden in (None, 1200, 2020)]
    assert results[0] == results[1] == results[2]


def test_a_linked_analog_can_be_dropped(graph):
    result = graph(films()).estimate("released", case="f0_0", drop="d0")
    assert EX + "d0" not in [analog.case for analog in result.analogs]
    assert result.refused[EX + "d0"] == "it was dropped"


def test_evaluation_uses_the_links(graph):
    result = graph(films()).evaluate("released")
    assert result.mae < 0.2 * result.baselines["median"]
    assert 0.83 <= result.coverage <= 0.97


def test_a_hub_a_cycle_and_an_isolated_node(graph):
    members = "".join(
        f":m{at} :in :club{min(1, at % 50)} ; :size {10 + at % 3 + 90 * (at % 50 == 0)} .\n" for at in range(1, 20_000)
    )
    kb = graph(
        HEAD
        + members
        + ":club1 :rival :club0 . :club0 :rival :club1 . "
        + ":new :in :club0 ; :in :club2 . :loop :in :loop . :alone a :Thing ."
    )
    assert kb.estimate("size", case="new").value == pytest.approx(101, abs=2)
    for case in ("loop", "alone"):
        result = kb.estimate("size", case=case)
        assert 10 <= result.value <= 14
        assert "typical" in result.warnings[0]


def test_typed_literals_as_they_occur(graph):
    text = """:a :n 1 ; :when "-0043"^^xsd:gYear ;
            :people [ :year "1990"^^xsd:gYear ; :value 5 ], [ :year 2020 ; :value 8 ] ;
            :tall [ :value 2 ; :unit <http://qudt.org/vocab/unit/M> ] .
        :b :n 2.5 ; :when "2024-07-02"^^xsd:date ; :tall [ :value 150 ; :unit "cm" ] .
        :c :n 3e0, "5"^^xsd:int, 10 ; :when "2000-01-01T00:00:00Z"^^xsd:dateTime ; :tall [ :value 3 ; :unit "m" ] ."""
    kb = graph(HEAD + text)
    assert {
        name: [kb.library.column(name).cell(row) for row in range(3)] for name in ("n", "when", "people", "tall")
    } == {
        "n": [1, 2.5, 5],
        "when": [-43, 2024.5, 2000],
        "people": [8, None, None],
        "tall": [2, 1.5, 3],
    }
    assert (kb.describe()["cases"], kb.describe()["attributes"]["tall"]["unit"]) == (3, "m")


def test_filled_values_go_to_their_own_graph_or_a_file(likewise, saved, tmp_path):
    file, folder = saved(films(), "films.ttl"), tmp_path / "kb"
    listed = pd.read_csv(io.StringIO(likewise("fill", file).out))
    assert listed[["case", "quantity"]].values.tolist() == [[EX + "d1", "born"], [EX + "f0_0", "released"]]
    assert listed.value[1].startswith("194")
    likewise("fill", file, "--output", tmp_path / "filled.ttl")
    assert (None, rdflib.PROV.wasDerivedFrom, rdflib.URIRef(EX + "d0")) in rdflib.Graph().parse(tmp_path / "filled.ttl")
    likewise("import", file, "--into", folder)
    for _ in range(2):
        assert likewise("fill", folder, "--save").err == "Filled 1 of born, 1 of released.\n"
    with KnowledgeBase(folder) as kb:
        assert len(kb.query("SELECT * { GRAPH <https://w3id.org/likewise/graph/estimates> { ?e a lw:Estimate } }")) == 2
        assert not kb.query("ASK { :d1 :born ?year }")


def test_an_audit_finds_planted_errors(likewise, saved, sales):
    sales.loc[[7, 50], "price"] *= [1000, 0.1]
    found = likewise("audit", saved(sales), "--id", "sale", "--quantity", "price", "--top", "2", "--json").json()
    assert [row["case"] for row in found if row["suspect"]] == ["S7", "S50"]
    assert found[0]["estimate"]["value"] == pytest.approx(sales.price[7] / 1000, rel=0.15)
    assert "1. S7 has" in likewise("audit", saved(sales), "--id", "sale", "--quantity", "price", "--top", "1").out


def test_an_audit_of_a_graph(graph):
    found = graph(films(hidden=1495)).audit("released")
    assert found.case[found.suspect].tolist() == [EX + "f0_0"]


NODES = st.integers(0, 14)


@given(
    st.lists(st.tuples(NODES, st.sampled_from("pq"), NODES), min_size=8, max_size=60),
    st.dictionaries(NODES, st.integers(-9, 99), min_size=3, max_size=12),
)
@pytest.mark.parametrize("strategy", ["default", "anchoring", "proportions"])
def test_prolog_and_the_batch_path_agree_on_any_graph(graph, recomputes, strategy, links, values):
    kb = graph(
        HEAD
        + "".join(f":n{s} :{p} :n{o} ." for s, p, o in links)
        + "".join(f":n{n} :v {value + 0.5} ; :w {n % 4} ." for n, value in values.items())
    )
    asked = {"level": 0.5, "strategy": strategy}
    for case, *found in kb.fill("v", **asked)[:3].itertuples(index=False) if not kb.library.structure.holders else ():
        result = kb.estimate("v", case=case, **asked)
        recomputes(result.to_dict())
        assert found == pytest.approx([result.value, result.low, result.high], rel=1e-7, abs=1e-7)


@pytest.fixture(scope="module")
def mondial(shared):
    return KnowledgeBase().load(shared / "data/kg/mondial/mondial-europe.n3")


@pytest.mark.parametrize(
    ("quantity", "case"), [("population", "Austria"), ("length", "Main"), ("elevation", "Zugspitze")]
)
def test_mondial_as_published(mondial, quantity, case, recomputes):
    result = mondial.estimate(quantity, case=case)
    assert abs(np.log(result.value / result.known)) < np.log(2.5)
    assert "hadPopulation" not in result.target
    recomputes(result.to_dict())


def test_a_graph_uses_at_most_twelve_analogs_and_shows_them_all(mondial):
    result = mondial.estimate("population", case="Slovenia")
    assert 6 < len(result.analogs) <= 12
    assert all(analog.case and analog.label[:10] in result.explain() for analog in result.analogs)


@pytest.mark.parametrize("director", ["Director 0", "d0", EX + "d0"])
def test_a_new_case_follows_the_link_that_it_names(graph, director, recomputes):
    result = graph(films()).estimate("released", {"director": director})
    recomputes(result.to_dict())
    assert result.low < 1945 < result.high < result.low + 20
    assert {("director",), ("director", "^director")} <= {analog.path for analog in result.analogs}
    assert result.warnings == ()


def test_a_new_case_may_name_a_thing_that_no_known_case_links_to(likewise, saved):
    file = saved(films() + '\n:debut a :Person ; :born "1930"^^xsd:gYear .', "films.ttl")
    result = likewise("estimate", file, "--quantity", "released", "--given", "director=debut", "--json").json()
    assert result["value"] == pytest.approx(1975, abs=3)
    assert ([each["case"] for each in result["analogs"]], result["warnings"]) == ([EX + "debut"], [])


def test_a_new_case_may_name_several_links_of_one_kind(graph):
    generator, lines = random.Random(0), [HEAD]
    lines += (f":a{actor} :born {1900 + actor} ." for actor in range(90))
    for film in range(150):
        start = generator.randrange(85)
        lines.append(f":f{film} :starring :a{start}, :a{start + 2}, :a{start + 4} ; :released {1932 + start} .")
    kb = graph("\n".join(lines))
    listed = kb.estimate_each("released", pd.DataFrame({"starring": ["a10; a12; a14", "a60, a62, a64"]}))
    assert [each.value for each in listed] == pytest.approx([1942, 1992], abs=2)
    assert kb.estimate("released", {"starring": ["a10", "a12", "a14"]}).value == listed[0].value
    with pytest.raises(LikewiseError, match='no starring "nobody"'):
        kb.estimate("released", {"starring": "nobody"})


def test_a_pin_counts_as_much_as_the_best_analog_in_a_graph(graph, recomputes):
    result = graph(films()).estimate("released", case="f0_0", pin="f9_1")
    recomputes(result.to_dict())
    assert result.analogs[0].case == EX + "f9_1"
    assert result.analogs[0].weight == pytest.approx(max(analog.weight for analog in result.analogs[1:]))


def test_a_link_to_an_ambiguous_name_is_refused(graph):
    kb = graph(films().replace('"Director 3"', '"Director 2"'))
    with pytest.raises(LikewiseError, match="ambiguous"):
        kb.estimate("released", {"director": "Director 2"})


def test_a_path_is_judged_on_the_cases_that_take_it(graph):
    """Peaks are hard to guess, so their range errs more than guessing does for towns, and still helps."""
    generator, lines = random.Random(0), [HEAD, ":r0 :near :r1 . :r1 :near :r2 . :r2 :near :r0 . :r3 :near :r0 ."]
    lines += (f":t{town} :elevation {generator.randint(-5, 5)} ." for town in range(400))
    for peak in range(40):
        lines.append(
            f":p{peak} :range :r{peak % 4} ; :elevation {1000 * (1 + peak % 4) + generator.randint(-900, 900)} ."
        )
    result = graph("\n".join(lines)).estimate("elevation", {"range": "r3"})
    assert ("range", "^range") in {analog.path for analog in result.analogs}
    assert result.value == pytest.approx(4000, rel=0.2)
