"""What a report says of its question: the target, the dates, the source, the rules, and what is signed."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from importlib.metadata import version
from pathlib import PurePath
from typing import Any, ClassVar, NamedTuple
from urllib.parse import unquote

from likewise.kb.display import in_a_list, is_money, printable, shown, with_unit
from likewise.kb.graph import BACKWARD
from likewise.kb.names import local_name
from likewise.kb.origin import Origin
from likewise.kb.read.examples import EXAMPLES, example_named
from likewise.kb.table import Attribute, Cell
from likewise.ontologies.vocabulary import TYPE
from likewise.reasoner.explain import method
from likewise.reasoner.explain.answer import Answer
from likewise.reasoner.explain.figures import Figures, sentence
from likewise.reasoner.explain.timeline import index_name
from likewise.reasoner.proof.circumstances import Circumstances
from likewise.reasoner.proof.tree import Formula
from likewise.reasoner.proof.wording import name_of
from likewise.reasoner.similarity.place import coordinates_in

# So many of the target's values stand above the signature.
_NAMING = 5


class Fact(NamedTuple):
    """One attribute of the target, as a cell and in words with its unit."""

    attribute: Attribute
    cell: Cell
    text: str


@dataclass(frozen=True)
class Particulars:
    """Those of one estimate."""

    estimate: Answer

    signing: ClassVar = ("Prepared by", "Title or licence", "Signature", "Date")

    @cached_property
    def figures(self) -> Figures:
        return Figures(self.estimate)

    @cached_property
    def _resting_on(self) -> "Particulars":
        """Those of the estimate whose cases this one rests on: its own, or a formula's first estimated part's."""
        parts = (part for part in self.estimate.parts.values() if isinstance(part, Answer))
        return next((Particulars(part)._resting_on for part in parts), self)

    @cached_property
    def _setting(self) -> Circumstances:
        """The dates, the money and the index that hold of every estimate that this one rests on."""
        parts = [Particulars(part)._setting for part in self.estimate.parts.values() if isinstance(part, Answer)]
        first, *others = parts or [self.estimate.circumstances]
        names = ("date", "as_of", "base_year", "index")
        apart: dict[str, Any] = {n: None for n in names if any(getattr(e, n) != getattr(first, n) for e in others)}
        is_timed = not apart.keys() & {"date", "as_of"} and all(each.time for each in others)
        return replace(first, time=first.time if is_timed else None, **apart)

    @property
    def _has_typed_terms(self) -> bool:
        """Whether some term was typed or looked up, so that nothing says in what money it is."""
        parts = (part for part in self.estimate.parts.values() if not self.has_a_target)
        return any(not isinstance(part, Answer) or Particulars(part)._has_typed_terms for part in parts)

    @property
    def has_a_target(self) -> bool:
        """A formula that a user typed is about no one case."""
        first = self.estimate.proof.steps[0]
        return not (isinstance(first, Formula) and first.is_typed)

    @property
    def title(self) -> str:
        subject = f" of {name_of(self.estimate.label)}" if self.estimate.label else ""
        what = f"{self.estimate.attribute.label}{subject}"
        return f"{printable(self.estimate.title)}: estimated {what}" if self.estimate.title else f"Estimated {what}"

    @property
    def made(self) -> date:
        return date.today()

    @property
    def release(self) -> str:
        return f"Likewise {version('likewise')}"

    @property
    def valued_at(self) -> float | None:
        setting = self._setting
        return setting.as_of if setting.date is None else setting.date

    @property
    def dates(self) -> dict[str, float | None]:
        return {"Valuation date": self.valued_at, "Evidence up to": self._setting.as_of}

    @property
    def recorded(self) -> str | None:
        if (known := self.estimate.known) is None:
            return None
        recorded_at = self.estimate.circumstances.recorded_at
        when = "" if recorded_at is None else f" at {self.figures.when(recorded_at)}"
        return f"Its recorded value, {shown(self.estimate.attribute, known)}{when}, was hidden from the calculation."

    @property
    def summary(self) -> dict[str, str]:
        """What the estimate is as of, and what it was made from and how."""
        own = self._resting_on
        setting, when = self._setting, own.figures.when
        rules = self.estimate.question.rules
        dates = {name: when(date) for name, date in self.dates.items()}
        dates["Valuation date"] = dates["Valuation date"] or "None was given" * bool(setting.time)
        found = dates | {
            "In the money of": f"{setting.base_year}{', for the estimated terms' * self._has_typed_terms}"
            if setting.base_year
            else "",
            "Source": self._source,
            "Known cases": own._known_cases if self.has_a_target else "",
            "Library": "" if self.has_a_target else in_a_list(self._libraries),
            "Carried in time by": sentence(index_name(setting.index)).removesuffix(".") if setting.index else "",
            "Files of rules": in_a_list([PurePath(file.name).name for file in rules.own_files]) if rules else "",
            "Method": method.method_name(self.estimate),
        }
        return {name: text for name, text in found.items() if text}

    @property
    def _source(self) -> str:
        question = self.estimate.question
        is_unnamed = self.has_a_target and not question.library
        return source_in_words(question.origin) or "Cases that a program supplied" * is_unnamed

    @property
    def _libraries(self) -> list[str]:
        """Those from which its parts, at any depth, were estimated."""
        parts = [part for part in self.estimate.parts.values() if isinstance(part, Answer)]
        own = [self.estimate.question.library] if self.estimate.blend else []
        return list(dict.fromkeys(filter(None, [*own, *(name for a in parts for name in Particulars(a)._libraries)])))

    @property
    def _known_cases(self) -> str:
        blend, library = self.estimate.blend, self.estimate.question.library
        where = f"the library “{library}”" if library else ""
        if blend is None:
            return where and f"Those of {where}"
        used, whole = len(blend.distribution.values), self.before_filters
        count = f"{whole or used:,} with a value of {self.estimate.attribute.label}{f', in {where}' * bool(where)}"
        return count + f"; {used:,} of them were learned from" * (0 < used < (whole or 0))

    @property
    def before_filters(self) -> int | None:
        """How many known cases there were before any condition removed some."""
        return next((first.removed + first.left for first in self.estimate.circumstances.tallies), None)

    @cached_property
    def target(self) -> list[Fact]:
        """All that is known of it. Of the marks for the values that it might have, only those that it has."""
        target, facts = self.estimate.question.target, []
        coordinates, timing = coordinates_in(target.values) or (), self.estimate.question.timing
        for at, column in enumerate(target.values):
            attribute, cell = column.attribute, column.in_words(0) or column.cell(0)
            # The date at which it is valued is no fact about it, though the question holds it as one.
            is_valuation_date = timing and timing.time and attribute.iri == timing.time.iri
            if cell is not None and not (attribute.flag and cell == "no") and not is_valuation_date:
                text = shown(attribute, cell, 6 if at in coordinates else _in_full(cell))
                facts.append(Fact(attribute, cell, text + " (by a rule)" * (attribute.name in target.derived)))
        stated = {each.attribute.predicate for each in facts}
        links = [(iri, self._called(end)) for iri, end in target.links if iri not in stated]
        facts += (Fact(Attribute(self._called(iri), "link", iri), end, end) for iri, end in links)
        return sorted(facts, key=lambda fact: (fact.attribute.name.casefold(), fact.text))

    def _called(self, iri: str) -> str:
        name = self.estimate.question.target.labels.get(iri) or local_name(iri)
        return f"is {name.removeprefix(BACKWARD)} of" if name.startswith(BACKWARD) else name

    @cached_property
    def description(self) -> dict[str, str]:
        """The same for a reader: a property's several values together, and of a new case's classes those it names."""
        target, values = self.estimate.question.target, defaultdict[str, list[str]](list)
        named = [self._called(kind) for relation, kind in target.given.links if relation == TYPE]
        for attribute, cell, text in self.target:
            heading = attribute.label
            if attribute.flag:
                text = unquote(attribute.iri.removeprefix(f"{attribute.predicate}/"))
                heading = attribute.name.removesuffix(text).replace("_", " ").strip() or local_name(attribute.predicate)
            elif attribute.unit and heading == with_unit(attribute, attribute.unit) and not is_money(attribute):
                text = text.replace(shown(attribute, cell), shown(attribute, cell, unit=False))
            values[heading] += named if named and attribute.predicate == TYPE else [text]
        return {heading: ", ".join(dict.fromkeys(texts)) for heading, texts in values.items()}

    @property
    def rule_texts(self) -> dict[str, str]:
        """The text of each of the user's files of rules that was in force, under a title."""
        files = rules.own_files if (rules := self.estimate.question.rules) else ()
        return {f"The rules in {PurePath(file.name).name}": file.text.strip() for file in files}

    @property
    def rulings(self) -> list[str]:
        """The rules that acted, but for filters, which have their tallies; and an expert's standing overrides."""
        filters = {each.name for each in self.estimate.question.filters}
        rules = (f"The rule “{rule}” was applied." for rule in self.estimate.rules if rule not in filters)
        return [*rules, *(f"The override {each.name} was applied: {each.text}." for each in self.estimate.overrides)]

    @property
    def conclusion(self) -> str:
        """What is signed."""
        estimate, figures = self.estimate, self._resting_on.figures
        target = name_of(estimate.label) if estimate.label else "the target"
        subject = f"The {estimate.attribute.label} of {target}{f' ({estimate.title})' * bool(estimate.title)}"
        subject = subject if self.has_a_target else f"The value of {estimate.formula}"
        # The signature may stand on a page of its own, so it says what it is for.
        first = (named_by := estimate.circumstances.named_by) and named_by.label
        naming = sorted(self.description, key=lambda heading: heading != first)[:_NAMING]
        described = " It has " + "; ".join(f"{heading} {self.description[heading]}" for heading in naming) + "."
        is_cut_off = self._setting.as_of is not None
        date = "" if self.valued_at is None else f", {'as of' if is_cut_off else 'for'} {figures.when(self.valued_at)}"
        year = self._setting.base_year
        money = f", {'with its estimated terms ' * self._has_typed_terms}in the money of {year}" if year else ""
        doubt = f" Note that {self.figures.reservation}." if self.figures.reservation else ""
        value = self.figures.amount(estimate.value, True)
        return f"{subject} is estimated at {value}{date}{money}.{described * bool(naming)}{doubt}"


def source_in_words(origin: Origin) -> str:
    """Name some cases' files, with the credit that is due for an example."""

    def named(source: str) -> str:
        example = example_named(source)
        return f"{source}, {EXAMPLES[example].credit}" if example in EXAMPLES else source

    return in_a_list(list(map(named, origin.sources)))


def _in_full(cell: Cell) -> int | None:
    """Return the decimals that show a large number whole; a small one gets six digits."""
    return 2 if isinstance(cell, float) and abs(cell) >= 1000 else None
