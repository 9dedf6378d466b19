"""The cases that lie at the ends of paths from a target.

A path is no step, to another quantity of the case itself; one step, to a neighbour, whose value
of any quantity may be a clue; or two steps, to a case that shares a neighbour.
Where a path reaches several cases, the middle one speaks for all.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from likewise.kb.graph import Graph
from likewise.kb.table import Floats, Ints, Mask

# However many links a case has of one kind, only so many lead on to a second step.
_MOST_HUBS = 16
# A hub that links this share of the known cases is passed over, unless that is only a small group.
_NEARLY_ALL, _SMALL_GROUP = 0.9, 10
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
        # One node more than the graph has, which stands for a new case.
        self.values = np.r_[values, np.full(len(graph.nodes) + 1 - len(values), np.nan)]
        known = np.flatnonzero(~np.isnan(self.values[graph.ends]))
        keys = graph.starts[known] * graph.step_count + graph.steps[known]
        order = np.lexsort((self.values[graph.ends[known]], keys))
        self.members = graph.ends[known][order]
        distinct, self.firsts, self.sizes = np.unique(keys[order], return_index=True, return_counts=True)
        self.nodes, self.steps = np.divmod(distinct, graph.step_count)
        self.width, self.usual = len(self.values), float(np.nanmedian(values))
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


class _Neighbours:
    """Some links, indexed by their start: the neighbours that know each quantity, and the links that lead on."""

    def __init__(self, graph: Graph, sources: Sequence[Floats]) -> None:
        self.groups = [_Groups(graph, values) for values in sources]
        keys = graph.starts * graph.step_count + graph.steps
        # Links are thinned by a hash of their end, so that the choice favours no name.
        order = np.lexsort(((graph.ends * 2654435761) % 2**32, keys))
        onward = np.sort(order[np.arange(len(keys)) - np.searchsorted(keys, keys) < _MOST_HUBS])
        self.starts, self.steps, self.hubs = graph.starts[onward], graph.steps[onward], graph.ends[onward]


class Neighbourhoods:
    """A graph, indexed for following paths.

    Parameters
    ----------
    sources : sequence of arrays
        Each quantity's values on its working scale, with the estimated one first.
    cases : int
        How many known cases are of the sort being estimated.
    """

    def __init__(self, graph: Graph, sources: Sequence[Floats], cases: int) -> None:
        self.graph, self.sources, self.cases = graph, sources, cases
        self._neighbours = _Neighbours(graph, sources)

    def ends(self, rows: Ints) -> PathEnds:
        """Return the ends of the paths from each of `rows`. None leads to its own value."""
        return self._ends_from(rows, self._neighbours)

    def ends_of_new(self, links: Iterable[tuple[str, str]]) -> PathEnds:
        """Return the ends of the paths from a new case that has these links, each a relation and a node."""
        graph = self.graph
        pairs = sorted({(graph.step(relation), graph.nodes.index(end)) for relation, end in links})
        steps, ends = np.array(pairs, np.intp).reshape(-1, 2).T
        own = replace(graph, starts=np.full(len(steps), len(graph.nodes)), steps=steps, ends=ends)
        return self._ends_from(np.array([len(graph.nodes)]), _Neighbours(own, self.sources))

    def _ends_from(self, rows: Ints, near: _Neighbours) -> PathEnds:
        """`near` holds the links that start at `rows`; a second step follows those of the whole graph."""
        parts = []
        for source, groups in enumerate(near.groups):
            found, target = _on(groups.nodes, rows)
            parts.append(_middles(groups, source, found, target, rows, groups.steps[found], np.full(len(found), NONE)))
            own = np.flatnonzero(~np.isnan(groups.values[rows]) & (source > 0))
            nowhere, once, values = np.full(len(own), NONE), np.ones_like(own), groups.values[rows[own]]
            parts.append(PathEnds(own, nowhere, nowhere, source * once, nowhere, rows[own], values, once, 0 * values))
        far = self._neighbours.groups[0]
        links, target = _on(near.starts, rows)
        found, link = _on(far.nodes, near.hubs[links])
        # A neighbour that nearly all cases share, such as their class, says nothing of any one.
        telling = far.sizes[found] < max(_SMALL_GROUP, _NEARLY_ALL * self.cases)
        found, link = found[telling], link[telling]
        parts.append(_middles(far, 0, found, target[link], rows, near.steps[links[link]], near.hubs[links[link]]))
        return PathEnds.joined(parts)


def _middles(groups: _Groups, source: int, found: Ints, target: Ints, rows: Ints, first: Ints, hub: Ints) -> PathEnds:
    left, row, reached, spread = groups.middles(found, rows[target])
    second, sources = np.where(hub == NONE, NONE, groups.steps[found])[left], np.full(len(row), source)
    return PathEnds(target[left], first[left], second, sources, hub[left], row, groups.values[row], reached, spread)
