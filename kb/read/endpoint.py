"""A SPARQL endpoint as a source. This is the only code that uses the network."""

from collections.abc import Iterator
from http.client import HTTPException
from time import monotonic
from typing import Any
from urllib.parse import urlencode
from urllib.request import HTTPRedirectHandler, Request, build_opener

import pyoxigraph as ox

from likewise.kb import limits
from likewise.kb.errors import LikewiseError
from likewise.kb.terms import Quad

PAGE = 10_000
SECONDS = 30.0


def is_endpoint(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


class _NoRedirects(HTTPRedirectHandler):
    """Only the address that the user named is called."""

    def redirect_request(self, *request: Any) -> None:
        raise LikewiseError(f"It redirects to {request[-1]}. Name that address if you trust it.")


def _page(address: str, offset: int) -> bytes:
    query = f"SELECT ?s ?p ?o WHERE {{ ?s ?p ?o }} ORDER BY ?s ?p ?o LIMIT {PAGE} OFFSET {offset}"
    request = Request(address, urlencode({"query": query}).encode(), {"Accept": "application/sparql-results+json"})
    deadline, body = monotonic() + SECONDS, bytearray()
    with build_opener(_NoRedirects).open(request, timeout=SECONDS) as response:
        while piece := response.read1(2**20):
            body += piece
            limits.require_within(len(body), limits.BYTES, "bytes")
            if monotonic() > deadline:
                raise TimeoutError("timed out")
    return bytes(body)


def read_endpoint(address: str) -> Iterator[Quad]:
    """Yield the default graph, page by page. A server may send shorter pages than were asked for."""
    offset, received, last = 0, 0, b""
    while True:
        try:
            body = _page(address, offset)
            rows: Any = ox.parse_query_results(body, ox.QueryResultsFormat.JSON)
            quads = [Quad(row["s"], row["p"], row["o"]) for row in rows]
        except LikewiseError:
            raise
        except (OSError, HTTPException, ValueError) as error:
            raise LikewiseError(f"The endpoint did not answer: {error}. Check the address, and try again.") from None
        except (SyntaxError, TypeError):
            raise LikewiseError("The reply is not a SPARQL result. Give the address of a query endpoint.") from None
        if not quads:
            return
        if body == last:
            raise LikewiseError("The endpoint sends the same page again and again. Export its data to a file instead.")
        offset, received, last = offset + len(quads), received + len(body), body
        limits.require_within(received, 4 * limits.BYTES, "bytes")
        yield from quads
