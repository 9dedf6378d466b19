"""Coverage and interval score at level 0.9, beside MAPIE's CV+ around CatBoost."""

from typing import Any

import numpy as np
from mapie.regression import CrossConformalRegressor
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import KFold

from benchmarks import common
from benchmarks.common import Data, geometric_mean, header, held_out, row
from likewise import AnalogicalRegressor

LEVEL = 0.9


class CatBoost(RegressorMixin, BaseEstimator):
    """CatBoost with the attributes by which MAPIE tells a fitted estimator."""

    def fit(self, X: Any, y: Any) -> "CatBoost":
        self.model_, self.n_features_in_ = common.catboost().fit(X, y), X.shape[1]
        return self

    def predict(self, X: Any) -> Any:
        return self.model_.predict(X)


def ours(data: Data) -> Any:
    return held_out(
        data, lambda a, b: AnalogicalRegressor().fit(data.X.iloc[a], data.y[a]).predict_interval(data.X.iloc[b], LEVEL)
    )


def mapie(data: Data) -> Any:
    features, (values, back) = common.one_hot(data), common.working_scale(data)

    def interval(train: Any, test: Any) -> Any:
        peer = CrossConformalRegressor(CatBoost(), LEVEL, cv=KFold(5, shuffle=True, random_state=0))
        return peer.fit_conformalize(features[train], values[train]).predict_interval(features[test])[1][:, :, 0]

    return back(held_out(data, interval))


def judged(data: Data, intervals: Any) -> tuple[float, float]:
    low, high = intervals.T
    outside = np.maximum(0, np.maximum(low - data.y, data.y - high))
    return float((outside == 0).mean()), float((high - low + 2 / (1 - LEVEL) * outside).mean())


if __name__ == "__main__":
    header("Intervals at 0.9", "table", "rows", "our coverage", "MAPIE's coverage", "interval score / MAPIE's")
    ratios = []
    for table in common.ten_tables():
        (coverage, score), (peer_coverage, peer_score) = judged(table, ours(table)), judged(table, mapie(table))
        ratios.append(score / peer_score)
        row(table.name, len(table.y), f"{coverage:.1%}", f"{peer_coverage:.1%}", ratios[-1])
    row("geometric mean", "", "", "", geometric_mean(ratios))
    header("Coverage on tables not used in tuning", "table", "rows", "coverage")
    for table in common.unseen_tables():
        row(table.name, len(table.y), f"{judged(table, ours(table))[0]:.1%}")
