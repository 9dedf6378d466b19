"""The options that the estimating commands share."""

from pathlib import Path
from typing import Annotated

import typer

Quantity = Annotated[str, typer.Option(metavar="NAME", help="What to estimate.")]
Level = Annotated[str, typer.Option(metavar="SHARE", help="How many true values the range should hold: 0.9 or 90%.")]
Analogs = Annotated[
    int | None, typer.Option(metavar="N", help="How many analogs to use; by default 6, or 12 in a graph.")
]
RulesFile = Annotated[str | None, typer.Option("--rules", metavar="FILE", help="Your rules, in Prolog.")]
Keep = Annotated[
    list[str] | None,
    typer.Option(metavar="ID", help="Do not set this case's value aside; or all. With copies, every row is a case."),
]
Percent = Annotated[bool, typer.Option("--percent", help="In those, give adjustments as percentages, not amounts.")]
WhatIf = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="Also give the result if a term of the formula is this number or range."),
]
Save = Annotated[bool, typer.Option("--save", help="Keep the result in the knowledge base, with its provenance.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
AsOf = Annotated[str | None, typer.Option(metavar="DATE", help="Value as of this date, and learn from nothing later.")]
Time = Annotated[str | None, typer.Option(metavar="COLUMN", help="What dates the cases, if that is not plain.")]
Index = Annotated[str | None, typer.Option(metavar="FILE", help="Your own index: a table of dates and levels.")]
BaseYear = Annotated[int | None, typer.Option(metavar="YEAR", help="State values in this year's money.")]
Within = Annotated[
    list[str] | None,
    typer.Option(metavar="REACH", help="Only analogs this near the target: 12months, 2km, 1mile, or NAME=20%."),
]
Same = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Only analogs that share this with the target.")]
Where = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Only such cases. Also with !=, <, <=, > or >=.")
]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report to hand on.")]
Xlsx = Annotated[Path | None, typer.Option(metavar="FILE", help="Write it as a workbook, with live formulas.")]
