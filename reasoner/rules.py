"""Applying a user's Prolog rules to an estimate. docs/rules.md describes them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import exp, fsum, hypot, inf, log
from pathlib import Path
from typing import Any, Self

from likewise.kb.errors import LikewiseError
from likewise.kb.names import folded
from likewise.kb.read.files import File
from likewise.kb.read.sources import naming
from likewise.kb.table import Attribute
from likewise.reasoner.estimate.result import Adjustment, Analog, Cell, Estimate
from likewise.reasoner.prolog.bridge import PROLOG, OverdueError
from likewise.reasoner.prolog.terms import Term

DEADLINE = 10.0

Values = Mapping[str, Cell]


def case_term(name: str, values: Values) -> Term:
    pairs = [
        Term("-", folded(key), folded(cell) if isinstance(cell, str) else cell)
        for key, cell in values.items()
        if cell is not None
    ]
    return Term("case", folded(name), pairs)


@dataclass(frozen=True, slots=True)
class Rules:
    """A file of rules. It is sent with each request, so no knowledge base can see another's."""

    file: str
    text: str

    @classmethod
    def at(cls, path: Path) -> Self:
        with naming(path):
            rules = cls(str(path), File.at(path).text(None))
        rules.ask(Term("check"), "", [])
        return rules

    def ask(self, request: Term, quantity: str, attributes: Sequence[str]) -> Any:
        try:
            reply = PROLOG.ask(
                Term("rules", self.text, folded(quantity), list(map(folded, attributes)), request), DEADLINE
            )
        except OverdueError:
            raise LikewiseError(f"{self.file}: the rules ran for more than {DEADLINE:g} s, and were stopped.") from None
        if isinstance(reply, dict):
            where = f", line {reply['line']}" if reply["line"] else ""
            raise LikewiseError(f"{self.file}{where}: {reply['message']}")
        return reply


@dataclass(frozen=True, slots=True)
class Ruling:
    """The rules, as they bear on one quantity of one target."""

    rules: Rules
    quantity: Attribute
    attributes: Mapping[str, Attribute]
    target: Values

    def _ask(self, kind: str, *arguments: Any) -> Any:
        return self.rules.ask(
            Term(kind, case_term("target", self.target), *arguments), self.quantity.name, list(self.attributes)
        )

    def exclusions(self, cases: Sequence[tuple[str, Values]]) -> list[str | None]:
        """Return, for each case, the name of the first rule that excludes it."""
        return [names[0] if names else None for names in self._ask("exclude", [case_term(*case) for case in cases])]

    def adjusted(self, estimate: Estimate, values_of: Callable[[str], Values], everyone: Sequence[Values]) -> Estimate:
        """Put the rules' adjustments in place of the learned ones. `everyone` stands for the typical case."""
        by_key = {folded(name): attribute for name, attribute in self.attributes.items()}
        named = {analog.case: values_of(analog.case) for analog in estimate.analogs if analog.case}
        cases = [self.target, *named.values(), *everyone]
        analogs, fired = list(estimate.analogs), []
        for key, worths in self._ask("adjust", [case_term("", values) for values in cases]):
            attribute, own = by_key[key], worths[0]
            usual = [each[0] for each in worths[1 + len(named) :] if each]
            rule = next((each[1] for each in worths if each and each[1]), None)
            if not own or rule is None:
                continue
            theirs = {None: fsum(usual) / len(usual) if usual else None} | {
                case: each[0] if each else None for case, each in zip(named, worths[1:], strict=False)
            }
            for at, analog in enumerate(analogs):
                if (worth := theirs[analog.case]) is not None and analog.path is None and not analog.pair:
                    cells = (
                        (named[analog.case][attribute.name] if analog.case else None,),
                        (self.target[attribute.name],),
                    )
                    kept = tuple(
                        each for each in analog.adjustments if attribute.name not in (a.name for a in each.attributes)
                    )
                    analogs[at] = _with_amount(
                        replace(analog, adjustments=kept),
                        Adjustment((attribute,), *cells, 0, own[1] or rule, own[0] - worth),
                        estimate,
                    )
                    fired.append(own[1] or rule)
        return _reblended(estimate, analogs, list(dict.fromkeys(fired))) if fired else estimate

    def bounded(self, estimate: Estimate) -> Estimate:
        floors, ceilings = self._ask("bound")
        (least, floor), (most, ceiling) = (
            max(floors, default=(-inf, "")),
            min(ceilings, default=(inf, "")),
        )
        if least > most:
            raise LikewiseError(f'{self.rules.file}: the rules "{floor}" and "{ceiling}" leave no possible value.')
        fired = [name for name, binds in ((floor, estimate.low < least), (ceiling, estimate.high > most)) if binds]
        value, low, high = (
            float(min(max(each, least), most)) for each in (estimate.value, estimate.low, estimate.high)
        )
        if value != estimate.value:
            rule = floor if value == least else ceiling
            estimate = estimate.moved_to(value, rule, rule)
        limits = min(low, max(float(least), estimate.limits[0])), min(float(most), estimate.limits[1])
        return replace(estimate, low=low, high=high, limits=limits, rules=(*estimate.rules, *fired))

    def derived(self, level: float, part: Callable[[str], float | Estimate]) -> Estimate | None:
        """Apply a formula to parts that are known or estimated, taking their errors to be independent."""
        if not (formula := self._ask("formula")):
            return None
        rule, text, names = formula
        parts = [part(name) for name in names]
        centre = [each.value if isinstance(each, Estimate) else each for each in parts]
        estimated = [(at, each) for at, each in enumerate(parts) if isinstance(each, Estimate)]
        ends = [[*centre[:at], end, *centre[at + 1 :]] for at, each in estimated for end in (each.low, each.high)]
        value, *moved = self._ask("derive", [centre, *ends])
        forward, back = (log, exp) if min([value, *moved]) > 0 else (float, float)
        shifts = [sorted(forward(end) - forward(value) for end in moved[at : at + 2]) for at in range(0, len(moved), 2)]
        low = back(forward(value) - hypot(*(min(0, down) for down, _ in shifts))) if shifts else value
        high = back(forward(value) + hypot(*(max(0, up) for _, up in shifts))) if shifts else value
        if estimated:
            first = estimated[0][1]
            base = replace(
                first, analogs=tuple(replace(each, lends=each.lends or first.attribute) for each in first.analogs)
            )
        else:
            base = Estimate(
                self.quantity,
                value,
                value,
                value,
                level,
                "linear",
                (Analog(None, 1.0, value, value, (), "known parts"),),
            )
        return replace(
            base.moved_to(value, rule, rule) if estimated else base,
            attribute=self.quantity,
            low=max(low, 0.0) if min([value, *moved]) >= 0 else low,
            high=high,
            formula=text,
            findings=(),
            limits=(0.0 if min([value, *moved]) >= 0 else -inf, inf),
            calibration=None,
            accuracy=None,
            scenery=None,
            parts=dict(zip(names, parts, strict=True)),
            rules=tuple(dict.fromkeys((rule, *(name for _, each in estimated for name in each.rules)))),
            warnings=tuple(dict.fromkeys(warning for _, each in estimated for warning in each.warnings)),
        )


def _with_amount(analog: Analog, adjustment: Adjustment, estimate: Estimate) -> Analog:
    """Add a fixed amount after the other adjustments; on the log scale, as the factor that has that effect."""
    before, amount = analog.total(estimate.scale == "log"), adjustment.amount or 0
    if estimate.scale == "log" and before + amount <= 0:
        raise LikewiseError(f'The rule "{adjustment.rule}" takes {analog.label} to zero or below. Lower its amount.')
    added = (
        (replace(adjustment, effect=1 + amount / before if estimate.scale == "log" else float(amount)),)
        if amount
        else ()
    )
    return replace(analog, adjustments=(*added, *analog.adjustments), adjusted=before + amount)


def _reblended(estimate: Estimate, analogs: Sequence[Analog], fired: Sequence[str]) -> Estimate:
    """Blend changed analogs with the same weights; the range moves with the value."""
    forward, back = (log, exp) if estimate.scale == "log" else (float, float)
    value = back(fsum(analog.weight * forward(analog.adjusted) for analog in analogs))
    low, high = (back(forward(end) + forward(value) - forward(estimate.value)) for end in (estimate.low, estimate.high))
    low = max(low, min(0.0, value)) if estimate.low >= 0 else low
    return replace(estimate, value=value, low=low, high=high, analogs=tuple(analogs), rules=(*estimate.rules, *fired))
