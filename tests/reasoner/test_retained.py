"""Models are statements of the learned graph, and estimates read them from there."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import rdflib

from likewise import KnowledgeBase
from likewise.kb.dataset import LEARNED_GRAPH
from likewise.kb.terms import Literal, Quad, node
from likewise.ontologies.vocabulary import LW
from likewise.reasoner import pipeline
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.retain import graph

WITHOUT_LEARNING = """
import json, sys
from likewise import KnowledgeBase

def fail(*arguments, **keywords):
    raise AssertionError("It learned.")

for module in [each for name, each in sys.modules.items() if name.startswith("likewise.")]:
    for name in ("fit_ridge", "minimize", "_best_starts", "generalise", "learn_qprops"):
        if hasattr(module, name):
            setattr(module, name, fail)
with KnowledgeBase(sys.argv[1]) as kb:
    print([kb.estimate("price", **asked).explain() for asked in json.loads(sys.argv[2])])
"""


def dated(count=900):
    generator, days = np.random.default_rng(1), pd.date_range("2020-01-01", periods=count)
    season, weekend = 30 * np.sin(days.day_of_year / 58.1), 25 * (days.day_of_week > 4)
    return pd.DataFrame({"day": days, "y": 100 + season + weekend + generator.normal(0, 3, count)})


def with_zeros(count=160):
    generator = np.random.default_rng(2)
    kind, size = generator.choice(["sale", "gift", "lease"], count), generator.uniform(1, 9, count)
    size[::9] = np.nan
    paid = (kind != "gift") * (generator.random(count) < np.where(kind == "sale", 0.9, 0.15))
    return pd.DataFrame({"kind": kind, "size": size, "y": paid * (np.nan_to_num(size, nan=4) * 10).round(1)})


def worded(count=150):
    generator = np.random.default_rng(3)
    words = generator.choice(["sunny", "damp", "quiet", "noisy", "old", "new", "big"], (count, 3))
    grade, size = generator.integers(0, 3, count), generator.lognormal(3, 0.6, count)
    y = size**0.8 * 1.3**grade * np.where((words == "damp").any(axis=1), 0.6, 1) * generator.lognormal(0, 0.03, count)
    notes, grades = [" ".join(each) for each in words], np.array(["poor", "fair", "good"])[grade]
    return pd.DataFrame({"notes": notes, "grade": grades, "size": size, "y": [">40" if v > 40 else v for v in y]})


def linked(count=70):
    generator, cases, ex = np.random.default_rng(4), rdflib.Graph(), rdflib.Namespace("https://example.org/")
    for number in range(count):
        cases.add((ex[f"n{number}"], ex.next, ex[f"n{(number + 1) % count}"]))
        cases.add((ex[f"n{number}"], ex.size, rdflib.Literal(float(generator.uniform(1, 5)))))
        cases.add((ex[f"n{number}"], ex.y, rdflib.Literal(float(50 + 30 * np.sin(number / 9) + generator.normal()))))
    return cases


@pytest.mark.parametrize("cases", [dated, with_zeros, worded, linked])
def test_a_model_that_is_read_back_estimates_as_the_one_that_was_learned(cases):
    kb = KnowledgeBase().load(cases())
    row = int(np.flatnonzero(kb.library.quantity("y").values > 0)[5])
    kept = kb.estimate("y", case=kb.library.names[row])
    assert kb.query("ASK { [] lw:hides [] ; lw:workings [] }")
    fresh = CaseBase(kb.library)
    learned = pipeline.estimate(fresh, kept.question)
    assert (kept.value, kept.low, kept.high) == pytest.approx((learned.value, learned.low, learned.high), rel=1e-9)
    assert kept.explain() == learned.explain()
    batches = [
        each.model(kept.question).predict(each.batch(kept.question, *each.scope(kept.question, row), np.arange(40)))
        for each in (kb.case_base, fresh)
    ]
    assert batches[0].value == pytest.approx(batches[1].value, rel=1e-9)
    assert batches[0].high == pytest.approx(batches[1].high, rel=1e-9)


def test_a_new_process_estimates_from_a_folder_with_learning_made_to_fail(sales, tmp_path):
    sales = sales.assign(size=np.where(sales.area < 150, "flat", "house"), price=sales.price.astype(object))
    sales.loc[sales.price > 480_000, "price"] = ">480000"
    questions = '[{"case": "S3"}, {"given": {"area": "High", "town": "Ames", "price": "Medium"}}]'
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(sales, id="sale")
        first = [kb.estimate("price", **asked).explain() for asked in json.loads(questions)]

    def run(asked):
        command = [sys.executable, "-c", WITHOUT_LEARNING, tmp_path / "kb", asked]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    again = run(questions)
    assert again.stdout.strip() == repr(first), again.stderr
    assert "It learned." in run('[{"case": "S4"}]').stderr


def test_an_estimate_reads_its_relevance_and_curves_from_the_statements(sales):
    kb, given = KnowledgeBase().load(sales, id="sale"), {"area": 140, "age": 30, "town": "Ames"}
    before = kb.estimate("price", given)
    other = kb.copy()
    for predicate in (LW.relevance, LW.factor):
        stated = list(other.store.quads.quads_for_pattern(None, node(predicate), None, LEARNED_GRAPH))
        flat = [Quad(each.subject, each.predicate, Literal(1.0), LEARNED_GRAPH) for each in stated]
        other.store.change(stated, flat)
    after = other.estimate("price", given)
    assert kb.copy().estimate("price", given).to_dict() == before.to_dict()
    assert all(each.costs["town"] in (0, 1) for each in after.analogs)
    assert after.analogs[0].costs["area"] != before.analogs[0].costs["area"]
    assert after.value != pytest.approx(before.value, rel=1e-3)


def test_an_adjustment_is_the_ratio_of_two_points_of_a_curve():
    sizes = np.tile([1.0, 2, 3, 5, 8, 13], 8)
    prices = 100 * sizes**1.5 * np.random.default_rng(0).lognormal(0, 0.02, 48)
    kb = KnowledgeBase().load(pd.DataFrame({"size": sizes, "price": prices}))
    estimate = kb.estimate("price", {"size": 5}, pin=["1", "2"])
    curve = kb.query("curves", quantity="price").set_index("at").factor
    lines = [line for analog in estimate.analogs for line in analog.adjustments]
    assert len(lines) >= 2
    assert [line.effect for line in lines] == pytest.approx([curve[5] / curve[line.analog[0]] for line in lines])


def test_what_a_reason_asserts_is_in_the_graph():
    kb, asserted = KnowledgeBase().load("example:countries"), set()
    names = {column.attribute.label: column.attribute.iri for column in kb.library.table}
    for quantity in ("life_expectancy", "population", "area", "gdp_per_capita"):
        for case in ("Algeria", "Norway", "Peru"):
            reasons = [reason for analog in kb.estimate(quantity, case=case).analogs for reason in analog.reasons]
            asserted |= {
                re.search(r", and (.+) (rises with|falls with|depends on) (.+)", each).groups() for each in reasons
            }
    qprops = {tuple(row) for row in kb.query("qprops")[["quantity", "direction", "influence"]].to_numpy()}
    dependences = kb.query("SELECT ?q ?i { [] lw:quantity ?q ; lw:dependence [ lw:influence ?i ; lw:sure true ] }")
    ways = {"rises with": LW.qprop, "falls with": LW.qprop_minus}
    assert {way for _, way, _ in asserted} >= {"rises with", "depends on"}
    for quantity, way, influence in asserted:
        assert [names[quantity], names[influence]] in dependences.to_numpy().tolist()
        assert way == "depends on" or (names[quantity], ways[way], names[influence]) in qprops


def test_a_partitioners_levels_outlast_the_process(sales, tmp_path):
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(sales, id="sale").carve(lambda values: np.quantile(values, [0.05, 0.6]).tolist())
        cuts = kb.query("partitions", quantity="area", context="AllCases")["from"].dropna().tolist()
    with KnowledgeBase(tmp_path / "kb") as kb:
        estimate = kb.estimate("price", {"area": "High"})
        assert estimate.figures["level of area"]["from"] == cuts[1]
        assert "each is High in area" in kb.estimate("price", {"area": cuts[1] + 5}).explain()
        assert [list(each.partition.cuts) for each in kb.carve().partitions if each.quantity.name == "area"].count(cuts)


def test_queries_about_models_learn_them(sales):
    kb = KnowledgeBase().load(sales, id="sale")
    assert kb.query("relevance", quantity="price").influence[0].endswith("area")
    assert len(kb.query("calibration", quantity="price")) == 5
    assert (
        kb.query("SELECT DISTINCT ?q { [] lw:workings [] ; lw:quantity ?q ; prov:wasGeneratedBy/prov:used [] }").size
        == 1
    )
    assert kb.query("curves").quantity.nunique() == 3


def test_only_the_latest_particular_models_are_kept(sales, monkeypatch):
    monkeypatch.setattr(graph, "MOST_PARTICULAR", 2)
    kb = KnowledgeBase().load(sales[:30], id="sale")
    kb.carve(quantity="price")
    kb.evaluate("price")
    hidden, parts = "SELECT ?case { [] lw:hides ?case } ORDER BY ?case", "SELECT ?part { ?part lw:scores [] }"
    for case in ("S1", "S2", "S3"):
        kb.estimate("price", case=case)
    assert kb.query(hidden).case.str[-2:].tolist() == ["S1", "S2"]
    later = kb.copy()
    later.estimate("price", case="S4")
    assert later.query(hidden).case.str[-2:].tolist() == ["S2", "S4"]
    assert len(later.query(parts)) == 3


def test_a_change_to_the_cases_drops_the_models(sales):
    kb = KnowledgeBase().load(sales, id="sale")
    before = kb.estimate("price", case="S1")
    kb.correct(before.analogs[0].case, {"price": 2 * before.analogs[0].value})
    assert not kb.query("ASK { [] lw:workings [] }")
    assert kb.estimate("price", case="S1").value != before.value
