"""The `fill` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from likewise.cli.options import Analogs, Level, RulesFile, Save, Scheduler
from likewise.cli.output import progress, say
from likewise.cli.sources import Source, refuse_overwriting, with_source
from likewise.cli.strategies import Settings, Strategy, chosen
from likewise.completion import completed
from likewise.kb.display import printable
from likewise.kb.read.rdf import FORMATS
from likewise.kb.write import csv_text, require_table_path, write_table
from likewise.reasoner.learn.training import FEWEST_CASES
from likewise.reasoner.parallel.workers import unreported


@with_source
def fill(
    source: Source,
    quantity: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="What to fill.  [default: every quantity]")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "--out",
            "-o",
            metavar="FILE",
            help="A .csv or .xlsx file; or RDF, such as .ttl, with provenance.",
        ),
    ] = None,
    level: Level = 0.9,
    analogs: Analogs = None,
    strategy: Strategy = "default",
    settings: Settings = None,
    rules: RulesFile = None,
    save: Save = False,
    scheduler: Scheduler = None,
) -> None:
    """Fill the gaps of a table or graph, with bounds and leading analogs. By default it prints CSV."""
    (asked,) = chosen([strategy], settings)
    as_rdf = output is not None and output.suffix.lower() in FORMATS
    if output is not None:
        refuse_overwriting(source, output)
        if not as_rdf:
            require_table_path(output)
    with source.open(to_change=save).use_rules(rules) as kb:
        library = kb.library
        gappy = [
            c.attribute.name
            for c in library.table
            if c.attribute.numeric and c.known.sum() >= FEWEST_CASES and len(kb.case_base.scopes.lacking(c))
        ]
        names = [library.quantity(name).attribute.name for name in quantity or gappy]
        # One bar at a time: over the quantities if there are several, or else within the one.
        within = progress if len(names) == 1 else unreported
        filled = {
            name: kb.fill(
                name, None, level, analogs, **asked, leading=True, save=save, scheduler=scheduler, progress=within
            )
            for name in progress(names, len(names))
        }
        comma = any(column.attribute.decimal_comma for column in library.table)
        if output is not None and as_rdf:
            kb.export_filled(filled, level, output)
        elif output is not None:
            write_table(
                completed(library, source.source, kb.read_options, filled, output.suffix.lower() == ".xlsx"),
                output,
                comma,
            )
        elif not save:
            say(
                csv_text(completed(library, source.source, kb.read_options, filled, typed=False), comma).removesuffix(
                    "\n"
                )
            )
    counts = ", ".join(f"{len(found):,} of {name}" for name, found in filled.items() if len(found))
    print(printable(f"Filled {counts}." if counts else "There were no gaps to fill."), file=sys.stderr)
