"""Blending as a strategy: each known case is a chunk, and the target is the probe."""

from dataclasses import dataclass, replace
from typing import NamedTuple
from zlib import crc32

import numpy as np

from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.names import folded
from likewise.kb.table import Floats, Ints
from likewise.reasoner.estimate.batch import Batch, Predictions
from likewise.reasoner.estimate.inquiry import NO_ANALOG, Inquiry
from likewise.reasoner.estimate.result import Analog, Estimate, Finding
from likewise.reasoner.learn.learning import MOST_ANALOGS
from likewise.reasoner.prolog.bridge import PROLOG
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.strategies.blending import activation
from likewise.reasoner.strategies.offers import Offers, PlacedLenders, least_admitted
from likewise.reasoner.strategies.settings import setting
from likewise.reasoner.strategies.space import least
from likewise.reasoner.strategy import Strategy, Study

# The penalties tried, in units of temperature.
_PENALTIES = 2.0 ** np.arange(-1, 10)
_CHUNK = 500
_LOWEST = -1e9


@dataclass(frozen=True)
class ActR(Strategy):
    """ACT-R blending: the cases' own values, weighted by their activation."""

    name = "blending"

    mismatch: float | None = setting(None, "mismatch penalty; fitted if not set")
    noise: float = setting(0.0, "activation noise")
    temperature: float | None = setting(None, "temperature; √2 × noise, or 1", least=activation.COLDEST)
    time: str | None = setting(None, "column that says when each case was met", "name")
    decay: float = setting(0.5, "decay with that time", most=10)
    spreading: float = setting(0.0, "activation that spreads from the target's categories")
    association: float = setting(2.0, "greatest strength of association")
    threshold: float | None = setting(None, "least activation of the blend", least=_LOWEST)
    cutoff: float | None = setting(None, "least activation of a case", least=_LOWEST)
    scale: str | None = setting(None, "scale, linear or log; fitted if not set", "name")
    seed: int = setting(0, "seed of the noise", "whole")

    def learn(self, study: Study) -> "Remembered":
        lenders, temperature = PlacedLenders.of(study), activation.temperature_for(self.noise, self.temperature)
        memory = Remembered(self, lenders, self._base(study, lenders), temperature, 0, study.analogs or MOST_ANALOGS)
        penalties = [self.mismatch] if self.mismatch is not None else (_PENALTIES * temperature).tolist()
        variants = [replace(memory, penalty=penalty) for penalty in penalties]
        tried = []
        for at in lenders.trials.tolist():
            terms, others = memory.terms(lenders.space.points[:, at]), lenders.others(at)
            # Those that lead under the least or the greatest penalty stand for all.
            contenders = np.union1d(variants[0].most_active(terms, others), variants[-1].most_active(terms, others))
            tried.append([each.offers(terms, each.most_active(terms, contenders)) for each in variants])
        choices = zip(variants, (Offers.stacked(list(each)) for each in zip(*tried, strict=True)), strict=True)
        lenders, best = lenders.fitted(self.scale, choices)
        return replace(best, lenders=lenders)

    def _base(self, study: Study, lenders: PlacedLenders) -> Floats:
        """The present is one usual step after the latest case. A case of unknown time counts as the oldest."""
        if self.time is None:
            return np.zeros(lenders.cases.size)
        timed = {folded(c.attribute.name): c for c in study.all_attributes if c.attribute.numeric}
        if folded(self.time) not in timed:
            raise unknown_name("date or number to use as the time called", self.time, timed)
        times = timed[folded(self.time)].values[study.problem.position(lenders.rows)]
        distinct = np.unique(times[~np.isnan(times)])
        if len(distinct) < 2:
            raise LikewiseError(f'"{self.time}" does not tell when the known cases were met: it never differs.')
        ages = distinct[-1] + np.median(np.diff(distinct)) - np.nan_to_num(times, nan=distinct[0])
        return activation.base_levels(np.arange(len(ages)), ages, np.ones(len(ages)), self.decay)


class _Terms(NamedTuple):
    """For each lender. `unlikeness` is the sum, over the slots that are `probed`, of 1 less the similarity."""

    spreading: Floats
    noise: Floats
    unlikeness: Floats
    probed: int


@dataclass(frozen=True, eq=False)
class Remembered:
    settings: ActR
    lenders: PlacedLenders
    base: Floats
    temperature: float
    penalty: float
    seats: int

    def terms(self, point: Floats) -> _Terms:
        space, settings, none = self.lenders.space, self.settings, np.zeros(len(self.base))
        goal = np.flatnonzero(space.nominal & ~np.isnan(point)) if settings.spreading else ()
        holders = [space.points[at] == point[at] for at in goal]
        # Seeded by the target too, so that an answer does not depend on what was asked before it.
        seed = [settings.seed, crc32(np.nan_to_num(point, nan=np.inf).tobytes())]
        return _Terms(
            none + activation.spreading(holders, settings.spreading, settings.association),
            np.random.default_rng(seed).logistic(0, settings.noise, len(none)) if settings.noise else none,
            space.distances(point, most=1),
            int((~np.isnan(point)).sum()),
        )

    def activations(self, terms: _Terms, rows: Ints) -> Floats:
        return self.base[rows] + terms.spreading[rows] - self.penalty * terms.unlikeness[rows] + terms.noise[rows]

    def most_active(self, terms: _Terms, rows: Ints) -> Ints:
        """Rank and license as recall.pl does."""
        activations, cutoff = self.activations(terms, rows).round(9), self.settings.cutoff
        order = least(-activations, self.seats if terms.probed else 0)
        return rows[order if cutoff is None else order[activations[order] >= cutoff]]

    def offers(self, terms: _Terms, rows: Ints, activations: Floats | None = None) -> Offers:
        activations = self.activations(terms, rows) if activations is None else activations
        threshold = self.settings.threshold
        if not len(rows) or (threshold is not None and _confidence(activations) < threshold):
            return Offers.of_one([], [], terms.probed)
        return Offers.of_one(rows, -activations / self.temperature, float(terms.unlikeness[rows].min()))

    def predict(self, batch: Batch) -> Predictions:
        return batch.in_chunks(_predict, self, _CHUNK)

    def explain(self, inquiry: Inquiry) -> Estimate:
        lenders, settings = self.lenders, self.settings
        terms, selection = self.terms(lenders.space.placed(inquiry.target)[0]), inquiry.selection(lenders)
        costs = -self.activations(terms, np.arange(len(self.base))).round(9)
        pinned, wanted = selection.pinned if selection else (), 2 * self.seats if terms.probed else 0
        survivors = sorted({*pinned, *least_admitted(costs, wanted, selection).tolist()})
        figures = {
            at: {
                "base": float(self.base[at]),
                "spreading": float(terms.spreading[at]),
                "mismatch": float(self.penalty * terms.unlikeness[at]),
                "noise": float(terms.noise[at]),
            }
            for at in survivors
        }
        chunks = [Term("chunk", at, *figures[at].values()) for at in survivors]
        cutoff = Term("none") if settings.cutoff is None else settings.cutoff
        proof = PROLOG.ask(Term("recall", chunks, self.seats, cutoff, pinned))

        rows, activations = (np.array([each[at] for each in proof], kind) for at, kind in enumerate((np.intp, float)))
        weighed = lenders.weighed(self.offers(terms, rows, activations))
        analogs = lenders.typical(weighed) or [
            Analog(
                **inquiry.name_of(int(lenders.rows[at]))._asdict(),
                weight=weight,
                value=float(lenders.values[at]),
                adjusted=float(lenders.values[at]),
                adjustments=(),
                reasons=tuple(reasons),
                support=max(0.0, 1 - float(terms.unlikeness[at]) / max(1, terms.probed)),
                figures=figures[at] | {"activation": float(level)},
            )
            for (at, level, reasons), weight in zip(proof, weighed.blended.weights[0].tolist(), strict=False)
        ]
        failure = f"Nothing is recalled: activation is below the {'threshold' if proof else 'cutoff'}."
        estimate = inquiry.answered(lenders, weighed, analogs, failure if terms.probed and survivors else NO_ANALOG)
        return estimate if weighed.ranking.alone[0] else estimate.noting(self._finding(activations))

    def _finding(self, activations: Floats) -> Finding:
        confidence = _confidence(activations)
        text = (
            f"ACT-R blending, with mismatch penalty {self.penalty:.3g}: each weight is in proportion to "
            f"exp(activation / {self.temperature:.3g}). The blend's activation is {confidence:.2f}."
        )
        figures = {"mismatch": self.penalty, "temperature": self.temperature, "activation": confidence}
        return Finding("blending", text, figures)


def _confidence(activations: Floats) -> float:
    return float(np.logaddexp.reduce(activations))


def _predict(memory: Remembered, batch: Batch) -> Predictions:
    everyone, offers = np.arange(len(memory.base)), []
    for point in memory.lenders.space.placed(batch.targets):
        terms = memory.terms(point)
        offers.append(memory.offers(terms, memory.most_active(terms, everyone)))
    return Predictions.of(memory.lenders, memory.lenders.weighed(Offers.stacked(offers)), batch.level)
