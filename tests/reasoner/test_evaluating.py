import numpy as np
import pandas as pd
import pytest

from likewise import KnowledgeBase, LikewiseError, ratio_study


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


def test_the_measures_and_the_study_are_of_the_pairs(sales):
    found = evaluate(sales, by="town", property_type="commercial", trim=1)
    pairs = found.pairs.merge(sales, left_on="case", right_on="sale", validate="1:1")
    assert list(found.pairs) == ["case", "known", "estimate", "low", "high"]
    assert (len(pairs), pairs.known.tolist()) == (120, pairs.price.tolist())
    assert (pairs.estimate - pairs.known).abs().mean() == pytest.approx(found.mae)
    assert pairs.known.between(pairs.low, pairs.high).mean() == found.coverage
    pairs = pairs.set_index("case")
    again = ratio_study(pairs.estimate, pairs.known, by=pairs.town, property_type="commercial", trim=1)
    assert again.overall.trimmed
    assert found.to_dict()["study"] == again.to_dict()
    assert [found.to_dict()[name] for name in ("prb", "vei")] == [again["prb"].value, again["vei"].value]


def test_a_quantity_that_is_not_positive_has_no_study(sales):
    found = evaluate(sales.assign(price=sales.price - sales.price.median()), by="town")
    assert {found.to_dict()[name] for name in ("median_ratio", "cod", "prd", "prb", "vei", "study")} == {None}
    assert "no ratio study" in found.warnings[-1]
    assert "Mean absolute error" in found.to_html()


@pytest.mark.parametrize(
    ("name", "unit", "is_studied"), [("span", "km", False), ("effort", "hours", False), ("price", "pounds", True)]
)
def test_only_money_is_judged_by_the_standard_for_valuations_unless_that_is_asked(name, unit, is_studied):
    cases = pd.DataFrame({"crew": range(1, 41), name: [f"{3 * n + n % 4} {unit}" for n in range(1, 41)]})
    kb = KnowledgeBase().load(cases)
    assert ("IAAO" in kb.evaluate(name).explain()) == is_studied
    assert kb.evaluate(name, trim=3).median_ratio == pytest.approx(1, abs=0.1)


def test_the_command_prints_the_study_and_writes_its_page(likewise, saved, sales, tmp_path):
    file = saved(sales.assign(sold=pd.date_range("2024-01-01", periods=120)))
    asked = "evaluate", file, "--id", "sale", "--quantity", "price", "--by", "town", "--time", "sold"
    starts = [line.split("  ")[0] for line in likewise(*asked, "--html", tmp_path / "study.html").out.splitlines()]
    assert {"Median ratio", "COD", "PRD", "PRB", "VEI", "São Paulo", "2024-03"} <= set(starts)
    page = (tmp_path / "study.html").read_text(encoding="utf-8")
    assert all(each in page for each in ("Mean absolute error", "By town", "Median ratio over time", "residential"))
    assert "is the source" in likewise(*asked, "--html", file).err
    with pytest.raises(LikewiseError, match="is the source"):
        KnowledgeBase().load(file).evaluate("price").to_html(file)
