"""One estimate with its reasons: Prolog chooses the analogs, and they are adjusted and blended."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from math import exp
from typing import Any, NamedTuple

import numpy as np

from likewise.kb.display import shown
from likewise.kb.names import folded
from likewise.kb.structure import Vocabulary
from likewise.kb.table import Column, Floats, Table
from likewise.reasoner.estimate.batch import blend_ranking, doubt, range_around
from likewise.reasoner.estimate.blend import trusting_agreement
from likewise.reasoner.estimate.interval import require_level
from likewise.reasoner.estimate.result import Adjustment, Analog, Cell, Estimate, Scenery
from likewise.reasoner.estimate.retrieve import Ranking, survivors_for
from likewise.reasoner.learn.fitting import place_in
from likewise.reasoner.learn.model import Model
from likewise.reasoner.learn.symbols import UNKNOWN, CoarseLevels, Codes, Levels, Names, matched_part
from likewise.reasoner.prolog.bridge import PROLOG
from likewise.reasoner.prolog.terms import Term, vocabulary_term

NO_ANALOG = "No case that may be used is like the target in any known attribute."


class Name(NamedTuple):
    """What a lender is called in results and on screen, and the case that it is part of."""

    case: str
    label: str
    within: str | None = None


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


class Selection(NamedTuple):
    """A user's say in the analogs. `admit` keeps the first so many of some lenders that may be used."""

    admit: Callable[[Iterable[int], int], list[int]]
    pinned: tuple[int, ...]


class Explained(NamedTuple):
    """An estimate, with its value and expected error on the working scale."""

    estimate: Estimate
    centre: float
    expected_error: float


def retrieve_flat(model: Model, codes: Codes, selection: Selection | None = None) -> Retrieved:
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


def explain(
    model: Model,
    target: Table,
    level: float,
    name_of: Callable[[int], Name],
    noun: str = "all cases",
    retrieve: Callable[[Model, Codes], Retrieved] = retrieve_flat,
) -> Explained:
    """Estimate the one case in `target`. `name_of` names a row of the table that was learned from."""
    require_level(level)
    target = target.like(model.cases)
    codes = model.codes(target)
    retrieved = retrieve(model, codes[0])
    attributes = [_attribute_term(model, at, column, int(codes[0, at])) for at, column in enumerate(target)]
    vocabulary = vocabulary_term(retrieved.vocabulary)
    question = Term(
        "question", model.quantity.label, attributes, model.analogs, vocabulary, retrieved.penalty, retrieved.pinned
    )
    proof = PROLOG.ask(Term("estimate", noun, question, retrieved.target, retrieved.cases))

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
    reach = model.calibration.multiple(level) * expected
    (low,), (high,) = range_around(model, blended.value, reach, ranking.alone, level)

    itemiser, cases = _Itemiser(model, target), model.cases.take(rows)
    weights, adjusted, analogs = blended.weights[0].tolist(), blended.adjusted[0], []
    effects = model.curves.effects(cases)
    for at, (_, _, support, similarity, reasons, (pairs, relations)) in enumerate(proof["analogs"]):
        name, cells = name_of(int(model.rows[rows[at]])), [column.cell(at) for column in cases]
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
    refused = {name_of(int(model.rows[retrieved.lenders[case]])): why for case, why in proof["refusals"]}
    estimate = Estimate(
        attribute=model.quantity,
        value=float(model.scale.back(blended.value)[0]),
        low=float(low),
        high=float(high),
        level=level,
        scale=model.scale.name,
        accuracy=model.accuracy,
        scenery=Scenery(model.values, model.partition),
        analogs=tuple(analogs),
        warnings=tuple(_warnings(model, target, level, lent=bool(len(rows)))),
        refused={name.within or name.case: why for name, why in refused.items()},
        target={column.attribute.name: cell for column in target if (cell := column.cell(0)) is not None},
    )
    return Explained(estimate, float(blended.value[0]), float(expected[0]))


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


def _warnings(model: Model, target: Table, level: float, lent: bool) -> Iterator[str]:
    name = model.quantity.name
    if not lent:
        yield f"{NO_ANALOG} This is only the typical {name}."
    for symbols, column, (low, high) in zip(model.symbols, target, model.ranges.tolist(), strict=True):
        value, attribute = column.cell(0), symbols.attribute
        if isinstance(value, float) and not low <= value <= high:
            known = f"{shown(attribute, low, unit=False)} to {shown(attribute, high)}"
            yield f"{attribute.name} is {shown(attribute, value)}, outside the range of the known cases ({known})."
        elif (
            isinstance(value, str)
            and isinstance(symbols, Names)
            and attribute.kind != "text"
            and 2 * len(symbols.numbering) <= max(20, model.cases.size)
            and folded(value) not in symbols.numbering
        ):
            near = get_close_matches(folded(value), symbols.numbering, n=1)
            yield f'No known case has {attribute.name} "{value}", so it counts as unknown.' + (
                f' Did you mean "{near[0]}"?' if near else ""
            )
    if caution := model.calibration.caution(level):
        yield caution
    if model.set_aside:
        yield f"{name} is positive but for {model.set_aside} of the cases, which were not used as analogs."
