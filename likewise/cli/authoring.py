"""The `ontology` commands."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated

import typer

from likewise.cli.output import say, say_data
from likewise.cli.sources import LibraryName, Source, with_source
from likewise.drafting import draft
from likewise.kb.answers import as_rdflib
from likewise.kb.authored import Authored, key
from likewise.kb.blanks import restored_blanks
from likewise.kb.dataset import RECORD_GRAPH
from likewise.kb.display import counted
from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.gather import gather
from likewise.kb.levels import parse_levels
from likewise.kb.library import Library
from likewise.kb.names import folded, local_name
from likewise.kb.read.sources import naming, read_ontology
from likewise.kb.table import Table
from likewise.ontologies import ontology_named
from likewise.reasoner.carve.contexts import Contexts
from likewise.reasoner.carve.equations import Equation
from likewise.reasoner.carve.lawbook import Lawbook
from likewise.reasoner.explain.text import wrapped
from likewise.reasoner.formulas.syntax import Name

app = typer.Typer(help="Draft and check ontologies.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
@with_source
def init(source: Source) -> None:
    """Print a commented draft of an ontology for the source."""
    with source.open() as kb:
        opened = kb.open_library(source.library)
        say_data(draft(opened.library, opened.carving).rstrip() + "\n")


@app.command()
def check(
    file: Annotated[str, typer.Argument(help="Turtle, RDF/XML or CycL, or the name of a shipped ontology.")],
    against: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="Also check its names against these cases.")
    ] = None,
    library: LibraryName = None,
) -> None:
    """Report misspelt terms, SHACL violations and OWL inconsistencies. Exits with 1 if there are any."""
    from likewise.ontologies import checking

    # These log what the report says: a literal that does not fit its datatype, with a traceback, and a bad shape.
    for name in ("rdflib.term", "pyshacl-validate"):
        logging.getLogger(name).disabled = True
    path = ontology_named(file)
    quads = [quad for quad in read_ontology(path).statements(Library) if quad.graph_name != RECORD_GRAPH]
    with naming(path):
        graph, authored = as_rdflib(quad.triple for quad in restored_blanks(quads)), gather(quads, {}).authored
    logical = checking.inconsistencies(graph)
    problems = [
        *checking.misspelt_terms(graph),
        *checking.shape_violations(graph),
        *logical.problems,
        *_unreadable(authored),
    ]
    if against is not None:
        with Source(against, library=library).open() as kb:
            opened = kb.open_library(library, attributes=sorted(authored.names))
            problems += _mismatches(authored, opened.library)
            problems += _strange_terms(authored, opened.library, [each.library for each in kb.open_libraries(None)])
    for problem in problems:
        say(wrapped(f"- {problem}"))
    for omission in logical.omissions:
        say(wrapped(omission))
    say(f"{counted(len(problems), 'problem')} found." if problems else "No problem found.")
    raise typer.Exit(1 if problems else 0)


def _unreadable(authored: Authored) -> Iterator[str]:
    for text in authored.levels.values():
        try:
            parse_levels(text)
        except LikewiseError as error:
            yield str(error)
    yield from map(str, Lawbook(Library(authored=authored), Table(0)).mistakes)


def _strange_terms(authored: Authored, library: Library, libraries: Sequence[Library]) -> Iterator[str]:
    """Yield what laws and correlations name, and no library has."""
    laws, links = authored.laws, {*map(key, library.graph.relations), *map(folded, library.structure.roles)}
    names = {*(laws.names - laws.formulas.keys()), *(name for pair in authored.correlations for name in pair)}
    for quantity, text in ((quantity, text) for quantity, texts in laws.formulas.items() for text in texts):
        with suppress(LikewiseError):  # It has been reported as unreadable.
            names |= {term.name for term in Equation(quantity, text).terms if isinstance(term, Name)}
    known = links | {*map(folded, laws.formulas)}
    for name in sorted(names):
        if folded(name) not in known and not any(each.columns_named(name) for each in libraries):
            yield str(unknown_name("attribute", name, (column.attribute.name for column in library.table)))


def _mismatches(authored: Authored, library: Library) -> Iterator[str]:
    columns = {key(column.attribute.iri): column for column in library.table}
    for name in sorted(
        authored.names
        - {*map(folded, authored.laws.quantities)}
        - columns.keys()
        - set(map(key, library.graph.relations))
    ):
        yield str(unknown_name("attribute", name, (column.attribute.name for column in library.table)))
    contexts = Contexts(library)
    for name in sorted({name for named in authored.in_context.values() for name in named}):
        if contexts.meant_by(name) is None:
            yield str(unknown_name("context", local_name(name), filter(None, [contexts.nearest(name)])))
    for column in authored.enriched(library.table):
        yield from (f"{column.attribute.name}: {note}." for note in column.attribute.notes if column.attribute.order)
