"""The columns that structure adds to a training set: what holds a part, and the totals and shapes that tell."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array, hstack

from likewise.kb.authored import key
from likewise.kb.library import Library
from likewise.kb.names import data_iri, with_suffix
from likewise.kb.table import Attribute, Column, Floats, Ints
from likewise.reasoner.similarity.surroundings.shapes import Shapes
from likewise.reasoner.similarity.surroundings.stepwise import best_few
from likewise.reasoner.similarity.surroundings.totals import Totals

# Columns are chosen on at most this many known cases, so that thousands of candidates fit in memory.
_CHOOSING_CASES = 2_000
# A line fits any two cases.
_FEWEST_CASES = 3
# The commonest values of a case's own category that compete with the derived columns.
_RIVAL_VALUES = 12


def surroundings(library: Library, rows: Ints, quantity: Attribute, own: Sequence[Column]) -> list[Column]:
    """Return, for `rows`, the attributes of what holds them, and the few totals and shapes that bear on a quantity.

    `own` are the library's columns that the model has anyway. A total or shape must add to what they explain.
    """
    structure = library.structure
    if not structure.holders and not structure.facts:
        return []
    inherited = list(_inherited(library, rows, quantity))
    rivals = [*(column.take(rows) for column in own), *inherited]
    totals = Totals(library, rows, quantity)
    stated = library.authored.influences.get(key(quantity.iri), {})
    derived = (*totals.plain(stated), *_telling(library, rows, quantity, totals, rivals))
    distinct = {column.attribute.iri: column for column in (*inherited, *derived)}
    return [column for column in distinct.values() if library.authored.may_use(column.attribute, quantity)]


def _inherited(library: Library, rows: Ints, quantity: Attribute) -> Iterator[Column]:
    """Yield each part's role, and each attribute of the nearest holder that has it."""
    holders = library.structure.holders
    if not any(row in holders for row in rows.tolist()):
        return
    roles = [holders.get(row, (-1, None))[1] for row in rows.tolist()]
    yield Column.of_names(Attribute("role", "category", data_iri("derived/role")), roles)
    above = np.array([*(holders.get(row, (-1, ""))[0] for row in range(library.table.size)), -1])
    for column in library.table:
        attribute = column.attribute
        # A holder's own value of the quantity is likely to include the part's.
        if attribute.iri == quantity.iri:
            continue
        padded, values, holder = np.append(column.values, np.nan), np.full(len(rows), np.nan), above[rows]
        while (holder >= 0).any():
            values, holder = np.where(np.isnan(values), padded[holder], values), above[holder]
        name = f"{attribute.name} of the whole"
        iri = with_suffix(attribute.iri, name)
        renamed = replace(attribute, name=name, iri=iri, notes=(), within=attribute.iri)
        if library.authored.may_use(attribute, quantity):
            yield Column(renamed, values, column.labels, column.iris)


def _telling(library: Library, rows: Ints, quantity: Attribute, totals: Totals, rivals: list[Column]) -> list[Column]:
    values = library.table[quantity.iri].values[rows]
    sample = _spread_over(values, [library.names[row] for row in rows.tolist()])
    if len(sample) < _FEWEST_CASES:
        return []
    shapes = Shapes.of(library)
    allowed = shapes.allowed(library, quantity)
    candidates = hstack([shapes.counts(rows[sample], allowed), totals.candidates(sample)], format="csc")
    sizes = np.r_[shapes.sizes[allowed], totals.sizes]

    def chosen_beside(others: list[Column]) -> tuple[list[int], list[Column]]:
        features = [(column, each) for column in others for each in _features(column.take(sample))]
        given = csc_array(np.array([each for _, each in features]).reshape(-1, len(sample)).T)
        found = best_few(given, candidates, sizes, values[sample])
        return found.candidates, [features[at][0] for at in found.given]

    chosen, used = chosen_beside(rivals)
    # A case that lacks one of its own attributes needs the totals that this one stood in for.
    alike = _of_a_sort_with(library, rows, sample)
    if gapped := [column for column in used if not column.known[alike].all()]:
        chosen += chosen_beside([column for column in rivals if column not in gapped])[0]
    chosen = sorted(set(chosen))
    return [
        *(shapes.column(int(allowed[at]), rows) for at in chosen if at < len(allowed)),
        *map(totals.column, totals.disjoint([at - len(allowed) for at in chosen if at >= len(allowed)])),
    ]


def _spread_over(values: Floats, names: Sequence[str]) -> Ints:
    """Return positions of known values, evenly spread from the least to the greatest. Ties go by name."""
    known = np.flatnonzero(~np.isnan(values))
    ordered = known[np.lexsort((np.array(names)[known], values[known]))]
    return ordered[np.linspace(0, len(known) - 1, min(len(known), _CHOOSING_CASES)).round().astype(np.intp)]


def _of_a_sort_with(library: Library, rows: Ints, sample: Ints) -> Ints:
    """Return the positions of the rows that have the same role as some of the sample."""
    roles = np.array([library.structure.holders.get(row, (-1, ""))[1] for row in rows.tolist()])
    return np.flatnonzero(np.isin(roles, roles[sample]))


def _features(column: Column) -> list[Floats]:
    """Return a column as a regression takes it: a quantity with its gaps filled, or a mark for each name."""
    known = column.values[column.known]
    if not len(known):
        return []
    if column.attribute.numeric:
        return [np.where(column.known, column.values, known.mean())]
    codes, counts = np.unique(known, return_counts=True)
    return [(column.values == code).astype(float) for code in codes[np.argsort(-counts, kind="stable")[:_RIVAL_VALUES]]]
