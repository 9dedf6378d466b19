"""A library's side of a refresh: what it holds, where that came from, and what is the user's own."""

from collections.abc import Collection, Iterable, Mapping, Set
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from likewise.kb.dataset import Dataset
from likewise.kb.history import History
from likewise.kb.names import local_name, meanings
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.sources import Loaded
from likewise.kb.refresh.own_changes import OwnChanges
from likewise.kb.refresh.series import Series, is_of_cases
from likewise.kb.refresh.things import under_names
from likewise.kb.terms import Quad
from likewise.ontologies.vocabulary import LABEL, LW, TYPE

# Two exports are of one source if they share this much of the smaller one's cases.
_OVERLAP = 0.1
UNRECORDED = "an import by an earlier release"


def is_beside_own_value(said: Mapping[str, str]) -> bool:
    """Whether an estimate's outcome was linked to a case that already had a value, given what is said of it."""
    return said.get(LW.foundValue) == "true"


class Holdings:
    """One library, perhaps with some cases under `new_names`."""

    def __init__(self, dataset: Dataset, source: Loaded) -> None:
        self.dataset, self.series, self.own = dataset, Series.all_in(dataset), OwnChanges.of(dataset)
        self.new_names: Mapping[str, str] = {}
        self._described: dict[str, list[Any]] = {}
        # A user who removed every case means to start again.
        if self.own.things and not source.profile.is_ontology and not self.cases:
            self.own = OwnChanges()
        if not History(dataset.store).is_whole and not source.profile.is_ontology:
            self.series = [*self._unrecorded(source), *self.series]

    def _unrecorded(self, source: Loaded) -> list[Series]:
        """Of what an earlier release imported, an export stands for only its own columns."""
        library, columns = self.dataset.library, source.profile.columns
        recorded = (each.things for each in self.series if each.is_mostly_among(columns))
        added = (iri for iri, quads in self.own.added.items() if any(q.predicate.value == TYPE for q in quads))
        things = set(library.iris[: library.described]).difference(added, *recorded)
        named = {library.table.columns[at].attribute.predicate for at in self._named(columns)}
        predicates = (*sorted(named or columns), TYPE, LABEL)
        coverage = Series.covering((), things)
        return (
            [Series(UNRECORDED, "", "", ReadOptions(), source.profile.tabular, predicates, coverage)] if things else []
        )

    def _named(self, columns: Iterable[str]) -> list[int]:
        iris = [column.attribute.predicate for column in self.dataset.library.table]
        return [at for iri in columns for at in meanings(iri, iris, {}, {}) or meanings(local_name(iri), iris, {}, {})]

    def of(self, thing: str) -> list[Any]:
        """Return what is said of a thing."""
        if thing not in self._described:
            stored = self._old_names.get(thing) or (None if thing in self.new_names else thing)
            quads = filter(is_of_cases, self.dataset.matching(stored) if stored else ())
            self._described[thing] = list(map(under_names(self.new_names), quads) if self.new_names else quads)
        return self._described[thing]

    def as_imported(self, thing: str) -> list[Any]:
        """Return what the sources said of a thing, before the user changed or removed it."""
        return self.own.before(thing, self.of(thing))

    def was_removed(self, thing: str) -> bool:
        return bool(self.own.removed.get(thing)) and not self.of(thing)

    @cached_property
    def _old_names(self) -> dict[str, str]:
        return {new: old for old, new in self.new_names.items()}

    @cached_property
    def cases(self) -> list[str]:
        """The cases that are no part of another."""
        library = self.dataset.library
        wholes = (
            iri for row, iri in enumerate(library.iris[: library.described]) if row not in library.structure.holders
        )
        return [self.new_names.get(iri, iri) for iri in wholes]

    @cached_property
    def columns(self) -> set[str]:
        """The predicates of all that it holds."""
        if (held := self.dataset.columnar) is None:
            return set(self.dataset.values("SELECT DISTINCT ?p { ?s ?p ?o }"))
        return {*held.columns, *(quad.predicate.value for quad in held.rest)}

    def latest_export(self, source: Loaded) -> Series | None:
        """Return the series whose latest table was this very one."""
        return next((each for each in self.series[::-1] if each.ends_with(source) and each.rows), None)

    @cached_property
    def outcomes(self) -> dict[str, set[str]]:
        """For each case, the quantities whose values were recorded as outcomes, and were not there before."""
        found: dict[str, set[str]] = {}
        for outcome in self.dataset.matching(None, LW.outcome):
            said = {quad.predicate.value: quad.object.value for quad in self.dataset.matching(outcome.subject.value)}
            if LW.case in said and LW.quantity in said and not is_beside_own_value(said):
                found.setdefault(self.new_names.get(said[LW.case], said[LW.case]), set()).add(said[LW.quantity])
        return found

    def with_names(self, names: Mapping[str, str]) -> Self:
        """Return the library as it is once some things have other IRIs."""
        other = copy(self)
        for derived in ("_old_names", "cases", "outcomes"):
            vars(other).pop(derived, None)

        def named(iris: Iterable[str]) -> list[str]:
            return [names.get(iri, iri) for iri in iris]

        other.new_names, other._described, other.own = names, {}, self.own.mapped(under_names(names))
        other.series = [replace(s, coverage=Series.covering(named(s.rows), named(s.things))) for s in self.series]
        return other

    def mentions_of_renamed(self) -> set[Quad]:
        """Return the statements, as they are stored, that the new names change."""
        find = self.dataset.matching
        return {quad for iri in self.new_names for quad in (*find(iri), *find(target=iri))}

    def ignored(self, options: ReadOptions, source: Loaded) -> set[str]:
        """Return the columns of earlier exports that the options leave out, or take the ids from."""
        iris, prefixes = sorted({iri for each in self.series for iri in each.columns}), self.dataset.prefixes
        names = filter(None, (*options.ignore, options.id if source.profile.tabular else None))
        return {iris[at] for name in names for at in meanings(name, iris, {}, prefixes)}

    def continued(self, source: Loaded, things: Set[str], columns: Collection[str], replacing: bool) -> list[Series]:
        """Return the series of which an export is the next. Those of other columns or other cases are left out."""
        alike = [each for each in self.series if each.is_mostly_among(columns)]

        def overlaps(series: Series) -> bool:
            shared = len(series.things & things)
            return shared > 0 and shared >= _OVERLAP * min(len(series.things), len(things))

        found = [
            each
            for each in self.series
            if each.ends_with(source)
            or (each.is_from(source) and (each in alike or not each.columns))
            or (each in alike and overlaps(each))
        ]
        return found or (alike if replacing and len(alike) == 1 else [])
