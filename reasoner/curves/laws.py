"""Laws: curves so regular across the known range that they may be taken to go on beyond it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from likewise.kb.table import Column, Floats, Mask
from likewise.reasoner.similarity.warp import Warp

# A law needs so many different values, and a slope of so many standard errors.
_FEWEST, _SURE = 4, 4.0
_FEWEST_FOR_GROWTH = 20
# The curve may stray from the law by this share of the law's own spread.
_BENT = 0.35
# The slope in the third of the cases nearest an end may differ from the whole's by this share,
# and by so many of its own standard errors.
_OUTER, _STEADY, _BY_CHANCE = 1 / 3, 0.35, 2.5
# Even so, the slope beyond the end is unsure by this share.
_DRIFT = 0.08
# A form is as good as the best if its squared errors are greater by fewer than this many variances.
_AS_GOOD = 6.0
# So far beyond the edge, as a share of the known range, a law has taken the place of the curve altogether.
_TAKEOVER = 0.25
# No law is trusted further out than this many known ranges.
_FURTHEST = 10.0


class Form(NamedTuple):
    """A way to straighten a curve: a power of the shifted value, or for power 0 its logarithm."""

    power: float
    shift: float = 0.0

    def __call__(self, values: Floats) -> Floats:
        if self.power == 1:
            return values
        shifted = np.maximum(values + self.shift, 1e-300)
        straightened: Floats = shifted**self.power if self.power else np.log(shifted)
        return straightened


@dataclass(frozen=True, slots=True)
class Law:
    """How one attribute's curve goes on beyond one end of its known range.

    Parameters
    ----------
    attribute : int
        Its position among the curves.
    start, edge, reach : float
        The other end of the known range, this end, and the furthest value to which the law is taken.
    slope, error : float
        What one unit of the straightened value adds on the working scale, and the standard error of that.
    rivals : tuple
        The other forms that fit about as well, each with its slope.
    """

    attribute: int
    start: float
    edge: float
    reach: float
    form: Form
    slope: float
    error: float
    rivals: tuple[tuple[Form, float], ...]

    def is_beyond(self, values: Floats) -> Mask:
        return values > self.edge if self.reach > self.edge else values < self.edge

    def covers(self, values: Floats) -> Mask:
        """Mark the values that lie beyond the edge, but within reach."""
        return self.is_beyond(values) & (np.abs(values - self.edge) <= abs(self.reach - self.edge))

    def _distance(self, values: Floats, form: Form) -> Floats:
        within = np.nan_to_num(values, nan=self.edge).clip(min(self.edge, self.reach), max(self.edge, self.reach))
        return form(within) - form(np.array(self.edge))

    def effects(self, values: Floats) -> Floats:
        """Return what the law adds to the effect at the edge."""
        return self.slope * self._distance(values, self.form)

    def along(self, values: Floats) -> Floats:
        """Return what the law gives for values on either side of the edge, beside what it gives there."""
        within = values.clip(min(self.start, self.reach), max(self.start, self.reach))
        return self.slope * (self.form(within) - self.form(np.array(self.edge)))

    def reliance(self, values: Floats) -> Floats:
        """Return, from 0 to 1, how far the law takes the place of the curve for targets with these values."""
        span = self.form(np.array(self.edge)) - self.form(np.array(self.start))
        reliance: Floats = (self._distance(values, self.form) / (_TAKEOVER * span)).clip(0, 1)
        return reliance

    def variances(self, values: Floats) -> Floats:
        effects = self.effects(values)
        disputed = [(slope * self._distance(values, form) - effects) ** 2 for form, slope in self.rivals]
        variances: Floats = (self.error * self._distance(values, self.form)) ** 2 + sum(disputed) / (len(disputed) + 1)
        return variances


class _Line(NamedTuple):
    slope: float
    error: float
    squares: float


def _line(along: Floats, values: Floats, noise: float) -> _Line:
    along, values = along - along.mean(), values - values.mean()
    spread = float(along @ along) or 1e-300
    slope = float(along @ values) / spread
    return _Line(slope, noise / np.sqrt(spread), float(((values - slope * along) ** 2).sum()))


def _forms(column: Column, values: Floats, multiplying: bool) -> list[Form]:
    """Return the forms to try, the plainest first: on the log scale a power law, and otherwise a line."""
    if column.attribute.kind == "date" or values.min() < 0:
        return [Form(1)]
    logarithm = [Form(0)] if values.min() > 0 else []
    if multiplying:
        # Growth by a constant rate is too wild a guess to rest on a few cases.
        return [*logarithm, Form(0, float(values.mean())), *[Form(1)] * (len(values) >= _FEWEST_FOR_GROWTH)]
    return [Form(1), *logarithm, *(Form(power) for power in (0.5, 1.5, 2, 3))]


def find_laws(at: int, column: Column, effects: Floats, residuals: Floats, multiplying: bool) -> list[Law]:
    """Return the law at each end of one attribute's curve, where there is one."""
    warp = Warp.of(column.values[column.known])
    # A wild value, such as a year typed as 150000, is no part of the range.
    usual = np.flatnonzero((warp.least <= column.values) & (column.values <= warp.most))
    usual = usual[np.argsort(column.values[usual], kind="stable")]
    values, effects, residuals = column.values[usual], effects[usual], residuals[usual]
    if len(np.unique(values)) < _FEWEST:
        return []
    forms = _forms(column, values, multiplying)
    # Gross errors are cut down, as they were when the curves were fitted.
    gross = max(5 * float(np.median(np.abs(residuals))), float(np.abs(residuals).mean()))
    partial = effects + residuals.clip(-gross, gross)
    least = min(_line(form(values), partial, 1).squares for form in forms)
    noise = max(np.sqrt(least / (len(values) - 2)), 1e-9 * float(partial.std()))
    lines = {form: _line(form(values), partial, noise) for form in forms}
    form, *others = (each for each in forms if lines[each].squares <= least + _AS_GOOD * noise**2)
    line, along = lines[form], form(values)
    bent = np.sqrt(_line(along, effects, 1).squares / len(values)) > _BENT * abs(line.slope) * along.std()
    if bent or abs(line.slope) <= _SURE * line.error:
        return []
    laws, outer = [], max(_FEWEST, int(_OUTER * len(values)))
    for edge, other, part in ((values[-1], values[0], slice(-outer, None)), (values[0], values[-1], slice(outer))):
        local = _line(along[part], partial[part], noise)
        turn, allowed = local.slope - line.slope, _STEADY * abs(line.slope)
        if abs(turn) <= allowed + _BY_CHANCE * local.error:
            # Only what chance does not explain of the turn is followed (James and Stein).
            followed = turn * max(0.0, 1 - (_BY_CHANCE * local.error / (turn or 1)) ** 2)
            error = float(np.linalg.norm([line.error, _DRIFT * line.slope, followed]))
            rivals = tuple((each, lines[each].slope) for each in others)
            laws.append(
                Law(
                    at,
                    float(other),
                    float(edge),
                    _reach(edge, other, form),
                    form,
                    float(line.slope + followed),
                    error,
                    rivals,
                )
            )
    return laws


def _reach(edge: float, other: float, form: Form) -> float:
    """Return the furthest value to trust a law for. Amounts above zero are as far apart as their ratio says."""
    by_difference = edge + _FURTHEST * (edge - other)
    if min(edge, other) < 0:
        return float(by_difference)
    by_ratio = edge * np.exp(np.clip(np.log(edge / other), -3, 3) * np.sqrt(_FURTHEST)) if edge and other else edge
    if edge > other:
        return float(max(by_difference, by_ratio))
    return float(by_ratio if form == Form(0) else by_difference if form.power == 1 else 0.0)
