"""ACT-R's declarative memory, and blending (Lebiere, 1999)."""

from likewise.reasoner.strategies.blending.memory import Memory
from likewise.reasoner.strategies.blending.recall import Recall
from likewise.reasoner.strategies.blending.similarity import Linear, Pairs, Ratio
from likewise.reasoner.strategies.blending.values import Average, Compromise, Points, Vote, geometric

__all__ = ["Average", "Compromise", "Linear", "Memory", "Pairs", "Points", "Ratio", "Recall", "Vote", "geometric"]
