"""Structure mapping and generalisation of cases given as nested lists."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from likewise.kb import limits
from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.structure import Expression, Vocabulary, entities_in, vocabulary_of
from likewise.reasoner.carve import clusters as seql
from likewise.reasoner.prolog.bridge import DEADLINE, PROLOG
from likewise.reasoner.prolog.terms import Term, fact_terms, vocabulary_term

Facts = Sequence[Sequence[Any]]
Declarations = Iterable[Mapping[str, Any]] | Vocabulary | None
Pairs = Mapping[str, str] | Iterable[tuple[str, str]]

MOST_TERMS = 100_000


@dataclass(frozen=True, slots=True)
class Match:
    """A mapping from a base case to a target case.

    Parameters
    ----------
    entities : dict
        Each mapped entity of the base, with its partner in the target.
    score : float
        The structural evaluation of the mapping. `similarity` is this on a scale from 0 to 1.
    inferences : list
        What the base suggests about the target, best supported first.
    support, extrapolation : list of float
        For each inference, the score of its mapped part, and the share of it that is not mapped.
    expressions : list
        The pairs of expressions that correspond.
    alternatives : tuple of Match
        Other mappings nearly as good, best first.
    """

    entities: dict[str, str]
    score: float
    inferences: list[Any]
    support: list[float]
    extrapolation: list[float]
    expressions: list[Any]
    self_scores: tuple[float, float]
    alternatives: tuple["Match", ...] = ()

    @property
    def similarity(self) -> float:
        """The score over the mean of the two self scores, from 0 to 1."""
        return 2 * self.score / sum(self.self_scores) if self.score else 0.0

    def to_dict(self) -> dict[str, Any]:
        """Return the mapping, as JSON would hold it."""
        fields = ("entities", "score", "similarity", "inferences", "support", "extrapolation", "expressions")
        listed = {"self_scores": list(self.self_scores), "alternatives": [each.to_dict() for each in self.alternatives]}
        return {name: getattr(self, name) for name in fields} | listed


def _checked(facts: Facts, what: str) -> list[Expression]:
    seen = 0

    def expression(term: Any, depth: int) -> Any:
        nonlocal seen
        seen += 1
        if seen > MOST_TERMS or depth > limits.NESTING:
            raise LikewiseError(
                f"The {what} is too large: the limit is {MOST_TERMS:,} terms, nested {limits.NESTING} deep."
            )
        if depth and isinstance(term, str | int | float):
            return str(term)
        if not isinstance(term, list | tuple) or not term or not isinstance(term[0], str):
            raise LikewiseError(f"The {what} holds {str(term)[:60]!r}. Write each fact as [predicate, argument, …].")
        return term[0], *(expression(argument, depth + 1) for argument in term[1:])

    if not isinstance(facts, list | tuple):
        raise LikewiseError(f"The {what} is a {type(facts).__name__}. Give a list of facts.")
    return [expression(fact, 0) for fact in facts]


def _vocabulary(declarations: Declarations, facts: Iterable[Expression]) -> Vocabulary:
    if declarations is None:
        return vocabulary_of((), facts)
    if isinstance(declarations, Vocabulary):
        return declarations
    entries, kinds = list(declarations), ("relation", "attribute", "function", "logical")
    for entry in entries:
        if not isinstance(entry, Mapping) or not isinstance(entry.get("name"), str):
            raise LikewiseError(
                f'The vocabulary holds {entry!r}. Write entries as {{"name": "mass", "kind": "function"}}.'
            )
        if entry.get("kind", "relation") not in kinds:
            raise unknown_name("kind of predicate", entry["kind"], kinds)
    return Vocabulary(
        frozenset(entry["name"] for entry in entries if entry.get("kind") == "function"),
        frozenset(entry["name"] for entry in entries if entry.get("commutative")),
        frozenset(entry["name"] for entry in entries if entry.get("ubiquitous")),
    )


def _constraints(required: Pairs, excluded: Pairs, cases: Sequence[list[Expression]]) -> list[Term]:
    wanted, barred = (
        sorted({(str(b), str(t)) for b, t in (pairs.items() if isinstance(pairs, Mapping) else pairs)})
        for pairs in (required, excluded)
    )
    for side, (what, facts) in enumerate(zip(("base", "target"), cases, strict=True)):
        entities = {entity for fact in facts for entity in entities_in(fact)}
        for pair in (*wanted, *barred):
            if pair[side] not in entities:
                raise unknown_name(f"{what} entity", pair[side], sorted(entities))
        if len({pair[side] for pair in wanted}) < len(wanted):
            raise LikewiseError(f"A {what} entity is required to have two partners, but a mapping is one-to-one.")
    if both := set(wanted) & set(barred):
        raise LikewiseError(f"The pair {' and '.join(both.pop())} is both required and excluded. Choose one.")
    return [*(Term("required", *pair) for pair in wanted), *(Term("excluded", *pair) for pair in barred)]


def match(
    base: Facts,
    target: Facts,
    vocabulary: Declarations = None,
    *,
    required: Pairs = (),
    excluded: Pairs = (),
    seconds: float = DEADLINE,
) -> Match:
    """Find which parts of one structured case correspond to which parts of another. Returns the best `Match`.

    Its scores are those of SME4. See docs/structure.md.

    Parameters
    ----------
    base, target
        The facts of the two cases. Each fact is a list of a predicate and its arguments.
    vocabulary : optional
        What is declared of the predicates, such as which are functions.
    required, excluded : list of pairs
        Entities of the base and of the target that must correspond, and that must not.
    seconds : float
        The time limit.

    Examples
    --------
    >>> m = match([["greater", ["mass", "a"], ["mass", "b"]]], [["greater", ["heat", "x"], ["heat", "y"]]])
    >>> m.entities, round(m.score, 4)
    ({'a': 'x', 'b': 'y'}, 0.0761)
    """
    cases = _checked(base, "base"), _checked(target, "target")
    declared = vocabulary_term(_vocabulary(vocabulary, (*cases[0], *cases[1])))
    reply = PROLOG.ask(
        Term("match", declared, *map(fact_terms, cases), _constraints(required, excluded, cases)), seconds
    )
    self_scores = float(reply["self_scores"][0]), float(reply["self_scores"][1])
    best, *others = [
        Match(
            dict(found["entities"]),
            float(found["score"]),
            inferences=[fact for fact, _, _ in found["inferences"]],
            support=[float(support) for _, support, _ in found["inferences"]],
            extrapolation=[float(share) for _, _, share in found["inferences"]],
            expressions=found["expressions"],
            self_scores=self_scores,
        )
        for found in reply["mappings"]
    ] or [Match({}, 0.0, [], [], [], [], self_scores)]
    return replace(best, alternatives=tuple(others))


def generalise(
    cases: Sequence[Facts],
    vocabulary: Declarations = None,
    *,
    threshold: float = seql.THRESHOLD,
    cutoff: float = seql.CUTOFF,
) -> list[seql.Generalisation]:
    """Merge similar cases, in order, into generalisations with probabilities (SEQL), largest first.

    A case joins a generalisation if their similarity reaches `threshold`. Facts less probable
    than `cutoff` are dropped.
    """
    if not (0 < threshold <= 1 and 0 <= cutoff <= 1):
        raise LikewiseError(f"The threshold is {threshold} and the cutoff {cutoff}. Give shares between 0 and 1.")
    checked = [_checked(facts, f"case {number}") for number, facts in enumerate(cases)]
    return seql.generalise(
        checked, _vocabulary(vocabulary, (fact for facts in checked for fact in facts)), threshold, cutoff
    )
