"""How active each concept is during one run, and how near that brings concepts to each other."""

from collections.abc import Iterable
from math import sqrt
from random import Random

from likewise.reasoner.classics.copycat.concepts import DEPTH, LABEL_LENGTH, LINKS, Concept

ACTIVE = 100.0
HALF_ACTIVE = 50.0

_SPREAD = {
    concept: [
        (end, 100 - link.length) for (start, end), link in LINKS.items() if start == concept and link.length < 100
    ]
    for concept in DEPTH
}


class Slipnet:
    """Activations from 0 to 100. They change only at an update, however often codelets use a concept before it."""

    def __init__(self, random: Random) -> None:
        self.activation = dict.fromkeys(DEPTH, 0.0)
        self.active: set[Concept] = set()
        self._random = random
        self._used: set[Concept | None] = set()
        self._held: set[Concept] = set()

    def use(self, *concepts: Concept | None) -> None:
        self._used.update(concepts)

    def hold(self, concepts: Iterable[Concept]) -> None:
        self._held.update(concepts)

    def release(self, concepts: Iterable[Concept]) -> None:
        self._held.difference_update(concepts)

    def association(self, label: Concept) -> float:
        """How closely the links with this label tie their ends. They shrink while the label is active."""
        return 100 - LABEL_LENGTH[label] * (0.4 if label in self.active else 1)

    def bond_association(self, bond_type: Concept) -> float:
        return min(100, 11 * sqrt(self.association(bond_type)))

    def update(self) -> None:
        """Decay, spread and jump, all from the activations as they were."""
        after = {concept: level * DEPTH[concept] / 100 for concept, level in self.activation.items()}
        for concept in sorted(self.active):  # A set's own order differs from process to process.
            for neighbour, association in _SPREAD[concept]:
                after[neighbour] += association
        driven = self._used | self._held
        self.active = set()
        for concept, level in after.items():
            if concept in driven or (level >= HALF_ACTIVE and self._random.random() < (level / 100) ** 3):
                after[concept] = ACTIVE
                self.active.add(concept)
        self.activation = after
        self._used.clear()
