"""How far the estimates of new cases move when one known case, taken at random, is corrected or removed."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import common
from benchmarks.common import Data, geometric_mean, header, row
from likewise import AnalogicalRegressor

# So many new cases are estimated, from at most so many known ones.
TARGETS, MOST_KNOWN = 40, 1_200
# Each kind of edit is made so many times, each time to another case.
REPEATS = 2
# A correction raises one number by this share.
CORRECTION = 0.03


def edits(known: Data) -> Iterator[Data]:
    """Yield the known cases with one attribute corrected, with one value corrected, and with one case fewer.

    To add a case moves estimates just as far as to remove it.
    """
    generator, numbers = np.random.default_rng(0), known.X.select_dtypes("number")
    measured = numbers.columns[numbers.nunique() >= min(20, numbers.nunique().max())]
    for first, second, third in generator.choice(len(known.y), (REPEATS, 3), replace=False):
        column, is_row = generator.choice(measured), np.arange(len(known.y))
        yield known._replace(X=known.X.assign(**{column: known.X[column] * (1 + CORRECTION * (is_row == first))}))
        yield known._replace(y=known.y * (1 + CORRECTION * (is_row == second)))
        yield known._replace(X=known.X[is_row != third], y=known.y[is_row != third])


def ours(known: Data, targets: pd.DataFrame) -> Any:
    return AnalogicalRegressor().fit(known.X, known.y).predict(targets)


def catboost(known: Data, targets: pd.DataFrame) -> Any:
    features = common.one_hot(known._replace(X=pd.concat([targets, known.X])))
    values, back = common.working_scale(known)
    return back(common.catboost().fit(features[len(targets) :], values).predict(features[: len(targets)]))


def moves(data: Data, estimate: Callable[[Data, pd.DataFrame], Any]) -> Any:
    """Return the relative change in each target's estimate, edit by target."""
    targets, rows = np.split(np.random.default_rng(0).permutation(len(data.y))[: TARGETS + MOST_KNOWN], [TARGETS])
    known = data._replace(X=data.X.iloc[rows], y=data.y[rows])
    before = estimate(known, data.X.iloc[targets])
    return np.abs([estimate(edited, data.X.iloc[targets]) / before - 1 for edited in edits(known)])


if __name__ == "__main__":
    header("Change in an estimate", "table", "median", "90th percentile", "CatBoost's median", "its 90th percentile")
    figures = []
    for data in common.ten_tables():
        figures.append([figure for each in (ours, catboost) for figure in np.quantile(moves(data, each), [0.5, 0.9])])
        row(data.name, *(f"{each:.2%}" for each in figures[-1]))
    row("geometric mean", *(f"{geometric_mean(each):.2%}" for each in zip(*figures, strict=True)))
