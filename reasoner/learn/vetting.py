"""Vetting a training set: what is set aside, which rows are one case, and what censored values are likely to be."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np

from likewise.kb.table import Attribute, Column, Floats, Ints, Mask, Table
from likewise.reasoner.learn.censoring import beyond_their_bounds
from likewise.reasoner.learn.retention import FORGETFUL, Retention
from likewise.reasoner.learn.training import FEWEST_CASES, TrainingSet, known_rows
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.similarity.selection import informative
from likewise.reasoner.vet.copies import Records, near_copies, originals
from likewise.reasoner.vet.implausible import implausible

REPEAT = "repeat"
# Among fewer cases, any two may agree by chance.
_FEWEST_FOR_COPIES = 10
# A warning names so many of the cases that it counts.
_NAMED = 3


def vetted(
    training: TrainingSet,
    kept: Collection[int] = (),
    trusted: bool = False,
    distinct: bool = False,
    retention: Retention = FORGETFUL,
) -> TrainingSet:
    """Return the set without the values that should not be learned from, and with its copies marked.

    No row in `kept` is set aside. If the quantity is `trusted`, only impossible values and exact repeats are.
    Among `distinct` rows no copies are sought.
    """
    keeping = np.isin(training.rows, list(kept))
    training = replace(training, quantity=training.quantity.at_bounds)
    if training.quantity.known.sum() < FEWEST_CASES:
        return training
    training = _without_implausible(training, keeping, trusted)
    if not distinct and training.quantity.known.sum() >= _FEWEST_FOR_COPIES:
        training = _with_copies(_without_repeats(training, keeping))
    keeps_zeros = trusted or bool((training.quantity.values[keeping] <= 0).any())
    return beyond_their_bounds(replace(training, keeps_zeros=keeps_zeros), retention)


def _setting_aside(training: TrainingSet, positions: Ints, kind: str) -> TrainingSet:
    if not len(positions) or training.quantity.known.sum() - len(positions) < FEWEST_CASES:
        return training
    set_aside = {**training.set_aside, **dict.fromkeys(training.rows[np.sort(positions)].tolist(), kind)}
    return replace(training, quantity=training.quantity.without(positions), set_aside=set_aside)


def _without_implausible(training: TrainingSet, keeping: Mask, trusted: bool) -> TrainingSet:
    known = np.flatnonzero(training.quantity.known)
    for kind, found in implausible(
        training.table.take(known), training.quantity.take(known), training.background.limits
    ):
        if kind == "impossible" or not trusted:
            training = _setting_aside(training, known[found & ~(keeping[known] & (kind != "impossible"))], kind)
    return training


def _records(training: TrainingSet, positions: Ints) -> Records:
    # A bound is shared by cases that have nothing to do with each other.
    values: Floats = training.quantity.values[positions] + 1e-9 * positions * training.quantity.censored[positions]
    table = informative(training.table.take(positions))
    if (graph := training.graph) is not None:
        # All that a thing links to stands as one attribute, in place of the columns for some of its links.
        links = np.bincount(graph.starts, np.sin(graph.steps * len(graph.nodes) + graph.ends), len(graph.nodes))
        column = Column(Attribute("links", "quantity", "links"), links[training.rows[positions]].astype(float))
        table = Table(
            table.size, (*(each for each in table if each.attribute.predicate not in graph.relations), column)
        )
    return Records.of(table, values)


def _without_repeats(training: TrainingSet, keeping: Mask) -> TrainingSet:
    """Rows that are alike to the table may differ in structure, so among structured cases all stay."""
    if training.background.structured:
        return training
    known = np.flatnonzero(training.quantity.known)
    firsts = known[originals(_records(training, known))]
    repeats = (firsts != known) & ~keeping[known]
    fewer = _setting_aside(training, known[repeats], REPEAT)
    if fewer is training:
        return training
    copies = np.arange(training.table.size)
    copies[known[repeats]] = firsts[repeats]
    weights = None if training.weights is None else np.bincount(copies, training.weights, len(copies)).astype(float)
    return replace(fewer, copies=training.rows[copies], weights=weights)


def _with_copies(training: TrainingSet) -> TrainingSet:
    known = known_rows(training.table, training.quantity)
    firsts = known[near_copies(_records(training, known))]
    if (firsts == known).all() or len(np.unique(firsts)) <= FEWEST_CASES:
        return training
    copies = np.arange(training.table.size)
    copies[known] = firsts
    return replace(training, copies=training.rows[copies[training.position(training.case_of)]])


def set_aside_cautions(quantity: Column, set_aside: Mapping[int, str], label: Callable[[int], str]) -> Iterator[Term]:
    """Yield a caution that counts and names the values of each kind that were set aside. Repeats need none."""
    for kind in sorted(set(set_aside.values()) - {REPEAT}):
        rows = [row for row, its in set_aside.items() if its == kind]
        first = [(label(row), float(quantity.at_bounds.values[row])) for row in rows[:_NAMED]]
        yield Term("set_aside", quantity.attribute, kind, len(rows), first)
