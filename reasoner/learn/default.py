"""The default strategy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from likewise.kb.table import Table
from likewise.ontologies.vocabulary import TYPE
from likewise.reasoner.learn.attributes import learn_attributes
from likewise.reasoner.learn.links import learn_links
from likewise.reasoner.learn.retention import DefaultModel
from likewise.reasoner.learn.strategy import Learner, Strategy
from likewise.reasoner.learn.training import TrainingSet, known_rows
from likewise.reasoner.model.zeros import ZeroModel
from likewise.reasoner.similarity.selection import informative, strongest
from likewise.reasoner.vet.zeros import ZeroClass, zero_classes

# Few enough to read, and to stand side by side on a screen.
ANALOGS = 6
# A graph has more, since each of its paths says less. A quarter of them are found by attributes.
ANALOGS_IN_A_GRAPH = 12
# A graph may have hundreds of attributes, of which few bear on any one quantity.
_ATTRIBUTES_IN_A_GRAPH = 16


@dataclass(frozen=True)
class Default(Strategy):
    """A few analogs, each adjusted for its differences, and blended."""

    name = "default"

    def learn(self, learner: Learner) -> DefaultModel:
        training, analogs = learner.training, learner.analogs
        return learner.retention.model(training, analogs, learner.occasion, partial(_learned, training, analogs))


def _learned(training: TrainingSet, analogs: int | None) -> DefaultModel:
    if training.graph is None:
        classes = _zero_classes(training)
        model = learn_attributes(training_by_attributes(training, classes), analogs or ANALOGS)
        return ZeroModel(classes, model) if classes else model
    analogs = analogs or ANALOGS_IN_A_GRAPH
    model = learn_attributes(training_by_attributes(training, ()), max(1, analogs // 4))
    return learn_links(model, training, analogs - model.analogs)


def _zero_classes(training: TrainingSet) -> tuple[ZeroClass, ...]:
    if not (training.quantity.values == 0).any():
        return ()
    known = known_rows(training.table, training.quantity)
    classes = zero_classes(training.table.take(known), training.quantity.values[known])
    return tuple(each._replace(rows=training.rows[known[each.rows]]) for each in classes)


def training_by_attributes(training: TrainingSet, classes: Sequence[ZeroClass]) -> TrainingSet:
    """Return what the model by attributes learns from.

    Kinds of case that have only zeros say nothing of how the others' values vary, so they are kept apart.
    """
    table, quantity = training.table, training.quantity
    if training.graph is None:
        zeros = np.isin(training.rows, [row for each in classes for row in each.rows.tolist()])
        return replace(training, quantity=quantity.without(zeros)) if classes else training
    known = known_rows(Table(table.size), quantity)
    # Links to several things are left to the paths.
    own = Table(table.size, tuple(c for c in table if not c.attribute.flag or c.attribute.iri.startswith(TYPE)))
    telling = strongest(informative(own.take(known)), quantity.values[known], _ATTRIBUTES_IN_A_GRAPH)
    return replace(training, table=table.like(telling))


DEFAULT = Default()
