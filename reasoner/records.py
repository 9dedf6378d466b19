"""Estimates as RDF under PROV-O. They use only lw: and prov: properties, so none is taken for a known value."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime

from likewise.kb.library import Library
from likewise.kb.names import digest
from likewise.kb.table import Attribute
from likewise.kb.terms import Literal, Quad, link, node, state
from likewise.ontologies.vocabulary import DERIVED_FROM, ESTIMATES, LW, PREFIXES, TYPE, XSD
from likewise.reasoner.estimate.result import Estimate
from likewise.reasoner.filling import Filled

_PROV = PREFIXES["prov"]


def _common(iri: str, quantity: Attribute, found: Estimate | Filled, level: float, source: str) -> Iterator[Quad]:
    now = Literal(datetime.now(UTC).isoformat(timespec="seconds"), datatype=node(XSD + "dateTime"))
    yield from (link(iri, TYPE, LW.Estimate), link(iri, TYPE, _PROV + "Entity"), link(iri, LW.quantity, quantity.iri))
    yield from (state(iri, LW.value, found.value), state(iri, LW.level, level))
    yield from (state(iri, LW.lowerBound, found.low), state(iri, LW.upperBound, found.high))
    yield from (link(iri, _PROV + "hadPrimarySource", source), Quad(node(iri), node(_PROV + "generatedAtTime"), now))


def estimate_record(estimate: Estimate, library: Library, source: str) -> tuple[str, list[Quad]]:
    """Return an estimate's name and statements. `source` names the state of the cases behind it."""
    proof = json.dumps(estimate.to_dict())
    name = "e" + digest(proof)[:10]
    iri = ESTIMATES + name
    quads = [*_common(iri, estimate.attribute, estimate, estimate.level, source), state(iri, LW.proof, proof)]
    if isinstance(getattr(estimate.question, "subject", None), int) and estimate.case in library.rows:
        quads.append(link(iri, LW.case, library.iris[library.rows[estimate.case]]))
    quads += (state(iri, LW.rule, rule) for rule in estimate.rules)
    for number, analog in enumerate(estimate.analogs, 1):
        if analog.case in library.rows:
            lender, derivation = library.iris[library.rows[analog.case]], f"{iri}-{number}"
            quads += (link(iri, DERIVED_FROM, lender), link(iri, _PROV + "qualifiedDerivation", derivation))
            quads += (link(derivation, TYPE, _PROV + "Derivation"), link(derivation, _PROV + "entity", lender))
            quads += (state(derivation, LW.weight, analog.weight), state(derivation, LW.value, analog.adjusted))
            quads += (state(derivation, LW.reason, reason) for reason in analog.reasons[:1])
            quads += (link(iri, DERIVED_FROM, library.iris[library.rows[case]]) for case in analog.pair)
    return name, quads


def filled_record(
    filled: Filled, quantity: Attribute, level: float, library: Library, source: str
) -> tuple[str, list[Quad]]:
    case = library.iris[filled.row]
    iri = ESTIMATES + (name := "e" + digest(case, quantity.iri, filled[1:])[:10])
    analogs = (link(iri, DERIVED_FROM, library.iris[library.rows[each]]) for each in filled.leading)
    return name, [*_common(iri, quantity, filled, level, source), link(iri, LW.case, case), *analogs]
