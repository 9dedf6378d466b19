"""The notes that tell a client how to read each part of a report."""

from collections.abc import Iterator
from dataclasses import dataclass

from likewise.reasoner.explain.grid import Grid
from likewise.reasoner.explain.timeline import index_name
from likewise.reasoner.reuse.costs import DISSENT, OUT_OF_LINE, PATH, PINNED, SET_WEIGHT, STRUCTURE

_COSTS = {
    OUT_OF_LINE: "“Out of line” is for a value that does not fit the analog's own attributes.",
    STRUCTURE: "“Structure” is for parts and relations that it does not share with the target.",
    PATH: "“Path” is for how poor a guide its kind of link has been.",
    DISSENT: "“Dissent” is for disagreeing with the other analogs.",
    PINNED: "“Pinned” takes off what a pinned analog costs beyond the best.",
    SET_WEIGHT: "“Override” is what brings the weights to those that were set.",
}


@dataclass(frozen=True)
class Captions:
    """The notes of one report."""

    of: Grid

    @property
    def _band(self) -> str:
        return f"{100 * self.of.figures.estimate.level:g}% confidence band"

    @property
    def grid(self) -> str:
        return " ".join(self._on_the_grid())

    def _on_the_grid(self) -> Iterator[str]:
        grid, analogs = self.of, self.of.figures.in_grid
        steps = [step for analog in analogs for step in grid.steps(analog)]
        yield "Each analog's known value is adjusted for how it differs from the target."
        if not grid.figures.multiplies:
            if grid.percent and grid.any_shares(analogs):
                timed = any(map(grid.figures.is_time, grid.lines))
                yield f"Each percentage is of the known value{', once adjusted for time' * timed}, and they add up."
        elif grid.percent:
            yield "Each percentage is applied to the running value, in the order shown."
        else:
            yield (
                "The figures shown are amounts, which add up down each column. The rates behind them are proportional, "
                "so each amount depends on the value reached in the lines above it."
            )
        if any(step.spared for step in steps):
            yield "A fixed amount is not scaled by the lines below it."
        elif grid.figures.multiplies and any(step.factor is None for step in steps):
            yield "Fixed amounts come last."
        if any(each.date is not None for each in analogs) and not any(map(grid.figures.is_time, grid.lines)):
            yield "No adjustment is made for time."
        if any(None in step.adjustment.analog for step in steps):
            yield "Where an analog's value is unknown, it is adjusted as such cases were found to need."
        yield "A dash is no adjustment: the two agree, or the difference is too slight or too unsure to count."
        if grid.any_shares(analogs):
            yield "Net and gross are the amounts summed with and without their signs, over the known value."

    @property
    def links(self) -> str:
        if not any(each.path for each in self.of.figures.in_list):
            return ""
        return (
            "An arrow points from a thing to its value of the property that is named. The adjustment for a link "
            "follows from how the values at the two ends of such links compare among the known cases."
        )

    @property
    def costs(self) -> str:
        names = {name for analog in self.of.figures.listed for name, cost in analog.costs.items() if cost}
        return " ".join(
            [
                "A cost here is a score with no unit. An analog has one for each way in which it is unlike the target.",
                *(text for name, text in _COSTS.items() if name in names),
                "Each weight is in proportion to exp(−cost).",
            ]
        )

    @property
    def rates(self) -> str:
        text = (
            "Each plot shows what the target (the diamond) would gain or lose if that one attribute were different, "
            f"with a {self._band}. An analog is adjusted by the opposite. Grey bars show where the known cases lie. "
            "Dots about a curve are the analogs as they were adjusted: one lies off it where its other attributes "
            "change the rate, or where the step was too slight or too unsure to take."
        )
        if self.of.figures.multiplies and not self.of.percent:
            text += " A rate is given at the target's value, and grows in proportion to an analog's."
        return text

    @property
    def time(self) -> str:
        index = self.of.figures.estimate.circumstances.index
        if index is None:
            is_used = any(map(self.of.figures.is_time, self.of.lines))
            return (
                "There is no index. This curve, which was learned with the other rates, shows what the target would "
                f"gain or lose at another date, with a {self._band}. "
                + ("The analogs are adjusted along it." if is_used else "It gave no adjustment that counted.")
            )
        text = f"Each analog's value is first carried in time by {index_name(index)}."
        if index.periods:
            text += " Grey dots are the levels of single periods, larger where there were more cases."
        return text + f" The shading is a {self._band}." * bool(index.errors)

    @property
    def date_mark(self) -> str:
        year = self.of.figures.estimate.circumstances.base_year
        return "valuation date" if year is None else f"money of {year}"
