"""A query's results as Python values."""

import io
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from itertools import islice
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyoxigraph as ox

from likewise.kb import limits
from likewise.kb.errors import LikewiseError
from likewise.kb.spellings import decoded
from likewise.kb.terms import INTEGER_TYPES, NUMBER_TYPES
from likewise.kb.write import spelt
from likewise.ontologies.vocabulary import XSD

if TYPE_CHECKING:
    import rdflib


def materialised(results: Any) -> "pd.DataFrame | bool | rdflib.Graph":
    if isinstance(results, ox.QueryBoolean):
        return bool(results)
    if isinstance(results, ox.QuerySolutions):
        names = [variable.value for variable in results.variables]
        return pd.DataFrame([[_plain(term) for term in solution] for solution in results], columns=names)
    return as_rdflib(results)


def beginning_of(results: Any, rows: int) -> tuple["pd.DataFrame | bool | str", int]:
    """Return the first rows of some results, and how many there are in all. Statements come as Turtle."""
    if isinstance(results, ox.QueryBoolean):
        return bool(results), 1
    if not isinstance(results, ox.QuerySolutions):
        return serialised(results, ["text/turtle"])[0].decode(), 0
    names, first = [variable.value for variable in results.variables], list(islice(results, rows))
    frame = pd.DataFrame([[_plain(term) for term in solution] for solution in first], columns=names)
    return frame, len(first) + sum(1 for _ in results)


def as_rdflib(triples: Iterable[ox.Triple]) -> "rdflib.Graph":
    import rdflib

    text = decoded(ox.serialize(triples, format=ox.RdfFormat.N_TRIPLES) or b"")
    try:
        return rdflib.Graph().parse(data=text, format="nt")
    except rdflib.exceptions.ParserError:
        raise LikewiseError(
            "rdflib cannot hold RDF 1.2's triple terms or directions of text. Ask with SELECT, or export a file."
        ) from None


def _plain(term: Any) -> Any:
    if not isinstance(term, ox.Literal):
        return term.value if isinstance(term, ox.NamedNode) else term and str(term)
    datatype = term.datatype.value
    readers: dict[str, Any] = {
        XSD + "boolean": lambda text: text in ("true", "1"),
        XSD + "date": date.fromisoformat,
        XSD + "dateTime": datetime.fromisoformat,
    }
    try:
        return (
            int if datatype in INTEGER_TYPES else float if datatype in NUMBER_TYPES else readers.get(datatype, str)
        )(term.value)
    except ValueError:
        return term.value


def as_turtle(graph: "rdflib.Graph", prefixes: dict[str, str]) -> str:
    """Write a graph with every digit of its doubles, which rdflib's own Turtle would round."""
    triples = sorted(ox.parse(graph.serialize(format="nt"), ox.RdfFormat.N_TRIPLES), key=str)
    return spelt(triples, prefixes, ox.RdfFormat.TURTLE).decode()


class _Bounded(io.BytesIO):
    """A buffer that refuses to grow past the limit on results."""

    def write(self, data: Any) -> int:
        limits.require_within(self.tell(), limits.RESULT_BYTES, "bytes of results")
        return super().write(data)


def serialised(results: Any, accepted: Sequence[str]) -> tuple[bytes, str]:
    """Write results in the first of the accepted media types that suits them, or else as JSON or Turtle."""
    triples = isinstance(results, ox.QueryTriples)
    formats: Any = ox.RdfFormat if triples else ox.QueryResultsFormat
    suitable = (formats.from_media_type(each) for each in accepted if "*" not in each and "html" not in each)
    chosen, output = next(filter(None, suitable), formats.TURTLE if triples else formats.JSON), _Bounded()
    if triples and chosen == ox.RdfFormat.RDF_XML:
        results.serialize(output, ox.RdfFormat.N_TRIPLES)
        return spelt(list(ox.parse(output.getvalue(), ox.RdfFormat.N_TRIPLES)), {}, chosen), chosen.media_type
    results.serialize(output, chosen)
    return output.getvalue(), chosen.media_type
