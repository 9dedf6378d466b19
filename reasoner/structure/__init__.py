"""Structure mapping and generalisation, on cases that the user writes out."""
