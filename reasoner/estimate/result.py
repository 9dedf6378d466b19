"""An estimate, with the whole calculation behind it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import fsum, inf, prod
from pathlib import Path
from typing import Any, NamedTuple

from likewise.kb.table import Attribute, Floats
from likewise.kb.write import write_text
from likewise.reasoner.estimate.interval import Accuracy, Calibration
from likewise.reasoner.learn.partitions import Partition
from likewise.reasoner.learn.symbols import Landmark

Cell = float | str | None


def _present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


class Scenery(NamedTuple):
    """The known values among which an estimate lies, with their levels and landmarks."""

    values: Floats
    partition: Partition
    landmarks: tuple[Landmark, ...] = ()


class Finding(NamedTuple):
    """What a theory adds to an estimate: a few sentences, and the figures in them."""

    topic: str
    text: str
    figures: Mapping[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return {**self.figures, "explanation": self.text}


@dataclass(frozen=True, slots=True)
class Adjustment:
    """What one difference does to an analog's value: added on the linear scale, multiplied on the log scale.

    `attributes` holds one attribute, or two that act together. For a path or a rule that names no
    difference, `analog` and `target` are empty. A `rule` may fix the `amount` that is added.
    """

    attributes: tuple[Attribute, ...]
    analog: tuple[Cell, ...]
    target: tuple[Cell, ...]
    effect: float
    rule: str | None = None
    amount: float | None = None

    @classmethod
    def named(cls, cause: str, effect: float, rule: str | None = None) -> "Adjustment":
        """Return one that is for no difference in attributes, such as a path's or a pair's."""
        return cls((Attribute(cause, "link", cause),), (), (), effect, rule)

    @property
    def attribute(self) -> str:
        return " × ".join(attribute.name for attribute in self.attributes)

    def to_dict(self) -> dict[str, Any]:
        start, end = (cells[0] if len(cells) == 1 else list(cells) or None for cells in (self.analog, self.target))
        return {"attribute": self.attribute, "from": start, "to": end, "effect": self.effect} | _present(
            rule=self.rule, amount=self.amount
        )


@dataclass(frozen=True, slots=True)
class Analog:
    """A case that lends its value. `case` is None for the typical case.

    Parameters
    ----------
    support : float
        How far it agrees with the target on what the quantity depends on, from 0 to 1.
    similarity : float, optional
        For structured cases, the normalised score of the structure that they share.
    within : str, optional
        For a part, the case that it belongs to.
    lends : Attribute, optional
        The quantity that `value` is of, where that may not be the one estimated.
    path : tuple of str, optional
        The links that lead to it from the target; `^` marks one that is followed backward.
    mapping, relations : tuple
        For structured cases, the entities that correspond, and the target's relations that are shared.
    pair : tuple of str
        In a proportion, the two cases whose difference adjusts this one.
    figures : mapping
        What its strategy chose or weighted it by, such as its activation.
    """

    case: str | None
    weight: float
    value: float
    adjusted: float
    adjustments: tuple[Adjustment, ...]
    label: str = "typical case"
    reasons: tuple[str, ...] = ()
    support: float | None = None
    similarity: float | None = None
    within: str | None = None
    lends: Attribute | None = None
    path: tuple[str, ...] | None = None
    mapping: tuple[tuple[str, str], ...] = ()
    relations: tuple[tuple[str, str, str], ...] = ()
    pair: tuple[str, ...] = ()
    figures: Mapping[str, float] = field(default_factory=dict)

    def total(self, multiplying: bool) -> float:
        """Return what its value comes to with its adjustments."""
        effects = [each.effect for each in self.adjustments]
        return self.value * prod(effects) if multiplying else self.value + fsum(effects)

    def to_dict(self) -> dict[str, Any]:
        return {
            "case": self.case,
            "weight": self.weight,
            "value": self.value,
            "adjusted": self.adjusted,
            "adjustments": [adjustment.to_dict() for adjustment in self.adjustments],
            "support": self.support,
            "reasons": list(self.reasons),
            **_present(
                similarity=self.similarity,
                mapping=dict(self.mapping) or None,
                within=self.within,
                quantity=self.lends and self.lends.name,
                path=None if self.path is None else list(self.path),
                pair=list(self.pair) or None,
            ),
            **self.figures,
        }


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value, its range at `level`, and the analogs whose weighted, adjusted values give it.

    Parameters
    ----------
    refused : dict
        For each case that was retrieved but may not lend its value, why not.
    known : float, optional
        The case's own value, which was hidden while it was estimated.
    rules : tuple of str
        The names of the user's rules that fired.
    parts : mapping
        Where a rule's `formula` gave the value, each of its parts, known or estimated.
    unbiased : Estimate, optional
        Where a model of human bias gave the value, the estimate that it started from.
    limits : tuple of float
        The least and greatest value that is possible.
    """

    attribute: Attribute
    value: float
    low: float
    high: float
    level: float
    scale: str
    analogs: tuple[Analog, ...] = field(repr=False)
    warnings: tuple[str, ...] = ()
    refused: dict[str, str] = field(default_factory=dict, repr=False)
    case: str | None = None
    label: str | None = field(default=None, repr=False)
    known: float | None = field(default=None, repr=False)
    combine: str = "mean"
    target: Mapping[str, Cell] = field(default_factory=dict, repr=False)
    rules: tuple[str, ...] = ()
    formula: str | None = None
    parts: Mapping[str, "float | Estimate"] = field(default_factory=dict, repr=False)
    strategy: str = field(default="default", repr=False)
    findings: tuple[Finding, ...] = field(default=(), repr=False, compare=False)
    unbiased: "Estimate | None" = field(default=None, repr=False)
    limits: tuple[float, float] = field(default=(-inf, inf), repr=False)
    calibration: Calibration | None = field(default=None, repr=False, compare=False)
    accuracy: Accuracy | None = field(default=None, repr=False)
    scenery: Scenery | None = field(default=None, repr=False, compare=False)
    question: Any = field(default=None, repr=False, compare=False)

    @property
    def quantity(self) -> str:
        return self.attribute.name

    @property
    def support(self) -> float:
        """The named analogs' structural support, averaged by their weight."""
        named = [(analog.weight, analog.support) for analog in self.analogs if analog.support is not None]
        return sum(weight * support for weight, support in named) / (sum(weight for weight, _ in named) or 1)

    @property
    def figures(self) -> dict[str, Mapping[str, Any]]:
        """The figures of each finding, by its topic."""
        return {finding.topic: finding.figures for finding in self.findings}

    def noting(self, finding: Finding) -> "Estimate":
        return replace(self, findings=(*self.findings, finding))

    def moved_to(self, value: float, cause: str, rule: str | None = None) -> "Estimate":
        """Give every analog one more adjustment, so that the blend comes to `value`."""
        if self.scale == "log" and value <= 0:
            return self._on_linear_scale().moved_to(value, cause, rule)
        multiplying = self.scale == "log"
        effect = value / self.value if multiplying else value - self.value
        step = Adjustment.named(cause, effect, rule)
        analogs = (replace(analog, adjustments=(step, *analog.adjustments)) for analog in self.analogs)
        return replace(
            self, value=value, analogs=tuple(replace(each, adjusted=each.total(multiplying)) for each in analogs)
        )

    def _on_linear_scale(self) -> "Estimate":
        """Restate factors as the amounts that they add in turn, since no factor reaches zero."""
        analogs = []
        for analog in self.analogs:
            running, amounts = analog.value, []
            for each in analog.adjustments:
                amounts.append(replace(each, effect=running * (each.effect - 1)))
                running *= each.effect
            analogs.append(replace(analog, adjustments=tuple(amounts)))
        value = fsum(each.weight * each.adjusted for each in analogs)
        return replace(self, scale="linear", analogs=tuple(analogs), value=value)

    def explain(self) -> str:
        """Return the estimate and its reasons as one screen of text."""
        from likewise.reasoner.report.text import explanation

        return explanation(self)

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """Return the report as one self-contained page, and write it to `path` if given."""
        from likewise.reasoner.report.page import page

        text = page(self)
        if path is not None:
            write_text(text, Path(path))
        return text

    def to_xlsx(self, path: str | os.PathLike[str]) -> None:
        """Write the adjustment grid with formulas that recompute to the estimate."""
        from likewise.reasoner.report.workbook import write_grids

        write_grids([self], Path(path))

    def _repr_html_(self) -> str:
        from likewise.reasoner.report.page import framed

        return framed(self)

    def __str__(self) -> str:
        return self.explain()

    def to_dict(self) -> dict[str, Any]:
        """Return everything, as JSON would hold it. The value can be recomputed from it."""
        return {
            "quantity": self.quantity,
            "case": self.case,
            "value": self.value,
            "low": self.low,
            "high": self.high,
            "level": self.level,
            "unit": self.attribute.unit,
            "scale": self.scale,
            "combine": self.combine,
            "strategy": self.strategy,
            **{finding.topic: finding.to_dict() for finding in self.findings},
            "support": self.support,
            "warnings": list(self.warnings),
            "target": dict(self.target),
            "rules": list(self.rules),
            **_present(
                formula=self.formula,
                parts={
                    name: part.to_dict() if isinstance(part, Estimate) else part for name, part in self.parts.items()
                }
                or None,
            ),
            "analogs": [analog.to_dict() for analog in self.analogs],
            "refused": [{"case": case, "reason": reason} for case, reason in self.refused.items()],
        }
