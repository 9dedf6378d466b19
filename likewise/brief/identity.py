"""Finding the known case that records a new one itself, such as a parcel's own sale, so that it never lends to it."""

import re
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from likewise.kb.library import Library
from likewise.kb.names import words_in
from likewise.kb.table import Attribute, Column, Ints, Table
from likewise.reasoner.retrieve.filters import coded_like
from likewise.reasoner.similarity.place import places_of

_NAMES_A_THING = re.compile(
    r"(^| )(parcel|parid|pin|pid|apn|folio|uprn|bbl|vin|property|account|acct|tax ?key|roll)( ?(id|no|num|number|#))?$"
)
_NAMES_SOMETHING = re.compile(r"(^| )(id|key|no|number|address)$")
_PUNCTUATION = re.compile(r"[\W_]+")
# The least share of a column's values that are distinct: where its name says that it names things, which may be sold
# again; where it is an address, which may be only a street's; and where only its values say so.
_DISTINCT_IF_NAMED, _DISTINCT_ADDRESSES, _DISTINCT = 0.3, 0.5, 0.9
_FEWEST = 12
_SURE = 3


def is_named_as_an_id(name: str) -> bool:
    return bool(_NAMES_A_THING.search(words_in(name)) or _NAMES_SOMETHING.search(words_in(name)))


def identifying(library: Library, targets: Table | None = None) -> Attribute | None:
    """Return the attribute that names a thing rather than describes it: one that new cases have, or else a sure one."""
    given = {column.attribute.iri for column in targets or ()}
    ranked = (
        (_rank(column), column.attribute)
        for column in library.table
        if targets is None or column.attribute.iri in given
    )
    found = [(rank, attribute) for rank, attribute in ranked if rank >= (_SURE if targets is None else 1)]
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _rank(column: Column) -> int:
    values, name = column.values[column.known], words_in(column.attribute.name)
    if column.attribute.kind in ("date", "link") or not len(values) or (values % 1).any():
        return 0
    distinct = len(pd.unique(values)) / len(values)
    if _NAMES_A_THING.search(name) and distinct >= _DISTINCT_IF_NAMED:
        return _SURE
    if _NAMES_SOMETHING.search(name) and distinct >= (_DISTINCT_ADDRESSES if name.endswith("address") else _DISTINCT):
        return 2
    return int(column.attribute.kind == "category" and distinct >= _DISTINCT and len(values) >= _FEWEST)


def own_rows(library: Library, targets: Table, group: Attribute | None, ids: list[str] | None = None) -> Ints:
    """Return for each new case a row that shares its `group`, or else its id; -1 where none does."""
    rows = _first_alike(library.names, ids) if ids else np.full(targets.size, -1)
    if group is None:
        return rows
    theirs = library.table[group.iri]
    shared = _first_alike(_names_in(theirs), _names_in(targets.like(Table(library.table.size, (theirs,))).columns[0]))
    return np.where(shared >= 0, shared, rows)


def same_in_all(library: Library, targets: Table) -> Ints:
    """Return for each new case a row at its very place that has all its other values too, dates aside; or -1."""
    if (places := places_of(library.authored.with_roles(targets))) is None:
        return np.full(targets.size, -1)
    ours = [column for column in targets if column.attribute.kind != "date"]
    theirs = [library.table[column.attribute.iri] for column in ours]
    sides = [each.values for each in theirs], [coded_like(*pair) for pair in zip(ours, theirs, strict=True)]
    known, new = (pd.util.hash_pandas_object(pd.DataFrame(np.column_stack(each) + 0.0), index=False) for each in sides)
    return np.where(np.isnan(places[:, 0]), -1, _positions(known.tolist(), new.tolist()))


def _names_in(column: Column) -> list[str | None]:
    cells = map(column.cell, range(len(column.values)))
    return [f"{cell:.0f}" if isinstance(cell, float) else cell for cell in cells]


def _first_alike(known: Sequence[str | None], new: Sequence[str | None]) -> Ints:
    """Match ids as they are spelt, and else without the marks and leading zeros that a spreadsheet may have taken."""
    exact = _positions(known, new)
    if (exact >= 0).all():
        return exact
    bare = (
        [name and (_PUNCTUATION.sub("", name).casefold().lstrip("0") or name) for name in side] for side in (known, new)
    )
    return np.where(exact >= 0, exact, _positions(*bare))


def _positions(known: Sequence[Hashable], new: Sequence[Hashable]) -> Ints:
    firsts = {name: at for at, name in reversed(list(enumerate(known))) if name is not None}
    return np.array([firsts.get(name, -1) for name in new], np.intp)
