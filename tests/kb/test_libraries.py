import io
import json
import shutil
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise import KnowledgeBase, LikewiseError

EXAMPLES = Path(__file__).parents[2] / "examples"
COUNT = 30
SH = "http://www.w3.org/ns/shacl#"
HEAD = "@prefix : <http://example.org/> . @prefix lw: <https://w3id.org/likewise#> .\n"
HEAD += "@prefix data: <https://w3id.org/likewise/data#> .\n"


def homes(seed=0):
    """Numbered rows, with an area in square feet, a gap, and a grade that is a category."""
    generator = np.random.default_rng(seed)
    area, rooms = generator.integers(600, 3000, COUNT), generator.integers(1, 7, COUNT)
    price = (100.0 * area + 5000 * rooms) * generator.lognormal(0, 0.05, COUNT)
    frame = pd.DataFrame({"area": [f"{each} sq ft" for each in area], "rooms": rooms, "price": price.round()})
    return frame.assign(grade=generator.choice(["poor", "good"], COUNT), price=frame.price.mask(frame.index == 3))


def lakes():
    """The same row numbers, with an area in km², a gap, and a grade that is a quantity."""
    generator = np.random.default_rng(1)
    area, shore = generator.integers(1, 90, COUNT), generator.integers(5, 200, COUNT)
    frame = pd.DataFrame({"area": [f"{each} km²" for each in area], "shore": shore, "depth": area / 2 + shore / 8})
    return frame.assign(grade=generator.integers(1, 9, COUNT), depth=frame.depth.mask(frame.index == 5))


PEOPLE = HEAD + "".join(f":p{n} :born {1900 + 3 * n} .\n" for n in range(10))
FILMS = HEAD + "".join(f":f{n} :released {1940 + 3 * (n % 10) + n // 10} .\n" for n in range(COUNT))
CREDITS = HEAD + "".join(f":f{n} :director :p{n % 10} ; :sequel :f{(n + 7) % COUNT} .\n" for n in range(COUNT))

# Each source, how to read it, and a question that only it can answer.
SOURCES = {
    "homes": (homes, {}, {"quantity": "price", "given": {"area": "1,500 sq ft", "grade": "good"}}),
    "lakes": (lakes, {"decimal": "comma", "unknown": "good"}, {"quantity": "depth", "case": "2"}),
    "journeys": (lambda: EXAMPLES / "journeys.jsonl", {"id": "trip"}, {"quantity": "fare", "case": "t12"}),
    "trips": (lambda: EXAMPLES / "conference_trips.cycl", {}, {"quantity": "cost", "case": "CogSciInStresa"}),
    "films": (lambda: rdflib.Graph().parse(data=PEOPLE + FILMS + CREDITS), {}, {"quantity": "released", "case": "f4"}),
}


def holding(*names, folder=None):
    kb = KnowledgeBase(folder)
    for name in names:
        kb.load(SOURCES[name][0](), **SOURCES[name][1], library=name)
    return kb


@cache
def alone(name):
    return holding(name).estimate(**SOURCES[name][2]).to_dict()


@pytest.fixture(params=[("homes", "lakes"), ("lakes", "homes")], ids="-".join)
def both(request):
    return holding(*request.param)


@pytest.fixture
def folder(likewise, saved, tmp_path):
    for name, frame in (("homes", homes()), ("lakes", lakes())):
        assert likewise("import", saved(frame, f"{name}.csv"), "--into", tmp_path / "kb").status == 0
    return tmp_path / "kb"


@settings(max_examples=12)
@given(st.permutations(sorted(SOURCES)), st.integers(2, len(SOURCES)))
def test_unrelated_sources_in_any_order_change_no_estimate(order, count):
    kb = KnowledgeBase()
    for name in order[:count]:
        kb.load(SOURCES[name][0](), **SOURCES[name][1])
    assert len(kb.libraries) == count
    for name in order[:count]:
        assert kb.estimate(**SOURCES[name][2]).to_dict() == alone(name)


def table(columns, ids=None, seed=0):
    frame = pd.DataFrame(np.random.default_rng(seed).random((8, len(columns.split()))), columns=columns.split())
    return frame if ids is None else frame.set_axis(pd.Index(ids[1], name=ids[0]))


NAMES, NUMBERS, PARCELS = list("abcdefgh"), range(1, 9), range(526301100, 526309100, 1000)


@pytest.mark.parametrize(
    ("first", "second", "libraries"),
    [
        (table("area rooms price"), table("Area ROOMS price", seed=1), 1),
        (table("area price"), table("area price garden pool", seed=1), 1),
        (table("area rooms price tax"), table("area price", seed=1), 1),
        (table("year area"), table("year area", seed=1), 1),
        (table("rooms price", ("name", NAMES)), table("tax", ("name", NAMES)), 1),
        (table("rooms price", ("sale", NUMBERS)), table("tax", ("sale", NUMBERS)), 1),
        (table("rooms price", ("id", PARCELS)), table("tax", ("parcel", PARCELS)), 1),
        (table("id name year area price"), table("id name year area population"), 2),
        (table("year area price"), table("year price km"), 2),
        (table("area price"), table("area depth"), 2),
        (table("rooms price", ("id", NUMBERS)), table("depth shore", ("id", NUMBERS)), 2),
        (table("area price", ("name", NAMES)), table("area depth", ("name", NAMES), seed=1), 2),
    ],
)
def test_tables_meet_only_if_they_belong_together(first, second, libraries):
    assert len(KnowledgeBase().load(first).load(second).libraries) == libraries


@pytest.mark.parametrize("order", ["pfc", "cpf", "fcp"])
def test_a_graph_in_several_files_is_one_library(likewise, saved, tmp_path, order):
    texts = {"p": PEOPLE, "f": FILMS, "c": CREDITS}
    likewise("import", saved(homes()), "--into", tmp_path / "kb")
    said = [likewise("import", saved(texts[each], f"{each}.ttl"), "--into", tmp_path / "kb").out for each in order]
    assert ("they are now one" in said[-1]) == (order == "pfc")
    with KnowledgeBase(tmp_path / "kb") as kb:
        assert len(kb.libraries) == 2
        assert kb.estimate("released", case="f4").value == pytest.approx(alone("films")["value"])
        assert kb.load(tmp_path / "p.ttl").imported.started == ()


def test_libraries_that_a_user_set_apart_are_never_merged(saved):
    kb = KnowledgeBase().load(saved(PEOPLE, "p.ttl"), library="people").load(saved(FILMS, "f.ttl"), library="films")
    with pytest.raises(LikewiseError, match=r'"films" and "people".*--library'):
        kb.load(saved(CREDITS, "c.ttl"))
    assert kb.load(saved(CREDITS, "c.ttl"), library="films").describe("people")["cases"] == 10


def test_microtheories_meet_across_domains(saved):
    kb = holding("homes")
    kb.load(saved("(in-microtheory Sky) (cause (attracts sun earth) (orbits earth sun))", "sky.cycl"))
    kb.load(saved("(in-microtheory Atom) (inside nucleus shell)", "atom.cycl"))
    assert {name: kb.describe(name)["cases"] for name in kb.libraries} == {"homes": COUNT, "sky": 2}


@pytest.mark.parametrize("position", range(3))
@pytest.mark.parametrize("aside", ["", ':Ames :county "Story" .', f"[] a <{SH}NodeShape> ; <{SH}minCount> 1 ."])
def test_an_ontology_holds_whenever_it_is_loaded(saved, position, aside):
    ontology = saved(f"{HEAD} :price lw:neverUses :rooms . {aside}", "mine.ttl")
    sources, kb = [lakes(), homes()], KnowledgeBase()
    for source in (*sources[:position], ontology, *sources[position:]):
        kb.load(source)
    assert len(kb.libraries) == 2
    assert "rooms" not in json.dumps(kb.estimate("price", case="1").to_dict()["analogs"])
    assert kb.estimate("depth", case="2").to_dict() == alone("lakes")


@pytest.mark.parametrize("order", ["ohl", "hol", "hlo", "lho", "Hl", "lH"])
def test_an_ontology_about_one_library_spares_a_namesake_in_another(saved, order):
    stated = ':price lw:qprop :area . :area lw:levels "cosy < 1500 < grand" ; lw:unit "sq ft" .'
    ontology, kb = saved(HEAD + stated, "mine.ttl"), KnowledgeBase()
    for step in order:
        kb.load({"o": ontology, "h": homes(), "l": lakes()}[step.lower()], ontology=ontology if step == "H" else None)
    assert kb.estimate("depth", case="2").to_dict() == alone("lakes")
    assert "cosy" in kb.estimate("price", {"area": 900}).explain()


def test_what_is_only_said_about_cases_goes_to_their_library(saved, tmp_path):
    kb = holding("homes", "films")
    label = '<http://www.w3.org/2000/01/rdf-schema#label> "Rose Cottage" .'
    assert kb.load(saved(f"{HEAD} data:1 {label}", "labels.ttl")).imported.libraries == ("homes",)
    kb.export_filled({"homes": {"price": kb.fill("price", leading=True)}}, 0.9, tmp_path / "filled.ttl")
    kb.load(lakes()).load(tmp_path / "filled.ttl")
    assert kb.estimate("depth", case="1").label == "1"
    assert kb.record_outcome(kb.saved_estimates().estimate.item(), 1e5) == "4"


def test_a_question_finds_its_library_or_names_the_choices(both):
    assert both.estimate("area", {"rooms": 3}).attribute.unit == "sq ft"
    assert both.estimate("area", case="1", library="Lakes").attribute.unit == "km2"
    assert both.estimate("grade", case="1").question.library == "lakes"
    assert both.estimate_each("area", pd.DataFrame({"shore": [50]}))[0].attribute.unit == "km2"
    assert both.estimate("area", case=both.add({"depth": 4}, id="Tarn")).question.library == "lakes"
    ambiguous = [
        lambda: both.estimate("area", case="1"),
        lambda: both.fill("area"),
        lambda: both.evaluate("area"),
        lambda: both.audit("area"),
        lambda: both.add({"area": 3}),
        lambda: both.correct("1", {"area": 3}),
        lambda: both.remove("1"),
        lambda: both.facts("1"),
        lambda: both.similar("1"),
        both.proportions,
        lambda: both.query("levels", case="1"),
        lambda: both.query("SELECT ?area { data:1 data:area ?area }"),
        lambda: both.update("DELETE WHERE { data:1 ?p ?o }"),
    ]
    for ask in ambiguous:
        with pytest.raises(LikewiseError, match=r'"homes" and "lakes".*library= or --library'):
            ask()
    with pytest.raises(LikewiseError, match=r'no quantity "dept"\. Did you mean "depth"'):
        both.estimate("dept", case="1")
    with pytest.raises(LikewiseError, match=r'no library "lake"\. Did you mean "lakes"'):
        both.estimate("depth", case="1", library="lake")


def test_a_case_is_sought_where_it_is_described_and_not_only_linked_to():
    kb = holding("trips").load("example:countries")
    kb.remove("Italy")
    assert kb.describe("countries")["cases"] == 141
    assert kb.estimate(**SOURCES["trips"][2]).to_dict() == alone("trips")


def test_every_method_answers_as_if_its_library_were_alone(both):
    def answers(kb, **where):
        estimate = kb.estimate("area", case="4", **where)
        frames = [
            kb.audit("area", **where),
            kb.fill("area", ["1", "2"], **where),
            kb.similar("1", **where),
            kb.proportions("1", **where),
            kb.query("SELECT ?case ?area { ?case data:area ?area } ORDER BY ?case", **where),
            kb.query("SELECT (lw:estimate(data:1, data:area) AS ?a) (lw:similarity(data:1, data:2) AS ?b) {}", **where),
            kb.query("partitions", quantity="area", **where)[["from", "below", "cases"]],
            kb.query("SELECT DISTINCT ?g { GRAPH ?g { ?case a [] } } ORDER BY ?g", **where),
        ]
        carved = [(each.quantity, each.partition) for each in kb.carve(**where).partitions]
        others = kb.why_not(estimate, "9"), kb.facts("1", **where), kb.describe(**where)
        return [each.to_csv() for each in frames], carved, others, kb.evaluate("area", **where).to_dict()["mae"]

    assert answers(both, library="lakes") == answers(holding("lakes"))


def test_changing_one_library_leaves_the_other_and_its_models(both):
    learned = both.open_library("homes").case_base
    both.correct("1", {"area": "5 km²", "shore": 3})
    both.remove("2", library="lakes")
    assert both.update("DELETE WHERE { data:3 data:shore ?shore ; data:area ?area }") == (2, 0)
    assert both.add({"depth": 1}) == "31"
    assert both.open_library("homes").case_base is learned
    assert both.copy().estimate(**SOURCES["homes"][2]).to_dict() == alone("homes")
    assert both.describe("lakes")["attributes"]["area"]["known"] == COUNT - 2
    both.update("CLEAR ALL", library="lakes")
    assert both.libraries == ["homes"]
    assert both.load(lakes()).estimate("depth", case="2").to_dict() == alone("lakes")


def test_a_query_finds_its_library_by_its_terms(both):
    own = "SELECT (MAX(?area) AS ?most) { ?case data:area ?area ; data:shore [] } # data:price"
    assert both.query(own).most[0] < 90
    by_name = both.query('SELECT (lw:estimate(?case, "depth") AS ?depth) { VALUES ?case { data:2 } }')
    assert by_name.depth[0] == alone("lakes")["value"]
    counted = "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?case a lw:Case } } GROUP BY ?g ORDER BY ?g"
    assert both.query(counted).values.tolist() == [
        [f"https://w3id.org/likewise/library#{n}", COUNT] for n in both.libraries
    ]
    assert both.query(
        "ASK { GRAPH library:homes { data:1 data:area ?a }"
        "GRAPH library:lakes { data:1 data:area ?b } FILTER (?a > ?b) }"
    )
    assert both.query("missing")[["library", "case"]].values.tolist() == [
        ["homes", "https://w3id.org/likewise/data#4"],
        ["lakes", "https://w3id.org/likewise/data#6"],
    ]


def test_a_query_may_span_libraries_that_share_no_ids():
    kb = holding("homes", "films")
    assert (
        kb.query("SELECT (COUNT(*) AS ?n) { { [] data:rooms [] } UNION { [] <http://example.org/born> [] } }").n[0]
        == 40
    )
    clusters = kb.query("SELECT ?cluster { ?cluster a lw:Cluster }").cluster
    assert clusters.nunique() == len(kb.carve().clusters)


def test_saved_estimates_and_outcomes_stay_in_their_library(both):
    names = [both.save(both.estimate("area", given)) for given in ({"price": 2e5}, {"shore": 50})]
    assert both.record_outcome(names[1], 40, id="Tarn") == "Tarn"
    assert sorted(both.saved_estimates().library) == ["homes", "lakes"]
    assert both.track_record()[["library", "outcome"]].values.tolist() == [["lakes", 40]]
    assert both.track_record("homes").empty
    assert [both.describe(name)["cases"] for name in both.libraries] == [COUNT, COUNT + 1]
    assert len(both.query("analogs", estimate=names[0])) > 1


@pytest.mark.parametrize("suffix", ["trig", "nq", "jsonld", "cycl"])
def test_an_export_keeps_the_libraries(saved, tmp_path, suffix):
    odd = 'a/b#c> } "<i>%41 東京'
    kb = holding("homes", "journeys").load(lakes(), library=odd)
    kb.load(saved("(in-microtheory Sky) (cause (attracts sun earth) (orbits earth sun))", "sky.cycl"))
    kb.load(saved(HEAD + ":price lw:neverUses :rooms .", "mine.ttl")).save(kb.estimate("depth", case="1"))
    kb.export(file := tmp_path / f"all.{suffix}")
    with KnowledgeBase(tmp_path / "kb") as again:
        assert again.load(file).load(file).imported.libraries == (odd, "homes", "journeys", "sky")
    with KnowledgeBase(tmp_path / "kb") as again:
        assert again.describe() == kb.describe()
        assert again.estimate("price", case="1").to_dict() == kb.estimate("price", case="1").to_dict()
        assert again.saved_estimates().library.tolist() == [odd]
        assert again.facts("Sky") == kb.facts("Sky")
    assert KnowledgeBase().load(file, library="homes").libraries == ["homes"]
    assert KnowledgeBase().load(table("x y"), library="homes").load(file).describe("homes-2") == kb.describe("homes")


@pytest.mark.parametrize("suffix", ["ttl", "csv", "xlsx"])
def test_a_format_without_graphs_takes_one_library(both, tmp_path, suffix):
    with pytest.raises(LikewiseError, match=r'"homes" and "lakes".*--library'):
        both.export(file := tmp_path / f"out.{suffix}")
    assert not file.exists()
    both.export(file, library="lakes")
    assert KnowledgeBase().load(file, id=None if suffix == "ttl" else "case").describe() == both.describe("lakes")


@pytest.mark.parametrize("name", ["", " _ ", "a\nb", "x" * 101, "\ud800", 7])
def test_a_bad_name_is_refused(name):
    kb = holding("homes")
    with pytest.raises(LikewiseError, match="cannot name a library"):
        kb.load(lakes(), library=name)
    assert kb.libraries == ["homes"]


def test_a_source_that_fails_starts_no_library_and_leaves_no_ontology(saved):
    kb, ontology = holding("homes"), saved(HEAD + ":depth lw:qprop :shore .", "mine.ttl")
    with pytest.raises(LikewiseError, match="not valid Turtle"):
        kb.load(saved(HEAD + "".join(f":c{n} :x 1 .\n" for n in range(12_000)) + "oops", "bad.ttl"), ontology=ontology)
    assert kb.libraries == ["homes"]
    assert not kb.query("ASK { ?s lw:qprop <http://example.org/shore> }")


def test_the_same_columns_may_be_kept_apart(saved):
    kb = KnowledgeBase().load(homes(), library="Ames").load(homes(1), library="Boone")
    with pytest.raises(LikewiseError, match=r'equally well: "Ames" and "Boone"'):
        kb.load(homes(2))
    assert kb.load(saved(homes(2), "boone.csv")).imported.libraries == ("Boone",)
    assert kb.estimate(**SOURCES["homes"][2], library="Ames").to_dict() == alone("homes")


def test_a_folder_of_format_1_takes_a_second_library(saved, tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "kb")
    with KnowledgeBase(folder) as kb:
        before = (
            kb.describe(),
            kb.estimate("price", {"area": 70}).to_dict(),
            kb.query("SELECT ?p { [] lw:proof ?p }").p[0],
        )
        with pytest.raises(LikewiseError):
            kb.load(saved(FILMS * 400 + "oops", "bad.ttl"))
        assert json.loads((folder / "likewise.json").read_text()) == {"format": 1}
        kb.load(lakes())
    assert json.loads((folder / "likewise.json").read_text()) == {"format": 2}
    with KnowledgeBase(folder) as kb:
        assert kb.libraries == ["cases", "cases-2"]
        proof = kb.query("SELECT ?p { [] lw:proof ?p }", library="cases").p[0]
        assert (kb.describe("cases"), kb.estimate("price", {"area": 70}).to_dict(), proof) == before


def test_import_says_where_a_source_went(likewise, saved, folder):
    def said(*arguments):
        return likewise("import", *arguments, "--into", folder).out.partition(f"{folder}, ")[2].splitlines()[0]

    assert said(saved(homes(1), "february.csv")) == 'in the library "homes".'
    assert said(saved(homes(2), "march.csv"), "--library", "spring") == 'in the new library "spring".'
    assert said("example:countries") == 'in the new library "countries".'
    assert (
        said(saved(HEAD + ":Tarn <http://www.w3.org/2004/02/skos/core#broader> :Lake .", "o.ttl"))
        == "and holds in every library."
    )


def test_fill_gives_each_library_only_its_own_gaps(likewise, folder, tmp_path):
    filled = pd.read_csv(io.StringIO(likewise("fill", folder).out))
    assert filled[["library", "case", "quantity"]].values.tolist() == [["homes", 4, "price"], ["lakes", 6, "depth"]]
    assert "--library" in likewise("fill", folder, "-o", tmp_path / "filled.ttl").err
    assert likewise("fill", folder, "--library", "lakes", "-o", tmp_path / "filled.ttl").err.endswith(
        "\nFilled 1 of depth.\n"
    )
    assert likewise("fill", folder, "--save").err.endswith("\nFilled 1 of price in homes, 1 of depth in lakes.\n")
    assert len(likewise("query", folder, "estimates", "--format", "json").json()) == 2


@pytest.mark.parametrize(
    "command",
    [
        "estimate SOURCE --quantity area --case 1 --why-not 9",
        "audit SOURCE --quantity area --top 1",
        "carve SOURCE --quantity area",
        "fill SOURCE --quantity area",
        "proportions SOURCE --top 2",
        "match 1 2 --in SOURCE",
        "query SOURCE values --bind case=1",
        "ontology init SOURCE",
    ],
)
def test_commands_take_a_library(likewise, folder, tmp_path, command):
    def run(source, *more):
        return likewise(*(source if word == "SOURCE" else word for word in command.split()), *more)

    likewise("export", folder, tmp_path / "all.trig")
    likewise("export", folder, tmp_path / "lakes.ttl", "--library", "lakes")
    refused, expected = run(folder), run(tmp_path / "lakes.ttl")
    assert (refused.status, expected.status) == (2, 0)
    assert '"homes" and "lakes"' in refused.err
    assert run(folder, "--library", "lakes") == run(tmp_path / "all.trig", "--library", "lakes") == expected


def test_a_folder_is_shown_and_revised_by_library(likewise, folder):
    where = ("--library", "lakes")
    assert likewise("add", folder, "area=3", *where).out == "Added case 31.\n"
    assert likewise("correct", folder, "31", "area=4", *where).status == 0
    assert likewise("remove", folder, "1", *where).status == 0
    assert likewise("query", folder, "DELETE WHERE { data:2 ?p ?o }", *where).status == 0
    name = likewise("estimate", folder, "--quantity", "depth", "--case", "6", "--save", "--json").json()["saved"]
    assert "depth (lakes)" in likewise("outcome", folder, name, 20).out
    described = likewise("describe", folder, "--json").json()
    assert {name: each["cases"] for name, each in described["libraries"].items()} == {"homes": 30, "lakes": 29}
    assert described["attributes"]["area (lakes)"]["unit"] == "km2"
    # Two lakes happen to agree in all but their grade, and count as one.
    assert likewise("evaluate", folder, "--quantity", "area", "--json", *where).json()["cases"] == 28
    assert {each["library"] for each in likewise("carve", folder, "--json").json()["partitions"]} == {"homes", "lakes"}
    assert all('Library "lakes"' in likewise(command, folder).out for command in ("describe", "carve"))
