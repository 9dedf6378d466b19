"""Letter-string analogies by shortest description.

Cornuéjols, "Analogy as Minimization of Description Length", 1996. An account gives a view of each
string, the string under its view, and one change that serves both. The answer follows from these,
and so costs nothing. True complexity is uncomputable: the code searched here is our own.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise, product
from string import ascii_lowercase
from typing import NamedTuple

from likewise.kb.errors import LikewiseError

MOST_LETTERS = 1_000


class View(NamedTuple):
    """A way to read a string. From each unit to the next, the facet moves by `step`, unless that is None."""

    unit: str
    facet: str
    direction: str
    step: int | None

    def __str__(self) -> str:
        step = f"{self.facet} {self.step:+}" if self.step else "no step"
        return f"{self.unit}s {self.direction}, {step}"


class Bits(NamedTuple):
    """K(M_S), K(x_S|M_S), K(f_S|M_S), K(M_T|M_S), K(x_T|M_T) and K(f_T|M_T)."""

    source_view: int
    source: int
    source_change: int
    target_view: int
    target: int
    target_change: int


@dataclass(frozen=True, slots=True)
class Account:
    """An answer, with its shortest account. The last unit read is set to `letter`, or stepped if that is None."""

    answer: str
    source_view: View
    target_view: View
    letter: str | None
    parts: Bits

    @property
    def bits(self) -> int:
        return sum(self.parts)


class _Unit(NamedTuple):
    alphabet: int
    length: int


_VIEWS = [
    View(unit, facet, direction, step)
    for unit, facet in (("letter", "alphabet"), ("run", "alphabet"), ("run", "length"))
    for direction in ("rightwards", "leftwards")
    for step in (1, -1, None)
]
_VIEW_BITS, _START_BITS, _LETTER_BITS, _LENGTH_BITS = 5, 3, 5, 3


def _readings(string: str) -> Iterator[tuple[View, list[_Unit]]]:
    """Yield each view that the string obeys, with its units in the order read."""
    for view in _VIEWS:
        read = string if view.direction == "rightwards" else string[::-1]
        pieces = read if view.unit == "letter" else ["".join(run) for _, run in groupby(read)]
        units = [_Unit(ascii_lowercase.index(piece[0]), len(piece)) for piece in pieces]
        steps = {getattr(second, view.facet) - getattr(first, view.facet) for first, second in pairwise(units)}
        if view.step is None or steps <= {view.step}:
            yield view, units


def _string_bits(view: View, units: list[_Unit]) -> int:
    stepping = view.facet if view.step else None
    letters = 1 if stepping == "alphabet" else len(units)
    lengths = 1 if stepping == "length" or len({unit.length for unit in units}) == 1 else len(units)
    return _START_BITS + _LETTER_BITS * letters + (_LENGTH_BITS * lengths if view.unit == "run" else 0)


def _changed(view: View, units: list[_Unit], letter: str | None) -> str | None:
    """Apply the change, if it can be: z has no successor, and a run cannot shrink to nothing."""
    *rest, last = units
    if letter:
        last = last._replace(alphabet=ascii_lowercase.index(letter))
    elif view.step:
        last = last._replace(**{view.facet: getattr(last, view.facet) + view.step})
    if not (letter or view.step) or not 0 <= last.alphabet < len(ascii_lowercase) or not last.length:
        return None
    read = "".join(ascii_lowercase[unit.alphabet] * unit.length for unit in (*rest, last))
    return read if view.direction == "rightwards" else read[::-1]


def _accounts(initial: str, modified: str, target: str) -> Iterator[Account]:
    readings = list(_readings(target))
    for (view, units), letter in product(_readings(initial), (None, *ascii_lowercase)):
        if _changed(view, units, letter) != modified:
            continue
        change = 1 + (_LETTER_BITS if letter else 0)
        for other, others in readings:
            if answer := _changed(other, others, letter):
                shift = len(view) + 2 * sum(ours != theirs for ours, theirs in zip(view, other, strict=True))
                parts = Bits(_VIEW_BITS, _string_bits(view, units), change, shift, _string_bits(other, others), change)
                yield Account(answer, view, other, letter, parts)


def _letters(string: str) -> str:
    if not (isinstance(string, str) and string.isascii() and string.isalpha() and len(string) <= MOST_LETTERS):
        raise LikewiseError(f'"{string!s:.40}" is not a letter string. Use 1 to {MOST_LETTERS:,} letters from a to z.')
    return string.lower()


def shortest(initial: str, modified: str, target: str) -> list[Account]:
    """Answer "`initial` becomes `modified`, so `target` becomes what?" in every way, the shortest first.

    >>> [(account.answer, account.bits) for account in shortest("abc", "abd", "ijk")[:2]]
    [('ijl', 27), ('hjk', 31)]
    """
    best: dict[str, Account] = {}
    accounts = _accounts(_letters(initial), _letters(modified), _letters(target))
    for account in sorted(accounts, key=lambda account: (account.bits, account.answer)):
        best.setdefault(account.answer, account)
    if not best:
        raise LikewiseError(
            f"The code has no change that turns {initial} into {modified} and also applies to {target}. "
            "Change only the letter at one end, or the letter or length of the run there."
        )
    return list(best.values())
