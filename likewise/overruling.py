"""Overruling what was learned of one quantity, from what a person types."""

from collections.abc import Sequence
from functools import cached_property
from math import exp, isclose
from typing import cast

import numpy as np

from likewise.asking import Asking
from likewise.brief.deciding import size_of
from likewise.kb.catalogue import Changes
from likewise.kb.display import shown
from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.history import Cause
from likewise.kb.names import folded
from likewise.kb.overrides import Override
from likewise.kb.overruling import overruling
from likewise.kb.read.typed_terms import amounts
from likewise.kb.table import Column, Table
from likewise.ontologies.vocabulary import LEVEL_FUNCTIONS, LW
from likewise.open_library import OpenLibrary
from likewise.reasoner.carve.contexts import Context
from likewise.reasoner.carve.overruled import worded_override
from likewise.reasoner.carve.qprops import Qprop
from likewise.reasoner.learn.default import DEFAULT
from likewise.reasoner.learn.scopes import Scope
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.model.links import LinkModel
from likewise.reasoner.model.zeros import ZeroModel
from likewise.reasoner.prolog.rules import Rules
from likewise.reasoner.question import Question, Target


class Overruling:
    """What was learned of a quantity, among all the cases or those of a class, and the overrides that change it.

    They are the same that an edit of the learned graph gives.
    """

    def __init__(self, opened: OpenLibrary, rules: Rules | None, quantity: str, of_class: str | None = None) -> None:
        self._rules = rules
        self._opened, self._cases = opened, Asking(opened, quantity).opened.case_base
        self.quantity, self.carver = self._cases.library.quantity(quantity), self._cases.carver
        self.context = self.carver.contexts.classes.get(of_class or "", self.carver.contexts.everything)

    @cached_property
    def qprops(self) -> list[Qprop]:
        """With what the quantity rises or falls in the context, the strongest first."""
        known = self.carver.quantities.get(self.quantity.attribute.iri)
        own = [each for each in self.carver.qprops(known) if each.context.iri == self.context.iri] if known else []
        return sorted(own, key=lambda each: -(each.strength or 0))

    @cached_property
    def _scope(self) -> Scope:
        """Where each class has a model of its own, that of the most cases in the context."""
        members, groups = set(self.context.rows.tolist()), self._cases.scopes.of_known(self.quantity)
        return max(groups, key=lambda scope: len(members.intersection(groups[scope])))

    @property
    def context_of_model(self) -> Context:
        return self._cases.scopes.context(self._scope)

    @cached_property
    def model(self) -> AttributeModel:
        """The general model: the one that has all the attributes."""
        cases, scope = self._cases, self._scope
        question = Question(self.quantity.attribute, Target(Table(1)), strategy=DEFAULT, rules=self._rules)
        found = cases.model_of(question, self.quantity, cases.ruled(question, scope))
        return found.by_attributes if isinstance(found, LinkModel | ZeroModel) else cast(AttributeModel, found)

    def cuts(self, medium: str, high: str) -> list[Override]:
        """Return the overrides by which Medium and High begin at other values. An empty text leaves one as it is."""
        attribute = self.quantity.attribute
        partition = self.carver.partition(attribute, self.context)
        learned = dict(zip(LEVEL_FUNCTIONS[:0:-1], partition.cuts[::-1] if partition else (), strict=False))
        typed = {function: text for function, text in zip(LEVEL_FUNCTIONS[1:], (medium, high), strict=True) if text}
        wanted = {function: self._number(self.quantity, text) for function, text in typed.items()}
        start, end = ((learned | wanted).get(function) for function in LEVEL_FUNCTIONS[1:])
        if start is not None and end is not None and start >= end:
            spelt = f"Medium would begin at {shown(attribute, start)}, and High at {shown(attribute, end)}"
            raise LikewiseError(f"{spelt}. High must begin above Medium.")
        return [
            Override(attribute.iri, LW.lowerBound, cut, None, self.context.iri, function, learned=learned.get(function))
            for function, cut in wanted.items()
            if function not in learned or not isclose(cut, learned[function])
        ]

    def denial(self, influence: str, context: str = "") -> Override:
        """Return the override by which an attribute is not used for the quantity, within the context of this IRI."""
        own = self._influence(influence).attribute.iri
        return Override(self.quantity.attribute.iri, LW.denies, LW.Dependence, own, self._context(context))

    def direction(self, influence: str, context: str, rises: bool) -> Override:
        own, way = self._influence(influence).attribute.iri, LW.qprop if rises else LW.qprop_minus
        return Override(self.quantity.attribute.iri, LW.predicate, way, own, self._context(context))

    def point(self, influence: str, at: str, effect: str) -> Override:
        """Return the override by which a value has an effect, such as "+5%", beside an average case."""
        model, attribute = self.model, self.quantity.attribute
        position = next((n for n, each in enumerate(model.known.cases) if each.attribute.name == influence), None)
        if position is None:
            raise unknown_name("curve", influence, (each.attribute.name for each in model.known.cases))
        column = model.known.cases.columns[position]
        names = {folded(name): name for name in column.attribute.order or column.labels}
        if names and folded(at) not in names:
            raise unknown_name(f"value of {column.attribute.label}", at, names.values())
        value = names[folded(at)] if names else self._number(column, at)
        size = size_of(effect, self._opened, attribute)
        sets, figure = (LW.factor, 1 + size.number) if size.share else (LW.amount, size.number)
        learned = self._effect(position, value) if size.share == model.known.scale.log else None
        context = self.context_of_model.iri
        return Override(attribute.iri, sets, figure, column.attribute.iri, context, at=value, learned=learned)

    def _effect(self, position: int, value: float | str) -> float:
        """Return a curve's present factor or amount at one value."""
        adjuster, cases = self.model.adjuster, self.model.known.cases
        column = cases.columns[position]
        code = (column.attribute.order or column.labels).index(value) if isinstance(value, str) else value
        one = Table(1, (Column(column.attribute, np.array([float(code)]), column.labels),))
        effect = adjuster.curves.effects(one.like(cases))[0, position] * adjuster.strength[adjuster.line_of[position]]
        return exp(effect) if self.model.known.scale.log else float(effect)

    def as_a_change(self, overrides: Sequence[Override]) -> tuple[Changes, Cause]:
        if not overrides:
            raise LikewiseError("That is what holds already. Give another figure.")
        dataset, words = self._opened.dataset, (worded_override(each, self.carver.contexts) for each in overrides)
        cause = Cause("overrule", self.quantity.attribute.name, "; ".join(words))
        return {dataset: overruling(dataset, overrides, ())}, cause

    def _influence(self, name: str) -> Column:
        """The model also has attributes that it derives, such as a total over parts."""
        own = self._cases.library.columns_named(name) or [c for c in self.model.known.cases if c.attribute.name == name]
        return own[0] if own else self._cases.library.column(name)

    def _context(self, iri: str) -> str:
        if (context := self.carver.contexts.named(iri or self.context.iri)) is None:
            raise LikewiseError(f'There is no context "{iri}".')
        return context.iri

    def _number(self, column: Column, text: str) -> float:
        is_stated = bool(self._opened.library.columns_named(column.attribute.name))
        value = self._opened.cell(column.attribute.name, text) if is_stated else amounts("The value", text).values[0]
        if not isinstance(value, float):
            raise LikewiseError(f'"{text}" is not a value of {column.attribute.label}. Give a number.')
        return value
