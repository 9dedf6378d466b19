"""Putting questions to a user's rules, about one quantity of one library."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

import numpy as np

from likewise.kb.library import Library
from likewise.kb.table import Attribute, Cell, Column
from likewise.reasoner.prolog.rules import Rules, atom
from likewise.reasoner.prolog.terms import Term

# The most cases that go to the rules in one request.
GREATEST_BATCH = 2_000

Values = Mapping[str, Cell]


class Stated(NamedTuple):
    """An amount that a rule states, with the rule's name."""

    amount: float
    rule: str


@dataclass(frozen=True, eq=False)
class Ruling:
    """The rules, as they bear on one quantity of one target."""

    rules: Rules
    quantity: Attribute
    library: Library
    target: Values = field(default_factory=dict)

    @cached_property
    def _read(self) -> list[Column]:
        """The columns that the rules may read. No others are sent."""
        return [column for column in self.library.table if self.rules.may_read(column.attribute.name)]

    def has(self, *kinds: str) -> bool:
        """Whether a rule of one of these kinds may bear on it. An `exclude` that ignores the target is a `delete`."""
        elsewhere = self.rules.lines_for_others(self.quantity.name, "about")
        return any(each.subject in kinds and each.line not in elsewhere for each in self.rules.mentioned("rule"))

    def _case(self, name: str, values: Values) -> Term:
        cells = ((column.attribute.name, values.get(column.attribute.name)) for column in self._read)
        pairs = [Term("-", atom(key), atom(v) if isinstance(v, str) else v) for key, v in cells if v is not None]
        return Term("case", atom(name), pairs)

    def _row(self, row: int) -> Term:
        return self._case(self.library.names[row], {each.attribute.name: each.cell(row) for each in self._read})

    def _ask(self, kind: str, *arguments: Any) -> Any:
        names = [column.attribute.name for column in self.library.table]
        return self.rules.ask(Term(kind, *arguments), self.quantity.name, names)

    @cached_property
    def _target(self) -> Term:
        return self._case("target", self.target)

    def _excluding(self, rows: Sequence[int], kind: str, *target: Term) -> dict[int, str]:
        """Cases that the rules cannot tell apart are judged once."""
        keys = [np.nan_to_num(column.values[list(rows)], nan=inf) for column in self._read]
        keys.append(np.array(rows, float) * bool(self.rules.mentioned("case_name")))
        _, firsts, alike = np.unique(np.column_stack(keys), axis=0, return_index=True, return_inverse=True)
        names = []
        for start in range(0, len(firsts), GREATEST_BATCH):
            names += self._ask(kind, *target, [self._row(rows[at]) for at in firsts[start : start + GREATEST_BATCH]])
        return {row: names[at] for row, at in zip(rows, alike.ravel().tolist(), strict=True) if names[at] is not None}

    def exclusions(self, rows: Sequence[int]) -> dict[int, str]:
        """Return the rows that may not be analogs of the target, each with the first rule that says so."""
        return self._excluding(rows, "exclude", self._target)

    def deletions(self, rows: Sequence[int]) -> dict[int, str]:
        """Return the rows that a rule excludes whatever the target is, each with the first such rule."""
        return self._excluding(rows, "delete") if self.has("delete") else {}

    def worths(self, rows: Sequence[int]) -> Iterator[tuple[Attribute, list[Stated | None]]]:
        """Yield each attribute that rules adjust for, with what it is worth in the target and in each row, if known."""
        by_name = {atom(column.attribute.name): column.attribute for column in self._read}
        cases = [self._target, *map(self._row, rows)]
        for name, worths in self._ask("adjust", cases) if self.has("adjust") else ():
            yield by_name[name], [Stated(float(each[0]), each[1]) if each else None for each in worths]

    def bounds(self) -> tuple[Stated, Stated]:
        """Return the greatest lower bound and the least upper one."""
        found: Any = self._ask("bound", self._target) if self.has("at_least", "at_most") else ([], [])
        floors, ceilings = ([Stated(float(limit), rule) for limit, rule in each] for each in found)
        floor, ceiling = max(floors, default=Stated(-inf, "")), min(ceilings, default=Stated(inf, ""))
        if floor.amount > ceiling.amount:
            raise self.rules.error(0, f'the rules "{floor.rule}" and "{ceiling.rule}" leave no possible value.')
        return floor, ceiling

    def formula(self) -> tuple[str, str, list[str]] | None:
        """Return the first rule that derives the quantity: its name, its formula, and the names of its parts."""
        found = self._ask("formula") if self.has("derive") else None
        return (found[0], found[1], found[2]) if found else None

    def evaluated(self, rows: Sequence[Sequence[float]]) -> list[float]:
        """Return the formula's value for each row of values of its parts."""
        return list(map(float, self._ask("derive", rows)))

    def cautions(self) -> Iterator[Term]:
        """Yield a caution for each rule on this quantity that needs something which is unknown of the target."""
        known = {*map(atom, self.target), atom(self.quantity.name)}
        by_name = {atom(column.attribute.name): column.attribute for column in self._read}
        for line, _, name, rule in self.rules.mentioned("needs"):
            if name in by_name and name not in known and line not in self.rules.lines_for_others(self.quantity.name):
                yield Term("rule_needs", rule, by_name[name])
