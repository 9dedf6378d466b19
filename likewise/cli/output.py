"""Printing: results to standard output, and all else to standard error."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import pandas as pd
import typer
from rich.cells import cell_len

from likewise.kb.display import printable
from likewise.reasoner.explain.text import wrapped

AsJson = Annotated[bool, typer.Option("--json", help="Print everything as JSON.")]


def say(text: str = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), flush=True)


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def say_table(rows: Sequence[Sequence[str]], right: Iterable[int] = ()) -> None:
    """Print aligned columns; those in `right` align to the right."""
    cells, right = [[printable(cell) for cell in row] for row in rows], set(right)
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        say("  ".join(gaps[at] + cell if at in right else cell + gaps[at] for at, cell in enumerate(row)).rstrip())


def say_notes(notes: Iterable[str], heading: str) -> None:
    if lines := [wrapped(f"{heading}: {note}") for note in notes]:
        say("\n" + "\n".join(lines))


def say_overrides(before: pd.DataFrame, after: pd.DataFrame) -> None:
    """Tell of the overrides that a change has made or withdrawn."""
    for verb, these, others in (("Withdrew", before, after), ("Made", after, before)):
        for each in these[~these["name"].isin(others["name"])].itertuples():
            say(wrapped(f"{verb} the override {each.name}: {each.states}."))


def progress(steps: Iterable[Any], total: int, doing: str = "Estimating") -> Iterable[Any]:
    """Show a progress bar, if someone is watching."""
    if total < 2 or not sys.stderr.isatty():
        return steps
    from rich.console import Console
    from rich.progress import track

    return track(steps, doing, total, console=Console(stderr=True), transient=True)


def warn(warnings: Iterable[str]) -> None:
    """Print warnings to standard error, for a command whose output is data."""
    for warning in warnings:
        print(wrapped(f"Warning: {warning}"), file=sys.stderr)
