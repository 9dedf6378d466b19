"""The reconciliation: how the adjusted values come to one, in words."""

from collections.abc import Iterator
from math import fsum

from likewise.kb.display import counted, decimals_for, in_a_list, percentage, shown_error
from likewise.kb.names import in_a_sentence
from likewise.kb.table import Attribute
from likewise.reasoner.explain.figures import SIDE_BY_SIDE, Figures
from likewise.reasoner.explain.grid import Grid
from likewise.reasoner.proof.analogs import Analog, weighted_mean
from likewise.reasoner.proof.tree import Determined
from likewise.reasoner.proof.wording import name_of
from likewise.reasoner.reuse.costs import DISSENT, OUT_OF_LINE, PATH, PINNED, SAMPLE_WEIGHT, SET_WEIGHT, STRUCTURE

# What each cost that is for no attribute says of an analog that has more of it.
_HANDICAPS = {
    OUT_OF_LINE: "its value is more out of line with its own attributes",
    STRUCTURE: "it shares less of the target's structure",
    PATH: "its kind of link has been a poorer guide",
    DISSENT: "it agrees less with the other analogs",
    SAMPLE_WEIGHT: "it was given a lower sample weight",
}


def reconciliation(grid: Grid) -> dict[str, str]:
    """Return its paragraphs, by what each is about."""
    parts = {
        "spread": _spread(grid),
        "weights": _weights(grid.figures),
        "mean": _mean(grid),
        "working": _working(grid),
        "changes": _changes(grid.figures),
        "record": _record(grid.figures),
    }
    return {name: text for name, sentences in parts.items() if (text := " ".join(sentences))}


def _spread(grid: Grid) -> Iterator[str]:
    analogs = grid.figures.estimate.analogs

    def span(values: list[float]) -> str:
        low, high = grid.value(min(values)), grid.value(max(values))
        return f"are all {low}" if low == high else f"run from {low} to {high}"

    if analogs[0].case is None:
        yield "No known case could serve as an analog, so the estimate is only a typical value."
    elif len(analogs) == 1:
        how = "once adjusted" if analogs[0].adjustments else "as it stands"
        yield f"The estimate is the value of one analog, {name_of(analogs[0].label)}, {how}."
    elif not any(analog.adjustments for analog in analogs):
        yield f"The values of the {len(analogs):,} analogs {span([each.value for each in analogs])}. None is adjusted."
    else:
        yield f"The adjusted values of the {len(analogs):,} analogs {span([each.adjusted for each in analogs])}."
        if all(map(grid.is_own, analogs)):
            yield f"Their known values {span([each.value for each in analogs])}."


def _weights(figures: Figures) -> Iterator[str]:
    ranked = sorted(figures.estimate.analogs, key=lambda analog: -analog.weight)
    if len(ranked) < 2:
        return

    def called(analog: Analog) -> str:
        return f"analog {figures.number(analog)} ({name_of(analog.label)})"

    first, last = ranked[0], ranked[-1]
    if first.weight - last.weight < 5e-4:
        yield f"All count alike, with {percentage(first.weight)} of the weight each."
        return
    if figures.is_weighed_by_hand(first):
        why = "that weight was set for it"
    elif first.is_pinned:
        why = "it was pinned, and so counts as much as the best"
    elif "dissimilarity" in first.figures:
        why = "most of the best pairs lead from it to the target"
    elif any(map(figures.is_weighed_by_hand, ranked)):
        why = "the others' weights leave it that share"
    elif PATH in first.costs:
        why = "its tie to the target has been the best guide, allowing for how well it agrees with the others"
    elif any(each.costs.get(OUT_OF_LINE) for each in ranked):
        why = "it is the most like the target, allowing for how well its own value fits its attributes"
    else:
        why = "it is the best match for the target"
    yield f"Most weight, {percentage(first.weight)}, goes to {called(first)}: {why}."
    if following := [f"{called(each)} with {percentage(each.weight)}" for each in ranked[1:-1][:2]]:
        yield f"Next {'come' if following[1:] else 'comes'} {in_a_list(following)}."
    if len(ranked) > 2 * SIDE_BY_SIDE and not last.costs:
        share = fsum(each.weight for each in ranked[:SIDE_BY_SIDE])
        yield f"The first {SIDE_BY_SIDE} together have {percentage(share)}."
    else:
        best = max(ranked, key=lambda analog: analog.learned_weight or analog.weight)
        why = (
            "that weight was set for it"
            if figures.is_weighed_by_hand(last)
            else _handicap(last, best, figures.estimate.circumstances.time)
        )
        yield f"Least, {percentage(last.weight)}, goes to {called(last)}{f': {why}' if why else ''}."


def _handicap(analog: Analog, best: Analog, time: Attribute | None) -> str:
    """Say what costs an analog most beside the best."""
    excess = {
        name: cost - best.costs.get(name, 0) for name, cost in analog.costs.items() if name not in (PINNED, SET_WEIGHT)
    }
    worst = sorted((name for name in excess if excess[name] > 0), key=lambda name: -excess[name])[:2]
    worst = [name for name in worst if excess[name] > excess[worst[0]] / 3]
    unlike = ["time" if time and name == time.name else in_a_sentence(name) for name in worst if name not in _HANDICAPS]
    reasons = [f"it is further from the target in {in_a_list(unlike)}"] * bool(unlike)
    return ", and ".join([*reasons, *(_HANDICAPS[name] for name in worst if name in _HANDICAPS)])


def _mean(grid: Grid) -> Iterator[str]:
    figures, estimate = grid.figures, grid.figures.estimate
    if len(estimate.analogs) < 2:
        return
    if figures.multiplies:
        yield (
            "The estimate is the weighted geometric mean of these values: their logarithms are averaged by the "
            "weights, since differences here act as percentages."
        )
    else:
        yield "The estimate is the weighted mean of these values: the sum of each value times its weight."
    exact, stated = grid.value(estimate.value), figures.amount(estimate.value)
    yield f"That comes to {exact}{f', which is rounded to {stated}' * (exact != stated)}."
    if figures.multiplies and (ordinary := grid.value(weighted_mean(estimate.analogs, False))) != exact:
        yield f"An ordinary weighted mean would be {ordinary}."


def _working(grid: Grid) -> Iterator[str]:
    """Yield the mean as it is keyed into a calculator, if it is short enough to be."""
    analogs = grid.figures.estimate.analogs
    if not 1 < len(analogs) <= 2 * SIDE_BY_SIDE or grid.figures.estimate.attribute.kind == "date":
        return
    weights, ln = [round(100 * each.weight, 1) for each in analogs], "ln\xa0" * grid.figures.multiplies
    terms = (f"{weight:.1f}\xa0×\xa0{ln}{grid.adjusted(each)}" for weight, each in zip(weights, analogs, strict=True))
    mean = f"({' + '.join(terms)})\xa0÷\xa0{fsum(weights):.1f}"
    yield f"exp({mean})" if ln else mean


def _changes(figures: Figures) -> Iterator[str]:
    estimate = figures.estimate
    if before := estimate.undecided:
        after = next(step.value for step in estimate.proof.steps if getattr(step, "premise", None) is before.proof)
        old, new = figures.amount(before.value, True), figures.amount(after, True)
        change = f" ({percentage(after / before.value - 1, signed=True)})" if min(before.value, after) > 0 else ""
        moved = (
            f"leave it at {new}" if old == new else f"take it to {new}{change * (estimate.attribute.kind != 'date')}"
        )
        yield f"With the learned weights and adjustments alone, the analogs come to {old}. The overrides {moved}."
    if figures.unbounded:
        yield figures.unbounded


def _record(figures: Figures) -> Iterator[str]:
    estimate = figures.estimate
    if isinstance(estimate.proof.steps[0], Determined):
        yield "The range is that of the cases that share the determining attribute."
    if (accuracy := estimate.accuracy) is None or not accuracy.cases:
        return
    finest = decimals_for(accuracy.median_error / 1000)
    error, guess = (
        shown_error(estimate.attribute, each, min(finest, decimals_for(each)))
        for each in (accuracy.error, accuracy.median_error)
    )
    yield (
        f"Tried on {counted(accuracy.cases, 'known case')} with their values hidden, the method was off by {error} on "
        f"average. Always guessing the median is off by {guess}. The range is set to hold {100 * estimate.level:g}% of "
        "such cases."
    )
    if estimate.undecided:
        yield "That record is the method's own, without the overrides."
