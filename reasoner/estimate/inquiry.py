"""One estimate to be explained: what a strategy is told, and how it answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice
from math import inf, isfinite
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from likewise.kb.display import shown
from likewise.kb.names import folded
from likewise.kb.table import Table
from likewise.reasoner.estimate.batch import Weighed, range_around
from likewise.reasoner.estimate.interval import require_level
from likewise.reasoner.estimate.result import Analog, Estimate, Scenery
from likewise.reasoner.learn.lenders import Lenders

if TYPE_CHECKING:
    from likewise.reasoner.estimate.structured import Descriptions

NO_ANALOG = "No case that may be used is like the target in any known attribute."


class Name(NamedTuple):
    """What a lender is called in results and on screen, and the case that it is part of."""

    case: str
    label: str
    within: str | None = None


class Selection(NamedTuple):
    """A user's say in the analogs. `admit` keeps the first so many of some lenders that may be used."""

    admit: Callable[[Iterable[int], int], list[int]]
    pinned: tuple[int, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Inquiry:
    """One target. Rows are those of the library.

    Parameters
    ----------
    noun : str
        What the known cases are called together.
    barred : callable, optional
        Gives the reason why each of some rows may not lend, for those that may not. `refused` gathers them.
    home : tuple, optional
        For a case of the library, the library's descriptions and the case's row.
    """

    target: Table
    level: float
    name_of: Callable[[int], Name]
    noun: str = "all cases"
    pinned: tuple[int, ...] = ()
    barred: Callable[[Sequence[int]], dict[int, str]] | None = None
    home: "tuple[Descriptions, int] | None" = None
    refused: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_level(self.level)

    def selection(self, lenders: Lenders) -> Selection | None:
        """Return the user's say, if any, in terms of positions among `lenders`."""
        if (bars := self.barred) is None:
            return None

        def admit(nearest: Iterable[int], wanted: int) -> list[int]:
            admitted, queue, batch = list[int](), iter(nearest), wanted
            while len(admitted) < wanted and (positions := list(islice(queue, batch))):
                barred = bars(lenders.rows[positions].tolist())
                self.refused.update(barred)
                admitted += (at for at in positions if lenders.rows[at] not in barred)
                batch = min(4 * batch, 2_000)
            return admitted[:wanted]

        return Selection(admit, tuple(np.flatnonzero(np.isin(lenders.rows, self.pinned)).tolist()))

    def answered(
        self, lenders: Lenders, weighed: Weighed, analogs: Sequence[Analog], why_alone: str = NO_ANALOG
    ) -> Estimate:
        """Return the blend of `analogs` with its range and warnings; `why_alone` is the one for having no analog."""
        ranking, blended, expected_errors = weighed
        target, scale = self.target.like(lenders.cases), lenders.scale
        (low,), (high,) = range_around(lenders, blended.value, expected_errors, ranking.alone, self.level)
        return Estimate(
            attribute=lenders.quantity,
            value=float(scale.back(blended.value)[0]),
            low=float(low),
            high=float(high),
            level=self.level,
            scale=scale.name,
            limits=(0.0 if scale.log or isfinite(scale.floor) else -inf, inf),
            calibration=lenders.calibration,
            accuracy=lenders.accuracy,
            scenery=Scenery(lenders.values, lenders.partition),
            analogs=tuple(analogs),
            warnings=tuple(_warnings(lenders, target, self.level, why_alone if ranking.alone[0] else None)),
            target={column.attribute.name: cell for column in target if (cell := column.cell(0)) is not None},
        )


def _warnings(lenders: Lenders, target: Table, level: float, why_alone: str | None) -> Iterator[str]:
    name = lenders.quantity.name
    if why_alone:
        yield f"{why_alone} This is only the typical {name}."
    for theirs, column, (low, high) in zip(lenders.cases, target, lenders.ranges.tolist(), strict=True):
        value, attribute = column.cell(0), theirs.attribute
        if isinstance(value, float) and not low <= value <= high:
            known = f"{shown(attribute, low, unit=False)} to {shown(attribute, high)}"
            yield f"{attribute.name} is {shown(attribute, value)}, outside the range of the known cases ({known})."
        elif isinstance(value, str) and (names := lenders.categories.get(attribute.iri)) and folded(value) not in names:
            near = get_close_matches(folded(value), names, n=1)
            yield f'No known case has {attribute.name} "{value}", so it counts as unknown.' + (
                f' Did you mean "{near[0]}"?' if near else ""
            )
    if caution := lenders.calibration.caution(level):
        yield caution
    if lenders.set_aside:
        yield f"{name} is positive but for {lenders.set_aside} of the cases, which were not used as analogs."
