"""The RDFS and OWL axioms that have consequences here, and the rules that each becomes."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cached_property

from likewise.kb.entailment.facts import Pattern, Triple, Value, is_anonymous, term_of, value_of
from likewise.kb.entailment.rules import (
    SAME_AS,
    Axiomatic,
    Domain,
    Implication,
    Inverse,
    Mutual,
    Range,
    Rule,
    SameThing,
    Subproperty,
    Transitive,
)
from likewise.kb.entailment.stated import Stated
from likewise.kb.names import SCHEMA
from likewise.kb.terms import Literal, NamedNode, Quad, link, node
from likewise.ontologies.vocabulary import OWL, PREFIXES, RDF, SUBCLASS_OF, TYPE, XSD

SUBPROPERTY_OF, DOMAIN, RANGE = (PREFIXES["rdfs"] + name for name in ("subPropertyOf", "domain", "range"))
EQUIVALENT_CLASS, EQUIVALENT_PROPERTY = OWL + "equivalentClass", OWL + "equivalentProperty"
INVERSE_OF, SYMMETRIC, TRANSITIVE = OWL + "inverseOf", OWL + "SymmetricProperty", OWL + "TransitiveProperty"
UNIONS = {OWL + "unionOf": "union", OWL + "disjointUnionOf": "disjoint union"}
INTERSECTION_OF, ONE_OF = OWL + "intersectionOf", OWL + "oneOf"
HAS_VALUE, ON_PROPERTY = OWL + "hasValue", OWL + "onProperty"

ABOUT_CLASSES = frozenset((SUBCLASS_OF, EQUIVALENT_CLASS, *UNIONS, INTERSECTION_OF, ONE_OF, HAS_VALUE, ON_PROPERTY))
ABOUT_PROPERTIES = frozenset((SUBPROPERTY_OF, EQUIVALENT_PROPERTY, INVERSE_OF, DOMAIN, RANGE))
AXIOMS: frozenset[Pattern] = frozenset(
    [*((each, None) for each in (*ABOUT_CLASSES, *ABOUT_PROPERTIES, SAME_AS)), (TYPE, SYMMETRIC), (TYPE, TRANSITIVE)]
)
_NUMBERS = tuple(node(XSD + name) for name in ("integer", "decimal", "double", "float"))


class Axioms:
    """Some axioms, as rules and as the hierarchies that they define. Their lists are read from what was `stated`."""

    def __init__(self, triples: Iterable[Triple], stated: Stated) -> None:
        self.triples = frozenset(triples)
        self._by_predicate: dict[str, list[Triple]] = defaultdict(list)
        for triple in sorted(self.triples, key=str):
            if type(triple[2]) is str or triple[1] == HAS_VALUE:
                self._by_predicate[triple[1]].append(triple)
        listing = (*UNIONS, INTERSECTION_OF, ONE_OF)
        self._lists = {head: _members(head, stated) for each in listing for _, _, head in self._by_predicate[each]}

    @classmethod
    def of(cls, stated: Stated) -> "Axioms":
        found = (quad for p, o in AXIOMS for quad in stated.matching(None, node(p), o and node(o)))
        return cls(((quad.subject.value, quad.predicate.value, value_of(quad.object)) for quad in found), stated)

    def statements(self) -> Iterator[Quad]:
        """Yield those that hold of any case, with their lists."""
        for subject, predicate, value in self.triples:
            if predicate != SAME_AS:
                yield Quad(NamedNode(subject), node(predicate), term_of(value))
        for head, members in self._lists.items():
            cells = [head, *(f"{head}/{at}" for at in range(1, len(members))), RDF + "nil"]
            for cell, member, following in zip(cells, members, cells[1:], strict=False):
                yield from (link(cell, RDF + "first", member), link(cell, RDF + "rest", following))

    @property
    def terms(self) -> set[str]:
        """The properties, and the classes that are built of others."""
        about_properties = self.pairs(SUBPROPERTY_OF, EQUIVALENT_PROPERTY, INVERSE_OF)
        built = self.pairs(DOMAIN, RANGE, ON_PROPERTY, ONE_OF, INTERSECTION_OF, *UNIONS)
        return {end for pair in about_properties for end in pair} | {subject for subject, _ in built}

    def pairs(self, *predicates: str) -> list[tuple[str, Value]]:
        return [(subject, value) for each in predicates for subject, _, value in self._by_predicate[each]]

    @cached_property
    def twins(self) -> dict[str, frozenset[str]]:
        """For each thing that has several names, all of them."""
        return groups(self.pairs(SAME_AS))

    @cached_property
    def subclasses(self) -> list[tuple[str, str]]:
        """Each class with each that it lies directly within."""
        same = self.pairs(EQUIVALENT_CLASS)
        united = [(part, whole) for whole, head in self.pairs(*UNIONS) for part in self._lists[head]]
        met = [(whole, part) for whole, head in self.pairs(INTERSECTION_OF) for part in self._lists[head]]
        return [*self.pairs(SUBCLASS_OF), *same, *((b, a) for a, b in same), *united, *met]

    @cached_property
    def subproperties(self) -> list[tuple[str, str]]:
        """Each property with each that it lies directly within."""
        same = self.pairs(EQUIVALENT_PROPERTY)
        return [*self.pairs(SUBPROPERTY_OF), *same, *((b, a) for a, b in same)]

    def rules(self) -> Iterator[Rule]:
        """Yield the rules that conclude something of instances, which may be a further axiom."""
        yield from self._class_rules()
        yield from self._value_rules()
        yield from self._property_rules()
        if self.twins:
            yield SameThing("same thing", (), self.twins)

    def restating_rules(self) -> Iterator[Rule]:
        """Yield the rules that spell out the hierarchies. As axioms, their conclusions would add nothing."""
        for within, same, kind in (
            (SUBCLASS_OF, EQUIVALENT_CLASS, "class"),
            (SUBPROPERTY_OF, EQUIVALENT_PROPERTY, "property"),
        ):
            yield Transitive(f"sub{kind}", (), within, within)
            yield Subproperty(f"equivalent {kind}", (), same, within)
            yield Inverse(f"equivalent {kind}", (), same, same)
            yield Mutual(f"equivalent {kind}", (), within, same)
        for name, axiom, narrow, wide in self._listed_subclasses():
            yield Axiomatic(name, (axiom,), (narrow, SUBCLASS_OF, wide))

    def _listed_subclasses(self) -> Iterator[tuple[str, Triple, str, str]]:
        for predicate, name in UNIONS.items():
            for axiom in self._by_predicate[predicate]:
                yield from ((name, axiom, part, axiom[0]) for part in self._lists[axiom[2]])
        for axiom in self._by_predicate[INTERSECTION_OF]:
            yield from (("intersection", axiom, axiom[0], part) for part in self._lists[axiom[2]])

    def _class_rules(self) -> Iterator[Rule]:
        within = [("subclass", axiom, axiom[0], axiom[2]) for axiom in self._by_predicate[SUBCLASS_OF]]
        for axiom in self._by_predicate[EQUIVALENT_CLASS]:
            within += (("equivalent class", axiom, *ends) for ends in _both_ways(axiom))
        for name, axiom, narrow, wide in (*within, *self._listed_subclasses()):
            yield Implication(name, (axiom,), ((TYPE, narrow),), (TYPE, wide))
        for axiom in self._by_predicate[INTERSECTION_OF]:
            if parts := self._lists[axiom[2]]:
                yield Implication("intersection", (axiom,), tuple((TYPE, part) for part in parts), (TYPE, axiom[0]))
        for axiom in self._by_predicate[ONE_OF]:
            yield from (Axiomatic("enumeration", (axiom,), (each, TYPE, axiom[0])) for each in self._lists[axiom[2]])

    def _value_rules(self) -> Iterator[Rule]:
        restricted = defaultdict(list)
        for axiom in self._by_predicate[ON_PROPERTY]:
            restricted[axiom[0]].append(axiom)
        for valued in self._by_predicate[HAS_VALUE]:
            kind, _, value = valued
            for on in restricted[kind]:
                spellings = tuple((on[2], each) for each in _spellings(value))
                yield Implication("value of a class", (on, valued), ((TYPE, kind),), (on[2], value), spellings)
                yield from (Implication("class by value", (on, valued), (each,), (TYPE, kind)) for each in spellings)

    def _property_rules(self) -> Iterator[Rule]:
        axioms = self._by_predicate
        yield from (Subproperty("subproperty", (each,), each[0], each[2]) for each in axioms[SUBPROPERTY_OF])
        for name, predicate, shape in (
            ("equivalent property", EQUIVALENT_PROPERTY, Subproperty),
            ("inverse property", INVERSE_OF, Inverse),
        ):
            yield from (shape(name, (each,), *ends) for each in axioms[predicate] for ends in _both_ways(each))
        for each in axioms[TYPE]:
            if each[2] == SYMMETRIC:
                yield Inverse("symmetric property", (each,), each[0], each[0])
            else:
                yield Transitive("transitive property", (each,), each[0], each[0])
        yield from (Domain("domain", (each,), each[0], each[2]) for each in axioms[DOMAIN])
        yield from (Range("range", (each,), each[0], each[2]) for each in axioms[RANGE] if not each[2].startswith(XSD))

    def twin_property_rules(self, properties: Container[str]) -> Iterator[Rule]:
        """Yield the rules by which some properties' statements hold under their other names."""
        for each in (axiom for axiom in self._by_predicate[SAME_AS] if axiom[0] in properties):
            yield from (Subproperty("same thing", (each,), *ends) for ends in _both_ways(each))


def classes_in(axioms: Iterable[Quad]) -> list[str]:
    """Return the named classes that some axioms define or conclude, be they empty or not."""
    found = set[Value]()
    for quad in axioms:
        subject, predicate, value = value_of(quad.subject), quad.predicate.value, value_of(quad.object)
        if predicate in ABOUT_CLASSES:
            found.add(subject)
        if predicate in (SUBCLASS_OF, EQUIVALENT_CLASS, DOMAIN, RANGE):
            found.add(value)
    return sorted(
        each for each in found if type(each) is str and not is_anonymous(each) and not each.startswith(SCHEMA)
    )


def _both_ways(axiom: Triple) -> tuple[tuple[str, str], tuple[str, str]]:
    return (axiom[0], axiom[2]), (axiom[2], axiom[0])


def is_scaffolding(predicate: str, value: Value) -> bool:
    """Whether statements only serve to reach others: they use a class or property that has no name."""
    return is_anonymous(predicate) or (is_anonymous(value) and (predicate == TYPE or is_about_schema(predicate)))


def is_about_schema(predicate: str) -> bool:
    return predicate in ABOUT_CLASSES or predicate in ABOUT_PROPERTIES


def groups(pairs: Iterable[tuple[str, str]]) -> dict[str, frozenset[str]]:
    """Return, for each thing that pairs join to another, all that they join it to, itself included."""
    neighbours, found = defaultdict(list), dict[str, frozenset[str]]()
    for one, other in pairs:
        if one != other:
            neighbours[one].append(other)
            neighbours[other].append(one)
    for thing in neighbours:
        if thing not in found:
            group = frozenset(reached(thing, neighbours))
            found.update(dict.fromkeys(group, group))
    return found


def reached(start: Value, onward: Mapping[Value, Iterable[Value]]) -> set[Value]:
    """Return `start` and all that it leads to."""
    found, queue = {start}, [start]
    for each in queue:
        new = set(onward.get(each, ())) - found
        found |= new
        queue += new
    return found


def _members(head: str, stated: Stated) -> list[str]:
    """Return the named members of an RDF list; none if it is broken or has no end."""
    cells, members = set[str](), list[str]()
    while head != RDF + "nil":
        first, rest = (
            {value_of(quad.object) for quad in stated.matching(NamedNode(head), node(RDF + part))}
            for part in ("first", "rest")
        )
        if head in cells or len(first) != 1 or len(rest) != 1 or type(following := rest.pop()) is not str:
            return []
        cells.add(head)
        members += (member for member in first if type(member) is str)
        head = following
    return members


def _spellings(value: Value) -> list[Value]:
    """A table's 180 is a double, and an ontology's an integer. They are one number."""
    if isinstance(value, Literal) and value.datatype in _NUMBERS:
        return [Literal(value.value, datatype=datatype) for datatype in _NUMBERS]
    return [value]
