"""Putting questions to a user's Prolog rules. docs/rules.md describes them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any, NamedTuple, Self

from likewise.kb.errors import LikewiseError
from likewise.kb.names import folded
from likewise.kb.read.files import File
from likewise.kb.read.sources import naming
from likewise.kb.table import Attribute, Cell
from likewise.reasoner.prolog.bridge import PROLOG, OverdueError
from likewise.reasoner.prolog.terms import Term

DEADLINE = 10.0

Values = Mapping[str, Cell]


def case_term(name: str, values: Values) -> Term:
    pairs = [
        Term("-", folded(key), folded(cell) if isinstance(cell, str) else cell)
        for key, cell in values.items()
        if cell is not None
    ]
    return Term("case", folded(name), pairs)


@dataclass(frozen=True, slots=True)
class Rules:
    """A file of rules. It is sent with each request, so no knowledge base can see another's."""

    file: str
    text: str

    @classmethod
    def at(cls, path: Path) -> Self:
        with naming(path):
            rules = cls(str(path), File.at(path).text(None))
        rules.ask(Term("check"), "", [])
        return rules

    def ask(self, request: Term, quantity: str, attributes: Sequence[str]) -> Any:
        try:
            reply = PROLOG.ask(
                Term("rules", self.text, folded(quantity), list(map(folded, attributes)), request), DEADLINE
            )
        except OverdueError:
            raise LikewiseError(f"{self.file}: the rules ran for more than {DEADLINE:g} s, and were stopped.") from None
        if isinstance(reply, dict):
            where = f", line {reply['line']}" if reply["line"] else ""
            raise LikewiseError(f"{self.file}{where}: {reply['message']}")
        return reply


class Stated(NamedTuple):
    """An amount that a rule states, with the rule's name."""

    amount: float
    rule: str


@dataclass(frozen=True, slots=True)
class Ruling:
    """The rules, as they bear on one quantity of one target."""

    rules: Rules
    quantity: Attribute
    attributes: tuple[Attribute, ...]
    target: Values

    def _ask(self, kind: str, *arguments: Any) -> Any:
        request = Term(kind, case_term("target", self.target), *arguments)
        return self.rules.ask(request, self.quantity.name, [attribute.name for attribute in self.attributes])

    def exclusions(self, cases: Mapping[str, Values]) -> list[str | None]:
        """Return, for each named case, the name of the first rule that excludes it."""
        found = self._ask("exclude", [case_term(*case) for case in cases.items()])
        return [names[0] if names else None for names in found]

    def worths(self, cases: Sequence[Values]) -> Iterator[tuple[Attribute, list[Stated | None]]]:
        """Yield each attribute that rules adjust for, with what each case's value of it is worth, if it is known."""
        by_name = {folded(attribute.name): attribute for attribute in self.attributes}
        for name, worths in self._ask("adjust", [case_term("", values) for values in cases]):
            yield by_name[name], [Stated(float(each[0]), each[1]) if each else None for each in worths]

    def bounds(self) -> tuple[Stated, Stated]:
        """Return the greatest lower bound and the least upper one."""
        floors, ceilings = ([Stated(float(limit), rule) for limit, rule in each] for each in self._ask("bound"))
        floor, ceiling = max(floors, default=Stated(-inf, "")), min(ceilings, default=Stated(inf, ""))
        if floor.amount > ceiling.amount:
            raise LikewiseError(
                f'{self.rules.file}: the rules "{floor.rule}" and "{ceiling.rule}" leave no possible value.'
            )
        return floor, ceiling

    def formula(self) -> tuple[str, str, list[str]] | None:
        """Return the first rule that derives the quantity: its name, its formula, and the names of its parts."""
        found = self._ask("formula")
        return (found[0], found[1], found[2]) if found else None

    def evaluated(self, rows: Sequence[Sequence[float]]) -> list[float]:
        """Return the formula's value for each row of values of its parts."""
        return list(map(float, self._ask("derive", rows)))
