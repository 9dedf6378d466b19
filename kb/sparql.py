"""SPARQL queries over cases, learned assertions and saved estimates together."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pyoxigraph as ox

from likewise.kb import limits
from likewise.kb.answers import materialised
from likewise.kb.errors import LikewiseError
from likewise.kb.extent import Extent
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


def check(sparql: str, prefixes: Mapping[str, str], update: bool = False) -> None:
    """Refuse what does not parse, or would fetch from another address."""
    limits.require_shallow(re.findall(r"[][(){}]", sparql), opening="[({", limit=limits.QUERY_NESTING)
    if (problem := _problem(sparql, prefixes, update=update)) is None:
        return
    if fetching := re.search(r"(?i)(?<![\w:?$])(service|load)\s*(silent\s*)?([<?$]|[\w-]*:)", sparql):
        raise LikewiseError(f"{fetching[1].upper()} is refused: a query fetches nothing. Import that data first.")
    raise LikewiseError(f"The {'update' if update else 'query'} is not valid SPARQL: {problem[:200]}")


@contextmanager
def calling(functions: Functions) -> Iterator[dict[Any, Any]]:
    """Wrap functions of names for the engine, which would swallow their errors."""
    errors: list[Exception] = []

    def wrapped(iri: str) -> Callable[..., ox.Literal | None]:
        signature = inspect.signature(functions[iri])

        def call(*terms: Any) -> ox.Literal | None:
            try:
                signature.bind(*terms)
            except TypeError:
                errors.append(LikewiseError(f"<{iri}> was given {len(terms)} arguments."))
            try:
                result = None if errors else functions[iri](*(term.value for term in terms))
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
        raise LikewiseError(f"The SPARQL cannot be run: {error}") from None
    if errors:
        raise errors[0]


def query(
    extent: Extent,
    sparql: str,
    bindings: Mapping[str, str],
    functions: Functions,
    consume: Callable[[Any], Any] = materialised,
    graphs: Sequence[str] = (),
) -> Any:
    """Run a checked query. It sees all three kinds of statement, unless `graphs` or its FROM says otherwise."""
    prefixes = extent.prefixes
    has_from, has_graph = (bool(_problem(sparql, prefixes, word, update=False)) for word in ("from", "graph"))
    store, everything = extent.under_own_names(sparql) if has_from or has_graph or graphs else extent.in_place()
    with calling(functions) as custom:
        values: Any = {ox.Variable(name): ox.NamedNode(iri) for name, iri in bindings.items()}
        default: Any = [ox.NamedNode(iri) for iri in graphs] or (None if has_from else everything)
        return consume(
            store.query(sparql, prefixes=prefixes, default_graph=default, substitutions=values, custom_functions=custom)
        )


def as_text(quads: Iterable[Quad]) -> bytes:
    """Spell statements so that they can pass between processes."""
    return ox.serialize(quads, format=ox.RdfFormat.N_QUADS) or b""


def from_text(text: bytes) -> list[Quad]:
    return list(ox.parse(text, ox.RdfFormat.N_QUADS))
