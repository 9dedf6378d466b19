"""The commands that try estimates against known values: `evaluate` and `audit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from likewise.cli.options import (
    Analogs,
    AsOf,
    BaseYear,
    Index,
    Keep,
    Level,
    Quantity,
    RulesFile,
    Same,
    Scheduler,
    Where,
    Within,
)
from likewise.cli.output import AsJson, progress, say, say_json, say_notes, say_table, warn_of_reading
from likewise.cli.ratios import By, Confidence, PropertyType, Trim
from likewise.cli.sources import Source, with_source
from likewise.cli.strategies import NAMES, Anchor, Budget, Settings, chosen
from likewise.kb.display import counted, printable, shown
from likewise.kb.write import write_text
from likewise.reasoner.assess.auditing import SUSPECT
from likewise.reasoner.assess.evaluation_result import compared, page
from likewise.reasoner.assess.ratios.text import study_text
from likewise.reasoner.explain.text import WIDTH, wrapped
from likewise.reasoner.strategies import STRATEGIES


@with_source
def evaluate(
    source: Source,
    quantity: Quantity,
    folds: Annotated[int, typer.Option(help="How many parts to hold out in turn.")] = 5,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Hold out cases that share this together.")
    ] = None,
    time: Annotated[str | None, typer.Option(metavar="COLUMN", help="Estimate later cases from earlier ones.")] = None,
    as_of: AsOf = None,
    index: Index = None,
    base_year: BaseYear = None,
    within: Within = None,
    same: Same = None,
    where: Where = None,
    by: By = None,
    property_type: PropertyType = "residential",
    trim: Trim = None,
    confidence: Confidence = 0.9,
    level: Level = "0.9",
    analogs: Analogs = None,
    strategy: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"One of {NAMES}. Give several, or all, to compare.")
    ] = None,
    settings: Settings = None,
    anchor: Anchor = None,
    budget: Budget = None,
    rules: RulesFile = None,
    keep: Keep = None,
    scheduler: Scheduler = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report with plots.")] = None,
    as_json: AsJson = False,
) -> None:
    """Cross-validate on the source, beside the median and a regression, and make a ratio study."""
    source.inputs(rules, index=index).require_outputs(html)
    names = list(STRATEGIES) if "all" in (strategy or ()) else strategy or ["default"]
    asked = chosen(names, settings, anchor=anchor, budget=budget)
    held_out: dict[str, Any] = {"folds": folds, "group": group, "time": time, "scheduler": scheduler}
    held_out |= {"by": by, "property_type": property_type, "trim": trim, "confidence": confidence, "keep": keep or ()}
    held_out |= {"as_of": as_of, "index": index, "base_year": base_year, "within": within, "same": same, "where": where}
    with source.open(quietly=True).use_rules(rules) as kb:  # Its warnings have every note.
        kb.inputs.require_outputs(html)
        results = [
            kb.evaluate(quantity, level, analogs, **each, **held_out, library=source.library, progress=progress)
            for each in asked
        ]
    if html:
        write_text(page(results), html)
    if as_json:
        return say_json([each.to_dict() for each in results] if results[1:] else results[0].to_dict())
    first = results[0]
    if not results[1:]:
        return say(first.explain())
    say(printable(first.heading) + "\n")
    say_table(compared(results), right=range(1, 5))
    # Strategies are compared by their errors alone, unless strata are asked for.
    for each in results if by else ():
        if each.study:
            say(f"\nStrategy: {each.strategy}\n{study_text(each.study)}")
    return say_notes(first.warnings, "Warning")


@with_source
def audit(
    source: Source,
    quantity: Quantity,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many values to show and explain.")] = 5,
    rules: RulesFile = None,
    keep: Keep = None,
    as_json: AsJson = False,
) -> None:
    """Rank known values by how far they lie outside an estimate made without them."""
    with source.open(quietly=True).use_rules(rules) as kb:
        found = kb.audit(quantity, top, progress, library=source.library, keep=keep or ())
    warn_of_reading(kb.imported.reading, [() if as_json else found.attrs["warnings"]])
    if as_json:
        return say_json(
            [
                row | {"estimate": row["estimate"].to_dict() if at < top else None}
                for at, row in enumerate(found.to_dict("records"))
            ]
        )
    lie, their = ("lies", "its") if (suspects := found.suspect.sum()) == 1 else ("lie", "their")
    say(f"{suspects:,} of {counted(len(found), 'value')} {lie} over {SUSPECT:g} times as far out as {their} 90% range.")
    say_notes(found.attrs["warnings"], "Warning")
    for rank, row in enumerate(found[:top].to_dict("records"), 1):
        known = shown(row["estimate"].attribute, row["known"])
        is_exact = row["estimate"].low == row["estimate"].high != row["known"]
        how_far = "the estimate leaves no room for that" if is_exact else f"{row['surprise']:,.1f} times as far out"
        say(f"\n{'─' * WIDTH}\n" + wrapped(f"{rank}. {row['estimate'].label} has {known}: {how_far}."))
        say(row["estimate"].explain())
    return None
