"""Rewritings that make pyoxigraph answer a query as its author meant it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from likewise.kb.errors import LikewiseError
from likewise.kb.sparql_text.operations import run_together
from likewise.kb.sparql_text.patterns import Pattern, Patterns, UnexpectedError
from likewise.kb.sparql_text.tokens import Edit, Text, Token, flattened
from likewise.kb.terms import STORED_AS, NamedNode

# Whether more than one graph has a triple with this subject, predicate and object, of which None is any.
Repeats = Callable[[NamedNode | None, NamedNode | None, NamedNode | None], bool]


class Graphs(NamedTuple):
    """A data set in SPARQL's sense: the graphs whose union is the default graph, and those that GRAPH can name."""

    default: Sequence[NamedNode]
    named: Sequence[NamedNode]

    def clauses(self, keyword: str) -> str:
        return " ".join([*(f"{keyword} {g}" for g in self.default), *(f"{keyword} NAMED {g}" for g in self.named)])


def _from_clauses(text: Text) -> Iterator[list[Token]]:
    for at, token in enumerate(tokens := text.outermost):
        if token.key == "FROM":
            yield tokens[at : at + (3 if tokens[at + 1 :] and tokens[at + 1].key == "NAMED" else 2)]


def graphs_of(text: Text) -> Graphs | None:
    """Return the data set that a query's FROM clauses describe, if it has any."""
    found = dict.fromkeys((len(clause) == 3, text.node(clause[-1].text)) for clause in _from_clauses(text))
    default, named = ([graph for each, graph in found if graph and each == kind] for kind in (False, True))
    return Graphs(default, named) if found else None


def query_over(text: Text, graphs: Graphs) -> str:
    """Return a query with these graphs in place of any that it names with FROM."""
    tokens, keys = text.outermost, [token.key for token in text.outermost]
    later = ("FROM", "WHERE", "{", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "VALUES")
    places = (
        token.start
        for token, before in zip(tokens, ["", *keys], strict=False)
        if token.key in later and (before, token.key) != ("CONSTRUCT", "{")
    )
    place = next(places, tokens[-1].end if tokens else 0)
    removed = ((clause[0].start, clause[-1].end, "") for clause in _from_clauses(text))
    return text.edited([(place, place, graphs.clauses("FROM")), *removed])


def update_over(text: Text, graphs: Graphs) -> str:
    """Return an update whose patterns are matched against these graphs."""
    tokens, edits = text.outermost, list[Edit]()
    if any(token.key in ("USING", "WITH") for token in tokens):
        raise LikewiseError("The update has USING or WITH, so the request cannot name graphs too. Keep one of the two.")
    for before, token, group in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.key == "WHERE":
            template = text.spelling([group]) if before.key == "DELETE" else ""
            edits.append((token.start, token.start, f"{template} {graphs.clauses('USING')}"))
    return text.edited(edits)


def with_template(text: Text) -> str:
    """Write out the template of a CONSTRUCT WHERE, so that the pattern can be rewritten without it."""
    for construct, following in zip(text.outermost, text.outermost[1:], strict=False):
        if construct.key == "CONSTRUCT" and following.key != "{":
            group = next(token for token in text.outermost if token.key == "{")
            return text.edited([(construct.end, construct.end, text.spelling([group]))])
    return text.text


def with_stored_predicates(text: Text) -> str:
    """Put the store's predicates for lw:isa and lw:genls, except where they are spoken of or constructed."""
    meant = {token: STORED_AS[name] for token in text.names if (name := text.node(token.text)) in STORED_AS}
    if not meant:
        return text.text
    pairs = zip(text.outermost, text.outermost[1:], strict=False)
    kept = set(flattened(template for construct, template in pairs if construct.key == "CONSTRUCT"))
    kept.update(end for pattern in patterns_of(text)[0] for end in pattern.ends)
    return text.edited((token.start, token.end, str(stored)) for token, stored in meant.items() if token not in kept)


def patterns_of(text: Text) -> tuple[list[Pattern], str]:
    """Return the basic graph patterns of a text, and a start of variables' names that it does not use."""
    try:
        patterns = Patterns(text)
    except UnexpectedError:
        raise run_together() from None
    return patterns.found, patterns.unused


def counting_once(text: Text, repeats: Repeats, parameters: Collection[str]) -> str:
    """Make a triple that stands in several graphs match once.

    pyoxigraph's default graph is the graphs one after another, and not their union. A basic graph pattern has each
    solution once in a union, so each pattern that could match in two graphs becomes a SELECT DISTINCT of itself.
    `parameters` are the variables that will be given values.
    """
    patterns, unused = patterns_of(text)
    edits: list[Edit] = []
    for pattern in patterns:
        if pattern.counted and any(repeats(*map(text.node, triple)) for triple in pattern.triples):
            edits += _distinct(pattern, unused, narrow=any(f"?{name}" in pattern.variables for name in parameters))
    return text.edited(edits)


def _distinct(pattern: Pattern, unused: str, narrow: bool) -> Iterator[Edit]:
    triples = " . ".join([*map(" ".join, pattern.triples), *pattern.filters])
    select = f"{{ SELECT DISTINCT * {{ {triples} }} }}"
    if unused in triples:
        select = f"{{ SELECT {' '.join(sorted(pattern.variables)) or unused} {select} }}"
    (_, predicate, _), *others = pattern.triples
    # LATERAL hands on the values that are known by then, so that the subquery looks up and need not scan.
    if pattern.joined:
        select = f"LATERAL {select}"
    elif pattern.optional:
        keyword, group = pattern.optional
        yield from ((keyword.start, keyword.start, "LATERAL {"), (group.end, group.end, "}"))
    elif predicate in pattern.variables and not others and not narrow:
        # One predicate at a time, so that DISTINCT never remembers the whole store.
        select = f"{{ {{ SELECT DISTINCT {predicate} {{ {triples} }} }} LATERAL {select} }}"
    for at, run in enumerate(pattern.runs):
        yield run[0].start, run[-1].end, "" if at else select
