"""Which of a target's facts bear on the quantity, and so are reasons when an analog shares them."""

from collections import defaultdict
from itertools import islice
from typing import NamedTuple

import numpy as np
import scipy
from scipy.sparse import csc_array

from likewise.kb.library import Library
from likewise.kb.structure import Expression
from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.similarity.surroundings.shapes import Instance, Shapes, is_shape

# What more than this share of the known cases have singles out nothing.
_NEARLY_ALL = 0.9
# The deviance that a shape must explain, beyond what the best of as many noise shapes would.
_MARGIN = 8.0
# Fewer cases can show nothing to bear on anything. Then any fact that half of them lack is given.
_FEWEST_CASES = 12
# How many separate effects are given, and how many facts may stand for each.
_MOST_EFFECTS, _MOST_STAND_INS = 2, 12


class TellingFact(NamedTuple):
    """One of the target's facts, or two that share an entity.

    Parameters
    ----------
    shape : str
        What it is of them that bears on the quantity.
    has_shape, has_facts : array
        Which known cases have that shape, and which have these very facts but for the entities' names.
    """

    facts: tuple[Expression, ...]
    shape: str
    has_shape: Mask
    has_facts: Mask


def telling_facts(library: Library, row: int, known: KnownCases) -> list[list[TellingFact]]:
    """Return, for each separate effect of structure, the facts that stand for it; the best first in both.

    A fact tells if the cases with a fact of its shape differ from the others, or agree more closely among themselves,
    in what their other attributes leave unexplained.
    """
    shapes, count = Shapes.of(library), len(known.rows)
    instances: dict[int, list[Instance]] = defaultdict(list)
    for instance in shapes.instances(library, row):
        instances[instance.shape].append(instance)
    own = np.intersect1d(np.array(list(instances), np.intp), shapes.allowed(library, known.quantity))
    has = shapes.counts(known.rows, own)
    has.data[:] = 1
    uses = has.sum(axis=0)

    def having(shape: int | None) -> Mask:
        marked = np.zeros(count, bool)
        for at in np.flatnonzero(own == shape):
            marked[has.indices[has.indptr[at] : has.indptr[at + 1]]] = True
        return marked

    def facts_of(ranked: Ints, given: set[Expression]) -> list[TellingFact]:
        found = (each for shape in own[ranked].tolist() for each in instances[shape] if given.isdisjoint(each.facts))
        return [
            TellingFact(facts, shapes.text(shape), having(shape), having(exact))
            for facts, shape, exact in islice(found, _MOST_STAND_INS)
        ]

    if count < _FEWEST_CASES:
        rare = np.flatnonzero((uses > 0) & (uses <= count / 2))
        return [facts_of(rare[np.lexsort((-shapes.sizes[own[rare]], uses[rare]))], set())]
    # A shape competes with those that are no larger.
    prices = _MARGIN + 2 * np.log(np.searchsorted(shapes.sizes[own], shapes.sizes[own], side="right"))
    explaining, effects, given = _other_attributes(known), [], set[Expression]()
    for _ in range(_MOST_EFFECTS):
        profits = (_deviances(has, _normal_scores(known.working, explaining)) - prices).round(6)
        ranked = np.argsort(-profits, kind="stable")
        if not (found := facts_of(ranked[((profits > 0) & (uses <= _NEARLY_ALL * count))[ranked]], given)):
            break
        effects.append(found)
        explaining.append(found[0].has_shape.astype(float))
        given.update(found[0].facts)
    return effects


def _other_attributes(known: KnownCases) -> list[Floats]:
    """Return the quantities that are no shapes, as features of a regression.

    Categories are left out: a part's class or role is often just another name for its place in the structure.
    """
    features = [np.ones(len(known.rows))]
    for column in known.cases:
        if column.attribute.numeric and not is_shape(column.attribute):
            values = np.where(column.known, column.values, np.nanmean(column.values))
            values = np.log(values) if known.scale.log and values.min() > 0 else values
            features.append((values - values.mean()) / (np.ptp(values) or 1))
    return features


def _normal_scores(values: Floats, features: list[Floats]) -> Floats:
    """Return what the features leave of the values, as normal scores, so that no outlier decides."""
    design = np.array(features).T
    residuals = (values - design @ np.linalg.lstsq(design, values, rcond=None)[0]) / (np.ptp(values) or 1)
    _, group, sizes = np.unique(residuals.round(9), return_inverse=True, return_counts=True)
    scores = scipy.special.ndtri((np.cumsum(sizes) - sizes / 2) / len(values))[group]
    standard: Floats = (scores - scores.mean()) / (scores.std() or 1)
    return standard


def _deviances(has: csc_array, scores: Floats) -> Floats:
    """Return, for each column, what is gained by giving its cases and the others each a mean and variance."""

    def gain(count: Floats, total: Floats, squares: Floats) -> Floats:
        # One more case of the usual variance keeps a chance agreement of two from counting as certainty.
        variances = (squares - total**2 / count.clip(1) + 1) / count.clip(1)
        found: Floats = -(count - 1).clip(0) * np.log(variances)
        return found

    if not scores.any():
        return np.zeros(has.shape[1])
    count, total, squares = has.sum(axis=0), has.T @ scores, has.T @ scores**2
    deviances: Floats = gain(count, total, squares) + gain(len(scores) - count, -total, len(scores) - squares)
    return deviances
