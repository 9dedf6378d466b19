"""Levels as people write them: `High`, `grand`, `Low among Africa`, and an author's `cosy < 90 < grand`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from likewise.kb.errors import LikewiseError
from likewise.kb.names import folded
from likewise.ontologies.vocabulary import LEVELS

_AMONG = re.compile(r"(?i) among ")


class StatedLevel(NamedTuple):
    """A level that stands in place of a number.

    Parameters
    ----------
    name : str
        Low, Medium, High, or an author's name for one of them.
    context : str, optional
        The name or IRI of the collection that it is judged within.
    """

    name: str
    context: str | None = None

    @property
    def text(self) -> str:
        """The one way in which it is stored."""
        return f"{self.name} among {self.context}" if self.context else self.name


def level_in(text: str, names: Sequence[str] = ()) -> StatedLevel | None:
    """Return the level that a cell states, given an author's `names` for the levels.

    >>> level_in("HIGH among Africa"), level_in("Grand", ["cosy", "grand"]), level_in("tall")
    (StatedLevel(name='High', context='Africa'), StatedLevel(name='grand', context=None), None)
    """
    word, *context = _AMONG.split(text, maxsplit=1)
    name = _by_folded_name(tuple(names)).get(folded(word))
    return None if name is None else StatedLevel(name, context[0].strip() if context else None)


@lru_cache(maxsize=64)
def _by_folded_name(names: tuple[str, ...]) -> dict[str, str]:
    return {folded(each): each for each in (*LEVELS, *names)}


class LevelNames(NamedTuple):
    """An author's names for a quantity's levels, and perhaps the cuts between them."""

    names: tuple[str, ...]
    cuts: tuple[float, ...]

    def meaning(self, name: str) -> str:
        """Return Low, Medium or High for one of the names. Any other name stands for itself."""
        return dict(zip(self.names, LEVELS if len(self.names) == 3 else LEVELS[::2], strict=True)).get(name, name)


def names_in_levels(text: str) -> tuple[str, ...]:
    """Return the names in the text of an `lw:levels`, be it well formed or not."""
    return tuple(part for part in map(str.strip, text.split("<")) if part and _number(part) is None)


def parse_levels(text: str) -> LevelNames:
    """Read `cosy < family < grand`, with or without cut points between the names.

    >>> parse_levels("cosy < 90 < family < 200 < grand").cuts
    (90.0, 200.0)
    """
    names, cuts = names_in_levels(text), tuple(cut for cut in map(_number, text.split("<")) if cut is not None)
    if len(names) not in (2, 3) or len(cuts) not in (0, len(names) - 1) or any(a >= b for a, b in pairwise(cuts)):
        raise LikewiseError(f'lw:levels "{text}" needs two or three names, with rising cut points between all or none.')
    return LevelNames(names, cuts)


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
