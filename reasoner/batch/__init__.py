"""Many targets at once, in NumPy, with the values that the pipeline would give."""
