"""Cases with parts: which entities make up one case, and the facts that relate them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from likewise.kb.cycl import Fact, spell
from likewise.kb.names import local_name, public_name
from likewise.kb.terms import Literal, NamedNode, Term
from likewise.ontologies.vocabulary import LW, OWL, TYPE

Expression: TypeAlias = "tuple[str | Expression, ...]"

# A tree of links larger than this is a graph of many cases, not one case with parts.
MOST_PARTS = 300
# At most this share of a class of parts may belong to nothing, as spares do.
_MOST_ALONE = 0.25
_CONNECTIVES = frozenset(("cause", "causes", "implies", "and", "or", "not", "enables", "prevents", "iff"))


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """The predicates that the matcher treats specially."""

    functions: frozenset[str] = frozenset()
    commutative: frozenset[str] = frozenset()
    ubiquitous: frozenset[str] = frozenset()

    def __or__(self, other: "Vocabulary") -> "Vocabulary":
        return Vocabulary(
            self.functions | other.functions, self.commutative | other.commutative, self.ubiquitous | other.ubiquitous
        )


@dataclass(frozen=True, eq=False)
class Structure:
    """How a library's rows hang together.

    Parameters
    ----------
    holders : mapping
        For each row that is a part, the row that holds it and the name of that link.
    facts : mapping
        For each row that is a whole case, its relations and higher-order facts.
    """

    holders: Mapping[int, tuple[int, str]] = field(default_factory=dict)
    facts: Mapping[int, tuple[Expression, ...]] = field(default_factory=dict)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    def whole(self, row: int) -> int:
        while row in self.holders:
            row = self.holders[row][0]
        return row

    def is_structured(self, row: int) -> bool:
        """Whether the row's case has parts or relations."""
        return self.whole(row) in self.facts or self.whole(row) in self.parts

    @cached_property
    def roles(self) -> frozenset[str]:
        """The links that hold parts."""
        return frozenset(role for _, role in self.holders.values())

    @cached_property
    def rows_by_predicate(self) -> dict[str, list[int]]:
        """For each predicate, the rows of the cases that use it, and of their parts."""
        rows: dict[str, list[int]] = defaultdict(list)
        for whole, facts in sorted(self.facts.items()):
            for predicate in predicates_in(facts):
                rows[predicate] += (whole, *self.parts.get(whole, ()))
        return dict(rows)

    @cached_property
    def parts(self) -> dict[int, list[int]]:
        """The rows of each whole case's parts, at any depth."""
        parts = defaultdict(list)
        for row in sorted(self.holders):
            parts[self.whole(row)].append(row)
        return dict(parts)


def expression(term: Term) -> "str | Expression":
    """Return a term as the matcher sees it. Membership of a collection becomes an attribute."""
    match term:
        case NamedNode(value=iri):
            return public_name(iri)
        case Literal(value=text):
            return text
        case (NamedNode(value=head), thing, collection) if head == TYPE:
            return predicate_name(collection), expression(thing)
    return predicate_name(term[0]), *map(expression, term[1:])


def predicate_name(term: Term) -> str:
    return local_name(term.value) if isinstance(term, NamedNode) else spell(term)


def spelt(term: Any) -> str:
    """Write an expression, as tuples or lists, for a person to read."""
    return term if isinstance(term, str) else f"({' '.join(map(spelt, term))})"


def nested(fact: Expression) -> Iterator[Expression]:
    """Yield a fact and every expression inside it."""
    yield fact
    for argument in fact[1:]:
        if isinstance(argument, tuple):
            yield from nested(argument)


def predicates_in(facts: Iterable[Expression]) -> set[str]:
    return {str(inner[0]) for fact in facts for inner in nested(fact)}


def entities_in(fact: Expression) -> Iterator[str]:
    for inner in nested(fact):
        yield from (argument for argument in inner[1:] if isinstance(argument, str))


_DECLARATIONS = {
    LW.Function: "functions",
    LW.CommutativePredicate: "commutative",
    OWL + "SymmetricProperty": "commutative",
    LW.UbiquitousPredicate: "ubiquitous",
}


def declares_predicate(fact: Fact) -> bool:
    match fact:
        case (NamedNode(value=head), NamedNode(), NamedNode(value=kind)):
            return head == TYPE and kind in _DECLARATIONS
    return False


def vocabulary_of(declarations: Iterable[Fact], facts: Iterable[Expression]) -> Vocabulary:
    """Take the declared vocabulary, and add what the facts show.

    What stands as the argument of a relation, as `(pressure a)` does in `greater`, is a function.
    """
    kinds: dict[str, set[str]] = {"functions": set(), "commutative": {"and", "or"}, "ubiquitous": set()}
    for _, predicate, kind in filter(declares_predicate, declarations):
        kinds[_DECLARATIONS[kind.value]].add(predicate_name(predicate))  # type: ignore[union-attr]
    asserted, terms = set[object](), set[str]()
    for fact in facts:
        asserted.add(fact[0])
        for inner in nested(fact):
            if inner[0] not in _CONNECTIVES:
                terms.update(str(a[0]) for a in inner[1:] if isinstance(a, tuple) and len(a) == 2)
    kinds["functions"] |= {name for name in terms - _CONNECTIVES if name not in asserted}
    return Vocabulary(**{kind: frozenset(names) for kind, names in kinds.items()})


def find_holders(
    links: Mapping[str, Sequence[tuple[int, int]]], classes: Sequence[Set[int]]
) -> dict[int, tuple[int, str]]:
    """Find the parts among rows, given each predicate's links from row to row and each class's rows; -1 is no row.

    A predicate leads to parts if no two things share one of its objects, unless it only chains things in a row, as
    `succeededBy` does, or such things often stand alone. Where more links run between cases than within them, the
    library is one graph, and nothing is a part.
    """
    exclusive = {predicate: pairs for predicate, pairs in sorted(links.items()) if _is_exclusive(pairs)}
    claimed, held = {part for pairs in exclusive.values() for _, part in pairs}, defaultdict(list)
    for predicate, pairs in exclusive.items():
        if not _stand_alone(pairs, classes, claimed):
            for subject, part in pairs:
                held[subject].append((part, local_name(predicate)))
    inner = {part for parts in held.values() for part, _ in parts}
    trees = [_tree(root, held) for root in sorted(held.keys() - inner)]
    claims = Counter(part for tree in trees for part in tree)
    holders = {part: how for tree in trees if all(claims[p] == 1 for p in tree) for part, how in tree.items()}
    whole, sources = Structure(holders).whole, {s for pairs in links.values() for s, o in pairs if o >= 0}
    # A link to a thing that links to nothing, such as an airport, only describes its subject.
    between = sum(whole(s) != whole(o) and (o in sources or o in holders) for pairs in links.values() for s, o in pairs)
    return {} if between > len(holders) / 2 else holders


def _is_exclusive(pairs: Sequence[tuple[int, int]]) -> bool:
    subjects, objects = {s for s, _ in pairs}, {o for _, o in pairs}
    chain = len(subjects) == len(pairs) and bool(subjects & objects)
    return len(objects) == len(pairs) and not chain and -1 not in subjects | objects


def _stand_alone(pairs: Sequence[tuple[int, int]], classes: Sequence[Set[int]], claimed: Set[int]) -> bool:
    """Whether many of the objects' class belong to nothing, as farms do that no substation serves.

    A class that the subjects share says nothing: an assembly without parts is still no part itself.
    """
    subjects, objects = {s for s, _ in pairs}, {o for _, o in pairs}
    members = {row for rows in classes if not rows.isdisjoint(objects) and rows.isdisjoint(subjects) for row in rows}
    return 2 * len(members & objects) > len(objects) and len(members - claimed) > _MOST_ALONE * len(members)


def _tree(root: int, held: Mapping[int, list[tuple[int, str]]]) -> dict[int, tuple[int, str]]:
    tree: dict[int, tuple[int, str]] = {}
    queue = [root]
    for holder in queue:
        for part, role in held.get(holder, ()):
            if part not in tree:
                tree[part] = holder, role
                queue.append(part)
        if len(tree) > MOST_PARTS:
            return {}
    return tree
