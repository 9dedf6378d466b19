"""Contexts: the collections of cases within which a level or a qprop holds."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.kb.authored import key
from likewise.kb.library import Library
from likewise.kb.names import digest, escaped, folded, local_name
from likewise.kb.table import Attribute, Column, Ints, Table
from likewise.ontologies.vocabulary import LEARNED, LW, TYPE
from likewise.reasoner.prolog.terms import Term

FEWEST_IN_CONTEXT = 8
# A slip of the hand is looked for among so many values of each category.
_NAMES_TRIED = 500


class Context(NamedTuple):
    """A collection of cases: all of them, a class, or those that have one value of a category.

    Parameters
    ----------
    label, noun : str
        What it is called in the graph, and what its cases are called in a sentence.
    category, value : str, optional
        The IRI of the category that defines it, and the value.
    """

    iri: str
    label: str
    noun: str
    rows: Ints
    category: str | None = None
    value: str | None = None

    @property
    def learned(self) -> bool:
        """Whether the graph does not yet say who belongs to it."""
        return self.iri == LW.AllCases or self.category is not None


class Contexts:
    """All the contexts of a library. Those of categories are named in `namespace`."""

    def __init__(self, library: Library, namespace: str = LEARNED) -> None:
        self.library, self.namespace = library, namespace
        self.everything = Context(LW.AllCases, library.noun, library.noun, np.arange(library.table.size))
        self._named: dict[str, Context | None] = {LW.AllCases: self.everything}
        self._nearest: dict[str, str | None] = {}

    @cached_property
    def classes(self) -> dict[str, Context]:
        label = self.library.label
        return {
            iri: Context(iri, label(iri), _plural(label(iri)), np.array(rows, np.intp))
            for iri, rows in self.library.classes.items()
        }

    @cached_property
    def categories(self) -> list[Column]:
        named = (column for column in self.library.table if column.attribute.kind in ("category", "link"))
        return [column for column in named if not column.attribute.iri.startswith(TYPE)]

    def of_category(self, column: Column) -> list[Context]:
        """Return a context for each value that enough cases have."""
        return [self._of_value(column, code) for code in _common_codes(column) if _marks_a_kind(column, code)]

    def _iri(self, attribute: Attribute, value: str) -> str:
        return (
            f"{self.namespace}{escaped(local_name(attribute.iri))}-{escaped(value)}-{digest(attribute.iri, value)[:6]}"
        )

    def _of_value(self, column: Column, code: int) -> Context:
        attribute, value = column.attribute, column.labels[code]
        if attribute.iri == TYPE and column.iris[code] in self.classes:
            return self.classes[column.iris[code]]
        label = attribute.label if attribute.flag else f"{attribute.label} {value}"
        noun = f"{self.library.noun.removeprefix('all ')} with {label}"
        return Context(
            self._iri(attribute, value), label, noun, np.flatnonzero(column.values == code), attribute.iri, value
        )

    def named(self, name: str) -> Context | None:
        """Return the context that an IRI or a person's name for it means."""
        if name not in self._named:
            self._named[name] = next(self._meanings(name), None)
        return self._named[name]

    def _meanings(self, name: str) -> Iterator[Context]:
        if name in self.classes:
            yield self.classes[name]
        spellings = {folded(name), key(name)}
        yield from (each for each in self.classes.values() if spellings & {key(each.iri), folded(each.label)})
        for column in self.categories:
            attribute = column.attribute
            for code, value in enumerate(column.labels):
                # Another library, or a folder that a file was exported from, names it in another namespace.
                own = {key(self._iri(attribute, value))} if name.startswith(LEARNED) else set()
                own |= {folded(value), folded(f"{attribute.label} {value}"), *map(key, column.iris[code : code + 1])}
                if spellings & own and _marks_a_kind(column, code):
                    yield self._of_value(column, code)
        if spellings & {"all", "all cases", folded(self.library.noun)}:
            yield self.everything

    def meant_by(self, name: str) -> Context | None:
        """Return the context that an author named, if the library has it.

        A table of one kind of case does not say what kind. So there, a name like no other is taken for all its cases.
        """
        if (named := self.named(name)) or self.classes or self.nearest(name):
            return named
        return self.everything

    def nearest(self, name: str) -> str | None:
        """Return the class or value that a name may be a slip for."""
        if name not in self._nearest:
            values = (value for column in self.categories for value in column.labels[:_NAMES_TRIED])
            spellings = {folded(each): each for each in (*map(local_name, self.classes), *values)}
            self._nearest[name] = next(map(spellings.get, get_close_matches(key(name), spellings, 1, 0.8)), None)
        return self._nearest[name]

    def doubt_about(self, name: str, quantity: Attribute) -> Term | None:
        """Return a caution if an author's name for a context is taken for all cases, or looks like a slip."""
        if self.named(name):
            return None
        if near := self.nearest(name):
            return Term("misspelt_context", quantity, local_name(name), near)
        return Term("context_taken_for_all", quantity, local_name(name)) if self.meant_by(name) else None

    def comparing(self, quantity: Attribute) -> Column | None:
        """Return the category within which a quantity is stated to be compared."""
        name = self.library.authored.compared_within.get(key(quantity.iri))
        named = (column for column in self.library.table if name and key(column.attribute.iri) == name)
        return next((column for column in named if not column.attribute.numeric), None)

    def by_value(self, category: Attribute) -> dict[str, Context]:
        """Return the context of each value of a category that enough cases have."""
        column = self.library.table[category.iri]
        return {column.labels[code]: self._of_value(column, code) for code in _common_codes(column)}

    def with_value(self, category: Attribute, value: str) -> Context | None:
        column, wanted = self.library.table[category.iri], folded(value)
        code = next((at for at, label in enumerate(column.labels) if folded(label) == wanted), None)
        return None if code is None else self._of_value(column, code)

    def holds(self, context: Context, target: int | Table) -> bool:
        """Whether a case of the library, or a new one with these values, is in a context."""
        if context.iri == LW.AllCases:
            return True
        if not isinstance(target, Table):
            return target in context.rows[np.searchsorted(context.rows, target) :][:1]
        for column in target:
            if (cell := column.cell(0)) is None:
                continue
            if column.attribute.iri == context.category and folded(str(cell)) == folded(context.value or ""):
                return True
            if column.attribute.predicate == TYPE and not context.category and cell != "no":
                # Its class may be narrower than the context.
                own = self.with_value(column.attribute, str(cell))
                if own and np.isin(own.rows, context.rows).all():
                    return True
        # A new case joins the classes that all the others belong to.
        return not context.category and len(context.rows) == self.library.described


def _marks_a_kind(column: Column, code: int) -> bool:
    return not (column.attribute.flag and column.labels[code] == "no")


def _common_codes(column: Column) -> list[int]:
    counts = np.bincount(column.values[column.known].astype(int), minlength=len(column.labels))
    return [int(code) for code in np.flatnonzero(counts >= FEWEST_IN_CONTEXT)]


def _plural(label: str) -> str:
    """Return what to call the members of a class. Cyc's collections are often named in the plural already."""
    return label if label.endswith("s") and not label.endswith(("ss", "us", "is")) else f"{label} cases"
