"""How good figures are: a test on held-out cases, the ratio study of a column, and past overruns."""

from typing import Any

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from markupsafe import Markup

from likewise.kb.errors import LikewiseError
from likewise.kb.read.typed import typed_number
from likewise.open_library import OpenLibrary
from likewise.ratios import study_of_columns
from likewise.reasoner.assess.overruns.forecast import Forecast
from likewise.reasoner.assess.overruns.page import body
from likewise.reasoner.assess.ratios.standard import COD_RANGES, Criteria
from likewise.reasoner.assess.ratios.study import RatioStudy
from likewise.reasoner.strategies import STRATEGIES, strategy_class
from likewise.web.bench import Served, delegated
from likewise.web.desk import Desk
from likewise.web.evaluations import Trial
from likewise.web.pages.address import Address
from likewise.web.pages.layout import (
    attachment,
    attempted,
    download,
    frame_of,
    library_of,
    new_router,
    page,
    quantities_in,
    quantity_of,
)
from likewise.web.pages.question import filters_of
from likewise.web.refusals import NotFoundError

router = new_router()


def _choices(opened: OpenLibrary) -> dict[str, Any]:
    library = opened.library
    columns = [each for each in library.table if not each.attribute.flag and each.attribute.kind != "text"]
    return {"library": library, "quantities": quantities_in(library), "columns": columns, "property_types": COD_RANGES}


def _criteria(form: Address) -> dict[str, Any]:
    return {"property_type": form["property_type"] or "residential", "trim": typed_number("trim", form["trim"] or None)}


@router.get("/evaluate")
async def evaluate(bench: Served, request: Request) -> Response:
    """Show the form. With `run`, also the trial that it asks for: a reload finds the same one, running or done."""
    form, visit = Address(request.url.query), bench.visit(request)
    shown: dict[str, Any] = {"trial": None, "body": None, "error": None}
    try:
        if "run" in form and "quantity" in form:
            keywords = form.chosen("quantity", "strategy", "group", "time", "by", "keep") | _criteria(form)
            shown |= _state_of(await bench.evaluate(request, visit, keywords))
    except LikewiseError as error:
        shown["error"] = str(error)
    return await bench.run(request, _evaluate_page, visit, shown=shown)


def _state_of(trial: Trial) -> dict[str, Any]:
    progress = {"id": trial.id, "done": trial.done, "total": trial.total}
    return {"trial": progress, "body": trial.findings and Markup(trial.findings.body), "error": trial.error}


def _evaluate_page(desk: Desk, shown: dict[str, Any]) -> Response:
    opened = library_of(desk)
    return page(
        "evaluate",
        frame_of(desk, opened),
        **_choices(opened),
        **shown,
        attribute=quantity_of(opened.library, Address(desk.visit.query)["quantity"]).attribute,
        strategies={name: strategy_class(name).__doc__ for name in STRATEGIES},
    )


@router.post("/evaluate/stop")
async def stop(bench: Served, request: Request, job: str) -> Response:
    bench.evaluations.stop(job, request.state.visitor)
    return JSONResponse({"next": Address(request.url.query).without("job", "run").at("/evaluate")})


@router.get("/evaluation.html")
async def evaluation_report(bench: Served, job: str) -> Response:
    if (findings := bench.evaluations[job].findings) is None:
        raise NotFoundError("That evaluation has no result.")
    return attachment("Evaluation.html", findings.page.encode(errors="replace"))


def _study(desk: Desk, form: Address) -> RatioStudy:
    by, time = (form[name] or None for name in ("by", "time"))
    library = library_of(desk).library
    return study_of_columns(
        library, form["value"], form["price"], by, time, Criteria(**_criteria(form)), desk.kb.inputs
    )


@router.get("/ratios")
@delegated
def ratios(desk: Desk) -> Response:
    form, opened = Address(desk.visit.query), library_of(desk)
    study, error = attempted(lambda: _study(desk, form)) if "value" in form and "price" in form else (None, None)
    return page("ratios", frame_of(desk, opened), **_choices(opened), study=study, error=error)


@router.get("/ratios.{kind}")
@delegated
def ratios_report(desk: Desk, kind: str) -> Response:
    return download("Ratio study", kind, {"html": _study(desk, Address(desk.visit.query)).to_html})


def _forecast(desk: Desk, form: Address) -> Forecast:
    said = form.chosen("estimated", "actual", "quantity", "risk", "apply_to")
    return desk.kb.overruns(**said, where=filters_of(form)["where"], library=library_of(desk).name)


@router.get("/overruns")
@delegated
def overruns(desk: Desk) -> Response:
    form, opened = Address(desk.visit.query), library_of(desk)
    is_asked = "quantity" in form or ("estimated" in form and "actual" in form)
    forecast, error = attempted(lambda: _forecast(desk, form)) if is_asked else (None, None)
    settled = dict.fromkeys(each.quantity for each in desk.kb.saved_each(opened.name) if each.outcome is not None)
    report = forecast and body(forecast)
    return page("overruns", frame_of(desk, opened), **_choices(opened), settled=settled, report=report, error=error)


@router.get("/overruns.{kind}")
@delegated
def overruns_report(desk: Desk, kind: str) -> Response:
    forecast = _forecast(desk, Address(desk.visit.query))
    return download("Overruns", kind, {"html": forecast.to_html, "xlsx": forecast.to_xlsx})
