"""Weighing an export against a library, cell by cell.

A statement that the export lacks is removed only if earlier exports of the same source brought it, no other source
did, and the user has not made it their own.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Set
from contextlib import suppress
from functools import cached_property
from typing import Any

from likewise.kb.names import SCHEMA, local_name, public_name
from likewise.kb.read.tables import KIND_CLASSES
from likewise.kb.refresh.exports import Export
from likewise.kb.refresh.report import Conflict, Imported, Outcome
from likewise.kb.refresh.things import as_stored, cell_key, is_part, value_key, with_parts
from likewise.kb.revision import spelt_term
from likewise.kb.terms import Literal, number_in
from likewise.ontologies.vocabulary import LABEL, LW, TYPE

# What a table says of how a column was read.
_READING = (LW.unit, LW.decimalMark, LW.dateOrder, LW.placeholder, LW.note)
_KINDS = (LW.Attribute, *KIND_CLASSES.values())
_THE_CASE = "the case"

# The statements of one thing and one predicate, by their values as they are compared.
Cell = dict[Hashable, Any]


class Comparison:
    """The statements to remove and add for a library to take an export, and the differences that were found.

    Parameters
    ----------
    overwriting : bool
        Whether values that the export leaves empty are removed. Those that it disputes are always planned to change.
    replacing : bool
        Whether the cases that it lacks are removed.
    dropped : set of str
        The columns that are removed.
    cleared : set of str
        Those that are removed only from the export's own cases.
    """

    def __init__(
        self, export: Export, tabular: bool, overwriting: bool, replacing: bool, dropped: Set[str], cleared: Set[str]
    ) -> None:
        self._cleared = cleared
        self._export, self._holdings, self._own = export, export.holdings, export.holdings.own
        self._tabular, self._overwriting, self._replacing, self._dropped = tabular, overwriting, replacing, dropped
        self._others = [each for each in export.holdings.series if each not in export.continued]
        self.removed, self.added = list[Any](), list[Any]()
        self.kept = set[str]()
        self._conflicts: list[tuple[str, str | None, str | None, str | None, Outcome]] = []
        self._disputed, self._holders, self._changed = 0, dict[str, str](), set[str]()
        self._new, self._gone, self._refused = set[str](), set[str](), set[str]()
        self._absent = set[str]().union(*(each.things for each in export.continued)) - export.things
        self._compare()

    def _compare(self) -> None:
        described = self._export.described
        for thing in filter(self._holdings.was_removed, described):
            self._refused.update(with_parts(thing, lambda each: described.get(each, ())))
            if thing in self._export.cases:
                self._conflicts.append((thing, None, None, _THE_CASE, "yours"))
        for thing, quads in described.items():
            if thing not in self._refused:
                self._weigh_thing(thing, quads)
        if self._replacing or self._dropped:
            self._weigh_absent()
        for column in sorted(self._export.declarations.keys() | (self._dropped if self._tabular else set())):
            self._declare(column)

    def _weigh_thing(self, thing: str, quads: list[Any]) -> None:
        held = self._holdings.of(thing)
        self._holders.update((quad.object.value, thing) for quad in (*held, *quads) if is_part(quad))
        if not held:
            self._new.add(thing)
            self.added += quads
            return
        theirs, ours, deleted = map(self._cells, (quads, held, self._own.removed.get(thing, ())))
        for place in theirs | ours | deleted:
            self._weigh_cell(thing, place[0], theirs.get(place, {}), ours.get(place, {}), deleted.get(place, {}))

    def _cells(self, quads: Iterable[Any]) -> dict[tuple[str, Any], Cell]:
        """Sort statements by predicate and, since only a graph's export names graphs, by graph."""
        cells: dict[tuple[str, Any], Cell] = defaultdict(dict)
        for quad in quads:
            if not self._tabular:
                cells[quad.predicate.value, quad.graph_name][value_key(quad.object)] = quad
            elif (predicate := quad.predicate.value) in self._export.retyped:
                cells[predicate, None][_whatever_the_kind(quad.object)] = quad
            else:
                cells[predicate, None][cell_key(quad.object)] = quad
        return cells

    def _weigh_cell(self, thing: str, predicate: str, theirs: Cell, ours: Cell, deleted: Cell) -> None:
        new = [quad for value, quad in theirs.items() if value not in ours]
        lacking = [quad for value, quad in ours.items() if value not in theirs]
        if predicate in self._export.predicates and not self._export.is_own:
            is_outcome = predicate in self._holdings.outcomes.get(thing, ())
            if is_outcome or (thing, predicate) in self._own.displaced:
                kept_out = (quad for value, quad in theirs.items() if is_outcome and value not in ours | deleted)
                self._own.displace(thing, predicate, as_stored(kept_out))
        if predicate in self._export.retyped:
            for old, quad in ((ours[value], quad) for value, quad in theirs.items() if value in ours):
                self._own.forget(thing, [old])
                self._apply(thing, *(([old], [quad]) if old.object != quad.object else ([], [])))
        if not new and not lacking:
            return self._agree(thing, predicate, ours, deleted) if theirs else None
        if predicate.startswith(SCHEMA) and self._tabular:
            old_id = [quad for quad in lacking if predicate == LABEL and thing in self._renamed]
            self.removed += (quad for quad in old_id if quad.object.value == public_name(self._renamed[thing]))
            return self.added.extend(quad for quad in new if cell_key(quad.object) not in deleted)
        mine = [quad for quad in ours.values() if self._is_own(thing, quad)]
        # A source that shared a change may move on from it. The value that the user put right never comes back.
        is_shared = bool(mine) and self._own.shared.issuperset(mine) and deleted.keys().isdisjoint(theirs)
        if new and is_shared and predicate not in self._holdings.outcomes.get(thing, ()):
            self._own.forget(thing, (*mine, *deleted.values()))
            mine, deleted = [], {}
            # An export is the record, so it needs no leave to replace what only described an outcome's case.
            is_recorded = self._export.is_own or any(each.claims(thing, predicate) for each in self._holdings.series)
            if not is_recorded and (self._tabular or self._is_single(predicate, theirs, ours)):
                self._differ(thing, predicate, ours.values(), theirs.values(), "export")
                return self._apply(thing, lacking, new)
        if (mine or deleted) and (self._tabular or self._is_single(predicate, theirs, ours)):
            if theirs or predicate in self._dropped:
                self._differ(thing, predicate, ours.values(), theirs.values(), "yours")
        elif new and lacking and self._is_dispute(thing, predicate, theirs, ours) and not (mine or deleted):
            self._disputed += 1
            self._differ(thing, predicate, ours.values(), theirs.values(), "export")
            self._apply(thing, lacking, new)
        else:
            if again := [quad for value, quad in theirs.items() if value in deleted and value not in ours]:
                self._differ(thing, predicate, ours.values(), theirs.values(), "yours")
            self._apply(thing, [], [quad for quad in new if quad not in again])
            self._weigh_lacking(thing, predicate, [quad for quad in lacking if quad not in mine], [*theirs.values()])
        return None

    def _agree(self, thing: str, predicate: str, ours: Cell, deleted: Cell) -> None:
        """Note that the export has the library's values. Only the source that a change put right can take it over."""
        if not deleted and not self._own.added.get(thing):
            return
        sources = (each for each in self._holdings.series if each.claims(thing, predicate))
        if not self._export.is_own and all(s in self._export.continued and s.tabular == self._tabular for s in sources):
            self._own.share(thing, ours.values())

    def _differ(self, thing: str, predicate: str, ours: Iterable[Any], theirs: Iterable[Any], stands: Outcome) -> None:
        self._conflicts.append((thing, predicate, _spelt(ours), _spelt(theirs), stands))

    def _weigh_lacking(self, thing: str, predicate: str, lacking: list[Any], theirs: list[Any]) -> None:
        if not lacking or not self._is_the_sources(thing, predicate):
            return
        if predicate in self._dropped or predicate in self._cleared:
            self._apply(thing, lacking, [])
        elif predicate in self._export.predicates or self._replacing:
            if not predicate.startswith(SCHEMA):
                self._differ(thing, predicate, lacking, theirs, "export" if self._overwriting else "library")
            self._apply(thing, lacking if self._overwriting else [], [])

    @cached_property
    def _renamed(self) -> dict[str, str]:
        return {new: old for old, new in self._holdings.new_names.items()}

    def _is_own(self, thing: str, quad: Any) -> bool:
        if quad in self._own.added.get(thing, ()) or quad.predicate.value in self._holdings.outcomes.get(thing, ()):
            return True
        return is_part(quad) and quad.object.value not in self._export.things and self._has_own(quad.object.value)

    def _has_own(self, thing: str) -> bool:
        own, parts = self._own, with_parts(thing, self._holdings.of)
        return any(own.added.get(each) or own.removed.get(each) or each in self._holdings.outcomes for each in parts)

    def _is_the_sources(self, thing: str, predicate: str) -> bool:
        claimed = any(each.claims(thing, predicate) for each in self._export.continued)
        return claimed and not any(each.claims(thing, predicate) for each in self._others)

    @cached_property
    def _many_valued(self) -> set[str]:
        quads = (quad for each in self._export.described.values() for quad in each)
        counts = Counter((quad.subject, quad.predicate.value, quad.graph_name) for quad in quads)
        return {predicate for (_, predicate, _), count in counts.items() if count > 1}

    def _is_single(self, predicate: str, theirs: Cell, ours: Cell) -> bool:
        alone = len(theirs) <= 1 and len(ours) <= 1
        return alone and not predicate.startswith(SCHEMA) and predicate not in self._many_valued

    def _is_dispute(self, thing: str, predicate: str, theirs: Cell, ours: Cell) -> bool:
        """Whether other values contradict the library's. In a graph they may just be further ones."""
        if self._tabular or predicate.startswith(SCHEMA):
            return self._tabular
        values = (quad.object for quad in (*theirs.values(), *ours.values()))
        amounts = all(type(value) is Literal and number_in(value) is not None for value in values)
        continued = any(each.claims(thing, predicate) for each in self._export.continued)
        return (amounts and (continued or len(theirs) == len(ours) == 1)) or (
            continued and self._is_single(predicate, theirs, ours)
        )

    def _apply(self, thing: str, removed: list[Any], added: list[Any]) -> None:
        self.removed += removed
        self.added += added
        if removed or added:
            self._changed.add(thing)
        for part in (quad.object.value for quad in removed if is_part(quad)):
            self._remove(part)

    def _remove(self, thing: str) -> bool:
        """Remove what the source said of a thing and its parts, and return whether that was all."""
        things = [each for each in with_parts(thing, self._holdings.of) if each not in self._export.things]
        held = [(each, quad) for each in things for quad in self._holdings.of(each)]
        gone = [quad for each, quad in held if self._is_the_sources(each, quad.predicate.value)]
        left = {quad for _, quad in held if not quad.predicate.value.startswith(SCHEMA)}.difference(gone)
        self.removed += (quad for quad in gone if not (left and quad.predicate.value in (TYPE, LABEL)))
        if left and len(gone) > sum(quad.predicate.value in (TYPE, LABEL) for quad in gone):
            self._changed.add(thing)
        return not left

    def _weigh_absent(self) -> None:
        held = self._holdings.of
        absent = sorted(self._absent & self._cases if self._tabular else self._absent)
        parts = {quad.object.value for thing in absent for quad in held(thing) if is_part(quad)} | self._holders.keys()
        for thing in (each for each in absent if each not in parts and held(each)):
            if not self._replacing:
                for each in with_parts(thing, held):
                    quads = (q for q in held(each) if q.predicate.value in self._dropped and not self._is_own(each, q))
                    gone = [quad for quad in quads if self._is_the_sources(each, quad.predicate.value)]
                    self._apply(thing, gone, [])
            elif self._has_own(thing):
                self.kept.update(with_parts(thing, held))
                self._conflicts.append((thing, None, _THE_CASE, None, "yours"))
            elif self._remove(thing):
                self._gone.add(thing)

    @cached_property
    def _cases(self) -> set[str]:
        return set(self._holdings.cases)

    def _declare(self, column: str) -> None:
        """Bring what is said of a table's column, or of the table, up to date."""
        stated, held = self._export.declarations.get(column, []), self._holdings.of(column)
        retyped, mine = column in self._export.retyped, self._own.added.get(column, ())
        self.added += (q for q in stated if q not in held and (retyped or q not in self._own.removed.get(column, ())))
        if not stated and any(column in each.columns for each in self._others):
            return
        # The notes on a table's rows hold for its latest export alone.
        superseded = self._overwriting or column == LW.Case
        for quad in (each for each in held if each not in stated):
            predicate = quad.predicate.value
            of_reading = predicate in _READING or (predicate == TYPE and quad.object.value in _KINDS)
            authored = quad in mine or any(each.claims(column, predicate) for each in self._others)
            outdated = (superseded or not stated) and (of_reading or (predicate == LABEL and not stated))
            if (outdated and not authored) or (retyped and of_reading and (predicate != LW.note or not authored)):
                self.removed.append(quad)

    def _case_of(self, thing: str) -> str:
        seen = set()
        while thing in self._holders and thing not in self._export.cases and thing not in seen:
            seen.add(thing)
            thing = self._holders[thing]
        return thing

    @property
    def shared_with_others(self) -> int:
        """How many cases that the export lacks stay, with what other sources say of them."""
        return len(self._absent & self._cases - self._gone - self.kept) if self._replacing and self._absent else 0

    def report(self) -> Imported:
        cases, absent = self._export.cases, self._absent & self._cases if self._absent else set()
        added = self._new & cases
        changed = {*map(self._case_of, self._changed | self._new), *self._renamed} & (cases | absent) - added
        conflicts = (
            Conflict(public_name(self._case_of(thing)), predicate and local_name(predicate), ours, theirs, stands)
            for thing, predicate, ours, theirs, stands in self._conflicts
        )
        return Imported(
            added=len(added),
            changed=len(changed),
            removed=len(self._gone & absent),
            unchanged=len(cases - added - changed - self._refused),
            missing=tuple(public_name(iri) for iri in self._holdings.cases if iri in absent) if absent else (),
            conflicts=tuple(conflicts),
            disputed=self._disputed,
        )


def _whatever_the_kind(term: Any) -> Hashable:
    """Return a value as it is compared when a column changes its kind: 25 and "25" are the same."""
    with suppress(ValueError):
        return float(term.value)
    return cell_key(term)


def _spelt(quads: Iterable[Any]) -> str | None:
    return ", ".join(sorted(spelt_term(quad.object) for quad in quads)) or None
