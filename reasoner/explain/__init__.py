"""One proof as text, JSON, RDF, a page and a workbook."""
