"""The options that the estimating commands share."""

from typing import Annotated

import typer

Quantity = Annotated[str, typer.Option(metavar="NAME", help="What to estimate.")]
Level = Annotated[float, typer.Option(help="The share of true values that the range should hold.")]
Analogs = Annotated[
    int | None, typer.Option(metavar="N", help="How many analogs to use; by default 6, or 12 in a graph.")
]
RulesFile = Annotated[str | None, typer.Option("--rules", metavar="FILE", help="Your rules, in Prolog.")]
Keep = Annotated[
    list[str] | None,
    typer.Option(metavar="ID", help="Do not set this case's value aside; or all. With copies, every row is a case."),
]
Save = Annotated[bool, typer.Option("--save", help="Keep the result in the knowledge base, with its provenance.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
