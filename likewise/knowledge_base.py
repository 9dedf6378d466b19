"""The knowledge base: cases in, estimates and answers out."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from likewise import outcomes, overruns, querying, reproducing, saving, targets
from likewise.asking import Asking
from likewise.brief.brief import FOR_ONE, OF_ANALOGS, Brief
from likewise.brief.filtering import require_enough
from likewise.case_store import Names, names_in, several
from likewise.kb import sparql as engine
from likewise.kb.catalogue import bundled
from likewise.kb.dataset import Dataset
from likewise.kb.errors import LikewiseError
from likewise.kb.extent import Extent
from likewise.kb.history import Cause
from likewise.kb.names import local_name, public_name
from likewise.kb.origin import Origin
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.sources import naming, read_sheet
from likewise.kb.read.typed import typed_share
from likewise.kb.structure import Expression
from likewise.kb.write import write_graph
from likewise.logic import goals
from likewise.ontologies.vocabulary import LABEL, LW
from likewise.open_library import OpenLibrary
from likewise.queries import named_queries
from likewise.reasoner import pipeline
from likewise.reasoner.assess import auditing, evaluation, filling
from likewise.reasoner.assess.evaluation import to_the_base_year
from likewise.reasoner.assess.evaluation_result import Evaluation
from likewise.reasoner.assess.overruns.forecast import Forecast
from likewise.reasoner.assess.ratios.standard import Criteria
from likewise.reasoner.assess.why_not import why_not
from likewise.reasoner.carve.clusters import enriched
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.learn.default import DEFAULT
from likewise.reasoner.learn.strategy import Strategy
from likewise.reasoner.parallel.workers import Progress, unreported
from likewise.reasoner.proof.findings import Filled
from likewise.reasoner.question import Question, Target
from likewise.reasoner.retrieve.index import SURVIVORS
from likewise.reasoner.strategies import strategy_named
from likewise.reasoner.strategies.anchoring.bidding import with_bid
from likewise.reasoner.vet.limits import is_count
from likewise.recorded_store import RecordedStore
from likewise.rolls import Roll, roll
from likewise.saved import SavedEstimate, deletion, read_saved
from likewise.saved_money import restated
from likewise.solving.lending import with_lenders
from likewise.solving.solver import solve
from likewise.turns import changing, reading
from likewise.warning import issue, summarised

_NOTHING_SAID = Brief()


class KnowledgeBase(RecordedStore):
    """A store of known cases, with what is learned from them. Load cases into it, and then ask it for estimates.

    Cases are held in named libraries. A method finds its library from the quantity, the case or the attributes that
    it is given. If several libraries fit, name one with the keyword `library`.

    Parameters
    ----------
    folder : str or path, optional
        Where the knowledge base is kept on disk. Without a folder, it lives in memory.

    Attributes
    ----------
    imported : Imported
        What the last `load` did.

    Examples
    --------
    >>> with KnowledgeBase() as kb:
    ...     estimate = kb.load("example:countries").estimate("life_expectancy", case="Algeria")
    >>> estimate.low < estimate.value < estimate.high
    True
    """

    @reading
    def prolog(self, goal: str, *, library: str | None = None) -> pd.DataFrame:
        """Return the answers to a Prolog goal: a row for each, and a column for each variable.

        It may call what rules may, and the predicates that docs/prolog.md lists. What why/1 says is printed.
        """
        return goals.answers(self, goal, library)

    @reading
    def query(self, sparql: str, *, library: str | None = None, **bindings: str) -> Any:
        """Run SPARQL, or a shipped query by name, over cases, learned assertions and saved estimates.

        SELECT gives a DataFrame, ASK a bool and CONSTRUCT an rdflib Graph. Each other keyword binds
        a variable of that name to the thing that it names.
        """
        self.check_rules()
        text = named_queries().get(sparql, sparql)
        if text != sparql and library is None and not bindings and self.libraries:
            return querying.by_library({name: querying.query(self, text, {}, name) for name in self.libraries})
        return querying.query(self, text, {name: str(value) for name, value in bindings.items()}, library)

    @changing
    def update(self, sparql: str, *, library: str | None = None) -> tuple[int, int]:
        """Run a SPARQL update on one library, all or nothing. Returns how many statements it removed and added."""
        self.check_rules()
        changes = querying.changes(self, sparql, library)
        removed, added = (sum(map(len, side)) for side in zip(*changes.values(), strict=True))
        if removed or added:
            self.change(changes, Cause("update", sparql))
        return removed, added

    def _library_for(
        self, library: str | None, quantity: str, cases: Iterable[object] = (), attributes: Iterable[object] = ()
    ) -> OpenLibrary:
        """Return the library that a question is about, once the rules are seen to fit."""
        opened = self.open_library(library, quantity, cases, attributes)
        self.check_rules(opened)
        return opened

    def _question(
        self,
        asking: Asking,
        quantity: str,
        level: float | str,
        analogs: int | None,
        strategy: Strategy,
        keep: Names = (),
        brief: Brief = _NOTHING_SAID,
    ) -> Question:
        rules, asked = self.rules_for(asking.whole, str(quantity)), {"analogs": analogs, "strategy": strategy}
        share = typed_share("level", level)
        question = asking.question(str(quantity), rules, brief, several(keep), **asked, level=share, inputs=self.inputs)
        question = replace(question, cautions=(*self._rules_left_out(asking.whole, rules), *question.cautions))
        return with_lenders(question, asking.opened, partial(self.open_library, None))

    @reading
    def estimate(
        self,
        quantity: str,
        given: Mapping[str, Any] | None = None,
        case: object = None,
        level: float | str = 0.9,
        analogs: int | None = None,
        strategy: str = "default",
        *,
        library: str | None = None,
        keep: Names = (),
        **keywords: Any,
    ) -> Estimate:
        """Estimate one quantity of one case, and return the `Estimate`. Give either `given` or `case`.

        Parameters
        ----------
        quantity : str
            The column or property to estimate, such as "price".
        given : mapping, optional
            What is known of a new case, such as `{"area": "150 m2", "town": "Ames"}`.
        case : optional
            The id of a loaded case. Its own value is hidden, and nothing is learned from it.
        level : float or str
            The chance that the range holds the true value.
        analogs : int, optional
            How many analogs to use. The default strategy uses six, or twelve in a graph.
        strategy : str
            The theory to estimate by; see docs/strategies.md.
        keep : str or list
            Cases whose values are used even if they look nominal or absurd. "all" keeps every such value, and "copies"
            counts every row as a case of its own. See docs/trust.md.

        Other Parameters
        ----------------
        as_of
            The valuation date. Nothing is learned from later cases. docs/valuing.md explains it and the keywords below.
        time, index, base_year
            The column that dates the cases, a price index of your own, and the year in whose money to answer.
        within, same, where
            Filters that an analog must pass, such as `within=["12months", "2km"]`, `same="town"` and
            `where={"sale": "Normal"}`.
        group
            A column, such as a parcel number. A case that shares the target's value in it is never an analog.
        use, pin, drop
            The cases that are the only analogs, that count as much as the best analog, or that are not used. To add
            remarks, give a mapping from each case to its remark.
        weight, adjust, rate
            Your own figures, each alone or paired with a remark: `weight={"17": 0.4}`,
            `adjust={("17", "area"): "-2%"}`, `rate={"area": (60, "paired sales")}`.
        **keywords
            Any other keyword is a setting of the strategy, such as `anchor`.
        """
        if (given is None) == (case is None):
            raise LikewiseError("Say what to estimate: either a known case, or what is given of a new one.")
        brief, settings = Brief.among(keywords, strategy, self.inputs)
        whole = self._library_for(library, quantity, [] if case is None else [case], names_in(given))
        asking = Asking(whole, quantity, names_in(given))
        chosen = asking.opened.strategy(quantity, strategy, settings)
        question, opened = self._question(asking, quantity, level, analogs, chosen, keep, brief), asking.opened
        if given is None:
            question = asking.about_row(question, opened.row(case, quantity))
        else:
            target = targets.given_target(given, opened.library, question.quantity, opened.read_options)
            question = asking.about_given(question, target)
        require_enough(opened.case_base, question, of_one=True)
        return pipeline.estimate(opened.case_base, question)

    @reading
    def estimate_each(
        self,
        quantity: str,
        queries: str | os.PathLike[str] | pd.DataFrame,
        level: float | str = 0.9,
        analogs: int | None = None,
        strategy: str = "default",
        *,
        library: str | None = None,
        keep: Names = (),
        progress: Progress = unreported,
        **keywords: Any,
    ) -> list[Estimate]:
        """Estimate a quantity for each row of a table of new cases, and return a list of `Estimate`s.

        `queries` is a file or a DataFrame. The other parameters are those of `estimate`.
        """
        self.inputs.add_queries(queries)
        brief, settings = Brief.among(keywords, strategy, self.inputs)
        whole = self._library_for(library, quantity, attributes=_headers(queries))
        chosen = whole.strategy(quantity, strategy, settings)

        @cache
        def asked(given: frozenset[str]) -> tuple[Asking, Question]:
            asking = Asking(whole, quantity, given)
            return asking, self._question(asking, quantity, level, analogs, chosen, keep, brief)

        def estimate(target: Target) -> Estimate:
            asking, question = asked(frozenset(target.cells if whole.derivation.derived else ()))
            question = asking.about(
                replace(question, group=put.group, timing=put.timing, cautions=put.cautions), target
            )
            return pipeline.estimate(asking.opened.case_base, question)

        put, listed = Asking.about_listed(*asked(frozenset()), queries)
        return list(map(estimate, progress(listed.targets(), len(listed.own))))

    @reading
    def roll(
        self,
        quantity: str,
        queries: str | os.PathLike[str] | pd.DataFrame,
        level: float | str = 0.9,
        analogs: int | None = None,
        strategy: str = "default",
        *,
        library: str | None = None,
        keep: Names = (),
        scheduler: str | None = None,
        progress: Progress = unreported,
        **keywords: Any,
    ) -> Roll:
        """Estimate a quantity for each row of a large table of new cases, and return a `Roll`.

        It gives the figures and analogs of `estimate_each` far faster, because it makes no explanations. `scheduler` is
        the address of a Dask scheduler to run on.
        """
        self.inputs.add_queries(queries)
        brief, settings = Brief.among(keywords, strategy, self.inputs, FOR_ONE)
        whole = self._library_for(library, quantity, attributes=_headers(queries))
        asking = Asking(whole, quantity, _headers(queries) if whole.derivation.derived else ())
        question = self._question(
            asking, quantity, level, analogs, whole.strategy(quantity, strategy, settings), keep, brief
        )
        return roll(asking, *asking.about_listed(question, queries), scheduler, progress)

    @reading
    def solve(
        self,
        formula: str,
        given: Mapping[str, Any] | None = None,
        level: float | str = 0.9,
        *,
        correlation: Mapping[Any, float | str] | None = None,
    ) -> Estimate:
        """Work out a formula whose terms are uncertain, and return the `Estimate`. See docs/solving.md.

        Parameters
        ----------
        formula : str
            Arithmetic on numbers, ranges, names from `given`, and quantities of the loaded cases.
        given : mapping, optional
            The value of each name, such as "15 to 25" or an `Estimate`, and what is known of the case whose
            quantities are estimated.
        level : float or str
            The chance that the range holds the true value.
        correlation : mapping, optional
            How far pairs of terms err together, such as `{("steel", "labour"): 0.6}`.

        Examples
        --------
        >>> answer = KnowledgeBase().solve("pianos * tunings", {"pianos": "20000 to 80000", "tunings": "0.5 to 2"})
        >>> round(answer.value)
        40000
        """
        return solve(self, str(formula), given or {}, correlation or {}, typed_share("level", level))

    def _asked(self, estimate: Estimate, library: str | None) -> OpenLibrary:
        """Return the library that gave an estimate. One from elsewhere is placed by its quantity."""
        if library is None and estimate.question.library in self.libraries:
            library = estimate.question.library
        target = estimate.question.target
        whole = self.open_library(library, estimate.quantity, attributes=target.cells)
        asking = Asking(whole, estimate.quantity, () if target.iri else target.cells.keys() - target.derived)
        return asking.opened.known_by(estimate.question.timing)

    @reading
    def why_not(self, estimate: Estimate, case: object, *, library: str | None = None) -> str:
        """Say why a case is not among an estimate's analogs: which rule, or which differences, kept it out."""
        opened = self._asked(estimate, library)
        row = opened.row(case, estimate.quantity)
        if answer := estimate.question.derived.answer:
            return f"{opened.case_base.name(row).label} was not used: the rule for {answer[1].rule} gives the value."
        return why_not(opened.case_base, estimate, row)

    @reading
    def fill(
        self,
        quantity: str,
        cases: Iterable[object] | None = None,
        level: float | str = 0.9,
        analogs: int | None = None,
        strategy: str = "default",
        *,
        library: str | None = None,
        keep: Names = (),
        mean: bool = False,
        leading: bool = False,
        warnings: bool = False,
        save: bool = False,
        scheduler: str | None = None,
        progress: Progress = unreported,
        **keywords: Any,
    ) -> pd.DataFrame:
        """Estimate a quantity for the loaded cases that lack it. Returns a DataFrame of case, value, low and high.

        Flags, counts and years are rounded to whole numbers. The parameters of `estimate` apply, with its keywords for
        time, filters and the strategy.

        Parameters
        ----------
        cases : list, optional
            The cases to estimate, in place of those that lack the quantity.
        mean : bool
            Give each estimate's mean, unrounded, in place of its median. Use this if you will add the values up.
        leading : bool
            Add a column with each estimate's heaviest analogs.
        warnings : bool
            Add a column with each estimate's warnings. Otherwise they are issued as an `EstimateWarning`.
        save : bool
            Also save the estimates in the knowledge base. A saved estimate is never taken for a known value.
        scheduler : str, optional
            The address of a Dask scheduler to run on.
        """
        (brief, settings), named = Brief.among(keywords, strategy, self.inputs, OF_ANALOGS), several(cases)
        asking = Asking(self._library_for(library, quantity, named), quantity)
        chosen = asking.opened.strategy(quantity, strategy, settings)
        question, opened = self._question(asking, quantity, level, analogs, chosen, keep, brief), asking.opened
        question = replace(question, by_mean=mean)
        column, names = opened.library.quantity(quantity), opened.library.names
        rows = (
            opened.case_base.scopes.lacking(column)
            if cases is None
            else np.array([opened.row(case, quantity) for case in named], np.intp)
        )
        if cases is None:
            rows = np.union1d(rows, asking.derived_gaps(column.attribute))
        by_rule = {row: _by_rule(asking, question, row) for row in asking.derived_rows(column.attribute, rows)}
        others = np.array([row for row in rows.tolist() if row not in by_rule], np.intp)
        estimated = iter(filling.fill(opened.case_base, question, others, scheduler, progress))
        found = [by_rule.get(row) or next(estimated) for row in rows.tolist()]
        frame = pd.DataFrame(
            [(names[row], *rest) for row, *rest in found],
            columns=["case", "value", "low", "high", "analogs", "warnings"],
        )
        if is_count(column) and not mean:
            frame = frame.round()
        if save or leading:
            frame.attrs[saving.ASKED] = reproducing.settings_in(question)
        if (save or leading) and question.base_year:
            factors = 1 / to_the_base_year(opened.case_base, question, rows)
            frame.attrs[saving.MONEY] = question.base_year, dict(zip(frame.case, factors.tolist(), strict=True))
        if save:
            self.save_filled({opened.name: {quantity: frame}}, level)
        if not warnings:
            issue(summarised(list(zip(map(opened.library.label_of_case, frame.case), frame.warnings, strict=True))))
        return frame.drop(columns=["analogs"] * (not leading) + ["warnings"] * (not warnings))

    @reading
    def estimated_with(self, opened: OpenLibrary, quantity: str, row: int, level: float) -> list[Filled]:
        """Return a case's estimate without its proof, and those of the cases that come at little further cost."""
        asking = Asking(self._library_for(opened.name, quantity, ()), quantity)
        question, cases = self._question(asking, quantity, level, None, DEFAULT), asking.opened.case_base
        if not cases.library.columns_named(quantity) or asking.derived_rows(question.quantity, np.array([row])):
            found = pipeline.estimate(cases, asking.about_row(question, row))
            return [Filled(row, found.value, found.low, found.high, [], found.reservations)]
        rows = filling.companions(cases, question, row)
        rows = np.setdiff1d(rows, asking.derived_rows(question.quantity, rows))
        filled = filling.fill(cases, question, rows)
        return [each._replace(row=asked) for asked, each in zip(rows.tolist(), filled, strict=True)]

    @reading
    def export_filled(
        self, filled: Mapping[str, Mapping[str, pd.DataFrame]], level: float | str, path: str | os.PathLike[str]
    ) -> None:
        """Write what `fill(leading=True)` gave, by library and then by quantity, as RDF with provenance."""
        self.inputs.require_outputs(Path(path))
        datasets = {self.catalogue[name]: frames for name, frames in filled.items()}
        stated = {
            each: saving.statements(saving.filled_records(self.opened(each), own, level))
            for each, own in datasets.items()
        }
        write_graph(bundled(stated), self.prefixes, Path(path))

    @changing
    def save_filled(self, filled: Mapping[str, Mapping[str, pd.DataFrame]], level: float | str) -> None:
        """Save the results of several calls of `fill(leading=True)` in one transaction.

        `filled` has the form `{library: {quantity: result}}`, and `level` is the one that they were filled at.
        """
        self._keep({name: saving.filled_records(self.open_library(name), own, level) for name, own in filled.items()})

    def _keep(self, records: Mapping[str, Iterable[saving.Record]]) -> None:
        new = {self.catalogue[name]: saving.unsaved(self.catalogue[name], own) for name, own in records.items()}
        cause = saving.cause([record for own in new.values() for record in own])
        self.change({dataset: ((), saving.statements(own)) for dataset, own in new.items()}, cause)

    @changing
    def save(self, estimate: Estimate, title: str | None = None, *, library: str | None = None) -> str:
        """Keep an estimate and its proof in the graph, and return its name.

        Under another `title` it is another saved estimate, with a name and an outcome of its own.
        """
        return self.save_each([estimate.with_title(title)], library=library)[0]

    @changing
    def save_each(self, estimates: Iterable[Estimate], *, library: str | None = None) -> list[str]:
        """Keep several estimates in one transaction, and return their names."""
        names, records = [], defaultdict[str, list[saving.Record]](list)
        for estimate in estimates:
            opened = self._asked(estimate, library)
            names.append((record := saving.estimate_record(opened, estimate)).name)
            records[opened.name].append(record)
        self._keep(records)
        return names

    @reading
    def saved(self, name: str, library: str | None = None) -> SavedEstimate:
        """Return a saved estimate: what it was asked of, its figures, and its outcome if that is known."""
        opened = self.opened(saving.holder(self._datasets(library), name))
        if not (found := read_saved(opened, self.catalogue.history.saved(), name)):
            raise LikewiseError(f"An update has removed a part of the saved estimate {name}. Undo that, or delete it.")
        return found[0]

    @reading
    def saved_each(self, library: str | None = None) -> list[SavedEstimate]:
        """Return every saved estimate, newest first. None is made again."""
        logged = self.catalogue.history.saved()
        found = (each for dataset in self._datasets(library) for each in read_saved(self.opened(dataset), logged))
        return sorted(found, key=lambda each: (each.saved, logged.get(each.name, 0), each.name), reverse=True)

    @changing
    def delete_estimate(self, name: str, library: str | None = None) -> None:
        """Delete a saved estimate that has no outcome. It is logged, so `undo` brings it back."""
        dataset = saving.holder(self._datasets(library), name)
        self.change({dataset: (deletion(dataset, name), ())}, Cause("delete estimate", name))

    @changing
    def record_outcome(
        self,
        estimate: str,
        value: object = None,
        id: object = None,
        *,
        date: object = None,
        library: str | None = None,
        correct: bool = False,
        sure: bool = False,
    ) -> str:
        """Record the true value of a saved estimate, and return the id of the case that now has that value.

        Later estimates learn from it. A value that looks like a typing slip is recorded with an `EstimateWarning`.

        Parameters
        ----------
        estimate : str
            The name that `save` returned.
        value
            The true value, as a number or as it would be typed. By default, the value that the known case has.
        id : optional
            If the estimate was for a new case: the id or label of the known case that it turned out to be, or else the
            id to give it.
        date : optional
            The date of the case that the outcome adds.
        correct : bool
            Replace an outcome that was recorded by mistake.
        sure : bool
            Record it although the named case has another value or looks like another case, or although a new case
            looks just like a known one. Without this, those are refused.
        """
        opened = self.opened(saving.holder(self._datasets(library), estimate))
        found = outcomes.recording(opened, outcomes.Report(estimate, value, id, date, correct))
        if found.questions and not sure:
            raise LikewiseError(f"{' '.join(found.questions)} To record it anyway, give --sure.")
        doubts = self.outcome_warnings(estimate, value, library=library)
        change = restated(opened.dataset, saving.iri_of(estimate), found.change)
        self.change({opened.dataset: change}, Cause("outcome", estimate, found.summary))
        issue(doubts)
        return found.case

    @reading
    def outcome_warnings(self, estimate: str, value: object, *, library: str | None = None) -> list[str]:
        """Return the warnings that a value would get as the outcome of a saved estimate."""
        return outcomes.doubts(self.opened(saving.holder(self._datasets(library), estimate)), estimate, value)

    @changing
    def withdraw_outcome(self, estimate: str, *, library: str | None = None) -> None:
        """Take back a saved estimate's outcome. A value or case that was added only by that outcome is removed too."""
        dataset = saving.holder(self._datasets(library), estimate)
        self.change({dataset: outcomes.withdrawal(dataset, estimate)}, Cause("withdraw outcome", estimate))

    @reading
    def reproduce(self, estimate: str) -> reproducing.Reproduction:
        """Make a saved estimate again, from the cases, overrides and rules of its time, and compare the two."""
        name = local_name(estimate)
        saving.holders(self.catalogue.choices, estimate)
        if (found := self.catalogue.history.saving(name)) is None:
            raise LikewiseError(
                f"{name} was saved by an earlier release or in another knowledge base, so the log has neither its "
                "question nor the cases of its time."
            )
        entry, question = found
        position, target = question["targets"][name]
        asked, then = question["settings"][position], self.at_change(entry.number)
        said = {
            q.predicate.value: q.object.value for q in then.catalogue[asked["library"]].matching(saving.iri_of(name))
        }
        # The cases may have changed between making an estimate and saving it.
        if then.catalogue[asked["library"]].state != asked["state"]:
            then = self._in_state(asked["library"], asked["state"], entry.number) or then
        then._use_only(asked["rules"])
        made = then._estimate_as(asked, target or {"iri": said[LW.case]})
        made = made.with_origin(Origin.of(self.store, asked["library"], entry.number)).with_title(said.get(LABEL))
        if target is None:
            saved = {"value": said[LW.value], "low": said[LW.lowerBound], "high": said[LW.upperBound]}
            figures = {key: float(each) for key, each in saved.items()}, then._fill_as(asked, said[LW.case])
        else:
            bid = (proof := json.loads(said[LW.proof])).get("bid")
            made = with_bid(made, bid["too_high"], bid["too_low"], bid["samples"]) if bid else made
            figures = proof, made.to_dict()
        return reproducing.Reproduction(name, made, *figures, entry.number, entry.time, question["release"])

    def _estimate_as(self, asked: Mapping[str, Any], kept: Mapping[str, Any]) -> Estimate:
        """Put a question as the log keeps it."""
        quantity, new = asked["quantity"], None if "iri" in kept else reproducing.new_target(kept)
        whole = self._library_for(asked["library"], quantity)
        asking = Asking(whole, quantity, reproducing.as_given(new).cells if new else ())
        strategy, brief = strategy_named(asked["strategy"], asked["settings"]), Brief.of_kept(asked["brief"])
        question = self._question(asking, quantity, asked["level"], asked["analogs"], strategy, asked["keep"], brief)
        if new is None:
            question = asking.about_row(question, asking.opened.row(kept["iri"], quantity))
        else:
            question = replace(asking.about_given(question, reproducing.as_given(new)), target=new)
        return pipeline.estimate(asking.opened.case_base, question)

    def _fill_as(self, asked: Mapping[str, Any], case: str) -> dict[str, float]:
        usual = {name: asked[name] for name in ("level", "analogs", "strategy", "library", "keep", "mean")}
        said = {name: value for name, value in vars(Brief.of_kept(asked["brief"])).items() if value}
        filled = self.fill(asked["quantity"], [case], **usual, warnings=True, **asked["settings"] | said)
        return {name: float(filled[name].item()) for name in ("value", "low", "high")}

    def _listed(self, query: str, library: str | None) -> pd.DataFrame:
        def listed(dataset: Dataset) -> pd.DataFrame:
            frame = engine.query(Extent(self.catalogue, (dataset,)), named_queries()[query], {}, {})
            # Two properties may end alike, and then their columns go by their IRIs.
            names = {each.iri: each.name for each in dataset.headings.columns} if len(frame) else {}
            spell = {"estimate": local_name, "case": public_name, "quantity": lambda q: names.get(q) or local_name(q)}
            return cast(pd.DataFrame, frame.assign(**{n: frame[n].map(spell[n], na_action="ignore") for n in spell}))

        return querying.by_library({each.name: listed(each) for each in self._datasets(library)})

    @reading
    def saved_estimates(self, library: str | None = None) -> pd.DataFrame:
        """Return each saved estimate with its range, its outcome if that is known, and its library if need be."""
        return self._listed("estimates", library)

    @reading
    def track_record(self, library: str | None = None) -> pd.DataFrame:
        """Return each saved estimate that has an outcome, with its error and whether its range held."""
        return self._listed("track-record", library)

    @reading
    def overruns(
        self,
        estimated: str | None = None,
        actual: str | None = None,
        *,
        quantity: str | None = None,
        where: Any = None,
        risk: float | str = 0.2,
        apply_to: float | str | Estimate | None = None,
        confidence: float = 0.9,
        library: str | None = None,
    ) -> Forecast:
        """Find how much to add to a new estimate, given how past estimates overran. Returns a `Forecast`.

        This is reference-class forecasting; see docs/overruns.md.

        Parameters
        ----------
        estimated, actual : str, optional
            The columns with each past case's estimate and outcome. Without them, the past cases are the saved estimates
            that have outcomes.
        quantity : str, optional
            Which quantity's saved estimates to use, if there are several.
        where : optional
            Which past cases form the class, such as `{"kind": "rail"}` or "budget>100".
        risk : float or str
            The chance of exceeding the budget that you accept.
        apply_to : float, str or Estimate, optional
            A new estimate to add the uplift to.
        confidence : float
            The level of the uplift's interval.
        """
        if (estimated is None) != (actual is None) or (actual is not None and quantity is not None):
            raise LikewiseError("Give both --estimated and --actual, or else the --quantity of saved estimates.")
        if estimated is not None and actual is not None:
            past = overruns.in_columns(self.open_library(library, actual, attributes=[estimated]), estimated, actual)
        else:
            record = self.track_record(library)
            quantity = overruns.saved_quantity(record, quantity)
            opened = self.open_library(library, quantity)
            past = overruns.in_track_record(opened, self.track_record(opened.name), quantity)
        return overruns.forecast(past, where, risk, confidence, apply_to, self.inputs)

    @reading
    def evaluate(
        self,
        quantity: str,
        level: float | str = 0.9,
        analogs: int | None = None,
        strategy: str = "default",
        *,
        library: str | None = None,
        folds: int = 5,
        group: str | None = None,
        time: str | None = None,
        by: str | None = None,
        property_type: str = "residential",
        trim: float | None = None,
        confidence: float = 0.9,
        keep: Names = (),
        scheduler: str | None = None,
        progress: Progress = unreported,
        **keywords: Any,
    ) -> Evaluation:
        """Measure how well a quantity is estimated, by cross-validation. Returns an `Evaluation`.

        The parameters of `estimate` apply, with its keywords for time, filters and the strategy.

        Parameters
        ----------
        folds : int
            Into how many parts the cases are divided. Each part is hidden in turn, and estimated from the others.
        group : str, optional
            A column. Cases that share a value in it are hidden together.
        time : str, optional
            A column of dates. Each period is then estimated from the earlier periods alone.
        by : str, optional
            A column by which the result's ratio study is broken down.
        property_type, trim, confidence
            As for `ratio_study`.
        scheduler : str, optional
            The address of a Dask scheduler to run on.
        """
        criteria = Criteria(property_type, trim, confidence)
        whole = self._library_for(library, quantity, attributes=filter(None, (group, time, by)))
        (brief, settings), asking = Brief.among(keywords, strategy, self.inputs, OF_ANALOGS), Asking(whole, quantity)
        chosen = asking.opened.strategy(quantity, strategy, settings)
        question = self._question(asking, quantity, level, analogs, chosen, keep, replace(brief, time=time))
        opened = asking.opened
        grouping, timing, strata = (None if name is None else opened.library.column(name) for name in (group, time, by))
        asking.require_testable(question.quantity)
        return evaluation.evaluate(
            opened.case_base,
            question,
            folds=folds,
            group=grouping,
            time=timing,
            by=strata,
            criteria=criteria,
            scheduler=scheduler,
            progress=progress,
        )

    @reading
    def audit(
        self,
        quantity: str,
        explain: int = 0,
        progress: Progress = unreported,
        *,
        library: str | None = None,
        keep: Names = (),
    ) -> pd.DataFrame:
        """Look for wrong values: return a DataFrame of the known values, with the most surprising first.

        Each `case` has its `known` value, and the `value`, `low` and `high` of an estimate that was made without it.

        A value is compared with that estimate. Its `surprise` is 1 if it lies at the end of
        that estimate's 90% range, and it is `suspect` from 5. The first `explain` rows also get a whole `Estimate`, in
        the column `estimate`. Warnings that hold for all the rows are in the frame's `attrs["warnings"]`.
        """
        opened = (asking := Asking(self._library_for(library, quantity), quantity)).opened
        question = self._question(asking, quantity, auditing.LEVEL, None, DEFAULT, keep)
        asking.require_testable(question.quantity)
        found, warnings = auditing.audit(opened.case_base, question, progress)
        surprise = auditing.surprise(*found[1:])
        frame = pd.DataFrame(found._asdict() | {"surprise": surprise, "suspect": surprise >= auditing.SUSPECT})
        frame.insert(0, "case", [opened.library.names[row] for row in frame.pop("rows")])
        frame = frame.sort_values(["surprise", "case"], ascending=[False, True], ignore_index=True)
        frame.attrs["warnings"] = warnings
        leading = [
            self.estimate(quantity, case=case, library=opened.name, keep=keep)
            for case in progress(frame.case[:explain], min(explain, len(frame)))
        ]
        return frame.assign(estimate=pd.Series(leading, dtype=object)) if explain else frame

    @reading
    def proportions(
        self, case: object = None, top: int = 10, progress: Progress = unreported, *, library: str | None = None
    ) -> pd.DataFrame:
        """Find sets of four cases in which a differs from b as c does from d. Returns the `top` sets as a DataFrame.

        If a `case` is given, it is d in every set. `dissimilarity` is how far a set is from an exact proportion, and
        `side` is how far b or c lies from a.
        """
        from likewise.reasoner.strategies.proportions.mining import Quadruple, mine_cases

        opened = self.open_library(library, cases=[] if case is None else [case])
        row = None if case is None else opened.library.row(case)
        peers = opened.library.is_part == (row is not None and opened.library.is_part[row])
        found = mine_cases(opened.library.table, np.flatnonzero(peers[: opened.library.described]), row, top, progress)
        named = [(*(opened.library.names[at] for at in each[:4]), each.dissimilarity, each.side) for each in found]
        return pd.DataFrame(named, columns=list(Quadruple._fields))

    @reading
    def facts(self, case: object, *, library: str | None = None) -> list[Expression]:
        """Return a case as `match` takes it: its relations, categories and levels."""
        opened = self.open_library(library, cases=[case])
        whole = opened.library.structure.whole(opened.library.row(case))
        return enriched(opened.library, [whole], opened.library.table, opened.case_base.carver.partition_of)[0][0]

    @reading
    def similar(
        self, case: object, count: int = 3, survivors: int = SURVIVORS, *, library: str | None = None
    ) -> pd.DataFrame:
        """Return the `count` cases that are most like one case in structure, as a DataFrame with their similarity.

        It uses MAC/FAC: a quick first pass picks `survivors` cases, and only those are matched in full.
        """
        opened = self.open_library(library, cases=[case])
        whole = opened.library.structure.whole(opened.library.row(case))
        found = opened.case_base.descriptions.most_similar(whole, count, max(count, survivors))
        return pd.DataFrame(
            [(opened.library.names[row], similarity) for row, similarity in found], columns=["case", "similarity"]
        )


def _by_rule(asking: Asking, question: Question, row: int) -> Filled:
    """Fill a row with the value that the rules derive for it."""
    cases = asking.opened.case_base
    found = pipeline.estimate(cases, asking.about_row(question, row))
    note = f"It is derived by the rule for {found.rules[0]}, and is no estimate."
    return Filled(row, found.value, found.low, found.high, [], (note, *found.reservations))


def _headers(queries: str | os.PathLike[str] | pd.DataFrame) -> Iterator[str]:
    """Yield a table's column names. It is read only if they are asked for."""
    with naming(queries):
        sheet = read_sheet(queries, ReadOptions())
    yield from () if sheet is None else sheet.frame.columns
