"""Cross-validating analogy on a library, beside the median and a regression."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from math import ceil
from typing import Any

import numpy as np

from likewise.kb.display import decimals_for, shown_error, visible
from likewise.kb.errors import LikewiseError, checked
from likewise.kb.table import Attribute, Column, Floats, Ints, Table
from likewise.reasoner.assess.filling import fill, needs_prolog
from likewise.reasoner.assess.folds import Fold, at_random, in_time
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.learn.training import FEWEST_CASES, MOST_ATTRIBUTES, TrainingSet
from likewise.reasoner.parallel.workers import Progress, run
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.findings import Filled
from likewise.reasoner.proof.wording import worded
from likewise.reasoner.question import Question
from likewise.reasoner.similarity.selection import informative, strongest
from likewise.reasoner.similarity.warp import SKEWED, Warp, skewness

# Analogy must beat a baseline by more than this share to be said to help.
_MARGIN = 0.02
# Where each estimate goes through Prolog, about so many cases are held out.
MOST_EXPLAINED = 1_000
# Among so many errors, one that outweighs all others is named.
_FEWEST_TO_BLAME = 15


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
        return shown_error(self.attribute, value, visible(value, decimals_for(self.mae) + 1))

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


def _baselines(training: TrainingSet, fold: Fold) -> Floats:
    """Return the truths, the median's guesses and the regression's."""
    values, (train, test) = training.quantity.values, fold
    median = np.full(len(test), np.median(values[train]))
    return np.array([values[test], median, regression(training.table, values, train, test)])


def _filled(shared: tuple[CaseBase, Question], job: tuple[frozenset[int], Ints]) -> list[Filled]:
    (cases, question), (hidden, rows) = shared, job
    return fill(cases, replace(question, held_out=hidden), rows)


def _trials(
    cases: CaseBase, question: Question, count: int, group: Column | None, time: Column | None
) -> Iterator[tuple[TrainingSet, Fold]]:
    """Yield the folds of each training set. Of a case's copies one is tested, and of censored values none."""
    for training, rows in cases.training_sets(question):
        grouping, timing = (column and column.take(training.rows) for column in (group, time))
        asked = np.isin(training.rows, rows) & (training.case_of == training.rows) & ~training.quantity.censored
        for train, test in in_time(training, count, timing) if timing else at_random(training, count, grouping):
            if len(train) >= FEWEST_CASES and asked[test].any():
                yield training, Fold(train, test[asked[test]])


def _warnings(cases: CaseBase, training: TrainingSet, found: Sequence[Filled], errors: Floats) -> Iterator[str]:
    """Yield what to know of the cases as a whole, and the warnings that every estimate came with."""
    quantity = cases.library.table[training.quantity.attribute.iri]
    cautions = [
        *training.giveaways,
        *cases.set_aside_cautions(quantity, training.set_aside),
    ]
    originals, sizes = np.unique(training.case_of, return_counts=True)
    if (sizes > 1).any():
        first = [cases.name(row).label for row in training.rows[training.case_of == originals[sizes > 1][0]][:2]]
        cautions.append(Term("copies_together", int(sizes[sizes > 1].sum()), int((sizes > 1).sum()), first))
    if len(errors) >= _FEWEST_TO_BLAME and errors.max() > errors.sum() / 2:
        worst = found[int(errors.argmax())]
        figures = quantity.attribute, float(quantity.values[worst.row]), worst.value
        cautions.append(Term("one_error", cases.name(worst.row).label, errors.max() / errors.sum(), *figures))
    yield from map(worded, cautions)
    yield from (
        each for each, count in Counter(w for each in found for w in each.warnings).items() if count == len(found)
    )
    yield from cases.library.notes_on(cases.library.table)


def evaluate(
    cases: CaseBase,
    question: Question,
    *,
    folds: int,
    group: Column | None,
    time: Column | None,
    scheduler: str | None,
    progress: Progress,
) -> Evaluation:
    """Ask `question` of known cases, each with the values of its fold hidden."""
    folds, level = checked("number of folds", folds, 2, 1000, whole=True), question.level
    if group is not None and time is not None:
        raise LikewiseError("Folds are either grouped or in time order. Give --group or --time, not both.")
    if time is not None and not time.attribute.numeric:
        raise LikewiseError(f'"{time.attribute.name}" is not a date or a number, so it gives no time order.')
    if not (trials := list(_trials(cases, question, folds, group, time))):
        raise LikewiseError(
            f"Too few cases or groups to evaluate: each fold needs {FEWEST_CASES} others to learn from."
        )
    everyone, sampled = sum(len(fold.test) for _, fold in trials), []
    if everyone > MOST_EXPLAINED and needs_prolog(cases, question):
        trials = [
            (each, Fold(train, test[: ceil(len(test) * MOST_EXPLAINED / everyone)])) for each, (train, test) in trials
        ]
        sampled = [f"Each estimate went through Prolog, so only a sample of the {everyone:,} cases was held out."]
    jobs = [(fold.hidden(training), training.rows[fold.test]) for training, fold in trials]
    found = [each for fold in progress(run(_filled, (cases, question), jobs, scheduler), len(jobs)) for each in fold]
    value, low, high, named = np.array([(each.value, each.low, each.high, bool(each.leading)) for each in found]).T
    truth, median, line = np.hstack([_baselines(training, fold) for training, fold in trials])
    training = max((each for each, _ in trials), key=lambda each: each.quantity.known.sum())
    mae, ordered = float(np.abs(value - truth).mean()), np.sort(truth)
    # The mean error of guessing another case's value at random.
    guessing = 2 * ordered @ (2 * np.arange(len(truth)) - len(truth) + 1) / max(1, len(truth) * (len(truth) - 1))
    ratios = value / truth if truth.min() > 0 and training.quantity.attribute.kind != "date" else None
    way = (
        f"in order of {time.attribute.name}" if time else f"grouped by {group.attribute.name}" if group else "at random"
    )
    return Evaluation(
        attribute=training.quantity.attribute,
        strategy=question.strategy.name,
        cases=len(truth),
        folds=f"{max(Counter(each for each, _ in trials).values())} folds {way}",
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
        warnings=tuple(dict.fromkeys([*_warnings(cases, training, found, np.abs(value - truth)), *sampled])),
    )
