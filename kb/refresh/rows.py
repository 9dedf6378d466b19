"""Recognising rows by their values."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from likewise.kb.columnar import DOUBLE, Columnar, Literals
from likewise.kb.names import folded
from likewise.kb.refresh.things import Describe, cell_key, is_part

# A case's value in each of some columns, as it is compared; None where it has none.
Row: TypeAlias = tuple[Hashable, ...]

# Columns identify a row if they tell so many of an export's rows apart.
_DISTINCT = 0.95
_FEWEST_IDENTIFYING = 2


def rows_in(table: Columnar, columns: Sequence[str]) -> dict[str, Row]:
    """Return what the columns of a table say of each case."""
    blank = Literals.blank(len(table.subjects))
    cells = [_keys(table.columns.get(column, blank)) for column in columns]
    return dict(zip(table.subjects, zip(*cells, strict=True) if cells else [()] * len(table.subjects), strict=True))


def _keys(literals: Literals) -> list[Any]:
    keys, worded = literals.values.astype(object), literals.stated & (literals.datatypes != DOUBLE)
    keys[~literals.stated] = None
    keys[worded] = np.array([folded(text) for text in literals.texts], object)[literals.values[worded].astype(np.intp)]
    return list(keys)


def row_of(case: str, describe: Describe, columns: Sequence[str]) -> Row:
    """Return the same from a case's statements. A nested record counts by its own values."""
    values = defaultdict[str, list[Hashable]](list)
    for quad in describe(case):
        nested = is_part(quad) and quad.object.value.startswith(case + "/")
        values[quad.predicate.value].append(
            row_of(quad.object.value, describe, columns) if nested else cell_key(quad.object)
        )
    cells = (values.get(column, [None]) for column in columns)
    return tuple(frozenset(Counter(cell).items()) if cell[1:] else cell[0] for cell in cells)


def same_rows(export: Mapping[str, Row], held: Iterable[tuple[str, Row]]) -> dict[str, str]:
    """Pair rows with cases that have just their values, in order. Each case is taken once, so true copies stay."""
    waiting = defaultdict[Row, list[str]](list)
    for name, row in [*export.items()][::-1]:
        waiting[row].append(name)
    found = dict[str, str]()
    for case, row in held:
        if case not in found and waiting.get(row):
            found[case] = waiting[row].pop()
    return {name: case for case, name in found.items()}


def amended_rows(export: Mapping[str, Row], names: Collection[str], held: Sequence[tuple[str, Row]]) -> dict[str, str]:
    """Pair some of an export's rows with cases from which they differ in one cell, where the others identify them."""
    found, width = dict[str, str](), len(held[0][1]) if held and names else 0
    for at in range(width if width > _FEWEST_IDENTIFYING else 0):
        taken, cases, rows = set(found.values()), defaultdict[Row, set[str]](set), defaultdict[Row, list[str]](list)
        for case, row in (each for each in held if each[0] not in taken):
            cases[_without(row, at)].add(case)
        for name in (each for each in names if each not in found):
            rows[_without(export[name], at)].append(name)
        pairs = {own[0]: min(cases[rest]) for rest, own in rows.items() if len(own) == len(cases.get(rest, ())) == 1}
        if pairs and len({_without(row, at) for row in export.values()}) >= _DISTINCT * len(set(export.values())):
            found |= {name: case for case, name in {case: name for name, case in pairs.items()}.items()}
    return found


def _without(row: Row, at: int) -> Row:
    return row[:at] + row[at + 1 :]
