"""Warnings that keep what was found apart from what to do about it, which is of no use to a client."""

import re
from collections.abc import Iterable
from typing import Self

# The remedies in notes on reading. A note is stored as plain text, so its remedy is known again by these words.
IF_A_HEADER = " If it is the header, give --rows {}-."
IF_COLUMNS = ' If they are columns, save it as a list of records, as with orient="records".'
IF_DATES = '; if they are, give --kind "{}=date"'
IF_GARBLED = " If its names look wrong, give --encoding."
IF_UNKNOWN = "; if so, give --unknown {}"
TO_COMPUTE = " To compute it, open the workbook in a spreadsheet and save it."
_REMEDIES = (IF_A_HEADER, IF_COLUMNS, IF_DATES, IF_GARBLED, IF_UNKNOWN, TO_COMPUTE)
# A remedy ends its note, or comes before the place of the first such cell.
_REMEDY = rf"(?:{'|'.join('.+?'.join(map(re.escape, each.split('{}'))) for each in _REMEDIES)})(?=\.?$| \(first in )"

NOTHING_ENTAILED = "Nothing is entailed."


class Caution(str):
    """A warning in full, as whoever runs Likewise reads it.

    Attributes
    ----------
    finding : str
        The same without its remedy.
    is_on_layout : bool
        Whether it only says how a file was laid out, and bears on no value that was used.
    """

    finding: str
    is_on_layout: bool

    def __new__(cls, text: str, finding: str | None = None, is_on_layout: bool = False) -> Self:
        caution = super().__new__(cls, text)
        caution.finding, caution.is_on_layout = finding or str(text), is_on_layout
        return caution


def advising(finding: str, remedy: str) -> Caution:
    """Return a warning that ends with what to do, if anything can be done."""
    return Caution(f"{finding} {remedy}".rstrip(), finding)


def noted(note: str, is_on_layout: bool = False) -> Caution:
    """Return a note on how something was read as a warning.

    >>> noted('age: 3 values may stand for unknown; if so, give --unknown 99 (first in row 4: "99").').finding
    'age: 3 values may stand for unknown (first in row 4: "99").'
    """
    return Caution(note, re.sub(_REMEDY, "", note), is_on_layout)


def noted_of_a_file(note: str, used: Iterable[str]) -> Caution:
    """A note on a whole file is on its layout, unless it names an attribute that is `used`, or says what is lacking."""
    return noted(note, not note.startswith(NOTHING_ENTAILED) and not any(f' "{name}"' in note for name in used))


def for_a_client(warning: str) -> str:
    """Return a warning without its remedy.

    >>> for_a_client(advising("1 value was set aside.", "If real, give --keep all."))
    '1 value was set aside.'
    """
    return warning.finding if isinstance(warning, Caution) else warning


def is_on_layout(warning: str) -> bool:
    return isinstance(warning, Caution) and warning.is_on_layout


def on_values(warnings: Iterable[str]) -> list[str]:
    """Return those that must be read with a result."""
    return [each for each in warnings if not is_on_layout(each)]


def on_layout(warnings: Iterable[str]) -> list[str]:
    """Return the others, which a report gives as notes on the data."""
    return list(filter(is_on_layout, warnings))
