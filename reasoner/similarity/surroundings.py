"""Attributes that an entity gets from the case around it, so that curves can adjust for them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from likewise.kb.library import Library
from likewise.kb.names import data_iri, with_suffix
from likewise.kb.structure import Expression
from likewise.kb.table import Attribute, Column, Floats, Ints

# A library has hundreds of roles, of which the curves can use few.
_MOST_ROLES = 8
_ORDINALS = ("1st", "2nd", "3rd")


def _derived(name: str, kind: str = "quantity") -> Attribute:
    return Attribute(name, "quantity" if kind == "quantity" else "category", data_iri(f"derived/{name}"))


def is_role_count(attribute: Attribute) -> bool:
    """Whether an attribute is one of `role_columns`."""
    return attribute.numeric and attribute.iri.startswith(data_iri("derived/"))


def role_columns(library: Library) -> list[Column]:
    """Count the relations that each entity takes part in; for a whole case, those that it holds."""
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    structure = library.structure
    links = structure.roles

    def walk(fact: Expression, whole: int, under: str) -> None:
        name = f"{fact[0]}{under}"
        counts[f"number of {name}" if fact[0] in links else f"facts of {name}"][whole] += 1
        for at, argument in enumerate(fact[1:]):
            if isinstance(argument, tuple):
                walk(argument, whole, f" under {fact[0]}")
            elif (row := library.rows.get(argument)) is not None and row != whole and fact[0] not in links:
                placed = len(fact) > 2 and fact[0] not in structure.vocabulary.commutative
                counts[f"times {_ORDINALS[at] if at < 3 else 'later'} in {name}" if placed else f"times in {name}"][
                    row
                ] += 1

    for whole, facts in structure.facts.items():
        for fact in facts:
            walk(fact, whole, "")
    columns = []
    for name in sorted(counts, key=lambda name: (-len(counts[name]), name))[:400]:
        values = np.zeros(library.table.size)
        values[list(counts[name])] = list(counts[name].values())
        columns.append(Column(_derived(name), values))
    return columns


def surroundings(library: Library, rows: Ints) -> Iterator[Column]:
    """Yield, for `rows`, what holds each of them, and the totals of what each holds."""
    holders, table = library.structure.holders, library.table
    if not holders:
        return
    above = np.array([holders.get(row, (-1, ""))[0] for row in range(table.size)])
    roles = Column.of_names(
        _derived("role", "category"), [holders.get(row, (-1, None))[1] for row in range(table.size)]
    )
    if (above[rows] >= 0).any():
        yield roles.take(rows)
        for column in table:
            yield replace(
                column.take(above[rows]), attribute=_renamed(column.attribute, f"{column.attribute.name} of the whole")
            )
    for code, role in enumerate(roles.labels):
        parts = np.flatnonzero(roles.values == code)
        for column in table:
            if column.attribute.kind == "quantity" and column.known[parts].any():
                # One unknown part makes the total unknown.
                totals = np.bincount(above[parts], column.values[parts], table.size).astype(float)
                yield Column(_renamed(column.attribute, f"total {column.attribute.name} of {role}"), totals[rows])


def _renamed(attribute: Attribute, name: str) -> Attribute:
    return replace(
        attribute, name=name, iri=with_suffix(attribute.iri, name), notes=(), about=None, within=attribute.iri
    )


def telling_roles(roles: list[Column], rows: Ints, values: Floats) -> tuple[Column, ...]:
    """Keep the few roles that are most correlated with the quantity."""
    known = ~np.isnan(values)
    ranks = np.unique(values[known], return_inverse=True)[1].astype(float)
    if not len(ranks) or not np.ptp(ranks):
        return ()
    varied = [role for role in roles if np.ptp(role.values[rows[known]])]
    varied.sort(key=lambda role: -round(abs(float(np.corrcoef(role.values[rows[known]], ranks)[0, 1])), 9))
    return tuple(role.take(rows) for role in varied[:_MOST_ROLES])
