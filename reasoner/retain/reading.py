"""A model from its statements. What was learned is read; the cases' codes and indexes are only worked out again."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from likewise.kb.learned import Description
from likewise.kb.table import Column, Floats
from likewise.ontologies.vocabulary import LW
from likewise.reasoner.curves.curves import Curves, Layout
from likewise.reasoner.learn.attributes import likeness_of
from likewise.reasoner.learn.default import training_by_attributes
from likewise.reasoner.learn.held_out import with_tuning
from likewise.reasoner.learn.links import ways_along_links
from likewise.reasoner.learn.retention import DefaultModel
from likewise.reasoner.learn.sample import Sample
from likewise.reasoner.learn.training import TrainingSet
from likewise.reasoner.learn.tuning import Tuning
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.model.links import LinkModel
from likewise.reasoner.model.zeros import ZeroModel
from likewise.reasoner.parallel.workers import one_blas_thread
from likewise.reasoner.retain.workings import read_json
from likewise.reasoner.retain.writing import DIRECTIONS, working
from likewise.reasoner.retrieve.links import Links
from likewise.reasoner.reuse.adjustment import Adjuster, lines_of
from likewise.reasoner.reuse.calibration import ERROR_SIGNS, Calibration
from likewise.reasoner.reuse.track_record import TrackRecord
from likewise.reasoner.similarity.partition import Partition

About = Callable[[str], Description]


@one_blas_thread()
def read_model(iri: str, about: About, training: TrainingSet) -> DefaultModel:
    """Return the model that was learned from a training set, given what the graph says `about` each node."""
    said = about(iri)
    workings, calibration = read_json(said[LW.workings][0]), _calibration(said[LW.calibration][0].value, about)
    classes, own_calibration = workings.get("zero classes", ()), workings.get("calibration by attributes", calibration)
    own = _attribute_model(iri, about, workings, own_calibration, training_by_attributes(training, classes))
    if "paths" not in workings:
        return ZeroModel(classes, own) if classes else own
    sources, neighbourhoods, _ = ways_along_links(own.known, training)
    return LinkModel(
        by_attributes=own,
        links=Links(sources, neighbourhoods, *workings["paths"]),
        weights=workings["link weights"],
        record=TrackRecord(own.known, calibration, *workings["link trials"]),
        analogs=workings["link analogs"],
    )


def _number(said: Description, predicate: str) -> float:
    return float(said[predicate][0].value)


def _attribute_model(
    iri: str, about: About, workings: dict[str, Any], calibration: Calibration, training: TrainingSet
) -> AttributeModel:
    said, background = about(iri), training.background
    dependences = [about(f"{iri}-{at}") for at in range(len(said[LW.dependence]))]
    by_influence = {each[LW.influence][0].value: each for each in dependences}

    def partition(column: Column) -> Partition:
        cuts = tuple(sorted(float(cut.value) for cut in by_influence[column.attribute.iri][LW.cut]))
        carver = background.carver
        return carver.with_cuts(column.attribute, background.context, cuts) if cuts else background.partition(column)

    multiplying = said[LW.scale][0].value == "log"
    sample = Sample.chosen(training, partition, multiplying, workings["facets"], list(by_influence))
    known, layout = sample.known_cases(), Layout.of(sample.cases, sample.symbols) if dependences else None

    def laid_out(curves: Curves, own: Layout | None = layout) -> Curves:
        return replace(curves, layout=own, paired=workings["paired"]) if curves.tables else curves

    relevance, damping = (np.array([_number(each, p) for each in dependences]) for p in (LW.relevance, LW.damping))
    line_of, curves, typical = (
        lines_of(known.cases, known.facets),
        laid_out(workings["curves"]),
        _number(said, LW.typical),
    )
    tables = (_table(curves, at, each, about) for at, each in enumerate(dependences))
    curves = replace(curves, typical=working(typical, multiplying) + curves.typical, tables=tuple(tables))
    strength = np.ones(line_of.max(initial=-1) + 1)
    strength[line_of] = damping
    hurdle = workings["hurdle"] and laid_out(workings["hurdle"])
    record = TrackRecord(known, calibration, *workings["trials"])
    plain = AttributeModel(
        record=record,
        likeness=likeness_of(
            sample, known, workings["seasonal"], relevance, tuple(map(_direction, dependences)), hurdle
        ),
        adjuster=Adjuster(curves, line_of, strength, _number(said, LW.usualError)),
        covariance=workings["covariance"],
        analogs=workings["analogs"],
        by_fold=tuple(map(laid_out, workings["by fold"])),
        out_of_line=_number(said, LW.outOfLine),
    )
    scatter = workings["scatter"]
    if scatter.tables:
        scatter = laid_out(
            scatter, Layout.of(known.cases.take(record.positions[record.counted]), plain.likeness.symbols)
        )
    return replace(
        plain.costed() if dependences else plain,
        understudies=tuple(with_tuning(plain, Tuning(*each)) for each in workings["understudies"]),
        scatter=scatter,
        unseen_scatter=workings["unseen scatter"],
    )


def _direction(dependence: Description) -> str | None:
    if dependence[LW.sure][0].value != "true":
        return None
    stated = {each.value for each in dependence[LW.predicate]}
    return next((way for way, predicate in DIRECTIONS.items() if predicate in stated), "varies")


def _table(curves: Curves, at: int, dependence: Description, about: About) -> Floats:
    """Fill in an attribute's table from the points of its curve. A point's name ends with its slot."""
    table, baseline, damping = curves.tables[at].copy(), curves.baseline(at), _number(dependence, LW.damping)
    for point in dependence[LW.point]:
        said = about(point.value)
        effect = working(_number(said, LW.factor if LW.factor in said else LW.amount), LW.factor in said)
        table[int(point.value.rpartition("-")[2])] += effect / damping - baseline
    return table


def _calibration(iri: str, about: About) -> Calibration:
    said, signs = about(iri), [about(f"{iri}-{at}") for at in range(len(ERROR_SIGNS))]
    least, most, centres, slopes = (
        np.array([_number(sign, each) for sign in signs])
        for each in (LW.lowerBound, LW.upperBound, LW.centre, LW.slope)
    )
    slopes, scores = np.r_[_number(said, LW.intercept), slopes], np.array(read_json(said[LW.scores][0]))
    return Calibration(_number(said, LW.usualError), np.array([least, most]), centres, slopes, scores)
