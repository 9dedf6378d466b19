"""Bracketing: whether the analogs lie on both sides of the target."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from likewise.kb.display import in_a_list, visible
from likewise.kb.table import Attribute
from likewise.reasoner.explain.figures import cells_of
from likewise.reasoner.explain.grid import Grid, rounded
from likewise.reasoner.reuse.restating import calendar_of


class Bracket(NamedTuple):
    """Whether some analogs lie at or below the target, and some at or above it."""

    attribute: Attribute
    name: str
    target: float
    least: float
    most: float

    @property
    def figures(self) -> tuple[float, float, float]:
        return self.target, self.least, self.most

    @property
    def holds(self) -> bool:
        return self.least <= self.target <= self.most


def brackets(grid: Grid) -> Iterator[Bracket]:
    """Yield one for the value itself, and one for each number that is adjusted for."""
    figures, estimate = grid.figures, grid.figures.estimate
    quantity, analogs = estimate.attribute, [each for each in estimate.analogs if each.case]
    if not figures.in_grid or len(analogs) < 2:
        return
    if own := [grid.timed(analog) for analog in analogs if grid.is_own(analog)]:
        is_timed, is_date = any(map(figures.is_time, grid.lines)), quantity.kind == "date"
        name = f"{quantity.label} adjusted for time" if is_timed else f"known {quantity.label}"
        value = estimate.value if is_date else round(estimate.value, visible(estimate.value, figures.decimals))
        yield Bracket(
            quantity, name, value, *(each if is_date else rounded(each, grid.places) for each in (min(own), max(own)))
        )
    calendar = (time := estimate.circumstances.time) and (calendar_of(time),)
    # No case is later than the date that an estimate is as of, so time is never bracketed.
    for line in (each for each in grid.lines if not figures.is_time(each) and each.attributes != calendar):
        if len(line.target) == 1 and isinstance(target := line.target[0], float):
            cells = (cell for analog in analogs for cell in cells_of(analog, line))
            if values := [cell for cell in cells if isinstance(cell, float)]:
                yield Bracket(line.attributes[0], line.label, target, min(values), max(values))


def verdict(found: Sequence[Bracket]) -> str:
    if missed := [each.name for each in found if not each.holds]:
        return f"In {in_a_list(missed)}, the analogs all lie to one side, so the estimate reaches beyond them."
    return "On every line, some analogs lie at or below the target and some at or above it."
