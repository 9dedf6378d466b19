"""An update, as the operations that it is made of."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from likewise.kb.errors import LikewiseError
from likewise.kb.sparql_text.tokens import Text, Token

_LENGTHS = {"PREFIX": 3, "BASE": 2, "VERSION": 2}
_ON_GRAPHS = {"CLEAR": 1, "DROP": 1, "CREATE": 1, "ADD": 2, "COPY": 2, "MOVE": 2}


@dataclass(frozen=True, slots=True)
class Modification:
    """A DELETE, an INSERT or both. Each part is as the update spells it, and is empty if it is absent.

    Parameters
    ----------
    prologue : str
        The declarations that are in force.
    where : str
        The pattern. DELETE DATA and INSERT DATA have none.
    within : str
        The graph that WITH names.
    """

    prologue: str
    delete: str = ""
    insert: str = ""
    where: str = ""
    within: str = ""
    using: tuple[str, ...] = ()
    using_named: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class GraphOperation:
    """An operation on whole graphs. Each of its `graphs` is DEFAULT, NAMED, ALL or a name as the update spells it."""

    prologue: str
    verb: str
    silent: bool
    graphs: tuple[str, ...]


def operations(text: Text) -> Iterator[Modification | GraphOperation]:
    """Yield the operations of an update that is known to parse."""
    prologue = ""
    for is_separator, run in groupby(text.outermost, lambda token: token.key == ";"):
        tokens = [] if is_separator else list(run)
        while tokens and (length := _LENGTHS.get(tokens[0].key)):
            prologue, tokens = f"{prologue}{text.spelling(tokens[:length])} ", tokens[length:]
        if tokens and tokens[0].key in _ON_GRAPHS:
            yield _graph_operation(prologue, tokens)
        elif tokens:
            yield _modification(prologue, tokens, text)


def _graph_operation(prologue: str, tokens: list[Token]) -> GraphOperation:
    verb, *rest = tokens
    graphs = [token for token in rest if token.key not in ("SILENT", "GRAPH", "TO")]
    if len(graphs) != _ON_GRAPHS[verb.key] or any(each.key not in ("", "DEFAULT", "NAMED", "ALL") for each in graphs):
        raise run_together()
    return GraphOperation(prologue, verb.key, rest[0].key == "SILENT", tuple(each.key or each.text for each in graphs))


def _modification(prologue: str, tokens: list[Token], text: Text) -> Modification:
    parts: dict[str, list[str]] = {}
    keywords: list[str] = []
    for token in tokens:
        if token.kind == "word":
            keywords.append(token.key)
        else:
            parts.setdefault(" ".join(keywords), []).append(text.spelling([token]))
            keywords = []
    using, using_named = (tuple(parts.pop(clause, ())) for clause in ("USING", "USING NAMED"))
    delete, insert, where, within = (
        next((parts.pop(clause)[0] for clause in clauses if clause in parts), "")
        for clauses in (("DELETE", "DELETE DATA"), ("INSERT", "INSERT DATA"), ("WHERE",), ("WITH",))
    )
    if "DELETE WHERE" in parts:
        delete = where = parts.pop("DELETE WHERE")[0]
    if parts or keywords:
        raise run_together()
    return Modification(prologue, delete, insert, where, within, using, using_named)


def run_together() -> LikewiseError:
    """Build the error for words that pyoxigraph takes though they are run together, as in "FILTERisIRI(?x)"."""
    return LikewiseError("The SPARQL cannot be read as it is spaced. Put a space between every two terms.")
