"""A new case is read as the known cases were, whatever stands beside it."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise import AnalogicalClassifier, AnalogicalImputer, AnalogicalRegressor, KnowledgeBase, LikewiseError

# For each column, the cells to fit on, and further ones that only new rows have.
AWKWARD = {
    "region": (["EU", "NA", "AS", "AF"], ["OC", "n/a", "Atlantis"]),
    "town": (["Ames", "Boone", "NA"], ["EU", "AS", "AF", ["a", "list"]]),
    "sold": (["13/01/2024", "03/04/2024", "25/12/2023", "01/06/2024"], ["12/31/2024", "04/03/2024", "2024-02-03"]),
    "area": (["1,5", "2,25", "1.080,5", "1,125"], ["1.500", "2.5", "3.75", 7.5]),
    "balance": ([-999, -5, 10, 40], [3, 4, 5, -9999]),
    "depth": ([-999, 5, 10, 40, 60], [-2, -9999, "-999", True, 1]),
    "staff": (["10-20", "30", "40-60", "5", "150k"], ["20-10", "$5", "3 heads", "70+"]),
    "length": (["2 km", "500 m", "3 km", "4"], ["1 mi", "long", "<1 km"]),
    "pool": (["y", "n"], ["Yes", "maybe", True, 1, "F"]),
    "grade": (["T", "F", "X"], ["y", "n"]),
    "risk": (["low", "medium", "high"], ["very high", "odd"]),
}
ROWS = st.fixed_dictionaries({name: st.sampled_from([*own, *new, None]) for name, (own, new) in AWKWARD.items()})


def known_cases():
    generator = np.random.default_rng(0)
    picks = {name: generator.permutation(np.arange(60) % len(own)) for name, (own, _) in AWKWARD.items()}
    frame = pd.DataFrame({name: [AWKWARD[name][0][at] for at in chosen] for name, chosen in picks.items()})
    return frame, 100.0 + 10 * sum(picks.values())


@cache
def fitted(estimator):
    X, y = known_cases()
    return (
        estimator().fit(X[:24], y[:24] > np.median(y)) if estimator is AnalogicalClassifier else estimator().fit(X, y)
    )


def cells(table, row=0):
    return {column.attribute.name: column.bound(row) or column.cell(row) for column in table}


@given(st.lists(ROWS, min_size=2, max_size=5))
def test_a_row_alone_is_predicted_as_in_any_batch(rows):
    regressor, classifier = fitted(AnalogicalRegressor), fitted(AnalogicalClassifier)
    batch = pd.DataFrame(rows, columns=list(AWKWARD))
    read, values, votes = regressor.read(batch), regressor.predict(batch), classifier.votes(batch)
    for at, row in enumerate(rows):
        alone = pd.DataFrame([row], columns=list(AWKWARD))
        assert cells(regressor.read(alone)) == cells(read, at)
        # Sums are vectorised by the size of the batch, which may move the last digit.
        assert regressor.predict(alone)[0] == pytest.approx(values[at], rel=1e-14)
        assert classifier.votes(alone)[0].tolist() == votes[at].tolist()


def test_a_row_alone_is_imputed_as_in_a_batch():
    X, imputer = known_cases()[0][:6].assign(pool=None), fitted(AnalogicalImputer)
    alone = [imputer.transform(X[row : row + 1]).iloc[0].tolist() for row in range(len(X))]
    assert alone == imputer.transform(X).to_numpy().tolist()


def test_a_list_is_read_alike_whatever_its_other_rows_hold():
    model = AnalogicalRegressor().fit([[at % 2 == 0, at / 2] for at in range(12)], np.arange(12) + [9, 0] * 6)
    assert model.predict([[True, 2.0]])[0] == model.predict([[True, 2.0], [None, "?"]])[0]


@pytest.mark.parametrize(
    ("name", "typed", "read"),
    [
        ("region", "NA", "NA"),
        ("town", "NA", None),
        ("sold", "02/07/2024", 2024.5),
        ("area", "1,500", 1.5),
        ("balance", -999, -999),
        ("depth", -999, None),
        ("staff", "10-20", 15),
        ("length", "250 m", 0.25),
        ("pool", "Y", "yes"),
        ("grade", "T", "T"),
    ],
)
def test_conventions_come_from_the_known_cases(name, typed, read, saved):
    X, y = known_cases()
    kb, row = KnowledgeBase().load(X[[name]].assign(y=y)), dict.fromkeys(X) | {name: typed}
    queries = pd.DataFrame({name: [typed]})
    assert cells(fitted(AnalogicalRegressor).read(pd.DataFrame([row])))[name] == read
    for estimate in (
        kb.estimate("y", {name: typed}),
        *kb.estimate_each("y", queries),
        *kb.estimate_each("y", saved(queries)),
    ):
        assert estimate.question.target.cells.get(name) == read


def test_a_folder_keeps_the_order_of_its_dates_and_a_file_may_show_its_own(tmp_path, saved):
    X, y = known_cases()
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(X[["sold", "area"]].assign(y=y))
    with KnowledgeBase(tmp_path / "kb") as kb:
        assert kb.estimate("y", {"sold": "02/07/2024"}).question.target.cells == {"sold": 2024.5}
        first, _ = kb.estimate_each("y", saved("sold,area\n07/02/2024,1.500\n12/31/2024,2.5\n"))
        assert first.question.target.cells == {"sold": 2024.5, "area": 1.5}


def test_an_open_date_is_refused_where_the_known_ones_showed_no_order():
    model = AnalogicalRegressor().fit(pd.DataFrame({"sold": [f"2024-0{at}-01" for at in range(1, 7)]}), range(6))
    for dates in (["03/04/2024"], ["03/04/2024", "31/12/2024"]):
        with pytest.raises(LikewiseError, match="day or the month first"):
            model.predict(pd.DataFrame({"sold": dates}))


def test_a_query_keeps_a_column_that_no_row_fills(sales):
    kb, queries = KnowledgeBase().load(sales, id="sale"), pd.DataFrame({"area": [140, 90], "age": [None, 5]})
    assert kb.estimate_each("price", queries[:1])[0].to_dict() == kb.estimate_each("price", queries)[0].to_dict()
