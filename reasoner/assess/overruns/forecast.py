"""The reference-class forecast that users hold, with the ways to show it."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from likewise.kb.outputs import Inputs
from likewise.kb.write import write_text
from likewise.reasoner.assess.overruns import wording
from likewise.reasoner.assess.overruns.reference_class import ReferenceClass
from likewise.reasoner.assess.overruns.uplifts import Uplift


@dataclass(frozen=True, kw_only=True, repr=False)
class Forecast(ReferenceClass):
    """A reference-class forecast: how past estimates overran, and what to add to a new one.

    `KnowledgeBase.overruns` returns one. Overruns and uplifts are shares, so 0.25 is 25%.

    Attributes
    ----------
    cases : tuple
        The past cases, each with its `estimated` and `actual` value and its `overrun`.
    risk : float
        The chance of exceeding the budget that was accepted.
    estimate : float or None
        The new estimate, if one was given.
    """

    inputs: Inputs = field(compare=False)

    def explain(self) -> str:
        """Return the class, its overruns and the uplifts as text."""
        return wording.explanation(self)

    def to_dict(self) -> dict[str, Any]:
        """Return everything, as JSON would hold it. Overruns and uplifts are shares: 0.25 is 25%."""
        return {
            **self._uplift_as_dict(self.uplift),
            "confidence": self.confidence,
            "estimate": self.estimate,
            "unit": self.quantity.unit,
            "conditions": list(self.conditions),
            "count": len(self.cases),
            "left_out": dict(self.left_out),
            "share_overrun": self.share_overrun,
            "median_overrun": self.spread.at(0.5),
            "mean_overrun": self.spread.mean,
            "total_overrun": self.total_overrun,
            "uplifts": list(map(self._uplift_as_dict, self.uplifts)),
            "warnings": list(self.warnings),
            "cases": [each._asdict() | {"overrun": each.overrun} for each in self.cases],
        }

    def _uplift_as_dict(self, uplift: Uplift) -> dict[str, float | None]:
        risk, value, low, high = uplift
        return {"risk": risk, "uplift": value, "low": low, "high": high, "budget": self.uplifted(value)}

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """Return the forecast as one self-contained page, and write it to `path` if given."""
        from likewise.reasoner.assess.overruns.page import page

        text = page(self)
        if path is not None:
            self.inputs.require_outputs(Path(path))
            write_text(text, Path(path))
        return text

    def to_xlsx(self, path: str | os.PathLike[str]) -> None:
        """Write it as a workbook, in which the uplifts follow the cases, the risks and the new estimate."""
        from likewise.reasoner.assess.overruns.workbook import write_workbook

        self.inputs.require_outputs(Path(path))
        write_workbook(self, Path(path))

    def __str__(self) -> str:
        return self.explain()

    def __repr__(self) -> str:
        return f"Forecast(cases={len(self.cases)}, uplift={self.uplift!r}, budget={self.budget!r})"
