"""The method of Paritosh's "Analogical Estimation": three levels, one analog, no adjustment."""

from dataclasses import dataclass

import numpy as np

from likewise.reasoner.curves.curves import Curves
from likewise.reasoner.curves.scale import Scale
from likewise.reasoner.learn.held_out import HeldOut
from likewise.reasoner.learn.strategy import Learner, Strategy
from likewise.reasoner.learn.training import STATED_EMPHASIS, known_rows
from likewise.reasoner.model.attributes import AttributeModel
from likewise.reasoner.retrieve.index import Index
from likewise.reasoner.retrieve.known_cases import KnownCases
from likewise.reasoner.retrieve.likeness import Likeness
from likewise.reasoner.reuse.adjustment import Adjuster
from likewise.reasoner.reuse.track_record import TrackRecord
from likewise.reasoner.similarity.levels import CoarseLevels
from likewise.reasoner.similarity.names import Names
from likewise.reasoner.similarity.selection import informative
from likewise.reasoner.similarity.symbols import encoded


@dataclass(frozen=True)
class Paper(Strategy):
    """Paritosh's method: three levels, one analog, no adjustment."""

    name = "paper"

    def learn(self, learner: Learner) -> AttributeModel:
        """Every fact counts alike, except that a stated qprop's trickles down to its influence."""
        training, background = learner.training, learner.training.background
        rows = known_rows(training.table, training.quantity)
        cases, values = informative(training.table.take(rows)), training.quantity.values[rows]
        symbols = tuple(
            CoarseLevels(column.attribute, background.partition(training.table[column.attribute.iri]))
            if column.attribute.numeric
            else Names.of(column)
            for column in cases
        )
        supported, curves = background.supported(cases), Curves(float(np.median(values)))
        known = training.known_cases(KnownCases, rows, cases, Scale.of(False, values, training.limits))
        relevance = np.where(supported, STATED_EMPHASIS, 1.0)
        index = Index(encoded(symbols, cases), np.zeros(len(symbols), bool), supported, relevance, known.groups)
        directions = background.directions(cases, ["varies"] * len(symbols))
        model = AttributeModel(
            record=TrackRecord(known),
            likeness=Likeness(symbols, index, directions, known.discounts),
            adjuster=Adjuster.of(curves, np.zeros(0, np.intp)),
            covariance=np.zeros((len(symbols), len(symbols))),
            analogs=learner.analogs or 1,
            by_fold=(curves,),
        )
        held_out = HeldOut(model, np.ones(len(rows)))
        return held_out.calibrated(model, held_out.blended(model))
