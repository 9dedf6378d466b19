"""Cross-validating analogy on a library, beside the median and a regression."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

import numpy as np
import pandas as pd

from likewise.kb.errors import LikewiseError, checked
from likewise.kb.read.column_names import header
from likewise.kb.read.units import is_physical
from likewise.kb.table import Attribute, Column, Floats, Ints, Table
from likewise.reasoner.assess.evaluation_result import Evaluation
from likewise.reasoner.assess.filling import fill, needs_prolog
from likewise.reasoner.assess.folds import Fold, at_random, in_time
from likewise.reasoner.assess.ratios.standard import Criteria
from likewise.reasoner.assess.ratios.study import RatioStudy, Sales, require_usable, study
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.learn.training import FEWEST_CASES, MOST_ATTRIBUTES, TrainingSet
from likewise.reasoner.parallel.workers import Progress, run
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.findings import Filled
from likewise.reasoner.proof.wording import worded
from likewise.reasoner.question import Question
from likewise.reasoner.reuse.restating import required_index
from likewise.reasoner.similarity.selection import informative, strongest
from likewise.reasoner.similarity.warp import SKEWED, Warp, skewness
from likewise.reasoner.timing import Timing, left_out

# Where each estimate goes through Prolog, about so many cases are held out.
MOST_EXPLAINED = 1_000
# Among so many errors, one that outweighs all others is named.
_FEWEST_TO_BLAME = 15
_NO_STUDY = "There is no ratio study, since not all the known values are positive amounts."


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
    """Return the truths, the median's guesses and the regression's. Both have the use of the user's index."""
    (train, test), index, dates = fold, training.index, training.dates
    levels = index.at(dates.values[training.rows]) if index and dates else np.ones(training.table.size)
    values = training.quantity.values / levels
    guesses = np.full(len(test), np.median(values[train])), regression(training.table, values, train, test)
    return np.array([training.quantity.values[test], *(levels[test] * each for each in guesses)])


def _of_time(cases: CaseBase, question: Question, rows: Ints) -> Iterator[Term]:
    """Yield what to know of the cases that the index lacks, or only stands in for."""
    yield from left_out(cases.tallies(question))
    if (timing := question.timing) is None or timing.time is None or (index := timing.index) is None:
        return
    if held := int((~index.covers(cases.library.table[timing.time.iri].values[rows])).sum()):
        yield Term("held_for_some", timing.time, index.dates[-1], held)


def _filled(shared: tuple[CaseBase, Question], job: tuple[frozenset[int], Ints, Timing | None]) -> list[Filled]:
    (cases, question), (hidden, rows, timing) = shared, job
    return fill(cases, replace(question, held_out=hidden, timing=timing), rows)


def _timing_of(question: Question, learned_from: Ints, time: Column | None) -> Timing | None:
    """Return how a fold is timed. Each case is valued in the money of its own date, so that it can be compared."""
    if question.timing is None:
        return None
    as_of = question.timing.as_of if time is None else float(time.values[learned_from].max())
    return replace(question.timing, as_of=as_of, date=None, base_year=None)


def to_the_base_year(cases: CaseBase, question: Question, rows: Ints) -> Floats:
    """Return what takes each row's money to that of the base year, by the index of all the cases."""
    timing = question.timing
    if timing is None or timing.time is None or timing.base_year is None:
        return np.ones(len(rows))
    index = required_index(cases.general_models(question)[0].known)
    dates = np.nan_to_num(cases.library.table[timing.time.iri].values[rows], nan=timing.latest)
    return index.of_year(timing.base_year) / index.at(dates)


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


def _may_be_money(quantity: Attribute) -> bool:
    """Whether a standard for valuations could apply, as it cannot to an area or a time. Pounds may be either."""
    return not is_physical(quantity.unit) or header(quantity.name).names_an_amount


def _ratio_study(
    question: Question, pairs: pd.DataFrame, by: Column | None, time: Column | None, criteria: Criteria
) -> RatioStudy | None:
    """Study the estimates over the known values, if those are positive amounts. The columns are the library's."""
    quantity, rows = question.quantity, pairs.index.to_numpy()
    if quantity.kind == "date" or quantity.order or pairs.known.min() <= 0 or pairs.estimate.max() <= 0:
        return None
    values = Column(replace(quantity, name="estimate"), pairs.estimate.to_numpy())
    prices = Column(quantity, pairs.known.to_numpy())
    sales = Sales(pairs.case.tolist(), values, prices, by and by.take(rows), time and time.take(rows))
    return study(sales, criteria, question.inputs)


def evaluate(
    cases: CaseBase,
    question: Question,
    *,
    folds: int,
    group: Column | None,
    time: Column | None,
    by: Column | None,
    criteria: Criteria,
    scheduler: str | None,
    progress: Progress,
) -> Evaluation:
    """Ask `question` of known cases, each with the values of its fold hidden."""
    folds, level = checked("number of folds", folds, 2, 1000, whole=True), question.level
    if group is not None and time is not None:
        raise LikewiseError("Folds are either grouped or in time order. Give --group or --time, not both.")
    require_usable(by, time)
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
    jobs = [
        (fold.hidden(each), each.rows[fold.test], _timing_of(question, each.rows[fold.train], time))
        for each, fold in trials
    ]
    found = [each for fold in progress(run(_filled, (cases, question), jobs, scheduler), len(jobs)) for each in fold]
    value, low, high, named = np.array([(each.value, each.low, each.high, bool(each.leading)) for each in found]).T
    truth, median, line = np.hstack([_baselines(training, fold) for training, fold in trials])
    rows = [each.row for each in found]
    factors = to_the_base_year(cases, question, np.array(rows))
    value, low, high, truth, median, line = (factors * each for each in (value, low, high, truth, median, line))
    training = max((each for each, _ in trials), key=lambda each: each.quantity.known.sum())
    mae, ordered = float(np.abs(value - truth).mean()), np.sort(truth)
    # The mean error of guessing another case's value at random.
    guessing = 2 * ordered @ (2 * np.arange(len(truth)) - len(truth) + 1) / max(1, len(truth) * (len(truth) - 1))
    names = [cases.library.names[row] for row in rows]
    pairs = pd.DataFrame({"case": names, "known": truth, "estimate": value, "low": low, "high": high}, rows)
    is_asked = by is not None or criteria != Criteria()
    ratios = _ratio_study(question, pairs, by, time, criteria) if is_asked or _may_be_money(question.quantity) else None
    unstudied = [_NO_STUDY] if is_asked else []
    warnings = [*_warnings(cases, training, found, np.abs(value - truth)), *sampled]
    warnings += map(worded, _of_time(cases, question, np.array(rows)))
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
        study=ratios,
        warnings=tuple(dict.fromkeys([*warnings, *(ratios.warnings if ratios else unstudied)])),
        pairs=pairs.sort_index(ignore_index=True),
        inputs=question.inputs,
    )
