"""Chunks, kept slot by slot so that a request is a few array operations."""

from array import array
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from likewise.kb.errors import LikewiseError
from likewise.kb.table import Floats, Ints, Mask
from likewise.reasoner.strategies.blending.similarity import Values, as_number

ABSENT = -1


def filled(slots: Mapping[str, Any]) -> dict[str, Hashable]:
    """Leave out slots that hold None, NaN or NA."""
    if not isinstance(slots, Mapping):
        raise LikewiseError(f'{slots!r} is not a mapping of slots. Write it as {{"size": 3}}.')
    for slot, value in slots.items():
        if not isinstance(value, Hashable):
            raise LikewiseError(f'The slot "{slot}" holds a {type(value).__name__}. Give a number or a symbol.')
    return {slot: value for slot, value in slots.items() if not pd.isna(value)}


class _Slot:
    """The values of one slot, with the chunks that hold each."""

    def __init__(self) -> None:
        self.numbering: dict[Hashable, int] = {}
        self.values: list[Hashable] = []
        self.numbers, self.holders, self.codes = array("d"), array("q"), array("q")

    def add(self, chunk: int, value: Hashable) -> None:
        if value not in self.numbering:
            self.numbering[value] = len(self.values)
            self.values.append(value)
            self.numbers.append(as_number(value))
        self.holders.append(chunk)
        self.codes.append(self.numbering[value])


class Chunks:
    """Distinct chunks in order of learning, and every meeting with each."""

    def __init__(self) -> None:
        self.contents: list[dict[str, Hashable]] = []
        self.biases = array("d")
        self._positions: dict[frozenset[tuple[str, Hashable]], int] = {}
        self._slots: dict[str, _Slot] = {}
        self._owners, self._times, self._credits = array("q"), array("d"), array("d")

    def find_or_add(self, slots: dict[str, Hashable]) -> int:
        chunk = self._positions.setdefault(frozenset(slots.items()), len(self.contents))
        if chunk == len(self.contents):
            self.contents.append(slots)
            self.biases.append(0)
            for slot, value in slots.items():
                (self._slots.get(slot) or self._slots.setdefault(slot, _Slot())).add(chunk, value)
        return chunk

    def meet(self, chunk: int, time: float, credit: float = 1) -> None:
        self._owners.append(chunk)
        self._times.append(time)
        self._credits.append(credit)

    def meetings(self, chunks: Mask) -> tuple[Ints, Floats, Floats]:
        """Return whose each meeting with `chunks` was, counting among those alone, its time, and its credit."""
        owners = np.array(self._owners)
        theirs = chunks[owners]
        return (np.cumsum(chunks) - 1)[owners[theirs]], np.array(self._times)[theirs], np.array(self._credits)[theirs]

    def column(self, slot: str) -> tuple[Ints, Values]:
        """Return each chunk's position among the slot's values, or ABSENT."""
        found, codes = self._slots.get(slot) or _Slot(), np.full(len(self.contents), ABSENT)
        codes[np.array(found.holders)] = found.codes
        return codes, Values(slot, found.values, np.array(found.numbers))

    def holding(self, value: Hashable, slot: str | None = None) -> Mask:
        """Mark the chunks that have `value` in a slot, or in any."""
        held = np.zeros(len(self.contents), bool)
        for name, found in self._slots.items():
            if slot in (None, name) and value in found.numbering:
                held[np.array(found.holders)[np.array(found.codes) == found.numbering[value]]] = True
        return held
