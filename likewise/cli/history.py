"""The commands that look back: `log`, `undo`, `redo` and `reproduce`."""

from textwrap import shorten
from typing import Annotated

import typer

from likewise.cli.options import Html, Percent, Xlsx
from likewise.cli.output import AsJson, say, say_json, say_table
from likewise.cli.sources import Folder, Source
from likewise.kb.display import printable, shown
from likewise.kb.history import Entry
from likewise.kb.outputs import together
from likewise.reasoner.explain.text import wrapped
from likewise.recorded_store import NO_EARLIER_HISTORY
from likewise.reproducing import release

_LONGEST_SOURCE = 100

_Within = Annotated[str | None, typer.Option("--library", metavar="NAME", help="Take only this library's changes.")]


def log(
    folder: Folder,
    last: Annotated[int | None, typer.Option(metavar="N", min=1, help="List only the last N changes.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the changes to a knowledge base, each with its time and source."""
    with Source(folder).open_folder() as kb:
        changes, whole, apart = kb.log(), kb.has_whole_history, len(kb.libraries) > 1
    changes = changes.tail(last or len(changes))
    if as_json:
        return say_json(changes.to_dict("records"))
    rows = [["Change", "Time (UTC)", "Action", "Source", ""]]
    for each in changes.to_dict("records"):
        library = f'in "{each["library"]}"' if apart and each["library"] else ""
        remarks = "; ".join(filter(None, (each["summary"], library, "undone" * each["undone"])))
        time = each["time"][:19].replace("T", " ")
        rows.append([str(each["change"]), time, each["action"], _short(each["source"]), _short(remarks)])
    say_table(rows if rows[1:] else [["No change has been logged yet."]], right=[0])
    return None if whole else say(NO_EARLIER_HISTORY)


def _short(text: str) -> str:
    return shorten(text, _LONGEST_SOURCE, placeholder=" …") if " " in text else text


def undo(folder: Folder, library: _Within = None) -> None:
    """Take back the last change that still stands. Repeat it to go further back."""
    with Source(folder).open(to_change=True) as kb:
        say(f"Undid {_told(kb.undo(library))}")


def redo(folder: Folder, library: _Within = None) -> None:
    """Make the change again that was undone last."""
    with Source(folder).open(to_change=True) as kb:
        say(f"Redid {_told(kb.redo(library))}")


def _told(entry: Entry) -> str:
    summary = f" ({_short(entry.summary)})" if entry.summary else ""
    return printable(f"change {entry.number}: {entry.action} {_short(entry.source)}{summary}.")


def reproduce(
    folder: Folder,
    estimate: Annotated[str, typer.Argument(help="The name that --save printed.")],
    html: Html = None,
    xlsx: Xlsx = None,
    percent: Percent = False,
    as_json: AsJson = False,
) -> None:
    """Make a saved estimate again, from the cases and rules of its time. The status is 1 if it comes out otherwise."""
    Source(folder).inputs().require_outputs(html, xlsx)
    with Source(folder).open_folder() as kb:
        found = kb.reproduce(estimate)
    with together():
        if html:
            found.estimate.to_html(html, percent=percent)
        if xlsx:
            found.estimate.to_xlsx(xlsx, percent=percent)
    if as_json:
        about = {name: getattr(found, name) for name in ("name", "change", "time", "release", "differences", "saved")}
        say_json(found.estimate.to_dict() | {"reproduction": {"same": found.is_same, **about}})
    else:
        value, low, high = (
            shown(found.estimate.attribute, found.saved[name], unit=False) for name in ("value", "low", "high")
        )
        verdict = "is the same as" if found.is_same else f"differs in its {', '.join(found.differences)} from"
        releases = f" That was release {found.release}, and this is {release()}." * (found.release != release())
        title = f" (“{printable(found.estimate.title)}”)" if found.estimate.title else ""
        saved = f"{found.name}{title}, which was saved at {found.time} as {value} ({low} to {high})"
        say(f"{found.estimate.explain()}\n\n{wrapped(f'This {verdict} {saved}.{releases}')}")
    if not found.is_same:
        raise typer.Exit(1)
