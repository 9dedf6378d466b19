"""Blank nodes, which have IRIs within the store and are blank again in an export."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyoxigraph as ox

from likewise.kb.terms import NamedNode, Quad
from likewise.ontologies.vocabulary import DATA

_NODES = DATA + "node/"
_MINTED = re.compile(rf"{re.escape(_NODES)}([0-9a-f]{{8}})/([0-9]+)")
# An export's label holds the IRI, so that to import the export where it came from doubles nothing.
_EXPORTED = re.compile(r"lw-([0-9a-f]{8})-([0-9]+)")


def is_blank(iri: str) -> bool:
    """Whether an IRI stands for a blank node."""
    return iri.startswith(_NODES)


def named_blanks(quads: Iterable[Quad], source: str) -> Iterator[Quad]:
    """Mint an IRI for each blank node, from the digest of its source and its place in that."""
    minted: dict[str, NamedNode] = {}

    def named(term: Any) -> Any:
        if (label := term.value) not in minted:
            origin, number = found.groups() if (found := _EXPORTED.fullmatch(label)) else (source[:8], len(minted) + 1)
            minted[label] = NamedNode(f"{_NODES}{origin}/{number}")
        return minted[label]

    return (_replaced(quad, ox.BlankNode, named) if _may_have_blanks(quad) else quad for quad in quads)


def restored_blanks(quads: Iterable[Quad]) -> Iterator[Quad]:
    """Undo `named_blanks`."""

    def blank(term: Any) -> Any:
        return ox.BlankNode("lw-{}-{}".format(*found.groups())) if (found := _MINTED.fullmatch(term.value)) else term

    return (_replaced(quad, NamedNode, blank) if _NODES in str(quad) else quad for quad in quads)


def _may_have_blanks(quad: Quad) -> bool:
    kinds = type(quad.subject), type(quad.object), type(quad.graph_name)
    return ox.BlankNode in kinds or ox.Triple in kinds


def _replaced(quad: Quad, kind: type, replacement: Callable[[Any], Any]) -> Quad:
    """Replace the terms of one kind wherever a blank node may stand."""

    def replaced(term: Any) -> Any:
        if type(term) is ox.Triple:
            return ox.Triple(replaced(term.subject), term.predicate, replaced(term.object))
        return replacement(term) if type(term) is kind else term

    subject, value = replaced(quad.subject), replaced(quad.object)
    # Naming the default graph would make this several times slower.
    within = () if type(quad.graph_name) is ox.DefaultGraph else (replaced(quad.graph_name),)
    return Quad(subject, quad.predicate, value, *within)
