"""The retrievers by likeness: of attributes, and of structure. likeness.pl judges what they find."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from likewise.kb.display import shown_cut
from likewise.kb.names import folded
from likewise.kb.structure import Vocabulary
from likewise.kb.table import Cell, Column, Floats, Ints, Mask, Table
from likewise.reasoner.curves.curves import Curves
from likewise.reasoner.prolog.constants import TOP_LEVEL
from likewise.reasoner.prolog.terms import Term, fact_terms, vocabulary_term
from likewise.reasoner.retrieve.candidates import Candidate, Search
from likewise.reasoner.retrieve.index import Index, survivors_for
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.probe import Probe
from likewise.reasoner.retrieve.telling_facts import telling_facts
from likewise.reasoner.similarity.codes import UNKNOWN, Codes
from likewise.reasoner.similarity.levels import CoarseLevels, ContextualLevels, Levels
from likewise.reasoner.similarity.names import Names, matched_part
from likewise.reasoner.similarity.surroundings.shapes import is_shape
from likewise.reasoner.similarity.symbols import Symbols, encoded

# The cost of a case that shares no structure with the target: far more than its attributes usually cost.
_STRUCTURE_PENALTY = 8.0
# How much a quantity or category of another part counts in a mapping, as a share of all the target's own attributes.
_PART_ATTRIBUTE_SHARE = 0.5
# Rules judge parts one by one, so this many are screened for each case that is wanted.
_PARTS_A_CASE = 20
# Fine levels no further apart than this are called close.
_CLOSE = TOP_LEVEL // 20
# How common a likeness is, is counted among this many known cases, which are in no order.
_SHARE_SAMPLE = 5_000
# The likenesses that are not Low or High, as a season or an hour never is.
_NEARNESS = ("value", "close")
# A little over a half, since a chance that was learned is sometimes too high, and a miss among zeros costs more.
_EVEN_CHANCE = 0.55
# What a criterion says of cases that have no structure.
_FLAT = {
    "whole": True,
    "facts": [],
    "cases": [],
    "telling": [],
    "vocabulary": vocabulary_term(Vocabulary()),
    "penalty": 0.0,
}


@dataclass(frozen=True, eq=False)
class Likeness:
    """The retriever of known cases that are like a probe, in attributes or in structure.

    Parameters
    ----------
    symbols : tuple
        The similarity of each attribute.
    directions : tuple
        Whether the quantity rises, falls or only varies with each attribute; None where it may not depend on it.
    out_of_line : array
        What it costs each known case that its value is out of line with its own attributes, with its discount.
    hurdle : Curves, optional
        For a quantity with many zeros, the chance that a case's value is not zero.
    seen : int, optional
        In a fold model, how many cases it was learned from. The others say nothing of what is common.
    """

    symbols: tuple[Symbols, ...]
    index: Index
    directions: tuple[str | None, ...]
    out_of_line: Floats
    hurdle: Curves | None = None
    seen: int | None = None

    def likely_zero(self, targets: Table) -> Mask:
        return np.zeros(targets.size, bool) if self.hurdle is None else self.hurdle.fitted(targets) < _EVEN_CHANCE

    def over_the_hurdle(self, known: KnownCases, targets: Table, rows: Ints) -> Mask:
        """Mark, target by case, those that may lend. What is more likely zero than not has zeros for analogs."""
        zero = known.values[rows] == 0
        lending: Mask = zero | ~(self.likely_zero(targets) & zero.any(axis=1))[:, None]
        return lending

    def in_contexts(self, reason: Term, target: Table, analog: Table, noun: str) -> Term:
        """Return a reason with the contexts named in which a target and an analog have the same place."""
        if reason.name != "alike" or reason.arguments[0].name != "placed":
            return reason
        (level, iri), *rest = reason.arguments[0].arguments, *reason.arguments[1:]
        symbols = cast(ContextualLevels, next(each for each in self.symbols if each.attribute.iri == iri))

        def context(case: Table) -> str:
            value = contexts.cell(0) if (contexts := case[iri].contexts) else None
            placed = value is not None and folded(str(value)) in symbols.by_context
            return f"{noun.removeprefix('all ')} with {symbols.category.label} {value}" if placed else noun

        ours, theirs = context(target), context(analog)
        if folded(ours) == folded(theirs):
            return Term("alike", Term("band", level, theirs), *rest)
        own = f"among {noun}" if theirs == noun else f"within its own {symbols.category.label}"
        return Term("alike", Term("placed", level, ours, own), *rest)

    def codes(self, targets: Table) -> Codes:
        return encoded(self.symbols, targets)

    def by_attributes(self, known: KnownCases, probe: Probe, wanted: int, own_group: Ints | None = None) -> Search:
        """Pass on the cases that the scan finds nearest, and the pinned ones; but none of the target's own group."""
        target, screen = known.described(probe.attributes), probe.screen
        codes = self.codes(target)[0]
        survivors = survivors_for(wanted) if (codes != UNKNOWN).any() else 0
        rough = self.index.rough_mismatch(codes)
        if own_group is not None:
            rough[known.groups == own_group] = np.inf
        nearest = screen.nearest(known.rows, rough, survivors)
        nearest = nearest[np.isfinite(rough[nearest])]
        nearest, pinned = np.sort(nearest)[None], screen.pinned_among(known.rows)
        distinct = self.index.nearest_of_their_groups(nearest, self.index.differences(codes[None], nearest))
        nearest = nearest[distinct & self.over_the_hurdle(known, target, nearest)]
        positions = np.union1d(nearest[~np.isin(known.groups[nearest], known.groups[pinned])], pinned).tolist()
        candidates = [self._candidate(known, probe, at, at, at) for at in positions]
        return Search(self._criterion(known, probe, Term("entity", -1, codes)), wanted, candidates)

    def by_structure(self, known: KnownCases, probe: Probe, wanted: int) -> Search:
        """Pass on the cases that are nearest in content and in their best part's attributes."""
        descriptions, names, screen = probe.descriptions, probe.library.names, probe.screen
        structure, row = probe.library.structure, cast(int, probe.row)
        own = structure.whole(row)
        codes, survivors = self.codes(known.described(probe.attributes))[0], max(probe.survivors, wanted)
        wholes = descriptions.wholes[known.rows]
        rough = self.index.rough_mismatch(codes) + _STRUCTURE_PENALTY * (1 - descriptions.resemblance(own)[wholes])
        depth = len(rough) if screen.admits_all else _PARTS_A_CASE * survivors
        order = np.r_[screen.pinned_among(known.rows), screen.nearest(known.rows, rough, depth)]
        admitted = np.isin(np.arange(len(rough)), order)
        nearest = [whole for whole in dict.fromkeys(wholes[order].tolist()) if whole != own][:survivors]
        candidates = [
            self._candidate(known, probe, at, whole, names[known.rows[at]])
            for whole in nearest
            for at in np.flatnonzero(admitted & (wholes == whole)).tolist()
        ]
        weight = _PART_ATTRIBUTE_SHARE * max(1.0, float(self.index.relevance[codes != UNKNOWN].sum()))
        facts = partial(descriptions.graded_facts, hidden=known.quantity.iri, weight=weight)
        criterion = self._criterion(
            known,
            probe,
            Term("entity", names[row], codes),
            whole=own == row,
            facts=facts(own),
            cases=[Term("-", whole, facts(whole)) for whole in nearest],
            telling=_telling(known, probe, candidates),
            vocabulary=vocabulary_term(structure.vocabulary),
            penalty=_STRUCTURE_PENALTY,
        )
        return Search(criterion, wanted, candidates)

    def _candidate(self, known: KnownCases, probe: Probe, at: int, case: int, entity: int | str) -> Candidate:
        # The curves see only a few shapes, so what looks out of line to them may be just what the mapping shares.
        row, out_of_line = int(known.rows[at]), 0.0 if probe.is_structured else float(self.out_of_line[at])
        evidence = Term("like", case, Term("entity", entity, self.index.codes[at]), out_of_line)
        return Candidate(row, float(known.values[at]), evidence, at, row in probe.screen.pinned)

    def _criterion(self, known: KnownCases, probe: Probe, target: Term, **structure: Any) -> Term:
        parts = {facet.attribute.iri: facet.part for facet in known.facets}
        columns = zip(known.described(probe.attributes), target.arguments[1].tolist(), strict=True)
        attributes = [
            self._attribute(at, column, code, probe.noun, parts.get(column.attribute.iri))
            for at, (column, code) in enumerate(columns)
        ]
        about = {"quantity": known.quantity.label, "attributes": attributes, "target": target}
        return Term("likeness", about | _FLAT | structure)

    @cached_property
    def _sorted_codes(self) -> Codes:
        return np.sort(self.index.codes[: self.seen][:_SHARE_SAMPLE].T, axis=1)

    def _attribute(self, at: int, target: Column, code: int, noun: str, part: str | None) -> Term:
        """`part` says which facet of a date the attribute is, if any."""
        symbols, codes = self.symbols[at], self._sorted_codes[at]

        def share(start: int, end: int) -> float:
            return float(np.searchsorted(codes, end, side="right") - np.searchsorted(codes, start)) / len(codes)

        # A shape is given as a reason by the fact itself, not by its count.
        is_reason = code != UNKNOWN and self.directions[at] and not is_shape(symbols.attribute)
        spans = list(_likenesses(symbols, target.cell(0), code, noun)) if is_reason else []
        # A number that only stands for a level is no more the target's than any other in that level.
        if target.levels_of(0) and not isinstance(symbols, ContextualLevels):
            spans = [span for span in spans if span[2].name not in _NEARNESS]
        # Beyond the known range all values have the code of its end, though none of them is that value or near it.
        if isinstance(symbols, Levels) and not symbols.spans(target.values)[0]:
            spans = [span for span in spans if span[2].name not in _NEARNESS]
        if part:
            spans = [(start, end, Term(part, *like.arguments)) for start, end, like in spans if like.name in _NEARNESS]
        # An author has said that a case's place in its context matters, however many share it.
        commonest = 1 / 3 if isinstance(symbols, ContextualLevels) else 1.0
        ranges = [Term("range", start, end, like, min(share(start, end), commonest)) for start, end, like in spans]
        tie = Term(
            "stated" if self.index.supported[at] else "learned",
            Term((None if part else self.directions[at]) or "varies"),
        )
        scale = Term("levels" if isinstance(symbols, Levels) else "names", ranges)
        return Term(
            "attribute", f"the {part}" if part else symbols.attribute.label, float(self.index.relevance[at]), scale, tie
        )


def _telling(known: KnownCases, probe: Probe, candidates: list[Candidate]) -> list[list[Term]]:
    """Return the target's facts that bear on the quantity, as reasons.pl takes them."""

    def among(marked: Mask) -> list[str]:
        return [probe.library.names[each.row] for each in candidates if marked[each.position]]

    return [
        [Term("telling", fact_terms(t.facts), t.shape, among(t.has_shape), among(t.has_facts)) for t in effect]
        for effect in telling_facts(probe.library, cast(int, probe.row), known)
    ]


def _likenesses(symbols: Symbols, value: Cell, code: int, noun: str) -> Iterator[tuple[int, int, Term]]:
    """Yield spans of codes that hold the target's, each with what two values in it have in common; the best first."""
    if isinstance(symbols, ContextualLevels):
        level, first, last = symbols.third_of(code)
        yield first, last, Term("placed", level, symbols.attribute.iri)
        return
    if isinstance(symbols, CoarseLevels):
        yield code, code, Term("band", symbols.partition.names[code], noun)
    elif isinstance(symbols, Names) or symbols.attribute.order:
        text = str(value)
        whole = matched_part(symbols.attribute, text) == folded(text)
        yield code, code, Term("value", text if whole else " ".join(text.split()[:2]))
    if isinstance(symbols, Levels):
        stretches = [mark.value for mark in symbols.landmarks], [Term("stretch", text) for text in _stretches(symbols)]
        bands = symbols.partition.cuts, [Term("band", name, noun) for name in symbols.partition.names]
        for cuts, likenesses in (stretches, bands):
            if likenesses:
                starts = [0, *symbols.levels(np.array(cuts, float)).tolist(), TOP_LEVEL + 1]
                at = min(int(np.searchsorted(starts, code, side="right")), len(likenesses)) - 1
                yield starts[at], starts[at + 1] - 1, likenesses[at]
        yield max(0, code - _CLOSE), code + _CLOSE, Term("close")


def _stretches(levels: Levels) -> Iterator[str]:
    """Name the ranges between an attribute's landmarks."""
    marks = levels.landmarks
    values = [
        shown_cut(levels.attribute, float(f"{mark.value:.4g}" if mark.value < 1000 else mark.value)) for mark in marks
    ]
    if marks:
        yield f"below the landmark {values[0]} ({marks[0].below})"
    for at, mark in enumerate(marks):
        if at + 1 < len(marks):
            yield f"between the landmarks {values[at]} and {values[at + 1]} ({mark.above})"
        else:
            yield f"above the landmark {values[at]} ({mark.above})"
