"""CARVE's structural partitions: where clusters, projected on a quantity, do not overlap.

Clusters that are certain of the same qualitative fact are one kind of case. A kind's range is
checked against every case in the library, not only those that SEQL saw. Low, Medium and High
never define a kind, since their ranges are apart by construction.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from likewise.kb.authored import key
from likewise.kb.library import Library
from likewise.kb.structure import predicates_in
from likewise.kb.table import Column, Floats, Ints, Mask, Table
from likewise.reasoner.carve.clusters import Cluster, qualities
from likewise.reasoner.similarity.partition import Landmark

# A landmark needs so many cases on each side, and may be the work of chance at most this often among the kinds tried.
_FEWEST_A_SIDE = 3
_CHANCE = 0.05
_MOST_KINDS = 50


class CaseKind(NamedTuple):
    """The rows of which a predicate holds, among those for which that is `decided`."""

    predicate: str
    rows: Ints
    decided: Mask


def kinds_in(library: Library, table: Table) -> list[CaseKind]:
    kinds = [
        CaseKind(predicate, rows, known)
        for column in table
        if column.attribute.kind in ("category", "link") and len(column.labels) <= _MOST_KINDS
        for known in [column.known]
        for predicate, rows in qualities(column)
    ]
    holders = library.structure.rows_by_predicate
    everyone = np.ones(table.size, bool)
    return kinds + [CaseKind(predicate, np.array(rows), everyone) for predicate, rows in sorted(holders.items())]


def _gaps(values: Floats, known: Mask, kind: CaseKind, tries: int) -> Iterator[tuple[float, float]]:
    """Yield the gap at each end of a kind's range."""
    inside = values[kind.rows[known[kind.rows]]]
    if len(inside) < _FEWEST_A_SIDE:
        return
    low, high, everyone = inside.min(), inside.max(), values[known & kind.decided]
    lower, higher = everyone[everyone < low], everyone[everyone > high]
    if len(lower) + len(inside) + len(higher) != len(everyone):
        return
    # The chance that so many cases would lie side by side, somewhere, in one of the projections tried.
    if tries * (len(everyone) - len(inside) + 1) > _CHANCE * comb(
        len(everyone), min(len(inside), len(everyone) - len(inside), 12)
    ):
        return
    if len(lower) >= _FEWEST_A_SIDE:
        yield float(lower.max()), float(low)
    if len(higher) >= _FEWEST_A_SIDE:
        yield float(high), float(higher.min())


def find_landmarks(
    quantities: Sequence[Column], kinds: Sequence[CaseKind], certain: Callable[[], Collection[str]]
) -> dict[str, list[Landmark]]:
    """Return landmarks by attribute IRI.

    `certain` gives the predicates that some cluster is certain of, and is called only if a kind stands apart.
    """
    found = {}
    for column in quantities:
        # A quantity with a handful of values is itself a code for some category.
        known = column.known
        if len(np.unique(column.values[known])) < 2 * _FEWEST_A_SIDE:
            continue
        gaps = {
            gap
            for kind in kinds
            for gap in _gaps(column.values, known, kind, len(kinds))
            if kind.predicate in certain()
        }
        marks: list[Landmark] = []
        for low, high in sorted(gaps):
            if not marks or marks[-1].high <= low:
                marks.append(_landmark(column.values, low, high, kinds))
        if marks:
            found[column.attribute.iri] = marks
    return found


def certain_predicates(clusters: Sequence[Cluster]) -> list[str]:
    return sorted(set(predicates_in([fact for each in clusters for fact, share in each.facts if share == 1])))


def _landmark(values: Floats, low: float, high: float, kinds: Sequence[CaseKind]) -> Landmark:
    """Describe each side of a gap by what holds of the cases next to it, and of none across it."""

    def holding(near: Mask, across: Mask, edge: float) -> list[str]:
        nearest = np.flatnonzero(near)[np.argsort(np.abs(values[near] - edge), kind="stable")[:_FEWEST_A_SIDE]]
        return [
            k.predicate
            for k in kinds
            if not across[k.rows].any() and near[k.rows].any() and np.isin(nearest[k.decided[nearest]], k.rows).all()
        ]

    below, above = holding(values <= low, values >= high, low), holding(values >= high, values <= low, high)
    under, over = (
        ", ".join(own[:2]) or f"not {' or '.join(other[:1]) or 'the same'}"
        for own, other in ((below, above), (above, below))
    )
    return Landmark(low, high, under, over)


def stated_landmarks(library: Library) -> dict[str, list[Landmark]]:
    """Return an author's landmarks by attribute IRI. Each belongs to the stretch above it."""
    return {
        column.attribute.iri: [
            Landmark(value - 1e-9 * (abs(value) or 1), value, f"short of {name}", f"from {name} on", stated=True)
            for value, name in marks
        ]
        for column in library.table
        if column.attribute.numeric and (marks := library.authored.landmarks.get(key(column.attribute.iri)))
    }
