"""The `classics` commands. Each imports its model only when it runs."""

import typer

from likewise.cli.classics import chains, concepts, figures, ratings, strings

app = typer.Typer(help="Run classic models of analogy and learning.", no_args_is_help=True, rich_markup_mode=None)
for command in (
    figures.evans,
    concepts.parallelogram,
    strings.copycat,
    strings.shortest,
    concepts.complexity,
    ratings.recommend,
    chains.iterated,
):
    app.command()(command)
