"""What `describe` says of one library, or of several."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from likewise.kb.library import Library
from likewise.kb.table import Column, Table


def description(library: Library) -> dict[str, Any]:
    parts = len(library.structure.holders)
    return {
        "cases": library.described - parts,
        "parts": parts,
        "attributes": {column.attribute.name: _described(column, library) for column in library.table},
        "notes": list(library.notes),
    }


def joint_description(libraries: Mapping[str, Library]) -> dict[str, Any]:
    """Sum up several libraries under the same keys, and describe each under `libraries`."""
    each = {name: description(library) for name, library in libraries.items()}
    uses = Counter(attribute for own in each.values() for attribute in own["attributes"])
    return {
        "cases": sum(own["cases"] for own in each.values()),
        "parts": sum(own["parts"] for own in each.values()),
        "attributes": {
            attribute if uses[attribute] == 1 else f"{attribute} ({name})": read
            for name, own in each.items()
            for attribute, read in own["attributes"].items()
        },
        "notes": [f"{name}: {note}" for name, own in each.items() for note in own["notes"]],
        "libraries": each,
    }


def _described(column: Column, library: Library) -> dict[str, Any]:
    attribute, known = column.attribute, column.values[column.known]
    summary: dict[str, Any] = {"kind": attribute.kind, "known": len(known), "unit": attribute.unit}
    if not attribute.numeric:
        counts = np.bincount(known.astype(int))
        commonest = [column.labels[at] for at in np.argsort(-counts, kind="stable")[:5]]
        summary |= {"distinct": len(column.labels), "commonest": commonest}
    elif len(known):
        summary |= {"min": float(known.min()), "median": float(np.median(known)), "max": float(known.max())}
    if column.bounds is not None:
        summary["bounds"] = int(column.censored.sum())
    if column.levels is not None:
        summary["levels"] = int(column.levelled.sum())
    if order := library.authored.enriched(Table(len(column.values), (column,))).columns[0].attribute.order:
        summary["order"] = list(order)
    return summary | {"notes": list(attribute.notes)}
