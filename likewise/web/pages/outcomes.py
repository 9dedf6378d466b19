"""Saved estimates: their list with its track record, and each one's own page, where its outcome is recorded."""

from statistics import median
from typing import Annotated, Any

from fastapi import Query, Response
from fastapi.responses import JSONResponse

from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.open_library import OpenLibrary
from likewise.outcomes import Report, recording
from likewise.reasoner.timing import time_of
from likewise.saved import SavedEstimate
from likewise.web import listing
from likewise.web.bench import delegated
from likewise.web.desk import Desk
from likewise.web.pages.address import Address
from likewise.web.pages.layout import attempted, frame_of, library_of, new_router, page
from likewise.web.pages.reopening import form_of
from likewise.web.pages.reports import report_file, report_in_a_page
from likewise.web.refusals import NotFoundError

router = new_router()


def _is_found(saved: SavedEstimate, search: str, library: Library) -> bool:
    cases = (library.label_of_case(each) for each in (saved.case, saved.outcome_case) if each)
    words = [saved.title or "", saved.name, saved.quantity, f"{saved.saved:%Y-%m-%d}", *cases, *saved.given.values()]
    return all(word in listing.plain(" ".join(words)) for word in listing.plain(search).split())


def _track_record(saved: list[SavedEstimate]) -> list[dict[str, Any]]:
    """Sum up the estimates of each quantity that have outcomes."""
    found = []
    for quantity in dict.fromkeys(each.quantity for each in saved if each.outcome is not None):
        own = [each for each in saved if each.quantity == quantity and each.outcome is not None]
        errors = [each.error for each in own if each.error is not None]
        figures = {"typical": median(map(abs, errors)), "leaning": median(errors)} if errors else {}
        found.append({"quantity": quantity, "count": len(own), "held": sum(bool(each.held) for each in own), **figures})
    return found


@router.get("/outcomes")
@delegated
def outcomes(desk: Desk, leaf: Annotated[int, Query(ge=1, alias="page")] = 1) -> Response:
    form, opened = Address(desk.visit.query), library_of(desk)
    saved = desk.kb.saved_each(opened.name)
    wanted = {"pending": [True], "settled": [False]}.get(form["show"], [True, False])
    found = [each for each in saved if (each.outcome is None) in wanted]
    found = [each for each in found if _is_found(each, form["search"], opened.library)]
    start = (leaf - 1) * listing.PAGE
    return page(
        "outcomes",
        frame_of(desk, opened),
        library=opened.library,
        has_any=bool(saved),
        listed=found[start : start + listing.PAGE],
        total=len(found),
        first=start + 1,
        record=_track_record(saved),
    )


def _saved(desk: Desk, name: str) -> tuple[SavedEstimate, OpenLibrary]:
    try:
        saved = desk.kb.saved(name, desk.visit.library)
    except LikewiseError as error:
        raise NotFoundError(str(error)) from None
    return saved, desk.kb.open_library(saved.library)


def _dating(saved: SavedEstimate, library: Library) -> str | None:
    """Return the attribute that dates cases, if an outcome is about to make a case that lacks it."""
    time = time_of(library, library.attribute_named(saved.quantity), None)
    is_undated = saved.case is None and saved.outcome is None and time and time.attribute.name not in saved.given
    return time.attribute.name if time and is_undated else None


@router.get("/saved")
@delegated
def saved_estimate(desk: Desk, estimate: str) -> Response:
    saved, opened = _saved(desk, estimate)
    made, why_not = attempted(lambda: desk.kb.reproduce(saved.name))
    return page(
        "saved",
        (frame := frame_of(desk, opened)),
        library=opened.library,
        saved=saved,
        dating=_dating(saved, opened.library),
        report=made and report_in_a_page(made.estimate, Address(), frame),
        is_the_same=made is None or made.is_same,
        why_not=why_not,
        again=Address([*frame.within.pairs, *form_of(saved, made and made.estimate).pairs]).at("/estimate"),
    )


@router.get("/saved.{kind}")
@delegated
def saved_report(desk: Desk, kind: str, estimate: str) -> Response:
    return report_file(desk.kb.reproduce(_saved(desk, estimate)[0].name).estimate, Address(), kind)


@router.post("/saved/outcome")
@delegated
def record(
    desk: Desk, estimate: str, value: str = "", id: str = "", date: str = "", correct: bool = False, sure: bool = False
) -> Response:
    """Record or correct an outcome. One that looks like a slip, or like another case's, needs the user to be `sure`."""
    with desk.changing():
        saved, opened = _saved(desk, estimate)
        report = Report(estimate, value, id.strip() or None, date.strip() or None, correct)
        slips = desk.kb.outcome_warnings(estimate, value, library=saved.library)
        if not sure and (doubts := [*recording(opened, report).questions, *slips]):
            return JSONResponse({"doubt": " ".join(doubts)})
        desk.kb.record_outcome(
            estimate, value, report.id, date=report.date, library=saved.library, correct=correct, sure=True
        )
    return JSONResponse({"next": frame_of(desk, opened).link("/outcomes")})


@router.post("/saved/withdraw")
@delegated
def withdraw(desk: Desk, estimate: str) -> Response:
    with desk.changing():
        saved, opened = _saved(desk, estimate)
        desk.kb.withdraw_outcome(estimate, library=saved.library)
    return JSONResponse({"next": frame_of(desk, opened).link("/saved", estimate=estimate)})


@router.post("/saved/delete")
@delegated
def delete(desk: Desk, estimate: str) -> Response:
    with desk.changing():
        saved, opened = _saved(desk, estimate)
        desk.kb.delete_estimate(estimate, saved.library)
    return JSONResponse({"next": frame_of(desk, opened).link("/outcomes")})
