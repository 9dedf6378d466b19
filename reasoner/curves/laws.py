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
# The range must reach what any form gives that is no more than this many variances behind: within so many sds.
_RIVAL, _RIVAL_SDS = 9.0, 1.5
# The powers that are tried; 0 stands for the logarithm.
_POWERS = (1.0, 0.0, 0.5, 2.0, 1.5, 3.0, -0.5, -1.0)
# A line that falls toward zero on the log scale is followed down to this share of the greatest known value.
_VANISHING = 1e-3
# So far beyond the edge, as a share of the known range, a law has taken the place of the curve altogether.
_TAKEOVER = 0.25
# No law is trusted further out than this many known ranges.
_FURTHEST = 10.0
# Except in time, growth by a constant rate is trusted for only so many.
_FURTHEST_GROWTH = 1.0


class Form(NamedTuple):
    """A way to straighten a curve: a power of the value, or for power 0 its logarithm.

    On the log scale, a quantity that is a `line` in that power, with this intercept and slope, needs its logarithm.
    """

    power: float
    line: tuple[float, float] | None = None

    def raised(self, values: Floats) -> Floats:
        if self.power == 1:
            return values
        positive = np.maximum(values, 1e-100)
        raised: Floats = positive**self.power if self.power else np.log(positive)
        return raised

    def __call__(self, values: Floats) -> Floats:
        if self.line is None:
            return self.raised(values)
        return np.log(np.maximum(self.line[0] + self.line[1] * self.raised(values), _VANISHING))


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
    noise : float
        The standard deviation of the known cases about it.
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
    noise: float
    rivals: tuple[tuple[Form, float], ...]

    def is_beyond(self, values: Floats) -> Mask:
        return values > self.edge if self.edge > self.start else values < self.edge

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
        variances: Floats = (self.error * self._distance(values, self.form)) ** 2 + np.max(
            [0 * effects, *disputed], axis=0
        ) / _RIVAL_SDS**2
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


def _forms(column: Column, values: Floats, partial: Floats, effects: Floats, multiplying: bool) -> list[Form]:
    """Return the forms to try, the plainest first: on the log scale a power law, and otherwise a line."""
    dated = column.attribute.kind == "date"
    powers = [1.0] if dated or values.min() < 0 else [each for each in _POWERS if each > 0 or values.min() > 0]
    if not multiplying:
        return list(map(Form, powers))
    # The errors are in proportion to the values, so each case is weighed by the inverse of its own.
    sizes, weights = np.exp(partial - effects.max()), np.exp(effects.max() - effects)
    lines = []
    for power in powers:
        raised = Form(power).raised(values)
        centre, spread = raised.mean(), raised.std()
        design = np.column_stack([weights, weights * (raised - centre) / spread])
        level, slope = np.linalg.lstsq(design, weights * sizes)[0].tolist()
        lines.append(Form(power, (float(level - slope * centre / spread), float(slope / spread))))
    # Growth by a constant rate is usual in time, and otherwise too wild a guess to rest on a few cases.
    growth = [Form(1)] * (len(values) >= _FEWEST_FOR_GROWTH or dated)
    return [*growth, *lines] if dated else [*[Form(0)] * (0 in powers), *lines, *growth]


def find_laws(at: int, column: Column, effects: Floats, residuals: Floats, multiplying: bool) -> list[Law]:
    """Return the law at each end of one attribute's curve, where there is one."""
    warp = Warp.of(column.values[column.known])
    # A wild value, such as a year typed as 150000, is no part of the range.
    usual = np.flatnonzero((warp.least <= column.values) & (column.values <= warp.most))
    usual = usual[np.argsort(column.values[usual], kind="stable")]
    values, effects, residuals = column.values[usual], effects[usual], residuals[usual]
    if len(np.unique(values)) < _FEWEST:
        return []
    # Gross errors are cut down, as they were when the curves were fitted.
    gross = max(5 * float(np.median(np.abs(residuals))), float(np.abs(residuals).mean()))
    partial = effects + residuals.clip(-gross, gross)
    forms = _forms(column, values, partial, effects, multiplying)
    least = min(_line(form(values), partial, 1).squares for form in forms)
    noise = max(np.sqrt(least / (len(values) - 2)), 1e-9 * float(partial.std()))
    lines = {form: _line(form(values), partial, noise) for form in forms}
    form = next(each for each in forms if lines[each].squares <= least + _AS_GOOD * noise**2)
    rivals = tuple((f, lines[f].slope) for f in forms if f != form and lines[f].squares <= least + _RIVAL * noise**2)
    line, along = lines[form], form(values)
    bent = np.sqrt(_line(along, effects, 1).squares / len(values)) > _BENT * abs(line.slope) * along.std()
    if bent or abs(line.slope) <= _SURE * line.error:
        return []
    scatter = float((partial - effects).std()) if len(values) >= _FEWEST_FOR_GROWTH else noise
    laws, outer = [], max(_FEWEST, int(_OUTER * len(values)))
    for edge, other, part in ((values[-1], values[0], slice(-outer, None)), (values[0], values[-1], slice(outer))):
        local = _line(along[part], partial[part], min(noise, scatter or noise))
        turn, chance = local.slope - line.slope, _BY_CHANCE * local.error
        if abs(turn) <= _STEADY * abs(line.slope) + chance:
            # Only what chance does not explain of the turn is followed (James and Stein).
            followed = turn - chance**2 / turn if abs(turn) > chance else 0.0
            error = float(np.linalg.norm([line.error, _DRIFT * line.slope, followed]))
            growing = (
                multiplying and form == Form(1) and column.attribute.kind != "date" and line.slope * (edge - other) > 0
            )
            reach = edge + _FURTHEST_GROWTH * (edge - other) if growing else _reach(edge, other, form)
            laws.append(
                Law(
                    at,
                    float(other),
                    float(edge),
                    float(reach),
                    form,
                    float(line.slope + followed),
                    error,
                    float(noise),
                    rivals,
                )
            )
    return [law for law in laws if law.reach != law.edge]


def _reach(edge: float, other: float, form: Form) -> float:
    """Return the furthest value to trust a law for. Amounts above zero are as far apart as their ratio says."""
    reach = edge + _FURTHEST * (edge - other)
    if min(edge, other) > 0:
        by_ratio = edge * np.exp(np.clip(np.log(edge / other), -3, 3) * np.sqrt(_FURTHEST))
        reach = max(reach, by_ratio) if edge > other else by_ratio if form.power <= 0 else reach
    reach = reach if form.power == 1 else max(0.0, reach)
    if form.line is None:
        return float(reach)
    steps = np.linspace(edge, reach, 1_000)
    return float(steps[max(0, np.logical_and.accumulate(form(steps) > np.log(_VANISHING)).sum() - 1)])
