"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice
from math import inf
from numbers import Real
from sys import float_info
from typing import Any

ABOVE_ZERO = 1e-300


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


def checked(name: str, value: Any, least: float = -inf, most: float = inf, whole: bool = False) -> Any:
    """Return a finite number that lies within bounds, as an int if it must be `whole`.

    >>> checked("noise", -1, least=0)
    Traceback (most recent call last):
    likewise.kb.errors.LikewiseError: The noise is -1. Give a number of at least 0.
    """
    number: Any = value if isinstance(value, Real) else inf
    if -float_info.max < number < float_info.max and least <= number <= most and not (whole and number % 1):
        return int(number) if whole else float(number)
    bounds = " above 0" if least == ABOVE_ZERO else f" of at least {least:,g}" if least > -inf else ""
    bounds = f" from {least:,g} to {most:,.12g}" if most < inf else bounds
    spelt = f"{value:.12g}" if isinstance(value, float) else f'"{value}"' if isinstance(value, str) else value
    raise LikewiseError(f"The {name} is {spelt}. Give a {'whole ' * whole}number{bounds}.")
