"""Readers: every kind of source becomes RDF statements."""
