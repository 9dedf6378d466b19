"""SPARQL queries and updates over cases, learned assertions and saved estimates together."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pyoxigraph as ox

from likewise.kb import limits
from likewise.kb.answers import materialised
from likewise.kb.errors import LikewiseError
from likewise.kb.names import digest
from likewise.kb.read.rdf import named_blanks
from likewise.kb.store import ESTIMATES_GRAPH, GRAPHS, LEARNED_GRAPH, Store, in_graph
from likewise.kb.terms import Quad

Functions = Mapping[str, Callable[..., float | None]]

_FETCHING = ("service", "load")


def _disarmed(text: str, keywords: tuple[str, ...]) -> str:
    """Misspell words everywhere. The result parses unless one of them was used as a keyword."""
    return re.sub(f"(?i){'|'.join(keywords)}", lambda found: found[0][:-1] + "é", text)


def _problem(sparql: str, prefixes: Mapping[str, str], *keywords: str, update: bool) -> str | None:
    """Run on an empty store with `keywords` disarmed, and return what is wrong."""
    keywords = (*_FETCHING, *keywords)
    names = {_disarmed(prefix, keywords): namespace for prefix, namespace in prefixes.items()}
    try:
        (ox.Store().update if update else ox.Store().query)(_disarmed(sparql, keywords), prefixes=names)
    except (SyntaxError, ValueError) as error:
        return " ".join(str(error).split())
    except RuntimeError:  # It parsed, and failed only for want of data.
        pass
    return None


def is_update(sparql: str) -> bool:
    """Whether the first keyword after the prologue is one of an update."""
    prologue = r"(?:\s+|#.*|(?:PREFIX\s*[^\s:]*:|BASE)\s*<[^>]*>)*+"
    return bool(re.match(f"(?i){prologue}(insert|delete|with|clear|drop|create|copy|move|add|load)", sparql))


def check(sparql: str, store: Store, update: bool = False) -> None:
    """Refuse what does not parse, or would fetch from another address."""
    limits.require_shallow(re.findall(r"[][(){}]", sparql), opening="[({", limit=limits.QUERY_NESTING)
    if (problem := _problem(sparql, store.prefixes, update=update)) is None:
        return
    if fetching := re.search(r"(?i)(?<![\w:?$])(service|load)\s*(silent\s*)?([<?$]|[\w-]*:)", sparql):
        raise LikewiseError(f"{fetching[1].upper()} is refused: a query fetches nothing. Import that data first.")
    raise LikewiseError(f"The {'update' if update else 'query'} is not valid SPARQL: {problem[:200]}")


@contextmanager
def _calling(functions: Functions) -> Iterator[dict[Any, Any]]:
    """Wrap functions of names for the engine, which would swallow their errors."""
    errors: list[Exception] = []

    def wrapped(iri: str) -> Callable[..., ox.Literal | None]:
        def call(*terms: Any) -> ox.Literal | None:
            try:
                result = None if errors else functions[iri](*(term.value for term in terms))
            except Exception as error:
                wrong_count = isinstance(error, TypeError) and "argument" in str(error)
                errors.append(LikewiseError(f"<{iri}> was given {len(terms)} arguments.") if wrong_count else error)
                return None
            return None if result is None else ox.Literal(float(result))

        return call

    try:
        yield {ox.NamedNode(iri): wrapped(iri) for iri in functions}
    except LikewiseError:
        raise
    except (SyntaxError, ValueError, RuntimeError) as error:
        raise LikewiseError(f"The SPARQL cannot be run: {error}") from None
    if errors:
        raise errors[0]


def query(
    store: Store,
    sparql: str,
    bindings: Mapping[str, str],
    functions: Functions,
    consume: Callable[[Any], Any] = materialised,
    graphs: Sequence[str] = (),
) -> Any:
    """Run a checked query. It sees all three kinds of statement, unless `graphs` or its FROM says otherwise."""
    everything = (
        None
        if _problem(sparql, store.prefixes, "from", update=False)
        else [*store.case_graphs(), LEARNED_GRAPH, ESTIMATES_GRAPH]
    )
    with _calling(functions) as custom:
        values: Any = {ox.Variable(name): ox.NamedNode(iri) for name, iri in bindings.items()}
        default: Any = [ox.NamedNode(iri) for iri in graphs] or everything
        return consume(
            store.quads.query(
                sparql, prefixes=store.prefixes, default_graph=default, substitutions=values, custom_functions=custom
            )
        )


def as_text(quads: Iterable[Quad]) -> bytes:
    """Spell statements so that they can pass between processes."""
    return ox.serialize(quads, format=ox.RdfFormat.N_QUADS) or b""


def from_text(text: bytes) -> list[Quad]:
    return list(ox.parse(text, ox.RdfFormat.N_QUADS))


def changes(store: Store, sparql: str, functions: Functions) -> tuple[set[Quad], set[Quad]]:
    """Return what a checked update would remove and add.

    It runs on a copy whose default graph is what a query sees. Learned assertions follow the
    cases, so deleting one does nothing.
    """
    kept, default = {*store.cases(), *store.graph(ESTIMATES_GRAPH)}, ox.DefaultGraph()
    learned = set(store.graph(LEARNED_GRAPH))
    before = {*kept, *learned, *in_graph(kept | learned, default)}
    copy = ox.Store()
    copy.extend(before)
    with _calling(functions) as custom:
        copy.update(sparql, prefixes=store.prefixes, custom_functions=custom)
    after = set(copy)
    gone = before - after
    removed = {quad for quad in kept if quad in gone or Quad(quad.subject, quad.predicate, quad.object) in gone}
    added = set(named_blanks(sorted(after - before, key=str), digest(store.state, sparql)))
    if any(str(quad.graph_name).startswith(f"<{GRAPHS}") and quad.graph_name != ESTIMATES_GRAPH for quad in added):
        raise LikewiseError("Only CARVE writes to the learned graph. Insert into the default graph instead.")
    return removed, added
