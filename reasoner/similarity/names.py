"""The similarity of categories and text: names that match all or nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from likewise.kb.names import folded
from likewise.kb.table import Attribute, Column
from likewise.reasoner.similarity.codes import UNKNOWN, Codes

# Codes are 16-bit integers.
_MOST_NAMES = 30_000


@dataclass(frozen=True, slots=True, eq=False)
class Names:
    """A category's values. Free text is matched on its first two words."""

    attribute: Attribute
    numbering: dict[str, int]

    @classmethod
    def of(cls, column: Column) -> Self:
        counts = np.bincount(column.values[column.known].astype(int), minlength=len(column.labels))
        commonest = np.argsort(-counts, kind="stable")[: min(_MOST_NAMES, np.count_nonzero(counts))]
        keys = dict.fromkeys(matched_part(column.attribute, column.labels[at]) for at in commonest)
        return cls(column.attribute, {key: code for code, key in enumerate(keys)})

    def codes(self, column: Column) -> Codes:
        """A name that no known case has is as good as unknown."""
        return per_label(
            column, lambda label: self.numbering.get(matched_part(self.attribute, label), UNKNOWN), UNKNOWN
        ).astype(np.int16)


def matched_part(attribute: Attribute, label: str) -> str:
    return " ".join(folded(label).split()[:2]) if attribute.kind == "text" else folded(label)


def per_label(column: Column, meaning: Callable[[str], Any], unknown: Any) -> NDArray[Any]:
    """Apply `meaning` once to each label that the column uses, and spread the results over its rows."""
    rows, used = pd.factorize(np.fmax(column.values, -1).astype(int))
    meanings = [unknown if at < 0 else meaning(column.labels[at]) for at in used.tolist()]
    return np.array(meanings or [unknown]).take(rows, axis=0)
