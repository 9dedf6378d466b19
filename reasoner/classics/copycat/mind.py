"""The four parts of one run, which every codelet is handed."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

from likewise.reasoner.classics.copycat.coderack import Coderack, bin_of
from likewise.reasoner.classics.copycat.concepts import Concept
from likewise.reasoner.classics.copycat.slipnet import Slipnet
from likewise.reasoner.classics.copycat.structures import Object, Rule
from likewise.reasoner.classics.copycat.temperature import Temperature
from likewise.reasoner.classics.copycat.workspace import Workspace


class Mind:
    """`translated` is set when a translator judges that it is time to answer."""

    def __init__(self, workspace: Workspace, seed: int) -> None:
        random = Random(seed)
        self.workspace = workspace
        self.slipnet = Slipnet(random)
        self.temperature = Temperature(random)
        self.coderack = Coderack(self.temperature)
        self.translated: Rule | None = None

    def post(self, urgency: float, codelet: Callable[..., None], *arguments: Any) -> None:
        self.coderack.post(partial(codelet, self, *arguments), bin_of(urgency))

    def relevant(self, thing: Object) -> dict[Concept, Concept]:
        """Return an object's descriptors whose type is active."""
        active = self.slipnet.active
        return {kind: descriptor for kind, descriptor in thing.descriptors.items() if kind in active}

    def distinguishing(self, thing: Object) -> list[Concept]:
        """Return the relevant descriptors that single an object out."""
        return [descriptor for descriptor in self.relevant(thing).values() if thing.distinguished_by(descriptor)]

    def pick_within(self, objects: list[Object]) -> Object:
        return self.temperature.pick(objects, [each.inner_salience for each in objects])

    def pick_across(self, objects: list[Object]) -> Object:
        return self.temperature.pick(objects, [each.outer_salience for each in objects])

    def neighbour(self, candidates: list[Object]) -> Object | None:
        if len(candidates) < 2:
            return candidates[0] if candidates else None
        return self.temperature.draw(candidates, [each.inner_salience for each in candidates])
