"""A conclusion as JSON would hold it. docs/estimating.md describes the keys."""

from typing import Any

from likewise.reasoner.proof.analogs import Adjustment, Analog
from likewise.reasoner.proof.tree import Conclusion


def as_dict(conclusion: Conclusion) -> dict[str, Any]:
    """Return the whole calculation. The value can be recomputed from it."""
    parts = {name: as_dict(part) if isinstance(part, Conclusion) else part for name, part in conclusion.parts.items()}
    return {
        "quantity": conclusion.quantity,
        "case": conclusion.case,
        "value": conclusion.value,
        "low": conclusion.low,
        "high": conclusion.high,
        "level": conclusion.level,
        "unit": conclusion.attribute.unit,
        "scale": conclusion.scale,
        "combine": conclusion.combine,
        "strategy": conclusion.strategy,
        **{finding.topic: {**finding.figures, "explanation": finding.text} for finding in conclusion.findings},
        "support": conclusion.support,
        "far": conclusion.far,
        "answerable": conclusion.answerable,
        "warnings": list(conclusion.warnings),
        "target": dict(conclusion.target),
        "rules": list(conclusion.rules),
        **_present(overrides=[{"name": each.name, "states": each.text} for each in conclusion.overrides] or None),
        **_present(formula=conclusion.formula, parts=parts or None),
        "analogs": list(map(_analog, conclusion.analogs)),
        "refused": [{"case": case, "reason": reason} for case, reason in conclusion.refused.items()],
    }


def _analog(analog: Analog) -> dict[str, Any]:
    return {
        "case": analog.case,
        "weight": analog.weight,
        "value": analog.value,
        "adjusted": analog.adjusted,
        **_present(costs=dict(analog.costs) or None),
        "adjustments": list(map(_adjustment, analog.adjustments)),
        "support": analog.support,
        "reasons": list(analog.reasons),
        **_present(
            censored=analog.censored,
            similarity=analog.similarity,
            mapping=dict(analog.mapping) or None,
            within=analog.within,
            quantity=analog.quantity and analog.quantity.name,
            path=None if analog.path is None else list(analog.path),
            pair=list(analog.pair) or None,
        ),
        **analog.figures,
    }


def _adjustment(adjustment: Adjustment) -> dict[str, Any]:
    start, end = (each[0] if len(each) == 1 else list(each) or None for each in (adjustment.analog, adjustment.target))
    line = {"attribute": adjustment.attribute, "from": start, "to": end, "effect": adjustment.effect}
    return line | _present(context=adjustment.context, rule=adjustment.rule, amount=adjustment.amount)


def _present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
