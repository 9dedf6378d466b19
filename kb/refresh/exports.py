"""An export's side of a refresh: its statements, under the names that the library has for the same things."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain, count
from typing import Any

import numpy as np

from likewise.kb.authored import key
from likewise.kb.blanks import is_blank
from likewise.kb.columnar import Columnar
from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.names import SCHEMA, data_iri, folded, public_name
from likewise.kb.read.sources import Loaded, Rows
from likewise.kb.read.units import converted, convertible, same_unit
from likewise.kb.refresh.blanks import recognised_blanks
from likewise.kb.refresh.holdings import Holdings
from likewise.kb.refresh.rows import Row, amended_rows, row_of, rows_in, same_rows
from likewise.kb.refresh.series import Census, Series, is_of_cases
from likewise.kb.refresh.things import as_stored, by_subject, part_names, under_names
from likewise.kb.table import Attribute, Column, Table
from likewise.kb.terms import Quad, link
from likewise.ontologies.vocabulary import DATA, LABEL, LW, TYPE


@dataclass(frozen=True)
class Export:
    """A source, ready to be compared with a library.

    Parameters
    ----------
    described : mapping
        Its statements by subject, but for the rows that the library is already seen to have just so.
    things, cases : set of str
        All its subjects, and the cases among them.
    rows : sequence of str
        For a table, the case of each row.
    declarations : mapping
        For a table, what it says of its columns and of itself.
    retyped : set of str
        The columns that are to have another kind or unit than before.
    apart : sequence of Quad
        Its saved estimates and overrides, and its record of spellings.
    """

    holdings: Holdings
    described: Mapping[str, list[Any]]
    things: Set[str]
    cases: Set[str]
    predicates: Set[str]
    continued: Sequence[Series]
    rows: Sequence[str] = ()
    declarations: Mapping[str, list[Any]] = field(default_factory=dict)
    retyped: Set[str] = frozenset()
    apart: Sequence[Quad] = ()


def graph_export(source: Loaded, holdings: Holdings, replacing: bool) -> Export:
    quads = list(source.statements(Library))
    stated = as_stored(filter(is_of_cases, quads))
    if any(map(_has_blank, stated)):
        stored: Any = holdings.dataset.cases()
        holders = {quad.subject.value for quad in stored if _has_blank(quad)} | holdings.own.things
        held = {iri: holdings.as_imported(iri) for iri in sorted(holders)}
        stated = list(map(under_names(recognised_blanks(by_subject(stated), held)), stated))
    described = by_subject((census := Census()).of(stated))
    columns = census.predicates | holdings.ignored(source.options, source)
    continued = holdings.continued(source, census.things, columns, replacing)
    apart = [quad for quad in quads if not is_of_cases(quad)]
    return Export(holdings, described, census.things, census.cases, census.predicates, continued, apart=apart)


def _has_blank(quad: Any) -> bool:
    return is_blank(quad.subject.value) or is_blank(str(quad.object)[1:])


class TableReading:
    """A table or list of records, read as more of a library, with each row's case found there."""

    def __init__(self, source: Loaded, rows: Rows, holdings: Holdings, library: Library, replacing: bool) -> None:
        self._source, self._holdings, self._replacing = source, holdings, replacing
        self._same_file = next((each for each in holdings.series[::-1] if each.ends_with(source) and each.rows), None)
        self._retyped = {column.attribute.iri for column in library.table if self._is_retyped(column.attribute)}
        untyped = {column.attribute.iri for column in library.table if _is_untyped(column, library)}
        quads = source.statements(lambda: _without(library, self._retyped | untyped))
        self._flat = quads if isinstance(quads, Columnar) else None
        self._described = by_subject(quads.rest if isinstance(quads, Columnar) else quads)
        # Until they are recognised, rows without ids have the numbers of new cases.
        self._has_ids, self._next = rows.ids is not None, library.next_number
        self._names = list(map(data_iri, rows.ids or map(str, range(self._next, self._next + rows.size))))
        parts = dict(part_names(dict(zip(self._names, self._names, strict=True)), self._describe))
        self._declarations = {iri: self._described.pop(iri) for iri in self._described.keys() - parts.keys()}
        used = (quad.predicate.value for quads in self._described.values() for quad in quads)
        self._filled = {
            iri for iri in chain(used, self._flat.columns if self._flat else ()) if not iri.startswith(SCHEMA)
        }
        self._columns = self._filled | self._declarations.keys() - {LW.Case}
        self._retyped |= {
            iri for iri in untyped & self._filled if link(iri, TYPE, LW.Quantity) not in self._declarations[iri]
        }
        self._ignored = holdings.ignored(source.options, source)
        self._rows_in = cache(rows_in)

    def _describe(self, thing: str) -> list[Any]:
        return self._described.get(thing, [])

    def _is_retyped(self, known: Attribute) -> bool:
        def newly(option: Callable[[Any], Mapping[str, str]]) -> str | None:
            given, *earlier = (
                {folded(name): each for name, each in option(options).items()}.get(folded(known.name))
                for options in (self._source.options, *(each.options for each in self._holdings.series))
            )
            return None if given in earlier else given

        kind, unit = newly(lambda options: options.kinds), newly(lambda options: options.units)
        if unit and known.unit and _are_one(unit, known.unit):
            unit = None
        if unit and known.unit and not self._same_file:
            raise LikewiseError(
                f"The library has {known.name} in {known.unit}, not in {unit}. Write the unit in each cell, or import "
                "the library's own file again with that --unit."
            )
        return unit is not None or kind not in (None, known.kind)

    def export(self) -> Export:
        known = self._recognised()
        names = dict(zip(self._names, self._names, strict=True)) if self._has_ids else self._numbered(known)
        holdings, rows = self._holdings, list(names.values())
        if new_names := {old: names[name] for name, old in known.items() if old != names[name]} | self._named_by_column:
            if taken := sorted((set(new_names.values()) - new_names.keys()).intersection(holdings.cases)):
                raise LikewiseError(f'The id "{public_name(taken[0])}" is that of another case in the library.')
            holdings = holdings.with_names(dict(part_names(new_names, holdings.as_imported)))
        named = dict(part_names(names, self._describe))
        things = set(named.values())
        continued = holdings.continued(self._source, things, self._columns | self._ignored, self._replacing)
        quads: Iterable[Quad] = chain.from_iterable(self._described.values())
        if self._flat:
            earlier = {iri for each in continued for iri in each.columns} - self._columns
            reshaped = new_names or self._retyped or (earlier if self._replacing else earlier & self._ignored)
            rest = self._flat if reshaped else self._flat.take(self._differing(self._flat, names))
            quads = chain(quads, rest.statements((TYPE, *rest.columns)))
        described = by_subject(quads if self._has_ids else map(under_names(named), quads))
        found = described, things, set(rows), self._columns | {TYPE, LABEL}, continued
        return Export(holdings, *found, rows, self._declarations, self._retyped)

    def _differing(self, flat: Columnar, names: Mapping[str, str]) -> Any:
        """Mark the rows that need a closer look. Comparing the columns spares making statements of all the others."""
        if (held := self._holdings.dataset.columnar) is None:
            return np.ones(len(flat.subjects), bool)
        columns = (*sorted(self._columns), *[LABEL] * self._has_ids)
        theirs, ours, irregular = self._rows_in(flat, columns), self._rows_in(held, columns), self._irregular
        return np.array([names[iri] in irregular or theirs[iri] != ours.get(names[iri]) for iri in flat.subjects], bool)

    @cached_property
    def _irregular(self) -> set[str]:
        """The things of which the library's columns do not tell all: the user changed them, or they have more."""
        held = self._holdings.dataset.columnar
        rest: Any = held.rest if held else ()
        return self._holdings.own.things | {q.subject.value for q in rest if q.predicate.value in self._columns}

    def _numbered(self, known: Mapping[str, str]) -> dict[str, str]:
        """Name each row's case. A new one takes no number that a removed case had."""
        gone = (public_name(iri) for iri in self._holdings.own.things)
        numbers = count(max([self._next, *(int(name) + 1 for name in gone if name.isdecimal())]))
        return {name: known.get(name) or f"{DATA}{next(numbers)}" for name in self._names}

    def _recognised(self) -> dict[str, str]:
        """Return the library's case for each row that is known otherwise than by its id."""
        holdings, own = self._holdings, self._holdings.own
        if self._same_file and len(self._same_file.rows) == len(self._names):
            return dict(zip(self._names, self._same_file.rows, strict=True))
        removed = [iri for iri in sorted(own.things) if holdings.was_removed(iri) and _is_case(own.removed[iri])]
        names, cases = self._names, [*holdings.cases, *removed]
        if self._has_ids:
            named = {*names, *self._named_by_column}
            cases, ids = self._without_ids(cases), {*cases, *self._named_by_column.values()}
            names, cases = [name for name in names if name not in ids], [case for case in cases if case not in named]
        columns = tuple(sorted(self._filled & self._held_columns - self._retyped)) if names and cases else ()
        if not columns or 2 * len(columns) < len(self._filled - self._retyped):
            return {}
        rows = self._rows_in(self._flat, columns) if self._flat else {}
        export = {name: rows.get(name) or row_of(name, self._describe, columns) for name in names}
        held = [(case, row) for case, row in self._held_rows(cases, columns) if row.count(None) < len(row)]
        found = same_rows(export, held)
        # Only an export that repeats most of the earlier ones shows that a row is gone, and so may have been amended.
        seen = set(found.values())
        repeated = (
            each.things for each in holdings.series if 2 * len(seen & each.things) >= len(each.rows or each.things)
        )
        gone = set[str]().union(*repeated) - seen if seen else set()
        others = [name for name in names if name not in found]
        return found | amended_rows(export, others, [each for each in held if each[0] in gone])

    def _without_ids(self, cases: Iterable[str]) -> list[str]:
        """Return the cases that were only numbered."""
        numbered = [iri for iri in cases if iri.removeprefix(DATA).isdecimal()]
        held = self._holdings.dataset.columnar
        labelled = held.texts(LABEL) if held and numbered else {}
        return [iri for iri in numbered if iri not in labelled]

    @cached_property
    def _named_by_column(self) -> dict[str, str]:
        """The ids for numbered cases, if an earlier import took the column of ids for an attribute."""
        column, holdings = folded(self._source.options.id or ""), self._holdings
        iri = next((each for each in self._held_columns if key(each) == column), None) if self._has_ids else None
        if iri is None or self._same_file:
            return {}
        cases = self._without_ids(dict.fromkeys((*holdings.cases, *sorted(holdings.own.things))))
        stated = (quad for case in cases for quad in holdings.as_imported(case) if quad.predicate.value == iri)
        ids = {quad.subject.value: data_iri(quad.object.value) for quad in stated}
        return {old: new for old, new in ids.items() if old != new} if len(set(ids.values())) == len(ids) else {}

    @cached_property
    def _held_columns(self) -> set[str]:
        dataset = self._holdings.dataset
        if (held := dataset.columnar) is None:
            return set(dataset.values("SELECT DISTINCT ?p { ?s ?p ?o }"))
        return {*held.columns, *(quad.predicate.value for quad in held.rest)}

    def _held_rows(self, cases: Sequence[str], columns: tuple[str, ...]) -> Iterator[tuple[str, Row]]:
        """Yield each case as it is; and then, since the user may have changed it or a part, as it was imported."""
        holdings, held = self._holdings, self._holdings.dataset.columnar
        rows = self._rows_in(held, columns) if held else {}
        closer = dict.fromkeys(case for case in cases if case in self._irregular or case not in rows)
        yield from ((case, row_of(case, holdings.of, columns) if case in closer else rows[case]) for case in cases)
        yield from ((case, row_of(case, holdings.as_imported, columns)) for case in closer if holdings.own.things)


def _is_case(quads: Iterable[Any]) -> bool:
    return any(quad.predicate.value == TYPE and quad.object.value == LW.Case for quad in quads)


def _is_untyped(column: Column, library: Library) -> bool:
    """Whether a column passes for a quantity only because it has been empty so far."""
    attribute = column.attribute
    is_plain = attribute.kind == "quantity" and attribute.unit is None and attribute.iri == data_iri(attribute.name)
    return is_plain and not column.stated.any() and key(attribute.iri) not in library.authored.names


def _are_one(unit: str, other: str) -> bool:
    return same_unit(unit, other) or (convertible(unit, other) and converted(1, unit, other) == 1)


def _without(library: Library, columns: Set[str]) -> Library:
    """Return a library that knows nothing of some columns, so that they are read afresh."""
    if not columns:
        return library
    kept, names = tuple(each for each in library.table if each.attribute.iri not in columns), set(map(key, columns))
    declared = {name: each for name, each in library.declared.items() if name not in names}
    return replace(library, table=Table(library.table.size, kept), declared=declared)
