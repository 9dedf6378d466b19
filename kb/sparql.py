"""SPARQL queries over cases, learned assertions and saved estimates together."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import Any

import pyoxigraph as ox

from likewise.kb import limits
from likewise.kb.answers import materialised
from likewise.kb.dataset import HISTORY_GRAPH
from likewise.kb.display import counted
from likewise.kb.errors import LikewiseError, suggestion
from likewise.kb.extent import Extent
from likewise.kb.names import shortened
from likewise.kb.sparql_text import mistakes, rewriting
from likewise.kb.sparql_text.tokens import Text
from likewise.kb.terms import NamedNode
from likewise.ontologies.vocabulary import PREFIXES

Functions = Mapping[str, Callable[..., float | None]]

_FETCHING = ("service", "load")


def _disarmed(text: str) -> str:
    """Misspell the words that fetch, everywhere. The result parses unless one of them was used as a keyword."""
    return re.sub(f"(?i){'|'.join(_FETCHING)}", lambda found: found[0][:-1] + "é", text)


def _complaint(sparql: str, prefixes: Mapping[str, str], update: bool) -> str | None:
    """Run on an empty store, disarmed, and return what the parser says is wrong."""
    names = {_disarmed(prefix): namespace for prefix, namespace in prefixes.items()}
    try:
        (ox.Store().update if update else ox.Store().query)(_disarmed(sparql), prefixes=names)
    except (SyntaxError, ValueError) as error:
        return " ".join(str(error).split())
    except RuntimeError:  # It parsed, and failed only for want of data.
        pass
    return None


def is_update(sparql: str) -> bool:
    """Whether the first keyword after the prologue is one of an update."""
    prologue = r"(?:\s+|#.*|(?:PREFIX\s*[^\s:]*:|BASE)\s*<[^>]*>)*+"
    return bool(re.match(f"(?i){prologue}(insert|delete|with|clear|drop|create|copy|move|add|load)", sparql))


def check(sparql: str, prefixes: Mapping[str, str], update: bool = False) -> None:
    """Refuse what does not parse, or would fetch from another address."""
    limits.require_shallow(re.findall(r"[][(){}]", sparql), opening="[({", limit=limits.QUERY_NESTING)
    limits.require_shallow(re.findall("<<|>>", sparql), opening=("<<",), limit=limits.NESTING)
    if (complaint := _complaint(sparql, prefixes, update)) is None:
        return
    text = Text(sparql, prefixes)
    if fetching := next(filter(text.has, map(str.upper, _FETCHING)), None):
        raise LikewiseError(f"{fetching} is refused: a query fetches nothing. Import that data first.")
    if not update and is_update(sparql):
        raise LikewiseError("This is an update, and was given as a query. Send it as an update.")
    if update and any(token.key in ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE") for token in text.outermost):
        raise LikewiseError("This is a query, and was given as an update. Send it as a query.")
    raise LikewiseError(f"The {'update' if update else 'query'} is not valid SPARQL: {mistakes.cause(text, complaint)}")


def in_stored_terms(sparql: str, prefixes: Mapping[str, str]) -> str:
    """Rewrite a checked query or update so that lw:isa and lw:genls match what the store holds for them."""
    return rewriting.with_stored_predicates(Text(rewriting.with_template(Text(sparql, prefixes)), prefixes))


def over_graphs(sparql: str, default: Sequence[str], named: Sequence[str], update: bool = False) -> str:
    """Rewrite a query or update to run over the graphs that a request of the SPARQL Protocol names, if it names any."""
    if not default and not named:
        return sparql
    graphs = rewriting.Graphs(*(list(map(_graph_named, iris)) for iris in (default, named)))
    return (rewriting.update_over if update else rewriting.query_over)(Text(sparql, {}), graphs)


def _graph_named(iri: str) -> NamedNode:
    try:
        return NamedNode(iri)
    except ValueError:
        raise LikewiseError(f'"{iri[:200]}" cannot name a graph. Give a whole IRI, without brackets.') from None


@contextmanager
def calling(functions: Functions) -> Iterator[dict[Any, Any]]:
    """Wrap functions of names for the engine, which would swallow their errors."""
    errors: list[Exception] = []

    def wrapped(iri: str) -> Callable[..., ox.Literal | None]:
        signature, name = inspect.signature(functions[iri]), shortened(iri, PREFIXES)

        def call(*terms: Any) -> ox.Literal | None:
            try:
                signature.bind(*terms)
            except TypeError:
                given = f"{counted(len(terms), 'argument')}"
                errors.append(LikewiseError(f"{name} was given {given}. It takes ({', '.join(signature.parameters)})."))
            try:
                result = None if errors else functions[iri](*(getattr(term, "value", str(term)) for term in terms))
            except Exception as error:
                errors.append(error)
                return None
            return None if result is None else ox.Literal(float(result))

        return call

    try:
        yield {ox.NamedNode(iri): wrapped(iri) for iri in functions}
    except LikewiseError:
        raise
    except (SyntaxError, ValueError, RuntimeError) as error:
        if unknown := re.search(r"custom function <(.*)> is not supported", str(error)):
            name, known = shortened(unknown[1], PREFIXES), (shortened(iri, PREFIXES) for iri in functions)
            raise LikewiseError(f'There is no function "{name}".{suggestion(name, known)}') from None
        raise LikewiseError(f"The SPARQL cannot be run: {error}") from None
    if errors:
        raise errors[0]


def query(
    extent: Extent,
    sparql: str,
    bindings: Mapping[str, str],
    functions: Functions,
    consume: Callable[[Any], Any] = materialised,
) -> Any:
    """Run a checked query. Its default graph is the union of all that it sees, unless its FROM says otherwise."""
    prefixes = extent.prefixes
    text = Text(in_stored_terms(sparql, prefixes), prefixes)
    chosen = rewriting.graphs_of(text)
    store, everything = extent.under_own_names(sparql) if chosen or text.has("GRAPH") else extent.in_place()
    # While an iterator over its graphs is alive, a store in memory blocks on a write, as an lw: function may make.
    graphs = (chosen.default, chosen.named) if chosen else (everything, list(store.named_graphs()))
    default, named = ([graph for graph in each if graph != HISTORY_GRAPH] for each in graphs)
    return solved(store, text, default, named, bindings, functions, consume)


def solved(
    store: ox.Store,
    text: Text,
    default: list[Any],
    named: list[Any] | None,
    bindings: Mapping[str, str],
    functions: Functions,
    consume: Callable[[Any], Any],
) -> Any:
    """Run a query whose default graph is the union of some graphs, and `consume` its results."""

    @cache
    def repeats(subject: Any, predicate: Any, value: Any) -> bool:
        holders = (graph for graph in default if next(store.quads_for_pattern(subject, predicate, value, graph), None))
        return len(list(islice(holders, 2))) == 2

    with calling(functions) as custom:
        return consume(
            store.query(
                rewriting.counting_once(text, repeats, bindings),
                prefixes=text.prefixes,
                default_graph=default,
                named_graphs=named,
                substitutions={ox.Variable(name): ox.NamedNode(iri) for name, iri in bindings.items()},
                custom_functions=custom,
            )
        )
