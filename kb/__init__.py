"""The store, and the readers and writers of cases."""
