"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


class LikewiseError(ValueError):
    """Bad input or a missing prerequisite. The message names the cause and the remedy."""


def unknown_name(what: str, name: object, valid: Iterable[str]) -> LikewiseError:
    """Build the error for a name that is not among `valid`.

    >>> print(unknown_name("column", "prize", ["area", "price"]))
    There is no column "prize". Did you mean "price"?
    """
    spellings = {candidate.casefold(): candidate for candidate in islice(valid, 100_000)}
    wanted = str(name).casefold()
    near = get_close_matches(wanted, spellings, n=1) or [
        spelling for spelling in spellings if len(wanted) > 2 and wanted in spelling
    ]
    if near:
        hint = f' Did you mean "{spellings[near[0]]}"?'
    elif spellings:
        more = ", …" if len(spellings) > 12 else "."
        hint = f" Choose from {', '.join(islice(spellings.values(), 12))}{more}"
    else:
        hint = ""
    return LikewiseError(f'There is no {what} "{name}".{hint}')
