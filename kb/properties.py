"""From the values of an RDF property to columns."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

from likewise.kb.authored import key
from likewise.kb.cycl import spell
from likewise.kb.errors import CellError
from likewise.kb.names import folded, local_name, public_name, with_suffix
from likewise.kb.read.cells import Cells
from likewise.kb.read.columns import names_a_code, read_column
from likewise.kb.read.conventions import Conventions
from likewise.kb.read.numbers import bound
from likewise.kb.read.quantities import read_numbers_apart
from likewise.kb.read.tables import KIND_CLASSES
from likewise.kb.read.units import same_unit, unit_named
from likewise.kb.table import Attribute, Column, Kind
from likewise.kb.terms import DATE_TYPES, Literal, NamedNode, Pairs, number_in
from likewise.ontologies.vocabulary import (
    LEVEL_FUNCTIONS,
    LEVELS,
    LW,
    TYPE,
    XSD,
)

_QUDT_UNITS = ("http://qudt.org/schema/qudt/unit", "http://qudt.org/schema/qudt/hasUnit")
_MOST_FLAGS = 60


def declared_attributes(said: Mapping[str, Pairs], types: Pairs) -> dict[str, Attribute]:
    """Return what is stated about each property, or another of its name. The kind is `link` where none is stated."""
    # A table calls any numbers a quantity, so an author's other word for them comes last, and wins.
    kinds: dict[str, Any] = {
        key(s): kind for kind, iri in KIND_CLASSES.items() for s, stated in types if stated.value == iri
    }
    units = {
        key(s): unit_named(unit.value)
        for predicate in (*_QUDT_UNITS, LW.unit)
        for s, unit in sorted(said.get(predicate, ()), key=str)
    }
    # The unit in which a table's values were stored outranks one stated for a namesake.
    own_units = {s: unit_named(unit.value) for s, unit in sorted(said[LW.unit], key=str)}
    commas = {subject for subject, mark in said[LW.decimalMark] if mark.value == ","}
    # Where two tables had different orders, neither is the library's.
    day_first, month_first = (
        {subject for subject, order in said[LW.dateOrder] if order.value == each}
        for each in ("day-first", "month-first")
    )
    orders = dict.fromkeys(day_first - month_first, "day-first") | dict.fromkeys(month_first - day_first, "month-first")
    notes = defaultdict(list)
    for subject, note in said[LW.note]:
        notes[subject].append(str(note.value))
    for subject, unit in said[LW.unit]:
        if not same_unit(unit_named(unit.value), own_units[subject]):
            notes[subject].append(
                f"it is stated to be both in {unit.value} and in {own_units[subject]}; the last is used"
            )
    named = {s for s, kind in types if kind.value in KIND_CLASSES.values()} | own_units.keys() | said.keys()
    return {
        iri: Attribute(
            local_name(iri),
            kinds.get(key(iri), "link"),
            iri,
            own_units.get(iri) or units.get(key(iri)),
            tuple(sorted(notes[iri])),
            decimal_comma=iri in commas,
            date_order=orders.get(iri),
        )
        for iri in sorted(named)
        if key(iri) in kinds or key(iri) in units
    }


class Columns:
    """Builds the columns of a library's rows."""

    def __init__(self, rows: Mapping[str, int], labels: Mapping[str, str], declared: Mapping[str, Attribute]) -> None:
        self.rows, self.labels, self.declared = rows, labels, declared

    def of_property(self, iri: str, statements: Pairs) -> list[Column]:
        pairs = [(self.rows[subject], value) for subject, value in statements if subject in self.rows]
        if not pairs:
            return []
        attribute = self.declared.get(iri) or Attribute(local_name(iri), "link", iri)
        if sum(isinstance(value, NamedNode) for _, value in pairs) > len(pairs) / 2:
            return self._links(replace(attribute, kind="link"), pairs)
        pairs = [(row, value) for row, value in pairs if isinstance(value, Literal)]
        numbers = [(row, number) for row, value in pairs if (number := number_in(value)) is not None]
        stated = None if attribute.kind == "link" else attribute.kind
        may_be_bounded = len(numbers) < len(pairs) and (stated == "quantity" or (numbers and not stated))
        bounds = [(row, value.value) for row, value in pairs if bound(value.value)] if may_be_bounded else []
        numeric = attribute.numeric or not (stated or names_a_code(attribute.name))
        if numeric and (numbers or len(bounds) == len(pairs)) and len(numbers) + len(bounds) > len(pairs) / 2:
            dated = sum(value.datatype.value in DATE_TYPES for _, value in pairs[:200]) > len(pairs[:200]) / 2
            column = self._numbers(replace(attribute, kind="date" if dated else stated or "quantity"), numbers)
            return [_noting_bounds(self._bounded(column, bounds) if bounds and not dated else column)]
        texts = sorted((row, _text(value)) for row, value in pairs)
        if len({row for row, _ in texts}) < len(texts) and not attribute.numeric:
            return self._flags(attribute, texts)
        return [_noting_bounds(self._typed(attribute, stated, texts))]

    def _numbers(self, attribute: Attribute, numbers: list[tuple[int, float]]) -> Column:
        values = np.full(len(self.rows), np.nan)
        rows = [row for row, _ in numbers]
        values[rows] = [number for _, number in numbers]
        if len(set(rows)) < len(rows):
            several = defaultdict(list)
            for row, number in numbers:
                several[row].append(number)
            values[list(several)] = [median(each) for each in several.values()]
            attribute = replace(attribute, notes=(*attribute.notes, "a case with several values has their median"))
        return Column(attribute, values)

    def _bounded(self, column: Column, bounds: list[tuple[int, str]]) -> Column:
        """Give the rows that have no number their bounds."""
        attribute = column.attribute
        cells = self._cells(attribute, sorted((row, text) for row, text in bounds if np.isnan(column.values[row])))
        try:
            found = read_numbers_apart(cells, Conventions(), column).bounds
        except CellError as error:
            note = f"its bounds are taken as unknown, since {error.problem.rstrip('.')}"
            return replace(column, attribute=replace(attribute, notes=(*attribute.notes, note)))
        return column if found is None else replace(column, bounds=found[cells.rows])

    def _cells(self, attribute: Attribute, texts: Iterable[tuple[int, str]]) -> Cells:
        return Cells.of(attribute.name, pd.Series(self._by_row(texts), dtype=object), [0] * len(self.rows))

    def _by_row(self, texts: Iterable[tuple[int, str]]) -> list[str | None]:
        names: list[str | None] = [None] * len(self.rows)
        for row, text in texts:
            names[row] = text
        return names

    def _typed(self, attribute: Attribute, stated: Kind | None, texts: list[tuple[int, str]]) -> Column:
        """Read untyped literals as a table's cells are read."""
        if stated in ("category", "text"):
            return Column.of_names(attribute, self._by_row(texts))
        try:
            column = read_column(self._cells(attribute, texts), Conventions(), stated, attribute.unit)
        except CellError as error:
            # Stored statements must always make a library, so that a mistake in them can be corrected.
            note = f"it is read as names, since {error.problem.rstrip('.')}"
            return Column.of_names(replace(attribute, kind="category", notes=(note,)), self._by_row(texts))
        return replace(column, attribute=replace(column.attribute, iri=attribute.iri))

    def _links(self, attribute: Attribute, pairs: list[tuple[int, Any]]) -> list[Column]:
        targets = sorted({value.value for _, value in pairs if isinstance(value, NamedNode)})
        wanted = {iri: self.labels.get(iri) or local_name(iri) for iri in targets}
        uses = Counter(map(folded, wanted.values()))
        names = {iri: name if uses[folded(name)] == 1 else f"{name} <{iri}>" for iri, name in wanted.items()}
        texts = sorted({(row, names[value.value]) for row, value in pairs if isinstance(value, NamedNode)})
        if len({row for row, _ in texts}) < len(texts):
            # Links to many different things are the graph's to follow.
            return self._flags(attribute, texts) if len(targets) <= _MOST_FLAGS else []
        column = Column.of_names(attribute, self._by_row(texts))
        iri_of = {name: iri for iri, name in names.items()}
        return [replace(column, iris=tuple(iri_of[label] for label in column.labels))]

    def _flags(self, attribute: Attribute, texts: list[tuple[int, str]]) -> list[Column]:
        """A property with several values a case gives a yes-or-no column for each common value."""
        holders = defaultdict(list)
        for row, text in texts:
            holders[text].append(row)
        common = sorted((text for text in holders if len(holders[text]) > 1), key=lambda t: (-len(holders[t]), t))
        blank = np.full(len(self.rows), np.nan)
        blank[[row for text in common[:_MOST_FLAGS] for row in holders[text]]] = 0
        columns = []
        for text in common[:_MOST_FLAGS]:
            values = blank.copy()
            values[holders[text]] = 1
            flag = Attribute(f"{attribute.name} {text}", "category", with_suffix(attribute.iri, text), flag=True)
            columns.append(Column(flag, values, ("no", "yes")))
        return columns

    def with_levels(self, columns: list[Column], said: Mapping[str, Pairs]) -> list[Column]:
        return [*columns, *self.of_levels(said[TYPE])]

    def of_levels(self, memberships: Pairs) -> Iterator[Column]:
        """Make a column of each quantity for which an author stated Low, Medium or High."""
        stated = defaultdict(list)
        for subject, kind in memberships:
            match kind:
                case (NamedNode(value=function), NamedNode(value=quantity), context) if (
                    function in LEVEL_FUNCTIONS and subject in self.rows
                ):
                    stated[quantity, spell(context)].append(
                        (self.rows[subject], LEVELS[LEVEL_FUNCTIONS.index(function)])
                    )
        for (quantity, context), levels in stated.items():
            name = f"level of {local_name(quantity)} among {context}"
            attribute = Attribute(name, "category", with_suffix(quantity, name), about=quantity)
            yield Column.of_names(attribute, self._by_row(sorted(levels)))


def _noting_bounds(column: Column) -> Column:
    """Say how many values are bounds. The note is not stored, so it stays true as cases change."""
    if column.bounds is None:
        return column
    rows = np.flatnonzero(column.censored)
    what = "1 value is a bound," if len(rows) == 1 else f"{len(rows):,} values are bounds, such as"
    notes = (*column.attribute.notes, f'{what} "{column.bound(int(rows[0]))}"')
    return replace(column, attribute=replace(column.attribute, notes=notes))


def _text(value: Literal) -> str:
    if value.datatype.value == XSD + "boolean":
        return "yes" if value.value in ("true", "1") else "no"
    return value.value


def distinctly_named(columns: Sequence[Column]) -> tuple[Column, ...]:
    uses = Counter(column.attribute.name for column in columns)
    named = (
        column
        if uses[column.attribute.name] == 1
        else replace(column, attribute=replace(column.attribute, name=public_name(column.attribute.iri)))
        for column in columns
    )
    return tuple(sorted(named, key=lambda column: (folded(column.attribute.name), column.attribute.iri)))
