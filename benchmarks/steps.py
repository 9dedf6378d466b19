"""What each step of the method adds, as error over CatBoost's on the ten tables."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from benchmarks import common
from benchmarks.common import Data, geometric_mean, header, held_out, mae, row
from likewise import AnalogicalRegressor
from likewise.reasoner.batch.batch import Batch

STEPS = (
    "one analog, raw values (equal or not)",
    "+ carving: Low, Medium and High",
    "+ carving: fine levels that match by degree",
    "+ relevance",
    "+ adjustment",
    "+ blending six",
    "+ the cost of being out of line (the default)",
    "the default without adjustment",
    "the curves alone, with no analog",
)


def estimates(data: Data, train: Any, test: Any) -> Any:
    X, y, raw = data.X, data.y, data.X.map(lambda cell: f"is {cell}", na_action="ignore")
    paper = [AnalogicalRegressor(strategy="paper").fit(x.iloc[train], y[train]).predict(x.iloc[test]) for x in (raw, X)]
    fitted = AnalogicalRegressor().fit(X.iloc[train], y[train])
    full, targets = fitted.model_, fitted.read(X.iloc[test])
    likeness, idle = replace(full.likeness, out_of_line=0 * full.likeness.out_of_line), 0 * full.adjuster.strength
    unadjusted = replace(full, adjuster=replace(full.adjuster, strength=idle))
    alike = replace(likeness, index=replace(likeness.index, relevance=np.ones_like(likeness.index.relevance)))
    variants = (
        replace(unadjusted, likeness=alike, analogs=1),
        replace(unadjusted, likeness=likeness, analogs=1),
        replace(full, likeness=likeness, analogs=1),
        replace(full, likeness=likeness),
        full,
        unadjusted,
    )
    scale, curves = full.known.scale, full.adjuster.curves.fitted(full.known.described(targets))
    by_analogy = (variant.predict(Batch.of_new(targets)).value for variant in variants)
    return np.column_stack([*paper, *by_analogy, scale.back(np.maximum(curves, scale.floor))])


if __name__ == "__main__":
    ratios = [
        [mae(data, each) / (data.catboost_mae or 1) for each in held_out(data, partial(estimates, data)).T]
        for data in common.ten_tables()
    ]
    header("Steps", "method", "error / CatBoost's")
    for step, found in zip(STEPS, zip(*ratios, strict=True), strict=True):
        row(step, geometric_mean(found))
