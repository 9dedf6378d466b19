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
# Rows that agree in all but some columns are no coincidence if they are so many, and such a share of the smaller side,
# and so many times those that agree within either side.
_FEWEST_RUNNING, _RUNNING_SHARE, _BEYOND_CHANCE = 5, 0.1, 3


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


def without(row: Row, columns: Collection[int]) -> Row:
    return tuple(cell for at, cell in enumerate(row) if at not in columns)


def differing(row: Row, other: Row) -> list[int]:
    """Return the columns in which two rows both have a value, and not the same."""
    return [at for at, cells in enumerate(zip(row, other, strict=True)) if None not in cells and cells[0] != cells[1]]


def are_unlike(row: Row, other: Row) -> bool:
    """Whether two rows are plainly two cases: they differ in several values, and in half of those that both have."""
    shared = sum(None not in cells for cells in zip(row, other, strict=True))
    return len(differing(row, other)) >= max(2, shared / 2)


def running_columns(export: Collection[Row], held: Collection[Row]) -> tuple[int, ...]:
    """Return the columns, such as days on the market, without which many rows are those of cases after all."""
    if min(len(export), len(held)) < _FEWEST_RUNNING or (width := len(next(iter(held)))) <= _FEWEST_IDENTIFYING:
        return ()
    sides = [np.array([[*map(hash, enumerate(row))] for row in dict.fromkeys(rows)]) for rows in (export, held)]
    # A row's hash is the sum of its cells', so leaving columns out is a subtraction.
    sides = [cells * (cells >> 32 | 1) for cells in sides]
    totals, fewest = [cells.sum(axis=1) for cells in sides], _RUNNING_SHARE * min(map(len, sides))

    def paired(columns: tuple[int, ...]) -> int:
        theirs, ours = (np.unique(t - cells[:, columns].sum(axis=1)) for t, cells in zip(totals, sides, strict=True))
        shared, alike = len(np.intersect1d(theirs, ours, True)), sum(map(len, sides)) - len(theirs) - len(ours)
        return shared if shared >= max(_FEWEST_RUNNING, fewest, _BEYOND_CHANCE * alike) else 0

    candidates: list[tuple[int, ...]] = [(at,) for at in range(width)]
    # Several such columns show among the rows that share a value of the most telling one.
    _, theirs, ours = max(
        (np.intersect1d(sides[0][:, at], sides[1][:, at], return_indices=True) for at in range(width)),
        key=lambda found: len(found[0]),
    )
    changed = np.flatnonzero(2 * (sides[0][theirs] != sides[1][ours]).sum(axis=0) > len(theirs))
    candidates += [tuple(changed.tolist())] if 1 < len(changed) <= width / 4 else []
    best = max(candidates, key=paired)
    return best if paired(best) else ()
