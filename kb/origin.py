"""Where a library's cases came from, as a report names it."""

from pathlib import PureWindowsPath
from typing import NamedTuple, Self

from likewise.kb.history import History
from likewise.kb.store import Store


class Origin(NamedTuple):
    """The sources that were imported, without paths, since a report is handed on."""

    sources: tuple[str, ...] = ()

    @classmethod
    def of(cls, store: Store, library: str, until: int | None = None) -> Self:
        """Read it from the log, as that stood after the change numbered `until`, or else as it stands."""
        history = History(store)
        changes = map(history.origin, history.standing(until).done)
        imports = (each.source for each in changes if each.action == "import" and library in each.libraries)
        return cls(tuple(dict.fromkeys(map(short_source, imports))))


def short_source(source: str) -> str:
    """Return what a logged source is called, without its path."""
    if source.isidentifier():  # What came from no file is logged under the name of its type.
        return f"{source} given in Python"
    # A folder may have been filled on another system, and this kind of path takes either separator.
    return source if "://" in source or source.startswith("example:") else PureWindowsPath(source).name
