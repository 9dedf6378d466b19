"""Gathering a store's statements into a library."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

from likewise.kb.authored import Authored, key
from likewise.kb.cycl import Fact, facts_in, spell
from likewise.kb.errors import LikewiseError
from likewise.kb.graph import Graph
from likewise.kb.library import Library
from likewise.kb.measurements import flatten_measurements
from likewise.kb.names import folded, local_name, public_name, with_suffix
from likewise.kb.read.cells import Cells
from likewise.kb.read.columns import names_a_code, read_column
from likewise.kb.read.quantities import Conventions
from likewise.kb.read.tables import KIND_CLASSES
from likewise.kb.read.units import unit_named
from likewise.kb.structure import (
    Expression,
    Structure,
    declares_predicate,
    entities_in,
    expression,
    find_holders,
    vocabulary_of,
)
from likewise.kb.table import Attribute, Column, Kind, Table
from likewise.kb.terms import DATE_TYPES, Literal, NamedNode, Quad, number_in
from likewise.ontologies.vocabulary import (
    BROADER,
    DATA,
    LABEL,
    LEVEL_FUNCTIONS,
    LEVELS,
    LW,
    PREFIXES,
    SUBCLASS_OF,
    TYPE,
    XSD,
)

_SCHEMA = (*(PREFIXES[name] for name in ("lw", "owl", "rdf", "rdfs", "skos", "prov")), "http://qudt.org/schema/")
_OF_CASES = (LW.Case, LW.Microtheory, PREFIXES["owl"] + "NamedIndividual", PREFIXES["owl"] + "Thing")
_NAMING = ("name", "prefLabel", "title")
_QUDT_UNITS = ("http://qudt.org/schema/qudt/unit", "http://qudt.org/schema/qudt/hasUnit")
_MOST_FLAGS = 60

Pairs = list[tuple[str, Any]]


def gather(quads: Iterable[Quad], prefixes: Mapping[str, str]) -> Library:
    """Build the library that the statements describe."""
    said: dict[str, Pairs] = defaultdict(list)
    compound: list[tuple[str | None, Fact]] = []
    theories: dict[str, set[str]] = defaultdict(set)
    for graph, facts in facts_in(quads).items():
        theory = graph.value if graph and (NamedNode(TYPE), graph, NamedNode(LW.Microtheory)) in facts else None
        for fact in facts:
            if (triple := _as_triple(fact)) is None:
                compound.append((theory, fact))
                continue
            said[triple[0]].append(triple[1])
            if theory:
                theories[triple[1][0]].add(theory)

    flattened = flatten_measurements(said)
    said = defaultdict(list, flattened.said)
    said[LW.note] += ((iri, Literal(note)) for iri, note in flattened.notes.items())
    said[LW.unit] += ((iri, Literal(unit)) for iri, unit in flattened.units.items() if unit)
    names = [
        pair for iri, pairs in said.items() if local_name(iri) in _NAMING and not iri.startswith(DATA) for pair in pairs
    ]
    labels = _labels(names) | _labels(said[LABEL])
    types = [(subject, kind) for subject, kind in said[TYPE] if isinstance(kind, NamedNode)]
    data = {predicate: pairs for predicate, pairs in said.items() if not predicate.startswith(_SCHEMA)}
    described = {iri: row for row, iri in enumerate(_case_iris(data, types, said[SUBCLASS_OF] + said[BROADER]))}
    declarations = [fact for s, kind in types if declares_predicate(fact := (NamedNode(TYPE), NamedNode(s), kind))]
    structure, data = _structure(data, compound, declarations, theories, described)
    linked = {end for pairs in _links(data).values() for start, end in pairs if start in described}
    iris = (*described, *sorted(linked - described.keys()))
    rows = {iri: row for row, iri in enumerate(iris)}
    classes = _classes(types, said[SUBCLASS_OF], rows)
    attributes = _declared_attributes(said, types)
    columns = _Columns(rows, labels, attributes)
    found = [column for predicate, pairs in data.items() for column in columns.of_property(predicate, pairs)]
    memberships = [(iris[row], NamedNode(kind)) for kind, members in classes.items() for row in members]
    direct = [(s, kind) for s, kind in types if kind.value in classes]
    if memberships:
        single = len({subject for subject, _ in direct}) == len(direct)
        found += columns.of_property(TYPE, direct if single else memberships)
    found += columns.of_levels(said[TYPE])
    # A column that a table left empty is still an attribute.
    empty = (s for s, kind in types if kind.value == LW.Attribute and s not in said and s in attributes)
    found += (Column(attributes[iri], np.full(len(iris), np.nan)) for iri in empty)
    return Library(
        iris=iris,
        described=len(described),
        table=Table(len(iris), _distinctly_named(found)),
        labels=labels,
        prefixes=prefixes,
        classes=classes,
        declared={
            folded(local_name(iri)): (None if a.kind == "link" else a.kind, a.unit) for iri, a in attributes.items()
        },
        authored=Authored.of(
            said, (stated for _, fact in compound if isinstance(stated := expression(fact), tuple)), labels
        ),
        structure=structure,
        graph=Graph.of(rows, _links(data | {TYPE: direct})),
        notes=tuple(sorted(note.value for subject, note in said[LW.note] if subject == LW.Case)),
        noun=_noun(said[LW.plural], classes, labels, len(described) - len(structure.holders)),
    )


def _as_triple(fact: Any) -> tuple[str, tuple[str, Any]] | None:
    if len(fact) not in (2, 3) or not isinstance(fact[0], NamedNode) or not isinstance(fact[1], NamedNode):
        return None
    if len(fact) == 2:  # (liquid water) says what (isa water liquid) says.
        return TYPE, (fact[1].value, fact[0])
    predicate = fact[0].value
    return (
        (predicate, (fact[1].value, fact[2])) if predicate == TYPE or isinstance(fact[2], Literal | NamedNode) else None
    )


def _links(data: Mapping[str, Pairs]) -> dict[str, list[tuple[str, str]]]:
    found = {p: [(s, o.value) for s, o in pairs if isinstance(o, NamedNode)] for p, pairs in data.items()}
    return {predicate: pairs for predicate, pairs in found.items() if pairs}


def _labels(pairs: Pairs) -> dict[str, str]:
    texts = ((s, text) for s, text in pairs if isinstance(text, Literal))
    ranked = sorted(((text.language or "en")[:2] != "en", text.value, s) for s, text in texts)
    return {subject: text for _, text, subject in reversed(ranked)}


def _natural(iri: str) -> list[Any]:
    return [(len(part), part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", iri))]


def _case_iris(data: Mapping[str, Pairs], types: Pairs, subclasses: Pairs) -> tuple[str, ...]:
    """Return the things that the data describes, leaving out classes, properties and bare link targets."""
    described = {subject for pairs in data.values() for subject, _ in pairs}
    tabled = {subject for subject, kind in types if kind.value in _OF_CASES[:2]}
    schema = {s for s, kind in types if kind.value.startswith(_SCHEMA) and kind.value not in _OF_CASES}
    schema |= (
        {kind.value for _, kind in types}
        | {end for subject, wide in subclasses for end in (subject, wide.value)} - described
        | data.keys()
    )
    typed = {subject for subject, _ in types}
    # A thing that only one other links to may be its part, however little is said of it.
    uses = Counter(v.value for pairs in data.values() for _, v in pairs if isinstance(v, NamedNode))
    shared = {iri for iri, count in uses.items() if count > 1}
    return tuple(sorted((described | (typed - shared)) - schema | tabled, key=_natural))


def _structure(
    data: Mapping[str, Pairs],
    compound: Sequence[tuple[str | None, Fact]],
    declarations: Sequence[Fact],
    theories: Mapping[str, set[str]],
    rows: Mapping[str, int],
) -> tuple[Structure, dict[str, Pairs]]:
    """Find parts and facts. Also returns the data without the links that lie within a case."""
    links = {p: [(rows.get(s, -1), rows.get(o, -1)) for s, o in pairs] for p, pairs in _links(data).items()}
    holders = find_holders(links)
    for iri, (theory, *others) in theories.items():
        if not others and iri != theory and iri in rows and rows[iri] not in holders:
            holders[rows[iri]] = rows[theory], "part"
    for theory in set().union(*theories.values()):
        holders.pop(rows[theory], None)
    if not holders and not compound:
        return Structure(), dict(data)
    whole = Structure(holders).whole
    wholes = {iri: whole(row) for iri, row in rows.items()}
    facts: dict[int, set[Expression]] = defaultdict(set)
    outward: dict[str, Pairs] = defaultdict(list)
    for predicate, pairs in data.items():
        for subject, value in pairs:
            if isinstance(value, NamedNode) and subject in rows and wholes.get(value.value) == wholes[subject]:
                facts[wholes[subject]].add((local_name(predicate), public_name(subject), public_name(value.value)))
            else:
                outward[predicate].append((subject, value))
    by_name = {public_name(iri): row for iri, row in wholes.items()}
    for name, fact in compound:
        stated: Any = expression(fact)
        for row in [rows[name]] if name else {by_name[e] for e in entities_in(stated) if e in by_name}:
            facts[row].add(stated)
    ordered = {row: tuple(sorted(found, key=repr)) for row, found in facts.items()}
    vocabulary = vocabulary_of(declarations, (fact for found in ordered.values() for fact in found))
    return Structure(holders, ordered, vocabulary), outward


def _classes(types: Pairs, subclasses: Pairs, rows: Mapping[str, int]) -> dict[str, list[int]]:
    wider = defaultdict(list)
    for narrow, wide in subclasses:
        if isinstance(wide, NamedNode):
            wider[narrow].append(wide.value)
    direct = defaultdict(list)
    for subject, kind in types:
        if subject in rows:
            direct[kind.value].append(rows[subject])
    members: dict[str, set[int]] = defaultdict(set)
    for kind, found in direct.items():
        reached = [kind]
        for each in reached:
            reached += (wide for wide in wider[each] if wide not in reached)
            if not each.startswith(_SCHEMA):
                members[each].update(found)
    return {kind: sorted(found) for kind, found in sorted(members.items())}


def _declared_attributes(said: Mapping[str, Pairs], types: Pairs) -> dict[str, Attribute]:
    """Return what is stated about each property, or another of its name. The kind is `link` where none is stated."""
    # A table calls any numbers a quantity, so an author's other word for them comes last, and wins.
    kinds: dict[str, Any] = {
        key(s): kind for kind, iri in KIND_CLASSES.items() for s, stated in types if stated.value == iri
    }
    units = {
        key(s): unit_named(unit.value)
        for predicate in (*_QUDT_UNITS, LW.unit)
        for s, unit in sorted(said.get(predicate, ()), key=str)
    }
    # The unit in which a table's values were stored outranks one stated for a namesake.
    own_units = {s: unit_named(unit.value) for s, unit in sorted(said[LW.unit], key=str)}
    commas = {subject for subject, mark in said[LW.decimalMark] if mark.value == ","}
    notes = defaultdict(list)
    for subject, note in said[LW.note]:
        notes[subject].append(str(note.value))
    named = {s for s, kind in types if kind.value in KIND_CLASSES.values()} | own_units.keys() | said.keys()
    return {
        iri: Attribute(
            local_name(iri),
            kinds.get(key(iri), "link"),
            iri,
            own_units.get(iri) or units.get(key(iri)),
            tuple(sorted(notes[iri])),
            decimal_comma=iri in commas,
        )
        for iri in sorted(named)
        if key(iri) in kinds or key(iri) in units
    }


class _Columns:
    """Builds the columns of a library's rows."""

    def __init__(self, rows: Mapping[str, int], labels: Mapping[str, str], declared: Mapping[str, Attribute]) -> None:
        self.rows, self.labels, self.declared = rows, labels, declared

    def of_property(self, iri: str, statements: Pairs) -> list[Column]:
        pairs = [(self.rows[subject], value) for subject, value in statements if subject in self.rows]
        if not pairs:
            return []
        attribute = self.declared.get(iri) or Attribute(local_name(iri), "link", iri)
        if sum(isinstance(value, NamedNode) for _, value in pairs) > len(pairs) / 2:
            return self._links(replace(attribute, kind="link"), pairs)
        pairs = [(row, value) for row, value in pairs if isinstance(value, Literal)]
        numbers = [(row, number) for row, value in pairs if (number := number_in(value)) is not None]
        stated = None if attribute.kind == "link" else attribute.kind
        if len(numbers) > len(pairs) / 2 and (attribute.numeric or not (stated or names_a_code(attribute.name))):
            dated = sum(value.datatype.value in DATE_TYPES for _, value in pairs[:200]) > len(pairs[:200]) / 2
            return [self._numbers(replace(attribute, kind="date" if dated else stated or "quantity"), numbers)]
        texts = sorted((row, _text(value)) for row, value in pairs)
        if len({row for row, _ in texts}) < len(texts) and not attribute.numeric:
            return self._flags(attribute, texts)
        return [self._typed(attribute, stated, texts)]

    def _numbers(self, attribute: Attribute, numbers: list[tuple[int, float]]) -> Column:
        values = np.full(len(self.rows), np.nan)
        rows = [row for row, _ in numbers]
        values[rows] = [number for _, number in numbers]
        if len(set(rows)) < len(rows):
            several = defaultdict(list)
            for row, number in numbers:
                several[row].append(number)
            values[list(several)] = [median(each) for each in several.values()]
            attribute = replace(attribute, notes=(*attribute.notes, "a case with several values has their median"))
        return Column(attribute, values)

    def _by_row(self, texts: Iterable[tuple[int, str]]) -> list[str | None]:
        names: list[str | None] = [None] * len(self.rows)
        for row, text in texts:
            names[row] = text
        return names

    def _typed(self, attribute: Attribute, stated: Kind | None, texts: list[tuple[int, str]]) -> Column:
        """Read untyped literals as a table's cells are read."""
        if stated in ("category", "text"):
            return Column.of_names(attribute, self._by_row(texts))
        cells = Cells.of(attribute.name, pd.Series(self._by_row(texts), dtype=object), [0] * len(self.rows))
        try:
            column = read_column(cells, Conventions(), stated, attribute.unit)
        except LikewiseError as error:
            # Stored statements must always make a library, so that a mistake in them can be corrected.
            return Column.of_names(
                replace(
                    attribute,
                    kind="category",
                    notes=(f"it is read as names, since {str(error).partition(': ')[2].rstrip('.')}",),
                ),
                self._by_row(texts),
            )
        return replace(column, attribute=replace(column.attribute, iri=attribute.iri))

    def _links(self, attribute: Attribute, pairs: list[tuple[int, Any]]) -> list[Column]:
        targets = sorted({value.value for _, value in pairs if isinstance(value, NamedNode)})
        wanted = {iri: self.labels.get(iri) or local_name(iri) for iri in targets}
        uses = Counter(map(folded, wanted.values()))
        names = {iri: name if uses[folded(name)] == 1 else f"{name} <{iri}>" for iri, name in wanted.items()}
        texts = sorted({(row, names[value.value]) for row, value in pairs if isinstance(value, NamedNode)})
        if len({row for row, _ in texts}) < len(texts):
            # Links to many different things are the graph's to follow.
            return self._flags(attribute, texts) if len(targets) <= _MOST_FLAGS else []
        column = Column.of_names(attribute, self._by_row(texts))
        iri_of = {name: iri for iri, name in names.items()}
        return [replace(column, iris=tuple(iri_of[label] for label in column.labels))]

    def _flags(self, attribute: Attribute, texts: list[tuple[int, str]]) -> list[Column]:
        """A property with several values a case gives a yes-or-no column for each common value."""
        holders = defaultdict(list)
        for row, text in texts:
            holders[text].append(row)
        common = sorted((text for text in holders if len(holders[text]) > 1), key=lambda t: (-len(holders[t]), t))
        blank = np.full(len(self.rows), np.nan)
        blank[[row for text in common[:_MOST_FLAGS] for row in holders[text]]] = 0
        columns = []
        for text in common[:_MOST_FLAGS]:
            values = blank.copy()
            values[holders[text]] = 1
            flag = Attribute(f"{attribute.name} {text}", "category", with_suffix(attribute.iri, text), flag=True)
            columns.append(Column(flag, values, ("no", "yes")))
        return columns

    def of_levels(self, memberships: Pairs) -> Iterator[Column]:
        """Make a column of each quantity for which an author stated Low, Medium or High."""
        stated = defaultdict(list)
        for subject, kind in memberships:
            match kind:
                case (NamedNode(value=function), NamedNode(value=quantity), context) if (
                    function in LEVEL_FUNCTIONS and subject in self.rows
                ):
                    stated[quantity, spell(context)].append(
                        (self.rows[subject], LEVELS[LEVEL_FUNCTIONS.index(function)])
                    )
        for (quantity, context), levels in stated.items():
            name = f"level of {local_name(quantity)} among {context}"
            attribute = Attribute(name, "category", with_suffix(quantity, name), about=quantity)
            yield Column.of_names(attribute, self._by_row(sorted(levels)))


def _text(value: Literal) -> str:
    if value.datatype.value == XSD + "boolean":
        return "yes" if value.value in ("true", "1") else "no"
    return value.value


def _distinctly_named(columns: Sequence[Column]) -> tuple[Column, ...]:
    uses = Counter(column.attribute.name for column in columns)
    named = (
        column
        if uses[column.attribute.name] == 1
        else replace(column, attribute=replace(column.attribute, name=public_name(column.attribute.iri)))
        for column in columns
    )
    return tuple(sorted(named, key=lambda column: (folded(column.attribute.name), column.attribute.iri)))


def _noun(plurals: Pairs, classes: Mapping[str, list[int]], labels: Mapping[str, str], cases: int) -> str:
    universal = [kind for kind, members in classes.items() if len(members) == cases]
    stated = [str(plural.value) for kind, plural in plurals if kind in (LW.Case, *universal)]
    if len(stated) == 1:
        return stated[0]
    return f"{labels.get(universal[0]) or local_name(universal[0])} cases" if universal else "all cases"
