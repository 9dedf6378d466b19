"""Gathering a store's statements into a library."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import cache
from typing import Any

import numpy as np

from likewise.kb.authored import Authored, key
from likewise.kb.blanks import is_blank
from likewise.kb.cautions import NOTHING_ENTAILED
from likewise.kb.classes import Classes, flag_of
from likewise.kb.columnar import Columnar
from likewise.kb.cycl import Fact, facts_in
from likewise.kb.descriptions import descriptions
from likewise.kb.entailment.aliases import aliases_in, merged, merged_term
from likewise.kb.entailment.closure import Closure
from likewise.kb.entailment.consequences import Consequences, unrepeated
from likewise.kb.graph import CHAINED, Graph
from likewise.kb.laws import StatedLaws
from likewise.kb.library import Library
from likewise.kb.names import SCHEMA, Synonyms, data_iri, folded, in_natural_order, local_name, meanings, public_name
from likewise.kb.periods import with_period
from likewise.kb.plain_cases import set_apart
from likewise.kb.properties import Columns, declared_attributes, distinctly_named
from likewise.kb.published.dbpedia import restatements
from likewise.kb.published.reading import plain_view
from likewise.kb.published.schema_org import twins_in
from likewise.kb.published.view import OTHER_LABEL, View, labels_in
from likewise.kb.structure import (
    Expression,
    Structure,
    declares_predicate,
    entities_in,
    expression,
    find_holders,
    vocabulary_of,
)
from likewise.kb.table import Attribute, Column, Table
from likewise.kb.terms import Literal, NamedNode, Pairs, Quad
from likewise.ontologies.vocabulary import (
    BROADER,
    DATA,
    LABEL,
    LW,
    NAMESPACE,
    PREFIXES,
    SUBCLASS_OF,
    TYPE,
)

_OF_CASES = (LW.Case, LW.Microtheory, PREFIXES["owl"] + "NamedIndividual", PREFIXES["owl"] + "Thing")
_TERMS = (NamedNode, Literal, tuple)
_NAMING = ("name", "prefLabel", "title")

Compound = list[tuple[str | None, Fact]]


def gather(
    quads: Iterable[Quad],
    prefixes: Mapping[str, str],
    closure: Closure | None = None,
    table: Columnar | None = None,
    *,
    as_of: float | None = None,
) -> Library:
    """Build the library that the statements describe, with any in a `table`, and with what their `closure` adds.

    Of a thing's dated measurements it takes the latest that is not after `as_of`, a decimal year. The rows are the
    same for any date. `kb/published/` reads the layouts of Wikidata and others.
    """
    closure = closure or Closure.of(())
    quads, plain = (quads, Columnar()) if table is None else set_apart(table, quads, closure)
    return _library(quads, plain, prefixes, closure, as_of)


def _library(
    quads: Iterable[Quad], plain: Columnar, prefixes: Mapping[str, str], closure: Closure, as_of: float | None
) -> Library:
    stated, compound, theories = _sorted_out(quads)
    if aliases := twins_in(stated) | aliases_in(closure, stated, _units(stated)):
        stated = merged(stated, aliases)
        compound = [(name, merged_term(fact, aliases)) for name, fact in compound]
        theories = {aliases.get(iri, iri): names for iri, names in theories.items()}
    consequences = Consequences(closure, stated, aliases, _units(stated))
    view = plain_view(_completed(stated, consequences), stated, as_of)
    said = view.said

    naming = [p for p in said if local_name(p) in _NAMING and not p.startswith(DATA)]
    labels = labels_in([pair for predicate in naming for pair in said[predicate]]) | labels_in(said[LABEL])
    labels |= plain.texts(LABEL)
    types = [(subject, kind) for subject, kind in said[TYPE] if isinstance(kind, NamedNode)]
    data = {predicate: pairs for predicate, pairs in said.items() if pairs and not predicate.startswith(SCHEMA)}
    # An entailed link makes no case of what it starts from, and a relation that nobody uses holds no parts.
    own = _without(data, consequences.links)
    cases = _case_iris(own, types, said[SUBCLASS_OF] + said[BROADER], closure.axioms.terms) | view.cases
    ordered = in_natural_order(cases.difference(plain.subjects), among=plain.subjects)
    described = {iri: row for row, iri in enumerate(ordered)}
    declarations = [fact for s, kind in types if declares_predicate(fact := (NamedNode(TYPE), NamedNode(s), kind))]
    distinct = unrepeated(data, data.keys() - own.keys())
    holding = own.keys() - view.listing
    structure, outward = _structure(distinct, holding, types, compound, declarations, theories, described)
    linked = {end for pairs in _links(outward).values() for start, end in pairs if start in described} | view.linked
    iris = (*described, *sorted(linked - described.keys()))
    rows = described | {iri: row for row, iri in enumerate(iris[len(described) :], len(described))}
    classes = Classes(types, consequences, rows, len(described))
    attributes = declared_attributes(said, types)
    read = {*view.names, *view.kinds, *view.units, *view.notes}
    attributes |= {iri: view.attribute(iri, attributes.get(iri)) for iri in sorted(read)}
    labels |= descriptions(iris, own, types, labels)
    columns = Columns(rows, labels, attributes, plain)
    found = [column for predicate, pairs in outward.items() for column in columns.of_property(predicate, pairs)]
    for predicate in sorted(data.keys() - distinct.keys()) if not structure.holders else ():
        # It adds no path, but a new case can name it if each case has it once.
        if len(dict(data[predicate])) == len(data[predicate]):
            found += columns.of_property(predicate, data[predicate])
    found += classes.columns(columns)
    # A column that a table left empty is still an attribute.
    empty = (s for s, kind in types if kind.value == LW.Attribute and s not in said and s in attributes)
    found += (Column(attributes[iri], np.full(len(iris), np.nan)) for iri in empty)
    # So is a quantity before its first measurement.
    unmeasured = (iri for iri, kind in view.kinds.items() if kind == "quantity" and iri not in data)
    found += (Column(attributes[iri], np.full(len(iris), np.nan)) for iri in unmeasured)
    found += (
        Column(each, np.full(len(iris), np.nan)) for each in _only_in_formulas(said, found, attributes) if described
    )
    table = Table(len(iris), distinctly_named(columns.with_levels(list(map(with_period, found)), said)))
    chains = {} if structure.holders else {p + CHAINED: list(pairs) for p, pairs in consequences.chains().items()}
    # A path cannot be hidden with a value, so it follows no link that rests on one.
    followed = _without(outward, consequences.on_values) | unrepeated(chains, chains.keys())
    notes = [note.value for subject, note in said[LW.note] if subject == LW.Case]
    return Library(
        iris=iris,
        described=len(described),
        table=table,
        labels=labels,
        prefixes={**view.prefixes, **prefixes} if view.prefixes else prefixes,
        classes=classes.members,
        sorts=classes.sorts(said[SUBCLASS_OF]),
        declared={
            key(iri): (None if a.kind == "link" else a.kind, a.unit)
            for iri, a in attributes.items()
            if a.kind != "link" or a.unit or iri not in read
        },
        authored=Authored.of(
            {**said, SUBCLASS_OF: _named_subclasses(said[SUBCLASS_OF], consequences)},
            (each for _, fact in compound if isinstance(each := expression(fact), tuple)),
            labels,
        ).with_ratings_of(table),
        structure=structure,
        graph=Graph.of(rows, _links(followed | {TYPE: classes.direct}), consequences.symmetric),
        repeats=_repeats(table, consequences, labels, view),
        synonyms=_synonyms([said[each] for each in (LABEL, OTHER_LABEL, *naming)], aliases, labels, data.keys(), view),
        schema=tuple(closure.axioms.statements()),
        notes=tuple(sorted([*notes, *([f"{NOTHING_ENTAILED} {closure.refusal}"] if closure.refusal else ())])),
        noun=_noun(said[LW.plural], classes, labels, set(range(len(described))) - structure.holders.keys()),
        measured_until=view.until,
        origins=view.origins,
    )


def _sorted_out(quads: Iterable[Quad]) -> tuple[dict[str, Pairs], Compound, dict[str, set[str]]]:
    """Return each predicate's statements, the facts that are no triples, and each thing's microtheories."""
    said: dict[str, Pairs] = defaultdict(list)
    compound: Compound = []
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
    return dict(said), compound, theories


def _units(said: Mapping[str, Pairs]) -> Callable[[str], str | None]:
    """Return a function that gives a property's stated unit."""
    declared = cache(lambda: declared_attributes(defaultdict(list, said), []))
    return lambda iri: declared()[iri].unit if iri in declared() else None


def _completed(stated: Mapping[str, Pairs], consequences: Consequences) -> dict[str, Pairs]:
    """Return the statements with those that they entail."""
    said = defaultdict(list, stated)
    declarations = [
        (s, NamedNode(k)) for k, things in consequences.members.items() if k.startswith(NAMESPACE) for s in things
    ]
    links = {predicate: sorted(pairs, key=_ends) for predicate, pairs in consequences.links.items()}
    for more in (consequences.values(), links, {TYPE: sorted(declarations, key=_ends)}):
        said.update({predicate: [*said[predicate], *pairs] for predicate, pairs in more.items() if pairs})
    return said


def _ends(link: tuple[str, NamedNode]) -> tuple[str, str]:
    return link[0], link[1].value


def _without(data: Mapping[str, Pairs], statements: Mapping[str, Set[tuple[str, Any]]]) -> dict[str, Pairs]:
    left = {
        p: [pair for pair in pairs if pair not in statements[p]] if p in statements else pairs
        for p, pairs in data.items()
    }
    return {predicate: pairs for predicate, pairs in left.items() if pairs}


def _named_subclasses(stated: Pairs, consequences: Consequences) -> Pairs:
    """Return the taxonomy: each class under those it is stated to be within, or else under the unions it is part of."""
    named = [(narrow, wide) for narrow, wide in stated if isinstance(wide, NamedNode) and not is_blank(wide.value)]
    placed = {narrow for narrow, _ in named}
    others = ((narrow, wide) for narrow, found in consequences.wider.items() if narrow not in placed for wide in found)
    return named + [(a, NamedNode(b)) for a, b in others if a != b and not is_blank(a) and not is_blank(b)]


def _repeats(
    table: Table, consequences: Consequences, labels: Mapping[str, str], view: View
) -> dict[str, frozenset[str]]:
    repeats, published = {}, defaultdict(set, view.repeats)
    for one, other in restatements(table):
        published[one].add(other)
        published[other].add(one)
    for quantity in (column.attribute.iri for column in table if column.attribute.kind != "link"):
        if found := consequences.repeating(quantity).union(published[quantity]):
            flags = (column.attribute for column in table if column.attribute.flag)
            marks = {flag_of(kind, labels) for kind in found}
            repeats[quantity] = found | {flag.iri for flag in flags if flag.predicate in found or flag.iri in marks}
    return repeats


def _synonyms(
    naming: Iterable[Pairs], aliases: Mapping[str, str], labels: Mapping[str, str], properties: Set[str], view: View
) -> Synonyms:
    """Collect each thing's other labels, and all of a property's, since its column goes by its IRI."""
    names = defaultdict(list)
    for subject, text in (pair for pairs in naming for pair in pairs if isinstance(pair[1], Literal)):
        if subject in properties or text.value != labels.get(subject):
            names[subject].append(text.value)
    for other, own in aliases.items():
        names[own].append(local_name(other))
    for predicate, others in view.other_names.items():
        names[predicate] += others
    return Synonyms(aliases, dict(names))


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


def _case_iris(data: Mapping[str, Pairs], types: Pairs, subclasses: Pairs, terms: Set[str]) -> set[str]:
    """Return the things that the data describes, leaving out classes, properties and bare link targets."""
    described = {subject for pairs in data.values() for subject, _ in pairs}
    tabled = {subject for subject, kind in types if kind.value in _OF_CASES[:2]}
    schema = {s for s, kind in types if kind.value.startswith(SCHEMA) and kind.value not in _OF_CASES}
    schema |= (
        {kind.value for _, kind in types}
        | {end for subject, wide in subclasses for end in (subject, wide.value)} - described
        | data.keys()
        | terms
    )
    typed = {subject for subject, _ in types}
    # A thing that only one other links to may be its part, however little is said of it.
    uses = Counter(v.value for pairs in data.values() for _, v in pairs if isinstance(v, NamedNode))
    shared = {iri for iri, count in uses.items() if count > 1}
    return (described | (typed - shared)) - schema | tabled


def _only_in_formulas(
    said: Mapping[str, Pairs], columns: Sequence[Column], declared: Mapping[str, Attribute]
) -> list[Attribute]:
    """Return the quantities that a stated formula gives, and that no column holds."""
    laws, names = StatedLaws.of(said), {each.attribute.iri: each.attribute.name for each in columns}
    lacking = (name for name in laws.formulas if not meanings(name, list(names), names, {}))
    units = {key(iri): each.unit for iri, each in declared.items()}
    return [Attribute(name, "quantity", data_iri(name), units.get(folded(name))) for name in lacking]


def _structure(
    data: Mapping[str, Pairs],
    holding: Set[str],
    types: Iterable[tuple[str, NamedNode]],
    compound: Sequence[tuple[str | None, Fact]],
    declarations: Sequence[Fact],
    theories: Mapping[str, set[str]],
    rows: Mapping[str, int],
) -> tuple[Structure, dict[str, Pairs]]:
    """Find facts, and parts by the `holding` relations. Also return the data without links within a case."""
    links = {
        p: [(rows[s], rows.get(o, -1)) for s, o in pairs if s in rows]
        for p, pairs in _links(data).items()
        if p in holding
    }
    members = defaultdict[str, set[int]](set)
    for subject, kind in types if links else ():
        if subject in rows and kind.value != LW.Case:
            members[kind.value].add(rows[subject])
    holders = find_holders(links, list(members.values()))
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


def _noun(plurals: Pairs, classes: Classes, labels: Mapping[str, str], wholes: set[int]) -> str:
    """Return what to call the whole cases: by a class of just those, if there is one."""
    direct = {kind.value for _, kind in classes.direct}
    universal = [kind for kind, rows in classes.members.items() if len(rows) == len(wholes) and wholes == set(rows)]
    universal.sort(key=lambda kind: kind not in direct)
    stated = [str(plural.value) for kind, plural in plurals if kind in (LW.Case, *universal)]
    if len(stated) == 1:
        return stated[0]
    return f"{labels.get(universal[0]) or local_name(universal[0])} cases" if universal else "all cases"
