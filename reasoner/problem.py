"""One quantity, and all that there is to learn it from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from likewise.kb.errors import unknown_name
from likewise.kb.graph import Graph
from likewise.kb.table import Column, Ints, Table
from likewise.ontologies.vocabulary import TYPE
from likewise.reasoner.estimate.batch import Predictions, predict
from likewise.reasoner.graph.model import GraphModel, learn_graph, predict_graph
from likewise.reasoner.learn.cases import informative, strongest
from likewise.reasoner.learn.learning import ANALOGS, Background, learn, lenders
from likewise.reasoner.learn.model import Model
from likewise.reasoner.learn.paper import learn_paper
from likewise.reasoner.workers import Progress, unreported

Learner = Callable[[Table, Column, int | None, Background], Model]
STRATEGIES: dict[str, Learner] = {"default": learn, "paper": learn_paper}

_ATTRIBUTES_IN_A_GRAPH = 16


def learner(strategy: str) -> Learner:
    if strategy not in STRATEGIES:
        raise unknown_name("strategy", strategy, STRATEGIES)
    return STRATEGIES[strategy]


@dataclass(frozen=True, slots=True, eq=False)
class Problem:
    """`rows` gives the library's row for each of the table's.

    Where links say more than the table does, `graph` holds them, and `sources` the
    quantities that linked cases may lend, for all the library's rows; the estimated one is first.
    """

    rows: Ints
    table: Table
    quantity: Column
    background: Background
    graph: Graph | None = None
    sources: tuple[Column, ...] = ()

    def position(self, rows: Ints | int) -> Ints:
        return np.searchsorted(self.rows, np.atleast_1d(rows))

    def knowing_only(self, positions: Ints) -> Self:
        return replace(self, quantity=self.quantity.without(~np.isin(np.arange(self.table.size), positions)))

    def fit(self, analogs: int | None, strategy: str) -> Model | GraphModel:
        if self.graph is None or learner(strategy) is not learn:
            return learner(strategy)(self.table, self.quantity, analogs, self.background)
        known = lenders(Table(self.table.size), self.quantity, analogs)
        # Links to several things are left to the paths.
        own = Table(
            self.table.size, tuple(c for c in self.table if not c.attribute.flag or c.attribute.iri.startswith(TYPE))
        )
        table = self.table.like(
            strongest(informative(own.take(known)), self.quantity.values[known], _ATTRIBUTES_IN_A_GRAPH)
        )
        by_attributes = max(1, (analogs or ANALOGS) // 4)
        values = self.sources[0].values.copy()
        values[self.rows] = self.quantity.values
        sources = Column(self.quantity.attribute, values), *self.sources[1:]
        return learn_graph(
            learn(table, self.quantity, by_attributes, self.background),
            self.rows,
            self.graph,
            sources,
            analogs - by_attributes if analogs else ANALOGS,
        )

    def predict(
        self,
        model: Model | GraphModel,
        positions: Ints,
        level: float,
        scheduler: str | None = None,
        progress: Progress = unreported,
    ) -> Predictions:
        """Estimate some of the table's rows. Leading analogs are rows of the library."""
        if isinstance(model, GraphModel):
            return predict_graph(
                model,
                self.rows[positions],
                self.table.like(model.table.cases).take(positions),
                level,
                scheduler,
                progress,
            )
        found = predict(model, self.table.take(positions), level, scheduler, progress)
        return found._replace(leading=np.where(found.leading < 0, -1, self.rows[found.leading]))
