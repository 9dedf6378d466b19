"""Analogical regression: each triple proposes the value of c, corrected by the difference from a to b."""

from dataclasses import dataclass
from math import exp

import numpy as np

from likewise.kb.display import shown
from likewise.kb.table import Floats, Ints
from likewise.reasoner.estimate.batch import Batch, Predictions
from likewise.reasoner.estimate.inquiry import Inquiry
from likewise.reasoner.estimate.result import Adjustment, Analog, Estimate, Finding
from likewise.reasoner.learn.learning import MOST_ANALOGS
from likewise.reasoner.prolog.bridge import PROLOG
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.report.grid import name_of
from likewise.reasoner.strategies.offers import Offers, PlacedLenders, least_admitted
from likewise.reasoner.strategies.proportions.triples import POOL, Triples, near_among, pool_for, search
from likewise.reasoner.strategies.settings import setting
from likewise.reasoner.strategy import Strategy, Study

TRIPLES = 10
_CHUNK = 200


@dataclass(frozen=True)
class Proportions(Strategy):
    """The mean proposal of the triples that are most nearly in proportion with the target."""

    name = "proportions"

    scale: str | None = setting(None, "scale, linear or log; fitted if not set", "name")

    def learn(self, study: Study) -> "Proposing":
        untried = Proposing(PlacedLenders.of(study), study.analogs or TRIPLES)
        lenders = untried.lenders
        tried = [untried.offers(lenders.space.points[:, at], lenders.others(at)) for at in lenders.trials.tolist()]
        return Proposing(*lenders.fitted(self.scale, [(untried.wanted, Offers.stacked(tried))]))


def _merged(triples: Triples) -> tuple[Triples, Ints]:
    """Count as one the triples that lend the same case unchanged, because a is b, or is c."""
    a, b, c, dissimilarity = triples
    lender, unchanged = np.where(a == c, b, c), (a == b) | (a == c)
    plain = Triples(np.where(unchanged, lender, a), np.where(unchanged, lender, b), lender, dissimilarity)
    _, firsts, counts = np.unique(np.column_stack(plain), axis=0, return_index=True, return_counts=True)
    return plain.take(np.sort(firsts)), counts[np.argsort(firsts)]


def _offers(triples: Triples, counts: Ints, attributes: int) -> Offers:
    distance = float(np.average(triples.dissimilarity, weights=counts)) if len(counts) else attributes
    return Offers.of_one(triples.c, -np.log(counts), distance, triples.b, triples.a)


@dataclass(frozen=True, eq=False)
class Proposing:
    lenders: PlacedLenders
    wanted: int

    def offers(self, point: Floats, eligible: Ints) -> Offers:
        space = self.lenders.space
        triples, counts = _merged(search(space, point, *pool_for(space, point, eligible), self.wanted, MOST_ANALOGS))
        order = np.argsort(-counts, kind="stable")
        return _offers(triples.take(order), counts[order], len(point))

    def predict(self, batch: Batch) -> Predictions:
        return batch.in_chunks(_predict, self, _CHUNK)

    def _survivors(self, point: Floats, inquiry: Inquiry) -> tuple[Triples, Ints, int]:
        """Return the triples to pass on, their counts, and how many at the head are those of pinned cases."""
        space, selection = self.lenders.space, inquiry.selection(self.lenders)
        admitted = least_admitted(space.distances(point), POOL + 1, selection)
        pool = admitted[:POOL]
        triples, counts = _merged(search(space, point, pool, near_among(len(admitted)), 2 * self.wanted, MOST_ANALOGS))
        pinned = [
            search(space, point, np.r_[at, pool[pool != at]], 1, 1, 1, lambda a, b, c: (a != c) | (b == c))
            for at in (selection.pinned if selection else ())
        ]
        a, b, c, dissimilarity = (np.concatenate(each) for each in zip(*pinned, triples, strict=True))
        insisted = len(a) - len(counts)
        return (
            Triples(a, b, c, dissimilarity),
            np.r_[[counts[:1].max(initial=1)] * insisted, counts].astype(int),
            insisted,
        )

    def explain(self, inquiry: Inquiry) -> Estimate:
        lenders, scale = self.lenders, self.lenders.scale
        point = lenders.space.placed(inquiry.target)[0]
        triples, counts, insisted = self._survivors(point, inquiry)
        names = {at: inquiry.name_of(int(lenders.rows[at])) for at in np.unique(triples[:3]).tolist()}

        def pair(a: int, b: int) -> Term:
            spelt = ((name_of(names[at].label), shown(lenders.quantity, float(lenders.values[at]))) for at in (a, b))
            return Term("none") if a == b else Term("pair", *(text for each in spelt for text in each))

        listed = list(zip(*(each.tolist() for each in (*triples, counts)), strict=True))
        terms = [Term("triple", at, off, count, pair(a, b)) for at, (a, b, _, off, count) in enumerate(listed)]
        proof = PROLOG.ask(Term("proportions", terms, self.wanted, range(insisted)))

        proof.sort(key=lambda each: -counts[each[0]])
        chosen = np.array([at for at, _ in proof], np.intp)
        weighed = lenders.weighed(_offers(triples.take(chosen), counts[chosen], len(point)))
        analogs, known = lenders.typical(weighed), max(1, int((~np.isnan(point)).sum()))
        for seat, (at, reasons) in enumerate(proof):
            (a, b, c, off, _), working = listed[at], weighed.blended.adjusted[0, seat]
            value, label = float(lenders.values[c]), f"{names[a].label} → {names[b].label}"
            step = float(working - scale.forward(np.array(value)))
            adjustment = Adjustment.named(label, exp(step) if scale.log else step)
            analogs.append(
                Analog(
                    **names[c]._asdict(),
                    weight=float(weighed.blended.weights[0, seat]),
                    value=value,
                    adjusted=value if a == b else float(scale.back(working)),
                    adjustments=() if a == b else (adjustment,),
                    reasons=tuple(reasons),
                    support=max(0.0, 1 - off / known),
                    pair=() if a == b else (names[a].case, names[b].case),
                    figures={"dissimilarity": off},
                )
            )
        estimate, total = inquiry.answered(lenders, weighed, analogs), int(counts[chosen].sum())
        text = (
            f"Analogical proportions: each analog is adjusted by the {'ratio' if scale.log else 'difference'} between "
            f"two other cases, which differ as it does from the target. The best {total:,} of these count alike."
        )
        return estimate.noting(Finding("proportions", text, {"triples": total})) if proof else estimate


def _predict(proposing: Proposing, batch: Batch) -> Predictions:
    lenders = proposing.lenders
    offers = [proposing.offers(point, np.arange(lenders.cases.size)) for point in lenders.space.placed(batch.targets)]
    return Predictions.of(lenders, lenders.weighed(Offers.stacked(offers)), batch.level)
