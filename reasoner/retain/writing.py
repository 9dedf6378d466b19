"""A model as statements. `reading` undoes this."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from likewise.kb.names import folded
from likewise.kb.table import Column
from likewise.kb.terms import Literal, NamedNode, Quad, date_literal, link, node, state
from likewise.ontologies.vocabulary import LABEL, LW, TYPE
from likewise.reasoner.curves.bases import Knots, Words
from likewise.reasoner.curves.curves import Curves
from likewise.reasoner.learn.retention import DefaultModel
from likewise.reasoner.learn.training import Background
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.model.links import LinkModel
from likewise.reasoner.model.zeros import ZeroModel
from likewise.reasoner.retain.workings import state_json
from likewise.reasoner.reuse.calibration import ERROR_SIGNS, Calibration
from likewise.reasoner.reuse.track_record import TrackRecord
from likewise.reasoner.similarity.dates import SeasonalDates
from likewise.reasoner.similarity.levels import Levels

DIRECTIONS = {"rises": LW.qprop, "falls": LW.qprop_minus}


def model_statements(iri: str, model: DefaultModel, background: Background) -> Iterator[Quad]:
    own = model if isinstance(model, AttributeModel) else model.by_attributes
    known, curves = own.known, own.adjuster.curves
    yield from (link(iri, TYPE, LW.Model), link(iri, LW.quantity, known.quantity.iri))
    yield from (link(iri, LW.context, background.context.iri), state(iri, LW.size, len(known.rows)))
    yield state(iri, LW.scale, known.scale.name)
    yield state(iri, LW.typical, _natural(curves.typical, known.scale.log))
    yield from (state(iri, LW.usualError, own.adjuster.usual_error), state(iri, LW.outOfLine, own.out_of_line))
    for at in range(len(known.cases.columns)):
        yield link(iri, LW.dependence, f"{iri}-{at}")
        yield from _dependence(f"{iri}-{at}", own, at, background)
    yield link(iri, LW.calibration, f"{iri}-calibration")
    yield from _calibration(f"{iri}-calibration", model.record.calibration)
    yield state_json(iri, LW.workings, _workings(own) | _further_workings(model))


def _dependence(iri: str, model: AttributeModel, at: int, background: Background) -> Iterator[Quad]:
    column, symbols, direction = (
        model.known.cases.columns[at],
        model.likeness.symbols[at],
        model.likeness.directions[at],
    )
    attribute, curves = column.attribute, model.adjuster.curves
    yield from (
        link(iri, TYPE, LW.Dependence),
        link(iri, LW.influence, attribute.iri),
        state(iri, LABEL, attribute.name),
    )
    yield state(iri, LW.relevance, float(model.likeness.index.relevance[at]))
    yield from (state(iri, LW.sure, direction is not None), state(iri, LW.damping, _damping(model, at)))
    if direction in DIRECTIONS:
        yield link(iri, LW.predicate, DIRECTIONS[direction])
    cuts = symbols.partition.cuts if isinstance(symbols, Levels) else ()
    if cuts != background.carver.cuts.get((attribute.iri, background.context.iri)):
        yield from (state(iri, LW.cut, cut) for cut in cuts)
    for slot, value in _points(curves.basis(at), column):
        point, size = NamedNode(f"{iri}-{slot}"), LW.factor if model.known.scale.log else LW.amount
        yield from (Quad(node(iri), node(LW.point), point), Quad(point, node(TYPE), node(LW.CurvePoint)))
        yield from (Quad(point, node(LW.at), value), Quad(point, node(size), Literal(_size(model, at, slot))))


def _damping(model: AttributeModel, at: int) -> float:
    return float(model.adjuster.strength[model.adjuster.line_of[at]])


def _size(model: AttributeModel, at: int, slot: int) -> float:
    """Return the factor or amount of one point, as it is applied."""
    curves = model.adjuster.curves
    return _natural(float(curves.tables[at][slot] + curves.baseline(at)) * _damping(model, at), model.known.scale.log)


def _natural(effect: float, multiplying: bool) -> float:
    return math.exp(effect) if multiplying else effect


def working(size: float, multiplying: bool) -> float:
    """Return a factor or amount on the working scale."""
    return math.log(size) if multiplying else size


def _points(basis: Knots | Words, column: Column) -> Iterator[tuple[int, Literal]]:
    """Yield each slot that stands for a known value, with that value."""
    attribute = column.attribute
    if isinstance(basis, Words):
        spelling = {} if basis.split else {folded(label): label for label in column.labels}
        yield from ((slot, Literal(spelling.get(word, word))) for word, slot in basis.numbering.items())
        return
    for slot, warped in enumerate(basis.levels.warp.back(basis.levels.knots).tolist(), 1):
        value = float(f"{round(warped, 12):.12g}") + 0.0
        if attribute.order and value.is_integer():
            yield slot, Literal(attribute.order[int(value)])
        else:
            yield slot, date_literal(value) if attribute.kind == "date" else Literal(value)


def _calibration(iri: str, calibration: Calibration) -> Iterator[Quad]:
    intercept, *slopes = calibration.slopes.tolist()
    yield from (link(iri, TYPE, LW.Calibration), state(iri, LW.size, len(calibration.scores)))
    yield from (state(iri, LW.usualError, calibration.usual), state(iri, LW.intercept, intercept))
    yield state_json(iri, LW.scores, calibration.scores.tolist())
    for at, name in enumerate(ERROR_SIGNS):
        sign, (least, most) = f"{iri}-{at}", calibration.bounds[:, at].tolist()
        yield from (link(iri, LW.errorSign, sign), link(sign, TYPE, LW.ErrorSign), state(sign, LABEL, name))
        yield from (state(sign, LW.slope, slopes[at]), state(sign, LW.centre, float(calibration.centres[at])))
        yield from (state(sign, LW.lowerBound, least), state(sign, LW.upperBound, most))


def _workings(model: AttributeModel) -> dict[str, Any]:
    curves, likeness = model.adjuster.curves, model.likeness
    paired = set[int]().union(*(pair for each in (curves, *model.by_fold) for pair in each.pairs))
    # What the points and lw:typical say is read from those. Here is only the rest, with what their rounding lost.
    beyond_points, log = tuple(table.copy() for table in curves.tables), model.known.scale.log
    for at, column in enumerate(model.known.cases):
        for slot, _ in _points(curves.basis(at), column):
            beyond_points[at][slot] -= working(_size(model, at, slot), log) / _damping(model, at) - curves.baseline(at)
    typical = curves.typical - working(_natural(curves.typical, log), log)
    return {
        "analogs": model.analogs,
        "facets": model.known.facets,
        "seasonal": [each.attribute.iri for each in likeness.symbols if isinstance(each, SeasonalDates)],
        "curves": replace(_bare(curves), typical=typical, tables=beyond_points),
        "paired": [each if at in paired else np.zeros((0, 0)) for at, each in enumerate(curves.paired)],
        "by fold": list(map(_bare, model.by_fold)),
        "hurdle": likeness.hurdle and _bare(likeness.hurdle),
        "scatter": _bare(model.scatter),
        "unseen scatter": model.unseen_scatter,
        "covariance": model.covariance,
        "understudies": [(u.likeness.index.relevance, u.out_of_line, u.adjuster.strength) for u in model.understudies],
        "trials": _trials(model.record),
    }


def _further_workings(model: DefaultModel) -> dict[str, Any]:
    if isinstance(model, ZeroModel):
        return {"zero classes": model.classes}
    if not isinstance(model, LinkModel):
        return {}
    links = model.links
    return {
        "paths": (links.paths, links.guessing, links.bounds, links.slopes, links.biases),
        "link weights": model.weights,
        "link analogs": model.analogs,
        "link trials": _trials(model.record),
        "calibration by attributes": model.by_attributes.record.calibration,
    }


def _trials(record: TrackRecord) -> tuple[Any, ...]:
    return record.estimates, record.expected_errors, record.alone


def _bare(curves: Curves) -> Curves:
    """Return curves without what follows from the cases, or is the same for all."""
    return replace(curves, layout=None, paired=())
