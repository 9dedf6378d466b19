"""The statements to remove and add when a case is corrected or removed."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from typing import Any
from urllib.parse import unquote

from likewise.kb.case_ids import is_provisional
from likewise.kb.classes import narrowest
from likewise.kb.dataset import ESTIMATES_GRAPH, Dataset
from likewise.kb.entailment.axioms import reached
from likewise.kb.entailment.facts import term_of
from likewise.kb.entailment.new_cases import NewCase
from likewise.kb.errors import LikewiseError
from likewise.kb.graph import ends_of
from likewise.kb.library import Library
from likewise.kb.names import SCHEMA, data_iri, folded, local_name, public_name
from likewise.kb.read.tables import literal_of
from likewise.kb.table import Attribute, Table
from likewise.kb.terms import Literal, NamedNode, Quad, link, state
from likewise.ontologies.vocabulary import LABEL, LW, RDF, TYPE


def corrections(dataset: Dataset, case: str, values: Table) -> tuple[list[Quad], list[Quad]]:
    """Replace a case's values with the one row of `values`. An unknown removes the value."""
    removed, added, library = [], [], dataset.library
    for column in values:
        attribute, known = column.attribute, library.table[column.attribute.iri]
        if attribute.flag:
            raise LikewiseError(
                f'"{attribute.name}" is one of several values of a property. Change it with a SPARQL update.'
            )
        names = product(library.spellings(case), library.spellings(attribute.iri))
        elsewhere = library.origins.statements.get((case, attribute.iri), ())
        places = [*names, *((s, each) for s, predicate in elsewhere for each in library.spellings(predicate))]
        old = [quad for subject, predicate in places for quad in dataset.matching(subject, predicate)]
        # A case's own number or text outranks an entailed one, but nothing takes one away or displaces a link.
        if not old and attribute.iri != TYPE and (attribute.kind == "link" or not column.stated[0]):
            _require_unentailed(dataset, case, attribute)
        removed += old
        nodes = {quad.object.value for quad in old if type(quad.object) is NamedNode} & {
            *_with_nodes(case, library)
        } - {case}
        removed += (
            quad for node in sorted(nodes) for each in _with_nodes(node, library) for quad in dataset.matching(each)
        )
        graph = old[0].graph_name if old else None
        if words := column.in_words(0):
            added.append(Quad(NamedNode(case), NamedNode(attribute.iri), Literal(words), graph))
        elif (cell := column.cell(0)) is not None:
            linked = dict(zip(map(folded, known.labels), known.iris, strict=False))
            value = (
                NamedNode(linked.get(folded(str(cell))) or _iri(str(cell)))
                if attribute.kind == "link"
                else literal_of(column, library.origins.as_stored(case, attribute, float(column.values[0])))
            )
            added.append(Quad(NamedNode(case), NamedNode(attribute.iri), value, graph))
    return removed, added


def _with_nodes(thing: str, library: Library) -> list[str]:
    """Return a thing, and the nodes that only spell out its values."""
    return sorted(reached(thing, library.origins.nodes))


def in_words(removed: Iterable[Any], added: Iterable[Any]) -> str:
    """Say how one case's values change, as in `price 100 to 150, town Ames`."""
    before, after = (
        {local_name(q.predicate.value): spelt_term(q.object) for q in side if not q.predicate.value.startswith(SCHEMA)}
        for side in (removed, added)
    )
    return ", ".join(
        f"{name} {f'{before[name]} to ' if name in before else ''}{after.get(name, 'unknown')}"
        for name in after | before
    )


def spelt_term(term: Any) -> str:
    """Return a value as a user would write it."""
    return public_name(term.value) if type(term) is NamedNode else term.value if type(term) is Literal else str(term)


def _require_unentailed(dataset: Dataset, case: str, attribute: Attribute) -> None:
    for value, subjects in sorted(
        dataset.closure.entailed.get(attribute.iri, {}).items(), key=lambda each: str(each[0])
    ):
        if case in subjects and (derivation := dataset.why(NamedNode(case), NamedNode(attribute.iri), term_of(value))):
            raise LikewiseError(
                f'The {attribute.name} of "{dataset.library.label(case)}" is not stated, but entailed by: '
                f"{derivation.grounds}. Change one of those instead."
            )


def addition(dataset: Dataset, name: str, new: NewCase, chosen: bool = False) -> list[Quad]:
    """State a new case. It joins the classes that it names, and the narrowest classes that all the others belong to.

    An id that the user has `chosen` is labelled, as a source's is, if it could pass for one that the library gave.
    """
    case, library = _iri(name), dataset.library
    wholes = library.described - len(library.structure.holders)
    wider = defaultdict(list)
    for narrow, wide in dataset.axioms.subclasses:
        wider[narrow].append(wide)
    classes = [LW.Case, *narrowest((iri for iri, members in library.sorts.items() if len(members) == wholes), wider)]
    plain = Table(1, tuple(column for column in new.values if not column.attribute.flag))
    marked = (column.attribute for column in new.values if column.attribute.flag and column.cell(0) == "yes")
    return [
        *(link(case, TYPE, each) for each in dict.fromkeys([*classes, *new.classes])),
        *([state(case, LABEL, name)] if chosen and is_provisional(case) else ()),
        *corrections(dataset, case, plain)[1],
        *(link(*ends_of(case, relation, end)) for relation, end in new.links if relation != TYPE or not new.classes),
        *(_flagged(case, flag, library) for flag in marked),
    ]


def _flagged(case: str, flag: Attribute, library: Library) -> Quad:
    """State the one of a property's several values that a flag marks."""
    value = unquote(flag.iri.removeprefix(flag.predicate + "/"))
    ends = library.classes if flag.predicate == TYPE else (end for _, end in library.graph.links(flag.predicate))
    thing = next((end for end in ends if library.label(end) == value), None)
    return link(case, flag.predicate, thing) if thing else state(case, flag.predicate, value)


def _iri(name: str) -> str:
    return name if "://" in name and not set(name) & set(' <>"{}|\\^`') else data_iri(name)


def removal(dataset: Dataset, things: Iterable[str]) -> set[Quad]:
    """Return all that is said of things or about them, by any of their names. Saved estimates keep their record."""
    removed: set[Quad] = set()
    queue = [
        name
        for thing in things
        for each in _with_nodes(thing, dataset.library)
        for name in dataset.library.spellings(each)
    ]
    for thing in queue:
        mentions = dataset.matching(target=thing)
        # An expression that mentions the thing goes with it.
        queue += (
            quad.subject.value
            for quad in mentions
            if quad.predicate.value.startswith(RDF + "_") and quad.subject.value not in queue
        )
        removed.update(quad for quad in (*dataset.matching(thing), *mentions) if quad.graph_name != ESTIMATES_GRAPH)
    return removed
