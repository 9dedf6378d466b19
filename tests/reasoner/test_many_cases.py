"""Libraries so large that the fits of a model share their work."""

import numpy as np
import pandas as pd
import pytest

from likewise import AnalogicalRegressor, KnowledgeBase
from likewise.reasoner.retain import graph
from likewise.warming import warm_up


def sales(count, seed=0):
    """The worth of area differs by town, some ages are unknown, and one price in fifty is ten times too high."""
    generator = np.random.default_rng(seed)
    area, age, town = (
        generator.uniform(50, 250, count),
        generator.uniform(0, 80, count),
        generator.integers(0, 3, count),
    )
    price = 1000 * area ** (0.7 + 0.1 * town) * np.exp(-age / 200 + generator.normal(0, 0.05, count))
    price[::50] *= 10
    age[::40] = np.nan
    return pd.DataFrame({"area": area, "age": age, "town": np.array(["Ames", "Boone", "Colo"])[town], "price": price})


@pytest.mark.parametrize("count", [1_100, 1_600])
def test_estimates_are_near_the_noise_and_their_ranges_hold(count):
    known, new = sales(count), sales(2_000, seed=1)
    model = AnalogicalRegressor().fit(known.drop(columns="price"), known.price)
    low, high = model.predict_interval(new.drop(columns="price")).T
    assert np.median(np.abs(np.log(model.predict(new.drop(columns="price")) / new.price))) < 0.045
    assert 0.87 < ((low <= new.price) & (new.price <= high)).mean() < 0.93


@pytest.mark.parametrize("count", [1_100, 1_600])
def test_ranges_hold_where_few_cases_share_each_name(count):
    """Curves that had seen a fold would fit its noise, and so make the ranges too narrow."""

    def coverage(seed):
        generator = np.random.default_rng(seed)
        codes = generator.integers(0, 150, (count + 2_000, 3))
        values = generator.normal(size=(150, 3))[codes, range(3)].sum(axis=1) + generator.normal(size=len(codes))
        cases = pd.DataFrame(codes, columns=["maker", "model", "dealer"]).map("name {}".format)
        low, high = AnalogicalRegressor().fit(cases[:count], values[:count]).predict_interval(cases[count:]).T
        return ((low <= values[count:]) & (values[count:] <= high)).mean()

    # One library's coverage varies by more than a point.
    assert np.mean([coverage(seed) for seed in range(4)]) > 0.88


def test_an_estimate_owes_nothing_to_what_was_asked_before(monkeypatch):
    cases, given = sales(1_600).assign(rooms=np.arange(1_600) % 7), {"area": 140, "age": 30, "town": "Ames"}
    first = KnowledgeBase().load(cases).estimate("price", given)
    warm_up()
    # The graph will have no room for the last model, which is then used without being read back.
    monkeypatch.setattr(graph, "MOST_PARTICULAR", 1)
    kb = KnowledgeBase().load(cases)
    kb.estimate("price", {"area": 90})
    kb.estimate("price", {"town": "Colo", "age": 5})
    later = kb.estimate("price", given)
    assert (later.value, later.low, later.high) == (first.value, first.low, first.high)
