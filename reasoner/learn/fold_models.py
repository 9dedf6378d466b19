"""Fold models: how a large library hides a case's own value without learning afresh for each case.

Its known cases are dealt into folds. A case is estimated by curves, costs and a calibration that were learned without
its whole fold, and so one model serves a tenth of the cases. The fold's other cases still lend their values as analogs.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd

from likewise.kb.table import Floats, Ints, Mask, Table
from likewise.reasoner.learn.retention import DefaultModel
from likewise.reasoner.learn.training import TrainingSet
from likewise.reasoner.model.attributes import AttributeModel, Lenders
from likewise.reasoner.model.zeros import ZeroModel
from likewise.reasoner.similarity.dates import with_facets
from likewise.reasoner.similarity.selection import content_keys

FOLDS = 10
# With fewer known cases, a tenth of them would be missed, and learning without one case is quick.
FEWEST_FOR_FOLDS = 500


class Folds(NamedTuple):
    """For each row, the fold that its attributes put it in, and the fold whose model estimates it.

    The two differ for copies. Which rows those are depends on their values, so they have further folds, and no value
    has a say in what the first ones hide.
    """

    dealt: Ints
    serving: Ints

    @classmethod
    def of(cls, training: TrainingSet, names: Sequence[str]) -> "Folds":
        """Rows that agree in all attributes are dealt in turn, by their `names`."""
        keys = content_keys(training.table)
        turns, alike = np.zeros(len(keys), np.uint64), np.flatnonzero(pd.Index(keys).duplicated(keep=False))
        alike = np.array(sorted(alike, key=lambda at: names[int(training.rows[at])]), np.intp)
        turns[alike] = pd.Series(keys[alike]).groupby(keys[alike]).cumcount().to_numpy()
        dealt = ((keys % np.uint64(FOLDS) + turns) % np.uint64(FOLDS)).astype(np.intp)
        copied = pd.Index(training.case_of).duplicated(keep=False)
        of_case = pd.Series(keys[copied]).groupby(training.case_of[copied]).transform("min").to_numpy(np.uint64)
        serving = dealt.copy()
        serving[copied] = FOLDS + (of_case % np.uint64(max(1, ceil(FOLDS * copied.mean())))).astype(np.intp)
        return cls(dealt, serving)

    def hidden_by(self, fold: int) -> Mask:
        hidden: Mask = (self.dealt if fold < FOLDS else self.serving) == fold
        return hidden


def with_lenders(model: DefaultModel, whole: TrainingSet, fold: Ints) -> DefaultModel:
    """Let the cases of a fold lend to each other, in a model that never saw them. `fold` has positions in `whole`."""
    if isinstance(model, ZeroModel):
        cases = whole.table.take(fold)
        of_a_class = np.any([each.holds(cases) for each in model.classes], axis=0) & (whole.quantity.values[fold] == 0)
        return replace(model, by_attributes=_lending(model.by_attributes, whole, fold, fold[~of_a_class]))
    return _lending(model, whole, fold, fold) if isinstance(model, AttributeModel) else model


def _lending(model: AttributeModel, whole: TrainingSet, fold: Ints, willing: Ints) -> AttributeModel:
    seen, values = model.known, whole.quantity.values
    willing = willing[whole.quantity.known[willing]]
    held = seen.scale.holds(values[willing])
    keys = content_keys(whole.table.take(willing[held]))
    order = np.argsort(keys, kind="stable")
    added = willing[held][order]
    # A copy of a case that the model has seen joins that one's group.
    groups_by_case = whole.rows + seen.groups.max() + 1
    groups_by_case[whole.position(whole.case_of[whole.position(seen.rows)])] = seen.groups
    own_groups = groups_by_case[whole.position(whole.case_of)]
    groups = np.r_[seen.groups, own_groups[added]]
    further = with_facets(whole.table.take(added), seen.facets).like(seen.cases)
    known = replace(
        seen,
        column=seen.column.followed_by(whole.quantity.take(added)),
        rows=np.r_[seen.rows, whole.rows[added]],
        cases=Table(len(groups), tuple(c.followed_by(more) for c, more in zip(seen.cases, further, strict=True))),
        groups=groups,
        is_copy=np.r_[seen.is_copy, (whole.case_of != whole.rows)[added]],
        lots=np.r_[seen.lots, keys[order]],
        discounts=np.r_[seen.discounts, np.zeros(len(added))],
        strays=(*seen.strays, *whole.rows[willing[~held]].tolist()),
    )
    likeness = model.likeness
    index = replace(likeness.index, codes=np.vstack([likeness.index.codes, likeness.codes(further)]), groups=groups)
    lending = replace(
        model, lenders=Lenders(known, dict(zip(whole.rows[fold].tolist(), own_groups[fold].tolist(), strict=True)))
    )
    costs: Floats = lending.own_costs(np.arange(len(seen.rows), len(groups)))
    likeness = replace(likeness, index=index, out_of_line=np.r_[likeness.out_of_line, costs], seen=len(seen.rows))
    return replace(lending, likeness=likeness)
