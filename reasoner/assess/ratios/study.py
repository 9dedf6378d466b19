"""A ratio study: the measures of all the sales, of each stratum and of each period."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from likewise.kb.errors import LikewiseError
from likewise.kb.outputs import Inputs
from likewise.kb.table import Attribute, Column, Floats, Ints
from likewise.kb.write import write_text
from likewise.reasoner.assess.ratios import measures
from likewise.reasoner.assess.ratios.measures import Sample
from likewise.reasoner.assess.ratios.standard import Criteria, Figure, Requirement, Verdict
from likewise.reasoner.assess.ratios.strata import require_few_strata, strata
from likewise.reasoner.explain.text import wrapped

_MOST_NAMED = 3


@dataclass(frozen=True, slots=True)
class Sales:
    """What is studied: for each of some cases a value, a price, and perhaps a stratum and a time."""

    cases: Sequence[str]
    values: Column
    prices: Column
    by: Column | None = None
    time: Column | None = None


@dataclass(frozen=True, slots=True)
class Measure:
    """One statistic, its confidence interval from `low` to `high`, and the standard's verdict.

    Parameters
    ----------
    leaning : str, optional
        What it means that the value is outside the standard's range, such as `regressive`.
    """

    value: float | None
    low: float | None
    high: float | None
    verdict: Verdict
    leaning: str | None


class Outlier(NamedTuple):
    """A sale that trimming removed."""

    case: str
    value: float
    price: float
    ratio: float


@dataclass(frozen=True, slots=True)
class Stratum:
    """The measures of some sales, after those outside their own `trim_points` were `trimmed`."""

    name: str
    sales: int
    measures: dict[str, Measure]
    trim_points: tuple[float, float] | None
    trimmed: tuple[Outlier, ...]
    sample: Sample = field(compare=False, repr=False)

    @property
    def judged(self) -> bool:
        """Whether it has sales enough for any verdict."""
        return any(each.verdict != "too few sales" for each in self.measures.values())

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "sales": self.sales,
            **{name: asdict(measure) for name, measure in self.measures.items()},
            "trim_points": self.trim_points and list(self.trim_points),
            "trimmed": [each._asdict() for each in self.trimmed],
        }


class ValueGroup(NamedTuple):
    """One of the VEI's groups: the sales whose proxies for market value run from `least` to `most`."""

    least: float
    most: float
    sales: int
    median_ratio: Measure


@dataclass(frozen=True, slots=True)
class RatioStudy:
    """Values compared with sale prices, by the IAAO's Standard on Ratio Studies. `ratio_study` returns one.

    `study["cod"]` gives that measure for all the sales, with its `value`, `low`, `high` and `verdict`. The other
    measures are "median_ratio", "prd", "prb" and "vei". docs/ratio-studies.md defines them.

    Attributes
    ----------
    left_out : tuple of str
        The cases that give no ratio, since they lack a positive value or price.
    """

    value: Attribute
    price: Attribute
    criteria: Criteria
    overall: Stratum
    value_groups: tuple[ValueGroup, ...]
    by: Attribute | None
    strata: tuple[Stratum, ...]
    time: Attribute | None
    periods: tuple[Stratum, ...]
    left_out: tuple[str, ...]
    inputs: Inputs = field(compare=False, repr=False)

    def __getitem__(self, measure: str) -> Measure:
        return self.overall.measures[measure]

    @property
    def warnings(self) -> tuple[str, ...]:
        """What to know before relying on the study, as sentences."""
        return tuple(self._warnings())

    def _warnings(self) -> Iterator[str]:
        if self.left_out:
            named = ", ".join(self.left_out[:_MOST_NAMED]) + ", …" * (len(self.left_out) > _MOST_NAMED)
            yield (
                f"Cases without a positive {self.value.label} and {self.price.label} give no ratio, and the study "
                f"leaves out {len(self.left_out):,} ({named})."
            )
        if self.by is not None and self.by in (self.value, self.price):
            seeming = "regressive" if self.by == self.price else "progressive"
            yield f"Strata of {self.by.label} make even fair values look {seeming}. Judge that by the VEI and the PRB."

    def to_frame(self) -> pd.DataFrame:
        """Return a row for all the sales and one for each stratum, with each measure, its interval and its verdict."""
        return pd.DataFrame(
            {"stratum": each.name, "sales": each.sales, "trimmed": len(each.trimmed)}
            | {
                f"{name}_{part}".removesuffix("_value"): getattr(measure, part)
                for name, measure in each.measures.items()
                for part in ("value", "low", "high", "verdict")
            }
            for each in (self.overall, *self.strata)
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the whole study, as JSON would hold it."""
        ranges = {name: [each.least, each.most] for name, each in self.criteria.requirements.items()}
        return asdict(self.criteria) | {
            "ranges": ranges,
            "overall": self.overall.to_dict(),
            "value_groups": [
                each._asdict() | {"median_ratio": asdict(each.median_ratio)} for each in self.value_groups
            ],
            "by": self.by and self.by.name,
            "strata": [each.to_dict() for each in self.strata],
            "time": self.time and self.time.name,
            "periods": [each.to_dict() for each in self.periods],
            "left_out": list(self.left_out),
            "warnings": list(self.warnings),
        }

    def explain(self) -> str:
        """Return the study and its warnings as text. Printing it shows the same."""
        from likewise.reasoner.assess.ratios.text import study_text  # Here, because that module imports this one.

        warnings = "\n".join(wrapped(f"Warning: {each}") for each in self.warnings)
        return f"{study_text(self)}\n\n{warnings}".rstrip()

    def __str__(self) -> str:
        return self.explain()

    def body(self) -> str:
        """Return the tables and plots as markup, for a page that has the report's styles."""
        from likewise.reasoner.assess.ratios.page import rendered  # Here, so that only a page waits for Jinja.

        return rendered("study.html", study=self, alone=False)

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """Return the study as one self-contained page, and write it to `path` if given."""
        from likewise.reasoner.assess.ratios.page import study_page

        text = study_page(self)
        if path is not None:
            self.inputs.require_outputs(Path(path))
            write_text(text, Path(path))
        return text


def require_usable(by: Column | None, time: Column | None) -> None:
    """Refuse columns that cannot give strata or periods."""
    if by is not None:
        require_few_strata(by)
    if time is not None and not time.attribute.numeric:
        raise LikewiseError(f'"{time.attribute.name}" is not a date or a number, so it gives no time order.')


def _judged(figure: Figure, requirement: Requirement) -> Measure:
    return Measure(*figure, requirement.verdict(figure), requirement.leaning(figure))


def _stratum(name: str, sales: Sales, rows: Ints, criteria: Criteria) -> Stratum:
    """Study some of the sales by themselves. Trimming by the quartiles of all would hide a stratum that is far off."""
    values, prices, confidence = sales.values.values[rows], sales.prices.values[rows], criteria.confidence
    ratios: Floats = values / prices
    points = None if criteria.trim is None else measures.trim_points(ratios, criteria.trim)
    beyond = (ratios < points[0]) | (ratios > points[1]) if points else np.zeros(len(rows), bool)
    outliers = (
        Outlier(sales.cases[rows[at]], float(values[at]), float(prices[at]), float(ratios[at]))
        for at in np.flatnonzero(beyond)
    )
    sample = Sample.of(values[~beyond], prices[~beyond])
    figures = {
        "median_ratio": measures.median_ratio(sample.ratios, confidence),
        "cod": measures.cod(sample, confidence),
        "prd": measures.prd(sample, confidence),
        "prb": measures.prb(sample, confidence),
        "vei": measures.vei(sample, confidence),
    }
    judged = {key: _judged(figures[key], requirement) for key, requirement in criteria.requirements.items()}
    trimmed = tuple(sorted(outliers, key=lambda each: (each.ratio, each.case)))
    return Stratum(name, len(sample), judged, points, trimmed, sample)


def _value_groups(sample: Sample, criteria: Criteria) -> Iterator[ValueGroup]:
    for group in sample.value_groups():
        level = measures.median_ratio(sample.ratios[group], criteria.confidence)
        least, most = sample.proxies[group[[0, -1]]].tolist()
        yield ValueGroup(least, most, len(group), _judged(level, criteria.requirements["median_ratio"]))


def study(sales: Sales, criteria: Criteria, inputs: Inputs) -> RatioStudy:
    """Make the ratio study of the sales that have a positive value and price."""
    require_usable(sales.by, sales.time)
    value, price = sales.values.attribute, sales.prices.attribute
    for attribute in (value, price):
        if attribute.kind != "quantity" or attribute.order:
            raise LikewiseError(f'"{attribute.name}" does not hold amounts, so it gives no ratios.')
    if value.unit and price.unit and value.unit != price.unit:
        raise LikewiseError(
            f'"{value.name}" is in {value.unit} and "{price.name}" in {price.unit}. Give both in one unit.'
        )
    usable = (sales.values.values > 0) & (sales.prices.values > 0)
    if not len(rows := np.flatnonzero(usable)):
        raise LikewiseError(f'No case has both a positive "{value.name}" and a positive "{price.name}".')

    def divided(column: Column | None) -> tuple[Stratum, ...]:
        parts = [] if column is None else strata(column.take(rows))
        return tuple(_stratum(name, sales, rows[part], criteria) for name, part in parts)

    overall = _stratum("all", sales, rows, criteria)
    return RatioStudy(
        value=value,
        price=price,
        criteria=criteria,
        overall=overall,
        value_groups=tuple(_value_groups(overall.sample, criteria)),
        by=sales.by.attribute if sales.by else None,
        strata=divided(sales.by),
        time=sales.time.attribute if sales.time else None,
        periods=divided(sales.time),
        left_out=tuple(sales.cases[row] for row in np.flatnonzero(~usable).tolist()),
        inputs=inputs,
    )
