"""The triple store: cases, what was learned from them, and a record of their sources."""

import gc
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from likewise.kb.errors import LikewiseError
from likewise.kb.names import public_name
from likewise.kb.terms import Quad, node
from likewise.ontologies import ontology_path
from likewise.ontologies.vocabulary import DATA, LW, PREFIXES, TYPE

FORMAT = 1
LEARNED_GRAPH = node("https://w3id.org/likewise/graph/learned")
_ONTOLOGY_GRAPH = node("https://w3id.org/likewise/graph/ontology")
_SOURCES_GRAPH = node("https://w3id.org/likewise/graph/sources")
_MARKER = "likewise.json"
_PREFIX = node("http://www.w3.org/ns/shacl#prefix")


@contextmanager
def in_bulk() -> Iterator[None]:
    """Pause the cycle collector, which otherwise doubles the time to handle a million statements."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


class Store:
    """Quads in memory, or in a folder that one process owns."""

    def __init__(self, folder: Path | None = None) -> None:
        self._open: ox.Store | None = ox.Store() if folder is None else _open_folder(folder)

    @property
    def _quads(self) -> ox.Store:
        if self._open is None:
            raise LikewiseError("This knowledge base is closed. Open it again to use it.")
        return self._open

    def close(self) -> None:
        self._open = None

    def _objects(self, predicate: ox.NamedNode) -> list[Quad]:
        return sorted(self._quads.quads_for_pattern(None, predicate, None, _SOURCES_GRAPH), key=str)

    @property
    def sources(self) -> list[str]:
        """The digests of all that was loaded."""
        return [_text(quad.subject).rpartition("/")[2] for quad in self._objects(node(TYPE))]

    @property
    def prefixes(self) -> dict[str, str]:
        """The standard prefixes, and those that loaded files declared."""
        return {_text(quad.object): _text(quad.subject) for quad in self._objects(_PREFIX)} | PREFIXES

    def add(self, source: str, quads: Iterable[Quad], prefixes: Mapping[str, str]) -> None:
        """Add all of a source's statements, or none."""
        subject = node(f"https://w3id.org/likewise/source/{source}")
        record = [Quad(subject, node(TYPE), node(LW.Source), _SOURCES_GRAPH)]
        taken = self.prefixes
        record += [
            Quad(node(namespace), _PREFIX, ox.Literal(prefix), _SOURCES_GRAPH)
            for prefix, namespace in prefixes.items()
            if prefix not in taken
        ]
        self._quads.extend([*quads, *record])
        self._quads.flush()

    def require_agreement(self, quads: Iterable[Quad]) -> None:
        """Refuse a table that gives a loaded case a second, different value."""
        for quad in quads:
            if quad.predicate.value.startswith(DATA):
                known = self._quads.quads_for_pattern(quad.subject, quad.predicate, None, ox.DefaultGraph())
                if (earlier := next(known, None)) and quad not in self._quads:
                    case, name = public_name(_text(quad.subject)), public_name(quad.predicate.value)
                    raise LikewiseError(
                        f'Case "{case}" already has {name} {_text(earlier.object)}, not {_text(quad.object)}. '
                        "Give new cases new ids, or load the corrected table into a new knowledge base."
                    )

    def _case_graphs(self) -> list[Any]:
        reserved = (LEARNED_GRAPH, _ONTOLOGY_GRAPH, _SOURCES_GRAPH)
        return [ox.DefaultGraph(), *(name for name in self._quads.named_graphs() if name not in reserved)]

    def cases(self) -> Iterator[Quad]:
        """Yield all that was loaded, and nothing that was learned."""
        for graph in self._case_graphs():
            yield from self._quads.quads_for_pattern(None, None, None, graph)

    def holds_run(self, run: str) -> bool:
        return Quad(node(run), node(TYPE), node(LW.Carving), LEARNED_GRAPH) in self._quads

    def replace_learned(self, statements: Iterable[Quad]) -> None:
        """Replace the learned graph. A run that is cut short leaves it empty, never partial."""
        self._quads.remove_graph(LEARNED_GRAPH)
        self._quads.extend(Quad(s.subject, s.predicate, s.object, LEARNED_GRAPH) for s in statements)
        self._quads.flush()

    def check(self, sparql: str) -> None:
        """Refuse a query that does not parse, or that would call another server."""
        problem = _syntax_error(_disarmed(sparql, "service"), self._disarmed_prefixes("service"))
        if problem is None:
            return
        calls = re.search(r"(?i)service\s*(silent\s*)?[<?$]|service\s+(silent\s+)?[\w-]*:", sparql)
        if calls:
            raise LikewiseError("The query uses SERVICE, but Likewise calls no other server. Load that data first.")
        raise LikewiseError(f"The query is not a valid SELECT, ASK, CONSTRUCT or DESCRIBE: {problem[:200]}")

    def _disarmed_prefixes(self, keyword: str) -> dict[str, str]:
        return {_disarmed(prefix, keyword): namespace for prefix, namespace in self.prefixes.items()}

    def query(self, sparql: str, bindings: Mapping[str, str]) -> Any:
        """Run a query over cases and learned assertions, unless it names its own graphs with FROM."""
        self.check(sparql)
        if not self._quads.contains_named_graph(_ONTOLOGY_GRAPH) and self.sources:
            self._quads.load(path=ontology_path("core"), format=ox.RdfFormat.TURTLE, to_graph=_ONTOLOGY_GRAPH)
        names_graphs = _syntax_error(_disarmed(sparql, "from"), self._disarmed_prefixes("from"))
        try:
            return self._quads.query(
                sparql,
                prefixes=self.prefixes,
                default_graph=None if names_graphs else [*self._case_graphs(), LEARNED_GRAPH],
                substitutions={ox.Variable(name): ox.NamedNode(iri) for name, iri in bindings.items()},
            )
        except (SyntaxError, ValueError, RuntimeError) as error:
            raise LikewiseError(f"The query cannot be run: {error}") from None


def _text(term: Any) -> str:
    return str(term.value)


def _disarmed(sparql: str, keyword: str) -> str:
    """Misspell a word everywhere. The result parses unless the word was used as a keyword."""
    return re.sub(f"(?i){keyword}", lambda found: found[0][:-1] + "é", sparql)


def _syntax_error(sparql: str, prefixes: dict[str, str]) -> str | None:
    try:
        ox.Store().query(sparql, prefixes=prefixes)
    except (SyntaxError, ValueError, RuntimeError) as error:
        return " ".join(str(error).split())
    return None


def is_knowledge_base(folder: Path) -> bool:
    return (folder / _MARKER).is_file()


def _open_folder(folder: Path) -> ox.Store:
    try:
        if not is_knowledge_base(folder):
            if folder.exists() and any(folder.iterdir()):
                raise LikewiseError(f"{folder} is not a knowledge base, and is not empty. Name a new folder.")
            folder.mkdir(parents=True, exist_ok=True)
            (folder / _MARKER).write_text(json.dumps({"format": FORMAT}) + "\n", encoding="utf-8")
        version = json.loads((folder / _MARKER).read_bytes())["format"]
        if version != FORMAT:
            raise LikewiseError(f"{folder} has format {version}; this release reads {FORMAT}. Upgrade Likewise.")
        return ox.Store(str(folder / "store"))
    except (json.JSONDecodeError, KeyError, TypeError):
        raise LikewiseError(f"{folder / _MARKER} is damaged. Restore it from a backup.") from None
    except (OSError, RuntimeError) as error:
        if "lock" in str(error).lower():
            raise LikewiseError(f"{folder} is open in another program. Close it there first.") from None
        raise LikewiseError(f"{folder} cannot be opened as a knowledge base: {error}") from None
