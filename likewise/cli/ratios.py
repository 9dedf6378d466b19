"""The `ratios` command, with the options of a ratio study, which `evaluate` shares."""

from pathlib import Path
from typing import Annotated

import typer

from likewise.cli.output import AsJson, say, say_json, say_notes
from likewise.cli.sources import Source, with_source
from likewise.ratios import study_of_columns
from likewise.reasoner.assess.ratios.standard import COD_RANGES, Criteria
from likewise.reasoner.assess.ratios.text import study_text

By = Annotated[str | None, typer.Option(metavar="COLUMN", help="Give the ratio study for each stratum of this.")]
PropertyType = Annotated[
    str, typer.Option(metavar="TYPE", help=f"Whose range of COD applies: {', '.join(COD_RANGES)}.")
]
Trim = Annotated[
    float | None,
    typer.Option(metavar="N", help="Leave out ratios N interquartile ranges beyond the quartiles, such as 1.5 or 3."),
]
Confidence = Annotated[float, typer.Option(help="The level of the ratio study's intervals.")]


@with_source
def ratios(
    source: Source,
    value: Annotated[str, typer.Option(metavar="COLUMN", help="The values to judge, such as the assessed ones.")],
    price: Annotated[str, typer.Option(metavar="COLUMN", help="The prices that were paid.")],
    by: By = None,
    time: Annotated[str | None, typer.Option(metavar="COLUMN", help="Give the study for each period of this.")] = None,
    property_type: PropertyType = "residential",
    trim: Trim = None,
    confidence: Confidence = 0.9,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report with plots.")] = None,
    as_json: AsJson = False,
) -> None:
    """Judge a column of values against the prices paid, by the IAAO's Standard on Ratio Studies."""
    criteria, inputs = Criteria(property_type, trim, confidence), source.inputs()
    inputs.require_outputs(html)
    with source.open() as kb:
        library = kb.open_library(source.library, price, attributes=filter(None, (value, by, time))).library
        found = study_of_columns(library, value, price, by, time, criteria, inputs)
    if html:
        found.to_html(html)
    warnings = [*found.warnings, *library.notes_on(library.column(name) for name in (value, price, by, time) if name)]
    if as_json:
        return say_json(found.to_dict() | {"warnings": warnings})
    say(study_text(found))
    return say_notes(warnings, "Warning")
