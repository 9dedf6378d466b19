"""Retaining what was learned: models as statements of the learned graph, and models read back from those."""
