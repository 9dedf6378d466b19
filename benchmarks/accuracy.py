"""Error beside CatBoost, a log-linear regression and the median. Draws docs/accuracy.png."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler

from benchmarks import common
from benchmarks.common import Data, geometric_mean, header, held_out, mae, row
from likewise import AnalogicalRegressor

# The number of analogs that the default is compared with.
MANY = 32


def ours(data: Data, analogs: int | None = None) -> Any:
    """Return each case's held-out estimate."""
    model = AnalogicalRegressor(analogs)
    return held_out(data, lambda a, b: model.fit(data.X.iloc[a], data.y[a]).predict(data.X.iloc[b]))


def catboost_mae(data: Data) -> float:
    features, (values, back) = common.one_hot(data), common.working_scale(data)
    return data.catboost_mae or mae(
        data, back(held_out(data, lambda a, b: common.catboost().fit(features[a], values[a]).predict(features[b])))
    )


def log_linear_mae(data: Data) -> float:
    features = common.one_hot(data)
    positive = features.min(axis=0) > 0
    logs = np.sign(features) * np.log1p(np.abs(features))
    logs[:, positive] = np.log(features[:, positive])
    features = StandardScaler().fit_transform(logs)
    ridge = RidgeCV(np.logspace(-3, 3, 13))
    return mae(
        data, np.exp(held_out(data, lambda a, b: ridge.fit(features[a], np.log(data.y[a])).predict(features[b])))
    )


def against_catboost(title: str, tables: Iterable[Data]) -> dict[str, tuple[float, float]]:
    header(title, "table", "rows", "error / CatBoost's", f"with {MANY} analogs")
    ratios = {}
    for data in tables:
        peer = catboost_mae(data)
        ratios[data.name] = mae(data, ours(data)) / peer, mae(data, ours(data, MANY)) / peer
        row(data.name, len(data.y), *ratios[data.name])
    row("geometric mean", "", *map(geometric_mean, zip(*ratios.values(), strict=True)))
    return ratios


def large() -> None:
    header("Large tables", "table", "rows", "error / CatBoost's", "held by the 90% range")
    ratios = []
    for data in common.large_tables():
        known = len(data.y) * 4 // 5
        model = AnalogicalRegressor().fit(data.X.iloc[:known], data.y[:known])
        rest = data._replace(X=data.X.iloc[known:], y=data.y[known:])
        low, high = model.predict_interval(rest.X).T
        ratios.append(mae(rest, model.predict(rest.X)) / catboost_mae(rest))
        row(data.name, len(data.y), ratios[-1], f"{np.mean((low <= rest.y) & (rest.y <= high)):.1%}")
    row("geometric mean", "", geometric_mean(ratios), "")


def effort() -> None:
    header("Software effort: our error over each peer's", "table", "rows", "CatBoost", "log-linear", "median")
    ratios = []
    for data in common.effort_tables():
        median = mae(data, held_out(data, lambda a, b, y=data.y: np.full(len(b), np.median(y[a]))))
        error = mae(data, ours(data))
        ratios.append([error / peer for peer in (catboost_mae(data), log_linear_mae(data), median)])
        row(data.name, len(data.y), *ratios[-1])
    row("geometric mean", "", *map(geometric_mean, zip(*ratios, strict=True)))


def plot(groups: dict[str, dict[str, tuple[float, float]]]) -> None:
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(1, len(groups), figsize=(9, 3.6), sharex=True, layout="constrained")
    for axis, (title, ratios) in zip(axes, groups.items(), strict=True):
        names = sorted(ratios, key=ratios.__getitem__, reverse=True)
        axis.axvline(1, color="0.4", linewidth=1)
        axis.scatter(
            [ratios[name][1] for name in names], names, facecolors="none", edgecolors="#b45309", label=f"{MANY} analogs"
        )
        axis.scatter([ratios[name][0] for name in names], names, color="#1d4ed8", label="default")
        axis.set(title=title, xlabel="error / CatBoost's (left is better)")
        axis.grid(axis="y", color="0.92")
        axis.set_axisbelow(True)
        axis.spines[["top", "right"]].set_visible(False)
    axes[0].legend(loc="lower left")
    figure.savefig(Path(__file__).parents[1] / "docs/accuracy.png", dpi=110)


if __name__ == "__main__":
    tables = {"The ten tables": common.ten_tables(), "Ten tables not used in tuning": common.unseen_tables()}
    plot({title: against_catboost(title, each) for title, each in tables.items()})
    large()
    effort()
