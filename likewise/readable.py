"""The answer to a query as a person reads it: things by their names, and dates as dates."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

import pandas as pd

from likewise.kb.dataset import Dataset
from likewise.kb.names import SCHEMA, public_name, shortened
from likewise.kb.terms import iso_date
from likewise.knowledge_base import KnowledgeBase
from likewise.ontologies.vocabulary import DATA, ESTIMATES, LABEL

# In the shipped queries, the columns that hold values of the attribute which another column names.
_VALUES_OF = {
    "quantity": ("from", "below", "value", "gapFrom", "gapTo", "low", "high", "outcome"),
    "attribute": ("at",),
}


def readable_rows(kb: KnowledgeBase, answer: pd.DataFrame, library: str | None = None) -> list[list[str]]:
    """Return an answer's cells as text. A term of a standard vocabulary keeps its prefix."""
    datasets = [kb.catalogue[name] for name in ([library] if library else kb.libraries)]
    prefixes, cells = kb.prefixes, answer.to_numpy(object).tolist()
    iris = {cell for row in cells for cell in row if isinstance(cell, str) and cell.startswith(("http", "urn:"))}
    labels = _labels(datasets, iris)
    names = {iri: labels.get(iri) or _plain(iri, shortened(iri, prefixes)) for iri in iris}
    dates = (
        {c.attribute.iri for each in datasets for c in each.library.table if c.attribute.kind == "date"} if iris else ()
    )

    def spelt(cell: Any, is_date: bool) -> str:
        if isinstance(cell, str) or pd.isna(cell):
            return names.get(cell, cell) if isinstance(cell, str) else ""
        return (
            iso_date(cell)
            if is_date and isinstance(cell, float)
            else f"{cell:.15g}"
            if isinstance(cell, float)
            else str(cell)
        )

    def row_of(row: dict[Any, Any]) -> list[str]:
        dated = {name for key, own in _VALUES_OF.items() if row.get(key) in dates for name in own}
        return [spelt(cell, name in dated) for name, cell in row.items()]

    return [row_of(dict(zip(answer.columns, row, strict=True))) for row in cells]


def _labels(datasets: Sequence[Dataset], iris: set[str]) -> dict[str, str]:
    """A library's own choice among a thing's labels comes first. What was learned has its labels in the graph alone."""
    own = {iri for iri in iris if not iri.startswith(SCHEMA)}
    found = {iri: each.library.labels[iri] for each in datasets for iri in own if iri in each.library.labels}
    stored = (pair for each in datasets if own - found.keys() for pair in sorted(each.pairs(LABEL)))
    return {iri: label for iri, label in stored if iri in own and not iri.startswith(ESTIMATES)} | found


def _plain(iri: str, prefixed: str) -> str:
    """An address that no prefix fits stays whole, so that it can be followed."""
    return public_name(iri) if iri.startswith(DATA) else iri if prefixed == iri else unquote(prefixed)
