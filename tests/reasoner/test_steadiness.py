"""A slight edit to one known case does not deal the others anew. benchmarks/steadiness.py measures the estimates."""

import numpy as np
import pandas as pd
import pytest

from likewise import AnalogicalRegressor
from likewise.kb.table import Attribute, Column, Table
from likewise.reasoner.similarity.selection import dealt, drawn_lots


def sales(count, seed):
    generator = np.random.default_rng(seed)
    area, lot, age = (generator.uniform(low, high, count).round() for low, high in [(60, 260), (150, 900), (0, 90)])
    town = generator.integers(0, 8, count)
    price = 3000 * area**0.7 * lot**0.2 * np.exp(town / 10 - age / 300 + generator.normal(0, 0.2, count))
    return pd.DataFrame({"area": area, "lot": lot, "age": age, "town": [f"town {at}" for at in town], "price": price})


FOLDS = 5
KNOWN, TARGETS = sales(600, 0), sales(50, 1).drop(columns="price")


def estimates(known, targets=TARGETS):
    return AnalogicalRegressor().fit(known.drop(columns="price"), known["price"]).predict(targets)


def folds_in_order(known):
    """Return each case's fold, in the order in which samples are taken."""
    towns = pd.Categorical(known["town"])
    columns = [Column(Attribute(name, "quantity", name), known[name].to_numpy()) for name in ("age", "area", "lot")]
    columns.append(Column(Attribute("town", "category", "town"), towns.codes.astype(float), tuple(towns.categories)))
    lots = drawn_lots(Table(len(known), tuple(columns)), known["price"].to_numpy())
    return pd.Series(dealt(lots, FOLDS), known.index).iloc[np.argsort(lots)]


@pytest.mark.parametrize(
    "edited",
    [
        KNOWN.assign(age=KNOWN["age"] + 3 * (KNOWN.index == 7)),
        KNOWN.drop(index=7),
        pd.concat([KNOWN, sales(1, 2).assign(town="a new town")], ignore_index=True),
        KNOWN.assign(price=KNOWN["price"] * np.linspace(1, 1.2, len(KNOWN))),
    ],
    ids=["corrected", "removed", "added", "restated"],
)
def test_an_edit_to_one_case_leaves_the_others_in_their_order_and_nearly_all_in_their_folds(edited):
    before, after = (folds_in_order(each).drop([7, len(KNOWN)], errors="ignore") for each in (KNOWN, edited))
    assert after.index.tolist() == before.index.tolist()
    assert (after != before).sum() < FOLDS
    assert np.ptp(np.bincount(folds_in_order(edited))) <= 1


def test_another_unit_or_spelling_changes_no_estimate():
    def restated(cases):
        return cases.assign(area=cases["area"] * 10.7639, town="the " + cases["town"].str.upper())

    assert estimates(restated(KNOWN), restated(TARGETS)) == pytest.approx(estimates(KNOWN), rel=1e-6)
