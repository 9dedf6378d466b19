"""CARVE: symbols for quantities, learned from a library. Partitions, contexts, qprops, clusters and landmarks."""
