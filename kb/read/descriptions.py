"""A file that describes one case, for matching."""

from pathlib import Path
from typing import Any, NamedTuple

from likewise.kb import cycl
from likewise.kb.errors import LikewiseError
from likewise.kb.read import rdf, records
from likewise.kb.read.files import File
from likewise.kb.read.sources import naming
from likewise.kb.structure import declares_predicate, expression
from likewise.ontologies.vocabulary import LABEL, LW, TYPE


class Description(NamedTuple):
    """Facts, with what the file says of its predicates: as facts in CycL and RDF, or as entries in JSON."""

    facts: list[Any]
    declarations: list[cycl.Fact]
    vocabulary: list[Any]


def read_description(path: Path) -> Description:
    with naming(path):
        file = File.at(path)
        text = file.text(None)
        if file.suffix == ".json":
            document = records.parse(text)
            holder = document if isinstance(document, dict) else {"facts": document}
            if not isinstance(holder.get("facts"), list) or not isinstance(holder.get("vocabulary", []), list):
                raise LikewiseError('It holds no facts. Write a list of them, or {"facts": […], "vocabulary": […]}.')
            return Description(holder["facts"], [], holder.get("vocabulary", []))
        quads = (
            rdf.read_rdf(text, file.suffix, "case")[0]
            if file.suffix in rdf.FORMATS
            else cycl.statements(cycl.parse(text))
        )
        stated = [fact for facts in cycl.facts_in(quads).values() for fact in facts if not _is_annotation(fact)]
        facts = [expression(fact) for fact in stated if not declares_predicate(fact)]
        return Description(facts, [fact for fact in stated if declares_predicate(fact)], [])


def _is_annotation(fact: cycl.Fact) -> bool:
    head, last = (getattr(term, "value", None) for term in (fact[0], fact[-1]))
    return head in (LABEL, LW.asWritten) or (head == TYPE and last == LW.Microtheory)
