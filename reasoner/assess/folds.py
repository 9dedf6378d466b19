"""Dividing known cases into folds, so that no case is estimated from a copy or a part of itself."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from likewise.kb.table import Column, Ints
from likewise.reasoner.learn.training import TrainingSet, known_rows
from likewise.reasoner.vet.copies import sharing_any


class Fold(NamedTuple):
    """Positions in a training set: those to learn from, and those to estimate. The other values are hidden."""

    train: Ints
    test: Ints

    def hidden(self, training: TrainingSet) -> frozenset[int]:
        """Return the library's rows whose values are hidden. What vetting set aside stays, unless it repeats one."""
        unseen = training.quantity.known.copy()
        unseen[self.train] = False
        return frozenset(training.rows[np.isin(training.case_of, training.case_of[unseen])].tolist())


def at_random(training: TrainingSet, count: int, group: Column | None = None) -> Iterator[Fold]:
    """Deal the cases into folds of about one size. Those that share a `group` stay together."""
    known, keys = known_rows(training.table, training.quantity), training.groups
    if group is not None:
        keys = sharing_any(keys, group.values)
    _, first, member, sizes = np.unique(keys[known], return_index=True, return_inverse=True, return_counts=True)
    if len(sizes) == len(known):
        folds = np.arange(len(known)) % count
    else:
        loads, fold_of = np.zeros(count), np.zeros(len(sizes), np.intp)
        for at in np.lexsort((first, -sizes)):
            fold_of[at] = loads.argmin()
            loads[fold_of[at]] += sizes[at]
        folds = fold_of[member]
    return (Fold(known[folds != at], known[folds == at]) for at in range(count))


def in_time(training: TrainingSet, count: int, time: Column) -> Iterator[Fold]:
    """Estimate each period's cases from the earlier ones."""
    known = known_rows(training.table, training.quantity)
    if not len(known := known[time.known[known]]):
        return
    edges = np.unique(np.quantile(time.values[known], np.arange(1, count + 1) / (count + 1), method="lower"))
    # The rows of one case all fall in the period of its last.
    groups = np.unique(training.groups[known], return_inverse=True)[1]
    periods = np.zeros(len(known), np.intp)
    np.maximum.at(periods, groups, np.searchsorted(edges, time.values[known]))
    yield from (Fold(known[periods[groups] < at], known[periods[groups] == at]) for at in range(1, len(edges) + 1))
