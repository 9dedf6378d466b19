"""Finding the library's case for each row of a table. A number that the library gave is not a source's id."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from functools import cache, cached_property
from typing import Any

import numpy as np

from likewise.kb.authored import key
from likewise.kb.case_ids import FORMER, estimated_cases, is_provisional, next_number
from likewise.kb.columnar import Columnar
from likewise.kb.errors import LikewiseError
from likewise.kb.names import SCHEMA, data_iri, folded, local_name, public_name
from likewise.kb.read.sources import Loaded
from likewise.kb.refresh.holdings import Holdings
from likewise.kb.refresh.likeness import is_plainly_another, leeway
from likewise.kb.refresh.own_exports import is_own_export
from likewise.kb.refresh.report import OtherCaseError
from likewise.kb.refresh.rows import (
    Row,
    amended_rows,
    are_unlike,
    differing,
    row_of,
    rows_in,
    running_columns,
    same_rows,
    without,
)
from likewise.kb.refresh.things import Describe, by_subject, cell_key, is_case, is_part
from likewise.kb.revision import spelt_term
from likewise.kb.terms import Literal, number_in
from likewise.ontologies.vocabulary import DATA, LABEL, LW

# Fewer values than these neither show that two cases are one, nor that they are two.
_FEWEST_TELLING = 3


class Recognition:
    """The rows of one table, each under the IRI in `names`, and the cases of one library.

    Attributes
    ----------
    cases : dict
        The IRI that each row's case has after the import.
    new_names : dict
        The IRIs that cases of the library take: a row's id, or another name if their number is another case's id.
    unlabelled : set of str
        The rows whose ids only point to a case, and do not name it.
    is_own_export : bool
        Whether the table is the library's own export.
    """

    def __init__(
        self,
        source: Loaded,
        holdings: Holdings,
        names: Sequence[str],
        flat: Columnar | None,
        describe: Describe,
        filled: Set[str],
    ) -> None:
        self._source, self._holdings, self._names, self._flat, self._describe = source, holdings, names, flat, describe
        self._filled, self._columns = filled, tuple(sorted(filled & holdings.columns))
        self.rows_in: Callable[[Columnar, tuple[str, ...]], dict[str, Row]] = cache(rows_in)
        self.is_own_export = is_own_export(source, holdings.dataset)
        self.new_names, self.unlabelled = dict[str, str](), set[str]()
        same = holdings.latest_export(source)
        known = dict(zip(names, same.rows, strict=True)) if same and len(same.rows) == len(names) else None
        if source.rows and source.rows.ids is not None:
            self.cases = self._by_ids(known)
        else:
            known, first = known or self._by_values(names, self._all), next_number(holdings.dataset)
            new = {name: f"{DATA}{first + at}" for at, name in enumerate(n for n in names if n not in known)}
            self.cases = {name: known.get(name) or new[name] for name in names}

    @cached_property
    def _all(self) -> list[str]:
        """The library's cases, and those that the user removed."""
        holdings, own = self._holdings, self._holdings.own
        return [
            *holdings.cases,
            *(i for i in sorted(own.things) if holdings.was_removed(i) and is_case(own.removed[i])),
        ]

    @cached_property
    def _numbered(self) -> dict[str, None]:
        """Those of them whose names the library gave."""
        found, held, own = list(filter(is_provisional, self._all)), self._holdings.dataset.columnar, self._holdings.own
        labelled = {*(held.texts(LABEL) if held and found else ())}
        labelled.update(iri for iri, quads in own.removed.items() if any(q.predicate.value == LABEL for q in quads))
        return dict.fromkeys(iri for iri in found if iri not in labelled)

    @cached_property
    def _added(self) -> set[str]:
        """The cases that the user added, and that no table has brought since."""
        added = (iri for iri, quads in self._holdings.own.added.items() if is_case(quads))
        return {iri for iri in added if not any(iri in each.things for each in self._holdings.series if each.tabular)}

    def _by_ids(self, known: Mapping[str, str] | None) -> dict[str, str]:
        ids, named, respelt = set(self._names), set(self._all).difference(self._numbered), self._respelt()
        if known is None:
            known = {new: old for old, new in self._ids_in_column().items()}
            rows = [name for name in self._names if name not in named and name not in known and name not in respelt]
            taken = set(known.values())
            known |= self._among_numbered(rows, [case for case in self._numbered if case not in taken])
            self._refuse_other_cases(sorted(ids & named & self._added))
        self.new_names = {old: new for new, old in known.items() if old != respelt.get(new, new)}
        self.is_own_export &= not self.new_names
        wanted, placed = ids.union(self.new_names.values()), set(known.values())
        if taken := (set(self.new_names.values()) & named - placed).intersection(self._holdings.cases):
            raise LikewiseError(f'The id "{public_name(min(taken))}" is that of another case in the library.')
        dataset = self._holdings.dataset
        retired = {data_iri(name) for name in dataset.recorded(LW.retiredId)}
        gone = (retired & estimated_cases(dataset)).difference(self._all) if retired else set()
        if in_the_way := sorted(gone.union(self._numbered) & wanted - placed):
            used = {*self._all, *wanted, *estimated_cases(dataset)}
            self.new_names |= {case: _former(case, used) for case in in_the_way}
        pointing = self.is_own_export or not self._is_wide
        self.unlabelled = {*respelt, *(name for name in ids if pointing and known.get(name) == name)}
        self.unlabelled |= set(filter(is_provisional, ids - named)) if self.is_own_export else set()
        return {name: respelt.get(name, name) for name in self._names}

    @cached_property
    def _is_wide(self) -> bool:
        """Whether the table has enough of the cases' columns for their values to say which case a row is."""
        held = [iri for iri in self._holdings.columns if not iri.startswith(SCHEMA)]
        numbered = (each for each in self._holdings.series if not each.options.id)
        return 2 * len(self._columns) > len(held) or any(each.is_mostly_among(self._columns) for each in numbered)

    def _among_numbered(self, rows: Sequence[str], cases: Sequence[str]) -> dict[str, str]:
        """Pair rows that have ids with numbered cases: by their values, and by number only as far as those allow."""
        namesakes = set(rows).intersection(cases)
        if not self._is_wide or len(self._columns) <= 1:
            if namesakes and not self._is_wide and self._source.options.id != "case" and len(namesakes) < len(rows):
                raise LikewiseError(
                    f'Its id "{public_name(min(namesakes))}" is also the number of a case that came without an id, and '
                    "it has too few columns to show whether they are one. First import those cases with their ids. If "
                    "its ids are the library's numbers, call their column case. Nothing was changed."
                )
            rows, cases = ([each for each in side if each not in namesakes] for side in (rows, cases))
            return {name: name for name in namesakes} | (self._by_values(rows, cases) if self._is_wide else {})
        found = self._by_values(rows, cases)
        kept = sum(name == case for name, case in found.items())
        pairs = self._pairs({name: name for name in namesakes - found.keys() - set(found.values())})
        if self.is_own_export and kept == len(found) > 0:
            return found | {name: name for name in pairs}
        unlike = {name for name, pair in pairs.items() if len(self._columns) >= _FEWEST_TELLING and are_unlike(*pair)}
        if 2 * kept < len(found) or (not kept and 2 * len(unlike) > len(pairs)):
            return found
        # The number of a case that the user added was never that of a row.
        unlike |= {name for name in pairs.keys() & self._added if differing(*pairs[name])}
        return found | {name: name for name in pairs if name not in unlike}

    def _pairs(self, cases: Mapping[str, str]) -> dict[str, tuple[Row, Row]]:
        """Return some rows, each with its case as that was imported, or else added."""
        held = {case: row for case, row in self._held_rows([*cases.values()]) if any(c is not None for c in row)}
        rows, empty = self._rows(cases), (None,) * len(self._columns)
        return {name: (rows[name], held.get(case, empty)) for name, case in cases.items()}

    def _refuse_other_cases(self, added: Sequence[str]) -> None:
        """Refuse a row that has the id of a case that the user added, and is plainly not that case."""
        if self.is_own_export or not added:
            return
        holdings, ids = self._holdings, set(added)
        leeways = {column.attribute.iri: leeway(column) for column in holdings.dataset.library.table}
        flat = self._flat and self._flat.take(np.array([iri in ids for iri in self._flat.subjects], bool))
        in_columns = by_subject(flat.statements(self._columns)) if flat else {}
        for case in added:
            ours, theirs = (
                {q.predicate.value: q.object for q in quads if q.predicate.value in self._columns and not is_part(q)}
                for quads in (holdings.of(case), (*in_columns.get(case, ()), *self._describe(case)))
            )
            both = sorted(ours.keys() & theirs.keys())
            apart = [iri for iri in both if not _is_about(ours[iri], theirs[iri], leeways.get(iri, 0))]
            if is_plainly_another(len(apart), len(both)):
                values = (f"{local_name(p)} {spelt_term(theirs[p])} for your {spelt_term(ours[p])}" for p in apart)
                remedy = (
                    "Withdraw the outcome that added it, and import the file. Then record the outcome again, under "
                    "the id that its case has there, or else under a new one."
                    if case in holdings.outcomes
                    else "If they are two cases, remove yours and add it under another id. If they are one, correct "
                    "yours to the row's values."
                )
                raise OtherCaseError(
                    holdings.dataset.name,
                    name := public_name(case),
                    f'You added a case "{name}", and the row with that id looks like another: it has '
                    f"{', '.join(values)}. {remedy} Nothing was changed.",
                )

    def _respelt(self) -> dict[str, str]:
        """Return the cases whose ids have only gained or lost leading zeros, as they do in a spreadsheet."""

        def by_number(iris: Iterable[str]) -> dict[str, str]:
            found = defaultdict[str, list[str]](list)
            for iri in (each for each in iris if each.removeprefix(DATA).isdecimal()):
                found[iri.removeprefix(DATA).lstrip("0")].append(iri)
            return {number: iris[0] for number, iris in found.items() if len(iris) == 1}

        if not any(iri.startswith(f"{DATA}0") for iri in (*self._names, *self._all)):
            return {}
        theirs, ours = by_number(self._names), by_number(case for case in self._all if case not in self._numbered)
        cases = {name: ours[number] for number, name in theirs.items() if ours.get(number, name) != name}
        others = {name for name, pair in self._pairs(cases).items() if are_unlike(*pair)}
        return cases if 2 * len(others) <= len(cases) else {}

    def _ids_in_column(self) -> dict[str, str]:
        """Return the ids for numbered cases, if an earlier import took the column of ids for an attribute."""
        column, holdings = folded(self._source.options.id or ""), self._holdings
        if (iri := next((each for each in holdings.columns if key(each) == column), None)) is None:
            return {}
        stated = (quad for case in self._numbered for quad in holdings.as_imported(case) if quad.predicate.value == iri)
        ids = {quad.subject.value: data_iri(quad.object.value) for quad in stated}
        return ids if len(set(ids.values())) == len(ids) else {}

    def _by_values(self, names: Sequence[str], cases: Sequence[str]) -> dict[str, str]:
        has_ids = bool(self._source.profile.cases)
        if not (names and cases and self._columns) or (2 * len(self._columns) < len(self._filled) and not has_ids):
            return {}
        export = self._rows(names)
        held = [(case, row) for case, row in self._held_rows(cases) if row.count(None) < len(row)]
        found = {case: case for case, row in held if export.get(case) == row} if has_ids else {}

        def unpaired() -> tuple[dict[str, Row], list[tuple[str, Row]]]:
            taken = set(found.values())
            return {n: row for n, row in export.items() if n not in found}, [e for e in held if e[0] not in taken]

        found |= same_rows(*unpaired())
        rows, others = unpaired()
        if running := running_columns(rows.values(), [row for _, row in others]):
            export = {name: without(row, running) for name, row in export.items()}
            held = [(case, without(row, running)) for case, row in held]
            found |= same_rows(*unpaired())
        # Only an export that repeats most of the earlier ones shows that a row is gone, and so may have been amended.
        seen, series = set(found.values()), self._holdings.series
        repeated = (each.things for each in series if 2 * len(seen & each.things) >= len(each.rows or each.things))
        gone = set[str]().union(*repeated) - seen if seen else set()
        return found | amended_rows(export, unpaired()[0], [each for each in held if each[0] in gone])

    def likely_doubles(self) -> list[tuple[str, str]]:
        """Return each case that the user added, with the case of a row that has all its values and more."""
        cases = set(self.cases.values())
        added = [case for case in sorted(self._added) if self.new_names.get(case, case) not in cases]
        by_gaps = defaultdict[tuple[int, ...], dict[Row, str]](dict)
        for case in added:
            row = row_of(case, self._holdings.of, self._columns)
            gaps = tuple(at for at, cell in enumerate(row) if cell is None)
            if len(row) - len(gaps) >= _FEWEST_TELLING:
                by_gaps[gaps][without(row, gaps)] = self.new_names.get(case, case)
        rows, found = self._rows(self._names if by_gaps else ()), defaultdict[str, list[str]](list)
        for gaps, own in by_gaps.items():
            for name, row in rows.items():
                if twin := own.get(without(row, gaps)):
                    found[twin].append(self.cases[name])
        return [(public_name(case), public_name(twins[0])) for case, twins in sorted(found.items()) if not twins[1:]]

    def _rows(self, names: Collection[str]) -> dict[str, Row]:
        rows = self.rows_in(self._flat, self._columns) if self._flat and names else {}
        return {name: rows.get(name) or row_of(name, self._describe, self._columns) for name in names}

    @cached_property
    def irregular(self) -> set[str]:
        """The things of which the library's columns do not tell all: the user changed them, or they have more."""
        held = self._holdings.dataset.columnar
        rest = (quad for quad in (held.rest if held else ()) if not quad.predicate.value.startswith(SCHEMA))
        return self._holdings.own.things | {getattr(quad.subject, "value", "") for quad in rest}

    def _held_rows(self, cases: Sequence[str]) -> Iterator[tuple[str, Row]]:
        """Yield each case as it is; and then, since the user may have changed it or a part, as it was imported."""
        holdings, held, columns = self._holdings, self._holdings.dataset.columnar, self._columns
        rows = self.rows_in(held, columns) if held and cases else {}
        closer = dict.fromkeys(case for case in cases if case in self.irregular or case not in rows)
        yield from ((case, row_of(case, holdings.of, columns) if case in closer else rows[case]) for case in cases)
        yield from ((case, row_of(case, holdings.as_imported, columns)) for case in closer if holdings.own.things)


def _is_about(one: Any, other: Any, leeway: float) -> bool:
    first, second = (number_in(term) if type(term) is Literal else None for term in (one, other))
    return cell_key(one) == cell_key(other) if first is None or second is None else abs(first - second) <= leeway


def _former(case: str, used: Set[str]) -> str:
    while case in used:
        case = data_iri(FORMER + public_name(case))
    return case
