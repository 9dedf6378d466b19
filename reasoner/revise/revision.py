"""Revising a value: first by the bounds that rules set, and then by the strategy."""

from dataclasses import replace
from math import inf

from likewise.kb.authored import key
from likewise.kb.display import shown
from likewise.kb.errors import LikewiseError
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.prolog.ruling import Ruling
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.tree import Bounded, Conclusion, Proof
from likewise.reasoner.question import Question
from likewise.reasoner.revise.citing import cited


def revise(cases: CaseBase, question: Question, proof: Proof) -> Proof:
    proof = cited(question, proof)
    if ruling := cases.ruling(question):
        overridden = cases.screen(question).overridden().items()
        pins = (Term("pin_overrides", cases.name(row).label, rule) for row, rule in overridden)
        proof = bounded(ruling, replace(proof, cautions=(*proof.cautions, *pins, *ruling.cautions())))
        _check_limits(cases, question, ruling, proof)
    proof = replace(proof, cautions=(*proof.cautions, *question.cautions))
    # A model of people's bias acts on the whole answer, and not on the parts of a formula.
    return (
        proof if question.deriving else question.strategy.revise(Conclusion(question.quantity, question.level, proof))
    )


def _check_limits(cases: CaseBase, question: Question, ruling: Ruling, proof: Proof) -> None:
    least, most = cases.library.authored.limits.get(key(question.quantity.iri), (-inf, inf))
    if not least <= proof.value <= most:
        name, value, limit = question.quantity.name, proof.value, least if proof.value < least else most
        made, stated = (shown(question.quantity, each) for each in (value, limit))
        raise ruling.rules.error(0, f"the rules make {name} {made}, beyond its stated limit of {stated}.")


def bounded(ruling: Ruling, proof: Proof) -> Proof:
    """Keep a value and its range within the tightest `at_least` and `at_most`."""
    (least, floor), (most, ceiling) = ruling.bounds()
    if (least, most) == (-inf, inf):
        return proof
    if isinstance(proof, Bounded) and (least > proof.limits[1] or most < proof.limits[0]):
        rule = floor if least > proof.limits[1] else ceiling
        raise LikewiseError(f'No value is both {proof.rule} and within the rule "{rule}". Change one of them.')
    value, low, high = (min(max(each, least), most) for each in (proof.value, proof.low, proof.high))
    return Bounded(
        premise=proof,
        value=value,
        low=low,
        high=high,
        limits=(min(low, max(least, proof.limits[0])), min(most, proof.limits[1])),
        cautions=tuple(
            Term("rule_contradicted", name)
            for name, beyond in ((floor, proof.high < least), (ceiling, proof.low > most))
            if beyond
        ),
        rule=floor if value - least <= most - value else ceiling,
        rules=tuple(name for name, binds in ((floor, proof.low < least), (ceiling, proof.high > most)) if binds),
    )
