"""The cases in a store, as columns and structure."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from likewise.kb.authored import Authored
from likewise.kb.cautions import noted, noted_of_a_file
from likewise.kb.entailment.axioms import classes_in
from likewise.kb.errors import LikewiseError
from likewise.kb.graph import Graph
from likewise.kb.names import Synonyms, data_iri, folded, local_name, meanings, public_name, resolve
from likewise.kb.published.view import Origins
from likewise.kb.structure import Structure
from likewise.kb.table import Attribute, Cell, Column, Ints, Mask, Table
from likewise.kb.terms import Quad


@dataclass(frozen=True, eq=False)
class Library:
    """A row for each case and each part of one.

    Parameters
    ----------
    described : int
        How many rows are cases or parts. Those after them are things that are only linked to.
    classes : mapping
        For each class, the rows that are stated or entailed to belong to it.
    sorts : mapping
        The same by direct classes and stated subclasses alone, which say what quantities a thing may have.
    declared : mapping
        The kind and unit that an ontology states for an attribute, by its folded name.
    repeats : mapping
        For a quantity's IRI, those of the columns and classes that the ontology makes repeat it, or concludes from it.
        They are hidden with it.
    schema : tuple of Quad
        The axioms, for what they entail of a new case.
    noun : str
        What explanations call the cases.
    measured_until : float, optional
        The date of the latest dated measurement, whatever date the library was gathered as of.
    """

    iris: tuple[str, ...] = ()
    described: int = 0
    table: Table = field(default_factory=lambda: Table(0))
    labels: Mapping[str, str] = field(default_factory=dict)
    prefixes: Mapping[str, str] = field(default_factory=dict)
    classes: Mapping[str, list[int]] = field(default_factory=dict)
    sorts: Mapping[str, list[int]] = field(default_factory=dict)
    declared: Mapping[str, tuple[str | None, str | None]] = field(default_factory=dict)
    authored: Authored = field(default_factory=Authored)
    structure: Structure = field(default_factory=Structure)
    graph: Graph = field(default_factory=Graph)
    repeats: Mapping[str, frozenset[str]] = field(default_factory=dict)
    synonyms: Synonyms = field(default_factory=Synonyms)
    schema: tuple[Quad, ...] = ()
    noun: str = "all cases"
    notes: tuple[str, ...] = ()
    measured_until: float | None = None
    origins: Origins = field(default_factory=Origins)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(public_name, self.iris))

    @cached_property
    def rows(self) -> dict[str, int]:
        rows = {name: row for row, name in enumerate(self.names)}
        twins = ((public_name(other), public_name(own)) for other, own in self.synonyms.aliases.items())
        return rows | {other: rows[own] for other, own in twins if own in rows}

    @cached_property
    def is_part(self) -> Mask:
        return np.isin(np.arange(self.table.size), list(self.structure.holders))

    @cached_property
    def all_classes(self) -> frozenset[str]:
        """The classes that have members, and those that only the axioms speak of."""
        return frozenset([*self.classes, *classes_in(self.schema)])

    @property
    def next_number(self) -> int:
        """What to call the next case that comes without an id."""
        return max((int(name) for name in self.names if name.isdecimal()), default=0) + 1

    def label(self, iri: str) -> str:
        return self.labels.get(iri) or local_name(iri)

    def label_of_case(self, case: str) -> str:
        """Return what to call the case that has an id, though it may have been removed."""
        return self.label(self.iris[self.rows[case]]) if case in self.rows else case

    def attribute_named(self, name: str) -> Attribute:
        """Return the attribute that has just this name, or a plain quantity if there is none."""
        found = (column.attribute for column in self.table if column.attribute.name == name)
        return next(found, Attribute(name, "quantity", data_iri(name)))

    def spellings(self, iri: str) -> list[str]:
        """Return an IRI, and the others that stand for the same."""
        return [iri, *(other for other, own in self.synonyms.aliases.items() if own == iri)]

    def find(
        self, what: str, name: object, iris: Sequence[str], likely: Callable[[], Iterable[int]] | None = None
    ) -> int:
        """Return the position in `iris` of the one that a user names, by any of its names."""
        return resolve(what, name, iris, self.labels, self.prefixes, likely, self.synonyms)

    def row(self, case: object, likely: Callable[[], Ints] | None = None) -> int:
        """Return the row of the case that a user names. Where several share the name, one of the `likely` rows."""
        if str(case) in self.rows:
            return self.rows[str(case)]
        try:
            return self.find("case", case, self.iris, likely)
        except LikewiseError:
            for column in self.table:
                if folded(str(case)) in map(folded, column.labels) and len(column.labels) > self.table.size / 2:
                    name = column.attribute.name
                    raise LikewiseError(
                        f'There is no case "{case}". To name cases by {name}, give --id "{name}".'
                    ) from None
            if str(case).isdecimal() and set(self.names) == {str(n) for n in range(1, len(self.names) + 1)}:
                raise LikewiseError(f'There is no case "{case}". Cases are numbered 1 to {len(self.names)}.') from None
            raise

    def column(self, name: object, what: str = "attribute") -> Column:
        """Return the column of the attribute that a user names."""
        if not self.iris:
            raise LikewiseError("The knowledge base has no cases. Load some first.")
        named = [column for column in self.table if column.attribute.name == name]
        if named:
            return named[0]
        return self.table.columns[resolve(what, name, *self._column_names, self.prefixes, None, self.synonyms)]

    @cached_property
    def _column_names(self) -> tuple[list[str], dict[str, str]]:
        """The columns' IRIs in order, and the name of each."""
        attributes = [column.attribute for column in self.table]
        return [each.iri for each in attributes], {each.iri: each.name for each in attributes}

    def columns_named(self, name: object) -> list[Column]:
        """Return every column that a user's name may mean."""
        found = meanings(name, *self._column_names, self.prefixes, self.synonyms)
        return [self.table.columns[at] for at in found]

    def stated_of(self, quantity: Attribute, stated: Mapping[str, list[str]]) -> list[str]:
        """Return what one kind of law says of a quantity, under any name that means it."""
        own = (
            name for name in stated if any(each.attribute.iri == quantity.iri for each in self.columns_named(name)[:1])
        )
        return [value for name in own for value in stated[name]]

    def rows_named(self, case: object) -> list[int]:
        """Return every row that a user's name may mean."""
        if str(case) in self.rows:
            return [self.rows[str(case)]]
        return meanings(case, self.iris, self.labels, self.prefixes, self.synonyms)

    def quantity(self, name: object) -> Column:
        column = self.column(name, "quantity")
        if not column.attribute.numeric:
            numeric = [c.attribute.name for c in self.table if c.attribute.numeric][:12]
            choices = f"Choose from {', '.join(numeric)}." if numeric else "The cases have no quantity."
            sample = f' (it holds values such as "{column.labels[0][:40]}")' if column.labels else ""
            raise LikewiseError(
                f'"{column.attribute.name}" is not numeric{sample}, so it cannot be estimated. {choices}'
            )
        return column

    def cells(self, row: int) -> dict[str, Cell]:
        """Return a row's values, by the names of their attributes."""
        return {column.attribute.name: column.cell(row) for column in self.table}

    def notes_on(self, columns: Iterable[Column]) -> list[str]:
        """Return what the user should know of how the library, and these columns, were read."""
        used = [column.attribute for column in columns]
        of_files = (noted_of_a_file(note, (each.name for each in used)) for note in self.notes)
        return list(
            dict.fromkeys([*of_files, *(noted(f"{each.name}: {note}.") for each in used for note in each.notes)])
        )

    def hiding(self, quantity: Column, rows: Ints) -> Self:
        """Return the library as it would be if some values had never been known."""
        repeats = self.repeats.get(quantity.attribute.iri, frozenset())
        columns = tuple(c.without(rows) if c is quantity or c.attribute.iri in repeats else c for c in self.table)
        classes = {kind: np.setdiff1d(self.classes[kind], rows).tolist() for kind in self.classes.keys() & repeats}
        hidden = replace(self, table=Table(self.table.size, columns), classes={**self.classes, **classes})
        vars(hidden).update(names=self.names, rows=self.rows)
        return hidden
