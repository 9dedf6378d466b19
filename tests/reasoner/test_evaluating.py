import numpy as np
import pandas as pd
import pytest

from likewise import KnowledgeBase, LikewiseError


def evaluate(frame, quantity="price", **options):
    return KnowledgeBase().load(frame, id="sale" if "sale" in frame else None).evaluate(quantity, **options)


def test_it_reports_the_measures_beside_the_baselines(likewise, saved, sales):
    result = likewise("evaluate", saved(sales), "--id", "sale", "--quantity", "price", "--json").json()
    assert result["cases"] == 120
    assert result["mae"] < 0.05 * sales.price.mean()
    assert result["baselines"]["median"] == pytest.approx((sales.price - sales.price.median()).abs().mean(), rel=0.03)
    guessing = np.abs(sales.price.values - sales.price.values[:, None]).sum() / (120 * 119)
    assert result["standardised_accuracy"] == pytest.approx(1 - result["mae"] / guessing)
    assert (result["pred25"], result["warnings"]) == (1, [])
    assert [result["median_ratio"], result["prd"]] == pytest.approx([1, 1], abs=0.015)
    assert 3 < result["cod"] < 4.5
    assert 0.83 < result["coverage"] < 0.97


def test_it_says_when_analogy_does_not_help(likewise, saved, sales):
    noise = sales.assign(price=np.random.default_rng(1).normal(100, 10, 120))
    assert "Analogy does not help" in likewise("evaluate", saved(noise), "--quantity", "price").out


def test_row_order_changes_nothing(sales):
    assert evaluate(sales[::-1]) == evaluate(sales)


def test_grouped_folds_hold_whole_groups_out(sales):
    assert evaluate(sales, group="town").mae > 3 * evaluate(sales).mae


def test_folds_in_time_order_never_see_the_future():
    frame = pd.DataFrame(
        {
            "sold": pd.date_range("2020-01-01", periods=120),
            "price": np.repeat([10, 50, 20, 80, 30, 60], 20) + np.sin(np.arange(120)),
        }
    )
    ordered = evaluate(frame, time="sold")
    assert ordered.cases == 100
    assert ordered.mae > 5 * evaluate(frame).mae


@pytest.mark.parametrize(
    ("added", "message"),
    [
        (lambda f: f.price * 0.013 + f.age, '"extra" may give the answer away'),
        (lambda f: f.price / f.area, '"area", "extra" may give the answer away'),
        (lambda f: pd.qcut(f.price, 3, labels=["cheap", "fair", "dear"]), '"extra" may give the answer away'),
        (lambda f: f.index + 1000, '"extra" is only an id'),
    ],
)
def test_it_names_a_column_that_leaks_or_is_an_id(sales, added, message):
    (warning,) = evaluate(sales.assign(extra=added)).warnings
    assert warning.startswith(message)


@pytest.mark.parametrize(
    "options", [{"folds": 1}, {"time": "town"}, {"group": "town", "time": "age"}, {"group": "twon"}]
)
def test_bad_folds_are_refused(sales, options):
    with pytest.raises(LikewiseError):
        evaluate(sales, **options)
