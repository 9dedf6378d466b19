"""CycL-style text, and its translation to and from RDF.

A fact of two plain arguments is a triple; any other is a reified expression.
`(in-microtheory Name)` puts the facts after it in a named graph, which is one case.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import isfinite
from typing import Any

from pyoxigraph import DefaultGraph

from likewise.kb import limits
from likewise.kb.errors import LikewiseError, LocatedError
from likewise.kb.names import data_iri, local_name, public_name
from likewise.kb.terms import Literal, NamedNode, Quad, Term, level_term, link, node, reified
from likewise.ontologies.vocabulary import DATA, LABEL, LEVEL_FUNCTIONS, LW, RDF, SUBCLASS_OF, TYPE, XSD

Fact = tuple[Term, ...]

SUFFIXES = (".cycl", ".cyc", ".krf", ".meld", ".kif")

_CORE = (
    LW.qprop,
    LW.qprop_minus,
    LW.cause,
    LW.implies,
    LW.unit,
    LW.plural,
    LW.Quantity,
    LW.Category,
    LW.Case,
    LW.determines,
)
_PREDICATE_KINDS = (LW.Function, LW.CommutativePredicate, LW.UbiquitousPredicate)
_RESERVED = {"isa": TYPE, "genls": SUBCLASS_OF, "prettyString": LABEL}
_RESERVED |= {local_name(iri): iri for iri in (*_CORE, *_PREDICATE_KINDS, *LEVEL_FUNCTIONS)}
_SPELLING = {iri: name for name, iri in _RESERVED.items()}
_MICROTHEORY, _TYPED, _TAGGED = (
    node(data_iri(name)) for name in ("in-microtheory", "TypedLiteralFn", "LanguageLiteralFn")
)
_NO_MICROTHEORY = node(data_iri("BaseKB"))
_MOST_TERMS = 100_000
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_TOKEN = re.compile(
    r'(?P<skip>\s+|;.*)|(?P<open>\()|(?P<close>\))|(?P<string>"(?:[^"\\]|\\[\s\S])*+")'
    r'|<(?P<iri>[A-Za-z][\w+.-]*:[^\s<>"]*)>|(?P<atom>[^\s()";]+)|(?P<stray>")'
)


def parse(text: str) -> list[Fact]:
    """Read facts; an error gives line and column.

    >>> print(spell(parse("(greater (pressure beaker) 2.5) ; a comment")[0]))
    (greater (pressure beaker) 2.5)
    """
    facts: list[Fact] = []
    unclosed: list[tuple[int, list[Term]]] = []

    def error(at: int, problem: str) -> LikewiseError:
        line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
        return LocatedError(f"line {line}, column {column}: {problem}")

    for token in _TOKEN.finditer(text):
        at, kind = token.start(), token.lastgroup
        if kind == "open":
            if len(unclosed) == limits.NESTING:
                raise error(at, f"this is nested more than {limits.NESTING} deep, which is the limit.")
            unclosed.append((at, []))
        elif kind == "stray":
            raise error(at, "this string never ends. Add the closing quote.")
        elif kind != "skip" and not unclosed:
            raise error(at, f'"{token[0][:40]}" stands outside any fact. Remove it, or add "(" before it.')
        elif kind != "skip":
            at, parts = unclosed.pop() if kind == "close" else (at, [])
            try:
                term = _compound(parts) if kind == "close" else _simple(token)
            except ValueError as problem:
                raise error(at, f"{problem}.") from None
            if unclosed:
                unclosed[-1][1].append(term)
            elif isinstance(term, tuple):
                facts.append(term)
            else:
                raise error(at, "a literal is not a fact. Make it an argument of one.")
    if unclosed:
        raise error(unclosed[0][0], 'this "(" is never closed. Add the ")".')
    return facts


def _simple(token: re.Match[str]) -> Term:
    if token["string"]:
        return Literal(json.loads(token["string"], strict=False))
    if token["iri"]:
        return NamedNode(token["iri"])
    name = token["atom"].removeprefix("#$") or token["atom"]
    if not _NUMBER.fullmatch(name):
        return NamedNode(_RESERVED.get(name) or data_iri(name))
    if not isfinite(float(name)):
        raise ValueError(f"{name[:40]} is too large a number")
    return Literal(int(name) if name.lstrip("+-").isdigit() else float(name))


def _compound(parts: list[Term]) -> Term:
    match parts:
        case [head, Literal(value=text), NamedNode() as datatype] if head == _TYPED:
            return Literal(text, datatype=datatype)
        case [head, Literal(value=text), Literal(value=language)] if head == _TAGGED:
            return Literal(text, language=language)
        case [head, *rest] if head == _MICROTHEORY and not (len(rest) == 1 and isinstance(rest[0], NamedNode)):
            raise ValueError("in-microtheory takes one name")
        case [NamedNode() | tuple(), *_]:
            return tuple(parts)
    raise ValueError("an expression must begin with the name of a predicate")


def spell(term: Term) -> str:
    """Write a term so that `parse` reads the same term back."""
    if isinstance(term, tuple):
        return f"({' '.join(map(spell, term))})"
    if isinstance(term, NamedNode):
        name = _SPELLING.get(term.value) or public_name(term.value)
        plain = re.fullmatch(r'(?!#\$|<\w)[^\s()";]+', name) and name.isprintable() and not _NUMBER.fullmatch(name)
        return name if plain and (_RESERVED.get(name) or data_iri(name)) == term.value else f"<{term.value}>"
    if not isinstance(term, Literal):
        raise LikewiseError("CycL has no form for RDF's triple terms. Export these cases as .ttl or .nq.")
    text, datatype = json.dumps(term.value, ensure_ascii=False), term.datatype.value
    if term.language:
        return f'(LanguageLiteralFn {text} "{term.language}")'
    if _NUMBER.fullmatch(term.value) and isfinite(float(term.value)):
        if datatype == XSD + "double":
            return repr(float(term.value))
        if datatype == XSD + "integer" and term.value.lstrip("+-").isdigit():
            return term.value
    return text if datatype == XSD + "string" else f"(TypedLiteralFn {text} <{datatype}>)"


def statements(facts: Iterable[Fact]) -> Iterator[Quad]:
    """State facts in RDF."""
    graph: NamedNode | DefaultGraph = DefaultGraph()
    for fact in facts:
        match fact:
            case (head, NamedNode() as name) if head == _MICROTHEORY:
                graph = DefaultGraph() if name == _NO_MICROTHEORY else name
                quads = [] if name == _NO_MICROTHEORY else [link(name.value, TYPE, LW.Microtheory)]
            case _:
                quads = _triples(fact)
        yield from (Quad(quad.subject, quad.predicate, quad.object, graph) for quad in quads)


def _triples(fact: Fact) -> list[Quad]:
    match fact:
        case (NamedNode() as predicate, NamedNode() as subject, NamedNode() | Literal() as value):
            return [Quad(subject, predicate, value)]
        case (
            NamedNode(value=predicate),
            NamedNode(value=case),
            (NamedNode(value=function), NamedNode(value=quantity), NamedNode(value=context)),
        ) if predicate == TYPE and function in LEVEL_FUNCTIONS:
            collection, term = level_term(function, quantity, context, DATA + "collection/")
            return [link(case, TYPE, collection), *term]
    subject, spelling = reified(fact)
    return [*spelling, link(subject.value, TYPE, LW.Fact)]


def facts_in(quads: Iterable[Quad]) -> dict[NamedNode | None, list[Fact]]:
    """Return the facts that RDF states, by named graph. This undoes `statements`."""
    by_graph: dict[Any, list[tuple[Any, Any, Any]]] = defaultdict(list)
    for quad in quads:
        by_graph[quad.graph_name].append((quad.predicate, quad.subject, quad.object))
    return {name if isinstance(name, NamedNode) else None: _facts(triples) for name, triples in by_graph.items()}


def _facts(triples: list[tuple[Any, Any, Any]]) -> list[Fact]:
    isa, reifiers = node(TYPE), (node(LW.Expression), node(LW.ContextualizedValueTerm))
    details: dict[NamedNode, dict[str, Any]] = {s: {} for p, s, o in triples if p == isa and o in reifiers}
    if not details:
        return list(triples)
    for predicate, subject, value in triples:
        if subject in details:
            details[subject][predicate.value] = value
    parts = (LW.function, LW.quantity, LW.context)
    collections = {
        said[LW.denotes]: tuple(said[part] for part in parts)
        for said in details.values()
        if {LW.denotes, *parts} <= said.keys()
    }
    sizes: dict[NamedNode, tuple[Term, int]] = {}

    def term(value: Any, depth: int) -> tuple[Term, int]:
        said = details.get(value, {})
        # What is cyclic or explosive was not written from CycL, and stays a plain node.
        if LW.predicate not in said or depth > limits.NESTING:
            return value, 1
        if value not in sizes:
            arguments = [said[key] for at in range(1, len(said)) if (key := f"{RDF}_{at}") in said]
            inner = [term(part, depth + 1) for part in (said[LW.predicate], *arguments)]
            sizes[value] = tuple(part for part, _ in inner), sum(size for _, size in inner)
            sizes[value] = sizes[value] if sizes[value][1] < _MOST_TERMS else (value, 1)
        return sizes[value]

    facts: list[Any] = []
    for predicate, subject, value in triples:
        if subject not in details:
            facts.append((predicate, subject, collections.get(value, value) if predicate == isa else value))
        elif predicate == isa and value.value == LW.Fact and LW.predicate in details[subject]:
            facts.append(term(subject, 0)[0])
    return facts


def write(quads: Iterable[Quad]) -> str:
    """Spell RDF as CycL text, one fact a line."""
    lines = []
    for graph, facts in sorted(facts_in(quads).items(), key=lambda item: item[0].value if item[0] else ""):
        if graph:
            lines.append(f"\n(in-microtheory {spell(graph)})")
        lines += sorted(spell(fact) for fact in facts if fact != (node(TYPE), graph, node(LW.Microtheory)))
    return "\n".join(lines).lstrip() + "\n"
