"""Clustering cases with SEQL, after enriching them with Low, Medium and High."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from likewise.kb.library import Library
from likewise.kb.structure import Expression, Vocabulary
from likewise.kb.table import Column, Ints, Table
from likewise.reasoner.prolog.bridge import PROLOG
from likewise.reasoner.prolog.terms import Term, fact_terms, vocabulary_term
from likewise.reasoner.similarity.partition import Partition
from likewise.reasoner.similarity.selection import content_order, informative

# The similarity at which a case joins a generalisation, and the probability below which a fact is dropped.
THRESHOLD = 0.8
CUTOFF = 0.2
# SEQL compares each case with all that came before, so a large library is sampled.
MOST_CASES = 500
_MOST_FACTS = 6_000


@dataclass(frozen=True, slots=True)
class Generalisation:
    """What a cluster's members have in common. `generalise` returns a list of these.

    Attributes
    ----------
    members : dict
        For each member's position among the cases, what each generalised entity stood for in it.
    facts : list
        Facts over generalised entities (`?1`, `?2`…), each with its probability.
    """

    members: dict[int, dict[str, str]]
    facts: list[tuple[Expression, float]]


def generalise(
    cases: Sequence[Sequence[Expression]],
    vocabulary: Vocabulary,
    threshold: float = THRESHOLD,
    cutoff: float = CUTOFF,
    shares: Mapping[str, float] | None = None,
) -> list[Generalisation]:
    """Run SEQL over cases in order. `shares` lowers the local score of some predicates."""
    shares = shares or {}
    settings = vocabulary_term(vocabulary), float(threshold), float(cutoff), list(shares), list(shares.values())
    pool = PROLOG.ask(Term("generalise", *settings, [fact_terms(facts) for facts in cases]), seconds=300)

    def restored(term: Any) -> Any:
        return tuple(map(restored, term)) if isinstance(term, list) else f"?{term}" if isinstance(term, int) else term

    found = [
        Generalisation(
            {case: {restored(general): own for general, own in entities} for case, entities in sorted(each["members"])},
            sorted(
                ((restored(fact), count / len(each["members"])) for fact, count in each["facts"]),
                key=lambda pair: -pair[1],
            ),
        )
        for each in pool
    ]
    return sorted(found, key=lambda each: (-len(each.members), min(each.members)))


@dataclass(frozen=True, slots=True)
class Cluster:
    """The rows of two or more whole cases, and their generalisation."""

    rows: tuple[int, ...]
    facts: list[tuple[Expression, float]]


def qualities(column: Column) -> Iterator[tuple[str, Ints]]:
    """Yield the predicate for each value of a category, with the rows of which it holds."""
    order = np.argsort(column.values, kind="stable")
    ends = np.searchsorted(column.values[order], np.arange(len(column.labels) + 1))
    for code, label in enumerate(column.labels):
        if ends[code + 1] - ends[code] > 1 and not (column.attribute.flag and label == "no"):
            yield (
                column.attribute.label if column.attribute.flag else f"{column.attribute.label} {label}",
                order[ends[code] : ends[code + 1]],
            )


def enriched(
    library: Library, sample: list[int], table: Table, partition_of: Callable[[Column], Partition]
) -> tuple[list[list[Expression]], list[str]]:
    """Return the facts of some whole cases, with categories and levels as attributes; and the levels' predicates."""
    structure, names = library.structure, library.names
    facts: dict[int, list[Expression]] = {whole: list(structure.facts.get(whole, ())) for whole in sample}
    whole_of = {row: whole for whole in sample for row in (whole, *structure.parts.get(whole, ()))}
    sampled, levels = np.array(list(whole_of), np.intp), list[str]()
    for column in table:
        if column.attribute.numeric:
            partition = partition_of(column)
            positions = np.where(column.known, partition.positions(column.values), -1)[sampled]
            held = [
                (f"{level} {column.attribute.label}", sampled[positions == at])
                for at, level in enumerate(partition.levels)
            ]
            levels += (predicate for predicate, _ in held)
        else:
            held = [(predicate, np.intersect1d(rows, sampled)) for predicate, rows in qualities(column)]
        for predicate, rows in held:
            for row in rows.tolist():
                facts[whole_of[row]].append((predicate, names[row]))
    return [facts[whole] for whole in sample], levels


def find_clusters(
    library: Library, table: Table, partition_of: Callable[[Column], Partition], without: frozenset[int] = frozenset()
) -> list[Cluster]:
    """Cluster the library's whole cases on their structure and on the attributes in `table`."""
    structure, table = library.structure, informative(table)
    wholes = np.array(
        [row for row in range(library.described) if row not in structure.holders and row not in without], np.intp
    )
    sizes = np.array([len(structure.facts.get(row, ())) for row in range(table.size)], float)
    usual_size = len(table.columns) + (sizes[wholes].mean() if len(wholes) else 0)
    sample = content_order(table, sizes, wholes)[
        : min(MOST_CASES, max(60, int(_MOST_FACTS / (1 + usual_size))))
    ].tolist()
    facts, levels = enriched(library, sample, table, partition_of)
    # Together the levels count for at most half as much as what is qualitative, which they would drown.
    quantities = sum(column.attribute.numeric for column in table)
    share = min(1.0, (usual_size - quantities) / max(1, quantities) / 2) or 1.0
    found = generalise(facts, structure.vocabulary, shares=dict.fromkeys(levels, share))
    return [
        Cluster(tuple(sorted(sample[at] for at in each.members)), each.facts) for each in found if len(each.members) > 1
    ]
