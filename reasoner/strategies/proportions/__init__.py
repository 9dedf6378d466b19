"""Analogical proportions, "a is to b as c is to d", after Hug's thesis (2017)."""

from likewise.reasoner.strategies.proportions.equations import dissimilarity, holds, solve, truth
from likewise.reasoner.strategies.proportions.ratings import mine_ratings

__all__ = ["dissimilarity", "holds", "mine_ratings", "solve", "truth"]
