"""From adapted analogs to the blend that a proof rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import isclose

import numpy as np

from likewise.kb.authored import key
from likewise.kb.library import Library
from likewise.kb.table import Floats, Ints
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import BEYOND_ITS_BOUND, Adjustment, Analog, weighted_mean
from likewise.reasoner.proof.circumstances import Circumstances
from likewise.reasoner.proof.findings import Finding
from likewise.reasoner.proof.line_curves import LineCurves
from likewise.reasoner.proof.tree import Blend
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.probe import Probe
from likewise.reasoner.reuse.cautions import cautions_on
from likewise.reasoner.reuse.restating import Restatement
from likewise.reasoner.reuse.stated import with_stated_adjustments
from likewise.reasoner.reuse.track_record import TrackRecord
from likewise.reasoner.similarity.place import places_of


@dataclass(frozen=True, eq=False)
class Adaptation:
    """What a model made of its analogs.

    Parameters
    ----------
    analogs : sequence of Analog
        Adjusted and weighed. Where there is none, one without a case gives the typical value.
    expected_error : float
        On the working scale.
    far : bool
        Whether even the best of them are far from the target.
    cautions : tuple of Term
        What the model has to say of this target, such as why it has no analog.
    reaches : tuple of float
        Values that the range must hold, whatever error is expected.
    curves : LineCurves, optional
        What the adjustments were read from.
    """

    record: TrackRecord
    analogs: Sequence[Analog]
    expected_error: float
    far: bool = False
    findings: tuple[Finding, ...] = ()
    cautions: tuple[Term, ...] = ()
    reaches: tuple[float, ...] = ()
    curves: LineCurves | None = None

    @property
    def alone(self) -> bool:
        """Whether no case may be an analog."""
        return all(analog.case is None for analog in self.analogs)


def reuse(probe: Probe, adaptation: Adaptation, refusals: Mapping[str, Term], scores: Floats | None = None) -> Blend:
    """Adjust for time and as rules state, blend the analogs, and set the range around the result.

    `scores` are held-out errors to set the range by, in place of the model's own.
    """
    record, known, alone = adaptation.record.with_scores(scores), adaptation.record.known, adaptation.alone
    analogs = list(adaptation.analogs)
    analogs = [_from_its_bound(probe, known, each) for each in analogs] if known.column.censored.any() else analogs
    restatement = Restatement.of(known, probe.attributes, probe.base_year)
    analogs = restatement.analogs(analogs, probe.library) if restatement else analogs
    analogs, rules = with_stated_adjustments(probe.ruling, analogs, known.scale.log)
    value, factor = weighted_mean(analogs, known.scale.log), float(restatement.factors[0]) if restatement else 1.0
    # Rounding must not carry it past a limit.
    value = next((limit for limit in known.scale.limits if isclose(value, limit, rel_tol=1e-12)), value)
    centre, errors = np.array([value / factor]), np.array([adaptation.expected_error])
    ends = record.ranges(known.scale.forward(centre), errors, np.array([alone]), probe.level)
    (low,), (high,) = restatement.ranges(centre, *ends, probe.level) if restatement else ends
    errors = errors * adaptation.record.stretch(scores, probe.level)
    errors = restatement.widened(centre, errors) if restatement else errors
    (own,) = cautions_on(probe.attributes, known, [relation for relation, _ in probe.links])
    own += restatement.cautions()[0] if restatement else ()
    ruled = {
        key(each.iri): line.rule
        for analog in analogs
        for line in analog.adjustments
        if line.rule
        for each in line.attributes
    }
    points = (each for each in known.overrides if each.kind == "point" and key(each.influence or "") in ruled)
    own += tuple(Term("rule_displaces", ruled[key(each.influence or "")], each.name) for each in points)
    mapped = (thing for analog in analogs for pair in analog.mapping for thing in pair)
    first = (*adaptation.cautions, *own) if alone else (*own, *adaptation.cautions)
    return Blend(
        value=value,
        low=min(float(low), value, *adaptation.reaches),
        high=max(float(high), value, *adaptation.reaches),
        limits=known.scale.limits,
        scale=known.scale.name,
        analogs=tuple(analogs),
        refusals=refusals,
        labels={case: probe.library.label_of_case(case) for case in (*refusals, *mapped)},
        far=adaptation.far and not alone,
        rules=(*probe.screen.fired, *rules),
        cautions=(*first, *record.calibration.cautions(probe.level), *probe.cautions),
        overrides=probe.overrides,
        findings=(*probe.findings, *adaptation.findings),
        accuracy=adaptation.record.accuracy.times(factor),
        errors=record.calibration,
        distribution=probe.distribution._replace(values=factor * known.values) if restatement else probe.distribution,
        circumstances=Circumstances(index=restatement.shown_index if restatement else None),
        curves=adaptation.curves,
        outcomes=None if adaptation.reaches else partial(_outcomes, adaptation.record, centre, errors, alone, factor),
        residuals=partial(adaptation.record.residuals, probe.library.iris) if adaptation.expected_error else None,
        places=partial(_places, probe.library, known.rows),
    )


def _outcomes(record: TrackRecord, value: Floats, expected_error: Floats, alone: bool, factor: float) -> Floats:
    values: Floats = factor * record.outcomes(value, expected_error, np.array([alone]))[0]
    return values


def _places(library: Library, rows: Ints) -> Floats | None:
    return None if (places := places_of(library.authored.with_roles(library.table))) is None else places[rows]


def _from_its_bound(probe: Probe, known: KnownCases, analog: Analog) -> Analog:
    """Show a censored analog with the bound that was recorded, and a first line that leads to what is expected."""
    at = known.positions.get(probe.library.rows.get(analog.case or "", -1))
    if at is None or not known.column.censored[at] or analog.quantity not in (None, known.quantity):
        return analog
    bound, multiplying = float(known.recorded[at]), known.scale.log
    line = Adjustment.named(BEYOND_ITS_BOUND, analog.value / bound if multiplying else analog.value - bound)
    return replace(analog, value=bound, adjustments=(line, *analog.adjustments), censored="><"[analog.value < bound])
