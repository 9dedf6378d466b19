"""The arguments that every command takes to open its source."""

import inspect
import warnings
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from likewise.kb.errors import LikewiseError, ReadWarning
from likewise.kb.folder.layout import is_knowledge_base
from likewise.kb.outputs import Inputs
from likewise.kb.read.options import ReadOptions
from likewise.knowledge_base import KnowledgeBase

_COLUMN = "COLUMN"

Folder = Annotated[str, typer.Argument(help="A knowledge-base folder.")]
LibraryName = Annotated[
    str | None, typer.Option("--library", metavar="NAME", help="The library, where the source holds or joins several.")
]


def pairs(texts: Iterable[str] | None, flag: str, at_last: bool = False) -> dict[str, str]:
    """Split the NAME=VALUE arguments of a flag: at the first equals sign or, where a name may hold one, `at_last`."""
    found: dict[str, str] = {}
    for text in texts or ():
        name, equals, value = text.rpartition("=") if at_last else text.partition("=")
        if not equals or not name.strip():
            raise LikewiseError(f'{flag} "{text}" is not of the form NAME=VALUE.')
        if name.strip() in found:
            raise LikewiseError(f'{flag} names "{name.strip()}" twice. Give it once.')
        found[name.strip()] = value.strip()
    return found


@dataclass(frozen=True, slots=True)
class Source:
    """A source, and how to read it."""

    source: Annotated[
        str,
        typer.Argument(help="A file, knowledge-base folder, SPARQL endpoint, or example:houses, countries or players."),
    ] = ""
    id: Annotated[str | None, typer.Option("--id", metavar=_COLUMN, help="The column that names the cases.")] = None
    ignore: Annotated[list[str] | None, typer.Option(metavar=_COLUMN, help="Leave a column out.")] = None
    kind: Annotated[list[str] | None, typer.Option(metavar="COLUMN=KIND", help="quantity, category, date or text.")] = (
        None
    )
    unit: Annotated[list[str] | None, typer.Option(metavar="COLUMN=UNIT", help="State a column's unit.")] = None
    unknown: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A further spelling of unknown, such as -1.")
    ] = None
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The file's encoding, such as cp1251.")] = None
    decimal: Annotated[str | None, typer.Option(metavar="MARK", help="The decimal mark: point or comma.")] = None
    dates: Annotated[str | None, typer.Option(metavar="ORDER", help="day-first, month-first or year-first.")] = None
    rows: Annotated[
        str | None, typer.Option(metavar="FIRST-LAST", help="The rows that are the cases, such as 6-20 or 2-.")
    ] = None
    construct: Annotated[
        str | None, typer.Option(metavar="QUERY", help="A CONSTRUCT query or .rq file, to take a part of an endpoint.")
    ] = None
    ontology: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE", help="What you know of the attributes; or houses, countries, basketball or software."
        ),
    ] = None
    library: LibraryName = None

    @property
    def read_options(self) -> ReadOptions:
        corrections = pairs(self.kind, "--kind"), pairs(self.unit, "--unit"), tuple(self.unknown or ())
        layout = self.sheet, self.encoding, self.decimal, self.dates, self.rows
        return ReadOptions(self.id, tuple(self.ignore or ()), *corrections, *layout)

    def load_into(self, kb: KnowledgeBase, **manner: Any) -> KnowledgeBase:
        if not self.source:
            raise LikewiseError("Name a source: a file, a knowledge-base folder or example:houses.")
        reading = asdict(self.read_options)
        return kb.load(
            self.source, **reading, library=self.library, ontology=self.ontology, construct=self.construct, **manner
        )

    def inputs(self, rules: str | None = None, queries: str | None = None, index: str | None = None) -> Inputs:
        """Return the files that a command will read, so that it can refuse an output before it does any work."""
        inputs = Inputs()
        inputs.add_source(self.source, self.ontology or ())
        inputs.add_rules(rules)
        inputs.add_queries(queries)
        inputs.add_index(index)
        return inputs

    def open_folder(self) -> KnowledgeBase:
        """Open a source that must be a knowledge base, to read it."""
        if not Path(self.source).is_dir():
            raise LikewiseError(f"{self.source} is not a knowledge base. Name the folder of one.")
        return self.open()

    def open(self, to_change: bool = False, quietly: bool = False) -> KnowledgeBase:
        """Open it. A command that does so `quietly` must itself tell what reading left out."""
        if not to_change and (not self.source or not Path(self.source).is_dir()):
            with warnings.catch_warnings(action="ignore" if quietly else None, category=ReadWarning):
                return self.load_into(KnowledgeBase())
        if not is_knowledge_base(Path(self.source)):
            remedy = "To keep changes, make one with `likewise import`." if to_change else "Name a file in that folder."
            raise LikewiseError(f"{self.source or 'The source'} is not a knowledge base. {remedy}")
        if self != Source(self.source, library=self.library):
            raise LikewiseError(
                f"{self.source} was read when it was imported. Give options such as --ignore to `import`."
            )
        kb = KnowledgeBase(self.source)
        return kb if to_change else kb.as_it_stands()


def with_source(command: Callable[..., None]) -> Callable[..., None]:
    """Spread a command's first parameter, a Source, into the arguments that make one."""
    shared = inspect.signature(Source).parameters
    first, *reading = shared.values()
    own = list(inspect.signature(command).parameters.values())[1:]
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (first, *own, *reading)]

    @wraps(command)
    def spread(**arguments: Any) -> None:
        command(Source(**{name: arguments.pop(name) for name in shared}), **arguments)

    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread
