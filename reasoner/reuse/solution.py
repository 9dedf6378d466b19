"""From adapted analogs to the blend that a proof rests on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from math import inf

import numpy as np

from likewise.kb.names import folded
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import Analog, weighted_mean
from likewise.reasoner.proof.findings import Finding
from likewise.reasoner.proof.tree import Blend
from likewise.reasoner.retrieve.probe import Probe
from likewise.reasoner.reuse.stated import with_stated_adjustments
from likewise.reasoner.reuse.track_record import TrackRecord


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
    why_alone : Term, optional
        Why there is no analog, if not for want of a likeness.
    """

    record: TrackRecord
    analogs: Sequence[Analog]
    expected_error: float
    far: bool = False
    findings: tuple[Finding, ...] = ()
    why_alone: Term | None = None

    @property
    def alone(self) -> bool:
        """Whether no case may be an analog."""
        return all(analog.case is None for analog in self.analogs)


def reuse(probe: Probe, adaptation: Adaptation, refusals: Mapping[str, Term]) -> Blend:
    """Apply the adjustments that rules state, blend the analogs, and set the range around the result."""
    record, known = adaptation.record, adaptation.record.known
    analogs, rules = with_stated_adjustments(probe, adaptation.analogs, known.scale.log)
    value, alone = weighted_mean(analogs, known.scale.log), adaptation.alone
    centre = known.scale.forward(np.array([value]))
    (low,), (high,) = record.ranges(centre, np.array([adaptation.expected_error]), np.array([alone]), probe.level)
    why_alone = [adaptation.why_alone or Term("no_analog", known.quantity)] if alone else []
    return Blend(
        value=value,
        low=min(float(low), value),
        high=max(float(high), value),
        limits=(known.scale.least, inf),
        scale=known.scale.name,
        analogs=tuple(analogs),
        refusals=refusals,
        far=adaptation.far and not alone,
        rules=(*probe.screen.fired, *rules),
        cautions=(*why_alone, *_cautions(probe, record), *probe.cautions),
        findings=adaptation.findings,
        accuracy=record.accuracy,
        errors=record.calibration,
        distribution=probe.distribution,
    )


def _cautions(probe: Probe, record: TrackRecord) -> Iterator[Term]:
    known = record.known
    target = known.described(probe.attributes)
    # A link is followed even to a thing that no known case has.
    passed_over = {relation for relation, _ in probe.links} | {facet.attribute.iri for facet in known.facets}
    for theirs, column, (low, high) in zip(known.cases, target, known.ranges.tolist(), strict=True):
        value, attribute = column.cell(0), theirs.attribute
        if attribute.iri in passed_over:
            continue
        if isinstance(value, float) and not low <= value <= high:
            yield Term("outside_range", attribute, value, low, high)
        elif isinstance(value, str) and (names := known.categories.get(attribute.iri)) and folded(value) not in names:
            yield Term("unseen_name", attribute, value, next(iter(get_close_matches(folded(value), names)), None))
    if caution := record.calibration.caution(probe.level):
        yield caution
    if known.set_aside:
        yield Term("set_aside", known.quantity, known.set_aside)
