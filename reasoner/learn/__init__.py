"""Building and tuning a model from a library's known cases."""
