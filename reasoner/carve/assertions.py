"""A carving as RDF, with its provenance."""

from collections.abc import Iterator, Sequence

import numpy as np

from likewise.kb.library import Library
from likewise.kb.names import digest
from likewise.kb.structure import spelt
from likewise.kb.terms import NamedNode, Quad, level_term, link, node, state
from likewise.ontologies.vocabulary import (
    GENERATED_BY,
    LABEL,
    LEVEL_FUNCTIONS,
    LEVELS,
    LW,
    SUBCLASS_OF,
    TYPE,
    USED,
)
from likewise.reasoner.carve.carving import Carved, Carving


def run_of(carving: Carving, source: str, namespace: str) -> str:
    """Name a run by what it read and found, so that carving again changes nothing."""
    cuts = [(carved.quantity.iri, carved.context.iri, carved.partition.cuts) for carved in carving.partitions]
    return f"{namespace}run-{digest(source, carving.method, cuts, carving.qprops, carving.landmarks)}"


def assertions(carving: Carving, library: Library, run: str, source: str, namespace: str) -> Iterator[Quad]:
    cases, isa = [NamedNode(iri) for iri in library.iris], node(TYPE)

    def collection(iri: str, label: str, rows: Sequence[int]) -> Iterator[Quad]:
        yield from (state(iri, LABEL, label), link(iri, GENERATED_BY, run))
        named = node(iri)
        yield from (Quad(cases[row], isa, named) for row in rows)

    yield from (link(run, TYPE, LW.Carving), link(run, USED, source), state(run, LW.method, carving.method))
    for context in {carved.context.iri: carved.context for carved in carving.partitions}.values():
        yield link(context.iri, TYPE, LW.Context)
        if context.learned:
            yield from collection(context.iri, context.label, context.rows.tolist())
    for carved in carving.partitions:
        for at, level in enumerate(carved.partition.names):
            iri, statements = _level(carved, at, run, namespace)
            yield from statements
            yield from collection(
                iri, f"{level} {carved.quantity.label} among {carved.context.label}", carved.members[at].tolist()
            )
    for number, cluster in enumerate(carving.clusters, 1):
        iri = _cluster_iri(number, namespace)
        yield from (link(iri, TYPE, LW.Cluster), state(iri, LW.size, len(cluster.rows)))
        yield from collection(iri, f"cluster {number}", cluster.rows)
        for at, (fact, probability) in enumerate(cluster.facts, 1):
            held = f"{iri}-fact-{at}"
            yield from (link(iri, LW.holds, held), link(held, TYPE, LW.GeneralisedFact))
            yield from (state(held, LABEL, spelt(fact)), state(held, LW.probability, probability))
    yield from _qprops(carving, run, namespace)
    yield from _landmarks(carving, library, run, namespace)


def _cluster_iri(number: int, namespace: str) -> str:
    return f"{namespace}cluster-{number}"


def _level(carved: Carved, at: int, run: str, namespace: str) -> tuple[str, list[Quad]]:
    function, cuts = LEVEL_FUNCTIONS[LEVELS.index(carved.partition.levels[at])], carved.partition.cuts
    iri, statements = level_term(function, carved.quantity.iri, carved.context.iri, namespace)
    term = f"{iri}-term"
    statements += (link(term, GENERATED_BY, run), state(term, LW.size, len(carved.members[at])))
    statements += (link(iri, TYPE, LW.Collection), link(iri, SUBCLASS_OF, carved.context.iri))
    if at > 0:
        statements.append(state(term, LW.lowerBound, cuts[at - 1]))
    if at < len(cuts):
        statements.append(state(term, LW.upperBound, cuts[at]))
    return iri, statements


def _qprops(carving: Carving, run: str, namespace: str) -> Iterator[Quad]:
    for quantity, influence, rises, strength in carving.qprops:
        iri, predicate = (
            f"{namespace}qprop-{digest(quantity.iri, influence.iri)}",
            LW.qprop if rises else LW.qprop_minus,
        )
        yield from (link(quantity.iri, predicate, influence.iri), state(iri, LW.strength, strength))
        details = {
            TYPE: LW.Proportionality,
            LW.predicate: predicate,
            LW.quantity: quantity.iri,
            LW.influence: influence.iri,
        }
        yield from (link(iri, *pair) for pair in (details | {LW.context: LW.AllCases, GENERATED_BY: run}).items())


def _landmarks(carving: Carving, library: Library, run: str, namespace: str) -> Iterator[Quad]:
    for quantity, marks in carving.landmarks.items():
        values, cuts = library.table[quantity].values, [mark.value for mark in marks]
        projections = (values[list(cluster.rows)] for cluster in carving.clusters)
        stretches = [set(np.searchsorted(cuts, each[~np.isnan(each)]).tolist()) for each in projections]
        for at, mark in enumerate(marks):
            iri = f"{namespace}landmark-{digest(quantity, mark.value)}"
            yield from (link(iri, TYPE, LW.Landmark), link(iri, LW.quantity, quantity), link(iri, GENERATED_BY, run))
            yield from (state(iri, LW.value, mark.value), state(iri, LABEL, f"from {mark.below} to {mark.above}"))
            yield from (state(iri, LW.lowerBound, mark.low), state(iri, LW.upperBound, mark.high))
            for number, lying in enumerate(stretches, 1):
                if lying in ({at}, {at + 1}):
                    yield link(iri, LW.below if lying == {at} else LW.above, _cluster_iri(number, namespace))
