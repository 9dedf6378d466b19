"""The adjustment for time: from a model that knows the money of one date, to the money of the target's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.names import with_suffix
from likewise.kb.table import Attribute, Floats, Table
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import Adjustment, Analog
from likewise.reasoner.proof.price_index import PriceIndex
from likewise.reasoner.retrieve.known_cases import KnownCases

# A learned index is worth a warning so far beyond its cases, and gives no answer so far: as shares of their span.
_NOTABLY_BEYOND, _HOPELESSLY_BEYOND = 0.25, 2.0


@dataclass(frozen=True, eq=False)
class Restatement:
    """The `dates` of some targets, and how values reach their money; or else that of a `base_year`."""

    known: KnownCases
    index: PriceIndex
    time: Attribute
    dates: Floats
    base_year: int | None
    last_date: float

    @classmethod
    def of(cls, known: KnownCases, targets: Table, base_year: int | None) -> "Restatement | None":
        if (index := known.index if base_year is None else required_index(known)) is None or known.time is None:
            return None
        own = [column.values for column in targets if column.attribute.iri == known.time.iri]
        dates = own[0] if base_year is None else np.full(targets.size, base_year + 0.5)
        return cls(known, index, known.time, dates, base_year, float(np.nanmax(own, initial=-np.inf)))

    @property
    def levels(self) -> Floats:
        base = self.base_year
        return self.index.at(self.dates) if base is None else np.full(len(self.dates), self.index.of_year(base))

    @property
    def factors(self) -> Floats:
        """What the model's values are multiplied by."""
        return self.levels / self.index.reference

    @property
    def shown_index(self) -> PriceIndex:
        """The index, with no more of a forecast than is used, here or to compare the estimate with its outcome."""
        return self.index.through(self.last_date if self.base_year is None else max(self.last_date, self.base_year + 1))

    def ranges(self, value: Floats, low: Floats, high: Floats, level: float) -> tuple[Floats, Floats]:
        """Restate the model's ranges, and widen them by the doubt about the index at each date."""
        scale, doubt = self.known.scale, NormalDist().inv_cdf(0.5 + level / 2) * self.index.error_at(self.dates)
        if scale.log:
            down, up = (np.hypot(np.log(end.clip(1e-300) / value), doubt) for end in (low, high))
            low, high = value * np.exp(-down), value * np.exp(up.clip(max=700))
        else:
            low, high = value - np.hypot(value - low, doubt * value), value + np.hypot(high - value, doubt * value)
        return self.factors * low.clip(*scale.limits), self.factors * high.clip(*scale.limits)

    def widened(self, value: Floats, expected_errors: Floats) -> Floats:
        """Return the errors to expect of the model's values, with the doubt about the index."""
        doubt = np.sqrt(2 / np.pi) * self.index.error_at(self.dates) * (1 if self.known.scale.log else value)
        widened: Floats = np.hypot(expected_errors, doubt)
        return widened

    def cautions(self) -> list[tuple[Term, ...]]:
        """Return, for each target, what to know of a date that the index does not reach."""
        distinct, inverse = np.unique(self.dates, return_inverse=True)
        found = list(map(self._cautions, distinct.tolist()))
        return [found[at] for at in inverse.tolist()]

    def _cautions(self, date: float) -> tuple[Term, ...]:
        index, time = self.index, self.time
        if index.until is None:
            return () if index.covers(np.array(date)) else (Term("index_held", time, index.dates[-1]),)
        first = index.dates[0]
        beyond = max(first - date, date - index.until) / (index.until - first)
        if beyond <= _NOTABLY_BEYOND:
            return ()
        hopeless = beyond > (_HOPELESSLY_BEYOND if date > first else _NOTABLY_BEYOND)
        unanswered = (Term("cannot_answer", self.known.quantity, time),) * hopeless
        return Term("index_beyond", time, date, first, index.until), *unanswered

    def analogs(self, analogs: Sequence[Analog], library: Library) -> list[Analog]:
        """Give one target's analogs their values as recorded, and a first line that leads to its money."""
        (level,), (factor,), multiplying = self.levels.tolist(), self.factors.tolist(), self.known.scale.log
        recorded, dates = library.table[self.known.quantity.iri].at_bounds, library.table[self.time.iri]
        ours = float(self.dates[0]) if self.base_year is None else str(self.base_year)

        def restated(analog: Analog) -> Analog:
            if analog.case is None:
                return replace(analog, value=factor * analog.value, adjusted=factor * analog.adjusted)
            lines = [_apart_from_time(each, self.time) for each in analog.adjustments]
            lines = lines if multiplying else [replace(each, effect=factor * each.effect) for each in lines]
            if analog.quantity not in (None, self.known.quantity):
                first = Adjustment.named(self.time.name, factor if multiplying else (factor - 1) * analog.value)
                return analog.adjusted_by([first, *lines], multiplying)
            row = library.rows[analog.case]
            value, date = float(recorded.values[row]), float(dates.values[row])
            ratio = level / self.index.level(date)
            setting = Term("by_index", self.index.source, level, self.base_year)
            effect = ratio if multiplying else (ratio - 1) * value
            first = Adjustment((self.time,), (date,), (ours,), effect, setting=setting)
            return replace(analog, value=value).adjusted_by([first, *lines], multiplying)

        return list(map(restated, analogs))


def required_index(known: KnownCases) -> PriceIndex:
    if known.index is None:
        raise LikewiseError(
            f"--base-year needs an index, and the cases yield none: that takes positive amounts of "
            f"{known.quantity.name} at two dates or more. Give your own with --index."
        )
    return known.index


def calendar_of(time: Attribute) -> Attribute:
    return replace(time, name="calendar", iri=with_suffix(time.iri, "calendar"))


def _apart_from_time(line: Adjustment, time: Attribute) -> Adjustment:
    """What a model still adjusts for in a date is its season, weekday or holiday, which gets a line of its own."""
    if line.attributes != (time,):
        return line
    return replace(line, attributes=(calendar_of(time),))
