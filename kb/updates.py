"""SPARQL updates, as the statements that they would remove and add.

Nothing that was inferred is changed in place, or becomes stated by being carried along. An edit of a learned assertion
becomes an override, and one that can be none is refused if the update does nothing else.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyoxigraph as ox

from likewise.kb.dataset import ENTAILED_GRAPH, ESTIMATES_GRAPH, GRAPHS, LEARNED_GRAPH, Dataset
from likewise.kb.edits import WHAT_CAN_BE_EDITED, Edits, editables, edits_made, values_in
from likewise.kb.errors import LikewiseError
from likewise.kb.extent import Extent
from likewise.kb.learned import is_learned_form
from likewise.kb.overrides import Override, plain_value
from likewise.kb.overruling import overruling
from likewise.kb.sparql import Functions
from likewise.kb.terms import NamedNode, Quad, node
from likewise.kb.updating.levels import stated_levels, withdrawn_levels
from likewise.kb.updating.pending import INFERRED, Pending
from likewise.kb.updating.running import Update
from likewise.ontologies.vocabulary import LW, TYPE


def changes(
    extent: Extent, sparql: str, functions: Functions, infer: Callable[[bool], None]
) -> dict[Dataset, tuple[set[Quad], set[Quad]]]:
    """Return what a checked update would remove from one library and add to it, and what from the shared statements.

    If it needs what rules derive, it calls `infer`; with True, if it needs what is learned as well.
    """
    pending = Pending(extent, infer)
    Update(sparql, extent.prefixes, functions, pending).run()
    dataset, shared, inserted = pending.dataset, pending.shared, pending.added
    removed, unshared = pending.removed_from(dataset), pending.removed_from(shared)
    unstated = {quad for quad in removed if quad.graph_name not in INFERRED}
    # To delete what one has stated takes back only that, though it may have been inferred as well.
    stated = {quad.triple for quad in unstated | unshared}
    lost = {quad for quad in removed - unstated if quad.triple not in stated}
    edits = _edits(dataset, lost, inserted)
    untaken = {quad for quad in inserted if _plain(quad) not in edits.taken}
    if any(str(quad.graph_name).startswith(f"<{GRAPHS}") and quad.graph_name != ESTIMATES_GRAPH for quad in untaken):
        raise LikewiseError(f"Only Likewise writes to that graph. Insert into the default graph. {WHAT_CAN_BE_EDITED}")
    carried = _carried_along(untaken, lost, stated)
    added = {quad for quad in untaken - carried if not is_learned_form(quad)}
    added.update(stated_levels(untaken - carried - added, pending))
    deleted = {quad.subject for quad in unstated}
    unstated.update(withdrawn_levels([quad for quad in lost if quad.subject not in deleted], pending))
    superseded, overrides = overruling(dataset, _still_about_something(edits.overrides, unstated, pending), added)
    added |= overrides
    if not (unstated or unshared or added) and (lost or untaken):
        raise LikewiseError(_refusal(dataset, edits, min(lost or untaken, key=str)))
    return {dataset: (unstated | superseded, added), shared: (unshared, set())}


def _plain(quad: Any) -> tuple[Any, ...]:
    value = quad.object if isinstance(quad.object, ox.Triple) else plain_value(quad.object)
    return quad.subject.value, quad.predicate.value, value


def _edits(dataset: Dataset, lost: set[Quad], inserted: set[Quad]) -> Edits:
    """An update that deletes the run itself clears everything, and overrules nothing."""
    touched = any(quad.graph_name == LEARNED_GRAPH for quad in lost) or any(map(is_learned_form, inserted))
    if not touched or any(quad.object == node(LW.Carving) for quad in lost):
        return Edits([], set(), [])
    learned = set(dataset.graph(LEARNED_GRAPH))
    then, left = values_in(learned), values_in([*(learned - lost), *inserted])
    return edits_made(editables(then), left)


def _carried_along(inserted: set[Quad], lost: set[Quad], stated: Iterable[Any]) -> set[Quad]:
    """Return the new statements that only repeat, under a thing's new name, what was inferred of the old."""

    def likenesses(statement: Any) -> Iterator[tuple[Any, ...]]:
        yield None, statement.predicate, statement.object
        if isinstance(statement.object, NamedNode) and statement.predicate != node(TYPE):
            yield statement.subject, statement.predicate, None

    own = {likeness for each in stated for likeness in likenesses(each)}
    inferred = {likeness for each in lost for likeness in likenesses(each)} - own
    return {quad for quad in inserted if own and inferred.intersection(likenesses(quad))}


def _still_about_something(overrides: list[Override], unstated: set[Any], pending: Pending) -> list[Override]:
    """To delete an attribute, with all that is said of it, overrules nothing."""
    emptied = {each for each in {quad.predicate for quad in unstated} if not any(pending.matching((None, each, None)))}
    gone = {each.value for each in emptied}
    return [each for each in overrides if not gone & {each.quantity, each.influence}]


def _refusal(dataset: Dataset, edits: Edits, quad: Any) -> str:
    if quad.graph_name == ENTAILED_GRAPH and (derivation := dataset.why(*quad.triple)):
        return (
            f"Nothing was changed: {quad.triple} is not stated, but entailed by: {derivation.grounds}. "
            "Delete one of those."
        )
    if quad.graph_name in INFERRED and quad.graph_name != LEARNED_GRAPH:
        return (
            f"Nothing was changed: {quad.triple} is not stated, but follows from other statements or from a rule. "
            "Delete one of those; why/1 in `likewise prolog` shows them."
        )
    reason = (
        edits.refusals[0]
        if edits.refusals
        else f"{quad.triple} is learned from the cases, and would follow them again."
    )
    return f"Nothing was changed. {reason} {WHAT_CAN_BE_EDITED}"
