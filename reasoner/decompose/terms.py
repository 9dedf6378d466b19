"""The quantities that the laws around one question speak of, and those laws as Prolog's arithmetic."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from likewise.kb.errors import LikewiseError
from likewise.kb.names import with_suffix
from likewise.kb.table import Attribute, Cell, Column
from likewise.reasoner.carve.equations import Equation
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.decompose.typed import typed_range
from likewise.reasoner.formulas.syntax import Name, Range
from likewise.reasoner.formulas.units import Spelt, Unit, in_unit, spelt
from likewise.reasoner.proof.tree import Conclusion
from likewise.reasoner.question import Lender, Question


@dataclass(frozen=True, eq=False)
class Quantity:
    """A term of a law: a `column` of the cases, which may be empty, or one that a `lender` gives.

    A rate is the first of its `ratio` over the second.
    """

    attribute: Attribute
    column: Column | None = None
    lender: Lender | None = None
    ratio: tuple[Column, Column] | None = None


@dataclass(frozen=True)
class _TypedRange:
    term: Range

    @property
    def attribute(self) -> Attribute:
        return self.conclusion({}, 0.9).attribute

    def conclusion(self, cells: Mapping[str, Cell], level: float) -> Conclusion:
        return typed_range(self.term.values, level)


class Law(NamedTuple):
    """The first of some quantities is the `arithmetic`, in which `tN` stands for the Nth."""

    quantities: tuple[Quantity, ...]
    arithmetic: str
    stated: bool


class Terms:
    """Finds what each name in a law stands for. One name gives one `Quantity`."""

    def __init__(self, cases: CaseBase, question: Question) -> None:
        self._library, self._lawbook, self._lenders = cases.library, cases.carver.lawbook, question.lenders
        self._found: dict[object, Quantity] = {}

    def named(self, name: str) -> Quantity | None:
        """Return None for a name that nothing gives a value."""
        if (same := self._lawbook.same(name)) not in self._found:
            if column := self._lawbook.column(name):
                # It is entered first without its formula's unit, since that formula may lead back to it.
                self._found[same] = Quantity(own := column.attribute, column)
                if not (own.unit or column.known.any()) and (unit := self._unit_by_formula(name)):
                    self._found[same] = Quantity(replace(own, unit=unit), column)
            elif lender := self._lenders.get(same):
                self._found[same] = Quantity(lender.attribute, lender=lender)
        return self._found.get(same)

    def _unit_by_formula(self, name: str) -> str | None:
        for equation in self._lawbook.stated(name):
            if self._lawbook.same(equation.quantity) == self._lawbook.same(name) and (terms := self._terms(equation)):
                return str(self._spelt(equation, terms).unit) or None
        return None

    def _terms(self, equation: Equation) -> list[Quantity] | None:
        found = [self._of(equation, term) for term in equation.terms]
        return None if None in found else [each for each in found if each]

    def _of(self, equation: Equation, term: Range | Name) -> Quantity | None:
        if isinstance(term, Name):
            return self.named(term.name)
        typed = _TypedRange(term)
        return self._found.setdefault((equation, term), Quantity(typed.attribute, lender=typed))

    def _spelt(self, equation: Equation, quantities: list[Quantity]) -> Spelt:
        """What the cases bear out holds of their numbers as they are, so only a stated law has its units converted."""
        units = (each.attribute.unit if equation.stated else None for each in quantities)
        spellings = (Spelt.of_term(f"t{at}", unit) for at, unit in enumerate(units, 1))
        try:
            return spelt(equation.tree, dict(zip(equation.terms, spellings, strict=True)))
        except LikewiseError as error:
            raise equation.mistake(error) from None

    def law(self, equation: Equation) -> Law | None:
        """Return an equation in the unit of its left side; None if some term cannot be had."""
        if (left := self.named(equation.quantity)) is None or (terms := self._terms(equation)) is None:
            return None
        right, (unit, factor) = self._spelt(equation, terms), Unit.of(left.attribute.unit if equation.stated else None)
        # A term without a unit may have any, so it leaves the formula's open.
        is_open = not all(each.attribute.unit for each in terms)
        converted = right if unit == Unit() else in_unit(right, unit)
        if converted is None and not is_open:
            raise LikewiseError(
                f"The lw:formula of {equation.quantity} comes out in {right.unit}, which does not convert to {unit}."
            )
        # Whatever else is open, a sum of money or a multiplier tells how large the numbers are.
        is_sized = right.unit.exponent or right.unit.is_money
        right = converted or right.times(10.0 ** (right.unit.exponent - unit.exponent) if is_sized else 1)
        # A formula of plain numbers is in the unit of its left side already, though that be a percentage.
        scale = 1 / factor if any(each.attribute.unit for each in terms) else 1.0
        return Law((left, *terms), right.times(scale).text, equation.stated)

    def rates(self, quantity: Quantity) -> Iterator[Law]:
        """Yield the law that a quantity is a rate times an extent, for each extent that is stated."""
        own = quantity.attribute
        for name in self._library.stated_of(own, self._library.authored.laws.extents):
            if quantity.column is None or (extent := self.named(name)) is None or extent.column is None:
                raise LikewiseError(
                    f"{own.name} is stated to be so much per {name}, which is no quantity of the cases."
                )
            words, per = f"{own.name} per {extent.attribute.name}", extent.attribute.unit
            unit = f"{own.unit}/{per}" if own.unit and per else None
            rate = Attribute(words, "quantity", with_suffix(own.iri, f"per {extent.attribute.name}"), unit)
            found = self._found.setdefault(rate.iri, Quantity(rate, ratio=(quantity.column, extent.column)))
            yield Law((quantity, found, extent), "t1 * t2", stated=True)
