"""The `likewise` command."""

import sys

import typer

from likewise.cli import (
    authoring,
    classics,
    estimating,
    evaluating,
    filling,
    inspecting,
    matching,
    reasoning,
    serving,
    storing,
    strategies,
)
from likewise.kb.display import printable
from likewise.kb.errors import LikewiseError

app = typer.Typer(
    help="Estimate any number by analogy with known cases. Try: likewise describe example:houses",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    estimating.estimate,
    evaluating.evaluate,
    filling.fill,
    inspecting.describe,
    inspecting.carve,
    inspecting.query,
    reasoning.prolog,
    reasoning.rules,
    matching.match,
    evaluating.audit,
    strategies.strategies,
    strategies.proportions,
    serving.serve,
    storing.export,
    storing.add,
    storing.correct,
    storing.remove,
    storing.outcome,
    storing.overrides,
):
    app.command()(command)
app.command("import")(storing.import_)
app.add_typer(authoring.app, name="ontology")
app.add_typer(classics.app, name="classics")


def main() -> None:
    try:
        app(prog_name="likewise")
    except LikewiseError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("There is not enough memory for this source. Use a smaller part of it.", file=sys.stderr)
        sys.exit(2)
