"""The pool of codelets waiting to run."""

from collections.abc import Callable
from operator import attrgetter, mul
from typing import NamedTuple

from likewise.reasoner.classics.copycat.temperature import Temperature

Codelet = Callable[[], None]

CAPACITY = 100
BINS = range(1, 8)


def bin_of(urgency: float) -> int:
    return min(7, 1 + int(7 * urgency / 100))


class _Waiting(NamedTuple):
    codelet: Codelet
    posted_at: int


_POSTED_AT = attrgetter("posted_at")


class Coderack:
    """Codelets in seven bins of urgency. Time is counted in the codelets that have been taken."""

    def __init__(self, temperature: Temperature) -> None:
        self.time = 0
        self._temperature = temperature
        self._bins: list[list[_Waiting]] = [[] for _ in BINS]
        self._size = 0
        self._weights: list[float] = []
        self._weighed_at: float | None = None

    def __len__(self) -> int:
        return self._size

    def post(self, codelet: Codelet, bin_number: int) -> None:
        if self._size >= CAPACITY:
            self._evict()
        self._bins[bin_number - 1].append(_Waiting(codelet, self.time))
        self._size += 1

    def take(self) -> Codelet:
        weights = list(map(mul, self._bin_weights(), map(len, self._bins)))
        waiting = self._temperature.draw(self._bins, weights)
        self.time += 1
        self._size -= 1
        return waiting.pop(self._temperature.any_of(range(len(waiting)))).codelet

    def clear(self) -> None:
        self._bins = [[] for _ in BINS]
        self._size = 0

    def _bin_weights(self) -> list[float]:
        if self._weighed_at != self._temperature.value:
            self._weighed_at = self._temperature.value
            self._weights = [number ** ((110 - self._weighed_at) / 15) for number in BINS]
        return self._weights

    def _evict(self) -> None:
        """Drop one codelet, most likely an old one of low urgency."""
        weights = self._bin_weights()
        staleness = [
            (self.time * len(waiting) - sum(map(_POSTED_AT, waiting))) * (1 + weights[-1] - weight)
            for weight, waiting in zip(weights, self._bins, strict=True)
        ]
        # Codelets posted this instant have no age, so if they are all there is, any of them may go.
        waiting = self._temperature.draw(self._bins, staleness if any(staleness) else list(map(len, self._bins)))
        del waiting[self._temperature.draw(range(len(waiting)), [self.time - each.posted_at for each in waiting])]
        self._size -= 1
