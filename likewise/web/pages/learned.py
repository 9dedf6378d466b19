"""The Learned page: one quantity's levels, directions, laws and curves, and the forms that overrule them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from fastapi import Response
from fastapi.responses import JSONResponse

from likewise.kb.errors import LikewiseError
from likewise.kb.overrides import Override
from likewise.kb.table import Column
from likewise.open_library import OpenLibrary
from likewise.overruling import Overruling
from likewise.reasoner.carve.carver import Carver
from likewise.reasoner.carve.contexts import FEWEST_IN_CONTEXT, Context
from likewise.reasoner.carve.overruled import worded_override
from likewise.reasoner.proof.findings import Distribution
from likewise.reasoner.similarity.partition import Partition
from likewise.web.bench import delegated
from likewise.web.desk import Desk
from likewise.web.pages.address import Address
from likewise.web.pages.curves import curves_of
from likewise.web.pages.layout import attempted, frame_of, library_of, new_router, page, quantities_in, quantity_of
from likewise.web.sorts import classes_with, sort_named

router = new_router()

_MOST_CONTEXTS = 300


class Levels(NamedTuple):
    """How a quantity is cut within one context, with the least and greatest of its values there."""

    context: Context
    partition: Partition
    count_known: int
    ends: tuple[float, float]


def _contexts(carver: Carver, quantity: Column, within: Context) -> list[Context]:
    """Return a context, and the narrower ones within it in which enough cases have the quantity; the largest first."""
    contexts, inside = carver.contexts, np.zeros(len(quantity.known), bool)
    inside[within.rows] = True
    classes = (contexts.classes[each.iri] for each in classes_with(carver.library, quantity.known) if each.iri)
    usable = {column.attribute.iri for column in carver.table if not column.attribute.flag}
    values = (each for c in contexts.categories if c.attribute.iri in usable for each in contexts.of_category(c))
    known = ((each, each.rows[quantity.known[each.rows]]) for each in (*classes, *values) if each.iri != within.iri)
    narrower = [(each, rows) for each, rows in known if len(rows) >= FEWEST_IN_CONTEXT and inside[rows].all()]
    return [within, *(each for each, rows in sorted(narrower, key=lambda pair: (pair[0].learned, -len(pair[1]))))]


def _levels(carver: Carver, quantity: Column, contexts: list[Context]) -> Iterator[Levels]:
    for context in contexts:
        if (partition := carver.partition(quantity.attribute, context)) and partition.cuts:
            values = quantity.values[context.rows][quantity.known[context.rows]]
            yield Levels(context, partition, len(values), (float(values.min()), float(values.max())))


def _subject(desk: Desk) -> tuple[OpenLibrary, Overruling]:
    form, opened = Address(desk.visit.query), library_of(desk)
    quantity = quantity_of(opened.library, form["quantity"])
    known = {each.name for each in classes_with(opened.library, quantity.known)}
    # A class that was chosen for another quantity may not have this one.
    of_class = sort_named(opened.library, form["class"]).iri if form["class"] in known else None
    name = quantity.attribute.name
    return opened, Overruling(opened, desk.kb.rules_for(opened, name), name, of_class)


@router.get("/learned")
@delegated
def learned(desk: Desk) -> Response:
    opened, subject = _subject(desk)
    carver, quantity, within = subject.carver, subject.quantity, subject.context
    attribute, contexts = quantity.attribute, _contexts(carver, quantity, within)
    partition = carver.partition(attribute, within) or Partition(())
    model, why_no_model = attempted(lambda: subject.model)
    overrides = opened.library.authored.overrides_of(attribute, "dependence", "cut", "point", "relevance")
    found: dict[str, Any] = {
        "known": Distribution(quantity.values[within.rows][quantity.known[within.rows]], partition),
        "levels": list(_levels(carver, quantity, contexts[:_MOST_CONTEXTS])),
        "contexts_left_out": max(0, len(contexts) - _MOST_CONTEXTS),
        "qprops": subject.qprops,
        "laws": carver.lawbook.learned_of(carver.lawbook.column(attribute.name) or quantity).values(),
        "stated_laws": attempted(lambda: list(carver.lawbook.stated(attribute.name)))[0] or (),
        "model": model,
        "context_of_model": subject.context_of_model,
        "why_no_model": why_no_model,
        "curves": list(curves_of(model)) if model else (),
        "overrides": [(each, worded_override(each, carver.contexts)) for each in overrides],
    }
    classes = classes_with(opened.library, quantity.known)
    return page(
        "learned",
        frame_of(desk, opened),
        attribute=attribute,
        within=within,
        of_class=next((each.name for each in classes if each.iri == within.iri), ""),
        classes=classes if classes[1:] else (),
        quantities=quantities_in(opened.library),
        **found,
    )


@router.post("/learned/{deed}")
@delegated
def overrule(desk: Desk, deed: str) -> Response:
    form = Address(desk.visit.query)
    with desk.changing():
        opened, subject = _subject(desk)
        if deed == "withdraw":
            desk.kb.withdraw(form["override"], library=opened.name)
        else:
            desk.kb.change(*subject.as_a_change(_overrides(subject, deed, form)))
    fields = {"quantity": subject.quantity.attribute.name, "class": form["class"]}
    return JSONResponse({"next": frame_of(desk, opened).link("/learned", **fields)})


def _overrides(subject: Overruling, deed: str, form: Address) -> list[Override]:
    match deed:
        case "cuts":
            return subject.cuts(form["medium"], form["high"])
        case "deny":
            return [subject.denial(form["influence"], form["context"])]
        case "direction":
            return [subject.direction(form["influence"], form["context"], form["way"] == "rises")]
        case "point":
            return [subject.point(form["influence"], form["at"], form["effect"])]
    raise LikewiseError("That is nothing that can be overruled.")
