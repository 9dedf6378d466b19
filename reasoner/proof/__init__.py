"""The proof of an estimate: a tree that holds the values, and the words for its terms."""
