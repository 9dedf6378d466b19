"""The `solve` command."""

from pathlib import Path
from typing import Annotated

import typer

from likewise.cli.estimating import write_reports
from likewise.cli.options import Html, Level, Percent, RulesFile, WhatIf, Xlsx
from likewise.cli.output import AsJson, say, say_json
from likewise.cli.sources import Source, pairs
from likewise.kb.errors import LikewiseError
from likewise.kb.outputs import together
from likewise.knowledge_base import KnowledgeBase
from likewise.reasoner.prolog.bridge import PROLOG


def solve(
    formula: Annotated[str, typer.Argument(help='Such as "pianos * tunings / rate".')],
    source: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="Cases to draw terms from: files, or one folder.")
    ] = None,
    given: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help='A number, "15 to 25", or "low, likely, high"; or an attribute.'),
    ] = None,
    correlation: Annotated[
        list[str] | None, typer.Option(metavar="A,B=R", help="How far two terms err together, from -1 to 1.")
    ] = None,
    what_if: WhatIf = None,
    level: Level = "0.9",
    rules: RulesFile = None,
    html: Html = None,
    xlsx: Xlsx = None,
    percent: Percent = False,
    as_json: AsJson = False,
) -> None:
    """Work out a formula whose terms are numbers, ranges or quantities of a source."""
    PROLOG.start()
    first, *others = source or [""]
    if others and any(Path(each).is_dir() for each in (first, *others)):
        raise LikewiseError("A knowledge base must be the only source. Import the others into it.")
    with Source(first).open() if first else KnowledgeBase() as kb:
        for each in others:
            Source(each).load_into(kb)
        stated, supposed = pairs(correlation, "--correlation"), pairs(what_if, "--what-if", at_last=True)
        answer = kb.use_rules(rules).solve(formula, pairs(given, "--given"), level, correlation=stated)
        answer = answer.what_if(supposed).estimate if supposed else answer
        kb.inputs.require_outputs(html, xlsx)
        with together():
            write_reports([answer], html, xlsx, percent)
    return say_json(answer.to_dict()) if as_json else say(answer.explain())
