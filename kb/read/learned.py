"""Learned assertions in a file: how they are exported, and how an edited export is read.

Reading never takes them for stated ones. A manifest records them as they were exported, and each difference from it
becomes an override.
"""

import json
import zlib
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from typing import Any, NamedTuple

from likewise.kb.dataset import DEFAULT_GRAPH, LEARNED_GRAPH, Dataset
from likewise.kb.edits import OPPOSITES, WHAT_CAN_BE_EDITED, Editable, editables, edits_made, values_in
from likewise.kb.errors import LikewiseError
from likewise.kb.learned import is_learned_form
from likewise.kb.overrides import Override, overrides_in, plain_value
from likewise.kb.overruling import following
from likewise.kb.store import in_graph
from likewise.kb.terms import Quad, node, state
from likewise.ontologies.vocabulary import LEARNED, LW, OVERRIDES, TYPE

# A manifest may unpack to this many bytes, which is some two million editable statements.
_LARGEST_MANIFEST = 2**30
# Whether a statement with one of these is stated, learned or an edit does not show in its form.
_MAY_BE_EDITS = frozenset([*OPPOSITES, LW.at, LW.factor, LW.amount])


def with_manifest(dataset: Dataset, run: str) -> Iterator[Quad]:
    """Yield a library's learned statements for its default graph, and their manifest."""
    learned = list(in_graph(dataset.graph(LEARNED_GRAPH), DEFAULT_GRAPH))
    links = [_ends(quad) for quad in learned if quad.predicate.value in OPPOSITES]
    unstated = [ends for ends in links if not dataset.matching(*ends)]
    stated = [_ends(quad) for predicate in OPPOSITES for quad in dataset.matching(None, predicate)]
    listed = [(*e[:3], e.override and astuple(e.override), *e[4:]) for e in editables(values_in(learned))]
    # It is packed so that an editor's search and replace cannot change it along with the assertions.
    packed = b64encode(zlib.compress(json.dumps([dataset.sources, stated, unstated, listed]).encode())).decode()
    yield from (*learned, state(run, LW.manifest, packed))


def _ends(quad: Any) -> tuple[Any, ...]:
    return quad.subject.value, quad.predicate.value, plain_value(quad.object)


def may_hold_learned(text: str) -> bool:
    """Whether a file needs `without_learned`, which would slow the reading of any other."""
    return LEARNED.removeprefix("https://w3id.org/") in text.replace("\\/", "/")


class Edited(NamedTuple):
    """What was done to an export of learned assertions.

    Parameters
    ----------
    origin : frozenset of str
        The digests of the sources of the library that it was exported from.
    qprops : list of Quad
        Those that were added.
    """

    origin: frozenset[str]
    overrides: list[Override]
    qprops: list[Quad]


class _Manifest(NamedTuple):
    origin: frozenset[str]
    stated: set[tuple[Any, ...]]
    unstated: set[tuple[Any, ...]]
    editables: list[Editable]


def without_learned(quads: Iterable[Quad]) -> tuple[list[Quad], Edited | None]:
    """Return the stated statements of a source that may hold learned ones, with the overrides that it makes."""
    stated, learned, manifests = list[Any](), list[Quad](), list[str]()
    for quad in quads:
        if quad.predicate == node(LW.manifest):
            manifests.append(str(quad.object.value))  # type: ignore[union-attr]
        else:
            (learned if is_learned_form(quad) else stated).append(quad)
    if not learned and not manifests:
        return stated, None
    if manifests[1:]:
        raise LikewiseError("It joins several exports of what was learned. Import them one by one.")
    doubtful = {quad for quad in stated if quad.predicate.value in _MAY_BE_EDITS or quad.object == node(LW.CurvePoint)}
    now = values_in([*learned, *doubtful])
    manifest = _unpacked(manifests[0]) if manifests else _Manifest(frozenset(), set(), _learned_links(now), [])
    edits = edits_made(manifest.editables, now)
    if edits.refusals:
        raise LikewiseError(f"{edits.refusals[0]} {WHAT_CAN_BE_EDITED}")
    dropped = {quad for quad in doubtful if _ends(quad) in manifest.unstated or _ends(quad) in edits.taken}
    qprops = [q for q in doubtful - dropped if q.predicate.value in OPPOSITES and _ends(q) not in manifest.stated]
    topics = {each.topic for each in edits.overrides}
    earlier = [each for each in _overrides_among(stated) if each.topic in topics]
    superseded = {each.iri for each in earlier}
    kept = [quad for quad in stated if quad not in dropped and quad.subject.value not in superseded]
    kept += (quad for each in following(earlier, edits.overrides) for quad in each.statements())
    return kept, Edited(manifest.origin, edits.overrides, qprops)


def _overrides_among(statements: Iterable[Any]) -> tuple[Override, ...]:
    said = defaultdict(list)
    for quad in (each for each in statements if each.subject.value.startswith(OVERRIDES)):
        said[quad.predicate.value].append((quad.subject.value, quad.object))
    return overrides_in(said)


def _learned_links(said: Any) -> set[tuple[Any, ...]]:
    """Return the plain qprop links that learned proportionalities account for, as in another Likewise's answers."""
    qprops = (
        s for (s, p), own in said.items() if p == TYPE and LW.Proportionality in own and (s, LW.stated) not in said
    )
    return {tuple(min(said.get((s, p), [""])) for p in (LW.quantity, LW.predicate, LW.influence)) for s in qprops}


def _unpacked(manifest: str) -> _Manifest:
    try:
        text = zlib.decompressobj().decompress(b64decode(manifest), _LARGEST_MANIFEST)
        origin, stated, unstated, listed = json.loads(text)
        before = [
            Editable(s, p, value, own and Override(*own), tuple(owners), rank)
            for s, p, value, own, owners, rank in listed
        ]
    except (ValueError, TypeError, zlib.error):
        raise LikewiseError("Its lw:manifest is damaged, so edits cannot be told. Export it again.") from None
    return _Manifest(frozenset(origin), set(map(tuple, stated)), set(map(tuple, unstated)), before)
