"""The knowledge base: cases in, estimates and answers out."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from likewise import targets
from likewise.kb.answers import materialised
from likewise.kb.errors import LikewiseError
from likewise.kb.gather import gather
from likewise.kb.library import Library
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.sources import naming, read_source
from likewise.kb.store import Store, in_bulk
from likewise.kb.structure import Expression
from likewise.kb.table import Column
from likewise.kb.write import write_graph
from likewise.queries import named_queries
from likewise.reasoner import evaluation, filling
from likewise.reasoner.estimate.result import Estimate
from likewise.reasoner.estimate.structured import SURVIVORS
from likewise.reasoner.learn.assertions import assertions, run_of
from likewise.reasoner.learn.carve import Carving, carve
from likewise.reasoner.learn.generalise import enriched
from likewise.reasoner.learn.partitions import Partitioner, k_means
from likewise.reasoner.questions import Reasoner, learner
from likewise.reasoner.workers import Progress, unreported

Names = str | Iterable[str]


def _several(names: Names | None) -> tuple[str, ...]:
    return () if names is None else (names,) if isinstance(names, str) else tuple(map(str, names))


class KnowledgeBase:
    """Cases as RDF, with what is learned from them. It is durable if given a `folder`.

    >>> with KnowledgeBase() as kb:
    ...     estimate = kb.load("example:countries").estimate("life_expectancy", case="Algeria")
    >>> estimate.low < estimate.value < estimate.high
    True
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self._store = Store(None if folder is None else Path(folder))
        self._partitioner: Partitioner = k_means
        self.read_options = ReadOptions()
        self._carving: Carving | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()
        self._forget("library", "reasoner")

    def _forget(self, *derived: str) -> None:
        self._carving = None
        for name in derived:
            vars(self).pop(name, None)

    @cached_property
    @in_bulk()
    def library(self) -> Library:
        """The cases, as columns and structure."""
        return gather(self._store.cases(), self._store.prefixes)

    @cached_property
    def reasoner(self) -> Reasoner:
        return Reasoner(self.library, self._partitioner)

    @in_bulk()
    def load(
        self,
        source: Any,
        id: str | None = None,
        ignore: Names | None = None,
        *,
        kinds: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
        unknown: Names | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        decimal: str | None = None,
        dates: str | None = None,
    ) -> Self:
        """Add the cases in a file, `example:NAME`, DataFrame or rdflib Graph.

        Loading the same content again adds nothing, and a source that fails adds nothing.
        docs/files.md describes the options.
        """
        options = ReadOptions(
            id,
            _several(ignore),
            dict(kinds or {}),
            dict(units or {}),
            _several(unknown),
            sheet,
            encoding,
            decimal,
            dates,
        )
        loaded, sources = read_source(source, options, self.library), self._store.sources
        if loaded.digest not in sources:
            with naming(source):
                if loaded.tabular and sources:
                    self._store.require_agreement(loaded.quads)
                # Gathered first, so that statements which make no library are never stored.
                library = gather(
                    dict.fromkeys([*self._store.cases(), *loaded.quads]), loaded.prefixes | self._store.prefixes
                )
            self._store.add(loaded.digest, loaded.quads, loaded.prefixes)
            self.library, self.reasoner, self._carving = library, Reasoner(library, self._partitioner), None
        self.read_options = options if loaded.tabular else self.read_options
        return self

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the cases, without what was learned, as RDF or CycL text; the suffix chooses."""
        write_graph(self._store.cases(), self._store.prefixes, Path(path))

    def describe(self) -> dict[str, Any]:
        """Return the number of cases, and how each attribute was read."""
        library, parts = self.library, len(self.library.structure.holders)
        attributes = {column.attribute.name: _described(column) for column in library.table}
        return {
            "cases": len(library.iris) - parts,
            "parts": parts,
            "attributes": attributes,
            "notes": list(library.notes),
        }

    @in_bulk()
    def carve(self, partitioner: Partitioner | None = None) -> Carving:
        """Learn partitions, qprops, clusters and landmarks, and write them into the graph.

        A `partitioner` takes a quantity's sorted values and returns up to two cut points.
        It stays in force for later estimates. The default is k-means.
        """
        if partitioner not in (None, self._partitioner):
            self._partitioner = partitioner
            self._forget("reasoner")
        if self._carving is None:
            carving = carve(self.library, self._partitioner)
            run = run_of(carving, self._store.sources)
            if self.library.iris and not self._store.holds_run(run):
                self._store.replace_learned(assertions(carving, self.library, run))
            self._carving = carving
        return self._carving

    def query(self, sparql: str, **bindings: str) -> Any:
        """Run SPARQL, or a shipped query by name, over the cases and what was learned from them.

        SELECT gives a DataFrame, ASK a bool and CONSTRUCT an rdflib Graph. Each keyword binds
        a variable of that name to the case, quantity or IRI that it names.
        """
        sparql = named_queries().get(sparql, sparql)
        self._store.check(sparql)
        self.carve()
        return materialised(
            self._store.query(sparql, {name: self._iri(name, value) for name, value in bindings.items()})
        )

    def _iri(self, variable: str, name: str) -> str:
        if variable == "quantity":
            return self.library.quantity(name).attribute.iri
        return self.library.iris[self.library.row(name)] if variable == "case" else name

    def estimate(
        self,
        quantity: str,
        given: Mapping[str, Any] | None = None,
        case: object = None,
        level: float = 0.9,
        analogs: int | None = None,
        strategy: str = "default",
    ) -> Estimate:
        """Estimate a quantity for a new case described by `given`, or for a loaded `case`.

        A loaded case's own value is hidden, along with all that could be learned from it.
        """
        column = self.library.quantity(quantity)
        if (given is None) == (case is None):
            raise LikewiseError("Say what to estimate: either a known case, or what is given of a new one.")
        if given is None:
            return self.reasoner.estimate_case(column, self.library.row(case), level, analogs, strategy)
        target = targets.given_target(given, self.library, column, self.read_options)
        return self._estimates(column, target, level, analogs, strategy, unreported)[0]

    def estimate_each(
        self,
        quantity: str,
        queries: str | os.PathLike[str] | pd.DataFrame,
        level: float = 0.9,
        analogs: int | None = None,
        strategy: str = "default",
        progress: Progress = unreported,
    ) -> list[Estimate]:
        """Estimate a quantity for each row of a table of new cases."""
        column = self.library.quantity(quantity)
        listed = targets.listed_targets(queries, self.library, column, self.read_options)
        return self._estimates(column, listed, level, analogs, strategy, progress)

    def _estimates(
        self,
        quantity: Column,
        listed: targets.Targets,
        level: float,
        analogs: int | None,
        strategy: str,
        progress: Progress,
    ) -> list[Estimate]:
        found = []
        for name, target in progress(listed, listed.table.size):
            estimate = self.reasoner.estimate_given(quantity, target, level, analogs, strategy)
            found.append(replace(estimate, case=name, label=name, warnings=(*estimate.warnings, *listed.warnings)))
        return found

    def fill(
        self,
        quantity: str,
        cases: Iterable[object] | None = None,
        level: float = 0.9,
        analogs: int | None = None,
        strategy: str = "default",
        *,
        leading: bool = False,
        scheduler: str | None = None,
        progress: Progress = unreported,
    ) -> pd.DataFrame:
        """Return case, value, low and high for `cases`, or for all that lack the quantity.

        With `leading`, a further column lists each estimate's leading analogs.
        """
        library, column = self.library, self.library.quantity(quantity)
        chosen = (
            None if cases is None else [library.row(case) for case in ([cases] if isinstance(cases, str) else cases)]
        )
        rows = self.reasoner.lacking(column) if chosen is None else np.array(chosen, np.intp)
        found = filling.fill(self.reasoner, column, rows, level, analogs, strategy, scheduler, progress)
        frame = pd.DataFrame(
            [(library.names[row], *rest) for row, *rest in found], columns=["case", "value", "low", "high", "analogs"]
        )
        return frame if leading else frame.drop(columns="analogs")

    def evaluate(
        self,
        quantity: str,
        level: float = 0.9,
        analogs: int | None = None,
        strategy: str = "default",
        *,
        folds: int = 5,
        group: str | None = None,
        time: str | None = None,
        scheduler: str | None = None,
        progress: Progress = unreported,
    ) -> evaluation.Evaluation:
        """Cross-validate: at random, with each `group` held out whole, or in `time` order."""
        column = self.library.quantity(quantity)
        problem = self.reasoner.problem(column, self.reasoner.of_parts(column), None)
        grouping, timing = (
            None if name is None else self.library.column(name).take(problem.rows) for name in (group, time)
        )
        result = evaluation.evaluate(
            problem,
            learner(strategy),
            analogs=analogs,
            level=level,
            folds=folds,
            group=grouping,
            time=timing,
            scheduler=scheduler,
            progress=progress,
        )
        return replace(result, warnings=(*result.warnings, *self.reasoner.notes(self.library.table.columns)))

    def facts(self, case: object) -> list[Expression]:
        """Return a case as `match` takes it: its relations, categories and levels."""
        return enriched(
            self.library, [self.library.structure.whole(self.library.row(case))], self.library.table, self._partitioner
        )[0][0]

    def similar(self, case: object, count: int = 3, survivors: int = SURVIVORS) -> pd.DataFrame:
        """Return the cases most like one in structure, by MAC/FAC, with their similarity.

        MAC passes on `survivors` cases for FAC to match in full.
        """
        whole = self.library.structure.whole(self.library.row(case))
        found = self.reasoner.descriptions.most_similar(whole, count, max(count, survivors))
        return pd.DataFrame(
            [(self.library.names[row], similarity) for row, similarity in found], columns=["case", "similarity"]
        )


def _described(column: Column) -> dict[str, Any]:
    attribute, known = column.attribute, column.values[column.known]
    summary: dict[str, Any] = {"kind": attribute.kind, "known": len(known), "unit": attribute.unit}
    if not attribute.numeric:
        counts = np.bincount(known.astype(int))
        commonest = [column.labels[at] for at in np.argsort(-counts, kind="stable")[:5]]
        summary |= {"distinct": len(column.labels), "commonest": commonest}
    elif len(known):
        summary |= {"min": float(known.min()), "median": float(np.median(known)), "max": float(known.max())}
    return summary | {"notes": list(attribute.notes)}
