"""Gathering a store's statements into a library."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from likewise.kb.authored import Authored, key
from likewise.kb.cycl import Fact, facts_in
from likewise.kb.graph import Graph
from likewise.kb.library import Library
from likewise.kb.measurements import flatten_measurements
from likewise.kb.names import local_name, public_name
from likewise.kb.properties import Columns, declared_attributes, distinctly_named
from likewise.kb.structure import (
    Expression,
    Structure,
    declares_predicate,
    entities_in,
    expression,
    find_holders,
    vocabulary_of,
)
from likewise.kb.table import Column, Table
from likewise.kb.terms import Literal, NamedNode, Pairs, Quad
from likewise.ontologies.vocabulary import (
    BROADER,
    DATA,
    LABEL,
    LW,
    PREFIXES,
    SUBCLASS_OF,
    TYPE,
)

# The namespaces whose terms say what things are, and are never attributes of cases.
SCHEMA = (
    *(PREFIXES[name] for name in ("lw", "owl", "rdf", "rdfs", "skos", "prov")),
    "http://qudt.org/schema/",
    "http://www.w3.org/ns/shacl#",
)
_OF_CASES = (LW.Case, LW.Microtheory, PREFIXES["owl"] + "NamedIndividual", PREFIXES["owl"] + "Thing")
_TERMS = (NamedNode, Literal, tuple)
_NAMING = ("name", "prefLabel", "title")


def gather(quads: Iterable[Quad], prefixes: Mapping[str, str]) -> Library:
    """Build the library that the statements describe."""
    said: dict[str, Pairs] = defaultdict(list)
    compound: list[tuple[str | None, Fact]] = []
    theories: dict[str, set[str]] = defaultdict(set)
    for graph, facts in facts_in(quads).items():
        theory = graph.value if graph and (NamedNode(TYPE), graph, NamedNode(LW.Microtheory)) in facts else None
        # What is said about a statement, in RDF 1.2, is no attribute of a case.
        for fact in (each for each in facts if isinstance(each[-1], _TERMS)):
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
    data = {predicate: pairs for predicate, pairs in said.items() if not predicate.startswith(SCHEMA)}
    described = {iri: row for row, iri in enumerate(_case_iris(data, types, said[SUBCLASS_OF] + said[BROADER]))}
    declarations = [fact for s, kind in types if declares_predicate(fact := (NamedNode(TYPE), NamedNode(s), kind))]
    structure, data = _structure(data, compound, declarations, theories, described)
    linked = {end for pairs in _links(data).values() for start, end in pairs if start in described}
    iris = (*described, *sorted(linked - described.keys()))
    rows = {iri: row for row, iri in enumerate(iris)}
    classes = _classes(types, said[SUBCLASS_OF], rows)
    attributes = declared_attributes(said, types)
    columns = Columns(rows, labels, attributes)
    found = [column for predicate, pairs in data.items() for column in columns.of_property(predicate, pairs)]
    memberships = [(iris[row], NamedNode(kind)) for kind, members in classes.items() for row in members]
    direct = [(s, kind) for s, kind in types if kind.value in classes]
    if memberships:
        single = len({subject for subject, _ in direct}) == len(direct)
        found += columns.of_property(TYPE, direct if single else memberships)
    # A column that a table left empty is still an attribute.
    empty = (s for s, kind in types if kind.value == LW.Attribute and s not in said and s in attributes)
    found += (Column(attributes[iri], np.full(len(iris), np.nan)) for iri in empty)
    table = Table(len(iris), distinctly_named(columns.with_levels(found, said)))
    return Library(
        iris=iris,
        described=len(described),
        table=table,
        labels=labels,
        prefixes=prefixes,
        classes=classes,
        declared={key(iri): (None if a.kind == "link" else a.kind, a.unit) for iri, a in attributes.items()},
        authored=Authored.of(
            said, (stated for _, fact in compound if isinstance(stated := expression(fact), tuple)), labels
        ).with_ratings_of(table),
        structure=structure,
        graph=Graph.of(rows, _links(data | {TYPE: direct})),
        notes=tuple(sorted(note.value for subject, note in said[LW.note] if subject == LW.Case)),
        noun=_noun(said[LW.plural], classes, labels, set(range(len(described))) - structure.holders.keys()),
    )


def _as_triple(fact: Any) -> tuple[str, tuple[str, Any]] | None:
    if len(fact) not in (2, 3) or not isinstance(fact[0], NamedNode) or not isinstance(fact[1], NamedNode):
        return None
    if len(fact) == 2:  # (liquid water) says what (isa water liquid) says.
        return TYPE, (fact[1].value, fact[0])
    predicate = fact[0].value
    plain = predicate == TYPE or not isinstance(fact[2], tuple)
    return (predicate, (fact[1].value, fact[2])) if plain else None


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
    schema = {s for s, kind in types if kind.value.startswith(SCHEMA) and kind.value not in _OF_CASES}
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
            if not each.startswith(SCHEMA):
                members[each].update(found)
    return {kind: sorted(found) for kind, found in sorted(members.items())}


def _noun(plurals: Pairs, classes: Mapping[str, list[int]], labels: Mapping[str, str], wholes: set[int]) -> str:
    """Return what to call the whole cases: by a class of just those, if there is one."""
    universal = [kind for kind, members in classes.items() if len(members) == len(wholes) and wholes == set(members)]
    stated = [str(plural.value) for kind, plural in plurals if kind in (LW.Case, *universal)]
    if len(stated) == 1:
        return stated[0]
    return f"{labels.get(universal[0]) or local_name(universal[0])} cases" if universal else "all cases"
