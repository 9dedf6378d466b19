"""The default strategy."""

from dataclasses import dataclass, replace

from likewise.kb.table import Table
from likewise.ontologies.vocabulary import TYPE
from likewise.reasoner.learn.attributes import ANALOGS, learn_attributes
from likewise.reasoner.learn.links import learn_links
from likewise.reasoner.learn.strategy import Learner, Strategy
from likewise.reasoner.learn.training import known_rows
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.model.links import LinkModel
from likewise.reasoner.similarity.selection import informative, strongest

_ATTRIBUTES_IN_A_GRAPH = 16


@dataclass(frozen=True)
class Default(Strategy):
    """Many analogs, each adjusted for its differences, and blended."""

    name = "default"

    def learn(self, learner: Learner) -> AttributeModel | LinkModel:
        training, analogs = learner.training, learner.analogs
        if training.graph is None:
            return learn_attributes(training, analogs or ANALOGS)
        table, quantity = training.table, training.quantity
        known = known_rows(Table(table.size), quantity)
        # Links to several things are left to the paths.
        own = Table(table.size, tuple(c for c in table if not c.attribute.flag or c.attribute.iri.startswith(TYPE)))
        telling = strongest(informative(own.take(known)), quantity.values[known], _ATTRIBUTES_IN_A_GRAPH)
        by_attributes = max(1, (analogs or ANALOGS) // 4)
        model = learn_attributes(replace(training, table=table.like(telling)), by_attributes)
        return learn_links(model, training, analogs - by_attributes if analogs else ANALOGS)


DEFAULT = Default()
