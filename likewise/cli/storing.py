"""The commands that keep a knowledge base: `import`, `export`, `add`, `correct`, `remove` and `outcome`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from likewise.cli.options import RulesFile
from likewise.cli.output import progress, say, say_overrides, say_table
from likewise.cli.sources import Folder, LibraryName, Source, pairs, with_source
from likewise.kb.display import number, printable
from likewise.kb.errors import listed
from likewise.kb.importing import Imported
from likewise.knowledge_base import KnowledgeBase
from likewise.logic.keeping import kept_name
from likewise.reasoner.explain.text import wrapped

Case = Annotated[str, typer.Argument(help="The case's id.")]
Values = Annotated[list[str], typer.Argument(metavar="NAME=VALUE...")]


@with_source
def import_(
    source: Source,
    into: Annotated[Path, typer.Option(metavar="FOLDER", help="The knowledge base.")],
    rules: RulesFile = None,
) -> None:
    """Add a source's cases to a durable knowledge base: to the library that they belong with, or a new one."""
    with KnowledgeBase(into) as kb:
        before = kb.overrides()
        imported = source.load_into(kb).imported
        say(printable(f"{source.source} is in {into}, {_whereabouts(imported)}."))
        say_overrides(before, kb.overrides())
        if rules:
            kb.keep_rules(rules)
            say(printable(f"Kept {kept_name(rules)}."))


def _whereabouts(imported: Imported) -> str:
    if not imported.libraries:
        return "and holds in every library"
    new = "new " * (imported.started == imported.libraries)
    absorbed = f", which it links to {listed(imported.absorbed)}: they are now one" if imported.absorbed else ""
    return f"in the {new}{'libraries' if imported.libraries[1:] else 'library'} {listed(imported.libraries)}{absorbed}"


@with_source
def export(
    source: Source,
    file: Annotated[Path, typer.Argument(help="Such as cases.ttl, .nq, .jsonld, .cycl or .csv.")],
    learned: Annotated[
        bool, typer.Option("--learned", help="Also write levels, qprops and models, to read or edit.")
    ] = False,
    quantity: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="With --learned, learn only this quantity's model."),
    ] = None,
) -> None:
    """Write the cases as RDF, CycL text or a table."""
    source.inputs().require_outputs(file)
    with source.open() as kb:
        kb.export(
            file,
            library=source.library,
            learned=learned,
            quantity=quantity,
            progress=partial(progress, doing="Learning"),
        )


@with_source
def overrides(
    source: Source,
    withdraw: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Withdraw an override, or all.")] = None,
) -> None:
    """List or withdraw what has been stated in place of learned assertions."""
    with source.open(to_change=bool(withdraw)) as kb:
        if withdraw:
            before = kb.overrides(source.library)
            kb.withdraw(withdraw, library=source.library)
            return say_overrides(before, kb.overrides(source.library))
        found, apart = kb.overrides(source.library), len(kb.libraries) > 1
    for each in found.itertuples():
        made = f", made {str(each.made)[:10]}" * isinstance(each.made, str) + f', in "{each.library}"' * apart
        say(wrapped(f"{each.name}  {each.states}{made}"))
    return say("There is no override.") if found.empty else None


def add(
    folder: Folder,
    values: Values,
    id: Annotated[str | None, typer.Option("--id", help="Its id.")] = None,
    library: LibraryName = None,
) -> None:
    """Add one case to a knowledge base."""
    with Source(folder).open(to_change=True) as kb:
        say(printable(f"Added case {kb.add(pairs(values, 'The value'), id, library=library)}."))


def correct(folder: Folder, case: Case, values: Values, library: LibraryName = None) -> None:
    """Change a case's values. An empty value makes it unknown."""
    with Source(folder).open(to_change=True) as kb:
        kb.correct(case, pairs(values, "The value"), library=library)
    say(printable(f"Corrected case {case}."))


def remove(folder: Folder, case: Case, library: LibraryName = None) -> None:
    """Remove a case, with its parts and the links to it."""
    with Source(folder).open(to_change=True) as kb:
        kb.remove(case, library=library)
    say(printable(f"Removed case {case}."))


def outcome(
    folder: Folder,
    estimate: Annotated[str | None, typer.Argument(help="The name that --save printed.")] = None,
    value: Annotated[str, typer.Argument(help="What turned out to be true.")] = "",
    id: Annotated[str | None, typer.Option("--id", help="The id for the case, if it is new.")] = None,
    library: LibraryName = None,
) -> None:
    """Record how a saved estimate turned out, and show the track record."""
    with Source(folder).open(to_change=True) as kb:
        if estimate is not None:
            say(printable(f"Case {kb.record_outcome(estimate, value, id, library=library)} now has that value.") + "\n")
        record = kb.track_record(library)
    if "library" in record:
        record["quantity"] = [f"{name} ({where})" for name, where in zip(record.quantity, record.library, strict=True)]
    rows = [["Quantity", "Outcomes", "Mean absolute error", "Mean error", "Within range"]]
    for name, each in record.groupby("quantity"):
        errors = (number(float(error)) for error in (each.error.abs().mean(), each.error.mean()))
        rows.append([str(name), str(len(each)), *errors, f"{each.covered.mean():.0%}"])
    say_table(rows if len(record) else [["No outcome has been recorded yet."]], right=(1, 2, 3, 4))
