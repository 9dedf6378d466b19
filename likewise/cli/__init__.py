"""The `likewise` command. A command's module is imported only when it runs, so that the list of commands is instant."""

import gc
import sys
from importlib import import_module
from types import ModuleType
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import likewise
from likewise.cli.terminal import plain_terminals, telling_losses
from likewise.kb.display import printable
from likewise.kb.errors import LikewiseError

# For each command, its function or group in this package, and its line in the list.
COMMANDS = {
    "estimate": ("estimating.estimate", "Estimate a quantity, and show the calculation."),
    "evaluate": ("evaluating.evaluate", "Cross-validate on the source."),
    "fill": ("filling.fill", "Fill the gaps of a table or graph."),
    "describe": ("inspecting.describe", "Show how each column was read."),
    "carve": ("inspecting.carve", "Learn levels, qprops, clusters and landmarks."),
    "query": ("inspecting.query", "Query or update in SPARQL."),
    "prolog": ("reasoning.prolog", "Ask in Prolog: at SWI-Prolog's toplevel, or one goal."),
    "rules": ("reasoning.rules", "Show, add or remove the rules that a knowledge base keeps."),
    "match": ("matching.match", "Map one case onto another."),
    "solve": ("solving.solve", "Work out a formula of numbers, ranges and estimates."),
    "audit": ("evaluating.audit", "Rank known values by how surprising they are."),
    "ratios": ("ratios.ratios", "Judge a column of values against the prices paid."),
    "overruns": ("overruns.overruns", "Give the uplift that past overruns call for."),
    "strategies": ("strategies.strategies", "List the strategies, with their settings."),
    "proportions": ("strategies.proportions", "Find four cases such that a is to b as c is to d."),
    "serve": ("serving.serve", "Open the workbench, with a JSON API and a SPARQL endpoint."),
    "import": ("storing.import_", "Add a source's cases to a durable knowledge base."),
    "export": ("storing.export", "Write the cases as RDF, CycL text or a table."),
    "add": ("storing.add", "Add one case to a knowledge base."),
    "correct": ("storing.correct", "Change a case's values."),
    "remove": ("storing.remove", "Remove a case, with its parts and the links to it."),
    "reproduce": ("history.reproduce", "Make a saved estimate again, from the cases of its time."),
    "saved": ("saved.saved", "List the saved estimates."),
    "outcome": ("saved.outcome", "Record how a saved estimate turned out."),
    "delete-estimate": ("saved.delete_estimate", "Delete a saved estimate."),
    "log": ("history.log", "List the changes to a knowledge base."),
    "undo": ("history.undo", "Take back the last change."),
    "redo": ("history.redo", "Make a change again that was undone."),
    "overrides": ("storing.overrides", "List or withdraw overrides of what was learned."),
    "check": ("upkeep.check", "Read all of a knowledge base, and say what is damaged."),
    "backup": ("upkeep.backup", "Copy a knowledge base, and check the copy."),
    "ontology": ("authoring.app", "Draft and check ontologies."),
    "classics": ("classics.app", "Run classic models of analogy and learning."),
}
_PLAIN: dict[str, Any] = {"add_completion": False, "pretty_exceptions_enable": False, "rich_markup_mode": None}


def _imported(name: str) -> ModuleType:
    """Import a module. What that makes lasts until the end, so the cycle collector is spared going through it."""
    if "pandas" in sys.modules or not gc.isenabled():  # Another program has called the command, and owns the heap.
        return import_module(name)
    gc.disable()
    try:
        return import_module(name)
    finally:
        gc.freeze()
        gc.enable()


class _Commands(TyperGroup):
    """A group that lists stand-ins, and puts the real command in place of the one that is called."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = {name: TyperGroup(name=name, help=summary) for name, (_, summary) in COMMANDS.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (name := args[0]) in COMMANDS:
            module, _, attribute = COMMANDS[name][0].partition(".")
            found, holder = getattr(_imported(f"{__name__}.{module}"), attribute), typer.Typer(**_PLAIN)
            if isinstance(found, typer.Typer):
                holder.add_typer(found, name=name)
            else:
                holder.command(name)(found)
            self.commands[name] = typer.main.get_group(holder).commands[name]
        return super().resolve_command(ctx, args)


app = typer.Typer(cls=_Commands, no_args_is_help=True, **_PLAIN)


def _say_version(asked: bool) -> None:
    if asked:
        print(f"likewise {likewise.__version__}")
        raise typer.Exit


@app.callback()
def _likewise(
    version: Annotated[
        bool, typer.Option("--version", callback=_say_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Estimate any number by analogy with known cases. Try: likewise describe example:houses"""


def main() -> None:
    try:
        with plain_terminals(), telling_losses():
            app(prog_name="likewise")
    except LikewiseError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("There is not enough memory for this source. Use a smaller part of it.", file=sys.stderr)
        sys.exit(2)
