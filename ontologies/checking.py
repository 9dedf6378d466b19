"""Checking an author's ontology: its terms, the SHACL shapes, and OWL consistency."""

import contextlib
import io
import re
import shutil
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

import owlready2
import pyshacl
import rdflib
from rdflib import OWL, RDF, RDFS, SH

from likewise.ontologies import ontology_path
from likewise.ontologies.vocabulary import LW, NAMESPACE

# HermiT slows down sharply past this many individuals.
_MOST_INDIVIDUALS = 300


def _called(graph: rdflib.Graph, thing: Any) -> str:
    label = graph.value(thing, RDFS.label)
    return str(label) if label else "An unnamed thing" if "#node/" in thing else re.split("[#/]", str(thing))[-1]


def _core() -> rdflib.Graph:
    return rdflib.Graph().parse(ontology_path("core"))


def misspelt_terms(graph: rdflib.Graph) -> Iterator[str]:
    known = [iri.removeprefix(NAMESPACE) for iri in vars(LW).values() if str(iri).startswith(NAMESPACE)]
    used = {str(term).removeprefix(NAMESPACE) for triple in graph for term in triple if str(term).startswith(NAMESPACE)}
    for name in sorted(used - set(known)):
        near = get_close_matches(name, known, n=1)
        yield f"lw:{name} is not a term of Likewise." + (f" Did you mean lw:{near[0]}?" if near else "")


def shape_violations(graph: rdflib.Graph) -> list[str]:
    """Check against the shipped shapes, and any that the ontology holds itself."""
    shapes = rdflib.Graph().parse(ontology_path("shapes"))
    if (None, RDF.type, SH.NodeShape) in graph:
        # SPARQL in a user's shapes could call other servers.
        shapes += (
            triple for triple in graph if triple[1] not in (SH.sparql, SH.select, SH.ask, SH.construct, OWL.imports)
        )
    report: Any = pyshacl.validate(graph + _core(), shacl_graph=shapes, do_owl_imports=False)[1]
    if not isinstance(report, rdflib.Graph):
        return [f"Its SHACL shapes cannot be applied: {report}"]
    results = report.subjects(RDF.type, SH.ValidationResult)
    return sorted(
        {
            f"{_called(graph, report.value(each, SH.focusNode))} {report.value(each, SH.resultMessage)}".rstrip(".")
            + "."
            for each in results
        }
    )


def as_owlready2(graph: rdflib.Graph | None = None) -> Any:
    """Return the core ontology, with `graph` if given, in an owlready2 world of its own. Imports are not fetched."""
    merged = _core()
    merged += (triple for triple in graph or () if triple[1] != OWL.imports and triple[2] != OWL.Ontology)
    text = io.BytesIO(merged.serialize(format="nt").encode())
    return owlready2.World().get_ontology(NAMESPACE).load(fileobj=text, format="ntriples")


def inconsistencies(graph: rdflib.Graph) -> list[str] | None:
    """Ask HermiT about the schema and a sample of individuals. Returns None where there is no Java."""
    if not shutil.which("java"):
        return None
    individuals = sorted(
        {
            s
            for s, kind in graph.subject_objects(RDF.type)
            if not str(kind).startswith(("http://www.w3.org/", NAMESPACE))
        },
        key=str,
    )
    left_out, sample = set(individuals[_MOST_INDIVIDUALS:]), rdflib.Graph()
    sample += (triple for triple in graph if triple[0] not in left_out and not str(triple[1]).startswith(str(SH)))
    world = as_owlready2(sample).world
    try:
        with contextlib.redirect_stderr(io.StringIO()):
            owlready2.sync_reasoner_hermit(world, debug=0, ignore_unsupported_datatypes=True)
    except owlready2.OwlReadyInconsistentOntologyError:
        return list(_clashes(graph + _core())) or [
            "The ontology contradicts itself: no world could make all of it true."
        ]
    except owlready2.OwlReadyJavaError as error:
        return [f"HermiT cannot reason with this ontology: {' '.join(str(error).split())[:200]}"]
    empty = sorted(each.name for each in world.inconsistent_classes() if each is not owlready2.Nothing)
    return [f"Nothing can be a {name}: what is stated of that class contradicts itself." for name in empty]


def _clashes(graph: rdflib.Graph) -> Iterator[str]:
    """Name the usual cause of an inconsistency, which HermiT does not."""
    found: Any = graph.query(
        """SELECT DISTINCT ?thing ?one ?other { ?one owl:disjointWith ?other .
        ?thing rdf:type/rdfs:subClassOf* ?one , ?other } ORDER BY ?thing""",
        initNs={"owl": OWL, "rdf": RDF, "rdfs": RDFS},
    )
    for clash in found:
        yield "{} is both a {} and a {}, which exclude each other.".format(*(_called(graph, each) for each in clash))
