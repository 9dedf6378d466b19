import numpy as np
import owlready2
import pandas as pd
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans

from likewise import KnowledgeBase, LikewiseError
from likewise.ontologies import ontology_path
from likewise.ontologies.vocabulary import LW, NAMESPACE
from likewise.reasoner.carve.partitions import k_means
from likewise.reasoner.similarity.warp import Warp

EVERYTHING = "SELECT ?s ?p ?o { ?s ?p ?o } ORDER BY ?s ?p ?o"


@pytest.fixture(scope="module")
def countries():
    return KnowledgeBase().load("example:countries")


def partition(values, partitioner=None):
    (carved,) = KnowledgeBase().load(pd.DataFrame({"x": values})).carve(partitioner).partitions
    return carved.partition.cuts, [len(members) for members in carved.members]


def water(noise=0.0):
    generator = np.random.default_rng(0)
    temperature = generator.uniform(-60, 170, 90)
    phase = np.array(["solid", "liquid", "gas"])[np.searchsorted([0, 100], temperature)]
    measured = temperature + generator.normal(0, noise, 90)
    return pd.DataFrame(
        {
            "temperature": measured,
            "phase": phase,
            "mass": generator.uniform(1, 9, 90),
            "jar": generator.choice(list("ABC"), 90),
        }
    )


def test_algeria_is_high_in_area_among_african_countries(countries):
    found = countries.query("""SELECT ?from ?method { data:Algeria a ?class .
        ?term lw:denotes ?class ; lw:function lw:HighValueContextualizedFn ; lw:quantity data:area ;
            lw:context/rdfs:label "continent Africa" ; lw:lowerBound ?from ; prov:wasGeneratedBy/lw:method ?method }""")
    assert found.values.tolist() == [[180_000, "k_means"]]


def test_a_level_depends_on_its_context(countries):
    levels = countries.query("levels", case="Algeria", quantity="gdp_per_capita")
    assert sorted(levels.function) == [LW.HighValueContextualizedFn, LW.MediumValueContextualizedFn]


def test_every_member_lies_within_its_level(countries):
    members = "?term lw:denotes ?class ; lw:quantity ?q . ?case a ?class ; ?q ?value ."
    assert countries.query(f"ASK {{ {members} }}")
    assert not countries.query(f"ASK {{ {members} ?term lw:lowerBound ?from FILTER (?value < ?from) }}")
    assert not countries.query(f"ASK {{ {members} ?term lw:upperBound ?below FILTER (?value >= ?below) }}")


def test_qprops_have_directions_and_strengths(sales):
    qprops = KnowledgeBase().load(sales).query("qprops", quantity="price")
    assert [(row.influence[-4:].strip("#"), row.direction) for row in qprops.itertuples()] == [
        ("area", LW.qprop),
        ("age", LW.qprop_minus),
    ]
    assert 1 >= qprops.strength[0] > 2 * qprops.strength[1]


def test_carving_twice_changes_nothing_even_after_reopening(sales, tmp_path):
    with KnowledgeBase(tmp_path / "kb") as kb:
        before = kb.load(sales).query(EVERYTHING)
        kb.carve()
        assert kb.query(EVERYTHING).equals(before)
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.carve()
        assert kb.query(EVERYTHING).equals(before)


def test_a_new_carving_replaces_the_old(sales):
    kb = KnowledgeBase().load(sales[:60], id="sale")
    runs = [
        kb.load(cases, id="sale").query("SELECT ?run { ?run a lw:Carving }").run.tolist()
        for cases in (sales[:60], sales)
    ]
    assert len(runs[1]) == 1
    assert runs[0] != runs[1]
    assert kb.query(EVERYTHING).shape == KnowledgeBase().load(sales, id="sale").query(EVERYTHING).shape


def test_a_class_is_a_context_through_genls(saved):
    players = "".join(
        f"ex:p{at} a ex:{'Centre' if at % 2 else 'Guard'} ; ex:height {180 + at + 15 * (at % 2)} .\n"
        for at in range(20)
    )
    text = f"@prefix ex: <http://example.org/> . @prefix lw: <{NAMESPACE}> . ex:Centre lw:genls ex:Player .\n{players}"
    contexts = KnowledgeBase().load(saved(text, "players.ttl")).query("partitions").context
    assert {context.rpartition("/")[2] for context in contexts} == {"Centre", "Guard", "Player", "likewise#AllCases"}


@given(st.integers(0, 10_000), st.sampled_from([12, 200, 3000]))
def test_k_means_is_at_least_as_good_as_scikit_learns(seed, size):
    generator = np.random.default_rng(seed)
    values = np.sort(generator.normal(generator.choice([0, 3, 9], size), 1))
    points = Warp.of(values)(values)
    levels = np.searchsorted(k_means(values), values, side="right")
    inertia = sum(points[levels == at].var() * (levels == at).sum() for at in range(3))
    assert inertia <= KMeans(3, n_init=3, random_state=0).fit(points[:, None]).inertia_ * (1 + 1e-9)


def test_zero_is_kept_apart_when_most_cases_have_it():
    cuts, sizes = partition([0] * 95 + [1, 2, 3, 4, 5])
    assert 0 < cuts[0] <= 1
    assert sizes[0] == 95
    assert min(sizes) > 0


def test_skewed_values_do_not_all_count_as_low():
    assert min(partition(np.random.default_rng(0).lognormal(0, 3, 300))[1]) > 40


def test_the_partitioner_is_pluggable():
    assert partition(range(100), lambda values: np.quantile(values, [0.1, 0.9]))[1] == [10, 80, 10]
    with pytest.raises(LikewiseError, match="3 cuts"):
        partition(range(100), lambda values: [1, 2, 3])


def test_water_has_landmarks_at_0_and_100():
    frame = water()
    marks = KnowledgeBase().load(frame).query("landmarks")
    assert [(row.gapFrom, row.gapTo) for row in marks.itertuples()] == [
        (frame.temperature[frame.temperature < point].max(), frame.temperature[frame.temperature > point].min())
        for point in (0, 100)
    ]
    assert marks.change.tolist() == ["from phase solid to phase liquid", "from phase liquid to phase gas"]


def test_overlapping_ranges_have_no_landmark():
    carving = KnowledgeBase().load(water(noise=25)).carve()
    assert carving.clusters
    assert carving.landmarks == {}


def test_clusters_are_in_the_graph_beside_their_landmarks():
    found = (
        KnowledgeBase()
        .load(water())
        .query("""SELECT DISTINCT ?phase ?probability {
        ?landmark lw:value ?value ; lw:below ?cluster FILTER (?value < 50)
        ?case a ?cluster ; data:phase ?phase .
        ?cluster lw:holds [ rdfs:label "(phase solid ?1)" ; lw:probability ?probability ] }""")
    )
    assert found.values.tolist() == [["solid", 1.0]]


def test_a_landmark_steers_matching_and_is_a_reason():
    frame = water()
    kb = KnowledgeBase().load(frame.assign(density=frame.phase.map({"solid": 917, "liquid": 1000, "gas": 600})))
    hottest_liquid = frame.temperature[frame.phase == "liquid"].max()
    result = kb.estimate("density", given={"temperature": hottest_liquid - 0.1})
    assert {analog.value for analog in result.analogs[:10]} == {1000}
    assert "between the landmarks" in result.analogs[0].reasons[0]


def test_every_term_is_declared_with_a_label_and_a_definition():
    graph = rdflib.Graph().parse(ontology_path("core"))
    terms = {term for term in graph.all_nodes() | set(graph.predicates()) if term.startswith(NAMESPACE)}
    assert set(map(str, terms)) == {iri for name, iri in vars(LW).items() if not name.startswith("_")}
    assert all(graph.value(term, rdflib.RDFS.label) and graph.value(term, rdflib.SKOS.definition) for term in terms)


def test_the_ontology_and_a_carving_load_in_owlready2(countries, saved):
    graph = rdflib.Graph().parse(ontology_path("core"))
    graph += countries.query("CONSTRUCT { ?s ?p ?o } { ?s a lw:ContextualizedValueTerm ; ?p ?o }")
    world = owlready2.World()
    world.get_ontology(saved(graph.serialize(format="nt"), "core.nt").as_uri()).load()
    assert world[LW.Quantity] in world[LW.Date].is_a
    terms = list(world[LW.ContextualizedValueTerm].instances())
    assert len(terms) == 60
    assert world[LW.HighValueContextualizedFn] in {term.function[0] for term in terms}
