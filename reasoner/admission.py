"""Which known cases a question is learned from, given what is hidden, what rules delete and what the user keeps."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Protocol, runtime_checkable

import numpy as np

from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.names import public_name
from likewise.kb.table import Attribute, Column, Ints, Table
from likewise.ontologies.vocabulary import LW
from likewise.reasoner.batch.batch import Batch
from likewise.reasoner.carve.carver import Carver
from likewise.reasoner.learn.default import Default
from likewise.reasoner.learn.evidence import Evidence
from likewise.reasoner.learn.fold_models import FEWEST_FOR_FOLDS, Folds
from likewise.reasoner.learn.retention import FORGETFUL, Retention
from likewise.reasoner.learn.scopes import Scope, Scopes
from likewise.reasoner.learn.training import FEWEST_CASES, TrainingSet
from likewise.reasoner.model.model import Model
from likewise.reasoner.prolog.rules import Rules
from likewise.reasoner.prolog.ruling import Ruling
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.question import ALL, COPIES, ZEROS, Question
from likewise.reasoner.timing import Timing

# Training sets are large, so only the latest few are kept.
TRAINING_SETS_KEPT = 4


@runtime_checkable
class OnTheDefault(Protocol):
    """A strategy that learns nothing but the default model, and so must start from the same one."""

    def around(self, default: Model) -> Model: ...


class Admission:
    """A library, with the training sets that questions about it may use."""

    def __init__(self, library: Library, carver: Carver | None = None, retention: Retention = FORGETFUL) -> None:
        self.library, self.carver = library, carver or Carver(library)
        self.scopes = Scopes(library, self.carver.contexts)
        self.evidence = Evidence(self.scopes, self.carver, retention)
        self.training_set = lru_cache(TRAINING_SETS_KEPT)(self._training_set)
        self._described = lru_cache(TRAINING_SETS_KEPT)(self.evidence.described)
        self._deletions = lru_cache(TRAINING_SETS_KEPT)(self._find_deletions)
        self._folds = lru_cache(TRAINING_SETS_KEPT)(self._deal)
        self._untimely = lru_cache(TRAINING_SETS_KEPT)(self._find_untimely)
        self.kin = lru_cache(TRAINING_SETS_KEPT)(self._kin)
        self._copies = lru_cache(TRAINING_SETS_KEPT)(self._find_copies)

    def _rows(self, iris: tuple[str, ...]) -> tuple[int, ...]:
        """A case that has since been removed needs no dropping."""
        return tuple(self.library.rows[name] for name in map(public_name, iris) if name in self.library.rows)

    def _find_deletions(self, rules: Rules | None, quantity: Attribute) -> tuple[Mapping[int, str], frozenset[int]]:
        column = next((each for each in self.library.table if each.attribute.iri == quantity.iri), None)
        rows = np.flatnonzero(self.library.is_part == (column is not None and self.scopes.of_parts(column)))
        found = Ruling(rules, quantity, self.library).deletions(rows.tolist()) if rules else {}
        return found, frozenset(found)

    def _find_untimely(self, timing: Timing | None) -> frozenset[int]:
        """Return the rows whose dates keep them out, whatever else is said of them."""
        return frozenset(np.flatnonzero(timing.untimely(self.library)).tolist() if timing else ())

    def untimely(self, question: Question, row: int) -> Term | None:
        """Return why a case's date keeps it out, if it does."""
        barred = question.timing.barred(self.library) if question.timing else ()
        return next((refusal for _, refusal, rows in barred if rows[row]), None)

    def _kin(self, training: TrainingSet, group: Attribute | None) -> Ints:
        table = self.library.table
        return training.kin(table.size, table[group.iri].values if group else None)

    def _training_set(self, quantity: Column, scope: Scope) -> TrainingSet:
        if scope.fold is not None:  # The fold model has its own, so this one need not be vetted again.
            whole = self.training_set(quantity, scope.unhidden)
            set_aside = {row: why for row, why in whole.set_aside.items() if row not in scope.hidden}
            return replace(
                whole, quantity=whole.quantity.without(whole.position(np.array([*scope.hidden]))), set_aside=set_aside
            )
        training = self.evidence.training_set(self._described(quantity, scope), scope)
        if scope.deleted and (left := training.quantity.known.sum()) < FEWEST_CASES <= quantity.known.sum():
            raise LikewiseError(
                f'Too few cases: the rules leave {left} that have "{quantity.attribute.name}", '
                f"and an estimate needs at least {FEWEST_CASES} to draw on. Exclude fewer."
            )
        return training

    def ruled(self, question: Question, scope: Scope) -> Scope:
        """Return a scope without what the rules and the dates keep out, and with what the user keeps."""
        deleted, keep = self._deletions(question.rules, question.quantity)[1], question.keep
        if (timing := question.timing) and timing.time:
            deleted, scope = (
                deleted | self._untimely(timing),
                scope._replace(time=timing.time.iri, price_index=timing.index),
            )
        if question.group:
            scope = scope._replace(group=question.group.iri)
        kept = frozenset(self._rows(tuple(each for each in keep if each not in (ALL, COPIES))))
        if ZEROS in keep:
            kept |= frozenset(np.flatnonzero(self.library.quantity(question.quantity.name).values == 0).tolist())
        return scope._replace(deleted=deleted, kept=kept, trusted=ALL in keep, distinct=COPIES in keep)

    def scope(self, question: Question, row: int | None) -> tuple[Column, Scope]:
        """Return the quantity, and what to learn it from for one row or for a new case."""
        quantity = self.library.quantity(question.quantity.name)
        if row is None:
            plain = self.scopes.of_new(quantity, question.target.values, question.target.classes)
        else:
            plain = self.scopes.of(quantity, row, question.held_out)
        scope, untimely = self.ruled(question, plain), self._untimely(question.timing)
        if row is not None and scope.hidden and not question.held_out:
            # Its own value must not decide whether it counts among the cases.
            scope = scope._replace(hidden=frozenset(), deleted=scope.deleted - {row})
            hidden = self._copies(quantity, scope, row, question.group)
            scope = scope._replace(hidden=hidden, deleted=scope.deleted | (untimely & {row}))
        if pinned := frozenset(self._rows(question.pin)) - untimely:
            # A pin overrides both the rules and the vetting, but not a date.
            aside = self.training_set(quantity, scope).set_aside
            restored = {each for each in pinned if each in aside or each in scope.deleted or quantity.values[each] <= 0}
            scope = scope._replace(deleted=scope.deleted - restored, kept=scope.kept | restored)
        if row is not None and scope.hidden and self.uses_fold_models(question, quantity, scope):
            scope = scope._replace(fold=self.fold_of(quantity, scope, row))
        return quantity, scope

    def uses_fold_models(self, question: Question, quantity: Column, scope: Scope) -> bool:
        """Whether known cases are hidden fold by fold: for the default model, among many flat cases as they are."""
        structure, rules = self.library.structure, question.rules
        return (
            isinstance(question.strategy, Default | OnTheDefault)
            and not (question.held_out or structure.holders or structure.facts or self.scopes.is_linked(quantity))
            and scope.unhidden.is_general
            and quantity.bounds is None
            and self.scopes.known_in(quantity, scope.sort or LW.AllCases) >= FEWEST_FOR_FOLDS
            and not (rules and Ruling(rules, question.quantity, self.library).has("exclude", "adjust"))
        )

    def _deal(self, quantity: Column, scope: Scope) -> Folds:
        return Folds.of(self.training_set(quantity, scope), self.library.names)

    def fold_of(self, quantity: Column, scope: Scope, row: int) -> int:
        (at,) = self.training_set(quantity, scope.unhidden).position(row)
        return int(self._folds(quantity, scope.unhidden).serving[at])

    def rows_of_fold(self, quantity: Column, scope: Scope) -> Ints:
        """Return the rows that record the quantity, and that the scope's fold model is learned without."""
        hidden = self._folds(quantity, scope.unhidden).hidden_by(scope.fold or 0)
        rows = self.training_set(quantity, scope.unhidden).rows[hidden]
        return np.compress(quantity.known[rows], rows)

    def _find_copies(self, quantity: Column, scope: Scope, row: int, group: Attribute | None) -> frozenset[int]:
        """Return a row with all others that record the same case."""
        training = self.training_set(quantity, scope)
        copies = training.rows[np.isin(training.case_of, training.case_of[training.rows == row])]
        if group is not None:
            copies = np.r_[copies, np.flatnonzero((kin := self.kin(training, group)) == kin[row])]
        return frozenset([row, *copies.tolist()])

    def described(self, quantity: Column, scope: Scope, rows: Ints) -> Table:
        """Return what a model may use of some rows."""
        described = self._described(quantity, scope if scope.fold is None else scope.unhidden)
        return described.table.take(described.position(rows))

    def batch(self, question: Question, quantity: Column, scope: Scope, rows: Ints) -> Batch:
        targets = self.described(quantity, scope, rows)
        return Batch(question.timing.dated(targets) if question.timing else targets, rows, question.level)

    def training_sets(self, question: Question) -> list[tuple[TrainingSet, Ints]]:
        """Return each training set that the quantity's known values belong to, with their rows."""
        quantity = self.library.quantity(question.quantity.name)
        scopes = self.scopes.of_known(quantity).items()
        return [(self.training_set(quantity, self.ruled(question, scope)), np.array(rows)) for scope, rows in scopes]
