"""Gathering a reference class: from two columns of a library, or from its saved estimates that have outcomes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from likewise.brief.brief import Brief
from likewise.brief.entries import stated
from likewise.brief.filtering import filters_of
from likewise.kb.display import counted, shown
from likewise.kb.errors import LikewiseError, checked, listed, unknown_name
from likewise.kb.names import folded
from likewise.kb.outputs import Inputs
from likewise.kb.read.typed import typed_share
from likewise.kb.read.typed_terms import Amounts, amounts
from likewise.kb.read.units import same_unit
from likewise.kb.table import Attribute, Column, Floats, Ints, Mask
from likewise.open_library import OpenLibrary
from likewise.reasoner.assess.overruns.forecast import Forecast
from likewise.reasoner.assess.overruns.reference_class import Outturn
from likewise.reasoner.assess.overruns.uplifts import FEWEST_CASES, cases_needed
from likewise.reasoner.assess.overruns.wording import omissions
from likewise.reasoner.decompose.typed import in_unit_of
from likewise.reasoner.formulas.units import Unit
from likewise.reasoner.proof.tree import Conclusion
from likewise.reasoner.retrieve.filters import During, Where


@dataclass(frozen=True)
class Past:
    """Estimates and outcomes of a `quantity`. Each has the row of its case in the library, or else -1."""

    opened: OpenLibrary
    quantity: Attribute
    compared: str
    cases: Sequence[str]
    rows: Ints
    estimated: Floats
    actual: Floats
    notes: Sequence[str] = ()
    left_out: Mapping[str, int] = field(default_factory=dict)


def in_columns(opened: OpenLibrary, estimated: str, actual: str) -> Past:
    library = opened.library
    before, after = (_amounts(library.column(name)) for name in (estimated, actual))
    if before.attribute.iri == after.attribute.iri:
        raise LikewiseError(f"--estimated and --actual both name {after.attribute.name}. Name two columns.")
    factor, ours, theirs = 1.0, after.attribute.unit, before.attribute.unit
    if ours and theirs and not same_unit(theirs, ours):
        (source, size), (target, target_size) = Unit.of(theirs), Unit.of(ours)
        if (between := source.factor_to(target)) is None:
            raise LikewiseError(
                f"{estimated} is in {theirs} and {actual} in {ours}, which do not convert. Use one unit."
            )
        factor = between * size / target_size
    notes = library.notes_on((before, after))
    if bounded := int((after.censored & before.known).sum()):
        notes.append(
            f"Only a bound is known of {counted(bounded, 'outcome')}, so they are left out. "
            "If those are the cases that ran over most, the uplift is too low."
        )
    rows = np.flatnonzero(before.known | after.known)
    return Past(
        opened,
        replace(after.attribute, unit=ours or theirs),
        f"{after.attribute.label} against {before.attribute.label}",
        [library.names[row] for row in rows.tolist()],
        rows,
        before.values[rows] * factor,
        after.values[rows],
        notes,
    )


def _amounts(column: Column) -> Column:
    if column.attribute.kind != "quantity" or column.attribute.order:
        raise LikewiseError(
            f"{column.attribute.name} holds no amounts. An overrun is of a cost, a duration or the like."
        )
    return column


def saved_quantity(record: pd.DataFrame, quantity: str | None) -> str:
    """Return the quantity of a track record that is meant."""
    if not (names := list(dict.fromkeys(record["quantity"])) if len(record) else []):
        raise LikewiseError(
            "No saved estimate has an outcome. Record some with `likewise outcome`, or name two columns with "
            "--estimated and --actual."
        )
    if quantity is None and names[1:]:
        raise LikewiseError(f"There are outcomes of {listed(names)}. Choose one with --quantity.")
    if not (meant := [name for name in names if quantity is None or folded(name) == folded(quantity)]):
        raise unknown_name("quantity with outcomes", quantity, names)
    return str(meant[0])


def in_track_record(opened: OpenLibrary, record: pd.DataFrame, quantity: str) -> Past:
    """A case that was estimated several times counts once, by its first estimate."""
    own, library = record[record["quantity"] == quantity], opened.library
    first, attribute = own.drop_duplicates("case"), _amounts(library.column(quantity)).attribute
    return Past(
        opened,
        attribute,
        f"the outcomes of saved estimates of {attribute.label}",
        list(first["case"]),
        np.array([library.rows.get(case, -1) for case in first["case"]], np.intp),
        first["value"].to_numpy(float),
        first["outcome"].to_numpy(float),
        left_out={"estimated again": len(own) - len(first)},
    )


def forecast(past: Past, where: Any, risk: float | str, confidence: float, estimate: Any, inputs: Inputs) -> Forecast:
    """Return the forecast from the past cases that meet some conditions."""
    chance, confidence = typed_share("risk", risk), checked("confidence", confidence, 0.5, 0.999)
    filters = filters_of(Brief(where=stated(where, "where", "NAME=VALUE")), past.opened, past.quantity)
    conditions = [each for each in filters if isinstance(each, Where | During)]
    tests = {
        f"that fail “{each.name}”": each.holds(past.opened.library.column(each.attribute.name))[past.rows]
        & (past.rows >= 0)
        for each in conditions
    }
    tests |= {"without an estimate": np.isfinite(past.estimated), "without an outcome": np.isfinite(past.actual)}
    tests["with an estimate or an outcome of zero or less"] = (past.estimated > 0) & (past.actual > 0)
    kept, left_out = np.ones(len(past.rows), bool), Counter(past.left_out)
    for reason, passing in tests.items():
        left_out[reason] += int((kept & ~passing).sum())
        kept &= passing
    if (count := int(kept.sum())) < (needed := cases_needed(chance)):
        remedy = "Widen the class" + ", or choose a risk nearer 50%" * (count >= FEWEST_CASES)
        refusal = f"Too few cases: the class has {count}, and a risk of {100 * chance:g}% needs {needed}."
        raise LikewiseError(" ".join(filter(None, [refusal, omissions(+left_out), f"{remedy}."])))
    cases = (
        Outturn(past.cases[at], float(past.estimated[at]), float(past.actual[at]))
        for at in np.flatnonzero(kept).tolist()
    )
    new = None if estimate is None else _new_estimate(estimate, past.quantity)
    return Forecast(
        cases=tuple(sorted(cases, key=lambda each: (each.overrun, each.case))),
        risk=chance,
        confidence=confidence,
        quantity=past.quantity,
        compared=past.compared,
        conditions=tuple(each.name for each in conditions),
        left_out=dict(+left_out),
        estimate=new,
        origin=past.opened.origin,
        notes=(*past.notes, *_doubts(past, kept, conditions, new)),
        inputs=inputs,
    )


def _doubts(past: Past, kept: Mask, conditions: Sequence[Where | During], new: float | None) -> Iterator[str]:
    if any(each.attribute.iri == past.quantity.iri for each in conditions):
        yield "The class was chosen by its outcomes, which a new case does not have yet. That biases the uplift."
    least, most = past.estimated[kept].min(), past.estimated[kept].max()
    if new is not None and not least <= new <= most:
        ends = " to ".join(shown(past.quantity, float(each)) for each in (least, most))
        yield f"The new estimate lies outside those of the class, which run from {ends}."


def _new_estimate(given: Any, quantity: Attribute) -> float:
    if isinstance(given, Conclusion):
        said = Amounts((given.value,), given.attribute.unit)
    else:
        said = amounts("The new estimate", given)
    values = in_unit_of(quantity.name, said, quantity).values
    if values[1:] or values[0] <= 0:
        raise LikewiseError("The new estimate must be one amount above zero, without a range or a contingency.")
    return values[0]
