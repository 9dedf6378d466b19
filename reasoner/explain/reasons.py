"""Why the analogs were chosen, with each reason given once."""

from collections import defaultdict

from likewise.reasoner.explain.figures import (
    Figures,
    sentence,
)
from likewise.reasoner.proof.wording import of_each, worded


def reasons(figures: Figures) -> list[tuple[str, str]]:
    """Return the numbers of the analogs of which each reason holds, and that reason; the weightiest first."""
    holders, weights = defaultdict[str, dict[str, None]](dict), defaultdict[str, float](float)
    near = f"it lies near the target, and {figures.estimate.attribute.label} depends on place"
    for analog in figures.listed:
        for rank, ground in enumerate(analog.grounds, 1):
            # The grid has each distance, so one reason serves for all that are near.
            reason = near if ground.name == "near" else worded(ground)
            holders[reason][str(figures.number(analog))] = None
            weights[reason] += analog.weight / rank
    everyone = max(3, len(figures.estimate.analogs))
    return [
        (
            "All" if len(holders[each]) == everyone else ", ".join(holders[each]),
            sentence(of_each(each, len(holders[each]))),
        )
        for each in sorted(weights, key=lambda reason: -weights[reason])
    ]
