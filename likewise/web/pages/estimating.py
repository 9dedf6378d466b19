"""The Estimate page, and what it leads to: downloads, a saved estimate, a whole table of values."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.names import folded
from likewise.kb.table import Column
from likewise.named_classes import CLASS
from likewise.open_library import OpenLibrary
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.proof.findings import Distribution
from likewise.reasoner.proof.wording import name_of
from likewise.reasoner.similarity.partition import Partition
from likewise.reasoner.similarity.place import coordinates_in
from likewise.reasoner.strategies import STRATEGIES, strategy_class
from likewise.reasoner.strategies.settings import settings_of
from likewise.reasoner.timing import times_in
from likewise.web.bench import Served, delegated
from likewise.web.desk import Desk
from likewise.web.pages import question
from likewise.web.pages.address import Address
from likewise.web.pages.fields import Field, copied_from, fields_for, link_label
from likewise.web.pages.layout import (
    attempted,
    download,
    frame_of,
    library_of,
    new_router,
    page,
    quantities_in,
    quantity_of,
)
from likewise.web.pages.reports import as_seen, report_file, report_in_a_page
from likewise.web.sorts import blank_rows, classes_with
from likewise.web.uploads import file_name

router = new_router()

_LACKING_SHOWN = 12


@dataclass(frozen=True)
class _Asked:
    """The Estimate form as it stands, with the library and the quantity that it is about."""

    desk: Desk
    form: Address
    opened: OpenLibrary
    quantity: Column

    @classmethod
    def at(cls, desk: Desk) -> "_Asked":
        form, opened = Address(desk.visit.query), library_of(desk)
        return cls(desk, form, opened, quantity_of(opened.library, form["quantity"]))

    def estimate(self) -> Estimate:
        return question.estimate_of(self.desk.kb, self.opened.name, self.quantity.attribute.name, self.form)

    def reported(self) -> Estimate:
        return question.with_what_if(self.estimate(), self.form)


class Decision(NamedTuple):
    """One pin, drop or override, as the form lists it. `case` is set for the first two, which have no figure."""

    field: str
    label: str
    case: str | None = None


def _decisions(form: Address, library: Library) -> Iterator[Decision]:
    def called(case: str) -> str:
        return name_of(library.label_of_case(case))

    for kind, verb in (("pin", "Pinned"), ("drop", "Dropped")):
        yield from (Decision(kind, f"{verb} {called(case)}", case) for case in form.all(kind))
    yield from (Decision(f"weight.{case}", f"Weight of {called(case)}") for case in form.under("weight"))
    for name in form.under("adjust"):
        case, _, line = name.rpartition(":")
        yield Decision(f"adjust.{name}", f"Adjustment of {called(case)} for {line.replace('_', ' ')}")
    yield from (Decision(f"rate.{name}", f"Rate for {name.replace('_', ' ')}") for name in form.under("rate"))


def _fields(asked: _Asked) -> tuple[list[Field], Address]:
    """Return the fields, and the form with its values under their names. Whatever it gives has a field."""
    form = asked.form
    fields = fields_for(asked.opened, asked.quantity, form[f"given.{CLASS}"])
    names = {folded(each.name): each.name for each in fields}

    def field_of(name: str) -> str:
        """An address may call an attribute by any name that a question may, such as one without its unit."""
        if own := names.get(folded(name)):
            return own
        meant = asked.opened.library.columns_named(name)
        return names.get(folded(meant[0].attribute.name), name) if len(meant) == 1 else name

    given = {field_of(name): value for name, value in form.under("given").items()}
    further = [Field(name, link_label(name)) for name in given if folded(name) not in names]
    named = {"quantity": asked.quantity.attribute.name} | {f"given.{name}": each for name, each in given.items()}
    return [*fields, *further], form.without("given").changed(named)


def _known_so_far(asked: _Asked) -> dict[str, Any]:
    """Return what the page shows before anything is said of a case."""
    library, quantity = asked.opened.library, asked.quantity
    lacking = asked.opened.case_base.scopes.lacking(quantity)
    lacking = lacking[(~blank_rows(library) | library.is_part)[lacking]]
    values = quantity.values[quantity.known]
    return {
        "known": Distribution(values, Partition(())),
        "middle": np.quantile(values, [0.05, 0.5, 0.95], method="nearest").tolist() if len(values) else None,
        "classes": classes_with(library, quantity.known),
        "lacking": lacking[:_LACKING_SHOWN].tolist(),
        "lacking_in_all": len(lacking),
    }


@router.get("/estimate")
@delegated
def estimate(desk: Desk) -> Response:
    asked = _Asked.at(desk)
    library, attribute = asked.opened.library, asked.quantity.attribute
    fields, form = _fields(asked)
    found, error = (None, None) if question.is_blank(form) else attempted(asked.reported)
    strategy = form["strategy"] if form["strategy"] in STRATEGIES else "default"
    return page(
        "estimate",
        (frame := frame_of(desk, asked.opened)),
        asked=form,
        error=error,
        library=library,
        attribute=attribute,
        quantities=quantities_in(library),
        fields=fields,
        times=times_in(library, attribute, years=True),
        has_places=coordinates_in(library.authored.with_roles(library.table)) is not None,
        decisions=list(_decisions(form, library)),
        strategies={name: strategy_class(name).__doc__ for name in STRATEGIES},
        settings=settings_of(strategy_class(strategy)),
        strategy=strategy,
        estimate=found,
        told_by=[each.label for each in fields if each.tells_the_answer and found and each.name in found.target],
        report=found and report_in_a_page(found, form, frame, library),
        start=_known_so_far(asked) if question.is_blank(form) else None,
    )


@router.get("/estimate/ready")
@delegated
def get_ready(desk: Desk) -> Response:
    """While the user reads an empty form, do the part of learning that does not depend on what they will type."""
    asked = _Asked.at(desk)
    attempted(lambda: desk.kb.estimate(asked.quantity.attribute.name, {}, library=asked.opened.name))
    return Response(status_code=204)


@router.get("/estimate/like")
@delegated
def start_from(desk: Desk, like: str) -> Response:
    """Go to the form with a known case's values in place of its own."""
    asked = _Asked.at(desk)
    values = copied_from(asked.opened, asked.quantity, asked.opened.row(like, asked.quantity.attribute.name))
    form = asked.form.without("like", "case", "given", "pin", "drop", "weight", "adjust", "only_pinned")
    return RedirectResponse(form.changed({f"given.{name}": each for name, each in values.items()}).at("/estimate"), 303)


@router.get("/report.{kind}")
@delegated
def report(desk: Desk, kind: str) -> Response:
    asked = _Asked.at(desk)
    return report_file(asked.reported(), asked.form, kind)


@router.post("/estimate/save")
@delegated
def save(desk: Desk) -> Response:
    desk.require_changeable()
    asked = _Asked.at(desk)
    name = desk.kb.save(as_seen(asked.estimate(), asked.form), library=asked.opened.name)
    return JSONResponse({"next": frame_of(desk, asked.opened).link("/saved", estimate=name)})


@router.post("/api/uploads/roll", include_in_schema=False)
async def roll(bench: Served, request: Request, name: str) -> Response:
    """Value each row of the table that is sent, with the form's date, filters, rates and strategy."""
    return await bench.run(request, _roll, bench.visit(request), name=file_name(name), content=await request.body())


def _roll(desk: Desk, name: str, content: bytes) -> Response:
    asked = _Asked.at(desk)
    quantity, keywords = asked.quantity.attribute.name, question.keywords_of(asked.form)
    with TemporaryDirectory() as folder:
        (file := Path(folder, name)).write_bytes(content)
        try:
            found = desk.kb.roll(quantity, file, library=asked.opened.name, **keywords)
        except LikewiseError as error:
            raise LikewiseError(str(error).replace(f"{folder}/", "")) from None
    return download(f"{file.stem} valued", "xlsx", {"xlsx": found.write})
