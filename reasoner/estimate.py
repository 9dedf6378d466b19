"""The estimate that users hold: a conclusion, with the ways to show it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from likewise.kb.origin import Origin
from likewise.kb.write import write_text
from likewise.reasoner.decompose.supposing import supposing
from likewise.reasoner.explain.answer import Answer
from likewise.reasoner.explain.as_json import as_dict
from likewise.reasoner.explain.text import explanation
from likewise.reasoner.proof.scenario import Scenario
from likewise.reasoner.proof.tree import Proof
from likewise.reasoner.question import Question


@dataclass(frozen=True, repr=False)
class Estimate(Answer):
    """An estimated value, with its range and the calculation that gives it. Print it to see that calculation.

    `KnowledgeBase.estimate` and `KnowledgeBase.solve` return one.

    Attributes
    ----------
    attribute : Attribute
        The quantity that was estimated, with its `name`, `label`, `unit` and `iri`.
    level : float
        The chance that the range from `low` to `high` holds the true value.
    target : mapping
        What was known of the case that was estimated.
    case : str or None
        That case's id, if it has one.
    known : float or None
        That case's own value, if it has one. It was hidden while the case was estimated.
    strategy : str
        The name of the strategy that was used.
    proof
        The whole calculation, as a tree of steps.
    """

    @classmethod
    def of(cls, question: Question, proof: Proof) -> Self:
        target = question.target
        levels = {column.attribute.name: column.in_words(0) for column in target.values if column.levels_of(0)}
        about = target.cells | levels, target.name, target.label, target.recorded
        return cls(question.quantity, question.level, proof, question.strategy.name, *about, question=question)

    def with_origin(self, origin: Origin) -> Self:
        """Return it with another account of where its cases came from, for one that was made from a copy of them."""
        return replace(self, question=replace(self.question, origin=origin))

    def with_title(self, title: str | None) -> Self:
        """Return the estimate with a title, for its reports and for `save`. With None, the title is unchanged."""
        words = " ".join(str(title).split())
        return self if title is None else replace(self, question=replace(self.question, title=words or None))

    def what_if(self, terms: Mapping[str, Any]) -> "WhatIf":
        """Set some terms of the estimate's formula to numbers or ranges of your own, and return the `WhatIf`.

        `terms` is a mapping such as `{"steel": "15 to 25"}`. A term that is correlated with one of them moves too.
        """
        scenario = supposing(self, terms)
        return WhatIf(**vars(scenario), estimate=replace(self, scenario=scenario))

    def explain(self) -> str:
        """Return the calculation and its reasons as one screen of text."""
        return explanation(self, self.scenario)

    def to_dict(self) -> dict[str, Any]:
        """Return everything, as JSON would hold it. The value can be recomputed from it."""
        return as_dict(self, self.scenario)

    def to_html(self, path: str | os.PathLike[str] | None = None, *, percent: bool = False) -> str:
        """Return the report as one self-contained page, and write it to `path` if given.

        With `percent`, adjustments are percentages and not amounts.
        """
        # Imported here, like the workbook's writer, so that an estimate does not wait for Jinja to load.
        from likewise.reasoner.explain.page import page

        text = page(self, percent=percent)
        if path is not None:
            self.question.inputs.require_outputs(Path(path))
            write_text(text, Path(path))
        return text

    def to_xlsx(self, path: str | os.PathLike[str], *, percent: bool = False) -> None:
        """Write the report as a workbook, with formulas that recompute to the estimate."""
        from likewise.reasoner.explain.workbook import write_workbook

        self.question.inputs.require_outputs(Path(path))
        write_workbook([self], Path(path), percent)

    def _repr_html_(self) -> str:
        from likewise.reasoner.explain.page import framed

        return framed(self)

    def __str__(self) -> str:
        return self.explain()

    def __repr__(self) -> str:
        shown = ("quantity", "value", "low", "high", "level", "case")
        return f"Estimate({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"


@dataclass(frozen=True, repr=False)
class WhatIf(Scenario):
    """What a formula comes to when some of its terms are set by hand. `Estimate.what_if` returns one.

    Attributes
    ----------
    value, low, high : float
        The new value and range.
    moved : tuple
        The other terms that moved, because they are correlated with a term that was set.
    warnings : tuple of str
        What to know before relying on it.
    estimate : Estimate
        The estimate that it started from, whose figures are unchanged.
    """

    estimate: Estimate = field(compare=False)

    def explain(self) -> str:
        """Return the estimate's text, with the new figures beside the old."""
        return self.estimate.explain()

    def to_dict(self) -> dict[str, Any]:
        """Return the estimate as JSON would hold it, with the new figures under `what_if`."""
        return self.estimate.to_dict()

    def to_html(self, path: str | os.PathLike[str] | None = None, *, percent: bool = False) -> str:
        """Return the estimate's report with the new figures beside the old, and write it to `path` if given."""
        return self.estimate.to_html(path, percent=percent)

    def to_xlsx(self, path: str | os.PathLike[str], *, percent: bool = False) -> None:
        """Write the estimate's workbook, with the new figures beside the old."""
        self.estimate.to_xlsx(path, percent=percent)

    def _repr_html_(self) -> str:
        return self.estimate._repr_html_()

    def __str__(self) -> str:
        return self.explain()

    def __repr__(self) -> str:
        return f"WhatIf(value={self.value!r}, low={self.low!r}, high={self.high!r})"
