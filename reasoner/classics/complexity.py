"""Whether four words form an analogy, by the information that each gives about its partner.

Bayoudh, Prade and Richard, "Evaluation of Analogical Proportions through Kolmogorov Complexity",
2012. For a : b :: c : d they ask that K(b|a) ≈ K(d|c) and K(a|b) ≈ K(c|d), estimated from counts.
"""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from math import log2
from numbers import Integral
from pathlib import Path

from likewise.kb.display import counted
from likewise.kb.errors import LikewiseError, checked
from likewise.kb.names import folded
from likewise.kb.read.files import File
from likewise.kb.read.sources import naming


@dataclass(frozen=True, slots=True)
class Counts:
    """How many documents hold the first word of a pair, the second, and both."""

    first: int
    second: int
    both: int

    def __post_init__(self) -> None:
        for count in (self.first, self.second, self.both):
            if not (isinstance(count, Integral) and 0 <= count <= 10**18):
                raise LikewiseError(f"{count!r:.40} is not a count. Give a whole number from 0 to 1e18.")
        if self.both > (fewer := min(self.first, self.second)):
            raise LikewiseError(
                f"{counted(self.both, 'document')} cannot hold both words if {fewer:,} hold one of them. "
                "Give the counts in the order first, second, both."
            )

    @property
    def bits(self) -> tuple[float, float] | None:
        """K(second|first) and K(first|second), or None if the words never meet."""
        return (log2(self.first / self.both), log2(self.second / self.both)) if self.both else None


@dataclass(frozen=True, slots=True)
class Verdict:
    """The larger of the two gaps in bits, and whether it is small enough. Both are None if a count is zero."""

    score: float | None
    holds: bool | None


def judge(ab: Counts, cd: Counts, tolerance: float = 1.0) -> Verdict:
    """Test a : b :: c : d, accepting gaps of up to `tolerance` bits.

    >>> judge(Counts(1000, 400, 100), Counts(5000, 2000, 500))
    Verdict(score=0.0, holds=True)
    """
    checked("tolerance", tolerance, least=0)
    if ab.bits is None or cd.bits is None:
        return Verdict(None, None)
    # Rounding keeps a gap of exactly one bit from failing by a float's last digit.
    score = round(max(abs(ours - theirs) for ours, theirs in zip(ab.bits, cd.bits, strict=True)), 12)
    return Verdict(score, score <= tolerance)


def count_in(documents: Iterable[str], a: str, b: str, c: str, d: str) -> tuple[Counts, Counts]:
    """Count the documents that hold each whole word or phrase, in any letter case.

    >>> count_in(["A cat and her kitten", "Cats", "A dog"], "cat", "kitten", "dog", "puppy")
    (Counts(first=1, second=1, both=1), Counts(first=1, second=0, both=0))
    """
    words = [folded(word) for word in (a, b, c, d)]
    if not all(words):
        raise LikewiseError("One of the words is empty. Give four words or phrases.")
    if isinstance(documents, str):
        raise LikewiseError("The documents are one string. Give a list of them, or use read_documents.")
    patterns = [re.compile(rf"(?<!\w){re.escape(word)}(?!\w)") for word in words]
    totals = [0] * 6
    for text in map(folded, documents):
        held = [word in text and bool(pattern.search(text)) for word, pattern in zip(words, patterns, strict=True)]
        for at, found in enumerate((*held[:2], all(held[:2]), *held[2:], all(held[2:]))):
            totals[at] += found
    return Counts(*totals[:3]), Counts(*totals[3:])


def read_documents(path: str | Path, encoding: str | None = None) -> Iterable[str]:
    """Read a text file that holds one document on each line."""
    with naming(path):
        return io.StringIO(File.at(Path(path)).text(encoding), newline=None)
