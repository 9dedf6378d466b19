"""What a user has changed in a library by any means but an import, and a refresh must therefore leave."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, product
from typing import Any, Self

from likewise.kb.dataset import SHARED, Dataset, base_of, library_record, own_name, renamed
from likewise.kb.history import History, packed_statements, unpacked_statements
from likewise.kb.refresh.series import is_of_cases
from likewise.kb.refresh.things import as_stored, is_case
from likewise.kb.terms import Quad
from likewise.ontologies.vocabulary import LW


class OwnChanges:
    """The statements that a user has added and removed, on balance, by the IRIs of their subjects.

    A change only notes its number in the library's record. A refresh reads those from the log, and sums them up there.
    `shared` are the added statements that a source may replace: those that it has come to make too, and those that only
    described the case which an outcome added. `displaced` are those of the latest export that an outcome keeps out.
    """

    def __init__(self) -> None:
        self.added: dict[str, set[Quad]] = defaultdict(set)
        self.removed: dict[str, set[Quad]] = defaultdict(set)
        self.shared: set[Quad] = set()
        self.displaced: dict[tuple[str, str], frozenset[Quad]] = {}
        self.has_settled = False

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        own, history = cls(), History(dataset.store)
        for text in dataset.recorded(LW.ownChanges):
            removed, added, shared, displaced = map(unpacked_statements, text.split())
            own.note(removed, added)
            own.shared.update(shared)
            own.displaced |= _by_cell(displaced)
        for number in sorted(map(int, dataset.recorded(LW.editedIn))):
            stored = history.statements(number)
            own.note(*(change := [_within(dataset, side) for side in stored]))
            own.shared.update(_description(dataset, stored[1], change[1]))
        # A value that came back when its outcome was withdrawn is the export's again.
        for (thing, _), quads in own.displaced.items():
            own.added[thing] -= quads
        return own

    def note(self, removed: Iterable[Any], added: Iterable[Any]) -> None:
        for quads, side, opposite in ((removed, self.removed, self.added), (added, self.added, self.removed)):
            for quad in quads:
                if quad in opposite.get(subject := quad.subject.value, ()):
                    opposite[subject].remove(quad)
                    self.shared.discard(quad)
                else:
                    side[subject].add(quad)

    @property
    def things(self) -> set[str]:
        return {iri for side in (self.removed, self.added) for iri, quads in side.items() if quads}

    def before(self, thing: str, held: Iterable[Quad]) -> list[Quad]:
        """Return what the sources said of a thing, given what the library holds of it."""
        return [*(quad for quad in held if quad not in self.added.get(thing, ())), *self.removed.get(thing, ())]

    def share(self, thing: str, quads: Iterable[Quad]) -> None:
        """Note that the source has come to agree with changes."""
        agreed = self.added.get(thing, set()).intersection(quads) - self.shared
        self.shared |= agreed
        self.has_settled |= bool(agreed)

    def displace(self, thing: str, predicate: str, quads: Iterable[Quad]) -> None:
        """Note what an export has in place of an outcome."""
        before = self.displaced.pop((thing, predicate), frozenset())
        self.displaced |= _by_cell(now := frozenset(quads))
        self.has_settled |= now != before

    def forget(self, thing: str, quads: Iterable[Quad]) -> None:
        """Let changes count as the export's."""
        for side, quad in product((self.added, self.removed), quads):
            if quad in side.get(thing, ()):
                side[thing].remove(quad)
                self.shared.discard(quad)
                self.has_settled = True

    def mapped(self, rename: Callable[[Quad], Quad]) -> Self:
        other = type(self)()
        other.note(*(map(rename, side) for side in self._sides()))
        other.shared = set(map(rename, self.shared))
        other.displaced = _by_cell(map(rename, chain(*self.displaced.values())))
        return other

    def _sides(self) -> list[list[Quad]]:
        return [sorted((q for quads in side.values() for q in quads), key=str) for side in (self.removed, self.added)]

    def in_place_of_record(self, dataset: Dataset) -> tuple[list[Quad], list[Quad]]:
        """Return what to remove from a library's record, and add, for it to say just this."""
        old = [library_record(term, text) for term in (LW.ownChanges, LW.editedIn) for text in dataset.recorded(term)]
        sides = *self._sides(), sorted(self.shared, key=str), sorted(chain(*self.displaced.values()), key=str)
        summed = library_record(LW.ownChanges, " ".join(map(packed_statements, sides)))
        return old, [summed] if self.things else []


def _by_cell(quads: Iterable[Any]) -> dict[tuple[str, str], frozenset[Quad]]:
    cells = defaultdict(list)
    for quad in quads:
        cells[quad.subject.value, quad.predicate.value].append(quad)
    return {cell: frozenset(own) for cell, own in cells.items()}


def _description(dataset: Dataset, stored: Iterable[Any], added: list[Quad]) -> list[Quad]:
    """If a logged change is an outcome that added a case, return what it said of that beside the true value."""
    estimates = [quad.subject.value for quad in stored if quad.predicate.value == LW.outcome]
    quantities = {quad.object.value for each in estimates for quad in dataset.matching(each, LW.quantity)}
    return [quad for quad in added if quad.predicate.value not in quantities] if estimates and is_case(added) else []


def _within(dataset: Dataset, stored: Iterable[Quad]) -> list[Quad]:
    """Return a dataset's part of a logged change, which may have touched the shared statements too."""
    own = (quad for quad in stored if (base_of(quad.graph_name) == SHARED) == (dataset.base == SHARED))
    return as_stored(list(filter(is_of_cases, (renamed(quad, own_name(quad.graph_name)) for quad in own))))
