"""The shapes of rule that axioms become. Each draws conclusions, and finds a conclusion's premises."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from likewise.kb.entailment.facts import Facts, Grouped, Pattern, Triple, Value
from likewise.ontologies.vocabulary import OWL, TYPE

SAME_AS = OWL + "sameAs"
ANY: Pattern = ("", None)

# A predicate and a value, with the subjects of which they hold.
Conclusions: TypeAlias = Iterator[tuple[str, Value, set[str]]]
# Whether a statement was known before the one that is being explained.
Earlier: TypeAlias = Callable[[Triple], bool]
Premises: TypeAlias = Iterator[tuple[Triple, ...]]


@dataclass(frozen=True, eq=False)
class Rule(ABC):
    """One consequence of some `axioms`, with its `name` in plain words."""

    name: str
    axioms: tuple[Triple, ...]

    @property
    @abstractmethod
    def reads(self) -> tuple[Pattern, ...]:
        """The statements that set it off."""

    @property
    @abstractmethod
    def writes(self) -> Pattern:
        """The statements that it concludes."""

    @abstractmethod
    def conclusions(self, new: Grouped, facts: Facts) -> Conclusions:
        """Yield what follows now that `new` is among the facts."""

    @abstractmethod
    def premises(self, triple: Triple, facts: Facts, earlier: Earlier) -> Premises:
        """Yield the sets of statements from which it would conclude one that it `writes`, were they known."""


@dataclass(frozen=True, eq=False)
class Axiomatic(Rule):
    """A statement that follows from the axioms alone."""

    triple: Triple

    @property
    def reads(self) -> tuple[Pattern, ...]:
        return (self.axioms[0][1:],)

    @property
    def writes(self) -> Pattern:
        return self.triple[1:]

    def conclusions(self, new: Grouped, facts: Facts) -> Conclusions:
        yield *self.writes, {self.triple[0]}

    def premises(self, triple: Triple, facts: Facts, earlier: Earlier) -> Premises:
        if triple == self.triple:
            yield ()


@dataclass(frozen=True, eq=False)
class Implication(Rule):
    """Whatever has all the `conditions` has the `consequence`, unless it has that in one of its other `spellings`."""

    conditions: tuple[Pattern, ...]
    consequence: Pattern
    spellings: tuple[Pattern, ...] = ()

    @property
    def reads(self) -> tuple[Pattern, ...]:
        return self.conditions

    @property
    def writes(self) -> Pattern:
        return self.consequence

    def conclusions(self, new: Grouped, facts: Facts) -> Conclusions:
        subjects = set[str]().union(*(new.get(p, {}).get(o, ()) for p, o in self.conditions))
        for condition in self.conditions if self.conditions[1:] else ():
            subjects = facts.subjects(*condition).keys() & subjects
        for spelling in self.spellings:
            subjects = subjects.difference(facts.subjects(*spelling))
        yield *self.consequence, subjects

    def premises(self, triple: Triple, facts: Facts, earlier: Earlier) -> Premises:
        yield tuple((triple[0], *condition) for condition in self.conditions)


@dataclass(frozen=True, eq=False)
class PropertyRule(Rule):
    """A rule that takes any statement of the `source` property to one of the `target` property."""

    source: str
    target: str

    @property
    def reads(self) -> tuple[Pattern, ...]:
        return ((self.source, None),)

    @property
    def writes(self) -> Pattern:
        return self.target, None

    def _links(self, new: Grouped) -> Iterator[tuple[str, str]]:
        return ((s, o) for o, subjects in new[self.source].items() if type(o) is str for s in subjects)


class Subproperty(PropertyRule):
    def conclusions(self, new: Grouped, facts: Facts) -> Conclusions:
        return ((self.target, value, set(subjects)) for value, subjects in new[self.source].items())

    def premises(self, triple: Triple, facts: Facts, earlier: Earlier) -> Premises:
        yield ((triple[0], self.source, triple[2]),)


class Inverse(PropertyRule):
    def conclusions(self, new: Grouped, facts: Facts) -> Conclusions:
        ends = defaultdict(set)
        for start, end in self._links(new):
            ends[start].add(end)
        return ((self.target, start, subjects) for start, subjects in ends.items())

    def premises(self, triple: Triple, facts: Facts, earlier: Earlier) -> Premises:
        yield ((triple[2], self.source, triple[0]),)


class Mutual(PropertyRule):
    """Two things that have the source property of each other have the target property."""

    def conclusions(self, new: Grouped, facts: Facts) -> Conclusions:
        for one, other in self._links(new):
            if other in facts.subjects(self.source, one):
                yield from ((self.target, one, {other}), (self.target, other, {one}))

    def premises(self, triple: Triple, facts: Facts, earlier: Earlier) -> Premises:
        yield (triple[0], self.source, triple[2]), (triple[2], self.source, triple[0])


@dataclass(frozen=True, eq=False)
class Transitive(PropertyRule):
    """Links close over chains. It keeps the closure from both ends, so that a link which adds nothing costs nothing."""

    _starts: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    _ends: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def conclusions(self, new: Grouped, facts: Facts) -> Conclusions:
        for start, end in self._links(new):
            if start not in self._starts[end]:
                starts, ends = self._starts[start] | {start}, self._ends[end] | {end}
                gaining = [each for each in ends if start not in self._starts[each]]
                for each in [each for each in starts if end not in self._ends[each]]:
                    self._ends[each] |= ends
                for each in gaining:
                    self._starts[each] |= starts
                    yield self.target, each, starts

    def premises(self, triple: Triple, facts: Facts, earlier: Earlier) -> Premises:
        return _shortest_chain(
            triple, lambda end: ((s, self.source, end) for s in facts.subjects(self.source, end)), earlier
        )


@dataclass(frozen=True, eq=False)
class Typing(Rule):
    """A rule by which one end of any statement of a `predicate` is a member of the class `kind`."""

    predicate: str
    kind: str

    @property
    def reads(self) -> tuple[Pattern, ...]:
        return ((self.predicate, None),)

    @property
    def writes(self) -> Pattern:
        return TYPE, self.kind


class Domain(Typing):
    def conclusions(self, new: Grouped, facts: Facts) -> Conclusions:
        yield TYPE, self.kind, set[str]().union(*new[self.predicate].values())

    def premises(self, triple: Triple, facts: Facts, earlier: Earlier) -> Premises:
        links = facts.links(self.predicate)
        return (((triple[0], self.predicate, value),) for value, subjects in links.items() if triple[0] in subjects)


class Range(Typing):
    def conclusions(self, new: Grouped, facts: Facts) -> Conclusions:
        yield TYPE, self.kind, {value for value in new[self.predicate] if type(value) is str}

    def premises(self, triple: Triple, facts: Facts, earlier: Earlier) -> Premises:
        return (((subject, self.predicate, triple[0]),) for subject in facts.subjects(self.predicate, triple[0]))


@dataclass(frozen=True, eq=False)
class SameThing(Rule):
    """What holds of a thing holds of its `twins`, which are all the names of that thing."""

    twins: Mapping[str, frozenset[str]]

    @property
    def reads(self) -> tuple[Pattern, ...]:
        return (ANY,)

    @property
    def writes(self) -> Pattern:
        return ANY

    def conclusions(self, new: Grouped, facts: Facts) -> Conclusions:
        for predicate, values in new.items():
            by_twins: dict[frozenset[str], set[str]] = defaultdict(set)
            for value, subjects in values.items():
                if value in self.twins:
                    by_twins[self.twins[value]].update(subjects)
                elif groups := self._groups(subjects):
                    yield predicate, value, set[str]().union(*groups)
            for group, some in by_twins.items():
                everyone = some.union(*self._groups(some))
                yield from ((predicate, twin, everyone) for twin in group)

    def _groups(self, things: Iterable[str]) -> set[frozenset[str]]:
        return {self.twins[thing] for thing in things if thing in self.twins}

    def premises(self, triple: Triple, facts: Facts, earlier: Earlier) -> Premises:
        subject, predicate, value = triple

        def sameness(end: str) -> Iterator[Triple]:
            yield from ((twin, SAME_AS, end) for twin in facts.subjects(SAME_AS, end))
            yield from ((end, SAME_AS, twin) for twin in self.twins[end])

        def chain(one: Value, other: Value) -> tuple[Triple, ...] | None:
            return () if one == other else next(_shortest_chain((one, SAME_AS, other), sameness, earlier), None)

        if predicate == SAME_AS:
            if value in self.twins.get(subject, ()):
                yield from _shortest_chain(triple, sameness, earlier)
            return
        for other_value in sorted(self.twins.get(value, [value])):
            for other in sorted(self.twins.get(subject, [subject])):
                if earlier(said := (other, predicate, other_value)):
                    starts, ends = chain(subject, other), chain(value, other_value)
                    if starts is not None and ends is not None:
                        yield said, *dict.fromkeys((*starts, *ends))
                        return


def _shortest_chain(triple: Triple, touching: Callable[[str], Iterable[Triple]], earlier: Earlier) -> Premises:
    """Yield the fewest earlier links that join a statement's ends, searching back from its value."""
    start, _, end = triple
    onward: dict[str, tuple[Triple, str]] = {}
    queue = [end]
    for thing in queue:
        for link in sorted(filter(earlier, touching(thing))):
            if (before := link[0] if link[2] == thing else link[2]) not in onward:
                onward[before] = link, thing
                queue.append(before)
        if start in onward:
            chain = [onward[start]]
            while chain[-1][1] != end:
                chain.append(onward[chain[-1][1]])
            yield tuple(link for link, _ in chain)
            return
