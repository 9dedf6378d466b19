"""What each step of the method adds, as error over CatBoost's on the ten tables."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from likewise.reasoner.estimate.batch import Batch, predict
from likewise.reasoner.estimate.blend import Blending

from benchmarks import common
from benchmarks.common import Data, geometric_mean, header, held_out, mae, row
from likewise import AnalogicalRegressor

STEPS = (
    "one analog, raw values (equal or not)",
    "+ carving: Low, Medium and High",
    "+ carving: fine levels that match by degree",
    "+ relevance",
    "+ adjustment",
    "+ blending (the default)",
    "the default without adjustment",
    "the curves alone, with no analog",
)


def estimates(data: Data, train: Any, test: Any) -> Any:
    X, y, raw = data.X, data.y, data.X.map(lambda cell: f"is {cell}", na_action="ignore")
    paper = [AnalogicalRegressor(strategy="paper").fit(x.iloc[train], y[train]).predict(x.iloc[test]) for x in (raw, X)]
    fitted = AnalogicalRegressor().fit(X.iloc[train], y[train])
    full, targets = fitted.estimator_.lenders, Batch.of_new(fitted.read(X.iloc[test]))
    copying = replace(full, analogs=1, blending=Blending(-np.inf, 0))
    variants = (
        replace(copying, index=replace(full.index, relevance=np.ones_like(full.index.relevance))),
        copying,
        replace(copying, blending=Blending(-np.inf, full.blending.strength)),
        full,
        replace(full, blending=Blending(-np.inf, 0)),
        replace(full, blending=Blending(700, 1)),
    )
    return np.column_stack([*paper, *(predict(variant, targets).value for variant in variants)])


if __name__ == "__main__":
    ratios = [
        [mae(data, each) / (data.catboost_mae or 1) for each in held_out(data, partial(estimates, data)).T]
        for data in common.ten_tables()
    ]
    header("Steps", "method", "error / CatBoost's")
    for step, found in zip(STEPS, zip(*ratios, strict=True), strict=True):
        row(step, geometric_mean(found))
