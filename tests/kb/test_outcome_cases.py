"""An outcome and the export that has the same case, in either order."""

import pandas as pd
import pytest

from likewise import KnowledgeBase, LikewiseError

pytestmark = pytest.mark.filterwarnings("ignore::likewise.EstimateWarning")

DESCRIBED = {"town": "Ames", "area": 140, "age": 20}
SALE = {"sale": "N1", "town": "Ames", "area": 138, "age": 21, "price": 250_000, "sold": "2024-09-23"}


@pytest.fixture
def august(sales):
    return sales[:40].assign(sold=[f"2024-{1 + at % 8:02}-{1 + at % 27:02}" for at in range(40)])


@pytest.fixture
def kb(august):
    return KnowledgeBase().load(august, id="sale")


@pytest.fixture
def name(kb):
    return kb.save(kb.estimate("price", DESCRIBED))


def with_sale(frame, **values):
    return pd.concat([frame, pd.DataFrame([SALE | values])], ignore_index=True)


def facts(kb, case="N1"):
    return kb.library.cells(kb.library.row(case))


@pytest.mark.parametrize("manner", [{}, {"replace": True}])
def test_the_export_replaces_a_description_but_no_outcome_or_correction(kb, name, august, manner):
    kb.record_outcome(name, 251_000, "N1", date="2024-09-22")
    kb.correct("N1", {"age": 19})
    kb.load(august[1:], replace=True)
    found = kb.load(with_sale(august[1:]), **manner).imported
    assert {each.attribute: (each.library, each.export, each.stands) for each in found.conflicts} == {
        "area": ("140", "138", "export"),
        "sold": ("2024-09-22", "2024-09-23", "export"),
        "age": ("19", "21", "yours"),
        "price": ("251000", "250000", "yours"),
    }
    assert [facts(kb)[each] for each in ("area", "age", "price")] == [138, 19, 251_000]
    assert (found.added, found.changed, kb.saved(name).given["area"]) == (0, 1, "140")
    with pytest.raises(LikewiseError, match="already has area 138"):
        kb.load(with_sale(august[1:], area=137))


def test_plainly_another_case_is_refused_with_both_sides_and_a_way_on(kb, name, august):
    kb.record_outcome(name, 250_000, "N1")
    other = with_sale(august, town="Boone", area=60, price=90_000)
    with pytest.raises(LikewiseError, match=r"area 60 for your 140.*town Boone for your Ames\. Withdraw the outcome"):
        kb.load(other, replace=True)
    kb.withdraw_outcome(name)
    kb.load(other)
    with pytest.raises(LikewiseError, match="looks like another than the one that was estimated"):
        kb.record_outcome(name, id="N1")
    assert kb.record_outcome(name, 250_000, "N2") == "N2"


def test_an_outcome_is_linked_to_a_known_case_and_leaves_it_as_it_was(kb, name, august):
    before = facts(kb.load(with_sale(august)))
    for value, id, question in ((250_000, None, 'just like the known case "N1"'), (260_000, "N1", "250,000, not 260")):
        with pytest.raises(LikewiseError, match=question):
            kb.record_outcome(name, value, id)
    for value, sure in ((None, False), (250_000, False), (260_000, True)):
        assert kb.record_outcome(name, value, "N1", date="2024-01-01", sure=sure) == "N1"
        assert kb.saved(name).outcome == (value or 250_000)
        kb.record_outcome(name, 255_000, correct=True)
        kb.withdraw_outcome(name)
        assert (facts(kb), kb.describe()["cases"], kb.saved(name).outcome) == (before, 41, None)
    kb.record_outcome(name, id="N1")
    assert facts(kb.load(with_sale(august, price=249_000), update=True))["price"] == 249_000
    kb.withdraw_outcome(name)
    assert kb.record_outcome(name, 249_000, sure=True) == "added-1"


def test_a_known_case_without_the_value_has_it_only_while_the_outcome_stands(kb, name):
    kb.add(DESCRIBED, id="N1")
    with pytest.raises(LikewiseError, match="outcome is empty"):
        kb.record_outcome(name, id="N1")
    kb.record_outcome(name, 250_000, "N1")
    assert facts(kb)["price"] == 250_000
    kb.withdraw_outcome(name)
    assert (facts(kb)["price"], facts(kb)["area"]) == (None, 140)


def test_a_label_means_the_known_case_of_the_described_class(saved):
    lines = ["@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."]
    labels = {"City": ["Köln", "Halle", "Halle", *"ABCDEFG"], "Province": ["Köln", "Bayern"]}
    for kind, own in labels.items():
        lines += (
            f':{kind}{at} a :{kind} ; rdfs:label "{label}" ; :height {50 + at} ; :population {1000 + 90 * at} .'
            for at, label in enumerate(own)
        )
    kb = KnowledgeBase().load(saved("\n".join(lines), "places.ttl"))
    name = kb.save(kb.estimate("population", {"rdf:type": "City", "height": 50}))
    for label, question in (("Halle", "Several cases are called"), ("Bayern", "it is no City")):
        with pytest.raises(LikewiseError, match=question):
            kb.record_outcome(name, id=label)
    assert kb.record_outcome(name, id="Köln").endswith("City0")
    assert (kb.saved(name).outcome, kb.describe()["cases"]) == (1000, 12)


def test_a_dated_outcome_is_one_change(likewise, saved, august, tmp_path):
    folder = tmp_path / "kb"
    with KnowledgeBase(folder).load(saved(august), id="sale") as kb:
        name = kb.save(kb.estimate("price", DESCRIBED))
    likewise("outcome", folder, name, 250_000, "--id", "N1", "--date", "2024-09-22")
    with KnowledgeBase(folder) as kb:
        assert facts(kb)["sold"] == pytest.approx(2024.724, abs=0.001)
        assert (kb.undo().action, kb.describe()["cases"]) == ("outcome", 40)


@pytest.mark.parametrize("prices", [[260_000], [255_000, 260_000], [251_000, 260_000], [255_000, 251_000]])
def test_a_withdrawn_outcome_gives_way_to_the_latest_export(kb, name, august, prices):
    kb.record_outcome(name, 251_000, "N1", date="2024-09-22")
    for price in prices:
        kb.load(with_sale(august, price=price), update=True)
    assert facts(kb)["price"] == 251_000
    kb.withdraw_outcome(name)
    assert facts(kb)["price"] == prices[-1]
    kb.load(with_sale(august, price=270_000), update=True)
    assert facts(kb)["price"] == 270_000
