"""Speed and memory, as ratios to a peer in the same run."""

import contextlib
import json
import resource
import subprocess
import sys
import time
import warnings
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import catboost, header, row, seconds
from likewise import AnalogicalRegressor, EstimateWarning, KnowledgeBase

ATTRIBUTES = 20
QUERIES = 5_000
DEMO = ["estimate", "example:houses", "--quantity", "price", "--case", "17"]


def library(cases: int, seed: int = 0) -> tuple[pd.DataFrame, Any]:
    """Friedman's first function, with ten further attributes that each matter a little."""
    generator = np.random.default_rng(seed)
    x = generator.random((cases, ATTRIBUTES))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]
    y += x[:, 5:15].sum(axis=1) + generator.normal(size=cases)
    return pd.DataFrame(x, columns=[f"a{at}" for at in range(ATTRIBUTES)]), y


def compared(what: str, ours: float, peer: str, theirs: float) -> None:
    row(what, f"{ours:.3g} s", f"{peer}: {theirs:.3g} s", ours / theirs)


def batch() -> None:
    from sklearn.neighbors import KNeighborsRegressor

    (X, y), (queries, truth) = library(100_000), library(QUERIES, seed=1)
    ours, boosted, neighbours = AnalogicalRegressor(), catboost(), KNeighborsRegressor(algorithm="brute").fit(X, y)
    ours.fit(X, y).predict(queries)  # Compiles the scan.
    compared("fit, 100,000 cases", seconds(partial(ours.fit, X, y)), "CatBoost", seconds(partial(boosted.fit, X, y)))
    times = [seconds(partial(model.predict, queries), 5) for model in (ours, neighbours)]
    compared("predict, 5,000 queries", times[0], "brute-force k-NN", times[1])
    errors = [float(np.abs(model.predict(queries) - truth).mean()) for model in (ours, boosted)]
    row("mean absolute error there", errors[0], f"CatBoost: {errors[1]:.3f}", errors[0] / errors[1])


def explained(attributes: int) -> None:
    import pyactup

    (X, y), (queries, _) = library(10_000), library(20, seed=1)
    X, targets = X.iloc[:, :attributes], cycle(queries.iloc[:, :attributes].to_dict("records"))
    kb = KnowledgeBase().load(X.assign(y=y))
    kb.estimate("y", given=next(targets))
    memory = pyactup.Memory(mismatch=1.0, noise=0.0, temperature=1.0)
    memory.similarity(list(X.columns), lambda one, other: 1 - abs(one - other))
    for case in X.assign(y=y).to_dict("records"):
        memory.learn(case)
    memory.advance()
    ours = seconds(lambda: kb.estimate("y", given=next(targets)).explain(), 20)
    theirs = seconds(lambda: memory.blend("y", next(targets)), 7)
    compared(f"one explained estimate, 10,000 cases, {attributes} attributes", ours, "PyACTUp blend", theirs)


def every_case() -> None:
    def taken(pattern: str) -> float:
        kb = KnowledgeBase().load("example:houses")
        with warnings.catch_warnings(action="ignore", category=EstimateWarning):
            return seconds(lambda: kb.query(f"SELECT (lw:estimate(?house, data:price) AS ?value) {{ {pattern} }}"))

    one = min(taken("VALUES ?house { data:17 }") for _ in range(2))
    compared("`lw:estimate` of all 2,930 houses, each value hidden", taken("?house a lw:Case"), "of one", one)


def scaling() -> None:
    def measured(cases: int) -> list[float]:
        return list(json.loads(subprocess.check_output([sys.executable, "-m", "benchmarks.speed", str(cases)])))

    small, large = measured(100_000), measured(1_000_000)
    compared("fit and predict, 1,000,000 cases", large[0], "100,000 cases", small[0])
    row("peak memory there", f"{large[1]:.0f} MB", f"100,000 cases: {small[1]:.0f} MB", large[1] / small[1])


def demo() -> None:
    import psutil

    start, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, "-m", "likewise", *DEMO], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
            time.sleep(0.02)
    taken = time.perf_counter() - start
    importing = seconds(
        lambda: subprocess.run([sys.executable, "-c", "import pandas, sklearn.neighbors"], check=True), 3
    )
    compared(f"the demo's command ({peak / 2**20:.0f} MB with Prolog)", taken, "importing pandas and k-NN", importing)


if __name__ == "__main__":
    if sys.argv[1:]:
        cases, new = library(int(sys.argv[1])), library(QUERIES, seed=1)[0]
        taken = seconds(lambda: AnalogicalRegressor().fit(*cases).predict(new))
        print(json.dumps([taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))
    else:
        header("Speed", "task", "Likewise", "peer", "ratio")
        demo()
        # A child starts with its parent's peak memory, so this comes before the parent grows.
        subprocess.run([sys.executable, "-m", "benchmarks.speed", "100000"], check=True, stdout=subprocess.DEVNULL)
        scaling()
        batch()
        explained(20)
        explained(5)
        every_case()
