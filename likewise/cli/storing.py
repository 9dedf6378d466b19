"""The commands that keep a knowledge base: `import`, `export`, `add`, `correct`, `remove` and `overrides`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from likewise.cli.options import RulesFile
from likewise.cli.output import AsJson, progress, say, say_json, say_overrides
from likewise.cli.sources import Folder, LibraryName, Source, pairs, with_source
from likewise.kb.display import printable
from likewise.kb.errors import listed
from likewise.kb.folder.layout import is_knowledge_base
from likewise.kb.refresh.report import ConflictError, Imported
from likewise.knowledge_base import KnowledgeBase
from likewise.logic.keeping import kept_name
from likewise.reasoner.explain.text import wrapped

# A source of only the latest month lacks all the others. JSON names every case.
_MOST_NAMED = 50

Case = Annotated[str, typer.Argument(help="The case's id.")]
Values = Annotated[list[str], typer.Argument(metavar="NAME=VALUE...")]


@with_source
def import_(
    source: Source,
    into: Annotated[Path, typer.Option(metavar="FOLDER", help="The knowledge base.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Make the library match the source, but for your own changes.")
    ] = False,
    update: Annotated[bool, typer.Option("--update", help="Take the source's values, and remove no case.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")] = False,
    forget_options: Annotated[
        bool, typer.Option("--forget-options", help="Do not read it with the options of its earlier exports.")
    ] = False,
    rules: RulesFile = None,
    as_json: AsJson = False,
) -> None:
    """Add a source's cases to a durable knowledge base: to the library that they belong with, or a new one."""
    manner = {"replace": replace, "update": update, "dry_run": dry_run, "forget_options": forget_options}
    with KnowledgeBase(None if dry_run and not is_knowledge_base(into) else into) as kb, kb.turn(to_change=not dry_run):
        before = kb.overrides()
        try:
            imported = source.load_into(kb, **manner).imported
        except ConflictError as error:
            if as_json:
                say_json(error.imported.to_dict())
            print(*map(printable, error.lines), sep="\n", file=sys.stderr)
            raise typer.Exit(2) from None
        if rules and not dry_run:
            kb.keep_rules(rules)
        after = kb.overrides()
    if as_json:
        return say_json(imported.to_dict())
    say(printable(f"{source.source} {'would be' if dry_run else 'is'} in {into}, {_whereabouts(imported)}."))
    _say_differences(imported, replace)
    say_overrides(before, after)
    if dry_run:
        needed = " To overwrite values, give --replace or --update." * (
            imported.disputed > 0 and not (replace or update)
        )
        return say(f"This was a dry run: nothing was changed.{needed}")
    return say(printable(f"Kept {kept_name(rules)}.")) if rules else None


def _say_differences(imported: Imported, replace: bool) -> None:
    if imported.counts:
        say(f"Cases: {imported.counts}.")
    if imported.statement_counts:
        say(f"Statements: {imported.statement_counts}.")
    for library, before, after in imported.resized:
        say(printable(f'"{library}" would have {after:,} cases, in place of {before:,}.'))
    for conflict in imported.conflicts:
        say(printable(f"  {conflict}"))
    if missing := imported.missing:
        names = ", ".join(missing[:_MOST_NAMED]) + ", …" * (len(missing) > _MOST_NAMED)
        remedy = " They stay, unless you give --replace." * (not replace)
        say(wrapped(f"It lacks {len(missing):,} of the earlier cases: {names}.{remedy}"))
    for note in imported.notes:
        say(wrapped(note))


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
