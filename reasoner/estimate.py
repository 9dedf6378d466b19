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
    """A value, its range at `level`, and the proof that gives it.

    `analogs` are the known cases whose weighted, adjusted values come to `value`.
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
        """Return it under a title, which its reports show and with which it is saved. None leaves it as it is."""
        words = " ".join(str(title).split())
        return self if title is None else replace(self, question=replace(self.question, title=words or None))

    def what_if(self, terms: Mapping[str, Any]) -> "WhatIf":
        """Return what its formula comes to if some terms are numbers or ranges of your own, such as "15 to 25".

        The other terms are drawn again, given these where they err together.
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
    """The new value, range and percentiles under a what-if. It is shown beside its `estimate`, which is unchanged."""

    estimate: Estimate = field(compare=False)

    def explain(self) -> str:
        return self.estimate.explain()

    def to_dict(self) -> dict[str, Any]:
        """Return the estimate as JSON would hold it, with the new figures under `what_if`."""
        return self.estimate.to_dict()

    def to_html(self, path: str | os.PathLike[str] | None = None, *, percent: bool = False) -> str:
        return self.estimate.to_html(path, percent=percent)

    def to_xlsx(self, path: str | os.PathLike[str], *, percent: bool = False) -> None:
        self.estimate.to_xlsx(path, percent=percent)

    def _repr_html_(self) -> str:
        return self.estimate._repr_html_()

    def __str__(self) -> str:
        return self.explain()

    def __repr__(self) -> str:
        return f"WhatIf(value={self.value!r}, low={self.low!r}, high={self.high!r})"
