"""The classes that new cases name as their `type`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from likewise.kb.classes import flag_of
from likewise.kb.errors import AmbiguousNameError, LikewiseError
from likewise.kb.library import Library
from likewise.kb.names import folded
from likewise.kb.read.sheets import Sheet
from likewise.kb.table import Column
from likewise.ontologies.vocabulary import TYPE

# The name under which a class can always be given. So can `type`, unless that is an attribute of its own.
CLASS = "rdf:type"


def names_type(name: object, library: Library) -> bool:
    """Whether a user's name for an attribute means a case's classes. A table's own column `type` comes first."""
    if folded(str(name)) not in ("type", folded(CLASS), folded(TYPE)) or not library.all_classes:
        return False
    return all(column.attribute.iri == TYPE for column in library.columns_named(name))


def classes_named(value: Any, library: Library) -> list[str]:
    """Return the classes that a value names: one, a list, or several with commas or semicolons between them.

    Where `type` is a column, a name that no class has stays in it, as any other new value does.
    """
    known = sorted(library.all_classes)

    def found(names: Sequence[Any]) -> list[str]:
        return [known[library.find("class", str(name).strip(), known)] for name in names if str(name).strip()]

    if isinstance(value, list | tuple | set):
        return sorted(found(list(value)))
    for names in ([value], re.split("[;,]", str(value))) if not pd.isna(value) else ([],):
        try:
            return found(names)
        except AmbiguousNameError:
            raise
        except LikewiseError as error:
            unknown = error
    if not _has_column(library):
        raise unknown
    return []


def _has_column(library: Library) -> bool:
    return any(column.attribute.iri == TYPE for column in library.table)


def as_classes(sheet: Sheet, library: Library) -> Sheet:
    """Rename a column `type` that names classes, where the library's own attribute `type` has none of its values."""
    frame = sheet.frame
    for name in (name for name in frame.columns if folded(name) == "type" and CLASS not in frame.columns):
        own = (column for column in library.columns_named(name) if column.attribute.iri != TYPE)
        held, values = {folded(label) for column in own for label in column.labels}, frame[name].dropna().tolist()
        if library.all_classes and held and values and held.isdisjoint(folded(str(each)) for each in values):
            with suppress(LikewiseError):
                if all(classes_named(value, library) for value in values):
                    return replace(sheet, frame=frame.rename(columns={name: CLASS}))
    return sheet


def with_classes(frame: pd.DataFrame, library: Library) -> tuple[pd.DataFrame, list[list[str]]]:
    """Return each row's classes; and the frame with only those that the library's own `type` can hold."""
    classes = [list[str]() for _ in range(len(frame))]
    graph = library.graph
    for name in (name for name in frame.columns if names_type(name, library)):
        classes = [classes_named(value, library) for value in frame[name]]
        if TYPE not in graph.relations:
            frame = frame.drop(columns=name)
            continue
        direct = {graph.nodes[at] for at in graph.ends[graph.steps == 2 * graph.relations.index(TYPE)]}
        # A column can also hold a class that has no members yet.
        held = direct | (library.all_classes - library.classes.keys() if _has_column(library) else set())
        cells = [
            value if held.issuperset(own) else [kind for kind in own if kind in direct] or None
            for value, own in zip(frame[name], classes, strict=True)
        ]
        frame = frame.assign(**{name: pd.Series(cells, index=frame.index, dtype=object)})
    return frame, classes


def stand_ins(classes: Sequence[str], library: Library) -> Iterator[tuple[Column, str]]:
    """Yield a value, with a note, for each class that has no attribute since another has the very same members."""
    columns = {column.attribute.iri: column for column in library.table}
    typed = dict(zip(columns[TYPE].iris, columns[TYPE].labels, strict=False)) if TYPE in columns else {}

    def value_for(kind: str) -> Column | None:
        if flag := columns.get(flag_of(kind, library.labels)):
            return Column.of_names(flag.attribute, ["yes"])
        return Column.of_names(columns[TYPE].attribute, [typed[kind]]) if kind in typed else None

    for kind in (each for each in classes if each in library.classes and not value_for(each)):
        alike = (other for other, rows in library.classes.items() if rows == library.classes[kind])
        for other in (other for other in alike if len(library.classes[kind]) < library.described):
            if other not in classes and (value := value_for(other)):
                own, its = library.label(kind), library.label(other)
                yield value, f"The known cases of {own} are just those of {its}, so it is compared as one of those."
                break
