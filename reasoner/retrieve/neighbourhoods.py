"""The cases that lie at the ends of paths from a target.

A path is no step, to another quantity of the case itself; one step, to a neighbour, whose value
of any quantity may be a clue; or two steps, to a case that shares a neighbour.
Where a path reaches several cases, the middle one speaks for all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from likewise.kb.graph import Graph
from likewise.kb.table import Floats, Ints, Mask

# However many links a case has of one kind, only so many lead on to a second step.
_MOST_HUBS = 16
NONE = -1


@dataclass(frozen=True, slots=True)
class PathEnds:
    """The cases that paths lead to, as parallel arrays.

    Parameters
    ----------
    target : array
        The position, among the targets, of the case at which the path starts.
    first, second : array
        The steps of the path; NONE where there is no such step.
    source : array
        Which quantity comes along it; 0 is the one being estimated.
    hub, row : array
        The node after the first of two steps, and the row at the end.
    value, reached, spread : array
        That row's value; and the number of cases on the path, and their interquartile range.
    """

    target: Ints
    first: Ints
    second: Ints
    source: Ints
    hub: Ints
    row: Ints
    value: Floats
    reached: Ints
    spread: Floats

    def __getitem__(self, chosen: Ints | Mask) -> "PathEnds":
        return PathEnds(*(getattr(self, each.name)[chosen] for each in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence["PathEnds"]) -> Self:
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    @property
    def path(self) -> Ints:
        """One number for each combination of steps and source."""
        return ((self.first + 1) << 40) + ((self.second + 1) << 16) + self.source


def _ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Return every position in the ranges, and the range that it lies in."""
    owner = np.repeat(np.arange(len(starts)), counts)
    return np.arange(len(owner)) - (counts.cumsum() - counts)[owner] + starts[owner], owner


def _on(sorted_nodes: Ints, nodes: Ints) -> tuple[Ints, Ints]:
    starts = np.searchsorted(sorted_nodes, nodes)
    return _ranges(starts, np.searchsorted(sorted_nodes, nodes, side="right") - starts)


class _Groups:
    """For each node and step, the neighbours that know one quantity, in order of its value."""

    def __init__(self, graph: Graph, values: Floats) -> None:
        self.values = np.r_[values, np.full(len(graph.nodes) - len(values), np.nan)]
        known = np.flatnonzero(~np.isnan(self.values[graph.ends]))
        keys = graph.starts[known] * graph.step_count + graph.steps[known]
        order = np.lexsort((self.values[graph.ends[known]], keys))
        self.members = graph.ends[known][order]
        distinct, self.firsts, self.sizes = np.unique(keys[order], return_index=True, return_counts=True)
        self.nodes, self.steps = np.divmod(distinct, graph.step_count)
        self.width, self.usual = len(graph.nodes), float(np.nanmedian(values))
        self.memberships = np.repeat(np.arange(len(distinct)), self.sizes) * self.width + self.members
        self.by_membership = np.argsort(self.memberships)

    def middles(self, groups: Ints, rows: Ints) -> tuple[Mask, Ints, Ints, Floats]:
        """Summarise groups, each without one row: which are left, their middle member, size and spread."""
        wanted = groups * self.width + rows
        found = np.searchsorted(self.memberships, wanted, sorter=self.by_membership).clip(max=len(self.members) - 1)
        place = self.by_membership[found]
        inside = self.memberships[place] == wanted
        left = self.sizes[groups] > inside
        firsts, sizes = self.firsts[groups[left]], (self.sizes[groups] - inside)[left]
        skipped = np.where(inside, place, len(self.members))[left]

        def member(rank: Ints) -> Ints:
            places: Ints = firsts + rank + (firsts + rank >= skipped)
            return self.members[places]

        lower, upper = member((sizes - 1) // 2), member(sizes // 2)
        cautious = np.abs(self.values[lower] - self.usual) <= np.abs(self.values[upper] - self.usual)
        spread = self.values[member(sizes - 1 - sizes // 4)] - self.values[member(sizes // 4)]
        return left, np.where(cautious, lower, upper), sizes, spread


class Neighbourhoods:
    """A graph, indexed for following paths.

    `sources` holds each quantity's values on its working scale, with the estimated one first.
    `cases` is how many known cases are of the sort being estimated.
    """

    def __init__(self, graph: Graph, sources: Sequence[Floats], cases: int) -> None:
        self.cases = cases
        self.graph, self.groups = graph, [_Groups(graph, values) for values in sources]
        keys = graph.starts * graph.step_count + graph.steps
        # Links are thinned by a hash of their end, so that the choice favours no name.
        order = np.lexsort(((graph.ends * 2654435761) % 2**32, keys))
        self.onward = np.sort(order[np.arange(len(keys)) - np.searchsorted(keys, keys) < _MOST_HUBS])
        self.onward_starts = graph.starts[self.onward]

    def ends(self, rows: Ints) -> PathEnds:
        """Return the ends of the paths from each of `rows`. None leads to its own value."""
        parts = []
        for source, groups in enumerate(self.groups):
            found, target = _on(groups.nodes, rows)
            parts.append(self._ends(source, found, target, rows, groups.steps[found], np.full(len(found), NONE)))
            own = np.flatnonzero(~np.isnan(groups.values[rows]) & (source > 0))
            nowhere, once = np.full(len(own), NONE), np.ones_like(own)
            parts.append(
                PathEnds(
                    own,
                    nowhere,
                    nowhere,
                    source * once,
                    nowhere,
                    rows[own],
                    groups.values[rows[own]],
                    once,
                    np.zeros(len(own)),
                )
            )
        links, target = _on(self.onward_starts, rows)
        links = self.onward[links]
        found, link = _on(self.groups[0].nodes, self.graph.ends[links])
        parts.append(
            self._ends(0, found, target[link], rows, self.graph.steps[links[link]], self.graph.ends[links[link]])
        )
        return PathEnds.joined(parts)

    def _ends(self, source: int, found: Ints, target: Ints, rows: Ints, first: Ints, hub: Ints) -> PathEnds:
        groups = self.groups[source]
        # A neighbour that nearly all cases share, such as their class, says nothing of any one.
        telling = (hub == NONE) | (groups.sizes[found] < 0.9 * self.cases) | (groups.sizes[found] < 10)
        found, target, first, hub = found[telling], target[telling], first[telling], hub[telling]
        left, row, reached, spread = groups.middles(found, rows[target])
        second = np.where(hub == NONE, NONE, groups.steps[found])[left]
        sources = np.full(len(row), source)
        return PathEnds(target[left], first[left], second, sources, hub[left], row, groups.values[row], reached, spread)
