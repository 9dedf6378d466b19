"""What the workbench's pages show of a library."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from likewise.kb.library import Library
from likewise.kb.names import folded
from likewise.kb.table import Attribute, Column, Table
from likewise.kb.terms import iso_date
from likewise.reasoner.explain.plots import Axis
from likewise.reasoner.model.attributes import AttributeModel

PAGE = 50
_MOST_FIELDS = 100
_MOST_CHOICES = 300
_MOST_CURVES = 12


def cases_page(library: Library, page: int, search: str, sort: str) -> tuple[list[int], int]:
    """Return the rows on one page, and how many there are in all."""
    rows = np.arange(library.described)
    if wanted := folded(search):
        found = np.array([wanted in folded(library.label(iri)) for iri in library.iris], bool)
        for column in library.table:
            found |= np.isin(column.values, [at for at, label in enumerate(column.labels) if wanted in folded(label)])
        rows = rows[found[rows]]
    if sort:
        values = library.column(sort.removeprefix("-")).values[rows]
        rows = rows[np.argsort(-values if sort.startswith("-") else values, kind="stable")]
    start = min(len(rows), (page - 1) * PAGE)
    return rows[start : start + PAGE].tolist(), len(rows)


def as_typed(attribute: Attribute, cell: float | str | None) -> str:
    """Spell a value as it would be typed into a form."""
    if not isinstance(cell, float):
        return cell or ""
    text = iso_date(cell) if attribute.kind == "date" else f"{cell:.12g}"
    return text.replace(".", ",") if attribute.decimal_comma else text


def form_fields(library: Library, quantity: Column) -> list[dict[str, Any]]:
    """Describe a field for each attribute that may be used: its unit, its choices in their order, and a usual value."""
    fields = []
    for column in library.table:
        attribute, known = column.attribute, column.values[column.known & quantity.known]
        if column is quantity or len(known) < 2 or not library.authored.may_use(attribute, quantity.attribute):
            continue
        counts = None if attribute.numeric else np.bincount(known.astype(int))
        if counts is not None and counts.max() == 1 and attribute.kind != "text":
            continue
        usual = float(np.quantile(known, 0.5, method="lower")) if counts is None else column.labels[counts.argmax()]
        ranked = library.authored.enriched(Table(len(column.values), (column,))).columns[0]
        choices = ranked.attribute.order or column.labels
        listed = choices if attribute.kind != "text" and len(choices) <= _MOST_CHOICES else ()
        fields.append(
            {
                "attribute": attribute,
                "choices": listed,
                "usual": as_typed(attribute, usual) if 2 * len(known) > quantity.known.sum() else "",
            }
        )
    return fields[:_MOST_FIELDS]


def curves(model: AttributeModel) -> Iterator[dict[str, Any]]:
    """Lay out the most relevant attributes' own adjustment curves, all on one vertical scale."""
    found = []
    for at in np.argsort(-np.diag(model.covariance), kind="stable")[:_MOST_CURVES].tolist():
        column = model.known.cases.columns[at]
        known = column.values[column.known]
        if column.attribute.numeric:
            points = np.unique(np.quantile(known, np.linspace(0.005, 0.995, 60), method="nearest"))
        else:
            counts = np.bincount(known.astype(int))
            points = np.argsort(-counts, kind="stable")[: min(8, np.count_nonzero(counts))].astype(float)
        varied = Table(len(points), (Column(column.attribute, points, column.labels),))
        found.append((varied.columns[0], known, model.adjuster.curves.effects(varied.like(model.known.cases))[:, at]))
    reach = max((float(np.abs(effects).max()) for _, _, effects in found), default=1) or 1
    for column, known, effects in found:
        shown = np.expm1(effects) if model.known.scale.log else effects
        curve: dict[str, Any] = {"attribute": column.attribute, "least": float(shown.min()), "most": float(shown.max())}
        if column.attribute.numeric:
            axis = Axis.over(known)
            curve |= {
                "line": list(
                    zip(axis(column.values).tolist(), (50 - 48 * effects / reach).round(2).tolist(), strict=True)
                ),
                "ticks": axis.ticks(column.attribute, 4),
            }
        else:
            curve["bars"] = [
                (column.cell(at), float(effects[at] / reach), float(shown[at])) for at in np.argsort(-effects).tolist()
            ]
        yield curve
