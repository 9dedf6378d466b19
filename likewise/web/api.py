"""The JSON routes."""

from dataclasses import asdict
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query, Request

from likewise.kb.errors import LikewiseError
from likewise.kb.read.options import ReadOptions
from likewise.knowledge_base import KnowledgeBase
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.strategies.anchoring.bidding import with_bid
from likewise.web import listing
from likewise.web.bench import Served, delegated
from likewise.web.bodies import (
    WHICH,
    EstimateRequest,
    EvaluationRequest,
    FormulaRequest,
    Outcome,
    SaveRequest,
    Withdrawal,
)
from likewise.web.desk import Desk
from likewise.web.sources import Reading

router = APIRouter(prefix="/api")

# Only for the description of the API. Every route takes it, and finds it in its visit.
Which = Annotated[str, Query(description=WHICH)]


@router.get("/describe")
@delegated
def describe(desk: Desk, library: Which = "") -> dict[str, Any]:
    """The number of cases, and how each attribute was read; with several `libraries`, also for each."""
    return desk.kb.describe(desk.visit.library)


@router.get("/cases")
@delegated
def cases(
    desk: Desk, page: Annotated[int, Query(ge=1)] = 1, search: str = "", sort: str = "", library: Which = ""
) -> dict[str, Any]:
    """Fifty cases that have the words of a search, sorted by an attribute; a leading - sorts downward."""
    shown = (opened := desk.kb.open_library(desk.visit.library)).library
    rows = listing.ordered(shown, listing.found(opened, np.arange(shown.described), search), sort)
    listed = [
        {"case": shown.names[row], "label": shown.label(shown.iris[row]), "values": shown.cells(row)}
        for row in listing.page_of(rows, page)
    ]
    return {"total": len(rows), "cases": listed}


def _estimated(desk: Desk, question: EstimateRequest) -> Estimate:
    found = desk.kb.estimate(**question.keywords("cost_high", "cost_low", "title"), library=desk.visit.library)
    return with_bid(found, question.cost_high, question.cost_low)


@router.post("/estimate")
@delegated
def estimate(desk: Desk, question: EstimateRequest) -> dict[str, Any]:
    """An estimate with its whole calculation, as `likewise estimate --json` gives it."""
    return _estimated(desk, question).to_dict()


@router.post("/solve")
@delegated
def solve(desk: Desk, question: FormulaRequest) -> dict[str, Any]:
    """A formula's value, range and S-curve, as `likewise solve --json` gives them."""
    return (desk.kb if desk.visit.source else KnowledgeBase()).solve(**question.model_dump()).to_dict()


@router.post("/estimates", status_code=201)
@delegated
def save(desk: Desk, question: SaveRequest) -> dict[str, str]:
    """Make an estimate and keep it, with its proof. The library must be one that can be changed."""
    desk.require_changeable()
    return {"saved": desk.kb.save(_estimated(desk, question), question.title)}


@router.get("/estimates")
@delegated
def saved_estimates(desk: Desk, library: Which = "") -> list[dict[str, Any]]:
    """The saved estimates, newest first, each with what it was given and any outcome."""
    return [asdict(each) for each in desk.kb.saved_each(desk.visit.library)]


@router.post("/outcomes", status_code=201)
@delegated
def record_outcome(desk: Desk, outcome: Outcome) -> dict[str, Any]:
    """Record how a saved estimate turned out. The value becomes a known one."""
    name, value, library = outcome.estimate, outcome.value, outcome.library
    with desk.changing():
        warnings = desk.kb.outcome_warnings(name, value, library=library)
        case = desk.kb.record_outcome(
            name,
            value,
            outcome.id or None,
            date=outcome.date,
            library=library,
            correct=outcome.correct,
            sure=outcome.sure,
        )
    return {"case": case} | ({"warnings": warnings} if warnings else {})


@router.post("/outcomes/withdraw")
@delegated
def withdraw_outcome(desk: Desk, withdrawal: Withdrawal) -> dict[str, str]:
    """Take an outcome out of the track record, with the value or the case that only it brought."""
    with desk.changing():
        desk.kb.withdraw_outcome(withdrawal.estimate, library=withdrawal.library)
    return {"withdrawn": withdrawal.estimate}


@router.delete("/estimates/{name}")
@delegated
def delete_estimate(desk: Desk, name: str) -> dict[str, str]:
    """Delete a saved estimate that has no outcome."""
    with desk.changing():
        desk.kb.delete_estimate(name)
    return {"deleted": name}


@router.post("/evaluations", status_code=202)
async def start_evaluation(bench: Served, request: Request, trial: EvaluationRequest) -> dict[str, str]:
    """Start cross-validating, and return the id to ask after. The same request about the same cases gets the same."""
    return {"id": (await bench.evaluate(request, bench.visit(request, trial.library), trial.keywords())).id}


@router.get("/evaluations/{id}")
async def evaluation(bench: Served, id: str) -> dict[str, Any]:
    """How many folds are `done` of the `total`; then the `result` or an `error`."""
    trial = bench.evaluations[id]
    end = {"result": trial.findings.measures} if trial.findings else {"error": trial.error} if trial.error else {}
    return {"id": id, "done": trial.done, "total": trial.total, **end}


@router.put("/example/{name}")
async def open_example(bench: Served, request: Request, name: str) -> dict[str, Any]:
    """Open an example, such as `houses`, as `PUT /api/source` opens a file."""
    bench.require_open_to_files()
    return await _described(bench, request, bench.uploads.add_example(request.state.visitor, name))


@router.put("/source")
async def open_file(
    bench: Served,
    request: Request,
    name: Annotated[str, Query(description="The file's name, whose ending tells the format.")],
    id: str = "",
    ignore: Annotated[list[str] | None, Query()] = None,
    sheet: str = "",
    rows: str = "",
    decimal: str = "",
    dates: str = "",
    encoding: str = "",
) -> dict[str, Any]:
    """Open the file that is sent as the body. Only requests that send back the answer's cookie see it.

    On a server without a source they are then about that file. On one with a folder, they must also give the answer's
    `upload` as a parameter.
    """
    bench.require_open_to_files()
    layout = {"sheet": sheet, "rows": rows, "decimal": decimal, "dates": dates, "encoding": encoding}
    chosen: dict[str, Any] = {key: value for key, value in layout.items() if value}
    options = ReadOptions(id or None, tuple(ignore or ()), **chosen)
    reading = bench.uploads.add_file(request.state.visitor, name, await request.body(), options)
    return await _described(bench, request, reading)


async def _described(bench: Served, request: Request, reading: Reading) -> dict[str, Any]:
    """A file that cannot be read is closed again, so that the one before it stays the latest."""
    try:
        summary: Any = await bench.run(request, describe, bench.visit(request).about(reading))
    except LikewiseError:
        bench.uploads.close(request.state.visitor, reading)
        raise
    return {**summary, "upload": reading.key}
