"""In a large library, known cases are estimated by models that were learned without their whole fold."""

import numpy as np
import pandas as pd
import pytest

from likewise import KnowledgeBase, LikewiseError

pytestmark = pytest.mark.filterwarnings("ignore::likewise.EstimateWarning")
EVERY_CASE = """SELECT ?id (lw:estimate(?case, data:price) AS ?value) (lw:estimateHigh(?case, data:price) AS ?high)
    { ?case rdfs:label ?id ; a lw:Case }"""


def market(count=520):
    generator = np.random.default_rng(0)
    area, town = generator.uniform(50, 300, count).round(2), generator.choice(["Ames", "Boone", "gift"], count)
    price = (area * pd.Series(town).map({"Ames": 1500, "Boone": 1100, "gift": 0})) * generator.lognormal(0, 0.05, count)
    cases = pd.DataFrame(
        {"area": area, "lot": generator.uniform(1, 9, count).round(3), "town": town, "price": price.round()}
    )
    return cases.set_axis([f"S{number}" for number in range(count)]).rename_axis("sale")


@pytest.fixture(scope="module")
def kb():
    cases = market()
    cases.loc["again"] = cases.loc["S2"]
    cases.loc["unsold"] = [120, 3, "Ames", None]
    return KnowledgeBase().load(cases)


def test_a_query_over_every_case_gives_what_single_estimates_give_with_a_few_models(kb):
    found = kb.query(EVERY_CASE).set_index("id")
    for case in ("S0", "S1", "S2", "S3", "S4", "S5", "again", "unsold"):
        estimate = kb.estimate("price", case=case)
        assert (found.value[case], found.high[case]) == pytest.approx((estimate.value, estimate.high), rel=1e-9)
        assert not {case, *["S2", "again"] * (case in ("S2", "again"))} & {each.case for each in estimate.analogs}
    assert len(kb.query("SELECT DISTINCT ?model { ?model lw:hides [] }")) == 11
    truth = market().price
    assert 0.02 < (found.value[truth.index] / truth - 1)[truth > 0].abs().mean() < 0.06


def test_a_case_of_the_targets_own_fold_may_lend_but_its_copy_may_not(kb):
    kb.estimate("price", case="S4")
    fold = kb.query("SELECT ?id { [] lw:hides data:S4, [ rdfs:label ?id ; data:town 'Ames' ] } ORDER BY ?id").id
    mate = next(each for each in fold if each != "S4")
    assert mate in [each.case for each in kb.estimate("price", case="S4", pin=mate).analogs]
    with pytest.raises(LikewiseError, match="records the same case"):
        kb.estimate("price", case="S2", pin="again")


@pytest.mark.parametrize("price", [1.0, 250_000.0, 9e9])
def test_neither_the_hidden_value_nor_the_order_of_rows_moves_an_estimate(price):
    cases = market()
    case = cases[cases.town == "Ames"].area.idxmax()
    other = cases.sample(frac=1, random_state=1)
    other.loc[case, "price"] = price
    before, after = (KnowledgeBase().load(each).estimate("price", case=case) for each in (cases, other))
    assert after.to_dict() == before.to_dict()


def test_rules_that_derive_facts_leave_a_query_and_a_single_estimate_equal(saved):
    rules = "value(C, plot, P) :- value(C, area, A), value(C, lot, L), P is A * L.\n"
    rules += "isa(C, dear) :- value(C, price, P), P > 2e5."
    kb = KnowledgeBase().load(market()).use_rules(saved(rules, "plots.pl"))
    found = kb.query(EVERY_CASE.replace("a lw:Case", "a lw:Case FILTER (?id IN ('S4', 'S5'))")).set_index("id")
    assert found.value["S4"] == pytest.approx(kb.estimate("price", case="S4").value, rel=1e-9)
