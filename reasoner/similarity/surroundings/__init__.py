"""Attributes that a case or part gets from the structure around it, so that curves can adjust for them."""

from likewise.reasoner.similarity.surroundings.columns import surroundings

__all__ = ["surroundings"]
