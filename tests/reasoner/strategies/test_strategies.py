import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from likewise import AnalogicalRegressor, KnowledgeBase, LikewiseError, Memory, best_bid
from likewise.reasoner.strategies.anchoring import course
from likewise.reasoner.strategies.blending import Linear, Pairs

THEORIES = ["blending", "proportions", "anchoring", "auto"]
HOUSE = {"area": 140, "town": "Ames", "age": 30}
EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def kb(sales):
    return KnowledgeBase().load(sales, id="sale")


@pytest.mark.parametrize("strategy", THEORIES)
def test_each_explains_itself_in_every_form(strategy, sales, saved, likewise, recomputes, tmp_path):
    asked = "estimate", saved(sales), "--id", "sale", "--quantity", "price", "--case", "S3", "--strategy", strategy
    result = likewise(*asked, "--json", "--html", tmp_path / "e.html", "--xlsx", tmp_path / "e.xlsx").json()
    recomputes(result)
    assert result["strategy"] == strategy
    assert result["value"] == pytest.approx(sales.price[3], rel=0.25)
    assert all(each["reasons"] for each in result["analogs"] if each["case"])
    words = result[strategy]["explanation"]
    assert words in " ".join(likewise(*asked).out.split())
    assert words[-20:] in (tmp_path / "e.html").read_text()
    assert words in pd.read_excel(tmp_path / "e.xlsx", header=None, engine="openpyxl")[0].tolist()


@pytest.mark.parametrize("strategy", THEORIES)
def test_neither_the_hidden_value_nor_the_order_of_rows_matters(strategy, sales):
    changed = sales.assign(price=sales.price.mask(sales.sale == "S3", 1e7)).sample(frac=1, random_state=1)
    one, other = (
        KnowledgeBase().load(each, id="sale").estimate("price", case="S3", strategy=strategy)
        for each in (sales, changed)
    )
    assert one.to_dict() == other.to_dict()


@pytest.mark.parametrize("strategy", THEORIES)
def test_pins_drops_and_rules_hold(strategy, kb, sales, saved, recomputes):
    def used(estimate):
        recomputes(estimate.to_dict())
        return {case for each in estimate.analogs for case in (each.case, *each.pair) if case}

    best, far = kb.estimate("price", HOUSE, strategy=strategy).analogs[0].case, sales.sale[sales.area.idxmax()]
    steered = kb.estimate("price", HOUSE, strategy=strategy, pin=[far], drop=[best])
    assert best not in used(steered)
    weights = {each.case: each.weight for each in reversed(steered.analogs) if each.case}
    assert weights[far] == pytest.approx(max(weights.values()))
    assert "dropped" in kb.why_not(steered, best)
    kb.use_rules(saved("exclude(old, _, Analog) :- value(Analog, age, Age), Age > 25.", "rules.pl"))
    assert set() < used(kb.estimate("price", HOUSE, strategy=strategy)) <= set(sales.sale[sales.age <= 25])


@pytest.mark.parametrize("strategy", THEORIES)
def test_with_nothing_to_go_on_it_says_so(strategy, kb, recomputes):
    result = kb.estimate("price", {"town": "Oslo"}, strategy=strategy)
    recomputes(result.to_dict())
    assert "only the typical price" in result.warnings[0]


@pytest.mark.parametrize("strategy", THEORIES)
def test_each_works_on_parts_and_fills_gaps(strategy, sales, recomputes):
    trips = KnowledgeBase().load(EXAMPLES / "conference_trips.cycl")
    recomputes(trips.estimate("cost", case="CogSciInStresa", strategy=strategy).to_dict())
    kb = KnowledgeBase().load(sales.assign(price=sales.price.mask(sales.index < 5)), id="sale")
    singly = [kb.estimate("price", case=case, strategy=strategy).value for case in sales.sale[:5]]
    assert kb.fill("price", strategy=strategy).value.tolist() == pytest.approx(singly)


def test_they_are_compared_on_the_same_cases(sales, saved, likewise):
    asked = "evaluate", saved(sales), "--id", "sale", "--quantity", "price", "--strategy", "all"
    results = {each["strategy"]: each for each in likewise(*asked, "--json").json()}
    assert all(each["mae"] < 0.6 * each["baselines"]["median"] and each["coverage"] > 0.8 for each in results.values())
    assert results["auto"]["mae"] <= 1.02 * min(each["mae"] for each in results.values())
    assert [line.split()[0] for line in likewise(*asked).out.splitlines()[3:9]] == list(results)


def test_blending_cases_is_blending_chunks(kb, sales):
    settings = {"mismatch": 4, "temperature": 0.5, "decay": 0.7, "spreading": 1.5, "association": 5, "cutoff": -3}
    alike = {"area": Linear(np.ptp(sales.area)), "town": Pairs()}
    memory = Memory(**settings, noise=0, similarities=alike, now=sales.age.max() + 1)
    for row in sales.to_dict("records"):
        memory.learn(row, time=row["age"])
    probe = {"area": 140, "town": "Ames"}
    recall = memory.request("price", probe, goal=["Ames"])
    result = kb.estimate("price", probe, strategy="blending", time="age", scale="linear", **settings)
    assert len(result.analogs) == (recall.candidates.probability > 0).sum() < len(sales)
    assert (result.value, result.figures["blending"]["activation"]) == pytest.approx((recall.value, recall.activation))


def test_noise_in_blending_is_seeded_and_a_threshold_can_fail(kb):
    values = [kb.estimate("price", HOUSE, strategy="blending", noise=0.5, seed=seed).value for seed in (1, 2, 1)]
    assert values[0] == values[2] != values[1]
    failed = kb.estimate("price", HOUSE, strategy="blending", threshold=9)
    assert [each.case for each in failed.analogs] == [None]
    assert "below the threshold" in failed.warnings[0]


def test_an_anchor_leaves_the_percentiles_of_the_truth(kb):
    plain, pulled = kb.estimate("price", HOUSE), kb.estimate("price", HOUSE, anchor=1000)
    assert pulled.value < plain.percentile(5) < plain.percentile(50)
    assert (pulled.percentiles, pulled.mean) == (plain.percentiles, plain.mean)


def test_an_anchor_pulls_as_the_chain_says(kb, recomputes):
    def pulled(anchor, **settings):
        result = kb.estimate("price", HOUSE, anchor=anchor, **settings)
        recomputes(result.to_dict())
        return result

    plain, near = kb.estimate("price", HOUSE), pulled("220,000")
    assert pulled(1e5).value < plain.value == near.unbiased.value < near.value < pulled(4e5).value < 4e5
    assert (
        plain.value
        < pulled(220_000, cost=0.01).value
        < near.value
        < pulled(220_000, cost=1).value
        == pytest.approx(220_000)
    )
    assert pulled(220_000, level=0.5).value == pytest.approx(near.value)
    assert pulled(plain.value).value == pytest.approx(plain.value)
    bias = course(np.log(220_000), np.log(plain.value), near.figures["anchoring"]["sd"]).bias[3]
    assert np.log(near.value / plain.value) == pytest.approx(bias, rel=1e-3)


def test_an_anchor_pulls_what_a_formula_gives_and_not_its_parts(kb, saved, recomputes):
    kb.use_rules(saved("derive(rate, price_per_metre, price / area).", "rules.pl"))
    plain, pulled = (kb.estimate("price_per_metre", HOUSE, anchor=anchor) for anchor in (None, 2000))
    recomputes(pulled.to_dict())
    assert pulled.parts["price"].value == plain.parts["price"].value
    assert plain.value < pulled.value < 2000


def test_the_best_bid_costs_least_on_new_cases():
    generator = np.random.default_rng(0)
    X = generator.uniform(0, 10, (700, 1))
    y = np.exp(X[:, 0] / 5 + generator.laplace(0, 0.2, 700))
    estimates = AnalogicalRegressor(8).fit(X[:500], y[:500]).explain(X[500:])
    bids = [best_bid(each, too_high=1, too_low=4, samples=1) for each in estimates[:80]]
    excess = np.array([[each.value, each.estimate.value] for each in bids]) - y[500:580, None]
    paid = np.maximum(excess, -4 * excess).mean(axis=0)
    assert (excess[:, 0] > 0).mean() == pytest.approx(0.8, abs=0.1)
    assert paid[0] < paid[1]
    assert paid[0] == pytest.approx(np.mean([each.cost for each in bids]), rel=0.3)


def test_few_samples_are_biased_and_many_are_not(kb):
    estimate = kb.estimate("price", HOUSE)
    assert [best_bid(estimate, 19, 1).value, best_bid(estimate).value] == pytest.approx([estimate.low, estimate.value])
    few, many = (best_bid(estimate, 9, 1, samples) for samples in (3, 500))
    assert few.weighted.imagined_cost > 1.2 * few.cost
    assert few.plain.imagined_cost == pytest.approx(few.cost, rel=0.05)
    assert few.value < few.plain.bid < estimate.value
    assert [many.weighted.imagined_cost, many.weighted.cost, many.plain.cost] == pytest.approx(
        [many.cost] * 3, rel=0.03
    )


def test_a_bid_ignores_the_anchor_and_keeps_within_a_rules_bound(kb, sales, saved, likewise):
    asked = "estimate", saved(sales), "--quantity", "price", "--given", "area=140", "--cost-low", 99, "--json"
    bid = likewise(*asked).json()["bid"]["value"]
    assert likewise(*asked, "--anchor", 50_000).json()["bid"]["value"] == bid > 250_000
    assert (
        likewise(*asked, "--rules", saved("at_most(cap, price, _, 250000).", "rules.pl")).json()["bid"]["value"]
        == 250_000
    )


def test_a_table_of_estimates_shows_what_was_found(sales, saved, likewise):
    asked = "estimate", saved(sales), "--quantity", "price", "--queries", saved("area\n100\n200\n", "new.csv")
    header, first, _ = likewise(*asked, "--budget", 5, "--cost-high", 3).out.splitlines()
    bid = likewise(*asked, "--budget", 5, "--cost-high", 3, "--json").json()[0]["bid"]["value"]
    assert "Strategy  Best bid" in header
    assert (first.split()[4], float(first.split()[5].replace(",", ""))) == ("default", pytest.approx(bid, rel=0.01))


def test_auto_keeps_to_a_budget_and_says_why(kb):
    ample, tight, none = (kb.estimate("price", HOUSE, budget=budget) for budget in (60, 0.18, 0))
    assert ample.value == kb.estimate("price", HOUSE).value
    assert [each.figures["auto"]["chosen"] for each in (ample, tight, none)] == ["default", "blending", "paper"]
    assert "too little was left to learn default" in " ".join(tight.explain().split())
    assert "Even this, the quickest" in none.findings[-1].text


def test_auto_chooses_for_each_question():
    # Steps at the levels' own cuts suit the paper's method, except near an edge.
    X = pd.DataFrame(np.random.default_rng(0).uniform(0, 1, (400, 3)), columns=list("abc"))
    y, new = 10 + np.floor(3 * X.a) * np.floor(3 * X.b) + X.c / 4, X.index % 5 == 0
    model = AnalogicalRegressor(strategy="auto").fit(X[~new], y[~new])
    estimates = model.explain(X[new])
    chosen = np.array([each.figures["auto"]["chosen"] for each in estimates])
    assert len(set(chosen)) > 1
    assert [each.value for each in estimates] == pytest.approx(model.predict(X[new]))
    for name in set(chosen.tolist()):
        theirs = AnalogicalRegressor(strategy=name).fit(X[~new], y[~new]).predict(X[new])
        assert model.predict(X[new])[chosen == name] == pytest.approx(theirs[chosen == name])


def test_where_time_is_dear_auto_takes_the_quickest(kb):
    found = kb.estimate("price", HOUSE, strategy="auto", price=1e6).figures["auto"]
    assert found["strategies"][found["chosen"]]["answering"] == min(
        each["answering"] for each in found["strategies"].values()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--strategy", "blendng"], 'Did you mean "blending"'),
        (["--strategy", "blending", "--set", "nosie=1"], 'Did you mean "noise"'),
        (["--strategy", "blending", "--set", "noise=loud"], 'The noise is "loud"'),
        (["--strategy", "blending", "--set", "time=town"], "town"),
        (["--strategy", "paper", "--anchor", "5"], 'no setting "anchor"'),
        (["--set", "level=0.5"], 'no setting "level"'),
        (["--anchor", "much"], "cannot be read"),
        (["--anchor", "-5"], "above 0"),
        (["--budget", "nan"], "The budget is nan"),
        (["--cost-high", "0"], "too high"),
    ],
)
def test_bad_settings_get_one_message(options, message, sales, saved, likewise):
    ran = likewise("estimate", saved(sales), "--quantity", "price", "--given", "area=140", *options)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def test_a_misspelt_keyword_is_refused(kb):
    with pytest.raises(LikewiseError, match="levle"):
        kb.estimate("price", HOUSE, levle=0.5)


def test_importing_likewise_or_its_command_loads_no_theory():
    def loaded(module):
        return subprocess.check_output([sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True)

    assert not any(name in loaded("likewise") for name in ("numpy", "likewise.reasoner"))
    command = loaded("likewise.cli")
    assert not any(
        name in command for name in (" numba", "reasoner.classics", "strategies.blending", "strategies.auto")
    )
