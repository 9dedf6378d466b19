"""What a proof says beside its calculation: what to beware of, and which overrides bear on it."""

from collections.abc import Collection, Iterable, Iterator
from itertools import starmap

import numpy as np

from likewise.kb.authored import key
from likewise.kb.overrides import Override
from likewise.kb.table import Attribute
from likewise.ontologies.vocabulary import LW, TYPE
from likewise.reasoner.carve.carver import Carver
from likewise.reasoner.carve.contexts import Context
from likewise.reasoner.carve.overruled import worded_override
from likewise.reasoner.learn.scopes import Scope
from likewise.reasoner.learn.training import TrainingSet
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.model.links import LinkModel
from likewise.reasoner.model.model import Model
from likewise.reasoner.model.zeros import ZeroModel
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.findings import NamedOverride
from likewise.reasoner.question import Question

# A curve is flat if it spans less than this share of the usual error.
_FLAT = 0.01


def doubtful_contexts(training: TrainingSet, model: Model) -> Iterator[Term]:
    """Yield a caution for each context of a stated qprop or level that the library does not have."""
    carver, quantity = training.background.carver, training.quantity.attribute
    named = {(name, quantity) for name in carver.library.authored.in_context.get(key(quantity.iri), ())}
    for column in (training.quantity, *model.known.cases):
        levels = (level for row in np.flatnonzero(column.levelled).tolist() for level in column.levels_of(row))
        named |= {(level.context, column.attribute) for level in levels if level.context and "://" in level.context}
    return filter(None, starmap(carver.contexts.doubt_about, sorted(named, key=str)))


def flattened_curves(training: TrainingSet, model: Model) -> Iterator[Term]:
    """Yield a caution for each curve that a stated direction has made flat, since the cases run the other way."""
    own = model.by_attributes if isinstance(model, ZeroModel | LinkModel) else model
    if isinstance(own, AttributeModel) and own.adjuster.curves.layout:
        for at in np.flatnonzero(training.background.signs(own.known.cases)).tolist():
            if np.ptp(own.adjuster.curves.tables[at][:-1]) < _FLAT * own.adjuster.usual_error:
                yield Term("qprop_contradicted", own.known.quantity, own.known.cases.columns[at].attribute)


def unused_values(question: Question, scope: Scope, training: TrainingSet, model: Model) -> Iterator[Term]:
    """Yield a caution for each value that was given for a new case, and that the model has no use for."""
    target, background = question.target, training.background
    used = {column.attribute.iri for column in model.known.cases}
    if isinstance(model, LinkModel):
        used |= {relation for relation, _ in target.links}
    if isinstance(model, ZeroModel):
        used |= {each.attribute.iri for each in model.classes}
    used |= {column.contexts.attribute.iri for column in model.known.cases if column.contexts}
    used |= {background.context.category or TYPE} if scope.sort else set()
    # What was given may count by what it entails, and what it entails was never given.
    used |= {given for entailed, given in target.grounds if entailed in used} | {each for each, _ in target.grounds}
    denied = background.carver.denied(question.quantity, _contexts_of(scope, background.carver))
    for column in target.values if target.iri is None else ():
        attribute, ruled = column.attribute, question.rules and question.rules.may_read(column.attribute.name)
        ruled = ruled or attribute.iri in (scope.group, scope.time)
        if not {attribute.iri, attribute.predicate} & used and column.stated.any() and not ruled:
            if key(attribute.iri) in denied:
                yield Term("overruled", attribute, question.quantity)
            elif key(attribute.iri) in background.barred:
                yield Term("forbidden", attribute)
            else:
                yield Term("uninformative", attribute, question.quantity)


def _contexts_of(scope: Scope, carver: Carver) -> list[Context]:
    return list(filter(None, map(carver.contexts.named, (LW.AllCases, *scope.contexts))))


def overrides_bearing_on(question: Question, scope: Scope, training: TrainingSet, model: Model) -> Iterator[Override]:
    carver, target = training.background.carver, question.target
    given = {key(column.attribute.iri) for column in target.values if column.stated.any()}
    for each in carver.library.authored.overrides_of(question.quantity, "dependence"):
        # What is derived from an attribute is named after it, before a slash.
        if target.iri is not None or key(each.influence or "").partition("/")[0] in given:
            yield from [each] * any(carver.is_in(each.context, context) for context in _contexts_of(scope, carver))
    for column in model.known.cases:
        within = carver.contexts.by_value(column.contexts.attribute).values() if column.contexts else ()
        yield from overruled_cuts(carver, column.attribute, [training.background.context, *within])
    yield from model.known.overrides


def overruled_cuts(carver: Carver, quantity: Attribute, contexts: Collection[Context]) -> list[Override]:
    cuts = carver.library.authored.overrides_of(quantity, "cut")
    return [each for each in cuts if any(carver.is_in(each.context, context) for context in contexts)]


def named_overrides(carver: Carver, overrides: Iterable[Override]) -> tuple[NamedOverride, ...]:
    def named(override: Override) -> NamedOverride:
        curve = key(override.influence or "") if override.kind == "point" else None
        return NamedOverride(override.name, override.iri, worded_override(override, carver.contexts), curve)

    return tuple(map(named, dict.fromkeys(overrides)))
