"""One estimate with its reasons: Prolog chooses the analogs, and they are adjusted and blended."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import exp
from typing import Any, NamedTuple

import numpy as np

from likewise.kb.display import shown
from likewise.kb.names import folded
from likewise.kb.structure import Vocabulary
from likewise.kb.table import Column, Floats, Table
from likewise.reasoner.estimate.batch import Weighed, blend_ranking, doubt
from likewise.reasoner.estimate.blend import trusting_agreement
from likewise.reasoner.estimate.inquiry import Inquiry, Selection
from likewise.reasoner.estimate.result import Adjustment, Analog, Cell, Estimate
from likewise.reasoner.estimate.retrieve import Ranking, survivors_for
from likewise.reasoner.learn.fitting import place_in
from likewise.reasoner.learn.model import Model
from likewise.reasoner.learn.symbols import UNKNOWN, CoarseLevels, Codes, Levels, matched_part
from likewise.reasoner.prolog.bridge import PROLOG
from likewise.reasoner.prolog.terms import Term, vocabulary_term


@dataclass(frozen=True, slots=True)
class Retrieved:
    """The target and the cases that survived MAC, as estimate.pl wants them.

    `lenders` maps the name of each entity that may lend to its position in the model.
    """

    target: Term
    cases: list[Term]
    lenders: dict[Any, int]
    vocabulary: Vocabulary = Vocabulary()  # noqa: RUF009
    penalty: float = 0.0
    pinned: tuple[Any, ...] = ()


Retrieve = Callable[[Model, Codes, Selection | None], Retrieved]


class Explained(NamedTuple):
    """An estimate, with its value and expected error on the working scale."""

    estimate: Estimate
    centre: float
    expected_error: float


def retrieve_flat(model: Model, codes: Codes, selection: Selection | None) -> Retrieved:
    def case(name: int, row: Codes) -> Term:
        return Term("case", name, [Term("entity", name, row)], [])

    wanted, pinned = survivors_for(model.analogs), selection.pinned if selection else ()
    if selection:
        rows = sorted(
            {*pinned, *selection.admit(np.argsort(model.index.rough_mismatch(codes), kind="stable").tolist(), wanted)}
        )
    else:
        rows = model.index.survivors(codes[None], wanted)[0].tolist()
    return Retrieved(
        case(-1, codes), [case(row, model.index.codes[row]) for row in rows], {row: row for row in rows}, pinned=pinned
    )


def explain(model: Model, inquiry: Inquiry, retrieve: Retrieve = retrieve_flat) -> Explained:
    target = inquiry.target.like(model.cases)
    codes = model.codes(target)
    retrieved = retrieve(model, codes[0], inquiry.selection(model))
    attributes = [_attribute_term(model, at, column, int(codes[0, at])) for at, column in enumerate(target)]
    vocabulary = vocabulary_term(retrieved.vocabulary)
    question = Term(
        "question", model.quantity.label, attributes, model.analogs, vocabulary, retrieved.penalty, retrieved.pinned
    )
    proof = PROLOG.ask(Term("estimate", inquiry.noun, question, retrieved.target, retrieved.cases))

    rows = np.array([retrieved.lenders[entity] for entity, *_ in proof["analogs"]], np.intp)
    # Structure ranks the analogs among themselves; it does not hand their weight to the typical case.
    best = max((similarity for *_, similarity, _, _ in proof["analogs"]), default=1)
    mismatch = np.array([mismatch for _, mismatch, *_ in proof["analogs"]], float) - retrieved.penalty * (1 - best)
    ranking = Ranking(rows[None], np.maximum(mismatch, 0)[None])
    own = model.curves.effects(target)[0]
    fitted = np.array([model.curves.typical + own.sum()])
    blended = blend_ranking(model, fitted, ranking)
    if retrieved.penalty:
        trusting = trusting_agreement(model.blending, blended, model.calibration.usual)
        blended = blend_ranking(replace(model, blending=trusting), fitted, ranking)
    expected = model.calibration.expected_errors(blended, doubt(model, target, codes))

    itemiser, cases = _Itemiser(model, target), model.cases.take(rows)
    weights, adjusted, analogs = blended.weights[0].tolist(), blended.adjusted[0], []
    effects = model.curves.effects(cases)
    for at, (_, _, support, similarity, reasons, (pairs, relations)) in enumerate(proof["analogs"]):
        name, cells = inquiry.name_of(int(model.rows[rows[at]])), [column.cell(at) for column in cases]
        analog = itemiser.analog(float(model.values[rows[at]]), cells, own - effects[at], adjusted[at], weights[at])
        structural = float(similarity) if retrieved.penalty else None
        analogs.append(
            replace(
                analog,
                **name._asdict(),
                reasons=tuple(reasons),
                support=float(support),
                similarity=structural,
                mapping=tuple(map(tuple, pairs)),
                relations=tuple(map(tuple, relations)),
            )
        )
    if weights[-1] > 0:
        typical = float(model.scale.back(np.array(model.curves.typical)))
        analogs.append(itemiser.analog(typical, [None] * len(attributes), own, adjusted[-1], weights[-1]))
    refused = {inquiry.name_of(int(model.rows[retrieved.lenders[case]])): why for case, why in proof["refusals"]}
    estimate = inquiry.answered(model, Weighed(ranking, blended, expected), analogs)
    refusals = {name.within or name.case: why for name, why in refused.items()}
    return Explained(replace(estimate, refused=refusals), float(blended.value[0]), float(expected[0]))


def _attribute_term(model: Model, at: int, column: Column, code: int) -> Term:
    symbols, value = model.symbols[at], column.cell(0)
    if isinstance(symbols, Levels):
        starts = [0, *symbols.levels(np.array(symbols.partition.cuts)).tolist()]
        bands = [Term("-", start, level) for start, level in zip(starts, symbols.partition.names, strict=False)]
        scale = Term("levels", bands, list(_stretches(symbols)))
    elif isinstance(symbols, CoarseLevels):
        scale = Term("coarse", symbols.partition.names[code] if code != UNKNOWN else "")
    else:
        text = str(value)
        scale = Term(
            "names", text if matched_part(symbols.attribute, text) == folded(text) else " ".join(text.split()[:2])
        )
    tie = Term("stated" if model.index.supported[at] else "learned", Term(model.directions[at]))
    return Term("attribute", symbols.attribute.label, float(model.index.relevance[at]), scale, tie)


def _stretches(levels: Levels) -> Iterator[Term]:
    """Name the ranges between an attribute's landmarks."""
    marks = levels.landmarks
    values = [
        shown(levels.attribute, float(f"{mark.value:.4g}" if mark.value < 1000 else mark.value)) for mark in marks
    ]
    if marks:
        yield Term("-", 0, f"below the landmark {values[0]} ({marks[0].below})")
    for at, mark in enumerate(marks):
        where = (
            f"between the landmarks {values[at]} and {values[at + 1]}"
            if at + 1 < len(marks)
            else f"above the landmark {values[at]}"
        )
        yield Term("-", levels.levels(np.array([mark.value]))[0], f"{where} ({mark.above})")


class _Itemiser:
    """Splits the step from an analog's value to its adjusted value among the differences."""

    def __init__(self, model: Model, target: Table) -> None:
        self.scale, self.cells = model.scale, [column.cell(0) for column in target]
        terms, place = model.curves.terms, place_in(model.cases)
        # Latitude and longitude are one difference, of place.
        homes = [place if place and set(term) <= set(place) else term for term in terms]
        self.all_terms, self.terms = terms, list(dict.fromkeys(homes))
        self.homes = np.array([self.terms.index(home) for home in homes], np.intp)
        self.pairs = [(at, term) for at, term in enumerate(terms) if len(term) == 2]
        self.attributes = [tuple(model.cases.columns[at].attribute for at in term) for term in self.terms]
        self.targets = [tuple(self.cells[at] for at in term) for term in self.terms]

    def analog(
        self, value: float, cells: Sequence[Cell], differences: Floats, adjusted: float, weight: float
    ) -> Analog:
        homes = self.homes.copy()
        # Where only one of a pair differs, the pair's effect is that one's doing.
        same = [cell == own and cell is not None for cell, own in zip(cells, self.cells, strict=True)]
        for at, (first, second) in self.pairs:
            if same[first] != same[second]:
                homes[at] = self.homes[second if same[first] else first]
        # Rounding leaves a trace even where nothing differs.
        alike = [all(same[each] for each in term) for term in self.all_terms]
        effects = np.bincount(homes, np.where(alike, 0, differences), len(self.terms))
        step, total = float(adjusted - self.scale.forward(np.array(value))), effects.sum()
        # Every effect is damped alike: by the learned strength, and further where the floor stops them.
        effects *= np.clip(step / total, 0, 1) if total else 1
        order = [at for at in np.argsort(-np.abs(effects), kind="stable").tolist() if effects[at]]
        amounts = effects.tolist()
        adjustments = tuple(
            Adjustment(
                self.attributes[at],
                tuple([cells[each] for each in self.terms[at]]),
                self.targets[at],
                exp(amounts[at]) if self.scale.log else amounts[at],
            )
            for at in order
        )
        return Analog(None, weight, value, float(self.scale.back(np.array(adjusted))) if order else value, adjustments)
