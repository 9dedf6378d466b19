"""Naming, in a proof, the rule of each derived fact that it uses."""

from collections.abc import Iterator
from dataclasses import replace

from likewise.kb.errors import listed
from likewise.kb.names import local_name
from likewise.kb.table import Attribute
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.findings import Finding
from likewise.reasoner.proof.tree import Formula, Proof
from likewise.reasoner.question import Question


def cited(question: Question, proof: Proof) -> Proof:
    """Add the rules behind the derived attributes that a proof compares, and say which were hidden."""
    derived, quantity = question.derived, question.quantity
    used = set(_used(question, proof))
    citations = list(
        dict.fromkeys(each for iri, own in derived.rules.items() if {iri, local_name(iri)} & used for each in own)
    )
    hidden = derived.hidden if derived.answer is None else ()
    if not citations and not hidden:
        return proof
    sentences = [f"Derived by {rule}: {text}" for rule, text in citations]
    cautions = []
    if hidden:
        sentences.append(f"Hidden, as derived from {quantity.label}: {', '.join(hidden)}.")
        if needed := [each for each in hidden if question.rules and question.rules.judges_by(each)]:
            text = (
                f"The rules that read {listed(needed)} cannot do what they say: that is hidden with {quantity.label}."
            )
            cautions.append(Term("reading_note", text))
    figures = {"rules": dict(citations), "hidden": list(hidden), "target": list(question.target.derived)}
    return replace(
        proof,
        rules=(*proof.rules, *(rule for rule, _ in citations)),
        cautions=(*proof.cautions, *cautions),
        findings=(*proof.findings, Finding("derived", " ".join(sentences), figures)),
    )


def _used(question: Question, proof: Proof) -> Iterator[str]:
    """Yield the IRI or name of each attribute and relation that a proof rests on."""
    first = proof.steps[0]
    if isinstance(first, Formula):
        yield from first.parts
        yield from [question.quantity.iri] * (question.derived.answer is not None)
        return
    yield question.quantity.iri
    for analog in first.grid().analogs:
        # A strategy that does not say what it compared may have used all that is known of the target.
        yield from () if analog.cells or analog.path else question.target.cells
        grounds = (each for reason in analog.grounds for each in reason.arguments if isinstance(each, Attribute))
        for attribute in (*analog.cells, *grounds, *(each for step in analog.adjustments for each in step.attributes)):
            yield from (attribute.predicate, attribute.within or attribute.iri)
        yield from (step.removeprefix("^") for step in analog.path or ())
    if question.rules:
        yield from (iri for iri in question.derived.rules if question.rules.judges_by(local_name(iri)))
