"""What a user's rules derive from one library: as facts, and as statements of the graph."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple

from likewise.kb.dataset import DERIVED_GRAPH, Dataset
from likewise.kb.entailment.closure import Closure
from likewise.kb.errors import LikewiseError
from likewise.kb.names import digest
from likewise.kb.patterns import Statements
from likewise.kb.store import in_bulk
from likewise.kb.table import Attribute
from likewise.kb.terms import Literal, NamedNode, Quad, date_literal, link, node, state
from likewise.logic.dependence import Dependence, Topic
from likewise.logic.facts import Facts, Pair
from likewise.logic.names import Value
from likewise.ontologies.vocabulary import DERIVED_FROM, LABEL, LW, TYPE
from likewise.reasoner.learn.scopes import Scopes
from likewise.reasoner.prolog import rules as limits
from likewise.reasoner.prolog.bridge import ExhaustedError, OverdueError
from likewise.reasoner.prolog.rules import Deriver, Rules, atom
from likewise.reasoner.prolog.ruling import GREATEST_BATCH, class_column
from likewise.reasoner.prolog.session import Oracle, Session, session
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.question import Citation, DerivedFacts


class Derived(NamedTuple):
    """One derived fact: that a case has a `value` of the attribute `name`, or else belongs to the class `name`."""

    case: str
    name: str
    value: Value | None
    topic: Topic
    clause: Deriver


class Outcome(NamedTuple):
    """The facts that were derived of some cases; and for any of those, the arithmetic that had no result."""

    facts: list[Derived]
    undefined: dict[str, str]

    @property
    def cautions(self) -> tuple[Term, ...]:
        if not self.undefined:
            return ()
        (case, sum_), others = next(iter(self.undefined.items())), len(self.undefined) - 1
        more = f" The same goes for {others:,} more." * bool(others)
        return (Term("reading_note", f"A rule derives nothing for {case}, since {sum_} has no value.{more}"),)


class Derivation:
    """One state of one library, under some rules or none. Nothing is derived before it is needed."""

    def __init__(self, dataset: Dataset, rules: Rules | None) -> None:
        self.dataset, self.rules, self.facts = dataset, rules, Facts(dataset, rules)

    @cached_property
    def dependence(self) -> Dependence:
        return Dependence(self.facts, self.rules.derivers if self.rules else ())

    @cached_property
    def state(self) -> str:
        """An IRI that changes whenever the cases do, or the rules that derive facts of them."""
        if self.rules is None or not self.dependence.clauses:
            return self.dataset.state
        return f"{self.dataset.state}-{digest([(PurePath(name).name, text) for name, text in self.rules.files])}"

    def rule_name(self, clause: Deriver) -> str:
        """Return what a proof calls a clause, such as `density (mine.pl, line 3)`."""
        file, line = self.rules.place(clause.line) if self.rules else ("", 0)
        return f"{clause.name or 'classes'} ({PurePath(file).name}, line {line})"

    def knows(self, name: str) -> bool:
        """Whether an atom names a case, class or attribute of this library, or a value that some case has."""
        facts, topics = self.facts, {atom(each.name) for each in self.dependence.clauses if each.name}
        things = [each for each in facts.names.things(name) if facts.is_mentioned(each)]
        is_value = any(atom(name) in map(atom, column.labels) for column in facts.library.table)
        return bool(things or is_value or atom(name) in topics or facts.library.columns_named(name))

    @contextmanager
    def session(self, oracle: Oracle, toplevel: bool = False) -> Iterator[Session]:
        """Open a session with Prolog that has the rules."""
        active = [(each.number, self.rule_name(each)) for own in self.dependence.clauses.values() for each in own]
        with session(oracle, toplevel) as prolog:
            if self.rules:
                self.result(prolog.ask(Term("rules", self.rules.text, active)))
            yield prolog

    def result(self, reply: Mapping[str, Any], culprit: str = "A rule") -> Any:
        """Return the result in a reply, or else raise what went wrong."""
        if self.rules and "line" in reply:
            raise self.rules.error(reply["line"], reply["message"])
        if "complaint" in reply:
            raise LikewiseError(f"{culprit} {reply['complaint']}")
        return reply["result"]

    def derive(self, facts: Oracle, cases: Sequence[str]) -> Outcome:
        """Return all that the rules derive of some cases."""
        clauses = {each.number: (topic, each) for topic, own in self.dependence.clauses.items() for each in own}
        if self.rules is None or not clauses:
            return Outcome([], {})
        found = Outcome([], {})
        try:
            with self.session(facts) as prolog:
                for start in range(0, len(cases), GREATEST_BATCH):
                    batch = cases[start : start + GREATEST_BATCH]
                    replies = zip(batch, self.result(prolog.ask(Term("derive", batch), limits.DEADLINE)), strict=True)
                    for case, (own, undefined) in replies:
                        found.facts.extend(Derived(case, name, value, *clauses[at]) for at, name, value in own)
                        found.undefined.update({case: undefined} if undefined else {})
        except OverdueError:
            cause = "One may go on making new numbers round a cycle."
            raise self.rules.error(0, f"deriving facts ran for more than {limits.DEADLINE:g} s. {cause}") from None
        except ExhaustedError as error:
            raise self.rules.error(0, f"deriving facts {error.deed}.") from None
        return found

    @property
    def derived(self) -> list[Derived]:
        return self.outcome.facts

    @cached_property
    @in_bulk()
    def outcome(self) -> Outcome:
        """All that the rules derive of the library's things."""
        if not self.dependence.clauses:
            return Outcome([], {})
        return self.derive(self.facts, list(map(self.facts.names.of, self.facts.library.iris)))

    @cached_property
    def classes(self) -> list[Topic]:
        """The classes that have derived members."""
        return [Topic("isa", name) for name in sorted({each.name for each in self.derived if each.value is None})]

    def iri(self, name: str | None) -> str:
        """Return the IRI of a derived attribute or class."""
        column = self.facts.columns.get(name or "")
        return column.attribute.iri if column else self.facts.names.minted(name or "")

    @cached_property
    def _links(self) -> set[str]:
        """The derived attributes whose values are things."""
        facts, values = self.facts, defaultdict(set)
        for each in self.derived:
            if each.value is not None and each.name not in facts.stated_attributes:
                values[each.name].add(each.value)
        stated = {name for name, iri in facts.many_valued.items() if iri in facts.library.graph.relations}
        return stated | {name for name, own in values.items() if own <= facts.rows.keys()}

    def term(self, name: str, value: Value) -> NamedNode | Literal:
        """Return an attribute's derived value as the object of a statement."""
        column = self.facts.columns.get(name)
        if isinstance(value, str):
            return node(self.facts.names.minted(value)) if name in self._links else Literal(self._written(value))
        if column and not column.attribute.numeric:
            return Literal(f"{value:.15g}")
        return date_literal(value) if column and column.attribute.kind == "date" else Literal(value)

    def _written(self, text: str) -> str:
        return self._spellings.get(text, text)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Each folded text as the cases spell it, or else as the rules do."""
        own = {
            folded: written
            for written, folded in (self.rules.spellings if self.rules else ())
            if folded == atom(written)
        }
        labels = (label for column in self.facts.library.table for label in column.labels)
        return (
            own
            | {"yes": "yes", "no": "no"}
            | {atom(label): label for label in labels if atom(label) not in ("yes", "no")}
        )

    def statements(self, facts: Iterable[Derived]) -> Iterator[Quad]:
        for each in facts:
            case, iri = NamedNode(self.facts.names.minted(each.case)), node(self.iri(each.name))
            yield (
                Quad(case, node(TYPE), iri) if each.value is None else Quad(case, iri, self.term(each.name, each.value))
            )

    @cached_property
    def closure(self) -> Closure:
        """What the ontology entails of the stated and derived facts together."""
        return self.dataset.closure_with(self.statements(self.derived))

    @cached_property
    def _entailed(self) -> list[Any]:
        """The statements that are entailed only with the help of derived ones."""
        is_idle = not self.dependence.clauses or not self.dataset.closure.axioms.triples
        return [] if is_idle else self.dataset.entailed_by(self.statements(self.derived))

    @cached_property
    def consequences(self) -> dict[str, dict[Pair, Any]]:
        """Those statements by their predicates, and then by the atoms of their ends.

        One that only repeats a derived fact, under another name of the same thing, is left out.
        """
        found, name = defaultdict[str, dict[Pair, Any]](dict), self.facts.names.of_term
        aliases = self.dataset.library.synonyms.aliases if self._entailed else {}
        # Of statements about one thing, the one under its own name is kept.
        for quad in sorted(self._entailed, key=lambda quad: (quad.subject.value in aliases, str(quad))):
            found[quad.predicate.value].setdefault((str(name(quad.subject)), name(quad.object)), quad)
        for quad in self.statements(self.derived) if found else ():
            found[quad.predicate.value].pop((str(name(quad.subject)), name(quad.object)), None)
        return {predicate: pairs for predicate, pairs in found.items() if pairs}

    def write_if_stale(self) -> None:
        """Make the derived graph hold what these rules derive, and the rules themselves. It is never read back."""
        graph, name = Statements.derived(self.dataset), self.dataset.stored_name(DERIVED_GRAPH)
        if self.rules is None or not self.dependence.clauses:
            if graph.has(None, None):
                self.dataset.store.replace_graph(name, ())
        elif not graph.has(self.state, DERIVED_FROM, self.dataset.state):
            record = [link(self.state, DERIVED_FROM, self.dataset.state)]
            for file, text in self.rules.files:
                iri = f"{DERIVED_GRAPH.value}/rules-{digest(text)}"
                record += (link(self.state, DERIVED_FROM, iri), link(iri, TYPE, LW.Rules))
                record += (state(iri, LABEL, PurePath(file).name), state(iri, LW.clauses, text))
            statements = [*self.statements(self.derived), *self._entailed, *record]
            self.dataset.store.replace_graph(name, statements)

    def hidden_with(self, quantity: Attribute) -> frozenset[Topic]:
        """Return the topics that may be derived from a quantity, or from what repeats it."""
        library = self.dataset.library
        iris = {quantity.iri, *library.repeats.get(quantity.iri, ())}
        scopes, column = Scopes(library), next((c for c in library.table if c.attribute.iri == quantity.iri), None)
        if column and scopes.is_linked(column):
            iris.update(*(scope.unused for scope in scopes.of_known(column)))
        return self.dependence.resting_on(iris)

    def of_case(self, iri: str | None, quantity: Attribute) -> list[Derived]:
        """Return the values of a quantity that the rules derive for one case."""
        return self._values.get((iri, quantity.iri), [])

    @cached_property
    def _values(self) -> dict[tuple[str | None, str], list[Derived]]:
        found: dict[tuple[str | None, str], list[Derived]] = defaultdict(list)
        for each in (each for each in self.derived if isinstance(each.value, float)):
            found[self.facts.names.minted(each.case), self.iri(each.name)].append(each)
        return found

    def shown(self, hidden: Set[Topic]) -> DerivedFacts:
        """Return what a proof should say of the library without some topics."""
        dependence = self.dependence
        rules = {
            iri: tuple(
                Citation(self.rule_name(clause), clause.text)
                for topic in dependence.beneath(sorted(topics - hidden, key=str))
                for clause in dependence.clauses[topic]
                if clause.number in self._fired
            )
            for iri, topics in self._topics.items()
        }
        return DerivedFacts(rules, tuple(sorted(each.name or "classes" for each in hidden)))

    @cached_property
    def _fired(self) -> set[int]:
        """The clauses that derived anything, and those that speak of what is no case."""
        named = (each for own in self.dependence.clauses.values() for each in own if each.case is not None)
        return {*(each.clause.number for each in self.derived), *(each.number for each in named)}

    def topics_of(self, attribute: Attribute) -> frozenset[Topic]:
        """Return the topics whose facts a column holds."""
        return self._topics.get(attribute.iri) or self._topics.get(attribute.predicate) or frozenset()

    @cached_property
    def _topics(self) -> dict[str, frozenset[Topic]]:
        found = defaultdict(set)
        for name, is_class, topic in {(each.name, each.value is None, each.topic) for each in self.derived}:
            found[class_column(self.iri(name)) if is_class else self.iri(name)].add(topic)
        return {iri: frozenset(topics) for iri, topics in sorted(found.items())}
