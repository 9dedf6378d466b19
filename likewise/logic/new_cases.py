"""What a user's rules derive of a new case, from what is given of it."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import replace
from functools import cached_property
from statistics import median
from typing import Any

import numpy as np

from likewise.kb.entailment.axioms import TRANSITIVE
from likewise.kb.entailment.closure import Closure
from likewise.kb.entailment.facts import triples
from likewise.kb.graph import CHAINED, ends_of
from likewise.kb.library import Library
from likewise.kb.names import local_name, with_suffix
from likewise.kb.table import Attribute, Column, Table
from likewise.kb.terms import NamedNode, link
from likewise.logic.dependence import Topic
from likewise.logic.derivation import Derivation, Derived, Outcome
from likewise.logic.facts import Pair, Relation, is_named
from likewise.logic.names import Value
from likewise.ontologies.vocabulary import LW, TYPE
from likewise.reasoner.prolog.ruling import class_column
from likewise.reasoner.question import Target

_NEW, _NEW_IRI = "the new case", "urn:likewise:new"


class NewCase:
    """A target among a library's facts. What is not given of it is unknown, so nothing follows from its absence."""

    def __init__(self, derivation: Derivation, target: Target) -> None:
        self._derivation, self._facts, self._target = derivation, derivation.facts, target

    @cached_property
    def _links(self) -> list[tuple[str, str, str]]:
        """The links from it and to it, and its classes: those that are given, and those that they entail."""
        target, schema, statements = self._target, self._facts.library.schema, self._facts.statements
        own = [*(each for each in target.links if not each[0].endswith(CHAINED)), *((TYPE, k) for k in target.classes)]
        found = [ends_of(_NEW_IRI, relation, end) for relation, end in own]
        transitive, known = (
            {start for start, _ in statements.links(None, TYPE, TRANSITIVE)},
            set[tuple[str, str, str]](),
        )
        while schema and found:
            closure = Closure.of([*schema, *(link(*each) for each in (*found, *known))])
            entailed = (each for each in triples(closure.entailed) if type(each[2]) is str)
            found += sorted(each for each in entailed if _NEW_IRI in (each[0], each[2]))
            # A chain goes on through the library's own links.
            onward = {
                (first, relation, last)
                for start, relation, end in found
                if relation in transitive
                for first, last in statements.links(
                    *((end, relation) if start == _NEW_IRI else (None, relation, start))
                )
            }
            if onward <= known:
                break
            known |= onward
        return list(dict.fromkeys(found))

    def _name(self, iri: str) -> str:
        return _NEW if iri == _NEW_IRI else self._facts.names.of(iri)

    @cached_property
    def _given(self) -> dict[Topic, list[Value]]:
        """Its values of each attribute, and for each class whether it belongs."""
        facts, names, found = self._facts, self._facts.names, defaultdict(list)
        classes = {class_column(self._derivation.iri(each.name)): each.name for each in self._derivation.classes}
        links = [(relation, end) for start, relation, end in self._links if start == _NEW_IRI]
        for column in self._target.values:
            attribute, cell = column.attribute, column.cell(0)
            if cell is None:
                continue
            value = names.of_text(cell) if isinstance(cell, str) else cell
            if attribute.iri in classes:
                found[Topic("isa", classes[attribute.iri])].append(value)
            elif attribute.predicate not in {relation for relation, _ in links}:
                found[Topic("value", facts.attribute_of(column))].append(value)
                if attribute.flag and value == "yes":
                    listed = local_name(attribute.iri)
                    found[Topic("value", names.of(attribute.predicate))].append(names.of_text(listed))
        for relation, end in links:
            found[Topic("value", "type" if relation == TYPE else names.of(relation))].append(self._name(end))
        kinds = {wide for relation, end in links if relation == TYPE for wide in facts.wider(end) if is_named(wide)}
        # To name a class as the known cases do is to rule the others out. An entailed class rules out none.
        is_complete = any(relation == TYPE for relation, _ in self._target.links)
        for kind in {*kinds, *(facts.library.classes if is_complete else ())}:
            if kind in kinds or not self._derivation.dependence.sources(Topic("isa", names.of(kind))):
                found[Topic("isa", names.of(kind))].append("yes" if kind in kinds else "no")
        return {topic: list(dict.fromkeys(values)) for topic, values in found.items()}

    def __call__(self, question: str, *arguments: Any) -> Any:
        if question == "meanings" and arguments[1] == _NEW:
            return [_NEW]
        return self._pairs(*arguments) if question == "pairs" else self._facts(question, *arguments)

    def _pairs(self, relation: Relation, subject: str | None, target: Value | None) -> list[Pair]:
        own, inward = list[Any](), list[str]()
        if relation == "isa" or relation == ["rdf", self._facts.names.of(TYPE)]:
            own = [name for (kind, name), values in self._given.items() if kind == "isa" and "yes" in values]
        elif relation == "typed":
            own = [self._name(LW.Case)]
        elif relation[0] in ("value", "rdf"):
            own = self._given.get(Topic("value", relation[1]), [])
            inward = [start for start, iri, _ in self._links if start != _NEW_IRI and self._name(iri) == relation[1]]
        pairs = [*((_NEW, each) for each in own), *((self._name(each), _NEW) for each in inward)]
        fitting: list[Pair] = [pair for pair in pairs if subject in (None, pair[0]) and target in (None, pair[1])]
        return fitting + ([] if subject == _NEW else self._facts.pairs(relation, subject, target))

    @cached_property
    def outcome(self) -> Outcome:
        return self._derivation.derive(self, [_NEW])

    @cached_property
    def _safe(self) -> tuple[list[Derived], frozenset[Topic]]:
        """The facts that are safe to derive, and the topics of which more might hold."""
        given = self._given.keys()
        found = [each for each in self.outcome.facts if _topic_of(each) not in given]
        derived = {topic for each in found for topic in (each.topic, _topic_of(each))}
        lacking, doubtful = self._derivation.dependence.undecided(given, derived)
        return [each for each in found if each.topic not in doubtful], lacking | doubtful

    def derived(self, quantity: Attribute) -> list[Derived]:
        return [each for each in self._safe[0] if self._derivation.iri(each.name) == quantity.iri]

    def completed(self, library: Library, quantity: Attribute, hidden: Set[Topic]) -> Target:
        """Return the target with its derived values and classes, in the columns that the library has for them."""
        derivation, target = self._derivation, self._target
        found, undecided = self._safe
        values, cells = defaultdict[str, list[Any]](list), dict[str, Value]()
        for each in (each for each in found if each.topic not in hidden):
            if each.value is None:
                cells[class_column(derivation.iri(each.name))] = "yes"
            else:
                values[derivation.iri(each.name)].append(each)
        for kind in derivation.classes:
            if not derivation.dependence.sources(kind) & (undecided | hidden):
                cells.setdefault(class_column(derivation.iri(kind.name)), "no")
        terms = {iri: [derivation.term(each.name, each.value) for each in own] for iri, own in values.items()}
        links = [(iri, end.value) for iri, own in terms.items() for end in own if isinstance(end, NamedNode)]
        columns = {each.attribute.iri: each for each in target.values}
        for column in library.table:
            attribute = column.attribute
            if attribute.iri != quantity.iri and attribute.name not in target.cells:
                cell = cells.get(attribute.iri)
                if own := values.get(attribute.predicate):
                    cell = _cell(column, [each.value for each in own], terms[attribute.predicate], library)
                if isinstance(cell, str):
                    columns[attribute.iri] = Column.of_names(attribute, [cell])
                elif cell is not None:
                    columns[attribute.iri] = Column(attribute, np.array([cell]))
        links = [each for each in links if each[0] in library.graph.relations and each[1] in library.graph.nodes]
        table = Table(1, tuple(columns.values()))
        added = tuple(c.attribute.name for c in table if c.known[0] and c.attribute.name not in target.cells)
        return replace(target, values=table, links=(*target.links, *links), derived=added)


def _topic_of(fact: Derived) -> Topic:
    return Topic("isa" if fact.value is None else "value", fact.name)


def _cell(column: Column, values: list[Any], terms: list[Any], library: Library) -> Value | None:
    """Return what a column holds for a case with some values of its property."""
    attribute = column.attribute
    if attribute.numeric:
        numbers = [each for each in values if isinstance(each, float)]
        return median(numbers) if numbers else None
    labels = dict(zip(column.iris, column.labels, strict=False))
    texts = [labels.get(t.value) or library.label(t.value) if isinstance(t, NamedNode) else t.value for t in terms]
    if attribute.flag:
        return "yes" if attribute.iri in (with_suffix(attribute.predicate, each) for each in texts) else "no"
    return str(texts[0]) if len(texts) == 1 else None
