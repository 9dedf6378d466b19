"""Adjusting an analog for its differences from the target, line by line."""

from collections.abc import Sequence
from math import exp

import numpy as np

from likewise.kb.table import Cell, Floats, Table
from likewise.reasoner.curves.curves import Curves
from likewise.reasoner.curves.fitting import place_in
from likewise.reasoner.proof.analogs import Adjustment, Analog
from likewise.reasoner.retrieve.known_cases import KnownCases


class Itemiser:
    """Splits the step from an analog's value to its adjusted value among the differences."""

    def __init__(self, known: KnownCases, curves: Curves, target: Table) -> None:
        self.scale, self.cells = known.scale, [column.cell(0) for column in target]
        terms, place = curves.terms, place_in(known.cases)
        # Latitude and longitude are one difference, of place.
        homes = [place if place and set(term) <= set(place) else term for term in terms]
        self.all_terms, self.terms = terms, list(dict.fromkeys(homes))
        self.homes = np.array([self.terms.index(home) for home in homes], np.intp)
        self.pairs = [(at, term) for at, term in enumerate(terms) if len(term) == 2]
        self.attributes = [tuple(known.cases.columns[at].attribute for at in term) for term in self.terms]
        self.targets = [tuple(self.cells[at] for at in term) for term in self.terms]

    def analog(
        self, value: float, cells: Sequence[Cell], differences: Floats, adjusted: float, weight: float
    ) -> Analog:
        homes = self.homes.copy()
        # Where only one of a pair differs, the pair's effect is that one's doing.
        same = [cell == own and cell is not None for cell, own in zip(cells, self.cells, strict=True)]
        for at, (first, second) in self.pairs:
            if same[first] != same[second]:
                homes[at] = self.homes[second if same[first] else first]
        # Rounding leaves a trace even where nothing differs.
        alike = [all(same[each] for each in term) for term in self.all_terms]
        effects = np.bincount(homes, np.where(alike, 0, differences), len(self.terms))
        step, total = float(adjusted - self.scale.forward(np.array(value))), effects.sum()
        # Every effect is damped alike: by the learned strength, and further where the floor stops them.
        effects *= np.clip(step / total, 0, 1) if total else 1
        order = [at for at in np.argsort(-np.abs(effects), kind="stable").tolist() if effects[at]]
        amounts = effects.tolist()
        adjustments = tuple(
            Adjustment(
                self.attributes[at],
                tuple([cells[each] for each in self.terms[at]]),
                self.targets[at],
                exp(amounts[at]) if self.scale.log else amounts[at],
            )
            for at in order
        )
        return Analog(None, weight, value, float(self.scale.back(np.array(adjusted))) if order else value, adjustments)
