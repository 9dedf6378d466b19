"""One source's import into one library, as the statements to remove and add."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from likewise.kb.case_ids import FORMER, retirement
from likewise.kb.catalogue import change_digest
from likewise.kb.columnar import Columnar
from likewise.kb.dataset import ESTIMATES_GRAPH, RECORD_GRAPH, Dataset, library_record
from likewise.kb.errors import listed
from likewise.kb.history import History
from likewise.kb.library import Library
from likewise.kb.names import SCHEMA, data_iri, digest, folded, in_natural_order, local_name, public_name
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.sources import Loaded
from likewise.kb.refresh.comparison import Comparison
from likewise.kb.refresh.exports import Export, TableReading, graph_export
from likewise.kb.refresh.holdings import UNRECORDED, Holdings
from likewise.kb.refresh.remembered import with_dormant_options
from likewise.kb.refresh.report import Imported
from likewise.kb.refresh.series import Census, Series
from likewise.kb.refresh.things import as_stored, under_names
from likewise.kb.terms import Quad
from likewise.ontologies.vocabulary import LABEL, LW, TYPE


class FirstImport:
    """A source that starts a library, or an ontology that goes with one. There is nothing to compare it with.

    `parts` hold its statements. A graph's pass by only once, so its `report` is complete once they are taken.
    """

    def __init__(self, source: Loaded, dataset: Dataset, library: Callable[[], Library]) -> None:
        self._source, self._census, self._change = source, Census(source.profile), len(History(dataset.store)) + 1
        quads, record = source.statements(library), dataset.source_record(source.digest, source.prefixes)
        self._table = quads if isinstance(quads, Columnar) else None
        self.parts: list[Iterable[Quad]] = [self._table or self._census.of(quads), record, self._series()]

    def _series(self) -> Iterator[Quad]:
        source, things, predicates = self._source, self._census.things, self._census.predicates
        rows: Sequence[str] = ()
        if source.rows:
            numbered = self._table.subjects if self._table else in_natural_order(self._census.typed)
            rows = [data_iri(name) for name in source.rows.ids] if source.rows.ids else numbered
            # A table's columns are the things that it labels, other than its cases.
            rest: Any = self._table.rest if self._table else ()
            columns = (
                {quad.subject.value for quad in rest} if self._table else things & (predicates | source.profile.columns)
            )
            predicates = {p for p in predicates | columns if not p.startswith(SCHEMA)} | {TYPE, LABEL}
            things -= {*predicates, LW.Case}
        yield _series_of(source, predicates, rows, things, self._change).statement()

    def report(self) -> Imported:
        return Imported(added=self._source.rows.size if self._source.rows else len(self._census.cases))


def _series_of(source: Loaded, predicates: Set[str], rows: Sequence[str], things: Set[str], change: int) -> Series:
    about = os.path.basename(source.place), digest(source.place), source.content, source.options, source.profile.tabular
    return Series(*about, tuple(sorted(predicates)), Series.covering(rows, things), change)


@dataclass(frozen=True)
class Refresh:
    """What a source changes in a library that has statements.

    Parameters
    ----------
    is_refused : bool
        Whether it would overwrite values without being told to.
    is_continued : bool
        Whether the library has earlier exports of it.
    """

    removed: list[Quad]
    added: list[Quad]
    report: Imported
    is_refused: bool
    is_continued: bool


def refresh(
    source: Loaded, dataset: Dataset, library: Callable[[], Library], replacing: bool, updating: bool
) -> Refresh:
    """Plan an import. `updating` takes the export's values; `replacing` also removes what it lacks."""
    holdings = Holdings(dataset, source)
    if source.rows:
        export = TableReading(source, source.rows, holdings, library(), replacing).export()
    else:
        export = graph_export(source, holdings, replacing)
    holdings, continued = export.holdings, export.continued
    flags = set(source.options.flags())
    reread = any(each.ends_with(source) and set(each.options.flags()) != flags for each in continued)
    lacking = {iri for each in continued for iri in each.columns} - export.predicates
    ignored = lacking & holdings.ignored(source.options, source)
    dropped = lacking if replacing else lacking & holdings.ignored(ReadOptions(source.options.id), source)
    # To leave a column out takes nothing from the library, but for what this very file put there.
    cleared = ignored - dropped if reread else set()
    if not source.rows or all(each.things <= export.things for each in continued):
        dropped, cleared = dropped | cleared, set()
    overwriting = replacing or updating or reread
    compared = Comparison(export, source.profile.tabular, overwriting, replacing, dropped, cleared)

    mentions = holdings.mentions_of_renamed()
    renamed = set(map(under_names(holdings.new_names), mentions)).difference(compared.removed)
    removed, added = [*mentions, *compared.removed], [*renamed, *compared.added, *_apart(export, source)]
    if removed or any(quad.graph_name != RECORD_GRAPH for quad in added):
        added += chain(
            dataset.source_record(source.digest, source.prefixes),
            dataset.source_record(change_digest(removed, added), {}),
        )
    added += retirement(dataset, removed)
    recorded = Series.all_in(dataset)
    if export.is_own:
        holdings.own.note(*(as_stored(side) for side in (compared.removed, compared.added)))
        series = [each for each in holdings.series if each.source != UNRECORDED]
    else:
        series = _series_after(export, source, replacing, dropped, compared.kept)
    old, new = holdings.own.in_place_of_record(dataset)
    # To sum up the user's changes, or to note that a source came again, is no reason for an entry in the log.
    if (
        added
        or len(series) != len(recorded)
        or any(each not in recorded for each in series)
        or holdings.own.has_settled
    ):
        removed += (*old, *(library_record(LW.series, text) for text in dataset.recorded(LW.series)))
        added += (*new, *(each.statement() for each in series))
    fresh, missing = _changed_columns(export, source)
    notes = tuple(_notes(export, source, compared, fresh, missing - dropped, dropped, replacing))
    names = (tuple(sorted(map(local_name, each))) for each in (fresh, missing))
    report = replace(compared.report(), notes=notes, doubles=tuple(export.doubles))
    report = replace(report, new_columns=next(names), missing_columns=next(names))
    return Refresh(removed, added, report, report.disputed > 0 and not overwriting, bool(continued))


def _changed_columns(export: Export, source: Loaded) -> tuple[set[str], set[str]]:
    """Return a table's columns that are new to the library, and those of the exports like it that it lacks."""
    if not source.rows:
        return set(), set()
    holdings, columns = export.holdings, {iri for iri in export.predicates if not iri.startswith(SCHEMA)}
    earlier = (
        export.continued or [each for each in holdings.series if 2 * len(each.columns & columns) >= len(columns)][-1:]
    )
    missing = {iri for each in earlier for iri in each.columns} - columns - holdings.ignored(source.options, source)
    return columns.difference(holdings.columns, *(each.columns for each in holdings.series)), missing


def _apart(export: Export, source: Loaded) -> Iterator[Quad]:
    """Yield a graph's estimates, overrides and spellings, once. No outcome takes the place of the library's."""
    dataset = export.holdings.dataset
    quads: Any = export.apart if source.digest not in dataset.sources else ()
    for quad in quads:
        settled = quad.graph_name == ESTIMATES_GRAPH and dataset.matching(quad.subject.value, quad.predicate.value)
        if not settled and quad not in dataset:
            yield quad


def _series_after(export: Export, source: Loaded, replacing: bool, dropped: Set[str], kept: Set[str]) -> list[Series]:
    """Return a library's series, with those that an export continues joined into one."""
    holdings = export.holdings
    # A library's own export as RDF repeats all its tables, and must not make one source of them.
    tables = [each for each in export.continued if each.tabular and not source.profile.tabular]
    joined = [each for each in export.continued if each not in tables]
    things, predicates = {*export.things, *kept}, set(export.predicates)
    for each in () if replacing else joined:
        things |= each.things
        predicates |= (each.columns if source.profile.tabular else set(each.predicates)) - dropped
    things = things.difference(*(each.things | each.columns for each in tables))
    if things.isdisjoint(export.cases):
        predicates = predicates.difference(*(each.columns for each in tables))
    latest = _series_of(source, predicates, export.rows, things, len(History(holdings.dataset.store)) + 1)
    if source.rows:
        latest = with_dormant_options(latest, joined, source.rows.headers, holdings.dataset)
    others = (each for each in holdings.series if each not in joined and each.source != UNRECORDED)
    return [*others, latest]


def _notes(
    export: Export,
    source: Loaded,
    compared: Comparison,
    fresh: Set[str],
    left: Set[str],
    dropped: Set[str],
    replacing: bool,
) -> Iterator[str]:
    def columns(iris: Iterable[str]) -> str:
        names = sorted(map(local_name, iris))
        return f"{'columns' if names[1:] else 'column'} {listed(names)}"

    names = export.holdings.new_names
    former = {old: new for old, new in names.items() if public_name(new).startswith(FORMER) and old in export.cases}
    if export.is_own:
        yield "It is the library's own export, so what differs in it counts as your own change."
    if not export.cases.isdisjoint(names.values()):
        yield "Cases that had other names now go by their ids."
    if former:
        old, new = map(public_name, min(former.items()))
        more = f", and likewise {len(former) - 1:,} more" * (len(former) > 1)
        yield f'Its id "{old}" is not the case that the library called so, which is now "{new}"{more}.'
    for own, other in export.doubles:
        yield f'Case "{other}" has all the values of "{own}", which you added. If they are one case, remove yours.'
    earlier = {each.options.id for each in export.continued if each.options.id} if not export.is_own else set()
    if source.rows and earlier and folded(source.options.id or "") not in map(folded, earlier):
        now = f'Its ids are in "{source.options.id}"' if source.rows.ids else "Its rows are known by their values"
        yield f"Earlier exports had their ids in {listed(sorted(earlier))}. {now}."
    if export.retyped:
        yield f"Read the {columns(export.retyped)} afresh, with another kind or unit."
    if dropped:
        yield f"Removed the {columns(dropped)}."
    if fresh:
        yield f"It has the new {columns(fresh)}."
    if left:
        yield f"It lacks the {columns(left)}, whose values stay."
    if fresh and left:
        yield "If a column was only renamed, it is now two. Undo the import, and give the column its earlier name."
    if count := compared.shared_with_others:
        stay, them = ("stays", "it") if count == 1 else ("stay", "them")
        yield f"{count:,} of the cases that it lacks {stay}, with the values that other sources gave {them}."
    others = {
        each.source or "a table in memory"
        for each in export.holdings.series
        if each not in export.continued and each.columns
    }
    if replacing and others:
        yield f"What came from {listed(sorted(others))} stays, since that has other cases or other columns."
