"""A model that adds a case's links to what its own attributes say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from likewise.kb.graph import Graph
from likewise.kb.table import Column, Floats, Ints, Mask
from likewise.reasoner.estimate.batch import LEADING, Batch, Predictions, range_around, weigh
from likewise.reasoner.estimate.blend import Blend, boltzmann
from likewise.reasoner.graph.offers import NONE, Neighbourhoods, Offers
from likewise.reasoner.graph.paths import Adjusted, Paths, repeats
from likewise.reasoner.graph.weighing import FIRST, Slate, Weighing
from likewise.reasoner.learn.model import Model
from likewise.reasoner.learn.partitions import Warp
from likewise.reasoner.workers import one_blas_thread

_FOLDS = 5
_PATH_CASES = 6_000
_CHUNK = 1_000


def signs_of(offers: Offers, adjusted: Adjusted, guessing: float) -> Floats:
    """Return an offer-by-sign matrix, in the order of weighing.SIGNS."""
    spread = np.log(offers.spread / guessing + 0.1) * (offers.reached > 1) * (offers.source == 0)
    many, nothing = np.log(offers.reached), np.zeros(len(spread))
    of_path = np.log(repeats(offers)), offers.second != NONE, offers.source > 0, np.log1p(adjusted.uses)
    return np.column_stack(
        [
            np.log(adjusted.error + 0.01),
            many,
            spread,
            offers.reached == 1,
            *of_path,
            spread * np.minimum(many, 3),
            nothing,
            nothing,
        ]
    )


def promise(signs: Floats) -> Floats:
    return np.round(np.asarray(signs @ FIRST, float), 9)


def contenders(offers: Offers, promises: Floats, eligible: Mask) -> Ints:
    """Order offers by target and then by promise. A value that comes along several paths is offered once."""
    chosen = np.flatnonzero(eligible)
    order = chosen[np.lexsort((-promises[chosen], offers.target[chosen]))]
    values = (offers.target[order] * (offers.lender.max(initial=0) + 1) + offers.lender[order]) * (
        offers.source.max(initial=0) + 1
    ) + offers.source[order]
    return order[np.sort(np.unique(values, return_index=True)[1])]


@dataclass(frozen=True, eq=False)
class Links:
    """How offers along links are seated and blended. `table`'s estimate from attributes is one more offer.

    Parameters
    ----------
    sources : tuple of Column
        The quantities that may be lent, for all the library's rows; the estimated one is first.
    guessing : float
        The mean error of guessing the median, on the working scale.
    """

    table: Model
    sources: tuple[Column, ...]
    neighbourhoods: Neighbourhoods
    paths: Paths
    seats: int
    guessing: float
    bounds: tuple[float, float]

    def slate(self, seats: Ints, signs: Floats, adjusted: Adjusted, own: Floats, own_error: Floats) -> Slate:
        """Lay out the offers in `seats`, whose last column is left for the table's estimate `own`."""
        values, bolder = (
            np.r_[each, 0][seats] / self.guessing for each in (adjusted.by_line, adjusted.by_offset - adjusted.by_line)
        )
        slate = Slate(
            seats != NONE,
            values,
            bolder,
            np.vstack([signs, np.zeros(len(FIRST))])[seats],
            np.r_[adjusted.position, -1][seats],
        )
        slate.present[:, -1], slate.values[:, -1] = True, own / self.guessing
        slate.signs[:, -1, -2:] = np.column_stack([np.ones(len(own)), np.log(own_error / self.guessing + 0.01)])
        return slate

    def seated(self, offers: Offers, adjusted: Adjusted, own: Floats, own_error: Floats) -> tuple[Slate, Ints]:
        """Seat each target's most promising offers, as links.pl does for one."""
        signs = signs_of(offers, adjusted, self.guessing)
        order = contenders(offers, promise(signs), adjusted.licensed)
        targets = offers.target[order]
        rank = np.arange(len(order)) - np.searchsorted(targets, targets)
        seats = np.full((len(own), self.seats + 1), NONE)
        seats[targets[rank < self.seats], rank[rank < self.seats]] = order[rank < self.seats]
        return self.slate(seats, signs, adjusted, own, own_error), seats

    def blend(self, slate: Slate, weighing: Weighing) -> Blend:
        activations = weighing.activations(slate)
        weights = boltzmann(activations)
        values = np.maximum(weighing.values(slate) * self.guessing, self.table.scale.floor)
        value = (weights * values).sum(axis=1)
        path_errors = np.exp(np.where(slate.paths < 0, slate.signs[:, :, -1], slate.signs[:, :, 0]))
        hearing = boltzmann(activations / 2)
        disagreement = (hearing * np.abs(values - value[:, None])).sum(axis=1)
        return Blend(weights, values, value, disagreement, 3 * (weights * path_errors).sum(axis=1))


@dataclass(frozen=True, eq=False)
class GraphModel(Links):
    """Links with learned weights. `lenders` are the table's, with the errors of the whole blend."""

    weighing: Weighing
    lenders: Model

    def expected_errors(self, blended: Blend, own_errors: Floats) -> Floats:
        """There is more doubt where a case's own attributes say less than any known case's did."""
        unheard_of = np.maximum(0, own_errors**2 - self.table.held_out.expected_errors.max() ** 2)
        return self.lenders.calibration.expected_errors(blended, unheard_of)


@one_blas_thread()
def learn_graph(table: Model, graph: Graph, sources: Sequence[Column], seats: int) -> GraphModel:
    """Learn paths and weights, each known case being estimated with paths fitted without it."""
    scale, lenders = table.scale, table.rows
    truths, own = scale.forward(table.values), sources[0].values
    working = scale.forward(np.where(scale.holds(own), own, np.nan))
    # On the log scale an adjustment is a factor, so only positive values can be lent.
    others = [column.without(column.values <= 0) if scale.log else column for column in sources[1:]]
    others = [column for column in others if column.known.any()]
    dated = table.quantity.kind == "date"
    alike = np.array([True, *(dated and column.attribute.kind == "date" for column in others)])
    warps = [Warp.of(column.values[column.known]) for column in others]
    warped = [
        c.values if same or warp.shift is None else warp(c.values)
        for c, same, warp in zip(others, alike[1:], warps, strict=True)
    ]
    neighbourhoods = Neighbourhoods(graph, [working, *warped], len(lenders))
    guessing = float(np.abs(truths - np.median(truths)).mean()) or 1.0
    reach = 0.1 if scale.log else float(np.ptp(truths)) / 4
    bounds = max(float(truths.min()) - reach, scale.floor), float(truths.max()) + reach

    # The table's held-out estimates are of its last cases.
    lenders, truths = lenders[-_PATH_CASES:], truths[-_PATH_CASES:]
    offers = neighbourhoods.offers(lenders)
    shares, folds = 1 / repeats(offers), offers.target % _FOLDS
    paths = Paths.of(offers, shares, truths, alike, guessing)
    model = Links(table, (sources[0], *others), neighbourhoods, paths, seats, guessing, bounds)
    skipped = len(lenders) - len(table.held_out.value)
    tried = offers.target >= skipped
    held_out = paths.adjusted(offers[tried], bounds)
    for fold in range(_FOLDS):
        unseen = Paths.of(offers[folds != fold], shares[folds != fold], truths, alike, guessing)
        for whole, part in zip(held_out[:-1], unseen.adjusted(offers[tried & (folds == fold)], bounds), strict=False):
            whole[folds[tried] == fold] = part
    trials = replace(offers[tried], target=offers.target[tried] - skipped)
    slate, _ = model.seated(trials, held_out, *table.held_out)
    return _weighed(model, slate, truths[skipped:])


def _weighed(model: Links, slate: Slate, truths: Floats) -> GraphModel:
    typical = slate.values[:, -1] * model.guessing
    importance = np.exp((typical - typical.max()) / 4) if model.table.scale.log else np.ones(len(truths))

    def fitted(rows: Ints) -> Weighing:
        return Weighing.of(
            slate.take(rows),
            truths[rows] / model.guessing,
            importance[rows] / importance[rows].sum(),
            len(model.paths.keys),
        )

    # Intervals rest on errors that the weights have not seen.
    everyone = np.arange(len(truths))
    thirds = [everyone[part::3] for part in range(3)]
    blends = []
    for rows in thirds:
        weighing, part = fitted(np.setdiff1d(everyone, rows)), slate.take(rows)
        blends.append(model.blend(part, weighing))
    order = np.argsort(np.concatenate(thirds))
    blended = Blend(*(np.concatenate(each)[order] for each in zip(*blends, strict=True)))
    lenders = model.table.calibrated(blended, np.zeros(len(truths)))
    return GraphModel(**vars(model), weighing=fitted(everyone), lenders=lenders)


def predict_graph(model: GraphModel, batch: Batch) -> Predictions:
    return batch.in_chunks(_predict, model, _CHUNK)


@one_blas_thread()
def _predict(model: GraphModel, batch: Batch) -> Predictions:
    own = weigh(model.table, batch.targets.like(model.table.cases))
    offers = model.neighbourhoods.offers(batch.rows)
    slate, seats = model.seated(
        offers, model.paths.adjusted(offers, model.bounds), own.blended.value, own.expected_errors
    )
    blended = model.blend(slate, model.weighing)
    alone = own.ranking.alone & (seats[:, 0] == NONE)
    expected = model.expected_errors(blended, own.expected_errors)
    low, high = range_around(model.lenders, blended.value, expected, alone, batch.level)
    weights = np.hstack([blended.weights[:, :-1], blended.weights[:, -1:] * own.blended.weights[:, :-1]])
    lenders = np.hstack([np.r_[offers.lender, NONE][seats[:, :-1]], model.table.rows[own.ranking.rows]])
    best = np.argsort(-weights, axis=1, kind="stable")[:, :LEADING]
    leading = np.take_along_axis(np.where(weights > 0, lenders, NONE), best, 1)
    nearest = own.ranking.nearest(model.table.values)
    return Predictions(model.table.scale.back(blended.value), low, high, weights.sum(axis=1), leading, nearest)
