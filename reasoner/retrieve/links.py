"""The retriever by links. links.pl judges what it finds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from likewise.kb.library import Library
from likewise.kb.table import Column, Floats, Ints, Mask
from likewise.reasoner.prolog.constants import FEWEST_USES, RANK_DECIMALS, WORST_CLUE_ERROR, WORST_PATH_ERROR
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.retrieve.candidates import Candidate, Search
from likewise.reasoner.retrieve.neighbourhoods import NONE, Neighbourhoods, PathEnds
from likewise.reasoner.retrieve.paths import Carried, Paths, repeats
from likewise.reasoner.retrieve.probe import Probe

# What may tell how good a link's candidate is, each with the weight that it has before any is learned.
FEATURES = {
    "path error": -2.0,
    "cases reached": 0.2,
    "their spread": -0.5,
    "only one reached": -0.5,
    "repeats of the path": -0.6,
    "two steps": -0.3,
    "another quantity": 0.0,
    "uses of the path": 0.1,
    "spread of many": -0.2,
    "found by attributes": 1.0,
    "error by attributes": -2.0,
}
PRIOR_SLOPES = np.array(list(FEATURES.values()))
# How many candidates that Prolog will refuse are passed on, so that the estimate can say why.
_MOST_REFUSALS = 20


class Scored(NamedTuple):
    """The ends of paths, each with its adjusted value, its features, and how promising those make it."""

    ends: PathEnds
    carried: Carried
    features: Floats
    promise: Floats

    @property
    def licensed(self) -> Mask:
        """The rule of links.pl: a path must have been tried, and have done well enough beside guessing."""
        worst = np.where(self.ends.source == 0, WORST_PATH_ERROR, WORST_CLUE_ERROR)
        return (self.carried.uses >= FEWEST_USES) & (self.carried.against_guessing < worst)

    def ranked(self, eligible: Mask) -> Ints:
        """Order them by target and then by promise. A value that comes along several paths counts once."""
        ends, chosen = self.ends, np.flatnonzero(eligible)
        order = chosen[np.lexsort((-self.promise[chosen], ends.target[chosen]))]
        cases = ends.target[order] * (ends.row.max(initial=0) + 1) + ends.row[order]
        values = cases * (ends.source.max(initial=0) + 1) + ends.source[order]
        return order[np.sort(np.unique(values, return_index=True)[1])]

    def best(self, targets: int, wanted: int) -> Ints:
        """Return target by analog: the most promising that are licensed, as licence.pl would; NONE where none is."""
        order = self.ranked(self.licensed)
        owners = self.ends.target[order]
        rank = np.arange(len(order)) - np.searchsorted(owners, owners)
        best = np.full((targets, wanted), NONE)
        best[owners[rank < wanted], rank[rank < wanted]] = order[rank < wanted]
        return best


@dataclass(frozen=True, eq=False)
class Links:
    """The retriever of the cases that a probe's links lead to.

    Parameters
    ----------
    sources : tuple of Column
        The quantities that may come along a link, for all the library's rows. The estimated one is first.
    guessing : float
        The mean error of guessing the median, on the working scale.
    bounds : tuple of float
        The least and greatest value to which a path may adjust.
    slopes, biases : array
        What each feature, and each path itself, adds to a candidate's promise.
    """

    sources: tuple[Column, ...]
    neighbourhoods: Neighbourhoods
    paths: Paths
    guessing: float
    bounds: tuple[float, float]
    slopes: Floats
    biases: Floats

    def scored(self, ends: PathEnds, carried: Carried | None = None) -> Scored:
        carried = carried or self.paths.carried(ends, self.bounds)
        spread = np.log(ends.spread / self.guessing + 0.1) * (ends.reached > 1) * (ends.source == 0)
        many, nothing = np.log(ends.reached), np.zeros(len(spread))
        of_group = many, spread, ends.reached == 1
        of_path = np.log(repeats(ends)), ends.second != NONE, ends.source > 0, np.log1p(carried.uses)
        features = np.column_stack(
            [np.log(carried.error + 0.01), *of_group, *of_path, spread * np.minimum(many, 3), nothing, nothing]
        )
        promise = features @ self.slopes + self.biases[carried.position]
        return Scored(ends, carried, features, promise.round(RANK_DECIMALS))

    def around(self, probe: Probe) -> Scored:
        if probe.row is None:
            return self.scored(self.neighbourhoods.ends_of_new(probe.links))
        return self.scored(self.neighbourhoods.ends(np.array([probe.row])))

    def search(self, probe: Probe, wanted: int) -> Search:
        """Pass on the most promising ends of the probe's paths, as MAC does for attributes."""
        ends, carried, _, promise = scored = self.around(probe)
        allowed = probe.screen.allows(ends.row)
        passed = scored.ranked(allowed & scored.licensed)[: 2 * wanted].tolist()
        passed += scored.ranked(allowed & ~scored.licensed)[:_MOST_REFUSALS].tolist()

        def candidate(at: int) -> Candidate:
            row, source = int(ends.row[at]), Term("another" if ends.source[at] else "same")
            record = Term("record", source, float(carried.uses[at]), float(carried.against_guessing[at]))
            evidence = Term("link", -float(promise[at]), _path(probe.library, ends, at), ends.reached[at], record)
            return Candidate(row, float(self.sources[ends.source[at]].values[row]), evidence, at)

        return Search(Term("links", self.sources[0].attribute.label), wanted, list(map(candidate, passed)))


def _path(library: Library, ends: PathEnds, at: int) -> list[Term]:
    graph = library.graph

    def step(number: int) -> Term:
        return Term("backward" if number % 2 else "forward", library.label(graph.relations[number // 2]))

    if ends.first[at] == NONE:
        return []
    if ends.second[at] == NONE:
        return [step(ends.first[at])]
    return [step(ends.first[at]), Term("hub", library.label(graph.nodes[ends.hub[at]])), step(ends.second[at])]


def steps_of(candidate: Candidate) -> tuple[str, ...]:
    """Return the links that lead to a candidate; `^` marks one that is followed backward."""
    path = candidate.evidence.arguments[1]
    return tuple("^" * (step.name == "backward") + step.arguments[0] for step in path if step.name != "hub")
