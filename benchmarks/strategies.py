"""Every strategy on the same cases; how well `auto` chooses and keeps to a budget; blending beside PyACTUp."""

from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import pyactup
from sklearn.model_selection import ShuffleSplit, cross_val_score

from benchmarks import common
from benchmarks.accuracy import catboost_mae
from benchmarks.common import Data, geometric_mean, header, held_out, mae, row, seconds
from likewise import AnalogicalClassifier, AnalogicalRegressor, Memory
from likewise.reasoner.strategies import STRATEGIES
from likewise.reasoner.strategies.auto.work import work_of
from likewise.reasoner.strategies.blending import Linear


def error(data: Data, strategy: str) -> float:
    def estimate(train: Any, test: Any) -> Any:
        return AnalogicalRegressor(strategy=strategy).fit(data.X.iloc[train], data.y[train]).predict(data.X.iloc[test])

    return mae(data, held_out(data, estimate))


def compared(title: str, tables: Any) -> None:
    header(f"{title}: error over CatBoost's", "table", *STRATEGIES, "auto / the best other")
    rows = []
    for data in tables:
        peer = catboost_mae(data)
        ratios = {name: error(data, name) / peer for name in STRATEGIES}
        rows.append([*ratios.values(), ratios["auto"] / min(ratios[name] for name in ratios if name != "auto")])
        row(data.name, *rows[-1])
    row("geometric mean", *map(geometric_mean, zip(*rows, strict=True)))


def nominal_times() -> None:
    header("Time to learn, measured over nominal, on the ten tables", "strategy", "least", "median", "most")
    tables = list(common.ten_tables())
    for name in work_of(1, 1):
        fit = AnalogicalRegressor(strategy=name).fit
        ratios = [seconds(partial(fit, data.X, data.y), 3) / work_of(*data.X.shape)[name].learning for data in tables]
        row(name, *np.quantile(ratios, [0, 0.5, 1]))


def blending(slots: int, linear: Any) -> tuple[float, float]:
    """Return our time for one blend of 10,000 instances, and PyACTUp's."""
    generator, names = np.random.default_rng(0), [f"x{at}" for at in range(slots)]
    ours = Memory(mismatch=2.5, similarities=dict.fromkeys(names, linear))
    theirs = pyactup.Memory(mismatch=2.5)
    theirs.similarity(names, lambda one, other: 1 - abs(one - other))
    for values in generator.random((10_000, slots + 1)).tolist():
        for memory in (ours, theirs):
            memory.learn(dict(zip([*names, "y"], values, strict=True)))
            memory.advance()
    probes = cycle(dict(zip(names, values, strict=True)) for values in generator.random((100, slots)).tolist())
    return seconds(lambda: ours.request("y", next(probes)), 21), seconds(lambda: theirs.blend("y", next(probes)), 7)


def monk() -> None:
    """The published figures are for 169 training rows; ours are means over ten such draws, on the other rows."""
    header("MONK: accuracy on unseen rows", "classifier", "MONK-1", "MONK-2", "MONK-3")
    for k in (1, 100):
        means = []
        for number in (1, 2, 3):
            rows = pd.read_csv(common.shared(f"data/monks/monks-{number}-test.csv"))
            draws = ShuffleSplit(10, train_size=169, random_state=0)
            means.append(
                cross_val_score(AnalogicalClassifier(k=k), rows.drop(columns="class"), rows["class"], cv=draws).mean()
            )
        row(f"extended, k = {k}", *means)


if __name__ == "__main__":
    header("One blend of 10,000 instances", "slots probed", "similarity", "Likewise", "PyACTUp", "ratio")
    for slots in (0, 1, 5):
        for kind, linear in [("`Linear`", Linear(1)), ("a Python function", lambda a, b: 1 - abs(a - b))][: 1 + slots]:
            ours, theirs = blending(slots, linear)
            row(slots, kind if slots else "", f"{1000 * ours:.2f} ms", f"{1000 * theirs:.0f} ms", ours / theirs)
    monk()
    nominal_times()
    compared("The ten tables", common.ten_tables())
    compared("Ten tables not used in tuning", common.unseen_tables())
