"""Making overrides in a library, in place of any earlier ones of the same things."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from likewise.kb.dataset import Dataset
from likewise.kb.edits import OPPOSITES
from likewise.kb.overrides import Override
from likewise.kb.terms import NamedNode, Quad
from likewise.ontologies.vocabulary import LW


def overruling(dataset: Dataset, made: Collection[Override], stated: Iterable[Any]) -> tuple[set[Quad], set[Quad]]:
    """Return the statements to remove and add for some overrides. A qprop that is newly `stated` withdraws its own."""
    restated = (each for each in stated if each.predicate.value in OPPOSITES and isinstance(each.object, NamedNode))
    topics = {each.topic for each in made}
    topics.update(Override(each.subject.value, LW.denies, LW.qprop, each.object.value).topic for each in restated)
    earlier = [each for each in dataset.library.authored.all_overrides if each.topic in topics] if topics else []
    removed = {quad for each in earlier for quad in dataset.matching(each.iri)}
    return removed, {quad for each in following(earlier, made) for quad in each.statements()}


def following(earlier: Collection[Override], made: Iterable[Override]) -> list[Override]:
    """Return new overrides, each with the value that was learned before any `earlier` one replaced it."""
    first = {each.topic: each.learned for each in reversed(list(earlier))}
    return [replace(each, learned=first.get(each.topic, each.learned)) for each in made]
