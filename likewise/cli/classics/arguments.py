"""Arguments that several of the commands take."""

from typing import Annotated

import typer

from likewise.kb.errors import LikewiseError

Id = Annotated[str | None, typer.Option("--id", metavar="COLUMN", help="The column of names, if not the first.")]
Ignore = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Leave a column out.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The file's encoding, such as cp1251.")]
Decimal = Annotated[str | None, typer.Option(metavar="MARK", help="The decimal mark: point or comma.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]


def numbers(text: str, flag: str, example: str, count: int | None = None) -> list[float]:
    """Split the numbers given to a flag."""
    try:
        found = [float(part) for part in text.split(",")]
    except ValueError:
        found = []
    if not found or count not in (None, len(found)):
        raise LikewiseError(f'{flag} "{text}" is not {count or "a list of"} numbers. Write it as {flag} {example}.')
    return found
