import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise import KnowledgeBase, LikewiseError
from likewise.kb import catalogue

TARGET = {"area": 140, "town": "Ames", "age": 20}
HEAD = "@prefix : <http://example.org/> . @prefix lw: <https://w3id.org/likewise#> .\n"
EVERYTHING = "SELECT ?g ?s ?p ?o { GRAPH ?g { ?s ?p ?o } }"
FLATS = pd.DataFrame({"ref": list("abcdef"), "rooms": range(1, 7), "rent": [500.5, 610, 720, 800, 950, 1100]})


def contents(kb):
    """All that is stated and saved, with the state by which caches know it."""
    datasets = (*kb.catalogue.datasets, kb.catalogue.shared)
    return {each.name: (set(each.contents()), each.state) for each in datasets}


STEPS = {
    "flats": lambda kb, folder: kb.load(FLATS, id="ref"),
    "more": lambda kb, folder: kb.load(FLATS.assign(ref=list("uvwxyz")), id="ref"),
    "lakes": lambda kb, folder: kb.load(pd.DataFrame({"shore": [1, 2], "depth": [3, 4]}), library="lakes"),
    "people": lambda kb, folder: kb.load(folder / "people.ttl"),
    "films": lambda kb, folder: kb.load(folder / "films.ttl"),
    "credits": lambda kb, folder: kb.load(folder / "credits.ttl"),
    "ontology": lambda kb, folder: kb.load(folder / "ontology.ttl"),
    "add": lambda kb, folder: kb.add({"rooms": 9, "rent": 1500}),
    "correct": lambda kb, folder: kb.correct("b", {"rent": 615, "rooms": 2}),
    "remove": lambda kb, folder: kb.remove("c"),
    "update": lambda kb, folder: kb.update('INSERT DATA { data:a data:rooms 1.0e0, "01"^^xsd:int }', library="cases"),
    "clear": lambda kb, folder: kb.update("CLEAR ALL", library="lakes"),
}


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    texts = {
        "people": ":p1 :born 1900 . :p2 :born 1910 .",
        "films": ':f1 :released 1940 ; :cut [ :minutes 90 ] . :f2 :released 1950 ; :tag "a\\n\\"b"@en-GB .',
        "credits": ":f1 :director :p1 . :f2 :director :p2 .",
        "ontology": ":rent lw:qprop :rooms .",
    }
    folder = tmp_path_factory.mktemp("graphs")
    for name, text in texts.items():
        (folder / f"{name}.ttl").write_text(HEAD + text)
    return folder


@settings(max_examples=25)
@given(st.lists(st.sampled_from(sorted(STEPS)), min_size=3, max_size=9))
def test_every_earlier_state_comes_back(graphs, steps):
    kb = KnowledgeBase()
    states = [contents(kb)]
    for step in ["flats", *steps]:
        try:
            STEPS[step](kb, graphs)
        except LikewiseError:
            assert len(kb.log()) == len(states) - 1
        if len(kb.log()) == len(states):
            states.append(contents(kb))
        assert contents(kb) == states[-1]
    for state in reversed(states[:-1]):
        kb.undo()
        assert contents(kb) == state
    for number, state in enumerate(states[1:], 1):
        assert contents(kb.at_change(number)) == state
        kb.redo()
        assert contents(kb) == state


def test_the_log_tells_each_change_and_undo_goes_back(likewise, saved, sales, tmp_path):
    folder, file = tmp_path / "kb", saved(sales)
    likewise("import", file, "--id", "sale", "--into", folder)
    likewise("correct", folder, "S1", "age=99")
    likewise("remove", folder, "S2")
    likewise("query", folder, "DELETE DATA { data:S3 data:age 1000 }")
    assert likewise("undo", folder).out == "Undid change 3: remove S2.\n"
    assert f"age {sales.age[1]}.0 to 99" in likewise("undo", folder).out.replace(" to", ".0 to")
    assert likewise("redo", folder).out.startswith("Redid change 2: correct S1")
    log = likewise("log", folder, "--json").json()
    assert [(each["action"], each["source"], each["undone"]) for each in log] == [
        ("import", str(file), False),
        ("correct", "S1", False),
        ("remove", "S2", True),
        ("undo", "change 3", False),
        ("undo", "change 2", False),
        ("redo", "change 2", False),
    ]
    assert abs(pd.Timestamp(log[0]["time"]) - pd.Timestamp.now("UTC")) < pd.Timedelta(minutes=5)
    assert len(likewise("log", folder, "--last", "2").out.splitlines()) == 3
    assert likewise("describe", folder, "--json").json()["cases"] == 120
    likewise("add", folder, "area=1")
    assert "no change to redo" in likewise("redo", folder).err
    assert "not a knowledge base" in likewise("log", file).err


def test_a_change_that_a_folder_takes_in_steps_is_whole_or_not_at_all(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "_MOST_AT_ONCE", 3)
    with KnowledgeBase(tmp_path / "kb") as kb:
        before, doubled = contents(kb.load(FLATS, id="ref")), FLATS.assign(rent=2 * FLATS.rent)
        with monkeypatch.context() as failing:
            failing.setattr(kb.store, "add", lambda quads: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                kb.load(doubled, replace=True)
        assert (len(kb.log()), contents(kb)) == (1, before)
        assert kb.load(doubled, replace=True).library.cells(0) == {"rent": 1001, "rooms": 1}
        kb.undo()
        assert contents(kb) == before


def test_queries_and_exports_do_not_see_the_history(tmp_path):
    kb = KnowledgeBase().load(FLATS, id="ref")
    kb.correct("a", {"rent": 501})
    kb.export(tmp_path / "all.nq")
    history = "https://w3id.org/likewise/graph/history"
    assert history not in kb.query(EVERYTHING).to_csv() + (tmp_path / "all.nq").read_text()
    assert not kb.query(f"ASK FROM <{history}> {{ ?s ?p ?o }}")
    assert not kb.query(f"ASK {{ GRAPH <{history}> {{ ?s ?p ?o }} }}")
    with pytest.raises(LikewiseError):
        kb.update(f"INSERT DATA {{ GRAPH <{history}> {{ <a:a> <a:b> 1 }} }}")
    kb.update("DROP ALL")
    kb.undo()
    assert kb.library.cells(0) == {"rent": 501, "rooms": 1}


def test_kept_rules_are_logged_and_undone(saved, tmp_path):
    first, second = "exclude(big, _, A) :- value(A, rooms, 6).", "exclude(small, _, A) :- value(A, rooms, 1)."
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(FLATS, id="ref").keep_rules(saved(first, "mine.pl")).keep_rules(saved(second, "mine.pl"))
        kb.remove_rules("mine")
        assert kb.log().action.tolist() == ["import", "keep rules", "keep rules", "remove rules"]
        assert [kb.at_change(n).kept_rules for n in (1, 2, 3)] == [{}, {"mine.pl": first}, {"mine.pl": second}]
        kb.undo()
        kb.undo()
    with KnowledgeBase(tmp_path / "kb") as kb:
        assert kb.kept_rules == {"mine.pl": first}
        kb.undo()
        assert kb.rules is None


def test_a_folder_of_format_1_has_no_earlier_history(likewise, tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "kb")
    before = likewise("describe", folder, "--json").json()
    assert "no history from that time" in likewise("log", folder).out
    assert json.loads((folder / "likewise.json").read_text())["format"] == 1
    likewise("remove", folder, "東京")
    assert likewise("undo", folder).status == 0
    assert "no history from that time" in likewise("undo", folder).err
    assert likewise("describe", folder, "--json").json() == before


RULES = (
    "exclude('too old', _, A) :- value(A, age, Age), Age > 60.\nvalue(C, roomy, yes) :- value(C, area, A), A > 120.\n"
)


def test_a_saved_estimate_is_reproduced_after_the_library_has_moved_on(saved, sales):
    kb = KnowledgeBase().load(with_gap := sales.assign(price=sales.price.mask(sales.index == 5))[:40], id="sale")
    estimates = [
        kb.estimate("price", {"area": "High", "age": ">30", "town": "Ames", "price": "High"}, level=0.8),
        kb.estimate("price", case="S1", analogs=3, pin="S2", drop="S3", keep="all"),
        kb.estimate("price", TARGET, anchor=400_000),
        *kb.estimate_each("price", with_gap[["town", "area"]][:2], strategy="paper"),
        kb.use_rules(saved(RULES, "mine.pl")).estimate("price", TARGET),
    ]
    kb.use_rules(None).correct(estimates[-1].analogs[0].case, {"price": 1e6})
    names = kb.save_each(estimates)
    kb.fill("price", strategy="paper", save=True)
    (filled,) = set(kb.saved_estimates().estimate) - set(names)
    kb.load(sales.assign(price=2 * sales.price)[2:], replace=True)
    kb.remove("S4")
    kb.undo()
    for name, estimate in zip(names, estimates, strict=True):
        found = kb.reproduce(name)
        assert (found.is_same, found.estimate.to_dict()) == (True, estimate.to_dict())
    assert kb.reproduce(filled).is_same


def test_reproduce_writes_the_report_and_tells_of_a_difference(likewise, sales, tmp_path):
    with KnowledgeBase(folder := tmp_path / "kb") as kb:
        kb.load(sales[:30], id="sale")
        other = kb.save(KnowledgeBase().load(sales[30:60], id="sale").estimate("price", TARGET))
    asked = ("--quantity", "price", "--given", "area=140", "--cost-high", "2", "--save", "--json")
    first = likewise("estimate", folder, *asked, "--html", tmp_path / "then.html").json()
    likewise("remove", folder, first["analogs"][0]["case"])
    again = likewise("reproduce", folder, first["saved"], "--json", "--html", tmp_path / "now.html").json()
    assert again.pop("reproduction")["same"]
    assert again | {"saved": first["saved"]} == first
    assert (tmp_path / "now.html").read_text() == (tmp_path / "then.html").read_text()
    ran = likewise("reproduce", folder, other)
    assert (ran.status, "This differs in its value" in ran.out) == (1, True)
    assert "no saved estimate" in likewise("reproduce", folder, "e0").err


@pytest.mark.parametrize("target", [("--case", "f"), ("--given", "rooms=6")])
def test_a_mistaken_outcome_is_warned_of_corrected_and_withdrawn(likewise, tmp_path, target):
    def told():
        with KnowledgeBase(folder) as kb:
            rents = kb.query("SELECT ?rent { [] data:rent ?rent } ORDER BY ?rent").rent
            return kb.track_record().outcome.tolist(), sorted(set(rents) - set(FLATS.rent)), kb.describe()["cases"]

    flats = FLATS.assign(rent=FLATS.rent[:5])
    with KnowledgeBase(folder := tmp_path / "kb") as kb:
        kb.load(flats, id="ref")
    name = likewise("estimate", folder, "--quantity", "rent", *target, "--save", "--json").json()["saved"]
    assert (
        "-550 is negative, unlike every known rent" in likewise("outcome", folder, name, "--id", "g", "--", "-550").err
    )
    assert "far outside" in likewise("outcome", folder, name, "105000", "--correct").err
    assert likewise("outcome", folder, name, "1050", "--correct").err == ""
    cases = 6 + ("--given" in target)
    assert told() == ([1050], [1050], cases)
    likewise("correct", folder, "f" if cases == 6 else "g", "rent=1060")
    with KnowledgeBase(folder) as kb:
        assert len(kb.load(FLATS, replace=True).imported.conflicts) == (cases == 6)
    assert told() == ([1060], [1060], cases)
    likewise("outcome", folder, name, "--withdraw")
    assert told() == ([], [], 6)
    # The known case has by now the export's rent.
    assert likewise("outcome", folder, name, "1100" if cases == 6 else "1070").status == 0
