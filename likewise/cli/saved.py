"""The commands for saved estimates: `saved`, `outcome` and `delete-estimate`."""

from collections import defaultdict
from dataclasses import asdict
from statistics import fmean
from typing import Annotated

import typer

from likewise.cli.inspecting import telling_warnings
from likewise.cli.output import AsJson, say, say_json, say_table
from likewise.cli.sources import Folder, LibraryName, Source
from likewise.kb.display import decimals_for, printable, shown, shown_error, visible
from likewise.kb.errors import LikewiseError
from likewise.open_library import OpenLibrary
from likewise.reasoner.explain.text import wrapped
from likewise.saved import SavedEstimate

_NAME = typer.Argument(help="The name that --save printed.")


def saved(folder: Folder, library: LibraryName = None, as_json: AsJson = False) -> None:
    """List the saved estimates, newest first, each with what it was asked of and how it turned out."""
    with Source(folder).open_folder() as kb:
        found = kb.saved_each(library)
        lines = [] if as_json else [_in_words(each, kb.open_library(each.library)) for each in found]
    if as_json:
        more = ({"saved": each.saved.isoformat(), "error": each.error, "held": each.held} for each in found)
        return say_json([asdict(each) | own for each, own in zip(found, more, strict=True)])
    return say("\n".join(wrapped(printable(line)) for line in lines) or "No estimate has been saved.")


def _in_words(saved: SavedEstimate, opened: OpenLibrary) -> str:
    library, decimals = opened.dataset.library, decimals_for(saved.high - saved.low)
    attribute = library.attribute_named(saved.quantity)
    value, low, high = (
        shown(attribute, each, visible(each, decimals)) for each in (saved.value, saved.low, saved.high)
    )
    given = ", ".join(f"{name} {value}" for name, value in saved.given.items())
    subject = f"a case with {given}" if saved.case is None else library.label_of_case(saved.case)
    outcome = "" if saved.outcome is None else f" It turned out to be {shown(attribute, saved.outcome)}."
    heading = "  ".join(filter(None, (saved.name, f"{saved.saved:%Y-%m-%d}", saved.title and f"{saved.title}:")))
    return f"{heading} {attribute.label} of {subject}: {value} ({low} to {high}).{outcome}"


def delete_estimate(folder: Folder, estimate: Annotated[str, _NAME], library: LibraryName = None) -> None:
    """Delete a saved estimate that has no outcome. `undo` brings it back."""
    with Source(folder).open(to_change=True) as kb:
        kb.delete_estimate(estimate, library=library)
    say(printable(f"Deleted {estimate}."))


def outcome(
    folder: Folder,
    estimate: Annotated[str | None, _NAME] = None,
    value: Annotated[str, typer.Argument(help="What turned out to be true, unless the case has it already.")] = "",
    id: Annotated[str | None, typer.Option("--id", help="The known case that it was, or an id for a new one.")] = None,
    date: Annotated[str | None, typer.Option("--date", help="The date of the case, if it is new.")] = None,
    sure: Annotated[bool, typer.Option("--sure", help="Record it despite a doubt about which case it is.")] = False,
    correct: Annotated[bool, typer.Option("--correct", help="Put the value in place of a mistaken outcome.")] = False,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Take the estimate's outcome back.")] = False,
    library: LibraryName = None,
) -> None:
    """Record how a saved estimate turned out, and show the track record."""
    if (withdraw and (value or correct)) or ((withdraw or correct) and estimate is None):
        raise LikewiseError("Name the estimate, and give either --correct with the true value, or --withdraw alone.")
    with Source(folder).open(to_change=True) as kb, telling_warnings():
        if estimate is not None and withdraw:
            kb.withdraw_outcome(estimate, library=library)
            say(printable(f"Withdrew the outcome of {estimate}.") + "\n")
        elif estimate is not None:
            case = kb.record_outcome(estimate, value, id, date=date, library=library, correct=correct, sure=sure)
            say(printable(f"Case {case} now has that {'value' if value and not sure else 'outcome'}.") + "\n")
        settled = defaultdict(list)
        for each in (each for each in kb.saved_each(library) if each.outcome is not None):
            attribute = kb.open_library(each.library).dataset.library.attribute_named(each.quantity)
            where = f" ({each.library})" * (library is None and len(kb.libraries) > 1)
            settled[attribute.label + where, attribute].append(each)
    rows = [["Quantity", "Outcomes", "Mean absolute error", "Mean error", "Within range"]]
    for (name, attribute), own in sorted(settled.items(), key=lambda pair: pair[0][0]):
        errors = [each.comparable - (each.outcome or 0) for each in own]
        decimals = decimals_for(usual := fmean(map(abs, errors))) + 1
        sizes = (shown_error(attribute, size, decimals) for size in (usual, fmean(errors)))
        rows.append([name, str(len(own)), *sizes, f"{fmean(bool(each.held) for each in own):.0%}"])
    say_table(rows if settled else [["No outcome has been recorded yet."]], right=(1, 2, 3, 4))
