"""Levels and qprops as the graph has them, be they stated or learned."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from likewise.kb.dataset import Dataset
from likewise.kb.errors import unknown_name
from likewise.kb.names import local_name, public_name
from likewise.kb.overrides import Override
from likewise.kb.patterns import Statements
from likewise.kb.table import Column
from likewise.kb.terms import Literal, NamedNode, number_in
from likewise.logic.facts import Facts, Pair
from likewise.ontologies.vocabulary import LABEL, LEVEL_FUNCTIONS, LEVELS, LW, RDF, TYPE
from likewise.reasoner.carve.contexts import Contexts
from likewise.reasoner.prolog.rules import atom

ALL = "all"
QPROPS = {"qprop": LW.qprop, "qprop_minus": LW.qprop_minus}


class Level(NamedTuple):
    """One of the collections into which a quantity is cut within a context, with any cut points."""

    name: str
    collection: str
    start: float | None
    end: float | None


class Qprop(NamedTuple):
    """That a quantity moves with an influence in a context. One that the cases bear out has a `strength`."""

    quantity: str
    influence: str
    context: str
    is_stated: bool
    strength: float | None = None


class Assertions:
    """What a library's graph says of levels and qprops, once all that is learned is in it."""

    def __init__(self, dataset: Dataset, contexts: Contexts, facts: Facts) -> None:
        self.contexts, library = contexts, contexts.library
        self._library, self._facts, self._names = library, facts, facts.names
        self._graph, self._stated = Statements.all(dataset), Statements.stated(dataset)
        self._learned = Statements.learned(dataset)

    def _attribute(self, iri: str) -> str:
        """An ontology may speak of a table's column in a namespace of its own."""
        columns = self._library.columns_named(iri) or self._library.columns_named(local_name(iri))
        return self._facts.attribute_of(columns[0]) if columns else self._names.of(iri)

    @cached_property
    def _contexts(self) -> dict[str, tuple[str, ...]]:
        """Each context's names, with its atom first. The cases with one value go by that, if it is clear."""
        used = sorted({context for _, context in self._graph.links(None, LW.context)} - {LW.AllCases})
        labels = {iri: label.value for iri in used if (label := self._learned.said_of(iri).get(LABEL))}
        values = {f"{c.attribute.label} {each}": each for c in self._library.table for each in c.labels[:10_000]}
        short = {iri: self._names.of_text(values.get(label, label)) for iri, label in labels.items()}
        short |= {iri: self._names.of(iri) for iri in used if iri not in labels or iri in self._library.classes}
        uses = Counter([*short.values(), ALL, "yes", "no"])
        found: dict[str, tuple[str, ...]] = {
            LW.AllCases: (ALL, "all cases", "AllCases", "lw:AllCases", self._library.noun)
        }
        for iri, name in short.items():
            label = atom(labels.get(iri) or self._library.label(iri))
            found[iri] = (name, label) if uses[name] == 1 or iri not in labels else (label, name)
        return found

    def _context(self, iri: str) -> str:
        return self._contexts[iri][0] if iri in self._contexts else self._names.of(iri)

    def contexts_named(self, written: str) -> list[str]:
        names = self._contexts.values()
        exact = [each[0] for each in names if atom(each[0]) == atom(written)]
        loose = [each[0] for each in names if atom(written) in map(atom, each)]
        return exact or loose or [self._facts.class_named(written)]

    @staticmethod
    def level_named(written: str) -> str:
        if atom(written) not in map(atom, LEVELS):
            raise unknown_name("level", written, map(atom, LEVELS))
        return atom(written)

    @cached_property
    def partitions(self) -> dict[tuple[str, str], list[Level]]:
        """The levels of each quantity in each context. An author's term and CARVE's may name the same level."""
        found = defaultdict(list)
        for term, collection in sorted(self._graph.links(None, LW.denotes)):
            said = self._graph.said_of(term)
            function, quantity, context = (_iri(said.get(each)) for each in (LW.function, LW.quantity, LW.context))
            if function in LEVEL_FUNCTIONS and quantity and context:
                name = atom(LEVELS[LEVEL_FUNCTIONS.index(function)])
                cuts = _number(said.get(LW.lowerBound)), _number(said.get(LW.upperBound))
                found[self._attribute(quantity), self._context(context)].append(Level(name, collection, *cuts))
        return dict(sorted(found.items()))

    def levels(self, quantity: str, context: str, case: str | None, wanted: object) -> list[Pair]:
        start, rows = self._names.iri(case), self._facts.rows
        found = {
            (self._names.of(member), level.name)
            for level in self.partitions.get((quantity, context), ())
            if wanted in (None, level.name) and (start or case is None)
            for member, _ in self._graph.links(start, TYPE, level.collection)
        }
        return sorted(found, key=lambda pair: (rows.get(pair[0], -1), pair))

    def placement(self, case: str, quantity: str, context: str, name: str) -> tuple[bool, Level]:
        """Return whether an author put a case at a level, and that level with its cut points if any are known."""
        levels = [each for each in self.partitions[quantity, context] if each.name == name]
        is_stated = any(self._stated.has(self._names.iri(case), TYPE, each.collection) for each in levels)
        if (row := self._library.rows.get(public_name(self._names.minted(case)))) is not None:
            is_stated |= any(column.levels_of(row) for column in self._columns(quantity))  # A cell such as "High".
        return is_stated, max(levels, key=lambda each: (each.start, each.end) != (None, None))

    def _columns(self, attribute: str) -> list[Column]:
        return [each for each in self._library.table if self._facts.attribute_of(each) == attribute]

    def cut_overrides(self, quantity: str, context: str, level: Level) -> list[Override]:
        """Return the overrides that set where a level begins or ends."""
        return [each for each in self._overrides(quantity, context, "cut") if each.value in (level.start, level.end)]

    def qprop_overrides(self, qprop: Qprop) -> list[Override]:
        """Return the overrides that assert a qprop."""
        found = self._overrides(qprop.quantity, qprop.context, "dependence")
        return [e for e in found if e.sets == LW.predicate and self._attribute(e.influence or "") == qprop.influence]

    def _overrides(self, quantity: str, context: str, kind: str) -> Iterator[Override]:
        for column in self._columns(quantity):
            for each in self._library.authored.overrides_of(column.attribute, kind):
                if (meant := self.contexts.meant_by(each.context)) and self._context(meant.iri) == context:
                    yield each

    @cached_property
    def qprops(self) -> dict[str, dict[tuple[str, ...], Qprop]]:
        """For `qprop` and `qprop_minus`, each by its quantity, influence and context."""
        return {
            name: dict(sorted({each[:3]: each for each in self._all_qprops(predicate)}.items()))
            for name, predicate in QPROPS.items()
        }

    def _all_qprops(self, predicate: str) -> Iterator[Qprop]:
        """The learned graph has all that are in force between quantities, stated ones too, less any that is denied."""
        yield from self._detailed_qprops(self._learned, predicate)
        table, name = self._library.table, self._facts.attribute_of
        carved, ordered = (
            {name(c) for c in each if c.attribute.numeric} for each in (table, self._library.authored.enriched(table))
        )
        plain = (
            Qprop(self._attribute(a), self._attribute(b), ALL, True) for a, b in self._stated.links(None, predicate)
        )
        for each in (*plain, *self._detailed_qprops(self._stated, predicate)):
            if each.quantity not in carved or each.influence not in ordered:
                yield each

    def _detailed_qprops(self, graph: Statements, predicate: str) -> Iterator[Qprop]:
        """Yield those that are lw:Proportionality nodes, or facts of CycL with a context."""
        for node, _ in graph.links(None, LW.predicate, predicate):
            said, kinds = graph.said_of(node), {kind for _, kind in graph.links(node, TYPE)}
            if kinds & {LW.Proportionality, LW.Fact}:
                parts = (f"{RDF}_{at}" for at in (1, 2, 3))
                keys = (LW.quantity, LW.influence, LW.context) if LW.Proportionality in kinds else parts
                quantity, influence, context = (self._named_by(graph, said.get(each)) for each in keys)
                if quantity and influence:
                    names = self._attribute(quantity), self._attribute(influence), self._context(context or LW.AllCases)
                    yield Qprop(*names, graph is self._stated or LW.stated in said, _number(said.get(LW.strength)))

    @staticmethod
    def _named_by(graph: Statements, term: Any) -> str | None:
        """Return a term's IRI; for one such as (cost trip), that of its quantity."""
        iri = _iri(term)
        return iri and (_iri(graph.said_of(iri).get(LW.predicate)) or iri)


def _iri(term: Any) -> str | None:
    return term.value if isinstance(term, NamedNode) else None


def _number(term: Any) -> float | None:
    return number_in(term) if isinstance(term, Literal) else None
