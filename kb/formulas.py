"""The apostrophe that keeps a spreadsheet from running a CSV file's text as a formula."""

import re

from likewise.kb.read.numbers import amount

_FORMULA = re.compile(r"\s*[-=+@].", re.S)
_SIGNED = re.compile(r"[-+][\w\s.,$€£¥₹%]+")
# Finds whether a file may hold any such apostrophe.
MARKED = re.compile(r"'\s*[-=+@]")


def _needs_mark(text: str) -> bool:
    # Text that looks marked already is marked again, or it would come back without its own apostrophe.
    bare = text.lstrip("'")
    return bool(_FORMULA.match(bare)) and not (_SIGNED.fullmatch(bare) and amount(bare))


def inert(text: str) -> str:
    """Return a cell's text as it is written.

    >>> inert("-A"), inert("-5 kg"), inert("'=1")
    ("'-A", '-5 kg', "''=1")
    """
    return f"'{text}" if _needs_mark(text) else text


def unmarked(text: str) -> str:
    """Return a cell's text as it was before `inert`."""
    return text[1:] if text.startswith("'") and _needs_mark(text) else text
