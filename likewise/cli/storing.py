"""The commands that move cases between files and a knowledge base: `import` and `export`."""

from pathlib import Path
from typing import Annotated

import typer

from likewise.cli.output import say
from likewise.cli.sources import Source, with_source
from likewise.kb.display import printable
from likewise.kb.errors import LikewiseError
from likewise.knowledge_base import KnowledgeBase


@with_source
def import_(source: Source, into: Annotated[Path, typer.Option(metavar="FOLDER", help="The knowledge base.")]) -> None:
    """Add a source's cases to a durable knowledge base."""
    with KnowledgeBase(into) as kb:
        say(printable(f"{into} holds {source.load_into(kb).describe()['cases']:,} cases."))


@with_source
def export(source: Source, file: Annotated[Path, typer.Argument(help="Such as cases.ttl or cases.cycl.")]) -> None:
    """Write the cases as RDF or CycL text."""
    if file.exists() and Path(source.source).exists() and file.samefile(source.source):
        raise LikewiseError(f"{file} is the source. Name another file.")
    with source.open() as kb:
        kb.export(file)
