"""Working out what a SPARQL update would change, without changing or copying the store."""
