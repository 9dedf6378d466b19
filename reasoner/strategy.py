"""What a theory of estimation provides to plug in: a Strategy, which learns an Estimator."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Protocol

from likewise.kb.errors import checked
from likewise.kb.table import Table
from likewise.reasoner.estimate.batch import Batch, Predictions
from likewise.reasoner.estimate.inquiry import Inquiry
from likewise.reasoner.estimate.result import Estimate
from likewise.reasoner.learn.learning import MOST_ANALOGS
from likewise.reasoner.learn.lenders import Lenders
from likewise.reasoner.problem import Problem

_KEPT = 7


class Estimator(Protocol):
    """Frozen and picklable. Its two methods give the same values."""

    @property
    def lenders(self) -> Lenders: ...

    def predict(self, batch: Batch) -> Predictions: ...

    def explain(self, inquiry: Inquiry) -> Estimate: ...


@dataclass(frozen=True)
class Strategy(ABC):
    """The fields of a strategy are its settings."""

    name: ClassVar[str]

    @abstractmethod
    def learn(self, study: "Study") -> Estimator: ...

    def conclude(self, estimate: Estimate) -> Estimate:
        """Have the last word on an estimate, after the user's rules."""
        return replace(estimate, strategy=self.name)


class Study:
    """A problem, with what strategies have lately learned of it, so that one may build on another.

    New cases have no links, and are estimated `using` only the attributes that they were given.
    """

    def __init__(self, problem: Problem, analogs: int | None = None, using: frozenset[str] | None = None) -> None:
        self.analogs = None if analogs is None else checked("number of analogs", analogs, 1, MOST_ANALOGS, whole=True)
        self.all_attributes = problem.table
        if using is not None:
            columns = tuple(column for column in problem.table if column.attribute.iri in using)
            problem = replace(problem, table=Table(problem.table.size, columns), graph=None)
        self.problem = problem
        self._learned: dict[Strategy, Estimator] = {}

    def learned(self, strategy: Strategy) -> Estimator:
        estimator = self._learned.pop(strategy, None) or strategy.learn(self)
        self._learned = dict([*self._learned.items()][-_KEPT:]) | {strategy: estimator}
        return estimator
