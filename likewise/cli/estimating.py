"""The `estimate` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from likewise.cli.options import (
    Analogs,
    AsOf,
    BaseYear,
    Html,
    Index,
    Keep,
    Level,
    Percent,
    Quantity,
    RulesFile,
    Same,
    Save,
    Scheduler,
    Time,
    WhatIf,
    Where,
    Within,
    Xlsx,
)
from likewise.cli.output import AsJson, progress, say, say_json, say_notes, say_table, warn_of_reading
from likewise.cli.sources import Source, pairs, with_source
from likewise.cli.strategies import Anchor, Budget, Settings, Strategy, chosen
from likewise.kb.display import counted, decimals_for, shown, visible
from likewise.kb.errors import LikewiseError
from likewise.kb.outputs import together
from likewise.kb.read.examples import EXAMPLES, example_named
from likewise.kb.write import write_text
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.explain.figures import Figures
from likewise.reasoner.explain.text import wrapped
from likewise.reasoner.prolog.bridge import PROLOG
from likewise.reasoner.strategies.anchoring.bidding import with_bid
from likewise.reasoner.strategies.anchoring.sampling import SAMPLES
from likewise.rolls import Roll, require_roll_files
from likewise.warning import summarised

Cost = Annotated[
    str | None, typer.Option(metavar="COST", help="Give the best bid, if each unit off in this way costs this.")
]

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
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the queries' values and analogs.")
    ] = None,
    analog_table: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --output, also write a row for each query and analog.")
    ] = None,
    scheduler: Scheduler = None,
    as_of: AsOf = None,
    time: Time = None,
    index: Index = None,
    base_year: BaseYear = None,
    within: Within = None,
    same: Same = None,
    where: Where = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Cases that share this with the target never lend to it.")
    ] = None,
    level: Level = "0.9",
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
    use: Annotated[list[str] | None, typer.Option(metavar="ID", help="Use just these cases as the analogs.")] = None,
    weight: Annotated[list[str] | None, typer.Option(metavar="ID=SHARE", help="Set an analog's weight.")] = None,
    adjust: Annotated[
        list[str] | None, typer.Option(metavar="ID:NAME=AMOUNT", help="Set one line of one analog; or a percentage.")
    ] = None,
    rate: Annotated[
        list[str] | None, typer.Option(metavar="NAME=AMOUNT", help="Set what one unit is worth in every analog.")
    ] = None,
    keep: Keep = None,
    why_not: Annotated[list[str] | None, typer.Option(metavar="ID", help="Say why this case was not used.")] = None,
    what_if: WhatIf = None,
    save: Save = False,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What to call it in a report, and among the saved estimates.")
    ] = None,
    html: Html = None,
    xlsx: Xlsx = None,
    percent: Percent = False,
    as_json: AsJson = False,
) -> None:
    """Estimate a quantity, and show the calculation.

    A pin, drop, choice, weight, line or rate may end in a remark: --rate "area=60 # paired sales".
    """
    if sum(way is not None for way in (case, given, queries)) != 1:
        raise LikewiseError("Say what to estimate with exactly one of --case, --given and --queries.")
    if (analog_table or scheduler) and not output:
        raise LikewiseError(f"--{'scheduler' if scheduler else 'analog-table'} goes with --queries and --output.")
    if output and (queries is None or any([html, xlsx, save, why_not, cost_high, cost_low])):
        raise LikewiseError(
            "--output writes the values of --queries, without their proofs. "
            "For a report, a bid, --save or --why-not, run the command without it."
        )
    if (supposed := pairs(what_if, "--what-if", at_last=True)) and queries:
        raise LikewiseError("--what-if is for a single estimate, and not for many at once.")
    if title and queries:
        raise LikewiseError("--title is for a single estimate. Each of --queries goes by its id.")
    inputs = source.inputs(rules, queries, index)
    inputs.require_outputs(html, xlsx)
    require_roll_files(inputs, [each for each in (output, analog_table) if each])
    asked: dict[str, Any] = {
        **{"library": source.library, "level": level, "analogs": analogs, "keep": keep or ()},
        **{"as_of": as_of, "time": time, "index": index, "base_year": base_year},
        **{"within": within, "same": same, "where": where, "group": group},
        **{"use": use, "pin": pin, "drop": drop, "weight": weight, "adjust": adjust, "rate": rate},
        **chosen([strategy], settings, anchor=anchor, budget=budget)[0],
    }
    if queries and output:
        with source.open(quietly=True).use_rules(rules) as kb:
            roll = kb.roll(quantity, queries, **asked, scheduler=scheduler, progress=progress)
            roll.write(output, analog_table)
        warn_of_reading(kb.imported.reading, [roll.warnings])
        return _say_roll(roll, output, as_json)
    PROLOG.start()
    with source.open(to_change=save, quietly=True).use_rules(rules) as kb:
        kb.inputs.require_outputs(html, xlsx)
        if queries is None:
            estimates = [kb.estimate(quantity, pairs(given, "--given") if given else None, case, **asked)]
        else:
            estimates = kb.estimate_each(quantity, queries, **asked, progress=progress)
        estimates = [with_bid(each, cost_high, cost_low, samples).with_title(title) for each in estimates]
        answers = [[kb.why_not(each, other) for other in why_not or ()] for each in estimates]
        reported = [each.what_if(supposed).estimate if supposed else each for each in estimates]
        with together():
            write_reports(reported, html, xlsx, percent)
            names = kb.save_each(estimates) if save else [""] * len(estimates)
    warn_of_reading(kb.imported.reading, (each.warnings for each in estimates))
    if as_json:
        extras = [
            {key: value for key, value in (("why_not", whys), ("saved", name)) if value}
            for whys, name in zip(answers, names, strict=True)
        ]
        results = [each.to_dict() | extra for each, extra in zip(reported, extras, strict=True)]
        return say_json(results if queries else results[0])
    if queries:
        _say_estimates(estimates)
    else:
        say(reported[0].explain())
    for answer in (answer for whys in answers for answer in whys):
        say("\n" + wrapped(answer))
    if save:
        say("\n" + wrapped(f"Saved as {', '.join(names)}."))
    if example := example_named(source.source):
        say(f"Data: {EXAMPLES[example].credit}.")
    return None


def _say_roll(roll: Roll, output: Path, as_json: bool) -> None:
    values = roll.values
    own, warned = (
        int(values["own_case"].notna().sum()) if "own_case" in values else 0,
        int((values["warnings"] != "").sum()),
    )
    if as_json:
        counts = {"cases": len(values), "with_own_case": own, "with_warnings": warned}
        return say_json({"output": str(output), **counts, "warnings": list(roll.warnings)})
    sentences = [f"Wrote {counted(len(values), 'value')}, with analogs, to {output}."]
    sentences += [f"The cases hold {own:,} of them, and none lent to itself."] * bool(own)
    sentences += [f"The column of warnings speaks of {warned:,}."] * bool(warned)
    say(wrapped(" ".join(sentences), indent=""))
    return say_notes(roll.warnings, "Warning")


def write_reports(estimates: Sequence[Estimate], html: Path | None, xlsx: Path | None, percent: bool) -> None:
    if html:
        from likewise.reasoner.explain.page import page

        write_text(page(*estimates, percent=percent), html)
    if xlsx:
        from likewise.reasoner.explain.workbook import write_workbook

        write_workbook(estimates, xlsx, percent)


def _say_estimates(estimates: Sequence[Estimate]) -> None:
    first = estimates[0]
    extras = [title for title, (topic, _) in _EXTRAS.items() if any(topic in each.figures for each in estimates)]
    rows = [["Case", first.attribute.label, f"{100 * first.level:g}% low", "high", *extras, "Leading analogs"]]
    for each in estimates:
        decimals, reservation = decimals_for(each.high - each.low), Figures(each).reservation
        amounts = (shown(each.attribute, end, visible(end, decimals)) for end in (each.value, each.low, each.high))
        heaviest = sorted(each.analogs, key=lambda analog: -analog.weight)[:3]
        leading = ", ".join(f"{analog.label} ({analog.weight:.0%})" for analog in heaviest if analog.case)
        leading += f"; {reservation}" if reservation else ""
        figures = (each.figures.get(topic, {}).get(name, "") for topic, name in map(_EXTRAS.__getitem__, extras))
        rows.append([each.label or "", *amounts, *(shown(each.attribute, cell, decimals) for cell in figures), leading])
    say_table(rows, right=range(1, len(rows[0]) - 1))
    say_notes(summarised([(each.label or "", each.warnings) for each in estimates]), "Warning")
