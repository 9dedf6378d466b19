"""CycL-style text, and its translation to and from RDF.

A fact of two plain arguments is a triple; any other is a reified expression.
`(in-microtheory Name)` puts the facts after it in a named graph, which is one case.
`(in-graph Name)` puts them in one that only groups them.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import isfinite
from typing import Any

from pyoxigraph import BaseDirection, DefaultGraph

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
_MICROTHEORY, _GRAPH, _TYPED, _TAGGED = (
    node(data_iri(name)) for name in ("in-microtheory", "in-graph", "TypedLiteralFn", "LanguageLiteralFn")
)
# What builds a unit of others, as in ((PerFn (Kilo Meter) Hour) 90). Cyc's other functions of a number end in Fn.
_UNIT_NAME = re.compile(r"\(*(?:(?:PerFn|(?![^ ()]*Fn\b)[^\W\d][\w-]*+)[ ()]*+)++")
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
            language, _, direction = language.partition("--")
            return Literal(text, language=language, direction=BaseDirection(direction) if direction else None)
        case [head, *rest] if head in (_MICROTHEORY, _GRAPH) and [type(each) for each in rest] != [NamedNode]:
            raise ValueError(f"{spell(head)} takes one name")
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
        return f'(LanguageLiteralFn {text} "{term.language}{f"--{term.direction}" if term.direction else ""}")'
    if (number := _bare_number(term.value, datatype)) is not None:
        return number
    return text if datatype == XSD + "string" else f"(TypedLiteralFn {text} <{datatype}>)"


def _bare_number(text: str, datatype: str) -> str | None:
    """Return the number that is read as just this literal, if there is one."""
    if not _NUMBER.fullmatch(text) or not isfinite(number := float(text)):
        return None
    if datatype == XSD + "double":
        return repr(number) if Literal(number).value == text else None
    return text if datatype == XSD + "integer" and re.fullmatch("0|-?[1-9][0-9]*", text) else None


def _amount(term: Term) -> Literal | None:
    """Return a term such as (Kilometer 110) as a literal whose datatype is the unit."""
    match term:
        case (unit, Literal() as number) if (
            _bare_number(number.value, number.datatype.value)
            and (type(unit) is tuple or getattr(unit, "value", "").startswith(DATA))
            and _UNIT_NAME.fullmatch(name := spell(unit))
        ):
            return Literal(spell(number), datatype=node(data_iri(name)))
    return None


def _unit_term(value: Any) -> Fact | None:
    """Undo `_amount`."""
    if type(value) is not Literal or not value.datatype.value.startswith(DATA):
        return None
    try:
        facts = parse(f"({public_name(value.datatype.value)} {value.value})")
    except LikewiseError:
        return None
    return facts[0] if len(facts) == 1 and _amount(facts[0]) == value else None


def statements(facts: Iterable[Fact]) -> Iterator[Quad]:
    """State facts in RDF."""
    graph: NamedNode | DefaultGraph = DefaultGraph()
    for fact in facts:
        match fact:
            case (head, NamedNode() as name) if head == _MICROTHEORY:
                graph = DefaultGraph() if name == _NO_MICROTHEORY else name
                quads = [] if name == _NO_MICROTHEORY else [link(name.value, TYPE, LW.Microtheory)]
            case (head, NamedNode() as name) if head == _GRAPH:
                graph, quads = name, []
            case _:
                quads = _triples(fact)
        yield from (Quad(quad.subject, quad.predicate, quad.object, graph) for quad in quads)


def _triples(fact: Fact) -> list[Quad]:
    match fact:
        case (NamedNode() as predicate, NamedNode() as subject, NamedNode() | Literal() as value):
            return [Quad(subject, predicate, value)]
        case (NamedNode() as predicate, NamedNode() as subject, value) if predicate.value != TYPE and (
            amount := _amount(value)
        ):
            return [Quad(subject, predicate, amount)]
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
    """Return the facts that RDF states, by named graph. This undoes `statements`, but an amount stays a literal."""
    return {name: _facts(triples) for name, triples in _by_graph(quads).items()}


def _by_graph(quads: Iterable[Quad]) -> dict[NamedNode | None, list[tuple[Any, Any, Any]]]:
    by_graph: dict[Any, list[tuple[Any, Any, Any]]] = defaultdict(list)
    for quad in quads:
        by_graph[quad.graph_name].append((quad.predicate, quad.subject, quad.object))
    return {name if isinstance(name, NamedNode) else None: triples for name, triples in by_graph.items()}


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


def _exact_facts(triples: list[tuple[Any, Any, Any]]) -> list[Fact]:
    """Return facts that state just these triples. What no expression states exactly is left as it is."""
    stated, facts, covered = set(triples), list[Fact](), set[Any]()
    for fact in set(_facts(triples)) - stated:
        if isinstance(fact, tuple) and all(type(part) in (NamedNode, Literal, tuple) for part in fact):
            spelling = {(quad.predicate, quad.subject, quad.object) for quad in _triples(fact)}
            if spelling <= stated:
                facts.append(fact)
                covered |= spelling
    for predicate, subject, value in stated - covered:
        facts.append((predicate, subject, (predicate.value != TYPE and _unit_term(value)) or value))
    return facts


def write(quads: Iterable[Quad]) -> str:
    """Spell RDF as CycL text, one fact a line."""
    lines = []
    for graph, triples in sorted(_by_graph(quads).items(), key=lambda item: item[0].value if item[0] else ""):
        facts = _exact_facts(triples)
        if graph and graph != _NO_MICROTHEORY and (declaration := (node(TYPE), graph, node(LW.Microtheory))) in facts:
            facts.remove(declaration)
            lines.append(f"\n(in-microtheory {spell(graph)})")
        elif graph:
            lines.append(f"\n(in-graph {spell(graph)})")
        lines += sorted(map(spell, facts))
    return "\n".join(lines).lstrip() + "\n"
