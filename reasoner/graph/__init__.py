"""Estimating along the links of a knowledge graph."""
