"""What a request to memory brings back, with its trace."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from likewise.kb.display import printable
from likewise.kb.table import Floats, Ints


@dataclass(frozen=True, eq=False)
class Recall:
    """The result of a request to memory.

    It is false, and has no `values`, if the request failed.

    Attributes
    ----------
    values : mapping
        The value of each slot that was asked for.
    activation : float, optional
        Of the blend, or of the one chunk that was retrieved.
    latency : float, optional
        In seconds. A failure has none unless a threshold is set.
    errors : mapping
        For each slot that was blended among options, the summed error of each.
    """

    values: Mapping[str, Any]
    blended: bool = False
    activation: float | None = None
    latency: float | None = None
    errors: Mapping[str, Mapping[Any, float]] = field(default_factory=dict, repr=False)
    _contents: Sequence[Mapping[str, Hashable]] = field(default=(), repr=False)
    _candidates: Ints | Sequence[int] = field(default=(), repr=False)
    _terms: Mapping[str, Floats] = field(default_factory=dict, repr=False)

    def __bool__(self) -> bool:
        return bool(self.values)

    @property
    def value(self) -> Any:
        """The value of the first slot that was asked for."""
        return next(iter(self.values.values()), None)

    @property
    def candidates(self) -> pd.DataFrame:
        """Each candidate's terms, activation and probability, indexed by its place in the order of learning."""
        chunks = [dict(self._contents[at]) for at in self._candidates]
        return pd.DataFrame({"chunk": chunks, **self._terms}, index=list(self._candidates))

    def trace(self) -> str:
        """Return each candidate's terms, each option's error, and the winner."""
        table = self.candidates
        table["chunk"] = [
            printable(" ".join(f"{slot}={value}" for slot, value in each.items())) for each in table.chunk
        ]
        lines = [table.to_string(index=False, float_format="{:.6f}".format) if len(table) else "No chunk matches."]
        for slot, errors in self.errors.items():
            lines += (printable(f"{slot} = {option}: error {error:.6f}") for option, error in errors.items())
        won = ", ".join(f"{slot} = {value}" for slot, value in self.values.items())
        outcome = f"{'Mixture' if self.blended else 'Retrieved'} {won}" if self else "Failed"
        activation = "" if self.activation is None else f", with activation {self.activation:.6f}"
        return "\n".join([*lines, printable(f"{outcome}{activation}.")])
