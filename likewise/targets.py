"""New cases to estimate, read as the library's own cases were."""

import os
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import starmap
from typing import Any, Self

import numpy as np
import pandas as pd

from likewise.brief.identity import is_named_as_an_id, own_rows, same_in_all
from likewise.kb.cautions import noted, noted_of_a_file
from likewise.kb.entailment.new_cases import NewCase, with_entailed
from likewise.kb.errors import LikewiseError
from likewise.kb.given import Given
from likewise.kb.graph import BACKWARD
from likewise.kb.levels import level_in
from likewise.kb.library import Library
from likewise.kb.names import folded
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.sheets import Sheet
from likewise.kb.read.sources import naming, read_sheet
from likewise.kb.read.tables import Origin, read_ids, read_targets
from likewise.kb.table import Attribute, Column, Ints, Table, level_array
from likewise.named_classes import as_classes, names_type, stand_ins, with_classes
from likewise.named_links import name_of_relation, property_named, with_links
from likewise.reasoner.question import Target
from likewise.reasoner.timing import Timing


def _targets(
    sheet: Sheet,
    origin: Origin,
    library: Library,
    options: ReadOptions,
    names: Sequence[str | None],
    warnings: Sequence[str] = (),
) -> list[Target]:
    """Return a target for each row. One that was typed in has only its values, and one of a table every column."""
    stated, notes = _as_stated(sheet, origin, library, options)
    targets = (
        replace(_target(case, name, (*warnings, *notes), library), given=Given.of(own.values, own.links, own.classes))
        for case, own, name in zip(with_entailed(library, stated), stated, names, strict=True)
    )
    return list(targets)


def _as_stated(sheet: Sheet, origin: Origin, library: Library, options: ReadOptions) -> tuple[list[NewCase], list[str]]:
    """Return each row's values, links and classes, and what to know of how they were read."""
    frame, classes = with_classes(sheet.frame, library)
    frame, links = with_links(frame, library)
    known = {name: library.column(name) for name in frame.columns}
    table = read_targets(replace(sheet, frame=frame), known, options, origin)
    if origin == "typed":
        listed = Table(table.size, tuple(column for column in table if column.stated.any()))
    else:
        listed = _with_flags(table, {property_named(name, library) for name in sheet.frame.columns}, library)
    stated = [NewCase(listed.take(np.array([row])), tuple(own), tuple(classes[row])) for row, own in enumerate(links)]
    return stated, list(_notes_on(table))


def stated_case(given: Mapping[str, Any], library: Library, options: ReadOptions) -> NewCase:
    """Read a case that is to be stored, without the columns that only repeat its links and classes."""
    (case,), _ = _as_stated(as_classes(_one_row(given), library), "typed", library, options)
    own = dict(Given.of(case.values, case.links, case.classes).values)
    return case._replace(values=Table(1, tuple(column for column in case.values if column.attribute.iri in own)))


def _target(case: NewCase, name: str | None, notes: Sequence[str], library: Library) -> Target:
    columns, notes = {column.attribute.iri: column for column in case.values}, list(notes)
    for column, note in stand_ins(case.classes, library) if case.classes else ():
        if (own := columns.get(column.attribute.iri)) is None or not own.stated.any():
            columns[column.attribute.iri] = column
            notes.append(note)
    target = Target(Table(1, tuple(columns.values())), None, name, name, case.links, notes=tuple(notes))
    labels = {iri: library.label(iri) for iri in (*case.classes, *(end for _, end in case.links))}
    labels |= {iri: name_of_relation(iri, library) for iri in dict(case.links) if iri.startswith(BACKWARD)}
    return replace(target, grounds=case.grounds, classes=(*case.classes, *case.entailed_classes), labels=labels)


def _with_flags(table: Table, properties: Set[str], library: Library) -> Table:
    """Give a table all the flags of the properties that it lists, and not only those that some row names."""
    held = {column.attribute.iri for column in table}
    flags = (column.attribute for column in library.table if column.attribute.flag)
    lacking = (flag for flag in flags if flag.predicate in properties and flag.iri not in held)
    return Table(table.size, (*table, *(Column(flag, np.full(table.size, np.nan)) for flag in lacking)))


def _one_row(given: Mapping[str, Any]) -> Sheet:
    if not isinstance(given, Mapping | pd.Series):
        raise LikewiseError('The values are not a mapping. Write them as {"area": 140}.')
    names = {str(name): value for name, value in given.items()}
    cells = np.fromiter(names.values(), object, len(names))[None]
    return Sheet(pd.DataFrame(cells, columns=list(names), dtype=object), [0])


def read_given(given: Mapping[str, Any], library: Library, options: ReadOptions) -> Table:
    """Read one case's values of known attributes. A value that cannot be read is an error."""
    sheet = _one_row(given)
    return read_targets(sheet, {name: library.column(name) for name in sheet.frame.columns}, options, "typed")


def given_target(given: Mapping[str, Any], library: Library, quantity: Attribute, options: ReadOptions) -> Target:
    sheet = as_classes(_one_row(given), library)
    own = [name for name in sheet.frame.columns if property_named(name, library) == quantity.iri]
    (level,) = _levels_of(quantity, sheet, own)
    if own and level is None:
        raise LikewiseError(
            f'"{quantity.name}" is the quantity to estimate, so it cannot be given too, except as a level such as High.'
        )
    others = replace(sheet, frame=sheet.frame.drop(columns=own))
    return replace(_targets(others, "typed", library, options, [None])[0], stated_level=level)


def _levels_of(quantity: Attribute, sheet: Sheet, own: Sequence[str]) -> list[Column | None]:
    """Return, for each row, the level that the quantity's `own` column states."""
    cells = sheet.frame[own[0]].tolist() if own else [None] * len(sheet.frame)
    levels = (level_in(cell.strip(), quantity.level_names) if isinstance(cell, str) else None for cell in cells)
    return [level and Column(quantity, np.full(1, np.nan), levels=level_array(1, {0: (level,)})) for level in levels]


@dataclass(frozen=True, eq=False)
class Listed:
    """A table of new cases. Its id column, ignored columns and the quantity's own numbers are not attributes.

    Parameters
    ----------
    sheet : Sheet
        The columns that the known cases have too.
    ids : list of str, optional
        What the table calls each row.
    labels, others
        The columns by which a reader tells its rows apart, and the rest, as they were written.
    timing, group
        What dates each, and the attribute by which a known case is seen to record the same thing.
    """

    library: Library
    options: ReadOptions
    origin: Origin
    source: Any
    sheet: Sheet
    ids: list[str] | None
    labels: dict[str, Any]
    others: pd.DataFrame
    levels: list[Column | None]
    warnings: tuple[str, ...]
    timing: Timing | None = None
    group: Attribute | None = None

    @classmethod
    def of(
        cls, source: Any, library: Library, quantity: Attribute, options: ReadOptions, group: Attribute | None
    ) -> Self:
        with naming(source):
            sheet = read_sheet(source, replace(options, sheet=None, rows=None))
            if sheet is None:
                raise LikewiseError("It is not a table. Give a row for each case to estimate.")
            sheet = as_classes(sheet, library)
            used, own, strange = _sorted_out(sheet, library, quantity, options)
            id_names = [name for name in sheet.frame.columns if options.id and folded(name) == folded(options.id)]
            ids = read_ids(sheet, id_names[0]) if id_names else None
            grouping = [name for name in used if group and property_named(name, library) == group.iri]
            if group and not grouping:
                raise LikewiseError(f'It has no column "{group.name}", by which --group finds a case\'s own records.')
        naming_ones = [n for n in sheet.frame.columns if n not in id_names and (n in grouping or is_named_as_an_id(n))]
        labels: dict[str, Any] = dict.fromkeys(id_names, ids) | {
            name: sheet.frame[name].to_numpy() for name in naming_ones
        }
        unused = (
            f'The column "{name}" was not used: the known cases do not have it.'
            for name in strange
            if name not in labels
        )
        return cls(
            library,
            options,
            "file" if isinstance(source, str | os.PathLike) else "frame",
            source,
            replace(sheet, frame=sheet.frame[used]),
            ids,
            labels or {"case": np.arange(1, len(sheet.frame) + 1)},
            sheet.frame.drop(columns=list(labels)),
            _levels_of(quantity, sheet, own),
            (*(noted_of_a_file(f"The new cases: {note}", sheet.frame.columns) for note in sheet.notes), *unused),
        )

    @property
    def _attributes(self) -> list[str]:
        """The columns that hold plain values, and no classes or links."""
        library, names = self.library, self.sheet.frame.columns
        return [n for n in names if not names_type(n, library) and not library.graph.has(property_named(n, library))]

    @property
    def is_plain(self) -> bool:
        """Whether its rows are just their values, with nothing to entail and no level of the quantity."""
        return len(self._attributes) == len(self.sheet.frame.columns) and not (self.library.schema or any(self.levels))

    @cached_property
    def stated(self) -> Table:
        with naming(self.source):
            known = {name: self.library.column(name) for name in self._attributes}
            return read_targets(self.sheet, known, self.options, self.origin)

    def under(self, timing: Timing | None, group: Attribute | None) -> Self:
        other = replace(self, timing=timing, group=group)
        vars(other).update(stated=self.stated)
        return other

    @cached_property
    def table(self) -> Table:
        """Their plain values, with the dates at which they are valued."""
        return self.timing.dated(self.stated) if self.timing else self.stated

    @cached_property
    def own(self) -> Ints:
        """For each, a row of the library that records it, or -1."""
        if self.ids or self._has_group:
            return own_rows(self.library, self.stated, self.group, self.ids)
        return same_in_all(self.library, self.stated)

    @property
    def _has_group(self) -> bool:
        return any(self.group and column.attribute.iri == self.group.iri for column in self.stated)

    @property
    def notes(self) -> tuple[str, ...]:
        return *self.warnings, *_notes_on(self.stated)

    def _name(self, row: int) -> str:
        return self.ids[row] if self.ids else str(row + 1)

    def _completed(self, row: int, target: Target) -> Target:
        values, own = self.timing.dated(target.values) if self.timing else target.values, self.own[row]
        return replace(
            target, values=values, stated_level=self.levels[row], own=self.library.iris[own] if own >= 0 else None
        )

    def target(self, row: int) -> Target:
        """Return one row of a plain table."""
        name, values = self._name(row), self.stated.take(np.array([row]))
        return self._completed(row, Target(values, None, name, name, notes=self.notes, given=Given.of(values)))

    def targets(self) -> list[Target]:
        names = list(map(self._name, range(len(self.sheet.frame))))
        with naming(self.source):
            found = _targets(self.sheet, self.origin, self.library, self.options, names, self.warnings)
        return list(starmap(self._completed, enumerate(found)))


def _sorted_out(sheet: Sheet, library: Library, quantity: Attribute, options: ReadOptions) -> tuple[list[str], ...]:
    """Return the columns that are attributes of the known cases, those of the quantity, and those that are neither."""
    passed_over = {folded(name) for name in (options.id or "", *options.ignore)}
    used, own, strange = list[str](), list[str](), list[str]()
    for name in (name for name in sheet.frame.columns if folded(name) not in passed_over):
        try:
            (own if property_named(name, library) == quantity.iri else used).append(name)
        except LikewiseError:
            if get_close_matches(folded(name), [folded(c.attribute.name) for c in library.table], cutoff=0.85):
                raise
            strange.append(name)
    if not used:
        raise LikewiseError(
            f"None of its columns ({', '.join(sheet.frame.columns[:8])}) is an attribute of the known cases."
        )
    return used, own, strange


def _notes_on(table: Table) -> Iterator[str]:
    return (noted(f"{column.attribute.name}: {note}.") for column in table for note in column.attribute.notes)
