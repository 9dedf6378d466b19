"""Saved estimates: their titles, what was given, their outcomes, and deleting them."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise import KnowledgeBase, LikewiseError
from likewise.kb.table import Attribute
from likewise.offers import classes_for, links_for
from likewise.typing_in import as_typed

HOUSE = {"area": 140, "town": "Boone"}
HEAD = """@prefix : <http://example.org/> . @prefix t: <http://example.org/tax#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
EVERYTHING = "SELECT ?s ?p ?o { GRAPH <https://w3id.org/likewise/graph/estimates> { ?s ?p ?o } } ORDER BY ?s ?p ?o"


@pytest.fixture
def kb(sales):
    return KnowledgeBase().load(sales, id="sale", library="houses")


@pytest.fixture
def atlas(saved):
    """Countries and provinces point to their cities. `type` is an attribute of lakes, which are far larger."""
    generator, lines = np.random.default_rng(0), [":hasCity owl:inverseOf :cityIn ; rdfs:range :City ."]
    for at, country in enumerate(["Aland", "Borduria", "Carpania", "Drusselstein"]):
        lines.append(f':c{at} a :Country ; rdfs:label "{country}" ; :size {10**7 * (at + 1)} .')
        lines.append(f':r{at} a :River ; rdfs:label "Long, River {at}" .')
        for city in range(12):
            size, rivers = round(1000 * 3**at * generator.lognormal(0, 0.1)), f":r{city % 4}, :r{(city + 1) % 4}"
            lines.append(f":c{at} :hasCity :t{at}_{city} . :t{at}_{city} a :City ; :size {size} ; :on {rivers} .")
            lines.append(f":p{at}_{city % 2} :hasCity :t{at}_{city} ; :within :c{at} .")
        lines += (f':l{at}_{lake} a :Lake ; :type "dam" ; :size {10**6 + 7 * at + lake} .' for lake in range(5))
    return KnowledgeBase().load(saved(HEAD + "\n".join(lines), "atlas.ttl"))


def test_a_saved_estimate_is_read_back_with_its_title_and_its_outcome(kb):
    name = kb.save(estimate := kb.estimate("price", HOUSE, level=0.8), title=" 12 Elm\nSt ")
    found = kb.saved(name)
    assert (found.title, found.library, found.quantity, found.case) == ("12 Elm St", "houses", "price", None)
    assert (found.value, found.low, found.high, found.level) == (estimate.value, estimate.low, estimate.high, 0.8)
    assert found.given == {"area": "140", "town": "Boone"}
    assert (found.outcome, found.outcome_case, found.error, found.held) == (None,) * 4
    assert "<h1>12 Elm St: estimated price</h1>" in kb.reproduce(name).estimate.to_html()

    kb.record_outcome(name, estimate.value / 2, id="elm")
    found = kb.saved(name)
    assert (found.case, found.outcome_case, found.error, found.held) == (None, "elm", pytest.approx(1), False)
    assert kb.saved_estimates().title.tolist() == kb.track_record().title.tolist() == ["12 Elm St"]


def test_twins_under_two_titles_are_two_estimates_and_the_newest_comes_first(kb):
    estimate = kb.estimate("price", HOUSE)
    names = [kb.save(estimate, title=title) for title in ("Flat 1", "Flat 2", None, "Flat 1")]
    assert names[0] == names[3]
    assert [each.title for each in kb.saved_each()] == [None, "Flat 2", "Flat 1"]
    assert kb.record_outcome(names[0], estimate.low) != kb.record_outcome(names[1], estimate.high)


def test_given_is_what_was_said_and_is_what_becomes_facts(sales):
    sold = pd.date_range("2022-01-01", periods=len(sales), freq="5D")
    kb = KnowledgeBase().load(sales.assign(sold=sold, built=sold - pd.Timedelta(days=900)), id="sale")
    said = {"area": "High", "age": ">30", "built": "2020-02-29", "town": "", "price": "High"}
    found = kb.saved(kb.save(kb.estimate("price", said, as_of="2023-06-30", time="sold")))
    assert found.given == {name: text for name, text in said.items() if text}
    assert kb.estimate("price", found.given, as_of="2023-06-30", time="sold").value == found.value
    kb.record_outcome(found.name, round(found.value), id="new")
    facts = kb.query("SELECT ?p { data:new ?p ?o FILTER (?p != rdf:type) }").p
    assert sorted(each.rpartition("#")[2] for each in facts) == ["age", "area", "built", "price"]


@pytest.mark.parametrize("options", [{}, {"decimal": "comma"}, {"decimal": "point"}])
def test_any_number_is_read_back_as_it_is_typed(saved, options):
    comma = options.get("decimal") != "point"
    text = "rent;area\n" + "".join(f"€ {900 + at},50;{40 + at},5\n" for at in range(9))
    opened = KnowledgeBase().load(saved(text if comma else text.replace(",", ".")), **options).open_library(None)

    @given(st.integers(-(10**7), 10**7), st.integers(0, 4), st.sampled_from(["rent", "area"]))
    def check(digits, places, name):
        attribute: Attribute = opened.library.column(name).attribute
        for value in (digits / 10**places, 1.125):
            assert opened.cell(name, as_typed(attribute, value, opened.read_options)) == value

    check()


def test_a_loaded_case_and_a_filled_value_have_a_case_and_nothing_given(sales):
    kb = KnowledgeBase().load(sales.assign(price=sales.price.where(sales.sale != "S7")), id="sale")
    kb.save(kb.estimate("price", case="S3"))
    kb.fill("price", save=True)
    assert [(each.case, each.given) for each in kb.saved_each()] == [("S7", {}), ("S3", {})]
    assert all(each.reproducible and kb.reproduce(each.name).is_same for each in kb.saved_each())


def test_the_estimates_of_the_released_format_are_read(tmp_path):
    with KnowledgeBase(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "kb")) as kb:
        (found,) = (each for each in kb.saved_each() if each.outcome)
        assert (found.case, found.outcome_case, found.outcome, found.reproducible) == (None, "new", 150, False)
        assert set(found.given) == {"area"}
        kb.withdraw_outcome(found.name)
        kb.estimate(found.quantity, found.given)
        kb.delete_estimate(found.name)
        assert found.name not in kb.query(EVERYTHING).to_csv()


def test_deleting_leaves_nothing_of_one_and_all_of_another(kb):
    kept = kb.save(estimate := kb.estimate("price", HOUSE), title="kept")
    before, name = kb.query(EVERYTHING), kb.save(estimate)
    kb.record_outcome(name, estimate.value)
    with pytest.raises(LikewiseError, match="withdraw the outcome first"):
        kb.delete_estimate(name)
    kb.withdraw_outcome(name)
    whole = kb.query(EVERYTHING)
    kb.delete_estimate(name)
    assert kb.query(EVERYTHING).equals(before)
    assert kb.reproduce(kept).is_same
    with pytest.raises(LikewiseError, match="no saved estimate"):
        kb.reproduce(name)
    assert kb.undo().action == "delete estimate"
    assert kb.query(EVERYTHING).equals(whole)
    assert kb.reproduce(name).is_same


def test_quantities_that_end_alike_are_told_apart(saved):
    rows = (f":h{n} :floor {40 + n} ; :value {3000 * (40 + n) + n % 3} ; t:value {n % 7 + 1}000 ." for n in range(30))
    kb = KnowledgeBase().load(saved(HEAD + "\n".join(rows), "two.ttl"))
    for quantity in (":value", "t:value"):
        kb.record_outcome(kb.save(estimate := kb.estimate(quantity, {"floor": 50})), estimate.value)
    names = ["http://example.org/value", "http://example.org/tax#value"]
    assert [each.quantity for each in kb.saved_each()] == names[::-1]
    assert set(kb.saved_estimates().quantity) == set(kb.track_record().quantity) == set(names)
    assert all(kb.reproduce(each.name).is_same for each in kb.saved_each())


@pytest.mark.parametrize(
    "said", [{"type": "City", "cityIn": "Carpania"}, {"rdf:type": "City", "^hasCity": "c2"}, {"cityIn": "Carpania"}]
)
def test_a_new_case_follows_a_link_that_leads_to_it_and_is_compared_with_its_class(atlas, said):
    estimate = atlas.estimate("size", said)
    assert estimate.value == pytest.approx(9000, rel=0.15)
    assert not estimate.warnings


def test_a_new_case_on_a_graph_is_stored_with_its_class_and_links(atlas):
    said = {"rdf:type": "City", "cityIn": "Carpania", "on": "Long, River 1; Long, River 2"}
    found = atlas.saved(atlas.save(atlas.estimate("size", said), title="Newtown"))
    assert found.given == said
    assert (again := atlas.reproduce(found.name)).is_same
    facts = "<dt>cityIn</dt><dd>Carpania</dd>", "<dd>Long, River 1, Long, River 2</dd>", "<dd>City</dd>"
    assert all(fact in again.estimate.to_html() for fact in facts)
    before = len(atlas.as_graph())
    atlas.record_outcome(found.name, 9100, id="Newtown")
    assert atlas.query("ASK { data:Newtown a :City ; :size 9100e0 ; :on :r1, :r2 . :c2 :hasCity data:Newtown }")
    assert len(atlas.as_graph()) == before + 6  # With lw:Case.
    atlas.withdraw_outcome(found.name)
    assert len(atlas.as_graph()) == before


def test_what_is_offered_for_a_new_case_is_taken(atlas):
    opened = atlas.open_library(None)
    assert [(each.name, each.cases) for each in classes_for(opened, "size")] == [
        ("City", 48),
        ("Lake", 20),
        ("Country", 4),
    ]
    links = links_for(opened, "size", "City")
    assert [(each.name, each.cases, len(each.things)) for each in links] == [("cityIn", 48, 12), ("on", 48, 4)]
    given = {each.name: each.things[0] for each in links}
    assert atlas.saved(atlas.save(atlas.estimate("size", given))).given == given


@pytest.mark.integration
def test_a_new_city_of_mondial_gets_its_outcome(shared):
    folder = shared / "data/kg/mondial"
    kb = KnowledgeBase().load(folder / "mondial-europe.n3", ontology=folder / "mondial-meta.n3")
    estimate = kb.estimate("population", {"type": "City", "cityIn": "Germany", "elevation": 100})
    found = kb.saved(kb.save(estimate))
    assert found.given == {"rdf:type": "City", "cityIn": "Germany", "elevation": "100"}
    kb.record_outcome(found.name, 150_000, id="Neustadt")
    assert kb.query("ASK { data:Neustadt a :City . [ :name 'Germany' ] :hasCity data:Neustadt }")


def test_the_commands_title_list_and_delete(likewise, sales, saved, tmp_path):
    folder = tmp_path / "kb"
    likewise("import", saved(sales), "--id", "sale", "--into", folder)
    asked = "estimate", folder, "--quantity", "price", "--given", "area=140", "--save", "--title", "12 Elm St"
    name = likewise(*asked, "--json").json()["saved"]
    assert "12 Elm St: price of a case with area 140" in likewise("saved", folder).out
    assert [each["given"] for each in likewise("saved", folder, "--json").json()] == [{"area": "140"}]
    assert likewise("delete-estimate", folder, name).out == f"Deleted {name}.\n"
    assert likewise("saved", folder).out == "No estimate has been saved.\n"
    likewise("undo", folder)
    assert "12 Elm St" in likewise("reproduce", folder, name).out
