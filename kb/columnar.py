"""Statements with a table's worth of literals held in arrays: the same RDF, without an object for each."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from math import isfinite
from typing import Any, Self

import numpy as np
import pyoxigraph as ox
from numpy.typing import NDArray

from likewise.kb.names import in_natural_order
from likewise.kb.table import Floats, Ints, Mask
from likewise.kb.terms import Literal, NamedNode, Quad, node
from likewise.ontologies.vocabulary import DATA, LABEL, LW, TYPE, XSD

# The datatypes that a table's cells are stored as.
DATATYPES = tuple(NamedNode(XSD + name) for name in ("double", "string", "date", "dateTime"))
DOUBLE, STRING, DATE, DATE_TIME = range(len(DATATYPES))
DEFAULT_GRAPH = ox.DefaultGraph()
_CODES = {datatype: code for code, datatype in enumerate(DATATYPES)}
_IS_A, _CASE = node(TYPE), node(LW.Case)
_LINES_AT_ONCE = 50_000


@dataclass(frozen=True, slots=True, eq=False)
class Literals:
    """One predicate's literal for each of some subjects.

    Parameters
    ----------
    values : array
        A double, or else the position of the literal's text in `texts`; NaN where the subject has none.
    datatypes : array
        Each literal's position in DATATYPES.
    """

    values: Floats
    datatypes: NDArray[np.int8]
    texts: Sequence[str] = ()

    @classmethod
    def blank(cls, size: int) -> Self:
        return cls(np.full(size, np.nan), np.zeros(size, np.int8))

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> Self:
        return cls(np.arange(len(texts), dtype=float), np.full(len(texts), STRING, np.int8), texts)

    @property
    def stated(self) -> Mask:
        return ~np.isnan(self.values)

    def take(self, rows: Ints | Mask) -> "Literals":
        return Literals(self.values[rows], self.datatypes[rows], self.texts)

    def terms(self, rows: Ints) -> Iterator[Literal]:
        """Yield the literals of rows that have one."""
        for value, datatype in zip(self.values[rows].tolist(), self.datatypes[rows].tolist(), strict=True):
            if datatype == DOUBLE:
                yield Literal(value)
            elif datatype == STRING:
                yield Literal(self.texts[int(value)])
            else:
                yield Literal(self.texts[int(value)], datatype=DATATYPES[datatype])

    def distinct_terms(self, rows: Ints) -> tuple[list[Literal], Ints]:
        """Return the different literals of rows that have a text, and each row's position among them."""
        keys = self.values[rows] * len(DATATYPES) + self.datatypes[rows]
        _, firsts, positions = np.unique(keys, return_index=True, return_inverse=True)
        return list(self.terms(rows[firsts])), positions


@dataclass(frozen=True, eq=False)
class Columnar(Collection[Quad]):
    """Some statements, of which the bulk are in columns. Iterating gives them all.

    Parameters
    ----------
    subjects : sequence of str
        The things that the default graph says are an `lw:Case`, in natural order.
    columns : mapping
        By predicate, one label and one value of each attribute that the default graph gives each of them.
    rest : sequence of Quad
        All else, such as what is said of the attributes, links, and a case's further values.
    """

    subjects: Sequence[str] = ()
    columns: Mapping[str, Literals] = field(default_factory=dict)
    rest: Sequence[Quad] = ()

    @classmethod
    def of(cls, cases: Iterable[str], quads: Iterable[Any], others: Iterable[Quad] = ()) -> Self:
        """Put one graph's statements in columns, as the default graph, given its `cases`. `others` stay as they are."""
        subjects = in_natural_order(cases)
        rows = {NamedNode(iri): row for row, iri in enumerate(subjects)}
        columns, rest = defaultdict[NamedNode, _Filling](lambda: _Filling(len(rows))), []
        for quad in quads:
            subject, predicate, value = quad.subject, quad.predicate, quad.object
            if (row := rows.get(subject)) is not None:
                if type(value) is Literal:
                    if _may_be_column(predicate.value) and columns[predicate].takes(row, value):
                        continue
                elif predicate == _IS_A and value == _CASE:
                    continue
            rest.append(Quad(subject, predicate, value))
        filled = {predicate.value: each.literals for predicate, each in columns.items()}
        return cls(subjects, _used(filled), [*rest, *others])

    def __len__(self) -> int:
        return len(self.subjects) + sum(int(each.stated.sum()) for each in self.columns.values()) + len(self.rest)

    def __iter__(self) -> Iterator[Quad]:
        return chain(self.rest, self.statements((TYPE, *self.columns)))

    def __contains__(self, quad: object) -> bool:
        return any(quad == each for each in self)

    def statements(self, predicates: Iterable[str], graph: Any = DEFAULT_GRAPH) -> Iterator[Quad]:
        """Yield what the columns say with some predicates, of which `rdf:type` says that each subject is a case."""
        # Naming the default graph would make this several times slower.
        within = (graph,) if type(graph) is NamedNode else ()
        for predicate in predicates:
            if predicate == TYPE:
                yield from (Quad(NamedNode(iri), _IS_A, _CASE, *within) for iri in self.subjects)
            elif literals := self.columns.get(predicate):
                rows, relation = np.flatnonzero(literals.stated), node(predicate)
                for row, value in zip(rows.tolist(), literals.terms(rows), strict=True):
                    yield Quad(NamedNode(self.subjects[row]), relation, value, *within)

    def texts(self, predicate: str) -> dict[str, str]:
        """Return the text of each subject's literal in a column."""
        literals = self.columns.get(predicate) or Literals.blank(0)
        worded = np.flatnonzero(literals.datatypes != DOUBLE)
        positions = zip(worded.tolist(), literals.values[worded].astype(np.intp).tolist(), strict=True)
        numbers = np.flatnonzero(literals.stated & (literals.datatypes == DOUBLE))
        found = {self.subjects[row]: literals.texts[at] for row, at in positions}
        return found | {self.subjects[row]: Literal(float(literals.values[row])).value for row in numbers.tolist()}

    def n_quads(self, graph: Any) -> Iterator[bytes]:
        """Yield what the columns say, as N-Quads in a graph."""
        import pyarrow as pa
        import pyarrow.compute as pc

        subjects, end = pa.array(self.subjects, pa.string()), f" {graph} .\n" if type(graph) is NamedNode else " .\n"

        def lines(rows: Ints, predicate: str, before: str, objects: Any, after: str) -> Iterator[bytes]:
            for start in range(0, len(rows), _LINES_AT_ONCE):
                part = slice(start, start + _LINES_AT_ONCE)
                pieces = "<", subjects.take(rows[part]), f"> <{predicate}> {before}", objects(part), after + end
                yield "".join(pc.binary_join_element_wise(*pieces, "").to_pylist()).encode()

        def column(predicate: str, literals: Literals) -> Iterator[bytes]:
            rows = np.flatnonzero(literals.stated & (literals.datatypes == DOUBLE))
            numbers = pa.array(literals.values[rows]).cast(pa.string())
            yield from lines(rows, predicate, '"', numbers.__getitem__, f'"^^{DATATYPES[DOUBLE]}')
            rows = np.flatnonzero(literals.datatypes != DOUBLE)
            terms, positions = literals.distinct_terms(rows)
            spelt = pa.array(map(str, terms), pa.string())
            yield from lines(rows, predicate, "", lambda part: spelt.take(positions[part]), "")

        yield from lines(np.arange(len(subjects)), TYPE, "", lambda _: str(_CASE), "")
        for predicate, literals in self.columns.items():
            yield from column(predicate, literals)

    def take(self, chosen: Mask) -> "Columnar":
        """Return what the columns say of some subjects."""
        columns = {predicate: literals.take(chosen) for predicate, literals in self.columns.items()}
        return Columnar(list(compress(self.subjects, chosen.tolist())), _used(columns))

    def renewed(self, things: Collection[Any], now: "Columnar") -> "Columnar":
        """Return the statements with all that is said of some things, given as terms, replaced by what is `now`."""
        gone = {thing.value for thing in things}
        kept = np.array([iri not in gone for iri in self.subjects], bool)
        subjects = in_natural_order(now.subjects, among=list(compress(self.subjects, kept.tolist())))
        is_new, columns = np.array([iri in gone for iri in subjects], bool), {}
        for predicate in {**self.columns, **now.columns}:
            old = self.columns.get(predicate) or Literals.blank(len(kept))
            new = now.columns.get(predicate) or Literals.blank(len(now.subjects))
            both = replace(Literals.blank(len(subjects)), texts=[*old.texts, *new.texts])
            both.values[~is_new], both.datatypes[~is_new] = old.values[kept], old.datatypes[kept]
            both.values[is_new] = np.where(new.datatypes == DOUBLE, new.values, new.values + len(old.texts))
            both.datatypes[is_new] = new.datatypes
            columns[predicate] = _without_unused_texts(both)
        return Columnar(subjects, _used(columns), [*(q for q in self.rest if q.subject not in things), *now.rest])


def joined(parts: Sequence[Iterable[Quad]]) -> Iterable[Quad]:
    """Return the statements of several parts. A table among them keeps its columns."""
    table = next((part for part in parts if isinstance(part, Columnar)), None)
    if table is None:
        return chain.from_iterable(parts)
    return replace(table, rest=[quad for part in parts for quad in (table.rest if part is table else part)])


class _Filling:
    """A column that is being filled, a literal at a time."""

    def __init__(self, size: int) -> None:
        self._values, self._datatypes, self._texts = array("d", [np.nan]) * size, bytearray(size), dict[str, int]()

    def takes(self, row: int, literal: Literal) -> bool:
        """Put a literal in a row, unless the row has one or no column can hold it."""
        if (datatype := _CODES.get(literal.datatype)) is None or isfinite(self._values[row]):
            return False
        if datatype != DOUBLE:
            self._values[row], self._datatypes[row] = self._texts.setdefault(literal.value, len(self._texts)), datatype
            return True
        try:
            number = float(literal.value)
        except ValueError:
            return False
        if is_exact := isfinite(number) and Literal(number) == literal:
            self._values[row] = number
        return is_exact

    @property
    def literals(self) -> Literals:
        return Literals(np.frombuffer(self._values), np.frombuffer(self._datatypes, np.int8), list(self._texts))


def _may_be_column(predicate: str) -> bool:
    return predicate.startswith(DATA) or predicate == LABEL


def _used(columns: Mapping[str, Literals]) -> dict[str, Literals]:
    return {predicate: literals for predicate, literals in columns.items() if literals.stated.any()}


def _without_unused_texts(literals: Literals) -> Literals:
    """What was removed from a library must not live on in its snapshot."""
    worded, values = literals.datatypes != DOUBLE, literals.values.copy()
    used, values[worded] = np.unique(values[worded].astype(np.intp), return_inverse=True)
    return Literals(values, literals.datatypes, [literals.texts[at] for at in used.tolist()])
