"""The list of cases, and each case's own page."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np
from fastapi import Query, Response
from fastapi.responses import JSONResponse

from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.names import digest
from likewise.kb.structure import spelt
from likewise.kb.table import Column
from likewise.named_links import name_of_relation
from likewise.offers import links_of
from likewise.ontologies.vocabulary import TYPE
from likewise.open_library import OpenLibrary
from likewise.reasoner.similarity.place import coordinates_in
from likewise.web import listing
from likewise.web.bench import delegated
from likewise.web.desk import Desk
from likewise.web.pages.address import Address
from likewise.web.pages.fields import link_label
from likewise.web.pages.layout import attempted, frame_of, library_of, new_router, page, quantities_in, quantity_of
from likewise.web.refusals import NotFoundError
from likewise.web.sorts import blank_rows, is_a_label, is_a_link, sort_named, sorts_in, sorts_of

router = new_router()

_MOST_COLUMNS, _MOST_IN_A_GRAPH = 30, 10


def _columns_for(library: Library, rows: list[int]) -> list[Column]:
    """Return the columns in which some rows have values, with the main quantity first. In a graph, only the fullest."""
    rows = [row for row in rows if not blank_rows(library)[row]] or rows
    plain = (each for each in library.table if not each.attribute.flag and each.attribute.iri != TYPE)
    filled = {each: int(each.stated[rows].sum()) for each in plain if not is_a_label(library, each, rows)}
    columns, main = [each for each in filled if filled[each]], attempted(lambda: quantity_of(library, ""))[0]
    if is_a_graph := bool(library.graph.relations and not library.structure.holders):
        columns.sort(key=lambda each: (not each.attribute.numeric, -filled[each], -int(each.known.sum())))
    return sorted(columns, key=lambda each: each is not main)[: _MOST_IN_A_GRAPH if is_a_graph else _MOST_COLUMNS]


@router.get("/cases")
@delegated
def cases(desk: Desk, leaf: Annotated[int, Query(ge=1, alias="page")] = 1) -> Response:
    form, opened = Address(desk.visit.query), library_of(desk)
    library = opened.library
    wholes = np.flatnonzero(~library.is_part[: library.described])
    rows = sort_named(library, form["class"]).rows if "class" in form else wholes
    rows = listing.ordered(library, listing.found(opened, rows, form["search"]), form["sort"])
    shown = listing.page_of(rows, leaf)
    columns = _columns_for(library, shown)
    if "sort" in form and (sorting := library.column(form["sort"].removeprefix("-"))) not in columns:
        columns.insert(0, sorting)
    return page(
        "cases",
        frame_of(desk, opened),
        library=library,
        sorts=sorts_in(library),
        columns=columns,
        left_out=sum(bool(not each.attribute.flag and each.stated[shown].any()) for each in library.table)
        - len(columns),
        rows=shown,
        total=len(rows),
        first=(leaf - 1) * listing.PAGE + 1,
    )


class Value(NamedTuple):
    """One value of a case: with its level among the cases of its class."""

    column: Column
    level: str


def _values(opened: OpenLibrary, row: int) -> Iterator[Value]:
    library, carver = opened.library, opened.case_base.carver
    classes = (carver.contexts.named(each.iri) for each in sorts_of(library, row) if each.iri)
    context = next(filter(None, classes), carver.contexts.everything)
    place = coordinates_in(library.authored.with_roles(library.table)) or ()
    for at, column in enumerate(library.table):
        attribute, cell = column.attribute, column.cell(row)
        if column.stated[row] and not (is_a_link(library, attribute) or (attribute.flag and cell == "no")):
            has_levels = attribute.kind == "quantity" and cell is not None and at not in place
            partition = carver.partition(attribute, context) if has_levels else None
            if partition and partition.cuts:
                level = partition.names[partition.positions(column.values[[row]])[0]]
                yield Value(column, f"{level} among {context.noun}")
            else:
                yield Value(column, "")


def _links(library: Library, row: int) -> dict[str, list[int]]:
    """Return the nodes that a case is linked with, by what the link is called. Its parts are shown apart."""
    links = defaultdict[str, list[int]](list)
    for relation, end in links_of(library, row):
        if (
            library.structure.holders.get(end, (None,))[0] != row
            and library.structure.holders.get(row, (None,))[0] != end
        ):
            links[relation].append(end)
    return {link_label(name_of_relation(relation, library)): ends for relation, ends in links.items()}


def _row(opened: OpenLibrary, case: str) -> int:
    try:
        return opened.library.row(case)
    except LikewiseError as error:
        raise NotFoundError(str(error)) from None


def _mark(library: Library, row: int) -> str:
    """Return a short name for a case's values, by which a page says which it showed."""
    return digest(sorted((name, str(cell)) for name, cell in library.cells(row).items() if cell is not None))


def _as_seen(desk: Desk, case: str, seen: str) -> OpenLibrary:
    """Return a case's library, unless someone has changed the case since its page was made."""
    opened = library_of(desk)
    if seen and seen != _mark(opened.library, _row(opened, case)):
        raise LikewiseError("This case has been changed since this page was shown. Reload it, and look again.")
    return opened


@router.get("/case")
@delegated
def one_case(desk: Desk, case: str) -> Response:
    opened = library_of(desk)
    library, row, structure = opened.library, _row(opened, case), opened.library.structure
    parts = sorted(part for part, (holder, _) in structure.holders.items() if holder == row)
    sorts = sorts_of(library, row)
    usual = (each for each in quantities_in(library) if not sorts or each.known[sorts[0].rows].any())
    lacking = [each for each in usual if row in opened.case_base.scopes.lacking(each)]
    values = list(_values(opened, row))
    quantities = [each.column for each in values if each.column.attribute.numeric] + lacking
    sought = quantity_of(library, "") if quantities else None
    name = library.names[row]
    return page(
        "case",
        frame_of(desk, opened),
        library=library,
        row=row,
        sorts=sorts,
        values=values,
        lacking=lacking,
        quantity=sought if sought in quantities else next(iter(quantities), None),
        links=_links(library, row),
        seen=_mark(library, row),
        holder=structure.holders.get(row, (None,))[0],
        parts=parts,
        part_columns=_columns_for(library, parts),
        facts=[spelt(each) for each in structure.facts.get(row, ()) if each[0] not in structure.roles],
        saved=[each for each in desk.kb.saved_each(opened.name) if name in (each.case, each.outcome_case)],
    )


@router.post("/case/correct")
@delegated
def correct(desk: Desk, case: str, attribute: str, value: str = "", seen: str = "") -> Response:
    with desk.changing():
        desk.kb.correct(case, {attribute: value.strip() or None}, library=(opened := _as_seen(desk, case, seen)).name)
    return JSONResponse({"next": frame_of(desk, opened).link("/case", case=case)})


@router.post("/case/remove")
@delegated
def remove(desk: Desk, case: str, seen: str = "") -> Response:
    with desk.changing():
        desk.kb.remove(case, library=(opened := _as_seen(desk, case, seen)).name)
    return JSONResponse({"next": frame_of(desk, opened).link("/library")})
