"""Carrying libraries' columns over a write, so that only what it touched is read again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from likewise.kb.columnar import Columnar
from likewise.kb.dataset import ESTIMATES_GRAPH, SHARED, Dataset, base_of, own_name
from likewise.kb.terms import Quad


class Handover:
    """The columns that datasets have before some stored statements are `written`, be it removed or added.

    The write also gives the `started` bases their first statements, and some of them the columns of their `tables`.
    """

    def __init__(
        self,
        datasets: Iterable[Dataset],
        written: Iterable[Quad],
        tables: Mapping[Dataset, Columnar],
        started: Iterable[str | None],
    ) -> None:
        by_graph: dict[Any, set[Any]] = defaultdict(set)
        for quad in chain(written, *(dataset.stored(table.rest) for dataset, table in tables.items())):
            by_graph[quad.graph_name].add(quad.subject)
        self._touched: dict[str | None, set[Any]] = {base: set() for base in started}
        for graph, subjects in by_graph.items():
            if (name := own_name(graph)) != ESTIMATES_GRAPH:
                self._touched.setdefault(base_of(graph), set()).update(subjects if Dataset.holds_cases(name) else ())
        changed = (each for each in datasets if each.base in self._touched or SHARED in self._touched)
        self._earlier = {each.base: (each, each.columnar_at_hand()) for each in changed}
        self._earlier |= {each.base: (each, replace(table, rest=())) for each, table in tables.items()}

    def to(self, successors: Iterable[Dataset]) -> None:
        """Give the datasets after the write their columns. The snapshot of one that is gone goes too."""
        by_base = {dataset.base: dataset for dataset in successors}
        for base, (dataset, earlier) in self._earlier.items():
            if base not in by_base or earlier is None:
                dataset.discard_cache()
            else:
                by_base[base].take_over(earlier, self._touched.get(base, ()))
