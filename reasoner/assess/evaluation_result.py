"""What a cross-validation found: its measures, its ratio study and the estimates that they are of."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import pandas as pd

from likewise.kb.display import counted, decimals_for, printable, shown_error, visible
from likewise.kb.outputs import Inputs
from likewise.kb.table import Attribute
from likewise.kb.write import write_text
from likewise.reasoner.assess.ratios.study import RatioStudy
from likewise.reasoner.assess.ratios.text import study_text
from likewise.reasoner.explain.text import aligned, wrapped

# Analogy must beat a baseline by more than this share to be said to help.
_MARGIN = 0.02


@dataclass(frozen=True, slots=True)
class Evaluation:
    """How well known values were estimated while they were hidden. `KnowledgeBase.evaluate` returns one.

    Attributes
    ----------
    cases : int
        How many cases were held out.
    strategy : str
        The name of the strategy that was tested.
    level : float
        The level of the ranges whose coverage was measured.
    mae, baselines, standardised_accuracy, pred25, coverage, interval_score, named_weight
        The measures that docs/estimating.md defines.
    study : RatioStudy or None
        The ratio study of the estimates over the known values, if those are all positive. A quantity in a unit that
        is not money, such as km, has one only if a setting of the study is given.
    median_ratio, cod, prd, prb, vei : float or None
        That study's five measures.
    pairs : DataFrame
        Each `case` that was held out, with its `known` value, its `estimate`, and the range from `low` to `high`.
    warnings : tuple of str
        What to know before relying on the measures.
    """

    attribute: Attribute
    strategy: str
    cases: int
    folds: str
    mae: float
    baselines: dict[str, float]
    standardised_accuracy: float | None
    pred25: float
    level: float
    coverage: float
    interval_score: float
    named_weight: float
    study: RatioStudy | None = field(repr=False)
    warnings: tuple[str, ...]
    pairs: pd.DataFrame = field(compare=False, repr=False)
    inputs: Inputs = field(compare=False, repr=False)

    @property
    def median_ratio(self) -> float | None:
        return self.study["median_ratio"].value if self.study else None

    @property
    def cod(self) -> float | None:
        return self.study["cod"].value if self.study else None

    @property
    def prd(self) -> float | None:
        return self.study["prd"].value if self.study else None

    @property
    def prb(self) -> float | None:
        return self.study["prb"].value if self.study else None

    @property
    def vei(self) -> float | None:
        return self.study["vei"].value if self.study else None

    @property
    def heading(self) -> str:
        return f"{self.attribute.label}: {counted(self.cases, 'case')} held out in {self.folds}"

    @property
    def verdict(self) -> str:
        """One sentence on whether analogy does better than the median and a regression."""
        median, regression = self.baselines["median"], self.baselines["regression"]
        if self.mae >= (1 - _MARGIN) * median:
            return "Analogy does not help here: it does no better than always guessing the median."
        gain = f"{1 - self.mae / median:.0%} less error than the median"
        if self.mae >= (1 - _MARGIN) * regression:
            return f"Analogy does not help beyond a regression here, though it has {gain}."
        return f"Analogy helps: {gain}, and {1 - self.mae / regression:.0%} less than a regression."

    def error(self, value: float) -> str:
        return shown_error(self.attribute, value, visible(value, decimals_for(self.mae) + 1))

    def lines(self) -> list[list[str]]:
        """Return each measure's name, value and meaning, for a person to read."""
        measures = [
            ("Standardised accuracy", self.standardised_accuracy, ".1%", "0% is guessing at random"),
            ("Pred(25)", self.pred25, ".1%", "estimates within 25% of the truth"),
            ("Coverage", self.coverage, ".1%", f"of the {100 * self.level:g}% range"),
        ]
        rows = [
            [
                "Mean absolute error",
                self.error(self.mae),
                f"by {'analogy' if self.strategy == 'default' else self.strategy}",
            ]
        ]
        rows += (["", self.error(value), f"by the {name}"] for name, value in self.baselines.items())
        rows += ([name, format(value, style), meaning] for name, value, style, meaning in measures if value is not None)
        return rows

    def explain(self) -> str:
        """Return the measures, the ratio study and the warnings as text. Printing it shows the same."""
        paragraphs = [
            printable(self.heading),
            "\n".join(aligned(self.lines(), right=(1,))),
            wrapped(self.verdict, indent=""),
            study_text(self.study) if self.study else "",
            "\n".join(wrapped(f"Warning: {each}") for each in self.warnings),
        ]
        return "\n\n".join(filter(None, paragraphs))

    def __str__(self) -> str:
        return self.explain()

    def to_dict(self) -> dict[str, Any]:
        """Return the measures and the ratio study, as JSON would hold them."""
        apart = ("attribute", "study", "warnings", "pairs", "inputs")
        measures = [each.name for each in fields(self) if each.name not in apart]
        return {
            "quantity": self.attribute.name,
            "unit": self.attribute.unit,
            **{name: getattr(self, name) for name in (*measures, "median_ratio", "cod", "prd", "prb", "vei")},
            "study": self.study and self.study.to_dict(),
            "warnings": list(self.warnings),
            "verdict": self.verdict,
        }

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """Return the measures and the ratio study as one self-contained page, and write it to `path` if given."""
        text = page([self])
        if path is not None:
            self.inputs.require_outputs(Path(path))
            write_text(text, Path(path))
        return text


def compared(results: Sequence[Evaluation]) -> list[list[str]]:
    """Return a row for each strategy and baseline, for a person to read."""
    first = results[0]
    rows = [["Strategy", "Mean absolute error", "Pred(25)", f"Coverage of {100 * first.level:g}%", "Interval score"]]
    rows += (
        [
            each.strategy,
            first.error(each.mae),
            f"{each.pred25:.1%}",
            f"{each.coverage:.1%}",
            first.error(each.interval_score),
        ]
        for each in results
    )
    return rows + [[f"(the {name})", first.error(error), "", "", ""] for name, error in first.baselines.items()]


def page(results: Sequence[Evaluation]) -> str:
    """Return evaluations as one page that needs nothing else."""
    from likewise.reasoner.assess.ratios.page import rendered  # Here, so that only a page waits for Jinja.

    bodies = [rendered("evaluation.html", evaluation=each) for each in results]
    return str(rendered("page.html", title=f"Evaluation of {results[0].attribute.label}", bodies=bodies))
