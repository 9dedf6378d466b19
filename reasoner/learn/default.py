"""The default strategy."""

from dataclasses import dataclass, replace

import numpy as np

from likewise.kb.table import Table
from likewise.ontologies.vocabulary import TYPE
from likewise.reasoner.learn.attributes import learn_attributes
from likewise.reasoner.learn.links import learn_links
from likewise.reasoner.learn.strategy import Learner, Strategy
from likewise.reasoner.learn.training import TrainingSet, known_rows
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.model.links import LinkModel
from likewise.reasoner.model.zeros import ZeroModel
from likewise.reasoner.similarity.selection import informative, strongest
from likewise.reasoner.vet.zeros import zero_classes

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

    def learn(self, learner: Learner) -> AttributeModel | ZeroModel | LinkModel:
        training, analogs = learner.training, learner.analogs
        if training.graph is None:
            return _of_a_table(training, analogs or ANALOGS)
        table, quantity = training.table, training.quantity
        known = known_rows(Table(table.size), quantity)
        # Links to several things are left to the paths.
        own = Table(table.size, tuple(c for c in table if not c.attribute.flag or c.attribute.iri.startswith(TYPE)))
        telling = strongest(informative(own.take(known)), quantity.values[known], _ATTRIBUTES_IN_A_GRAPH)
        analogs = analogs or ANALOGS_IN_A_GRAPH
        model = learn_attributes(replace(training, table=table.like(telling)), max(1, analogs // 4))
        return learn_links(model, training, analogs - model.analogs)


def _of_a_table(training: TrainingSet, analogs: int) -> AttributeModel | ZeroModel:
    """Kinds of case that have only zeros say nothing of how the others' values vary, so they are kept apart."""
    if not (training.quantity.values == 0).any():
        return learn_attributes(training, analogs)
    known = known_rows(training.table, training.quantity)
    if not (classes := zero_classes(training.table.take(known), training.quantity.values[known])):
        return learn_attributes(training, analogs)
    others = training.quantity.without(known[np.concatenate([each.rows for each in classes])])
    placed = tuple(each._replace(rows=training.rows[known[each.rows]]) for each in classes)
    return ZeroModel(placed, learn_attributes(replace(training, quantity=others), analogs))


DEFAULT = Default()
