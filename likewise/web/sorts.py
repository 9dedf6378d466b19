"""How pages divide a library: its cases by class or role, and its columns into values, links and labels."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from likewise.kb.blanks import is_blank
from likewise.kb.errors import unknown_name
from likewise.kb.library import Library
from likewise.kb.names import public_name
from likewise.kb.table import Attribute, Column, Ints, Mask
from likewise.ontologies.vocabulary import TYPE
from likewise.web.caching import while_it_lasts

_ROWS_TRIED = 20


class Sort(NamedTuple):
    """A class, or else the parts that have one role. An address calls it by its `name`."""

    name: str
    label: str
    rows: Ints
    iri: str | None = None


@while_it_lasts
def sorts_in(library: Library) -> list[Sort]:
    """Return the classes that cases are said to be of, without those that only follow, and the roles; largest first."""
    members, roles = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    for thing, kind in library.graph.links(TYPE):
        if (row := library.rows.get(public_name(thing), library.described)) < library.described:
            members[kind].append(row)
    for row, (_, role) in library.structure.holders.items():
        roles[role].append(row)
    classes = {iri: rows for iri, rows in (members or library.sorts).items() if iri in library.classes}
    labels = [library.label(iri) for iri in classes]
    found = [
        Sort(label if labels.count(label) == 1 else public_name(iri), label, np.array(sorted(rows)), iri)
        for label, (iri, rows) in zip(labels, classes.items(), strict=True)
    ]
    found += (Sort(f"parts/{role}", f"{role} (parts)", np.array(sorted(rows))) for role, rows in roles.items())
    return sorted(found, key=lambda each: (blank_rows(library)[each.rows].all(), -len(each.rows), each.label))


def sort_named(library: Library, name: str) -> Sort:
    sorts = {each.name: each for each in sorts_in(library)}
    if name not in sorts:
        raise unknown_name("class", name, sorts)
    return sorts[name]


def classes_with(library: Library, known: Mask) -> list[Sort]:
    """Return the classes in which some cases are marked, each with only those rows; the largest first."""
    found = (each._replace(rows=each.rows[known[each.rows]]) for each in sorts_in(library) if each.iri)
    return sorted((each for each in found if len(each.rows)), key=lambda each: -len(each.rows))


def sorts_of(library: Library, row: int) -> list[Sort]:
    """Return the sorts that a row is of, the narrowest first."""
    return sorted((each for each in sorts_in(library) if row in each.rows), key=lambda each: len(each.rows))


@while_it_lasts
def blank_rows(library: Library) -> Mask:
    """Mark the rows that have no id of their own, such as a graph's measurements."""
    return np.array(list(map(is_blank, library.iris)), bool)


def is_a_link(library: Library, attribute: Attribute) -> bool:
    """Whether a column only stands for classes or links, which pages take from the graph."""
    relations = library.graph.relations
    return (
        attribute.predicate == TYPE
        or attribute.predicate in relations
        or (attribute.kind == "link" and bool(relations))
    )


def is_a_label(library: Library, column: Column, rows: Sequence[int] | Ints) -> bool:
    """Whether a column only repeats what some cases are called."""
    own = [row for row in rows[:_ROWS_TRIED] if column.known[row]]
    return bool(own) and all(column.cell(row) == library.labels.get(library.iris[row]) for row in own)
