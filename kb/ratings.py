"""Ratings in the usual words, which are ordered without an ontology."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from likewise.kb.names import folded
from likewise.kb.table import Column, Table

_FEWEST_LABELS = 3
_LONGEST_ABBREVIATION = 3


def _plain(label: str) -> str:
    return folded(label.replace("-", " "))


@dataclass(frozen=True, slots=True)
class RatingScale:
    """Steps from least to greatest.

    Parameters
    ----------
    steps : tuple
        The words for each step.
    names : tuple of str
        What each step is called when it is shown.

    Examples
    --------
    >>> scale = RatingScale.of("low/l < medium/m < very high/vh")
    >>> scale.rank("Very_High"), scale.rank("top"), scale.spelt_as(["L", "M"]).names
    (2, None, ('L', 'M', 'vh'))
    """

    steps: tuple[tuple[str, ...], ...]
    names: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> Self:
        steps = tuple(tuple(step.split("/")) for step in text.split(" < "))
        return cls(steps, tuple(words[0] for words in steps))

    def rank(self, label: str) -> int | None:
        word = _plain(label)
        return next((rank for rank, words in enumerate(self.steps) if word in words), None)

    def orders(self, labels: Iterable[str]) -> bool:
        """Whether all the labels are on the scale, and not all on one step."""
        ranks = set()
        for label in labels:
            if (rank := self.rank(label)) is None:
                return False
            ranks.add(rank)
        return len(ranks) > 1

    def spelt_as(self, labels: Iterable[str]) -> Self:
        """Name each step by the labels that stand on it. Beside abbreviations, an unnamed step is abbreviated too."""
        own = {_plain(label): label for label in labels if self.rank(label) is not None}
        short = bool(own) and all(len(word) <= _LONGEST_ABBREVIATION for word in own)
        names = (
            "/".join(own[word] for word in words if word in own)
            or (min(words, key=len) if short and name == words[0] else name)
            for words, name in zip(self.steps, self.names, strict=True)
        )
        return replace(self, names=tuple(names))


_SCALES = tuple(
    map(
        RatingScale.of,
        (
            "very low/vl/vlow < low/l/lo < medium/nominal/moderate/average/normal/middle/mid/med/n/m"
            " < high/h/hi < very high/vh/vhigh < extra high/extremely high/xh",
            "very poor/very bad < poor/bad < fair < below average < average/typical < above average < good"
            " < very good < excellent",
            "poor/po < fair/fa < typical/average/ta < good/gd < excellent/ex",
            "xxs < extra small/very small/x small/xs < small/s < medium/med/m < large/big/l"
            " < extra large/very large/x large/xl < xxl/2xl < xxxl/3xl",
            "never < rarely/seldom < sometimes/occasionally < often/frequently < very often/usually < always",
            "strongly disagree < disagree < somewhat disagree/slightly disagree"
            " < neutral/neither agree nor disagree/undecided < somewhat agree/slightly agree < agree < strongly agree",
            "very dissatisfied/very unsatisfied < dissatisfied/unsatisfied < somewhat dissatisfied < neutral"
            " < somewhat satisfied < satisfied < very satisfied",
            "very unlikely < unlikely < neutral/possible < likely < very likely",
            "none/absent < minimal < mild/slight < moderate < severe < very severe/extreme",
            "none < low < medium/moderate < high < very high/critical",
            "trivial < minor < moderate < major < critical < blocker",
            "very easy < easy < medium/moderate/normal < hard/difficult < very hard/very difficult",
            "beginner/novice < intermediate < advanced < expert",
        ),
    )
)


def ratings_in(table: Table) -> dict[str, RatingScale]:
    """Return the scale of each category that holds ratings, by its IRI.

    Two labels are too few to show a scale, but enough to follow one that another column shows.
    """
    fitting = {column: scales for column in table if (scales := _scales_of(column))}
    shown = {column: scales[0] for column, scales in fitting.items() if _has_enough_labels(column)}
    following = {
        column: scale for column, scales in fitting.items() for scale in reversed(scales) if scale in shown.values()
    }
    return {column.attribute.iri: scale.spelt_as(column.labels) for column, scale in (following | shown).items()}


def _scales_of(column: Column) -> list[RatingScale]:
    if column.attribute.kind != "category":
        return []
    return [scale for scale in _SCALES if scale.orders(column.labels)]


def _has_enough_labels(column: Column) -> bool:
    return len(set(map(_plain, column.labels))) >= _FEWEST_LABELS
