"""What a closure adds to a library's cases, and which of it would give a hidden value away."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from functools import cached_property
from typing import Any

from likewise.kb.entailment.axioms import is_about_schema, reached
from likewise.kb.entailment.closure import Closure
from likewise.kb.entailment.facts import Grouped, Pattern, is_anonymous, term_of
from likewise.kb.entailment.rules import SAME_AS, Implication, Inverse, PropertyRule, Transitive
from likewise.kb.errors import LikewiseError
from likewise.kb.names import SCHEMA
from likewise.kb.read.units import converted
from likewise.kb.terms import Literal, NamedNode, Pairs, number_in
from likewise.ontologies.vocabulary import LW, TYPE

# A transitive property is followed over chains if they are at most so many times its single links. That holds in a
# hierarchy of places, and not in a long succession, where the next in line says more than all who came before.
_CHAINS_FOR_EACH_LINK = 8

Pair = tuple[str, Any]
Ends = frozenset[tuple[str, str]]


class Consequences:
    """A closure, under the names that a library uses.

    Parameters
    ----------
    said : mapping
        The stated statements of each predicate, without `aliases`.
    unit_of : callable
        Gives a property's stated unit, if it has one.
    """

    def __init__(
        self,
        closure: Closure,
        said: Mapping[str, Pairs],
        aliases: Mapping[str, str],
        unit_of: Callable[[str], str | None],
    ) -> None:
        self._closure, self._said, self._aliases, self._unit_of = closure, said, aliases, unit_of

    def _name(self, value: Any) -> Any:
        return self._aliases.get(value, value)

    def _names(self, things: Iterable[str]) -> set[str]:
        return set(map(self._name, things)) if self._aliases else set(things)

    def _pairs(self, grouped: Grouped) -> dict[str, set[Pair]]:
        """Return the statements of cases among some, which nobody stated under another name either."""
        found: dict[str, set[Pair]] = defaultdict(set)
        for predicate, values in grouped.items():
            if predicate not in (TYPE, SAME_AS) and not is_about_schema(predicate):
                own = found[self._name(predicate)]
                for value, subjects in values.items():
                    term = term_of(self._name(value))
                    own.update((subject, term) for subject in self._names(subjects))
        if self._aliases:
            found = {predicate: pairs.difference(self._said.get(predicate, ())) for predicate, pairs in found.items()}
        return {predicate: pairs for predicate, pairs in found.items() if pairs}

    @cached_property
    def _entailed(self) -> dict[str, set[Pair]]:
        return self._pairs(self._closure.entailed)

    @cached_property
    def on_values(self) -> dict[str, set[Pair]]:
        """For each property, the statements that rest on some stated literal."""
        return self._pairs(self._closure.resting_on_values)

    def _members(self, grouped: Grouped) -> dict[str, set[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        for kind, subjects in grouped.get(TYPE, {}).items():
            if type(kind) is str:
                found[self._name(kind)] |= self._names(subjects)
        return dict(found)

    @cached_property
    def members(self) -> dict[str, set[str]]:
        """For each class, the things that are entailed to belong to it."""
        return self._members(self._closure.entailed)

    @cached_property
    def members_by_value(self) -> dict[str, set[str]]:
        """For each class, those of its members that it has only because of some stated literal."""
        return self._members(self._closure.resting_on_values)

    @cached_property
    def wider(self) -> dict[str, list[str]]:
        """For each class, those that it lies directly within."""
        return self._onward(self._closure.axioms.subclasses)

    def _onward(self, pairs: Iterable[tuple[Any, Any]]) -> dict[Any, list[Any]]:
        onward = defaultdict(list)
        for start, end in pairs:
            onward[self._name(start)].append(self._name(end))
        return dict(onward)

    @cached_property
    def _narrower(self) -> dict[str, list[str]]:
        """For each property, those that lie directly within it."""
        rules = (rule for rule in self._closure.rules if isinstance(rule, PropertyRule))
        return self._onward((rule.target, rule.source) for rule in rules if not isinstance(rule, Inverse))

    def values(self) -> dict[str, Pairs]:
        """Return the entailed literals, with any units that they need. A case's own stated value outranks them."""
        found: dict[str, Pairs] = defaultdict(list)
        for predicate, pairs in sorted(self._entailed.items()):
            own = {subject for subject, value in self._said.get(predicate, ()) if isinstance(value, Literal)}
            if literals := [pair for pair in pairs if isinstance(pair[1], Literal) and pair[0] not in own]:
                for key, more in self._in_one_unit(predicate, sorted(literals, key=str)):
                    found[key] += more
        return found

    def _in_one_unit(self, predicate: str, literals: Pairs) -> Iterator[tuple[str, Pairs]]:
        units = {each: unit for each in sorted(reached(predicate, self._narrower)) if (unit := self._unit_of(each))}
        unit = units.get(predicate) or next(iter(units.values()), None)
        if unit and predicate not in units:
            yield LW.unit, [(predicate, Literal(unit))]
        foreign = {pair: own for each, own in units.items() if own != unit for pair in self._said.get(each, ())}
        kept, lost = [], set[str]()
        for pair in literals:
            if unit is None or pair not in foreign or (number := number_in(pair[1])) is None:
                kept.append(pair)
                continue
            with suppress(LikewiseError):
                kept.append((pair[0], Literal(converted(number, foreign[pair], unit))))
                continue
            lost.add(f"values in {foreign[pair]} cannot be converted to {unit}, and are taken as unknown")
        yield predicate, kept
        yield LW.note, [(predicate, Literal(note)) for note in sorted(lost)]

    @cached_property
    def _all_links(self) -> dict[str, set[Pair]]:
        """As with values, a case's own links outrank a subproperty's, which paths follow under that one's name."""
        found = {}
        for predicate, pairs in self._entailed.items():
            links = {pair for pair in pairs if type(pair[1]) is NamedNode}
            if narrower := reached(predicate, self._narrower) - {predicate}:
                own = {subject for subject, _ in self._said.get(predicate, ())}
                links -= {pair for each in narrower for pair in self._said.get(each, ()) if pair[0] in own}
            if links:
                found[predicate] = links
        return found

    @cached_property
    def links(self) -> dict[str, set[Pair]]:
        """For each property, the entailed links that take no chain of a transitive property."""
        return {predicate: self._unchained(predicate, pairs) for predicate, pairs in self._all_links.items()}

    def chains(self) -> dict[str, set[Pair]]:
        """Return all the links of each property that has chains, and not too many of them."""
        found = {}
        for predicate, pairs in self._all_links.items():
            single = len(self.links[predicate]) + len(stated := self._said.get(predicate, ()))
            if pairs != self.links[predicate] and len(pairs) <= _CHAINS_FOR_EACH_LINK * single:
                found[predicate] = {pair for pair in (*stated, *pairs) if type(pair[1]) is NamedNode}
        return {predicate: pairs for predicate, pairs in found.items() if not predicate.startswith(SCHEMA)}

    @cached_property
    def _sources(self) -> dict[tuple[str, bool], list[tuple[str, bool]]]:
        """For each property, read forward or backward, those whose links it takes over."""
        rules = (rule for rule in self._closure.rules if isinstance(rule, PropertyRule))
        return self._onward(
            ((self._name(rule.target), backward), (self._name(rule.source), backward != isinstance(rule, Inverse)))
            for rule in rules
            for backward in (False, True)
        )

    @property
    def symmetric(self) -> set[str]:
        """The properties that are their own inverses."""
        return {
            predicate
            for predicate, _ in self._sources
            if (predicate, True) in reached((predicate, False), self._sources)
        }

    def _unchained(self, predicate: str, pairs: set[Pair]) -> set[Pair]:
        sources, rules = reached((predicate, False), self._sources), self._closure.rules
        transitive = {self._name(rule.source) for rule in rules if isinstance(rule, Transitive)}
        if transitive.isdisjoint(source for source, _ in sources):
            return pairs
        of_classes = {tuple(map(self._name, rule.writes)) for rule in rules if isinstance(rule, Implication)}
        single = set[Pair]()
        for source, backward in sources:
            own = [pair for pair in self._said.get(source, ()) if type(pair[1]) is NamedNode]
            own += (pair for pair in self._all_links.get(source, ()) if (source, pair[1].value) in of_classes)
            single.update(((end.value, NamedNode(start)) for start, end in own) if backward else own)
        return pairs & single

    @cached_property
    def _leads_to(self) -> dict[Any, list[Any]]:
        """For each property and class, those that some rule concludes from it."""

        def named(pattern: Pattern) -> Any:
            return pattern[1] if pattern[0] == TYPE and pattern[1] is not None else pattern[0]

        return self._onward((named(read), named(rule.writes)) for rule in self._closure.rules for read in rule.reads)

    def repeating(self, quantity: str) -> frozenset[str]:
        """Return the properties and classes that hold a property's values too, or were concluded from them."""
        narrower = reached(quantity, self._narrower)
        following = set[Any]().union(*(reached(each, self._leads_to) for each in narrower))
        if following == {quantity}:
            return frozenset()
        having = {subject for each in narrower for subject, _ in self._said.get(each, ())}
        holding = {each for each in following if narrower & reached(each, self._narrower)}
        decided = self._decided_by(holding, having)
        return frozenset(
            each
            for each in following - {quantity}
            if each in holding
            or each in decided
            or each in self.on_values
            or not having.isdisjoint(self.members_by_value.get(each, ()))
        )

    def _decided_by(self, properties: Set[str], having: Set[str]) -> set[str]:
        """Return what one value of some properties would entail of the things `having` them, whether or not any has it.

        If it were hidden only where some case has that value, the hiding itself would tell.
        """
        rules = (rule for rule in self._closure.rules if isinstance(rule, Implication))
        found = [self._name(rule.writes[1]) for rule in rules if self._name(rule.reads[0][0]) in properties]
        for each in found:
            onward = set(self._leads_to.get(each, ())) - properties - set(found)
            found += (kind for kind in onward if not having <= self._members_regardless(kind))
        return {each for each in found if not is_anonymous(each)}

    def _members_regardless(self, kind: str) -> set[str]:
        """Return the things that belong to a class whatever their values are."""
        stated = {subject for subject, each in self._said.get(TYPE, ()) if each == NamedNode(kind)}
        return stated | (self.members.get(kind, set()) - self.members_by_value.get(kind, set()))


def unrepeated(links: Mapping[str, Pairs], entailed: Set[str]) -> dict[str, Pairs]:
    """Leave out each `entailed` relation that opens no new path, as an inverse does not: paths run backward too."""
    if not entailed:
        return dict(links)
    kept: dict[str, Pairs] = {}
    seen = set[Ends]()
    for predicate in sorted(links, key=lambda each: (each in entailed, each)):
        forward = frozenset((start, end.value) for start, end in links[predicate] if type(end) is NamedNode)
        backward = frozenset((end, start) for start, end in forward)
        if predicate not in entailed or (forward not in seen and _joins(forward, seen)):
            kept[predicate] = links[predicate]
            seen |= {forward, backward}
    return kept


def _joins(links: Ends, relations: Iterable[Ends]) -> bool:
    """Whether links meet at some thing where no one of the relations has them all."""
    overlapping, meeting = [each for each in relations if not each.isdisjoint(links)], defaultdict(set)
    for link in links:
        for thing in link:
            meeting[thing].add(link)
    return any(not any(met <= relation for relation in overlapping) for met in meeting.values())
