"""Evans's rules: which objects of a figure are kept, removed or added, how they change, and how they lie."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import permutations, product
from math import isclose, perm, prod

import numpy as np

from likewise.kb.table import Floats
from likewise.reasoner.classics.figures import RELATIONS, FigureObject, Turn
from likewise.reasoner.classics.puzzles import Figure

_UNTURNED = Turn(False, 0)
_RELATIONS = [f"{relation} {when}" for relation in RELATIONS for when in ("before", "after")]


@dataclass(frozen=True, eq=False)
class Transformation:
    """A kept object's scaling, and the turns that its symmetries leave open."""

    scale: float
    turns: frozenset[Turn]

    def asserted(self) -> "Transformation":
        """A square that looks the same is not said to have turned by 90°, though it may have."""
        return Transformation(self.scale, frozenset([_UNTURNED])) if _UNTURNED in self.turns else self

    def shared_with(self, other: "Transformation") -> dict[str, str]:
        """Word the components true of both. An angle means nothing unless the reflection agrees too."""
        sides = {turn.mirrored for turn in self.turns} & {turn.mirrored for turn in other.turns}
        turn = min(self.turns & other.turns, key=lambda t: (t.mirrored, abs(t.degrees), -t.degrees), default=None)
        shared = {}
        if isclose(self.scale, other.scale, rel_tol=0.02):
            shared["scaling"] = "keeps its size" if self.scale == 1 else f"is scaled by {self.scale:.3g}"
        if sides:
            shared["reflection"] = "is mirrored" if (turn.mirrored if turn else min(sides)) else "is not mirrored"
        if turn:
            way = "" if turn.degrees == 180 else " anticlockwise" if turn.degrees > 0 else " clockwise"
            shared["rotation"] = f"is rotated {abs(turn.degrees)}°{way}" if turn.degrees else "is not rotated"
        return shared


@lru_cache(maxsize=4096)
def true_of_both(change: Transformation, other: Transformation) -> dict[str, str]:
    """Word each component of what `change` asserts that holds of `other` too."""
    return change.asserted().shared_with(other)


@dataclass(frozen=True, eq=False)
class FigureRule:
    fates: dict[str, str]
    changes: dict[str, Transformation]
    relations: list[tuple[str, str, str]]

    @cached_property
    def links(self) -> Floats:
        """Mark, for each two objects, the relations from the first to the second, and then their converses."""
        names, links = list(self.fates), np.zeros((len(self.fates), len(self.fates), len(_RELATIONS)))
        for how, first, second in self.relations:
            links[names.index(first), names.index(second), _RELATIONS.index(how)] = 1
        return np.concatenate([links, links.swapaxes(0, 1)], axis=2)


def _names(figures: Sequence[Figure]) -> list[list[str]]:
    """Name objects by shape, and number those whose shape recurs."""
    totals, seen = Counter(each.shape.name for figure in figures for each in figure), Counter[str]()

    def name(shape: str) -> str:
        seen[shape] += 1
        return f"{shape} #{seen[shape]}" if totals[shape] > 1 else shape

    return [[name(each.shape.name) for each in figure] for figure in figures]


def _alike(before: Figure, after: Figure) -> list[tuple[list[int], list[int]]]:
    """For each shape, its positions in either figure."""
    groups: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, figure in enumerate((before, after)):
        for at, each in enumerate(figure):
            groups[each.shape.name][side].append(at)
    return list(groups.values())


def rule_count(before: Figure, after: Figure) -> int:
    return prod(perm(*sorted(map(len, group), reverse=True)) for group in _alike(before, after))


def _pairings(olds: list[int], news: list[int]) -> list[list[tuple[int, int]]]:
    if len(olds) <= len(news):
        return [list(zip(olds, chosen, strict=True)) for chosen in permutations(news, len(olds))]
    return [list(zip(chosen, news, strict=True)) for chosen in permutations(olds, len(news))]


def _relations(figure: Figure, when: str) -> list[tuple[str, int, int]]:
    pairs = permutations(range(len(figure)), 2)
    return [(f"{relation} {when}", i, j) for i, j in pairs for relation in figure[i].relations_to(figure[j])]


def _change(old: FigureObject, new: FigureObject) -> Transformation:
    return Transformation(new.size / old.size, old.turns_into(new))


def rules_between(before: Figure, after: Figure) -> Iterator[FigureRule]:
    """Yield a rule for each way of pairing as many like-shaped objects as can be paired."""
    groups = _alike(before, after)
    changes = {(old, new): _change(before[old], after[new]) for group in groups for old, new in product(*group)}
    earlier, later = _relations(before, "before"), _relations(after, "after")
    for chosen in product(*(_pairings(*group) for group in groups)):
        origin = {new: old for pairs in chosen for old, new in pairs}
        added = [new for new in range(len(after)) if new not in origin]
        olds, extra = _names([before, [after[new] for new in added]])
        news = {new: olds[old] for new, old in origin.items()} | dict(zip(added, extra, strict=True))
        kept = {olds[old]: changes[old, new] for new, old in origin.items()}
        yield FigureRule(
            {name: "keep" if name in kept else "remove" for name in olds} | dict.fromkeys(extra, "add"),
            kept,
            [(how, olds[i], olds[j]) for how, i, j in earlier] + [(how, news[i], news[j]) for how, i, j in later],
        )
