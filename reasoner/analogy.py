"""The strategies of the core: estimation by analogy, as we do it and as the paper did."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from likewise.kb.table import Column, Table
from likewise.ontologies.vocabulary import TYPE
from likewise.reasoner.estimate.batch import Batch, Predictions, predict
from likewise.reasoner.estimate.explained import Explained, explain
from likewise.reasoner.estimate.inquiry import Inquiry
from likewise.reasoner.estimate.result import Estimate
from likewise.reasoner.graph.explained import explain_links
from likewise.reasoner.graph.model import GraphModel, learn_graph, predict_graph
from likewise.reasoner.learn.cases import informative, strongest
from likewise.reasoner.learn.learning import ANALOGS, Background, learn, lenders
from likewise.reasoner.learn.model import Model
from likewise.reasoner.learn.paper import learn_paper
from likewise.reasoner.learn.surroundings import with_roles_muted
from likewise.reasoner.problem import Problem
from likewise.reasoner.strategy import Strategy, Study

_ATTRIBUTES_IN_A_GRAPH = 16


def _learned(
    learner: Callable[[Table, Column, int | None, Background], Model], problem: Problem, analogs: int | None
) -> Model:
    model = learner(problem.table, problem.quantity, analogs, problem.background)
    return replace(model, rows=problem.rows[model.rows])


def _explained(model: Model, inquiry: Inquiry) -> Explained:
    if inquiry.home:
        descriptions, row = inquiry.home
        if descriptions.structure.is_structured(row):
            return explain(with_roles_muted(model), inquiry, partial(descriptions.retrieve, row))
    return explain(model, inquiry)


@dataclass(frozen=True, slots=True)
class ByAttributes:
    lenders: Model

    def predict(self, batch: Batch) -> Predictions:
        return predict(self.lenders, batch)

    def explain(self, inquiry: Inquiry) -> Estimate:
        return _explained(self.lenders, inquiry).estimate


@dataclass(frozen=True, slots=True)
class AlongLinks:
    links: GraphModel

    @property
    def lenders(self) -> Model:
        return self.links.lenders

    def predict(self, batch: Batch) -> Predictions:
        return predict_graph(self.links, batch)

    def explain(self, inquiry: Inquiry) -> Estimate:
        own = _explained(self.links.table, inquiry)
        if not inquiry.home:
            return own.estimate
        descriptions, row = inquiry.home
        return explain_links(self.links, descriptions.library, row, own, inquiry)


@dataclass(frozen=True)
class Default(Strategy):
    """Many analogs, each adjusted for its differences, and blended."""

    name = "default"

    def learn(self, study: Study) -> ByAttributes | AlongLinks:
        problem, analogs = study.problem, study.analogs
        if problem.graph is None:
            return ByAttributes(_learned(learn, problem, analogs))
        table, quantity = problem.table, problem.quantity
        known = lenders(Table(table.size), quantity)
        # Links to several things are left to the paths.
        own = Table(table.size, tuple(c for c in table if not c.attribute.flag or c.attribute.iri.startswith(TYPE)))
        telling = strongest(informative(own.take(known)), quantity.values[known], _ATTRIBUTES_IN_A_GRAPH)
        by_attributes = max(1, (analogs or ANALOGS) // 4)
        model = _learned(learn, replace(problem, table=table.like(telling)), by_attributes)
        values = problem.sources[0].values.copy()
        values[problem.rows] = quantity.values
        sources = Column(quantity.attribute, values), *problem.sources[1:]
        return AlongLinks(learn_graph(model, problem.graph, sources, analogs - by_attributes if analogs else ANALOGS))


@dataclass(frozen=True)
class Paper(Strategy):
    """Paritosh's method: three levels, one analog, no adjustment."""

    name = "paper"

    def learn(self, study: Study) -> ByAttributes:
        return ByAttributes(_learned(learn_paper, study.problem, study.analogs))


DEFAULT = Default()
