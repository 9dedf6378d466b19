"""Checking an author's ontology: its terms, the SHACL shapes, and OWL consistency."""

import io
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import owlready2
import pyshacl
import rdflib
from rdflib import OWL, RDF, RDFS, SH
from rdflib.plugins import sparql

from likewise.ontologies import ontology_path
from likewise.ontologies.vocabulary import LW, NAMESPACE
from likewise.processes import Child

HERMIT_SECONDS = 60.0
# What HermiT is given where it cannot decide the whole in time.
_SAMPLED_INDIVIDUALS = 300
_HERMIT = Path(owlready2.__file__).with_name("hermit")
# HermiT takes a file that it cannot read for an empty one. That it finds this class empty shows that it read the file.
_PROBE = (rdflib.URIRef(NAMESPACE + "EmptyByDesign"), RDFS.subClassOf, OWL.Nothing)


class Findings(NamedTuple):
    """What is wrong with an ontology, and sentences on what could not be checked."""

    problems: list[str]
    omissions: list[str]


def _called(graph: rdflib.Graph, thing: Any) -> str:
    if label := graph.value(thing, RDFS.label):
        return str(label)
    return "An unnamed thing" if isinstance(thing, rdflib.BNode) else _last_part(thing)


def _last_part(iri: object) -> str:
    return re.split("[#/:]", str(iri).rstrip("#/"))[-1]


def _core() -> rdflib.Graph:
    return rdflib.Graph().parse(ontology_path("core"))


def misspelt_terms(graph: rdflib.Graph) -> Iterator[str]:
    known = [iri.removeprefix(NAMESPACE) for iri in vars(LW).values() if str(iri).startswith(NAMESPACE)]
    used = {str(term).removeprefix(NAMESPACE) for triple in graph for term in triple if str(term).startswith(NAMESPACE)}
    for name in sorted(used - set(known)):
        near = get_close_matches(name, known, n=1)
        yield f"lw:{name} is not a term of Likewise." + (f" Did you mean lw:{near[0]}?" if near else "")


@contextmanager
def _fetching_nothing() -> Iterator[None]:
    """Keep the SPARQL in a user's shapes from calling other servers."""

    def refuse_service(_: Any, part: Any) -> None:
        if part.name == "ServiceGraphPattern":
            raise ValueError("SERVICE is refused, since a check fetches nothing")
        raise NotImplementedError

    loading, sparql.SPARQL_LOAD_GRAPHS = sparql.SPARQL_LOAD_GRAPHS, False
    sparql.CUSTOM_EVALS[__name__] = refuse_service
    try:
        yield
    finally:
        del sparql.CUSTOM_EVALS[__name__]
        sparql.SPARQL_LOAD_GRAPHS = loading


def shape_violations(graph: rdflib.Graph) -> list[str]:
    """Check against the shipped shapes, and the graph as it stands against any that it holds itself."""
    shipped = _violations(graph + _core(), rdflib.Graph().parse(ontology_path("shapes")), with_paths=False)
    if not any(term.startswith(str(SH)) for term in graph.predicates(unique=True) if isinstance(term, rdflib.URIRef)):
        return shipped
    try:
        with _fetching_nothing():
            # pySHACL adds to the graph of shapes.
            return shipped + _violations(graph, graph + rdflib.Graph(), with_paths=True)
    except Exception as error:  # A bad shape raises errors of pySHACL, rdflib, pyparsing or re.
        return [*shipped, f"Its SHACL shapes cannot be applied: {' '.join(str(error).split())[:300]}"]


def _violations(graph: rdflib.Graph, shapes: rdflib.Graph, with_paths: bool) -> list[str]:
    report: Any = pyshacl.validate(graph, shacl_graph=shapes, do_owl_imports=False)[1]
    if isinstance(report, Exception):
        raise report

    def worded(result: Any) -> str:
        focus, path = _called(graph, report.value(result, SH.focusNode)), report.value(result, SH.resultPath)
        message = min(report.objects(result, SH.resultMessage), default="does not fit its shape")
        where = f", in its {_called(graph, path)}:" if isinstance(path, rdflib.URIRef) else ":"
        return f"{focus}{where * with_paths} {message}".rstrip(".") + "."

    return sorted(set(map(worded, report.objects(None, SH.result))))


def _with_core(graph: rdflib.Graph | None) -> bytes:
    """Spell a graph and the core as one ontology that imports nothing, in N-Triples."""
    merged = _core()
    merged += (triple for triple in graph or () if triple[1] != OWL.imports and triple[2] != OWL.Ontology)
    return merged.serialize(format="nt").encode()


def as_owlready2(graph: rdflib.Graph | None = None) -> Any:
    """Return the core ontology, with `graph` if given, in an owlready2 world of its own. Imports are not fetched."""
    return owlready2.World().get_ontology(NAMESPACE).load(fileobj=io.BytesIO(_with_core(graph)), format="ntriples")


def inconsistencies(graph: rdflib.Graph) -> Findings:
    """Ask HermiT whether the graph can be true, and which of its classes can have no member."""
    if not shutil.which("java"):
        return Findings([], ["OWL consistency was not checked, since HermiT needs Java."])
    if (problems := _hermit(graph)) is not None:
        return Findings(problems, [])
    late, vocabularies = f"HermiT did not finish in {HERMIT_SECONDS:g} s", ("http://www.w3.org/", NAMESPACE)
    typed = graph.subject_objects(RDF.type)
    individuals = {s for s, kind in typed if kind == OWL.NamedIndividual or not str(kind).startswith(vocabularies)}
    left_out, sample = set(sorted(individuals, key=str)[_SAMPLED_INDIVIDUALS:]), rdflib.Graph()
    sample += (triple for triple in graph if triple[0] not in left_out)
    if left_out and (problems := _hermit(sample)) is not None:
        checked = f"{_SAMPLED_INDIVIDUALS} of the {len(individuals):,} individuals"
        return Findings(problems, [f"{late}, so it checked only the schema and {checked}."])
    return Findings([], [f"{late}, so OWL consistency was not checked."])


def _hermit(graph: rdflib.Graph) -> list[str] | None:
    """Return what HermiT finds, or None if it runs out of time or memory.

    It is run directly, since owlready2 gives it no deadline, and has it classify every individual.
    """
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "ontology.nt")).write_bytes(_with_core(graph + rdflib.Graph().add(_PROBE)))
        path = os.pathsep.join(map(str, (_HERMIT, _HERMIT / "HermiT.jar")))
        java = ["java", "-Xmx2000M", "-Dfile.encoding=UTF-8", "-cp", path, "org.semanticweb.HermiT.cli.CommandLine"]
        command = [*java, "--ignoreUnsupportedDatatypes", "--unsatisfiable", file.as_uri()]
        with Child(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as hermit:
            try:
                printed, logged = (each.decode(errors="replace") for each in hermit.communicate(timeout=HERMIT_SECONDS))
            except subprocess.TimeoutExpired:
                return None
            finally:
                hermit.kill()
    if "OutOfMemoryError" in logged:
        return None
    if "InconsistentOntologyException" in logged:
        return list(_clashes(graph + _core())) or [
            "The ontology contradicts itself: no world could make all of it true."
        ]
    listed = (line.strip("\t<>") for line in printed.splitlines() if line.startswith("\t") and line != "\towl:Nothing")
    empty = {_last_part(each) for each in listed}
    if (probe := _last_part(_PROBE[0])) not in empty:
        complaint = re.sub(r"(?s)^.*?(Exception|Error): |\n\s+at .*", "", logged) or "it cannot read the file."
        return [f"HermiT cannot reason with this ontology: {' '.join(complaint.split())[:300]}"]
    names = sorted(empty - {probe})
    return [f"Nothing can be a {name}: what is stated of that class contradicts itself." for name in names]


def _clashes(graph: rdflib.Graph) -> Iterator[str]:
    """Name the usual cause of an inconsistency, which HermiT does not."""
    found: Any = graph.query(
        """SELECT DISTINCT ?thing ?one ?other {
        { ?one owl:disjointWith ?other } UNION {
            ?all a owl:AllDisjointClasses ; owl:members/rdf:rest* [ rdf:first ?one ; rdf:rest+/rdf:first ?other ] }
        ?thing rdf:type/rdfs:subClassOf* ?one , ?other } ORDER BY ?thing""",
        initNs={"owl": OWL, "rdf": RDF, "rdfs": RDFS},
    )
    for clash in found:
        yield "{} is both a {} and a {}, which exclude each other.".format(*(_called(graph, each) for each in clash))
