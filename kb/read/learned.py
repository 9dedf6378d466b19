"""Learned assertions in a file: how they are exported, and how an edited export is read.

Reading never takes them for stated ones. A manifest records them as they were exported, and each difference from it
becomes an override.
"""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from typing import Any

from likewise.kb.dataset import DEFAULT_GRAPH, LEARNED_GRAPH, Dataset
from likewise.kb.edits import OPPOSITES, WHAT_CAN_BE_EDITED, Editable, Edits, editables, edits_made, values_in
from likewise.kb.errors import LikewiseError
from likewise.kb.learned import is_learned_form
from likewise.kb.overrides import Override, plain_value
from likewise.kb.store import in_graph
from likewise.kb.terms import Quad, node, state
from likewise.ontologies.vocabulary import LEARNED, LW, TYPE

# A manifest may unpack to this many bytes, which is some two million editable statements.
_LARGEST_MANIFEST = 2**30


def with_manifest(dataset: Dataset, run: str) -> Iterator[Quad]:
    """Yield a library's learned statements for its default graph, and their manifest."""
    learned = list(in_graph(dataset.graph(LEARNED_GRAPH), DEFAULT_GRAPH))
    links = (quad for quad in learned if quad.predicate.value in OPPOSITES)
    unstated = [ends for ends in map(_ends, links) if not dataset.matching(*ends)]
    listed = [(*e[:3], e.override and astuple(e.override), *e[4:]) for e in editables(values_in(learned))]
    # It is packed so that an editor's search and replace cannot change it along with the assertions.
    packed = b64encode(zlib.compress(json.dumps([unstated, listed]).encode())).decode()
    yield from (*learned, state(run, LW.manifest, packed))


def _ends(quad: Any) -> tuple[Any, ...]:
    return quad.subject.value, quad.predicate.value, plain_value(quad.object)


def may_hold_learned(text: str) -> bool:
    """Whether a file needs `without_learned`, which would slow the reading of any other."""
    return LEARNED.removeprefix("https://w3id.org/") in text.replace("\\/", "/")


def without_learned(quads: Iterable[Quad]) -> Iterator[Quad]:
    """Yield the stated statements of a source that may hold learned ones, and then the overrides that it makes."""
    # Whether these links are stated shows only once all has been read.
    learned, links, manifests = list[Quad](), list[Quad](), list[str]()
    for quad in quads:
        if quad.predicate == node(LW.manifest):
            manifests.append(str(quad.object.value))  # type: ignore[union-attr]
        elif is_learned_form(quad):
            learned.append(quad)
        elif quad.predicate.value in (*OPPOSITES, LW.at, LW.factor, LW.amount) or quad.object == node(LW.CurvePoint):
            links.append(quad)
        else:
            yield quad
    now = values_in([*learned, *links])
    if manifests[1:]:
        raise LikewiseError("It joins several exports of what was learned. Import them one by one.")
    unstated, before = _unpacked(manifests[0]) if manifests else (_learned_links(now), [])
    edits = edits_made(before, now) if before else Edits([], set(), [])
    if edits.refusals:
        raise LikewiseError(f"{edits.refusals[0]} {WHAT_CAN_BE_EDITED}")
    yield from (quad for quad in links if _ends(quad) not in unstated and _ends(quad) not in edits.taken)
    yield from (quad for each in edits.overrides for quad in each.statements())


def _learned_links(said: Any) -> set[tuple[Any, ...]]:
    """Return the plain qprop links that learned proportionalities account for, as in another Likewise's answers."""
    qprops = (
        s for (s, p), own in said.items() if p == TYPE and LW.Proportionality in own and (s, LW.stated) not in said
    )
    return {tuple(min(said.get((s, p), [""])) for p in (LW.quantity, LW.predicate, LW.influence)) for s in qprops}


def _unpacked(manifest: str) -> tuple[set[tuple[Any, ...]], list[Editable]]:
    try:
        unstated, listed = json.loads(zlib.decompressobj().decompress(b64decode(manifest), _LARGEST_MANIFEST))
        before = [
            Editable(s, p, value, own and Override(*own), tuple(owners), rank)
            for s, p, value, own, owners, rank in listed
        ]
    except (ValueError, TypeError, zlib.error):
        raise LikewiseError("Its lw:manifest is damaged, so edits cannot be told. Export it again.") from None
    return set(map(tuple, unstated)), before
