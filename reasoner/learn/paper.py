"""The method of Paritosh's "Analogical Estimation": three levels, one analog, no adjustment."""

import numpy as np

from likewise.kb.table import Column, Table
from likewise.reasoner.estimate.blend import Blending
from likewise.reasoner.estimate.retrieve import Index
from likewise.reasoner.learn.cases import informative
from likewise.reasoner.learn.curves import Curves
from likewise.reasoner.learn.held_out import HeldOut
from likewise.reasoner.learn.learning import STATED_EMPHASIS, Background, lenders
from likewise.reasoner.learn.model import Model, encoded
from likewise.reasoner.learn.scale import Scale
from likewise.reasoner.learn.symbols import CoarseLevels, Names


def learn_paper(table: Table, quantity: Column, analogs: int | None, background: Background) -> Model:
    """Every fact counts alike, except that a stated qprop's trickles down to its influence."""
    rows = lenders(table, quantity)
    cases, values = informative(table.take(rows)), quantity.values[rows]
    symbols = tuple(
        CoarseLevels(column.attribute, background.partition(table[column.attribute.iri]))
        if column.attribute.numeric
        else Names.of(column)
        for column in cases
    )
    supported, curves = background.supported(cases), Curves(float(np.median(values)))
    groups = np.arange(len(rows)) if background.groups is None else background.groups[rows]
    relevance = np.where(supported, STATED_EMPHASIS, 1.0)
    model = Model(
        quantity=quantity.attribute,
        scale=Scale.linear(values),
        rows=rows,
        cases=cases,
        values=values,
        symbols=symbols,
        index=Index(encoded(symbols, cases), np.zeros(len(symbols), bool), supported, relevance, groups),
        curves=curves,
        fitted=curves.fitted(cases),
        directions=background.directions(cases, ["varies"] * len(symbols)),
        doubts=np.zeros((len(symbols), len(symbols))),
        blending=Blending(typical=-np.inf),
        analogs=analogs or 1,
    )
    return HeldOut(model, [curves], np.zeros(len(rows), np.intp)).calibrated(model)
