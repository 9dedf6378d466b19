"""All that a report says of one estimate. The page and the workbook lay it out."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from likewise.kb.cautions import for_a_client
from likewise.kb.display import counted, in_a_list, percentage
from likewise.reasoner.explain import method
from likewise.reasoner.explain.answer import Answer
from likewise.reasoner.explain.area_map import AreaMap, map_of
from likewise.reasoner.explain.bracketing import Bracket, brackets, verdict
from likewise.reasoner.explain.breakdown import Branch, branches
from likewise.reasoner.explain.captions import Captions
from likewise.reasoner.explain.figures import Figures
from likewise.reasoner.explain.grid import Grid
from likewise.reasoner.explain.labels import Labels
from likewise.reasoner.explain.particulars import Particulars
from likewise.reasoner.explain.rates import Rate, decisions_of, rate_of
from likewise.reasoner.explain.reasons import reasons
from likewise.reasoner.explain.reconciliation import reconciliation
from likewise.reasoner.explain.risk import Risk
from likewise.reasoner.explain.timeline import Timeline, timeline_of
from likewise.reasoner.proof.analogs import Adjustment, Analog
from likewise.reasoner.proof.circumstances import Decision
from likewise.reasoner.proof.tree import Conclusion, Formula, Typed
from likewise.reasoner.proof.wording import name_of
from likewise.reasoner.retrieve.filters import Near
from likewise.reasoner.similarity.place import coordinates_in

# Analogs that have less of the weight than this between them are folded away.
_SLIGHT = 0.01


@dataclass(frozen=True)
class WorkFile:
    """One estimate's report. With `percent`, its adjustments are percentages."""

    estimate: Answer
    percent: bool = False

    @cached_property
    def figures(self) -> Figures:
        return Figures(self.estimate)

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.figures, self.percent)

    @property
    def captions(self) -> Captions:
        return Captions(self.grid)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.figures)

    @cached_property
    def particulars(self) -> Particulars:
        return Particulars(self.estimate)

    @cached_property
    def parts(self) -> dict[str, "WorkFile"]:
        """The reports of a formula's estimated parts."""
        found = {}
        for name, part in self.estimate.parts.items():
            if isinstance(part, Answer) and not isinstance(part.proof, Typed):
                found[name] = WorkFile(part, self.percent)
            elif isinstance(part, Conclusion) and part.formula:
                own = Answer(part.attribute, part.level, part.proof, label=part.label, question=self.estimate.question)
                found[name] = WorkFile(own, self.percent)
        return found

    @cached_property
    def leaves(self) -> dict[str, "WorkFile"]:
        """The reports of the parts, at any depth, that have analogs of their own."""
        found: dict[str, WorkFile] = {}
        for name, part in self.parts.items():
            found |= part.leaves if part.estimate.formula else {name: part}
        return found

    @cached_property
    def branches(self) -> list[Branch]:
        return list(branches(self.estimate, {each.attribute.name: each.text for each in self.particulars.target}))

    @cached_property
    def risk(self) -> Risk | None:
        first = self.estimate.proof.steps[0]
        return Risk(self.figures, first, self.estimate.scenario) if isinstance(first, Formula) else None

    @property
    def distribution(self) -> str:
        """A plain estimate's mean and percentiles, in a sentence."""
        estimate, amount = self.estimate, self.figures.amount
        if estimate.low == estimate.high:
            return ""
        said = in_a_list([f"P{each} is {amount(estimate.percentile(each))}" for each in (10, 50, 80, 90)])
        return f"Of the outcomes that are possible, {said}. Their mean is {amount(estimate.mean)}."

    @property
    def findings(self) -> list[str]:
        """What must be read with the value, in words for a client."""
        plain = [for_a_client(each.text) for each in self.estimate.findings if each.topic not in method.THEORY]
        return [*plain, *filter(None, [method.bid_words(self.figures)])]

    @property
    def method(self) -> list[str]:
        return list(method.method_words(self.estimate, self.estimate.question.strategy))

    @property
    def theory(self) -> list[str]:
        return list(method.theory_words(self.estimate, self.estimate.question.strategy))

    @cached_property
    def analogs(self) -> list[Analog]:
        """All of them, in the order of their numbers."""
        return [*self.figures.listed, *self.figures.unlisted]

    @property
    def decisions(self) -> list[Decision]:
        return decisions_of(self.grid)

    @cached_property
    def slight_grid(self) -> str:
        """What to call the grid if its analogs hardly count; otherwise empty."""
        analogs = self.figures.in_grid
        if not self.figures.list_leads or (weight := self.figures.blended(analogs)[0]) >= _SLIGHT:
            return ""
        return f"Adjustment grid: {counted(len(analogs), 'further analog')}, with {percentage(weight)} of the weight"

    @cached_property
    def unadjusted(self) -> list[Adjustment]:
        """A line for each further attribute in which the leading analogs were compared with the target."""
        analogs, setting = self.figures.listed, self.estimate.circumstances
        shown = {each.iri for line in self.grid.lines for each in line.attributes}
        shown |= {setting.time.iri} if setting.time and self.labels.has_dates else set()
        values = self.estimate.question.target.values
        shown |= {values.columns[at].attribute.iri for at in coordinates_in(values) or () if self.labels.has_distances}
        compared = {each.iri: each for analog in analogs for each in analog.cells if each.iri not in shown}
        facts = (fact for fact in self.particulars.target if fact.attribute.iri in compared)
        return [Adjustment((compared[fact.attribute.iri],), (), (fact.cell,), 0.0) for fact in facts]

    @cached_property
    def reasons(self) -> list[tuple[str, str]]:
        return reasons(self.figures)

    @property
    def reasons_are_theory(self) -> bool:
        return any(analog.figures for analog in self.estimate.analogs)

    @cached_property
    def area_map(self) -> AreaMap | None:
        radii = (each.kilometres for each in self.estimate.question.filters if isinstance(each, Near))
        return map_of(self.figures, min(radii, default=None))

    @cached_property
    def timeline(self) -> Timeline | None:
        return timeline_of(self.grid)

    @cached_property
    def rates(self) -> list[Rate]:
        lines = (line for line in self.grid.lines if line.target and not self.figures.is_time(line))
        return [rate for line in lines if (rate := rate_of(self.grid, line)).words or rate.notes]

    @cached_property
    def brackets(self) -> list[Bracket]:
        return list(brackets(self.grid))

    @property
    def bracketing(self) -> str:
        return verdict(self.brackets)

    @property
    def reconciliation(self) -> dict[str, str]:
        return reconciliation(self.grid)

    def label_of(self, thing: str) -> str:
        """Return what to call a refused case, or a thing in a mapping."""
        return blend.labels.get(thing, thing) if (blend := self.estimate.blend) else thing

    @property
    def refused(self) -> dict[str, str]:
        """For each reason, the nearby cases that it kept out."""
        cases = defaultdict[str, list[str]](list)
        for case, why in self.estimate.refused.items():
            cases[why].append(name_of(self.label_of(case)))
        return {why: ", ".join(own) for why, own in cases.items()}

    @property
    def further(self) -> str:
        weight, value = self.figures.blended(unlisted := self.figures.unlisted)
        return f"{counted(len(unlisted), 'further analog')}, with {weight:.1%} of the weight, come to {value}"
