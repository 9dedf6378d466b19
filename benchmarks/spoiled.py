"""Coverage at level 0.9 on the ten tables, each spoiled as real libraries are."""

import json
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import common
from benchmarks.common import Data, header, held_out, row
from likewise import AnalogicalRegressor, KnowledgeBase

Spoil = Callable[[pd.DataFrame, Any, np.random.Generator], tuple[pd.DataFrame, Any]]

# Each estimate with rules or parts goes through Prolog, so those trials take no more cases than this.
EXPLAINED = 400


def unspoiled(X: pd.DataFrame, y: Any, random: np.random.Generator) -> tuple[pd.DataFrame, Any]:
    return X, y


def doubled(share: float) -> Spoil:
    def spoil(X: pd.DataFrame, y: Any, random: np.random.Generator) -> tuple[pd.DataFrame, Any]:
        rows = np.r_[np.arange(len(y)), random.permutation(len(y))[: round(share * len(y))]]
        return X.iloc[rows], y[rows]

    return spoil


def nearly_copied(drift: float) -> Spoil:
    """Each case again, with one attribute taken from another case, and its value moved by about `drift`."""

    def spoil(X: pd.DataFrame, y: Any, random: np.random.Generator) -> tuple[pd.DataFrame, Any]:
        changed = random.integers(X.shape[1], size=(len(y), 1)) == np.arange(X.shape[1])
        copies = X.mask(changed, X.iloc[random.permutation(len(y))].set_axis(X.index))
        return pd.concat([X, copies]), np.r_[y, y * random.lognormal(0, drift, len(y))]

    return spoil


def with_gaps(X: pd.DataFrame, y: Any, random: np.random.Generator) -> tuple[pd.DataFrame, Any]:
    return X.mask(random.random(X.shape) < 1 / 3), y


def lacking_the_strongest(data: Data) -> Spoil:
    return lambda X, y, random: (X.assign(**dict.fromkeys(by_strength(data)[:3], np.nan)), y)


def by_strength(data: Data) -> list[str]:
    """Return the quantities with ten values or more, the one most correlated with the estimated one first."""
    numbers = data.X.select_dtypes("number")
    strengths = numbers.loc[:, numbers.nunique() >= 10].corrwith(pd.Series(data.y), method="spearman")
    return list(strengths.abs().sort_values(ascending=False).index)


def with_small_levels(data: Data) -> Data:
    """Add a category with about two cases to a level, which moves the value by about a fifth."""
    random = np.random.default_rng(0)
    levels = random.integers(len(data.y) // 2, size=len(data.y))
    effects = random.lognormal(0, 0.2, len(data.y))
    return data._replace(X=data.X.assign(block=[f"b{each}" for each in levels]), y=data.y * effects[levels])


def ranges(data: Data, known: Spoil = unspoiled, targets: Spoil = unspoiled) -> Any:
    random = np.random.default_rng(0)

    def fold(train: Any, test: Any) -> Any:
        model = AnalogicalRegressor().fit(*known(data.X.iloc[train], data.y[train], random))
        asked = targets(data.X.iloc[test], data.y[test], random)[0]
        return np.column_stack([model.predict(asked), model.predict_interval(asked)])

    return held_out(data, fold)


def coverage(truths: Any, found: Any) -> float:
    return float(np.mean((found[:, 1] <= truths) & (truths <= found[:, 2])))


def spoiled(data: Data) -> dict[str, float]:
    blocks = with_small_levels(data)
    trials = {
        "clean": (data, ranges(data)),
        "every row twice": (data, ranges(data, doubled(1))),
        "a third twice": (data, ranges(data, doubled(1 / 3))),
        "near copies": (data, ranges(data, nearly_copied(0))),
        "relisted": (data, ranges(data, nearly_copied(0.02))),
        "small levels": (blocks, ranges(blocks)),
        "a third unknown": (data, ranges(data, targets=with_gaps)),
        "three strongest unknown": (data, ranges(data, targets=lacking_the_strongest(data))),
    }
    return {name: coverage(each.y, found) for name, (each, found) in trials.items()}


def explained(data: Data) -> dict[str, float]:
    """Cross-validate under rules that exclude, and with each case's strongest quantity spread over parts."""
    frame = data.X.assign(outcome=data.y).sample(min(EXPLAINED, len(data.y)), random_state=0)
    strongest, random = by_strength(data)[0], np.random.default_rng(0)
    frame["lot"] = random.choice(list("abcdefghij"), len(frame))
    rules = {
        "a third excluded": "exclude(r, _, A) :- value(A, lot, L), member(L, [a, b, c]).",
        "same tenth only": "exclude(r, T, A) :- value(T, lot, L), \\+ value(A, lot, L).",
        "smaller analogs only": f"exclude(r, T, A) :- value(T, '{strongest}', X), value(A, '{strongest}', Y), Y >= X.",
    }
    records = json.loads(frame.dropna(subset=strongest).to_json(orient="records"))
    for record in records:
        shares, total = random.dirichlet(np.ones(random.integers(1, 4))), record.pop(strongest)
        record["parts"] = [{"kind": random.choice(["left", "right"]), "amount": total * share} for share in shares]
    with tempfile.TemporaryDirectory() as folder:
        found, file = {}, Path(folder, "rules.pl")
        for name, rule in rules.items():
            file.write_text(rule)
            found[name] = KnowledgeBase().load(frame).use_rules(file).evaluate("outcome").coverage
        (file := Path(folder, "cases.json")).write_text(json.dumps(records))
        return found | {"parts": KnowledgeBase().load(file).evaluate("outcome").coverage}


def extremes(data: Data) -> dict[str, float]:
    """Hold out the tenth that is greatest, and then least, in each of the three strongest quantities."""
    found, truths = [], []
    for name in by_strength(data)[:3]:
        values = data.X[name]
        for outside in (values > values.quantile(0.9), values < values.quantile(0.1)):
            if outside.any():
                model, asked = AnalogicalRegressor().fit(data.X[~outside], data.y[~outside]), data.X[outside]
                found.append(np.column_stack([model.predict(asked), model.predict_interval(asked)]))
                truths.append(data.y[outside])
    found, truths = np.concatenate(found), np.concatenate(truths)
    return {"coverage": coverage(truths, found), "median error": float(np.median(np.abs(found[:, 0] / truths - 1)))}


def report(title: str, measure: Callable[[Data], dict[str, float]], tables: Iterable[Data]) -> None:
    results = []
    for data in tables:
        results.append(measure(data))
        if len(results) == 1:
            header(title, "table", *results[0])
        row(data.name, *(f"{share:.1%}" for share in results[-1].values()))
    row("mean", *(f"{share:.1%}" for share in pd.DataFrame(results).mean()))


if __name__ == "__main__":
    tables = list(common.unseen_tables() if "unseen" in sys.argv else common.ten_tables())
    report("Spoiled tables", spoiled, tables)
    report("Rules and parts", explained, tables)
    report("Beyond the known range", extremes, tables)
