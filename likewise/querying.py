"""Running SPARQL on a knowledge base: which libraries it sees, what it can call, and what its parameters name."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import pandas as pd

from likewise.choosing import choose
from likewise.general_models import learn_models_for
from likewise.kb import sparql, updates
from likewise.kb.answers import materialised
from likewise.kb.catalogue import Changes
from likewise.kb.dataset import Dataset
from likewise.kb.errors import LikewiseError
from likewise.kb.extent import Extent
from likewise.kb.names import meanings, public_name, resolve
from likewise.kb.sparql_text.tokens import Text
from likewise.kb.updating.reach import may_be_learned, shapes_in
from likewise.ontologies.vocabulary import LABEL, LW, TYPE
from likewise.open_library import OpenLibrary
from likewise.reasoner.proof.findings import Filled
from likewise.warning import issue, summarised

if TYPE_CHECKING:
    from likewise.knowledge_base import KnowledgeBase

# A function may name its quantity in a string, which is then no term of the query.
_QUANTITY_NAMED = re.compile(r"""[:#]estimate(?:Low|High)?>?\s*\([^,()]*,\s*(["'])([^"'\\]+)\1""")


def query(
    kb: "KnowledgeBase",
    text: str,
    bindings: Mapping[str, str],
    library: str | None,
    consume: Callable[[Any], Any] = materialised,
) -> Any:
    """Run a query on the library that is named, or else on those that its parameters and terms are about."""
    sparql.check(text, kb.prefixes)
    if library is not None:
        extent = Extent.of_library(kb.catalogue, kb.catalogue[library])
    elif bindings:
        extent = Extent(kb.catalogue, (_bound_library(kb, bindings),))
    else:
        quantities = [found[2] for found in _QUANTITY_NAMED.finditer(text)]
        having = [each for each in kb.catalogue.datasets if any(_has(kb, each, name) for name in quantities)]
        extent = Extent.of_query(kb.catalogue, text, having or kb.catalogue.choices)
    # A parameter may name something that is learned.
    needs_carving = bool(bindings) or may_read_learned(text, extent.prefixes)
    for dataset in extent.datasets:
        dataset.require_entailment()
        kb.opened(dataset).derivation.write_if_stale()
        if needs_carving:
            kb.opened(dataset).bring_up_to_date()
    iris = {name: _iri_for(kb.opened(extent.datasets[0]), name, value) for name, value in bindings.items()}
    for dataset in extent.datasets:
        learn_models_for(kb.opened(dataset), text, iris.get("quantity"))
    with _functions(kb, extent.datasets) as functions:
        return sparql.query(extent, text, iris, functions, consume)


def may_read_learned(query: str, prefixes: Mapping[str, str]) -> bool:
    """Whether a query's answer may depend on what CARVE learns."""
    text = Text(sparql.in_stored_terms(query, prefixes), prefixes)
    return any(map(text.has, ("DESCRIBE", "FROM", "GRAPH"))) or any(map(may_be_learned, shapes_in(text)))


def by_library(frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Put each library's rows after those of the last. Where there are several, a further column names them."""
    first, *others = frames.values()
    if not others:
        return first
    named = [frame.assign(library=name) for name, frame in frames.items()]
    return pd.concat([frame for frame in named if len(frame)] or named[:1], ignore_index=True)


def changes(kb: "KnowledgeBase", text: str, library: str | None) -> Changes:
    """Return what an update would remove and add, in the library that is named or that its terms are about."""
    sparql.check(text, kb.prefixes, update=True)
    catalogue = kb.catalogue
    extent = Extent.of_update(catalogue, text) if library is None else Extent.of_library(catalogue, catalogue[library])

    def infer(learned: bool) -> None:
        (opened := kb.opened(extent.datasets[0])).derivation.write_if_stale()
        if learned:
            opened.bring_up_to_date()
            learn_models_for(opened, text)

    with _functions(kb, extent.datasets) as functions:
        return updates.changes(extent, sparql.in_stored_terms(text, extent.prefixes), functions, infer)


@contextmanager
def _functions(kb: "KnowledgeBase", datasets: Sequence[Dataset]) -> Iterator[sparql.Functions]:
    """Give the lw: functions for one query, and then issue their estimates' warnings.

    What is not a case of the library gives an unbound result.
    """
    made: list[tuple[str, tuple[str, ...]]] = []

    @cache
    def row_in(dataset: Dataset, case: str) -> int | None:
        try:
            return dataset.library.row(public_name(case))
        except LikewiseError:
            return None

    @cache
    def having(quantity: str) -> list[Dataset]:
        return [each for each in datasets if _has(kb, each, quantity)] or list(datasets)

    ready: dict[tuple[Dataset, str, float], dict[int, Filled]] = defaultdict(dict)

    @cache
    def estimate(case: str, quantity: str, level: float) -> Filled | None:
        rows = {each: row for each in having(quantity) if (row := row_in(each, case)) is not None}
        if not rows:
            return None
        dataset = choose(list(rows), quantity, library_of=kb.derived_library)
        found, row = ready[dataset, quantity, level], rows[dataset]
        if row not in found:
            found.update((each.row, each) for each in kb.estimated_with(kb.opened(dataset), quantity, row, level))
        made.append((dataset.library.label(dataset.library.iris[row]), found[row].warnings))
        return found[row]

    def part(name: str) -> Callable[..., float | None]:
        return lambda case, quantity, level="0.9": getattr(estimate(case, quantity, _level(level)), name, None)

    def similarity(one: str, other: str) -> float | None:
        rows = {each: (row_in(each, one), row_in(each, other)) for each in datasets}
        pairs = {each: (a, b) for each, (a, b) in rows.items() if a is not None and b is not None}
        if not pairs:
            return None
        dataset = choose(list(pairs), cases=[public_name(one)])
        return kb.opened(dataset).case_base.descriptions.similarity(*pairs[dataset])

    yield {
        LW.estimate: part("value"),
        LW.estimateLow: part("low"),
        LW.estimateHigh: part("high"),
        LW.similarity: similarity,
    }
    issue(summarised(made))


def _has(kb: "KnowledgeBase", dataset: Dataset, quantity: str) -> bool:
    """Whether a library has a quantity, be it stated or derived by a rule."""
    return bool(
        derived(dataset).columns_named(quantity)
        if (derived := kb.derived_library)
        else dataset.headings.named(quantity)
    )


def _level(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise LikewiseError(
            f'The level is "{text[:80]}". Give the share of true values that the range should hold, such as 0.8.'
        ) from None


def _bound_library(kb: "KnowledgeBase", bindings: Mapping[str, str]) -> Dataset:
    """Return the library in which the parameters name something."""
    datasets = kb.catalogue.choices
    for variable in sorted(bindings.keys() - {"quantity", "attribute", "case"}) if datasets[1:] else ():
        kb.carve_if_stale()  # What was learned is among the things that such a parameter may name.
        found = [
            each
            for each in datasets
            if meanings(bindings[variable], *_things(each, variable), each.prefixes, each.library.synonyms)
        ]
        datasets = found or datasets
    cases, attributes = ([bindings[name]] if name in bindings else [] for name in ("case", "attribute"))
    return choose(datasets, bindings.get("quantity"), cases, attributes, library_of=kb.derived_library)


def _things(dataset: Dataset, variable: str) -> tuple[list[str], dict[str, str]]:
    """Return the IRIs that a parameter may take, and labels."""
    labels, typed = dict(dataset.pairs(LABEL)), dataset.pairs(TYPE)
    if variable in ("collection", "context"):
        return sorted({kind for _, kind in typed} | {LW.AllCases}), labels
    return sorted({*labels, *(thing for pair in typed for thing in pair)}), labels


def _iri_for(opened: OpenLibrary, variable: str, name: str) -> str:
    """Return the IRI that a user's name for a parameter means."""
    if variable in ("quantity", "attribute"):
        return opened.library.column(name, variable).attribute.iri
    if variable == "case":
        return opened.library.iris[opened.library.row(name)]
    things, labels = _things(opened.dataset, variable)
    return things[resolve(variable, name, things, labels, opened.dataset.prefixes, synonyms=opened.library.synonyms)]
