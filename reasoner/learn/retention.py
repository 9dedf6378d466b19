"""Where what was learned is kept, so that it is learned only once."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from likewise.reasoner.learn.training import TrainingSet
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.model.links import LinkModel
from likewise.reasoner.model.zeros import ZeroModel

DefaultModel: TypeAlias = AttributeModel | ZeroModel | LinkModel


class Occasion(NamedTuple):
    """What a model is learned for.

    Parameters
    ----------
    general : bool
        Whether it has all the cases and attributes of its context, and the usual settings.
    hidden : frozenset of int
        The rows whose own values it must not know.
    """

    general: bool = False
    hidden: frozenset[int] = frozenset()


class Retention:
    """Keeps nothing. A knowledge base has one that keeps things in its graph."""

    def model(
        self, training: TrainingSet, analogs: int | None, occasion: Occasion, learn: Callable[[], DefaultModel]
    ) -> DefaultModel:
        """Return the model of a training set."""
        return learn()

    def workings(self, topic: tuple[object, ...], work_out: Callable[[], list[Any]]) -> list[Any]:
        """Return a list of texts or numbers that depends on the library and the `topic` alone."""
        return work_out()

    def keep_cuts(self) -> None:
        """Keep the partitions that have been used."""


FORGETFUL = Retention()
