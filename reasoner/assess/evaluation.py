"""Cross-validating analogy on a library, beside the median and a regression."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from likewise.kb.display import decimals_for, shown_error
from likewise.kb.errors import LikewiseError, checked
from likewise.kb.table import Attribute, Column, Floats, Ints, Table
from likewise.reasoner.assess.suspects import suspect_columns
from likewise.reasoner.learn.strategy import Learner, Strategy
from likewise.reasoner.learn.training import FEWEST_CASES, MOST_ATTRIBUTES, TrainingSet, known_rows
from likewise.reasoner.parallel.workers import Progress, run
from likewise.reasoner.reuse.calibration import require_level
from likewise.reasoner.similarity.selection import informative, strongest
from likewise.reasoner.similarity.warp import SKEWED, Warp, skewness

# Analogy must beat a baseline by more than this share to be said to help.
_MARGIN = 0.02


@dataclass(frozen=True, slots=True)
class Evaluation:
    """Held-out accuracy. The ratio statistics are None unless the quantity is positive.

    docs/estimating.md defines each measure.
    """

    attribute: Attribute
    strategy: str
    cases: int
    folds: str
    mae: float
    baselines: dict[str, float]
    standardised_accuracy: float | None
    pred25: float
    level: float
    coverage: float
    interval_score: float
    named_weight: float
    median_ratio: float | None
    cod: float | None
    prd: float | None
    warnings: tuple[str, ...]

    @property
    def verdict(self) -> str:
        median, regression = self.baselines["median"], self.baselines["regression"]
        if self.mae >= (1 - _MARGIN) * median:
            return "Analogy does not help here: it does no better than always guessing the median."
        gain = f"{1 - self.mae / median:.0%} less error than the median"
        if self.mae >= (1 - _MARGIN) * regression:
            return f"Analogy does not help beyond a regression here, though it has {gain}."
        return f"Analogy helps: {gain}, and {1 - self.mae / regression:.0%} less than a regression."

    def error(self, value: float) -> str:
        return shown_error(self.attribute, value, decimals_for(self.mae) + 1)

    def lines(self) -> list[list[str]]:
        """Return each measure's name, value and meaning, for a person to read."""
        measures = [
            ("Standardised accuracy", self.standardised_accuracy, ".1%", "0% is guessing at random"),
            ("Pred(25)", self.pred25, ".1%", "estimates within 25% of the truth"),
            ("Coverage", self.coverage, ".1%", f"of the {100 * self.level:g}% range"),
            ("Median ratio", self.median_ratio, ".3f", "estimate over truth; 1 is unbiased"),
            ("COD", self.cod, ".1f", "spread of the ratios, in percent"),
            ("PRD", self.prd, ".3f", "above 1, high values are underestimated"),
        ]
        rows = [
            [
                "Mean absolute error",
                self.error(self.mae),
                f"by {'analogy' if self.strategy == 'default' else self.strategy}",
            ]
        ]
        rows += (["", self.error(value), f"by the {name}"] for name, value in self.baselines.items())
        rows += ([name, format(value, style), meaning] for name, value, style, meaning in measures if value is not None)
        return rows

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        del fields["attribute"]
        named = {"quantity": self.attribute.name, "unit": self.attribute.unit}
        return named | fields | {"warnings": list(self.warnings), "verdict": self.verdict}


def compared(results: Sequence[Evaluation]) -> list[list[str]]:
    """Return a row for each strategy and baseline, for a person to read."""
    first = results[0]
    rows = [["Strategy", "Mean absolute error", "Pred(25)", f"Coverage of {100 * first.level:g}%", "Interval score"]]
    rows += (
        [
            each.strategy,
            first.error(each.mae),
            f"{each.pred25:.1%}",
            f"{each.coverage:.1%}",
            first.error(each.interval_score),
        ]
        for each in results
    )
    return rows + [[f"(the {name})", first.error(error), "", "", ""] for name, error in first.baselines.items()]


def _splits(
    training: TrainingSet, rows: Ints, count: int, group: Column | None, time: Column | None
) -> list[tuple[Ints, Ints]]:
    """Return the rows to learn from and to test on, for each fold."""
    if time is not None:
        rows = rows[time.known[rows]]
        edges = np.unique(np.quantile(time.values[rows], np.arange(1, count + 1) / (count + 1), method="lower"))
        period = np.searchsorted(edges, time.values[rows])
        return [(rows[period < at], rows[period == at]) for at in range(1, len(edges) + 1)]
    keys = training.background.groups if group is None else group.values
    if keys is None:
        folds = np.arange(len(rows)) % count
    else:
        _, first, member, sizes = np.unique(keys[rows], return_index=True, return_inverse=True, return_counts=True)
        loads, fold_of = np.zeros(count), np.zeros(len(sizes), np.intp)
        for at in np.lexsort((first, -sizes)):
            fold_of[at] = loads.argmin()
            loads[fold_of[at]] += sizes[at]
        folds = fold_of[member]
    return [(rows[folds != at], rows[folds == at]) for at in range(count)]


def regression(table: Table, values: Floats, train: Ints, test: Ints) -> Floats:
    """Ridge regression on standardised columns; log-linear where the quantity is positive and skewed."""
    from sklearn.linear_model import RidgeCV

    log = values[train].min() > 0 and skewness(values[train]) > SKEWED
    features, rows = [np.zeros(len(train) + len(test))], np.r_[train, test]
    for column in table.like(strongest(informative(table.take(train)), values[train], MOST_ATTRIBUTES)):
        seen = column.values[train][column.known[train]]
        if column.attribute.numeric:
            warp = Warp.of(seen) if log else Warp()
            features.append(np.nan_to_num((warp(column.values[rows]) - warp(seen).mean()) / warp(seen).std()))
        else:
            counts = np.bincount(seen.astype(int))
            features += (column.values[rows] == code for code in np.argsort(-counts, kind="stable")[:50])
    design, targets = np.column_stack(features), np.log(values[train]) if log else values[train]
    fitted = RidgeCV(alphas=np.logspace(-3, 3, 13)).fit(design[: len(train)], targets).predict(design[len(train) :])
    # A line left to extrapolate would make the baseline look worse than any analyst would let it be.
    bounded: Floats = fitted.clip(targets.min() - np.ptp(targets) / 4, targets.max() + np.ptp(targets) / 4)
    return np.exp(bounded) if log else bounded


def _fold(shared: tuple[list[TrainingSet], Strategy, int | None, float], job: tuple[int, Ints, Ints]) -> Floats:
    (trainings, strategy, analogs, level), (at, train, test) = shared, job
    training = trainings[at]
    blind, values = training.knowing_only(train), training.quantity.values
    ours = Learner(blind, analogs).model(strategy).predict(blind.batch(test, level))
    median = np.full(len(test), np.median(values[train]))
    return np.array([values[test], *ours[:4], median, regression(training.table, values, train, test)])


def evaluate(
    trainings: Sequence[tuple[TrainingSet, Ints]],
    strategy: Strategy,
    *,
    analogs: int | None,
    level: float,
    folds: int,
    group: Column | None,
    time: Column | None,
    scheduler: str | None,
    progress: Progress,
) -> Evaluation:
    require_level(level)
    folds = checked("number of folds", folds, 2, 1000, whole=True)
    if group is not None and time is not None:
        raise LikewiseError("Folds are either grouped or in time order. Give --group or --time, not both.")
    if time is not None and not time.attribute.numeric:
        raise LikewiseError(f'"{time.attribute.name}" is not a date or a number, so it gives no time order.')
    jobs = []
    for at, (training, positions) in enumerate(trainings):
        rows = known_rows(training.table, training.quantity)
        grouping, timing = (column and column.take(training.rows) for column in (group, time))
        if timing is None or timing.known[rows].any():
            asked = (
                (train, test[np.isin(test, positions)])
                for train, test in _splits(training, rows, folds, grouping, timing)
            )
            jobs += [(at, train, test) for train, test in asked if len(train) >= FEWEST_CASES and len(test)]
    if not jobs:
        raise LikewiseError(
            f"Too few cases or groups to evaluate: each fold needs {FEWEST_CASES} others to learn from."
        )
    results = progress(
        run(_fold, ([each for each, _ in trainings], strategy, analogs, level), jobs, scheduler), len(jobs)
    )
    truth, value, low, high, named, median, line = np.hstack(list(results))
    training = max(trainings, key=lambda pair: len(pair[1]))[0]
    mae, ordered = float(np.abs(value - truth).mean()), np.sort(truth)
    # The mean error of guessing another case's value at random.
    guessing = 2 * ordered @ (2 * np.arange(len(truth)) - len(truth) + 1) / max(1, len(truth) * (len(truth) - 1))
    ratios = value / truth if truth.min() > 0 and training.quantity.attribute.kind != "date" else None
    way = (
        f"in order of {time.attribute.name}" if time else f"grouped by {group.attribute.name}" if group else "at random"
    )
    return Evaluation(
        attribute=training.quantity.attribute,
        strategy=strategy.name,
        cases=len(truth),
        folds=f"{max(Counter(at for at, *_ in jobs).values())} folds {way}",
        mae=mae,
        baselines={"median": float(np.abs(median - truth).mean()), "regression": float(np.abs(line - truth).mean())},
        standardised_accuracy=float(1 - mae / guessing) if np.ptp(truth) else None,
        pred25=float((np.abs(value - truth) <= 0.25 * np.abs(truth)).mean()),
        level=level,
        coverage=float(((low <= truth) & (truth <= high)).mean()),
        interval_score=float(
            (high - low + 2 / (1 - level) * np.maximum(0, np.maximum(low - truth, truth - high))).mean()
        ),
        named_weight=float(named.mean()),
        median_ratio=None if ratios is None else float(np.median(ratios)),
        cod=None if ratios is None else float(100 * np.abs(ratios - np.median(ratios)).mean() / np.median(ratios)),
        prd=None if ratios is None else float(ratios.mean() / (value.sum() / truth.sum())),
        warnings=tuple(
            suspect_columns(training.table, training.quantity, known_rows(training.table, training.quantity)[:20_000])
        ),
    )
