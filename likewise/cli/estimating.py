"""The commands that estimate: `estimate`, `evaluate`, `fill` and `audit`."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from likewise.cli.output import AsJson, progress, say, say_json, say_notes, say_table
from likewise.cli.sources import Source, pairs, refuse_overwriting, with_source
from likewise.cli.strategies import NAMES, Anchor, Budget, Settings, Strategy, chosen
from likewise.completion import completed
from likewise.kb.display import decimals_for, printable, shown
from likewise.kb.errors import LikewiseError
from likewise.kb.read.examples import EXAMPLES, example_named
from likewise.kb.read.rdf import FORMATS
from likewise.kb.write import csv_text, require_table_path, write_table, write_text
from likewise.reasoner.auditing import SUSPECT
from likewise.reasoner.estimate.result import Estimate
from likewise.reasoner.evaluation import compared
from likewise.reasoner.learn.learning import FEWEST_CASES
from likewise.reasoner.prolog.bridge import PROLOG
from likewise.reasoner.report.text import WIDTH, wrapped
from likewise.reasoner.strategies import STRATEGIES
from likewise.reasoner.strategies.anchoring.bidding import with_bid
from likewise.reasoner.strategies.anchoring.sampling import SAMPLES
from likewise.reasoner.workers import unreported

Quantity = Annotated[str, typer.Option(metavar="NAME", help="What to estimate.")]
Level = Annotated[float, typer.Option(help="The share of true values that the range should hold.")]
Analogs = Annotated[int | None, typer.Option(metavar="N", help="How many cases lend their value; by default 32.")]
Cost = Annotated[
    float | None, typer.Option(metavar="COST", help="Give the best bid, if each unit off in this way costs this.")
]
RulesFile = Annotated[str | None, typer.Option("--rules", metavar="FILE", help="Your rules, in Prolog.")]
Save = Annotated[bool, typer.Option("--save", help="Keep the result in the knowledge base, with its provenance.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]

# Further columns in a table of estimates, each from a finding.
_EXTRAS = {"Unanchored": ("anchoring", "unanchored"), "Strategy": ("auto", "chosen"), "Best bid": ("bid", "value")}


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
    settings: Settings = None,
    anchor: Anchor = None,
    budget: Budget = None,
    cost_high: Cost = None,
    cost_low: Cost = None,
    samples: Annotated[int, typer.Option(metavar="N", help="With a bid, how many outcomes people imagine.")] = SAMPLES,
    rules: RulesFile = None,
    pin: Annotated[list[str] | None, typer.Option(metavar="ID", help="Use this case as an analog.")] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="ID", help="Do not use this case.")] = None,
    why_not: Annotated[list[str] | None, typer.Option(metavar="ID", help="Say why this case was not used.")] = None,
    save: Save = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report to hand on.")] = None,
    xlsx: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the grid, with live formulas.")] = None,
    as_json: AsJson = False,
) -> None:
    """Estimate a quantity, and show the calculation."""
    if sum(way is not None for way in (case, given, queries)) != 1:
        raise LikewiseError("Say what to estimate with exactly one of --case, --given and --queries.")
    for file in filter(None, (html, xlsx)):
        refuse_overwriting(source, file)
        refuse_overwriting(Source(queries or ""), file)
    PROLOG.start()
    with source.open(to_change=save).use_rules(rules) as kb:
        asked: dict[str, Any] = {
            "level": level,
            "analogs": analogs,
            "pin": pin or (),
            "drop": drop or (),
            **chosen([strategy], settings, anchor=anchor, budget=budget)[0],
        }
        if queries is None:
            estimates = [kb.estimate(quantity, pairs(given, "--given") if given else None, case, **asked)]
        else:
            estimates = kb.estimate_each(quantity, queries, **asked, progress=progress)
        estimates = [with_bid(each, cost_high, cost_low, samples) for each in estimates]
        answers = [[kb.why_not(each, other) for other in why_not or ()] for each in estimates]
        names = [kb.save(each) if save else None for each in estimates]
    if html:
        from likewise.reasoner.report.page import page

        write_text(page(*estimates), html)
    if xlsx:
        from likewise.reasoner.report.workbook import write_grids

        write_grids(estimates, xlsx)
    if as_json:
        extras = [
            {key: value for key, value in (("why_not", whys), ("saved", name)) if value}
            for whys, name in zip(answers, names, strict=True)
        ]
        results = [each.to_dict() | extra for each, extra in zip(estimates, extras, strict=True)]
        return say_json(results if queries else results[0])
    if queries:
        _say_estimates(estimates)
    else:
        say(estimates[0].explain())
    for answer in (answer for whys in answers for answer in whys):
        say("\n" + wrapped(answer))
    if save:
        say("\n" + wrapped(f"Saved as {', '.join(filter(None, names))}."))
    if example := example_named(source.source):
        say(f"Data: {EXAMPLES[example].credit}.")
    return None


def _say_estimates(estimates: Sequence[Estimate]) -> None:
    first = estimates[0]
    extras = [title for title, (topic, _) in _EXTRAS.items() if topic in first.figures]
    rows = [["Case", first.attribute.label, f"{100 * first.level:g}% low", "high", *extras, "Leading analogs"]]
    for each in estimates:
        decimals = decimals_for(each.high - each.low)
        amounts = (shown(each.attribute, value, decimals) for value in (each.value, each.low, each.high))
        leading = ", ".join(f"{analog.label} ({analog.weight:.0%})" for analog in each.analogs[:3] if analog.case)
        figures = (each.figures[topic][name] for topic, name in map(_EXTRAS.__getitem__, extras))
        rows.append([each.label or "", *amounts, *(shown(each.attribute, cell, decimals) for cell in figures), leading])
    say_table(rows, right=range(1, len(rows[0]) - 1))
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
    strategy: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"One of {NAMES}. Give several, or all, to compare.")
    ] = None,
    settings: Settings = None,
    anchor: Anchor = None,
    budget: Budget = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Cross-validate on the source, beside the median and a regression."""
    names = list(STRATEGIES) if "all" in (strategy or ()) else strategy or ["default"]
    asked = chosen(names, settings, anchor=anchor, budget=budget)
    held_out: dict[str, Any] = {"folds": folds, "group": group, "time": time, "scheduler": scheduler}
    with source.open() as kb:
        results = [kb.evaluate(quantity, level, analogs, **each, **held_out, progress=progress) for each in asked]
    if as_json:
        return say_json([each.to_dict() for each in results] if results[1:] else results[0].to_dict())
    first = results[0]
    say(printable(f"{first.attribute.label}: {first.cases:,} cases held out in {first.folds}") + "\n")
    if results[1:]:
        say_table(compared(results), right=range(1, 5))
    else:
        say_table(first.lines(), right=(1,))
        say("\n" + wrapped(first.verdict, indent=""))
    return say_notes(first.warnings, "Warning")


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
            if c.attribute.numeric and c.known.sum() >= FEWEST_CASES and len(kb.reasoner.lacking(c))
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


@with_source
def audit(
    source: Source,
    quantity: Quantity,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many values to show and explain.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Rank known values by how far they lie outside an estimate made without them."""
    with source.open() as kb:
        found = kb.audit(quantity, top, progress)
    if as_json:
        return say_json(
            [
                row | {"estimate": row["estimate"].to_dict() if at < top else None}
                for at, row in enumerate(found.to_dict("records"))
            ]
        )
    say(f"{found.suspect.sum():,} of {len(found):,} values lie over {SUSPECT:g} times as far out as their 90% range.")
    for rank, row in enumerate(found[:top].to_dict("records"), 1):
        known = shown(row["estimate"].attribute, row["known"])
        say(
            f"\n{'─' * WIDTH}\n"
            + wrapped(f"{rank}. {row['estimate'].label} has {known}: {row['surprise']:.1f} times as far out.")
        )
        say(row["estimate"].explain())
    return None
