"""What the rows and columns of a report's tables are called, and how each side of a line is spelt."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from likewise.kb.display import is_money, with_unit
from likewise.kb.table import Attribute
from likewise.reasoner.explain.figures import (
    Figures,
    adjustment_for,
    cells_of,
    cells_text,
)
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import Adjustment, Analog
from likewise.reasoner.proof.tree import Conclusion
from likewise.reasoner.proof.wording import name_of, worded
from likewise.reasoner.similarity.dates import day_named


@dataclass(frozen=True)
class Labels:
    """Those of one estimate."""

    figures: Figures

    @property
    def estimate(self) -> Conclusion:
        return self.figures.estimate

    @cached_property
    def has_dates(self) -> bool:
        return any(analog.date is not None for analog in self.estimate.analogs)

    @cached_property
    def has_distances(self) -> bool:
        return any(analog.distance is not None for analog in self.estimate.analogs)

    def has_time(self, lines: Sequence[Adjustment]) -> bool:
        return any(map(self.figures.is_time, lines))

    def called(self, analog: Analog) -> str:
        return f"{self.figures.number(analog)}. {name_of(analog.label)}"

    @property
    def target_date(self) -> str:
        setting = self.estimate.circumstances
        return self.figures.when(setting.date) if setting.base_year is None else f"money of {setting.base_year}"

    def side(self, analog: Analog, line: Adjustment) -> str:
        """Spell an analog's side of a line."""
        if self.figures.is_time(line) and analog.date is not None:
            text = self.figures.when(analog.date)
        elif len(line.attributes) > 1 and analog.distance is not None:
            text = self.figures.whereabouts(analog)
        else:
            text = cells_text(line, cells_of(analog, line))
        return f"{text} {day_named(analog.cells, line.attributes[0])}".strip()

    def target_side(self, line: Adjustment) -> str:
        if self.figures.is_time(line):
            return self.target_date
        return "" if len(line.attributes) > 1 and self.has_distances else cells_text(line, line.target)

    def cause(self, line: Adjustment, analog: Analog | None = None) -> str:
        """Say what a line is for, with its unit. That of a pair is one analog's own."""
        if analog and analog.pair and line.attributes[0].kind == "link" and " → " in line.attribute:
            pair = next(each.arguments[0] for each in analog.grounds if each.name == "proportion")
            return "the change from {} ({}) to {} ({})".format(*pair.arguments)
        if analog and analog.path is not None and line.attribute.endswith("/".join(analog.path) or "itself"):
            if not analog.path:
                return f"how {self.estimate.attribute.label} goes with {(analog.quantity or line).label}"
            path = next((each.arguments[0] for each in analog.grounds if each.name == "linked"), None)
            return f"the link ({worded(Term('path', path)) if path else line.label})"
        if self.figures.is_time(line) and "time" not in line.label.casefold():
            return f"time ({line.label})"
        return line.label if line.attributes[1:] else self.named(line.attributes[0])

    @staticmethod
    def named(attribute: Attribute) -> str:
        """Return an attribute's name with its unit, unless the name or each of its values already has that."""
        return with_unit(attribute, None if is_money(attribute) else attribute.unit)

    def notes_on(self, line: Adjustment) -> list[str]:
        """Return what else a line's size depends on, and the rules that set it."""
        own = filter(None, (adjustment_for(analog, line) for analog in self.estimate.analogs))
        rules = dict.fromkeys(each.rule for each in own if each.rule and each.rule != line.attribute)
        context = "by the index" if line.is_by_index else line.context
        overruled = "by an overruled curve" if self.figures.overrides_of(line) else None
        return [*filter(None, [context, overruled]), *(f"by the rule “{rule}”" for rule in rules)]

    @property
    def known_title(self) -> str:
        return f"Known {self.named(self.estimate.attribute)}"

    @property
    def adjusted_title(self) -> str:
        return f"Adjusted {self.named(self.estimate.attribute)}"
