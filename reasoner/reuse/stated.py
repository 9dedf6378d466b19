"""The adjustments that a user's `adjust` rules state, in place of learned ones."""

from collections.abc import Sequence
from dataclasses import replace
from math import fsum

from likewise.kb.errors import LikewiseError
from likewise.reasoner.proof.analogs import Adjustment, Analog
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.probe import Probe

# The typical case has the mean worth of this many known cases.
_TYPICAL_SAMPLE = 300


def with_stated_adjustments(
    probe: Probe, known: KnownCases, analogs: Sequence[Analog]
) -> tuple[list[Analog], list[str]]:
    """Return the analogs as the rules adjust them, and the names of the rules that did."""
    analogs, fired, ruling = list(analogs), list[str](), probe.ruling
    if ruling is None:
        return analogs, fired
    library = probe.library
    named = {analog.case: library.cells(library.rows[analog.case]) for analog in analogs if analog.case}
    sample = [library.cells(row) for row in known.rows[:_TYPICAL_SAMPLE].tolist()]
    for attribute, (own, *others) in ruling.worths([ruling.target, *named.values(), *sample]):
        rule = next((each.rule for each in (own, *others) if each and each.rule), None)
        if own is None or rule is None:
            continue
        usual = [each.amount for each in others[len(named) :] if each]
        worths: dict[str | None, float] = {None: fsum(usual) / len(usual)} if usual else {}
        worths |= {case: each.amount for case, each in zip(named, others, strict=False) if each}
        for at, analog in enumerate(analogs):
            # What a path or a pair has adjusted has no line for the attribute.
            if analog.case in worths and analog.path is None and not analog.pair:
                theirs = named[analog.case][attribute.name] if analog.case else None
                amount = own.amount - worths[analog.case]
                line = Adjustment((attribute,), (theirs,), (ruling.target[attribute.name],), amount, rule, amount)
                analogs[at] = _with_amount(analog, line, known.scale.log)
                fired.append(rule)
    return analogs, fired


def _with_amount(analog: Analog, line: Adjustment, multiplying: bool) -> Analog:
    """Add a fixed amount after the other adjustments; on the log scale, as the factor that has that effect."""
    (attribute,), amount = line.attributes, line.effect
    kept = [each for each in analog.adjustments if attribute.name not in (a.name for a in each.attributes)]
    before = analog.adjusted_by(kept, multiplying).adjusted
    if multiplying and before + amount <= 0:
        raise LikewiseError(f'The rule "{line.rule}" takes {analog.label} to zero or below. Lower its amount.')
    added = [replace(line, effect=1 + amount / before) if multiplying else line] if amount else []
    return analog.adjusted_by([*added, *kept], multiplying)
