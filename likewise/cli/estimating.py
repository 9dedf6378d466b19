"""The commands that estimate: `estimate`, `evaluate` and `fill`."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from likewise.cli.output import AsJson, progress, say, say_json, say_notes, say_table
from likewise.cli.sources import Source, pairs, with_source
from likewise.completion import completed
from likewise.kb.display import decimals_for, number, printable, shown
from likewise.kb.errors import LikewiseError
from likewise.kb.read.examples import EXAMPLES, example_named
from likewise.kb.write import csv_text, require_table_path, write_table
from likewise.reasoner.estimate.result import Estimate
from likewise.reasoner.estimate.text import wrapped
from likewise.reasoner.evaluation import Evaluation
from likewise.reasoner.prolog.bridge import PROLOG

Quantity = Annotated[str, typer.Option(metavar="NAME", help="What to estimate.")]
Level = Annotated[float, typer.Option(help="The share of true values that the range should hold.")]
Analogs = Annotated[int | None, typer.Option(metavar="N", help="How many cases lend their value.  [default: 32]")]
Strategy = Annotated[str, typer.Option(metavar="NAME", help="default, or paper: one analog and no adjustment.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]


@with_source
def estimate(
    source: Source,
    quantity: Quantity,
    case: Annotated[
        str | None, typer.Option(metavar="ID", help="A case of the source; its own value is hidden.")
    ] = None,
    given: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="An attribute of a new case.")] = None,
    queries: Annotated[str | None, typer.Option(metavar="FILE", help="A table of new cases.")] = None,
    level: Level = 0.9,
    analogs: Analogs = None,
    strategy: Strategy = "default",
    as_json: AsJson = False,
) -> None:
    """Estimate a quantity, and show the calculation."""
    if sum(way is not None for way in (case, given, queries)) != 1:
        raise LikewiseError("Say what to estimate with exactly one of --case, --given and --queries.")
    PROLOG.start()
    with source.open() as kb:
        if queries is not None:
            estimates = kb.estimate_each(quantity, queries, level, analogs, strategy, progress)
            return say_json([each.to_dict() for each in estimates]) if as_json else _say_estimates(estimates)
        result = kb.estimate(quantity, (given and pairs(given, "--given")) or None, case, level, analogs, strategy)
    if as_json:
        return say_json(result.to_dict())
    say(result.explain())
    if example := example_named(source.source):
        say(f"Data: {EXAMPLES[example].credit}.")
    return None


def _say_estimates(estimates: Sequence[Estimate]) -> None:
    first = estimates[0]
    rows = [["Case", first.attribute.label, f"{100 * first.level:g}% low", "high", "Leading analogs"]]
    for each in estimates:
        amounts = (
            shown(each.attribute, value, decimals_for(each.high - each.low))
            for value in (each.value, each.low, each.high)
        )
        leading = ", ".join(f"{analog.label} ({analog.weight:.0%})" for analog in each.analogs[:3] if analog.case)
        rows.append([each.label or "", *amounts, leading])
    say_table(rows, right=(1, 2, 3))
    counts = Counter(warning for each in estimates for warning in each.warnings)
    general = [warning for warning, count in counts.items() if count == len(estimates)]
    own = (f"case {each.label}: {warning}" for each in estimates for warning in each.warnings if warning not in general)
    say_notes([*general, *own], "Warning")


@with_source
def evaluate(
    source: Source,
    quantity: Quantity,
    folds: Annotated[int, typer.Option(help="How many parts to hold out in turn.")] = 5,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Hold out cases that share this together.")
    ] = None,
    time: Annotated[str | None, typer.Option(metavar="COLUMN", help="Estimate later cases from earlier ones.")] = None,
    level: Level = 0.9,
    analogs: Analogs = None,
    strategy: Strategy = "default",
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Cross-validate on the source, beside the median and a regression."""
    with source.open() as kb:
        result = kb.evaluate(
            quantity,
            level,
            analogs,
            strategy,
            folds=folds,
            group=group,
            time=time,
            scheduler=scheduler,
            progress=progress,
        )
    if as_json:
        say_json(result.to_dict())
    else:
        _say_evaluation(result)


def _say_evaluation(result: Evaluation) -> None:
    def error(value: float) -> str:
        decimals = decimals_for(result.mae) + 1
        return (
            f"{number(value, decimals)} years"
            if result.attribute.kind == "date"
            else shown(result.attribute, value, decimals)
        )

    say(printable(f"{result.attribute.label}: {result.cases:,} cases held out in {result.folds}") + "\n")
    measures = [
        ("Standardised accuracy", result.standardised_accuracy, ".1%", "0% is guessing at random"),
        ("Pred(25)", result.pred25, ".1%", "estimates within 25% of the truth"),
        ("Coverage", result.coverage, ".1%", f"of the {100 * result.level:g}% range"),
        ("Median ratio", result.median_ratio, ".3f", "estimate over truth; 1 is unbiased"),
        ("COD", result.cod, ".1f", "spread of the ratios, in percent"),
        ("PRD", result.prd, ".3f", "above 1, high values are underestimated"),
    ]
    rows = [["Mean absolute error", error(result.mae), "by analogy"]]
    rows += ([f"  {name}", error(value), ""] for name, value in result.baselines.items())
    rows += ([name, format(value, style), meaning] for name, value, style, meaning in measures if value is not None)
    say_table(rows, right=(1,))
    say("\n" + wrapped(result.verdict, indent=""))
    say_notes(result.warnings, "Warning")


@with_source
def fill(
    source: Source,
    quantity: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="What to fill.  [default: every quantity]")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "--out", "-o", metavar="FILE", help="A .csv or .xlsx file.")
    ] = None,
    level: Level = 0.9,
    analogs: Analogs = None,
    strategy: Strategy = "default",
    scheduler: Scheduler = None,
) -> None:
    """Complete a table's gaps, with bounds and leading analogs. Prints CSV unless given --output."""
    if output is not None:
        require_table_path(output)
        if output.exists() and Path(source.source).exists() and output.samefile(source.source):
            raise LikewiseError(
                f"{output} is the source, where estimates would pass for known values. Name another file."
            )
    with source.open() as kb:
        gappy = [
            c.attribute.name for c in kb.library.table if c.attribute.numeric and 3 <= c.known.sum() < len(c.values)
        ]
        names = [kb.library.quantity(name).attribute.name for name in quantity or gappy]
        filled = {
            name: kb.fill(name, None, level, analogs, strategy, leading=True, scheduler=scheduler, progress=progress)
            for name in names
        }
        table = completed(kb, source.source, filled, typed=output is not None and output.suffix.lower() == ".xlsx")
        comma = any(column.attribute.decimal_comma for column in kb.library.table)
    if output is None:
        say(csv_text(table, comma).removesuffix("\n"))
    else:
        write_table(table, output, comma)
    counts = ", ".join(f"{len(found):,} of {name}" for name, found in filled.items() if len(found))
    print(printable(f"Filled {counts}." if counts else "There were no gaps to fill."), file=sys.stderr)
