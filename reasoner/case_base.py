"""A library, with the models that questions about it need."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.names import data_iri, public_name
from likewise.kb.table import Attribute, Column, Floats, Ints, Mask, Table
from likewise.reasoner import remarks
from likewise.reasoner.admission import TRAINING_SETS_KEPT, Admission, OnTheDefault
from likewise.reasoner.carve.carver import Carver
from likewise.reasoner.carve.stretches import Stretch, stretch_of
from likewise.reasoner.learn.default import DEFAULT
from likewise.reasoner.learn.fold_models import FOLDS, with_lenders
from likewise.reasoner.learn.retention import FORGETFUL, Occasion, Retention
from likewise.reasoner.learn.scopes import Scope
from likewise.reasoner.learn.strategy import Learner
from likewise.reasoner.learn.training import TrainingSet
from likewise.reasoner.learn.vetting import set_aside_cautions
from likewise.reasoner.model.model import Model
from likewise.reasoner.model.zeros import ZeroModel
from likewise.reasoner.prolog.rules import Rules
from likewise.reasoner.prolog.ruling import Ruling
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import CaseName
from likewise.reasoner.proof.circumstances import Tally
from likewise.reasoner.proof.wording import worded
from likewise.reasoner.question import Question, Target
from likewise.reasoner.retrieve.descriptions import Descriptions
from likewise.reasoner.retrieve.filters import Relative, relative
from likewise.reasoner.retrieve.probe import Probe
from likewise.reasoner.retrieve.screen import Screen
from likewise.reasoner.reuse.cautions import given_away
from likewise.reasoner.timing import AS_OF, Timing

# Models are large, so only the latest few are kept.
_LEARNERS_KEPT = 8


class CaseBase(Admission):
    """A library ready to be asked. It learns each model when that is first needed.

    Attributes
    ----------
    rehearsals : mapping
        For each model that is still kept, what its rehearsals found.
    """

    def __init__(self, library: Library, carver: Carver | None = None, retention: Retention = FORGETFUL) -> None:
        super().__init__(library, carver, retention)
        self.descriptions, self._retention = Descriptions(library), retention
        self.distribution = lru_cache(TRAINING_SETS_KEPT)(self.evidence.distribution)
        self._learner = lru_cache(_LEARNERS_KEPT)(self._new_learner)
        self._fold_model = lru_cache(2 * FOLDS)(self._learn_fold_model)
        self.of_a_rate = lru_cache(TRAINING_SETS_KEPT)(self._of_a_rate)
        self.rehearsals: WeakKeyDictionary[Model, dict[object, Floats | None]] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process learns its own models."""
        return CaseBase, (self.library, self.carver)

    def _new_learner(
        self, quantity: Column, scope: Scope, analogs: int | None, using: frozenset[str] | None
    ) -> Learner:
        occasion = Occasion(scope.is_general, scope.hidden)
        return Learner(self.training_set(quantity, scope), analogs, using, self.evidence.retention(scope), occasion)

    def _learn_fold_model(self, quantity: Column, scope: Scope, analogs: int | None) -> Model:
        rows, whole = self.rows_of_fold(quantity, scope), self.training_set(quantity, scope.unhidden)
        blind = self._new_learner(quantity, scope.unhidden._replace(hidden=frozenset(rows.tolist())), analogs, None)
        return with_lenders(DEFAULT.learn(blind), whole, whole.position(rows))

    def model_of(
        self, question: Question, quantity: Column, scope: Scope, using: frozenset[str] | None = None
    ) -> Model:
        if scope.fold is not None:
            shared = self._fold_model(quantity, scope._replace(hidden=frozenset()), question.analogs)
            return question.strategy.around(shared) if isinstance(question.strategy, OnTheDefault) else shared
        return self._learner(quantity, scope, question.analogs, using).model(question.strategy)

    def _of_a_rate(self, rate: Attribute, amount: Column, extent: Column, hidden: frozenset[int]) -> "CaseBase":
        """Return the cases with a rate in place of the amount, and of all that repeats it."""
        library = self.library
        gone = {amount.attribute.iri, *library.repeats.get(amount.attribute.iri, ())}
        rates = Column(rate, amount.values / np.where(extent.values > 0, extent.values, np.nan))
        columns = (
            *(c for c in library.table if c.attribute.iri not in gone),
            rates.without(np.fromiter(hidden, np.intp)),
        )
        return CaseBase(replace(library, table=Table(library.table.size, columns)))

    @cached_property
    def lots(self) -> NDArray[np.uint64]:
        """A random number for each row, which owes nothing to its place or its values."""
        return np.asarray(pd.util.hash_array(np.array(self.library.names, object)), np.uint64)

    @cached_property
    def shuffled(self) -> Ints:
        """The rows in the order of their `lots`."""
        return np.argsort(self.lots, kind="stable")

    def general_models(self, question: Question) -> list[Model]:
        """Return the default strategy's model of a quantity for each sort of case, the commonest first."""
        quantity = self.library.quantity(question.quantity.name)
        scopes = sorted(self.scopes.of_known(quantity).items(), key=lambda pair: -len(pair[1]))
        return [self._learner(quantity, self.ruled(question, scope), None, None).model(DEFAULT) for scope, _ in scopes]

    def quantity(self, name: str, rules: Rules | None = None) -> Attribute:
        """Return the quantity that a user names. Under rules, a formula may derive one that no case has."""
        try:
            return self.library.quantity(name).attribute
        except LikewiseError:
            if rules is None:
                raise
            return Attribute(name, "quantity", data_iri(name))

    def target(self, row: int, quantity: Attribute, timing: Timing | None = None) -> Target:
        """Return a case as a target: without its own value of the quantity, or anything that repeats it."""
        library, recorded = self.library, None
        hidden = {quantity.iri, *library.repeats.get(quantity.iri, ())}
        if column := next((each for each in library.table if each.attribute.iri == quantity.iri), None):
            row = self.scopes.subject(column, row)
            hidden |= self.scopes.of(column, row).unused
            recorded = float(column.values[row]) if column.known[row] else None
        values = Table(1, tuple(c.take(np.array([row])) for c in library.table if c.attribute.iri not in hidden))
        name = self.name(row)
        return Target(
            timing.dated(values) if timing else values, library.iris[row], name.case, name.label, recorded=recorded
        )

    def row(self, target: Target) -> int | None:
        return None if target.iri is None else self.library.rows[public_name(target.iri)]

    def name(self, row: int) -> CaseName:
        library = self.library
        within = library.names[library.structure.whole(row)] if self.library.is_part[row] else None
        return CaseName(library.names[row], library.label(library.iris[row]), within)

    def ruling(self, question: Question) -> Ruling | None:
        rules, target = question.rules, question.target
        if rules is None:
            return None
        return Ruling(rules, question.quantity, self.library, target.cells, self.row(target), target.classes)

    def screen(self, question: Question) -> Screen:
        ruling, deleted = self.ruling(question), self._deletions(question.rules, question.quantity)[0]
        exclusions = ruling.exclusions if ruling and ruling.has("exclude") else None
        own: frozenset[int] = frozenset()
        itself = question.target.own or (question.target.iri if question.group else None)
        for row in self._rows((itself,) if itself else ()):
            kin = self.kin(self.training_set(*self._asked(question)), question.group)
            own = frozenset(np.flatnonzero(kin == kin[row]).tolist())
        pins, drops = self._rows(question.pin), self._rows(question.drop)
        failing = self._failing(question, question.target.values)
        return Screen(pins, drops, exclusions, deleted, failing, own, question.decisions.only_pinned)

    def _failing(self, question: Question, target: Table) -> dict[str, Mask]:
        """Return, for each filter that compares a case with the target, the rows that fail it."""
        table, everyone = self.library.table, np.arange(self.library.table.size)[None]
        filters = relative(question.filters)
        return {each.name: ~each.sieve(table, target.like(table)).passes(everyone)[0] for each in filters}

    def tallies(self, question: Question, vetted: bool = False) -> tuple[Tally, ...]:
        """Count the known cases that each date, deleting rule and filter removes, of those that the others left.

        If `vetted`, the values that were set aside are counted last.
        """
        library, found = self.library, []
        if not (question.timing or question.rules) or not (columns := library.columns_named(question.quantity.name)):
            return ()
        left, rows = columns[0].at_bounds.known, np.arange(library.table.size)
        left &= (rows != self.row(question.target)) & (library.is_part == self.scopes.of_parts(columns[0]))
        removing = {name: rows for name, _, rows in question.timing.barred(library)} if question.timing else {}
        deleting = pd.Series(self._deletions(question.rules, question.quantity)[0], dtype=object).reindex(rows)
        wheres = (each.name for each in question.filters if not isinstance(each, Relative))
        removing |= {name: (deleting == name).to_numpy() for name in dict.fromkeys([*deleting.dropna(), *wheres])}
        clauses, pinned = {each.name: each.clause for each in question.filters}, np.isin(rows, self._rows(question.pin))
        removing |= self._failing(question, question.target.values)
        if vetted:
            aside = self.training_set(*self._asked(question)).set_aside
            removing["is not set aside as nominal, absurd or a repeat"] = np.isin(rows, list(aside))
        for name, removed in removing.items():
            gone = left & removed & ~pinned
            left &= ~gone
            if gone.any() or name in clauses or name.startswith(AS_OF):
                found.append(Tally(name, int(gone.sum()), int(left.sum()), clauses.get(name)))
        return tuple(found)

    def _asked(self, question: Question) -> tuple[Column, Scope]:
        return self.scope(question, self.row(question.target))

    def _attributes(self, question: Question) -> Table:
        if (row := self.row(question.target)) is None:
            return self.evidence.usable(question.target.values, question.quantity)
        return self.batch(question, *self._asked(question), np.array([row])).targets

    def model(self, question: Question) -> Model:
        """Return the model for a question. That for a new case knows only the attributes that it was given."""
        using = self.attributes_used(question) if question.target.iri is None else None
        return self.model_of(question, *self._asked(question), using)

    def attributes_used(self, question: Question) -> frozenset[str]:
        """Return the IRIs of the attributes and links that a new case was given."""
        listed = {column.attribute.iri for column in question.target.values}
        given = (c.attribute for c in self._attributes(question) if c.known.any() or _source(c) in listed)
        return frozenset(attribute.iri for attribute in given) | {iri for iri, _ in question.target.links}

    def probe(self, question: Question, model: Model) -> Probe:
        library, screen, (quantity, scope) = self.library, self.screen(question), self._asked(question)
        for pin in screen.pinned:
            barred = Term("dropped") if pin in screen.dropped else Term("own_record") if pin in screen.own else None
            if why := self.unusable(question, model, pin) or barred:
                deed = "used" if screen.only_pinned else "pinned"
                raise LikewiseError(f'"{library.names[pin]}" cannot be {deed}: {worded(why)}.')
        attributes, row = self._attributes(question), self.row(question.target)
        training = self.training_set(quantity, scope)
        copies = sorted(scope.hidden - {row}) if not question.held_out else []
        hidden = [Term("copies_hidden", [self.name(each).label for each in copies])] * bool(copies)
        given = [*library.notes_on(c for c in attributes if c.attribute.order), *question.target.notes]
        used = {column.attribute.iri for column in model.known.cases}
        levelled = [
            (column.attribute, stretch_of(self.carver, column, 0)) for column in attributes if column.levels_of(0)
        ]
        stretches = {name: found for name, found in levelled if isinstance(found, Stretch) and name.iri in used}
        overrides = list(remarks.overrides_bearing_on(question, scope, training, model))
        for name, stretch in stretches.items():
            overrides += remarks.overruled_cuts(self.carver, name, stretch.contexts)
        return Probe(
            attributes=attributes,
            level=question.level,
            name_of=self.name,
            distribution=self.distribution(quantity, training, scope.deleted),
            noun=self.scopes.context(scope).noun,
            screen=screen,
            ruling=self.ruling(question),
            row=row,
            links=question.target.links,
            descriptions=self.descriptions,
            cautions=(
                *remarks.unused_values(question, scope, training, model),
                *hidden,
                *(found for _, found in levelled if isinstance(found, Term)),
                *given_away(attributes, model.known, training.giveaways)[0],
                *self.cautions(training, model),
                *(Term("reading_note", note) for note in given),
            ),
            findings=tuple(stretch.finding(name) for name, stretch in stretches.items()),
            overrides=remarks.named_overrides(self.carver, overrides),
            base_year=question.base_year,
        )

    def retain(self, question: Question) -> None:
        """Keep the partitions that a question needed. Its model was kept when it was learned."""
        if not question.held_out:
            self._retention.keep_cuts()

    def rehearsal(
        self, question: Question, probe: Probe, row: int, fellows: tuple[int, ...], readable: frozenset[str]
    ) -> Probe:
        """Return a probe in which a known case plays the target. Rules see only its `readable` attributes."""
        cells = {name: cell for name, cell in self.library.cells(row).items() if name in readable and cell is not None}
        ruling = probe.ruling and replace(probe.ruling, target=cells, row=None if probe.row is None else row, kinds=())
        quantity, scope = self._asked(question)
        stated = (c for c in self.library.table.take(np.array([row])) if c.attribute.name in readable)
        exclusions = ruling.exclusions if ruling and ruling.has("exclude", filters=False) else None
        return replace(
            probe,
            attributes=self.described(quantity, scope, np.array([row])),
            screen=Screen(
                dropped=fellows, exclusions=exclusions, filters=self._failing(question, Table(1, (*stated,)))
            ),
            ruling=ruling,
            row=row if probe.row is not None or probe.links else None,
            links=(),
            rehearsed=row,
        )

    def cautions(self, training: TrainingSet, model: Model) -> list[Term]:
        """Return what to know of the cases that a model was learned from, whatever the target."""
        quantity = self.library.table[training.quantity.attribute.iri]
        strays = (row for row in model.known.strays if training.quantity.known[training.position(row)].all())
        aside = {**training.set_aside, **dict.fromkeys(strays, "stray")}
        notes = (Term("reading_note", note) for note in self.library.notes_on([quantity, *model.known.cases]))
        doubts = *remarks.doubtful_contexts(training, model), *remarks.flattened_curves(training, model)
        return [*self.set_aside_cautions(quantity, aside), *doubts, *notes]

    def set_aside_cautions(self, quantity: Column, set_aside: Mapping[int, str]) -> Iterator[Term]:
        return set_aside_cautions(quantity, set_aside, lambda row: self.name(row).label)

    def unusable(self, question: Question, model: Model, row: int) -> Term | None:
        """Return why a case is not among the model's known cases, if it is not."""
        quantity, scope = self._asked(question)
        training = self.training_set(quantity, scope)
        if row == self.row(question.target):
            return Term("is_target")
        if row in model.known.positions and row not in scope.hidden:
            return None
        if not quantity.at_bounds.known[row]:
            return Term("lacks_value", quantity.attribute)
        if refusal := self.untimely(question, row):
            return refusal
        if row in scope.deleted:
            return Term("excluded", self.screen(question).deleted[row])
        if row in scope.hidden:
            return Term("is_a_copy")
        if row in training.set_aside or row in model.known.strays:
            return Term("was_set_aside", training.set_aside.get(row, "stray"))
        if row not in training.rows:
            return Term("other_sort")
        kind = model.class_of(self._attributes(question)) if isinstance(model, ZeroModel) else None
        return None if kind and row in kind.rows else Term("of_a_zero_class", quantity.attribute)


def _source(column: Column) -> str:
    """Return the IRI of the attribute that a column restates, or else its own."""
    return column.attribute.within or column.attribute.iri
