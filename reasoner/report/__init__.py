"""One estimate as text, as a page and as a workbook."""
