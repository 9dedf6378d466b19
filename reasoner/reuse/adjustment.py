"""Adjustments: the lines that take an analog's value to the target's, one for each attribute."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from likewise.kb.table import Floats, Ints, Mask, Table
from likewise.reasoner.curves.curves import Curves, Profile
from likewise.reasoner.similarity.dates import Facet
from likewise.reasoner.similarity.place import place_in

# As many as fit on one screen.
MOST_LINES = 12
# So many of them are simply the largest.
_LARGEST_LINES = 8
# A line is not applied if it is within this many standard errors of zero,
_SURE = 1.0
# unless it exceeds this share of the usual error: near copies have uncertain lines, whose sum is certain.
_SLIGHT = 0.2
# Nor is a line applied that is under this share of the usual error, and would print as zero.
_TRACE = 0.005


def lines_of(table: Table, facets: Sequence[Facet]) -> Ints:
    """Number each attribute's line. Latitude and longitude share one, as do a date and its facets."""
    position = {column.attribute.iri: at for at, column in enumerate(table)}
    homes = np.arange(len(position))
    for facet in facets:
        if facet.attribute.iri in position:
            homes[position[facet.attribute.iri]] = position[facet.date.iri]
    if place := place_in(table):
        homes[place[1]] = place[0]
    return np.unique(homes, return_inverse=True)[1]


def main_lines(effects: Floats, weights: Floats, most: int = MOST_LINES) -> Mask:
    """Mark, target by line, the lines that are applied.

    They are those that move a target's analogs most, and then, one by one, those that best make up for the rest.
    """
    if effects.shape[2] <= most:
        return np.ones((len(effects), effects.shape[2]), bool)
    sizes, moves = (np.einsum("ta,tal->tl", weights, each) for each in (np.abs(effects), effects))
    kept = np.argsort(np.argsort(-sizes.round(12), axis=1, kind="stable"), axis=1) < _LARGEST_LINES
    few = np.count_nonzero(sizes, axis=1) <= most
    for _ in range(most - _LARGEST_LINES):
        left_out = (moves * ~kept).sum(axis=1, keepdims=True)
        misses = np.where(kept | (sizes == 0), np.inf, np.abs(left_out - moves).round(12))
        kept[np.arange(len(kept)), misses.argmin(axis=1)] = True
    applied: Mask = kept | few[:, None]
    return applied


@dataclass(frozen=True, eq=False)
class Adjuster:
    """The curves, as they move analogs to their targets. Effects are on the working scale.

    Its methods take two profiles: one that is target by 1, and one that is target by analog.

    Parameters
    ----------
    line_of : array
        For each attribute of the curves, the line that it belongs to.
    strength : array
        For each line, the share of the curves' step that is applied.
    usual_error : float
        The curves' mean absolute error on cases that they have not seen.
    """

    curves: Curves
    line_of: Ints
    strength: Floats
    usual_error: float = 1.0

    @classmethod
    def of(cls, curves: Curves, line_of: Ints) -> Self:
        return cls(curves, line_of, np.ones(line_of.max(initial=-1) + 1))

    @cached_property
    def _on_line(self) -> Floats:
        return np.eye(len(self.strength))[self.line_of]

    def steps(self, targets: Profile, analogs: Profile) -> Floats:
        """Return target by analog by line: the whole of each step along the curves.

        A pair's effect is split by Shapley's rule: each attribute moves with its partner held halfway.
        So a line is zero where the two cases agree.
        """
        paired = (targets.features - analogs.features) * (targets.slopes + analogs.slopes) / 2
        on_line = self._on_line
        steps: Floats = (targets.own - analogs.own) @ on_line + paired @ on_line[self.curves.attribute_of_feature]
        return steps

    def applied(
        self, targets: Profile, analogs: Profile, room: tuple[Floats, Floats], weights: Floats, most: int = MOST_LINES
    ) -> Floats:
        """Return target by analog by line: the adjustments that are made, on at `most` so many lines.

        `room` is how far each analog's value may fall, as a negative amount, and how far it may rise.
        """
        effects, apart = self.steps(targets, analogs), targets.deviations - analogs.deviations
        errors = np.sqrt(np.einsum("tnaf,tnaf->tna", apart, apart) @ self._on_line)
        least = (_SURE * errors).clip(_TRACE * self.usual_error, _SLIGHT * self.usual_error)
        effects *= self.strength * (np.abs(effects) >= least)
        for at, law in enumerate(self.curves.laws):
            # Far out no analog is near, so each goes the whole way by the law, and not by a curve that was damped.
            if (reliance := targets.reliance[..., at]).any():
                line, own = self.line_of[law.attribute], (targets.own - analogs.own)[..., law.attribute]
                by_law = targets.by_law[..., at] - analogs.by_law[..., at]
                whole = self.steps(targets, analogs)[..., line] + np.nan_to_num(by_law - own)
                effects[..., line] += reliance * (whole - effects[..., line])
        effects *= main_lines(effects, weights, most)[:, None]
        # Where an analog would pass the floor or the ceiling, its lines are damped alike.
        moves = effects.sum(axis=2)
        allowed = moves.clip(np.minimum(room[0], 0), np.maximum(room[1], 0))
        effects *= np.divide(allowed, moves, out=np.ones_like(moves), where=allowed != moves)[:, :, None]
        return effects

    def by_partner(self, targets: Profile, analogs: Profile) -> Floats:
        """Return target by analog by line by attribute: what that attribute adds to the line, as its partner."""
        moved, halfway = targets.features - analogs.features, (targets.features + analogs.features) / 2
        owners, line_of = self.curves.attribute_of_feature, self.line_of
        shares = np.zeros((*moved.shape[:2], len(self.strength), len(line_of)))
        for pair in self.curves.pairs:
            for own, other in (pair, pair[::-1]) if line_of[pair[0]] != line_of[pair[1]] else ():
                slopes = halfway[..., owners == other] @ self.curves.joints[np.ix_(owners == other, owners == own)]
                shares[..., line_of[own], other] += (moved[..., owners == own] * slopes).sum(axis=-1)
        return shares
