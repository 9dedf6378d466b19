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
from likewise.reasoner.batch.batch import Batch


def ours(data: Data, analogs: int | None = None) -> Any:
    """Return each case's held-out estimate, and the weight of its named analogs."""

    def estimate(train: Any, test: Any) -> Any:
        fitted = AnalogicalRegressor(analogs).fit(data.X.iloc[train], data.y[train])
        found = fitted.model_.predict(Batch.of_new(fitted.read(data.X.iloc[test])))
        return np.column_stack([found.value, found.named_weight])

    return held_out(data, estimate).T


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
    header(title, "table", "rows", "error / CatBoost's", "with five analogs", "weight of named cases")
    ratios = {}
    for data in tables:
        (values, named), peer = ours(data), catboost_mae(data)
        ratios[data.name] = mae(data, values) / peer, mae(data, ours(data, 5)[0]) / peer
        row(data.name, len(data.y), *ratios[data.name], f"{named.mean():.0%}")
    row("geometric mean", "", *map(geometric_mean, zip(*ratios.values(), strict=True)), "")
    return ratios


def effort() -> None:
    header("Software effort: our error over each peer's", "table", "rows", "CatBoost", "log-linear", "median")
    ratios = []
    for data in common.effort_tables():
        median = mae(data, held_out(data, lambda a, b, y=data.y: np.full(len(b), np.median(y[a]))))
        error = mae(data, ours(data)[0])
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
            [ratios[name][1] for name in names], names, facecolors="none", edgecolors="#b45309", label="5 analogs"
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
    effort()
