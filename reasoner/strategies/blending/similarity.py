"""How alike two values of a slot are, from 0 to 1. Any function of two values will do; these are faster."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite, nan
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from likewise.kb.errors import ABOVE_ZERO, LikewiseError, checked
from likewise.kb.table import Floats

Similarity = Callable[[Any, Any], float]


def as_number(value: Any) -> float:
    """Return NaN for a symbol."""
    return float(value) if isinstance(value, Real) and not isinstance(value, bool) and isfinite(value) else nan


class Values(NamedTuple):
    """Distinct values of one slot, and the same as numbers."""

    slot: str
    each: Sequence[Any]
    numbers: Floats

    @classmethod
    def of(cls, slot: str, values: Sequence[Any]) -> "Values":
        return cls(slot, values, np.array([as_number(value) for value in values], float))

    def numeric(self, positive: bool = False) -> Floats:
        wrong = np.flatnonzero(~(self.numbers > (0 if positive else -np.inf)))
        if len(wrong):
            kind = "a positive number" if positive else "a number"
            raise LikewiseError(f'The slot "{self.slot}" needs {kind} here, but has {self.each[wrong[0]]!r}.')
        return self.numbers


class Numeric(ABC):
    """A similarity that takes whole arrays."""

    positive = False

    @abstractmethod
    def __call__(self, one: Any, other: Any) -> Any: ...


@dataclass(frozen=True)
class Linear(Numeric):
    """A similarity of numbers. Falls evenly, to 0 at a difference of `range`."""

    range: float

    def __post_init__(self) -> None:
        checked("range of a similarity", self.range, least=ABOVE_ZERO)

    def __call__(self, one: Any, other: Any) -> Any:
        return np.maximum(0, 1 - np.abs(one - other) / self.range)


@dataclass(frozen=True)
class Ratio(Numeric):
    """The lesser of two positive numbers over the greater."""

    positive = True

    def __call__(self, one: Any, other: Any) -> Any:
        return np.minimum(one, other) / np.maximum(one, other)


@dataclass(frozen=True)
class Pairs:
    """A similarity of symbols.

    Stated for pairs of symbols, in either order. With no pairs, only equal values are alike.
    """

    pairs: Mapping[tuple[Hashable, Hashable], float] = field(default_factory=dict)
    default: float = 0.0

    def __call__(self, one: Any, other: Any) -> float:
        return self.pairs.get((one, other), self.pairs.get((other, one), self.default))


def similarities(similarity: Similarity, value: Any, others: Values) -> Floats:
    """Return how alike `value` is to each of `others`. Equal values always score 1."""
    if isinstance(similarity, Numeric):
        own = Values.of(others.slot, [value]).numeric(similarity.positive)
        return np.asarray(similarity(own, others.numeric(similarity.positive)), float)
    found = np.array([1 if value == other else similarity(value, other) for other in others.each], float)
    if len(wrong := np.flatnonzero(~((found >= 0) & (found <= 1)))):
        raise LikewiseError(
            f'In the slot "{others.slot}", the similarity of {value!r} and {others.each[wrong[0]]!r} is '
            f"{found[wrong[0]]:g}. Similarities run from 0 to 1; add 1 to those of ACT-R 7."
        )
    return found
