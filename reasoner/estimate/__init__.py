"""Retrieval, adjustment, blending and intervals."""
