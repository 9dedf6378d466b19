"""A class of past estimates with their outcomes, and the uplift that they call for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.kb.cautions import advising
from likewise.kb.display import counted
from likewise.kb.origin import Origin
from likewise.kb.table import Attribute, Floats
from likewise.reasoner.assess.overruns.uplifts import Uplift, cases_needed, uplift
from likewise.reasoner.proof.spread import Spread

_USUAL_RISKS = (0.5, 0.4, 0.3, 0.2, 0.1, 0.05)


class Outturn(NamedTuple):
    """One past case: what was estimated, and what it came to."""

    case: str
    estimated: float
    actual: float

    @property
    def overrun(self) -> float:
        return self.actual / self.estimated - 1


@dataclass(frozen=True, kw_only=True, repr=False)
class ReferenceClass:
    """Past cases, with the `risk` of overrun that is accepted and the `confidence` of the intervals.

    Parameters
    ----------
    cases : tuple of Outturn
        In rising order of their overruns.
    quantity, compared
        What the outcomes are of, and in words what they were compared with.
    conditions : tuple of str
        What chose the class.
    left_out : mapping
        For each reason, how many cases it kept out.
    estimate : float, optional
        A new estimate, to which the uplift is applied.
    """

    cases: tuple[Outturn, ...]
    risk: float
    confidence: float
    quantity: Attribute
    compared: str
    conditions: tuple[str, ...] = ()
    left_out: Mapping[str, int] = field(default_factory=dict)
    estimate: float | None = None
    origin: Origin = field(default_factory=Origin)
    notes: tuple[str, ...] = ()

    @cached_property
    def overruns(self) -> Floats:
        """Each case's outcome over its estimate, less one, in rising order."""
        return np.array([each.overrun for each in self.cases])

    @property
    def spread(self) -> Spread:
        return Spread(self.overruns)

    @property
    def share_overrun(self) -> float:
        """The share of the cases that came to more than their estimates."""
        return float((self.overruns > 0).mean())

    @property
    def total_overrun(self) -> float:
        """The overrun of all the cases added together, in which a large case counts for more."""
        return sum(each.actual for each in self.cases) / sum(each.estimated for each in self.cases) - 1

    @cached_property
    def uplift(self) -> Uplift:
        """The share to add for the chosen risk. It has a `value`, and an interval from `low` to `high`."""
        return uplift(self.overruns, self.risk, self.confidence)

    @cached_property
    def uplifts(self) -> list[Uplift]:
        """The uplifts for the chosen risk and for the usual risks that the class is large enough for."""
        risks = {self.risk, *(each for each in _USUAL_RISKS if cases_needed(each) <= len(self.cases))}
        return [uplift(self.overruns, each, self.confidence) for each in sorted(risks, reverse=True)]

    def uplifted(self, share: float | None) -> float | None:
        return None if self.estimate is None or share is None else self.estimate * (1 + share)

    @property
    def budget(self) -> float | None:
        """The new estimate with its uplift."""
        return self.uplifted(self.uplift.value)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What to know before relying on the uplift, as sentences."""
        ends = {"high": self.uplift.high, "low": self.uplift.low}
        return *self.notes, *(
            advising(
                f"With {counted(len(self.cases), 'case')}, nothing shows how {side} the true uplift may be.",
                "Widen the class.",
            )
            for side, end in ends.items()
            if end is None
        )
