"""Learning what each path of a graph is worth, and how to weigh the analogs that come along paths."""

from dataclasses import replace
from typing import cast

import numpy as np

from likewise.kb.graph import Graph
from likewise.kb.table import Column, Floats, Ints, Mask
from likewise.reasoner.learn.training import TrainingSet
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.model.links import LinkModel
from likewise.reasoner.parallel.workers import one_blas_thread
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.links import Links
from likewise.reasoner.retrieve.neighbourhoods import Neighbourhoods
from likewise.reasoner.retrieve.paths import Paths, repeats
from likewise.reasoner.reuse.blending import Blended
from likewise.reasoner.reuse.link_weights import LinkWeights, Rivals
from likewise.reasoner.reuse.track_record import TrackRecord
from likewise.reasoner.similarity.warp import Warp

_FOLDS = 5
_WEIGHT_FOLDS = 3
# Paths are fitted on at most this many known cases.
_PATH_CASES = 6_000


@one_blas_thread()
def learn_links(by_attributes: AttributeModel, training: TrainingSet, analogs: int) -> LinkModel:
    """Learn paths and weights, each known case being estimated with paths fitted without it."""
    known, record = by_attributes.known, by_attributes.record
    sources, working, alike = _sources(known, training)
    neighbourhoods = Neighbourhoods(cast(Graph, training.graph), working, len(known.rows))
    guessing = float(np.abs(known.working - np.median(known.working)).mean()) or 1.0
    # A path may carry a value a little beyond the known ones.
    reach = 0.1 if known.scale.log else float(np.ptp(known.working)) / 4
    bounds = max(float(known.working.min()) - reach, known.scale.floor), float(known.working.max()) + reach

    # The held-out estimates by attributes are of the last known cases.
    ends, truths = neighbourhoods.ends(known.rows[-_PATH_CASES:]), known.working[-_PATH_CASES:]
    shares, folds = 1 / repeats(ends), ends.target % _FOLDS
    links = Links(sources, neighbourhoods, Paths.of(ends, shares, truths, alike, guessing), guessing, bounds)
    skipped = len(truths) - len(record.estimates)
    tried = ends.target >= skipped
    held_out = links.paths.carried(ends[tried], bounds)
    for fold in range(_FOLDS):
        unseen = Paths.of(ends[folds != fold], shares[folds != fold], truths, alike, guessing)
        for whole, part in zip(held_out[:-1], unseen.carried(ends[tried & (folds == fold)], bounds), strict=False):
            whole[folds[tried] == fold] = part
    scored = links.scored(replace(ends[tried], target=ends.target[tried] - skipped), held_out)
    chosen = scored.best(len(record.estimates), analogs)
    weights, blended = _weights(
        links, known, Rivals.of(scored, chosen, record.estimates, record.expected_errors, guessing)
    )
    whole_record = TrackRecord.of(known, blended, np.zeros(len(chosen)))
    return LinkModel(by_attributes=by_attributes, links=links, weights=weights, record=whole_record, analogs=analogs)


def _sources(known: KnownCases, training: TrainingSet) -> tuple[tuple[Column, ...], list[Floats], Mask]:
    """Return the quantities that may come along a link, their evened values, and which are on the working scale."""
    scale, own = known.scale, training.sources[0].values.copy()
    own[training.rows] = training.quantity.values
    # On the log scale an adjustment is a factor, so only positive values can be carried.
    others = [column.without(column.values <= 0) if scale.log else column for column in training.sources[1:]]
    others = [column for column in others if column.known.any()]
    alike = [known.quantity.kind == column.attribute.kind == "date" for column in others]
    working = [scale.forward(np.where(scale.holds(own), own, np.nan))]
    for column, same in zip(others, alike, strict=True):
        warp = Warp.of(column.values[column.known])
        working.append(column.values if same or warp.shift is None else warp(column.values))
    return (Column(known.quantity, own), *others), working, np.array([True, *alike])


def _weights(links: Links, known: KnownCases, rivals: Rivals) -> tuple[LinkWeights, Blended]:
    """Return the weights, and for the range each case's blend under weights that have not seen it."""
    everyone = np.arange(len(rivals.values))
    truths, sizes = known.working[-len(everyone) :] / links.guessing, rivals.values[:, -1] * links.guessing
    # Errors are judged partly in the quantity's own unit, where those on large values count for more.
    importance = np.exp((sizes - sizes.max()) / 4) if known.scale.log else np.ones(len(truths))

    def fitted(rows: Ints) -> LinkWeights:
        shares = importance[rows] / importance[rows].sum()
        return LinkWeights.of(rivals.take(rows), truths[rows], shares, len(links.paths.keys))

    parts = [everyone[part::_WEIGHT_FOLDS] for part in range(_WEIGHT_FOLDS)]
    blends = [
        fitted(np.setdiff1d(everyone, rows)).blend(rivals.take(rows), links.guessing, known.scale.floor)
        for rows in parts
    ]
    order = np.argsort(np.concatenate(parts))
    return fitted(everyone), Blended(*(np.concatenate(each)[order] for each in zip(*blends, strict=True)))
