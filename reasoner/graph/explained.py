"""One estimate along links, with its reasons."""

from dataclasses import replace

import numpy as np

from likewise.kb.library import Library
from likewise.reasoner.estimate.batch import range_around
from likewise.reasoner.estimate.explained import Explained
from likewise.reasoner.estimate.inquiry import NO_ANALOG, Inquiry
from likewise.reasoner.estimate.result import Adjustment, Analog, Estimate
from likewise.reasoner.graph.model import GraphModel, contenders, promise, signs_of
from likewise.reasoner.graph.offers import NONE, Offers
from likewise.reasoner.prolog.bridge import PROLOG
from likewise.reasoner.prolog.terms import Term

_MOST_REFUSALS = 20


def _path(library: Library, offers: Offers, at: int) -> list[tuple[str, str]]:
    """Return a path as pairs of a kind (forward, backward or hub) and a label."""
    graph = library.graph

    def step(number: int) -> tuple[str, str]:
        return "backward" if number % 2 else "forward", library.label(graph.relations[number // 2])

    if offers.first[at] == NONE:
        return []
    if offers.second[at] == NONE:
        return [step(offers.first[at])]
    return [step(offers.first[at]), ("hub", library.label(graph.nodes[offers.hub[at]])), step(offers.second[at])]


def explain_links(model: GraphModel, library: Library, row: int, own: Explained, inquiry: Inquiry) -> Estimate:
    """Blend the offers of a case's links with `own`, the estimate from its attributes."""
    table, level, scale = model.table, own.estimate.level, model.table.scale
    offers = model.neighbourhoods.offers(np.array([row]))
    adjusted = model.paths.adjusted(offers, model.bounds)
    signs = signs_of(offers, adjusted, model.guessing)
    promises, licensed = promise(signs), adjusted.licensed
    refused = inquiry.barred(np.unique(offers.lender).tolist()) if inquiry.barred else {}
    allowed = ~np.isin(offers.lender, list(refused))
    # As MAC does for attributes, a cheap scan passes on the likeliest, and a few that will be refused.
    heard = contenders(offers, promises, allowed & licensed)[: 2 * model.seats].tolist()
    heard += contenders(offers, promises, allowed & ~licensed)[:_MOST_REFUSALS].tolist()
    terms = [
        Term(
            "offer",
            at,
            float(promises[at]),
            [Term(*part) for part in _path(library, offers, at)],
            offers.reached[at],
            Term("record", float(adjusted.uses[at]), float(adjusted.error[at])),
        )
        for at in heard
    ]
    proof = PROLOG.ask(Term("links", table.quantity.label, terms, model.seats))

    seats = np.full((1, model.seats + 1), NONE)
    seats[0, : len(proof["lenders"])] = [at for at, _ in proof["lenders"]]
    slate = model.slate(seats, signs, adjusted, np.array([own.centre]), np.array([own.expected_error]))
    blended = model.blend(slate, model.weighing)
    weights, values = blended.weights[0].tolist(), scale.back(blended.adjusted[0]).tolist()
    analogs = [replace(analog, weight=analog.weight * weights[-1]) for analog in own.estimate.analogs]
    for seat, (at, reason) in enumerate(proof["lenders"]):
        source, lender, path = model.sources[offers.source[at]], int(offers.lender[at]), _path(library, offers, at)
        value, steps = (
            float(source.values[lender]),
            [("^" if way == "backward" else "") + label for way, label in path if way != "hub"],
        )
        name = f"{source.attribute.name} of {'/'.join(steps) or 'itself'}" if offers.source[at] else "/".join(steps)
        step = Adjustment.named(name, values[seat] / value if scale.log else values[seat] - value)
        analogs.append(
            Analog(
                library.names[lender],
                weights[seat],
                value,
                values[seat],
                (step,),
                library.label(library.iris[lender]),
                (reason,),
                support=max(0.0, 1 - float(adjusted.error[at])),
                lends=source.attribute,
                path=tuple(steps),
            )
        )
    alone = not any(analog.case for analog in analogs)
    expected = model.expected_errors(blended, np.array([own.expected_error]))
    (low,), (high,) = range_around(model.lenders, blended.value, expected, np.array([alone]), level)
    whys = {int(offers.lender[at]): why for at, why in proof["refusals"]} | refused
    used = {analog.case for analog in analogs}
    return replace(
        own.estimate,
        value=float(scale.back(blended.value)[0]),
        low=float(low),
        high=float(high),
        calibration=model.lenders.calibration,
        accuracy=model.lenders.accuracy,
        analogs=tuple(sorted(analogs, key=lambda analog: (analog.case is None, -analog.weight))),
        warnings=tuple(each for each in own.estimate.warnings if alone or not each.startswith(NO_ANALOG)),
        refused={
            name: why
            for name, why in (own.estimate.refused | {library.names[at]: why for at, why in whys.items()}).items()
            if name not in used
        },
    )
