"""Prints docs/vocabulary.md from the core ontology."""

import re

import rdflib

from likewise.ontologies import ontology_path
from likewise.ontologies.vocabulary import NAMESPACE

KINDS = {rdflib.OWL.Class: "class", rdflib.OWL.NamedIndividual: "individual"}

text = ontology_path("core").read_text(encoding="utf-8")
graph = rdflib.Graph().parse(data=text)
print(f"# Vocabulary\n\n`lw:` is `{NAMESPACE}`. This page is generated from `ontologies/core.ttl`.")
for heading, section in re.findall(r"(?ms)^# ([^\n]+)\n\n(lw:.*?)(?=^# |\Z)", text):
    print(f"\n## {heading}\n\n| term | kind | definition |\n| --- | --- | --- |")
    for name in re.findall(r"(?m)^lw:(\S+)", section):
        term = rdflib.URIRef(NAMESPACE + name)
        kind = next((word for kind, word in KINDS.items() if (term, rdflib.RDF.type, kind) in graph), "property")
        print(f"| `lw:{name}` | {kind} | {graph.value(term, rdflib.SKOS.definition)} |")
