"""Learning what each path of a graph is worth, and how to weigh the analogs that come along paths."""

from dataclasses import replace
from typing import cast

import numpy as np

from likewise.kb.graph import Graph
from likewise.kb.table import Column, Ints, Mask
from likewise.reasoner.learn.training import TrainingSet
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.model.links import LinkModel
from likewise.reasoner.parallel.workers import one_blas_thread
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.links import PRIOR_SLOPES, Links
from likewise.reasoner.retrieve.neighbourhoods import Neighbourhoods, PathEnds
from likewise.reasoner.retrieve.paths import Carried, Paths, repeats
from likewise.reasoner.reuse.blending import Blended
from likewise.reasoner.reuse.link_weights import LinkWeights, Rivals
from likewise.reasoner.reuse.track_record import TrackRecord
from likewise.reasoner.similarity.warp import Warp

# Paths are fitted without each of so many folds in turn, and weights, which take longer, without each of fewer.
_FOLDS = 5
_WEIGHT_FOLDS = 3
# Paths are fitted on at most this many known cases.
_PATH_CASES = 6_000
# Which paths are promising is learned from this many candidates of each case.
_POOL = 32


@one_blas_thread()
def learn_links(by_attributes: AttributeModel, training: TrainingSet, analogs: int) -> LinkModel:
    """Learn paths and weights, each known case being estimated with paths fitted without it."""
    known, record = by_attributes.known, by_attributes.record
    sources, neighbourhoods, alike = ways_along_links(known, training)
    guessing = float(np.abs(known.working - np.median(known.working)).mean()) or 1.0
    # A path may carry a value a little beyond the known ones.
    reach = 0.1 if known.scale.log else float(np.ptp(known.working)) / 4
    bounds = (
        max(float(known.working.min()) - reach, known.scale.floor),
        min(float(known.working.max()) + reach, known.scale.ceiling),
    )

    # The held-out estimates by attributes are of the last known cases.
    ends, truths = neighbourhoods.ends(known.rows[-_PATH_CASES:]), known.working[-_PATH_CASES:]
    if training.first_steps is not None:
        ends = ends[np.isin(ends.first, training.first_steps)]
    shares, folds = 1 / repeats(ends), ends.target % _FOLDS
    paths = Paths.of(ends, shares, truths, alike, guessing)
    links = Links(sources, neighbourhoods, paths, guessing, bounds, PRIOR_SLOPES, np.zeros(len(paths.keys) + 1))
    skipped = len(truths) - len(record.estimates)
    tried = ends.target >= skipped
    held_out = links.paths.carried(ends[tried], bounds)
    for fold in range(_FOLDS):
        unseen = Paths.of(ends[folds != fold], shares[folds != fold], truths, alike, guessing)
        for whole, part in zip(held_out[:-1], unseen.carried(ends[tried & (folds == fold)], bounds), strict=False):
            whole[folds[tried] == fold] = part
    trials = _LinkTrials(links, record, replace(ends[tried], target=ends.target[tried] - skipped), held_out, analogs)
    everyone = np.arange(len(record.estimates))
    # The range rests on errors that neither the promises nor the weights have seen.
    parts = [everyone[part::_WEIGHT_FOLDS] for part in range(_WEIGHT_FOLDS)]
    blends = []
    for rows in parts:
        unseen_links, weights = trials.fitted(np.setdiff1d(everyone, rows))
        blends.append(weights.blend(trials.rivals(unseen_links, analogs).take(rows), guessing, known.scale))
    links, weights = trials.fitted(everyone)
    whole_record = TrackRecord.of(known, Blended.joined(blends, parts))
    return LinkModel(by_attributes=by_attributes, links=links, weights=weights, record=whole_record, analogs=analogs)


def ways_along_links(known: KnownCases, training: TrainingSet) -> tuple[tuple[Column, ...], Neighbourhoods, Mask]:
    """Return the quantities that may come along a link, where they lie, and which are on the working scale."""
    scale, own = known.scale, training.sources[0].values.copy()
    own[training.rows] = training.quantity.values
    # On the log scale an adjustment is a factor, so only positive amounts can be carried, and no dates.
    others = [column.without(column.values <= 0) if scale.log else column for column in training.sources[1:]]
    others = [column for column in others if column.known.any() and not (scale.log and column.attribute.kind == "date")]
    alike = [known.quantity.kind == column.attribute.kind == "date" for column in others]
    working = [scale.forward(np.where(scale.holds(own), own, np.nan))]
    for column, same in zip(others, alike, strict=True):
        warp = Warp.of(column.values[column.known])
        working.append(column.values if same or warp.shift is None else warp(column.values))
    neighbourhoods = Neighbourhoods(cast(Graph, training.graph), working, len(known.rows))
    return (Column(known.quantity, own), *others), neighbourhoods, np.array([True, *alike])


class _LinkTrials:
    """Known cases tried as targets: their held-out estimates by attributes, and what held-out paths carry to them."""

    def __init__(self, links: Links, record: TrackRecord, ends: PathEnds, carried: Carried, analogs: int) -> None:
        self.links, self.record, self.ends, self.carried, self.analogs = links, record, ends, carried, analogs
        self.pool, estimates = self.rivals(links, max(_POOL, analogs)), record.estimates
        self.truths = record.known.working[-len(estimates) :] / links.guessing
        # Errors are judged partly in the quantity's own unit, where those on large values count for more.
        by_size = np.exp((estimates - estimates.max()) / 4) if record.known.scale.log else 1
        self.importance = np.ones(len(estimates)) * by_size

    def rivals(self, links: Links, wanted: int) -> Rivals:
        scored, record = links.scored(self.ends, self.carried), self.record
        chosen = scored.best(len(record.estimates), wanted)
        return Rivals.of(scored, chosen, record.estimates, record.expected_errors, record.alone, links.guessing)

    def fitted(self, rows: Ints) -> tuple[Links, LinkWeights]:
        """Learn from some of the cases which candidates are promising, and then how to weigh the most promising."""
        truths, shares = self.truths[rows], self.importance[rows] / self.importance[rows].sum()
        first = LinkWeights.prior(len(self.links.paths.keys)).tuned(self.pool.take(rows), truths, shares)
        links = replace(self.links, slopes=first.slopes, biases=first.biases)
        return links, first.with_dissent().tuned(self.rivals(links, self.analogs).take(rows), truths, shares)
