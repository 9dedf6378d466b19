"""Every random decision of a run. The hotter it is, the less the odds count."""

from collections.abc import Sequence
from math import log10, sqrt
from random import Random
from typing import TypeVar

Option = TypeVar("Option")

HOTTEST = 100.0


class Temperature:
    """`pick` and `chance` bend with the temperature; `draw` and `flip` take the odds as given."""

    def __init__(self, random: Random) -> None:
        self.value = HOTTEST
        self._uniform = random.random

    def flip(self, probability: float) -> bool:
        return self._uniform() < probability

    def any_of(self, options: Sequence[Option]) -> Option:
        return options[int(self._uniform() * len(options))]

    def draw(self, options: Sequence[Option], weights: Sequence[float]) -> Option:
        """Choose in proportion to the weights, or evenly if they are all 0."""
        remaining = self._uniform() * sum(weights)
        for place, weight in enumerate(weights):
            remaining -= weight
            if remaining < 0:
                return options[place]
        return self.any_of(options)

    def pick(self, options: Sequence[Option], values: Sequence[float]) -> Option:
        exponent = (100 - self.value) / 30 + 0.5
        return self.draw(options, [value**exponent for value in values])

    def chance(self, probability: float) -> bool:
        """Succeed at a rate that heat moves from `probability` towards one half."""
        if probability <= 0:
            return False
        pull = (10 - sqrt(100 - self.value)) / 100
        if probability > 0.5:
            return self.flip(max(0.5, probability * (1 - pull)))
        magnitude = max(1, int(-log10(probability)))
        return self.flip(min(0.5, probability + pull * (10 ** (1 - magnitude) - probability)))

    def roughly(self, number: int) -> int:
        """Blur a number by up to its square root, either way."""
        blur = self.any_of(range(round(sqrt(number)) + 1))
        return number + blur if self.flip(0.5) else number - blur
