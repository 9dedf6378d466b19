"""The one error that bad input raises, and the warnings that an input or an output is not whole."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice
from math import inf
from numbers import Real
from sys import float_info
from typing import Any

from likewise.kb.display import in_a_list

ABOVE_ZERO = 1e-300
_MOST_COMPARED = 100_000


class LikewiseError(ValueError):
    """The error for bad input or a missing prerequisite. The message names the cause and the remedy."""


class FormatWarning(UserWarning):
    """A file was written, but its format could not hold everything. The message says what is missing."""


class ReadWarning(UserWarning):
    """A source was read, but something in it was left out, made unknown or assumed. Each line says what."""


class AmbiguousNameError(LikewiseError):
    """A name that may mean several things."""


class LocatedError(LikewiseError):
    """An error whose message begins with its place in a file, such as a row or a line."""


class CellError(LocatedError):
    """A cell that cannot be read: where it is, and the `problem` with it."""

    def __init__(self, where: str, problem: str) -> None:
        super().__init__(where, problem)
        self.where, self.problem = where, problem

    @property
    def is_ambiguous(self) -> bool:
        """Whether the cell has several readings, and not none."""
        return '" may ' in self.problem

    def __str__(self) -> str:
        return f"{self.where}: {self.problem}"


def listed(names: Iterable[str]) -> str:
    """Quote names in a sentence.

    >>> print(listed(["houses", "flats", "farms"]))
    "houses", "flats" and "farms"
    """
    return in_a_list([f'"{name}"' for name in names])


def which_library(cause: str, names: Iterable[str]) -> LikewiseError:
    """Build the error for a request that could be meant for several libraries."""
    return LikewiseError(f"{cause}: {listed(names)}. Say which with library= or --library.")


def suggestion(name: object, valid: Iterable[str]) -> str:
    """Return a sentence, with a space before it, that asks whether a near spelling was meant; or nothing."""
    spellings = {candidate.casefold(): candidate for candidate in islice(valid, _MOST_COMPARED)}
    wanted = str(name).casefold()
    near = get_close_matches(wanted, spellings, n=1) or [
        spelling for spelling in spellings if len(wanted) > 2 and wanted in spelling
    ]
    return f' Did you mean "{spellings[near[0]]}"?' if near else ""


def unknown_name(what: str, name: object, valid: Iterable[str]) -> LikewiseError:
    """Build the error for a name that is not among `valid`.

    >>> print(unknown_name("column", "prize", ["area", "price"]))
    There is no column "prize". Did you mean "price"?
    """
    choices = list({candidate.casefold(): candidate for candidate in islice(valid, _MOST_COMPARED)}.values())
    hint = suggestion(name, choices)
    if choices and not hint:
        hint = f" Choose from {', '.join(choices[:12])}{', …' if len(choices) > 12 else '.'}"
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
