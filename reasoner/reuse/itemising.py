"""One target's adjustments as the lines of a grid, each with its attribute, its values and its context."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp

import numpy as np

from likewise.kb.table import Attribute, Floats, Ints, Mask, Table
from likewise.reasoner.curves.bases import Words
from likewise.reasoner.curves.curves import Profile
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import Adjustment, line_name
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.reuse.adjustment import Adjuster
from likewise.reasoner.similarity.dates import day_named
from likewise.reasoner.similarity.levels import Levels
from likewise.reasoner.similarity.symbols import Symbols

# A line names its context where one other attribute accounts for this share of it.
_CONTEXT_SHARE = 1 / 3
# A line for free text names so many words, and none that is worth less than this share of the first.
_MOST_WORDS, _FAINT_WORD = 4, 0.2


@dataclass(frozen=True, eq=False)
class Itemiser:
    """The lines of one target's grid. The target has the columns of the known cases."""

    known: KnownCases
    symbols: Sequence[Symbols]
    adjuster: Adjuster
    target: Table

    @cached_property
    def _members(self) -> list[list[int]]:
        """The attributes that each line shows, which a date's facets are not among."""
        facets = {facet.attribute.iri for facet in self.known.facets}
        members: list[list[int]] = [[] for _ in self.adjuster.strength]
        for at, line in enumerate(self.adjuster.line_of.tolist()):
            members[line] += [at] * (self.symbols[at].attribute.iri not in facets)
        return members

    def _attributes(self, line: int) -> tuple[Attribute, ...]:
        return tuple(self.symbols[at].attribute for at in self._members[line])

    def cost_names(self) -> list[str]:
        """Return the name under which each attribute's mismatch counts: that of its line."""
        names = [line_name(self._attributes(line)) for line in self.adjuster.line_of.tolist()]
        return names or [each.attribute.name for each in self.symbols]

    def adjustments(
        self, rows: Ints, target: Profile, analogs: Profile, effects: Floats
    ) -> list[tuple[Adjustment, ...]]:
        """Return each analog's adjustments, the largest first. `effects` is analog by line."""
        cases, multiplying = self.known.cases.take(rows), self.known.scale.log
        settings = self._settings(target, analogs, cases, effects != 0)

        def adjustment(analog: int, line: int) -> Adjustment:
            theirs = tuple(cases.columns[at].cell(analog) for at in self._members[line])
            ours, effect = tuple(self.target.columns[at].cell(0) for at in self._members[line]), effects[analog, line]
            effect = exp(effect) if multiplying else float(effect)
            return Adjustment(self._attributes(line), theirs, ours, effect, setting=settings[line])

        return [
            tuple(adjustment(analog, line) for line in np.argsort(-np.abs(own), kind="stable").tolist() if own[line])
            for analog, own in enumerate(effects)
        ]

    def _settings(self, target: Profile, analogs: Profile, cases: Table, applied: Mask) -> list[Term | None]:
        """Return, for each line, what its size depends on: words, the calendar, or the target's value of a partner."""
        cells = {column.attribute: column.cell(0) for column in self.target}
        sizes = np.abs(self.adjuster.steps(target, analogs)[0] * applied).sum(axis=0)
        partners = np.abs(self.adjuster.by_partner(target, analogs)[0] * applied[:, :, None]).sum(axis=0)
        settings: list[Term | None] = []
        for line, (size, shares) in enumerate(zip(sizes, partners, strict=True)):
            iris, partner = {each.iri for each in self._attributes(line)}, int(shares.argmax())
            parts = [facet.part for facet in self.known.facets if facet.date.iri in iris]
            day = day_named(cells, self._attributes(line)[0]) if parts else ""
            telling = shares[partner] > _CONTEXT_SHARE * size
            among = self._among(partner) if telling else None
            settings.append(Term("by_calendar", parts, day) if parts else self._by_words(line, cases) or among)
        return settings

    def _by_words(self, line: int, cases: Table) -> Term | None:
        """For free text, return the words that do most to set the target apart from its analogs, with their worth."""
        at, curves = self._members[line][0], self.adjuster.curves
        if curves.layout is None or not isinstance(basis := curves.layout.bases[at], Words) or not basis.split:
            return None
        ours, *theirs = (
            set(basis.words_in(str(table.columns[at].cell(row) or "")))
            for table in (self.target, cases)
            for row in range(table.size)
        )
        differing = Counter(word for words in theirs for word in words ^ ours)
        worth = {
            word: float(curves.tables[at][basis.numbering[word]] * self.adjuster.strength[line]) for word in differing
        }
        ranked = sorted(differing, key=lambda word: (-abs(worth[word]), word))[:_MOST_WORDS]
        named = [(word, worth[word]) for word in ranked if abs(worth[word]) >= _FAINT_WORD * abs(worth[ranked[0]]) > 0]
        return Term("by_words", named, self.known.scale.log) if named else None

    def _among(self, at: int) -> Term | None:
        symbols, cell = self.symbols[at], self.target.columns[at].cell(0)
        if cell is None or symbols.attribute.kind == "text":
            return None
        if isinstance(cell, float) and isinstance(symbols, Levels) and symbols.partition.names:
            level = symbols.partition.names[int(symbols.partition.positions(np.array(cell)))]
            return Term("among_level", symbols.attribute, level)
        return Term("among_value", symbols.attribute, cell)
