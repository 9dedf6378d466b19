"""A library, with the models that questions about it need."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.names import data_iri, public_name
from likewise.kb.table import Attribute, Column, Ints, Table
from likewise.reasoner.learn.evidence import Evidence
from likewise.reasoner.learn.scopes import Scope, Scopes
from likewise.reasoner.learn.strategy import Learner
from likewise.reasoner.learn.training import TrainingSet
from likewise.reasoner.model.links import LinkModel
from likewise.reasoner.model.model import Model
from likewise.reasoner.prolog.rules import Rules, Ruling
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import CaseName
from likewise.reasoner.proof.wording import worded
from likewise.reasoner.question import Question, Target
from likewise.reasoner.retrieve.descriptions import Descriptions
from likewise.reasoner.retrieve.probe import Probe
from likewise.reasoner.retrieve.screen import Screen
from likewise.reasoner.similarity.partition import Partitioner

# Models and training sets are large, so only the latest few are kept.
_TRAINING_SETS_KEPT, _LEARNERS_KEPT = 4, 8


class CaseBase:
    """A library ready to be asked. It learns each model when that is first needed."""

    def __init__(self, library: Library, partitioner: Partitioner) -> None:
        self.library, self.descriptions = library, Descriptions(library)
        self.scopes = Scopes(library)
        self.evidence = Evidence(self.scopes, partitioner)
        self.training_set = lru_cache(_TRAINING_SETS_KEPT)(self.evidence.training_set)
        self.distribution = lru_cache(_TRAINING_SETS_KEPT)(self.evidence.distribution)
        self.learner = lru_cache(_LEARNERS_KEPT)(Learner)

    def quantity(self, name: str, rules: Rules | None = None) -> Attribute:
        """Return the quantity that a user names. Under rules, a formula may derive one that no case has."""
        try:
            return self.library.quantity(name).attribute
        except LikewiseError:
            if rules is None:
                raise
            return Attribute(name, "quantity", data_iri(name))

    def target(self, row: int, quantity: Attribute) -> Target:
        """Return a case as a target: without its own value of the quantity, or anything that repeats it."""
        library, hidden, recorded = self.library, {quantity.iri}, None
        if column := next((each for each in library.table if each.attribute.iri == quantity.iri), None):
            row = self.scopes.subject(column, row)
            hidden |= self.scopes.of(column, row).unused
            recorded = float(column.values[row]) if column.known[row] else None
        values = Table(1, tuple(c.take(np.array([row])) for c in library.table if c.attribute.iri not in hidden))
        name = self.name(row)
        return Target(values, library.iris[row], name.case, name.label, recorded=recorded)

    def row(self, target: Target) -> int | None:
        return None if target.iri is None else self.library.rows[public_name(target.iri)]

    def name(self, row: int) -> CaseName:
        library = self.library
        within = library.names[library.structure.whole(row)] if self.scopes.is_part[row] else None
        return CaseName(library.names[row], library.label(library.iris[row]), within)

    def ruling(self, question: Question) -> Ruling | None:
        if question.rules is None:
            return None
        attributes = tuple(column.attribute for column in self.library.table)
        return Ruling(question.rules, question.quantity, attributes, question.target.cells)

    def screen(self, question: Question) -> Screen:
        library, ruling = self.library, self.ruling(question)
        # A case that has since been removed needs no dropping.
        pinned, dropped = (
            tuple(library.rows[name] for name in map(public_name, iris) if name in library.rows)
            for iris in (question.pin, question.drop)
        )
        if ruling is None:
            return Screen(pinned, dropped)
        return Screen(
            pinned, dropped, lambda rows: ruling.exclusions({library.names[r]: library.cells(r) for r in rows})
        )

    def _scope(self, question: Question) -> tuple[Column, Scope]:
        quantity, row = self.library.quantity(question.quantity.name), self.row(question.target)
        return quantity, Scope(self.scopes.of_parts(quantity)) if row is None else self.scopes.of(quantity, row)

    def _attributes(self, question: Question) -> Table:
        if (row := self.row(question.target)) is None:
            return self.evidence.usable(question.target.values, question.quantity)
        training = self.training_set(*self._scope(question))
        return training.table.take(training.position(row))

    def model(self, question: Question) -> Model:
        """Return the model for a question. That for a new case knows only the attributes that it was given."""
        using = None
        if question.target.iri is None:
            listed = {column.attribute.iri for column in question.target.values}
            given = (c.attribute for c in self._attributes(question) if c.known.any() or _source(c) in listed)
            using = frozenset(attribute.iri for attribute in given) | {iri for iri, _ in question.target.links}
        return self.learner(self.training_set(*self._scope(question)), question.analogs, using).model(question.strategy)

    def probe(self, question: Question, model: Model) -> Probe:
        library, screen, (quantity, scope) = self.library, self.screen(question), self._scope(question)
        for row in screen.pinned:
            if why := self.unusable(question, model, row) or (row in screen.dropped and Term("dropped")):
                raise LikewiseError(f'"{library.names[row]}" cannot be pinned: {worded(why)}.')
        attributes = self._attributes(question)
        read = [quantity, *model.known.cases, *(column for column in attributes if column.attribute.order)]
        notes = (Term("reading_note", note) for note in (*library.notes_on(read), *question.target.notes))
        return Probe(
            attributes=attributes,
            level=question.level,
            name_of=self.name,
            distribution=self.distribution(quantity, self.training_set(quantity, scope)),
            noun=f"{library.label(scope.sort)} cases" if scope.sort else library.noun,
            screen=screen,
            ruling=self.ruling(question),
            row=self.row(question.target),
            links=question.target.links,
            descriptions=self.descriptions,
            cautions=(*self._unused(question, model), *notes),
        )

    def _unused(self, question: Question, model: Model) -> Iterator[Term]:
        """Yield a caution for each value that was given for a new case, and that the model has no use for."""
        used = {column.attribute.iri for column in model.known.cases}
        if isinstance(model, LinkModel):
            used |= {relation for relation, _ in question.target.links}
        for column in question.target.values if question.target.iri is None else ():
            if not {column.attribute.iri, column.attribute.predicate} & used and column.known.any():
                allowed = self.library.authored.may_use(column.attribute, question.quantity)
                yield (
                    Term("uninformative", column.attribute, question.quantity)
                    if allowed
                    else Term("forbidden", column.attribute)
                )

    def unusable(self, question: Question, model: Model, row: int) -> Term | None:
        """Return why a case is not among the model's known cases, if it is not."""
        quantity, scope = self._scope(question)
        if row == self.row(question.target):
            return Term("is_target")
        if not quantity.known[row]:
            return Term("lacks_value", quantity.attribute)
        if row not in self.training_set(quantity, scope).rows:
            return Term("other_sort")
        return None if row in model.known.rows else Term("not_positive")

    def training_sets(self, quantity: Column) -> list[tuple[TrainingSet, Ints]]:
        """Return each training set that a quantity's known values belong to, with their positions in it."""
        found = ((self.training_set(quantity, scope), rows) for scope, rows in self.scopes.of_known(quantity).items())
        return [(training, training.position(np.array(rows))) for training, rows in found]


def _source(column: Column) -> str:
    """Return the IRI of the attribute that a column restates, or else its own."""
    return column.attribute.within or column.attribute.iri
