"""Telling a table that `export` wrote from a source's. It is no source: what differs in it is the user's own change."""

from likewise.kb.dataset import Dataset
from likewise.kb.names import folded, local_name
from likewise.kb.read.sources import Loaded
from likewise.kb.refresh.series import Series

_NAME_COLUMNS = ("case", "case_name")


def column_of_names(source: Loaded, dataset: Dataset) -> str | None:
    """Return the column that names the cases, if a table is laid out as a library's export and as no source of it."""
    headers = [local_name(iri) for iri in source.rows.headers] if source.rows else []
    if not headers or headers[0] not in _NAME_COLUMNS:
        return None
    series = Series.all_in(dataset)
    columns = {folded(local_name(iri)) for each in series for iri in each.columns}
    unused = {folded(name) for s in series for name in (*s.id_columns, *s.options.ignore, *s.dormant.ignore)}
    if folded(headers[0]) in columns | unused or not any(each.tabular for each in series):
        return None
    theirs = set(map(folded, headers[1:]))
    return headers[0] if 2 * len(theirs & columns) > len(theirs | columns) else None


def is_own_export(source: Loaded, dataset: Dataset) -> bool:
    """Whether a table is so laid out, and read by that column, in which most names are those of the library's cases."""
    if source.options.id is None or source.options.id != column_of_names(source, dataset):
        return False
    return 2 * len(source.profile.cases.intersection(dataset.library.iris)) > len(source.profile.cases)
