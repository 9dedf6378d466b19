import numpy as np
import pandas as pd
import pytest

from likewise import AnalogicalImputer, AnalogicalRegressor, EstimateWarning, KnowledgeBase

NOISE = np.random.default_rng(0).lognormal(0, 0.04, 200)
SIZES = np.random.default_rng(1).uniform(10, 100, 200)
LIMITS = (
    "@prefix lw: <https://w3id.org/likewise#> . @prefix : <http://example.org/> . :y lw:minimum 20 ; lw:maximum 230 ."
)


def library(y, name="y"):
    return KnowledgeBase().load(pd.DataFrame({"x": SIZES, name: y}))


@pytest.mark.parametrize("x", [3, 400])
@pytest.mark.parametrize(
    "law",
    [
        lambda x: 7 * x,
        lambda x: x**0.6,
        lambda x: x**2,
        lambda x: 900 / x,
        lambda x: 80 + 2 * x,
        lambda x: 20 + 7 * x,
        lambda x: 50 * np.log(x),
    ],
)
def test_a_law_goes_on_and_the_range_widens(law, x, recomputes):
    kb = library(law(SIZES) * NOISE)
    inside, outside = (kb.estimate("y", {"x": each}) for each in (50 if x > 100 else 12, x))
    assert outside.low <= law(x) <= outside.high
    assert outside.value == pytest.approx(law(x), rel=0.15 if x > 100 else 0.35)
    assert outside.high / outside.low > (1.15 if x > 100 else 1) * inside.high / inside.low
    assert outside.answerable
    recomputes(outside.to_dict())


def test_a_handful_of_cases_can_show_a_proportion():
    people = np.array([60e3, 130e3, 170e3, 2.2e6, 3.9e6, 11e6])
    kb = KnowledgeBase().load(pd.DataFrame({"people": people, "nurses": (people / 100 * NOISE[:6] ** 2).round()}))
    result = kb.estimate("nurses", {"people": 300e6})
    assert result.value == pytest.approx(3e6, rel=0.2)
    assert "follows a law across the known cases (people to the power" in result.warnings[1]


def test_a_steady_trend_goes_on_year_after_year():
    days = pd.Timestamp("2022-01-01") + pd.to_timedelta(np.arange(200) * 3.65, "D").round("D")
    frame = pd.DataFrame({"sold": days, "x": SIZES, "price": 100 * SIZES * 1.12 ** (np.arange(200) / 100) * NOISE})
    kb = KnowledgeBase().load(frame)
    for year in (2025, 2028):
        result = kb.estimate("price", {"x": 50, "sold": f"{year}-01-01"})
        assert result.value == pytest.approx(5000 * 1.12 ** (year - 2022), rel=0.04)


@pytest.mark.parametrize(
    ("y", "x"),
    [(100 + 50 * np.sin(SIZES / 9), 250), (np.minimum(SIZES, 55), 250), (SIZES, 1e9)],
    ids=["wave", "plateau", "too far"],
)
def test_where_no_law_leads_the_headline_says_that_there_is_no_answer(y, x):
    kb = library(y * NOISE)
    result = kb.estimate("y", {"x": x})
    assert "the library cannot answer" in result.explain().splitlines()[0]
    assert "the library cannot answer" in result.to_html()
    assert (result.to_dict()["answerable"], kb.estimate("y", {"x": 101}).answerable) == (False, True)


def test_ranges_hold_the_extremes_that_were_held_out():
    generator = np.random.default_rng(0)
    X = pd.DataFrame({"size": generator.lognormal(4, 0.8, 900), "age": generator.uniform(0, 50, 900)})
    y, outside = X["size"] ** 0.8 * 0.99**X.age * generator.lognormal(0, 0.1, 900), X["size"] > 110
    model = AnalogicalRegressor().fit(X[~outside], y[~outside])
    low, high = model.predict_interval(X[outside]).T
    assert np.mean((low <= y[outside]) & (y[outside] <= high)) > 0.9
    assert np.median(np.abs(model.predict(X[outside]) / y[outside] - 1)) < 0.09


@pytest.mark.parametrize("strategy", ["default", "blending", "proportions", "paper", "anchoring"])
@pytest.mark.parametrize(("name", "whole", "suffix"), [("y", 100, "%"), ("share", 1, "")])
def test_a_share_keeps_to_its_bounds(strategy, name, whole, suffix, recomputes):
    kb = library([f"{each * whole:.4f}{suffix}" for each in (SIZES / 105 * NOISE).clip(max=0.99)], name)
    for x in (1, 99, 130):
        result = kb.estimate(name, {"x": x}, strategy=strategy)
        assert 0 <= result.low <= result.high <= whole
        recomputes(result.to_dict())


def test_an_author_can_state_bounds(saved, recomputes):
    kb = library(np.r_[999, (2 * SIZES * NOISE).clip(20)[1:]]).load(saved(LIMITS, "limits.ttl"))
    least, most = (kb.estimate("y", {"x": x}) for x in (4, 200))
    assert (least.low, least.value, most.value, most.high) == pytest.approx((20, 20, 230, 230))
    assert "outside its stated limits, and was set aside: case 1 (999)" in " ".join(most.warnings)
    recomputes(most.to_dict())


def test_flags_counts_and_years_are_filled_with_whole_numbers(likewise, saved):
    frame = pd.DataFrame(
        {"x": SIZES, "pool": SIZES * NOISE**5 > 55, "rooms": (SIZES / 20 * NOISE).round()}, dtype=float
    )
    frame = frame.assign(built=(1950 + SIZES * NOISE / 2).round())
    gappy = frame.mask(np.arange(200)[:, None] % 11 == np.array([-1, 0, 1, 2]))
    output = saved("", "filled.csv")
    assert likewise("fill", saved(gappy), "-o", output).status == 0
    filled = pd.read_csv(output)
    for result in (filled.filter(regex="^(pool|rooms|built)(_low|_high)?$"), AnalogicalImputer().fit_transform(gappy)):
        assert (result.drop(columns="x", errors="ignore").fillna(0) % 1 == 0).all(axis=None)
    assert filled[["pool", "pool_low", "pool_high"]].fillna(0).isin([0, 1]).all(axis=None)


def test_fill_and_sparql_give_each_row_the_warnings_of_its_estimate(likewise, saved):
    frame = pd.DataFrame({"x": [*SIZES, 50, 400, 1e9], "y": [*SIZES * NOISE, None, None, None]})
    kb = KnowledgeBase().load(frame)
    filled = kb.fill("y", warnings=True)
    assert filled.warnings.tolist() == [kb.estimate("y", case=case).reservations for case in filled.case]
    assert list(map(bool, filled.warnings)) == [False, True, True]
    with pytest.warns(EstimateWarning, match="case 202: x is 400, outside the range"):
        kb.fill("y")
    run = likewise("fill", saved(frame))
    assert "case 203: The library cannot answer" in run.err
    assert "outside the range" in run.out.splitlines()[202]
    asked = likewise("query", saved(frame), 'SELECT (lw:estimate(data:202, "y") AS ?y) {}')
    assert "outside the range" in asked.err


def test_no_positive_number_is_shown_as_zero():
    prices = [2e4, 4e6, 2.5e7, 3e4, 9e6, *np.tile([110, 25, 50, 1.1], 7) * NOISE[:28]]
    frame = pd.DataFrame({"item": [*"aaabb", *"cdef" * 7], "price": prices})
    result = KnowledgeBase().load(frame).estimate("price", {"item": "a"}, analogs=12)
    assert "0" not in result.explain().split()


@pytest.mark.parametrize("strategy", ["paper", "blending", "proportions"])
def test_a_theory_without_laws_has_no_answer_far_out(strategy):
    kb = library(7 * SIZES * NOISE)
    near, far = (kb.estimate("y", {"x": x}, strategy=strategy) for x in (90, 400))
    assert (near.answerable, far.answerable) == (True, False)
    assert far.high - far.low > 3 * (near.high - near.low)


def test_what_cannot_be_answered_stays_among_the_known_values_and_predict_says_so():
    X = pd.DataFrame({"x": SIZES, "z": np.roll(SIZES, 1)})
    y = SIZES**2 * np.exp(X.z / 30) * NOISE
    with pytest.warns(EstimateWarning, match="1 of 2 rows, of which the first is row 1: The library cannot answer"):
        _, far = AnalogicalRegressor().fit(X, y).predict(pd.DataFrame({"x": [50, 900], "z": [50, 9000]}))
    assert far <= y.max() * (1 + 1e-9)


def test_an_anchor_does_not_pull_past_a_limit():
    assert library(SIZES / 110 * NOISE, "pass rate").estimate("pass rate", {"x": 95}, anchor=5).high == 1


def test_a_law_is_found_though_a_third_of_the_cases_share_the_greatest_value():
    sizes = np.minimum(SIZES, 60).round(-1)
    kb = KnowledgeBase().load(pd.DataFrame({"x": sizes, "y": 7 * sizes * NOISE}))
    assert kb.estimate("y", {"x": 120}).value == pytest.approx(840, rel=0.05)
