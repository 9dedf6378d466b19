"""Which derived facts may rest on which others, and so on a value that is hidden or unknown.

All the clauses for one attribute or class go together, since a cut or a negation lets one speak for another.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache, partial
from typing import NamedTuple

from likewise.kb.classes import flag_of
from likewise.logic.facts import Facts
from likewise.ontologies.vocabulary import LABEL, SUBCLASS_OF, TYPE
from likewise.reasoner.prolog.rules import Deriver, Premise


class Topic(NamedTuple):
    """An attribute, for the `predicate` value, or a class, for isa. Without a `name` it may be any."""

    predicate: str
    name: str | None


class Reading(NamedTuple):
    """A topic that a clause reads: perhaps of its `own` case, and perhaps to conclude something from its absence."""

    topic: Topic
    own: bool
    negative: bool


class Dependence:
    """The deriving clauses that apply to one library, and what each reads.

    Attributes
    ----------
    clauses : dict
        The clauses for each topic. Those that read an attribute which the library lacks are meant for another.
    """

    def __init__(self, facts: Facts, derivers: Iterable[Deriver]) -> None:
        self._facts, self.readings, self.sources = facts, cache(self._readings), cache(self._sources)
        self.clauses: dict[Topic, list[Deriver]] = defaultdict(list)
        for each in derivers:
            self.clauses[self._topic(each.predicate, each.name)].append(each)
        heads = set(self.clauses)
        while foreign := [
            (t, each) for t, own in self.clauses.items() for each in own if self._is_foreign(each, heads)
        ]:
            for topic, each in foreign:
                self.clauses[topic].remove(each)
            self.clauses = {topic: own for topic, own in self.clauses.items() if own}
        self.clauses = dict(self.clauses)

    def _topic(self, predicate: str, name: str | None) -> Topic:
        named = self._facts.class_named if predicate == "isa" else self._facts.attribute
        return Topic(predicate, None if name is None else named(name))

    def _is_foreign(self, clause: Deriver, heads: Set[Topic]) -> bool:
        facts = self._facts
        read = (self._topic(each.predicate, each.name) for each in clause.premises if each.predicate != "rdf")
        return any(
            topic.name not in facts.stated_attributes
            if topic.predicate == "value"
            else topic in heads and not facts.is_class(topic.name)
            for topic in read
            if topic.name is not None and topic not in self.clauses
        )

    def _readings(self, topic: Topic) -> list[Reading]:
        premises = (premise for clause in self.clauses[topic] for premise in clause.premises)
        return [Reading(read, each.own, each.negative) for each in premises for read in self._read_by(each)]

    def _read_by(self, premise: Premise) -> Iterator[Topic]:
        if premise.predicate != "rdf":
            yield self._topic(premise.predicate, premise.name)
            return
        name = premise.name and self._facts.meanings("property", premise.name)[0]
        if name in self._facts.attributes():
            yield Topic("value", name)
        elif self._facts.names.iri(name) not in (LABEL, SUBCLASS_OF):
            # Any other property may be the way to a quantity, as a measurement's is, or to its level.
            yield Topic("value", None)
            yield from [Topic("isa", None)] * (name is None or self._facts.names.iri(name) == TYPE)

    def _sources(self, read: Topic) -> frozenset[Topic]:
        """Return the topics whose clauses may give a fact of the one that is read."""
        return frozenset(
            each
            for each in self.clauses
            if each.predicate == read.predicate and (None in (each.name, read.name) or read.name in self.implied(each))
        )

    def implied(self, topic: Topic) -> list[str | None]:
        """Return a topic's name, and for a class those of all that include it."""
        names = self._facts.names
        iri = names.iri(topic.name) if topic.predicate == "isa" else None
        return [topic.name] if iri is None else list(map(names.of, self._facts.wider(iri)))

    def spreading(self, affects: Callable[[Reading], bool], own: bool = False) -> frozenset[Topic]:
        """Return the topics that a reading `affects`, and all that read those, perhaps of their `own` case."""
        found = {topic for topic in self.clauses if any(map(affects, self.readings(topic)))}
        while more := {
            topic
            for topic in self.clauses.keys() - found
            if any(self.sources(each.topic) & found for each in self.readings(topic) if each.own or not own)
        }:
            found |= more
        return frozenset(found)

    def resting_on(self, iris: Set[str]) -> frozenset[Topic]:
        """Return the topics that may be derived from any of some attributes or classes, of any case."""
        facts = self._facts
        columns = [c for c in facts.library.table if iris & {c.attribute.iri, c.attribute.within}]
        names = {*map(facts.names.of, iris), *map(facts.attribute_of, columns)}
        # A flag that repeats the quantity stands for a value of some property, or for a class.
        names |= {facts.names.of(each.attribute.predicate) for each in columns}
        kinds = iris & facts.library.all_classes
        # Where a column of classes repeats the quantity, any class may, unless the column only marks one of these.
        marks = {flag_of(kind, facts.library.labels) for kind in kinds}
        any_class = any(each.attribute.iri.startswith(TYPE) and each.attribute.iri not in marks for each in columns)
        classed = any_class or bool(kinds)
        names |= {"type"} if classed else set()

        def affects(read: Reading) -> bool:
            if read.topic.name is None:
                return read.topic.predicate == "value" or classed
            return read.topic.name in names or (any_class and read.topic.predicate == "isa")

        return self.spreading(affects)

    def beneath(self, topics: Iterable[Topic]) -> list[Topic]:
        """Return some topics, and then all that they may be derived from."""
        reached = list(topics)
        for topic in reached:
            reached += sorted(
                {each for read in self.readings(topic) for each in self.sources(read.topic)} - {*reached}, key=str
            )
        return reached

    def deciding(self, kind: Topic) -> set[str]:
        """Return the attributes of a case itself that decide whether it is in a class."""
        needed = set[str]()
        for topic in (reached := sorted(self.sources(kind), key=str)):
            for read in (each.topic for each in self.readings(topic) if each.own):
                if read.predicate == "value":
                    needed.add(read.name or "")
                else:
                    reached += self.sources(read) - {*reached}
        return needed

    def undecided(self, known: Set[Topic], derived: Set[Topic]) -> tuple[frozenset[Topic], frozenset[Topic]]:
        """Return the topics that more could be derived for, and those whose facts could be wrong, of a new case.

        `known` is what was given of it, and `derived` what the rules made of that. All else is unknown, not absent.
        """
        settled = {*known, *derived}
        while True:
            lacking = self._lacking(settled)
            doubtful = self.spreading(partial(self._concludes_from_gap, settled, lacking), own=True) - known
            if not doubtful & settled:
                return lacking, doubtful
            settled -= doubtful

    def _lacking(self, settled: Set[Topic]) -> frozenset[Topic]:
        found = frozenset[Topic]()
        while more := {
            topic
            for topic in self.clauses.keys() - found
            if any(self._is_gap(each, settled, found) for each in self.readings(topic))
        }:
            found |= more
        return found

    def _is_gap(self, read: Reading, settled: Set[Topic], lacking: Set[Topic]) -> bool:
        sources = self.sources(read.topic)
        return read.own and read.topic not in settled and (not sources or bool(sources & lacking))

    def _concludes_from_gap(self, settled: Set[Topic], lacking: Set[Topic], read: Reading) -> bool:
        return read.negative and self._is_gap(read, settled, lacking)
