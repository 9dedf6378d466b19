"""An estimate's figures as a person reads them, with the checks that go with an adjustment grid."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import fsum

from likewise.kb.authored import key
from likewise.kb.display import DAYS_A_YEAR, decimals_for, has_cents, number, percentage, shown, visible
from likewise.kb.table import Attribute, Cell
from likewise.kb.terms import iso_date
from likewise.reasoner.proof.analogs import BEYOND_ITS_BOUND, Adjustment, Analog, weighted_mean
from likewise.reasoner.proof.tree import Bounded, Conclusion
from likewise.reasoner.proof.wording import FAR, of_each
from likewise.reasoner.similarity.place import length_text, whereabouts

SIDE_BY_SIDE = 6
# Beyond this, a factor is easier to read than a percentage.
_LARGE_FACTOR = 3


@dataclass(frozen=True)
class Figures:
    """Words and figures for one estimate, rounded to suit its range."""

    estimate: Conclusion

    @property
    def multiplies(self) -> bool:
        return self.estimate.scale == "log"

    @cached_property
    def decimals(self) -> int:
        size = abs(self.estimate.value)
        return decimals_for(min(max(self.estimate.high - self.estimate.low, size / 1000), 10 * size or 1))

    @cached_property
    def in_grid(self) -> list[Analog]:
        """The analogs that are adjusted attribute by attribute, which stand side by side."""
        analogs = [analog for analog in self.estimate.analogs if analog.case and analog.path is None]
        itemised = any(each.target for analog in analogs for each in analog.adjustments)
        # A pair is one analog's own, so it makes no line across them.
        return self._leading(analogs) if itemised and not any(each.pair for each in analogs) else []

    @cached_property
    def grid_lines(self) -> list[Adjustment]:
        return self.lines(self.in_grid)

    @cached_property
    def in_list(self) -> list[Analog]:
        """The other analogs, which get a row each."""
        analogs = self.estimate.analogs
        return self._leading([analog for analog in analogs if analog.path is not None or not self.in_grid])

    def _leading(self, analogs: list[Analog]) -> list[Analog]:
        """A theory that blends hundreds of cases has only its leading ones shown."""
        return analogs[:SIDE_BY_SIDE] if len(analogs) > 2 * SIDE_BY_SIDE and not analogs[0].costs else analogs

    @cached_property
    def listed(self) -> list[Analog]:
        """Those that are shown, in the order of their tables."""
        return [*self.in_list, *self.in_grid] if self.list_leads else [*self.in_grid, *self.in_list]

    @cached_property
    def list_leads(self) -> bool:
        """Whether there is a grid, and the analogs along links outweigh it."""
        return bool(self.in_grid) and self.blended(self.in_grid)[0] < fsum(each.weight for each in self.in_list)

    @property
    def unlisted(self) -> list[Analog]:
        shown = set(map(id, self.listed))
        return [analog for analog in self.estimate.analogs if id(analog) not in shown]

    @property
    def mean(self) -> str:
        return f"weighted {'geometric ' * self.multiplies}mean"

    @property
    def unbounded(self) -> str | None:
        """What the estimate would be without a rule's bound, if one has moved it."""
        moved = (
            each for each in self.estimate.proof.steps if isinstance(each, Bounded) and each.value != each.premise.value
        )
        if (step := next(moved, None)) is None:
            return None
        before = Figures(replace(self.estimate, proof=step.premise))
        if self.estimate.undecided:  # The same figure is then named twice, and must be rounded alike.
            before = self
        value, low, high = (before.amount(each) for each in (step.premise.value, step.premise.low, step.premise.high))
        return f'Without "{step.rule}" the estimate would be {value} ({low} to {high}).'

    @property
    def reservation(self) -> str | None:
        """What the headline must say beside the value."""
        return "the library cannot answer" if not self.estimate.answerable else FAR if self.estimate.far else None

    def amount(self, value: float, unit: bool = False) -> str:
        return shown(self.estimate.attribute, value, visible(value, self.decimals), unit)

    def known(self, analog: Analog) -> str:
        if analog.case is None:
            return self.amount(analog.value)
        return (analog.censored or "") + shown(analog.quantity or self.estimate.attribute, analog.value, unit=False)

    def adjusted(self, analog: Analog) -> str:
        return self.amount(analog.adjusted) if analog.adjustments or analog.quantity else self.known(analog)

    def effect(self, adjustment: Adjustment) -> str:
        effect = adjustment.effect
        if adjustment.amount:
            return self._with_cents(f"{adjustment.amount:+,.6g}")
        if self.multiplies and not 1 / _LARGE_FACTOR < effect < _LARGE_FACTOR:
            return f"×{number(effect, decimals_for(effect) + 1)}"
        if self.multiplies:
            return percentage(effect - 1, signed=True)
        if self._in_days:
            return f"{effect * DAYS_A_YEAR:+z,.0f} d"
        years = " y" if self.estimate.attribute.kind == "date" else ""
        decimals = max(self.decimals, decimals_for(abs(effect)) - 2) if effect else 0
        return self._with_cents(f"{'-' if effect < 0 else '+'}{number(abs(effect), decimals)}{years}")

    def _with_cents(self, text: str) -> str:
        return text + "0" * (has_cents(self.estimate.attribute) and text[-2:-1] == ".")

    @cached_property
    def _in_days(self) -> bool:
        """Whether it is a date, and no adjustment of it comes to a year."""
        effects = (each.effect for analog in self.estimate.analogs for each in analog.adjustments)
        return self.estimate.attribute.kind == "date" and all(abs(effect) < 1 for effect in effects)

    def blended(self, analogs: Sequence[Analog]) -> tuple[float, str]:
        """Return the weight of some analogs, and their blend."""
        weight = fsum(analog.weight for analog in analogs)
        shared = [replace(analog, weight=analog.weight / weight if weight else 1 / len(analogs)) for analog in analogs]
        return weight, self.amount(weighted_mean(shared, self.multiplies))

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return {id(analog): at for at, analog in enumerate([*self.listed, *self.unlisted], 1)}

    def number(self, analog: Analog) -> int:
        """Return the number by which a report's tables, plots and map refer to an analog."""
        return self._numbers[id(analog)]

    def is_weighed_by_hand(self, analog: Analog) -> bool:
        return any(each.kind == "weight" and each.case == analog.case for each in self.estimate.decisions)

    def when(self, date: float | None) -> str:
        """Spell a date as the cases give theirs: a day, or a number such as a year. It is empty if unknown."""
        time = self.estimate.circumstances.time
        if date is None or time is None:
            return "" if date is None else iso_date(date)
        return shown(time, date) if time.kind == "date" else number(date, grouped=False)

    def is_time(self, line: Adjustment) -> bool:
        time = self.estimate.circumstances.time
        return time is not None and [each.iri for each in line.attributes] == [time.iri]

    def acts_on_the_whole(self, line: Adjustment) -> bool:
        """Whether a line is for no difference in attributes, as a bound's is, and so applies to fixed amounts too."""
        return not line.target and not self.is_time(line)

    def length(self, kilometres: float) -> str:
        return length_text(kilometres, self.estimate.circumstances.in_miles)

    def whereabouts(self, analog: Analog) -> str:
        """Spell where an analog lies from the target; empty if that is unknown."""
        in_miles = self.estimate.circumstances.in_miles
        return "" if analog.distance is None else whereabouts(analog.distance, analog.bearing, in_miles)

    def lines(self, analogs: Sequence[Analog]) -> list[Adjustment]:
        """Return one adjustment for each thing that these analogs are adjusted for, the largest in all first."""
        lines, sizes = dict[tuple[Attribute, ...], Adjustment](), defaultdict[tuple[Attribute, ...], float](float)
        fixed = defaultdict[tuple[Attribute, ...], set[bool]](set)
        for each in (adjustment for analog in analogs for adjustment in analog.adjustments):
            lines.setdefault(each.attributes, each)
            sizes[each.attributes] += each.size(self.multiplies)
            fixed[each.attributes].add(each.amount is not None)
        # In the order in which they act: time first, an amount after all factors, and a bound or formula last.
        return sorted(
            lines.values(),
            key=lambda line: (
                line.attribute != BEYOND_ITS_BOUND,
                not self.is_time(line),
                not line.target,
                sorted(fixed[line.attributes]),
                -sizes[line.attributes],
            ),
        )

    def overrides_of(self, line: Adjustment) -> list[str]:
        """Return what is stated by the overrides that set points of a line's curve."""
        curves = {key(attribute.iri) for attribute in line.attributes}
        return [each.text for each in self.estimate.overrides if each.curve in curves]

    def reasons(self, names: Sequence[str]) -> dict[str, str]:
        """Return each reason with the analogs that have it, the weightiest first. `names` start with the grid's."""
        holders, weights = defaultdict[str, list[str]](list), defaultdict[str, float](float)
        for name, analog in zip(names, [*self.in_grid, *self.in_list], strict=True):
            for rank, (ground, reason) in enumerate(zip(analog.grounds, analog.reasons, strict=True), 1):
                holders[reason].append(name)
                # Each distance stands beside its analog already, so as a reason it comes last.
                weights[reason] += analog.weight / rank * (ground.name != "near")
        return {
            of_each(reason, len(holders[reason])) if holders[reason][1:] else reason: (
                "All" if len(holders[reason]) == len(self.listed) > 2 else ", ".join(dict.fromkeys(holders[reason]))
            )
            for reason in sorted(weights, key=weights.__getitem__, reverse=True)
        }


def points(cost: float) -> str:
    return f"{cost:z.2f}"


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}."


def cell_text(attribute: Attribute, cell: float | str | None) -> str:
    """Spell an attribute's value to about four digits."""
    decimals = max(0, decimals_for(abs(cell)) + 1) if isinstance(cell, float) and cell else None
    return shown(attribute, cell, decimals, unit=False)


def cells_text(line: Adjustment, cells: Sequence[Cell]) -> str:
    """Spell the target's or an analog's side of a line."""
    return ", ".join(map(cell_text, line.attributes, cells))


def adjustment_for(analog: Analog, line: Adjustment) -> Adjustment | None:
    return next((each for each in analog.adjustments if each.attributes == line.attributes), None)


def cells_of(analog: Analog, line: Adjustment) -> tuple[Cell, ...]:
    """Return an analog's side of a line, whether or not it was adjusted for that."""
    if found := adjustment_for(analog, line):
        return found.analog
    return tuple(analog.cells[each] for each in line.attributes if each in analog.cells)


def cost_names(analogs: Sequence[Analog]) -> list[str]:
    """Return what these analogs have costs for, the largest in all first."""
    names = dict.fromkeys(name for analog in analogs for name, cost in analog.costs.items() if cost)
    return sorted(names, key=lambda name: -fsum(abs(analog.costs.get(name, 0)) for analog in analogs))
