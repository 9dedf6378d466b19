"""Placing a proof in time and space: each analog's date and distance, and what kept other cases out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import fsum, isnan

import numpy as np

from likewise.kb.cautions import advising
from likewise.kb.display import shown
from likewise.kb.table import Attribute, Cell, Column, Floats, Table
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import Analog
from likewise.reasoner.proof.circumstances import LATER, Circumstances
from likewise.reasoner.proof.findings import Finding
from likewise.reasoner.proof.tree import Blend, Determined, Proof
from likewise.reasoner.proof.wording import name_of
from likewise.reasoner.question import Question
from likewise.reasoner.similarity.place import Place, coordinates_in, distances, is_imperial, places_of
from likewise.reasoner.timing import left_out, time_of

# So many cases show how far from the target one usually lies.
_SAMPLE = 5_000


def situated(cases: CaseBase, question: Question, proof: Proof) -> Proof:
    """Return the first step of a proof with its circumstances."""
    timing, library = question.timing, cases.library
    table = library.authored.with_roles(library.table)
    time = time_of(library, question.quantity, timing)
    target = question.target.values.like(table)
    target = Table(1, tuple(replace(own, attribute=c.attribute) for own, c in zip(target, table, strict=True)))
    places, own = places_of(table), places_of(target)
    row, restated = cases.row(question.target), timing and (timing.date is not None or timing.base_year)
    circumstances = Circumstances(
        time=time.attribute if time else None,
        date=_known(target[time.attribute.iri].values[0]) if time else None,
        is_supposed=bool(timing and timing.date is not None),
        recorded_at=_known(time.values[row]) if time and row is not None and restated else None,
        named_by=question.group,
        as_of=timing.as_of if timing else None,
        base_year=question.base_year,
        index=proof.circumstances.index,
        place=None if own is None else _place(own[0]),
        tallies=cases.tallies(question, vetted=isinstance(proof, Blend)),
        in_miles=is_imperial([*(each.attribute for each in table)], [each.name for each in question.filters]),
    )
    proof = replace(
        proof,
        cautions=(*proof.cautions, *left_out(circumstances.tallies)),
        circumstances=circumstances,
        rules=(*(each.name for each in question.filters), *proof.rules),
    )
    if not isinstance(proof, Blend | Determined):
        return proof
    analogs = [_placed(each, library.rows.get(each.case or ""), time, places, circumstances) for each in proof.analogs]
    if question.group:
        names = library.table[question.group.iri]
        analogs = [replace(a, identity=_name(names.cell(library.rows[a.case]))) if a.case else a for a in analogs]
    if circumstances.place and isinstance(proof, Blend) and proof.places and (known := proof.places()) is not None:
        analogs = list(_with_distance_as_reason(analogs, table, known, circumstances, question.quantity))
    findings = *proof.findings, *_later(analogs, circumstances), *_own_records(cases, question)
    return replace(proof, analogs=tuple(analogs), findings=findings)


def _known(value: float) -> float | None:
    return None if isnan(value) else float(value)


def _name(cell: Cell) -> str | None:
    return f"{cell:.0f}" if isinstance(cell, float) else cell


def _place(coordinates: Floats) -> Place | None:
    return None if np.isnan(coordinates).any() else Place(*coordinates.tolist())


def _placed(analog: Analog, row: int | None, time: Column | None, places: Floats | None, ours: Circumstances) -> Analog:
    if row is None:
        return analog
    in_order = sorted(analog.adjustments, key=lambda line: line.attributes != (ours.time,) or line.amount is not None)
    analog = replace(analog, adjustments=tuple(in_order), date=_known(time.values[row]) if time else None)
    if places is None or (place := _place(places[row])) is None or ours.place is None:
        return replace(analog, place=None if places is None else _place(places[row]))
    return replace(analog, place=place, distance=ours.place.distance_to(place), bearing=ours.place.bearing_to(place))


def _with_distance_as_reason(
    analogs: Sequence[Analog], table: Table, places: Floats, ours: Circumstances, quantity: Attribute
) -> Iterator[Analog]:
    """Being alike in latitude is no reason that a person would give, so being near takes its place."""
    labels = {table.columns[at].attribute.label for at in coordinates_in(table) or ()}
    apart = distances(places[:: 1 + len(places) // _SAMPLE], np.array(ours.place))
    usual = np.median(apart[~np.isnan(apart)]) if not np.isnan(apart).all() else 0
    for analog in analogs:
        of_place = [each.name == "alike" and each.arguments[1] in labels for each in analog.grounds]
        grounds = [each for each, is_place in zip(analog.grounds, of_place, strict=True) if not is_place]
        if analog.distance is not None and analog.distance < usual and (any(of_place) or "place" in analog.costs):
            near = Term("near", analog.distance, analog.bearing, ours.in_miles, quantity)
            grounds.insert(of_place.index(True) if any(of_place) else len(grounds), near)
        yield replace(analog, grounds=tuple(grounds))


def _later(analogs: Sequence[Analog], ours: Circumstances) -> Iterator[Finding]:
    """Say which analogs could not have been known at the target's date."""
    if ours.time is None or (date := ours.date) is None:
        return
    if later := [each for each in analogs if each.date is not None and each.date > date + 1e-9]:
        weight = fsum(each.weight for each in later)
        count = "1 analog is" if len(later) == 1 else f"{len(later)} analogs are"
        text = advising(
            f"{count} later than {shown(ours.time, date)}, with {weight:.0%} of the weight.", "See --as-of."
        )
        yield Finding(LATER, text, {"cases": [each.case for each in later], "weight": weight})


def _own_records(cases: CaseBase, question: Question) -> Iterator[Finding]:
    rows = cases.screen(question).own - {cases.row(question.target)} if question.target.own or question.group else ()
    if own := [cases.name(row) for row in sorted(rows)]:
        text = (
            f"The target itself is on record as {', '.join(name_of(each.label) for each in own)}, which did not lend."
        )
        yield Finding("own records", text, {"cases": [each.case for each in own]})
