"""Finding and ordering a library's cases."""

import re
from contextlib import suppress

import numpy as np
from anyascii import anyascii

from likewise.brief.dating import period_of
from likewise.kb.blanks import is_blank
from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.names import folded, local_name
from likewise.kb.table import Column, Ints, Mask
from likewise.open_library import OpenLibrary
from likewise.web.caching import while_it_lasts
from likewise.web.sorts import blank_rows, sorts_in

PAGE = 50
_MOST_WORDS = 12
_NUMBER = re.compile(r"[^\d\s-]{0,3}(-?\d[\d.,]{0,30})%?")
_DATE = re.compile(r"[12]\d{3}(-\d\d)?|\w{1,9}([-./]\w{1,9}){2}")


def plain(text: str) -> str:
    """Reduce text to what a search compares: no case, and no accents."""
    return folded(text if text.isascii() else anyascii(text))


@while_it_lasts
def _names(library: Library) -> list[tuple[str, str]]:
    return [(plain(library.label(iri)), "" if is_blank(iri) else plain(local_name(iri))) for iri in library.iris]


@while_it_lasts
def _labels(library: Library) -> list[list[str]]:
    return [list(map(plain, column.labels)) for column in library.table]


@while_it_lasts
def _obscurity(library: Library) -> Ints:
    """Rank the rows for a list. A graph has no order of its own, so there the classes with most numbers come first."""
    ranks, numbers = np.zeros(library.table.size, np.intp), [c.known for c in library.table if c.attribute.numeric]
    classes = [each.rows for each in sorts_in(library) if each.iri]
    for rank, rows in enumerate(sorted(classes, key=lambda rows: sum(known[rows].mean() for known in numbers)), 1):
        ranks[rows] = -rank
    return np.where(blank_rows(library), 1, ranks)


def found(opened: OpenLibrary, rows: Ints, search: str) -> Ints:
    """Return the rows that have every word of a search in a name, class or value. Those that it names come first."""
    library = opened.library
    if not (words := search.split()):
        return rows[np.argsort(_obscurity(library)[rows], kind="stable")]
    if len(words) > _MOST_WORDS:
        raise LikewiseError(f"Search for at most {_MOST_WORDS} words.")
    names, wanted = _names(library), plain(search)
    having = np.logical_and.reduce([_having(opened, word) for word in words])
    if search.strip() in library.rows:
        having[library.rows[search.strip()]] = True

    def remoteness(row: int) -> tuple[bool, ...]:
        return blank_rows(library)[row], wanted not in names[row], not any(wanted in each for each in names[row])

    return np.array(sorted(rows[having[rows]].tolist(), key=remoteness), np.intp)


def _having(opened: OpenLibrary, word: str) -> Mask:
    library, wanted = opened.library, plain(word)
    having = np.array([wanted in label or wanted in name for label, name in _names(library)], bool)
    for sort in (each for each in sorts_in(library) if wanted == plain(each.label)):
        having[sort.rows] = True
    for column, labels in zip(library.table, _labels(library), strict=True):
        if column.attribute.kind == "date":
            having |= _dated(opened, column, word)
        elif column.attribute.numeric:
            having |= _valued(column, word)
        elif not column.attribute.flag:
            having |= np.isin(column.values, [at for at, label in enumerate(labels) if wanted in label])
    return having


def _dated(opened: OpenLibrary, column: Column, word: str) -> Mask:
    """Mark the rows with a date in the year, month or day that a word names, as the file or the page writes it."""
    with suppress(LikewiseError):
        if _DATE.fullmatch(word):
            start, end = period_of(word, column, opened, "The date")
            return (start <= column.values) & (column.values < end)
    return np.zeros(len(column.values), bool)


def _valued(column: Column, word: str) -> Mask:
    """Mark the rows with a number that rounds to a word, under either decimal mark."""
    having = np.zeros(len(column.values), bool)
    if number := _NUMBER.fullmatch(word):
        for text in {number[1].replace(",", ""), number[1].replace(".", "").replace(",", ".")}:
            with suppress(ValueError):
                decimals = len(text.partition(".")[2])
                having |= np.abs(column.values - float(text)) <= (0.5 * 10.0**-decimals if decimals else 0)
    return having


def ordered(library: Library, rows: Ints, sort: str) -> Ints:
    """Order rows by an attribute, or downward if its name has a - before it. Unknown values come last."""
    if not sort:
        return rows
    values = library.column(sort.removeprefix("-")).values[rows]
    return rows[np.argsort(-values if sort.startswith("-") else values, kind="stable")]


def page_of(rows: Ints, page: int) -> list[int]:
    start = min(len(rows), (page - 1) * PAGE)
    return list(map(int, rows[start : start + PAGE]))
