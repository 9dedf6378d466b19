"""The closure of some statements under their own axioms, by semi-naive forward chaining."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cached_property
from itertools import chain
from typing import Any

import pyoxigraph as ox

from likewise.kb.entailment.axioms import AXIOMS, TRANSITIVE, Axioms, is_about_schema, is_scaffolding
from likewise.kb.entailment.derivation import Derivation
from likewise.kb.entailment.facts import (
    STATED,
    Facts,
    Grouped,
    Pattern,
    Triple,
    Value,
    is_anonymous,
    term_of,
    triples,
    value_of,
)
from likewise.kb.entailment.rules import ANY, SAME_AS, Rule
from likewise.kb.entailment.stated import Stated
from likewise.kb.errors import LikewiseError
from likewise.kb.names import local_name
from likewise.kb.store import Store
from likewise.kb.terms import NamedNode, node

# How many statements may be entailed: so many, and so many more for each stated one that the axioms touch.
MOST_ENTAILED, MOST_FOR_EACH = 1_000_000, 20


class RunawayError(LikewiseError):
    """Axioms that entail more statements than the limit allows."""


def may_run_away(store: Store, added: Iterable[ox.Quad]) -> bool:
    """Whether a store, with further statements, has an axiom whose consequences can grow as the square of the cases."""
    same, transitive = node(SAME_AS), node(TRANSITIVE)
    stored = chain(
        store.quads.quads_for_pattern(None, same, None), store.quads.quads_for_pattern(None, None, transitive)
    )
    return any(quad.predicate == same or quad.object == transitive for quad in chain(stored, added))


class Closure:
    """All that some statements entail. Only those that an axiom touches are read.

    Stated literals are held back until all else has had its consequences, which shows what rests on a case's values.

    Attributes
    ----------
    axioms : Axioms
        Those that are stated, and any that follow from others.
    refusal : str, optional
        Why nothing is entailed, if the closure would pass the limit.
    """

    def __init__(self, stated: Stated) -> None:
        self._stated, self._facts, self._round = stated, Facts(), STATED
        self.axioms, self.rules = Axioms.of(stated), list[Rule]()
        self.refusal: str | None = None
        self._read_predicates, self._read_things = set[str](), set[str]()
        self._count, self._limit, self._last_without_values = 0, MOST_ENTAILED, STATED
        self._counts = Counter[tuple[str, str]]()
        try:
            if self.axioms.triples:
                self._saturate()
        except RunawayError as error:
            self._facts, self.refusal = Facts(), str(error)

    @classmethod
    def of(cls, statements: Iterable[ox.Quad]) -> "Closure":
        """Return the closure of statements that are in no store."""
        return cls(Stated(Store(), (), statements))

    def _saturate(self) -> None:
        self._compile()
        for with_values in (False, True):
            self._last_without_values = self._round
            new = self._known(links=not with_values, values=with_values)
            while new:
                new, further = self._step(new)
                if further:
                    self.axioms = Axioms(self.axioms.triples | further, self._stated)
                    self._compile()
                    new = self._known(links=True, values=with_values)

    def _compile(self) -> None:
        """Make the axioms' rules, and read the statements that those touch."""
        axioms = self.axioms
        self._restating = set(restating := list(axioms.restating_rules()))
        self.rules = [*axioms.rules(), *restating]
        self._read(quad for thing in axioms.twins.keys() - self._read_things for quad in self._stated.mentioning(thing))
        self._read_things.update(axioms.twins)
        used = {predicate for rule in self.rules for predicate, _ in (*rule.reads, rule.writes)} - {ANY[0]}
        found = (p for p in axioms.twins if p in used or next(self._stated.matching(None, NamedNode(p)), None))
        properties = {each for p in found for each in axioms.twins[p]}
        self.rules += axioms.twin_property_rules(properties)
        for predicate in (used | properties | {p for _, p, _ in axioms.triples}) - self._read_predicates:
            self._read(self._stated.matching(None, NamedNode(predicate)), predicate)
            self._read_predicates.add(predicate)
        self._readers: dict[Pattern, list[Rule]] = defaultdict(list)
        for rule in self.rules:
            for pattern in rule.reads:
                self._readers[pattern].append(rule)
        self._read_by_value = {predicate for predicate, value in self._readers if value is not None}

    def _read(self, quads: Iterable[Any], predicate: str | None = None) -> None:
        rounds, count = self._facts.rounds, 0
        for quad in quads:
            rounds[predicate or quad.predicate.value].setdefault(value_of(quad.object), {})[quad.subject.value] = STATED
            count += 1
        self._limit += MOST_FOR_EACH * count

    def _known(self, links: bool, values: bool) -> Grouped:
        """Return the stated literals, or all the other facts, or both."""
        found: dict[str, dict[Value, list[str]]] = defaultdict(dict)
        for predicate, by_value in self._facts.rounds.items():
            for value, rounds in by_value.items():
                if type(value) is str:
                    subjects = list(rounds) if links else []
                else:
                    subjects = [each for each, round in rounds.items() if (values if round == STATED else links)]
                if subjects:
                    found[predicate][value] = subjects
        return dict(found)

    def _step(self, new: Grouped) -> tuple[Grouped, set[Triple]]:
        """Apply each rule that new statements set off. Return what is new in turn, and the axioms among that."""
        self._round += 1
        patterns = [ANY, *((predicate, None) for predicate in new)]
        patterns += ((p, o) for p, values in new.items() if p in self._read_by_value for o in values)
        drawn: dict[str, dict[Value, set[str]]] = defaultdict(lambda: defaultdict(set))
        further = set[Triple]()
        for rule in dict.fromkeys(rule for pattern in patterns for rule in self._readers.get(pattern, ())):
            for predicate, value, subjects in rule.conclusions(new, self._facts):
                if fresh := subjects.difference(self._facts.subjects(predicate, value)):
                    own = drawn[predicate][value]
                    before = len(own)
                    own |= fresh
                    self._note(rule, predicate, len(own) - before)
                    if rule not in self._restating and self._is_axiom(predicate, value):
                        further.update((each, predicate, value) for each in fresh - self._twins_of(predicate, value))
        for predicate, values in drawn.items():
            for value, subjects in values.items():
                self._facts.add(predicate, value, subjects, self._round)
        return drawn, further

    @staticmethod
    def _is_axiom(predicate: str, value: Value) -> bool:
        return (predicate, None) in AXIOMS or (predicate, value) in AXIOMS

    def _twins_of(self, predicate: str, value: Value) -> Set[str]:
        """Return the things of which it is no news that they are the same as a value."""
        return self.axioms.twins.get(value, {value}) if predicate == SAME_AS else frozenset()

    def _note(self, rule: Rule, predicate: str, conclusions: int) -> None:
        """Count conclusions, and stop as soon as they pass the limit."""
        self._count += conclusions
        self._counts[rule.name, predicate] += conclusions
        if self._count > self._limit:
            name, predicate = self._counts.most_common(1)[0][0]
            raise RunawayError(
                f"The ontology entails more than {self._limit:,} statements, which is the limit for these cases. Most "
                f'come from the rule "{name}", in concluding {local_name(predicate)}. Remove that axiom, or use a '
                "smaller part of the data."
            )

    def _entailed(self, after: int) -> dict[str, dict[Value, list[str]]]:
        found: dict[str, dict[Value, list[str]]] = defaultdict(dict)
        for predicate, values in self._facts.rounds.items():
            about_schema = is_about_schema(predicate)
            for value, rounds in values.items():
                subjects = [subject for subject, round in rounds.items() if round > after]
                if about_schema or predicate == SAME_AS:
                    subjects = [s for s in subjects if s != value and not (about_schema and is_anonymous(s))]
                if subjects and not is_scaffolding(predicate, value):
                    found[predicate][value] = subjects
        return dict(found)

    @cached_property
    def entailed(self) -> Grouped:
        """What nobody stated, without the trivial and what is said in terms of unnamed classes and properties."""
        return self._entailed(STATED)

    @cached_property
    def resting_on_values(self) -> Grouped:
        """The part of it that would not follow without the stated literals."""
        return self._entailed(self._last_without_values)

    def quads(self, graph: NamedNode) -> Iterator[ox.Quad]:
        """Yield what is entailed, as statements of a graph."""
        for predicate, values in self.entailed.items():
            # The parser makes statements several times faster than their constructor does.
            ends = {f"> <{predicate}> {_spelt(value)} {graph} .\n": subjects for value, subjects in values.items()}
            text = "".join(f"<{f'{end}<'.join(subjects)}{end}" for end, subjects in ends.items())
            yield from ox.parse(text, ox.RdfFormat.N_QUADS, lenient=True)

    def beyond(self, other: "Closure") -> list[ox.Quad]:
        """Return what it entails and another closure does not."""
        new = (triple for triple in triples(self.entailed) if other._facts.round_of(triple) is None)
        return [ox.Quad(NamedNode(subject), node(predicate), term_of(value)) for subject, predicate, value in new]

    def why(self, subject: NamedNode, predicate: NamedNode, value: Any) -> Derivation | None:
        """Return a shallowest derivation of a statement, or None if it is neither stated nor entailed."""
        if next(self._stated.matching(subject, predicate, value), None) is not None:
            return Derivation(ox.Triple(subject, predicate, value))
        goal = (subject.value, predicate.value, value_of(_as_stored(value)))
        if self._facts.round_of(goal) is None:
            return None
        # A chain of subclasses may be longer than Python's stack is deep.
        steps, queue = {}, [goal]
        for triple in queue:
            if triple not in steps:
                steps[triple] = self._last_step(triple)
                queue += steps[triple][1]
        built: dict[Triple, Derivation] = {}
        for triple in sorted(steps, key=lambda each: self._facts.round_of(each) or STATED):
            rule, premises = steps[triple]
            built[triple] = Derivation(ox.Triple(*map(term_of, triple)), rule, tuple(built[each] for each in premises))
        return built[goal]

    def _last_step(self, triple: Triple) -> tuple[str | None, tuple[Triple, ...]]:
        facts = self._facts
        if not (own := facts.round_of(triple)):
            return None, ()

        def earlier(premise: Triple) -> bool:
            return (round := facts.round_of(premise)) is not None and round < own

        rules = (rule for pattern in (triple[1:], (triple[1], None), ANY) for rule in self._writers.get(pattern, ()))
        ways = ((rule.name, (*each, *rule.axioms)) for rule in rules for each in rule.premises(triple, facts, earlier))
        return min((way for way in ways if all(map(earlier, way[1]))), key=lambda way: (len(way[1]), str(way)))

    @cached_property
    def _writers(self) -> dict[Pattern, list[Rule]]:
        writers = defaultdict(list)
        for rule in self.rules:
            writers[rule.writes].append(rule)
        return writers


def _spelt(value: Value) -> str:
    return f"<{value}>" if type(value) is str else f"<<( {value} )>>" if type(value) is ox.Triple else str(value)


def _as_stored(term: Any) -> Any:
    """Return a term as the store spells it: 1.80E2 as 180."""
    store = ox.Store()
    store.add(ox.Quad(node(SAME_AS), node(SAME_AS), term))
    return next(iter(store)).object
