"""Concept mappings: what a bridge says one descriptor becomes in the target."""

from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import NamedTuple

from likewise.reasoner.classics.copycat.concepts import DEPTH, IDENTITY, LINKS, Concept
from likewise.reasoner.classics.copycat.slipnet import Slipnet


class Mapping(NamedTuple):
    """Two descriptors of one type, equal or joined by a slip link."""

    type: Concept
    source: Concept
    target: Concept

    def __str__(self) -> str:
        return f"{self.source} -> {self.target}"

    @property
    def slips(self) -> bool:
        return self.source != self.target

    @property
    def label(self) -> Concept | None:
        return LINKS[self.source, self.target].label if self.slips else IDENTITY

    def reversed(self) -> "Mapping":
        return Mapping(self.type, self.target, self.source)

    def strength(self, slipnet: Slipnet) -> float:
        return self._association(slipnet) * (1 + self._depth_squared()) if self.slips else 100

    def slippability(self, slipnet: Slipnet) -> float:
        """Deep concepts resist slipping, though they make a strong mapping once they have."""
        return self._association(slipnet) * (1 - self._depth_squared()) if self.slips else 100

    def _association(self, slipnet: Slipnet) -> float:
        link = LINKS[self.source, self.target]
        return slipnet.association(link.label) if link.label else 100 - link.length

    def _depth_squared(self) -> float:
        return ((DEPTH[self.source] + DEPTH[self.target]) / 200) ** 2


def mappings_between(source: dict[Concept, Concept], target: dict[Concept, Concept]) -> list[Mapping]:
    """Pair two objects' descriptors, each given by type."""
    return [
        Mapping(kind, one, other)
        for kind, one in source.items()
        if (other := target.get(kind)) and (one == other or ((one, other) in LINKS and LINKS[one, other].slips))
    ]


def slipped(concept: Concept, slippages: Iterable[Mapping]) -> Concept:
    return next((slippage.target for slippage in slippages if slippage.source == concept), concept)


def _comparable(one: Mapping, other: Mapping) -> bool:
    ends = (one.source, other.source), (one.target, other.target)
    return bool(one.label and other.label) and any(pair[0] == pair[1] or pair in LINKS for pair in ends)


@cache
def support(one: Mapping, other: Mapping) -> bool:
    return one == other or (_comparable(one, other) and one.label == other.label)


@cache
def clash(one: Mapping, other: Mapping) -> bool:
    return _comparable(one, other) and one.label != other.label


def any_support(some: Iterable[Mapping], others: Iterable[Mapping]) -> bool:
    return any(support(*pair) for pair in product(some, others))


def any_clash(some: Iterable[Mapping], others: Iterable[Mapping]) -> bool:
    return any(clash(*pair) for pair in product(some, others))
