import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from likewise import AnalogicalClassifier, AnalogicalImputer, AnalogicalRegressor, KnowledgeBase, LikewiseError


@parametrize_with_checks([AnalogicalRegressor(), AnalogicalImputer(), AnalogicalClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_beats_boosting_where_attributes_interact():
    X, y = make_friedman1(1500, noise=0.5, random_state=0)
    ours, boosted = (
        np.abs(model.fit(X[:500], y[:500]).predict(X[500:]) - y[500:]).mean()
        for model in (AnalogicalRegressor(), HistGradientBoostingRegressor())
    )
    assert ours < 0.7 * boosted


def test_intervals_cover_and_follow_the_noise():
    coverages = []
    for seed in range(4):
        generator = np.random.default_rng(seed)
        X = generator.uniform(-1, 1, (4000, 3))
        noisy = X[:, 1] > 0
        y = 3 * X[:, 0] + generator.normal(0, np.where(noisy, 1, 0.2))
        low, high = AnalogicalRegressor().fit(X[:1000], y[:1000]).predict_interval(X[1000:], level=0.9).T
        coverages.append(((low <= y[1000:]) & (y[1000:] <= high)).mean())
        assert (high - low)[noisy[1000:]].mean() > 2 * (high - low)[~noisy[1000:]].mean()
    # One library's coverage varies by more than a point.
    assert 0.88 <= np.mean(coverages) <= 0.92


def test_too_few_cases_for_a_level_gives_a_warning(sales):
    with pytest.warns(UserWarning, match=r"support 85\.7%"):
        AnalogicalRegressor().fit(sales[["area"]][:6], sales.price[:6]).predict_interval(sales[["area"]], 0.95)


def test_a_large_batch_gives_what_small_ones_give():
    X, y = make_friedman1(12_000, n_features=12, random_state=0)
    X = pd.DataFrame(X.round(1)).mask(X > 0.97).assign(kind=np.where(X[:, 0] > 0.5, "a", "b")).rename(columns=str)
    model = AnalogicalRegressor().fit(X, y)
    assert model.predict(X[:5000])[:200] == pytest.approx(model.predict(X[:200]), rel=1e-12)


def test_it_gives_what_a_knowledge_base_gives(sales):
    X = sales.set_index("sale").drop(columns="price")
    (ours,) = AnalogicalRegressor().fit(X, sales.price).explain(X[:1].reset_index(drop=True))
    assert ours.to_dict() == KnowledgeBase().load(sales, id="sale").estimate("price", X.iloc[0].to_dict()).to_dict()


def test_a_pipeline_is_searched_over_text_and_gaps(sales):
    X = sales[["town", "area", "age"]].mask(np.random.default_rng(0).random((120, 3)) < 0.03)
    search = GridSearchCV(
        make_pipeline(AnalogicalImputer(), AnalogicalRegressor()), {"analogicalregressor__analogs": [3, 16]}, cv=3
    )
    assert search.fit(X, sales.price).best_score_ > 0.8


def test_the_imputer_fills_gaps_and_nothing_else(sales):
    sales = sales.assign(
        big=np.where(sales.area > 180, "big", "small"),
        sold=pd.Timestamp("2020-01-01") + pd.to_timedelta(sales.age, "D"),
    )
    gappy = sales.copy()
    gappy.loc[:9, "price"], gappy.loc[10:19, "big"], gappy.loc[20, "sold"] = np.nan, None, pd.NaT
    filled = AnalogicalImputer().fit_transform(gappy)
    assert filled.mask(gappy.isna()).equals(gappy)
    assert filled.price[:10].tolist() == pytest.approx(sales.price[:10].tolist(), rel=0.15)
    assert (filled.big == sales.big).sum() >= 119
    assert abs((filled.sold[20] - sales.sold[20]).days) <= 1


def test_a_target_that_is_not_numeric_is_refused(sales):
    with pytest.raises(LikewiseError, match="finite number"):
        AnalogicalRegressor().fit(sales[["area"]], sales.town)


@pytest.mark.integration
def test_a_dask_cluster_gives_identical_results(sales):
    X, y = sales[["town", "area", "age"]], sales.price
    kb = KnowledgeBase().load(sales.assign(price=y.mask(y.index < 9)))
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        address = cluster.scheduler_address
        assert kb.evaluate("price", scheduler=address) == kb.evaluate("price")
        assert kb.fill("price", scheduler=address).equals(kb.fill("price"))
        assert kb.fill("price", strategy="blending", scheduler=address).equals(kb.fill("price", strategy="blending"))
        for asked in ({"same": "town"}, {"rate": "area=500"}):
            here, there = (kb.roll("price", X[:20], **asked, scheduler=each).values for each in (None, address))
            assert here.equals(there)
        many = pd.concat([X] * 50)
        assert np.array_equal(
            AnalogicalRegressor(scheduler=address).fit(X, y).predict(many),
            AnalogicalRegressor().fit(X, y).predict(many),
        )
        assert cluster.scheduler.n_tasks >= 8


@pytest.mark.parametrize("strategy", ["default", "blending"])
def test_sample_weights_say_how_much_each_row_counts(sales, strategy, recomputes):
    X, slight = sales[["area", "age", "town"]], sales.index % 2 == 0
    y = sales.price * np.where(slight, 1.5, 1)

    def bias(weight):
        model = AnalogicalRegressor(strategy=strategy).fit(X, y, sample_weight=np.where(slight, weight, 1))
        assert model.explain(X[:1])[0].value == pytest.approx(model.predict(X[:1])[0])
        recomputes(model.explain(X[:1])[0].to_dict())
        return np.median(model.predict(X) / sales.price)

    assert [bias(0), bias(1e-4), bias(1e4)] == pytest.approx([1, 1, 1.5], abs=0.07)
    with pytest.raises(ValueError, match="Negative"):
        AnalogicalRegressor().fit(X, y, sample_weight=np.full(120, -1))
