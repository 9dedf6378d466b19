"""Estimates as RDF under PROV-O. They use only lw:, prov: and labels, so none is taken for a known value."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime

from likewise.kb.library import Library
from likewise.kb.names import digest
from likewise.kb.table import Attribute
from likewise.kb.terms import Literal, Quad, link, node, state
from likewise.ontologies.vocabulary import DERIVED_FROM, ESTIMATES, LABEL, LW, PREFIXES, TYPE, XSD
from likewise.reasoner.explain.answer import Answer
from likewise.reasoner.explain.as_json import as_dict
from likewise.reasoner.proof.findings import Filled
from likewise.reasoner.proof.tree import Conclusion

_PROV = PREFIXES["prov"]


def _common(iri: str, quantity: Attribute, found: Conclusion | Filled, level: float, source: str) -> Iterator[Quad]:
    now = Literal(datetime.now(UTC).isoformat(timespec="seconds"), datatype=node(XSD + "dateTime"))
    yield from (link(iri, TYPE, LW.Estimate), link(iri, TYPE, _PROV + "Entity"), link(iri, LW.quantity, quantity.iri))
    yield from (state(iri, LW.value, found.value), state(iri, LW.level, level))
    yield from (state(iri, LW.lowerBound, found.low), state(iri, LW.upperBound, found.high))
    yield from (link(iri, _PROV + "hadPrimarySource", source), Quad(node(iri), node(_PROV + "generatedAtTime"), now))


def estimate_record(estimate: Answer, library: Library, source: str) -> tuple[str, list[Quad]]:
    """Return an estimate's name and statements, given the IRI of the state of the cases.

    Two targets may be alike in all but their titles, and each will have its own outcome. So they get two names.
    """
    target, proof = estimate.question.target, json.dumps(as_dict(estimate))
    case, level = target.iri, [target.stated_level] if target.stated_level else []
    given = None if case else target.given.with_values(level).to_json()
    name = "e" + digest(proof, *filter(None, (given, estimate.title)))[:10]
    iri = ESTIMATES + name
    quads = [*_common(iri, estimate.attribute, estimate, estimate.level, source), state(iri, LW.proof, proof)]
    quads += (state(iri, term, text) for term, text in ((LW.given, given), (LABEL, estimate.title)) if text)
    if case and estimate.case in library.rows:
        quads.append(link(iri, LW.case, case))
    quads += (state(iri, LW.rule, rule) for rule in estimate.rules)
    quads += (link(iri, _PROV + "wasInfluencedBy", each.iri) for each in estimate.overrides)
    for number, analog in enumerate(estimate.analogs, 1):
        if analog.case in library.rows:
            used, derivation = library.iris[library.rows[analog.case]], f"{iri}-{number}"
            quads += (link(iri, DERIVED_FROM, used), link(iri, _PROV + "qualifiedDerivation", derivation))
            quads += (link(derivation, TYPE, _PROV + "Derivation"), link(derivation, _PROV + "entity", used))
            quads += (state(derivation, LW.weight, analog.weight), state(derivation, LW.value, analog.adjusted))
            quads += (state(derivation, LW.reason, reason) for reason in analog.reasons[:1])
            quads += (link(iri, DERIVED_FROM, library.iris[library.rows[other]]) for other in analog.pair)
    return name, quads


def filled_record(
    filled: Filled, quantity: Attribute, level: float, library: Library, source: str
) -> tuple[str, list[Quad]]:
    case = library.iris[filled.row]
    iri = ESTIMATES + (name := "e" + digest(case, quantity.iri, filled[1:])[:10])
    analogs = (link(iri, DERIVED_FROM, library.iris[library.rows[each]]) for each in filled.leading)
    return name, [*_common(iri, quantity, filled, level, source), link(iri, LW.case, case), *analogs]
