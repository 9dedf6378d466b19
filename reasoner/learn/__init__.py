"""CARVE, and all else that is learned from a library."""
