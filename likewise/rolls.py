"""A roll: the values of a whole table of new cases, with the analogs of each."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from likewise.asking import Asking
from likewise.kb.cautions import for_a_client, on_layout, on_values
from likewise.kb.library import Library
from likewise.kb.outputs import Inputs, together
from likewise.kb.terms import iso_date
from likewise.kb.write import require_table_path, write_table
from likewise.reasoner import pipeline
from likewise.reasoner.assess.rolls import Valued, is_batchable, value_together
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.explain.particulars import source_in_words
from likewise.reasoner.explain.timeline import index_name
from likewise.reasoner.learn.default import ANALOGS, ANALOGS_IN_A_GRAPH
from likewise.reasoner.parallel.workers import Progress, run
from likewise.reasoner.question import Question
from likewise.reasoner.reuse.restating import Restatement
from likewise.reasoner.similarity.place import distances, places_of
from likewise.reasoner.timing import time_of
from likewise.targets import Listed

# A worker is given so many cases that each need Prolog.
_A_JOB = 200


@dataclass(frozen=True, eq=False)
class Roll:
    """The estimates for a table of new cases, without their explanations. `KnowledgeBase.roll` returns one.

    Attributes
    ----------
    values : DataFrame
        A row for each new case, with its id, `value`, `low`, `high` and `warnings`. If it is also among the known
        cases, `own_case` and `own_value` give that record, which was not used as an analog. Then come `analog_1`,
        `weight_1` and `adjusted_1` for its heaviest analog, and so on, and last the table's own columns.
    warnings : tuple of str
        The warnings that hold for every row. The rows do not repeat them.
    """

    values: pd.DataFrame
    warnings: tuple[str, ...]
    _valued: Valued = field(repr=False)
    _library: Library = field(repr=False)
    _question: Question = field(repr=False)
    _places: Any = field(repr=False)

    @property
    def analogs(self) -> pd.DataFrame:
        """A row for each case and analog: its rank, weight, known and adjusted values, date and distance."""
        library, valued, question = self._library, self._valued, self._question
        cases, ranks = np.nonzero(valued.analogs >= 0)
        rows, name = valued.analogs[cases, ranks], str(self.values.columns[0])
        columns = {name: self.values[name].to_numpy()[cases], "rank": ranks + 1, "analog": _names(library, rows)}
        columns["weight"] = valued.weights[cases, ranks]
        if library.columns_named(question.quantity.name):
            columns["known"] = library.table[question.quantity.iri].at_bounds.values[rows]
        columns["adjusted"] = valued.adjusted[cases, ranks]
        if time := time_of(library, question.quantity, question.timing):
            dates = pd.Series(time.values[rows])
            spelt = {each: iso_date(each) for each in dates.dropna().unique()}
            columns["date"] = (dates.map(spelt) if time.attribute.kind == "date" else dates).to_numpy()
        if self._places is not None and (places := places_of(library.authored.with_roles(library.table))) is not None:
            columns["distance_km"] = distances(self._places[cases], places[rows])
        return pd.DataFrame(columns)

    def write(self, path: str | os.PathLike[str], analogs: str | os.PathLike[str] | None = None) -> None:
        """Write `values` as CSV or a workbook, and the table of `analogs` too if a file is named for it.

        A workbook says on its sheet `Notes` how the values were made, and has the `warnings` there.
        """
        files = [Path(each) for each in (path, analogs) if each is not None]
        require_roll_files(self._question.inputs, files)
        notes = *_basis(self._question), *on_values(self.warnings), *on_layout(self.warnings)
        with together():
            write_table(self.values, files[0], notes=[for_a_client(each) for each in notes])
            for file in files[1:]:
                write_table(self.analogs, file)


def _basis(question: Question) -> Iterator[str]:
    """Yield what a reader must know of how all the values were made."""
    quantity, timing, rules = question.quantity, question.timing, question.rules
    sources = source_in_words(question.origin)
    yield f"Estimates of {quantity.label} with {100 * question.level:g}% ranges. Strategy: {question.strategy.name}."
    yield f"Known cases: the library “{question.library}”{f', from {sources}' * bool(sources)}."
    if timing and timing.as_of is not None:
        yield f"Valued as of {iso_date(timing.as_of)}. Nothing later was used."
    if timing and timing.index:
        yield f"Carried in time by {index_name(timing.index)}."
    if question.base_year:
        yield f"In the money of {question.base_year}."
    yield from (f"Filter: {each.name}." for each in question.filters)
    for rate in question.decisions.rates:
        yield f"Rate: {rate.in_words(quantity)}{f' ({rate.remark})' * bool(rate.remark)}."
    yield from (f"Rules: {Path(file.name).name}." for file in (rules.own_files if rules else ()))


def require_roll_files(inputs: Inputs, files: Sequence[Path]) -> None:
    inputs.require_outputs(*files)
    for file in files:
        require_table_path(file)


def _names(library: Library, rows: Any) -> Any:
    return np.array([*library.names, None], object)[rows]


def roll(asking: Asking, question: Question, listed: Listed, scheduler: str | None, progress: Progress) -> Roll:
    """Value the cases in a batch where that gives what the pipeline would, and otherwise one by one."""
    cases, library = asking.opened.case_base, asking.opened.library
    valued = None
    if listed.is_plain and not asking.derives and is_batchable(cases, question):
        valued = value_together(cases, question, listed.table, listed.own, listed.target, scheduler, progress)
    if valued is None:
        valued = _one_by_one(asking, question, listed, scheduler, progress)
    counts = Counter(valued.warnings)
    shared = [each for each in valued.warnings[0] if all(each in own for own in counts)]
    spelt = {own: " ".join(each for each in own if each not in (*shared, *listed.notes)) for own in counts}
    columns = listed.labels | {"value": valued.value, "low": valued.low, "high": valued.high}
    columns |= _own_sales(asking, question, listed) if (listed.own >= 0).any() else {}
    columns["warnings"] = [spelt[own] for own in valued.warnings]
    for at in np.flatnonzero((valued.analogs >= 0).any(axis=0)).tolist():
        columns[f"analog_{at + 1}"] = _names(library, valued.analogs[:, at])
        columns[f"weight_{at + 1}"] = np.where(valued.analogs[:, at] >= 0, valued.weights[:, at], np.nan)
        columns[f"adjusted_{at + 1}"] = valued.adjusted[:, at]
    columns |= {str(name): cells.to_numpy() for name, cells in listed.others.items() if name not in columns}
    places = places_of(library.authored.with_roles(listed.table))
    return Roll(
        pd.DataFrame(columns), tuple(dict.fromkeys([*shared, *listed.notes])), valued, library, question, places
    )


def _own_sales(asking: Asking, question: Question, listed: Listed) -> dict[str, Any]:
    """Return each parcel's latest own case that was learned from, with its value in the money of the estimate."""
    cases, library = asking.opened.case_base, asking.opened.library
    if not library.columns_named(question.quantity.name):
        return {"own_case": _names(library, listed.own)}
    first = asking.about(question, listed.target(0))
    known, kin = cases.model(first).known, cases.kin(cases.training_set(*cases.scope(first, None)), question.group)
    time, latest = time_of(library, question.quantity, question.timing), np.full(len(kin) + 1, -1)
    in_order = np.argsort(np.nan_to_num(time.values[known.rows]) if time else known.rows, kind="stable")
    latest[kin[known.rows[in_order]]] = in_order
    own = latest[np.where(listed.own >= 0, kin[listed.own], -1)]
    restatement = Restatement.of(known, listed.table, question.base_year)
    values = np.where(own >= 0, known.values[own] * (restatement.factors if restatement else 1), np.nan)
    return {"own_case": _names(library, np.where(own >= 0, known.rows[own], listed.own)), "own_value": values}


def _one_by_one(
    asking: Asking, question: Question, listed: Listed, scheduler: str | None, progress: Progress
) -> Valued:
    cases = asking.opened.case_base
    questions = [asking.about(question, target) for target in listed.targets()]
    step = _A_JOB if scheduler else 1
    jobs = [questions[at : at + step] for at in range(0, len(questions), step)]
    *arrays, warnings = zip(*progress(run(_valued, cases, jobs, scheduler), len(jobs)), strict=True)
    return Valued._make([*map(np.concatenate, arrays), [own for job in warnings for own in job]])


def _valued(cases: CaseBase, questions: Sequence[Question]) -> Valued:
    first = questions[0]
    most = max(len(first.pin), first.analogs or (ANALOGS_IN_A_GRAPH if cases.library.graph.relations else ANALOGS))
    return Valued.of(
        (pipeline.estimate(cases, replace(each, is_cross_checked=False)) for each in questions),
        cases.library.rows,
        most,
    )
