"""The workbench, its JSON API and its SPARQL endpoint."""
