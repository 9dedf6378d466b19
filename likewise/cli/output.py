"""Printing: results to standard output, and all else to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any

import pandas as pd
import typer

from likewise.reasoner.explain.text import aligned, wrapped

AsJson = Annotated[bool, typer.Option("--json", help="Print everything as JSON.")]


def say(text: str = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), flush=True)


def say_data(text: str) -> None:
    """Print CSV or Turtle. A pipe or a file gets it exactly, in UTF-8 whatever the locale."""
    if sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
        say(text.removesuffix("\n"))
        return
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def say_table(rows: Sequence[Sequence[str]], right: Iterable[int] = ()) -> None:
    """Print aligned columns; those in `right` align to the right."""
    for line in aligned(rows, right):
        say(line)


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
    return _under_bar(steps, total, doing)


def _under_bar(steps: Iterable[Any], total: int, doing: str) -> Iterator[Any]:
    from rich.console import Console
    from rich.progress import Progress

    # The bar alone may drive the terminal. Rich would pass on the escape sequences of whatever it redirected.
    console = Console(file=sys.__stderr__)
    with Progress(console=console, transient=True, redirect_stdout=False, redirect_stderr=False) as bar:
        yield from bar.track(steps, total, description=doing)


def warn(warnings: Iterable[str]) -> None:
    """Print warnings to standard error, for a command whose output is data."""
    for warning in warnings:
        print(wrapped(f"Warning: {warning}"), file=sys.stderr)


def warn_of_reading(notes: Iterable[str], told: Iterable[Iterable[str]]) -> None:
    """Print the notes on how a source was read, but for those among the warnings that results have `told`."""
    known = {warning for warnings in told for warning in warnings}
    warn(note for note in notes if note not in known)
