import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise import AnalogicalRegressor, KnowledgeBase, LikewiseError
from likewise.reasoner.batch.batch import Batch
from likewise.reasoner.strategies import STRATEGIES

TARGET = {"area": 140, "town": "Ames", "age": 20}


def estimate(frame, quantity="price", id=None, **question):
    return KnowledgeBase().load(frame, id=id).estimate(quantity, **question)


def test_an_estimate_is_near_the_truth_and_recomputes(sales, recomputes):
    result = estimate(sales, id="sale", given=TARGET)
    assert result.value == pytest.approx(140 * 1500 * 0.995**20, rel=0.04)
    assert (result.scale, result.warnings) == ("log", ())
    recomputes(result.to_dict())


def test_analogs_are_real_cases_and_adjustments_name_their_differences(sales):
    cases = sales.set_index("sale")
    analogs = estimate(sales, id="sale", given=TARGET).to_dict()["analogs"]
    assert [analog["weight"] for analog in analogs] == sorted((analog["weight"] for analog in analogs), reverse=True)
    for analog in analogs:
        assert analog["value"] == cases.price[analog["case"]]
        assert list(analog["costs"]) == ["age", "area", "town", "out of line"]
        assert (analog["costs"]["town"] == 0) == (cases.town[analog["case"]] == "Ames")
        for each in analog["adjustments"]:
            assert (
                cases.at[analog["case"], each["attribute"]] == each["from"] != each["to"] == TARGET[each["attribute"]]
            )


def test_the_explanation_fits_a_screen_and_gives_reasons(sales):
    text = estimate(sales, id="sale", given=TARGET).explain()
    assert len(text.splitlines()) <= 24
    assert max(map(len, text.splitlines())) <= 80
    assert "others" not in text
    assert "in area among all cases, and price rises with area" in " ".join(text.split())


@pytest.mark.parametrize("hidden", [1.0, 9e9, np.nan])
def test_a_hidden_value_changes_nothing(sales, hidden):
    before = estimate(sales, id="sale", case="S7").to_dict()
    sales.loc[7, "price"] = hidden
    assert estimate(sales, id="sale", case="S7").to_dict() == before


def test_carving_first_changes_no_estimate(sales):
    kb = KnowledgeBase().load(sales, id="sale")
    kb.carve()
    assert kb.estimate("price", case="S7").to_dict() == estimate(sales, id="sale", case="S7").to_dict()


def test_the_order_of_rows_and_columns_changes_nothing(sales):
    shuffled = sales.sample(frac=1, random_state=1).iloc[:, ::-1]
    assert estimate(shuffled, id="sale", given=TARGET).to_dict() == estimate(sales, id="sale", given=TARGET).to_dict()


def test_ties_do_not_follow_row_order():
    frame = pd.DataFrame({"x": [1, 1, 1, 3, 3, 3], "y": [10, 20, 30, 40, 50, 60]})
    forward, backward = (estimate(rows, "y", given={"x": 2}, analogs=2) for rows in (frame, frame[::-1]))
    assert forward.value == backward.value
    assert sum(analog.case is not None for analog in forward.analogs) == 2


def test_a_twin_of_a_known_case_has_it_first(sales):
    twin = estimate(sales, id="sale", given=sales.iloc[31][["area", "town", "age"]].to_dict())
    assert (twin.analogs[0].case, twin.analogs[0].adjustments) == ("S31", ())
    assert np.isfinite(twin.value)


@pytest.mark.parametrize(
    "question", [{"given": {"town": "Atlantis"}}, {"given": {"area": "n/a"}}, {"given": {}}, {"case": "blank"}]
)
def test_with_nothing_to_go_on_it_gives_the_typical_value_and_says_so(sales, question, recomputes):
    result = estimate(pd.concat([sales, pd.DataFrame({"sale": ["blank"]})]), id="sale", **question)
    assert [analog.case for analog in result.analogs] == [None]
    assert sales.price.quantile(0.35) < result.value < sales.price.quantile(0.65)
    assert sales.price.between(result.low, result.high).mean() >= 0.9
    assert "typical" in result.warnings[0]
    recomputes(result.to_dict())


def test_knowing_less_widens_the_range(sales):
    sales.loc[len(sales)] = ["gappy", "Ames", np.nan, 20, np.nan]
    full, fewer, gappy = (
        estimate(sales, id="sale", **q) for q in ({"given": TARGET}, {"given": {"town": "Ames"}}, {"case": "gappy"})
    )
    assert min(each.high / each.low for each in (fewer, gappy)) > 2 * full.high / full.low


def test_six_cases_cannot_support_95_percent(sales):
    (warning,) = estimate(sales[["area", "price"]][:6], given={"area": sales.area[0]}, level=0.95).warnings
    assert warning == "6 cases cannot support a 95% range; they support 85.7% at most."


def test_a_target_outside_the_known_range_is_flagged(sales):
    inside, outside = (estimate(sales, given=TARGET | {"area": area}) for area in (295, 900))
    assert inside.warnings == ()
    assert "area is 900, outside the range" in outside.warnings[0]
    assert outside.value > inside.value
    assert outside.high / outside.low > inside.high / inside.low


@pytest.mark.parametrize("stray", [0, -1])
def test_one_stray_value_does_not_cost_the_log_scale(stray):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(700, 3))
    y = np.exp(X.sum(axis=1) + generator.normal(0, 0.2, 700))
    libraries = (X[:300], y[:300]), (X[:301], np.r_[y[:300], stray])
    clean, spoilt = (np.abs(AnalogicalRegressor().fit(*cases).predict(X[301:]) - y[301:]).mean() for cases in libraries)
    assert spoilt < 1.1 * clean


def test_one_wild_attribute_value_does_not_spoil_the_rest(sales):
    sales.loc[3, "area"] = 150_000_000
    assert estimate(sales, given=TARGET).value == pytest.approx(140 * 1500 * 0.995**20, rel=0.05)


def test_a_quantity_that_is_never_negative_gets_no_negative_bound(recomputes):
    frame = pd.DataFrame({"x": range(60), "y": np.maximum(0, np.arange(60) - 20 + np.sin(np.arange(60)) * 4)})
    result = estimate(frame, "y", given={"x": -30})
    assert result.low == 0
    recomputes(result.to_dict())


def test_a_date_is_estimated_and_shown_as_a_date():
    frame = pd.DataFrame({"serial": range(30), "made": pd.date_range("2020-01-01", periods=30, freq="10D")})
    result = estimate(frame, "made", given={"serial": 15})
    assert result.value == pytest.approx(2020.41, abs=0.01)
    assert "made: 2020-05-" in result.explain()


def test_latitude_and_longitude_act_as_one_place():
    generator = np.random.default_rng(0)
    lat, lon = generator.uniform(0, 1, (2, 400))
    frame = pd.DataFrame({"lat": lat, "lon": lon, "price": 100 + 80 * ((lat > 0.5) == (lon > 0.5))})
    result = estimate(frame, given={"lat": 0.8, "lon": 0.8})
    assert result.value == pytest.approx(180, rel=0.05)
    assert {each.attribute for analog in result.analogs for each in analog.adjustments} == {"place"}


def test_free_text_counts_through_its_words():
    generator = np.random.default_rng(0)
    names = [f"model {at} {generator.choice(['turbo', 'basic'])}" for at in range(80)]
    frame = pd.DataFrame(
        {"name": names, "price": [30 if "turbo" in name else 10 for name in names] + generator.normal(0, 1, 80)}
    )
    assert estimate(frame, given={"name": "brand new Turbo"}).value == pytest.approx(30, rel=0.15)


def test_two_knowledge_bases_do_not_see_each_other(sales):
    first, second = KnowledgeBase().load(sales), KnowledgeBase().load(sales.assign(price=sales.price * 10))
    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda kb: kb.estimate("price", given=TARGET).value, [first, second] * 3))
    assert values == pytest.approx([values[0], 10 * values[0]] * 3, rel=1e-3)
    assert KnowledgeBase().query("ASK { ?s ?p ?o }") is False


def test_fill_gives_what_estimate_gives(sales):
    sales.loc[[2, 5], "price"] = np.nan
    kb = KnowledgeBase().load(sales, id="sale")
    assert list(kb.fill("price").case) == ["S2", "S5"]
    for case, *found in kb.fill("price", ["S5", "S9"]).itertuples(index=False):
        alone = kb.estimate("price", case=case)
        assert found == pytest.approx([alone.value, alone.low, alone.high], rel=1e-9)


def test_loading_more_cases_is_learned_from(sales):
    kb = KnowledgeBase().load(sales[sales.town != "Ames"], id="sale")
    assert "Ames" in kb.estimate("price", given=TARGET).warnings[0]
    assert (
        kb.load(sales, id="sale").estimate("price", given=TARGET).to_dict()
        == estimate(sales, id="sale", given=TARGET).to_dict()
    )


@pytest.mark.parametrize("question", [{"level": 90}, {"analogs": 0}, {"strategy": "papre"}, {"case": "S1"}])
def test_a_bad_question_is_refused(sales, question):
    with pytest.raises(LikewiseError):
        estimate(sales, given=TARGET, **question)


@st.composite
def tables(draw):
    size = draw(st.integers(4, 70))
    numbers = st.none() | st.integers(-3, 3).map(float) | st.floats(-1e6, 1e6).map(lambda x: round(x, 3))
    kinds = st.sampled_from([numbers, st.sampled_from([None, "a", "b", "c"])])
    columns = [draw(st.lists(draw(kinds), min_size=size, max_size=size)) for _ in range(draw(st.integers(1, 4)))]
    values = draw(st.sampled_from([st.floats(0.01, 1e6), st.integers(-5, 5), st.integers(0, 2)]))
    return pd.DataFrame(dict(zip("pqrs", columns, strict=False))), draw(st.lists(values, min_size=size, max_size=size))


@settings(max_examples=120)
@given(table=tables(), analogs=st.sampled_from([None, 1, 5]), strategy=st.sampled_from(list(STRATEGIES)))
def test_prolog_and_the_batch_path_agree_on_any_table(table, analogs, strategy, recomputes):
    X, y = table
    model = pickle.loads(pickle.dumps(AnalogicalRegressor(analogs, strategy).fit(X[1:], y[1:])))
    batch = model.model_.predict(Batch.of_new(model.read(X[:3]), 0.5))
    for at, result in enumerate(model.explain(X[:3], 0.5)):
        recomputes(result.to_dict())
        assert [result.value, result.low, result.high] == pytest.approx(
            [part[at] for part in batch[:3]], rel=1e-7, abs=1e-7
        )
        assert [int(analog.case) - 1 for analog in result.analogs if analog.case][:3] == [
            row for row in batch.leading[at] if row >= 0
        ]
