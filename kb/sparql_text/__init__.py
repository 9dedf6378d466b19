"""The text of a SPARQL query, which pyoxigraph parses but does not show: its parts, its mistakes, and rewritings."""
