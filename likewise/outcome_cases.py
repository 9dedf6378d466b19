"""Finding the known case, if there is one, that the outcome of a new case's estimate belongs to."""

from math import isclose

import numpy as np

from likewise.kb.display import in_a_list, shown
from likewise.kb.entailment.new_cases import NewCase
from likewise.kb.errors import LikewiseError
from likewise.kb.graph import BACKWARD
from likewise.kb.library import Library
from likewise.kb.names import folded
from likewise.kb.refresh.likeness import is_plainly_another, leeway
from likewise.kb.table import Cell, Column, Mask
from likewise.ontologies.vocabulary import TYPE

# A case is recognised by its value and so many further facts, unless more cases than these have them all.
_FEWEST_FACTS, _MOST_ALIKE = 2, 3


class Description:
    """What a user said of a new case, held against the cases of a library."""

    def __init__(self, library: Library, case: NewCase) -> None:
        self._library, self._case = library, case
        self._given = [each for each in case.values if each.cell(0) is not None and each.attribute.kind != "link"]

    def row_named(self, name: str) -> int | None:
        """Return the known case that an id or a label means. Of several, that is the one of the described classes."""
        rows = self._library.rows_named(name)
        rows = [row for row in rows if not self._lacking_classes(row)] or rows
        if rows[1:]:
            ids = in_a_list([self._library.names[row] for row in rows])
            raise LikewiseError(f'Several cases are called "{name}": {ids}. Give the id of one, or a new name.')
        return rows[0] if rows else None

    def objections(self, row: int) -> list[str]:
        """Return a question if a known case is plainly not the one that was described."""
        library = self._library
        if lacking := self._lacking_classes(row):
            reason = f"it is no {library.label(lacking[0])}"
        else:
            both = [each for each in self._given if self._known(each).known[row]]
            apart = [each for each in both if not self._agreeing(each)[row]]
            if not is_plainly_another(len(apart), len(both)):
                return []
            reason = "it has " + ", ".join(
                f"{each.attribute.name} {shown(each.attribute, self._known(each).cell(row))} for your "
                f"{shown(each.attribute, each.cell(0))}"
                for each in apart
            )
        return [
            f"The known case {called(library, row)} looks like another than the one that was estimated: {reason}. "
            "If it is another, choose a new name."
        ]

    def doubles(self, quantity: Column, true: Cell) -> list[str]:
        """Return a question if a known case has just the true value, and about all else that was described."""
        # For each fact, the cases that agree with it, and those that do not contradict it.
        facts = [(agreeing := self._agreeing(each), agreeing | ~self._known(each).known) for each in self._given]
        facts += [(linked := self._linked(*each), linked) for each in self._case.links if each[0] != TYPE]
        facts += [(members := self._members(each), members) for each in self._case.classes]
        is_telling = np.sum([agreeing for agreeing, _ in facts], axis=0) >= _FEWEST_FACTS
        alike = np.flatnonzero(quantity.known & is_telling & np.all([fitting for _, fitting in facts], axis=0))
        rows = [row for row in alike.tolist() if is_same(quantity.cell(row), true)]
        if not 0 < len(rows) <= _MOST_ALIKE:
            return []
        cases = " and ".join(called(self._library, row) for row in rows)
        return [
            f"This looks just like the known {'cases' if rows[1:] else 'case'} {cases}, and would count twice. "
            "If it is the same, give that id as the name of the case."
        ]

    def _known(self, given: Column) -> Column:
        return self._library.table[given.attribute.iri]

    def _agreeing(self, given: Column) -> Mask:
        """Mark the cases whose value is about the given one."""
        known, cell = self._known(given), given.cell(0)
        if isinstance(cell, float):
            return np.abs(known.values - cell) <= leeway(known)
        names = known.attribute.order or known.labels
        return np.isin(known.values, [at for at, name in enumerate(names) if folded(name) == folded(str(cell))])

    def _linked(self, relation: str, thing: str) -> Mask:
        links = self._library.graph.links(relation.removeprefix(BACKWARD))
        pairs = (pair[::-1] for pair in links) if relation.startswith(BACKWARD) else links
        cases = {case for case, end in pairs if end == thing}
        return np.array([iri in cases for iri in self._library.iris], bool)

    def _members(self, kind: str) -> Mask:
        return np.isin(np.arange(self._library.table.size), self._library.classes.get(kind, []))

    def _lacking_classes(self, row: int) -> list[str]:
        return [each for each in self._case.classes if not self._members(each)[row]]


def is_same(one: Cell, other: Cell) -> bool:
    """Whether two values are the same, but for what converting a unit leaves."""
    return isclose(one, other, rel_tol=1e-12) if isinstance(one, float) and isinstance(other, float) else one == other


def called(library: Library, row: int) -> str:
    """Name a case by its id, and by its label too if that says more."""
    name, label = library.names[row], library.label(library.iris[row])
    return f'"{name}"' if label == name else f'"{label}" ({name})'
