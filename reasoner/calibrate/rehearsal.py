"""Rehearsals: known cases put through the whole pipeline, to see how it errs under a mapping or a user's rules.

A model's own range rests on analogs that were chosen by their attributes alone.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from likewise.kb.errors import LikewiseError
from likewise.kb.table import Floats
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.model.model import Model
from likewise.reasoner.proof.analogs import weighted_mean
from likewise.reasoner.question import Question
from likewise.reasoner.retrieve.candidates import license
from likewise.reasoner.retrieve.probe import Probe
from likewise.reasoner.reuse.stated import with_stated_adjustments

# How many cases rehearse: fewer where their descriptions are long, so that all hold about so many facts.
_MOST, _FEWEST, _FACTS = 120, 30, 1_200
# Where cases have more facts than this, each that rehearses is mapped to only so many others.
_MANY_FACTS, _FEW_SURVIVORS = 15, 7
# Fewer errors than this say too little to change a range.
_FEWEST_ERRORS = 5


def rehearsed_scores(cases: CaseBase, question: Question, model: Model, probe: Probe) -> Floats | None:
    """Return held-out errors, in multiples of those expected, if the model's own do not hold for this question."""
    rules = question.rules if probe.ruling and probe.ruling.has("exclude", "adjust") else None
    if not (rules or probe.is_structured):
        return None
    # A rule that needs what the target lacks does nothing, so the rehearsing cases lack that too.
    readable = frozenset(name for name in question.target.cells if rules and rules.may_read(name))
    done, key = cases.rehearsals.setdefault(model, {}), (rules, readable, probe.is_structured)
    if key not in done:
        done[key] = _scores(model, np.array(list(_rehearsals(cases, question, model, probe, readable))).reshape(-1, 2))
    return done[key]


def _rehearsals(
    cases: CaseBase, question: Question, model: Model, probe: Probe, readable: frozenset[str]
) -> Iterator[tuple[float, float]]:
    """Yield, for each case that finds an analog, its error here and in the model's own trial, over those expected."""
    record, known, structure = model.record, model.known, cases.library.structure
    facts = np.mean([len(each) for each in structure.facts.values()] or [0]) if probe.is_structured else 0
    size = max(1, facts + len(known.cases.columns) / 2)
    for trial in record.counted[: int(np.clip(_FACTS // size, _FEWEST, _MOST))].tolist():
        at = record.positions[trial]
        fellows = tuple(known.rows[known.groups == known.groups[at]].tolist())
        played = cases.rehearsal(question, probe, int(known.rows[at]), fellows, readable)
        played = replace(played, survivors=_FEW_SURVIVORS) if facts > _MANY_FACTS else played
        try:
            adaptation = model.adapt(played, license(played, model.retrieve(played))[0])
            analogs, _ = with_stated_adjustments(played.ruling, adaptation.analogs, adaptation.record.known.scale.log)
        except LikewiseError:  # A rule may fail on some case that nobody asked about.
            continue
        if not adaptation.alone and adaptation.expected_error:
            scale = adaptation.record.known.scale
            value, truth = scale.forward(np.array([weighted_mean(analogs, scale.log), known.values[at]]))
            yield abs(value - truth) / adaptation.expected_error, record.errors[trial] / record.expected_errors[trial]


def _scores(model: Model, pairs: Floats) -> Floats | None:
    """Where only some of the cases rehearsed, they say by how much all the model's own scores are to be stretched."""
    own = model.record.calibration.scores
    if len(pairs) < _FEWEST_ERRORS:
        return None
    if 2 * len(pairs) > len(own):
        return np.sort(pairs[:, 0])
    rehearsed, tried = np.sqrt((pairs.clip(max=3 * own[-len(own) // 10]) ** 2).mean(axis=0))
    return own * float(rehearsed / (tried or 1))
