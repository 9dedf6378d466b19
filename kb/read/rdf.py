"""RDF files and rdflib graphs as quads, with a name minted for each blank node."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from likewise.kb import limits
from likewise.kb.errors import LikewiseError
from likewise.kb.read import records
from likewise.kb.terms import Quad, node
from likewise.ontologies.vocabulary import DATA, LW, SUBCLASS_OF, TYPE

if TYPE_CHECKING:
    import rdflib

FORMATS = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".n3": ox.RdfFormat.N3,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".nq": ox.RdfFormat.N_QUADS,
    ".trig": ox.RdfFormat.TRIG,
    ".jsonld": ox.RdfFormat.JSON_LD,
    **dict.fromkeys((".rdf", ".owl", ".xml"), ox.RdfFormat.RDF_XML),
}
_STORED_AS = {node(LW.isa): node(TYPE), node(LW.genls): node(SUBCLASS_OF)}


def read_rdf(text: str, suffix: str, source: str) -> tuple[Iterator[Quad], dict[str, str]]:
    """Return the statements, which are parsed as they are taken; and the prefixes, filled in after the last."""
    syntax, prefixes = FORMATS[suffix], dict[str, str]()
    if syntax == ox.RdfFormat.JSON_LD:
        records.parse(text)  # Only for its limits: deep nesting would crash the RDF parser.
    if ">>" in text:
        limits.require_shallow(re.findall("<<|>>", text), opening=("<<",), limit=limits.NESTING)
    if syntax == ox.RdfFormat.RDF_XML:
        if re.search(r"""<!ENTITY\s[^>]*&[^>]*&""", text):
            raise LikewiseError("It defines XML entities by other entities, which can grow without limit. Expand them.")
        text = re.sub(r"\A\s*<\?xml.*?\?>", "", text)  # Its encoding no longer applies.

    def statements() -> Iterator[Quad]:
        try:
            parser = ox.parse(text, syntax, base_iri=DATA.rstrip("#"))
            if (first := next(parser, None)) is None:
                raise LikewiseError("It states no facts. Name a source that holds cases.")
            yield from named_blanks(chain([first], parser), source)
            prefixes.update(parser.prefixes)
        except LikewiseError:
            raise
        except (SyntaxError, ValueError) as error:
            remote = "remote context" in str(error).lower() or "LoadDocument" in str(error)
            remedy = "Likewise fetches nothing: put the context in the file." if remote else "Correct it there."
            raise LikewiseError(f"It is not valid {syntax.name}: {error}. {remedy}") from None

    return statements(), prefixes


def read_graph(graph: "rdflib.Graph", source: str) -> tuple[Iterator[Quad], dict[str, str]]:
    # N-Triples keeps every digit of a double; rdflib's Turtle does not.
    import rdflib

    union = graph.triples((None, None, None))
    flat = rdflib.Graph()
    flat.addN((*triple, flat) for triple in union)
    try:
        text = "\n".join(sorted(flat.serialize(format="nt").split("\n")))
    except Exception as error:  # rdflib raises a bare Exception for an invalid IRI.
        raise LikewiseError(f"The graph is not valid RDF: {error}") from None
    return read_rdf(text, ".ttl", source)[0], {prefix: str(iri) for prefix, iri in graph.namespaces()}


def named_blanks(quads: Iterable[Quad], source: str) -> Iterator[Quad]:
    """Mint an IRI for each blank node, and store `lw:isa` and `lw:genls` as RDF's own terms."""
    minted: dict[str, ox.NamedNode] = {}

    def named(term: Any) -> Any:
        if type(term) is not ox.BlankNode:
            return term
        if (label := term.value) not in minted:
            minted[label] = ox.NamedNode(f"{DATA}node/{source[:8]}/{len(minted) + 1}")
        return minted[label]

    for quad in quads:
        subject, predicate, value, graph = quad.subject, quad.predicate, quad.object, quad.graph_name
        if ox.BlankNode in (type(subject), type(value), type(graph)) or predicate in _STORED_AS:
            # Naming the default graph would make this several times slower.
            within = () if type(graph) is ox.DefaultGraph else (named(graph),)
            quad = Quad(named(subject), _STORED_AS.get(predicate, predicate), named(value), *within)
        yield quad
