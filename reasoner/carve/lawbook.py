"""The laws of one library: those that are stated, and those that CARVE finds when a quantity first needs them."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.names import folded
from likewise.kb.table import Attribute, Column, Table
from likewise.reasoner.carve.equations import FEWEST_FOR_AN_EQUATION, HOLDS, Equation, Evidence, Found, find_equations
from likewise.reasoner.carve.rollups import FEWEST_FOR_A_ROLLUP, Rollup, find_rollups, stated_rollup
from likewise.reasoner.formulas.syntax import Name

# A carving looks for the laws of so many quantities.
_MOST_CARVED = 100


class Learned(NamedTuple):
    """A law that the cases bear out."""

    quantity: Attribute
    law: Equation | Rollup
    evidence: Evidence

    def __str__(self) -> str:
        if isinstance(law := self.law, Equation):
            return law.formula
        return f"the sum over {law.over}" + (f", each times its {law.count.attribute.name}" if law.count else "")


class Lawbook:
    """A library's laws. Only the columns of `table` have a say in what is found."""

    def __init__(self, library: Library, table: Table) -> None:
        self._library, self._table = library, table
        self._columns = {column.attribute.iri: column for column in table}
        self.found, self.rollups = cache(self._find_equations), cache(self._find_rollups)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lawbook, (self._library, self._table)

    def column(self, name: str) -> Column | None:
        """Return the quantity that a law names, if the cases have it."""
        own = [each for each in self._library.table if each.attribute.name == name] or self._library.columns_named(name)
        return next((each for each in own if each.attribute.numeric), None)

    def same(self, name: str) -> str:
        """Return the one spelling of a quantity's names."""
        return column.attribute.iri if (column := self.column(name)) else folded(name)

    @cached_property
    def _stated(self) -> list[tuple[Equation, LikewiseError | None]]:
        laws, stated = self._library.authored.laws, list[tuple[Equation, LikewiseError | None]]()
        for name, text in ((name, text) for name, texts in laws.formulas.items() for text in texts):
            equation, mistake = Equation(name, text), None
            try:
                if about := next((t for t in equation.terms if isinstance(t, Name) and (t.case or t.values)), None):
                    raise LikewiseError(
                        f"A law holds within each case, so it cannot name {about}. Use `solve` for that."
                    )
            except LikewiseError as error:
                mistake = equation.mistake(error)
            stated.append((equation, mistake))
        return stated

    @property
    def mistakes(self) -> list[LikewiseError]:
        return [mistake for _, mistake in self._stated if mistake]

    def stated(self, name: str) -> Iterator[Equation]:
        """Yield the stated equations that a quantity takes part in. A mistake in one stops only its own quantity."""
        own = self.same(name) if self._stated else ""
        for equation, mistake in self._stated:
            is_left = self.same(equation.quantity) == own
            if mistake and is_left:
                raise mistake
            if is_left or (
                not mistake and any(isinstance(t, Name) and self.same(t.name) == own for t in equation.terms)
            ):
                yield equation

    def _find_equations(self, iri: str) -> list[Found]:
        return find_equations(self._columns[iri], self._table) if iri in self._columns else []

    def _find_rollups(self, iri: str) -> list[Rollup]:
        if (column := self._columns.get(iri)) is None:
            return []
        stated = stated_rollup(self._library, column)
        return [stated] if stated else find_rollups(self._library, column, self._table)

    def speaks_of(self, quantity: Attribute) -> bool:
        return self.states(quantity) or bool(self.rollups(quantity.iri) or self.found(quantity.iri))

    def states(self, quantity: Attribute) -> bool:
        """Whether an author has stated a law that the quantity takes part in."""
        laws = self._library.authored.laws
        of_links = any(self._library.stated_of(quantity, each) for each in (laws.extents, laws.parts, laws.wholes))
        return of_links or any(self.stated(quantity.name))

    def learned(self) -> list[Learned]:
        """Return each law that holds of the known cases."""
        laws: dict[object, Learned] = {}
        for column in [each for each in self._table if each.attribute.numeric][:_MOST_CARVED]:
            laws |= {name: law for name, law in self.learned_of(column).items() if name not in laws}
        return list(laws.values())

    def learned_of(self, column: Column) -> dict[object, Learned]:
        """Return the laws that one quantity takes part in, each under what tells it from the others."""
        laws: dict[object, Learned] = {}
        for equation, left, results in self.found(column.attribute.iri):
            if (evidence := Evidence.of(left.values, results)).reaches(HOLDS, FEWEST_FOR_AN_EQUATION):
                laws.setdefault((equation.quantity, equation.terms), Learned(left.attribute, equation, evidence))
        for rollup in find_rollups(self._library, column, self._table):
            if (evidence := rollup.evidence(column.values)).reaches(HOLDS, FEWEST_FOR_A_ROLLUP):
                laws[column.attribute, rollup] = Learned(column.attribute, rollup, evidence)
        return laws
