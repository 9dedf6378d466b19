"""A conclusion as JSON would hold it. docs/estimating.md describes the keys."""

from typing import Any

from likewise.kb.terms import iso_date
from likewise.reasoner.explain import s_curve
from likewise.reasoner.explain.figures import Figures
from likewise.reasoner.explain.grid import Grid
from likewise.reasoner.explain.rates import decisions_of
from likewise.reasoner.explain.risk import Risk
from likewise.reasoner.proof.analogs import Adjustment, Analog
from likewise.reasoner.proof.circumstances import Circumstances
from likewise.reasoner.proof.scenario import Scenario
from likewise.reasoner.proof.tree import Conclusion, Formula


def as_dict(conclusion: Conclusion, scenario: Scenario | None = None) -> dict[str, Any]:
    """Return the whole calculation. The value can be recomputed from it."""
    parts = {name: as_dict(part) if isinstance(part, Conclusion) else part for name, part in conclusion.parts.items()}
    before = conclusion.undecided
    return {
        "quantity": conclusion.quantity,
        "case": conclusion.case,
        "value": conclusion.value,
        "low": conclusion.low,
        "high": conclusion.high,
        "level": conclusion.level,
        "mean": conclusion.mean,
        "percentiles": conclusion.percentiles,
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
        **_risk(conclusion),
        **_present(what_if=scenario and _what_if(scenario)),
        **_circumstances(conclusion),
        **_present(decisions=[_present(**each._asdict()) for each in decisions_of(Grid(Figures(conclusion)))] or None),
        **_present(without_overrides=before and {"value": before.value, "low": before.low, "high": before.high}),
        "analogs": [_analog(each, conclusion.circumstances) for each in conclusion.analogs],
        "refused": [{"case": case, "reason": reason} for case, reason in conclusion.refused.items()],
    }


def _risk(conclusion: Conclusion) -> dict[str, Any]:
    if not isinstance(formula := conclusion.proof.steps[0], Formula) or formula.draws is None:
        return {}
    risk = Risk(Figures(conclusion), formula)
    return _present(
        at_likely_values=formula.at_likely_values,
        contingency=risk.contingency,
        point_estimate={"value": risk.point, "percentile": 100 * risk.point_share},
        s_curve=s_curve.points(conclusion.spread),
        drivers=[each._asdict() for each in risk.drivers],
        correlations=[each._asdict() for each in formula.correlations],
    )


def _what_if(new: Scenario) -> dict[str, Any]:
    return {
        "terms": [{"name": e.name, "from": e.before, "to": e.after, "typed": list(e.typed)} for e in new.supposed],
        "moved": [{"name": each.name, "from": each.before, "to": each.after} for each in new.moved],
        "value": new.value,
        "low": new.low,
        "high": new.high,
        "mean": new.mean,
        "percentiles": new.percentiles,
        "contingency": new.percentile(80) - new.percentile(50),
        "s_curve": s_curve.points(new.spread),
        "warnings": list(new.warnings),
    }


def _date(date: float | None, ours: Circumstances) -> str | float | None:
    return iso_date(date) if date is not None and (ours.time is None or ours.time.kind == "date") else date


def _circumstances(conclusion: Conclusion) -> dict[str, Any]:
    ours, index = conclusion.circumstances, None
    if ours.index:
        points = zip(ours.index.dates, ours.index.levels, strict=True)
        levels = [{"date": _date(date, ours), "time": date, "level": level} for date, level in points]
        index = {"source": ours.index.source, "yearly": ours.index.yearly, "levels": levels}
    return _present(
        time=ours.time and ours.time.name,
        date=_date(ours.date, ours),
        valuation_date=_date(ours.date, ours) if ours.is_supposed else None,
        as_of=_date(ours.as_of, ours),
        base_year=ours.base_year,
        index=index,
        filters=[_present(**each._asdict()) for each in ours.tallies] or None,
    )


def _analog(analog: Analog, ours: Circumstances) -> dict[str, Any]:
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
            identity=analog.identity,
            date=_date(analog.date, ours),
            distance_km=analog.distance,
            bearing=analog.bearing,
            learned_weight=analog.learned_weight,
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
    line |= _present(context=adjustment.context, rule=adjustment.rule, amount=adjustment.amount)
    if decision := adjustment.decision:
        line |= _present(override=decision.kind, learned=adjustment.learned, remark=decision.remark)
    return line


def _present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
