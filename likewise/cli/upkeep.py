"""The commands that look after a folder: `check` and `backup`."""

from pathlib import Path
from typing import Annotated

import typer

from likewise.cli.output import say
from likewise.kb.display import printable
from likewise.kb.folder import upkeep

Folder = Annotated[Path, typer.Argument(help="A knowledge-base folder.")]


def check(folder: Folder) -> None:
    """Read all of a knowledge base, and say what is damaged. The exit status is then 1."""
    if not (faults := upkeep.check(folder)):
        return say(printable(f"{folder} is sound."))
    for line in (f"{folder} is damaged:", *(f"  {fault}" for fault in faults), "Restore it from a backup."):
        say(printable(line))
    raise typer.Exit(1)


def backup(folder: Folder, destination: Annotated[Path, typer.Argument(help="A new folder for the copy.")]) -> None:
    """Copy a knowledge base, and check the copy. To restore one, back it up to the old name."""
    upkeep.backup(folder, destination)
    say(printable(f"{folder} is backed up in {destination}."))
