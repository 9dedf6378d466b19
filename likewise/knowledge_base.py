"""The knowledge base: cases in, estimates and answers out."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from likewise import querying, targets
from likewise.case_store import CaseStore, Names, several
from likewise.kb import sparql as engine
from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.names import local_name, public_name
from likewise.kb.store import ESTIMATES_GRAPH, in_bulk, in_graph
from likewise.kb.structure import Expression
from likewise.kb.table import Table
from likewise.kb.terms import Quad, link, state
from likewise.kb.write import write_graph
from likewise.ontologies.vocabulary import ESTIMATES, LW, TYPE
from likewise.queries import named_queries
from likewise.reasoner import pipeline
from likewise.reasoner.assess import auditing, evaluation, filling
from likewise.reasoner.assess.why_not import why_not
from likewise.reasoner.carve.assertions import assertions, run_of
from likewise.reasoner.carve.carving import Carving, carve
from likewise.reasoner.carve.clusters import enriched
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.explain import rdf
from likewise.reasoner.learn.strategy import Strategy
from likewise.reasoner.parallel.workers import Progress, unreported
from likewise.reasoner.prolog.rules import Rules
from likewise.reasoner.proof.findings import Filled
from likewise.reasoner.question import Question, Target
from likewise.reasoner.retrieve.descriptions import SURVIVORS
from likewise.reasoner.similarity.partition import Partitioner
from likewise.reasoner.strategies import strategy_named


class KnowledgeBase(CaseStore):
    """Cases as RDF, with what is learned from them. It is durable if given a `folder`.

    >>> with KnowledgeBase() as kb:
    ...     estimate = kb.load("example:countries").estimate("life_expectancy", case="Algeria")
    >>> estimate.low < estimate.value < estimate.high
    True
    """

    rules: Rules | None = None

    def use_rules(self, path: str | os.PathLike[str] | None) -> Self:
        """Apply a file of Prolog rules to later estimates, in place of any earlier file."""
        self.rules = None if path is None else Rules.at(Path(path))
        return self

    @in_bulk()
    def carve(self, partitioner: Partitioner | None = None) -> Carving:
        """Learn partitions, qprops, clusters and landmarks, and write them into the graph.

        A `partitioner` takes a quantity's sorted values and returns up to two cut points.
        It stays in force for later estimates. The default is k-means.
        """
        if partitioner not in (None, self._partitioner):
            self._partitioner = partitioner
            self._forget()
        if self._carving is None:
            carving, source = carve(self.library, self._partitioner), self.store.state
            run = run_of(carving, source)
            if self.store.sources and self.store.current_run() != run:
                self.store.replace_learned(assertions(carving, self.library, run, source))
            self._carving = carving
        return self._carving

    def carve_if_stale(self) -> None:
        """Carve, unless the graph already holds what was learned from these cases."""
        if self.store.current_run() is None:
            self.carve()

    def query(self, sparql: str, **bindings: str) -> Any:
        """Run SPARQL, or a shipped query by name, over cases, learned assertions and saved estimates.

        SELECT gives a DataFrame, ASK a bool and CONSTRUCT an rdflib Graph. Each keyword binds
        a variable of that name to the thing that it names.
        """
        sparql = named_queries().get(sparql, sparql)
        engine.check(sparql, self.store)
        self.carve_if_stale()
        iris = {name: querying.iri_for(self, name, str(value)) for name, value in bindings.items()}
        return engine.query(self.store, sparql, iris, querying.functions(self))

    def update(self, sparql: str) -> tuple[int, int]:
        """Run a SPARQL update, all or nothing. Returns how many statements it removed and added."""
        engine.check(sparql, self.store, update=True)
        if "where" in sparql.lower():
            self.carve_if_stale()
        removed, added = engine.changes(self.store, sparql, querying.functions(self))
        if removed or added:
            self.change(removed, added)
        return len(removed), len(added)

    def _row(self, case: object, quantity: str) -> int:
        """Of several things with one name, the one that has or lacks the quantity is meant."""

        def likely() -> Any:
            column = self.library.quantity(quantity)
            return np.r_[np.flatnonzero(column.known), self.case_base.scopes.lacking(column)]

        return self.library.row(case, likely)

    def _strategy(self, quantity: str, name: str, settings: Mapping[str, Any]) -> Strategy:
        def read_amount(value: Any) -> Any:
            try:
                self.library.quantity(quantity)
            except LikewiseError:  # A quantity that only a rule derives has no unit to read it by.
                return value
            return targets.read_given({quantity: value}, self.library, self.read_options).columns[0].cell(0)

        return strategy_named(name, settings, read_amount)

    def _question(
        self, quantity: str, level: float, analogs: int | None, strategy: Strategy, pin: Names = (), drop: Names = ()
    ) -> Question:
        """Return a question about a target of which nothing is known yet."""
        attribute, iris = self.case_base.quantity(str(quantity), self.rules), self.library.iris
        pinned, dropped = (tuple(iris[self._row(case, quantity)] for case in several(cases)) for cases in (pin, drop))
        return Question(attribute, Target(Table(1)), level, analogs, strategy, self.rules, pinned, dropped)

    def estimate(
        self,
        quantity: str,
        given: Mapping[str, Any] | None = None,
        case: object = None,
        level: float = 0.9,
        analogs: int | None = None,
        strategy: str = "default",
        *,
        pin: Names = (),
        drop: Names = (),
        **settings: Any,
    ) -> Estimate:
        """Estimate a quantity for a new case described by `given`, or for a loaded `case`.

        A loaded case's own value is hidden, along with all that could be learned from it.
        The cases in `pin` count as much as the best analog, and those in `drop` are not used.
        Other keywords are settings of the strategy, such as `anchor`.
        """
        question = self._question(quantity, level, analogs, self._strategy(quantity, strategy, settings), pin, drop)
        if (given is None) == (case is None):
            raise LikewiseError("Say what to estimate: either a known case, or what is given of a new one.")
        if given is None:
            target = self.case_base.target(self._row(case, quantity), question.quantity)
        else:
            target = targets.given_target(given, self.library, question.quantity, self.read_options)
        return pipeline.estimate(self.case_base, replace(question, target=target))

    def estimate_each(
        self,
        quantity: str,
        queries: str | os.PathLike[str] | pd.DataFrame,
        level: float = 0.9,
        analogs: int | None = None,
        strategy: str = "default",
        *,
        pin: Names = (),
        drop: Names = (),
        progress: Progress = unreported,
        **settings: Any,
    ) -> list[Estimate]:
        """Estimate a quantity for each row of a table of new cases."""
        question = self._question(quantity, level, analogs, self._strategy(quantity, strategy, settings), pin, drop)
        listed = targets.listed_targets(queries, self.library, question.quantity, self.read_options)
        return [
            pipeline.estimate(self.case_base, replace(question, target=each)) for each in progress(listed, len(listed))
        ]

    def why_not(self, estimate: Estimate, case: object) -> str:
        """Give the rule or the differences that kept a case out of an estimate."""
        return why_not(self.case_base, estimate, self._row(case, estimate.quantity))

    def fill(
        self,
        quantity: str,
        cases: Iterable[object] | None = None,
        level: float = 0.9,
        analogs: int | None = None,
        strategy: str = "default",
        *,
        leading: bool = False,
        save: bool = False,
        scheduler: str | None = None,
        progress: Progress = unreported,
        **settings: Any,
    ) -> pd.DataFrame:
        """Return case, value, low and high for `cases`, or for all that lack the quantity.

        With `leading`, a further column lists each estimate's leading analogs. With `save`, the
        estimates also go to the graph of saved estimates, where none is taken for a known value.
        """
        library, column = self.library, self.library.quantity(quantity)
        rows = (
            self.case_base.scopes.lacking(column)
            if cases is None
            else np.array([self._row(case, quantity) for case in several(cases)], np.intp)
        )
        question = self._question(quantity, level, analogs, self._strategy(quantity, strategy, settings))
        found = filling.fill(self.case_base, question, rows, scheduler, progress)
        frame = pd.DataFrame(
            [(library.names[row], *rest) for row, *rest in found], columns=["case", "value", "low", "high", "analogs"]
        )
        if save:
            self._keep(self._records({quantity: frame}, level))
        return frame if leading else frame.drop(columns="analogs")

    def _records(self, filled: Mapping[str, pd.DataFrame], level: float) -> Iterator[tuple[str, list[Quad]]]:
        library, source = self.library, self.store.state
        for quantity, frame in filled.items():
            attribute = library.quantity(quantity).attribute
            for case, *rest in frame.itertuples(index=False):
                yield rdf.filled_record(Filled(library.rows[case], *rest), attribute, level, library, source)

    def export_filled(self, filled: Mapping[str, pd.DataFrame], level: float, path: str | os.PathLike[str]) -> None:
        """Write what `fill(leading=True)` gave for each quantity as RDF, with provenance."""
        quads = (quad for _, record in self._records(filled, level) for quad in record)
        write_graph(in_graph(quads, ESTIMATES_GRAPH), self.store.prefixes, Path(path))

    def _keep(self, estimates: Iterable[tuple[str, list[Quad]]]) -> None:
        new = (quad for name, quads in estimates if not self.store.matching(ESTIMATES + name) for quad in quads)
        self.store.change((), list(in_graph(new, ESTIMATES_GRAPH)))

    def save(self, estimate: Estimate) -> str:
        """Keep an estimate and its proof in the graph, and return its name."""
        record = rdf.estimate_record(estimate, estimate.question.target.iri, self.library, self.store.state)
        self._keep([record])
        return record[0]

    def record_outcome(self, estimate: str, value: object, id: object = None) -> str:
        """Record the true value of a saved estimate. It becomes a known value, of a new case `id` if need be.

        Returns the case.
        """
        iri = ESTIMATES + local_name(estimate)
        said = {quad.predicate.value: quad.object.value for quad in self.store.matching(iri)}
        if LW.quantity not in said:
            saved = self.store.matching(None, TYPE, LW.Estimate)
            raise unknown_name("saved estimate", estimate, (local_name(quad.subject.value) for quad in saved))
        if LW.outcome in said:
            raise LikewiseError(f"{estimate} already has the outcome {said[LW.outcome]}.")
        column = self.library.quantity(said[LW.quantity])
        name, outcome = (
            column.attribute.name,
            targets.read_given({column.attribute.name: value}, self.library, self.read_options).columns[0].cell(0),
        )
        if outcome is None:
            raise LikewiseError("The outcome is empty. Give the value that turned out to be true.")
        removed: list[Quad] = []
        if LW.case in said:
            row = self.library.row(said[LW.case])
            case, (removed, added) = self.library.names[row], self._corrections(said[LW.case], {name: outcome})
            if column.cell(row) not in (None, outcome):
                raise LikewiseError(
                    f'Case "{case}" already has {name} {column.cell(row):g}. Correct that first, if it is wrong.'
                )
        else:
            case, added = self._new_case(json.loads(said[LW.proof])["target"] | {name: outcome}, id)
            added += in_graph([link(iri, LW.case, added[0].subject.value)], ESTIMATES_GRAPH)  # type: ignore[union-attr]
        self.change(set(removed) - set(added), [*added, *in_graph([state(iri, LW.outcome, outcome)], ESTIMATES_GRAPH)])
        return case

    def _listed(self, query: str) -> pd.DataFrame:
        frame: pd.DataFrame = engine.query(self.store, named_queries()[query], {}, {})
        naming = {"estimate": local_name, "case": public_name, "quantity": local_name}
        return frame.assign(**{name: frame[name].map(spell, na_action="ignore") for name, spell in naming.items()})

    def saved_estimates(self) -> pd.DataFrame:
        """Return each saved estimate with its range, and its outcome if that is known."""
        return self._listed("estimates")

    def track_record(self) -> pd.DataFrame:
        """Return each saved estimate that has an outcome, with its error and whether its range held."""
        return self._listed("track-record")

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
        **settings: Any,
    ) -> evaluation.Evaluation:
        """Cross-validate: at random, with each `group` held out whole, or in `time` order."""
        trainings = self.case_base.training_sets(self.library.quantity(quantity))
        grouping, timing = (None if name is None else self.library.column(name) for name in (group, time))
        result = evaluation.evaluate(
            trainings,
            self._strategy(quantity, strategy, settings),
            analogs=analogs,
            level=level,
            folds=folds,
            group=grouping,
            time=timing,
            scheduler=scheduler,
            progress=progress,
        )
        unruled = ("Rules are not applied in an evaluation.",) if self.rules else ()
        return replace(result, warnings=(*result.warnings, *unruled, *self.library.notes_on(self.library.table)))

    def audit(self, quantity: str, explain: int = 0, progress: Progress = unreported) -> pd.DataFrame:
        """Rank known values by how far they lie from an estimate made without them.

        A `surprise` of 1 is the end of the 90% range. The first `explain` rows also get an `estimate`
        made with that one value hidden.
        """
        found = auditing.audit(self.case_base.training_sets(self.library.quantity(quantity)), progress)
        surprise = auditing.surprise(*found[1:])
        frame = pd.DataFrame(found._asdict() | {"surprise": surprise, "suspect": surprise >= auditing.SUSPECT})
        frame.insert(0, "case", [self.library.names[row] for row in frame.pop("rows")])
        frame = frame.sort_values(["surprise", "case"], ascending=[False, True], ignore_index=True)
        leading = [
            self.estimate(quantity, case=case) for case in progress(frame.case[:explain], min(explain, len(frame)))
        ]
        return frame.assign(estimate=pd.Series(leading, dtype=object)) if explain else frame

    def proportions(self, case: object = None, top: int = 10, progress: Progress = unreported) -> pd.DataFrame:
        """Return the four cases that best form a : b :: c : d, best first; with a `case`, as d.

        `dissimilarity` is how far they are from exact, and `side` how far b or c lies from a.
        """
        from likewise.reasoner.strategies.proportions.mining import Quadruple, mine_cases

        library, row = self.library, None if case is None else self.library.row(case)
        peers = self.case_base.scopes.is_part == (row is not None and self.case_base.scopes.is_part[row])
        found = mine_cases(library.table, np.flatnonzero(peers[: library.described]), row, top, progress)
        named = [(*(library.names[at] for at in each[:4]), each.dissimilarity, each.side) for each in found]
        return pd.DataFrame(named, columns=list(Quadruple._fields))

    def facts(self, case: object) -> list[Expression]:
        """Return a case as `match` takes it: its relations, categories and levels."""
        whole = self.library.structure.whole(self.library.row(case))
        return enriched(self.library, [whole], self.library.table, self._partitioner)[0][0]

    def similar(self, case: object, count: int = 3, survivors: int = SURVIVORS) -> pd.DataFrame:
        """Return the cases most like one in structure, by MAC/FAC, with their similarity.

        MAC passes on `survivors` cases for FAC to match in full.
        """
        whole = self.library.structure.whole(self.library.row(case))
        found = self.case_base.descriptions.most_similar(whole, count, max(count, survivors))
        return pd.DataFrame(
            [(self.library.names[row], similarity) for row, similarity in found], columns=["case", "similarity"]
        )
