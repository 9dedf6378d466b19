"""Formulas of ranges and estimates, and the distributions of estimates."""

from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from likewise import KnowledgeBase, LikewiseError

Z = NormalDist().inv_cdf(0.95)


def solve(formula, **terms):
    return KnowledgeBase().solve(formula, terms)


@pytest.fixture
def projects():
    """Three parts that grow with mass. The first two err together, and the third by itself."""
    generator = np.random.default_rng(0)
    mass, shared, own = generator.uniform(100, 900, 150), *generator.normal(0, 0.3, (2, 150))
    noise = generator.normal(0, 0.03, 150)
    return pd.DataFrame(
        {"mass": mass, "a": mass * np.exp(shared), "b": mass * np.exp(shared + noise), "c": mass * np.exp(own)}
    )


@settings(max_examples=10, phases=[Phase.generate])
@given(st.lists(st.tuples(st.floats(0.01, 1e4), st.floats(1.1, 20), st.sampled_from("*/")), min_size=1, max_size=5))
def test_a_product_of_ranges_is_the_log_normal_that_theory_gives(terms):
    result = solve("1" + "".join(f" {sign} ({low!r} to {low * ratio!r})" for low, ratio, sign in terms))
    centre = sum(np.log(low * ratio**0.5) * (1 if sign == "*" else -1) for low, ratio, sign in terms)
    reach = np.linalg.norm([np.log(ratio) / 2 for _, ratio, _ in terms])
    assert np.log([result.low, result.value, result.high]) == pytest.approx(
        centre + reach * np.array([-1, 0, 1]), abs=0.05 * reach
    )


def test_the_command_needs_no_source_and_repeats_itself(likewise, recomputes):
    command = "solve", "pianos * tunings / rate", "--given", "pianos=20,000 to 80,000", "--given", "tunings=0.5 to 2"
    result = likewise(*command, "--given", "rate=1000", "--json").json()
    recomputes(result)
    assert result == likewise(*command, "--given", "rate=1k", "--json").json()
    assert (result["value"], result["mean"]) == pytest.approx((40, 40 * np.exp((np.log(2) / Z) ** 2)), rel=0.01)
    assert result["contingency"] == result["percentiles"]["80"] - result["percentiles"]["50"]
    assert [(each["at_low"], each["at_high"]) for each in result["drivers"]] == [pytest.approx((20, 80))] * 2


@pytest.mark.parametrize(
    ("typed", "figures"),
    [("15 to 25", (15, 375**0.5, 25)), ("-5 to 15", (-5, 5, 15)), ("10, 15, 30", (10, 15, 30)), ((1, 4), (1, 2, 4)),
     ("10,15,30", (10, 15, 30)), ("2 to 8 million", (2e6, 4e6, 8e6)), ("$500 to 2k", (500, 1000, 2000)),
     ("1,000", (1e3,) * 3)],
)  # fmt: skip
def test_a_typed_range_is_kept_as_it_was_typed(typed, figures):
    result = solve("x", x=typed)
    assert (result.low, result.value, result.high) == pytest.approx(figures, rel=0.005, abs=0.02)


def test_a_name_that_stands_twice_is_one_term_and_two_ranges_are_two():
    assert solve("x - x", x="1 to 9").high == 0
    assert solve("(1 to 9) - (1 to 9)").high > 5


def test_the_median_of_a_skewed_sum_is_more_than_the_sum_of_medians():
    result = solve(" + ".join(["(1 to 100)"] * 5))
    draws = np.random.default_rng(0).lognormal(np.log(10), np.log(10) / Z, (200_000, 5)).sum(axis=1)
    assert (result.value, result.to_dict()["at_likely_values"]) == pytest.approx((np.median(draws), 50), rel=0.02)


@pytest.mark.parametrize(
    ("formula", "terms", "value", "unit"),
    [
        ("a + b", {"a": "2 km", "b": "500 m"}, 2.5, "km"),
        ("fare + n * rate", {"fare": "$900", "n": "5 nights", "rate": "$150 per night"}, 1650, "$"),
        ("rate * w * h", {"rate": "10 €/m2", "w": "300 cm", "h": "2 m"}, 60, "€"),
        ("rate * lot", {"rate": "$2 per sq ft", "lot": "1 acre"}, 87120, "$"),
        ("people * share / 2^2", {"people": "800 people", "share": "5%"}, 10, "people"),
        ("max(t, u) * speed", {"t": "90 min", "u": "1 hour", "speed": "60 km/h"}, 90, "km"),
    ],
)
def test_units_are_converted_and_carried(formula, terms, value, unit):
    result = solve(formula, **terms)
    assert (result.value, result.attribute.unit) == (pytest.approx(value), unit)


@pytest.mark.parametrize(
    ("formula", "terms", "message"),
    [
        ("a + b", {"a": "2 km", "b": "3 kg"}, "adds or compares kg and km"),
        ("__import__('os').system('x')", {}, "cannot be read"),
        ("1). :- halt(", {}, "cannot be read"),
        ("a *", {"a": 1}, "at its end"),
        ("a * b", {"a": 1}, "Nothing says what b is"),
        ("a", {"a": 1, "c": 2}, "c is given, but"),
        ("a", {"a": "25 to 15"}, "rising order"),
        ("a", {"a": "15-25"}, 'with "to"'),
        ("a", {"a": "lots"}, "Write a number"),
        ("1 / a", {"a": 0}, "has no value"),
        ("9 ^ 9 ^ 9 ^ 9", {}, "has no value"),
        ("(" * 50 + "1" + ")" * 50, {}, "nested more than"),
    ],
)
def test_a_formula_that_cannot_be_solved_is_refused(formula, terms, message):
    with pytest.raises(LikewiseError, match=message):
        solve(formula, **terms)


def test_draws_without_a_value_are_counted():
    assert "no value for 20% of the draws" in solve("sqrt(x)", x=f"{1 - Z / 0.8416} to {1 + Z / 0.8416}").warnings[0]


def test_a_stated_correlation_sets_the_width_of_a_sum():
    kb, terms = KnowledgeBase(), dict.fromkeys("abc", "-1 to 1")
    for size in (-0.5, 0, 0.9):
        assert kb.solve("a + b + 0 * c", terms, correlation={("a", "b"): size}).high == pytest.approx(
            (2 + 2 * size) ** 0.5, rel=0.02
        )
    with pytest.raises(LikewiseError, match="cannot have a correlation"):
        kb.solve("a + b + c", terms, correlation={"a,b": 0.9, "b,c": 0.9, "a,c": -0.9})


def test_parts_that_err_together_in_the_known_cases_are_drawn_together(projects, saved):
    kb = KnowledgeBase().load(projects)
    together, apart, one = (kb.solve(each, {"mass": 500}) for each in ("a + b", "a + c", "a"))
    assert together.high / together.value == pytest.approx(one.high / one.value, rel=0.06)
    assert np.log(apart.high / apart.low) < 0.85 * np.log(together.high / together.low)
    ruled = kb.use_rules(saved("derive(sum, whole, ab + c). derive(pair, ab, a + b).", "r.pl")).estimate(
        "whole", {"mass": 500}
    )
    flat = kb.solve("a + b + c", {"mass": 500})
    assert (ruled.low, ruled.high) == pytest.approx((flat.low, flat.high))
    assert "%" not in ruled.explain().split("where:")[0].replace("90% range", "")


def test_an_author_can_state_a_correlation(projects, saved):
    stated = "@prefix lw: <https://w3id.org/likewise#> . @prefix : <https://w3id.org/likewise/data#> ."
    ontology = saved(f"{stated} [] a lw:Correlation ; lw:quantity :a, :c ; lw:coefficient 0.95 .", "o.ttl")
    result = KnowledgeBase().load(projects, ontology=ontology).solve("a + c", {"mass": 500})
    assert result.to_dict()["correlations"] == [{"one": "a", "other": "c", "coefficient": 0.95, "stated": True}]


def test_terms_come_from_several_libraries(sales, projects, tmp_path, recomputes):
    kb = KnowledgeBase().load(sales, id="sale").load(projects)
    result = kb.solve("price(S3) + price(area=100) + a * (1 to 2)", {"town": "Ames", "mass": "400 to 600"})
    recomputes(result.to_dict())
    assert result.parts["price(S3)"].value == sales.price[3]
    assert result.parts["price(area=100)"].value == kb.estimate("price", {"area": 100, "town": "Ames"}).value
    assert result.parts["a"].value == pytest.approx(kb.estimate("a", {"mass": 240_000**0.5}).value)
    assert "price(S3) is known" in result.explain()
    assert "The part “price(area=100)”" in result.to_html()
    result.to_xlsx(tmp_path / "answer.xlsx")


@pytest.fixture
def claims():
    generator = np.random.default_rng(0)
    size = generator.uniform(1, 10, 1600)
    return pd.DataFrame({"size": size, "cost": size * generator.gamma(1.2, 100, 1600)})


def test_percentiles_hold_and_means_add_up_on_lopsided_errors(claims):
    kb, later = KnowledgeBase().load(claims.assign(cost=claims.cost[:800])), claims[800:]
    values, means = (kb.fill("cost", mean=each, warnings=True).value for each in (False, True))
    assert values.sum() < 0.85 * later.cost.sum()
    assert means.sum() == pytest.approx(later.cost.sum(), rel=0.08)
    alone = kb.estimate("cost", case=801)
    assert (alone.mean, alone.percentile(50)) == pytest.approx((means[0], alone.value))
    truth = (
        120 * later["size"].iloc[0] / 1.2 * np.quantile(np.random.default_rng(1).gamma(1.2, 1, 100_000), [0.8, 0.95])
    )
    assert np.array([alone.percentile(80), alone.percentile(95)]) == pytest.approx(truth, rel=0.2)
    assert alone.percentile(95) < alone.high


@pytest.mark.parametrize("strategy", ["default", "paper", "blending", "proportions", "anchoring", "auto"])
def test_every_strategy_has_a_distribution_that_keeps_to_a_bound(sales, saved, strategy):
    kb = KnowledgeBase().load(sales[:40], id="sale")
    free = kb.estimate("price", {"area": 150}, strategy=strategy)
    assert free.percentile(50) == pytest.approx((free.unbiased or free).value)  # An anchor moves no percentile.
    assert list(free.percentiles.values()) == sorted(free.percentiles.values())
    capped = kb.use_rules(saved(f"at_most(cap, price, _, {1.1 * free.high}).", "r.pl")).estimate(
        "price", {"area": 150}, strategy=strategy
    )
    assert capped.percentile(100) <= 1.1 * free.high
    with pytest.raises(LikewiseError, match="percentile"):
        free.percentile(101)
