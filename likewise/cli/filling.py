"""The `fill` command."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from likewise.cli.options import (
    Analogs,
    AsOf,
    BaseYear,
    Index,
    Keep,
    Level,
    RulesFile,
    Same,
    Save,
    Scheduler,
    Time,
    Where,
    Within,
)
from likewise.cli.output import progress, say_data, warn
from likewise.cli.sources import Source, with_source
from likewise.cli.strategies import Settings, Strategy, chosen
from likewise.completion import Filled, completed
from likewise.kb.display import printable
from likewise.kb.library import Library
from likewise.kb.outputs import together
from likewise.kb.read.rdf import FORMATS
from likewise.kb.table import Column
from likewise.kb.write import csv_text, require_table_path, write_table
from likewise.knowledge_base import KnowledgeBase
from likewise.querying import by_library
from likewise.reasoner.learn.scopes import Scopes
from likewise.reasoner.learn.training import FEWEST_CASES
from likewise.reasoner.parallel.workers import unreported
from likewise.warning import summarised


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
    level: Level = "0.9",
    analogs: Analogs = None,
    strategy: Strategy = "default",
    settings: Settings = None,
    rules: RulesFile = None,
    as_of: AsOf = None,
    time: Time = None,
    index: Index = None,
    base_year: BaseYear = None,
    within: Within = None,
    same: Same = None,
    where: Where = None,
    mean: Annotated[bool, typer.Option("--mean", help="Fill in means, which add up, and not medians.")] = False,
    keep: Keep = None,
    save: Save = False,
    scheduler: Scheduler = None,
) -> None:
    """Fill the gaps of a table or graph, with bounds and leading analogs. By default it prints CSV."""
    (asked,) = chosen([strategy], settings)
    as_rdf = output is not None and output.suffix.lower() in FORMATS
    source.inputs(rules, index=index).require_outputs(output)
    if output is not None and not as_rdf:
        require_table_path(output)
    with source.open(to_change=save, quietly=True).use_rules(rules) as kb:
        kb.inputs.require_outputs(output)
        gaps = _gaps(kb, source.library, quantity or ())
        # One bar at a time: over the quantities if there are several, or else within the one.
        asked = {"as_of": as_of, "time": time, "index": index, "base_year": base_year} | asked
        asked |= {"within": within, "same": same, "where": where, "mean": mean}
        asked |= {"leading": True, "warnings": True, "scheduler": scheduler, "keep": keep or ()}
        asked["progress"] = progress if len(gaps) == 1 else unreported
        filled: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
        for library, name in progress(gaps, len(gaps)):
            filled[library][name] = kb.fill(name, None, level, analogs, library=library, **asked)
        with together():
            if output is not None and as_rdf:
                kb.export_filled(filled, level, output)
            elif output is not None or not save:
                _write(kb, source, filled, output)
            if save:
                kb.save_filled(filled, level)
        warned = [
            summarised(
                list(zip(map(kb.open_library(name).library.label_of_case, each.case), each.warnings, strict=True))
            )
            for name, frames in filled.items()
            for each in frames.values()
        ]
    counts = ", ".join(
        f"{len(found):,} of {name}" + f" in {library}" * (len(filled) > 1)
        for library, frames in filled.items()
        for name, found in frames.items()
        if len(found)
    )
    warn(dict.fromkeys(chain(kb.imported.reading, *warned)))
    print(printable(f"Filled {counts}." if counts else "There were no gaps to fill."), file=sys.stderr)


def _gaps(kb: KnowledgeBase, library: str | None, quantities: Sequence[str]) -> list[tuple[str, str]]:
    """Return each library and quantity to fill: those that are named, or else all that have gaps."""
    if quantities:
        homes = {name: kb.open_library(library, name) for name in quantities}
        return [(home.name, home.library.quantity(name).attribute.name) for name, home in homes.items()]
    return [
        (opened.name, column.attribute.name)
        for opened in kb.open_libraries(library)
        for column in opened.dataset.library.table
        if column.attribute.numeric
        and (column.known.sum() >= FEWEST_CASES or _is_given_by_a_law(opened.dataset.library, column))
        and len(Scopes(opened.dataset.library).lacking(column))
    ]


def _is_given_by_a_law(library: Library, column: Column) -> bool:
    laws = library.authored.laws
    return any(library.stated_of(column.attribute, each) for each in (laws.formulas, laws.parts, laws.wholes))


def _write(kb: KnowledgeBase, source: Source, filled: Mapping[str, Filled], output: Path | None) -> None:
    libraries, workbook = kb.open_libraries(source.library), output is not None and output.suffix.lower() == ".xlsx"
    frame = by_library(
        {
            each.name: completed(each.library, source.source, each.read_options, filled.get(each.name, {}), workbook)
            for each in libraries
        }
    )
    written = [each.library for each in libraries if each.name in filled or not filled]
    comma = all(any(column.attribute.decimal_comma for column in library.table) for library in written)
    if output is None:
        say_data(csv_text(frame, comma))
    else:
        write_table(frame, output, comma)
