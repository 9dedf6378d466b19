"""The commands that look back: `log`, `undo` and `redo`."""

from textwrap import shorten
from typing import Annotated

import typer

from likewise.cli.output import AsJson, say, say_json, say_table
from likewise.cli.sources import Folder, Source
from likewise.kb.display import printable
from likewise.kb.history import Entry
from likewise.recorded_store import NO_EARLIER_HISTORY

_LONGEST_SOURCE = 100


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


def undo(folder: Folder) -> None:
    """Take back the last change that still stands. Repeat it to go further back."""
    with Source(folder).open(to_change=True) as kb:
        say(f"Undid {_told(kb.undo())}")


def redo(folder: Folder) -> None:
    """Make the change again that was undone last."""
    with Source(folder).open(to_change=True) as kb:
        say(f"Redid {_told(kb.redo())}")


def _told(entry: Entry) -> str:
    summary = f" ({_short(entry.summary)})" if entry.summary else ""
    return printable(f"change {entry.number}: {entry.action} {_short(entry.source)}{summary}.")
