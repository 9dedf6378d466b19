"""The log of a store's changes. Each entry is written in the same transaction as its change. See docs/history.md.

An entry holds exactly the statements that its change removed and added, under the names that the store gives their
graphs. So reversing the entries, latest first, gives every earlier state. Only a library's first statements are left
out: to reverse that entry is to empty the library.
"""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import pyoxigraph as ox

from likewise.kb.dataset import ENTAILED_GRAPH, HISTORY, HISTORY_GRAPH, INFERRED, SHARED, base_of, library_of, own_name
from likewise.kb.errors import LikewiseError
from likewise.kb.names import folded
from likewise.kb.store import Store
from likewise.kb.terms import Literal, NamedNode, Quad, node

UNDO, REDO = "undo", "redo"
_ENTRY, _REMOVED, _ADDED, _SAVED, _QUESTION = (
    node(f"{HISTORY}#{name}") for name in ("entry", "removed", "added", "saved", "question")
)
_STATEMENTS_A_PACKET = 20_000


@dataclass(frozen=True, slots=True)
class Cause:
    """Why a change is made.

    Parameters
    ----------
    action : str
        What the user did, such as `import` or `correct`.
    source : str
        What it was done with or to: a file, a case, an estimate or the text of an update.
    rules : mapping
        For each kept file of rules that it changes, the text before and after; None where there is no such file.
    saved, question
        The names of the estimates that it saves, and all that was asked for them.
    reverses : int, optional
        The number of the entry that it takes back.
    """

    action: str
    source: str = ""
    summary: str = ""
    rules: Mapping[str, Any] = field(default_factory=dict)
    saved: tuple[str, ...] = ()
    question: Mapping[str, Any] | None = None
    reverses: int | None = None


@dataclass(frozen=True)
class Entry:
    """One logged change. `KnowledgeBase.undo` and `KnowledgeBase.redo` return one.

    Attributes
    ----------
    number, time
        Its number in the log, from 1, and its time in UTC.
    action, source : str
        What was done, such as `import`, and with or to what: a file, a case, an estimate or the text of an update.
    summary : str
        What it changed, in words.
    libraries : tuple of str
        The libraries that it changed.
    reverses : int or None
        The number of the entry that it takes back.
    started : tuple
        The bases of the libraries that it gave their first statements.
    follows_unlogged : bool
        Whether it is the first entry of a store that already held something.
    bases : tuple
        The bases of all the datasets that it wrote to.
    """

    number: int
    time: str
    action: str
    source: str
    summary: str
    libraries: tuple[str, ...]
    started: tuple[str | None, ...]
    rules: Mapping[str, Any]
    reverses: int | None
    follows_unlogged: bool
    bases: tuple[str | None, ...]

    @property
    def is_shared(self) -> bool:
        """Whether it changed what holds in every library: a shared ontology, or kept rules."""
        return SHARED in self.bases or bool(self.rules)

    @cached_property
    def _names(self) -> set[str]:
        """The folded names of its libraries, and of any that it merged into those."""
        stored = (library_of(node(base)) for base in self.bases if base)
        return set(map(folded, filter(None, (*self.libraries, *stored))))

    def is_in(self, library: str) -> bool:
        return folded(library) in self._names

    def overlaps(self, other: "Entry") -> bool:
        """Whether their order matters. A library may take over the name, or the base, of one that is gone."""
        is_apart = self._names.isdisjoint(other._names) and set(self.bases).isdisjoint(other.bases)
        return self.is_shared or other.is_shared or not is_apart


class Standing(NamedTuple):
    """The entries that `undo` and `redo` could reverse, each with the latest last."""

    done: list[Entry]
    undone: list[Entry]


def _unaffected(undone: list[Entry], change: Entry) -> list[Entry]:
    """Return the undoings that can still be reversed after a new change."""
    kept, lost = list[Entry](), [change]
    for entry in reversed(undone):
        (lost if any(map(entry.overlaps, lost)) else kept).append(entry)
    return kept[::-1]


def packed(data: bytes) -> str:
    return b64encode(zlib.compress(data, 3)).decode()


def unpacked(text: str) -> bytes:
    try:
        return zlib.decompress(b64decode(text))
    except (ValueError, zlib.error):
        raise LikewiseError("The history of the knowledge base is damaged. Restore it from a backup.") from None


def packed_statements(quads: Iterable[Quad]) -> str:
    return packed(ox.serialize(quads, format=ox.RdfFormat.N_QUADS) or b"")


def unpacked_statements(text: str) -> Iterator[Quad]:
    return ox.parse(unpacked(text), ox.RdfFormat.N_QUADS, lenient=True)


def kept_statements(store: Store, bases: Iterable[str | None]) -> Iterator[Quad]:
    """Yield all that some datasets hold and could not make again, as it is stored."""
    wanted = set(bases)
    for graph in (ox.DefaultGraph(), *store.quads.named_graphs()):
        if base_of(graph) in wanted and own_name(graph) not in INFERRED:
            # The record also says which state the entailed graph was made for.
            yield from (quad for quad in store.graph(graph) if quad.subject != ENTAILED_GRAPH)


class History:
    """The entries of one store."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def __len__(self) -> int:
        """The number of the last entry, found by bisection so that a long history slows no change."""
        beyond = 1
        while self._texts(beyond, _ENTRY):
            beyond *= 2
        last = beyond // 2
        while last + 1 < beyond:
            middle = (last + beyond) // 2
            last, beyond = (middle, beyond) if self._texts(middle, _ENTRY) else (last, middle)
        return last

    def __getitem__(self, number: int) -> Entry:
        if not (texts := self._texts(number, _ENTRY)):
            raise LikewiseError(f"There is no change {number}. The log has {len(self)}.")
        said = {"bases": [SHARED]} | json.loads(texts[0])
        return Entry(**said | {name: tuple(said[name]) for name in ("libraries", "started", "bases")})

    def __iter__(self) -> Iterator[Entry]:
        return (self[number] for number in range(1, len(self) + 1))

    @property
    def is_whole(self) -> bool:
        """For a store that holds anything, whether the log reaches back to when it was empty."""
        return len(self) > 0 and not self[1].follows_unlogged

    def _texts(self, number: int, predicate: NamedNode) -> list[str]:
        found: Any = self._store.quads.quads_for_pattern(_subject(number), predicate, None, HISTORY_GRAPH)
        return [quad.object.value for quad in found]

    def imported(self) -> set[str]:
        """Return the path, address or kind of each source that was ever imported."""
        found: Any = self._store.quads.quads_for_pattern(None, _ENTRY, None, HISTORY_GRAPH)
        entries = (json.loads(text) for quad in found if '"import"' in (text := quad.object.value))
        return {entry["source"] for entry in entries if entry["action"] == "import"}

    def standing(self, until: int | None = None) -> Standing:
        done, undone = dict[int | None, Entry](), list[Entry]()
        for entry in islice(self, until):
            if entry.action == UNDO:
                del done[entry.reverses]
                undone.append(entry)
            else:
                done[entry.number] = entry
                others = [each for each in undone if each.number != entry.reverses]
                undone = others if entry.action == REDO else _unaffected(undone, entry)
        return Standing([*done.values()], undone)

    def to_reverse(self, action: str, library: str | None = None) -> Entry | None:
        """Return the entry that an undo or a redo would reverse, in one library or in the whole store, if any.

        A library's entry is refused while a later one that overlaps it stands in the way.
        """
        standing = self.standing()
        entries = standing.done if action == UNDO else standing.undone
        own = [each for each in entries if library is None or each.is_in(library)]
        if not own:
            return None
        entry = own[-1]
        if library is None:
            later = (self[number] for number in range(entry.number + 1, len(self) + 1))
            return entry if action == UNDO or all(each.reverses for each in later) else None
        if obstacles := [each for each in entries if each.number > entry.number and each.overlaps(entry)]:
            wanted, other = self.origin(entry), self.origin(obstacles[-1])
            where = f'in "{other.libraries[0]}"' if other.libraries else "for every library"
            raise LikewiseError(
                f"Change {wanted.number} depends on what change {other.number} ({other.action}, {where}) touched. "
                f"{action.capitalize()} that first."
            )
        return entry

    def origin(self, entry: Entry) -> Entry:
        """Return the change itself, of which an entry may be only an undoing or a redoing."""
        while entry.reverses is not None:
            entry = self[entry.reverses]
        return entry

    def statements(self, number: int) -> tuple[list[Quad], list[Quad]]:
        """Return what an entry removed and added, but for the first statements of the libraries that it started."""
        removed, added = (
            [quad for text in self._texts(number, side) for quad in unpacked_statements(text)]
            for side in (_REMOVED, _ADDED)
        )
        return removed, added

    def reversal(self, entry: Entry, store: Store) -> tuple[list[Quad], list[Quad]]:
        """Return what to remove from a store, and add to it, that is in the state which an entry left."""
        removed, added = self.statements(entry.number)
        return [*added, *kept_statements(store, entry.started)], removed

    def rewinding(self, store: Store) -> Iterator[int]:
        """Fill an empty store with the present state, and take it back entry by entry.

        Yields the number of the last entry that it reflects, down to 0.
        """
        bases = {None, *map(base_of, self._store.quads.named_graphs())} - {HISTORY}
        store.add(kept_statements(self._store, bases))
        for number in range(len(self), 0, -1):
            yield number
            store.change(*self.reversal(self[number], store))
        yield 0

    def saved(self) -> dict[str, int]:
        """Return the name of each estimate that was ever saved, with the number of the latest entry that did so."""
        found: Any = self._store.quads.quads_for_pattern(None, _SAVED, None, HISTORY_GRAPH)
        return {name: number for number, name in sorted((_number(quad), quad.object.value) for quad in found)}

    def saving(self, estimate: str) -> tuple[Entry, dict[str, Any]] | None:
        """Return the latest entry that saved an estimate, and what was asked."""
        found: Any = self._store.quads.quads_for_pattern(None, _SAVED, Literal(estimate), HISTORY_GRAPH)
        number = max(map(_number, found), default=0)
        return (self[number], json.loads(unpacked(self._texts(number, _QUESTION)[0]))) if number else None

    def next_entry(
        self,
        cause: Cause,
        libraries: Iterable[str],
        removed: Collection[Quad] = (),
        added: Collection[Quad] = (),
        started: Collection[str | None] = (),
        follows_unlogged: bool = False,
    ) -> list[Quad]:
        """Return the statements that log a change, to be stored along with it."""
        number, now = len(self) + 1, datetime.now(UTC).isoformat(timespec="seconds")
        what = cause.action, cause.source, cause.summary, tuple(libraries), tuple(started)
        graphs = {quad.graph_name for quad in chain(removed, added)}
        bases = tuple(sorted({*started, *map(base_of, graphs)}, key=str))
        entry = Entry(number, now, *what, cause.rules, cause.reverses, follows_unlogged and number == 1, bases)
        texts = [(_ENTRY, json.dumps(asdict(entry))), *((_SAVED, name) for name in cause.saved)]
        if cause.saved:
            texts.append((_QUESTION, packed(json.dumps(cause.question).encode())))
        for side, rest in ((_REMOVED, iter(removed)), (_ADDED, iter(added))):
            while packet := list(islice(rest, _STATEMENTS_A_PACKET)):
                texts.append((side, packed_statements(packet)))
        return [Quad(_subject(number), predicate, Literal(text), HISTORY_GRAPH) for predicate, text in texts]


def _number(quad: Any) -> int:
    return int(quad.subject.value.rpartition("/")[2])


def _subject(number: int) -> NamedNode:
    return NamedNode(f"{HISTORY}/{number}")
