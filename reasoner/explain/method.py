"""How an estimate was made, in words for a client; and apart from those, in its theory's own terms."""

from collections.abc import Iterator
from dataclasses import fields

from likewise.kb.display import number, percentage, shown
from likewise.reasoner.explain.figures import Figures
from likewise.reasoner.learn.strategy import Strategy
from likewise.reasoner.proof.tree import Conclusion, Determined, Formula, Typed

# For each strategy, what to call it and what it does.
STRATEGIES = {
    "default": (
        "Comparison with adjusted analogs",
        "The known cases that are most like the target serve as its analogs. Each one's value is adjusted for the ways "
        "in which it differs from the target, at rates learned from the known cases. The adjusted values are then "
        "averaged, and a closer analog counts for more.",
    ),
    "paper": (
        "The closest case, as it stands",
        "Each number is classed as low, medium or high among the known cases. The case that agrees with the target in "
        "most classes and categories lends its value, with no adjustment for how they differ.",
    ),
    "blending": (
        "A blend of remembered cases",
        "This models how an experienced person recalls a figure. Many known cases come to mind at once, each the more "
        "strongly the more it is like the target. Their values are averaged by that strength, with no adjustment for "
        "how they differ.",
    ),
    "proportions": (
        "Comparison by matched pairs",
        "For each analog, two other known cases are found that differ from each other just as the analog differs from "
        "the target. The change in value between those two is applied to the analog, and the results are averaged.",
    ),
    "anchoring": (
        "A person's likely answer, pulled by an anchor",
        "This predicts what a person would answer, and is not the best estimate of the value. People start from a "
        "figure that they have in mind, the anchor, move toward the value that the analogs support, and stop short.",
    ),
    "auto": (
        "Chosen automatically",
        "Several methods may be tried on the known cases, within any time limit. The one that promises the least error "
        "for a case like the target, allowing for the time that it takes, gives the estimate.",
    ),
}
# The findings whose text is in a theory's terms.
THEORY = ("blending", "proportions", "auto", "bid")


def _used(estimate: Conclusion) -> str:
    """Return the strategy that chose and weighed the analogs."""
    chosen = estimate.figures.get("auto", {}).get("chosen", estimate.strategy)
    return "default" if chosen in ("anchoring", "auto") else str(chosen)


def method_name(estimate: Conclusion) -> str:
    if isinstance(first := estimate.proof.steps[0], Formula):
        if first.is_typed:
            return "A formula" + ", worked out over draws of its uncertain terms" * bool(first.draws)
        return f"A formula, by the rule “{first.rule}”" if first.rules else f"A formula: {first.rule}"
    if isinstance(first, Determined):
        return "The value of cases that a stated determinant makes equal"
    name = STRATEGIES.get(estimate.strategy, (estimate.strategy,))[0]
    if estimate.strategy == "auto":
        name += f": {STRATEGIES[_used(estimate)][0].lower()}"
    return f"{name} (the {estimate.strategy} strategy)"


def method_words(estimate: Conclusion, strategy: Strategy) -> Iterator[str]:
    if isinstance(first := estimate.proof.steps[0], Formula):
        yield from dict.fromkeys(_formula_words(first, strategy))
        return
    if isinstance(first, Determined):
        yield "One attribute is stated to determine the value, so the cases that share it with the target give it."
        return
    yield from (
        STRATEGIES[name][1] for name in dict.fromkeys((estimate.strategy, _used(estimate))) if name in STRATEGIES
    )
    if estimate.circumstances.index:
        yield "Before all that, an index brings every value to the money of one date."
    if any(analog.path is not None for analog in estimate.analogs):
        yield "Cases linked to the target are analogs too, and count by how good a guide such links have been."
    if any(analog.similarity is not None for analog in estimate.analogs):
        yield "The cases have parts and relations, so each analog is also matched with the target part by part."
    yield from _settings_in_words(estimate, strategy)


def _formula_words(formula: Formula, strategy: Strategy) -> Iterator[str]:
    parts = [part for part in formula.parts.values() if isinstance(part, Conclusion)]
    estimated = [part for part in parts if not isinstance(part.proof, Typed)]
    yield "A rule gives the value as a formula." if formula.rules else "The value is that of a formula."
    if formula.misses:
        yield "The known cases do not bear the formula out exactly, and the range allows for how far it misses them."
    if any(isinstance(part.proof, Typed) and part.proof.typed[1:] for part in parts):
        yield "A range that was given is taken to hold the truth nine times in ten."
    if formula.draws:
        yield (
            "All the uncertain terms are drawn many times, together where they err together, and the formula is "
            "worked out for each draw. The percentiles are those of the results."
        )
    if estimated:
        yield "A part that is not known is estimated from analogs of its own."
    yield from (text for part in estimated for text in method_words(part, strategy))


def _settings_in_words(estimate: Conclusion, strategy: Strategy) -> Iterator[str]:
    """Say what each setting that the user changed does."""
    said = {
        "time": "Cases that are more recent by {} are recalled more strongly.",
        "decay": "Older cases fade at a rate of {}; at 0 they would not fade.",
        "noise": "Recall has a random part, of size {}, as a person's has.",
        "seed": "That random part is drawn with the seed {}, so that it can be repeated.",
        "mismatch": "A difference from the target weakens a case by a penalty of {}; a higher one favours the closest.",
        "temperature": "Weights are evened out by a factor of {}; a lower one favours the strongest cases.",
        "spreading": "Sharing a rare category with the target strengthens a case, by a factor of {}.",
        "association": "A shared category counts for {} at most.",
        "threshold": "No answer is recalled unless the cases together reach a strength of {}.",
        "cutoff": "Cases with a strength under {} are left out.",
        "scale": "Values are combined on the {} scale.",
        "anchor": "The anchor was given as {}.",
        "steps": "The person is taken to reconsider {} times.",
        "cost": "Each second thought costs as much as {} of a typical error; the dearer, the sooner one stops.",
        "spread": "The person expects an anchor to be off by {} typical errors.",
        "budget": "The time limit was {} seconds.",
        "price": "A second of waiting was taken to be worth {} of the error of guessing.",
    }
    for each in fields(strategy):
        if (value := getattr(strategy, each.name)) != each.default:
            text = shown(estimate.attribute, value) if each.name == "anchor" else _spelt(value)
            yield said.get(each.name, f"Its {each.name} was set to {{}}.").format(text)


def _spelt(value: object) -> str:
    return number(value) if isinstance(value, int | float) else str(value)


def theory_words(estimate: Conclusion, strategy: Strategy) -> Iterator[str]:
    yield from (finding.text for finding in estimate.findings if finding.topic in THEORY)
    values = ((each.name, getattr(strategy, each.name)) for each in fields(strategy))
    if settings := [f"{name} {_spelt(value)}" for name, value in values if value is not None]:
        yield f"Settings: {', '.join(settings)}."


def bid_words(figures: Figures) -> str | None:
    if (bid := figures.estimate.figures.get("bid")) is None:
        return None
    ratio = bid["too_high"] / bid["too_low"]
    worse, other = ("high", "low") if ratio > 1 else ("low", "high")
    times = number(max(ratio, 1 / ratio), 2)
    costs = f"Bidding too {worse} is taken to cost {times} times as much as bidding too {other} by the same amount"
    if ratio == 1:
        costs = "Bidding too high is taken to cost as much as bidding too low"
    text = (
        f"Best bid: {figures.amount(bid['value'], True)}. {costs}. The true value is below this bid with a chance of "
    )
    rival = "unanchored estimate" if figures.estimate.unbiased else "estimate"
    saving = 1 - bid["cost"] / bid["cost_of_estimate"] if bid["cost_of_estimate"] else 0
    saves = f" On average it loses {percentage(saving, 0)} less than bidding the {rival} would." * (saving >= 0.005)
    return f"{text}{100 * bid['share']:.4g}%.{saves}"
