"""Questions about one library, with the models that answer them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial

import numpy as np

from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.library import Library
from likewise.kb.table import Column, Ints, Mask, Table
from likewise.reasoner.estimate.explained import Name, explain, retrieve_flat
from likewise.reasoner.estimate.result import Estimate
from likewise.reasoner.estimate.structured import Descriptions
from likewise.reasoner.learn.generalise import Cluster, find_clusters
from likewise.reasoner.learn.landmarks import find_landmarks, kinds_in
from likewise.reasoner.learn.learning import Background, learn
from likewise.reasoner.learn.model import Model
from likewise.reasoner.learn.paper import learn_paper
from likewise.reasoner.learn.partitions import Partitioner
from likewise.reasoner.learn.surroundings import role_columns, surroundings, telling_roles
from likewise.reasoner.learn.symbols import Landmark
from likewise.reasoner.prolog.bridge import PROLOG

Learner = Callable[[Table, Column, int | None, Background], Model]
STRATEGIES: dict[str, Learner] = {"default": learn, "paper": learn_paper}


def learner(strategy: str) -> Learner:
    if strategy not in STRATEGIES:
        raise unknown_name("strategy", strategy, STRATEGIES)
    return STRATEGIES[strategy]


@dataclass(frozen=True, slots=True, eq=False)
class Problem:
    """What there is to learn a quantity from. `rows` gives the library's row for each of the table's."""

    rows: Ints
    table: Table
    quantity: Column
    background: Background

    def position(self, rows: Ints | int) -> Ints:
        return np.searchsorted(self.rows, np.atleast_1d(rows))


class Reasoner:
    """Learns each model when it is first needed, and keeps the latest few."""

    def __init__(self, library: Library, partitioner: Partitioner) -> None:
        self.library, self.partitioner = library, partitioner
        self.descriptions = Descriptions(library)
        self.problem = lru_cache(4)(self._problem)
        self.model = lru_cache(8)(self._model)
        self._landmarks = cache(self._find_landmarks)
        self._roles = role_columns(library)

    @cached_property
    def is_part(self) -> Mask:
        return np.isin(np.arange(self.library.table.size), list(self.library.structure.holders))

    def of_parts(self, quantity: Column) -> bool:
        """Whether only parts have this quantity."""
        return bool(quantity.known.any() and self.is_part[quantity.known].all())

    def _evidence(self, library: Library, quantity: Column) -> Table:
        iri = quantity.attribute.iri
        return Table(
            library.table.size, tuple(c for c in library.table if iri not in (c.attribute.iri, c.attribute.about))
        )

    def _find_landmarks(self, quantity: Column) -> dict[str, list[Landmark]]:
        """Find landmarks without the quantity, so that they owe nothing to a hidden value."""
        table = self._evidence(self.library, quantity)
        clusters: Callable[[], list[Cluster]] = cache(partial(find_clusters, self.library, table, self.partitioner))
        return find_landmarks([c for c in table if c.attribute.numeric], kinds_in(self.library, table), clusters)

    def _problem(self, quantity: Column, parts: bool, hidden: int | None = None) -> Problem:
        """Parts are learned from parts, and whole cases from whole cases."""
        library = self.library if hidden is None else self.library.hiding(quantity, hidden)
        rows = np.flatnonzero(self.is_part == parts)
        known = library.table[quantity.attribute.iri].take(rows)
        derived = (*surroundings(library, rows), *telling_roles(self._roles, rows, known.values))
        table = Table(len(rows), (*self._evidence(library, quantity).take(rows), *derived))
        groups = np.array([library.structure.whole(row) for row in rows.tolist()]) if parts else None
        background = Background(
            library.stated_influences(quantity), self._landmarks(quantity), groups, self.partitioner
        )
        return Problem(rows, table, known, background)

    def _model(
        self, problem: Problem, analogs: int | None, strategy: str, using: frozenset[str] | None = None
    ) -> Model:
        columns = tuple(column for column in problem.table if using is None or column.attribute.iri in using)
        return learner(strategy)(Table(problem.table.size, columns), problem.quantity, analogs, problem.background)

    def name(self, row: int) -> Name:
        library = self.library
        within = library.names[library.structure.whole(row)] if self.is_part[row] else None
        return Name(library.names[row], library.label(library.iris[row]), within)

    def subject(self, quantity: Column, row: int) -> int:
        """Return the row whose quantity is meant: a case's one part that lacks it, if only parts have it."""
        parts = self.library.structure.parts.get(row)
        if not parts or not self.of_parts(quantity):
            return row
        lacking = np.intersect1d(parts, self.lacking(quantity)).tolist() or parts
        if len(lacking) > 1:
            choices = ", ".join(self.library.names[part] for part in lacking[:6])
            raise LikewiseError(
                f'"{quantity.attribute.name}" is a quantity of parts. Name one of these as the case: {choices}.'
            )
        return int(lacking[0])

    def lacking(self, quantity: Column) -> Ints:
        """Return the rows that lack the quantity, among those of a sort that has it."""
        library, sorts = self.library, [list[str]() for _ in self.library.iris]
        for row, (_, role) in library.structure.holders.items():
            sorts[row].append(role)
        for iri, members in library.classes.items():
            for row in members:
                sorts[row].append(iri)
        keys = [{(row in library.structure.holders, sort) for sort in found or [""]} for row, found in enumerate(sorts)]
        having = set().union(*(keys[row] for row in np.flatnonzero(quantity.known)))
        return np.array([row for row in np.flatnonzero(~quantity.known) if keys[row] & having], np.intp)

    def estimate_case(self, quantity: Column, row: int, level: float, analogs: int | None, strategy: str) -> Estimate:
        PROLOG.start()
        row, structure = self.subject(quantity, row), self.library.structure
        known = quantity.cell(row)
        problem = self.problem(quantity, bool(self.is_part[row]), None if known is None else row)
        model = self.model(problem, analogs, strategy)
        retrieve = (
            partial(self.descriptions.retrieve, row, problem.rows) if structure.is_structured(row) else retrieve_flat
        )
        target = problem.table.take(problem.position(row)).like(model.cases)
        estimate = explain(
            model, target, level, lambda at: self.name(int(problem.rows[at])), self.library.noun, retrieve
        )
        name, notes = self.name(row), self.notes([quantity, *model.cases])
        return replace(
            estimate,
            case=name.case,
            label=name.label,
            known=None if known is None else float(known),
            warnings=(*estimate.warnings, *notes),
        )

    def estimate_given(
        self, quantity: Column, target: Table, level: float, analogs: int | None, strategy: str
    ) -> Estimate:
        """Estimate a new case. The model uses only the attributes that `target` has columns for."""
        PROLOG.start()
        problem = self.problem(quantity, self.of_parts(quantity), None)
        model = self.model(problem, analogs, strategy, frozenset(column.attribute.iri for column in target))
        estimate = explain(model, target, level, lambda at: self.name(int(problem.rows[at])), self.library.noun)
        used = {column.attribute.iri for column in model.cases}
        idle = [
            f"{column.attribute.name} was not used: it does not tell the known cases apart."
            for column in target
            if column.attribute.iri not in used and column.known.any()
        ]
        return replace(estimate, warnings=(*estimate.warnings, *idle, *self.notes([quantity, *model.cases])))

    def notes(self, columns: Collection[Column]) -> list[str]:
        """Return what the user should know of how these columns were read."""
        return [*self.library.notes, *(f"{c.attribute.name}: {note}." for c in columns for note in c.attribute.notes)]
