"""Which statements an operation could match, as far as its text tells."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from likewise.kb.dataset import LEARNED_GRAPH
from likewise.kb.learned import BORROWED_PREDICATES
from likewise.kb.names import SCHEMA
from likewise.kb.patterns import Statements
from likewise.kb.sparql_text.patterns import Pattern, Triple
from likewise.kb.sparql_text.rewriting import patterns_of
from likewise.kb.sparql_text.tokens import Text, Token, flattened
from likewise.kb.terms import NamedNode
from likewise.ontologies.vocabulary import LEARNED, LW, NAMESPACE, TYPE

# A subject, a predicate and an object, of which None is any.
Shape = tuple[Any, Any, Any]


def _is_of_learning(term: NamedNode | None) -> bool:
    """Whether a term may be a node or a class that only learning makes or uses."""
    return term is None or (term.value.startswith((LEARNED, NAMESPACE)) and term.value != LW.Case)


def may_be_learned(statement: Any) -> bool:
    """Whether the learned graph could hold a statement, or one of a shape."""
    subject, predicate, value = tuple(statement)[:3]
    if predicate is None:
        return True
    if predicate.value == TYPE:
        return isinstance(value, NamedNode | None) and _is_of_learning(value)
    if predicate.value in BORROWED_PREDICATES:
        return _is_of_learning(subject)
    return predicate.value in (LW.qprop, LW.qprop_minus) or (_is_of_learning(predicate) and _is_of_learning(subject))


def _shapes(triple: Triple, text: Text) -> Iterator[Shape]:
    subject, predicate, value = map(text.node, triple)
    path = Text(triple[1], {}).tokens
    if len(path) == 1:
        yield subject, predicate, value
    elif any(token.key in ("*", "?", "!") for token in path) and not (subject or value):
        yield None, None, None  # A path of no steps matches every node.
    else:
        steps = (token.text for token in path if token.kind != "mark" or token.key == "!")
        yield from ((None, text.node(step), None) for step in steps)


def shapes_in(text: Text) -> set[Shape]:
    """Return shapes such that a query has the same answers from only the statements that have them."""
    found = {shape for pattern in patterns_of(text)[0] for each in pattern.triples for shape in _shapes(each, text)}
    return {(None, None, None)} if (None, None, None) in found else found


def copies_statements(template: Text) -> bool:
    """Whether a template leaves a predicate or a class open, and so states whatever its pattern has found."""
    return any(
        predicate[0] in "?$" or (value[0] in "?$" and template.node(predicate) == NamedNode(TYPE))
        for pattern in patterns_of(template)[0]
        for _, predicate, value in pattern.triples
    )


def reads_learned(where: Text, templates: Text, stated: Statements, sees_union: bool) -> bool:
    """Whether what an operation does may depend on the learned graph."""
    clauses = list(_graph_clauses(where.outermost))
    if any(where.node(name.text) == LEARNED_GRAPH for name, _ in clauses):
        return True
    in_any_graph = any(name.kind == "variable" for name, _ in clauses)
    if not (sees_union or in_any_graph):
        return False
    elsewhere = set() if in_any_graph else set(flattened(group for _, group in clauses))
    return any(
        any(map(may_be_learned, _shapes(triple, where))) and not _only_carries(triple, each, where, templates, stated)
        for each in patterns_of(where)[0]
        if each.runs[0][0] not in elsewhere
        for triple in each.triples
    )


def _graph_clauses(tokens: list[Token]) -> Iterator[tuple[Token, Token]]:
    """Yield the name and the group that follow each GRAPH."""
    for run in (token.inside for token in flattened(tokens)):
        for keyword, name, group in zip(run, run[1:], run[2:], strict=False):
            if keyword.key == "GRAPH":
                yield name, group


def _only_carries(triple: Triple, pattern: Pattern, where: Text, templates: Text, stated: Statements) -> bool:
    """Whether a triple pattern takes all that is said of a case, or all links to one, only to delete or copy it.

    What is learned of a case is neither deleted nor copied, so it need not be learned first.
    """
    subject, predicate, value = triple

    def is_case(term: str) -> bool:
        if named := where.node(term):
            is_vocabulary = stated.has(None, named.value) or stated.has(None, TYPE, named.value)
            return not (named.value.startswith((*SCHEMA, LEARNED)) or is_vocabulary)
        properties = (where.node(other[1]) for other in pattern.triples if other[0] == term)
        return any(each and not each.value.startswith(SCHEMA) for each in properties)

    in_pattern, in_templates = (
        Counter(token.text[1:] for token in flattened(groups) if token.kind == "variable")
        for groups in (where.outermost[-1:], templates.outermost)
    )
    carried = [each for found in patterns_of(templates)[0] for each in found.triples if each[1] == predicate]
    for case, place in ((subject, 2), (value, 0)):
        open_ends = (predicate, triple[place])
        if is_case(case) and all(each[place] == triple[place] for each in carried):
            return all(
                end[0] in "?$" and in_pattern[end[1:]] == 1 and in_templates[end[1:]] == len(carried)
                for end in open_ends
            )
    return False
