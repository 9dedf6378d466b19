"""The commands for Prolog: `prolog` asks a knowledge base, and `rules` keeps rules in one."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from likewise.cli.inspecting import telling_warnings
from likewise.cli.options import RulesFile
from likewise.cli.output import AsJson, say, say_table
from likewise.cli.sources import Source, with_source
from likewise.kb.display import printable
from likewise.kb.errors import LikewiseError
from likewise.logic.goals import toplevel
from likewise.logic.keeping import kept_name


@with_source
def prolog(
    source: Source,
    goal: Annotated[
        str | None, typer.Option("--goal", metavar="GOAL", help="Print this goal's answers, and open no toplevel.")
    ] = None,
    rules: RulesFile = None,
    as_json: AsJson = False,
) -> None:
    """Ask in Prolog: at SWI-Prolog's toplevel, or one goal."""
    if as_json and goal is None:
        raise LikewiseError("--json prints the answers to a --goal. Give one.")
    with source.open().use_rules(rules) as kb:
        if goal is None:
            raise typer.Exit(toplevel(kb, source.library))
        # What why/1 prints must not spoil the JSON.
        with telling_warnings(), redirect_stdout(sys.stderr if as_json else sys.stdout):
            answers = kb.prolog(goal, library=source.library)
    rows = [
        [None if cell is None or cell != cell else cell for cell in row] for row in answers.to_numpy(object).tolist()
    ]
    if as_json:
        print(json.dumps([dict(zip(answers.columns, row, strict=True)) for row in rows], indent=2))
    elif answers.empty:
        say("true" if rows else "false")
    else:
        say_table([list(answers.columns), *([_shown(cell) for cell in row] for row in rows)])


def _shown(cell: Any) -> str:
    if isinstance(cell, list):
        return f"[{', '.join(map(_shown, cell))}]"
    return "_" if cell is None else f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def rules(
    folder: Annotated[str, typer.Argument(help="A knowledge-base folder.")],
    add: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Keep these rules, in place of any of that name.")
    ] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Stop keeping these rules.")] = None,
) -> None:
    """Show, add or remove the rules that a knowledge base keeps, and applies to every question."""
    with Source(folder).open(to_change=True) as kb:
        for name in remove or ():
            kb.remove_rules(name)
            say(printable(f"Removed {kept_name(name)}."))
        for path in add or ():
            kb.keep_rules(path)
            say(printable(f"Kept {kept_name(path)}."))
        kept = kb.kept_rules
    if not add and not remove:
        lines = (line for name, text in kept.items() for line in (f"% {name}", *text.expandtabs().splitlines(), ""))
        say("\n".join(map(printable, lines)).rstrip() or "No rules are kept.")
